"""The example network on 1, 10, 100 and endless games, for equal work: seen against unseen games.

Run it as scripts/generalisation. A second call takes up the runs that the first one finished.
"""

import argparse
import json
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from size_free import SETTINGS, SizeFree

import boxilies

COUNTS = {"1": 1, "10": 10, "100": 100, "endless": None}
FIGURES = {"keeps_win": "Keeps the win", "score": "Score against careful"}
# Smaller boards leave next to nothing to learn.
BOARDS: dict[str, Any] = {"min_side": 3, "max_side": 4}
UNSEEN = boxilies.Games(**BOARDS, count=500, seed=1000)
MOVES_PER_ITERATION = 3200

Result = dict[str, dict[str, float]]


def train_and_grade(count: int | None, seed: int, iterations: int, out: Path) -> Result:
    if (out / "grades.json").exists():
        return dict(json.loads((out / "grades.json").read_text()))
    games = boxilies.Games(**BOARDS, count=count, seed=seed, exclude=UNSEEN)
    # Longer games make more positions, so there are fewer of them.
    length = mean(games[number].length for number in range(count or 1000))
    size = {"iterations": iterations, "games_per_iteration": round(MOVES_PER_ITERATION / length)}
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    model = SizeFree(games)
    boxilies.train(
        SETTINGS | size,
        model=model,
        game=games,
        seed=seed,
        threads=1,
        checkpoints=1,
        out=out,
        resume=out.exists(),
        verbose=False,
    )
    player = boxilies.Player(model, games, simulations=0)
    result = {
        name: {
            "keeps_win": boxilies.evaluate(player, graded, positions=4000)["random_play"][
                "keeps_win"
            ]["value"],
            "score": boxilies.play_match(player, "careful", game=graded, games=2000)["score"][
                "value"
            ],
        }
        for name, graded in (("seen", games), ("unseen", UNSEEN))
    }
    (out / "grades.json").write_text(json.dumps(result))
    return result


def plot(results: dict[str, list[Result]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 2), FIGURES.items(), strict=True):
        for name, colour in (("seen", "#0072b2"), ("unseen", "#d55e00")):
            values = [[run[name][key] for run in runs] for runs in results.values()]
            axes.plot(
                list(results), [*map(mean, values)], "-o", color=colour, label=f"{name} games"
            )
            axes.plot(list(results), values, ".", color=colour, alpha=0.4)
        axes.set(title=f"{title}, bare network", xlabel="games trained on")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
    figure.axes[0].legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser("scripts/generalisation", description=__doc__)
    parser.add_argument("--iterations", type=int, default=80, help="of each run (default: 80)")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at a time")
    parser.add_argument("--out", type=Path, default="runs/generalisation")
    options = parser.parse_args()

    out = options.out / f"iterations-{options.iterations}"
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        jobs = {
            name: [
                pool.submit(
                    train_and_grade,
                    count,
                    seed,
                    options.iterations,
                    out / f"games-{name}_seed-{seed}",
                )
                for seed in range(options.seeds)
            ]
            for name, count in COUNTS.items()
        }
        results = {}
        for name, runs in jobs.items():
            results[name] = [run.result() for run in runs]
            for key, title in FIGURES.items():
                seen, unseen = (
                    mean(run[part][key] for run in results[name]) for part in ("seen", "unseen")
                )
                print(
                    f"{name:>8} games  {title:24}{seen:.1%} seen, {unseen:.1%} unseen", flush=True
                )
    plot(results, out / "generalisation.png")
    print(f"The plot is {out / 'generalisation.png'}")


if __name__ == "__main__":
    main()
