"""A caller's own model, as the search calls it."""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import Played

Floats: TypeAlias = NDArray[np.float32]
ArrayFunction: TypeAlias = Callable[[NDArray[np.int8], NDArray[np.bool_]], Sequence[Any]]

OUTPUTS = ("logits", "values", "margins")


def is_module(model: object) -> bool:
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)


def is_model(player: Any) -> bool:
    """Whether it takes (observations, masks), where a function that plays takes a state."""

    def takes(function: Any, arguments: int) -> bool:
        try:
            inspect.signature(function).bind(*range(arguments))
        except (TypeError, ValueError):
            return False
        return True

    return takes(player.forward, 2) if is_module(player) else takes(player, 2) > takes(player, 1)


def own_games(model: object) -> Played | None:
    """What a module says that it is for, as its `games` or its `game`."""
    given = (getattr(model, name, None) for name in ("games", "game") if is_module(model))
    return next((each for each in given if isinstance(each, _core.Game | _core.Games)), None)


def frame_text(games: Played) -> str:
    return f"{games.rows} rows, {games.columns} columns and {games.slots} slots"


def tried(model: Any, games: Played, function: ArrayFunction | None = None) -> list[Any]:
    """The outputs for a few positions. Refuses a model that is for another frame."""
    own, function = own_games(model), function or as_function(model)
    observations, masks = _core.trial_arrays(games)
    if not isinstance(games, _core.Games):
        return shaped(function(observations, masks), masks.shape)
    frame = f"the frame of {frame_text(games)}"
    if own is not None and (type(own), frame_text(own)) != (_core.Games, frame_text(games)):
        kind = "a frame" if isinstance(own, _core.Games) else "one game"
        raise ValueError(f"the model is for {kind} of {frame_text(own)}, and not for {frame}")
    try:
        return shaped(function(observations, masks), masks.shape)
    except (RuntimeError, ValueError, IndexError) as error:
        sizes = f"{games.observation_size} entries and {games.action_count} actions"
        raise ValueError(f"the model fails in {frame}, which has {sizes}: {error}") from error


def tried_function(model: Any, games: Played) -> tuple[Any, bool]:
    """As the extension calls it, and whether it gives margins."""
    outputs = tried(model, games)
    check_logits(outputs[0], _core.trial_arrays(games)[1])
    return checked(as_function(model)), len(outputs) == 3


def as_function(model: Any) -> ArrayFunction:
    if not is_module(model):
        return model  # type: ignore[no-any-return]
    from boxilies._models.running import playing

    return playing(model)


def shaped(outputs: Any, masks_shape: Sequence[int]) -> list[Any]:
    """A model's logits, values and any margins, each in its shape. It may have further outputs."""
    if not isinstance(outputs, tuple | list) or len(outputs) < 2:
        given = f"{len(outputs)} items" if isinstance(outputs, tuple) else type(outputs).__name__
        raise TypeError(
            f"a model returns (logits, values) or (logits, values, margins), not {given}"
        )
    parts = []
    for name, output in zip(OUTPUTS, outputs, strict=False):
        part = output if hasattr(output, "shape") else np.asarray(output)
        # Only one number for each position is a margin.
        if name == "margins" and (output is None or math.prod(part.shape[1:]) > 1):
            break
        shape = tuple(masks_shape if name == "logits" else masks_shape[:1])
        if tuple(part.shape) not in (shape, (*shape, 1)):
            raise ValueError(f"the model's {name} must have shape {shape}, not {(*part.shape,)}")
        parts.append(part if part.ndim == len(shape) else part.reshape(shape))
    return parts


def _floats(output: Any) -> Floats:
    if hasattr(output, "detach"):
        output = output.float().numpy(force=True)
    return np.ascontiguousarray(output, np.float32)


def _downloaded(outputs: list[Any]) -> list[Any]:
    """A GPU's tensors in one copy, which is also the only wait."""
    if not all(getattr(each, "is_cuda", False) for each in outputs):
        return outputs
    joined = sys.modules["torch"].cat([each.detach().flatten() for each in outputs]).cpu()
    parts = joined.split([each.numel() for each in outputs])
    return [part.view(each.shape) for part, each in zip(parts, outputs, strict=True)]


def check_logits(logits: Any, masks: NDArray[np.bool_]) -> None:
    """Probabilities would pass for logits, and make a policy that is nearly even."""
    given = _floats(logits)
    legal = given[masks]
    if not 0 <= legal.min() < legal.max() < 1:
        return
    rounding = 1e-4 if logits.itemsize >= 4 else 2e-2
    for totals in (given.sum(1), given.sum(1, where=masks)):
        if np.allclose(totals, 1, rtol=0, atol=rounding):
            raise ValueError(
                "the model gives probabilities where it must give logits; "
                "leave out its last softmax"
            )


def checked(function: ArrayFunction) -> Callable[..., tuple[Floats, ...]]:
    """Gives (logits, values, margins) as the extension reads them."""
    is_first_call = True

    def evaluate(observations: NDArray[np.int8], masks: NDArray[np.bool_]) -> tuple[Floats, ...]:
        nonlocal is_first_call
        shape = masks.shape
        outputs = _downloaded(shaped(function(observations, masks), shape))
        if is_first_call:
            check_logits(outputs[0], masks)
            is_first_call = False
        return (*map(_floats, outputs), np.zeros(shape[0], np.float32))[:3]

    return evaluate
