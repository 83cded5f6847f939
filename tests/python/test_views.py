"""Planes, symmetries and a state's parts, against the observation and the rules."""

import json
import random

import numpy as np
import pytest
import torch

import boxilies
from boxilies import Game

EVEN = [[1, 0, 1, 0], [2, 1, 0, 0], [0, 1, 2, 0], [2, 0, 0, 1], [1, 1, 1, 1]]
ODD = [[1, 0, 0, 0], [3, 0, 3, 0], [2, 2, 0, 0], [1, 2, 1, 0], [4, 0, 0, 0], [0, 5, 0, 0]]
GAMES = {
    **dict.fromkeys(["standard", "ring", "half-turn", "fixed", "any-stones", "four-by-four"]),
    "mirrored stones": {"stones": EVEN, "stone_rule": "free"},
    "unequal": {"stones": {"first": EVEN, "second": ODD}, "stone_rule": "free"},
    "oblong": {"board": "4x2", "stones": "random", "rotation": "half"},
}


def random_line(game, seed):
    chance, states = random.Random(seed), [game.new_state(seed=seed)]
    while not states[-1].is_over:
        states.append(states[-1].play(chance.choice(states[-1].legal_actions())))
    return states


def game_seen_in(game, observation):
    """The game whose stones lie in the hands as the first observation shows them."""
    hands = {}
    for seat, part in (("first", "my"), ("second", "their")):
        held = observation[game.observation_layout[f"{part}_hand"]].sum()
        hands[seat] = observation[game.observation_layout[f"{part}_arrows"]].reshape(-1, 4)[:held]
    return Game.load(json.loads(game.to_json()) | {"stones": hands, "stone_rule": "free"})


@pytest.mark.parametrize("name", GAMES)
def test_the_image_of_a_game_is_a_game(name):
    game = Game.load(GAMES[name] or name)
    numbers = np.arange(game.action_count)
    for seed, symmetry in enumerate(game.symmetries * 3):
        chance, state = random.Random(seed), game.new_state(seed=seed)
        image = game_seen_in(game, symmetry.observations(state.observation())).new_state()
        if name not in ("any-stones", "unequal", "oblong"):
            np.testing.assert_array_equal(image.observation(), state.observation())
        while not state.is_over:
            np.testing.assert_array_equal(
                symmetry.actions(state.action_mask()), image.action_mask()
            )
            action = chance.choice(state.legal_actions())
            state, image = (
                state.play(action),
                image.play(symmetry.actions(numbers == action).argmax()),
            )
            np.testing.assert_array_equal(
                symmetry.observations(state.observation()), image.observation()
            )


def test_symmetries_are_distinct_start_with_the_identity_and_take_tensors():
    assert [len(Game.load(name).symmetries) for name in ("any-stones", "fixed")] == [4, 1]
    game = Game.load(GAMES["mirrored stones"] | {"stones": EVEN[:2] + EVEN[3:] + [[3, 0, 0, 0]]})
    entries = torch.arange(game.observation_size)[None]
    images = [tuple(symmetry.observations(entries)[0].tolist()) for symmetry in game.symmetries]
    assert len(set(images)) == 8
    assert images[0] == tuple(range(game.observation_size))
    with pytest.raises(ValueError, match="180 actions"):
        game.symmetries[1].actions(entries)


@pytest.mark.parametrize("name", ["ring", "oblong", "unequal"])
def test_planes_board_hands_captures_and_moves_tell_the_same_position(name):
    game = Game.load(GAMES[name] or name)
    states = random_line(game, 3)
    observations = np.array([state.observation() for state in states])
    planes = game.planes(observations)
    assert planes.shape == (len(states), 8 + 10 * game.slots, game.rows, game.columns)
    np.testing.assert_array_equal(game.planes(torch.as_tensor(observations)), planes)
    captured = 0
    for state, after, seen in zip(states, states[1:], planes, strict=False):
        assert game.new_state(after.moves, seed=3) == after
        for cell, channels in zip(state.board, seen.reshape(len(seen), -1).T, strict=True):
            mine, theirs = cell.owner == state.seat, cell.owner == 1 - state.seat
            assert channels[:7].tolist() == [
                *(cell.arrows or [0] * 4),
                mine,
                theirs,
                not (mine or theirs or cell.hole),
            ]
            hand = [
                0 if stone.played else side
                for stone in state.hands[state.seat]
                for side in stone.arrows
            ]
            assert channels[7 : 7 + len(hand)].tolist() == hand
        pairs = enumerate(zip(state.board, after.board, strict=True))
        changed = [index for index, (old, new) in pairs if old.owner not in (None, new.owner)]
        assert state.captures(after.moves.split()[-1]) == changed
        captured += len(changed)
    assert captured > 0


def test_an_environments_states_have_their_moves_or_say_why_not():
    for copy in (True, False):
        envs = boxilies.VectorEnv(num_envs=70, copy=copy)
        envs.reset(seed=0)
        for _ in range(13):
            envs.step(envs.sample_actions())
        state = envs.game_states()[-1]
        if copy:
            assert envs.game.new_state(state.moves) == state
    with pytest.raises(ValueError, match="copy=False"):
        _ = state.moves
