"""What commands say when output fails, a limit is met, or the user meant something else."""

import json
import os
import resource
import shutil
import subprocess

import pytest

TINY = [f"--set={each}" for each in ("iterations=3", "games_per_iteration=16", "batch_size=16")]


def limited(program, limit, most, *arguments, cwd):
    command = [program, *map(str, arguments)]
    return subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(limit, (most, most)),
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize(
    "command",
    [
        "move random --stdin",
        "solve --stdin",
        "play random",
        "eval random --positions 9",
        "bench env --seconds 0.01",
    ],
)
def test_a_command_stops_at_a_failed_write(program, command):
    line = "4@b2 1@a1 2@c2 2@a3"
    done = subprocess.run(
        ["bash", "-c", f'yes {line} | "$0" {command} >/dev/full', program],
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert done.returncode == 1
    assert "the output can't be written" in done.stderr


def test_a_limit_on_file_size_is_named(program, tmp_path):
    (tmp_path / "game.yaml").write_text("board: 2x2")
    done = limited(
        program,
        resource.RLIMIT_FSIZE,
        2000,
        "design",
        "--all-sets",
        "--game",
        "game.yaml",
        cwd=tmp_path,
    )
    assert done.returncode == 1
    assert "all-sets.csv: can't be written: File too large" in done.stderr


@pytest.mark.parametrize(
    "command", [["design", "--suggest", "--time-limit", 1e6, "--tries", 10**6], ["sweep"]]
)
def test_a_folder_that_cant_be_written_is_named_before_the_work(cli, command):
    # Not even root may write there.
    assert (
        "/proc/self/out: can't be written"
        in cli(*command, "--out", "/proc/self/out", status=1).stderr
    )


@pytest.mark.parametrize(
    "command", [["train", "smoke"], ["eval", "random", "greedy", "--games", 10**5]]
)
def test_threads_that_cant_be_started_are_named(program, tmp_path, command):
    done = limited(program, resource.RLIMIT_AS, 3 << 30, *command, "--threads", 1024, cwd=tmp_path)
    assert done.returncode == 1
    assert "lower `threads`" in done.stderr


@pytest.mark.parametrize("more", [[], ["--resume"], ["smoke", "--resume"]])
def test_a_folder_with_only_a_bot_points_to_init(cli, smoke_run, tmp_path, more):
    shutil.copy(smoke_run / "bot.safetensors", tmp_path)
    said = cli("train", *more, "--out", tmp_path, status=2).stderr
    assert "--init" in said
    assert "--resume" not in said
    assert os.listdir(tmp_path) == ["bot.safetensors"]


def test_a_run_that_is_called_like_a_level_is_exported(cli, smoke_run, tmp_path):
    assert (
        "plays every level"
        in cli("export", "easy", "--format", "c", "--out", "c", cwd=tmp_path, status=2).stderr
    )
    (tmp_path / "easy").symlink_to(smoke_run)
    cli("export", "easy", "--format", "c", "--out", "c", cwd=tmp_path)


def test_no_text_of_a_file_steers_the_terminal(cli, tmp_path):
    name = "\x9b31m \u202eabc \u2067\x1b[0m"
    stones = [{"name": name, "arrows": [1, 0, 0, 0]}] * 5
    files = {
        "game.json": {"stones": stones, "stone_rule": "free"},
        "bad.json": {name: 1},
        "record.json": {"moves": "4@b2", "players": [name, name]},
    }
    for file, content in files.items():
        (tmp_path / file).write_text(json.dumps(content))
    for command in (
        "play random --game game.json",
        "move random --game bad.json",
        "review record.json",
    ):
        done = cli(*command.split(), cwd=tmp_path, status=None)
        assert "abc" in done.stdout + done.stderr
        assert not set(done.stdout + done.stderr) & set("\x9b\u202e\u2067\x1b")


def test_a_grade_says_how_many_positions_it_rests_on(cli, tmp_path):
    assert (
        "with search, of "
        in cli("train", "smoke", "--game", "ring", *TINY, "--out", tmp_path).stdout
    )
    assert "% to 100.0%</small>" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("most", [1, 10, 100])
def test_no_more_positions_are_graded_than_were_asked_for(cli, most):
    grade = json.loads(cli("eval", "random", "--positions", most, "--json").stdout)
    assert [0 < grade[source]["positions"] <= most for source in ("random_play", "own_games")] == [
        True
    ] * 2


def test_a_time_limit_ends_even_a_search_that_would_take_for_ever(program):
    bot = ["--bot", "master", "--simulations", "1000000"]
    # Each of its two threads has a move of a minute under way.
    done = limited(
        program,
        resource.RLIMIT_CPU,
        15,
        "design",
        "--game",
        "five-by-five",
        "--time-limit",
        0.5,
        "--threads",
        2,
        *bot,
        cwd=None,
    )
    assert done.returncode == 0


def test_an_extended_run_is_graded_on_the_same_positions(cli, tmp_path):
    def counts(*arguments):
        lines = cli("train", *arguments, "--out", tmp_path).stdout.splitlines()
        return {line.split(" of ")[1].split()[0] for line in lines if "keeps the win" in line}

    first = counts("smoke", *TINY, "--set", "checkpoints=1")
    assert len(first) == 1
    assert (
        counts(
            "--resume",
            "--set",
            "iterations=12",
            "--set",
            "games_per_iteration=512",
            "--set",
            "reuse=0.02",
        )
        == first
    )


def test_long_work_shows_progress(program):
    command = [program, "eval", "rollout:100000", "--positions", "100000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline().startswith("Working for ")
        finally:
            process.kill()
