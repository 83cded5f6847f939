"""A user's own torch.nn.Module in the trainer and in the search."""

import json
import multiprocessing
import os
import signal
import traceback

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

import boxilies

GAME = boxilies.Game.load("standard")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TINY = {"iterations": 6, "games_per_iteration": 48, "batch_size": 64, "checkpoints": 3}


class Mlp(nn.Module):
    """With all that a resume must bring back: buffers, a counter, dropout and a constant."""

    def __init__(self, width=32, activation=nn.ReLU, seed=0, fault=None):
        super().__init__()
        torch.manual_seed(seed)
        self.body = nn.Sequential(
            nn.Linear(GAME.observation_size, width),
            nn.BatchNorm1d(width),
            activation(),
            nn.Dropout(0.05),
        )
        self.policy = nn.Linear(width, GAME.action_count)
        self.value = nn.Linear(width, 1)
        self.register_buffer("never", torch.tensor(-torch.inf))
        self.fault = fault

    def forward(self, observations, masks):
        hidden = self.body(observations)
        outputs = torch.where(masks, self.policy(hidden), self.never), self.value(hidden).tanh()
        return self.fault(*outputs) if self.fault else outputs


def bot_bytes(run):
    return (run / "bot.safetensors").read_bytes()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return boxilies.train(TINY, model=Mlp(), out=tmp_path_factory.mktemp("whole"))


def test_it_learns_on_its_device_and_leaves_the_usual_run(tmp_path, capsys):
    model = Mlp(128).to(DEVICE).eval()

    def keeps_win(model, simulations):
        player = boxilies.Player(model, GAME, simulations=simulations)
        return boxilies.evaluate(player, positions=600)["random_play"]["keeps_win"]["value"]

    untrained, threads = keeps_win(model, 0), torch.get_num_threads()
    run = boxilies.train(
        model=model,
        out=tmp_path,
        iterations=24,
        games_per_iteration=256,
        batch_size=128,
        checkpoints=2,
    )
    assert keeps_win(model, 32) > keeps_win(model, 0) > untrained + 0.15
    assert (model.training, torch.get_num_threads()) == (False, threads)
    assert "100%" in capsys.readouterr().err
    assert {"report.html", "events.out.tfevents.boxilies"} <= {path.name for path in run.iterdir()}
    stored = safetensors.torch.load_file(run / "bot.safetensors")
    assert torch.equal(stored["policy.weight"], model.policy.weight.cpu())
    assert keeps_win(boxilies.load_weights(Mlp(128, seed=1).to(DEVICE), run), 0) == keeps_win(
        model, 0
    )


def train_until_killed(out):
    def kill(row):
        if row["iteration"] >= 3:
            os.kill(os.getpid(), signal.SIGKILL)

    boxilies.train(TINY, model=Mlp(), out=out, progress=kill)


def test_a_killed_run_resumes_to_the_same_weights(whole, tmp_path):
    script = f"import runpy; runpy.run_path({__file__!r})['train_until_killed']({str(tmp_path)!r})"
    child = multiprocessing.get_context("spawn").Process(target=exec, args=(script, {}))
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    assert bot_bytes(tmp_path) != bot_bytes(whole)
    boxilies.train(model=Mlp(seed=1), out=tmp_path, resume=True)
    assert bot_bytes(tmp_path) == bot_bytes(whole)


def after_calls(calls, fault):
    count = iter(range(10**9))
    return lambda *outputs: fault(*outputs) if next(count) == calls else outputs


def test_ctrl_c_inside_the_model_saves_the_run(whole, tmp_path):
    def interrupt(*outputs):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        boxilies.train(TINY, model=Mlp(fault=after_calls(300, interrupt)), out=tmp_path)
    assert (tmp_path / "bot.safetensors").exists()
    assert bot_bytes(boxilies.train(model=Mlp(), out=tmp_path, resume=True)) == bot_bytes(whole)


def test_a_users_optimizer_is_used_saved_and_known_again(whole, tmp_path):
    def train(out, kind=torch.optim.SGD, **arguments):
        model = Mlp()
        groups = [
            {"params": model.body.parameters()},
            {"params": model.policy.parameters(), "lr": 0.1},
        ]
        optimizer = kind(groups, lr=0.05, momentum=0.9)
        run = boxilies.train(TINY, model=model, optimizer=optimizer, out=out, **arguments)
        assert [group["lr"] for group in optimizer.param_groups] == [0.05, 0.1]
        assert torch.equal(model.value.weight, Mlp().value.weight)
        return bot_bytes(run)

    finished = train(tmp_path)
    assert finished != bot_bytes(whole)
    before = files_in(tmp_path)
    with pytest.raises(ValueError, match="another optimizer, SGD"):
        train(tmp_path, torch.optim.RMSprop, resume=True, from_iteration=4)
    assert files_in(tmp_path) == before
    assert train(tmp_path, resume=True, from_iteration=4) == finished


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Mlp(16), r"another model: it has 'body.0.weight: \[32, 114\]'"),
        (lambda: Mlp(activation=nn.Tanh), "'body.2: ReLU' where this one has 'body.2: Tanh'"),
        (lambda: None, "written in Python"),
    ],
)
def test_resuming_with_another_model_is_refused(whole, make, cause):
    before = files_in(whole)
    with pytest.raises(ValueError, match=cause):
        boxilies.train(model=make(), out=whole, resume=True, iterations=8)
    assert files_in(whole) == before


