"""`eval` between players, their options, engines, records and `review`."""

import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import boxilies

# Plays the first legal move. At its 12th position it does what its argument says.
ENGINE = """
import json, os, subprocess, sys, time
import boxilies

game = boxilies.Game.load(json.loads(os.environ["BOXILIES_GAME"]))
child = subprocess.Popen(["sleep", "600"])
with open(sys.argv[2], "a") as ids:
    print(os.getpid(), child.pid, file=ids)
for number, line in enumerate(sys.stdin, 1):
    state = game.new_state(line)
    move = state.format_action(state.legal_actions()[0])
    if number == 12:
        exec(sys.argv[1])
    print(json.dumps({"move": move}) if number % 2 else move + "\\r", flush=True)
"""


def result(cli, *arguments):
    return json.loads(cli("eval", *arguments, "--json").stdout)


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def engine(tmp_path):
    """`engine(fault)` is a player. None of its processes may outlive the test."""
    script, ids = tmp_path / "my engine.py", tmp_path / "ids"
    script.write_text(ENGINE)

    def is_running(number):
        try:
            return ") Z" not in Path(f"/proc/{number}/stat").read_text()
        except OSError:
            return False

    yield lambda fault="": "engine:" + shlex.join([sys.executable, str(script), fault, str(ids)])
    deadline = time.monotonic() + 20
    while any(map(is_running, ids.read_text().split())):
        assert time.monotonic() < deadline, "a process was left behind"
        time.sleep(0.02)


def test_one_bot_meets_itself_at_two_budgets(cli, smoke_run):
    players = f"{smoke_run},simulations=200", f"{smoke_run},simulations=0"
    options = "--simulations", 7, "--openings", "balanced", "--until-decided"
    [match] = result(cli, *players, *options)["matches"]
    assert match["decision"]["result"] == "stronger"
    assert match["games"] == 2 * sum(match["pentanomial"]) < 400
    assert match["margin"]["low"] > 0
    assert f"{players[0]} is stronger than" in cli("eval", *players, *options).stdout


def test_a_temperature_varies_the_opening_and_seconds_end_a_search(cli, smoke_run):
    def openings(player):
        return set(cli("move", player, "--stdin", stdin="\n" * 12).stdout.split())

    assert len(openings(smoke_run)) == 1 < len(openings(f"{smoke_run},temperature=1"))
    for player in (smoke_run, "alphabeta", "rollout:1"):
        assert openings(f"{player},seconds=0.01")


def test_players_are_graded_on_the_same_positions(cli):
    graded = result(cli, "careful", "random", "random", "--positions", 450)
    careful, chance, _ = (player["keeps_win"]["value"] for player in graded["players"])
    better, _, same = (pair["keeps_win"] for pair in graded["differences"])
    assert better["value"] == pytest.approx(careful - chance)
    assert better["low"] > 0
    assert same["low"] < same["value"] == 0 < same["high"] < 0.03
    assert "The differences" in cli("eval", "careful", "greedy", "--positions", 9).stdout


@pytest.mark.parametrize("game", ["any-stones", "ring", "five-by-five"])
def test_every_record_replays_to_its_margin(cli, tmp_path, game):
    path = tmp_path / "new" / "games.jsonl"
    played = result(
        cli, "greedy", "random", "easy", "--game", game, "--games", 10, "--records", path
    )
    records = rows(path)
    assert len(records) == 30
    for record in records:
        end = boxilies.Game.load(record["game"]).new_state(record["moves"])
        assert end.is_over
        assert record["margin"] == (-end.margin if end.seat else end.margin)
    as_first = [r["margin"] for r in records if r["players"] == ["greedy", "random"]]
    assert sum(margin > 0 for margin in as_first) == played["matches"][0]["first"]["wins"]


def test_records_overwrite_nothing(cli, tmp_path):
    path = tmp_path / "games.jsonl"
    for games in (2, 4):
        cli("eval", "greedy", "random", "--games", games, "--records", path)
    assert [len(rows(file)) for file in sorted(tmp_path.iterdir())] == [4, 2]
    path.write_text("my notes")
    assert "never overwritten" in cli("eval", "easy", "easy", "--records", path, status=2).stderr
    assert path.read_text() == "my notes"


