"""A run's opponents and its teacher, as its config names them."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from boxilies import _core
from boxilies._arguments import Played
from boxilies._players import Bot, Player, PlayerLike

# What goes with a name: a bot, or what makes a player that runs code.
Given: TypeAlias = "_core.Weights | Callable[[Played], _core.Player]"
OWN = "own:"


class Guests:
    """Gives players their names, and keeps what the run needs beside those."""

    def __init__(self, learner: object = None) -> None:
        self._learner = learner
        self._with_code: dict[str, Any] = {}
        self._new: dict[str, Given] = {}

    def take_new(self) -> dict[str, Given]:
        new, self._new = self._new, {}
        return new

    def names(self, players: PlayerLike | Sequence[PlayerLike]) -> list[str]:
        return [*map(self.name, players if isinstance(players, list | tuple) else [players])]

    def name(self, player: PlayerLike) -> str:
        if isinstance(player, os.PathLike):
            return os.path.join(os.curdir, player)
        if isinstance(player, str):
            return self._code(player, player) if _core.runs_code(os.fsencode(player)) else player
        if isinstance(player, Bot):
            player = Player(player)
        if not isinstance(player, Player):
            if not (callable(player) or hasattr(player, "function")):
                raise TypeError(
                    f"a player is a name, a path, a Bot, a model or a function, not {player!r}"
                )
            return self._own(player, player)
        source = player._source
        if source.bot is None and not isinstance(source.given, str):
            return self._own(source.given, player)
        text = os.fsdecode(source.bot_name + source.bot_options) or source.given
        if isinstance(text, Bot):
            text = f"{OWN}bot-{zlib.crc32(text._weights.to_bytes()):08x}"
        elif _core.runs_code(os.fsencode(text)) or (source.is_built_in() and source.bot):
            return self._own(source.given, player)
        written = text.lower().replace(" ", "")
        text += "".join(
            f",{key}={value}" for key, value in player._options.items() if f",{key}=" not in written
        )
        if source.bot is not None:
            self._new[text] = source.bot._weights
        return str(text)

    def _own(self, source: Any, player: PlayerLike) -> str:
        if source is self._learner:
            raise ValueError(
                "the model that learns can't also be a player of its run; use 'past', or a copy"
            )
        function = getattr(source, "function", source)
        label = (
            source
            if isinstance(source, str)
            else getattr(function, "__name__", type(function).__name__)
        )
        names = (
            f"{OWN}{label}" + (f"-{n}" if n > 1 else "") for n in range(1, len(self._with_code) + 2)
        )
        return self._code(
            next(each for each in names if self._with_code.get(each, player) is player), player
        )

    def _code(self, name: str, player: PlayerLike) -> str:
        if name not in self._with_code:
            self._with_code[name] = player
            self._new[name] = lambda games: Player(player, games)._handle
        return name
