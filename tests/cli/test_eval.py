"""`eval`: grades, proofs, matches and checkpoints."""

import json
import re
import shutil

import pytest


def result(cli, *arguments):
    return json.loads(cli("eval", *arguments, "--json").stdout)


def test_a_trained_bot_keeps_more_wins_than_random_play(cli, smoke_run):
    bot = result(cli, smoke_run, "--positions", 270, "--simulations", 16)
    chance = result(cli, "random", "--positions", 270)
    assert bot["simulations"] == 16
    assert bot["random_play"]["keeps_win"]["low"] > chance["random_play"]["keeps_win"]["high"]
    assert [row["ply"] for row in bot["own_games"]["by_ply"]] == list(range(9))
    assert bot["random_play"]["value_error"]["value"] > 0
    assert chance["random_play"]["value_error"] is None


def test_a_mistake_is_drawn_and_solve_agrees_with_it(cli):
    text = cli("eval", "greedy", "--game", "fixed", "--positions", 90, "--mistakes", 1).stdout
    moves, board, played, lost_by = re.search(
        r'--moves "(.*?)"\n(.*?)It played (\S+), which loses by (\d+)', text, re.DOTALL
    ).groups()
    assert "+---" in board
    solved = json.loads(cli("solve", "--game", "fixed", "--moves", moves, "--all", "--json").stdout)
    assert solved["margins"][played] == -int(lost_by)


def test_a_large_board_is_graded_on_the_late_game_and_says_so(cli):
    arguments = ["careful", "--game", "four-by-four", "--positions", 10]
    grade = result(cli, *arguments)
    assert grade["late_game_only"]
    assert grade["random_play"]["by_ply"][0]["ply"] == grade["first_ply"] > 0
    assert "only the late game is graded" in cli("eval", *arguments).stdout


def test_a_proof_gives_a_line_that_the_bot_really_plays(cli, smoke_run):
    bot = [smoke_run, "--simulations", 0]
    proof = result(cli, *bot, "--prove", "--moves", "4@b2 3@a1")
    for seat, name in enumerate(["first", "second"]):
        line = proof[name]["line"].split()
        plies = range(2 + seat, 9, 2)
        positions = "".join(" ".join(line[:ply]) + "\n" for ply in plies)
        moves = cli("move", *bot, "--stdin", "--json", stdin=positions).stdout.splitlines()
        assert [json.loads(move)["move"] for move in moves] == [line[ply] for ply in plies]
        assert proof[name]["worst_margin"] <= proof[name]["best_margin"]
        assert proof[name]["unbeatable"] == (proof[name]["worst_margin"] >= 0)


def test_a_proof_can_be_of_one_seat(cli):
    arguments = ["perfect", "--prove", "--moves", "4@b2 3@a1 1@c3"]
    both, second = result(cli, *arguments), result(cli, *arguments, "--seat", "second")
    assert second == {**both, "first": None}


def test_a_proof_in_words_has_both_seats(cli, tmp_path):
    game = tmp_path / "game.yaml"
    game.write_text("board: 3x1")
    text = cli("eval", "perfect", "--prove", "--game", game).stdout
    assert re.findall(r"As (\w+) player it is (\w+)", text) == [
        ("first", "unbeatable"),
        ("second", "beatable"),
    ]


def test_a_proof_of_a_random_player_claims_less(cli):
    text = cli("eval", "greedy", "--prove", "--moves", "4@b2 3@a1 1@c3 1@b1").stdout
    assert "unbeatable" not in text
    assert "That holds for one seed" in text


def test_matches_give_records_by_seat_and_ratings(cli):
    found = result(cli, "careful", "random", "easy", "--games", 100)
    assert found["anchor"] == "random"
    elo = {entry["player"]: entry["elo"] for entry in found["ratings"]}
    assert elo["careful"]["value"] > elo["easy"]["value"] > elo["easy"]["low"] > 0
    assert len(found["matches"]) == 3
    for match in found["matches"]:
        assert sum(match["first"].values()) == sum(match["second"].values()) == 50
        assert match["distinct_games"] == 100


def test_checkpoints_are_rated_and_the_best_is_named(cli, smoke_run):
    options = ["--positions", 180, "--games", 20, "--simulations", 0]
    found = result(cli, smoke_run, "--checkpoints", *options)
    kept = sorted(map(str, (smoke_run / "checkpoints").glob("*.safetensors")))
    shares = {row["player"]: row["keeps_win"]["value"] for row in found["checkpoints"]}
    assert list(shares) == kept
    assert shares[found["best"]] == max(shares.values())


def test_a_damaged_checkpoint_is_skipped_with_a_note(cli, smoke_run, tmp_path):
    run = shutil.copytree(smoke_run, tmp_path / "run")
    oldest, *others = sorted((run / "checkpoints").iterdir())
    oldest.write_bytes(oldest.read_bytes()[:5000])
    command = ["eval", run, "--checkpoints", "--positions=50", "--games=4", "--json"]
    done = cli(*command)
    assert f"{oldest} is skipped: the file is cut short" in done.stderr
    found = json.loads(done.stdout)
    assert [row["player"] for row in found["checkpoints"]] == list(map(str, others))
    assert found["skipped"] == [str(oldest)]
    for path in others:
        path.write_bytes(b"")
    assert "the file is empty" in cli(*command, status=2).stderr


def test_a_bot_with_the_wrong_game_is_told_the_difference(cli, smoke_run):
    message = cli("eval", smoke_run, "--game", "four-by-four", status=2).stderr
    assert str(smoke_run) in message
    assert re.search("3.3.*4.4|4.4.*3.3", message)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gredy"], "did you mean 'greedy'"),
        (["greedy", "--checkpoints"], "not a run folder"),
        (["greedy", "--games", 10], "--games doesn't go with"),
        (["greedy", "random", "--games", 0], "--games must be"),
        (["greedy", "--prove", "--moves", "1@a1 1@a1"], "1@a1"),
        (["greedy", "--prove", "--game", "five-by-five"], "too many lines"),
        (["greedy", "--prove", "--seat", "third"], "first or second"),
        (["hard", "--game", "four-by-four", "--bot", "missing"], "missing"),
    ],
)
def test_bad_input_is_named(cli, arguments, cause):
    assert cause in cli("eval", *arguments, status=2).stderr
