"""A model of the user's own in the commands, as FILE.py:NAME."""

import json
import shutil

import numpy as np
import onnxruntime
import pytest
import torch

import boxilies

SMALL = ["--set", "iterations=4", "--set", "games_per_iteration=48", "--set", "batch_size=64"]


@pytest.fixture(scope="module")
def folder(root, cli, tmp_path_factory):
    """Has my_net.py, and its run."""
    folder = tmp_path_factory.mktemp("models")
    shutil.copy(root / "tests/support/small_models.py", folder / "my_net.py")
    done = cli("train", "--model", "my_net.py:with_everything", *SMALL, "--out", "run", cwd=folder)
    assert "eval run,model=my_net.py:with_everything" in done.stdout
    return folder


PLAYER = "run,model=my_net.py:with_everything"


def test_it_is_a_player_like_any_other(cli, folder):
    player = f"{PLAYER},simulations=8"
    moves = cli("move", player, "--stdin", stdin="4@b2\n\n", cwd=folder).stdout.split()
    model = boxilies.Player(f"{folder}/run,model={folder}/my_net.py:with_everything,simulations=8")
    states = [model.game.new_state(text) for text in ("4@b2", "")]
    assert moves == [state.format_action(model.move(state)) for state in states]
    rated = cli("eval", player, "random", "--games", 20, "--json", cwd=folder)
    assert json.loads(rated.stdout)["matches"][0]["games"] == 20
    played = cli("play", player, stdin="4@b2\nquit\n", cwd=folder)
    assert played.stdout.count("@") > 1


def test_its_code_is_loaded_only_from_a_file_that_is_named(cli, folder):
    assert "model=FILE.py:NAME" in cli("eval", "run", cwd=folder, status=2).stderr
    refused = cli("train", "--resume", "--out", "run", cwd=folder, status=2)
    assert "--model" in refused.stderr
    assert "my_net" not in (folder / "run/config.yaml").read_text()


def test_it_exports_to_onnx_with_the_usual_inputs_and_outputs(cli, folder):
    cli("export", PLAYER, "--format", "onnx", "--out", "net.onnx", cwd=folder)
    session = onnxruntime.InferenceSession(folder / "net.onnx")
    assert [each.name for each in session.get_outputs()] == ["policy", "value", "margin"]
    assert session.get_modelmeta().custom_metadata_map["game"]
    assert str(folder).encode() not in (folder / "net.onnx").read_bytes()
    positions = json.loads((folder / "net.vectors.json").read_text())["positions"]
    inputs = {
        "observation": np.array([each["observation"] for each in positions], np.int8),
        "action_mask": np.array([each["action_mask"] for each in positions], bool),
    }
    policy, value, _ = session.run(None, inputs)
    assert np.allclose(policy, [each["policy"] for each in positions], atol=1e-4)
    assert np.allclose(value, [each["value"] for each in positions], atol=1e-4)
    refused = cli("export", PLAYER, "--format", "js", "--out", "js", cwd=folder, status=2)
    assert "teacher" in refused.stderr


@pytest.mark.parametrize(
    ("file", "name"), [("size_free", "SizeFree"), ("transformer", "Transformer")]
)
def test_the_examples_export_for_any_batch(file, name, root, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "python/examples")
    game = boxilies.Games(max_side=3) if file == "size_free" else boxilies.Game.load("standard")
    model = getattr(__import__(file), name)(game)
    boxilies.export_model(model, tmp_path / "net.onnx", "onnx-float")
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    batch = boxilies.self_play("master", game, games=3, simulations=2, seed=0)
    for rows in (batch, batch[:1]):
        seen, masks = rows.observations.astype(np.float32), rows.masks
        inputs = {"observation": seen, "action_mask": masks.astype(np.float32)}
        with torch.no_grad():
            logits, value, *_ = model.eval()(torch.tensor(seen), torch.tensor(masks))
        policy = logits.masked_fill(~torch.tensor(masks), -torch.inf).softmax(1)
        exported = session.run(None, inputs)
        assert np.allclose(exported[0], policy, atol=1e-4)
        assert np.allclose(exported[1], value.flatten(), atol=1e-4)


def test_it_teaches_a_bot_that_exports(cli, folder):
    cli("train", "--teacher", f"{PLAYER},simulations=4", *SMALL, "--out", "student", cwd=folder)
    cli("export", "student", "--format", "js", "--out", "student-js", cwd=folder)
    assert (folder / "student-js/boxilies.mjs").exists()


def test_a_sweep_compares_models(cli, folder):
    vary = ["--vary", "model=my_net.py:Net,my_net.py:with_everything", "--seeds", 2]
    done = cli("sweep", *vary, *SMALL, "--out", "sweep", "--json", cwd=folder)
    first, second = json.loads(done.stdout)["settings"]
    assert second["differences"]["lead"]["samples"] > 0
    bots = [
        (folder / "sweep" / run["folder"] / "bot.safetensors").read_bytes()
        for run in first["runs"] + second["runs"]
    ]
    assert len(set(bots)) == 4
    assert bots[2] == (folder / "run/bot.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (None, ["there is no file bad.py"]),
        ("def make(game):\n    return 1 / 0", ['bad.py", line 2, in make', "ZeroDivisionError"]),
        ("def make(game):\n    return 3", ["must return a torch.nn.Module", "not int"]),
        ("def make(game:", ["SyntaxError"]),
        ("other = 1", ["has no function or class make"]),
    ],
)
def test_a_bad_file_is_named_with_its_own_traceback(source, said, cli, tmp_path):
    if source:
        (tmp_path / "bad.py").write_text(source)
    done = cli("train", "--model", "bad.py:make", "--out", "run", cwd=tmp_path, status=2)
    for words in [*said, "error: the model bad.py:make"]:
        assert words in done.stderr
    assert "boxilies/_" not in done.stderr
    assert not (tmp_path / "run").exists()
