"""The exact solver, and players measured against it and against each other."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import Any

from boxilies import _core
from boxilies._arguments import GameLike, to_integer, to_seed
from boxilies._core import State
from boxilies._players import Player, PlayerLike, game_of

MAX_SAMPLES = 1_000_000


@dataclass(frozen=True)
class Solution:
    """Final margins under best play by both, for the player to move."""

    margin: int
    best: int | None  # An action that gets `margin`; None once the game is over.
    margins: dict[int, int] | None  # By legal action, if they were asked for.


def solve(state: State, *, all_moves: bool = False, time_limit: float = math.inf) -> Solution:
    """Raises TimeoutError after `time_limit` seconds. Ctrl-C interrupts it."""
    game_of([state])
    if not time_limit > 0:
        raise ValueError(f"time_limit must be above 0, not {time_limit!r}")
    margin, best, margins = _core.solve(state, all_moves, time_limit)
    return Solution(margin, best, margins if all_moves else None)


def evaluate(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    simulations: int | None = None,
    positions: int = 4000,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Grades a player's moves against the solver. The keys are those of `eval --json`."""
    graded = Player(player, game, simulations=simulations)
    positions = to_integer("positions", positions, 1, MAX_SAMPLES)
    return dict(json.loads(_core.grade(graded._handle, positions, *_work(seed, threads))))


def play_match(
    player: PlayerLike,
    opponent: PlayerLike,
    game: GameLike | None = None,
    *,
    games: int = 200,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Plays varied openings from both seats. The results are `player`'s, as in `eval --json`."""
    first = Player(player, game)
    second = Player(opponent, first.game)
    games = to_integer("games", games, 1, MAX_SAMPLES)
    result = _core.match(first._handle, second._handle, games, *_work(seed, threads))
    return dict(json.loads(result))


def _work(seed: int, threads: int) -> tuple[int, int]:
    return to_seed(seed), to_integer("threads", threads, 1, _core.max_threads)
