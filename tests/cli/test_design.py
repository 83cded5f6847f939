"""`design`: verdicts, suggestions and the census."""

import csv
import json
import signal
import subprocess
import time

import pytest

NO_HURRY = ["--time-limit", 1000]


@pytest.fixture
def game(tmp_path):
    """`game(text)` is the path of a game file with that text."""

    def write(text):
        path = tmp_path / "game.yaml"
        path.write_text(text)
        return path

    return write


def result(cli, *arguments, **options):
    return json.loads(cli("design", *arguments, "--json", **options).stdout)


def test_the_standard_game_is_won_with_stones_1_2_and_4(cli):
    verdict = result(cli, "--games", 50, *NO_HURRY)
    assert (verdict["exact"], verdict["margin"], verdict["winner"]) == (True, 1, "first")
    openings = verdict["openings"]
    assert (openings["winning"], openings["total"]) == (63, 135)
    for board in openings["boards"]:
        for cell in (cell for row in board["cells"] for cell in row):
            assert cell["winning"] == (cell["turns"] if board["slot"] in (1, 2, 4) else 0)
    assert [play["games"] for play in verdict["imperfect_play"]] == [50, 50, 50]
    assert [stone["slot"] for stone in verdict["stones"]] == [1, 2, 3, 4, 5]


def test_the_ring_is_a_draw_in_plain_words(cli):
    text = cli("design", "--game", "ring", "--games", 50, *NO_HURRY).stdout
    assert text.startswith("With perfect play: a draw.\nOf 120 openings, 0 win, ")
    assert text.count("\nStone ") == 5


def test_beyond_the_solver_it_estimates_and_says_so(cli):
    arguments = ["--game", "five-by-five", "--games", 4, *NO_HURRY]
    verdict = result(cli, *arguments)
    assert (verdict["exact"], verdict["margin"], verdict["winner"]) == (False, None, None)
    assert verdict["headline"].startswith("Estimate")
    score = verdict["estimate"]["score"]
    assert score["low"] <= score["value"] <= score["high"] != score["low"]
    cells = verdict["openings"]["boards"][0]["cells"]
    assert cells[0][0]["score"]["samples"] == 4
    assert cells[0][0] == cells[4][4]


def test_dealt_stones_get_an_estimate_and_one_deal_an_exact_verdict(cli, game):
    arguments = ["--game", game("{board: 3x2, stones: random}"), "--games", 20, *NO_HURRY]
    verdict = result(cli, *arguments)
    assert (verdict["estimate"]["player"], verdict["estimate"]["games"]) == ("perfect", 20)
    assert verdict["openings"] is None
    stones = result(cli, *arguments, "--deal", 4)["stones"]
    assert [stone["holder"] for stone in stones] == 5 * ["first"] + 5 * ["second"]


def test_suggestions_are_game_files_and_replace_nothing(cli, game, tmp_path):
    mine = tmp_path / "designs/even-1.yaml"
    mine.parent.mkdir()
    mine.write_text("mine")
    options = ["--suggest", "--tries", 30, "--games", 400, *NO_HURRY]
    found = result(cli, "--game", game("board: 3x2"), *options, cwd=tmp_path)
    assert mine.read_text() == "mine"
    assert found["suggestions"]
    for design in found["suggestions"]:
        solved = json.loads(cli("solve", "--game", design["file"], "--json", cwd=tmp_path).stdout)
        assert solved["margin"] == design["margin"]


def test_an_interrupted_census_keeps_its_rows(cli, program, tmp_path):
    path = tmp_path / "all-sets.csv"
    with subprocess.Popen([program, "design", "--all-sets"], cwd=tmp_path) as process:
        while process.poll() is None and (not path.exists() or path.read_text().count("\n") < 3):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
    before = set(path.read_text().splitlines())
    census = result(cli, "--all-sets", "--time-limit", 0.1, cwd=tmp_path)
    assert census["sets"] == 2100
    assert census["solved"] >= census["resumed"] == len(before) - 1 >= 2
    assert before <= set(path.read_text().splitlines())


def test_a_census_resumes_from_a_file_that_a_spreadsheet_saved(cli, game, tmp_path):
    path = tmp_path / "new/sets.csv"
    arguments = ["--game", game("board: 2x1"), "--all-sets", "--out", path]
    assert "2100 of 2100 official sets are solved." in cli("design", *arguments).stdout
    whole = path.read_text()
    header, *rows = csv.reader(whole.splitlines())
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL).writerows([header, *rows[:99:-1]])
    assert result(cli, *arguments)["resumed"] == 2000
    assert path.read_text() == whole


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ("stones: [[1,0,0,0], [2,0,0,0], [3,0,0,0], [4,0,0,0], [6,0,0,0]]", [], "stone 5"),
        ("board: ['...', '..', '...']", [], "row 2"),
        ("board: 4x4", [], "stones"),
        ("stones: random", ["--suggest"], "--deal"),
        ("{board: 4x4, stones: random}", ["--all-sets"], "beyond the solver"),
        ("{}", ["--holes"], "--suggest"),
        ("{}", ["--suggest", "--all-sets"], "--all-sets doesn't go with"),
        ("{}", ["--suggest", "--out", "game.yaml"], "is not a folder"),
        ("{}", ["--all-sets", "--out", "game.yaml"], "not the columns of a census"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, game, tmp_path, text, arguments, cause):
    path = game(text)
    assert cause in cli("design", "--game", path, *arguments, cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == text
