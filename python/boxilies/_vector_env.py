"""Many games in one Gymnasium vector environment. The other environments are built on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, DTypeLike, NDArray

from boxilies import _core, _pickles
from boxilies._arguments import (
    MAX_SEED,
    GamesLike,
    Played,
    Settled,
    check_reset_options,
    to_actions,
    to_choice,
    to_integer,
    to_seed,
)
from boxilies._core import Games, State
from boxilies._opponents import Opponents, OpponentsLike
from boxilies._pictures import to_rgb_array
from boxilies._players import Player

Observations = NDArray[Any]  # Of the environment's dtype, or of uint8 if they are packed.
Flags = NDArray[np.bool_]
Info = dict[str, Any]

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 2
MOST_ARROWS = 15
MOST_TURNS = 4
# Each in the order of its enum in env/vector/vector_env.h.
AUTORESET_MODES = (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP, AutoresetMode.DISABLED)
REWARDS = ("outcome", "margin")
ILLEGAL_ACTIONS = ("raise", "lose")
SEATS = ("first", "second", "random")
SLOT_KEYS = ("game", "opponent")  # Of an info, where there is a choice of them.
OPTIONS = (
    "threads",
    "reward",
    "illegal_action",
    "seat",
    "packed",
    "random_openings",
    "max_episode_steps",
)


class _Buffers(NamedTuple):
    observations: Observations
    masks: NDArray[np.int8]
    rewards: NDArray[np.float32]
    terminated: Flags
    illegal: Flags
    final_observations: Observations | None
    truncated: Flags


def _observation_space(game: Played, packed: bool, dtype: DTypeLike) -> spaces.Box:
    if np.dtype(dtype) not in ([np.int8] if packed else [np.int8, np.float32]):
        raise ValueError(f"dtype must be int8, or float32 if it is not packed, not {dtype!r}")
    if packed:
        return spaces.Box(0, 255, ((game.observation_size + 1) // 2,), np.uint8)
    high = np.ones(game.observation_size, dtype)
    for name, where in game.observation_layout.items():
        if name.endswith("arrows"):
            high[where] = MOST_ARROWS
        elif name == "rules":
            high[where.start] = MOST_TURNS
    return spaces.Box(np.zeros_like(high), high, dtype=high.dtype.type)


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    """Takes a member, its value such as 'NextStep', or its name such as 'next_step'."""
    return AutoresetMode(AutoresetMode.__members__.get(str(mode).upper(), mode))


def _most_moves(game: Played) -> int:
    return game.rows * game.columns if isinstance(game, Games) else game.length


def _check_room(game: Played, size: int, dtype: DTypeLike) -> None:
    """For the arrays of two steps, and the bounds of the batch's observation space."""
    entries = game.observation_size * (8 + 6 * np.dtype(dtype).itemsize)
    _core.check_environment_room(game, size, size * (entries + 3.0 * game.action_count))


def _step_limit(steps: int | None, game: Played) -> int:
    """0 for none. Gymnasium's own way to say that is -1."""
    if steps is None or steps == -1:
        return 0
    steps = to_integer("max_episode_steps", steps, 1, MAX_SEED)
    return steps if steps <= _most_moves(game) else 0