def test_a_review_agrees_with_solve_however_its_game_is_given(cli, tmp_path):
    path = tmp_path / "games.jsonl"
    cli("eval", "random", "greedy", "--game", "ring", "--games", 2, "--records", path)
    reviews = [json.loads(line) for line in cli("review", path, "--json").stdout.splitlines()]
    record, review = rows(path)[1], reviews[1]
    assert (review["players"], review["margin"]) == (record["players"], record["margin"])
    moves = record["moves"].split()
    for ply, row in enumerate(review["moves"]):
        before = " ".join(moves[:ply])
        truth = json.loads(
            cli("solve", "--game", "ring", "--moves", before, "--all", "--json").stdout
        )
        assert row["exact"]
        assert row["cost"] == truth["margin"] - truth["margins"][moves[ply]]
        assert truth["margins"][row["best"]] == truth["margin"]

    def moves_of(*arguments):
        return json.loads(cli("review", *arguments, "--json").stdout)["moves"]

    assert moves_of("--moves", record["moves"], "--game", "ring") == review["moves"]
    assert moves_of(path, "--number", 2) == review["moves"]
    for text in ("# a game\r\n" + "\r\n".join(moves), json.dumps([record], indent=2)):
        path.write_text(text, encoding="utf-16")
        assert moves_of(path, "--game", "ring") == review["moves"]
    assert boxilies.review(record) == review


def test_a_review_marks_its_estimates_and_names_a_bad_record(cli, tmp_path):
    text = cli("review", "--game", "five-by-five", "--moves", "1@c3 5@c2").stdout
    assert text.count("~") >= 3
    path = tmp_path / "games.jsonl"
    for bad, cause in [
        ('{"moves": "1@a1 1@a1"}', "move 2, '1@a1': a1 is taken"),
        ('{"moves": "1@\n{"moves": "1@a1"}', "cut short"),
        ('{"game": {"bord": "3x3"}, "moves": ""}', "did you mean 'board'"),
        ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
    ]:
        path.write_text('{"moves": "1@a1"}\n\n' + bad)
        error = cli("review", path, status=2).stderr
        assert f"{path}:3: " in error
        assert cause in error


def test_the_program_as_an_engine_plays_as_it_does_itself(cli, program):
    def match_of(player):
        [match] = result(cli, player, "greedy", "--game", "any-stones", "--games", 8)["matches"]
        return match | {"player": None}

    as_engine = f"engine:{shlex.quote(str(program))} move alphabeta:50,endgame=3 --stdin --json"
    assert match_of(as_engine) == match_of("alphabeta:50,endgame=3")


def test_an_engine_gets_no_shell(cli, engine, tmp_path):
    cli("eval", engine() + " ; touch made $(touch made)", "random", "--games", 2, cwd=tmp_path)
    assert not (tmp_path / "made").exists()
    assert "can't be started" in cli("move", "engine:no-such-program", status=2).stderr


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("1 / 0", "exited with status 1. Its last error output: ZeroDivisionError"),
        ("time.sleep(600)", "no answer in 4 s"),
        ("while True: print('x' * 99, end='')", "floods its output"),
        ("while True: print(f'{move}\\n' * 99)", "floods its output"),
        ("move = '9@a1'", "illegal move, '9@a1': the stones are numbered 1 to 5"),
    ],
)
def test_a_faulty_engine_ends_the_match_and_finished_games_are_kept(
    cli, engine, tmp_path, fault, cause
):
    path = tmp_path / "games.jsonl"
    options = "--threads", 1, "--records", path, "--json"
    done = cli("eval", engine(fault) + ",seconds=4", "greedy", *options, status=2)
    assert done.stderr.splitlines()[-1].startswith(f'error: {engine(fault)}: at --moves "')
    assert cause in done.stderr
    assert json.loads(done.stdout)["matches"][0]["games"] == len(rows(path)) == 3


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_hanging_engine_ends_with_the_match(program, engine, tmp_path, ending):
    path = tmp_path / "games.jsonl"
    command = [program, "eval", engine("time.sleep(600)"), "greedy", "--threads", "1"]
    with subprocess.Popen([*command, "--records", path]) as process:
        while process.poll() is None and (not path.exists() or path.read_text().count("\n") < 3):
            time.sleep(0.02)
        process.send_signal(ending)
    assert len(rows(path)) == 3


def test_python_keeps_the_games_of_a_failed_match(engine):
    with pytest.raises(boxilies.MatchError, match="exited with status 3") as failure:
        boxilies.play_match("greedy", engine("sys.exit(3)"))
    assert failure.value.result["games"] == 3
