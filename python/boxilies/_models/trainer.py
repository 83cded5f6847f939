"""A caller's own module as the trainer's learner and evaluator."""

from __future__ import annotations

import copy
import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

import torch
from torch import Tensor, nn

from boxilies import _core
from boxilies._arguments import Played
from boxilies._batch import Batch
from boxilies._evaluators import OUTPUTS, Floats, checked, tried
from boxilies._models import running, shipping, weights
from boxilies._models.arrays import Stored, is_dense, to_arrays, to_state
from boxilies._models.loss import Loss, default_terms, own_terms
from boxilies._models.optimizer import ScheduledOptimizer
from boxilies._own_models import default_loss

# A state_dict, by the model's own names.
Version = dict[str, Any]


class ModelTrainer:
    """Self-play and grading use older weights than the learner does. They all take turns with the
    one module, whose tensors are pointed at the weights of each, so it needn't be copied.
    """

    def __init__(
        self,
        model: nn.Module,
        optimizer: torch.optim.Optimizer | None = None,
        scheduler: Any = None,
        loss: Loss | None = None,
        sets_rate: bool = False,
    ) -> None:
        """With `sets_rate`, the config's learning rate overrides the optimizer's."""
        if not (loss is None or callable(loss)):
            raise TypeError(f"the loss must be a function of (outputs, batch), not {loss!r}")
        self._model, self._loss = model, None if loss is default_loss else loss
        self._takes_rate = optimizer is not None and scheduler is None and not sets_rate
        self._like = running.input_like(model)
        self.device: str = self._like.device.type
        self._design = weights.Design.of(model)
        names = {each: self._design.plain(name) for name, each in model.named_parameters()}
        learned = [parameter for parameter in names if parameter.requires_grad]
        if not learned:
            raise ValueError("the model has no parameter to learn")
        self._is_callers = optimizer is not None
        is_real = not any(each.is_complex() for each in learned)
        self.optimizer = ScheduledOptimizer(
            optimizer or torch.optim.AdamW(learned, betas=(0.9, 0.99), fused=is_real),
            names,
            scheduler,
        )
        self._frozen = self._frozen_parts() or []
        self._parameters: Version | None = None  # If they are all of its state.
        self._turn = threading.RLock()
        self._newest: Version = {}
        self._held = self._newest
        self._mode: bool | None = None
        # Of each step: its three losses, for each output NaN unless all of it is finite, and the
        # terms of a caller's loss, which have these names.
        self._steps: list[Tensor] = []
        self._names: list[list[str]] = []

    def settings(self) -> tuple[str, bool, float | None, bool, bool]:
        """As ModelSettings has them."""
        rate = self.optimizer.peak if self._takes_rate else None
        has_scheduler = self.optimizer.scheduler is not None
        return self.device, self._is_callers, rate, self._loss is not None, has_scheduler

    def code(self) -> bytes:
        with self.newest():
            return shipping.packed(self._model)

    @contextmanager
    def training_session(self) -> Iterator[None]:
        """Afterwards the caller's settings are as they were."""
        callers_threads = torch.get_num_threads()
        try:
            with running.keeping_modes(self._model):
                yield
        finally:
            self._hold(self._newest)
            torch.set_num_threads(callers_threads)
            self.optimizer.finish()

    def use_threads(self, threads: int) -> None:
        """0 is all cores. One of them searches."""
        threads = threads or min(torch.get_num_threads(), _core.available_cores())
        torch.set_num_threads(max(1, threads - 1))

    @contextmanager
    def newest(self) -> Iterator[None]:
        """Meanwhile the module is as it learns, and self-play waits."""
        with self._turn:
            self._hold(self._newest)
            self._set_mode(True)
            yield
            frozen = self._frozen_parts()
            self._frozen = self._frozen if frozen is None else frozen
            self._mode = None

    def _frozen_parts(self) -> list[nn.Module] | None:
        """Those in eval mode. None if all are, since then the model was only used to play."""
        parts = [m for m in self._model.modules() if weights.kind_of(m) not in weights.WRAPPERS]
        frozen = [part for part in parts if not part.training]
        return None if len(frozen) == len(parts) else frozen

    def _set_mode(self, is_learning: bool) -> None:
        if self._mode != is_learning:
            self._mode = is_learning
            self._model.train(is_learning)
            for part in self._frozen:
                part.training = False

    def _hold(self, version: Version) -> None:
        if version is self._held:
            return
        # A module may replace a buffer where it would update a parameter.
        for name, own in (self._parameters or self._model.state_dict(keep_vars=True)).items():
            if weights.is_extra_state(name):
                self._held[name] = copy.deepcopy(own)
                self._model.get_submodule(name.rpartition(".")[0]).set_extra_state(version[name])
            elif is_dense(own):
                self._held[name], own.data = own.data, version[name]
        self._held = version

    def _forward(self, version: Version, observations: Any, masks: Any) -> Any:
        is_learning = version is self._newest
        inputs = running.inputs_of(self._like, observations, masks)
        with self._turn, torch.set_grad_enabled(is_learning):
            self._hold(version)
            self._set_mode(is_learning)
            return self._model(*inputs)

    def prepare(self, games: Played) -> str:
        """Gives lazy layers their shapes, and returns the model's description."""
        if None in self._design.shapes.values() or isinstance(games, _core.Games):
            tried(self._model, games)
            self._design = weights.Design.of(self._model)
        for name, shape in self._design.shapes.items():
            if shape is None:
                raise ValueError(f"the model's {name} is lazy, and playing doesn't give it a shape")
        state = self._model.state_dict(keep_vars=True)
        if all(isinstance(each, nn.Parameter) for each in state.values()):
            self._parameters = state
        return str(self._design)

    def adopt(
        self, description: str, version: int, arrays: Mapping[str, Stored]
    ) -> dict[str, Stored]:
        """A file's arrays as `weights` would give them."""
        with self.newest():
            return to_arrays(weights.state_for(self._model, description, version, arrays))

    def evaluator(self, arrays: Mapping[str, Stored]) -> Callable[..., tuple[Floats, ...]]:
        state, version = to_state(arrays), {}
        with self._turn:
            for name, own in self._model.state_dict().items():
                value = version[name] = state[self._design.plain(name)]
                if is_dense(own) and not weights.is_extra_state(name):
                    # With the strides and the device of the model's own.
                    like = own if own.shape == value.shape else value.to(own)
                    version[name] = torch.empty_like(like).copy_(value)
        return checked(
            lambda observations, masks: running.checked_outputs(
                self._forward(version, observations, masks), masks
            )
        )

    def weights(self) -> dict[str, Stored]:
        with self.newest():
            state = weights.state_of(self._model)
            for name, value in state.items():
                if is_dense(value) and value.requires_grad and not value.isfinite().all():
                    raise ValueError(f"the model's {name} is not finite: it holds NaN or infinity")
            return to_arrays(state)

    def optimiser_state(self) -> dict[str, Stored]:
        return self.optimizer.arrays()

    def start(
        self, arrays: Mapping[str, Stored], saved: Mapping[str, Stored], weight_decay: float
    ) -> None:
        if not self._is_callers:
            self.optimizer.optimizer.param_groups[0]["weight_decay"] = weight_decay
        with self.newest():
            self.optimizer.start(saved)
            weights.load_state(self._model, to_state(arrays))

    def differentiate(self, arrays: Mapping[str, Any], seed: int) -> None:
        batch = Batch(
            **dict(zip(arrays, running.uploaded(self._like.device, *arrays.values()), strict=True))
        )
        batch.observations = batch.observations.to(self._like.dtype)
        with self._turn, torch.random.fork_rng([]), torch.enable_grad():
            self.optimizer.optimizer.zero_grad()
            torch.default_generator.manual_seed(seed)
            outputs = self._forward(self._newest, batch.observations, batch.masks)
            logits, *others = running.checked_outputs(outputs, batch.masks)
            if self._loss is not None:
                usual, own = own_terms(self._loss, outputs, batch)
            else:
                _refuse_further(outputs, 1 + len(others))
                usual, own = default_terms(outputs, batch), {}
            (own["total"] if own else usual[0] + usual[1]).backward()
        with torch.no_grad():
            parts = torch.where(batch.masks, logits, 0), *others, *others[:1] * (2 - len(others))
            sums = [part.float().mul(0).sum() for part in parts]
            self._steps.append(torch.stack([*usual, *sums, *own.values()]))
            self._names.append([*own])
        # Only a device is worth not waiting for. Here a fault is found before it is applied.
        if self.device == "cpu":
            _check_finite(self._steps[-1].tolist(), [*own])

    def end_steps(self) -> tuple[list[float], dict[str, float]]:
        """Sums since the last call: of the policy's loss, the value's and the margin's error; and
        of the terms of a caller's loss.
        """
        numbers = iter(torch.cat(self._steps).tolist())
        usual, terms = [0.0] * 3, dict[str, float]()
        for step, names in zip(self._steps, self._names, strict=True):
            row = [*islice(numbers, len(step))]
            _check_finite(row, names)
            usual = [total + part for total, part in zip(usual, row, strict=False)]
            for name, term in zip(names, row[6:], strict=True):
                terms[name] = terms.get(name, 0) + term
        self.optimizer.end_iteration(terms.get("total", usual[0] + usual[1]) / len(self._steps))
        self._steps.clear()
        self._names.clear()
        return usual, terms

    def apply(self, learning_rate: float) -> float:
        with self._turn:
            self._hold(self._newest)
            return self.optimizer.step(learning_rate)


def trainer_from_code(code: bytes) -> ModelTrainer:
    return ModelTrainer(shipping.unpacked(code))


def _refuse_further(outputs: Any, known: int) -> None:
    for place, output in enumerate(outputs[known:], known + 1):
        if output is not None:
            shape = tuple(getattr(output, "shape", ()))
            raise ValueError(
                f"nothing would train the model's output {place}, of shape {shape}: "
                "the default loss knows only logits, values and margins; pass loss="
            )


def _check_finite(step: list[float], names: list[str]) -> None:
    if not math.isfinite(step[0] + step[1]):
        parts = zip(OUTPUTS, step[3:], strict=False)
        name = next((name for name, part in parts if math.isnan(part)), "losses")
        raise ValueError(f"the model's {name} are not finite: they hold NaN or infinity")
    if names and not math.isfinite(step[6]):
        terms = zip(names[1:], step[7:], strict=True)
        causes = "".join(
            f", nor is its term {name!r}" for name, term in terms if not math.isfinite(term)
        )
        raise ValueError(f"the loss is not finite{causes}")
