"""Trains in a temporary folder and checks that memory stays flat once the replay is full."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOLERANCE = 0.05


def take_peak(process: int) -> float | None:
    """The most megabytes resident since the last call. None once the process has ended."""
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process}/status").read_text())
    if peak is None:
        return None
    Path(f"/proc/{process}/clear_refs").write_text("5")
    return int(peak[1]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(prog="memory-test", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.epilog = "All other arguments are those of `train`."
    arguments, settings = parser.parse_known_args()
    peaks = []
    with tempfile.TemporaryDirectory() as name:
        run = Path(name)
        command = [arguments.program, "train", "--out", name, *settings]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as trainer:
            # From one milestone to the next, so that each stretch holds the same kinds of work.
            last_save, milestones = None, 0
            while trainer.poll() is None:
                time.sleep(0.01)
                report = run / "report.html"
                save = report.stat().st_mtime_ns if report.exists() else None
                if save == last_save:
                    continue
                last_save = save
                rows = (run / "metrics.jsonl").read_text().split("\n")[:-1]
                graded = [row for row in rows if '"elo"' in row]
                if len(graded) == milestones or (peak := take_peak(trainer.pid)) is None:
                    continue
                milestones, row = len(graded), json.loads(graded[-1])
                print(f"iteration {row['iteration']:6}: peak {peak:.1f} MB", flush=True)
                peaks.append((row["positions"], peak))
        if trainer.returncode != 0:
            sys.exit(trainer.returncode)
        replay_size = int(re.findall(r"replay_size: (\d+)", (run / "config.yaml").read_text())[0])
    full = [peak for positions, peak in peaks if positions >= replay_size]
    if len(full) < 3:
        sys.exit("the run is too short: it has fewer than three milestones with a full replay")
    # The first of them may have filled it.
    spread = max(full[1:]) / min(full[1:]) - 1
    print(f"with a full replay: {min(full[1:]):.1f} to {max(full[1:]):.1f} MB, {spread:.1%} apart")
    sys.exit(0 if spread <= TOLERANCE else 1)


if __name__ == "__main__":
    main()
