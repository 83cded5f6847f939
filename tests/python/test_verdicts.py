"""What a match, a rating and a player's name claim."""

import functools
import json
import os
import random
import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import boxilies

GAME = boxilies.Game.load("standard")


def test_pairs_that_come_out_alike_all_count():
    draw = random.Random(0)

    @functools.cache
    def extreme(state, choose):
        margins = boxilies.solve(state, all_moves=True).margins
        return choose(margins, key=margins.get)

    def is_usual(state):
        return state.moves.startswith("1@a1 1@b1")

    def steady(state):
        if state.ply < 2:
            return state.legal_actions()[0]
        return extreme(state, max if is_usual(state) else min)

    def moody(state):
        """Two times in three it plays one and the same lost game, and else it wins one of many."""
        if state.ply < 2:
            return steady(state) if draw.random() < 2 / 3 else draw.choice(state.legal_actions())
        return extreme(state, min if is_usual(state) else max)

    options = {"until_decided": True, "opening_plies": 0, "games": 600}
    match = boxilies.play_match(moody, steady, {"board": "3x2"}, **options)
    assert match["score"]["high"] < 0.5
    assert match["decision"]["result"] == "weaker"
    assert match["score"]["samples"] == match["games"] > match["distinct_games"]


def test_one_bot_is_one_player_however_it_is_named(tmp_path):
    bot = boxilies.Bot.load("master")
    bot.save(tmp_path / "copy.safetensors")
    game = boxilies.Game.load("four-by-four")
    envs = boxilies.VectorEnv(game, 200)
    envs.reset(seed=0)
    for _ in range(13):
        envs.step(envs.sample_actions())
    states = envs.game_states()

    def moves(player, **options):
        return boxilies.Player(player, game, **options).moves(states).tolist()

    for simulations in (0, 4):
        named = moves("master", simulations=simulations)
        assert named == moves(bot, simulations=simulations)
        assert named == moves(tmp_path / "copy.safetensors", simulations=simulations)
        assert (named == moves(bot, simulations=simulations, endgame=0)) == (simulations == 0)
    policy = bot.predict(states).policy
    assert np.allclose(policy[range(200), moves("master", simulations=0)], policy.max(axis=1))
    assert moves("master", simulations=0, endgame=3) != moves("master", simulations=0)


def test_checkpoints_are_rated_by_their_differences(cli, smoke_run):
    def ratings(games):
        options = "--checkpoints", "--simulations", 32, "--positions", 20, "--games", games
        result = json.loads(cli("eval", smoke_run, *options, "--json").stdout)
        assert result["anchor"] == result["checkpoints"][-1]["player"]
        return [each["elo"] for each in result["checkpoints"]]

    few, many = ratings(40), ratings(400)
    assert many[-1]["value"] == 0
    for rough, sharp in zip(few[:-1], many[:-1], strict=True):
        assert rough["low"] < sharp["value"] < rough["high"]
        assert sharp["high"] - sharp["low"] < min(80, (rough["high"] - rough["low"]) / 2)


def test_ctrl_c_gives_the_finished_games(program, tmp_path):
    records = tmp_path / "games.jsonl"
    command = [program, "eval", "rollout:200", "greedy", "--games", "1000000", "--json"]
    with subprocess.Popen([*command, "--records", records], stdout=subprocess.PIPE) as match:
        while match.poll() is None and not (records.exists() and records.stat().st_size > 50_000):
            time.sleep(0.02)
        match.send_signal(signal.SIGINT)
        result = json.loads(match.communicate()[0])
    assert (match.returncode, result["cut_short"], len(result["ratings"])) == (1, True, 2)
    assert result["matches"][0]["games"] == len(records.read_text().splitlines())
    assert result["matches"][0]["score"]["low"] > 0.5


def slow_engine(program, before="", between=""):
    script = (
        f"import subprocess, sys, time\n{before}\nfor line in sys.stdin:\n    {between or 'pass'}\n"
        f"    subprocess.run([{str(program)!r}, 'move', 'greedy', '--moves', line])"
    )
    return "engine:" + shlex.join([sys.executable, "-c", script])


def test_an_engines_start_is_not_on_its_clock(program):
    state = GAME.new_state()
    late = boxilies.Player(slow_engine(program, before="time.sleep(3)"), seconds=2)
    assert late.move(state) in state.legal_actions()
    with pytest.raises(ValueError, match=r"no answer in 0\.2 s"):
        boxilies.Player(slow_engine(program, between="time.sleep(60)"), seconds=0.2).move(state)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_after_a_fork_each_process_has_its_own_engine(program):
    player = boxilies.Player("engine:" + shlex.join([str(program), "move", "perfect", "--stdin"]))
    state = GAME.new_state("4@b2 1@a1")
    best = player.move(state)
    for child_moves in (True, False):
        if (child := os.fork()) == 0:
            status = 1
            try:
                status = int(child_moves and player.move(state) != best)
                del player
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        assert player.move(state) == best