def test_commands_say_where_such_a_bot_plays(cli, whole, smoke_run, tmp_path):
    for command in (["move"], ["export", "--format", "onnx", "--out", tmp_path / "bot.onnx"]):
        assert "boxilies.load_weights" in cli(*command, whole, status=2).stderr
    with pytest.raises(ValueError, match="architecture mlp"):
        boxilies.load_weights(Mlp(), smoke_run)


def fail(logits, values):
    raise KeyError("of my own")


FAULTS = [
    (
        lambda logits, values: (logits[:, 1:], values),
        ValueError,
        r"logits must have shape \(\d+, 180",
    ),
    (lambda logits, values: (logits, values.expand(-1, 2)), ValueError, "values must have shape"),
    (lambda logits, values: (logits, values.long()), TypeError, "values .* torch.int64"),
    (lambda logits, values: logits, TypeError, r"returns \(logits, values\)"),
    (lambda logits, values: (logits * torch.nan, values), ValueError, "logits.*NaN"),
    (lambda logits, values: (logits, values * torch.nan), ValueError, "values.*NaN"),
    (fail, KeyError, "of my own"),
]


@pytest.mark.parametrize(("fault", "error", "cause"), FAULTS)
def test_a_models_fault_is_named_and_the_last_checkpoint_stays(
    whole, tmp_path, fault, error, cause
):
    model = Mlp(fault=fault)
    with pytest.raises(error, match=cause):
        boxilies.train(TINY, model=model, out=tmp_path / "run")
    assert not list(tmp_path.iterdir())

    def spoil(row):
        if row["iteration"] >= 2:
            # Whichever comes first, of learning and playing.
            model.fault = fault

    model = Mlp()
    with pytest.raises(error, match=cause) as raised:
        boxilies.train(TINY, model=model, out=tmp_path, progress=spoil)
    assert (fault is fail) == ("in fail" in "".join(traceback.format_exception(raised.value)))
    assert (tmp_path / "checkpoints/000002.safetensors").exists()
    assert bot_bytes(boxilies.train(model=Mlp(), out=tmp_path, resume=True)) == bot_bytes(whole)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"width": 64}, "built-in"),
        ({"game": "any"}, "fails in the frame"),
        ({"device": "cuda"}, "its own device"),
        ({"optimizer": torch.optim.SGD(Mlp().parameters())}, "not the model's"),
    ],
)
def test_what_a_model_has_no_use_for_is_refused(tmp_path, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        boxilies.train(model=Mlp(), out=tmp_path / "run", **arguments)
    assert not list(tmp_path.iterdir())


def test_a_model_plays_as_the_bot_that_it_was_made_from_in_batches(smoke_run):
    bot, sizes = boxilies.Bot.load(smoke_run), []
    network = bot.to_torch().to(DEVICE)
    network.register_forward_pre_hook(lambda module, inputs: sizes.append(len(inputs[0])))
    envs = boxilies.VectorEnv(GAME, 100, random_openings=6)
    envs.reset(seed=0)
    ours, theirs = (
        boxilies.Player(each, simulations=32).moves(envs.game_states()) for each in (network, bot)
    )
    assert np.mean(ours == theirs) > 0.95
    assert max(sizes) == 100
    assert network.training
    assert (
        boxilies.play_match(boxilies.Player(network, simulations=8), "random", games=40, threads=2)[
            "score"
        ]["value"]
        > 0.8
    )


def test_a_function_of_observations_and_masks_gets_a_search():
    def blind(observations, masks):
        return np.zeros(masks.shape), np.zeros(len(masks))

    player = boxilies.Player(blind, GAME, simulations=300)
    by_ply = boxilies.evaluate(player, positions=200)["random_play"]["by_ply"]
    # The search alone sees to the end of the game from there.
    assert [row["keeps_win"]["value"] for row in by_ply if row["ply"] == 7] == [1]


@pytest.mark.parametrize("source", ["master", "smoke"])
def test_a_bot_goes_through_torch_and_the_trainer_and_back(cli, smoke_run, tmp_path, source):
    bot = boxilies.Bot.load(smoke_run if source == "smoke" else source)
    network, states = bot.to_torch(), [GAME.new_state("4@b2")]
    np.testing.assert_array_equal(
        boxilies.Bot.from_torch(network).predict(states).policy, bot.predict(states).policy
    )
    run = boxilies.train(
        model=network,
        out=tmp_path,
        iterations=2,
        games_per_iteration=16,
        batch_size=16,
        checkpoints=1,
        simulations=2,
    )
    assert "margin_error" in json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
    boxilies.Bot.from_torch(network).save(tmp_path / "tuned.safetensors")
    tuned = boxilies.Bot.load(tmp_path / "tuned.safetensors").predict(states)
    np.testing.assert_allclose(
        tuned.policy, network(*boxilies.observe(states))[0].softmax(1).detach(), atol=1e-4
    )
    assert not np.allclose(tuned.policy, bot.predict(states).policy, atol=1e-4)
    assert "@" in cli("move", tmp_path / "tuned.safetensors").stdout
    with pytest.raises(TypeError, match="to_torch"):
        boxilies.Bot.from_torch(Mlp())
