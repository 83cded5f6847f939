"""Sets of games, and the frame that shows them."""

import copy
import pickle
import random

import numpy as np
import pytest
import torch

import boxilies
from boxilies import Game, Games

NAMED = {
    "board": "2x1",
    "stones": [{"name": 'it\'s "ü"', "arrows": [9, 0, 0, 0]}],
    "stone_rule": "free",
}
SETS = {
    "endless": lambda: Games(max_side=4, rotations="half", free_stones=0.125),
    "counted": lambda: Games(max_side=3, count=7, seed=3, exclude=[Games(max_side=2), "ring"]),
    "listed": lambda: Games(["standard", "any-stones", NAMED], weights=[2, 1, 0.5], columns=5),
}


def positions(games, count, seed=0):
    choose = random.Random(seed)
    states = []
    for number in range(count):
        state = games.draw(number).new_state(seed=number)
        for _ in range(choose.randrange(state.game.length)):
            state = state.play(choose.choice(state.legal_actions()))
        states.append(state)
    return states


@pytest.mark.parametrize("name", SETS)
def test_a_set_pickles_and_reads_back(name):
    games = SETS[name]()
    for other in (
        pickle.loads(pickle.dumps(games)),
        copy.deepcopy(games),
        Games(games.to_json()),
        eval(repr(games)),
    ):
        assert other == games
        assert hash(other) == hash(games)
        assert [other.draw(seed) for seed in range(20)] == [games.draw(seed) for seed in range(20)]
    assert all(games != SETS[each]() for each in SETS.keys() - {name})


def test_a_count_keeps_the_first_games_and_a_long_list_pickles():
    endless, first = Games(max_side=5), Games(max_side=5, count=1000, seed=0)
    listed = list(first)
    assert listed == [endless.draw(seed) for seed in range(1000)]
    assert (endless.count, first.count, endless.unseen) == (None, 1000, None)
    assert not any(first.unseen.draw(seed) in first for seed in range(200))
    assert list(pickle.loads(pickle.dumps(Games(listed)))) == listed


def test_in_a_frame_the_board_is_at_the_top_left_and_the_rest_is_holes():
    games = Games(max_side=4, rows=5, slots=21)
    assert (games.rows, games.columns, games.slots, games.action_count) == (5, 4, 21, 21 * 4 * 20)
    states = positions(games, 60)
    observations, masks = boxilies.observe(states, games)
    for state, observation, mask in zip(states, observations, masks, strict=True):
        game = state.game
        for name, where in game.observation_layout.items():
            own, framed = state.observation()[where], observation[games.observation_layout[name]]
            if name in ("arrows", "mine", "theirs", "empty"):
                own = own.reshape(game.rows, game.columns, -1)
                own = np.pad(own, [(0, 5 - game.rows), (0, 4 - game.columns), (0, 0)]).ravel()
            assert framed.tolist() == [*own, *[0] * (len(framed) - len(own))]
        text = game.to_json()
        turns = 4 if '"any"' in text else 2 if '"half"' in text else 1
        assert observation[games.observation_layout["rules"]].tolist() == [
            turns,
            "board_and_hand" in text,
        ]
        legal = [games.to_frame(state, action) for action in state.legal_actions()]
        assert np.flatnonzero(mask).tolist() == legal
        assert [games.from_frame(state, action) for action in legal] == state.legal_actions()
        assert np.array_equal(state.observation(games=games), observation)
        assert np.array_equal(state.action_mask(games=games), mask)


def test_tokens_and_planes_hold_the_observation():
    games = Games(["standard", "{board: 2x1}"], slots=6)
    state = Game.load("standard").new_state("3@b2r90")
    observations, _ = boxilies.observe([state], games)
    tokens = games.tokens(observations)
    assert tokens.shape == (1, 9 + 12, len(games.token_features))
    assert tokens[0, 4].tolist() == [0, 2, 1, 0, 0, 1, 0, 0, 1, 1, 1, 4, 0]
    assert tokens[0, 9 + 1].tolist() == [1, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1, 4, 0]
    assert tokens[0, 9:, 7].tolist() == [1, 1, 1, 1, 1, 0, 1, 1, 0, 1, 1, 0]
    assert tokens[0, 9:, 5].tolist() == [0] * 6 + [1, 1, 0, 1, 1, 0]
    assert np.array_equal(games.tokens(torch.tensor(observations).float()), tokens)
    assert np.array_equal(state.game.tokens(state.observation())[:14], tokens[0, :14])
    assert games.neighbours[[0, 4]].tolist() == [[-1, 1, 3, -1], [1, 5, 7, 3]]
    assert games.planes(observations).shape == (1, 7 + 60 + 3, 3, 3)


@pytest.mark.parametrize(("rows", "count"), [(4, 4), (5, 2)])
def test_master_as_a_module_equals_the_bot_and_its_images_under_each_symmetry(rows, count):
    games, bot = Games(max_side=4, rows=rows), boxilies.Bot.load("master")
    states = positions(games, 150)
    observations, masks = boxilies.observe(states, games)
    expected, network = bot.predict(states, games), bot.to_torch(games)
    assert len(games.symmetries) == count
    for symmetry in games.symmetries:
        with torch.no_grad():
            logits, value, margin = network(
                symmetry.observations(observations), symmetry.actions(masks)
            )
        np.testing.assert_allclose(logits.softmax(1), symmetry.actions(expected.policy), atol=1e-4)
        np.testing.assert_allclose(value, expected.value, atol=1e-4)
        np.testing.assert_allclose(margin, expected.margin, atol=1e-3)
    assert boxilies.Bot.from_torch(network).moves(states, simulations=0).tolist() == [
        bot.move(state, simulations=0) for state in states
    ]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Games([]), "at least one"),
        (lambda: Games(["standard"], weights=[1, 2]), "2 weights for 1 games"),
        (lambda: Games(["standard"], weights=[float("nan")]), "weights"),
        (lambda: Games(["five-by-five"], rows=3), "doesn't fit the frame"),
        (lambda: Games(max_side=9), "max_side"),
        (lambda: Games(max_sides=3), "did you mean 'max_side'"),
        (lambda: Games(count=0), "count"),
        (lambda: Games(["ring"], exclude=Games()), "leaves out all"),
        (lambda: Games(max_side=3, exclude=Games(max_side=4)), "leaves out all"),
        (lambda: Game.load("any"), "one game is needed"),
        (lambda: boxilies.prove("random", Games()), "one game is needed"),
        (
            lambda: boxilies.observe([Game.load().new_state()], Games(max_side=2)),
            "state 0 doesn't fit",
        ),
        (lambda: boxilies.VectorEnv(Games(), 2**24), "GB of memory"),
        (
            lambda: boxilies.self_play(boxilies.Bot.load("master"), Games(), games=2**24),
            "GB of memory",
        ),
    ],
)
def test_bad_input_is_refused_with_the_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
