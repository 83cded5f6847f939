"""boxilies.VectorEnv, against State and against Gymnasium's own vector environment."""

import gc
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from boxilies import BoxiliesEnv, Game, VectorEnv


def trace(env, steps):
    return [env.step(env.sample_actions()) for _ in range(steps)]


@pytest.mark.parametrize("size", [1, 255, 256, 4097])
def test_every_batch_size_follows_the_rules(size):
    env = VectorEnv("any-stones", size, threads=2, reward="margin")
    env.reset(seed=0)
    watched = sorted({0, size // 2, size - 1})
    states = [env.game_states()[index] for index in watched]
    for _ in range(env.game.length):
        actions = env.sample_actions()
        observations, rewards, terminated, truncated, info = env.step(actions)
        states = [state.play(actions[index]) for state, index in zip(states, watched, strict=True)]
        for state, index in zip(states, watched, strict=True):
            assert np.array_equal(observations[index], state.observation())
            assert np.array_equal(info["action_mask"][index], state.action_mask())
            assert rewards[index] == (-state.margin if state.is_over else 0)
        assert np.array_equal(env.action_masks(), info["action_mask"])
        assert observations in env.observation_space
    assert terminated.all()
    assert not truncated.any()


def assert_same_info(ours, theirs):
    """Where a key's mask is false, its value is only a filler."""
    assert ours.keys() == theirs.keys()
    for key in (key for key in ours if not key.startswith("_")):
        present = theirs[f"_{key}"]
        assert np.array_equal(ours[f"_{key}"], present), key
        if key == "final_info":
            assert_same_info(ours[key], theirs[key])
        else:
            assert np.array_equal(list(ours[key][present]), list(theirs[key][present])), key


@pytest.mark.parametrize("opponent", [None, "greedy"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_traces_equal_those_of_sync_vector_env(mode, opponent):
    size = 5
    ours = VectorEnv("any-stones", size, opponent=opponent, autoreset_mode=mode)
    theirs = SyncVectorEnv(
        [lambda: BoxiliesEnv("any-stones", opponent)] * size, autoreset_mode=mode
    )

    def assert_same(call):
        *arrays, info = call(ours)
        *expected, expected_info = call(theirs)
        assert all(map(np.array_equal, arrays, expected))
        assert_same_info(info, expected_info)
        return arrays

    assert_same(lambda env: env.reset(seed=7))
    random = np.random.default_rng(0)
    endings = 0
    for _ in range(60):
        # Some actions are masked, so the games end at different times.
        wild = random.integers(ours.game.action_count, size=size)
        actions = np.where(random.random(size) < 0.1, wild, ours.sample_actions())
        ended = assert_same(lambda env, actions=actions: env.step(actions))[2]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            assert_same(lambda env, ended=ended: env.reset(options={"reset_mask": ended}))
    assert endings > 5 * size


def test_kept_arrays_neither_change_nor_dangle():
    env = VectorEnv("standard", 300, autoreset_mode="same_step")
    kept = [env.reset(seed=0)]
    copies = [pickle.loads(pickle.dumps(kept[0]))]
    for _ in range(12):
        kept.append((*env.step(env.sample_actions()), env.action_masks()))
        copies.append(pickle.loads(pickle.dumps(kept[-1])))
    del env
    gc.collect()
    other = VectorEnv("fixed", 300)
    other.reset(seed=1)
    trace(other, 3)
    assert data_equivalence(kept, copies, exact=True)


def test_without_copies_the_buffers_are_reused_and_outlive_the_environment():
    fresh, reusing = VectorEnv(num_envs=70), VectorEnv(num_envs=70, copy=False)
    fresh.reset(seed=0)
    first, _ = reusing.reset(seed=0)
    for _ in range(11):
        expected = trace(fresh, 1)
        assert data_equivalence(trace(reusing, 1), expected, exact=True)
        assert np.array_equal(reusing.action_masks(), fresh.action_masks())
    del reusing
    gc.collect()
    assert np.array_equal(first, expected[0][0])


@pytest.mark.parametrize(
    ("actions", "error", "cause"),
    [
        ([0, 1], ValueError, r"shape \(3,\)"),
        (0, ValueError, r"shape \(3,\)"),
        (np.zeros((3, 1), int), ValueError, r"shape \(3,\)"),
        ([0, 1, 180], ValueError, "game 2"),
        ([0, -1, 2], ValueError, "game 1"),
        (np.array([0, 2**32, 0]), ValueError, "game 1"),
        ([0, 2**70, 0], ValueError, "game 1"),
        (np.zeros(3), TypeError, "game 0"),
        (np.zeros(3, bool), TypeError, "game 0"),
        ([0, 1.5, 2], TypeError, "game 1"),
        ([0, 1, None], TypeError, "game 2"),
        ([0, "1@a1", 2], TypeError, "game 1"),
        ([0, [1, 2], 2], TypeError, "game 1"),
        ([0, 1, 54], ValueError, "game 2.*not legal"),
    ],
)
def test_bad_actions_are_refused_and_no_game_moves(actions, error, cause):
    env = VectorEnv(num_envs=3, illegal_action="raise")
    env.reset(seed=0)
    before = env.save_state()
    with pytest.raises(error, match=cause):
        env.step(actions)
    assert env.save_state() == before


@pytest.mark.parametrize("kind", [np.uint8, np.int32, np.int64, ">i4"])
def test_actions_may_be_any_integers_in_any_layout(kind):
    env = VectorEnv(num_envs=3)
    env.reset(seed=0)
    env.step(np.arange(6).astype(kind)[::2])
    assert env.game_states() == [env.game.new_state().play(action) for action in (0, 2, 4)]


@pytest.mark.parametrize("copy", [True, False])
def test_nothing_works_before_a_reset(copy):
    env = VectorEnv(num_envs=2, copy=copy)
    for call in (lambda: env.step([0, 0]), env.sample_actions, env.action_masks, env.game_states):
        with pytest.raises(ValueError, match="reset"):
            call()
    with pytest.raises(ValueError, match="first reset"):
        env.reset(options={"reset_mask": np.array([True, False])})


@pytest.mark.parametrize(
    "options",
    [
        {"num_envs": 0},
        {"threads": 0},
        {"reward": "score"},
        {"seat": "third"},
        {"autoreset_mode": "never"},
        {"render_mode": "window"},
        {"opponent": "gredy"},
    ],
    ids=str,
)
def test_bad_options_are_refused_by_name(options):
    [(name, value)] = options.items()
    with pytest.raises(ValueError, match=f"{name}|{value}"):
        VectorEnv(**options)


def test_a_masked_action_loses_that_game_alone():
    env = VectorEnv(num_envs=2, reward="margin")
    env.reset(seed=0)
    _, rewards, terminated, _, info = env.step([0, 54])
    assert rewards.tolist() == [0, -9]
    assert terminated.tolist() == info["illegal_action"].tolist() == [False, True]
    assert env.action_masks().any(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("opponent", [None, "random", "rollout:4"])
def test_saving_and_pickling_go_on_alike(opponent):
    env = VectorEnv("any-stones", 70, opponent=opponent, threads=2)
    env.reset(seed=3)
    observations = trace(env, 3)[-1][0]
    saved, twin = env.save_state(), pickle.loads(pickle.dumps(env))
    expected = trace(env, 12)
    assert np.array_equal(env.restore_state(saved)[0], observations)
    assert data_equivalence(trace(env, 12), expected, exact=True)
    assert data_equivalence(trace(twin, 12), expected, exact=True)


def test_a_state_of_another_environment_is_refused():
    env, other = VectorEnv(num_envs=2), VectorEnv("fixed", 2)
    env.reset(seed=0)
    other.reset(seed=0)
    saved = env.save_state()
    for wrong in (other.save_state(), saved[:-1], b""):
        with pytest.raises(ValueError, match="saved"):
            env.restore_state(wrong)
    with pytest.raises(ValueError, match="state 1 belongs to another game"):
        env.reset(options={"states": [env.game.new_state(), other.game.new_state()]})
    assert env.save_state() == saved


def test_games_start_from_given_positions():
    states = [Game.load().new_state(moves) for moves in ("1@a1", "2@b2 3@c3")]
    env = VectorEnv(num_envs=2)
    observations, _ = env.reset(options={"states": states})
    assert env.game_states() == states
    assert np.array_equal(observations, [state.observation() for state in states])


def test_make_vec_is_native_and_takes_gymnasiums_wrappers():
    native = gymnasium.make_vec("Boxilies-v0", num_envs=256, opponent="greedy")
    assert isinstance(native, VectorEnv)
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(native)
    env.reset(seed=0)
    infos = [env.step(native.sample_actions())[-1] for _ in range(5)]
    returns = [info["episode"]["r"][info["_episode"]] for info in infos if "episode" in info]
    assert [len(ended) > 90 for ended in returns] == [True, True]  # One for each seat.
    assert np.concatenate(returns).mean() < -0.3


@pytest.mark.parametrize("game", ["standard", "five-by-five", {"board": "2x1"}, "any-stones"])
def test_packed_observations_unpack_to_the_plain_ones(game):
    options = {"num_envs": 150, "autoreset_mode": "same_step", "threads": 2}
    plain, packed = (VectorEnv(game, packed=flag, **options) for flag in (False, True))
    np.testing.assert_array_equal(packed.unpack(packed.reset(seed=1)[0]), plain.reset(seed=1)[0])
    for _ in range(26):
        actions = plain.sample_actions()
        (expected, *_, info), (actual, *_, own_info) = plain.step(actions), packed.step(actions)
        assert actual in packed.observation_space
        np.testing.assert_array_equal(packed.unpack(actual), expected)
        for row, final in zip(
            own_info.get("final_obs", []), info.get("final_obs", []), strict=True
        ):
            np.testing.assert_array_equal(packed.unpack(row), final)
    with pytest.raises(ValueError, match="uint8"):
        packed.unpack(expected)
