"""`Boxilies-v0`: one learner against a player."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from boxilies._arguments import GamesLike, Played, Settled, check_reset_options, to_seed
from boxilies._core import State
from boxilies._opponents import OpponentsLike
from boxilies._players import RANDOM
from boxilies._vector_env import (
    RENDER_FPS,
    RENDER_MODES,
    SLOT_KEYS,
    Flags,
    Info,
    Observations,
    VectorEnv,
)


class OnBatch(Settled):
    """An environment that a VectorEnv plays for, and whose settings are that one's."""

    SETTLED: tuple[str, ...] = (*VectorEnv.SETTLED, "numpy_info", "mask_in_info")

    CHANGEABLE = ("opponent", "opponent_weights", "games")

    game: Played

    def _settings(self) -> VectorEnv:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        # Gymnasium takes an environment that has num_envs for a vector.
        if name not in (*VectorEnv.SETTLED, *self.CHANGEABLE) or name == "num_envs":
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return getattr(self._settings(), name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.CHANGEABLE:
            setattr(self._settings(), name, value)
        else:
            super().__setattr__(name, value)

    @property
    def render_mode(self) -> str | None:
        return self._settings().render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._settings().render_mode = mode


class BoxiliesEnv(OnBatch, gymnasium.Env[Observations, Any]):
    """A step is the learner's move and the opponent's reply. `options` are those of VectorEnv.

    With `numpy_info`, `info["illegal_action"]` is NumPy's bool, as TorchRL needs it.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012
    _flag: type = bool

    def __init__(
        self,
        game: GamesLike | None = None,
        opponent: OpponentsLike | None = RANDOM,
        *,
        numpy_info: bool = False,
        **options: Any,
    ) -> None:
        if numpy_info:
            self._flag = np.bool_
        if options.get("threads", 1) != 1:
            raise ValueError("threads is for a vector of games; one game takes one thread")
        self._batch = VectorEnv(
            game, 1, opponent=opponent, autoreset_mode=AutoresetMode.DISABLED, **options
        )
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space

    def _settings(self) -> VectorEnv:
        return self._batch

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """`options["state"]` is a position to start from; the learner takes the seat to move."""
        seed = None if seed is None else to_seed(seed)
        check_reset_options(options or {}, ("state",))
        start = {"states": [options["state"]]} if options and "state" in options else None
        observations, info = self._batch.reset(seed=seed, options=start)
        super().reset(seed=seed)
        return observations[0], self._only(info)

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        observations, rewards, terminated, truncated, info = self._batch.step([action])
        ends = bool(terminated[0]), bool(truncated[0])
        return observations[0], float(rewards[0]), *ends, self._only(info)

    def action_masks(self) -> Flags:
        """True for each legal action."""
        return np.asarray(self._batch.action_masks()[0])

    @property
    def game_state(self) -> State:
        return self._batch.game_states()[0]

    def save_state(self) -> bytes:
        return self._batch.save_state()

    def restore_state(self, saved: bytes) -> tuple[Observations, Info]:
        """Goes back to what `save_state` gave, and returns what `reset` would."""
        observations, info = self._batch.restore_state(saved)
        return observations[0], self._only(info)

    def render(self) -> Any:
        frames = self._batch.render()
        return None if frames is None else frames[0]

    def _only(self, info: Info) -> Info:
        number = int if self._flag is bool else np.int64
        return {
            "action_mask": info["action_mask"][0],
            "illegal_action": self._flag(info["illegal_action"][0]),
        } | {key: number(info[key][0]) for key in SLOT_KEYS if key in info}
