"""The default loss, and the checks of a caller's own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from boxilies._evaluators import shaped

Loss: TypeAlias = Callable[[Any, Any], Tensor | Mapping[str, Any]]

# What the squared error of the margin, in stones, counts for beside the value's.
MARGIN_WEIGHT = 0.02

# During a step: each call's (outputs, batch, terms), so that the metrics needn't find them again.
_calls: ContextVar[list[tuple[Any, Any, list[Tensor]]] | None] = ContextVar("calls", default=None)


def default_terms(outputs: Any, batch: Any) -> list[Tensor]:
    """The policy's loss, the value's, and the margin's error, which is NaN without a margin."""
    logits, value, *margin = (each.float() for each in shaped(outputs, batch.masks.shape))
    masks, policy, value_target, margin_target = (
        torch.as_tensor(each, device=logits.device)
        for each in (batch.masks, batch.policy, batch.value_target, batch.margin_target)
    )
    policy_loss = -(torch.where(masks, logits, -1e9).log_softmax(1) * policy).sum(1).mean()
    value_loss = functional.mse_loss(value, value_target)
    error = value_loss.new_full((), math.nan)
    if margin:
        value_loss = value_loss + MARGIN_WEIGHT * functional.mse_loss(margin[0], margin_target)
        error = functional.l1_loss(margin[0].detach(), margin_target)
    terms = [policy_loss, value_loss, error]
    if (calls := _calls.get()) is not None:
        calls.append((outputs, batch, terms))
    return terms


def own_terms(loss: Loss, outputs: Any, batch: Any) -> tuple[list[Tensor], dict[str, Tensor]]:
    """The default terms, and those of a caller's loss by name, with "total" first."""
    calls: list[tuple[Any, Any, list[Tensor]]] = []
    token = _calls.set(calls)
    try:
        given = loss(outputs, batch)
    finally:
        _calls.reset(token)
    if isinstance(given, Mapping) and "total" not in given:
        raise ValueError(f"a loss that names its terms needs a 'total', but has {[*given]}")
    named = {"total": None, **given} if isinstance(given, Mapping) else {"total": given}
    device = outputs[0].device
    terms = {name: _scalar(name, term, device) for name, term in named.items()}
    if not terms["total"].requires_grad:
        raise ValueError(
            "the loss has no gradient: it doesn't depend on the model's outputs, or was detached"
        )
    usual = next((each for of, to, each in calls if of is outputs and to is batch), None)
    with torch.no_grad():
        return usual or default_terms(outputs, batch), terms


def _scalar(name: Any, term: Any, device: torch.device) -> Tensor:
    if not isinstance(name, str):
        raise TypeError(f"a term of the loss is named by a str, not {name!r}")
    what = "the loss" if name == "total" else f"the term {name!r} of the loss"
    if not isinstance(term, Tensor | int | float):
        raise TypeError(f"{what} must be a scalar tensor, not {type(term).__name__}")
    tensor = torch.as_tensor(term, dtype=torch.float32, device=device)
    if tensor.numel() != 1:
        raise ValueError(
            f"{what} must be a scalar, but has shape {(*tensor.shape,)}; take its mean"
        )
    return tensor.reshape(())
