"""The exact solver, and players and games measured against it."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from boxilies import _core
from boxilies._arguments import (
    MAX_SAMPLES,
    GameLike,
    GamesLike,
    PathLike,
    to_choice,
    to_execution,
    to_integer,
    to_json,
    to_seconds,
    to_text,
)
from boxilies._core import Game, State
from boxilies._players import Bot, Player, PlayerLike, Players, entrants_of, game_of


@dataclass(frozen=True)
class Solution:
    """Final margins under best play by both, for the player to move."""

    margin: int
    best: int | None  # An action that gets `margin`; None once the game is over.
    margins: dict[int, int] | None  # By legal action, if they were asked for.


def solve(state: State, *, all_moves: bool = False, time_limit: float = math.inf) -> Solution:
    """Raises TimeoutError after `time_limit` seconds. Ctrl-C interrupts it."""
    game_of([state])
    margin, best, margins = _core.solve(state, all_moves, to_seconds("time_limit", time_limit))
    return Solution(margin, best, margins if all_moves else None)


def evaluate(
    player: PlayerLike,
    game: GamesLike | None = None,
    *,
    simulations: int | None = None,
    positions: int = 4000,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Grades a player's moves against the solver. The keys are those of `eval --json`."""
    graded = Player(player, game, simulations=simulations)
    positions = to_integer("positions", positions, 1, MAX_SAMPLES)
    return dict(json.loads(_core.grade(graded._handle, positions, to_execution(seed, threads))))


def compare(
    players: Players,
    game: GamesLike | None = None,
    *,
    positions: int = 4000,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Grades players on the same positions, with their differences: `eval A B --positions N`."""
    played, entrants = entrants_of(players, game)
    positions = to_integer("positions", positions, 1, MAX_SAMPLES)
    execution = to_execution(seed, threads)
    return dict(json.loads(_core.grade_together(played, entrants, positions, execution)))


def prove(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    start: State | str = "",
    seat: Literal["first", "second"] | None = None,
    simulations: int | None = None,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Walks every line that an opponent could play from `start`, as `eval --prove` does."""
    if game is None and isinstance(start, State):
        game = start.game
    proved = Player(player, game, simulations=simulations)
    played = Game.load(proved.game)  # type: ignore[arg-type]
    state = start or played.new_state(seed=0)
    if not isinstance(state, State):
        state = played.new_state(state)
    index = None if seat is None else to_choice("seat", seat, ("first", "second"))
    return dict(json.loads(_core.prove(proved._handle, state, index, to_execution(seed, threads))))


def review(
    played: State | str | Mapping[str, Any],
    game: GameLike | None = None,
    *,
    bot: Bot | PathLike | None = None,
    time_limit: float = _core.hint_seconds,
    threads: int = 1,
) -> dict[str, Any]:
    """Each move's cost and the better move, as in `review --json`.

    `played` is a state, the moves of a game, or a record: a line of a records file, parsed or not.
    """
    judge = bot if bot is None or isinstance(bot, Bot) else Bot.load(bot)
    players: list[str] = []
    asked = None if game is None else Game.load(game)
    if not isinstance(played, State):
        if game is None:
            game = "standard" if judge is None else judge.game
        text = to_text("played", played) if isinstance(played, str) else to_json(played)
        records = _core.replay_records(text.encode(), False, Game.load(game))
        if len(records) > 1:
            raise ValueError(f"this is {len(records)} games; review one at a time")
        played, players = records[0]
    if asked is not None and not _core.is_game_or_deal_of(played.game, asked):
        raise ValueError("this was played in a game of its own, and `game` is another")
    weights = None if judge is None else judge._weights
    seconds = to_seconds("time_limit", time_limit)
    threads = to_execution(0, threads)[1]
    return dict(json.loads(_core.review(played, players, weights, seconds, threads)))


def load_records(path: PathLike, game: GameLike = "standard") -> list[State]:
    """The last state of each game in a file. `game` is for moves that come without theirs."""
    return [state for state, _ in _core.replay_records(os.fsencode(path), True, Game.load(game))]
