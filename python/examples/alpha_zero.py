"""An AlphaZero loop with a model of your own: the search is Boxilies', the learning PyTorch's."""

import argparse
from typing import Any

import boxilies

try:
    import torch
    from torch import Tensor, nn
    from torch.nn import functional
except ModuleNotFoundError as error:
    raise SystemExit(f"{error}; install it with scripts/test or pip install torch") from error


class Model(nn.Module):
    def __init__(self, game: boxilies.Game, width: int = 128) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(game.observation_size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.policy = nn.Linear(width, game.action_count)
        self.value = nn.Linear(width, 1)

    def forward(self, observations: Any, masks: Any) -> tuple[Tensor, Tensor]:
        """Takes the arrays that the search hands over, so the model is itself an evaluator."""
        hidden = self.body(torch.as_tensor(observations, dtype=torch.float32))
        logits = self.policy(hidden).masked_fill(~torch.as_tensor(masks), -1e9)
        return logits, self.value(hidden).tanh().squeeze(1)


def learn(model: Model, optimiser: torch.optim.Optimizer, samples: boxilies.Samples) -> None:
    observations, masks, policy, outcome, _ = map(torch.as_tensor, samples)
    for batch in torch.randperm(len(outcome)).split(128):
        logits, value = model(observations[batch], masks[batch])
        loss = functional.cross_entropy(logits, policy[batch])
        loss += functional.mse_loss(value, outcome[batch])
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=60)
    iterations = parser.parse_args().iterations

    torch.manual_seed(0)
    game = boxilies.Game.load("standard")
    model = Model(game)
    optimiser = torch.optim.AdamW(model.parameters(), lr=3e-3)
    policy = boxilies.BatchPolicy(lambda *seen: model(*seen)[0].argmax(dim=1).numpy())

    def report(when: str) -> None:
        score = boxilies.play_match(policy, "random", game, games=2000)["score"]["value"]
        print(f"{when}: {score:.1%} of the points against random")

    report("untrained")
    for iteration in range(iterations):
        with torch.no_grad():
            samples = boxilies.self_play(model, game, games=256, simulations=16, seed=iteration)
        learn(model, optimiser, samples)
    report("trained")


if __name__ == "__main__":
    main()
