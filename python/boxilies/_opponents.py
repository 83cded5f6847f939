"""The players that an environment's games are against."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import GamesLike
from boxilies._players import Player, PlayerLike, common_game

OpponentsLike: TypeAlias = "PlayerLike | Sequence[PlayerLike]"


class Opponents:
    """The pool that new games draw from, and earlier players who have a game to finish."""

    weights: tuple[float, ...] | None = None  # Of the pool. Equal if there are none.

    def __init__(self, given: OpponentsLike, game: GamesLike | None) -> None:
        self.game = common_game(_listed(given)) if game is None else _core.game_or_set(game)
        self._known: dict[int, Player] = {}
        self._pool = range(0)
        self._add(given)

    def _add(self, given: OpponentsLike) -> None:
        players = tuple(Player(each, self.game) for each in _listed(given))
        self.current = players if isinstance(given, list | tuple) else players[0]
        self._pool = range(self._pool.stop, self._pool.stop + len(players))
        self._known |= zip(self._pool, players, strict=True)

    def set_weights(self, given: Sequence[float] | None) -> None:
        weights = None if given is None else tuple(map(float, given))
        if weights is not None and len(weights) != len(self._pool):
            raise ValueError(f"there are {len(weights)} weights for {len(self._pool)} opponents")
        if weights is not None and not (min(weights) >= 0 and 0 < sum(weights) < math.inf):
            raise ValueError(f"weights must be finite, at least 0 and not all 0, not {given!r}")
        self.weights = weights

    def check_can_play(self, games: _core.Games) -> None:
        for player in self._known.values():
            Player(player, games)

    def places(self, numbers: NDArray[np.int32]) -> NDArray[np.int64]:
        """In the pool, or -1 for an earlier player."""
        return np.maximum(numbers - self._pool.start, -1, dtype=np.int64)

    def any_handle(self) -> _core.Player:
        return self._known[self._pool[0]]._handle

    def replace(self, given: OpponentsLike, core: _core.Environment) -> None:
        self._add(given)
        self.weights = None
        self.narrow(core)

    def install(self, core: _core.Environment) -> None:
        """All of them, so that saved games find theirs."""
        core.set_opponents({number: player._handle for number, player in self._known.items()}, ())

    def narrow(self, core: _core.Environment) -> None:
        """To the pool, and forgets those whom no game needs any more."""
        pool = {number: self._known[number]._handle for number in self._pool}
        needed = core.set_opponents(pool, self.weights or ())
        self._known = {number: self._known[number] for number in needed}


def _listed(given: OpponentsLike) -> Sequence[PlayerLike]:
    if not isinstance(given, list | tuple):
        return [given]  # type: ignore[list-item]
    if not given:
        raise ValueError("a list of opponents needs at least one")
    return given
