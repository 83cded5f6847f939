"""The players that an environment's games are against."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from boxilies import _core
from boxilies._arguments import GameLike
from boxilies._players import Player, PlayerLike, common_game

OpponentsLike: TypeAlias = "PlayerLike | Sequence[PlayerLike]"


class Opponents:
    """The pool that new games draw from, and earlier players who have a game to finish."""

    def __init__(self, given: OpponentsLike, game: GameLike | None) -> None:
        self.game = common_game(_listed(given)) if game is None else _core.Game.load(game)
        self._known: dict[int, Player] = {}
        self._pool = range(0)
        self._add(given)

    def _add(self, given: OpponentsLike) -> None:
        players = tuple(Player(each, self.game) for each in _listed(given))
        self.current = players if isinstance(given, list | tuple) else players[0]
        self._pool = range(self._pool.stop, self._pool.stop + len(players))
        self._known |= zip(self._pool, players, strict=True)

    def any_handle(self) -> _core.Player:
        return self._known[self._pool[0]]._handle

    def replace(self, given: OpponentsLike, core: _core.Environment) -> None:
        self._add(given)
        self.narrow(core)

    def install(self, core: _core.Environment) -> None:
        """All of them, so that saved games find theirs."""
        core.set_opponents({number: player._handle for number, player in self._known.items()})

    def narrow(self, core: _core.Environment) -> None:
        """To the pool, and forgets those whom no game needs any more."""
        needed = core.set_opponents({number: self._known[number]._handle for number in self._pool})
        self._known = {number: self._known[number] for number in needed}


def _listed(given: OpponentsLike) -> Sequence[PlayerLike]:
    if not isinstance(given, list | tuple):
        return [given]  # type: ignore[list-item]
    if not given:
        raise ValueError("a list of opponents needs at least one")
    return given
