"""Training from a script, Ctrl-C, and living beside `import torch`."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

import boxilies

TINY = {"iterations": 4, "games_per_iteration": 64, "batch_size": 64, "width": 16, "checkpoints": 1}


def bot_bytes(run):
    return (run / "bot.safetensors").read_bytes()


def test_a_script_trains_the_bot_that_the_command_trains(cli, tmp_path):
    rows = []
    run = boxilies.train("smoke", out=tmp_path / "a", seed=3, progress=rows.append, **TINY)
    settings = [word for key, value in TINY.items() for word in ("--set", f"{key}={value}")]
    cli("train", "smoke", "--out", tmp_path / "b", "--seed", 3, *settings)
    assert run == tmp_path / "a"
    assert bot_bytes(run) == bot_bytes(tmp_path / "b")
    assert rows == [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


def test_bad_settings_create_nothing(tmp_path):
    with pytest.raises(ValueError, match="iterations"):
        boxilies.train({"iteration": 3}, out=tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_ctrl_c_stops_a_run_that_then_resumes(tmp_path):
    config = TINY | {"game": boxilies.Game.load("ring"), "iterations": 100_000}

    def interrupt(row):
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        boxilies.train(config, out=tmp_path, progress=interrupt)
    done = len((tmp_path / "metrics.jsonl").read_text().splitlines())
    rows = []
    boxilies.train(out=tmp_path, resume=True, iterations=done + 2, progress=rows.append)
    assert [row["iteration"] for row in rows] == [done + 1, done + 2]
    assert boxilies.Bot.load(tmp_path).game == config["game"]


def test_a_run_goes_back_to_an_earlier_checkpoint(tmp_path):
    run = boxilies.train("smoke", out=tmp_path, **TINY | {"checkpoints": 2})
    finished, rows = bot_bytes(run), []
    boxilies.train(out=run, resume=True, from_iteration=2, progress=rows.append)
    assert [row["iteration"] for row in rows] == [3, 4]
    assert bot_bytes(run) == finished


@pytest.mark.parametrize(
    "endless",
    [
        lambda: boxilies.solve(boxilies.Game.load("five-by-five").new_state()),
        lambda: boxilies.play_match("rollout:2000", "random", games=10_000),
    ],
    ids=["solve", "play_match"],
)
def test_other_threads_run_during_long_work_and_ctrl_c_stops_it(endless):
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            endless()
    finally:
        timer.cancel()


LOADED = "('libtorch' in open('/proc/self/maps').read())"
TRAIN = f"boxilies.train({TINY!r})"
USE_TORCH = "x = torch.ones(3, requires_grad=True); (x * x).sum().backward(); assert x.grad[0] == 2"


@pytest.mark.parametrize(
    "lines",
    [
        [f"assert not {LOADED}", TRAIN, f"assert {LOADED}", "assert 'ray' not in sys.modules"],
        ["import torch", USE_TORCH, TRAIN, USE_TORCH],
        [TRAIN, "import torch", USE_TORCH, TRAIN],
    ],
    ids=["without torch", "torch first", "torch afterwards"],
)
def test_libtorch_loads_only_for_training_and_gets_on_with_torch(lines, tmp_path):
    script = "\n".join(["import sys, boxilies", *lines])
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("runs/*/bot.safetensors"))) == lines.count(TRAIN)
