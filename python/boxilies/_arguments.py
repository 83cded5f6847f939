"""Checks and conversions of what callers pass."""

from __future__ import annotations

import json
import logging
import operator
import os
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core

PathLike: TypeAlias = "str | os.PathLike[str]"
GameLike: TypeAlias = "_core.Game | PathLike | Mapping[str, Any]"
GamesLike: TypeAlias = "GameLike | _core.Games | Sequence[GameLike]"
Played: TypeAlias = "_core.Game | _core.Games"

MAX_SEED = 2**64 - 1
MAX_SAMPLES = 1_000_000


def to_integer(name: str, value: Any, least: int, most: int) -> int:
    """Takes Python's, NumPy's and PyTorch's integers, but no bool and no float."""
    try:
        number = None if isinstance(value, bool | np.bool_) else operator.index(value)
    except TypeError:
        number = None
    if number is None:
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def to_text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a str, not {text!r}")
    try:
        # Two halves that stand together make a character.
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise ValueError(f"{name} holds half a surrogate pair: {text!r}") from None


def to_seed(seed: int | None) -> int:
    return secrets.randbits(63) if seed is None else to_integer("a seed", seed, 0, MAX_SEED)


def to_execution(seed: int, threads: int) -> tuple[int, int]:
    return to_seed(seed), to_integer("threads", threads, 1, _core.max_threads)


def to_seconds(name: str, seconds: float) -> float:
    if not seconds > 0:
        raise ValueError(f"{name} must be above 0, not {seconds!r}")
    return seconds


def to_choice(name: str, value: object, choices: Sequence[str]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices.index(value)


def check_reset_options(options: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in options.keys() - set(known):
        raise ValueError(f"reset has no option {key!r}; it knows {', '.join(known)}")


def log_notice(notice: bytes) -> None:
    logging.getLogger("boxilies").warning("%s", os.fsdecode(notice))


class Settled:
    """Refuses to set the attributes in SETTLED, which would read back but have no effect.

    A constructor puts them in `__dict__`.
    """

    SETTLED: tuple[str, ...] = ()
    NOUN = "environment"

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.SETTLED:
            raise AttributeError(f"{name} can't be changed; make a new {self.NOUN}")
        super().__setattr__(name, value)


def to_actions(given: Any, games: int, action_count: int) -> NDArray[np.int32]:
    """One action for each game. Whether an int32 is in range is left to the environment."""
    try:
        actions = np.asarray(given)
    except ValueError:
        actions = np.fromiter(given, object)
    if actions.shape != (games,):
        raise ValueError(
            f"game 0 to game {games - 1} need one action each, in shape ({games},), "
            f"but the shape is {actions.shape}"
        )
    if actions.dtype.kind in "iu":
        narrow = np.ascontiguousarray(actions, np.int32)
        if narrow is actions or np.array_equal(narrow, actions):
            return narrow
    # Converting a list to an array hides which of its items had the wrong type.
    items = given if isinstance(given, list | tuple) else actions.tolist()
    last = action_count - 1
    return np.array(
        [to_integer(f"game {i}: the action", item, 0, last) for i, item in enumerate(items)],
        np.int32,
    )


def _plain(item: Any, key: str) -> Any:
    """As JSON can hold it. `key` is the one that it stands under."""
    if isinstance(item, _core.Game | _core.Games):
        return json.loads(item.to_json())
    if isinstance(item, np.ndarray | np.generic):
        return _plain(item.tolist(), key)
    if isinstance(item, str | os.PathLike):
        return to_text(key, os.fspath(item))
    if isinstance(item, Mapping):
        return {_plain(name, "a key"): _plain(value, repr(name)) for name, value in item.items()}
    if isinstance(item, list | tuple):
        return [_plain(value, key) for value in item]
    if item is None or isinstance(item, int | float):
        return item
    raise TypeError(f"{item!r} can't be part of a game or a config")


def to_json(value: object) -> str:
    try:
        return json.dumps(_plain(value, "the value"), ensure_ascii=False)
    except RecursionError:
        raise ValueError("a game or a config is nested too deeply, or holds itself") from None


# Pickles name these three, as they can't name a function of the extension.
def game_from_json(text: str) -> _core.Game:
    return _core.game_from_json(text)


def games_from_arguments(arguments: dict[str, Any]) -> _core.Games:
    return _core.Games(**arguments)


def state_from_bytes(game: _core.Game, saved: bytes) -> _core.State:
    return _core.state_from_bytes(game, saved)
