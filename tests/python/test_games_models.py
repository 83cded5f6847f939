"""Players, search and training over a set of games."""

import json
import pickle

import numpy as np
import pytest
import torch
from torch import nn

import boxilies
from boxilies import Game, Games

GAMES = Games(max_side=3)
MASTER = boxilies.Bot.load("master")
BRIEF = {
    "iterations": 3,
    "games_per_iteration": 24,
    "batch_size": 32,
    "checkpoints": 1,
    "simulations": 4,
    "candidates": 2,
}


class Flat(nn.Module):
    def __init__(self, games):
        super().__init__()
        torch.manual_seed(0)
        self.layer = nn.Linear(games.observation_size, games.action_count + 1)

    def forward(self, observations, masks):
        outputs = self.layer(observations)
        return outputs[:, 1:], outputs[:, 0].tanh()


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.fixture(scope="module")
def states():
    envs = boxilies.VectorEnv(GAMES, 40, random_openings=4)
    envs.reset(seed=0)
    return envs.game_states()


def test_a_batch_of_different_games_is_searched_as_each_is_alone(states):
    together = boxilies.search(MASTER, states, GAMES, simulations=16, seed=0)
    by_module = boxilies.search(MASTER.to_torch(GAMES), states, simulations=16, seed=0)
    np.testing.assert_allclose(by_module.value, together.value, atol=0.05)
    for index, state in enumerate(states):
        alone = boxilies.search(MASTER, [state], simulations=16, c_scale=3, seed=0)
        assert GAMES.from_frame(state, together.actions[index]) == alone.actions[0]
        assert together.value[index] == alone.value[0]


@pytest.mark.parametrize("options", [{}, {"endgame": 3}, {"threads": 2}])
def test_a_models_player_keeps_its_frame_and_answers_in_each_states_own_game(states, options):
    sizes = []
    model = Flat(GAMES)
    model.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    player = boxilies.Player(model, GAMES, simulations=8, **options)
    for state, action in zip(states, player.moves(states), strict=True):
        assert action in state.legal_actions()
    assert options or max(sizes) == len(states)
    assert boxilies.play_match(player, "random", game="ring", games=2)["games"] == 2
    with pytest.raises(ValueError, match="doesn't fit the frame"):
        boxilies.evaluate(player, Games(max_side=4))
    with pytest.raises(ValueError, match="doesn't fit the frame"):
        player.move(Game.load("four-by-four").new_state())


def test_a_batch_policy_acts_in_the_frame_and_a_function_in_the_game(states):
    last = boxilies.BatchPolicy(lambda _, masks: masks.shape[1] - 1 - masks[:, ::-1].argmax(1))
    expected = [state.legal_actions()[-1] for state in states]
    assert boxilies.Player(last, GAMES).moves(states).tolist() == expected
    assert (
        boxilies.Player(lambda state: state.legal_actions()[-1], GAMES).moves(states).tolist()
        == expected
    )
    careful = pickle.loads(pickle.dumps(boxilies.Player("careful", GAMES)))
    assert careful.moves(states[:1], seed=1)[0] == boxilies.Player("careful", states[0].game).move(
        states[0], seed=1
    )


def test_a_model_for_another_frame_is_refused(tmp_path):
    wide = Games(max_side=4)
    for attempt in (
        lambda model: boxilies.Player(model, wide),
        lambda model: boxilies.self_play(model, wide, games=1),
        lambda model: boxilies.train(model=model, game=wide, out=tmp_path / "run"),
    ):
        with pytest.raises(ValueError, match="fails in the frame of 4 rows"):
            attempt(Flat(GAMES))
        with pytest.raises(ValueError, match="is for a frame of 3 rows"):
            attempt(MASTER.to_torch(GAMES))
    assert not (tmp_path / "run").exists()


def test_self_play_gives_rows_of_the_frame():
    samples = boxilies.self_play(Flat(GAMES), GAMES, games=30, simulations=4, seed=0)
    assert samples.observations.shape[1] == GAMES.observation_size
    np.testing.assert_allclose(samples.policy.sum(1, where=samples.masks), 1, atol=1e-5)
    assert len(np.unique(samples.observations[:, GAMES.observation_layout["rules"]], axis=0)) > 2


