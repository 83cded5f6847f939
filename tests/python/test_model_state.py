"""A user's model and its optimizer come back as their state_dicts would."""

import copy
from collections import deque

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

import boxilies

GAME = boxilies.Game.load({"board": "3x2"})
TINY = {
    "game": GAME,
    "iterations": 5,
    "games_per_iteration": 48,
    "batch_size": 64,
    "checkpoints": 5,
}


class Model(nn.Module):
    def __init__(self, seed=0, lazy=False):
        super().__init__()
        torch.manual_seed(seed)
        self.first = nn.LazyLinear(16) if lazy else nn.Linear(GAME.observation_size, 16)
        self.norm = nn.BatchNorm1d(16)
        self.head = nn.Linear(16, GAME.action_count + 1)

    def forward(self, observations, masks):
        outputs = self.head(self.norm(self.first(observations)).relu())
        return outputs[:, 1:], outputs[:, 0].tanh()


class Hoarder(Model):
    """With all that a state_dict may hold. What it has counted goes into its values."""

    def __init__(self, seed=0):
        super().__init__(seed)
        self.double()
        self.register_buffer("large", torch.tensor(2**24 + 1 + seed))
        self.register_buffer("best", torch.tensor(torch.inf))
        self.register_buffer("flags", torch.rand(3) < 0.5)
        self.register_buffer("short", torch.rand(3, 2).T.bfloat16())
        self.register_buffer("waves", torch.rand(2, dtype=torch.complex64))
        self.register_buffer("nothing", torch.empty(0, 2))
        self.register_buffer("links", torch.rand(3, 3).round().to_sparse())
        self.notes = {"steps": 0, (1, "a"): [None, -np.inf, np.float32(seed), deque([b"x"], 2)]}

    def get_extra_state(self):
        return self.notes

    def set_extra_state(self, state):
        self.notes = state

    def forward(self, observations, masks):
        logits, values = super().forward(observations, masks)
        if self.training:
            self.notes["steps"] += 1
            self.best = self.best.minimum(values.detach().min().float())
        return logits, values / (1 + self.notes["steps"] / 100)


class Counting(torch.optim.SGD):
    """It counts its steps in its groups, and keeps a history in its state."""

    def step(self):
        for group in self.param_groups:
            group["k"] = group.get("k", 0) + 1
            for parameter in group["params"]:
                history = self.state[parameter].setdefault("history", [])
                history[:] = [*history[-1:], parameter.grad.clone()]
                parameter.data -= group["lr"] * sum(history) / group["k"] ** 0.5


def assert_same(one, other):
    assert one.keys() == other.keys()
    for name, value in one.items():
        if isinstance(value, torch.Tensor):
            torch.testing.assert_close(value, other[name], rtol=0, atol=0, msg=name)
        else:
            assert repr(value) == repr(other[name])


def stop_at(iteration, before=lambda row: None):
    def progress(row):
        before(row)
        if row["iteration"] == iteration:
            raise KeyboardInterrupt

    return progress


def test_each_entry_comes_back_in_its_own_type(tmp_path):
    model = Hoarder()
    boxilies.train(TINY, model=model, out=tmp_path)
    assert model.notes["steps"] > 0
    assert_same(boxilies.load_weights(Hoarder(1), tmp_path).state_dict(), model.state_dict())
    assert model.large == 2**24 + 1


def test_a_file_of_plain_tensors_is_the_state_dict(tmp_path):
    model = Model()
    boxilies.train(TINY, model=model, out=tmp_path)
    assert_same(safetensors.torch.load_file(tmp_path / "bot.safetensors"), model.state_dict())


def test_what_only_pickle_could_hold_is_refused_at_once(tmp_path):
    model = Hoarder()
    model.notes["callback"] = print
    with pytest.raises(TypeError, match="_extra_state/callback can't be stored without pickling"):
        boxilies.train(TINY, model=model, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("make", [Counting, torch.optim.AdamW, torch.optim.NAdam])
@pytest.mark.parametrize("anew", [True, False])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, make, anew):
    def fresh(seed):
        model = Hoarder(seed)
        return {"model": model, "optimizer": make(model.parameters(), lr=0.01)}

    whole, broken = fresh(0), fresh(0)
    boxilies.train(TINY, **whole, out=tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        boxilies.train(TINY, **broken, out=tmp_path / "broken", progress=stop_at(3))
    broken = fresh(1) if anew else broken
    boxilies.train(**broken, out=tmp_path / "broken", resume=True, verbose=False)
    assert_same(broken["model"].state_dict(), whole["model"].state_dict())
    assert_same(*(each["optimizer"].state_dict() for each in (broken, whole)))


def test_a_resume_takes_the_optimizers_new_settings(tmp_path):
    for decay, iterations in ((0.5, 3), (0.25, 4)):
        model = Model()
        optimizer = torch.optim.AdamW(model.parameters(), weight_decay=decay)
        boxilies.train(
            TINY,
            model=model,
            optimizer=optimizer,
            out=tmp_path,
            resume=iterations > 3,
            iterations=iterations,
        )
        assert optimizer.param_groups[0]["weight_decay"] == decay


def test_progress_finds_the_weights_that_its_row_describes(tmp_path):
    model, seen = Model(), []

    def look(row):
        saved = tmp_path / f"checkpoints/{row['iteration']:06}.safetensors"
        seen.append((copy.deepcopy(model.state_dict()), safetensors.torch.load_file(saved)))

    boxilies.train(TINY, model=model, out=tmp_path, progress=look)
    assert len(seen) == 5
    for own, saved in seen:
        assert torch.equal(own["head.weight"], saved["head.weight"])


@pytest.mark.parametrize("stops", [False, True])
def test_a_learning_rate_that_a_callback_sets_holds(tmp_path, stops):
    rows, weights = [], []

    def run(progress, **how):
        model = Model()
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)

        def halt(row):
            rows.append(row)
            weights.append(model.head.weight.detach().clone())
            if row["iteration"] == 3:
                optimizer.param_groups[0]["lr"] = 0

        boxilies.train(
            TINY, model=model, optimizer=optimizer, out=tmp_path, progress=progress(halt), **how
        )

    if stops:
        with pytest.raises(KeyboardInterrupt):
            run(lambda halt: stop_at(3, halt))
    run(lambda halt: halt, resume=stops)
    assert [row["learning_rate"] > 0 for row in rows[1:]] == [True, True, False, False]
    assert [torch.equal(each, weights[2]) for each in weights] == [False, False, True, True, True]


