"""What can happen to a run overnight, done to the real program."""

import ctypes
import json
import os
import resource
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

SETTINGS = (
    "iterations=400 checkpoints=4 games_per_iteration=8 simulations=4 width=16 layers=1 "
    "batch_size=32 reuse=1 replay_size=2000 threads=2"
)
TINY = [f"--set={setting}" for setting in SETTINGS.split()]


def rows_of(run):
    path = run / "metrics.jsonl"
    return path.read_bytes().count(b"\n") if path.exists() else 0


def wait_for_rows(trainer, run, rows):
    while rows_of(run) < rows:
        assert trainer.poll() is None, trainer.stderr.read()
        time.sleep(0.002)


def obey_permissions():
    """Takes from root the right to write anywhere; for other users it does nothing."""
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def run_script(name, *arguments):
    command = [sys.executable, Path(__file__).with_name(name), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_killed_runs_resume_to_the_same_bot(program):
    assert "1 inside a save" in run_script("kill_runs.py", program, "--kills", "4", "--seed", "5")


def test_a_run_that_meets_every_fault_ends_with_the_same_bot(program, cli, tmp_path):
    run = tmp_path / "Zoë's run"
    resume = ["train", "--resume", "--out", run]

    def start(*arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([program, *arguments], **pipes, **options)

    command = ["train", "--out", run, *TINY]
    for stop in (signal.SIGINT, signal.SIGTERM):
        rows = rows_of(run)
        with start(*command) as trainer:
            wait_for_rows(trainer, run, rows + 5)
            trainer.send_signal(signal.SIGSTOP)
            assert "another trainer" in cli(*resume, status=2).stderr
            trainer.send_signal(stop)
            trainer.send_signal(signal.SIGCONT)
            # `timeout` sends its signal twice.
            time.sleep(0.001)
            trainer.send_signal(stop)
            said = trainer.communicate()[0]
        assert trainer.returncode == 1
        assert f"Stopped after iteration {rows_of(run)} of 400" in said
        assert (run / f"checkpoints/{rows_of(run):06}.safetensors").exists()
        command = shlex.split(said.splitlines()[-1])[1:]
        assert command == [str(word) for word in resume]

    newest = max((run / "checkpoints").iterdir())
    room = (newest.stat().st_size,) * 2
    with start(*resume, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room)) as full:
        error = full.communicate()[1]
    assert full.returncode == 1
    assert ".safetensors: can't be written" in error
    assert "go on with: boxilies train --resume" in error

    run.chmod(0o555)
    with start(*resume, preexec_fn=obey_permissions) as trainer:
        assert "Permission denied" in trainer.communicate()[1]
    assert trainer.returncode == 1
    run.chmod(0o755)

    os.truncate(newest, 5000)
    assert f"{newest} is damaged" in cli(*resume).stderr

    unbroken = tmp_path / "unbroken"
    cli("train", "--out", unbroken, *TINY)
    assert (run / "bot.safetensors").read_bytes() == (unbroken / "bot.safetensors").read_bytes()
    rows = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    assert [row["iteration"] for row in rows] == list(range(1, 401))


def test_one_thread_is_all_that_a_run_uses_when_asked_to(program, tmp_path):
    command = [program, "train", "smoke", "--set=iterations=4", "--threads=1", "--out", tmp_path]
    threads = set()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as trainer:
        while trainer.poll() is None:
            threads.update(os.listdir(f"/proc/{trainer.pid}/task"))
            time.sleep(0.01)
    assert trainer.returncode == 0
    assert len(threads) == 1


def test_a_learning_rate_that_blows_up_stops_the_run_and_saves_no_nan(cli, tmp_path):
    done = cli("train", "--out", tmp_path, *TINY, "--set=learning_rate=1e9", status=1)
    assert "diverged" in done.stderr
    assert "learning_rate" in done.stderr
    assert "nan" not in (tmp_path / "metrics.jsonl").read_text()
    assert not (tmp_path / "bot.safetensors").exists()


def test_the_advice_after_a_divergence_works(cli, tmp_path):
    wild = ["--set=learning_rate=40", "--set=checkpoints=30", "--set=games_per_iteration=64"]
    done = cli("train", "smoke", "--out", tmp_path, *wild, status=1)
    assert "resume it with a lower learning_rate" in done.stderr
    cli("train", "--resume", "--out", tmp_path, "--set=learning_rate=0.005")
    grade = json.loads(cli("eval", tmp_path, "--simulations=0", "--positions=450", "--json").stdout)
    assert grade["random_play"]["keeps_win"]["low"] > 0.6


def test_a_bot_that_gets_worse_draws_a_warning_and_its_best_checkpoint_resumes(cli, tmp_path):
    # Long enough for its grades to rest on more than a handful of positions.
    cli("train", "smoke", "--out", tmp_path, "--set=iterations=60", "--set=checkpoints=1")
    good = (tmp_path / "bot.safetensors").read_bytes()
    resume = ["train", "--resume", "--out", tmp_path]
    for iterations in (62, 64, 66):
        done = cli(*resume, f"--set=iterations={iterations}", "--set=learning_rate=50")
        assert f"best checkpoint is {tmp_path}/checkpoints/000060.safetensors" in done.stderr
    assert "--resume --from 60" in done.stderr
    cli(*resume, "--from", 60)
    assert (tmp_path / "bot.safetensors").read_bytes() == good
    assert rows_of(tmp_path) == 60
    assert "worse" not in cli(*resume, "--set=iterations=70").stderr


def test_memory_is_flat_once_the_replay_is_full(program):
    # Kept whole, these games would take over 20 MB.
    longer = ["--set=iterations=120", "--set=games_per_iteration=256", "--set=reuse=0.02"]
    assert "with a full replay" in run_script("watch_memory.py", program, *TINY, *longer)
