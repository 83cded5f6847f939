"""Every path that is written, against a stranger's file, an edited one and a second process."""

import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tensorboard.backend.event_processing import event_accumulator, plugin_event_accumulator

import boxilies

TINY = ["smoke", "--set", "iterations=6", "--set", "games_per_iteration=96"]
SWEEP = [
    "sweep",
    *TINY,
    "--game",
    "{board: 2x2}",
    "--set",
    "batch_size=32",
    "--seeds",
    1,
    "--out",
    "out",
]
CENSUS = ["design", "--all-sets", "--game", "{board: 2x2}", "--out"]
SUGGEST = [
    "design",
    "--suggest",
    "--game",
    "{board: 3x2}",
    "--tries",
    20,
    "--games",
    400,
    "--out",
    "out",
]
SAVE = [sys.executable, "-c", "import boxilies; boxilies.Bot.load('master').save('out/bot')"]


def export(name, out):
    return ["export", "master", "--format", name, "--out", out]


# A command, and the files that it writes below out/.
WRITERS = {
    "c": (export("c", "out"), ["README.md", "src/bot_data.cc", "game.yaml"]),
    "js": (export("js", "out"), ["README.md", "bot.safetensors", "package.json"]),
    "onnx": (export("onnx", "out/bot.onnx"), ["bot.onnx", "bot.vectors.json"]),
    "web": (export("web", "out/page.html"), ["page.html"]),
    "save": (SAVE, ["bot"]),
    "records": (["eval", "easy", "hard", "--games", 20, "--records", "out/games"], ["games"]),
    "census": ([*CENSUS, "out/sets.csv"], ["sets.csv"]),
    "suggestions": (SUGGEST, ["even-1.yaml"]),
    "run": (
        ["train", *TINY, "--resume", "--init", "master", "--set", "width=auto", "--out", "out"],
        [
            "config.yaml",
            "bot.safetensors",
            "initial.safetensors",
            "metrics.jsonl",
            "report.html",
            "events.out.tfevents.boxilies",
            "checkpoints/000006.safetensors",
        ],
    ),
    "sweep": (SWEEP, ["summary.json", "report.html", "seed-0/final.json"]),
}
PATHS = [(writer, name) for writer, (_, names) in WRITERS.items() for name in names]


@pytest.fixture(scope="module")
def write(program):
    def run(writer, folder, *more):
        command = [*WRITERS[writer][0], *more]
        command = command if writer == "save" else [program, *command]
        return subprocess.run(
            [*map(str, command)], cwd=folder, capture_output=True, text=True, check=False
        )

    return run


@pytest.fixture(scope="module")
def written(write, tmp_path_factory):
    """`written(writer)` is a folder in which it has run once."""
    folders = {}

    def folder_of(writer):
        if writer not in folders:
            folders[writer] = tmp_path_factory.mktemp(writer)
            done = write(writer, folders[writer])
            assert done.returncode == 0, done.stderr
        return folders[writer]

    return folder_of


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def check_kept(done, path, data):
    """It stays where it is, or it has a new name that a note gives."""
    if not (path.exists() and path.read_bytes().startswith(data)):
        (kept,) = (
            each for each in path.parent.iterdir() if each.is_file() and each.read_bytes() == data
        )
        assert kept.name in done.stderr


@pytest.mark.parametrize(
    ("writer", "name"),
    [
        *PATHS,
        ("run", ".lock"),
        ("run", "checkpoints/a.unfinished"),
        ("save", "bot.unfinished"),
        ("c", ".boxilies-export"),
    ],
)
def test_a_strangers_file_is_kept(write, tmp_path, writer, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_bytes(b"my own notes\n")
    check_kept(write(writer, tmp_path), path, b"my own notes\n")


@pytest.mark.parametrize(("writer", "name"), PATHS)
def test_an_edited_file_is_kept(write, written, tmp_path, writer, name):
    shutil.copytree(written(writer), tmp_path, dirs_exist_ok=True)
    path = tmp_path / "out" / name
    data = path.read_bytes()
    # A census writes only while it has sets to solve.
    data = data[:1000].replace(b",", b";") if writer == "census" else data + b"\n# mine\n"
    path.write_bytes(data)
    more = ["--set", "iterations=7"] if writer == "run" else []
    check_kept(write(writer, tmp_path, *more), path, data)


@pytest.mark.parametrize("writer", ["c", "js", "onnx", "web", "save", "census", "run", "sweep"])
def test_its_own_files_are_replaced_without_a_word(write, written, tmp_path, writer):
    shutil.copytree(written(writer), tmp_path, dirs_exist_ok=True)
    done = write(writer, tmp_path)
    assert done.returncode == 0, done.stderr
    assert contents(tmp_path).keys() == contents(written(writer)).keys()


@pytest.mark.parametrize("writer", WRITERS)
def test_two_processes_at_once_leave_what_one_after_the_other_would(
    write, written, tmp_path, writer
):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: write(writer, tmp_path), range(2)))
    ended = [done for done in runs if done.returncode == 0]
    assert ended
    assert all(
        done in ended or "another" in done.stderr or "is kept" in done.stderr for done in runs
    )
    alone, found = contents(written(writer)), contents(tmp_path)
    if writer in ("records", "suggestions"):
        assert sorted(found.values()) == sorted([*alone.values()] * len(ended))
    else:
        assert found.keys() == alone.keys()
        timed = (".html", ".json", ".jsonl", ".boxilies") if writer in ("run", "sweep") else ()
        for path, data in found.items():
            assert path.suffix in timed or "checkpoints" in path.parts or data == alone[path], path


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["eval", "rollout:200", "greedy", "--games", 1000000, "--records"], "evaluation"),
        (["design", "--all-sets", "--out"], "census"),
    ],
)
def test_a_file_that_grows_has_one_writer(cli, program, tmp_path, command, name):
    path = tmp_path / "file"
    with subprocess.Popen([program, *map(str, command), path, "--threads", "1"]) as first:
        try:
            while first.poll() is None and not (path.exists() and path.stat().st_size > 0):
                time.sleep(0.02)
            second = cli(
                *command, path, *(["--time-limit", 1] if name == "census" else []), status=2
            )
        finally:
            first.kill()
    assert f"another {name} is writing this file" in second.stderr


