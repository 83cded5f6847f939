"""Ordinary input is read, at a cost that follows what was asked."""

import json
import os
import shutil
import subprocess

import gymnasium
import pytest

import boxilies


@pytest.fixture(scope="module")
def records(cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    cli("eval", "easy", "hard", "--games", 4, "--game", "{board: 3x2}", "--records", path)
    return path.read_bytes()


def test_records_that_a_kill_cut_short_give_the_whole_games(cli, records, tmp_path, caplog):
    path = tmp_path / "games.jsonl"
    for cut in range(2, len(records.splitlines()[-1]) + 1, 7):
        path.write_bytes(records[:-cut])
        assert len(boxilies.load_records(path)) == 3
    assert "games.jsonl:4: this last record is cut short" in caplog.text
    done = cli("review", path, "--json")
    assert len(done.stdout.splitlines()) == 3
    assert "games.jsonl:4: this last record is cut short" in done.stderr

    for damaged in (records[:-20] + b"\n" + records, records[:-2] + b",}\n"):
        path.write_bytes(damaged)
        assert ":4: this record is not valid JSON" in cli("review", path, status=2).stderr


def test_one_game_is_reviewed_without_reading_on(program, records, tmp_path):
    os.mkfifo(tmp_path / "games")
    command = [program, "review", tmp_path / "games", "--number", "2", "--json"]
    # Its input never ends.
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as review,
        open(tmp_path / "games", "wb") as games,
    ):
        games.write(records)
        games.flush()
        reviewed = json.loads(review.communicate(timeout=30)[0])
    assert reviewed["text"] == json.loads(records.splitlines()[1])["moves"]


def test_a_resume_leaves_the_rows_and_events_that_are_there_as_they_are(cli, smoke_run, tmp_path):
    run = shutil.copytree(smoke_run, tmp_path / "run")
    before = (run / "metrics.jsonl").stat().st_ino
    cli("train", "--resume", "--out", run, "--set", "iterations=31")
    assert (run / "metrics.jsonl").stat().st_ino == before
    old, new = sorted(run.glob("events.*"))
    assert new.stat().st_size < old.stat().st_size / 5


def test_a_sweep_varies_games_as_they_are_given(cli, tmp_path):
    tiny = {"iterations": 3, "games_per_iteration": 64, "batch_size": 32, "seeds": 1}
    games = [{"board": "3x2"}, boxilies.Game.load({"board": "2x2", "rotation": "half"})]
    summary = boxilies.sweep("smoke", out=tmp_path / "a", vary={"game": games}, **tiny)
    folders = [tmp_path / "a" / each["runs"][0]["folder"] for each in summary["settings"]]
    assert [boxilies.Bot.load(each).game for each in folders] == [*map(boxilies.Game.load, games)]

    vary = "--vary", "game={board: 3x2, rotation: none},ring", "--set", "iterations=4"
    done = cli("sweep", "smoke", *vary, "--seeds", 1, "--out", tmp_path / "b", "--json")
    assert len(json.loads(done.stdout)["settings"]) == 2


def game_of(card):
    return boxilies.Game.load({"board": "1x1", "stone_rule": "free", "stones": [card]})


@pytest.mark.parametrize(
    "card",
    [
        {"top": 3, "right": 1, "bottom": "A", "left": 2},
        {"West": 2, "South": 10, "East": 1, "North": 3, "name": ""},
        {"arrows": {"top": 3, "right": 1, "bottom": 10, "left": 2}},
    ],
)
def test_a_card_may_name_its_sides(card):
    assert game_of(card) == game_of([3, 1, 10, 2])


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ({"top": 3, "right": 1, "bottom": 5}, "no `west` or `left`"),
        ({"top": 3, "north": 3, "right": 1, "bottom": 5, "left": 2}, "are one side"),
        ({"top": 3, "arrows": [3, 1, 5, 2]}, "both `arrows` and sides"),
        ({"top": 16, "right": 1, "bottom": 5, "left": 2}, "'top' must be"),
    ],
)
def test_a_card_that_could_be_misread_is_refused(card, cause):
    with pytest.raises(ValueError, match=cause):
        game_of(card)


def test_half_a_surrogate_pair_is_refused_by_its_key(tmp_path):
    state = boxilies.Game.load().new_state()
    for call, key in [
        (lambda: game_of({"name": "\ud83d", "arrows": [1, 0, 0, 0]}), "'name'"),
        (lambda: boxilies.train(search="\ud83d", out=tmp_path), "'search'"),
        (lambda: boxilies.sweep(vary={"search": ["\ud83d"]}, out=tmp_path), "'search'"),
        (lambda: state.game.new_state("\ud83d"), "moves"),
        (lambda: state.play("\ud83d"), "a move"),
    ]:
        with pytest.raises(ValueError, match=f"{key}]? holds half a surrogate pair"):
            call()
    joined = game_of({"name": "\ud83d\udc09", "arrows": [1, 0, 0, 0]})
    assert joined.new_state().hands[0][0].name == "\N{DRAGON}"


@pytest.mark.parametrize("kind", ["pettingzoo", "gymnasium"])
def test_the_human_mode_draws_each_position(capsys, kind):
    if kind == "pettingzoo":
        env = boxilies.pettingzoo_env(render_mode="human")
    else:
        env = gymnasium.make("Boxilies-v0", render_mode="human").unwrapped
    env.reset(seed=0)
    assert capsys.readouterr().out == f"{env.game_state}\n"
    env.step(env.game_state.legal_actions()[0])
    assert env.render() is None
    assert capsys.readouterr().out == f"{env.game_state}\n" * 2
