"""Everything that chooses moves: named players, trained bots and Python functions."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core, _pickles
from boxilies._arguments import (
    GameLike,
    GamesLike,
    PathLike,
    Played,
    Settled,
    to_choice,
    to_integer,
    to_seed,
)
from boxilies._core import Game, Games, State
from boxilies._evaluators import is_model, own_games, tried_function

if TYPE_CHECKING:
    import torch

PlayerLike: TypeAlias = "PathLike | Player | Bot | BatchPolicy | Callable[..., Any]"
Players: TypeAlias = "Sequence[PlayerLike] | Mapping[str, PlayerLike]"


def game_of(states: Sequence[State]) -> Game:
    if len(states) == 0:
        raise ValueError("at least one state is needed")
    for index, state in enumerate(states):
        if not isinstance(state, State):
            raise TypeError(f"state {index} must be a boxilies.State, not {state!r}")
    return states[0].game


def games_for(states: Sequence[State], games: GamesLike | None) -> Played:
    first = game_of(states)
    return first if games is None else _core.game_or_set(games)


def observe(
    states: Sequence[State], games: GamesLike | None = None
) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    """The observations and the action masks of unfinished positions, one row for each.

    With a set of `games` they are in its frame, and may be of any games that fit it.
    """
    return _core.observe(games_for(states, games), states)


@dataclass(frozen=True)
class BatchPolicy:
    """Makes a player of `function(observations, masks)`, which gives one action for each row."""

    function: Callable[[NDArray[np.int8], NDArray[np.bool_]], Iterable[Any]]


class Player(Settled):
    """A PLAYER of the command line, a Bot, a model, a BatchPolicy, or a function from a state to
    an action.

    `game` defaults to a bot's own game, else `standard`. `simulations` is the search of a bot or a
    model for each move: 256 by default, and 0 for its bare network. `bot` is the one that a level
    consults on a board beyond the solver. The other keywords are the options that may also follow a
    name, as in "runs/a,endgame=auto". Files are read once, and copies carry what they held.

    With a set as `game` it plays every game that fits the frame. A model or a BatchPolicy sees that
    frame from then on, whichever of those games a match gives it.
    """

    SETTLED = ("bot", *(key for key in _core.player_options if key != "simulations"))
    NOUN = "Player"

    def __init__(
        self,
        player: PlayerLike,
        game: GamesLike | None = None,
        *,
        simulations: int | None = None,
        bot: Bot | PathLike | None = None,
        **options: float | str | None,
    ) -> None:
        for key in options:
            if key not in _core.player_options:
                known = ", ".join(_core.player_options)
                raise TypeError(f"unknown option {key!r}; the options are {known}")
        if simulations is not None:
            simulations = to_integer("simulations", simulations, 0, _core.max_simulations)
        given = {"simulations": simulations, **options}
        self._options: dict[str, Any] = {k: v for k, v in given.items() if v is not None}
        if isinstance(player, Player):
            self._options = player._options | self._options
            game = player.game if game is None else game
            self._source: _Source = (
                player._source if bot is None else _read(player._source.given, bot)
            )
        else:
            self._source = _read(player, bot)
        self._game = self._source.own_game() if game is None else _core.game_or_set(game)
        self._source = self._source.framed(self._game)
        if game is None and self._source.is_built_in():
            # A match may yet give it a board on which its options count.
            self._source.handle(self._game, self._options, _core.largest_game())
        else:
            _ = self._handle

    @cached_property
    def _handle(self) -> _core.Player:
        return self._source.handle(self._game, self._options, self._game)

    @property
    def game(self) -> Played:
        return self._game

    @game.setter
    def game(self, game: GamesLike) -> None:
        self.__dict__ = Player(self, game).__dict__

    @property
    def simulations(self) -> int:
        return int(self._options.get("simulations", _core.default_simulations))

    @simulations.setter
    def simulations(self, simulations: int) -> None:
        self.__dict__ = Player(self, simulations=simulations).__dict__

    def move(self, state: State, *, seed: int | None = None) -> int:
        """An action of the state's own game. `seed` fixes the choice of a player that draws."""
        return int(self.moves([state], seed=seed)[0])

    def moves(self, states: Sequence[State], *, seed: int | None = None) -> NDArray[np.int32]:
        game_of(states)
        return np.array(self._handle.choose(states, to_seed(seed)), np.int32)

    def __getstate__(self) -> dict[str, Any]:
        return _pickles.stamped({key: each for key, each in vars(self).items() if key != "_handle"})

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        self.__dict__.update(_pickles.player_attributes(pickled))
        # What was stored opens, even with an option that has no effect.
        self._handle = self._source.handle(self._game, self._options, None)

    def __repr__(self) -> str:
        return f"Player({self._source.given!r})"


