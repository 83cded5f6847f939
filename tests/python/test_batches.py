"""The data that comes out of self-play and of a run."""

import pickle

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

import boxilies
from small_models import GAME, TINY, rows_of, seeded


@pytest.fixture(scope="module")
def samples():
    return boxilies.self_play("master", games=12, simulations=8, seed=0)


def assert_follows_the_rules(batch, game):
    is_set = isinstance(game, boxilies.Games)
    observations, masks = boxilies.observe(batch.states, game)
    assert np.array_equal(observations, batch.observations)
    assert np.array_equal(masks, batch.masks)
    assert np.isnan(batch.action_values[~masks]).all()
    for episode in np.unique(batch.episode):
        rows = batch[batch.episode == episode]
        state = rows.states[0]
        for row, searched in zip(map(rows.__getitem__, range(len(rows))), rows.states, strict=True):
            assert searched == state
            assert row.ply == state.ply
            state = state.play(game.from_frame(state, row.action) if is_set else row.action)
        assert state.is_over
        last = state.observation(games=game if is_set else None)
        owners = last[game.observation_layout["mine"]] - last[game.observation_layout["theirs"]]
        signs = np.where((state.ply - rows.ply) % 2 == 0, 1, -1)
        assert np.array_equal(rows.ownership, signs[:, None] * owners)
        assert np.array_equal(rows.margin, signs * boxilies.solve(state).margin)


@pytest.mark.parametrize("game", ["standard", "ring", "any-stones", boxilies.Games(max_side=4)])
def test_a_batch_of_self_play_follows_the_rules(game):
    game = boxilies.Game.load(game) if isinstance(game, str) else game
    assert_follows_the_rules(boxilies.self_play("master", game, games=12, seed=0), game)


def test_a_search_values_the_moves_that_it_visited(samples):
    visited = ~np.isnan(samples.action_values)
    assert 1 < visited.sum(1).max() <= 8
    assert np.abs(samples.action_values[visited]).max() <= 1
    last = samples[samples.ply == 8]
    assert np.array_equal(last.action_values[np.arange(len(last)), last.action], last.value)


def test_samples_unpack_into_five_and_pickle(samples):
    observations, *_, margin = unpacked = [*samples]
    assert len(unpacked) == 5
    assert observations is samples.observations
    assert margin is samples.margin
    copy = pickle.loads(pickle.dumps(samples))
    assert copy.states == samples.states
    assert np.array_equal(copy.ownership, samples.ownership)


def test_a_batch_goes_into_a_data_loader_and_the_default_loss(samples):
    parts = [*DataLoader(samples, batch_size=16)]
    assert np.array_equal(torch.cat([part.action for part in parts]), samples.action)
    model = seeded()
    loss = boxilies.default_loss(model(parts[0].observations.float(), parts[0].masks), parts[0])
    assert loss.requires_grad
    assert loss.isfinite()


def test_self_play_takes_every_setting_of_self_play(samples):
    def played(**settings):
        return boxilies.self_play("master", games=40, simulations=8, seed=0, **settings)

    assert np.array_equal(samples.value_target, samples.value)
    blended = played(td_lambda=0.5)
    assert not np.array_equal(blended.value_target, blended.value)
    assert len(played(random_openings=0)) == 40 * 9
    assert len(played(short_openings=1)) >= 40 * 6 > len(played())


@pytest.mark.parametrize("settings", [{}, {"game": "any", "max_side": 3}])
def test_a_runs_replay_comes_out(settings, tmp_path):
    run = boxilies.train(TINY | settings, out=tmp_path)
    batch = boxilies.load_replay(run)
    assert len(batch) == rows_of(run)[-1]["positions"]
    assert np.array_equal(np.unique(batch.episode), np.arange(6 * 48))
    assert_follows_the_rules(batch, boxilies.Games(max_side=3) if settings else GAME)
    assert np.array_equal(boxilies.load_replay(run, newest=5).action, batch.action[-5:])


def test_an_older_runs_replay_says_what_it_lacks(root):
    batch = boxilies.load_replay(root / "tests/data/stored/version-2/run-of-list")
    assert np.allclose(batch.policy.sum(1), 1, atol=1e-3)
    assert (batch.action == -1).all()
    assert np.isnan(batch.search_value).all()


def test_a_folder_without_a_checkpoint_has_no_replay(tmp_path):
    with pytest.raises(ValueError, match="checkpoint"):
        boxilies.load_replay(tmp_path)


@pytest.mark.parametrize(
    "game", ["standard", "ring", "any-stones", boxilies.Games(max_side=3), ["ring", "standard"]]
)
def test_an_observation_turns_back_into_a_state_with_the_same_future(game):
    load = {str: boxilies.Game.load, list: boxilies.Games}.get(type(game), lambda same: same)
    game = load(game)
    batch = boxilies.self_play("master", game, games=10, simulations=2, seed=1)
    states = game.state_of(batch.observations)
    assert len(states) == len(batch) > 10
    for state, original, seen in zip(states, batch.states, batch.observations, strict=True):
        in_frame = isinstance(game, boxilies.Games)
        again = boxilies.observe([state], game)[0][0] if in_frame else state.observation()
        assert np.array_equal(again, seen)
        assert boxilies.solve(state).margin == boxilies.solve(original).margin


def test_what_is_no_observation_is_refused():
    observation = GAME.new_state("4@b2").observation()
    with pytest.raises(ValueError, match="entries"):
        GAME.state_of(observation[:-1])
    observation[GAME.observation_layout["mine"]] = 1
    with pytest.raises(ValueError, match="observation"):
        GAME.state_of(observation)
