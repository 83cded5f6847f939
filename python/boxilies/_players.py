"""Everything that chooses moves: named players, trained bots and Python functions."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxilies import _core, _pickles
from boxilies._arguments import GameLike, PathLike, Settled, to_choice, to_integer, to_seed
from boxilies._core import Game, State
from boxilies._evaluators import check_logits, checked, is_model, is_module, shaped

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


def observe(states: Sequence[State]) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    """The observations and the action masks of unfinished positions, one row for each."""
    return _core.observe(game_of(states), states)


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
    """

    SETTLED = ("bot", *(key for key in _core.player_options if key != "simulations"))
    NOUN = "Player"

    def __init__(
        self,
        player: PlayerLike,
        game: GameLike | None = None,
        *,
        simulations: int | None = None,
        bot: PathLike | None = None,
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
        self._game = self._source.own_game() if game is None else Game.load(game)
        if game is None and self._source.is_built_in():
            # A match may yet give it a board on which its options count.
            self._source.handle(self._game, self._options, _core.largest_game())
        else:
            _ = self._handle

    @cached_property
    def _handle(self) -> _core.Player:
        return self._source.handle(self._game, self._options, self._game)

    @property
    def game(self) -> Game:
        return self._game

    @game.setter
    def game(self, game: GameLike) -> None:
        self.__dict__ = Player(self, game).__dict__

    @property
    def simulations(self) -> int:
        return int(self._options.get("simulations", _core.default_simulations))

    @simulations.setter
    def simulations(self, simulations: int) -> None:
        self.__dict__ = Player(self, simulations=simulations).__dict__

    def move(self, state: State, *, seed: int | None = None) -> int:
        """The action that it plays. `seed` fixes the choice of a player that draws at random."""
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

    def own_game(self) -> Game:
        if self.bot is not None:
            return self.bot.game
        own = getattr(self.given, "game", None) if is_module(self.given) else None
        return own if isinstance(own, Game) else Game.load("standard")

    def label(self) -> str:
        if isinstance(self.given, str | os.PathLike):
            return os.fspath(self.given)
        function = self.given.function if isinstance(self.given, BatchPolicy) else self.given
        return str(getattr(function, "__name__", type(function).__name__))

    def is_built_in(self) -> bool:
        """Whether it is a named player other than a bot, and so may be a level."""
        return isinstance(self.given, str) and not self.bot_name

    def handle(
        self, game: Game, options: Mapping[str, Any], checked_in: Game | None
    ) -> _core.Player:
        """It refuses an option that has no effect in `checked_in`."""
        given = self.given
        keywords = ",".join(f"{key}={value}" for key, value in options.items())
        weights = self.bot._weights if self.bot else None
        if self.is_built_in():
            return _core.named_player(os.fsencode(given), game, weights, keywords, checked_in)
        if weights is None and is_model(given):
            return _core.model_player(*_tried_model(given, game), game, keywords, checked_in)
        if weights is not None:
            return _core.bot_player(
                weights, game, keywords, self.bot_name, self.bot_options, checked_in
            )
        if keywords:
            raise ValueError(f"a function has no use for {keywords}")
        if isinstance(given, BatchPolicy):
            return _core.function_player(lambda states: [*given.function(*observe(states))], game)
        return _core.function_player(lambda states: [*map(given, states)], game)


def _read(player: PlayerLike, bot: PathLike | None) -> _Source:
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


def _tried_model(model: Any, game: Game) -> tuple[Any, bool]:
    """As a function of arrays, and whether it gives margins."""
    if is_module(model):
        from boxilies._models.running import playing

        model = playing(model)
    observations, masks = observe([game.new_state(seed=0)] * 3)
    outputs = shaped(model(observations, masks), masks.shape)
    check_logits(outputs[0], masks)
    return checked(model), len(outputs) == 3


def common_game(players: Iterable[PlayerLike]) -> Game:
    """The first that a player has of its own. One without has the standard game."""
    standard = Game.load("standard")
    games = (
        each.game if isinstance(each, Player) else _read(each, None).own_game() for each in players
    )
    return next((own for own in games if own != standard), standard)


def entrants_of(
    players: Players, game: GameLike | None
) -> tuple[Game, list[tuple[bytes, _core.Player]]]:
    """The game of several players, and each with its name."""
    listed = [] if isinstance(players, str) else list(players)
    given = list(players.values()) if isinstance(players, Mapping) else listed
    if len(given) < 2:
        raise ValueError("at least two players are needed, in a list or a dict")
    played = common_game(given) if game is None else Game.load(game)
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
    def load(cls, path: PathLike) -> Bot:
        """From a bot file, a checkpoint, a run folder or "master"."""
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
        self,
        path: PathLike,
        format: Literal["onnx", "c", "js", "onnx-float", "web"],
        game: GameLike | None = None,
    ) -> None:
        """Writes what `boxilies export` writes."""
        chosen = to_choice("format", format, ("onnx", "c", "js", "onnx-float", "web"))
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
