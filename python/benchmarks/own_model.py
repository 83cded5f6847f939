"""Two plain layers in the real trainer: how strong they get, and their share of the time."""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

import boxilies

SECONDS: dict[str, float] = defaultdict(float)


def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        began = time.perf_counter()
        result = function(*arguments, **keywords)
        SECONDS[name] += time.perf_counter() - began
        return result

    return call


class Model(nn.Module):
    def __init__(self, game: boxilies.Game, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(game.observation_size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(width, game.action_count), nn.Linear(width, 1)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations)
        return self.policy(hidden), self.value(hidden).tanh()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=128)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    torch.manual_seed(arguments.seed)
    game = boxilies.Game.load("standard")
    model = Model(game, arguments.width)
    torch.optim.AdamW(model.parameters())  # The first one takes seconds to import what it needs.
    for owner, name in ((Model, "forward"), (Tensor, "backward"), (torch.optim.AdamW, "step")):
        setattr(owner, name, timed(name, getattr(owner, name)))
    with tempfile.TemporaryDirectory() as run:
        timed("run", boxilies.train)(model=model, out=run, seed=arguments.seed, time_limit=120)
    whole = SECONDS.pop("run")
    parts = ", ".join(f"{name} {seconds / whole:.1%}" for name, seconds in SECONDS.items())
    print(f"{whole:.0f} s, of which {sum(SECONDS.values()) / whole:.1%} in the model: {parts}")
    grade = boxilies.evaluate(boxilies.Player(model, game, simulations=32))["random_play"]
    print("keeps the win with 32 simulations:", grade["keeps_win"])


if __name__ == "__main__":
    main()
