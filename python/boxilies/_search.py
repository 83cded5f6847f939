"""The batched tree search and self-play, over a model of the caller's own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import GameLike, to_integer, to_json, to_seed
from boxilies._core import Game, State
from boxilies._players import Bot, game_of

Floats = NDArray[np.float32]
Evaluator: TypeAlias = Bot | Callable[[NDArray[np.int8], NDArray[np.bool_]], Sequence[Any]]

ROUNDING = 1e-3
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


def _floats(name: str, output: Any, shape: tuple[int, ...]) -> Floats:
    if hasattr(output, "detach"):
        output = output.detach().float().cpu().numpy()
    array = np.array(output, np.float32, order="C")
    if array.shape not in (shape, (*shape, 1)):
        raise ValueError(f"the evaluator's {name} must have shape {shape}, not {array.shape}")
    return array.reshape(shape)


def _checked(evaluator: Evaluator) -> Any:
    if isinstance(evaluator, Bot):
        return evaluator._weights
    if not callable(evaluator):
        raise TypeError(f"an evaluator is a Bot or a function, not {evaluator!r}")

    def evaluate(observations: NDArray[np.int8], masks: NDArray[np.bool_]) -> tuple[Floats, ...]:
        outputs = evaluator(observations, masks.copy())
        if not isinstance(outputs, tuple | list) or len(outputs) not in (2, 3):
            raise TypeError("an evaluator returns (logits, values) or (logits, values, margins)")
        rows = (len(masks),)
        logits = _floats("logits", outputs[0], masks.shape)
        values = _floats("values", outputs[1], rows)
        margins = _floats("margins", outputs[2] if len(outputs) == 3 else np.zeros(rows), rows)
        if not (np.isfinite(logits[masks]).all() and np.isfinite(margins).all()):
            raise ValueError("the evaluator's margins and logits of legal actions must be finite")
        if not (np.abs(values) <= 1 + ROUNDING).all():
            raise ValueError("the evaluator's values must be from -1 to 1")
        return logits, values, margins

    return evaluate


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
