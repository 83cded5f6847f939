"""A caller's own torch.nn.Module: running it, and keeping its weights as arrays."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from boxilies._evaluators import OUTPUTS, ArrayFunction, Floats, shaped

# A model may be in training while threads play it.
_MODES = threading.RLock()


def input_like(model: nn.Module) -> Tensor:
    """A tensor on the device and of the type that the model's inputs should have."""
    tensors = chain(model.parameters(), model.buffers())
    return next((each for each in tensors if each.is_floating_point()), torch.empty(0))


def inputs_of(like: Tensor, observations: Any, masks: Any) -> tuple[Tensor, Tensor]:
    seen = torch.as_tensor(observations, device=like.device).to(like.dtype)
    return seen, torch.as_tensor(masks, device=like.device)


def checked_outputs(given: Any, masks: Any) -> list[Tensor]:
    outputs = shaped(given, masks.shape)
    for name, output in zip(OUTPUTS, outputs, strict=False):
        if not (isinstance(output, Tensor) and output.is_floating_point()):
            kind = f"{type(output).__name__} of dtype {output.dtype}"
            raise TypeError(f"the model's {name} must be a tensor of floats, not a {kind}")
    return outputs


@contextmanager
def keeping_modes(model: nn.Module) -> Iterator[None]:
    modes = [(module, module.training) for module in model.modules()]
    try:
        yield
    finally:
        for module, training in modes:
            module.training = training


def playing(model: nn.Module) -> ArrayFunction:
    """The model as it is at each call, in eval mode."""

    def evaluate(observations: Any, masks: Any) -> list[Tensor]:
        with _MODES, keeping_modes(model), torch.no_grad():
            outputs = model.eval()(*inputs_of(input_like(model), observations, masks))
        return checked_outputs(outputs, masks)

    return evaluate


def stored_tensors(model: nn.Module) -> dict[str, Tensor]:
    """Its state_dict, but for constants that a file can't hold, such as a mask of -inf."""
    return {
        name: value
        for name, value in model.state_dict(keep_vars=True).items()
        if isinstance(value, Tensor) and value.numel() > 0
        if isinstance(value, nn.Parameter) or not value.isinf().any()
    }


def description_of(model: nn.Module) -> str:
    """One line for each tensor and each layer, which tell this design from another."""
    shapes = (f"{name}: {list(value.shape)}" for name, value in stored_tensors(model).items())
    layers = (f"{name}: {type(part).__name__}" for name, part in model.named_modules())
    return "\n".join(chain(shapes, layers))


def to_array(tensor: Tensor) -> Floats:
    if tensor.is_complex():
        raise TypeError("complex weights can't be stored")
    array: Floats = torch.atleast_1d(tensor.detach()).float().cpu().contiguous().numpy()
    return array


def restored(own: Tensor, array: Floats) -> Tensor:
    """A tensor like `own` with the array's values. Where they are its own, no digit is lost."""
    stored = torch.from_numpy(array).view(own.shape).to(own.device)
    is_own = own.dtype != torch.float32 and torch.equal(own.float(), stored)
    return torch.empty_like(own).copy_(own.detach() if is_own else stored)


def load_arrays(model: nn.Module, arrays: Mapping[str, Floats]) -> None:
    tensors = model.state_dict()
    for name, array in arrays.items():
        tensors[name].copy_(restored(tensors[name], array))
