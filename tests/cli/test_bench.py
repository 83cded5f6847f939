"""That `bench` measures what it says. How fast anything is, is not for a test to say."""

import json
import math

import pytest

QUICK = ["--seconds", "0.001", "--game", "{game}", "--set", "games_per_iteration=64"]
QUICK += ["--set", "replay_size=2000", "--set", "simulations=4"]
QUICK += ["--set", "width=64", "--set", "layers=2"]


@pytest.fixture
def bench(cli, tmp_path):
    game = tmp_path / "small.yaml"
    game.write_text("board: 3x2\n")

    def run(*arguments):
        done = cli("bench", *arguments, *(part.format(game=game) for part in QUICK), "--json")
        return {row["name"]: row for row in map(json.loads, done.stdout.splitlines())}

    return run


def test_every_part_gives_figures_with_their_spread(bench):
    rows = bench()
    parts = list(dict.fromkeys(row["part"] for row in rows.values()))
    training = ["self-play", "learner", "batching", "threads", "scaling"]
    assert parts == ["env", "network", *training, "solve", "move"]
    for row in rows.values():
        assert 0 < row["low"] <= row["value"] <= row["high"] < math.inf
        assert row["cpu"]
        assert row["instruction_set"]
    for name in ["kernel / LibTorch", "vector environment / plain rules"]:
        above, below = (rows[part] for part in name.split(" / "))
        assert above["low"] / below["high"] <= rows[name]["value"] <= above["high"] / below["low"]


def test_scale_measures_growth_alone(bench):
    rows = bench("--scale", 2)
    assert {row["part"] for row in rows.values()} == {"growth"}
    for size in ["environment games", "self-play batch", "simulations", "replay", "run length"]:
        assert rows[f"{size} x2: time for equal work"]["value"] > 0


def test_one_part_runs_alone_and_with_a_bot(cli, smoke_run):
    text = cli("bench", "move", "--bot", smoke_run, "--seconds", 0.001).stdout
    assert "a trained network" in text
    assert "256 simulations" in text
    assert "steps/s" not in text


def test_master_is_timed_at_searching_and_not_at_solving(cli):
    done = cli("bench", "threads", "--bot", "master", "--json")
    rows = {row["name"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert rows["one position, 1 thread"]["low"] > 0


def test_a_game_beyond_the_solver_is_left_out_and_says_so(cli):
    assert "too large" in cli("bench", "solve", "--game", "five-by-five").stderr


def test_an_unknown_part_is_refused_before_any_work(cli):
    done = cli("bench", "env", "kernel", status=2)
    assert "'kernel' is no part" in done.stderr
    assert done.stdout == ""
