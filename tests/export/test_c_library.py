"""The C export, built as a user would build it. Compiling is slow, so all tests share one build."""

import ctypes
import json
import math
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_double, c_float, c_int, c_uint64

import pytest

import boxilies

OK, BAD_ARGUMENT, ILLEGAL_MOVE, GAME_OVER = range(4)
STOPPED = 6
EMPTY, HOLE = -1, -2
WHOLE_GAME = b"1@a1 1@b1 2@c1 2@a2 3@b2 3@c2 4@a3 4@b3 5@c3"


def structure(**fields):
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


Move = structure(slot=c_int, turns=c_int, cell=c_int)
Choice = structure(move=Move, value=c_float, margin=c_float, simulations=c_int)
Hint = structure(move=Move, margin=c_float, is_exact=c_int)
Stone = structure(owner=c_int, arrows=c_int * 4)
Position = structure(
    **dict.fromkeys(["columns", "rows", "moves_made", "seat", "is_over", "margin"], c_int),
    hand_sizes=c_int * 2,
    board=Stone * 64,
    hands=Stone * 35 * 2,
)

Rules = structure(
    columns=c_int,
    rows=c_int,
    holes=c_uint64,
    rotation=c_int,
    hands_score=c_int,
    hand_sizes=c_int * 2,
    hands=c_int * 4 * 35 * 2,
)


