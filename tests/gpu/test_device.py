"""Built-in networks with `device: cuda`."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

SMALL_CONV = {"game": "any", "max_side": 4, "width": 16, "layers": 2}
NETWORKS = {"mlp": {"game": "any-stones", "width": 32}, "conv": SMALL_CONV}
BRIEF = {"iterations": 4, "games_per_iteration": 64, "batch_size": 64, "checkpoints": 1}


def train(cli, out, *words, status=0, **settings):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    return cli("train", *words, "--out", out, *options, status=status)


def rows_of(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


def first_gradient(run):
    """After one step the optimiser's mean is a tenth of it, in the new eigenbases."""
    saved = load_file(max((run / "checkpoints").iterdir()))
    gradient = {}
    for name in saved:
        if name.endswith("/mean"):
            array, mean = name.removesuffix("/mean"), saved[name]
            if (rows := saved.get(f"{array}/row_axes")) is not None:
                mean = rows @ mean
            if (columns := saved.get(f"{array}/column_axes")) is not None:
                mean = mean @ columns.T
            gradient[array] = 10 * mean
    return gradient


@pytest.mark.parametrize("network", NETWORKS)
def test_the_gradient_and_the_losses_are_those_of_the_cpu(cli, tmp_path, network):
    # The first iteration's games are the same, and they give one step of several shards.
    settings = NETWORKS[network] | BRIEF | {"iterations": 2, "evaluator": "kernel"}
    settings |= {"games_per_iteration": 300, "batch_size": 600, "random_openings": 0}
    train(cli, tmp_path / "count", **settings)
    settings["reuse"] = 700 / rows_of(tmp_path / "count")[0]["positions"]
    train(cli, tmp_path / "cpu", precision="float32", **settings)
    expected, row = first_gradient(tmp_path / "cpu"), rows_of(tmp_path / "cpu")[-1]
    assert row["steps"] == 1
    for precision, tolerance in {"float32": 1e-3, "auto": 0.1}.items():
        run = tmp_path / precision
        train(cli, run, device="cuda", precision=precision, **settings)
        actual = first_gradient(run)
        errors = [
            np.linalg.norm(actual[name] - each) / np.linalg.norm(each)
            for name, each in expected.items()
        ]
        assert max(errors) < tolerance
        assert (max(errors) > 1e-3) == (precision == "auto"), "auto is mixed precision"
        for key in ("policy_loss", "value_loss", "margin_error"):
            assert rows_of(run)[-1][key] == pytest.approx(row[key], rel=tolerance / 10)


@pytest.mark.parametrize("network", NETWORKS)
def test_self_play_in_half_precision_is_near_the_kernel(cli, smoke_run, network):
    bot = ["--bot=master", "--game=any", "--set=max_side=5"]
    options = ["--set=device=cuda", "--set=games_per_iteration=16", "--seconds=0.1", "--json"]
    done = cli("bench", "batching", *(bot if network == "conv" else ["--bot", smoke_run]), *options)
    figures = {each["name"]: each["value"] for each in map(json.loads, done.stdout.splitlines())}
    assert 0.002 < figures["largest error of a value"] < 3
    assert 0.002 < figures["largest error of a prior"] < 2


@pytest.mark.parametrize("architecture", ["mlp", "conv"])
def test_it_learns(cli, tmp_path, architecture):
    settings = {"width": 32, "layers": 2, "iterations": 20, "games_per_iteration": 128}
    settings |= {"architecture": architecture, "batch_size": 128, "checkpoints": 1}
    train(cli, tmp_path, device="cuda", **settings)
    first, *_, last = rows_of(tmp_path)
    assert last["lead_low"] > first["lead_high"] + 1
    assert last["keeps_win_bare"] > 0.7


@pytest.mark.parametrize("network", NETWORKS)
def test_a_run_goes_from_a_gpu_to_a_cpu_and_back(cli, tmp_path, network):
    train(cli, tmp_path, device="cuda", **NETWORKS[network], **BRIEF)
    for iterations, device, evaluator in [(6, "cpu", "kernel"), (8, "cuda", "libtorch")]:
        done = train(cli, tmp_path, "--resume", device=device, iterations=iterations)
        assert f"to {evaluator}" in done.stderr
    assert "is finished" in train(cli, tmp_path, "--resume", device="cpu").stderr
    rows = rows_of(tmp_path)
    assert [row["iteration"] for row in rows] == [*range(1, 9)]
    assert rows[-1]["value_loss"] < rows[1]["value_loss"]


def test_a_resume_takes_up_the_whole_state(cli, tmp_path, stand_in):
    """A real GPU sums in any order, so only the stand-in repeats its bytes."""
    whole, again = tmp_path / "whole", tmp_path / "again"
    train(cli, whole, device="cuda", **SMALL_CONV, **BRIEF | {"checkpoints": 2})
    shutil.copytree(whole, again)
    train(cli, again, "--resume", "--from=2", threads=1)
    assert (again / "bot.safetensors").read_bytes() == (whole / "bot.safetensors").read_bytes()


