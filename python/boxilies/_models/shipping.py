"""A caller's module on its way to a cluster's workers."""

from __future__ import annotations

import io
import sys
import sysconfig
from contextlib import ExitStack
from types import ModuleType

import cloudpickle
import torch
from torch import nn


def _is_callers(name: str, module: ModuleType) -> bool:
    """Whether it is source that was not installed, so that a worker may lack it."""
    file = getattr(module, "__dict__", {}).get("__file__") or ""
    is_installed = "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))
    is_ours = name.partition(".")[0] in ("boxilies", "torch", "__main__")
    return file.endswith(".py") and module.__name__ == name and not (is_installed or is_ours)


def packed(model: nn.Module) -> bytes:
    file = io.BytesIO()
    registered = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as stack:
        for name, module in [*sys.modules.items()]:
            if name not in registered and _is_callers(name, module):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            torch.save(model, file, pickle_module=cloudpickle)
        except Exception as error:
            raise ValueError(f"the model can't be sent to a cluster's workers: {error}") from error
    return file.getvalue()


def unpacked(code: bytes) -> nn.Module:
    """Only for what a run's own learner has sent."""
    torch.set_num_threads(1)
    return torch.load(io.BytesIO(code), map_location="cpu", weights_only=False)