class VectorEnv(Settled, gymnasium.vector.VectorEnv[Observations, Any, Any]):
    """Steps `num_envs` games at once.

    Without an `opponent` the caller plays both seats: an observation is from the side of the player
    to move, and a reward goes to the player who just moved. With one, a step includes its reply,
    and both belong to the caller's `seat`. With `copy=False` each call overwrites the arrays that
    the last one returned. With `packed=True` an observation has two entries in each byte.

    Each game draws its opponent from a list of them, by `opponent_weights`, and starts with up to
    `random_openings` random moves. With a set as `game`, each episode draws its game, and
    observations and actions are those of the frame.
    """

    SETTLED = ("game", "num_envs", "copy", "autoreset_mode", "dtype", *OPTIONS)

    game: Played
    num_envs: int
    copy: bool
    autoreset_mode: AutoresetMode

    def __init__(
        self,
        game: GamesLike | None = None,
        num_envs: int = 1,
        *,
        threads: int = 1,
        copy: bool = True,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        reward: Literal["outcome", "margin"] = "outcome",
        illegal_action: Literal["lose", "raise"] = "lose",
        opponent: OpponentsLike | None = None,
        opponent_weights: Sequence[float] | None = None,
        seat: Literal["first", "second", "random", 0, 1] = "random",
        render_mode: str | None = None,
        packed: bool = False,
        random_openings: int = 0,
        max_episode_steps: int | None = None,
        dtype: DTypeLike = np.int8,
    ) -> None:
        self._opponents = None if opponent is None else Opponents(opponent, game)
        if self._opponents is not None:
            self._opponents.set_weights(opponent_weights)
            game = self._opponents.game
        elif seat != "random":
            raise ValueError("seat needs an opponent; without one the caller plays both seats")
        elif opponent_weights is not None:
            raise ValueError("opponent_weights need opponents")
        self.__dict__.update(
            game=_core.game_or_set("standard" if game is None else game),
            num_envs=to_integer("num_envs", num_envs, 1, _core.max_envs),
            copy=copy,
            autoreset_mode=_autoreset_mode(autoreset_mode),
        )
        self.render_mode = render_mode
        self._options = (
            to_integer("threads", threads, 1, _core.max_threads),
            AUTORESET_MODES.index(self.autoreset_mode),
            to_choice("reward", reward, REWARDS),
            to_choice("illegal_action", illegal_action, ILLEGAL_ACTIONS),
            int(seat) if seat in (0, 1) else to_choice("seat", seat, SEATS),
            bool(packed),
            to_integer("random_openings", random_openings, 0, _most_moves(self.game)),
            _step_limit(max_episode_steps, self.game),
        )
        self.metadata = {
            "render_modes": RENDER_MODES,
            "render_fps": RENDER_FPS,
            "autoreset_mode": self.autoreset_mode,
        }
        self._action_count = self.game.action_count
        self.single_observation_space = _observation_space(self.game, packed, dtype)
        _check_room(self.game, self.num_envs, dtype)
        self.single_action_space = spaces.Discrete(self._action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._make_core()
        if self._opponents is not None:
            self._opponents.narrow(self._core)

    def __setattr__(self, name: str, value: object) -> None:
        if name == "render_mode" and value is not None:
            to_choice(name, value, RENDER_MODES)
        super().__setattr__(name, value)

    @property
    def opponent(self) -> Player | tuple[Player, ...] | None:
        """A new one, or a list of them, plays from each slot's next game on."""
        return None if self._opponents is None else self._opponents.current

    @opponent.setter
    def opponent(self, opponent: OpponentsLike) -> None:
        if self._opponents is None or opponent is None:
            raise ValueError("an environment has an opponent either always or never")
        self._opponents.replace(opponent, self._core)

    @property
    def opponent_weights(self) -> tuple[float, ...] | None:
        """None while all are as likely, as they are again when the opponents change."""
        return None if self._opponents is None else self._opponents.weights

    @opponent_weights.setter
    def opponent_weights(self, weights: Sequence[float] | None) -> None:
        if self._opponents is None:
            raise ValueError("opponent_weights need opponents")
        self._opponents.set_weights(weights)
        self._opponents.narrow(self._core)

    @property
    def games(self) -> Games:
        """New ones within the frame are drawn from each slot's next episode on."""
        if not isinstance(self.game, Games):
            raise AttributeError("this environment has one game; only one of a set has `games`")
        return self.game

    @games.setter
    def games(self, games: GamesLike) -> None:
        framed = _core.in_frame_of(_core.game_or_set(games), self.games)
        if self._opponents is not None:
            self._opponents.check_can_play(framed)
        self._core.set_games(framed)
        self.__dict__["game"] = framed
        if self._opponents is not None:
            self._opponents.game = framed

    def _info(self, masks: NDArray[np.int8], illegal: Flags, present: Flags) -> Info:
        return _with_presence(
            {"action_mask": masks, "illegal_action": illegal} | self._slots(), present
        )

    def _slots(self) -> Info:
        """The game and the opponent of each slot, where there is a choice."""
        is_set = isinstance(self.game, Games)
        if not (is_set or isinstance(self.opponent, tuple)):
            return {}
        games, opponents = np.empty(self.num_envs, np.int64), np.empty(self.num_envs, np.int32)
        self._core.describe(games, opponents)
        slots = {"game": games} if is_set else {}
        return slots | ({"opponent": self._opponents.places(opponents)} if self._opponents else {})

    def _make_core(self) -> None:
        # Gymnasium's set_wrapper_attr gives a wrapper any attribute that the environment lacks.
        threads, _, reward, illegal, seat, packed, openings, steps = self._options
        shown = threads, REWARDS[reward], ILLEGAL_ACTIONS[illegal], SEATS[seat], packed, openings
        self.__dict__.update(zip(OPTIONS, (*shown, steps or None), strict=True))
        self.__dict__["dtype"] = self.single_observation_space.dtype
        first = None if self._opponents is None else self._opponents.any_handle()
        self._core = _core.Environment(self.game, self.num_envs, *self._options, self.copy, first)
        if self._opponents is not None:
            self._opponents.install(self._core)
        self._core.seed(self._seeds(to_seed(None)))
        self._reused = None if self.copy else self._new_buffers()

    def _new_buffers(self) -> _Buffers:
        games = self.num_envs
        stored = np.int8 if self._is_float() else self.observation_space.dtype
        observations = np.empty(self.observation_space.shape or (), stored)
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        return _Buffers(
            observations,
            np.empty((games, self._action_count), np.int8),
            np.empty(games, np.float32),
            np.empty(games, np.bool_),
            np.empty(games, np.bool_),
            np.empty_like(observations) if same_step else None,
            np.empty(games, np.bool_),
        )

    def _is_float(self) -> bool:
        return self.observation_space.dtype == np.float32

    def _typed(self, observations: Observations) -> Observations:
        return observations.astype(np.float32) if self._is_float() else observations

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Sequence | np.ndarray):
            first = to_integer("a seed", seed, 0, MAX_SEED)
            return [(first + index) & MAX_SEED for index in range(self.num_envs)]
        seeds = [None if one is None else to_seed(one) for one in seed]
        if len(seeds) != self.num_envs:
            raise ValueError(f"{len(seeds)} seeds were given for {self.num_envs} games")
        return seeds

    def _chosen(self, reset_mask: ArrayLike | None) -> Flags:
        chosen = np.ones(self.num_envs, np.bool_) if reset_mask is None else np.array(reset_mask)
        if chosen.dtype != np.bool_:
            raise TypeError(f"reset_mask must hold bools, not {chosen.dtype}")
        if chosen.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must have shape ({self.num_envs},), not {chosen.shape}")
        if not (chosen.all() or self._core.is_ready()):
            raise ValueError("the first reset must start all games")
        return chosen

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Game i is seeded with `seed + i`.

        `options["reset_mask"]` picks the games to start, or `options["states"]` gives every game
        a position to start from. The games after those start as usual.
        """
        options = options or {}
        check_reset_options(options, ("reset_mask", "states"))
        chosen = self._chosen(options.get("reset_mask"))
        seeds = self._seeds(seed)
        out = self._reused or self._new_buffers()
        if "states" in options:
            if not chosen.all():
                raise ValueError("states start all games, so they can't go with a reset_mask")
            self._core.reset_to(options["states"], out)
        if seed is not None:
            self._core.seed(
                [one if pick else None for one, pick in zip(seeds, chosen, strict=True)]
            )
            super().reset(seed=seeds[0])
        if "states" not in options:
            self._core.reset(chosen, out)
        elif seed is not None:
            # The states were checked before anything changed. Now the seed draws the opponents.
            self._core.reset_to(options["states"], out)
        if self.render_mode == "human":
            self.render()
        return self._typed(out.observations), self._info(
            out.masks, np.zeros(self.num_envs, np.bool_), chosen
        )

    def step(self, actions: ArrayLike) -> tuple[Observations, NDArray[Any], Flags, Flags, Info]:
        out = self._reused or self._new_buffers()
        before = {} if out.final_observations is None else self._slots()
        self._core.step(to_actions(actions, self.num_envs, self._action_count), out)
        info = self._info(out.masks, out.illegal, np.ones(self.num_envs, np.bool_))
        if out.final_observations is not None and (out.terminated | out.truncated).any():
            info |= _final_info(out, self._typed(out.final_observations), before)
            # The rest of the info describes the new games.
            info["illegal_action"] = np.zeros(self.num_envs, np.bool_)
        if self.render_mode == "human":
            self.render()
        return self._typed(out.observations), out.rewards, out.terminated, out.truncated, info

    def action_masks(self) -> Flags:
        """True for each legal action. A finished game has none."""
        if self._reused and self._core.is_ready():
            return self._reused.masks.view(np.bool_)
        masks = np.empty((self.num_envs, self._action_count), np.bool_)
        self._core.observe((None, masks, None, None, None, None, None))
        return masks

    def unpack(self, observations: ArrayLike) -> NDArray[np.int8]:
        """Packed observations as they would be without `packed=True`."""
        size, packed = self.game.observation_size, np.asarray(observations)
        if packed.dtype != np.uint8 or packed.shape[-1:] != ((size + 1) // 2,):
            raise ValueError(f"packed observations are rows of {(size + 1) // 2} uint8")
        return np.concatenate([packed & 15, packed >> 4], -1)[..., :size].astype(np.int8)

    def sample_actions(self) -> NDArray[np.int32]:
        """A random legal action for each game. The seed of `reset` decides these too."""
        actions = np.empty(self.num_envs, np.int32)
        self._core.sample_actions(actions)
        return actions

    def game_states(self) -> list[State]:
        return self._core.states()

    def save_state(self) -> bytes:
        """Every game with its random numbers."""
        return self._core.save()

    def restore_state(self, saved: bytes) -> tuple[Observations, Info]:
        """Goes back to what `save_state` gave, and returns what `reset` would."""
        self._core.restore(saved)
        out = self._reused or self._new_buffers()
        self._core.observe(out)
        nowhere = np.zeros(self.num_envs, np.bool_)
        return self._typed(out.observations), self._info(out.masks, nowhere, ~nowhere)

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode == "human":
            print(*self.game_states(), sep="\n", flush=True)
        if self.render_mode in (None, "human"):
            return None
        if self.render_mode == "ansi":
            return tuple(map(str, self.game_states()))
        return tuple(to_rgb_array(state, self.game) for state in self.game_states())

    def __getstate__(self) -> Info:
        saved = self.save_state() if self._core.is_ready() else None
        return _pickles.stamped(self.__dict__ | {"_core": saved, "_reused": None})

    def __setstate__(self, pickled: Info) -> None:
        self.__dict__.update(_pickles.vector_env_attributes(pickled))
        self._make_core()
        if pickled["_core"] is not None:
            self.restore_state(pickled["_core"])
        if self._opponents is not None:
            self._opponents.narrow(self._core)


def _with_presence(info: Info, present: Flags) -> Info:
    return info | {f"_{key}": present.copy() for key in info}


def _final_info(out: _Buffers, observations: Observations, slots: Info) -> Info:
    has_ended = out.terminated | out.truncated
    ended = np.flatnonzero(has_ended)
    final = np.full(len(observations), None, object)
    final[ended] = np.fromiter(observations[ended], object, len(ended))
    info = {"action_mask": np.zeros(out.masks.shape, np.int8), "illegal_action": out.illegal}
    return {
        "final_obs": final,
        "_final_obs": has_ended,
        "final_info": _with_presence(info | slots, has_ended),
        "_final_info": has_ended.copy(),
    }
