"""Players and games, measured against the truth."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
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
from boxilies._core import Game, Games, State
from boxilies._matches import Openings, match_arguments
from boxilies._players import Bot, Player, PlayerLike, Players, entrants_of, game_of
from boxilies._truth import unless_interrupted


def _kept(text: str) -> dict[str, Any]:
    result = dict(json.loads(text))
    return unless_interrupted(result, result["cut_short"])


def evaluate(
    player: PlayerLike,
    game: GamesLike | None = None,
    *,
    simulations: int | None = None,
    positions: int | Iterable[State] = 4000,
    rows: bool = False,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Grades a player's moves against the solver. The keys are those of `eval --json`.

    `positions` is how many to draw, or your own states. With `rows`, "rows" has a dict for each.
    """
    execution = to_execution(seed, threads)
    if not isinstance(positions, Iterable) or isinstance(positions, str):
        graded = Player(player, game, simulations=simulations)
        count = to_integer("positions", positions, 1, MAX_SAMPLES)
        return dict(json.loads(_core.grade(graded._handle, count, bool(rows), execution)))
    states = list(positions)
    first = game_of(states)
    if game is None and not (isinstance(player, Player) and isinstance(player.game, Games)):
        games = list(dict.fromkeys(state.game for state in states))
        game = first if len(games) == 1 else Games(games)
    graded = Player(player, game, simulations=simulations)
    return _kept(_core.grade_given(graded._handle, states, bool(rows), execution))


def exploit(
    player: PlayerLike,
    game: GamesLike | None = None,
    *,
    simulations: int | None = None,
    time_limit: float = 60,
    width: int = _core.max_exploit_width,
    games: int | None = None,
    openings: Openings = "random",
    opening_plies: int | None = None,
    records: PathLike | None = None,
    seed: int = 0,
    threads: int = 1,
) -> dict[str, Any]:
    """Searches for the lines that a player answers worst, as `eval --exploit` does."""
    victim = Player(player, game, simulations=simulations)
    seconds = to_seconds("time_limit", time_limit)
    width = to_integer("width", width, 1, _core.max_exploit_width)
    starts = match_arguments(victim.game, games, openings, opening_plies, False, records)
    return _kept(_core.exploit(victim._handle, seconds, width, starts, to_execution(seed, threads)))


def evaluate_suite(
    player: PlayerLike, *, simulations: int | None = None, seed: int = 0, threads: int = 1
) -> dict[str, Any]:
    """The fixed benchmark of `eval --suite`. A family that the player can't play is skipped."""

    def handle_for(games: Games) -> _core.Player | str:
        try:
            return Player(player, games, simulations=simulations)._handle
        except ValueError as error:
            return str(error)

    handles = [*map(handle_for, _core.suite_games())]
    return _kept(_core.suite(handles, to_execution(seed, threads)))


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
