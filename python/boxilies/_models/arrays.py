"""A state_dict as a file's arrays: each tensor in its own type, and nothing pickled."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

# The type as safetensors names it, the shape and the bytes.
Stored: TypeAlias = tuple[str, list[int], bytes]

# Holds all that is not a dense tensor at the top, as JSON that names the tensors within it.
REST = "boxilies/json"

TYPES = {
    "BOOL": torch.bool,
    "U8": torch.uint8,
    "I8": torch.int8,
    "U16": torch.uint16,
    "I16": torch.int16,
    "U32": torch.uint32,
    "I32": torch.int32,
    "U64": torch.uint64,
    "I64": torch.int64,
    "F8_E4M3": torch.float8_e4m3fn,
    "F8_E5M2": torch.float8_e5m2,
    "F16": torch.float16,
    "BF16": torch.bfloat16,
    "F32": torch.float32,
    "F64": torch.float64,
    "C64": torch.complex64,
    "C128": torch.complex128,
}
TYPE_NAMES = {dtype: name for name, dtype in TYPES.items()}
COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "bytes": bytes}


def is_dense(value: Any) -> bool:
    return isinstance(value, Tensor) and value.layout == torch.strided


def to_stored(name: str, tensor: Tensor) -> Stored:
    if tensor.dtype not in TYPE_NAMES:
        raise TypeError(f"{name} can't be stored: a file has no type {tensor.dtype}")
    flat = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor.detach()).view(-1)
    data = flat.view(torch.uint8).numpy().tobytes() if len(flat) else b""
    return TYPE_NAMES[tensor.dtype], list(tensor.shape), data


def to_tensor(stored: Stored) -> Tensor:
    name, shape, data = stored
    if not data:
        return torch.empty(shape, dtype=TYPES[name])
    return torch.frombuffer(bytearray(data), dtype=TYPES[name]).view(shape)


def to_arrays(state: Mapping[str, Any]) -> dict[str, Stored]:
    arrays = {name: to_stored(name, value) for name, value in state.items() if is_dense(value)}
    rest = {name: _encoded(v, name, arrays) for name, v in state.items() if not is_dense(v)}
    if rest:
        text = json.dumps(rest).encode()
        arrays[REST] = "U8", [len(text)], text
    return arrays


def to_state(arrays: Mapping[str, Stored]) -> dict[str, Any]:
    tensors = {name: to_tensor(stored) for name, stored in arrays.items() if name != REST}
    rest = json.loads(arrays[REST][2]) if REST in arrays else {}
    # Decoding takes the inner tensors out.
    others = {name: _decoded(value, tensors) for name, value in rest.items()}
    return tensors | others


def _encoded(value: Any, name: str, arrays: dict[str, Stored]) -> Any:
    def part(item: Any, key: object) -> Any:
        return _encoded(item, f"{name}/{key}", arrays)

    def parts(items: Any) -> list[Any]:
        return [part(item, index) for index, item in enumerate(items)]

    if is_dense(value):
        while name in arrays:
            name += "'"
        arrays[name] = to_stored(name, value)
        return {"tensor": name}
    if isinstance(value, Tensor):
        sparse = value.to_sparse().coalesce()
        layout = str(value.layout).removeprefix("torch.")
        return {"sparse": parts([sparse.indices(), sparse.values(), list(value.shape), layout])}
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc":
        kind = "ndarray" if isinstance(value, np.ndarray) else "numpy"
        return {kind: parts([torch.from_numpy(np.array(value))])}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list):
        return parts(value)
    if isinstance(value, Mapping):
        return {"dict": [[part(key, "key"), part(item, key)] for key, item in value.items()]}
    if isinstance(value, deque):
        return {"deque": parts([list(value), value.maxlen])}
    for kind, collection in COLLECTIONS.items():
        if isinstance(value, collection):
            return {kind: parts(value)}
    raise TypeError(f"{name} can't be stored without pickling: it is a {type(value).__name__}")


def _decoded(value: Any, tensors: dict[str, Tensor]) -> Any:
    if isinstance(value, list):
        return [_decoded(item, tensors) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "tensor":
        return tensors.pop(content)
    items = _decoded(content, tensors)
    if kind == "sparse":
        sparse = torch.sparse_coo_tensor(*items[:3], check_invariants=True).coalesce()
        return sparse.to_sparse(layout=getattr(torch, items[3]))
    if kind in ("ndarray", "numpy"):
        return items[0].numpy()[... if kind == "ndarray" else ()]
    if kind == "deque":
        return deque(*items)
    return dict(items) if kind == "dict" else COLLECTIONS[kind](items)
