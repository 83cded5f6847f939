"""A run's opponents, and its teacher."""

import shutil

import numpy as np
import pytest

import boxilies
from small_models import GAME, TINY, bot_bytes, rows_of, seeded, stop_at


def first_legal(state):
    return state.legal_actions()[0]


def train(out, config="smoke", **arguments):
    return boxilies.train(config, out=out, **TINY | arguments)


def test_a_share_of_the_games_is_against_each_opponent_and_teaches_only_own_moves(tmp_path):
    settings = {"opponents": ["random", "careful"], "opponent_share": 0.5, "random_openings": 0}
    run = train(tmp_path, **settings, iterations=10)
    lengths = np.bincount(boxilies.load_replay(run).episode)
    assert set(lengths) == {4, 5, 9}
    assert np.mean(lengths < 9) == pytest.approx(0.5, abs=0.08)
    easy, hard = (
        np.mean([row[f"score_against_{name}"] for row in rows_of(run)])
        for name in settings["opponents"]
    )
    assert easy > hard + 0.2
    assert "careful" in (run / "report.html").read_text()


def test_opponents_give_the_same_bot_on_any_threads_and_after_a_stop(smoke_run, tmp_path):
    rival = shutil.copy(smoke_run / "bot.safetensors", tmp_path / "rival.safetensors")
    settings = {"opponents": ["past", "master,simulations=4", rival, "easy"], "opponent_share": 0.6}
    whole = train(tmp_path / "whole", **settings, threads=1)
    broken = train(tmp_path / "broken", **settings, threads=3, progress=stop_at(3))
    rival.unlink()  # The run has its own copy.
    boxilies.train(out=broken, resume=True)
    assert bot_bytes(broken) == bot_bytes(whole)


def test_any_player_is_an_opponent(smoke_run, tmp_path):
    opponents = [
        boxilies.Bot.load(smoke_run),
        boxilies.Player("master", simulations=0),
        boxilies.Player(seeded(), GAME, simulations=2),
        boxilies.BatchPolicy(lambda observations, masks: masks.argmax(1)),
        first_legal,
    ]
    run = train(tmp_path, opponents=opponents, opponent_share=1, iterations=2)
    assert sum(key.startswith("score_against_") for key in rows_of(run)[-1]) == 5


def test_code_is_given_again_to_resume(tmp_path):
    whole = train(tmp_path / "whole", opponents=[first_legal])
    broken = train(tmp_path / "broken", opponents=[first_legal], progress=stop_at(3))
    with pytest.raises(ValueError, match=r"'own:first_legal'.*no config runs code"):
        boxilies.train(out=broken, resume=True)
    boxilies.train(out=broken, resume=True, opponents=[first_legal])
    assert bot_bytes(broken) == bot_bytes(whole)


def test_a_config_file_starts_no_program(tmp_path):
    (tmp_path / "config.yaml").write_text(f"opponents: ['engine:touch {tmp_path}/ran']")
    with pytest.raises(ValueError, match="no config runs code"):
        train(tmp_path / "run", tmp_path / "config.yaml")
    assert not (tmp_path / "ran").exists()


def test_a_best_response_beats_its_target_more_than_self_play_does(tmp_path):
    def margin(name, **settings):
        run = boxilies.train("smoke", out=tmp_path / name, random_openings=0, **settings)
        bare = boxilies.Player(run, simulations=0)
        return boxilies.play_match(bare, first_legal, opening_plies=0)["margin"]["value"]

    assert margin("response", opponents=[first_legal], opponent_share=1) > margin("plain") + 1


@pytest.mark.parametrize("role", ["opponents", "teacher"])
def test_a_player_that_cannot_play_the_game_is_refused_at_once(role, smoke_run, tmp_path):
    with pytest.raises(ValueError, match=f"the {role.rstrip('s')} '.*run'"):
        train(tmp_path / "run", game="four-by-four", **{role: smoke_run})
    with pytest.raises(ValueError, match=r"(?s)not 1000000.*in the player"):
        train(tmp_path / "run", **{role: lambda state: 10**6})
    assert not (tmp_path / "run").exists()


def test_an_opponents_exception_leaves_a_run_that_resumes(tmp_path):
    rows = []

    def moody(state):
        if len(rows) == 3:
            raise KeyError("mine")
        return first_legal(state)

    with pytest.raises(KeyError, match="mine"):
        train(tmp_path, opponents=[moody], progress=rows.append)
    rows.append(None)
    assert len(rows_of(boxilies.train(out=tmp_path, resume=True, opponents=[moody]))) == 6


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"opponent_share": 0.5}, "there are no opponents"),
        ({"opponents": ["greedy"], "opponent_share": 0}, "opponent_share is 0"),
        ({"opponents": ["past,endgame=3"]}, "only option is simulations"),
        ({"teacher": "past"}, "own past"),
        ({"teacher": "greedy", "opponents": ["random"]}, "the teacher makes every move"),
        ({"teacher": "greedy", "simulations": 5}, "the teacher makes every move"),
    ],
)
def test_a_setting_without_effect_is_refused(settings, said, tmp_path):
    with pytest.raises(ValueError, match=said):
        train(tmp_path, **settings)


def test_a_conv_bot_learns_its_teachers_moves(tmp_path):
    run = boxilies.train(teacher="greedy", out=tmp_path, iterations=12, games_per_iteration=256)
    student = boxilies.Bot.load(run)
    assert "architecture: conv" in (run / "config.yaml").read_text()
    states = boxilies.self_play("master", games=30, simulations=2, seed=0).states

    def is_greedy(state):
        most = max(len(state.captures(action)) for action in state.legal_actions())
        return len(state.captures(student.move(state, simulations=0))) == most

    assert np.mean([*map(is_greedy, states)]) > 0.97


def test_a_model_over_a_set_teaches_a_bot_for_that_set(tmp_path):
    games = boxilies.Games(max_side=3)
    teacher = boxilies.Player(seeded(game=games), games, simulations=8)
    batch = boxilies.load_replay(train(tmp_path, "any-board", teacher=teacher, iterations=2))
    assert batch.observations.shape[1] == games.observation_size
    assert len({state.game for state in batch.states}) > 20
    assert (batch.policy > 0).sum(1).max() > 1
    assert np.isfinite(batch.search_value).all()
