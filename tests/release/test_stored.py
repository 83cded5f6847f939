"""Files that version 1 of the formats wrote. Every later release must go on reading them."""

import json
import shutil
from pathlib import Path

import pytest
import safetensors.torch
import torch

import boxilies

STORED = Path(__file__).parents[1] / "data" / "stored" / "version-1"


def test_the_stored_bot_gives_the_answers_that_it_gave(cli):
    answers = [json.loads(line) for line in (STORED / "answers.jsonl").read_text().splitlines()]
    positions = "".join(answer["moves"] + "\n" for answer in answers)
    bot = STORED / "bot.safetensors"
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
