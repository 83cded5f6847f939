"""A caller's own module as the trainer's learner and evaluator."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from boxilies import _core
from boxilies import _torch_model as models
from boxilies._arguments import to_integer
from boxilies._evaluators import OUTPUTS, Floats, checked

# What the squared error of the margin, in stones, counts for beside the value's.
MARGIN_WEIGHT = 0.02
Version = dict[str, Tensor]


class ModelTrainer:
    """Self-play and grading use older weights than the learner does. They all take turns with the
    one module, whose tensors are pointed at the weights of each, so it needn't be copied.
    """

    def __init__(self, model: nn.Module, optimizer: torch.optim.Optimizer | None) -> None:
        self.description = models.description_of(model)
        self._model = model
        self._like = models.input_like(model)
        self._stored = models.stored_tensors(model)
        self._has_buffers = not all(
            isinstance(each, nn.Parameter) for each in self._stored.values()
        )
        self._names = {parameter: name for name, parameter in model.named_parameters()}
        learned = [parameter for parameter in self._names if parameter.requires_grad]
        if not learned:
            raise ValueError("the model has no parameter to learn")
        self._is_callers = optimizer is not None
        self._optimizer = optimizer or torch.optim.AdamW(learned, betas=(0.9, 0.99), fused=True)
        groups = self._optimizer.param_groups
        if any(each not in self._names for group in groups for each in group["params"]):
            raise ValueError("the optimizer has parameters that are not the model's")
        self.rates = [float(group["lr"]) for group in groups]
        self._turn = threading.RLock()
        self._newest: Version = {}
        self._held = self._newest
        self._mode: bool | None = None

    @contextmanager
    def lent(self, threads: int | str) -> Iterator[None]:
        """Afterwards the caller's settings are as they were."""
        callers_threads = torch.get_num_threads()
        try:
            if threads == "auto":
                threads = min(callers_threads, _core.available_cores())
            # One core searches.
            torch.set_num_threads(max(1, to_integer("threads", threads, 1, _core.max_threads) - 1))
            with models.keeping_modes(self._model):
                yield
        finally:
            self._hold(self._newest)
            torch.set_num_threads(callers_threads)
            for group, rate in zip(self._optimizer.param_groups, self.rates, strict=True):
                group["lr"] = rate

    @contextmanager
    def newest(self) -> Iterator[None]:
        """Meanwhile the module has the learner's weights, and self-play waits."""
        with self._turn:
            self._hold(self._newest)
            yield
            self._mode = None  # A callback may have changed it.

    def _hold(self, version: Version) -> None:
        if version is self._held:
            return
        # A module may replace a buffer where it would update a parameter.
        tensors = self._model.state_dict(keep_vars=True) if self._has_buffers else self._stored
        self._held.update({name: tensors[name].data for name in self._stored})
        self._held = version
        for name in self._stored:
            tensors[name].data = version[name]

    def _forward(self, version: Version, observations: Any, masks: Any) -> list[Tensor]:
        is_learning = version is self._newest
        inputs = models.inputs_of(self._like, observations, masks)
        with self._turn, torch.set_grad_enabled(is_learning):
            self._hold(version)
            if self._mode != is_learning:
                self._model.train(is_learning)
                self._mode = is_learning
            outputs = self._model(*inputs)
        return models.checked_outputs(outputs, masks)

    def evaluator(self, arrays: Mapping[str, Floats]) -> Callable[..., tuple[Floats, ...]]:
        with self._turn:
            own = self._model.state_dict()
            version = {name: models.restored(own[name], array) for name, array in arrays.items()}
        return checked(lambda observations, masks: self._forward(version, observations, masks))

    def load(self, arrays: Mapping[str, Floats]) -> None:
        with self.newest():
            models.load_arrays(self._model, arrays)

    def weights(self) -> dict[str, Floats]:
        with self.newest():
            own = self._model.state_dict()
            arrays = {name: models.to_array(own[name]) for name in self._stored}
        for name, array in arrays.items():
            if not np.isfinite(array).all():
                raise ValueError(f"the model's {name} is not finite: it holds NaN or infinity")
        return arrays

    def start(
        self, weights: Mapping[str, Floats], saved: Mapping[str, Floats], weight_decay: float
    ) -> None:
        self._load_optimiser(saved)
        self.load(weights)
        if not self._is_callers:
            self._optimizer.param_groups[0]["weight_decay"] = weight_decay

    def differentiate(
        self, observations: Any, masks: Any, policy: Any, outcome: Any, margin: Any, seed: int
    ) -> tuple[float, float, float]:
        """Returns the losses of the policy and of the value, and the margin's error."""
        masks, policy, outcome, margin = (
            torch.as_tensor(each, device=self._like.device)
            for each in (masks, policy, outcome, margin)
        )
        with self._turn, torch.random.fork_rng([]), torch.enable_grad():
            self._optimizer.zero_grad()
            torch.default_generator.manual_seed(seed)
            outputs = [each.float() for each in self._forward(self._newest, observations, masks)]
            logits = torch.where(masks, outputs[0], -1e9)
            policy_loss = -(logits.log_softmax(1) * policy).sum(1).mean()
            value_loss = functional.mse_loss(outputs[1], outcome)
            error = math.nan
            if len(outputs) == 3:
                value_loss = value_loss + MARGIN_WEIGHT * functional.mse_loss(outputs[2], margin)
                error = functional.l1_loss(outputs[2].detach(), margin).item()
            (policy_loss + value_loss).backward()
        losses = policy_loss.item(), value_loss.item()
        if not math.isfinite(sum(losses)):
            parts = zip(OUTPUTS, [logits, *outputs[1:]], strict=False)
            name = next((name for name, part in parts if not part.isfinite().all()), "losses")
            raise ValueError(f"the model's {name} are not finite: they hold NaN or infinity")
        return *losses, error

    def apply(self, learning_rate: float) -> None:
        for group, rate in zip(self._optimizer.param_groups, self.rates, strict=True):
            group["lr"] = learning_rate * rate / max(self.rates)
        with self._turn:
            self._hold(self._newest)
            self._optimizer.step()

    def optimiser_state(self) -> dict[str, Floats]:
        """By names such as AdamW/body.0.weight/exp_avg/Tensor."""
        arrays = {}
        for parameter, entries in self._optimizer.state.items():
            for key, value in entries.items():
                if value is None:
                    continue
                if parameter not in self._names or not isinstance(value, Tensor | int | float):
                    raise TypeError(
                        f"the optimizer's {key!r} is no tensor or number of a parameter"
                    )
                kind = "scalar" if getattr(value, "ndim", 1) == 0 else type(value).__name__
                name = f"{type(self._optimizer).__name__}/{self._names[parameter]}/{key}/{kind}"
                arrays[name] = models.to_array(torch.as_tensor(value))
        return arrays

    def _load_optimiser(self, saved: Mapping[str, Floats]) -> None:
        if not saved:
            return
        listed = (each for group in self._optimizer.param_groups for each in group["params"])
        places = {self._names[parameter]: place for place, parameter in enumerate(listed)}
        state: dict[int, dict[str, Any]] = {}
        for name, array in saved.items():
            optimizer, rest = name.split("/", 1)
            parameter, key, kind = rest.rsplit("/", 2)
            if optimizer != type(self._optimizer).__name__ or parameter not in places:
                raise ValueError(
                    f"this run has another optimizer, {optimizer} over {parameter} and more; "
                    "resume it with that, or start a new run with init="
                )
            convert = {"int": int, "float": float, "scalar": torch.tensor}.get(kind)
            value = convert(array.item()) if convert else torch.from_numpy(array)
            state.setdefault(places[parameter], {})[key] = value
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})
