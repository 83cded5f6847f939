"""Kills training runs at random moments, resumes them, and compares each with an unbroken run."""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

# It saves often, so that there are many saves to land in, and its replay fills and wraps.
ITERATIONS = 24
GAMES = {"standard": "game: {board: 3x2}\n", "any-board": "game: any\nmax_side: 4\n"}
CONFIG = f"""\
iterations: {ITERATIONS}
checkpoints: 12
games_per_iteration: 96
simulations: 8
width: 32
batch_size: 64
replay_size: 2000
threads: 2
"""
MOMENTS = ["while starting", "while training", "inside a save"]


def outcome(run: Path) -> dict[str, object]:
    """All that must not depend on whether a run was broken off."""
    rows = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    return {
        "bot": (run / "bot.safetensors").read_bytes(),
        "metrics": [{key: row[key] for key in row if "second" not in key} for row in rows],
        # Each resume begins a file of events.
        "files": sorted(
            path.relative_to(run) for path in run.rglob("*") if "tfevents" not in path.name
        ),
    }


def rows_in(run: Path) -> int:
    metrics = run / "metrics.jsonl"
    return metrics.read_bytes().count(b"\n") if metrics.exists() else 0


def drafts_in(run: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_ctime_ns) for path in run.rglob("*.unfinished")}


def freeze_when(trainer: "subprocess.Popen[bytes]", is_due: Callable[[], bool]) -> bool:
    """Lets the trainer run in short slices until `is_due`. False if it ends first."""
    while True:
        os.kill(trainer.pid, signal.SIGSTOP)
        change = os.waitid(os.P_PID, trainer.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        if change is None or change.si_code != os.CLD_STOPPED:
            return False
        if is_due():
            return True
        os.kill(trainer.pid, signal.SIGCONT)
        time.sleep(0.002)


def kill_once(command: list[str], run: Path, moment: str, chance: random.Random) -> bool:
    """Returns False if the run finished before the moment came."""
    rows_due = 0 if moment == "while starting" else chance.randrange(rows_in(run), ITERATIONS + 1)
    old_drafts = drafts_in(run)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as trainer:
        try:
            due = freeze_when(
                trainer, lambda: (run / "config.yaml").exists() and rows_in(run) >= rows_due
            )
            if due:
                os.kill(trainer.pid, signal.SIGCONT)
                time.sleep(chance.uniform(0, 0.03))
                due = freeze_when(
                    trainer, lambda: moment != "inside a save" or bool(drafts_in(run) - old_drafts)
                )
        finally:
            trainer.kill()
        notes = trainer.communicate()[1].decode()
    if trainer.returncode not in (0, -signal.SIGKILL) or "damaged" in notes:
        sys.exit(f"{' '.join(command)}: status {trainer.returncode}: {notes}")
    return due


def main() -> None:
    parser = argparse.ArgumentParser(prog="kill-test", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("--like", choices=GAMES, default="standard", help="the kind of run")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="chooses the moments")
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    kills: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as name:
        config = Path(name, "config.yaml")
        config.write_text(GAMES[arguments.like] + CONFIG)
        train = [arguments.program, "train", "--out"]
        unbroken = Path(name, "unbroken")
        subprocess.run([*train, unbroken, config], check=True, stdout=subprocess.DEVNULL)
        expected = outcome(unbroken)
        runs = 0
        while kills.total() < arguments.kills:
            runs += 1
            run = Path(name, f"run-{runs}")
            command, resume = [*train, str(run), str(config)], [*train, str(run), "--resume"]
            for _ in range(min(chance.randint(2, 5), arguments.kills - kills.total())):
                moment = MOMENTS[kills.total() % len(MOMENTS)]
                if not kill_once(command, run, moment, chance):
                    break
                kills[moment] += 1
                command = resume
            subprocess.run(resume, check=True, capture_output=True)
            if differences := [
                key for key, value in outcome(run).items() if value != expected[key]
            ]:
                sys.exit(f"run {runs} differs from the unbroken one in its {differences}")
    counts = ", ".join(f"{number} {moment}" for moment, number in kills.items())
    print(f"{kills.total()} kills in {runs} runs ({counts}): each ended as the unbroken run did")


if __name__ == "__main__":
    main()
