"""Runs `boxilies bench`, and then races this project against its peers on one core."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from vector_env import stepping

ROUNDS = 5
ENV_GAMES = 4096
# Larger batches make mctx no faster.
MCTX_GAMES = 32

Measure = Callable[[], float]


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.seconds: float = options.seconds
        self.as_json: bool = options.json
        self.command = ["boxilies", "bench", "--game", "standard"]
        self.command += ["--bot", options.bot] if options.bot else []

    def own_row(self, part: str, seconds: float) -> dict[str, Any]:
        """The first figure of a part of `boxilies bench`."""
        command = [*self.command, part, "--seconds", str(seconds), "--json"]
        row: dict[str, Any] = json.loads(subprocess.check_output(command).splitlines()[0])
        return row

    def own(self, part: str) -> Measure:
        return lambda: float(self.own_row(part, self.seconds / ROUNDS)["value"])

    def timed(self, work: Callable[[], int]) -> Measure:
        work()  # JAX compiles in the first call.

        def measure() -> float:
            start, done = time.process_time(), 0
            while (elapsed := time.process_time() - start) < self.seconds / ROUNDS:
                done += work()
            return done / elapsed

        return measure

    def race(self, unit: str, ours: dict[str, Measure], peers: dict[str, Measure]) -> None:
        """In turns, so that a change in the machine's load meets all alike."""
        measures = ours | peers
        rounds = [{name: measure() for name, measure in measures.items()} for _ in range(ROUNDS)]
        for name in measures:
            self.report(name, [rates[name] for rates in rounds], unit)
        for peer in peers:
            for name in ours:
                self.report(f"{name} / {peer}", [one[name] / one[peer] for one in rounds], "x")

    def report(self, name: str, values: list[float], unit: str) -> None:
        figures = {"value": statistics.median(values), "low": min(values), "high": max(values)}
        median, low, high = (
            f"{value:.1f}" if unit == "x" else f"{value / 1e6:.3f} M" for value in figures.values()
        )
        row = {"part": "peers", "name": name, **figures, "unit": unit}
        text = f"  {name:48}{median:>9} {unit:15}{low} to {high}"
        print(json.dumps(row) if self.as_json else text, flush=True)

    def run(self) -> None:
        own = [*self.command, "--seconds", str(self.seconds), *["--json"] * self.as_json]
        if status := subprocess.call(own):
            sys.exit(status)

        # JAX counts the cores when it is imported.
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        os.environ["JAX_PLATFORMS"] = "cpu"
        import peer_workloads as peers

        peers.check_jax_rules()
        versions = {name: version(name) for name in ("jax", "mctx", "pgx", "open_spiel")}
        heading = "\npeers: " + ", ".join(" ".join(entry) for entry in versions.items())
        print(json.dumps({"part": "peers", "versions": versions}) if self.as_json else heading)
        self.race(
            "steps/s",
            {
                "C++": self.own("env"),
                "Python": self.timed(stepping("standard", ENV_GAMES, samples=True)),
            },
            {
                "Boxilies in JAX": self.timed(peers.jax_steps(ENV_GAMES)),
                "Pgx tic-tac-toe": self.timed(peers.pgx_tic_tac_toe_steps(ENV_GAMES)),
                "OpenSpiel tic-tac-toe from Python": self.timed(
                    peers.open_spiel_tic_tac_toe_steps()
                ),
            },
        )
        settings = self.own_row("self-play", 0.001)
        self.race(
            "simulations/s",
            {"self-play": self.own("self-play")},
            {"mctx": self.timed(peers.mctx_simulations(MCTX_GAMES, settings))},
        )


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--bot", help="a bot for the standard game (default: an untrained network)")
    parser.add_argument("--seconds", type=float, default=1, help="for each figure (default: 1)")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each figure")
    options = parser.parse_args()
    if not options.seconds >= 0.01:
        parser.error("--seconds must be at least 0.01")
    Benchmark(options).run()


if __name__ == "__main__":
    main()
