"""The game as a PettingZoo AEC environment."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from boxilies._arguments import GamesLike
from boxilies._core import Games, State
from boxilies._gymnasium_env import BoxiliesEnv, OnBatch
from boxilies._vector_env import Flags, Info, VectorEnv

AGENTS = ("player_0", "player_1")
TURN_RECORDS = (
    "agents",
    "agent_selection",
    "rewards",
    "_cumulative_rewards",
    "terminations",
    "truncations",
    "infos",
    "_skip_agent_selection",
)


class PettingZooEnv(OnBatch, AECEnv[str, Info, Any]):
    """`player_0` starts. An illegal action costs the mover the game and pays the other nothing."""

    metadata = BoxiliesEnv.metadata | {"name": "boxilies_v0", "is_parallelizable": False}
    _mask_in_info = True

    def __init__(self, game: GamesLike, *, mask_in_info: bool = True, **options: Any) -> None:
        super().__init__()
        defaults = {"max_episode_steps": None, "packed": False, "numpy_info": False, "copy": True}
        for key, default in defaults.items():
            if options.get(key, default) != default:
                raise TypeError(f"{key} is for Gymnasium's environments")
        self._mask_in_info = mask_in_info
        self._env = BoxiliesEnv(game, opponent=None, **options)
        self.possible_agents = list(AGENTS)
        mask = spaces.Box(0, 1, (self.game.action_count,), np.int8)
        seen = spaces.Dict({"observation": self._env.observation_space, "action_mask": mask})
        self.observation_spaces = {agent: copy.deepcopy(seen) for agent in AGENTS}
        self.action_spaces = {agent: copy.deepcopy(self._env.action_space) for agent in AGENTS}

    def _settings(self) -> VectorEnv:
        return self._env._batch

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Info | None = None) -> None:
        """`options["state"]` is a position to start from."""
        # PettingZoo's checker passes this one, and any other that is unknown is refused.
        self._env.reset(seed=seed, options=None if options == {"options": 1} else options)
        self.agents = list(AGENTS)
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._skip_agent_selection = None
        self._begin_turn(offender=None)

    def step(self, action: Any) -> None:
        mover, other = AGENTS if self.game_state.seat == 0 else AGENTS[::-1]
        if not self.agents:
            raise ValueError("the game is over: reset it before the next step")
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        _, reward, terminated, _, info = self._env.step(action)
        illegal = info["illegal_action"]
        self.rewards = {mover: reward, other: 0.0 if illegal else 0.0 - reward}
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(AGENTS, terminated)
        self._begin_turn(offender=mover if illegal else None)

    def _begin_turn(self, offender: str | None) -> None:
        self.agent_selection = AGENTS[self.game_state.seat]
        slot = {key: int(values[0]) for key, values in self._settings()._slots().items()}
        self.infos = {agent: {"illegal_action": agent == offender} | slot for agent in AGENTS}
        for agent in AGENTS if self._mask_in_info else ():
            self.infos[agent]["action_mask"] = self._mask_of(agent)

    def _mask_of(self, agent: str) -> Any:
        return (self.action_masks() & (agent == self.agent_selection)).astype(np.int8)

    def observe(self, agent: str) -> Info:
        """From the agent's own side. Off its turn it has no legal action."""
        frame = self.game if isinstance(self.game, Games) else None
        observation = self.game_state.observation(AGENTS.index(agent), games=frame)
        observation = observation.astype(self._env.observation_space.dtype, copy=False)
        return {"observation": observation, "action_mask": self._mask_of(agent)}

    def action_masks(self) -> Flags:
        """True for each legal action of the agent to move."""
        return self._env.action_masks()

    @property
    def game_state(self) -> State:
        return self._env.game_state

    def save_state(self) -> tuple[bytes, Info]:
        game = self._env.save_state()
        return game, copy.deepcopy({name: getattr(self, name) for name in TURN_RECORDS})

    def restore_state(self, saved: tuple[bytes, Info]) -> None:
        game, records = saved
        self._env.restore_state(game)
        self.__dict__.update(copy.deepcopy(records))

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        """There is nothing to release."""
