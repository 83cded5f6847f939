"""Train, judge and ship a bot for Boxilies. Importing this registers `Boxilies-v0`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium

from boxilies import _core
from boxilies._arguments import GameLike
from boxilies._core import Game, State
from boxilies._gymnasium_env import BoxiliesEnv
from boxilies._judging import Solution, compare, evaluate, load_records, prove, review, solve
from boxilies._matches import MatchError, play_match, play_tournament
from boxilies._players import BatchPolicy, Bot, Player, Prediction, observe
from boxilies._search import Samples, SearchResult, search, self_play
from boxilies._training import train
from boxilies._vector_env import VectorEnv

if TYPE_CHECKING:
    from boxilies._pettingzoo_env import PettingZooEnv

__version__: str = _core.version
__all__ = [
    "BatchPolicy",
    "Bot",
    "BoxiliesEnv",
    "Game",
    "MatchError",
    "Player",
    "Prediction",
    "Samples",
    "SearchResult",
    "Solution",
    "State",
    "VectorEnv",
    "compare",
    "evaluate",
    "load_records",
    "observe",
    "pettingzoo_env",
    "play_match",
    "play_tournament",
    "prove",
    "review",
    "search",
    "self_play",
    "solve",
    "train",
]


def pettingzoo_env(game: GameLike = "standard", **options: Any) -> PettingZooEnv:
    """An AEC environment. `options` are `reward`, `illegal_action` and `render_mode`."""
    try:
        from boxilies._pettingzoo_env import PettingZooEnv
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}; install it with: pip install pettingzoo") from error
    return PettingZooEnv(game, **options)


gymnasium.register(
    "Boxilies-v0",
    entry_point="boxilies:BoxiliesEnv",
    vector_entry_point="boxilies:VectorEnv",
    kwargs={"opponent": "random"},
)
