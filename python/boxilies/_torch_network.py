"""A bot's network in PyTorch. export/onnx/graph.h says what the operations mean."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from boxilies import _core
from boxilies._arguments import Played


def _embedding_bag(table: Tensor, rows: Tensor) -> Tensor:
    padded = functional.pad(table, (0, 0, 0, 1))
    sums = functional.embedding_bag(rows.flatten(0, -2), padded, mode="sum", padding_idx=len(table))
    return sums.unflatten(0, rows.shape[:-1])


def _product(left: Tensor, right: Tensor) -> Tensor:
    if right.is_floating_point():
        return left.to(right.dtype) @ right
    return (left.float() @ right.float()).long()  # CUDA has no product of whole numbers.


OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "Sub": torch.sub,
    "Mul": torch.mul,
    "Div": torch.div,
    "Min": torch.minimum,
    "Max": torch.maximum,
    "Exp": torch.exp,
    "Sigmoid": torch.sigmoid,
    "MatMul": _product,
    "Relu": torch.relu,
    "Sign": torch.sign,
    "Softmax": lambda x: x.softmax(-1),
    "Sums": lambda observations, entries, columns, weights, size: observations.new_zeros(
        len(observations), size
    ).index_add(1, columns, observations[:, entries] * weights),
    "Gather": lambda table, indices: table[indices],
    "Columns": lambda x, columns: x[:, columns],
    "Terms": lambda x, indices: functional.pad(x, (0, 1)).gather(1, indices),
    "EmbeddingBag": _embedding_bag,
    "Linear": lambda layer, x: layer(x),
    "Count": lambda indices, size: functional.one_hot(indices, size).sum(-2),
    "Reshape": lambda x, *sizes: x.reshape(len(x), *sizes),
    "Constant": lambda table, *sizes: table.reshape(sizes),
    "Sum": lambda x, axis: x.sum(axis),
    "Largest": lambda x, axis: x.amax(axis),
    "Slice": lambda x, start, end: x[..., start:end],
    "Concat": lambda x, y: torch.cat([x, y], -1),
    "Float": lambda x: x,  # PyTorch promotes it to the type that it meets.
    "Whole": lambda x: x.long(),
}


class Network(nn.Module):
    """From observations to (logits, value, margin), for the player to move.

    The logits of masked actions mean nothing, unless `masks` is given to make them -inf.
    """

    def __init__(self, weights: _core.Weights, game: Played) -> None:
        super().__init__()
        self._nodes, tables, self._outputs = weights.graph(game)
        self._size = game.observation_size
        self.game = game
        self._file = weights.to_bytes()
        for name, values in tables.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.long), persistent=False)
        arrays = {name: torch.from_numpy(array) for name, array in weights.arrays().items()}
        for _, (name, *_), _, _ in self._nodes:
            if name in arrays:
                self._attach(name, nn.Parameter(arrays[name]))
            elif f"{name}.weight" in arrays:
                layer = nn.Linear(*arrays[f"{name}.weight"].shape, device="meta")
                layer.weight = nn.Parameter(arrays[f"{name}.weight"].T.contiguous())
                layer.bias = nn.Parameter(arrays[f"{name}.bias"])
                self._attach(name, layer)

    def weights(self) -> _core.Weights:
        """The bot's, with this module's parameters as they are now."""
        original = _core.Weights.from_bytes(self._file)
        arrays = original.arrays()
        layers = {name for name, part in self.named_modules() if isinstance(part, nn.Linear)}
        for name, parameter in self.named_parameters():
            is_turned = name.endswith(".weight") and name.removesuffix(".weight") in layers
            values = parameter.T if is_turned else parameter
            arrays[name] = values.float().contiguous().numpy(force=True)
        return original.with_arrays(self.game, arrays)

    def _attach(self, name: str, part: nn.Parameter | nn.Module) -> None:
        *parents, last = name.split(".")
        owner = self
        for parent in parents:
            if not hasattr(owner, parent):
                setattr(owner, parent, nn.ModuleList())
            owner = getattr(owner, parent)
        setattr(owner, last, part)

    def forward(self, observations: Any, masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        device = next(self.buffers()).device
        entries = torch.as_tensor(observations, device=device).long()
        if entries.shape[1:] != (self._size,):
            raise ValueError(f"the shape must be (batch, {self._size}), not {tuple(entries.shape)}")
        values = {"observation": entries}
        for operation, inputs, sizes, output in self._nodes:
            given = [values[name] if name in values else attrgetter(name)(self) for name in inputs]
            values[output] = OPERATIONS[operation](*given, *sizes)
        logits, value, margin = (values[name] for name in self._outputs)
        if masks is not None:
            logits = logits.masked_fill(torch.as_tensor(masks, device=device) == 0, -torch.inf)
        return logits, value, margin
