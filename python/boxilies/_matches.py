"""Players measured against each other."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from boxilies import _core
from boxilies._arguments import (
    MAX_SAMPLES,
    GamesLike,
    PathLike,
    Played,
    to_execution,
    to_integer,
)
from boxilies._core import Game, Games, State
from boxilies._players import PlayerLike, Players, entrants_of

# Or the caller's own: positions, their texts, or a file with a text on each line.
Openings: TypeAlias = 'Literal["random", "balanced"] | PathLike | Sequence[State | str]'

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
    openings: Openings = "random",
    opening_plies: int | None = None,
    until_decided: bool = False,
    records: PathLike | None = None,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Plays each opening from both seats. The results are `player`'s, as in `eval --json`.

    `games` is 200, or with `until_decided` at most 10,000, or two for each of your own openings.
    """
    played, two = entrants_of([player, opponent], _games_of(openings) if game is None else game)
    arguments = match_arguments(played, games, openings, opening_plies, until_decided, records)
    return _finished(_core.match(played, two, arguments, to_execution(seed, threads)))


def play_tournament(
    players: Players,
    game: GamesLike | None = None,
    *,
    games: int | None = None,
    openings: Openings = "random",
    opening_plies: int | None = None,
    until_decided: bool = False,
    records: PathLike | None = None,
    seed: int = 0,
    threads: int = 1,
    all_pairs: bool = False,
) -> dict[str, Any]:
    """Rates a list of players, or a dict that names them, as `eval A B C --json` does."""
    played, entrants = entrants_of(players, _games_of(openings) if game is None else game)
    arguments = match_arguments(
        played, games, openings, opening_plies, until_decided, records, all_pairs
    )
    return _finished(_core.tournament(played, entrants, arguments, to_execution(seed, threads)))


def _games_of(openings: Openings) -> Played | None:
    listed = () if isinstance(openings, str | os.PathLike) else openings
    games = [*dict.fromkeys(each.game for each in listed if isinstance(each, State))]
    return Games(games) if len(games) > 1 else next(iter(games), None)


def _opening(played: Played, given: State | str) -> State:
    if isinstance(given, State):
        return given
    if not isinstance(played, Game):
        raise TypeError(f"over a set of games, an opening must be a State, not {given!r}")
    return played.new_state(given)


def match_arguments(
    played: Played,
    games: int | None,
    openings: Openings,
    opening_plies: int | None,
    until_decided: bool,
    records: PathLike | None,
    all_pairs: bool = False,
) -> _core._MatchArguments:
    if games is not None:
        games = to_integer("games", games, 1, MAX_SAMPLES)
    if opening_plies is not None:
        opening_plies = to_integer("opening_plies", opening_plies, 0, MAX_OPENING_PLIES)
    path = None if records is None else os.fsencode(records)
    given = (
        os.fsencode(openings)
        if isinstance(openings, str | os.PathLike)
        else [_opening(played, each) for each in openings]
    )
    return games, given, opening_plies, bool(until_decided), path, bool(all_pairs)


def _finished(text: str) -> dict[str, Any]:
    result = dict(json.loads(text))
    if "error" in result:
        raise MatchError(result["error"], result)
    return result
