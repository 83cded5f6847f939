"""The C export, compiled for aarch64 and run under qemu. `scripts/test arm` runs these."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import boxilies

GAME = ["--game", "four-by-four"]
COMPILER = "aarch64-conda-linux-gnu-g++"
CROSS = [
    "-GNinja",
    "-DCMAKE_SYSTEM_NAME=Linux",
    "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
    f"-DCMAKE_C_COMPILER={COMPILER.replace('g++', 'gcc')}",
    f"-DCMAKE_CXX_COMPILER={COMPILER}",
    "-DCMAKE_EXE_LINKER_FLAGS=-static",
]


def run(*command, stdin=None):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def emulate(*command, stdin=None):
    # The least that a 64-bit phone has.
    return run("qemu-execve-aarch64", "-cpu", "cortex-a53", *command, stdin=stdin)


@pytest.fixture(scope="module")
def probes(cli, bots, root, tmp_path_factory):
    """By the bot's name, probe.cc with its library. `build` is that of `master` on 4x4."""
    top = tmp_path_factory.mktemp("arm")
    compile_ = [COMPILER, "-std=c++20", "-static", f"-I{root}"]
    run(*compile_, "-c", Path(__file__).with_name("probe.cc"), "-o", top / "probe.o")
    for name, bot in (("odd", [bots["odd"]]), ("master", ["master", *GAME])):
        cli("export", *bot, "--format", "c", "--out", top / "bot")
        run("cmake", "-S", top / "bot", "-B", top / "build", *CROSS)
        run("cmake", "--build", top / "build")
        run(*compile_, top / "probe.o", top / "build/libboxilies_bot.a", "-o", top / name)
    return top


def as_numbers(case, state):
    rules = json.loads(state.game.to_json())
    cells, stones = "".join(rules["board"]), rules["stones"]
    numbers = [
        state.game.columns,
        state.game.rows,
        sum(1 << cell for cell, mark in enumerate(cells) if mark == "x"),
        int(stones == "random"),
        ["any", "half", "none"].index(rules["rotation"]),
        int(rules["score"] != "board"),
        int(rules["stone_rule"] == "free"),
    ]
    if stones != "random":
        for hand in stones.values() if isinstance(stones, dict) else [stones, stones]:
            numbers.append(len(hand))
            for stone in hand:
                numbers += stone["arrows"] if isinstance(stone, dict) else stone
    return " ".join(map(str, [*numbers, case["deal"], *case["moves"], case["move"]])) + "\n"


@pytest.mark.parametrize(("name", "count"), [("master", 1000), ("odd", 200)])
def test_neon_and_plain_kernels_give_the_native_answers(
    probes, bots, random_cases, check_answers, name, count
):
    bot = boxilies.Bot.load(bots.get(name, name))
    cases = random_cases(count, None if name == "master" else bot.game)
    target, *lines = emulate(
        probes / name, stdin="".join(as_numbers(*case) for case in cases)
    ).splitlines()
    assert target.startswith("NEON")
    answers = []
    for first in range(0, len(lines), 4):
        legal, result, *kernels = lines[first : first + 4]
        captured, margin = map(int, result.split())
        neon, plain = (np.array(line.split(), float) for line in kernels)
        assert neon == pytest.approx(plain, abs=1e-4)
        answers.append(
            {
                "legal": legal.split(),
                "captured": [cell for cell in range(64) if captured >> cell & 1],
                "margin": margin,
                "outputs": [
                    {"value": row[0], "margin": row[1], "policy": row[2:]} for row in (neon, plain)
                ],
            }
        )
    check_answers(bot, cases, answers, 1e-4)


def test_the_c_export_moves_as_the_move_command(cli, random_cases, probes):
    cases = random_cases(100, boxilies.Game.load("four-by-four"))
    stdin = "".join(" ".join(case["moves"]) + "\n" for case, _ in cases)
    wanted = cli("move", "master,simulations=16", *GAME, "--stdin", stdin=stdin).stdout.split()
    got = emulate(probes / "build/example", "16", stdin=stdin).split()
    # The two round differently, which can tip a tie.
    assert sum(a != b for a, b in zip(got, wanted, strict=True)) <= 2
    assert len(emulate(probes / "build/duel").splitlines()) == 17