class BuiltIn(str):
    """A default's name of a player. No user typed it, so no path of that name wins over it."""


RANDOM = BuiltIn("random")


@dataclass(frozen=True)
class _Source:
    """A player as it was given, with what its files held."""

    given: Any
    bot: Bot | None = None  # The one that it is or consults.
    bot_name: bytes = b""  # If it is one that was named,
    bot_options: bytes = b""  # and what followed the name.
    frame: Games | None = None  # In which it sees games, if it takes arrays.

    def own_game(self) -> Played:
        if self.bot is not None:
            return self.bot._weights.games()
        return own_games(self.given) or Game.load("standard")

    def framed(self, played: Played) -> _Source:
        takes_arrays = isinstance(self.given, BatchPolicy) or (
            callable(self.given) and is_model(self.given)
        )
        if self.frame is not None or not takes_arrays:
            return self
        frame = played if isinstance(played, Games) else own_games(self.given)
        return replace(self, frame=frame) if isinstance(frame, Games) else self

    def label(self) -> str:
        if isinstance(self.given, str | os.PathLike):
            return os.fspath(self.given)
        function = self.given.function if isinstance(self.given, BatchPolicy) else self.given
        return str(getattr(function, "__name__", type(function).__name__))

    def is_built_in(self) -> bool:
        """Whether it is a named player other than a bot, and so may be a level."""
        return isinstance(self.given, str) and not self.bot_name

    def handle(
        self, game: Played, options: Mapping[str, Any], checked_in: Played | None
    ) -> _core.Player:
        """It refuses an option that has no effect in `checked_in`."""
        given = self.given
        keywords = ",".join(f"{key}={value}" for key, value in options.items())
        weights = self.bot._weights if self.bot else None
        if self.is_built_in():
            return _core.named_player(os.fsencode(given), game, weights, keywords, checked_in)
        seen = self.frame or game
        if self.frame is not None:
            _core.in_frame_of(game, self.frame)
        if weights is None and is_model(given):
            return _core.model_player(
                *tried_function(given, seen), game, seen, keywords, checked_in
            )
        if weights is not None:
            return _core.bot_player(
                weights, game, keywords, self.bot_name, self.bot_options, checked_in
            )
        if keywords:
            raise ValueError(f"a function has no use for {keywords}")
        if isinstance(given, BatchPolicy):
            return _core.function_player(partial(_batch_actions, given, self.frame), game)
        return _core.function_player(lambda states: [*map(given, states)], game)


def _read(player: PlayerLike, bot: Bot | PathLike | None) -> _Source:
    if isinstance(bot, Bot):
        return replace(_read(player, "master"), bot=bot)
    if isinstance(player, BuiltIn) and bot is None:
        return _Source(str(player))
    if isinstance(player, str | os.PathLike):
        # A Path is always a file, even if it is spelt like a player's name.
        text = os.fsencode(player if isinstance(player, str) else os.path.join(os.curdir, player))
        name, options, weights = _core.read_player(text, None if bot is None else os.fsencode(bot))
        return _Source(player, None if weights is None else Bot(weights), name, options)
    if not (isinstance(player, Bot | BatchPolicy) or callable(player)):
        raise TypeError(f"a player is a name, a path, a Bot, a model or a function, not {player!r}")
    if bot is not None:
        raise ValueError("only a level has a use for bot=")
    return _Source(player, player if isinstance(player, Bot) else None)


def _batch_actions(policy: BatchPolicy, frame: Games | None, states: list[State]) -> list[Any]:
    actions = [*policy.function(*observe(states, frame))]
    if frame is None or len(actions) != len(states):
        return actions
    return [*map(frame.from_frame, states, actions)]


