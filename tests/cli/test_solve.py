"""`solve` and `move perfect`."""

import json

import pytest

FULL_GAME = "1@a1 1@b1 2@c1 2@a2 3@b2 3@c2 4@a3 4@b3 5@c3"


def answers(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_standard_game_is_won_by_one(cli):
    (answer,) = answers(cli("solve", "--json"))
    assert (answer["margin"], answer["exact"]) == (1, True)
    assert answer["line"].split()[0] == answer["best"]
    assert len(answer["line"].split()) == 9
    assert cli("solve").stdout.startswith("The first player is to move and wins by 1.\nBest line:")


def test_all_gives_the_margins_of_public_solvers(cli, root, tmp_path):
    for line in (root / "tests/data/cases/triple_triad.jsonl").read_text().splitlines():
        case = json.loads(line)
        game = tmp_path / "game.json"
        game.write_text(json.dumps(case["game"]))
        moves = "".join(position["moves"] + "\n" for position in case["positions"])
        found = answers(cli("solve", "--game", game, "--stdin", "--all", "--json", stdin=moves))
        assert [answer["margins"] for answer in found] == [p["margins"] for p in case["positions"]]


@pytest.mark.parametrize("command", [["solve"], ["move", "perfect"]])
def test_a_bad_line_gets_an_error_and_the_rest_are_answered(cli, command):
    lines = f"4@b2 3@a1\n4@b2 3@b2\n{FULL_GAME}\nnonsense\n1@a1 1@b1 2@c1\n"
    found = answers(cli(*command, "--stdin", "--json", stdin=lines, status=2))
    assert ["error" in answer for answer in found] == [False, True, True, True, False]
    assert "3@b2" in found[1]["error"]
    assert "the game is over" in found[2]["error"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--moves", FULL_GAME], "the game is over"),
        (["--moves", "1@a1 1@b1 1@c1"], "1@c1"),
        (["--time-limit", "soon"], "--time-limit"),
        (["--memory", "0"], "--memory"),
        (["--deal", "3"], "stones: random"),
    ],
)
def test_bad_input_is_named(cli, arguments, cause):
    done = cli("solve", *arguments, status=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_a_position_too_large_gets_progress_and_bounds(cli):
    done = cli("solve", "--game", "five-by-five", "--time-limit", 2.3, "--memory", 8, "--json")
    (answer,) = answers(done)
    assert (answer["margin"], answer["best"], answer["exact"]) == (None, None, False)
    assert answer["bounds"][0] < answer["bounds"][1]
    assert "the margin is between" in done.stderr


def test_perfect_refuses_to_guess(cli):
    assert "too large" in cli("move", "perfect", "--game", "five-by-five", status=2).stderr
