"""An optimizer under the trainer's schedule, and its state in a checkpoint."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from boxilies._models.arrays import REST, Stored, to_arrays, to_state
from boxilies._models.weights import WRAPPERS


class ScheduledOptimizer:
    """Each group's rate is the peak of its schedule, until somebody else sets that rate.

    Of the groups' entries, a checkpoint has those that changed during the run. The others are
    settings, which a resume takes from its own optimizer. A scheduler sets the rates alone.
    """

    def __init__(
        self, optimizer: torch.optim.Optimizer, names: Mapping[Tensor, str], scheduler: Any = None
    ) -> None:
        if scheduler is not None and getattr(scheduler, "optimizer", None) is not optimizer:
            raise ValueError("the scheduler must be one of the optimizer that is passed with it")
        self.optimizer, self.scheduler = optimizer, scheduler
        self._names = names
        groups = optimizer.param_groups
        if any(each not in names for group in groups for each in group["params"]):
            raise ValueError("the optimizer has parameters that are not the model's")
        self._given = [group["lr"] for group in groups]
        self._peaks = [float(rate) for rate in self._given]
        self.peak = max(self._peaks)
        if scheduler is not None:
            self._given, self._peaks = [], []
        elif not self.peak > 0:
            raise ValueError(f"the optimizer's learning rate must be above 0, not {self.peak}")
        # By identity, so that it shows even when the same number is set.
        self._scheduled = list(self._given)
        self._settings: list[dict[str, Any]] = []

    def start(self, saved: Mapping[str, Stored]) -> None:
        self._settings = [
            {key: _snapshot(value) for key, value in group.items()} for group in self._groups()
        ]
        self.load(saved)

    def finish(self) -> None:
        for group, rate in zip(self.optimizer.param_groups, self._given, strict=False):
            group["lr"] = rate

    def step(self, learning_rate: float) -> float:
        """Returns the highest rate that it used."""
        groups = self.optimizer.param_groups
        for index, peak in enumerate(self._peaks):
            if self._is_scheduled(index):
                groups[index]["lr"] = self._scheduled[index] = learning_rate * peak / self.peak
        rate = max(float(group["lr"]) for group in groups)
        self.optimizer.step()
        return rate

    def end_iteration(self, loss: float) -> None:
        if isinstance(self.scheduler, torch.optim.lr_scheduler.ReduceLROnPlateau):
            self.scheduler.step(loss)
        elif self.scheduler is not None:
            self.scheduler.step()

    def arrays(self) -> dict[str, Stored]:
        changed = [
            {key: value for key, value in group.items() if self._has_changed(index, key, value)}
            for index, group in enumerate(self._groups())
        ]
        own = self.optimizer.state_dict() | {"param_groups": changed}
        saved = {"kind": self._kind(), "parameters": self._listed(), "state_dict": own}
        if self.scheduler is not None:
            saved["scheduler"] = type(self.scheduler).__name__, self.scheduler.state_dict()
        return to_arrays(saved)

    def load(self, arrays: Mapping[str, Stored]) -> None:
        if not arrays:
            return
        saved = to_state(arrays) if REST in arrays else _from_version_1(arrays, len(self._peaks))
        stored, groups = saved["state_dict"], self.optimizer.state_dict()["param_groups"]
        own = {name: place for place, name in enumerate(self._listed())}
        places = [own.get(name, own.get(_without_wrappers(name))) for name in saved["parameters"]]
        is_like = saved["kind"] == self._kind() and len(stored["param_groups"]) == len(groups)
        if not is_like or None in places:
            raise ValueError(
                f"this run has another optimizer, {saved['kind']} over {saved['parameters'][0]} "
                "and more; resume it with that, or start a new run with init="
            )
        if self.scheduler is not None:
            kind, schedule = saved["scheduler"]
            if kind != type(self.scheduler).__name__:
                raise ValueError(f"this run has another scheduler, {kind}; resume it with that")
            self.scheduler.load_state_dict(schedule)
        for index, changed in enumerate(stored["param_groups"]):
            groups[index] |= changed
            for key in changed:
                self._settings[index].pop(key, None)
        renumbered = dict(enumerate(places))
        state = {renumbered.get(key, key): value for key, value in stored["state"].items()}
        self.optimizer.load_state_dict(stored | {"state": state, "param_groups": groups})
        listed = [each for group in self.optimizer.param_groups for each in group["params"]]
        for place, parameter in enumerate(listed):
            if place in state and REST in arrays:
                loaded = self.optimizer.state[parameter]
                self.optimizer.state[parameter] = _in_own_types(loaded, state[place])
        self._scheduled = [
            None if "lr" in changed else group["lr"]
            for changed, group in zip(
                stored["param_groups"], self.optimizer.param_groups, strict=True
            )
        ]

    def _kind(self) -> str:
        return type(self.optimizer).__name__

    def _groups(self) -> list[dict[str, Any]]:
        groups = self.optimizer.state_dict()["param_groups"]
        return [{key: value for key, value in each.items() if key != "params"} for each in groups]

    def _listed(self) -> list[str]:
        return [
            self._names[each] for group in self.optimizer.param_groups for each in group["params"]
        ]

    def _is_scheduled(self, index: int) -> bool:
        rate = self.optimizer.param_groups[index]["lr"]
        return index < len(self._peaks) and rate is self._scheduled[index]

    def _has_changed(self, index: int, key: str, value: Any) -> bool:
        if key == "lr":
            return not self._is_scheduled(index)
        settings = self._settings[index] if index < len(self._settings) else {}
        return key not in settings or settings[key] != _snapshot(value)


def _snapshot(value: Any) -> object:
    try:
        return to_arrays({"": value})
    except TypeError:
        return id(value)  # A setting may be anything, such as a function.


def _in_own_types(loaded: Any, stored: Any) -> Any:
    """Loading gives a parameter's state that parameter's type, which may have fewer digits."""
    if isinstance(stored, Tensor):
        return loaded if loaded.dtype == stored.dtype else stored.to(loaded.device)
    if isinstance(stored, dict):
        return loaded | {key: _in_own_types(loaded[key], value) for key, value in stored.items()}
    if isinstance(stored, list | tuple):
        return type(stored)(map(_in_own_types, loaded, stored))
    if isinstance(stored, deque):
        return deque(map(_in_own_types, loaded, stored), stored.maxlen)
    return stored


def _without_wrappers(name: str) -> str:
    """Version 1 has them in a parameter's name."""
    return ".".join(part for part in name.split(".") if part not in WRAPPERS.values())


def _from_version_1(arrays: Mapping[str, Stored], groups: int) -> dict[str, Any]:
    """It has float32 under names such as AdamW/body.0.weight/exp_avg/Tensor."""
    state: dict[str, dict[str, Any]] = {}
    for name, tensor in to_state(arrays).items():
        optimizer, rest = name.split("/", 1)
        parameter, key, kind = rest.rsplit("/", 2)
        convert = {"int": int, "float": float, "scalar": torch.tensor}.get(kind)
        state.setdefault(parameter, {})[key] = convert(tensor.item()) if convert else tensor
    own = {"state": dict(enumerate(state.values())), "param_groups": [{}] * groups}
    return {"kind": optimizer, "parameters": list(state), "state_dict": own}
