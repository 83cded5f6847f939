"""A caller's own torch.nn.Module: running it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, chain
from typing import Any

import torch
from torch import Tensor, nn

from boxilies._evaluators import OUTPUTS, ArrayFunction, shaped

# A model may be in training while threads play it.
_MODES = threading.RLock()
ALIGNMENT = 64


def input_like(model: nn.Module) -> Tensor:
    """A tensor on the device and of the type that the model's inputs should have."""
    tensors = chain(model.parameters(), model.buffers())
    return next((each for each in tensors if each.is_floating_point()), torch.empty(0))


def uploaded(device: torch.device, *arrays: Any) -> list[Tensor]:
    """As tensors there. A GPU gets them in one copy, which the host doesn't wait for."""
    tensors = [torch.as_tensor(each) for each in arrays]
    if device.type != "cuda" or any(each.is_cuda for each in tensors):
        return [each.to(device) for each in tensors]
    starts = [0, *accumulate((each.nbytes // ALIGNMENT + 1) * ALIGNMENT for each in tensors)]

    def parts_of(packed: Tensor) -> list[Tensor]:
        return [
            packed[start : start + each.nbytes].view(each.dtype).view(each.shape)
            for start, each in zip(starts, tensors, strict=False)
        ]

    pinned = torch.empty(starts[-1], dtype=torch.uint8, pin_memory=True)
    for part, each in zip(parts_of(pinned), tensors, strict=True):
        part.copy_(each)
    return parts_of(pinned.to(device, non_blocking=True))


def inputs_of(like: Tensor, observations: Any, masks: Any) -> tuple[Tensor, Tensor]:
    seen, legal = uploaded(like.device, observations, masks)
    return seen.to(like.dtype), legal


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
