"""`Boxilies-v0`: one learner against a player."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from boxilies._arguments import GameLike, Settled, to_seed, warn_of_unknown
from boxilies._core import State
from boxilies._opponents import OpponentsLike
from boxilies._players import Player
from boxilies._vector_env import RENDER_FPS, RENDER_MODES, Flags, Info, Observations, VectorEnv


class BoxiliesEnv(Settled, gymnasium.Env[Observations, Any]):
    """A step is the learner's move and the opponent's reply. `options` are those of VectorEnv.

    With `numpy_info`, `info["illegal_action"]` is NumPy's bool, as TorchRL needs it.
    """

    SETTLED = ("game",)

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012
    _flag: type = bool

    def __init__(
        self,
        game: GameLike | None = None,
        opponent: OpponentsLike | None = "random",
        *,
        numpy_info: bool = False,
        **options: Any,
    ) -> None:
        if numpy_info:
            self._flag = np.bool_
        self._batch = VectorEnv(
            game, 1, opponent=opponent, autoreset_mode=AutoresetMode.DISABLED, **options
        )
        self.game = self._batch.game
        self.render_mode = self._batch.render_mode
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space

    @property
    def opponent(self) -> Player | tuple[Player, ...] | None:
        """A new one, or a list of them, plays from the next game on."""
        return self._batch.opponent

    @opponent.setter
    def opponent(self, opponent: OpponentsLike) -> None:
        self._batch.opponent = opponent

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """`options["state"]` is a position to start from; the learner takes the seat to move."""
        seed = None if seed is None else to_seed(seed)
        warn_of_unknown(options or {}, ("state",))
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
        self._batch.render_mode = self.render_mode
        frames = self._batch.render()
        return None if frames is None else frames[0]

    def _only(self, info: Info) -> Info:
        return {
            "action_mask": info["action_mask"][0],
            "illegal_action": self._flag(info["illegal_action"][0]),
        }
