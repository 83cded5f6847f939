"""Training from a script."""

from __future__ import annotations

import importlib
import json
import logging
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from boxilies import _core
from boxilies._arguments import PathLike, to_integer, to_json
from boxilies_command import torch_libraries


def train(
    config: PathLike | Mapping[str, Any] | None = None,
    *,
    out: PathLike | None = None,
    resume: bool = False,
    from_iteration: int | None = None,
    init: PathLike | None = None,
    ray_address: str | None = None,
    progress: Callable[[dict[str, Any]], object] | None = None,
    **settings: Any,
) -> Path:
    """Runs what `boxilies train` runs, and returns the run's folder.

    `config` is a preset, a file or a dict, and `settings` override its keys: `game`, `seed`,
    `threads` and the others. `progress` is called with each row of the metrics. After Ctrl-C or an
    exception in `progress`, the run is saved so that `resume=True` can go on with it;
    `from_iteration` goes back to an earlier checkpoint. With `ray_address`, HOST:PORT or 'auto',
    the games are played on that Ray cluster.
    """
    if isinstance(config, Mapping):
        settings = {**config, **settings}
        config = None
    if torch_libraries() is not None:
        # The learner then shares this LibTorch, wherever the package is installed.
        importlib.import_module("torch")
    folder = _core.train(
        _path(config),
        to_json({key: value for key, value in settings.items() if value is not None}),
        _path(out),
        resume,
        None if from_iteration is None else to_integer("from_iteration", from_iteration, 0, 10**6),
        _path(init),
        ray_address,
        os.fsencode(sys.executable),
        lambda row: progress(json.loads(row)) if progress else None,
        lambda notice: logging.getLogger("boxilies").warning("%s", os.fsdecode(notice)),
    )
    return Path(os.fsdecode(folder))


def _path(path: PathLike | None) -> bytes | None:
    return None if path is None else os.fsencode(path)
