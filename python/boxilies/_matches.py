"""Players measured against each other."""

from __future__ import annotations

import json
import os
from typing import Any, Literal

from boxilies import _core
from boxilies._arguments import (
    MAX_SAMPLES,
    GamesLike,
    PathLike,
    to_execution,
    to_integer,
)
from boxilies._players import PlayerLike, Players, entrants_of

MAX_OPENING_PLIES = 64


class MatchError(ValueError):
    """An engine ended a match. `result` has the games that were finished."""

    def __init__(self, message: str, result: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.result = result


def play_match(
    player: PlayerLike,
    opponent: PlayerLike,
    game: GamesLike | None = None,
    *,
    games: int | None = None,
    openings: Literal["random", "balanced"] = "random",
    opening_plies: int | None = None,
    until_decided: bool = False,
    records: PathLike | None = None,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Plays each opening from both seats. The results are `player`'s, as in `eval --json`.

    `games` is 200, or with `until_decided` at most 10,000.
    """
    played, two = entrants_of([player, opponent], game)
    arguments = _match_arguments(games, openings, opening_plies, until_decided, records)
    return _finished(_core.match(played, two, arguments, to_execution(seed, threads)))


def play_tournament(
    players: Players,
    game: GamesLike | None = None,
    *,
    games: int | None = None,
    openings: Literal["random", "balanced"] = "random",
    opening_plies: int | None = None,
    until_decided: bool = False,
    records: PathLike | None = None,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Rates a list of players, or a dict that names them, as `eval A B C --json` does."""
    played, entrants = entrants_of(players, game)
    arguments = _match_arguments(games, openings, opening_plies, until_decided, records)
    return _finished(_core.tournament(played, entrants, arguments, to_execution(seed, threads)))


def _match_arguments(
    games: int | None,
    openings: str,
    opening_plies: int | None,
    until_decided: bool,
    records: PathLike | None,
) -> tuple[int | None, str, int | None, bool, bytes | None]:
    if games is not None:
        games = to_integer("games", games, 1, MAX_SAMPLES)
    if opening_plies is not None:
        opening_plies = to_integer("opening_plies", opening_plies, 0, MAX_OPENING_PLIES)
    path = None if records is None else os.fsencode(records)
    return games, str(openings), opening_plies, bool(until_decided), path


def _finished(text: str) -> dict[str, Any]:
    result = dict(json.loads(text))
    if "error" in result:
        raise MatchError(result["error"], result)
    return result
