"""The solver over lists, solved positions as data, and grades on the caller's positions."""

import json
import os
import signal

import numpy as np
import pytest

import boxilies
from boxilies import Game, Games

GAME = Game.load("standard")
FOUR = Game.load("four-by-four")


@pytest.fixture(scope="module")
def data():
    return boxilies.solved_positions(Games(max_side=4), count=60, empty=5, seed=0)


def test_solved_positions_hold_what_the_solver_says(data):
    games = Games(max_side=4)
    assert len(data) == len(set(data.states)) == 60
    observations, masks = boxilies.observe(data.states, games)
    assert np.array_equal(data.observations, observations)
    assert np.array_equal(data.masks, masks)
    assert np.array_equal(np.isnan(data.margins), ~masks)
    for state, margins, margin in zip(data.states, data.margins, data.margin, strict=True):
        assert state.game.length - state.ply == 5
        solution = boxilies.solve(state, all_moves=True)
        legal = np.flatnonzero(~np.isnan(margins))
        assert {games.from_frame(state, a): margins[a] for a in legal} == solution.margins
        assert margin == solution.margin


def test_solved_positions_follow_the_seed_and_not_the_threads():
    def texts(**options):
        return [state.text for state in boxilies.solved_positions(count=20, **options).states]

    assert texts(threads=1) == texts(threads=2) != texts(seed=1)


def test_there_are_no_more_solved_positions_than_exist():
    assert len(boxilies.solved_positions(count=5, empty=9)) == 1
    with pytest.raises(ValueError, match="no game has 10 empty cells: the largest has 9"):
        boxilies.solved_positions(empty=10)


def test_a_depth_beyond_the_solver_is_refused_with_one_that_would_do():
    five = Game.load("five-by-five")
    for ask in (
        lambda: boxilies.solved_positions(five, empty=22),
        lambda: boxilies.solve([GAME.new_state(), five.new_state()]),
        lambda: boxilies.evaluate("greedy", positions=[five.new_state()]),
    ):
        with pytest.raises(ValueError, match=r"2\d empty cells are beyond .*; 1\d would do"):
            ask()


@pytest.mark.parametrize("threads", [1, 2, 50])
def test_a_list_gives_a_list(data, threads):
    states = [*data.states, GAME.new_state(), FOUR.new_state("1@a1 1@b1 2@c1 2@d1 3@a2 3@b2 4@c2")]
    shares = []
    solved = boxilies.solve(states, threads=threads, progress=shares.append)
    assert solved == [boxilies.solve(state) for state in states]
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert boxilies.solve([]) == []


def test_at_its_time_limit_a_list_has_what_was_proved():
    five = Game.load("five-by-five").new_state()
    easy, hard, never = boxilies.solve([GAME.new_state("4@b2 1@a1 2@c2"), five, five], time_limit=1)
    assert easy == boxilies.solve(GAME.new_state("4@b2 1@a1 2@c2"))
    for unsolved in (hard, never):
        assert (unsolved.margin, unsolved.best) == (None, None)
        assert unsolved.bounds[0] < 0 < unsolved.bounds[1]


def test_ctrl_c_keeps_what_was_proved():
    def interrupt(share):
        if share >= 0.01:
            signal.setitimer(signal.ITIMER_REAL, 0.001)

    def on_alarm(*_):
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        os.kill(os.getpid(), signal.SIGINT)

    usual = signal.signal(signal.SIGALRM, on_alarm)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            boxilies.solved_positions(FOUR, 1000, empty=7, threads=1, progress=interrupt)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
    partial = caught.value.partial
    assert 0 < len(partial) < 1000
    assert partial.margin[-1] == boxilies.solve(partial.states[-1]).margin


def test_a_grade_on_own_positions_has_a_row_for_each(data):
    player = boxilies.Player("master", Games(max_side=4), simulations=0)
    grade = boxilies.evaluate(player, positions=data.states, rows=True)
    for state, row in zip(data.states, grade["rows"], strict=True):
        solution = boxilies.solve(state, all_moves=True)
        move = player.move(state)
        margins = solution.margins.values()
        assert (row["moves"], row["played"]) == (state.text, state.format_action(move))
        assert (row["best_margin"], row["played_margin"]) == (max(margins), solution.margins[move])
        is_decisive = min(margins) < 0 < max(margins)
        assert row["keeps_win"] == (solution.margins[move] > 0 if is_decisive else None)
    kept = [row["keeps_win"] for row in grade["rows"] if row["keeps_win"] is not None]
    assert grade["given"]["keeps_win"]["value"] == pytest.approx(np.mean(kept))


def test_drawn_positions_have_rows_too():
    grade = boxilies.evaluate("greedy", positions=40, rows=True)
    for source in ("random_play", "own_games"):
        lost = [row["margin_lost"] for row in grade["rows"] if row["source"] == source]
        assert len(lost) == grade[source]["positions"]
        assert np.mean(lost) == pytest.approx(grade[source]["margin_lost"]["value"])


def test_a_bad_line_is_named_and_the_rest_are_graded(cli, tmp_path):
    ring = json.dumps({"game": {"board": ["...", ".x.", "..."]}, "moves": "4@a1"})
    lines = ["# Mine", "4@b2  # the centre", "4@b2 1@b2", "", ring, "{broken"]
    (tmp_path / "mine.txt").write_text("\r\n".join(lines), encoding="utf-8-sig")
    command = ["eval", "perfect", "--from", "mine.txt", "--rows", "rows.jsonl", "--json"]
    done = cli(*command, cwd=tmp_path, status=2)
    assert "mine.txt:3: move 2" in done.stderr
    assert "mine.txt:6:" in done.stderr
    assert json.loads(done.stdout)["given"]["positions"] == 2
    rows = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    assert [(row["number"], row["margin_lost"]) for row in rows] == [(2, 0), (5, 0)]

    solved = cli("solve", "--from", "rows.jsonl", "--json", cwd=tmp_path).stdout.splitlines()
    assert [json.loads(line)["margin"] for line in solved] == [row["best_margin"] for row in rows]


def test_rows_replace_no_other_file(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("4@b2\n")
    done = cli("eval", "greedy", "--from", "mine.txt", "--rows", "mine.txt", cwd=tmp_path, status=2)
    assert "never overwritten" in done.stderr
    assert (tmp_path / "mine.txt").read_text() == "4@b2\n"