@pytest.mark.parametrize(("first", "second"), [("js", "c"), ("c", "js")])
def test_an_export_leaves_one_of_another_format(write, written, tmp_path, first, second):
    shutil.copytree(written(first), tmp_path, dirs_exist_ok=True)
    assert "holds an export of another format" in write(second, tmp_path).stderr
    assert contents(tmp_path) == contents(written(first))


def test_a_bot_replaces_no_file_of_a_run_or_an_export(smoke_run, written, tmp_path):
    shutil.copytree(written("js"), tmp_path, dirs_exist_ok=True)
    run = shutil.copytree(smoke_run, tmp_path / "run")
    shutil.copy(run / "checkpoints/000030.safetensors", tmp_path / "checkpoint")
    before = contents(tmp_path)
    for name in (
        "out/bot.safetensors",
        "checkpoint",
        "run/bot.safetensors",
        "run/checkpoints/000010.safetensors",
    ):
        with pytest.raises(ValueError, match="so it is kept"):
            boxilies.Bot.load("master").save(tmp_path / name)
    assert contents(tmp_path) == before


def test_a_sweep_leaves_the_summary_of_another(cli, tmp_path):
    cli(*SWEEP, "--vary", "simulations=4,8", cwd=tmp_path)
    before = contents(tmp_path)
    refused = cli(*SWEEP, "--vary", "reuse=1,2", cwd=tmp_path, status=2)
    assert "another sweep, which varies simulations" in refused.stderr
    assert contents(tmp_path) == before

    assert "set aside" not in cli(*SWEEP, "--vary", "simulations=4,8,6", cwd=tmp_path).stderr
    assert "set aside" in cli(*SWEEP, "--vary", "simulations=4", cwd=tmp_path).stderr
    assert len(json.loads((tmp_path / "out/summary.json.aside").read_text())["settings"]) == 3


def test_what_is_put_in_a_running_runs_way_is_kept(tmp_path, caplog):
    names = ["bot.safetensors", "report.html", "checkpoints/000200.safetensors"]

    def meddle(row):
        for name in names if row["iteration"] == 1 else []:
            (tmp_path / name).write_text("mine")

    boxilies.train(
        "smoke", out=tmp_path, iterations=200, games_per_iteration=8, checkpoints=1, progress=meddle
    )
    for name in names:
        assert (tmp_path / f"{name}.aside").read_text() == "mine"
        assert f"{name} would be replaced" in caplog.text


def test_going_back_keeps_an_edited_config(cli, smoke_run, tmp_path):
    run = shutil.copytree(smoke_run, tmp_path / "run")
    edited = (run / "config.yaml").read_text().replace("reuse: 1.4", "reuse: 2")
    (run / "config.yaml").write_text(edited)
    cli("train", "--resume", "--from", 30, "--out", run)
    assert (run / "config.yaml.aside").read_text() == edited


def test_python_says_that_it_sets_records_aside(tmp_path, caplog):
    for _ in range(2):
        boxilies.play_match("easy", "hard", games=2, records=tmp_path / "games")
    assert "is set aside as games.aside" in caplog.text


@pytest.mark.parametrize("reader", [event_accumulator, plugin_event_accumulator])
def test_a_tensorboard_that_is_open_follows_each_resume(cli, smoke_run, tmp_path, reader):
    run = shutil.copytree(smoke_run, tmp_path / "run")
    watching = reader.EventAccumulator(
        str(run), size_guidance={"scalars": 0, "tensors": 0}
    ).Reload()

    def steps(events, tag):
        read = events.Scalars if reader is event_accumulator else events.Tensors
        return [event.step for event in read(tag)]

    for changes in (["--set", "iterations=33"], ["--from", 30, "--set", "iterations=31"]):
        before = {path: path.read_bytes() for path in run.glob("events.*")}
        cli("train", "--resume", "--out", run, *changes)
        assert {path: path.read_bytes() for path in before} == before
        rows = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
        for events in (watching.Reload(), reader.EventAccumulator(str(run)).Reload()):
            assert steps(events, "progress/games") == [row["iteration"] for row in rows]
            graded = [row["games"] for row in rows if "lead" in row]
            assert steps(events, "strength_by_games/lead") == [0, *graded[1:]]
