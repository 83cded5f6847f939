"""The options of a bot's search: its memory, its threads, and stopping it."""

import json
import os
import random
import signal
import subprocess
import sys

import numpy as np
import pytest

import boxilies


@pytest.fixture(scope="module")
def largest(tmp_path_factory):
    """8x8, with 35 different stones each."""
    numbers = random.Random(0).sample(range(16**4), 70)
    stones = [[number >> shift & 15 for shift in (0, 4, 8, 12)] for number in numbers]
    hands = {"first": stones[:35], "second": stones[35:]}
    path = tmp_path_factory.mktemp("games") / "largest.json"
    path.write_text(json.dumps({"board": "8x8", "stone_rule": "free", "stones": hands}))
    return path


def test_a_search_keeps_to_its_memory_and_answers(cli, largest):
    done = cli("move", "master,memory=1", "--game", largest, "--simulations", 1000000, "--json")
    assert 1000 < json.loads(done.stdout)["simulations"] < 10000


def test_rollouts_keep_to_their_memory(program, largest):
    def peak_megabytes(player):
        process = subprocess.Popen([program, "move", player, "--game", largest])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0
        return usage.ru_maxrss / 1024

    # A child's peak starts at its parent's size.
    least = peak_megabytes("rollout:1")
    assert peak_megabytes("rollout:15000,memory=8") < least + 8


def test_threads_share_the_simulations(cli):
    done = cli("move", "master,threads=3,simulations=700", "--game", "five-by-five", "--json")
    assert json.loads(done.stdout)["simulations"] == 700
    player = boxilies.Player("master", "five-by-five", threads=2, memory=4, seconds=0.01)
    state = player.game.new_state()
    assert state.action_mask()[player.move(state)]


def test_a_proved_move_says_so_and_agrees_with_the_solver(cli):
    moves = "--moves", "4@b2 3@b1r180 5@b3 5@a2r90 3@a1r180", "--json"
    solved = json.loads(cli("solve", *moves).stdout)
    for player in ("master", "master,endgame=0,simulations=100000", "master,endgame=2,threads=2"):
        answer = json.loads(cli("move", player, *moves).stdout)
        assert (answer["proved"], answer["margin"]) == (True, solved["margin"])
    assert not json.loads(cli("move", "master,endgame=0", "--json").stdout)["proved"]


def test_a_model_gets_full_batches_from_one_position():
    rows = []

    def evaluator(observations, masks):
        rows.append(len(masks))
        return np.zeros(masks.shape), np.zeros(len(masks))

    state = boxilies.Game.load("four-by-four").new_state()
    boxilies.search(evaluator, [state], simulations=1000, search="puct", leaves=50)
    assert max(rows) == 50
    assert np.median(rows) >= 45
    with pytest.raises(ValueError, match="leaves"):
        boxilies.search(evaluator, [state], leaves=0)


@pytest.mark.parametrize(
    "player",
    [
        "master,seconds=1e5",
        "master,simulations=1000000",
        "master,seconds=1e5,threads=3,endgame=15",
        "rollout:1,seconds=1e5",
        "alphabeta,seconds=1e5",
    ],
)
def test_ctrl_c_stops_a_search(player, largest):
    game = "four-by-four" if "endgame" in player else str(largest)
    script = (
        "import boxilies, signal, sys\n"
        "player = boxilies.Player(*sys.argv[1:])\n"
        "signal.signal(signal.SIGALRM, signal.default_int_handler)\n"
        "signal.setitimer(signal.ITIMER_REAL, 0.2)\n"
        "player.move(player.game.new_state())\n"
    )
    command = [sys.executable, "-c", script, player, game]
    done = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    assert done.returncode == -signal.SIGINT
    assert "player.move" in done.stderr or "_handle.choose" in done.stderr
