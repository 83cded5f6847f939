"""Pools of opponents, openings, time limits, and the environment that Stable-Baselines3 takes."""

import copy
import pickle
import shutil
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from stable_baselines3.common.vec_env import DummyVecEnv

import boxilies
from boxilies import BatchPolicy, Player, VectorEnv


def lowest(state):
    return state.legal_actions()[0]


def highest(state):
    return state.legal_actions()[-1]


def opponents_in(envs):
    """For each game with the opponent in the first seat: those who would have made its moves."""
    found = []
    for state in envs.game_states():
        moves = state.moves.split()
        starts = [envs.game.new_state(" ".join(moves[:ply])) for ply in range(0, len(moves), 2)]
        found += [
            player
            for player in (lowest, highest)
            if [start.format_action(player(start)) for start in starts] == moves[::2]
        ]
    assert len(found) == envs.num_envs
    return found


def trace(envs, steps):
    return [envs.step(envs.sample_actions()) for _ in range(steps)]


def test_each_game_draws_one_opponent_and_keeps_it():
    envs = VectorEnv(num_envs=200, opponent=[lowest, highest, highest], seat="second", threads=2)
    envs.reset(seed=0)
    first = opponents_in(envs)
    assert 45 < Counter(first)[lowest] < 90
    trace(envs, 3)
    assert opponents_in(envs) == first
    trace(envs, 3)
    assert opponents_in(envs) != first


def test_a_new_opponent_plays_from_each_slots_next_game_also_in_a_copy():
    envs = VectorEnv(num_envs=4, opponent=lowest, seat="second", autoreset_mode="disabled")
    envs.reset(seed=0)
    envs.opponent = highest
    envs.reset(options={"reset_mask": np.array([True, False, True, False])})
    twin = pickle.loads(pickle.dumps(envs))
    assert data_equivalence(trace(envs, 3), trace(twin, 3))
    assert opponents_in(twin) == [highest, lowest] * 2
    twin.reset()
    assert opponents_in(twin) == [highest] * 4
    for bad, error in (
        ("nobody", ValueError),
        ([], ValueError),
        (None, ValueError),
        (3, TypeError),
    ):
        with pytest.raises(error):
            envs.opponent = bad
    assert repr(envs.opponent) == repr(Player(highest))


@pytest.mark.parametrize("opponent", [None, "greedy"])
def test_random_openings_vary_the_start_and_keep_the_seat(opponent):
    seat = "second" if opponent else "random"
    envs = VectorEnv(num_envs=300, opponent=opponent, seat=seat, random_openings=3)
    first = envs.reset(seed=0)[0]
    states = envs.game_states()
    assert {state.ply for state in states} == ({1, 3} if opponent else {0, 1, 2, 3})
    assert len(set(states)) > 150
    np.testing.assert_array_equal(envs.reset(seed=0)[0], first)
    with pytest.raises(ValueError, match="leave a move"):
        VectorEnv(opponent=opponent, random_openings=8 if opponent else 9)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("limit", [2, 5])
