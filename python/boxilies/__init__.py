"""Train, judge and ship a bot for Boxilies. Importing this registers `Boxilies-v0`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium

from boxilies import _core
from boxilies._arguments import GamesLike
from boxilies._batch import Batch, Samples, load_replay
from boxilies._core import Game, Games, State
from boxilies._gymnasium_env import BoxiliesEnv
from boxilies._judging import (
    compare,
    evaluate,
    evaluate_suite,
    exploit,
    load_records,
    prove,
    review,
)
from boxilies._matches import MatchError, play_match, play_tournament
from boxilies._opponents import OpponentsLike
from boxilies._own_models import default_loss, export_model, load_weights
from boxilies._players import RANDOM, BatchPolicy, Bot, Player, Prediction, observe
from boxilies._rearranging import Symmetry
from boxilies._search import SearchResult, search, self_play
from boxilies._table import Cell, HeldStone
from boxilies._training.callbacks import StopTraining
from boxilies._training.runs import sweep, train
from boxilies._truth import Solution, SolvedPositions, solve, solved_positions
from boxilies._vector_env import VectorEnv

if TYPE_CHECKING:
    from boxilies._pettingzoo_env import PettingZooEnv
    from boxilies._sb3_env import Sb3VecEnv

__version__: str = _core.version
__all__ = [
    "Batch",
    "BatchPolicy",
    "Bot",
    "BoxiliesEnv",
    "Cell",
    "Game",
    "Games",
    "HeldStone",
    "MatchError",
    "Player",
    "Prediction",
    "Samples",
    "SearchResult",
    "Solution",
    "SolvedPositions",
    "State",
    "StopTraining",
    "Symmetry",
    "VectorEnv",
    "compare",
    "default_loss",
    "evaluate",
    "evaluate_suite",
    "exploit",
    "export_model",
    "load_records",
    "load_replay",
    "load_weights",
    "observe",
    "pettingzoo_env",
    "play_match",
    "play_tournament",
    "prove",
    "review",
    "sb3_vec_env",
    "search",
    "self_play",
    "solve",
    "solved_positions",
    "sweep",
    "train",
]


def pettingzoo_env(game: GamesLike = "standard", **options: Any) -> PettingZooEnv:
    """An AEC environment. `options` are `mask_in_info`, and those of one game."""
    try:
        from boxilies._pettingzoo_env import PettingZooEnv
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}; install it with: pip install pettingzoo") from error
    return PettingZooEnv(game, **options)


def sb3_vec_env(
    game: GamesLike | None = None,
    num_envs: int = 1,
    *,
    opponent: OpponentsLike | None = RANDOM,
    **options: Any,
) -> Sb3VecEnv:
    """A VecEnv of Stable-Baselines3, with masks for MaskablePPO. `options` are VectorEnv's."""
    try:
        from boxilies._sb3_env import Sb3VecEnv
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}; install it with: pip install sb3-contrib") from error
    # Its algorithms keep the last observations while they step.
    options = dict(autoreset_mode="same_step", copy=True, **options)
    return Sb3VecEnv(VectorEnv(game, num_envs, opponent=opponent, **options))


gymnasium.register(
    "Boxilies-v0",
    entry_point="boxilies:BoxiliesEnv",
    vector_entry_point="boxilies:VectorEnv",
    kwargs={"opponent": RANDOM},
)
