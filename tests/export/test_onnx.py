"""The ONNX model in ONNX Runtime against the evaluator that it was exported from."""

import json
import os

import numpy as np
import onnx
import pytest

import boxilies

OUTPUTS = ["policy", "value", "margin"]


@pytest.fixture
def exported(cli, tmp_path):
    """`exported(bot, *arguments)` gives a function from observations and masks to the outputs."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    def export(bot, *arguments):
        cli("export", bot, "--format", "onnx", "--out", tmp_path / "bot.onnx", *arguments)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(tmp_path / "bot.onnx", options)
        return lambda seen, masks: session.run(OUTPUTS, {"observation": seen, "action_mask": masks})

    return export


def assert_agree(outputs, expected):
    for name, got, wanted in zip(OUTPUTS, outputs, expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-4, err_msg=name, strict=True)


def answers_of(bot, states):
    prediction = bot.predict(states)
    return [getattr(prediction, name) for name in OUTPUTS]


@pytest.mark.parametrize("name", ["standard", "odd", "dealt", "deep"])
def test_it_agrees_with_the_evaluator_batched_and_singly(exported, bots, random_positions, name):
    bot, run = boxilies.Bot.load(bots[name]), exported(bots[name])
    states, seen, masks = random_positions(bot.game, 1000)
    expected = answers_of(bot, states)
    # An even policy would agree whatever the graph did.
    assert (expected[0].max(axis=1) * masks.sum(axis=1)).max() > 2
    assert_agree(run(seen, masks), expected)
    singly = [run(seen[i : i + 1], masks[i : i + 1]) for i in range(len(states))]
    assert_agree([np.concatenate(parts) for parts in zip(*singly, strict=True)], expected)


@pytest.mark.parametrize("name", ["standard", "master"])
def test_opencv_runs_it(cli, bots, random_positions, tmp_path, name):
    import cv2

    bot = boxilies.Bot.load(bots.get(name, name))
    cli("export", bots.get(name, name), "--format", "onnx", "--out", tmp_path / "bot.onnx")
    states, seen, masks = random_positions(bot.game, 32)
    network = cv2.dnn.readNetFromONNX(str(tmp_path / "bot.onnx"))
    network.setInput(seen, "observation")
    network.setInput(masks, "action_mask")
    policy, value, margin = network.forward(OUTPUTS)
    assert_agree([policy, value.ravel(), margin.ravel()], answers_of(bot, states))


def test_a_bot_is_exported_for_another_game_that_it_can_play(
    exported, bots, random_positions, tmp_path
):
    path = tmp_path / "turned.yaml"
    path.write_text("stones: [[1,1,1,2], [1,1,1,1], [0,2,1,0], [0,1,0,1], [0,0,1,0]]")
    states, seen, masks = random_positions(boxilies.Game.load(path), 200)
    run = exported(bots["standard"], "--game", path)
    assert_agree(run(seen, masks), answers_of(boxilies.Bot.load(bots["standard"]), states))


def test_the_value_is_the_movers_in_both_seats(exported, bots, random_positions):
    states, seen, masks = random_positions("standard", 1000)
    values = exported(bots["standard"])(seen, masks)[1]
    for ply in (7, 8):
        late = [i for i, state in enumerate(states) if state.ply == ply]
        truth = [np.sign(boxilies.solve(states[i]).margin) for i in late]
        assert np.mean(np.sign(values[late]) == truth) > 0.7


def test_a_finished_game_gets_no_move_and_no_nan(exported, bots):
    env = boxilies.VectorEnv("standard", num_envs=3)
    env.reset(seed=0)
    for _ in range(9):
        seen = env.step(env.sample_actions())[0]
    policy, value, margin = exported(bots["standard"])(seen, env.action_masks())
    assert not policy.any()
    assert np.isfinite([value, margin]).all()


def test_the_file_is_valid_and_holds_its_game_and_vectors(exported, bots, tmp_path):
    run = exported(bots["odd"])
    model = onnx.load(tmp_path / "bot.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert (model.ir_version, model.opset_import[0].version) == (8, 17)
    game = json.loads({entry.key: entry.value for entry in model.metadata_props}["game"])
    assert boxilies.Game.load(game) == boxilies.Bot.load(bots["odd"]).game

    vectors = json.loads((tmp_path / "bot.vectors.json").read_text(encoding="utf-8"))
    assert vectors["game"] == game

    def column(key, dtype):
        return np.array([position[key] for position in vectors["positions"]], dtype)

    outputs = run(column("observation", np.int8), column("action_mask", bool))
    assert_agree(outputs, [column(name, np.float32) for name in OUTPUTS])


@pytest.mark.parametrize(
    "game",
    [
        "odd",
        "dealt",
        {"board": ["..x..", "..x..", "xx...", ".x..."], "stones": "random", "rotation": "none"},
        {"board": "1x2"},
        "five-by-five",
    ],
)
def test_master_is_exported_for_any_game(exported, bots, tmp_path, game):
    game = boxilies.Bot.load(bots[game]).game if str(game) in bots else boxilies.Game.load(game)
    (tmp_path / "game.json").write_text(game.to_json(), encoding="utf-8")
    run = exported("master", "--game", tmp_path / "game.json")
    onnx.checker.check_model(onnx.load(tmp_path / "bot.onnx"), full_check=True)
    master, env = boxilies.Bot.load("master"), boxilies.VectorEnv(game, num_envs=12)
    module = master.to_torch(game)
    seen, _ = env.reset(seed=0)
    for _ in range(game.length):
        expected, masks = answers_of(master, env.game_states()), env.action_masks()
        assert_agree(run(seen, masks), expected)
        logits, value, margin = module(seen, masks)
        assert_agree([x.detach().numpy() for x in (logits.softmax(1), value, margin)], expected)
        seen = env.step(env.sample_actions())[0]
    assert all(np.isfinite(output).all() for output in run(seen, env.action_masks()))


@pytest.mark.parametrize("name", ["odd", "master"])
def test_float_inputs_give_the_same_and_16_bits_keep_the_lookups_exact(
    cli, bots, random_positions, tmp_path, name
):
    from onnx.reference import ReferenceEvaluator
    from onnxruntime.transformers.float16 import convert_float_to_float16

    bot, game = bots.get(name, name), boxilies.Bot.load(bots["odd"]).game
    (tmp_path / "game.json").write_text(game.to_json(), encoding="utf-8")
    path = tmp_path / "bot.onnx"
    cli("export", bot, "--format", "onnx-float", "--game", tmp_path / "game.json", "--out", path)
    states, seen, masks = random_positions(game, 80)
    expected = answers_of(boxilies.Bot.load(bot), states)

    def outputs_of(model, dtype):
        inputs = {"observation": seen.astype(dtype), "action_mask": masks.astype(dtype)}
        return ReferenceEvaluator(model).run(OUTPUTS, inputs)

    assert_agree(outputs_of(onnx.load(path), np.float32), expected)
    floats = [each for each in onnx.load(path).graph.initializer if each.data_type == 1]
    assert max(np.abs(onnx.numpy_helper.to_array(each)).max() for each in floats) < 65504
    halved = convert_float_to_float16(onnx.load(path), op_block_list=[])
    policy, value, _ = outputs_of(halved, np.float16)
    assert policy.dtype == np.float16
    np.testing.assert_allclose(policy, expected[0], atol=0.02)
    np.testing.assert_allclose(value, expected[1], atol=0.02)
