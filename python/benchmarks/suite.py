"""The suite's table of baselines. It first trains both examples, as they train themselves.

Run it with python/examples on PYTHONPATH.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import ppo
import size_free
import torch

import boxilies

GAMES = boxilies.Games(max_side=4)


def trained_ppo() -> dict[str, boxilies.Player]:
    agent = ppo.Agent(GAMES)
    ppo.train(agent, GAMES, ppo.UPDATES)
    agent.requires_grad_(False)

    def likeliest(observations: np.ndarray, masks: np.ndarray) -> Any:
        return agent(torch.from_numpy(observations).float(), torch.from_numpy(masks))[0].argmax(1)

    return {"PPO": boxilies.Player(boxilies.BatchPolicy(likeliest), GAMES)}


def trained_example() -> dict[str, boxilies.Player]:
    model = size_free.SizeFree(GAMES)
    with tempfile.TemporaryDirectory() as run:
        boxilies.train(size_free.SETTINGS, model=model, game=GAMES, out=run, verbose=False)
    return {
        f"example, {simulations} simulations": boxilies.Player(
            model, GAMES, simulations=simulations
        )
        for simulations in (0, 32)
    }


def cell(figure: dict[str, float] | None) -> str:
    if figure is None:
        return "-"
    return "{:.0f} ({:.0f}-{:.0f})".format(*(100 * figure[key] for key in ("value", "low", "high")))


def main() -> None:
    makers: dict[str, Callable[[], dict[str, Any]]] = {
        "baselines": lambda: {name: name for name in ("random", "greedy", "careful", "alphabeta")},
        "ppo": trained_ppo,
        "example": trained_example,
        "master": lambda: {name: name for name in ("master,simulations=0", "master")},
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*makers], help=", ".join(makers))
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    for part in arguments.parts:
        torch.manual_seed(0)
        began = time.process_time()
        players = makers[part]()
        minutes = (time.process_time() - began) / 60
        for name, player in players.items():
            families = boxilies.evaluate_suite(player, threads=arguments.threads)["families"]
            cells = [f"{cell(each['keeps_win'])} / {cell(each['score'])}" for each in families]
            print(f"| {name} | {minutes:.0f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
