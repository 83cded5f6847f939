"""Game and State."""

import copy
import json
import pickle
import random
from xml.etree import ElementTree

import numpy as np
import pytest

import boxilies
from boxilies import Game

PRESETS = Game.presets()


def random_line(game, seed):
    """Every position of one random game."""
    choose = random.Random(seed).choice
    states = [game.new_state(seed=seed)]
    while not states[-1].is_over:
        states.append(states[-1].play(choose(states[-1].legal_actions())))
    return states


def test_a_game_loads_from_a_preset_a_path_and_a_dict(tmp_path):
    path = tmp_path / "my gäme.yaml"
    path.write_text("rotation: half\n")
    sources = ["half-turn", path, str(path), {"rotation": "half"}, Game.load("half-turn")]
    assert {Game.load(source) for source in sources} == {Game.load("half-turn")}
    assert Game.load("half-turn") != Game.load("standard") == Game.load() == Game.load({})


def test_a_dict_may_hold_tuples_and_arrays():
    stones = [(1, 0, 0, 0), (0, 2, 0, 0)]
    plain = {"board": ["..", ".x"], "stones": stones, "stone_rule": "free"}
    assert Game.load(plain | {"stones": np.array(stones)}) == Game.load(plain)
    assert Game.load(plain).length == 3


@pytest.mark.parametrize(
    ("source", "error", "cause"),
    [
        ("standart", ValueError, "standard"),
        ({"rotaton": "any"}, ValueError, "rotation"),
        ({"board": "4x4"}, ValueError, "stones"),
        ({"board": object()}, TypeError, "object"),
        (3, TypeError, "int"),
    ],
)
def test_a_bad_game_is_refused_with_the_cause(source, error, cause):
    with pytest.raises(error, match=cause):
        Game.load(source)


def test_actions_are_numbered_by_slot_turn_and_cell():
    start = Game.load().new_state()
    action = (2 * 4 + 1) * 9 + 4
    assert start.parse_move("3@b2r90") == action
    assert start.format_action(action) == "3@b2r90"
    assert start.play(action) == start.play("3@b2r90") == start.play(np.int16(action))
    assert len(start.legal_actions()) == 135


def test_a_capture_shows_in_the_margin_of_the_player_to_move():
    state = Game.load().new_state("1@a1 3@b1r270")
    assert (state.ply, state.seat, state.margin, state.is_over) == (2, 0, -2, False)


@pytest.mark.parametrize(
    ("action", "error", "cause"),
    [
        (0, ValueError, "a1"),
        (180, ValueError, "from 0 to 179"),
        (-1, ValueError, "from 0 to 179"),
        ((3 * 4 + 1) * 9 + 4, ValueError, "same arrows"),
        ("9@a2", ValueError, "9"),
        (1.0, TypeError, "integer"),
        (True, TypeError, "integer"),
        (None, TypeError, "integer"),
    ],
)
def test_play_always_raises(action, error, cause):
    with pytest.raises(error, match=cause):
        Game.load().new_state("1@a1").play(action)


@pytest.mark.parametrize("preset", PRESETS)
def test_states_are_values(preset):
    states = random_line(Game.load(preset), 1)
    again = pickle.loads(pickle.dumps(states))
    assert again == states == copy.deepcopy(states) == random_line(Game.load(preset), 1)
    assert len({*states, *again}) == states[0].game.length + 1
    assert states[-1].legal_actions() == []
    with pytest.raises(AttributeError):
        states[0].ply = 1


def test_equal_boards_of_different_games_differ():
    assert Game.load("fixed").new_state() != Game.load("standard").new_state()


@pytest.mark.parametrize("preset", PRESETS)
def test_the_mask_lists_the_legal_actions(preset):
    for state in random_line(Game.load(preset), 2):
        assert np.flatnonzero(state.action_mask()).tolist() == sorted(state.legal_actions())


def test_the_observation_is_laid_out_as_documented():
    game = Game.load("ring")
    state = game.new_state("3@b1r90")
    part = {name: state.observation()[at].tolist() for name, at in game.observation_layout.items()}
    assert part["arrows"][4:8] == [0, 2, 1, 0]
    assert part["mine"] == [0] * 9
    assert part["theirs"] == [0, 1, 0, 0, 0, 0, 0, 0, 0]
    assert part["empty"] == [1, 0, 1, 1, 0, 1, 1, 1, 1]
    assert (part["my_hand"], part["their_hand"]) == ([1] * 5, [1, 1, 0, 1, 1])
    assert (part["my_arrows"][8:12], part["their_arrows"][8:12]) == ([2, 1, 0, 0], [0] * 4)
    assert part["seat"] == [1]
    assert state.observation(seat=0)[game.observation_layout["mine"]].tolist() == part["theirs"]


def test_the_seed_picks_the_deal():
    game = Game.load("any-stones")
    assert len({game.new_state(seed=seed).observation().tobytes() for seed in range(9)}) == 9
    assert game.new_state() != game.new_state()


def test_a_notebook_gets_a_shape_for_each_tile_and_arrow():
    svg = ElementTree.fromstring(Game.load("ring").new_state("3@b1")._repr_svg_())
    assert len(svg.findall(".//{*}polygon")) == 8 + 9 + 2 * 15


def test_solve_gives_the_margins_of_an_independent_solver(root):
    case = json.loads((root / "tests/data/cases/standard.jsonl").read_text())
    for position in case["positions"][-10:]:
        state = Game.load(case["game"]).new_state(position["moves"])
        margins = {state.parse_move(move): m for move, m in position["margins"].items()}
        solution = boxilies.solve(state, all_moves=True)
        assert solution.margins == margins
        assert solution.margin == margins[solution.best] == max(margins.values())


def test_solve_of_a_finished_game_and_of_one_out_of_reach():
    end = random_line(Game.load(), 3)[-1]
    assert boxilies.solve(end) == boxilies.Solution(end.margin, None, None)
    with pytest.raises(TimeoutError):
        boxilies.solve(Game.load("five-by-five").new_state(), time_limit=0.02)
    with pytest.raises(TypeError, match="State"):
        boxilies.solve("standard")
