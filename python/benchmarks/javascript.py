"""The JavaScript export of `master` in Node, beside the native program: size, start and speed."""

import argparse
import gzip
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import boxilies

PROGRAM = Path(sys.executable).with_name("boxilies")
POSITIONS = 12

START = """
const before = performance.now();
const { newGame } = await import("./boxilies.mjs");
await newGame();
console.log(performance.now() - before);
"""

# It answers as `move --stdin --json` does.
ENGINE = """
import { createInterface } from "node:readline";
import { newGame } from "./boxilies.mjs";
const [rules, options] = process.argv.slice(1).map(JSON.parse);
const game = await newGame(rules);
for await (const line of createInterface({ input: process.stdin })) {
  game.setMoves(line);
  console.log(JSON.stringify(game.choose(options)));
}
"""


def node(script: str, *arguments: str) -> list[str]:
    return ["node", "--input-type=module", "--eval", script, *arguments]


def square_game(side: int) -> boxilies.Game:
    """With standard sets."""
    stones = json.loads(boxilies.Game.load().to_json())["stones"] * -(-side * side // 10)
    return boxilies.Game.load({"board": f"{side}x{side}", "stones": stones})


def lines_of(game: boxilies.Game) -> list[str]:
    """Positions from the first two thirds of random games."""
    lines = []
    for seed in range(POSITIONS):
        player, state, moves = boxilies.Player("random", game), game.new_state(), []
        for ply in range(seed * game.length * 2 // 3 // POSITIONS):
            moves.append(state.format_action(player.move(state, seed=100 * seed + ply)))
            state = state.play(moves[-1])
        lines.append(" ".join(moves) + "\n")
    return lines


def rate(engine: subprocess.Popen[str], lines: list[str]) -> float:
    """Simulations a second."""
    assert engine.stdin
    assert engine.stdout
    simulations, before = 0, time.perf_counter()
    for line in lines:
        print(line, end="", file=engine.stdin, flush=True)
        simulations += json.loads(engine.stdout.readline())["simulations"]
    return simulations / (time.perf_counter() - before)


def compare(folder: str, side: int, budget: dict[str, float], rounds: int) -> None:
    game = square_game(side)
    options = {**budget, "endgame": 0}
    player = ",".join(["master", *(f"{key}={value}" for key, value in options.items())])
    Path(folder, "game.json").write_text(game.to_json())
    commands = [
        [str(PROGRAM), "move", player, "--game", "game.json", "--stdin", "--json"],
        node(ENGINE, game.to_json(), json.dumps(options)),
    ]
    engines = [
        subprocess.Popen(each, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for each in commands
    ]
    # By turns, and without the first round, in which Node compiles.
    lines = lines_of(game)
    rates = [[rate(engine, lines) for engine in engines] for _ in range(rounds + 1)][1:]
    for engine in engines:
        engine.communicate()
    native, script = (statistics.median(column) for column in zip(*rates, strict=True))
    ratios = sorted(second / first for first, second in rates)
    print(
        f"{side}x{side} {player:40} native {native:7,.0f}/s  Node {script:7,.0f}/s  "
        f"{statistics.median(ratios):.2f} ({ratios[0]:.2f}-{ratios[-1]:.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        boxilies.Bot.load("master").export(folder, "js")
        size = sum(len(gzip.compress(path.read_bytes())) for path in Path(folder).iterdir())
        starts = [float(subprocess.check_output(node(START), cwd=folder)) for _ in range(rounds)]
        print(f"{size:,} bytes gzipped; {statistics.median(starts):.0f} ms to the first game")
        budgets: list[dict[str, float]] = [{"simulations": 256}, {"seconds": 0.02}]
        for budget in budgets:
            for side in (3, 5, 8):
                compare(folder, side, budget, rounds)


if __name__ == "__main__":
    main()
