"""Forks, daemon threads and Ctrl-C, each in a script of its own."""

import subprocess
import sys

import pytest

TINY = "iterations=3, games_per_iteration=32, batch_size=32, width=16, checkpoints=1"
PRELUDE = """
import multiprocessing, os, signal, threading, time
import numpy as np
import boxilies
from boxilies import Player, VectorEnv
state = boxilies.Game.load("five-by-five").new_state()
def blind(seen, masks): return np.zeros(masks.shape), np.zeros(len(masks))
"""


@pytest.fixture
def script(tmp_path):
    def run(text):
        command = [sys.executable, "-c", PRELUDE + text]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_what_owns_threads_works_in_a_forked_child(script):
    printed = script(f"""
envs = VectorEnv(num_envs=4096, threads=2, opponent="greedy")
idle = VectorEnv(num_envs=256, threads=2)
player = Player("master", state.game, threads=2)
envs.reset(seed=0), player.move(state), boxilies.train("smoke", {TINY})
def work():
    global idle
    idle = None
    player.move(state), boxilies.train("smoke", {TINY})
    print(envs.step(envs.sample_actions())[0].sum(), flush=True)
child = multiprocessing.get_context("fork").Process(target=work)
child.start(), child.join(), work()
""")
    in_child, in_parent = printed.split()
    assert in_child == in_parent


def test_a_runs_lock_keeps_others_out_and_ends_with_the_run(script):
    printed = script(f"""
def resume():
    try:
        boxilies.train(out="run", resume=True, iterations=4)
    except ValueError as error:
        print(error, flush=True)
fork = multiprocessing.get_context("fork").Process
def progress(row):
    if row["iteration"] == 1:
        resume()
        (child := fork(target=resume)).start(), child.join()
        fork(target=time.sleep, args=(100,), daemon=True).start()
boxilies.train("smoke", out="run", progress=progress, {TINY})
resume()
""")
    assert printed == "run: another trainer is using this folder\n" * 2


@pytest.mark.parametrize(
    "call",
    [
        "Player('rollout:100', state.game).move(state)",
        "Player('master', state.game, seconds=9, threads=2).move(state)",
        "boxilies.solve(state)",
        "boxilies.play_match(lambda state: state.legal_actions()[0], 'random', threads=2)",
        "boxilies.search(blind, [state] * 9)",
        "state.game.new_state().play(0).board",
        "boxilies.train('smoke')",
    ],
)
def test_a_script_ends_well_while_a_daemon_thread_is_in_a_call(script, call):
    assert (
        script(f"""
def loop():
    while True: {call}
threading.Thread(target=loop, daemon=True).start()
time.sleep({2 if "train" in call else 0.3})
print("ended", end="")
""")
        == "ended"
    )


# Each would take far longer than the script may.
@pytest.mark.parametrize(
    "call",
    [
        "VectorEnv('five-by-five', 4096, opponent='rollout:1000000', seat='second').reset()",
        # The first thread's games end at once, by an illegal action.
        "envs.step(np.where(np.arange(128) < 64, envs.action_masks().argmin(1), 0))",
        "boxilies.play_match('rollout:1000000', 'alphabeta:1e9', 'five-by-five', threads=2)",
        "Player('master', state.game, seconds=1000, threads=2).move(state)",
    ],
)
def test_ctrl_c_stops_every_thread_of_a_call(script, call):
    assert (
        script(f"""
envs = VectorEnv("five-by-five", 128, opponent="rollout:1000000", seat="first", threads=2)
envs.reset()
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    print("stopped", end="")
""")
        == "stopped"
    )