def test_a_module_for_numpy_still_gets_it_from_the_search(states):
    class ForNumpy(Flat):
        def forward(self, observations, masks):
            return super().forward(torch.from_numpy(observations).float(), masks)

    found = [
        boxilies.search(kind(GAMES), states, GAMES, simulations=4) for kind in (Flat, ForNumpy)
    ]
    assert found[0].actions.tolist() == found[1].actions.tolist()


def test_grades_and_matches_break_down_and_their_records_replay(tmp_path):
    grade = boxilies.evaluate("greedy", GAMES, positions=600)["random_play"]
    assert [part["size"] for part in grade["by_size"]] == [1, 2, 3]
    assert [part["stones"] for part in grade["by_stones"]] == ["standard", "official", "free"]
    assert grade["best_margin"]["samples"] == grade["games"] < grade["positions"]
    for mistake in grade["mistakes"]:
        state = Game.load(mistake["game"]).new_state(mistake["moves"])
        margins = boxilies.solve(state, all_moves=True).margins
        assert margins[state.parse_move(mistake["played"])] == mistake["played_margin"]

    match = boxilies.play_match(
        "master", "greedy", GAMES, games=40, openings="balanced", records=tmp_path / "records"
    )
    assert match["score"]["value"] > 0.6
    assert sum(part["games"] for part in match["by_stones"]) == 40
    ends = boxilies.load_records(tmp_path / "records")
    assert all(state.is_over and state.game in GAMES for state in ends)
    assert len({state.game for state in ends}) > 10


def test_master_is_tuned_as_a_module_over_a_frame(tmp_path, states):
    network = MASTER.to_torch(GAMES)
    boxilies.train(BRIEF, model=network, game=GAMES, learning_rate=1e-5, out=tmp_path)
    tuned, before = (
        bot.predict(states, GAMES).value for bot in (boxilies.Bot.from_torch(network), MASTER)
    )
    assert 0 < np.abs(tuned - before).mean() < 0.1


def test_a_run_with_a_count_reports_seen_and_unseen_games_and_resumes(tmp_path):
    games = Games(max_side=3, count=5, seed=2, rows=4)

    def run(name, **more):
        model, rows = Flat(games), []
        boxilies.train(model=model, out=tmp_path / name, progress=rows.append, **more)
        return model, rows

    whole, rows = run("whole", game=games, **BRIEF)
    assert {"lead", "lead_unseen", "keeps_win_search", "keeps_win_search_unseen"} <= rows[-1].keys()
    assert "Seen and unseen games" in (tmp_path / "whole/report.html").read_text()

    def stop(row):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        boxilies.train(BRIEF, model=Flat(games), game=games, out=tmp_path / "cut", progress=stop)
    assert torch.equal(run("cut", resume=True)[0].layer.weight, whole.layer.weight)


@pytest.mark.parametrize("copies", [1, 60])
def test_a_run_stores_a_list_whole(tmp_path, copies):
    path = tmp_path / "mine.yaml"
    path.write_text(
        json.dumps(
            {
                "board": "2x2",
                "stones": [{"name": "it's: #1", "arrows": [1, 2, 3, 4]}] * 35,
                "stone_rule": "free",
            }
        )
    )
    games = Games(
        ["any-stones", *[path] * copies], weights=[2] + [1] * copies, exclude="ring", rows=5
    )
    out = boxilies.train(BRIEF, game=games, width=16, layers=1, out=tmp_path / "run")
    path.unlink()
    (out / "config.yaml").unlink()
    boxilies.train(out=out, resume=True, iterations=4)
    boxilies.train(out=out, resume=True, iterations=5, game=games)
    with pytest.raises(ValueError, match="game can't change"):
        boxilies.train(
            out=out, resume=True, iterations=6, game=["any-stones", "standard"], weights="auto"
        )
