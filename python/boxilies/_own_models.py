"""What there is for a caller's own module beside training. Each loads PyTorch when it is called."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from boxilies import _core
from boxilies._arguments import GamesLike, PathLike, to_choice
from boxilies._evaluators import is_module, own_games

if TYPE_CHECKING:
    import torch

Model = TypeVar("Model", bound="torch.nn.Module")


def default_loss(outputs: Any, batch: Any) -> torch.Tensor:
    """Cross-entropy with the search's policy, plus squared errors of the value and any margin."""
    from boxilies._models.loss import default_terms

    policy_loss, value_loss, _ = default_terms(outputs, batch)
    return policy_loss + value_loss


def load_weights(model: Model, path: PathLike) -> Model:
    """Gives the model the weights of its run folder or checkpoint, and returns it."""
    from boxilies._models.weights import load_state, state_for

    load_state(model, state_for(model, *_core.Weights.load(os.fsencode(path)).model()))
    return model


def export_model(
    model: torch.nn.Module,
    path: PathLike,
    format: Literal["onnx", "onnx-float"] = "onnx",
    game: GamesLike | None = None,
) -> None:
    """Writes what `boxilies export` writes. `game` is the model's own, else `standard`."""
    if not is_module(model):
        raise TypeError(f"the model must be a torch.nn.Module, not {model!r}")
    from boxilies._models.onnx import export

    float_inputs = to_choice("format", format, ("onnx", "onnx-float")) == 1
    played = _core.game_or_set(own_games(model) or "standard" if game is None else game)
    export(model, played, float_inputs, os.fsencode(path))
