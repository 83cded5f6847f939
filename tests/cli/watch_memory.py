"""Trains in a temporary folder and checks that memory stays flat once the replay is full."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOLERANCE = 0.05


def own_megabytes(process: int) -> float:
    """Without the pages of libraries, which the system drops and loads as it likes."""
    status = Path(f"/proc/{process}/status").read_text()
    return sum(map(int, re.findall(r"(?:RssAnon|VmSwap):\s*(\d+) kB", status))) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(prog="memory-test", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.epilog = "All other arguments are those of `train`."
    arguments, settings = parser.parse_known_args()
    readings = []  # Of memory, each with the length that the metrics had then.
    with tempfile.TemporaryDirectory() as name:
        metrics = Path(name, "metrics.jsonl")
        command = [arguments.program, "train", "--out", name, *settings]
        with subprocess.Popen(command) as trainer:
            while trainer.poll() is None:
                if metrics.exists():
                    readings.append((metrics.stat().st_size, own_megabytes(trainer.pid)))
                time.sleep(0.02)
        if trainer.returncode != 0:
            sys.exit(trainer.returncode)
        lines = metrics.read_bytes().splitlines(keepends=True)
        config = Path(name, "config.yaml").read_text()
    replay_size = int(re.findall(r"replay_size: (\d+)", config)[0])

    # From one milestone to the next, so that each stretch holds the same kinds of work.
    medians = []
    start, end = None, 0
    for line in lines:
        row = json.loads(line)
        end += len(line)
        if "elo" not in row or row["positions"] < replay_size:
            continue
        if start is not None:
            stretch = [megabytes for length, megabytes in readings if start <= length < end]
            medians.append(statistics.median(stretch))
            print(f"to iteration {row['iteration']}: {medians[-1]:.1f} MB, peak {max(stretch):.1f}")
        start = end
    if len(medians) < 2:
        sys.exit("the run is too short: it has fewer than three milestones with a full replay")
    growth = max(medians) / medians[0] - 1
    print(f"with a full replay, memory grew by {growth:.1%}")
    sys.exit(0 if growth <= TOLERANCE else 1)


if __name__ == "__main__":
    main()
