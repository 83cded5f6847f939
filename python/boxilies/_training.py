"""Training from a script."""

from __future__ import annotations

import importlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from boxilies import _core
from boxilies._arguments import PathLike, log_notice, to_integer, to_json, to_text
from boxilies._evaluators import is_module
from boxilies_command import torch_libraries

if TYPE_CHECKING:
    import torch

    from boxilies._models.trainer import ModelTrainer

Config: TypeAlias = "PathLike | Mapping[str, Any] | None"
Model = TypeVar("Model", bound="torch.nn.Module")


def train(
    config: Config = None,
    *,
    out: PathLike | None = None,
    resume: bool = False,
    from_iteration: int | None = None,
    init: PathLike | None = None,
    ray_address: str | None = None,
    progress: Callable[[dict[str, Any]], object] | None = None,
    model: torch.nn.Module | None = None,
    optimizer: torch.optim.Optimizer | None = None,
    verbose: bool | None = None,
    **settings: Any,
) -> Path:
    """Runs what `boxilies train` runs, and returns the run's folder.

    `config` is a preset, a file or a dict, and `settings` override its keys: `game`, `seed`,
    `threads` and the others. `progress` is called with each row of the metrics. After Ctrl-C or an
    exception in `progress`, the run is saved so that `resume=True` can go on with it;
    `from_iteration` goes back to an earlier checkpoint. With `ray_address`, HOST:PORT or 'auto',
    the games are played on that Ray cluster.

    `model` is trained in place of a built-in network, by `optimizer` or else AdamW. `verbose` shows
    the command's progress on standard error, by default for a model that has no `progress`.
    """
    source, given = _source_and_settings(config, settings)
    trainer = None if model is None else _trainer_of(model, optimizer, ray_address)
    if trainer is None and optimizer is not None:
        raise ValueError("an optimizer needs its model")
    run = _run_arguments(source, given, out, init)
    if from_iteration is not None:
        from_iteration = to_integer("from_iteration", from_iteration, 0, 10**6)
    if verbose is None:
        verbose = trainer is not None and progress is None

    def on_row(row: bytes) -> None:
        if progress is not None:
            with nullcontext() if trainer is None else trainer.newest():
                progress(json.loads(row))

    def write(text: bytes) -> None:
        if verbose:
            print(os.fsdecode(text), end="", file=sys.stderr, flush=True)

    terminal = sys.stderr.fileno() if verbose and sys.stderr.isatty() else -1
    ray = ray_address, os.fsencode(sys.executable)
    own = None
    if trainer is not None:
        # The keyword overrides the optimizer's rates, as it does a config's.
        rate = None if optimizer is None or "learning_rate" in given else trainer.optimizer.peak
        own = trainer, trainer.device, optimizer is not None, rate, progress is not None
    with nullcontext() if trainer is None else trainer.training_session():
        folder = _core.train(
            run, resume, from_iteration, *ray, own, on_row, log_notice, write, terminal
        )
    return Path(os.fsdecode(folder))


def sweep(
    config: Config = None,
    *,
    out: PathLike,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = _core.default_seeds,
    init: PathLike | None = None,
    progress: Callable[[str], object] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Runs what `boxilies sweep` runs, and returns its summary. `progress` gets its lines."""
    lists = []
    for key, values in (vary or {}).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"vary[{key!r}] must be a list of values, not {values!r}")
        lists.append((key, [_setting_text(key, value) for value in values]))
    summary = _core.sweep(
        _run_arguments(*_source_and_settings(config, settings), out, init),
        lists,
        to_integer("seeds", seeds, 1, _core.max_sweep_runs),
        log_notice,
        lambda line: progress(os.fsdecode(line)) if progress else None,
    )
    return dict(json.loads(summary))


def load_weights(model: Model, path: PathLike) -> Model:
    """Gives the model the weights of its run folder or checkpoint, and returns it."""
    from boxilies._models.weights import load_state, state_for

    load_state(model, state_for(model, *_core.Weights.load(os.fsencode(path)).model()))
    return model


def _trainer_of(
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer | None,
    ray_address: str | None,
) -> ModelTrainer:
    if not is_module(model):
        raise TypeError(f"the model must be a torch.nn.Module, not {model!r}")
    from boxilies._models.trainer import ModelTrainer

    if ray_address is not None:
        raise ValueError("a cluster's workers can't run a model that is written in Python")
    return ModelTrainer(model, optimizer)


def _setting_text(key: str, value: Any) -> str:
    """As it would follow `--vary`."""
    if isinstance(value, Mapping | list | _core.Game | _core.Games):
        return to_json(value)
    return "auto" if value is None else to_text(f"vary[{key!r}]", str(value))


def _source_and_settings(
    config: Config, settings: Mapping[str, Any]
) -> tuple[PathLike | None, dict[str, Any]]:
    """The preset or file, and the keys that override it. A dict has only keys."""
    if isinstance(config, Mapping):
        settings = {**config, **settings}
        config = None
    return config, {key: value for key, value in settings.items() if value is not None}


def _run_arguments(
    source: PathLike | None,
    settings: Mapping[str, Any],
    out: PathLike | None,
    init: PathLike | None,
) -> tuple[bytes | None, str, bytes | None, bytes | None]:
    if torch_libraries() is not None:
        # The learner then shares this LibTorch, wherever the package is installed.
        importlib.import_module("torch")
    return _path(source), to_json(settings), _path(out), _path(init)


def _path(path: PathLike | None) -> bytes | None:
    return None if path is None else os.fsencode(path)
