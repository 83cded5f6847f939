"""Players, bots, grading, and the search over a model of the caller's."""

import json
import pickle

import numpy as np
import pytest
import torch

import boxilies
from boxilies import BatchPolicy, Bot, Game, Player


@pytest.fixture(scope="module")
def bot(smoke_run):
    return Bot.load(smoke_run)


def positions(game, games, plies):
    env = boxilies.VectorEnv(game, games)
    env.reset(seed=0)
    states = []
    for ply in range(max(plies) + 1):
        states += env.game_states() if ply in plies else []
        env.step(env.sample_actions())
    return states


def knows_nothing(observations, masks):
    return np.zeros(masks.shape), np.zeros(len(masks))


@pytest.mark.parametrize("simulations", [0, 32])
def test_a_bot_moves_as_the_command_does(bot, smoke_run, cli, simulations):
    lines = ["", "3@b2r90", "1@a1 2@c3"]
    command = ("move", smoke_run, "--stdin", "--json", "--simulations", simulations)
    answers = cli(*command, stdin="".join(f"{line}\n" for line in lines)).stdout.splitlines()
    for line, answer in zip(lines, answers, strict=True):
        state = bot.game.new_state(line)
        for twin in (bot, pickle.loads(pickle.dumps(bot))):
            move = state.format_action(twin.move(state, simulations=simulations))
            assert move == json.loads(answer)["move"]


def test_a_bot_refuses_what_it_cannot_play(bot, tmp_path):
    with pytest.raises(ValueError, match="can't play this game"):
        bot.move(Game.load("ring").new_state())
    with pytest.raises(ValueError, match="over"):
        bot.move(positions("standard", 1, [9])[0])
    (tmp_path / "bot.safetensors").write_text("no bot")
    with pytest.raises(ValueError, match=r"bot\.safetensors"):
        Bot.load(tmp_path)


