"""Everything that chooses moves: named players, trained bots and Python functions."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import GameLike, PathLike, to_choice, to_integer, to_seed
from boxilies._core import Game, State

if TYPE_CHECKING:
    import torch

PlayerLike: TypeAlias = "PathLike | Player | Bot | BatchPolicy | Callable[[State], int | str]"
Players: TypeAlias = "Sequence[PlayerLike] | Mapping[str, PlayerLike]"


def game_of(states: Sequence[State]) -> Game:
    if len(states) == 0:
        raise ValueError("at least one state is needed")
    for index, state in enumerate(states):
        if not isinstance(state, State):
            raise TypeError(f"state {index} must be a boxilies.State, not {state!r}")
    return states[0].game


def observe(states: Sequence[State]) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    """The observations and the action masks of unfinished positions, one row for each."""
    return _core.observe(game_of(states), states)


@dataclass(frozen=True)
class BatchPolicy:
    """Makes a player of `function(observations, masks)`, which gives one action for each row."""

    function: Callable[[NDArray[np.int8], NDArray[np.bool_]], Iterable[Any]]


class Player:
    """A PLAYER of the command line, a Bot, a BatchPolicy, or a function from a state to an action.

    `game` defaults to a bot's own game, else `standard`. `simulations` is a bot's search for each
    move: 256 by default, and 0 for its bare network. `bot` is the one that a level consults on a
    board beyond the solver. The other keywords are the options that may also follow a name, as in
    "runs/a,endgame=auto".
    """

    def __init__(
        self,
        player: PlayerLike,
        game: GameLike | None = None,
        *,
        simulations: int | None = None,
        bot: PathLike | None = None,
        seconds: float | None = None,
        endgame: int | Literal["auto"] | None = None,
        temperature: float | None = None,
        threads: int | None = None,
        memory: int | None = None,
    ) -> None:
        given = {"seconds": seconds, "endgame": endgame, "temperature": temperature}
        given |= {"threads": threads, "memory": memory}
        self._options: dict[str, Any] = {k: v for k, v in given.items() if v is not None}
        if isinstance(player, Player):
            self._options = player._options | self._options
            game = player.game if game is None else game
            simulations = player.simulations if simulations is None else simulations
            bot = player._bot if bot is None else bot
            player = player._source
        self._source: PlayerLike = player
        self._bot: PathLike | None = bot
        helper = None if bot is None else os.fsencode(bot)
        self.game: Game = _own_game(player, helper) if game is None else Game.load(game)
        self.simulations: int = _core.default_simulations
        if simulations is not None:
            self.simulations = to_integer("simulations", simulations, 0, _core.max_simulations)
        keywords = ",".join(f"{key}={value}" for key, value in self._options.items())
        self._handle = _make_handle(player, self.game, self.simulations, helper, keywords)

    def move(self, state: State, *, seed: int | None = None) -> int:
        """The action that it plays. `seed` fixes the choice of a player that draws at random."""
        return int(self.moves([state], seed=seed)[0])

    def moves(self, states: Sequence[State], *, seed: int | None = None) -> NDArray[np.int32]:
        game_of(states)
        return np.array(self._handle.choose(states, to_seed(seed)), np.int32)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "player": self._source,
            "game": self.game,
            "simulations": self.simulations,
            "bot": self._bot,
            **self._options,
        }

    def __setstate__(self, arguments: dict[str, Any]) -> None:
        Player.__init__(self, **arguments)

    def __repr__(self) -> str:
        return f"Player({self._source!r})"


def entrants_of(
    players: Players, game: GameLike | None
) -> tuple[Game, list[tuple[bytes, _core.Player]]]:
    """The game of several players, and each with its name."""
    if isinstance(players, Mapping):
        named = list(players.items())
    else:
        named = [] if isinstance(players, str) else [(_label_of(each), each) for each in players]
    if len(named) < 2:
        raise ValueError("at least two players are needed, in a list or a dict")
    if game is None:
        # A player without a game of its own has the standard one.
        standard = Game.load("standard")
        games = (_game_of_player(player) for _, player in named)
        game = next((own for own in games if own != standard), standard)
    played = Game.load(game)
    return played, [(os.fsencode(str(name)), Player(each, played)._handle) for name, each in named]


def _label_of(player: PlayerLike) -> str:
    if isinstance(player, Player):
        return _label_of(player._source)
    if isinstance(player, str | os.PathLike):
        return os.fspath(player)
    function = player.function if isinstance(player, BatchPolicy) else player
    return str(getattr(function, "__name__", type(function).__name__))


def _game_of_player(player: PlayerLike) -> Game:
    return player.game if isinstance(player, Player) else _own_game(player, None)


def _own_game(player: PlayerLike, bot: bytes | None) -> Game:
    if isinstance(player, str | os.PathLike):
        return _core.own_game(_name_of(player), bot)
    return player.game if isinstance(player, Bot) else Game.load("standard")


def _name_of(player: PathLike) -> bytes:
    """A Path is always a file, even if it is spelt like a player's name."""
    return os.fsencode(player if isinstance(player, str) else os.path.join(os.curdir, player))


