"""What an export does to the disk, above all when it fails."""

import resource
import subprocess

import pytest


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def export(cli, smoke_run, tmp_path):
    """`export(format, out)` in tmp_path. If it is `refused`, for that cause, nothing may change."""

    def run(format_name, out, *arguments, bot=smoke_run, refused=None):
        before = contents(tmp_path)
        command = ["export", bot, "--format", format_name, "--out", out, *arguments]
        done = cli(*command, cwd=tmp_path, status=2 if refused else 0)
        if refused:
            assert refused in done.stderr
            assert contents(tmp_path) == before

    return run


def test_missing_folders_are_made_and_an_empty_one_is_filled(export, tmp_path):
    (tmp_path / "empty").mkdir()
    for out in ("a/b/", "empty"):
        export("c", out)
        assert (tmp_path / out / "boxilies_bot.h").is_file()
    export("ONNX", "c/d/bot.v2.onnx")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "c", "empty"]
    written = sorted(path.name for path in (tmp_path / "c" / "d").iterdir())
    assert written == ["bot.v2.onnx", "bot.v2.vectors.json"]


def test_what_no_export_made_is_kept(export, tmp_path):
    (tmp_path / "mine").mkdir()
    for name in ("mine/notes.txt", "other.vectors.json"):
        (tmp_path / name).write_text("mine")
    export("c", "mine", refused="no earlier export")
    export("c", ".", refused="no earlier export")
    export("c", "mine/notes.txt", refused="is a file")
    export("c", "mine/notes.txt/below", refused="is a file")
    export("onnx", "mine/notes.txt", refused="no earlier export")
    export("onnx", "other.onnx", refused="other.vectors.json")
    export("onnx", "mine", refused="is a folder")
    export("onnx", "new/", refused="is a folder")


def test_bad_arguments_write_nothing(export, tmp_path):
    (tmp_path / "damaged.safetensors").write_text("not a bot")
    export("tflite", "out", refused="one of onnx, c, js, onnx-float, web")
    export("onnx", "out", bot="master,endgame=4", refused="no search")
    for format_name in ("c", "onnx", "js"):
        export(format_name, "out", bot="easy", refused="plays every level")
        export(format_name, "out", bot="master,simulations=8", refused="endgame and memory")
        export(format_name, "out", bot="damaged.safetensors", refused="damaged.safetensors")
        export(format_name, "out", "--game", "ring", refused="can't play this game")


def test_an_earlier_export_is_renewed_around_the_users_files(export, bots, tmp_path):
    for format_name, out in (("c", "bot"), ("onnx", "bot.onnx")):
        export(format_name, out)
    (tmp_path / "bot" / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    for format_name, out in (("c", "bot"), ("onnx", "bot.onnx")):
        export(format_name, out, bot=bots["odd"])
    after = contents(tmp_path)
    assert after.keys() == before.keys()
    changed = {path.name for path in after if after[path] != before[path]}
    assert changed == {
        ".boxilies-export",
        "game.yaml",
        "bot_data.cc",
        "bot.onnx",
        "bot.vectors.json",
    }

    with (tmp_path / "bot" / "example.c").open("a") as example:
        example.write("/* mine */\n")
    export("c", "bot", refused="example.c is not as it was exported")


@pytest.mark.parametrize("format_name", ["c", "onnx", "js"])
@pytest.mark.parametrize("renewing", [False, True])
def test_a_failed_write_leaves_what_was_there(
    export, program, bots, tmp_path, format_name, renewing
):
    if renewing:
        export(format_name, "new/bot")
    before = contents(tmp_path)
    done = subprocess.run(
        [program, "export", bots["odd"], "--format", format_name, "--out", "new/bot"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert done.returncode == 1
    assert "can't be written" in done.stderr
    assert contents(tmp_path) == before
