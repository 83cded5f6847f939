"""The batched tree search and self-play, over a model of the caller's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import GameLike, to_integer, to_json, to_seed
from boxilies._core import Game, State
from boxilies._evaluators import ArrayFunction, Floats, checked
from boxilies._players import Bot, game_of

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


def _checked(evaluator: Evaluator) -> Any:
    if isinstance(evaluator, Bot):
        return evaluator._weights
    if not callable(evaluator):
        raise TypeError(f"an evaluator is a Bot or a function, not {evaluator!r}")

    return checked(evaluator)


def search(
    evaluator: Evaluator,
    states: Sequence[State],
    *,
    explore: bool = False,
    leaves: int = 1,
    seed: int | None = None,
    **settings: Any,
) -> SearchResult:
    """Searches all the positions side by side, with one call of the evaluator for each round.

    `settings` are the search keys of a training config, such as `simulations`. `explore` adds
    self-play's noise. Each position gives a round up to `leaves` rows, so that a few positions
    fill a batch too.
    """
    game = game_of(states)
    for key in settings.keys() & {"game", "random_openings"}:
        raise TypeError(f"{key} is for self_play; search goes by the states that it is given")
    document = to_json(settings | {"game": game})
    leaves = to_integer("leaves", leaves, 1, MOST_LEAVES)
    actions, rest = _core.search(
        _checked(evaluator), game, states, document, explore, leaves, to_seed(seed)
    )
    return SearchResult(actions, *rest)


def self_play(
    evaluator: Evaluator,
    game: GameLike | None = None,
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
        game = evaluator.game if isinstance(evaluator, Bot) else "standard"
    played = Game.load(game)
    seen, targets = _core.self_play(
        _checked(evaluator),
        played,
        to_json(settings | {"game": played}),
        to_integer("games", games, 1, _core.max_envs),
        to_integer("batch_size", batch_size, 1, _core.max_envs),
        to_seed(seed),
    )
    return Samples(*seen, *targets)
