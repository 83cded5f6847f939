"""The C export in other people's projects. `scripts/test c` runs these."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import boxilies

HERE = Path(__file__).parent
GAME = ["--game", "four-by-four"]
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
MINGW = "x86_64-w64-mingw32-"
# Debian's own tools, and not those of .venv/.
SYSTEM = os.environ | {"PATH": os.defpath, "WINEDEBUG": "-all"}
TOOLS = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}"]

HOST = """
cmake_minimum_required(VERSION 3.16)
project(host C CXX)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-fno-exceptions -fno-rtti -ffast-math -Wall -Wextra -Wconversion -Werror)
include_directories(own)
add_subdirectory(../bot bot)
add_executable(example ../bot/example.c)
add_executable(stop "${STOP}")
target_link_libraries(example PRIVATE boxilies_bot)
target_link_libraries(stop PRIVATE boxilies_bot::boxilies_bot pthread)
"""


def run(*command, stdin="", status=0, **variables):
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=SYSTEM | variables, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stderr


def build(source, folder, *options):
    run(shutil.which("cmake"), "-S", source, "-B", folder, *TOOLS, *options)
    run(shutil.which("cmake"), "--build", folder)
    return folder


@pytest.fixture(scope="module")
def bot(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toolchains") / "bot"
    cli("export", "master", *GAME, "--format", "c", "--out", folder)
    return folder


@pytest.fixture(scope="module")
def host(bot):
    """A debug build by Clang 14 with a game's usual flags, and a Highway of its own."""
    (bot.parent / "host/own/hwy").mkdir(parents=True)
    (bot.parent / "host/own/hwy/highway.h").write_text("#error the host's own")
    (bot.parent / "host/CMakeLists.txt").write_text(HOST)
    clang = ["-DCMAKE_C_COMPILER=clang-14", "-DCMAKE_CXX_COMPILER=clang++-14"]
    options = [*clang, "-DCMAKE_BUILD_TYPE=Debug", f"-DSTOP={HERE / 'stop.cc'}"]
    return build(bot.parent / "host", bot.parent / "clang", *options)


@pytest.fixture(scope="module")
def check_game(cli):
    """`check_game(*command)` of an `example`: along a whole game it makes the moves of `move`."""
    player = boxilies.Player("master", "four-by-four")
    state, lines = boxilies.Game.load("four-by-four").new_state(), ""
    while not state.is_over:
        lines += state.text + "\n"
        state = state.play(player.move(state))
    wanted = cli("move", "master", *GAME, "--stdin", stdin=lines).stdout.split()

    def check(*command, **variables):
        got = run(*command, stdin=lines, **variables).split()
        # Compilers round differently, which can tip a tie.
        assert sum(a != b for a, b in zip(got, wanted, strict=True)) <= 1

    return check


def test_in_a_host_without_exceptions_it_plays_reports_errors_and_can_be_stopped(host, check_game):
    check_game(host / "example")
    assert run(host / "stop") == "stopped\n"


def test_the_static_library_claims_no_name_of_highways(host):
    symbols = run("nm", "--demangle", "--defined-only", host / "bot/libboxilies_bot.a")
    assert " boxilies_hwy::SupportedTargets" in symbols
    assert " hwy::" not in symbols


def test_it_picks_its_instructions_and_refuses_a_processor_that_is_too_old(host):
    for processor in ("Nehalem", "Westmere", "Haswell"):
        assert "@" in run("qemu-x86_64", "-cpu", processor, host / "example", "8", stdin="\n")
    assert "too old" in run("qemu-x86_64", "-cpu", "Penryn", host / "example", status=1)


def test_windows_gets_one_dll_that_plays_under_wine(bot, check_game, tmp_path):
    options = [
        "-DCMAKE_SYSTEM_NAME=Windows",
        f"-DCMAKE_C_COMPILER={MINGW}gcc-win32",
        f"-DCMAKE_CXX_COMPILER={MINGW}g++-win32",
        f"-DCMAKE_C_FLAGS={STRICT}",
        f"-DCMAKE_CXX_FLAGS={STRICT}",
        "-DBUILD_SHARED_LIBS=ON",
    ]
    folder = build(bot, tmp_path / "build", *options)
    table = run(f"{MINGW}objdump", "-p", folder / "boxilies_bot.dll")
    exported = table.split("[Ordinal/Name Pointer] Table\n")[1].split("\n\n")[0].splitlines()
    assert {line.split()[-1].split("_")[0] for line in exported} == {"boxilies"}
    # Without these two, Wine would offer to download them.
    wine = {"WINEPREFIX": str(tmp_path / "wine"), "WINEDLLOVERRIDES": "mscoree,mshtml="}
    try:
        check_game("wine", folder / "example.exe", **wine)
    finally:
        subprocess.run(["wineserver", "--kill"], env=SYSTEM | wine, check=False)


@pytest.fixture(scope="module")
def mono(bot, host):
    """`mono(file)` compiles a program with the binding, and runs it."""
    whole = ["-Wl,--whole-archive", host / "bot/libboxilies_bot.a", "-Wl,--no-whole-archive"]
    run("clang++-14", "-shared", *whole, "-o", host / "libboxilies_bot.so")

    def compile_and_run(file):
        program = host / f"{file.stem}.exe"
        run("mcs", "-warn:4", "-warnaserror", f"-out:{program}", bot / "csharp/Boxilies.cs", file)
        return run("mono", program)

    return compile_and_run


def test_the_c_sharp_example_plays_the_native_game(cli, bot, mono):
    moves = mono(bot / "csharp/Example.cs").split()
    lines = "".join(" ".join(moves[:ply]) + "\n" for ply in range(16))
    wanted = cli("move", "master", *GAME, "--stdin", stdin=lines).stdout.split()
    assert sum(a != b for a, b in zip(moves, wanted, strict=True)) <= 1


def test_every_call_from_c_sharp(mono):
    assert mono(HERE / "Calls.cs") == "passed\n"
