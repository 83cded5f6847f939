"""A caller's own torch.nn.Module: running it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from boxilies._evaluators import OUTPUTS, ArrayFunction, shaped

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
