"""Models that are made for their game: by a function, or by the one that FILE.py:NAME names."""

from __future__ import annotations

import importlib.util
import os
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from boxilies import _core
from boxilies._arguments import Played
from boxilies._evaluators import is_model, is_module, tried_function
from boxilies._models import onnx
from boxilies._models.trainer import ModelTrainer
from boxilies._models.weights import load_state, state_for

PARTS = ("model", "optimizer", "scheduler", "loss")


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        error.add_note(f"the model {name}:")
        raise


@lru_cache
def _imported(path: Path, changed: int) -> ModuleType:
    """As a script, it finds the modules beside it."""
    name = f"_model_{zlib.crc32(os.fsencode(path)):08x}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None:
        raise ValueError("the file's name must end in .py")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _function_named(text: str) -> Any:
    file, colon, name = text.rpartition(":")
    if not (colon and file and name.isidentifier()):
        raise ValueError("write it as FILE.py:NAME, where NAME(game) makes the module")
    if not Path(file).is_file():
        raise ValueError(f"there is no file {file}")
    module = _imported(Path(file).resolve(), Path(file).stat().st_mtime_ns)
    function = getattr(module, name, None)
    if not callable(function) or is_module(function):
        raise ValueError(f"{file} has no function or class {name}")
    return function


def made(maker: Any, games: Played, seed: int = 0) -> dict[str, Any]:
    """The module under "model", with any other PARTS that its maker returns."""
    is_named = isinstance(maker, str | bytes)
    with _blaming(os.fsdecode(maker) if is_named else getattr(maker, "__name__", repr(maker))):
        function = _function_named(os.fsdecode(maker)) if is_named else maker
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            given = function(games)
        parts = dict(given) if isinstance(given, Mapping) else {"model": given}
        if not is_module(parts.get("model")):
            raise TypeError(
                "it must return a torch.nn.Module, or a dict with one as 'model', "
                f"not {type(parts.get('model')).__name__}"
            )
        for key in parts.keys() - set(PARTS):
            raise ValueError(f"it returns {key!r}, which is none of {', '.join(PARTS)}")
    return parts


def trainers(
    model: Any, sets_rate: bool = False, **given: Any
) -> Callable[[Played, int], ModelTrainer]:
    """For a module or its maker. `sets_rate` says that a keyword overrides an optimizer's."""
    is_maker = isinstance(model, str | bytes) or (callable(model) and not is_model(model))
    if not (is_module(model) or is_maker):
        raise TypeError(
            f"the model must be a torch.nn.Module, or make one for a game, not {model!r}"
        )
    given = {key: part for key, part in given.items() if part is not None}

    def trainer_for(games: Played, seed: int) -> ModelTrainer:
        parts = {"model": model} if is_module(model) else made(model, games, seed)
        for key in parts.keys() & given.keys():
            raise ValueError(f"{key}= is given, and the model comes with one too")
        return ModelTrainer(**parts, **given, sets_rate=sets_rate)

    return trainer_for


def _loaded(name: bytes, weights: _core.Weights) -> Any:
    model = made(name, weights.games())["model"]
    with _blaming(os.fsdecode(name)):
        load_state(model, state_for(model, *weights.model()))
    return model


def playing(name: bytes, weights: _core.Weights) -> tuple[Any, bool]:
    return tried_function(_loaded(name, weights), weights.games())


def export(name: bytes, weights: _core.Weights, float_inputs: bool, path: bytes) -> None:
    onnx.export(_loaded(name, weights), weights.games(), float_inputs, path)
