"""The vector environment as Stable-Baselines3 takes one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from boxilies._gymnasium_env import OnBatch
from boxilies._vector_env import SLOT_KEYS, Flags, Info, Observations, VectorEnv

Indices = int | Iterable[int] | None


class Sb3VecEnv(OnBatch, VecEnv):
    """One C++ batch stands for all its environments, so they share their attributes."""

    # VecEnv sets the one that is left out.
    SETTLED = tuple(name for name in OnBatch.SETTLED if name != "num_envs")

    _seeds: list[int | None]
    _options: list[Info]

    def __init__(self, batch: VectorEnv) -> None:
        self.batch = batch
        self._actions: NDArray[Any] = np.empty(0)
        self._lengths = np.zeros(batch.num_envs, np.int64)
        super().__init__(batch.num_envs, batch.single_observation_space, batch.single_action_space)

    def _settings(self) -> VectorEnv:
        return self.batch

    def reset(self) -> Observations:
        options = {key: value for each in self._options for key, value in each.items()}
        if "state" in options:
            del options["state"]
            options["states"] = [each.get("state") for each in self._options]
        observations, _ = self.batch.reset(seed=self._seeds, options=options)
        self._reset_seeds()
        self._reset_options()
        self._lengths[:] = 0
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observations, NDArray[Any], Flags, list[Info]]:
        observations, rewards, terminated, truncated, info = self.batch.step(self._actions)
        done = terminated | truncated
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        self._lengths += 1
        for index in np.flatnonzero(done).tolist():
            infos[index] = {
                "terminal_observation": info["final_obs"][index],
                "TimeLimit.truncated": not terminated[index],
                "illegal_action": bool(info["final_info"]["illegal_action"][index]),
                # As Monitor gives it, for the logs. Only the last step is paid.
                "episode": {"r": float(rewards[index]), "l": int(self._lengths[index])},
            }
        for key in (key for key in SLOT_KEYS if key in info):
            # As all else in an info, that of an episode that has ended.
            values = np.where(done, info.get("final_info", info)[key], info[key])
            for each, value in zip(infos, values.tolist(), strict=True):
                each[key] = value
        self._lengths[done] = 0
        return observations, rewards, done, infos

    def action_masks(self) -> Flags:
        return self.batch.action_masks()

    def env_method(
        self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any
    ) -> Any:
        """For the methods that give one row for each game, such as `action_masks`."""
        if method_name not in ("action_masks", "game_states", "render"):
            raise AttributeError(f"{method_name} is no method of a single game; see .batch")
        rows = getattr(self.batch, method_name)(*args, **kwargs)
        return rows if indices is None else [rows[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [getattr(self.batch, attr_name)] * len(self._get_indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"{attr_name} can be set only for all the games at once")
        if attr_name not in (*self.CHANGEABLE, "render_mode"):
            others = ", ".join(self.CHANGEABLE)
            raise AttributeError(f"{attr_name} can't be changed; only {others} and render_mode can")
        setattr(self.batch, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False] * len(self._get_indices(indices))

    def get_images(self) -> Sequence[Any]:
        return self.batch.render() or [None] * self.num_envs

    def close(self) -> None:
        self.batch.close()
