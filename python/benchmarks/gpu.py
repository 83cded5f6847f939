"""Times training on a GPU against the same cores without it. scripts/gpu-check runs this."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

# The CPU takes `large` in smaller iterations, with the same work for each game.
PRESETS = {"any-board": [], "large": ["--set=games_per_iteration=512", "--set=batch_size=1024"]}
WARM_UP_ITERATIONS = 2


def busy_share() -> float:
    query = ["nvidia-smi", "--id=0", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"]
    return float(subprocess.check_output(query, text=True))


def measure(command: list[str], watches_gpu: bool) -> tuple[float, float]:
    """Simulations a second, and the GPU's busy share in percent, both after the warm-up."""
    samples = []
    with tempfile.TemporaryDirectory() as folder:
        with subprocess.Popen(
            [*command, "--json", "--out", folder], stdout=subprocess.DEVNULL
        ) as run:
            while watches_gpu and run.poll() is None:
                samples.append((time.time(), busy_share()))
                time.sleep(0.1)
        if run.returncode != 0:
            raise SystemExit(f"{' '.join(command)} failed")
        rows = [*map(json.loads, Path(folder, "metrics.jsonl").read_text().splitlines())]
    if len(rows) <= WARM_UP_ITERATIONS:
        raise SystemExit(f"{' '.join(command)} ended only {len(rows)} iterations; raise --seconds")
    first, last = rows[WARM_UP_ITERATIONS - 1], rows[-1]
    shares = [
        share for when, share in samples if first["unix_seconds"] < when < last["unix_seconds"]
    ]
    rate = (last["simulations"] - first["simulations"]) / (last["seconds"] - first["seconds"])
    return rate, statistics.fmean(shares or [0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built `boxilies`")
    parser.add_argument("--seconds", type=float, default=30, help="for each of the four runs")
    arguments = parser.parse_args()
    for preset, on_cpu in PRESETS.items():
        command = [arguments.program, "train", preset, f"--set=time_limit={arguments.seconds}"]
        gpu, busy = measure([*command, "--set=device=cuda"], True)
        cpu, _ = measure([*command, "--set=device=cpu", *on_cpu], False)
        print(
            f"{preset}: {gpu:,.0f} simulations/s with the GPU, which is busy {busy:.0f}% of the "
            f"time, and {cpu:,.0f} without: {gpu / cpu:.1f} times as fast",
            flush=True,
        )


if __name__ == "__main__":
    main()
