"""A transformer over the cells, in Boxilies' own trainer."""

import argparse
from pathlib import Path

import boxilies

try:
    import torch
    from torch import Tensor, nn
except ModuleNotFoundError as error:
    raise SystemExit(f"{error}; install it with scripts/test or pip install torch") from error


class Transformer(nn.Module):
    """Each cell is a token, and gives the logits of all the moves onto it."""

    def __init__(self, game: boxilies.Game, width: int = 64, layers: int = 2) -> None:
        super().__init__()
        self.game = game
        channels, cells = (
            game.planes(game.new_state().observation()).shape[0],
            game.rows * game.columns,
        )
        self.embed = nn.Linear(channels, width)
        self.places = nn.Parameter(torch.randn(cells, width) / 2)
        self.body = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    width, 4, 2 * width, 0, batch_first=True, norm_first=True
                )
                for _ in range(layers)
            )
        )
        self.policy = nn.Linear(width, game.action_count // cells)
        self.value = nn.Linear(width, 1)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        cells = self.game.planes(observations).flatten(2).transpose(1, 2)
        tokens = self.body(self.embed(cells) + self.places)
        # The cell changes fastest in an action's number.
        return self.policy(tokens).transpose(1, 2).flatten(1), self.value(tokens.mean(1)).tanh()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=40)
    parser.add_argument("--games", type=int, default=512, help="in each iteration")
    parser.add_argument("--out", type=Path, default="runs/transformer")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    game = boxilies.Game.load("standard")
    model = Transformer(game).to("cuda" if torch.cuda.is_available() else "cpu")
    size = {"iterations": arguments.iterations, "games_per_iteration": arguments.games}
    boxilies.train(
        size | {"game": game}, model=model, out=arguments.out, resume=arguments.out.exists()
    )

    match = boxilies.play_match(boxilies.Player(model, game, simulations=32), "greedy", games=100)
    print(f"{match['score']['value']:.1%} of the points against greedy")


if __name__ == "__main__":
    main()
