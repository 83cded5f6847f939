"""The batched tree search and self-play, over a model of the caller's own."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import GamesLike, PathLike, Played, to_integer, to_json, to_seed
from boxilies._batch import Samples
from boxilies._core import Games, State
from boxilies._evaluators import (
    ArrayFunction,
    Floats,
    as_function,
    checked,
    is_module,
    own_games,
    tried,
)
from boxilies._players import Bot, games_for

Evaluator: TypeAlias = "Bot | PathLike | ArrayFunction"

MOST_LEAVES = 4096


class SearchResult(NamedTuple):
    """One row for each position, for the player to move."""

    actions: NDArray[np.int32]
    policy: Floats  # [states, actions]: the improved policy.
    value: Floats
    margin: Floats


def _settings(settings: dict[str, Any], played: Played) -> str:
    """Any set has the defaults of `game: any`."""
    return to_json(settings | {"game": {"games": "any"} if isinstance(played, Games) else played})


def _loaded(evaluator: Evaluator) -> Bot | ArrayFunction:
    return Bot.load(evaluator) if isinstance(evaluator, str | os.PathLike) else evaluator


def _checked(evaluator: Bot | ArrayFunction, played: Played) -> Any:
    if isinstance(evaluator, Bot):
        return evaluator._weights
    if not callable(evaluator):
        raise TypeError(f"an evaluator is a Bot, its path or a function, not {evaluator!r}")
    function = _of_arrays_or_tensors(evaluator) if is_module(evaluator) else evaluator
    if isinstance(played, Games):
        tried(evaluator, played, function)
    return checked(function)


def _of_arrays_or_tensors(module: ArrayFunction) -> ArrayFunction:
    """A module gets NumPy's arrays, as any evaluator does, unless it is one for the trainer."""
    function: ArrayFunction | None = None

    def evaluate(observations: NDArray[np.int8], masks: NDArray[np.bool_]) -> Sequence[Any]:
        nonlocal function
        if function is not None:
            return function(observations, masks)
        try:
            function = module
            return function(observations, masks)
        except (TypeError, AttributeError):
            function = as_function(module)
            return function(observations, masks)

    return evaluate


def search(
    evaluator: Evaluator,
    states: Sequence[State],
    game: GamesLike | None = None,
    *,
    explore: bool = False,
    leaves: int = 1,
    seed: int | None = None,
    **settings: Any,
) -> SearchResult:
    """Searches all the positions side by side, with one call of the evaluator for each round.

    `settings` are the search keys of a training config, such as `simulations`. `explore` adds
    self-play's noise. Each position gives a round up to `leaves` rows, so that a few positions
    fill a batch too. With a set as `game`, the states may be of any games that fit its frame, and
    the actions are the frame's.
    """
    evaluator = _loaded(evaluator)
    own = own_games(evaluator)
    played = games_for(states, own if game is None and isinstance(own, Games) else game)
    for key in settings.keys() & {"random_openings", "short_openings", "td_lambda"}:
        raise TypeError(f"{key} is for self_play; search goes by the states that it is given")
    document = _settings(settings, played)
    leaves = to_integer("leaves", leaves, 1, MOST_LEAVES)
    actions, rest = _core.search(
        _checked(evaluator, played), played, states, document, explore, leaves, to_seed(seed)
    )
    return SearchResult(actions, *rest)


def self_play(
    evaluator: Evaluator,
    game: GamesLike | None = None,
    *,
    games: int,
    batch_size: int = 256,
    seed: int | None = None,
    **settings: Any,
) -> Samples:
    """Plays the search against itself, `batch_size` games at a time, as training does.

    `settings` are the search keys of a training config, and its other keys of self-play.
    """
    evaluator = _loaded(evaluator)
    if game is None:
        game = evaluator.game if isinstance(evaluator, Bot) else own_games(evaluator) or "standard"
    played = _core.game_or_set(game)
    arrays, states = _core.self_play(
        _checked(evaluator, played),
        played,
        _settings(settings, played),
        to_integer("games", games, 1, _core.max_envs),
        to_integer("batch_size", batch_size, 1, _core.max_envs),
        to_seed(seed),
    )
    return Samples(**arrays, states=states)