def succeed(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(cli, bots, tmp_path_factory):
    """By the bot's name, a folder with the examples and the shared library."""
    top = tmp_path_factory.mktemp("c export")
    source, build = top / "bot", top / "build"
    strict = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
    options = ["-GNinja", "-DBUILD_SHARED_LIBS=ON", "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON"]
    options += [f"-DCMAKE_C_FLAGS={strict}", f"-DCMAKE_CXX_FLAGS={strict}"]
    bots = bots | {"bare master": "master,endgame=0", "master": "master"}
    for name, bot in bots.items():
        # Each export renews the last, so only the weights are compiled again.
        cli("export", bot, "--format", "c", "--out", source)
        succeed("cmake", "-S", source, "-B", build, *options)
        succeed("cmake", "--build", build)
        (top / name).mkdir()
        for product in ("example", "duel", "libboxilies_bot.so"):
            shutil.copy(build / product, top / name)
        shutil.copy(source / "game.yaml", top / name)
    return {name: top / name for name in bots}


class Library:
    """One game, with the functions of the header as its methods."""

    def __init__(self, folder, deal=0):
        self.functions = ctypes.CDLL(str(folder / "libboxilies_bot.so"))
        self.functions.boxilies_error.restype = ctypes.c_char_p
        self.game = ctypes.c_void_p()
        assert self.functions.boxilies_new_game(deal, byref(self.game)) == OK

    def __del__(self):
        self.free_game()

    def __getattr__(self, name):
        return lambda *arguments: self.functions[f"boxilies_{name}"](self.game, *arguments)

    def cause(self):
        return self.functions.boxilies_error(self.game).decode()

    def seen(self):
        position = Position()
        assert self.position(byref(position)) == OK
        return position

    def text_of(self, move):
        text = ctypes.create_string_buffer(12)
        assert self.format_move(move, text) == OK
        return text.value.decode()


def example(folder, stdin, *arguments):
    command = [folder / "example", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, check=False)


def random_lines(cli, game, count, *deal):
    """Move lists of every length up to 8."""
    player = ["random", "--game", game, *deal]
    lines = latest = [""] * (count // 8)
    while len(lines) <= count:
        answers = cli("move", *player, "--stdin", stdin="\n".join(latest) + "\n").stdout
        latest = [f"{line} {move}" for line, move in zip(latest, answers.split(), strict=True)]
        lines = lines + latest
    return lines[count // 8 - 1 :]


@pytest.mark.parametrize(
    ("name", "simulations", "count"),
    [
        ("standard", 256, 1000),
        ("standard", 0, 1000),
        ("odd", 32, 200),
        ("dealt", 32, 200),
    ],
)
def test_the_example_moves_as_the_move_command(cli, bots, built, name, simulations, count):
    deal = ["--deal", 7] if name == "dealt" else []
    stdin = "".join(
        line + "\n" for line in random_lines(cli, built[name] / "game.yaml", count, *deal)
    )
    asked = ["move", bots[name], "--simulations", simulations, *deal, "--stdin"]
    wanted = cli(*asked, stdin=stdin).stdout.split()
    got = example(built[name], stdin.encode(), simulations, 7).stdout.decode().split()
    # The two round differently, which can tip a tie.
    assert sum(a != b for a, b in zip(got, wanted, strict=True)) <= count // 200


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_example_reads_lines_as_the_move_command(cli, bots, built, encoding, end):
    lines = ["", "4@B2  # a comment", "4@b2 4@b2", WHOLE_GAME.decode(), "4@b2\xa01@a1r90"]
    wanted = cli("move", bots["standard"], "--stdin", stdin="\n".join(lines), status=2).stdout
    done = example(built["standard"], end.join(lines).encode(encoding))
    assert (done.returncode, done.stdout.decode()) == (2, wanted)


@pytest.mark.parametrize("argument", ["-1", "many", "1000001", ""])
def test_the_example_refuses_a_bad_argument(built, argument):
    done = example(built["standard"], b"\n", argument)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"SIMULATIONS" in done.stderr


def test_the_library_is_small(built):
    assert (built["standard"] / "libboxilies_bot.so").stat().st_size < 2_000_000


def test_it_offers_only_the_headers_calls_and_uses_no_file_and_no_thread(built, root):
    def symbols(kind):
        library = built["master"] / "libboxilies_bot.so"
        return succeed("nm", "--dynamic", "--demangle", "--just-symbols", kind, library)

    header = (root / "export/c/boxilies_bot.h").read_text()
    assert set(symbols("--defined-only").split()) == set(re.findall(r" (boxilies_\w+)\(\w", header))
    outside = r"std::(thread|filesystem|basic_[io]?fstream)|\b(pthread_create|f?open(64)?)\b"
    assert re.search(outside, symbols("--undefined-only")) is None


def test_an_installed_one_is_found_as_a_package(built, tmp_path):
    top = built["master"].parent
    succeed("cmake", "--install", top / "build", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    shutil.copy(top / "bot/duel.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(host C)
        find_package(boxilies_bot {boxilies.__version__} REQUIRED)
        add_executable(duel duel.c)
        target_link_libraries(duel PRIVATE boxilies_bot::boxilies_bot)""")
    succeed(
        "cmake", "-S", tmp_path, "-B", tmp_path / "b", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    succeed("cmake", "--build", tmp_path / "b")
    assert succeed(tmp_path / "b/duel") == succeed(built["master"] / "duel")


def test_another_thread_stops_each_kind_of_thinking_and_nothing_later(built):
    library, choice, total = Library(built["master"]), Choice(), c_int()
    rules = Rules(columns=8, rows=8, hand_sizes=(32, 32))
    for seat, slot in ((seat, slot) for seat in range(2) for slot in range(32)):
        rules.hands[seat][slot][:] = [slot % 4, slot // 4, seat, 1]
    assert library.set_rules(byref(rules)) == OK
    before = bytes(library.seen())
    with ThreadPoolExecutor(1) as other:
        for think in (
            lambda: library.choose(1_000_000, byref(choice)),
            lambda: library.choose_in_time(c_double(1000), byref(choice)),
            lambda: library.choose_at_strength(c_double(1), c_uint64(), byref(choice)),
            lambda: library.hints(None, 0, byref(total)),
        ):
            # A short call may be over before a stop comes.
            while True:
                status = other.submit(think)
                while not (is_stopped := library.stop()) and not status.done():
                    pass
                assert status.result() == (STOPPED if is_stopped else OK)
                if is_stopped:
                    break
                ctypes.memset(byref(choice), 0, ctypes.sizeof(choice))
                total.value = 0
            assert (library.cause(), bytes(choice), total.value) == ("it was stopped", bytes(24), 0)
            assert bytes(library.seen()) == before
    assert (library.stop(), library.choose(8, byref(choice)), choice.simulations) == (0, OK, 8)


def test_a_cell_says_which_stone_lies_there(built):
    library, seat, slot = Library(built["master"]), c_int(), c_int()
    assert library.set_moves(b"setup=(4@b2* 1@a1) 5@c3") == OK
    found = [
        (library.stone_on(cell, byref(seat), byref(slot)), seat.value, slot.value)
        for cell in (4, 0, 8, 1, 9)
    ]
    assert found[:4] == [(OK, 0, 3), (OK, 1, 0), (OK, 0, 4), (OK, EMPTY, EMPTY)]
    assert found[4][0] == BAD_ARGUMENT


def test_a_whole_game_follows_the_rules(bots, built):
    library = Library(built["odd"])
    state = boxilies.Bot.load(bots["odd"]).game.new_state()
    assert [library.seen().board[cell].owner for cell in (1, 2)] == [EMPTY, HOLE]
    assert list(library.seen().hand_sizes) == [5, 6]
    assert list(library.seen().hands[1][1].arrows) == [4, 4, 0, 1]

    def action_of(move):
        return (move.slot * 4 + move.turns) * 12 + move.cell

    moves, total, choice = (Move * 300)(), c_int(), Choice()
    while not state.is_over:
        assert library.legal_moves(moves, len(moves), byref(total)) == OK
        assert [action_of(move) for move in moves[: total.value]] == list(state.legal_actions())
        assert library.choose(8, byref(choice)) == OK
        before = bytes(library.seen())
        assert (library.play(choice.move), library.undo()) == (OK, OK)
        assert bytes(library.seen()) == before
        library.play(choice.move)
        assert library.seen().board[choice.move.cell].owner == state.ply % 2
        assert library.seen().hands[state.ply % 2][choice.move.slot].owner == EMPTY
        state = state.play(action_of(choice.move))
        assert library.seen().margin == state.margin * (-1) ** state.ply
    assert library.seen().is_over


def test_the_value_is_the_movers_in_both_seats(cli, built):
    library, choice = Library(built["standard"]), Choice()
    for plies in (7, 8):
        moves = b" ".join(WHOLE_GAME.split()[:plies])
        assert (library.set_moves(moves), library.choose(256, byref(choice))) == (OK, OK)
        margin = json.loads(cli("solve", "--json", "--moves", moves.decode()).stdout)["margin"]
        assert (choice.margin, choice.value) == (margin, margin / abs(margin))


def test_masters_network_moves_as_the_move_command_but_for_ties(cli, built):
    # It is symmetric, so moves tie exactly, and rounding then sends a search another way.
    lines = random_lines(cli, "standard", 200)
    stdin = "".join(line + "\n" for line in lines)
    wanted = cli("move", "master,simulations=0", "--stdin", stdin=stdin).stdout.split()
    got = example(built["master"], stdin.encode(), 0).stdout.decode().split()
    master = boxilies.Bot.load("master")
    for line, one, other in zip(lines, got, wanted, strict=True):
        state = master.game.new_state(line)
        policy = master.predict([state]).policy[0]
        first, second = (policy[state.parse_move(move)] for move in (one, other))
        assert first == pytest.approx(second, abs=1e-5), line


def test_master_keeps_its_exact_endings_unless_it_is_exported_without(built):
    moves, choice = b" ".join(WHOLE_GAME.split()[:5]), Choice()
    for name, searches in (("master", False), ("bare master", True)):
        library = Library(built[name])
        assert (library.set_moves(moves), library.choose(256, byref(choice))) == (OK, OK)
        assert (choice.simulations > 0) == searches


def test_a_search_by_time_uses_at_least_a_quarter_of_it(built):
    library, choice = Library(built["odd"]), Choice()
    assert library.choose_in_time(c_double(0), byref(choice)) == OK
    assert (choice.simulations, library.play(choice.move)) == (0, OK)
    start = time.monotonic()
    assert library.choose_in_time(c_double(0.05), byref(choice)) == OK
    assert time.monotonic() - start >= 0.05 / 4
    assert choice.simulations < 1_000_000


def test_hints_are_the_solvers_margins_and_else_estimates(cli, built):
    library, hints, total = Library(built["master"]), (Hint * 200)(), c_int()
    assert (library.set_moves(b"4@b2 3@b1r180"), library.hints(hints, 200, byref(total))) == (
        OK,
        OK,
    )
    solved = json.loads(cli("solve", "--all", "--json", "--moves", "4@b2 3@b1r180").stdout)
    given = hints[: total.value]
    assert {library.text_of(hint.move): hint.margin for hint in given} == solved["margins"]
    assert (given[0].margin, {hint.is_exact for hint in given}) == (solved["margin"], {1})

    rules = Rules(columns=6, rows=6, hand_sizes=(18, 18))
    assert (library.set_rules(byref(rules)), library.hints(hints, 2, byref(total))) == (OK, OK)
    assert (total.value, hints[1].is_exact, hints[2].is_exact) == (18 * 36, 0, 1)


def test_a_level_repeats_by_its_seed_and_captures_are_foretold(built):
    def game_of(seed):
        library, move, cells, moves = Library(built["master"]), Move(), c_uint64(), []
        while not (before := library.seen()).is_over:
            assert library.choose_at_level(1, c_uint64(seed), byref(move)) == OK
            on_scale = Move()
            assert library.choose_at_strength(c_double(0.7), c_uint64(seed), byref(on_scale)) == OK
            assert bytes(on_scale) == bytes(move)
            assert (library.captures(move, byref(cells)), library.play(move)) == (OK, OK)
            owners = zip(before.board, library.seen().board, strict=True)
            changed = [old.owner not in (EMPTY, new.owner) for old, new in owners]
            assert cells.value == sum(1 << cell for cell in range(9) if changed[cell])
            moves.append((library.text_of(move), cells.value))
        return tuple(moves)

    games = [game_of(seed) for seed in range(10)]
    assert (len(set(games)), game_of(3)) == (10, games[3])
    assert any(cells for game in games for _, cells in game)


def test_the_duel_is_a_legal_game_that_hard_mostly_wins(built):
    margins = []
    for seed in range(20):
        said = subprocess.check_output([built["master"] / "duel", str(seed)], text=True)
        *moves, last = said.splitlines()
        state = boxilies.Game.load().new_state(" ".join(line.split()[0] for line in moves))
        assert (state.is_over, last) == (True, f"margin {-state.margin:+}")
        margins.append(-state.margin)
    assert sum(margin < 0 for margin in margins) > 12


def test_a_bot_for_dealt_stones_takes_any_official_set(built):
    arrows = [0, 1, 0, 0, 2, 0, 0, 0, 1, 1, 1, 0, 0, 0, 4, 0, 0, 3, 2, 0] * 2
    hand, choice = (c_int * 40)(*arrows), Choice()
    library = Library(built["dealt"])
    assert (library.set_stones(hand, hand), library.choose(8, byref(choice))) == (OK, OK)
    assert list(library.seen().hands[1][4].arrows) == [0, 3, 2, 0]
    fixed = Library(built["standard"])
    assert fixed.set_stones(hand, hand) == BAD_ARGUMENT
    assert "other stones" in fixed.cause()


def test_a_position_has_one_text_that_every_front_end_takes(cli, bots, built):
    game = boxilies.Bot.load(bots["dealt"]).game
    state = game.new_state("deal=4000000000 setup=(4@b2* 1@a1) 5@c3")
    library, text = Library(built["dealt"], deal=7), ctypes.create_string_buffer(1024)
    assert (library.text(text), text.value) == (OK, b"deal=7")
    assert library.set_moves(state.text.encode()) == OK
    assert (library.text(text), text.value.decode()) == (OK, state.text)
    assert [tuple(stone.arrows) for stone in library.seen().hands[1][1:5]] == [
        stone.arrows for stone in state.hands[1][1:5]
    ]
    assert [library.undo(), library.undo()] == [OK, ILLEGAL_MOVE]

    lines = f"{state.text}\n\n1@a1\n"
    answers = example(built["dealt"], lines.encode(), 0).stdout.decode().splitlines()
    wanted = cli("move", bots["dealt"], "--simulations", 0, "--stdin", stdin=lines, status=2)
    assert answers[:2] == wanted.stdout.splitlines()[:2]
    assert "line 3: this game deals its stones" in answers[2]


def test_a_failed_call_says_why_and_changes_nothing(built):
    library, choice, move = Library(built["standard"]), Choice(), Move()
    assert library.undo() == ILLEGAL_MOVE
    assert (library.parse_move(b"4@B2r90", byref(move)), library.play(move)) == (OK, OK)
    assert library.text_of(move) == "4@b2"
    before = bytes(library.seen())
    for call, status, cause in [
        (lambda: library.play(Move(0, 0, 4)), ILLEGAL_MOVE, "b2 is taken"),
        (lambda: library.play(Move(256, 0, 0)), ILLEGAL_MOVE, "out of range"),
        (lambda: library.set_moves(b"1@a1 9@b1"), ILLEGAL_MOVE, "move 2"),
        (lambda: library.set_moves(None), BAD_ARGUMENT, "null"),
        (lambda: library.parse_move(b"", byref(move)), ILLEGAL_MOVE, "one move"),
        (lambda: library.choose(-1, byref(choice)), BAD_ARGUMENT, "simulations"),
        (lambda: library.choose(1, None), BAD_ARGUMENT, "null"),
        (lambda: library.choose_at_level(3, c_uint64(), byref(move)), BAD_ARGUMENT, "level"),
        (
            lambda: library.choose_at_strength(c_double(1.5), c_uint64(), byref(move)),
            BAD_ARGUMENT,
            "from 0 to 1",
        ),
        (lambda: library.captures(Move(0, 0, 4), byref(c_uint64())), ILLEGAL_MOVE, "b2 is taken"),
        (lambda: library.hints(None, 1, byref(c_int())), BAD_ARGUMENT, "null"),
        (
            lambda: library.choose_in_time(c_double(math.nan), byref(choice)),
            BAD_ARGUMENT,
            "seconds",
        ),
    ]:
        assert call() == status
        assert cause in library.cause()
        assert bytes(library.seen()) == before
    assert library.functions.boxilies_undo(None) == BAD_ARGUMENT
    assert library.set_moves(WHOLE_GAME) == OK
    assert (library.choose(1, byref(choice)), library.play(move)) == (GAME_OVER, GAME_OVER)


def test_master_takes_a_game_at_run_time(bots, built):
    game = boxilies.Bot.load(bots["odd"]).game
    rules = Rules(columns=4, rows=3, holes=1 << 2 | 1 << 8, rotation=1, hands_score=1)
    for seat, hand in enumerate(json.loads(game.to_json())["stones"].values()):
        rules.hand_sizes[seat] = len(hand)
        for slot, stone in enumerate(hand):
            rules.hands[seat][slot][:] = stone["arrows"] if isinstance(stone, dict) else stone
    library, master = Library(built["bare master"]), boxilies.Bot.load("master")
    assert library.set_rules(byref(rules)) == OK
    state, choice = game.new_state(), Choice()
    while not state.is_over:
        assert library.choose(0, byref(choice)) == OK
        assert choice.margin == pytest.approx(master.predict([state]).margin[0], abs=1e-3)
        state = state.play(library.text_of(choice.move))
        assert library.play(choice.move) == OK
    assert library.seen().margin == state.margin

    for_one_game = Library(built["standard"])
    assert for_one_game.set_rules(byref(rules)) == BAD_ARGUMENT
    assert "its board is 3x3" in for_one_game.cause()
    rules.columns = 9
    assert library.set_rules(byref(rules)) == BAD_ARGUMENT
    assert "from 1 to 8" in library.cause()
    assert library.seen().is_over
