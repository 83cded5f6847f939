"""The built-in bot, and runs that draw their games or start from it."""

import itertools
import json
import pickle

import gymnasium
import pytest

import boxilies

SHORT = [
    f"--set={setting}" for setting in ("iterations=3", "games_per_iteration=64", "checkpoints=1")
]


def test_master_is_small_and_beats_alphabeta_without_a_solver(cli, root):
    assert (root / "configs/bots/master.safetensors").stat().st_size < 1_000_000
    players = "master,endgame=0,simulations=16", "alphabeta:2000"
    done = cli("eval", *players, "--game", "five-by-five", "--games", 20, "--json")
    assert json.loads(done.stdout)["matches"][0]["score"]["low"] > 0.5


def test_its_endgame_is_exact_unless_that_is_turned_off(cli):
    assert "the solver" in cli("eval", "master", "--positions", 9).stdout
    assert "master has the solver" in cli("eval", "master", "easy", "--games", 2).stdout
    assert "the solver" not in cli("eval", "master,endgame=0", "--positions", 9).stdout


@pytest.mark.parametrize("name", ["master", "random", "easy", "alphabeta", "rollout:9"])
def test_a_path_wins_over_a_name(cli, tmp_path, name):
    (tmp_path / name).mkdir()
    assert "has no bot" in cli("move", name, cwd=tmp_path, status=2).stderr


def test_a_path_never_stands_in_for_a_player_that_nobody_named(cli, tmp_path, monkeypatch):
    saved = pickle.dumps(boxilies.Player("greedy"))
    for name in ("random", "greedy", "medium", "hard"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path)
    assert "rollout:400" in cli("train", "smoke", "--set", "iterations=2").stdout
    assert "medium" in cli("play", stdin="quit\n").stdout
    for env in (gymnasium.make("Boxilies-v0"), gymnasium.make_vec("Boxilies-v0", 2)):
        assert env.reset(seed=0)[0].any()
    player = pickle.loads(saved)
    assert len({player.move(player.game.new_state(), seed=seed) for seed in range(9)}) > 1


@pytest.mark.parametrize(
    ("arguments", "architecture"),
    [
        (["--game", "five-by-five"], "mlp"),
        (["--game", "any"], "conv"),
        (["--init", "master", "--set", "width=auto"], "conv"),
    ],
)
def test_a_presets_architecture_gives_way_only_where_it_must(
    cli, tmp_path, arguments, architecture
):
    cli("train", "smoke", *arguments, "--set", "time_limit=0.001", "--out", tmp_path)
    assert f"architecture: {architecture}" in (tmp_path / "config.yaml").read_text()


def test_a_start_from_another_architecture_names_that_cause(cli, tmp_path):
    done = cli("train", "--init", "master", "--set", "architecture=mlp", cwd=tmp_path, status=2)
    assert "the bot to start from has architecture conv" in done.stderr


def test_it_plays_the_game_of_its_opponent(cli, root):
    stored = root / "tests/data/stored/version-1/bot.safetensors"
    match = boxilies.play_match("master", stored, games=2)
    done = cli("eval", "master", stored, "--games", 2, "--json")
    assert json.loads(done.stdout)["matches"][0]["games"] == match["games"] == 2


def test_a_run_starts_from_it_and_its_bot_still_plays_any_game(cli, tmp_path):
    cli("train", "--game", "four-by-four", "--init", "master", "--out", tmp_path, *SHORT)
    first = json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[0])
    assert first["lead"] > 0
    assert boxilies.Bot.load(tmp_path).game == boxilies.Game.load("four-by-four")
    assert "@" in cli("move", tmp_path, "--game", "five-by-five").stdout
    cli("train", "--resume", "--out", tmp_path, "--init", "master", "--set", "iterations=4")


def test_the_report_grades_several_sizes(cli, tmp_path):
    cli(
        "train",
        "any-board",
        "--set",
        "max_side=5",
        "--out",
        tmp_path,
        *SHORT,
        "--set=batch_size=256",
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [side for side in range(1, 9) if f"Mean margin on {side}\u00d7{side}" in page] == [
        3,
        4,
        5,
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["min_side=6", "max_side=5"], "min_side (6) is above max_side (5)"),
        (["standard_stones=0", "official_stones=0", "free_stones=0"], "no stones are allowed"),
        (["architecture=mlp"], "mlp plays only one game"),
        (["game=ring", "max_side=4"], "needs `game: any`"),
        (["game=ring", "td_lambda=0.5", "architecture=mlp"], "td_lambda must be 1"),
        (["width=2000"], "at most 1024"),
    ],
)
def test_a_run_that_cannot_be_is_refused(cli, tmp_path, settings, cause):
    options = [f"--set={setting}" for setting in settings]
    assert cause in cli("train", "any-board", "--out", tmp_path / "a", *options, status=2).stderr
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize(
    ("arguments", "architecture"),
    [
        (["--game", "ring"], "mlp"),
        (["--game", "five-by-five"], "conv"),
        (["--game", "five-by-five", "--set", "width=20"], "conv"),
        (["--game", "five-by-five", "--set", "architecture=mlp"], "mlp"),
    ],
)
def test_the_architecture_suits_the_game_and_settings_survive_a_resume(
    cli, tmp_path, arguments, architecture
):
    plain = "--set=td_lambda=1", "--set=short_openings=0", "--set=time_limit=0.001"
    cli("train", *arguments, *plain, "--out", tmp_path)
    config = (tmp_path / "config.yaml").read_text()
    assert ("architecture: conv" in config) == (architecture == "conv")
    cli("train", "--resume", "--out", tmp_path, "--set", "time_limit=0.002")
    assert (tmp_path / "config.yaml").read_text() == config.replace("0.001", "0.002", 1)
    assert "td_lambda: 0." not in config


@pytest.mark.parametrize(("side", "games"), [(3, 600), (5, 60), (8, 16)])
def test_each_level_beats_the_one_below_on_every_board(cli, tmp_path, side, games):
    stones = [[1, 0, 0, 0], [1, 0, 1, 0], [2, 1, 0, 0], [1, 1, 1, 1], [2, 1, 1, 1]] * (
        side**2 // 10 + 1
    )
    (tmp_path / "game.yaml").write_text(f"board: {side}x{side}\nstones: {stones}\n")
    # Only beyond the solver do they consult a bot.
    search = ",simulations=8" if side > 3 else ""
    ladder = ["random", "easy", f"medium{search}", f"hard{search}"]
    for below, above in itertools.pairwise(ladder):
        asked = ["eval", above, below, "--game", tmp_path / "game.yaml", "--games", games, "--json"]
        assert json.loads(cli(*asked).stdout)["matches"][0]["score"]["low"] > 0.5, above