def _make_handle(
    player: PlayerLike, game: Game, simulations: int, bot: bytes | None, keywords: str
) -> _core.Player:
    if isinstance(player, str | os.PathLike):
        return _core.named_player(_name_of(player), game, simulations, bot, keywords)
    if isinstance(player, Bot):
        return _core.bot_player(player._weights, game, simulations, keywords)
    if keywords:
        raise ValueError(f"a function has no use for {keywords}")
    if isinstance(player, BatchPolicy):
        return _core.function_player(lambda states: player.function(*observe(states)), game)
    if callable(player):
        return _core.function_player(lambda states: map(player, states), game)
    raise TypeError(f"a player is a name, a path, a Bot or a function, not {player!r}")


class Prediction(NamedTuple):
    """A network's view of positions, for the player to move."""

    policy: NDArray[np.float32]  # [states, actions]: chances, and 0 for a masked action.
    value: NDArray[np.float32]  # The chance of a win minus that of a loss.
    margin: NDArray[np.float32]  # The expected final margin.


class Bot:
    """A trained network. Its move depends on the position alone."""

    def __init__(self, weights: _core.Weights) -> None:
        self._weights = weights
        self.game = weights.game()
        self._player: Player | None = None

    @classmethod
    def load(cls, path: PathLike) -> Bot:
        """From a bot file, a checkpoint, a run folder or "master"."""
        return cls(_core.Weights.load(os.fsencode(path)))

    def move(self, state: State, *, simulations: int = _core.default_simulations) -> int:
        """The action that it plays; with 0 simulations, that of the bare network."""
        return int(self.moves([state], simulations=simulations)[0])

    def moves(
        self, states: Sequence[State], *, simulations: int = _core.default_simulations
    ) -> NDArray[np.int32]:
        game = game_of(states)
        # The player is taken while it works, so that a call on another thread makes its own.
        player, self._player = self._player, None
        if player is None or (player.game, player.simulations) != (game, simulations):
            player = Player(self, game, simulations=simulations)
        actions = player.moves(states, seed=0)
        self._player = player
        return actions

    def predict(self, states: Sequence[State]) -> Prediction:
        return Prediction(*_core.predict(self._weights, game_of(states), states))

    def export(
        self, path: PathLike, format: Literal["onnx", "c", "js"], game: GameLike | None = None
    ) -> None:
        """Writes what `boxilies export` writes."""
        chosen = to_choice("format", format, ("onnx", "c", "js"))
        played = self.game if game is None else Game.load(game)
        self._weights.export(played, chosen, os.fsencode(path))

    def to_torch(self, game: GameLike | None = None) -> torch.nn.Module:
        """The network as a module from a game's observations to (logits, value, margin)."""
        from boxilies._torch_network import Network

        return Network(self._weights, self.game if game is None else Game.load(game))

    def __getstate__(self) -> bytes:
        return self._weights.to_bytes()

    def __setstate__(self, saved: bytes) -> None:
        Bot.__init__(self, _core.Weights.from_bytes(saved))
