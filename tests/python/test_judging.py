"""Python judges players as the command line does."""

import json
import pickle

import pytest

import boxilies


def result(cli, *arguments):
    return json.loads(cli("eval", *arguments, "--json").stdout)


def test_ratings_are_those_of_the_command_line(cli, tmp_path):
    players = ["greedy", "random", "alphabeta:100"]
    options = {"games": 20, "openings": "balanced", "opening_plies": 3}
    rated = boxilies.play_tournament(players, "ring", **options, records=tmp_path / "a", threads=2)
    flags = "--games", 20, "--openings", "balanced", "--opening-plies", 3
    assert rated == result(cli, *players, "--game", "ring", *flags, "--records", tmp_path / "b")
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()
    assert [state.is_over for state in boxilies.load_records(tmp_path / "a")] == [True] * 60


def test_a_dict_names_the_players_and_a_function_may_be_one():
    players = {"first legal": lambda state: state.legal_actions()[0], "strong": "careful"}
    rated = boxilies.play_tournament(players, until_decided=True)
    assert [row["player"] for row in rated["ratings"]] == list(players)
    assert rated["matches"][0]["decision"]["result"] == "weaker"
    with pytest.raises(ValueError, match="at least two"):
        boxilies.play_tournament("greedy")
    with pytest.raises(ValueError, match="random or balanced"):
        boxilies.play_match("greedy", "random", openings="even")


def test_a_comparison_and_a_proof_are_those_of_the_command_line(cli):
    compared = boxilies.compare(["careful", "greedy"], positions=45)
    assert compared == result(cli, "careful", "greedy", "--positions", 45)
    proof = boxilies.prove("alphabeta:30", start="4@b2 1@a1 2@c2", seat="second")
    flags = "--prove", "--moves", "4@b2 1@a1 2@c2", "--seat", "second"
    assert {"player": "alphabeta:30", **proof} == result(cli, "alphabeta:30", *flags)


def test_the_worst_line_of_a_function_is_one_that_it_plays():
    def by_covered_sides(state):
        actions = state.legal_actions()
        return actions[int(state.observation()[:36:4].sum()) % len(actions)]

    state = boxilies.Game.load().new_state("4@b2 1@a1 2@c2 2@b1")
    proof = boxilies.prove(by_covered_sides, start=state)["first"]
    for move in proof["line"].split()[4:]:
        assert state.seat == 1 or state.parse_move(move) == by_covered_sides(state)
        state = state.play(move)
    assert -state.margin == proof["worst_margin"]


def test_keywords_are_options_and_survive_pickling(smoke_run):
    bot = boxilies.Bot.load(smoke_run)
    start = [bot.game.new_state("4@b2")] * 20  # Every reply has equals.
    varied = boxilies.Player(bot, simulations=32, temperature=1)
    moves = varied.moves(start, seed=1).tolist()
    assert len(set(moves)) > 1
    named = boxilies.Player(f"{smoke_run},simulations=32,temperature=1", temperature=0)
    for same in (named, pickle.loads(pickle.dumps(varied)), boxilies.Player(varied)):
        assert same.moves(start, seed=1).tolist() == moves
    exact = boxilies.evaluate(boxilies.Player(bot, simulations=0, endgame=9), positions=45)
    assert exact["random_play"]["margin_lost"]["value"] == 0
    with pytest.raises(ValueError, match="no use for 'temperature'"):
        boxilies.Player("greedy", temperature=1)
