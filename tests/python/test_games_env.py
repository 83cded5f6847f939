"""The environments over a set of games."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from stable_baselines3.common.env_checker import check_env as check_for_sb3

import boxilies
from boxilies import Game, Games

GAMES = Games(max_side=4)
CARDS = [[(3 * slot + side) % 16 for side in range(4)] for slot in range(35)]
EXTREMES = Games([{"board": "2x1"}, {"board": "8x8", "stones": CARDS, "stone_rule": "free"}])


def played(envs, steps):
    return [envs.step(envs.sample_actions())[:4] for _ in range(steps)]


@pytest.mark.parametrize("games", [GAMES, EXTREMES])
def test_the_checkers_pass(games):
    env = gymnasium.make("Boxilies-v0", game=games, render_mode="rgb_array")
    check_env(env.unwrapped)
    check_for_sb3(env.unwrapped, warn=False)
    assert len({(env.reset(seed=seed), env.render().shape)[1] for seed in range(9)}) == 1
    api_test(boxilies.pettingzoo_env(games), 200)
    seed_test(lambda: boxilies.pettingzoo_env(games))


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
@pytest.mark.parametrize("games", [GAMES, Games(max_side=3, count=5), EXTREMES])
def test_the_info_and_the_states_tell_each_slots_game(games, mode):
    envs = boxilies.VectorEnv(games, 70, autoreset_mode=mode, opponent="greedy", packed=True)
    _, before = envs.reset(seed=0)
    for _ in range(20):
        packed, _, ended, _, info = envs.step(envs.sample_actions())
        for state, number, row in zip(
            envs.game_states(), info["game"], envs.unpack(packed), strict=True
        ):
            assert state.game == games[number]
            assert state.game.new_state(state.moves) == state
            assert state.is_over or np.array_equal(state.observation(games=games), row)
        assert np.array_equal(info.get("final_info", info)["game"][ended], before["game"][ended])
        before = info


def test_opponents_are_drawn_by_their_weights_and_named_in_the_info():
    asked = []

    def spy(state):
        asked.append(state)
        return state.legal_actions()[0]

    games = Games(min_side=3, max_side=4)
    envs = boxilies.VectorEnv(
        games, 800, opponent=["random", spy, "greedy"], opponent_weights=[3, 1, 0], seat="second"
    )
    opponents = envs.reset(seed=0)[1]["opponent"]
    assert np.bincount(opponents, minlength=3).tolist() == pytest.approx([600, 200, 0], rel=0.15)
    assert [state.game for state in asked] == [
        state.game for state in np.array(envs.game_states())[opponents == 1]
    ]
    envs.opponent_weights = [0, 0, 1]
    assert set(envs.reset()[1]["opponent"]) == {2}
    envs.opponent = ["careful"]
    assert set(envs.step(envs.sample_actions())[4]["opponent"]) == {-1}
    for weights in ([1, 1], [0], [-1], [np.nan], [np.inf]):
        with pytest.raises(ValueError, match="weights"):
            envs.opponent_weights = weights


def test_a_curriculum_starts_with_each_slots_next_episode():
    envs = boxilies.sb3_vec_env(Games(max_side=2, rows=4, columns=4, slots=19), 40)
    envs.reset()
    before = [state.game for state in envs.batch.game_states()]
    envs.set_attr("games", ["ring"])
    assert [state.game for state in envs.batch.game_states()] == before
    for _ in range(3):
        infos = envs.step(envs.batch.sample_actions())[3]
    assert {state.game for state in envs.batch.game_states()} == {Game.load("ring")}
    assert [info["game"] for info in infos] == [0] * 40
    assert envs.games.observation_size == envs.observation_space.shape[0]
    with pytest.raises(ValueError, match="doesn't fit the frame"):
        envs.games = Games(max_side=5)
    assert list(envs.games) == [Game.load("ring")]
    with pytest.raises(AttributeError, match="one game"):
        boxilies.VectorEnv("standard").games = GAMES


def test_a_copy_and_a_saved_state_go_on_alike_even_within_a_curriculum():
    named = {
        "board": "3x3",
        "stones": [{"name": "a\nb", "arrows": [9, 0, 0, 1]}] * 5,
        "stone_rule": "free",
    }
    games = Games([named, "any-stones"], rows=4, columns=4, slots=19)
    envs = boxilies.VectorEnv(
        games, 70, opponent=["random", "greedy"], opponent_weights=[1, 5], random_openings=3
    )
    envs.reset(seed=0)
    envs.games = GAMES
    played(envs, 3)
    other, saved, states = pickle.loads(pickle.dumps(envs)), envs.save_state(), envs.game_states()
    assert other.game_states() == states
    expected = played(envs, 12)
    np.testing.assert_equal(played(other, 12), expected)
    envs.restore_state(saved)
    np.testing.assert_equal(played(envs, 12), expected)
    for damaged in (saved[:-300], saved[:200], saved[1:]):
        with pytest.raises(ValueError, match="saved state"):
            envs.restore_state(damaged)


def test_any_state_that_fits_starts_an_episode_and_an_illegal_action_costs_its_games_worst():
    states = [Game.load(name).new_state("1@a1") for name in ("{board: 2x1}", "ring")]
    envs = boxilies.VectorEnv(GAMES, 2, reward="margin")
    observations, info = envs.reset(options={"states": states})
    assert np.array_equal(observations, boxilies.observe(states, GAMES)[0])
    assert info["game"].tolist() == [-1, -1]
    assert envs.step([15, 15])[1].tolist() == [-2, -8]
    with pytest.raises(ValueError, match="state 0 doesn't fit"):
        envs.reset(options={"states": [Game.load("five-by-five").new_state()] * 2})
    strict = boxilies.VectorEnv(Games(["ring"], rows=4), 1, illegal_action="raise")
    strict.reset()
    with pytest.raises(ValueError, match="beyond its board"):
        strict.step([11])
