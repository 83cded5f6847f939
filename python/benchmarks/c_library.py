"""The simulations a second of the C export of `master`, beside those of `move`."""

import argparse
import ctypes
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from javascript import PROGRAM, lines_of, rate, square_game


def rate_in_c(library: ctypes.CDLL, lines: list[str], budget: str) -> float:
    game, choice = ctypes.c_void_p(), (ctypes.c_int * 6)()  # Its last field is the simulations.
    assert library.boxilies_new_game(0, ctypes.byref(game)) == 0
    key, amount = budget.split("=")
    simulations, before = 0, time.perf_counter()
    for line in lines:
        assert library.boxilies_set_moves(game, line.encode()) == 0
        if key == "seconds":
            assert (
                library.boxilies_choose_in_time(game, ctypes.c_double(float(amount)), choice) == 0
            )
        else:
            assert library.boxilies_choose(game, int(amount), choice) == 0
        simulations += choice[5]
    seconds = time.perf_counter() - before
    library.boxilies_free_game(game)
    return simulations / seconds


def compare(program: Path, folder: Path, side: int, rounds: int) -> None:
    game, build = square_game(side), folder / "build"
    rules = ["--game", str(folder / "game.json")]
    Path(rules[1]).write_text(game.to_json())
    for command in (
        [str(program), "export", "master,endgame=0", *rules, "--format", "c", "--out", "bot"],
        ["cmake", "-S", "bot", "-B", str(build), "-DBUILD_SHARED_LIBS=ON"],
        ["cmake", "--build", str(build)],
    ):
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    # Under a new name, or the last game's would stay loaded.
    library = ctypes.CDLL((build / "libboxilies_bot.so").rename(folder / f"{side}.so"))
    lines = lines_of(game)
    for budget in ("simulations=256", "seconds=0.02"):
        move = [str(program), "move", f"master,endgame=0,{budget}", *rules, "--stdin", "--json"]
        with subprocess.Popen(
            move, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as own:
            # By turns, and without the first round.
            rates = [
                (rate(own, lines), rate_in_c(library, lines, budget)) for _ in range(rounds + 1)
            ]
        ratios = sorted(second / first for first, second in rates[1:])
        print(
            f"{side}x{side} {budget:16} C {statistics.median(c for _, c in rates):7,.0f}/s  "
            f"{statistics.median(ratios):.2f} of move's ({ratios[0]:.2f}-{ratios[-1]:.2f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM, help="another boxilies")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for side in (3, 5, 8):
            compare(arguments.program.resolve(), Path(folder), side, arguments.rounds)


if __name__ == "__main__":
    main()