def test_runs_of_a_sweep_share_it(cli, tmp_path):
    options = [f"--set={key}={value}" for key, value in BRIEF.items()]
    cli("sweep", "smoke", "--set=device=cuda", *options, "--seeds=2", "--out", tmp_path)
    assert len([*tmp_path.glob("*/final.json")]) == 2


def test_the_large_preset_gives_a_bot_like_any_other(cli, root, tmp_path):
    tiny = BRIEF | {"iterations": 2, "games_per_iteration": 16, "batch_size": 16, "max_side": 3}
    train(cli, tmp_path / "run", "large", "--json", **tiny, replay_size=1000)

    def arithmetic(bot, nodes):
        by_node = ("mix.weight", "out.weight", "policy.weight")
        weights = {name: each for name, each in load_file(bot).items() if name.endswith(".weight")}
        return sum(
            each.size * (nodes if name.endswith(by_node) else 1) for name, each in weights.items()
        )

    bot, master = tmp_path / "run/bot.safetensors", root / "configs/bots/master.safetensors"
    assert all(arithmetic(bot, nodes) > 20 * arithmetic(master, nodes) for nodes in (1, 64))
    assert "@" in cli("move", bot, "--game=five-by-five", "--simulations=8").stdout
    for form in ("onnx", "js"):
        cli("export", bot, "--format", form, "--out", tmp_path / form)


def test_self_play_waits_and_launches_seldom(in_python, stand_in):
    """The counts include the start and one step of the learner. They don't depend on the width."""
    traffic, simulations = in_python("""
rows = []
boxilies.train("any-board", out="run", device="cuda", threads=2, games_per_iteration=4096, width=16,
               iterations=2, reuse=0.05, checkpoints=1, progress=rows.append)
result = traffic(), rows[-1]["simulations"]
""")
    assert traffic["waits"] <= 2 * simulations / 1000
    assert traffic["kernels"] <= 150 * simulations / 1000
    # One upload for each batch's download. Only the first weights come from the host.
    assert 0 < traffic["uploads"] - traffic["downloads"] < 100


def test_a_step_of_the_learner_uploads_once_and_seldom_waits(in_python, stand_in):
    """The difference between two runs leaves out the start."""
    short, long = in_python("""
result = []
for iterations in (8, 22):
    rows, before = [], traffic()
    boxilies.train("any-board", out=str(iterations), device="cuda", evaluator="kernel", width=16,
                   max_side=4, games_per_iteration=64, batch_size=64, iterations=iterations,
                   checkpoints=1, progress=rows.append)
    result.append({key: count - before[key] for key, count in traffic().items()} | rows[-1])
""")
    steps = long["steps"] - short["steps"]
    assert steps >= 128
    for key, most in {"uploads": 1, "waits": 0.1, "kernels": 300}.items():
        assert 0 < long[key] - short[key] <= most * steps, key


@pytest.mark.parametrize(
    ("cards", "device", "cause"),
    [
        ({"gpus": 0}, "cuda", "LibTorch finds no CUDA device"),
        ({"gpus": 2}, "cuda:3", "the last GPU that LibTorch finds is cuda:1"),
        ({"without_kernels": 1}, "cuda", "no kernel image is available"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_refused(cli, tmp_path, stand_in, cards, device, cause):
    train(cli, tmp_path, "smoke", **BRIEF)
    stand_in(**cards)
    assert cause in train(cli, tmp_path, "--resume", device=device, iterations=5, status=2).stderr
    train(cli, tmp_path, "--resume", iterations=5)


def test_another_gpu_than_the_first_is_used_throughout(cli, tmp_path, stand_in):
    stand_in(gpus=2)
    train(cli, tmp_path, device="CUDA:1", **SMALL_CONV, **BRIEF)
    assert "device: cuda:1\n" in (tmp_path / "config.yaml").read_text()


@pytest.fixture
def little_memory(gpu, monkeypatch):
    """Leaves a few megabytes of the stand-in, or two gigabytes of a real GPU."""
    if not gpu:
        monkeypatch.setenv("STAND_IN_BYTES", str(20 << 20))
        yield
        return
    code = (
        "import torch; free = torch.cuda.mem_get_info()[0];"
        "taken = torch.empty(free - (2 << 30), dtype=torch.uint8, device='cuda'); print(); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", code], text=True, **pipes) as hog:
        hog.stdout.readline()
        yield
        hog.communicate("\n")


@pytest.mark.parametrize("evaluator", ["kernel", "libtorch"])
def test_too_little_memory_leaves_a_run_that_resumes(cli, tmp_path, gpu, little_memory, evaluator):
    size = (
        {"width": 512, "layers": 4, "batch_size": 8192}
        if gpu
        else {"width": 48, "layers": 1, "batch_size": 2048}
    )
    size |= {"game": "five-by-five", "simulations": 2, "candidates": 2, "iterations": 2}
    size |= {"games_per_iteration": size["batch_size"] // 8, "checkpoints": 1}
    done = train(cli, tmp_path, device="cuda", evaluator=evaluator, status=1, **size)
    assert "the device is out of memory" in done.stderr
    train(
        cli,
        tmp_path,
        "--resume",
        "--json",
        device="cpu",
        evaluator="auto",
        games_per_iteration=16,
        batch_size=64,
    )
    assert rows_of(tmp_path)[-1]["iteration"] == 2
