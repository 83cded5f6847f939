"""`train` and `move` as a person meets them: what they show, what they write, what they refuse."""

import contextlib
import json
import os
import pty
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

QUICK = (
    "game: {board: 2x2}\niterations: 4\ncheckpoints: 2\ngames_per_iteration: 32\nbatch_size: 16\n"
)


@pytest.fixture
def quick(tmp_path):
    path = tmp_path / "quick.yaml"
    path.write_text(QUICK)
    return path


def test_a_piped_run_prints_plain_lines_and_a_next_command_that_works(cli, quick, tmp_path):
    said = cli("train", quick, cwd=tmp_path).stdout
    assert "\x1b" not in said
    [run] = (tmp_path / "runs").iterdir()
    assert run.name.startswith("quick-")
    assert f"runs/{run.name}/bot.safetensors" in said
    assert re.search(r"^ 50% .*loss .* left\n100% ", said, re.MULTILINE)
    assert re.search(r"moving first +moving second\n +random +\d+-\d+-\d+ +\d+-\d+-\d+\n", said)
    suggested = shlex.split(re.search(r"boxilies (move .*)", said)[1])
    assert "@" in cli(*suggested, cwd=tmp_path).stdout
    written = {"bot.safetensors", "checkpoints", "config.yaml", "metrics.jsonl", "report.html"}
    assert {path.name for path in run.iterdir()} >= written


def test_a_terminal_gets_a_bar_with_the_time_left(program, quick, tmp_path):
    screen, terminal = pty.openpty()
    command = [program, "train", quick, "--out", "easy"]
    with subprocess.Popen(command, stdout=terminal, cwd=tmp_path, env={"TERM": "xterm"}) as trainer:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while block := os.read(screen, 4096):
                shown += block
    os.close(screen)
    assert trainer.returncode == 0
    assert re.search(rb"\r\[#{12} {12}\]  50%  \d+ s left", shown)
    assert b"\r\x1b[K\r\nTrained on 128 games" in shown
    assert b"boxilies move easy\r\n" in shown


def test_with_json_standard_output_is_one_object(cli, smoke_run, tmp_path):
    run = shutil.copytree(smoke_run, tmp_path / "run")
    summary = json.loads(cli("train", "--resume", "--out", run, "--json").stdout)
    assert summary["finished"]
    assert summary["bot"] == str(run / "bot.safetensors")
    assert summary["baselines"]["random"]["first"]["wins"] > 40
    assert (run / "bot.safetensors").read_bytes() == (smoke_run / "bot.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("seed: 1\nitertions: 5", [], "mine.yaml:2: unknown key 'itertions'; did you mean 'iter"),
        ("seed: 1\nseed: 2", [], "mine.yaml:2: the key 'seed' is repeated"),
        ("\nwidth: 0", [], "mine.yaml:2: 'width' must be a whole number from 1"),
        ("replay_size: 9", [], "mine.yaml:1: batch_size"),
        ("game:\n  board: ['...', '..']", [], "mine.yaml:2: row 2"),
        ("game:\n  stones:\n  - [6, 0, 0, 0]", [], "mine.yaml:3: "),
        ("", ["--set", "batchsize=4"], "did you mean 'batch_size'"),
        ("", ["--seed", "many"], "--seed: 'seed' must be a whole number"),
        ("", ["--threads", "0"], "--threads: 'threads' must be"),
        ("", ["--game", "rign"], "did you mean 'ring'"),
        ("", ["--init", "mine.yaml"], "mine.yaml: can't be used as a bot"),
        ("", ["--resume"], "--resume needs --out"),
        ("", ["--out", "mine.yaml/run"], "a file is in the way"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_trace(cli, tmp_path, text, arguments, message):
    (tmp_path / "mine.yaml").write_text(text)
    done = cli("train", "mine.yaml", *arguments, cwd=tmp_path, status=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert os.listdir(tmp_path) == ["mine.yaml"]


def test_a_game_given_as_the_config_points_to_the_option(cli, tmp_path):
    assert "use --game ring" in cli("train", "ring", cwd=tmp_path, status=2).stderr


def test_python_reads_the_bot_file_and_its_copy_still_plays(cli, smoke_run, tmp_path):
    with safe_open(smoke_run / "bot.safetensors", "numpy") as file:
        metadata = file.metadata()
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    assert json.loads(metadata["game"])["board"] == ["...", "...", "..."]
    assert (metadata["format"], metadata["format_version"]) == ("boxilies", "2")
    assert metadata["checksum"].startswith("crc32c:")
    assert arrays["embedding"].shape[1] * 8 == int(metadata["width"])  # Eight views share it.
    assert arrays["embedding"].dtype == np.float32
    copy = tmp_path / "copy.safetensors"
    save_file(arrays, copy, metadata)
    assert cli("move", copy, "--json").stdout == cli("move", smoke_run, "--json").stdout


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:100], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "longer than its header says"),
        (lambda data: data[:-5] + bytes([data[-5] ^ 1]) + data[-4:], "checksum"),
        (lambda data: data.replace(b'\\"any\\"', b'\\"ANY\\"'), "checksum"),
        (lambda data: data.replace(b'"boxilies"', b'"anything"'), "not one of Boxilies"),
        (lambda data: data.replace(b'_version":"2"', b'_version":"7"'), "a newer release"),
        (lambda data: b"version https://git-lfs", "not a safetensors file"),
    ],
)
def test_a_damaged_bot_is_refused_by_name(cli, smoke_run, tmp_path, damage, cause):
    path = tmp_path / "bot.safetensors"
    path.write_bytes(damage((smoke_run / "bot.safetensors").read_bytes()))
    done = cli("move", path, "--json", status=2)
    assert str(path) in done.stderr
    assert cause in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--moves", "1@a1 2@a1"], "a1 is taken"),
        (["--moves", "1@a1 1@b1 2@c1 2@a2 3@b2 3@c2 4@a3 4@b3 5@c3"], "the game is over"),
        (["--game", "ring"], "can't play this game"),
        (["--simulations", "-1"], "--simulations must be"),
    ],
)
def test_move_names_what_is_wrong(cli, smoke_run, arguments, message):
    assert message in cli("move", smoke_run, *arguments, status=2).stderr


def test_a_bots_move_depends_on_the_position_alone_and_a_bad_line_spoils_no_other(cli, smoke_run):
    lines = ["", "4@b2", "9@z9", "4@b2", ""]
    done = cli("move", smoke_run, "--stdin", "--json", stdin="\n".join(lines) + "\n", status=2)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(answers) == len(lines)
    assert answers == answers[::-1]
    assert answers[2]["error"].startswith("line 3: ")
    alone = cli("move", smoke_run, "--moves", "4@b2", "--seed", 9, "--json")
    assert json.loads(alone.stdout) == answers[1]