def common_game(players: Iterable[PlayerLike]) -> Played:
    """The first that a player has of its own. One without has the standard game."""
    standard = Game.load("standard")
    games = (
        each.game if isinstance(each, Player) else _read(each, None).own_game() for each in players
    )
    return next((own for own in games if own != standard), standard)


def entrants_of(
    players: Players, game: GamesLike | None
) -> tuple[Played, list[tuple[bytes, _core.Player]]]:
    """The game of several players, and each with its name."""
    listed = [] if isinstance(players, str) else list(players)
    given = list(players.values()) if isinstance(players, Mapping) else listed
    if len(given) < 2:
        raise ValueError("at least two players are needed, in a list or a dict")
    played = common_game(given) if game is None else _core.game_or_set(game)
    made = [Player(each, played) for each in given]
    names = listed if isinstance(players, Mapping) else [each._source.label() for each in made]
    pairs = zip(names, made, strict=True)
    return played, [(os.fsencode(str(name)), each._handle) for name, each in pairs]


class Prediction(NamedTuple):
    """A network's view of positions, for the player to move."""

    policy: NDArray[np.float32]  # [states, actions]: chances, and 0 for a masked action.
    value: NDArray[np.float32]  # The chance of a win minus that of a loss.
    margin: NDArray[np.float32]  # The expected final margin.


class Bot(Settled):
    """A trained network. Its move depends on the position alone."""

    SETTLED = ("simulations", *Player.SETTLED)
    NOUN = "Player of this bot"

    def __init__(self, weights: _core.Weights) -> None:
        self._weights = weights
        self._game = weights.game()
        self._player: Player | None = None

    @property
    def game(self) -> Game:
        return self._game

    @classmethod
    def load(cls, path: Bot | PathLike) -> Bot:
        """From a bot file, a checkpoint, a run folder or "master"."""
        if isinstance(path, Bot):
            return cls(path._weights)
        return cls(_core.Weights.load(os.fsencode(path)))

    @classmethod
    def from_torch(cls, network: torch.nn.Module) -> Bot:
        """The bot that `to_torch` gave this module for, with its weights as they are now."""
        from boxilies._torch_network import Network

        if not isinstance(network, Network):
            raise TypeError(
                f"only a module that to_torch gave can become a bot, not {type(network).__name__}; "
                "any other plays as boxilies.Player(model, game)"
            )
        return cls(network.weights())

    def save(self, path: PathLike) -> None:
        """As a bot file. It replaces only another one, and none that belongs to a run."""
        self._weights.save(os.fsencode(path))

    def move(self, state: State, *, simulations: int = _core.default_simulations) -> int:
        """The action that it plays; with 0 simulations, that of the bare network."""
        return int(self.moves([state], simulations=simulations)[0])

    def moves(
        self, states: Sequence[State], *, simulations: int = _core.default_simulations
    ) -> NDArray[np.int32]:
        game: Played = game_of(states)
        if any(state.game != game for state in states):
            game = Games(list({state.game for state in states}))
        # The player is taken while it works, so that a call on another thread makes its own.
        player, self._player = self._player, None
        if player is None or (player.game, player.simulations) != (game, simulations):
            player = Player(self, game, simulations=simulations)
        actions = player.moves(states, seed=0)
        self._player = player
        return actions

    def predict(self, states: Sequence[State], games: GamesLike | None = None) -> Prediction:
        """With a set of `games`, the policy is over the actions of its frame."""
        return Prediction(*_core.predict(self._weights, games_for(states, games), states))

    def export(
        self,
        path: PathLike,
        format: Literal["onnx", "c", "js", "onnx-float", "web"],
        game: GameLike | None = None,
    ) -> None:
        """Writes what `boxilies export` writes."""
        chosen = to_choice("format", format, ("onnx", "c", "js", "onnx-float", "web"))
        played = self.game if game is None else Game.load(game)
        self._weights.export(played, chosen, os.fsencode(path))

    def to_torch(self, game: GamesLike | None = None) -> torch.nn.Module:
        """As a module from the observations of a game or a frame to (logits, value, margin)."""
        from boxilies._torch_network import Network

        return Network(self._weights, self.game if game is None else _core.game_or_set(game))

    def __getstate__(self) -> bytes:
        return self._weights.to_bytes()

    def __setstate__(self, saved: bytes) -> None:
        Bot.__init__(self, _core.Weights.from_bytes(saved))
