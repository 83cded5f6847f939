"""Steps per second of boxilies.VectorEnv from Python, with observations and masks."""

import argparse
import json
import statistics
import time
from collections.abc import Callable

import numpy as np

import boxilies

ROUNDS = 7


def stepping(
    game: str, games: int, *, threads: int = 1, copy: bool = False, samples: bool = False
) -> Callable[[], int]:
    """A function that plays every game once, from the start, and returns the moves made."""
    env = boxilies.VectorEnv(game, games, threads=threads, copy=copy)
    env.reset(seed=0)
    start = env.save_state()
    recorded = []
    # The step after an ending starts the next game. It takes time, and is not counted.
    for _ in range(env.game.length + 1):
        recorded.append(env.sample_actions())
        env.step(recorded[-1])
    env.restore_state(start)

    def play() -> int:
        for actions in recorded:
            env.step(env.sample_actions() if samples else actions)
        return games * env.game.length

    return play


def filling(game: str, games: int) -> Callable[[], int]:
    """Only writes as many bytes as a step does."""
    rules = boxilies.Game.load(game)
    buffer = np.empty(games * (rules.observation_size + rules.action_count), np.int8)

    def fill() -> int:
        buffer.fill(1)
        return games

    return fill


def rate(work: Callable[[], int], seconds: float) -> float:
    start, done = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        done += work()
    return done / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="standard", help="one with fixed stones")
    parser.add_argument("--games", type=int, default=4096)
    parser.add_argument("--seconds", type=float, default=1, help="for each row")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if boxilies.Game.load(options.game).new_state() != boxilies.Game.load(options.game).new_state():
        parser.error("recorded actions can't be played again with other stones")

    batch = options.game, options.games
    works = {
        "step": stepping(*batch),
        "step, two threads": stepping(*batch, threads=2),
        "step and sample_actions": stepping(*batch, samples=True),
        "step, copy=True": stepping(*batch, copy=True),
        "only filling the buffers": filling(*batch),
    }
    # In turns, so that a change in the machine's load touches all rows alike.
    rounds = [
        {name: rate(work, options.seconds / ROUNDS) for name, work in works.items()}
        for _ in range(ROUNDS)
    ]
    rates = {name: [one[name] for one in rounds] for name in works}
    if options.json:
        print(json.dumps({name: statistics.median(row) for name, row in rates.items()}))
        return
    for name, row in rates.items():
        ratio = statistics.median(one[name] / one["step"] for one in rounds)
        spread = f"{min(row) / 1e6:.1f} to {max(row) / 1e6:.1f}"
        print(f"{name:26}{statistics.median(row) / 1e6:6.1f} M/s {ratio:5.2f}x  ({spread})")


if __name__ == "__main__":
    main()
