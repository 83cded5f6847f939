"""A module's state_dict in a file, and how its design is known again."""

from __future__ import annotations

import json
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import torch
from torch import Tensor, nn

from boxilies._models.arrays import Stored, to_state

# These only run a module in another way, and are no part of its design. Each has it as this child.
WRAPPERS = {
    "DataParallel": "module",
    "DistributedDataParallel": "module",
    "OptimizedModule": "_orig_mod",
}


def kind_of(module: nn.Module) -> str:
    """Its class, as it is without scripting and once its lazy shapes are known."""
    wrapper = next((each for each in type(module).__mro__ if each.__name__ in WRAPPERS), None)
    kind = wrapper or getattr(module, "cls_to_become", None) or type(module)
    return str(
        module.original_name if isinstance(module, torch.jit.ScriptModule) else kind.__name__
    )


class Design:
    """The shape of each tensor and the kind of each layer, by their names without wrappers."""

    def __init__(self, shapes: Mapping[str, list[int] | None], layers: Mapping[str, str]) -> None:
        self._wrappers = {name: WRAPPERS[kind] for name, kind in layers.items() if kind in WRAPPERS}
        self.shapes = {self.plain(name): shape for name, shape in shapes.items()}
        self.layers = {
            self.plain(name): kind for name, kind in layers.items() if kind not in WRAPPERS
        }

    @classmethod
    def of(cls, model: nn.Module) -> Design:
        shapes = {
            name: None if nn.parameter.is_lazy(value) else list(value.shape)
            for name, value in model.state_dict(keep_vars=True).items()
            if isinstance(value, Tensor) and not is_extra_state(name)
        }
        return cls(shapes, {name: kind_of(part) for name, part in model.named_modules()})

    @classmethod
    def parse(cls, description: str) -> Design:
        lines = [line.rpartition(": ") for line in description.split("\n")]
        shapes = {name: json.loads(what) for name, _, what in lines if what.startswith("[")}
        return cls(shapes, {name: what for name, _, what in lines if not what.startswith("[")})

    def plain(self, name: str) -> str:
        parts = name.split(".")
        return ".".join(
            part for i, part in enumerate(parts) if self._wrappers.get(".".join(parts[:i])) != part
        )

    def __str__(self) -> str:
        return "\n".join(f"{k}: {what}" for k, what in [*self.shapes.items(), *self.layers.items()])


def is_extra_state(name: str) -> bool:
    return name.rpartition(".")[2] == "_extra_state"


def state_of(model: nn.Module) -> dict[str, Any]:
    """Its own tensors, and no copies, by their names without wrappers."""
    design = Design({}, {name: kind_of(part) for name, part in model.named_modules()})
    return {design.plain(name): value for name, value in model.state_dict(keep_vars=True).items()}


def load_state(model: nn.Module, state: Mapping[str, Any]) -> None:
    """The inverse of `state_of`."""
    design = Design.of(model)
    # It also carries the versions of the layers.
    own = model.state_dict(keep_vars=True)
    own.update({name: state[design.plain(name)] for name in own})
    model.load_state_dict(own)


def state_for(
    model: nn.Module, description: str, version: int, arrays: Mapping[str, Stored]
) -> dict[str, Any]:
    """What a file holds, as `state_of(model)` has it. Raises ValueError for another design."""
    stored, design, own = Design.parse(description), Design.of(model), state_of(model)
    state = {stored.plain(name): value for name, value in to_state(arrays).items()}
    if version == 1:
        # It left out empty tensors, buffers that hold an infinity, and extra state.
        for name in design.shapes.keys() - stored.shapes.keys():
            if not isinstance(own[name], nn.Parameter) or design.shapes[name] == [0]:
                del design.shapes[name]
        stored.shapes = {k: shape for k, shape in stored.shapes.items() if not is_extra_state(k)}
    for name, shape in design.shapes.items():
        design.shapes[name] = stored.shapes.get(name) if shape is None else shape
    for theirs, ours in zip_longest(str(stored).split("\n"), str(design).split("\n")):
        if theirs != ours:
            has, wants = (repr(line) if line else "nothing more" for line in (theirs, ours))
            raise ValueError(
                f"these are the weights of another model: it has {has} where this one has {wants}"
            )
    if version == 1:
        return own | {name: _from_float(value, own[name]) for name, value in state.items()}
    for name in own.keys() ^ state.keys():
        raise ValueError(f"these are the weights of another model: only one of them has {name}")
    return state


def _from_float(stored: Tensor, own: Tensor) -> Tensor:
    """Version 1 has only float32. Where the values are the model's own, it keeps their digits."""
    if nn.parameter.is_lazy(own):
        return stored
    stored = stored.view(own.shape)
    return own.detach() if torch.equal(own.float().cpu(), stored) else stored.to(own.dtype)
