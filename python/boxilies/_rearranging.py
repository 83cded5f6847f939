"""Planes, tokens, symmetries and states, of arrays and of tensors on any device."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import Played


def _take(rows: Any, sources: NDArray[np.int64], size: int, what: str) -> Any:
    rows = rows if hasattr(rows, "shape") else np.asarray(rows)
    if tuple(rows.shape[-1:]) != (size,):
        raise ValueError(
            f"the last axis must hold {size} {what}, but the shape is {(*rows.shape,)}"
        )
    return rows.take(sources, -1) if isinstance(rows, np.ndarray) else rows[..., sources]


class Symmetry:
    """A way to turn and flip the whole game. Its methods rearrange the last axis."""

    def __init__(self, observation: list[int], actions: list[int]) -> None:
        self._observation = np.array(observation, np.int64)
        self._actions = np.array(actions, np.int64)

    def observations(self, observations: Any) -> Any:
        return _take(observations, self._observation, len(self._observation), "entries")

    def actions(self, per_action: Any) -> Any:
        """For masks, policies and logits."""
        return _take(per_action, self._actions, len(self._actions), "actions")


@lru_cache(64)
def symmetries(game: Played) -> tuple[Symmetry, ...]:
    return tuple(Symmetry(*sources) for sources in _core.symmetry_sources(game))


@lru_cache(64)
def _plane_sources(game: Played) -> NDArray[np.int64]:
    return np.array(_core.plane_sources(game), np.int64).reshape(-1, game.rows, game.columns)


@lru_cache(64)
def _token_view(game: Played) -> list[NDArray[Any]]:
    types = np.int64, np.int8, np.int8
    shape = -1, len(game.token_features)
    return [
        np.array(*each).reshape(shape) for each in zip(_core.token_view(game), types, strict=True)
    ]


def tokens(game: Played, observations: Any) -> Any:
    sources, factors, constants = _token_view(game)
    taken = _take(observations, sources, game.observation_size, "entries")
    if isinstance(taken, np.ndarray):
        return taken * factors + constants
    return taken * taken.new_tensor(factors) + taken.new_tensor(constants)


def state_of(game: Played, observations: Any) -> Any:
    rows = observations.numpy(force=True) if hasattr(observations, "detach") else observations
    size = game.observation_size
    rows = _take(rows, np.arange(size), size, "entries")
    if rows.ndim > 1:
        return [state_of(game, row) for row in rows]
    if not np.isin(rows, range(16)).all():
        raise ValueError("an observation's entries are whole numbers from 0 to 15")
    return _core.observed_position(game, rows.astype(np.int8))


def neighbours(game: Played) -> NDArray[np.int64]:
    return np.array(_core.neighbours(game), np.int64).reshape(-1, 4)


def planes(game: Played, observations: Any) -> Any:
    return _take(observations, _plane_sources(game), game.observation_size, "entries")