def test_a_step_limit_truncates_as_gymnasiums_own_vector_does(mode, limit):
    options = {"max_episode_steps": limit, "opponent": ["greedy", "random"], "dtype": "float32"}
    ours = gymnasium.make_vec("Boxilies-v0", 5, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec("Boxilies-v0", 5, "sync", {"autoreset_mode": mode}, **options)
    np.testing.assert_array_equal(ours.reset(seed=1)[0], theirs.reset(seed=1)[0], strict=True)
    truncations = 0
    for _ in range(20):
        actions = ours.sample_actions()
        ours.restore_state(ours.save_state())
        got, wanted = ours.step(actions), theirs.step(actions)
        assert data_equivalence(got[0], wanted[0])
        np.testing.assert_array_equal(got[1:4], wanted[1:4])
        np.testing.assert_array_equal(got[4]["action_mask"], wanted[4]["action_mask"])
        truncations += got[3].sum()
    assert truncations > 0


def test_episode_statistics_are_right_in_a_same_step_vector():
    envs = RecordEpisodeStatistics(
        VectorEnv(opponent="random", seat="first", autoreset_mode="same_step")
    )
    envs.reset(seed=0)
    for _ in range(20):
        envs.step(envs.unwrapped.sample_actions())
    assert list(envs.length_queue) == [5] * 4


def test_the_sb3_vector_steps_as_a_dummy_vector_does():
    ours = boxilies.sb3_vec_env("standard", num_envs=6, opponent="greedy")
    theirs = DummyVecEnv([lambda: gymnasium.make("Boxilies-v0", opponent="greedy")] * 6)
    for envs in (ours, theirs):
        envs.seed(5)
    np.testing.assert_array_equal(ours.reset(), theirs.reset())
    for _ in range(12):
        masks = np.stack(ours.env_method("action_masks"))
        np.testing.assert_array_equal(masks, theirs.env_method("action_masks"))
        *got, infos = ours.step(masks.argmax(1))
        *wanted, their_infos = theirs.step(masks.argmax(1))
        assert data_equivalence(got, wanted)
        for info, their_info in zip(infos, their_infos, strict=True):
            assert data_equivalence(
                *(each.get("terminal_observation") for each in (info, their_info))
            )
    ours.set_attr("opponent", "careful")
    assert repr(ours.opponent) == "Player('careful')"


@pytest.mark.parametrize("level", [False, True])
def test_copies_carry_the_player_itself(root, smoke_run, tmp_path, level):
    path = shutil.copy(smoke_run / "bot.safetensors", tmp_path)
    if level:
        # It consults its bot only beyond the solver.
        shutil.copy(root / "tests/data/stored/version-1/any-board/bot.safetensors", path)
    player = Player("hard", bot=path, simulations=2) if level else Player(f"{path},simulations=0")
    envs = VectorEnv("four-by-four" if level else None, num_envs=32, opponent=player)
    envs.reset(seed=0)
    saved = pickle.dumps(envs)
    boxilies.Bot.load("master").save(path)
    copies = [copy.deepcopy(envs)]
    (tmp_path / "bot.safetensors").unlink()
    copies.append(pickle.loads(saved))
    wanted = trace(envs, 8)
    assert all(data_equivalence(trace(each, 8), wanted) for each in copies)


@pytest.mark.parametrize(
    "player", [BatchPolicy(lambda seen, masks: masks.argmax(1)), lowest, "greedy"]
)
def test_an_argument_is_used_or_refused(player):
    with pytest.raises(ValueError, match=r"no use for '?simulations"):
        boxilies.evaluate(player, simulations=800)


def test_a_setting_takes_effect_or_is_refused():
    player, state = Player("master", endgame=0), boxilies.Game.load().new_state("4@b2")
    player.simulations = 0
    assert player.move(state) == boxilies.Bot.load("master").predict([state]).policy.argmax()
    player.game = "ring"
    with pytest.raises(ValueError, match="another game"):
        player.move(state)
    for env in (VectorEnv(), boxilies.BoxiliesEnv(), boxilies.pettingzoo_env()):
        with pytest.raises(AttributeError, match="new environment"):
            env.game = player.game
        with pytest.raises(ValueError, match=r"'mask'; it knows .*state"):
            env.reset(options={"mask": None})
        env.reset()
        env.render_mode = "ansi"
        assert env.render()


def test_infos_can_be_as_torchrl_needs_them():
    env = boxilies.pettingzoo_env(mask_in_info=False, dtype="float32")
    env.reset()
    seen, *_, info = env.last()
    assert (list(info), seen["observation"].dtype) == (["illegal_action"], np.float32)
    assert env.observation_space("player_0").contains(seen)
    info = gymnasium.make("Boxilies-v0", numpy_info=True).reset()[1]
    assert [value.dtype for value in info.values()] == [np.int8, np.bool_]
