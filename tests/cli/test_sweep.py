"""`sweep`: its runs, its summary, its report, and going on after a kill."""

import json
import subprocess

import pytest

import boxilies

SMALL = ["smoke", "--game", "ring", "--set", "iterations=12", "--set", "games_per_iteration=128"]
# The second changes only the rounding, and the third learns nothing.
VARY = ["--vary", "learning_rate=0.01, 0.0100001,1e-9", "--seeds", "3"]


@pytest.fixture(scope="module")
def swept(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    return folder, json.loads(cli("sweep", *SMALL, *VARY, "--out", folder, "--json").stdout)


def bots_in(folder):
    return {path.parent.name: path.read_bytes() for path in folder.glob("*/bot.safetensors")}


def test_it_tells_a_difference_from_noise(swept):
    folder, summary = swept
    assert summary == json.loads((folder / "summary.json").read_text())
    first, twin, idle = summary["settings"]
    assert [each["verdict"] for each in summary["settings"]] == [
        "the baseline",
        "within noise",
        "weaker",
    ]
    assert first["lead"]["value"] == pytest.approx(sum(run["lead"] for run in first["runs"]) / 3)
    assert first["lead"]["low"] < first["lead"]["value"] < first["lead"]["high"]
    assert idle["differences"]["lead"]["high"] < 0 < twin["differences"]["lead"]["high"]
    assert first["cpu_seconds"]["value"] > 0


def test_a_run_is_the_one_that_train_makes(cli, swept, tmp_path):
    cli("train", *SMALL, "--set", "learning_rate=0.01", "--seed", 2, "--out", tmp_path)
    bots = bots_in(swept[0])
    assert len(set(bots.values())) == 9
    assert bots["learning_rate-0.01_seed-2"] == (tmp_path / "bot.safetensors").read_bytes()


def test_a_killed_sweep_repeats_no_finished_run(cli, program, swept, tmp_path):
    command = ["sweep", *SMALL, *VARY, "--out", tmp_path]
    with subprocess.Popen([program, *command], stdout=subprocess.PIPE, text=True) as sweep:
        assert any(line.startswith("3 of 9") for line in sweep.stdout)
        sweep.kill()
    ended = [path.parent for path in tmp_path.glob("*/final.json")]
    times = {path: path.stat().st_mtime_ns for run in ended for path in run.rglob("*")}
    assert 3 <= len(ended) < 9
    assert f"{9 - len(ended)} of 9 runs to go" in cli(*command).stdout
    assert {path: path.stat().st_mtime_ns for path in times} == times
    assert bots_in(tmp_path) == bots_in(swept[0])
    assert (
        "simulations would change from 16 to 8"
        in cli(*command, "--set", "simulations=8", status=2).stderr
    )


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        (["widht=16,32"], "did you mean 'width'"),
        (["width=16,wide"], "'wide'"),
        (["batch_size=64,100000"], "replay_size"),
        (["width"], "key=a,b"),
        (["width="], "no values"),
        (["width=16", "Width=32"], "twice"),
        (["learning_rate=0.01,1e-2"], "same setting"),
        (["seed=1,2"], "--seeds"),
    ],
)
def test_a_bad_variation_is_refused_before_any_run_starts(cli, tmp_path, vary, cause):
    words = [word for each in vary for word in ("--vary", each)]
    assert cause in cli("sweep", *SMALL, *words, "--out", tmp_path / "out", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_somebody_elses_files_are_not_replaced(cli, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "no sweep wrote this" in cli("sweep", *SMALL, "--out", tmp_path, status=2).stderr
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_run_that_fails_is_reported_and_the_others_go_on(tmp_path):
    game = tmp_path / "<b>a game.yaml"
    game.write_text("board: 2x2")
    summary = boxilies.sweep(
        "smoke",
        vary={"learning_rate": [1e9, 0.01], "game": [game]},
        seeds=1,
        out=tmp_path / "out",
        iterations=20,
        games_per_iteration=128,
    )
    failed, sound = summary["settings"]
    assert "diverged" in failed["runs"][0]["error"]
    assert (summary["finished"], sound["verdict"], sound["lead"]["low"]) == (
        False,
        "too few seeds to tell",
        None,
    )
    assert "&#60;b&#62;a game" in (tmp_path / "out/report.html").read_text()
