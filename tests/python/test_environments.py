"""Boxilies-v0 and the PettingZoo environment."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test, seed_test

import boxilies

GAMES = ["standard", "ring", "any-stones", "four-by-four"]
RENDERING = {"ansi": str, "rgb_array": np.ndarray}


def one_row(winner):
    """A game in which `winner` takes every stone that it is placed beside."""
    hands = {seat: [[int(seat == winner)] * 4] * 2 for seat in ("first", "second")}
    return {"board": ["...."], "stones": hands, "stone_rule": "free"}


def leftmost(state):
    return min(state.legal_actions(), key=lambda action: action % 4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", GAMES)
def test_gymnasiums_checker_passes(game):
    check_env(gymnasium.make("Boxilies-v0", game=game, opponent="greedy").unwrapped)


# PettingZoo's advice against what its own classic games do.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent)")
@pytest.mark.parametrize("game", GAMES)
def test_pettingzoos_checks_pass(game):
    api_test(boxilies.pettingzoo_env(game), num_cycles=60)
    seed_test(lambda: boxilies.pettingzoo_env(game), num_cycles=60)


@pytest.mark.parametrize("reward", ["outcome", "margin"])
@pytest.mark.parametrize(("winner", "first_margin"), [("first", 2), ("second", -4)])
@pytest.mark.parametrize("seat", ["first", "second"])
def test_the_reward_is_the_learners_own(seat, winner, first_margin, reward):
    env = gymnasium.make(
        "Boxilies-v0", game=one_row(winner), opponent=leftmost, seat=seat, reward=reward
    )
    env.reset(seed=0)
    steps = [env.step(leftmost(env.unwrapped.game_state)) for _ in range(2)]
    margin = first_margin if seat == "first" else -first_margin
    last = margin if reward == "margin" else np.sign(margin)
    assert [step[1:4] for step in steps] == [(0, False, False), (last, True, False)]
    seat_entry = env.unwrapped.game.observation_layout["seat"]
    assert [step[0][seat_entry] for step in steps] == [seat == "second"] * 2


@pytest.mark.parametrize(("winner", "margin"), [("first", 2), ("second", -4)])
def test_each_agent_gets_its_own_reward(winner, margin):
    env = boxilies.pettingzoo_env(one_row(winner), reward="margin")
    env.reset()
    returns = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        returns[agent] += reward
        env.step(None if terminated else leftmost(env.game_state))
    assert returns == {"player_0": margin, "player_1": -margin}


def test_a_random_seat_is_either():
    env = gymnasium.make("Boxilies-v0", seat="random")
    assert 30 < sum(int(env.reset(seed=seed)[0][-1]) for seed in range(100)) < 70


def test_any_player_can_be_the_opponent(smoke_run):
    for opponent in ("perfect", "rollout:8", smoke_run, boxilies.Bot.load(smoke_run)):
        env = gymnasium.make("Boxilies-v0", opponent=opponent, seat="first").unwrapped
        env.reset(options={"state": env.game.new_state("5@b2 1@a1")})
        env.step(env.game_state.legal_actions()[0])
        assert env.game_state.ply == 4


def test_a_masked_action_loses_or_raises():
    env = gymnasium.make("Boxilies-v0", seat="first")
    env.reset(seed=0)
    _, reward, terminated, _, info = env.step(54)
    assert (reward, terminated, info["illegal_action"]) == (-1, True, True)

    env = boxilies.pettingzoo_env()
    env.reset()
    env.step(54)
    assert env.rewards == {"player_0": -1, "player_1": 0}
    assert all(env.terminations.values())
    assert env.infos["player_0"]["illegal_action"]

    for strict in (
        gymnasium.make("Boxilies-v0", illegal_action="raise"),
        boxilies.pettingzoo_env(illegal_action="raise"),
    ):
        strict.reset(seed=0)
        with pytest.raises(ValueError, match="not legal"):
            strict.step(54)


def test_a_step_before_a_reset_is_an_error():
    for env in (boxilies.BoxiliesEnv(), boxilies.pettingzoo_env()):
        with pytest.raises(ValueError, match="reset"):
            env.step(0)


def test_an_agent_off_turn_sees_its_own_side_and_no_action():
    env = boxilies.pettingzoo_env()
    env.reset()
    env.step(0)
    waiting, moving = env.observe("player_0"), env.observe("player_1")
    layout = env.game.observation_layout
    assert waiting["observation"][layout["mine"]][0] == moving["observation"][layout["theirs"]][0]
    assert waiting["observation"][layout["mine"]][0] == 1
    assert (waiting["action_mask"].sum(), moving["action_mask"].sum()) == (0, 120)


@pytest.mark.parametrize("make", [boxilies.BoxiliesEnv, boxilies.pettingzoo_env])
def test_saving_and_pickling_go_on_alike(make):
    def go_on(env):
        steps = [env.step(env.action_masks().argmax()) for _ in range(3)]
        return [steps, env.game_state, getattr(env, "infos", None)]

    env = make("any-stones")
    env.reset(seed=1)
    env.step(env.action_masks().argmax())
    saved, twin = env.save_state(), pickle.loads(pickle.dumps(env))
    expected = go_on(env)
    env.restore_state(saved)
    assert data_equivalence(go_on(env), expected)
    assert data_equivalence(go_on(twin), expected)


@pytest.mark.parametrize("make", [boxilies.BoxiliesEnv, boxilies.pettingzoo_env])
@pytest.mark.parametrize("mode", RENDERING)
def test_a_move_shows_in_the_rendering(make, mode):
    env = make("ring", render_mode=mode)
    env.reset(seed=0)
    before = env.render()
    env.step(env.action_masks().argmax())
    after = env.render()
    assert isinstance(after, RENDERING[mode])
    assert np.shape(before) == np.shape(after)
    assert not np.array_equal(before, after)
