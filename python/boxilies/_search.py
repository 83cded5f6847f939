"""The batched tree search and self-play, over a model of the caller's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import GamesLike, Played, to_integer, to_json, to_seed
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

Evaluator: TypeAlias = Bot | ArrayFunction

MOST_LEAVES = 4096


class SearchResult(NamedTuple):
    """One row for each position, for the player to move."""

    actions: NDArray[np.int32]
    policy: Floats  # [states, actions]: the improved policy.
    value: Floats
    margin: Floats


class Samples(NamedTuple):
    """One row for each searched position, by game and then by ply, for the player to move."""

    observations: NDArray[np.int8]
    masks: NDArray[np.bool_]
    policy: Floats  # [samples, actions]: the improved policy.
    value: Floats  # How the game ended: 1, 0 or -1.
    margin: Floats  # Its final margin.


def _settings(settings: dict[str, Any], played: Played) -> str:
    """Any set has the defaults of `game: any`."""
    return to_json(settings | {"game": {"games": "any"} if isinstance(played, Games) else played})


def _checked(evaluator: Evaluator, played: Played) -> Any:
    if isinstance(evaluator, Bot):
        return evaluator._weights
    if not callable(evaluator):
        raise TypeError(f"an evaluator is a Bot or a function, not {evaluator!r}")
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
    own = own_games(evaluator)
    played = games_for(states, own if game is None and isinstance(own, Games) else game)
    if "random_openings" in settings:
        raise TypeError(
            "random_openings is for self_play; search goes by the states that it is given"
        )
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

    `settings` are the search keys of a training config, and `random_openings`.
    """
    if game is None:
        game = evaluator.game if isinstance(evaluator, Bot) else own_games(evaluator) or "standard"
    played = _core.game_or_set(game)
    seen, targets = _core.self_play(
        _checked(evaluator, played),
        played,
        _settings(settings, played),
        to_integer("games", games, 1, _core.max_envs),
        to_integer("batch_size", batch_size, 1, _core.max_envs),
        to_seed(seed),
    )
    return Samples(*seen, *targets)
