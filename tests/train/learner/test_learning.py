"""The whole loop learns, judged by the solver."""

import json

import pytest


def keeps_win(cli, player, *arguments):
    """The interval for the bare network. Random play keeps about 0.36."""
    grade = cli("eval", player, "--simulations", 0, "--positions", 450, "--json", *arguments)
    return json.loads(grade.stdout)["random_play"]["keeps_win"]


def test_the_smoke_preset_learns(cli, smoke_run):
    assert keeps_win(cli, smoke_run)["low"] > 0.75


@pytest.mark.parametrize("setting", ["search=puct", "evaluator=libtorch"])
def test_the_other_search_and_the_other_evaluator_learn_too(cli, tmp_path, setting):
    cli("train", "smoke", "--out", tmp_path / "run", "--set", setting, "--set", "iterations=12")
    assert keeps_win(cli, tmp_path / "run")["low"] > 0.6


@pytest.mark.parametrize("game", ["standard", "any"])
def test_conv_learns_from_one_game_and_from_drawn_ones(cli, tmp_path, game):
    small = ["architecture=conv", "width=16", "layers=1", "iterations=12"]
    settings = [word for setting in small for word in ("--set", setting)]
    cli("train", "smoke", "--game", game, "--out", tmp_path / "run", *settings)
    assert keeps_win(cli, tmp_path / "run", "--game", "standard")["low"] > 0.75


def test_a_run_starts_from_a_bot_and_knows_what_it_knew(cli, smoke_run, tmp_path):
    brief = ["--set", "iterations=2", "--set", "learning_rate=1e-6"]
    cli("train", "smoke", "--out", tmp_path / "new", *brief)
    cli("train", "smoke", "--out", tmp_path / "continued", "--init", smoke_run, *brief)
    assert keeps_win(cli, tmp_path / "continued")["low"] > keeps_win(cli, tmp_path / "new")["high"]