@pytest.mark.parametrize("wrap", [lambda model: model, nn.DataParallel])
def test_a_frozen_part_stays_frozen_and_a_model_in_eval_mode_learns(tmp_path, wrap):
    frozen, playing = Model(), Model().eval()
    frozen.norm.eval()
    for name, model in (("frozen", frozen), ("playing", playing)):
        boxilies.train(TINY, model=wrap(model), out=tmp_path / name)
    assert (frozen.norm.num_batches_tracked, frozen.norm.running_mean.any()) == (0, False)
    assert playing.norm.num_batches_tracked > 0


def test_a_callback_may_freeze_a_part(tmp_path):
    model, counts = Model(), []

    def freeze(row):
        counts.append(int(model.norm.num_batches_tracked))
        model.norm.train(row["iteration"] < 3)

    boxilies.train(TINY, model=model, out=tmp_path, progress=freeze)
    assert 0 < counts[1] < counts[2] == counts[4]


def compiled_part(model):
    model.head = torch.compile(model.head, backend="eager")
    return model


@pytest.mark.parametrize("wrap", [nn.DataParallel, compiled_part])
def test_a_wrapper_is_no_part_of_a_models_design(tmp_path, wrap):
    model = Model()
    boxilies.train(TINY, model=wrap(model), out=tmp_path)
    loaded = boxilies.load_weights(Model(1), tmp_path)
    assert torch.equal(loaded.head.weight, model.head.weight)
    boxilies.train(model=loaded, out=tmp_path, resume=True, iterations=6)
    assert torch.equal(
        nn.utils.parameters_to_vector(boxilies.load_weights(wrap(Model(2)), tmp_path).parameters()),
        nn.utils.parameters_to_vector(loaded.parameters()),
    )


def test_lazy_layers_train_resume_and_load(tmp_path):
    boxilies.train(TINY, model=Model(lazy=True), out=tmp_path)
    model = Model(1, lazy=True)
    boxilies.train(model=model, out=tmp_path, resume=True, iterations=6)
    for lazy in (True, False):
        assert_same(
            boxilies.load_weights(Model(2, lazy), tmp_path).state_dict(), model.state_dict()
        )


@pytest.mark.parametrize("masked", [False, True])
def test_probabilities_are_refused_and_their_logarithms_are_not(tmp_path, masked):
    class Soft(Model):
        def forward(self, observations, masks):
            logits, values = super().forward(observations, masks)
            return self.last(logits.masked_fill(~masks, -1e9) if masked else logits), values

    model = Soft()
    model.last = nn.Softmax(1)
    for call in (
        lambda: boxilies.train(TINY, model=model, out=tmp_path / "run"),
        lambda: boxilies.Player(model, GAME),
        lambda: boxilies.search(
            lambda seen, masks: model.eval()(torch.as_tensor(seen).float(), torch.as_tensor(masks)),
            [GAME.new_state()],
        ),
    ):
        with pytest.raises(ValueError, match="must give logits"):
            call()
    assert not (tmp_path / "run").exists()
    model.last = nn.LogSoftmax(1)
    boxilies.train(TINY, model=model, out=tmp_path / "run")


def test_one_error_says_why_a_model_of_one_game_cannot_draw_its_games(tmp_path):
    with pytest.raises(ValueError, match="fails in the frame of 8 rows") as refusal:
        boxilies.train(model=Model(), game="any", out=tmp_path)
    assert "architecture" not in str(refusal.value)


@pytest.mark.parametrize(
    "line",
    [
        "weight_decay: 0.3",
        "learning_rate: 0.3",
        "width: 32",
        "device: cuda",
        "precision: bfloat16",
        "architecture: conv",
    ],
)
def test_a_key_of_a_config_file_is_not_passed_over(tmp_path, line):
    (tmp_path / "config.yaml").write_text(f"seed: 1\n{line}\n")
    model = Model()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    with pytest.raises(
        ValueError, match=f"config.yaml:2: '{line.split(':')[0]}' would have no effect"
    ):
        boxilies.train(
            tmp_path / "config.yaml", model=model, optimizer=optimizer, out=tmp_path / "run", **TINY
        )


def test_a_built_in_runs_config_serves_a_model_and_its_threads_count(tmp_path):
    config = boxilies.train(TINY, out=tmp_path / "a", threads=4) / "config.yaml"
    model, threads = Model(), set()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    boxilies.train(
        config,
        model=model,
        optimizer=optimizer,
        out=tmp_path / "b",
        progress=lambda _: threads.add(torch.get_num_threads()),
    )
    assert threads == {3}
    assert "learning_rate: 0.1\n" in (tmp_path / "b/config.yaml").read_text()
