"""What a loss of one's own costs, and how much of a teacher reaches a bot in JavaScript."""

import argparse
import shlex
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

import boxilies
from own_model import Model

GAME = boxilies.Game.load("standard")
ENGINE = """
import { createInterface } from "node:readline";
import { newGame } from "./student/boxilies.mjs";
const game = await newGame();
for await (const line of createInterface({ input: process.stdin })) {
  game.setMoves(line);
  console.log(game.choose({ simulations: 32 }).move);
}
"""


def trained(out: Path, **settings: Any) -> tuple[Model, float]:
    torch.manual_seed(0)
    model = Model(GAME, 128)
    began = time.perf_counter()
    boxilies.train(model=model, out=out, verbose=False, **settings)
    return model, time.perf_counter() - began


def time_losses(folder: Path) -> None:
    losses = {
        "none": None,
        "default_loss": boxilies.default_loss,
        "a function that calls it": lambda outputs, batch: boxilies.default_loss(outputs, batch),
    }
    seconds: dict[str, list[float]] = {name: [] for name in losses}
    for turn in range(4):
        for name, loss in losses.items():
            run = folder / f"{name}{turn}"
            seconds[name].append(trained(run, loss=loss, iterations=15, checkpoints=1)[1])
    usual = (folder / "none0/bot.safetensors").read_bytes()
    for name, times in seconds.items():
        ratio = statistics.median(a / b for a, b in zip(times, seconds["none"], strict=True))
        is_same = (folder / f"{name}0/bot.safetensors").read_bytes() == usual
        print(f"{name}: {ratio:.3f} times as long, the same weights: {is_same}", flush=True)


def distil(folder: Path) -> None:
    teacher = boxilies.Player(trained(folder / "teacher")[0], GAME, simulations=32)
    began = time.perf_counter()
    student = boxilies.train(teacher=teacher, out=folder / "run", time_limit=120)
    print(f"distilled in {time.perf_counter() - began:.0f} s")
    boxilies.Bot.load(student).export(folder / "student", "js")
    (folder / "engine.mjs").write_text(ENGINE)
    exported = "engine:node " + shlex.quote(str(folder / "engine.mjs"))
    graded = boxilies.compare({"student": exported, "teacher": teacher}, positions=20_000)
    for player in graded["players"]:
        print(player["player"], player["keeps_win"])
    print("difference", graded["differences"][0]["keeps_win"])


def main() -> None:
    parts = {"losses": time_losses, "teacher": distil}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as folder:
        parts[parser.parse_args().part](Path(folder))


if __name__ == "__main__":
    main()
