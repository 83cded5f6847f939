"""A Ray worker beside a local self-play thread and the learner, in samples per CPU second.

Run it as: scripts/isolated .venv/bin/python python/benchmarks/cluster.py [PRESET...]
"""

import argparse
import contextlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable
from statistics import median
from typing import Any

import psutil

import boxilies
from local_cluster import ADDRESS, Node, local_cluster

ROUNDS = 5
WARM_UP_ITERATIONS = 2
LOCAL = "a local self-play thread"
# The least that a config allows, so that a run is all but pure self-play.
HARDLY_LEARNING = {"reuse": 0.01}

Meter = Callable[[], float]


class MeasuredError(Exception):
    """Ends a run that has been watched for long enough."""


def cpu_seconds(processes: list[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def loopback_bytes() -> float:
    return float(psutil.net_io_counters(pernic=True)["lo"].bytes_sent)


def cost_per_sample(
    preset: str, iterations: int, meters: dict[str, Meter], **settings: Any
) -> dict[str, float]:
    """How far each meter moves for one sample, over `iterations` after the first few."""
    readings = []

    def read(row: dict[str, Any]) -> None:
        if row["iteration"] in (WARM_UP_ITERATIONS, WARM_UP_ITERATIONS + iterations):
            readings.append((row["positions"], {name: meter() for name, meter in meters.items()}))
        if len(readings) == 2:
            raise MeasuredError

    with tempfile.TemporaryDirectory() as run, contextlib.suppress(MeasuredError):
        # So long a run grades no checkpoint meanwhile.
        endless: dict[str, Any] = {"iterations": 100_000, "checkpoints": 1, "threads": 1}
        boxilies.train(preset, out=run, progress=read, **endless, **settings)
    (first, before), (last, after) = readings[:2]
    return {name: (after[name] - before[name]) / (last - first) for name in meters}


def compare(preset: str, iterations: int, head: Node, worker: Node) -> None:
    me = psutil.Process(os.getpid())
    meters: dict[str, Meter] = {
        "own": lambda: cpu_seconds([me]),
        "driver and head": lambda: cpu_seconds([*me.children(), *head.processes()[1:]]),
        "worker": lambda: cpu_seconds(worker.processes()),
        "bytes": loopback_bytes,
    }
    rates: dict[str, list[float]] = defaultdict(list)
    # The sides take turns, since a machine's speed drifts.
    for _ in range(ROUNDS):
        local = cost_per_sample(preset, iterations, meters, **HARDLY_LEARNING)
        remote = cost_per_sample(preset, iterations, meters, ray_address=ADDRESS, **HARDLY_LEARNING)
        learning = cost_per_sample(preset, iterations, meters, ray_address=ADDRESS)
        rates[LOCAL].append(1 / local["own"])
        rates["a Ray worker, with its node's daemons"].append(1 / remote["worker"])
        rates["Ray's driver and head"].append(1 / remote["driver and head"])
        rates["the learner"].append(1 / learning["own"])
    print(f"{preset}, samples per CPU second, as medians of {ROUNDS} rounds:")
    for name, rounds in rates.items():
        ratios = [rate / beside for rate, beside in zip(rounds, rates[LOCAL], strict=True)]
        spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"  {name:40}{median(rounds):10,.0f}{median(ratios):7.2f}x {spread}")
    print(f"  {remote['bytes']:.0f} bytes on the network for each sample, weights included")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=["four-by-four"], metavar="PRESET")
    parser.add_argument("--iterations", type=int, default=20)
    options = parser.parse_args()
    with local_cluster() as cluster:
        head, worker = cluster.start_head(), cluster.start_worker()
        for preset in options.presets:
            compare(preset, options.iterations, head, worker)


if __name__ == "__main__":
    main()