def assert_same_outputs(bot, states):
    network, expected = bot.to_torch(), bot.predict(states)
    observations, masks = boxilies.observe(states)
    for size in (1, len(states)):
        with torch.no_grad():
            parts = [
                network(observations[first : first + size], masks[first : first + size])
                for first in range(0, len(states), size)
            ]
        logits, value, margin = map(torch.cat, zip(*parts, strict=True))
        for ours, theirs in zip((logits.softmax(1), value, margin), expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_the_torch_module_gives_the_bots_outputs_singly_and_batched(bot):
    assert_same_outputs(bot, positions("standard", 112, range(9)))


@pytest.mark.parametrize(
    "game",
    [
        "any-stones",
        {
            "board": ["...x", ".x..", "x..."],
            "stones": {"first": [[9, 0, 1, 0]] * 3 + [[0] * 4] * 3, "second": [[2, 3, 4, 5]] * 4},
            "stone_rule": "free",
            "rotation": "half",
            "score": "board_and_hand",
        },
    ],
    ids=["dealt", "odd"],
)
def test_the_torch_module_serves_any_game(game, tmp_path):
    few = {"iterations": 3, "games_per_iteration": 64, "batch_size": 64, "checkpoints": 1}
    network = {"architecture": "mlp", "width": 16, "layers": 1}
    bot = Bot.load(boxilies.train(out=tmp_path, game=game, **network, **few))
    assert_same_outputs(bot, positions(game, 8, range(9)))


def test_the_torch_module_can_be_trained_and_searched_with(bot):
    network, states = bot.to_torch(), positions("standard", 4, [3])
    logits, value, _ = network(boxilies.observe(states)[0])
    (logits.sum() + value.sum()).backward()
    assert all(parameter.grad.any() for parameter in network.parameters())
    ours, theirs = (boxilies.search(model, states, simulations=16) for model in (network, bot))
    assert ours.value == pytest.approx(theirs.value, abs=1e-3)


def test_a_bot_exports_what_the_command_does(bot, smoke_run, cli, tmp_path):
    bot.export(tmp_path / "ours.onnx", "onnx")
    cli("export", smoke_run, "--format", "onnx", "--out", tmp_path / "theirs.onnx")
    assert (tmp_path / "ours.onnx").read_bytes() == (tmp_path / "theirs.onnx").read_bytes()
    bot.export(tmp_path / "library", "c")
    assert (tmp_path / "library/CMakeLists.txt").exists()


def test_a_seed_fixes_a_random_players_moves():
    player, states = Player("random"), [Game.load().new_state()] * 50
    moves = player.moves(states, seed=1)
    assert np.array_equal(moves, pickle.loads(pickle.dumps(player)).moves(states, seed=1))
    assert len(set(moves)) > 30


def test_python_policies_are_graded_against_the_solver():
    def keeps_win(player):
        grade = boxilies.evaluate(player, {"board": "3x2"}, positions=200, threads=2)
        return grade["random_play"]["keeps_win"]["value"]

    assert keeps_win(lambda state: boxilies.solve(state).best) == 1
    first_legal = keeps_win(BatchPolicy(lambda observations, masks: masks.argmax(axis=1)))
    assert first_legal == keeps_win(lambda state: min(state.legal_actions())) < 0.8


@pytest.mark.parametrize(
    ("policy", "error"),
    [
        (lambda state: 1 / 0, ZeroDivisionError),
        (lambda state: 54, ValueError),
        (lambda state: None, TypeError),
        (BatchPolicy(lambda observations, masks: []), ValueError),
    ],
)
def test_a_policys_fault_reaches_the_caller(policy, error):
    with pytest.raises(error):
        boxilies.play_match(policy, "random", threads=2)


def test_a_match_is_reported_for_the_first_named(bot):
    match = boxilies.play_match(Player(bot, simulations=16), "random", games=100)
    assert match["games"] == 100
    assert match["score"]["value"] > 0.8


@pytest.mark.parametrize("search", ["gumbel", "puct"])
def test_the_search_wins_endings_for_either_seat_without_a_model(search):
    states = positions("standard", 20, [7, 8])
    result = boxilies.search(knows_nothing, states, search=search, simulations=400)
    assert result.policy.sum(axis=1) == pytest.approx(1, abs=1e-4)
    for state, action in zip(states, result.actions, strict=True):
        solution = boxilies.solve(state, all_moves=True)
        assert np.sign(solution.margins[action]) == np.sign(solution.margin)


def test_the_search_follows_the_models_logits():
    def likes_one_move(observations, masks):
        logits = np.where(masks, 0.0, -np.inf)
        logits[:, 85] += 30
        return logits, np.zeros((len(masks), 1))

    assert boxilies.search(likes_one_move, [Game.load().new_state()]).actions == [85]


def test_self_play_gives_samples_for_the_player_to_move():
    batches = []

    def model(observations, masks):
        batches.append(len(masks))
        return knows_nothing(observations, masks)

    options = {"games": 12, "seed": 1, "simulations": 8, "random_openings": 0}
    samples = boxilies.self_play(model, "standard", **options)
    assert max(batches) == 12
    assert samples.observations.shape == (12 * 9, Game.load().observation_size)
    assert samples.policy.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert not samples.policy[~samples.masks].any()
    margins = samples.margin.reshape(12, 9)
    assert np.array_equal(margins[:, :-1], -margins[:, 1:])
    assert np.array_equal(samples.value, np.sign(samples.margin))
    # The last mover places a stone and may capture, so it ends above its standing.
    last, layout = samples.observations[8::9], Game.load().observation_layout
    standing = last[:, layout["mine"]].sum(axis=1) - last[:, layout["theirs"]].sum(axis=1)
    assert (margins[:, -1] > standing).all()
    assert all(map(np.array_equal, samples, boxilies.self_play(model, batch_size=5, **options)))


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        (lambda masks: masks, TypeError, "returns"),
        (lambda masks: (masks[:, 1:], [0]), ValueError, "logits"),
        (lambda masks: (masks * np.nan, [0]), ValueError, "finite"),
        (lambda masks: (masks, [2]), ValueError, "from -1 to 1"),
        (lambda masks: 1 / 0, ZeroDivisionError, "zero"),
    ],
)
def test_a_models_fault_reaches_the_caller(answer, error, cause):
    with pytest.raises(error, match=cause):
        boxilies.search(lambda observations, masks: answer(masks), [Game.load().new_state()])


def test_a_misspelt_setting_is_refused():
    with pytest.raises(ValueError, match="simulations"):
        boxilies.self_play(knows_nothing, games=1, simulation=4)
