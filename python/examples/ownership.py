"""Does it help to predict who will own each cell? Three seeds with and without that head say."""

import argparse
from typing import Any

import boxilies

try:
    from torch import Tensor, nn
    from torch.nn import functional
except ModuleNotFoundError as error:
    raise SystemExit(f"{error}; install it with scripts/test or pip install torch") from error


class Network(nn.Module):
    def __init__(self, game: boxilies.Game, width: int = 128) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(game.observation_size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(width, game.action_count), nn.Linear(width, 1)
        self.ownership = nn.Linear(width, game.rows * game.columns)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        hidden = self.body(observations)
        return self.policy(hidden), self.value(hidden).tanh(), self.ownership(hidden).tanh()


def ownership_loss(outputs: tuple[Tensor, ...], batch: boxilies.Batch) -> dict[str, Tensor]:
    ownership = functional.mse_loss(outputs[2], batch.ownership.float())
    return {"total": boxilies.default_loss(outputs, batch) + ownership, "ownership": ownership}


def with_ownership(game: boxilies.Game) -> dict[str, Any]:
    return {"model": Network(game), "loss": ownership_loss}


def plain(game: boxilies.Game) -> dict[str, Any]:
    return {"model": Network(game), "loss": lambda out, batch: boxilies.default_loss(out, batch)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=150)
    parser.add_argument("--out", default="runs/ownership")
    settings = vars(parser.parse_args())
    summary = boxilies.sweep(vary={"model": [plain, with_ownership]}, progress=print, **settings)
    tried = summary["settings"][1]
    gain = tried["differences"]["lead"]
    print("Mean margin {value:+.3f} ({low:+.3f} to {high:+.3f}):".format(**gain), tried["verdict"])


if __name__ == "__main__":
    main()
