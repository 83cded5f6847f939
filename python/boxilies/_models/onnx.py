"""A caller's module as an ONNX model with the inputs and outputs of every export."""

from __future__ import annotations

import importlib.util
import logging
import sys
import warnings

import torch
from torch import Tensor, nn

from boxilies import _core
from boxilies._arguments import Played
from boxilies._evaluators import tried_function
from boxilies._models import running

# The oldest that PyTorch's exporter writes.
OPSET = 18


class Exported(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        masks = action_mask.bool()
        given = self.model(observation.to(running.input_like(self.model).dtype), masks)
        logits, value, *margin = (each.float() for each in running.checked_outputs(given, masks))
        # Finite even in 16 bits, and then masked again, so that a finished game gets no NaN.
        policy = torch.where(masks, logits, -3e4).softmax(1) * masks.float()
        return policy, value, margin[0] if margin else torch.zeros_like(value)


def export(model: nn.Module, games: Played, float_inputs: bool, path: bytes) -> None:
    if importlib.util.find_spec("onnxscript") is None:
        raise ImportError(
            "PyTorch's exporter needs onnxscript; install it with: "
            f"{sys.executable} -m pip install onnxscript"
        )
    function, _ = tried_function(model, games)
    inputs = running.uploaded(running.input_like(model).device, *_core.trial_arrays(games))
    batch = torch.export.Dim("batch")
    # It remarks on its own internals, and on packages that no model here needs.
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with running.keeping_modes(model), warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                Exported(model).eval(),
                tuple(each.float() if float_inputs else each for each in inputs),
                input_names=["observation", "action_mask"],
                output_names=["policy", "value", "margin"],
                dynamic_shapes=({0: batch}, {0: batch}),
                opset_version=OPSET,
                verbose=False,
            )
    finally:
        log.setLevel(level)
    proto = program.model_proto
    if any(each.type.tensor_type.shape.dim[0].dim_value for each in proto.graph.input):
        raise ValueError("the model fixes the size of its batch; write x.shape[0] for len(x)")
    # They hold the paths and the lines of the model's source.
    for node in proto.graph.node:
        del node.metadata_props[:]
    _core.export_model(proto.SerializeToString(), function, games, path)
