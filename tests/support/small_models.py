"""A small model and its makers, for the tests of the trainer's hooks."""

import json

import torch
from torch import nn

import boxilies

GAME = boxilies.Game.load("standard")
TINY = {"iterations": 6, "games_per_iteration": 48, "batch_size": 64, "checkpoints": 3}


class Net(nn.Module):
    def __init__(self, game=GAME, owners=False):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(game.observation_size, 32), nn.ReLU())
        self.policy, self.value = nn.Linear(32, game.action_count), nn.Linear(32, 1)
        self.owners = nn.Linear(32, game.rows * game.columns) if owners else None

    def forward(self, observations, masks):
        hidden = self.body(observations)
        further = [self.owners(hidden)] if self.owners else []
        return self.policy(hidden), self.value(hidden).tanh(), *further


def seeded(**arguments):
    torch.manual_seed(0)
    return Net(**arguments)


def ownership_loss(outputs, batch):
    mine = (outputs[2] - batch.ownership).square().mean()
    return {"total": boxilies.default_loss(outputs, batch) + 0.5 * mine, "mine": mine}


def with_everything(game):
    model = Net(game, owners=True)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 2, 0.5)
    return {"model": model, "optimizer": optimizer, "scheduler": scheduler, "loss": ownership_loss}


def bot_bytes(run):
    return (run / "bot.safetensors").read_bytes()


def rows_of(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


def stop_at(iteration):
    def progress(row):
        if row["iteration"] == iteration:
            raise boxilies.StopTraining

    return progress
