"""Files that each version of the formats wrote. Every later release must go on reading them."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

import boxilies

STORED = Path(__file__).parents[1] / "data" / "stored" / "version-1"
VERSION_2 = STORED.with_name("version-2")


@pytest.mark.parametrize("folder", [STORED, VERSION_2 / "symmetric"], ids=["1", "2"])
def test_the_stored_bot_gives_the_answers_that_it_gave(cli, folder):
    answers = [json.loads(line) for line in (folder / "answers.jsonl").read_text().splitlines()]
    positions = "".join(answer["moves"] + "\n" for answer in answers)
    bot = folder / "bot.safetensors"
    done = cli("move", bot, "--simulations", 0, "--stdin", "--json", stdin=positions)
    for line, stored in zip(done.stdout.splitlines(), answers, strict=True):
        answer = json.loads(line)
        assert answer["move"] == stored["move"]
        assert answer["value"] == pytest.approx(stored["value"], abs=1e-3)
        assert answer["margin"] == pytest.approx(stored["margin"], abs=1e-3)


def test_the_stored_run_goes_on_from_its_last_checkpoint(cli, tmp_path):
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    done = cli("train", "--resume", "--out", run, "--set", "iterations=8")
    assert done.stderr == "note: iterations changes from 6 to 8\n"
    assert "after iteration 6 of 8" in done.stdout
    metrics = (run / "metrics.jsonl").read_text()
    assert metrics.startswith((STORED / "run" / "metrics.jsonl").read_text())
    last, first_new, _ = map(json.loads, metrics.splitlines()[5:])
    # Without its replay and its counts, the first new iteration would have nothing to learn from.
    assert first_new["steps"] > last["steps"] > 0
    assert "Zoë" in (run / "config.yaml").read_text(encoding="utf-8")
    assert "@" in cli("move", run).stdout


def test_the_stored_run_of_many_games_answers_as_it_did_and_goes_on(cli, tmp_path):
    run = shutil.copytree(STORED / "any-board", tmp_path / "run")
    answers = [json.loads(line) for line in (run / "answers.jsonl").read_text().splitlines()]
    for stored in answers:
        position = "--game", stored["game"], "--moves", stored["moves"]
        position += ("--deal", 0) if stored["game"] == "any-stones" else ()
        answer = json.loads(cli("move", run, *position, "--simulations", 0, "--json").stdout)
        assert answer["margin"] == pytest.approx(stored["margin"], abs=1e-3)
        assert answer["value"] == pytest.approx(stored["value"], abs=1e-3)
    done = cli("train", "--resume", "--out", run, "--set", "iterations=41")
    assert done.stderr == "note: iterations changes from 40 to 41\n"
    *_, last, new = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    assert new["steps"] > last["steps"]


class TinyModel(torch.nn.Linear):
    """For a board of 2x2."""

    def __init__(self):
        super().__init__(79, 81)

    def forward(self, observations, masks):
        outputs = super().forward(observations)
        return outputs[:, 1:], outputs[:, 0].tanh()


def test_the_stored_run_of_a_users_model_loads_and_goes_on(tmp_path):
    run = shutil.copytree(STORED / "own-model", tmp_path / "run")
    stored = safetensors.torch.load_file(run / "bot.safetensors")
    assert torch.equal(boxilies.load_weights(TinyModel(), run).weight, stored["weight"])
    model, rows = TinyModel(), []
    optimizer = torch.optim.AdamW(model.parameters())
    boxilies.train(
        model=model, optimizer=optimizer, out=run, resume=True, iterations=4, progress=rows.append
    )
    assert [row["iteration"] for row in rows] == [4]
    assert optimizer.state[model.weight]["step"] == rows[0]["steps"]


def wrapped_model():
    """Version 1 stored no tensor like `never`, and `count` in float32."""
    model = TinyModel()
    model.register_buffer("never", torch.tensor(-torch.inf))
    model.register_buffer("count", torch.tensor(7))
    return torch.nn.DataParallel(model)


@pytest.mark.parametrize(
    "folder", [STORED / "wrapped-model", VERSION_2 / "own-model"], ids=["1", "2"]
)
@pytest.mark.parametrize("unwrap", [False, True])
def test_the_stored_run_of_a_wrapped_model_loads_and_goes_on(tmp_path, folder, unwrap):
    run = shutil.copytree(folder, tmp_path / "run")
    stored = safetensors.torch.load_file(run / "bot.safetensors")
    wrapped, rows = wrapped_model(), []
    own = wrapped.module
    own.count += 1
    model = boxilies.load_weights(own if unwrap else wrapped, run)
    assert torch.equal(own.weight, stored.get("weight", stored.get("module.weight")))
    assert (own.count, own.count.dtype, own.never) == (7, torch.int64, -torch.inf)
    optimizer = torch.optim.AdamW(model.parameters())
    boxilies.train(
        model=model, optimizer=optimizer, out=run, resume=True, iterations=4, progress=rows.append
    )
    assert optimizer.state[own.weight]["step"] == rows[0]["steps"] > 0


def test_the_stored_sweep_goes_on_and_its_runs_may_hold_an_idle_key(cli, tmp_path):
    sweep = shutil.copytree(STORED / "sweep", tmp_path / "sweep")
    run = sweep / "simulations-4_seed-0"
    before = (run / "bot.safetensors").read_bytes()
    settings = {"game": {"board": "2x2"}, "iterations": 3, "games_per_iteration": 16}
    settings |= {"batch_size": 16, "width": 8, "layers": 0, "checkpoints": 1, "replay_size": 32}
    summary = boxilies.sweep(settings, out=sweep, vary={"simulations": [4, 6]}, seeds=1)
    assert summary["finished"]
    assert (run / "bot.safetensors").read_bytes() == before
    # The new run has the defaults of its time, so the two can be compared.
    assert "symmetric: false" in (sweep / "simulations-6_seed-0" / "config.yaml").read_text()
    assert (sweep / "report.html.aside").read_bytes() == (STORED / "sweep/report.html").read_bytes()

    note = "'c_puct' would have no effect"
    assert note in cli("train", run / "config.yaml", "--out", tmp_path / "copy").stderr
    assert note in cli("train", "--resume", "--out", run, "--set", "iterations=4").stderr


@pytest.mark.parametrize("name", ["run", "symmetric"])
def test_the_stored_run_of_version_2_goes_on(cli, tmp_path, name):
    run = shutil.copytree(VERSION_2 / name, tmp_path / "run")
    done = cli("train", "--resume", "--out", run, "--set", "iterations=4")
    assert done.stderr == "note: iterations changes from 3 to 4\n"
    *_, last, new = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    assert new["steps"] > last["steps"] > 0


def test_pickled_players_open_with_options_that_have_no_effect():
    player, envs, state, move = pickle.loads((STORED / "idle-options.pickle").read_bytes())
    assert player.move(state, seed=0) == move
    assert envs.step(envs.sample_actions())[0].shape == (2, state.game.observation_size)
    assert envs.seat == "second"


def test_pickles_of_version_2_go_on_as_they_did():
    player, envs, state, move, observations = pickle.loads(
        (VERSION_2 / "objects.pickle").read_bytes()
    )
    assert player.move(state) == move
    np.testing.assert_array_equal(envs.step(envs.sample_actions())[0], observations)


def test_a_set_of_games_draws_the_games_that_it_drew_and_its_environment_goes_on():
    games, drawn, envs, observations = pickle.loads((VERSION_2 / "sets.pickle").read_bytes())
    assert [games.draw(seed) for seed in range(len(drawn))] == drawn
    for wanted in observations:
        np.testing.assert_array_equal(envs.step(envs.sample_actions())[0], wanted)


def test_the_stored_run_on_a_list_goes_on(cli, tmp_path):
    run = shutil.copytree(VERSION_2 / "run-of-list", tmp_path / "run")
    done = cli("train", "--resume", "--out", run, "--set", "iterations=4")
    assert done.stderr == "note: iterations changes from 3 to 4\n"


def test_a_pickle_of_a_newer_version_is_refused():
    for made in (boxilies.Player("greedy"), boxilies.VectorEnv("standard", num_envs=1)):
        newer = made.__getstate__()
        newer["format_version"] += 1
        with pytest.raises(ValueError, match="a newer release may open it"):
            made.__setstate__(newer)


def test_the_first_releases_pickles_go_on_as_they_did():
    saved = pickle.loads((STORED / "objects.pickle").read_bytes())
    assert [saved[name].move(saved["state"]) for name in ("bot", "player")] == saved["moves"]
    assert list(saved["bot"].to_torch().state_dict()) == saved["parameters"]
    for name, observations in saved["observations"].items():
        envs = saved[name]
        for wanted in observations:
            np.testing.assert_array_equal(envs.step(envs.sample_actions())[0], wanted)
