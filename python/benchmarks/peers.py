"""Runs `boxilies bench`, and then races this project against its peers on one core."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

ROUNDS = 5
ENV_GAMES = 4096
# Larger batches make mctx no faster.
MCTX_GAMES = 32
ANY_BOARD = ["--bot", "master", "--game", "any"]
FIVE_BY_FIVE = ["--bot", "master", "--game", "five-by-five"]
LARGE_PARTS = ["env", "network", "self-play", "threads", "move"]
TRAINING_PARTS = ["network", "self-play", "learner", "batching", "threads", "scaling"]

Measure = Callable[[], float]


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.seconds: float = options.seconds
        self.as_json: bool = options.json
        self.standard = ["--game", "standard", *(["--bot", options.bot] if options.bot else [])]

    def own_row(self, subject: list[str], part: str, seconds: float) -> dict[str, Any]:
        """The first figure of a part of `boxilies bench`."""
        command = ["boxilies", "bench", *subject, part, "--seconds", str(seconds), "--json"]
        row: dict[str, Any] = json.loads(subprocess.check_output(command).splitlines()[0])
        return row

    def own(self, subject: list[str], part: str) -> Measure:
        return lambda: float(self.own_row(subject, part, self.seconds / ROUNDS)["value"])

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
            f"{value:.2f}" if unit == "x" else f"{value / 1e6:.4f} M" for value in figures.values()
        )
        row = {"part": "peers", "name": name, **figures, "unit": unit}
        text = f"  {name:48}{median:>9} {unit:15}{low} to {high}"
        print(json.dumps(row) if self.as_json else text, flush=True)

    def show(self, title: str, arguments: list[str]) -> None:
        print(json.dumps({"part": "title", "name": title}) if self.as_json else f"\n== {title}")
        sys.stdout.flush()
        options = ["--seconds", str(self.seconds), *["--json"] * self.as_json]
        if status := subprocess.call(["boxilies", "bench", *arguments, *options]):
            sys.exit(status)

    def run(self) -> None:
        self.show("the standard game", self.standard)
        self.show("master, over the games of any-board", [*ANY_BOARD, *TRAINING_PARTS])
        with tempfile.NamedTemporaryFile("w", suffix=".json") as large:
            stones = [[1, 0, 0, 0], [1, 0, 1, 0], [2, 1, 0, 0], [1, 1, 1, 1], [2, 1, 1, 1]]
            json.dump({"board": "8x8", "stones": stones * 7}, large)
            large.flush()
            self.show("master on 8x8", ["--bot", "master", "--game", large.name, *LARGE_PARTS])

        # JAX counts the cores when it is imported.
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        os.environ["JAX_PLATFORMS"] = "cpu"
        import boxilies
        import jax_networks
        import peer_workloads as peers
        from jax_boxilies import Rules
        from jax_games import FrameRules

        standard, larger = Rules("standard"), Rules("five-by-five")
        for rules in (standard, larger):
            peers.check_jax_rules(rules)
        versions = {name: version(name) for name in ("jax", "mctx", "pgx", "open_spiel")}
        heading = "\npeers: " + ", ".join(" ".join(entry) for entry in versions.items())
        print(json.dumps({"part": "peers", "versions": versions}) if self.as_json else heading)
        self.race(
            "steps/s",
            {
                "C++": self.own(self.standard, "env"),
                "Python": self.timed(peers.python_steps(standard, ENV_GAMES, copy=False)),
                "Python, copy=True": self.timed(peers.python_steps(standard, ENV_GAMES, copy=True)),
            },
            {
                "Boxilies in JAX": self.timed(peers.jax_steps(standard, ENV_GAMES)),
                "Pgx tic-tac-toe": self.timed(peers.pgx_tic_tac_toe_steps(ENV_GAMES)),
                "OpenSpiel tic-tac-toe from Python": self.timed(
                    peers.open_spiel_tic_tac_toe_steps()
                ),
            },
        )
        mix = FrameRules(boxilies.Games(max_side=5))
        peers.check_frame_rules(mix)
        self.race(
            "steps/s",
            {"games up to 5x5": self.own(["--game", "{max_side: 5}"], "env")},
            {
                "five-by-five": self.own(["--game", "five-by-five"], "env"),
                "the first 100": self.own(["--game", "{max_side: 5, count: 100}"], "env"),
                "the same in JAX": self.timed(peers.jax_steps_in_frame(mix, ENV_GAMES)),
            },
        )
        for name, subject, rules, make_network in (
            ("self-play", self.standard, standard, jax_networks.dense),
            ("self-play of master on 5x5", FIVE_BY_FIVE, larger, jax_networks.convolutional),
        ):
            settings = self.own_row(subject, "self-play", 0.001)
            network = make_network(rules, settings["width"], settings["layers"])
            work = peers.mctx_simulations(rules, network, MCTX_GAMES, settings)
            peer = "mctx" if rules is standard else "mctx on 5x5"
            ours = {name: self.own(subject, "self-play")}
            self.race("simulations/s", ours, {peer: self.timed(work)})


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
