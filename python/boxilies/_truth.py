"""The exact solver, and what it knows as data."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from boxilies import _core
from boxilies._arguments import MAX_SAMPLES, GamesLike, to_execution, to_integer, to_seconds
from boxilies._core import State
from boxilies._players import game_of

Progress = Callable[[float], object]
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Solution:
    """Final margins under best play by both, for the player to move.

    In a list that a limit has cut short, what was not proved is None or left out.
    """

    margin: int | None
    best: int | None  # An action that gets `margin`; None once the game is over.
    margins: dict[int, int] | None  # By legal action, if they were asked for.
    bounds: tuple[int, int] | None = field(default=None, repr=False)  # If there is no margin.


@dataclass(frozen=True, eq=False)
class SolvedPositions:
    """One row for each position, all for the player to move."""

    states: list[State] = field(repr=False)
    observations: NDArray[np.int8]
    masks: NDArray[np.bool_]
    margins: NDArray[np.float32]  # Of each action, and NaN for a masked one.

    @property
    def margin(self) -> NDArray[np.float32]:
        """Of each position, which is that of its best action."""
        return np.asarray(np.nanmax(self.margins, axis=1))

    def __len__(self) -> int:
        return len(self.states)


def unless_interrupted(result: _Result, was_interrupted: bool) -> _Result:
    if was_interrupted:
        interrupt = KeyboardInterrupt("its `partial` has what was proved so far")
        interrupt.partial = result  # type: ignore[attr-defined]
        raise interrupt
    return result


@overload
def solve(
    state: State, *, all_moves: bool = ..., time_limit: float = ..., threads: int = ...
) -> Solution: ...
@overload
def solve(
    state: Iterable[State],
    *,
    all_moves: bool = ...,
    time_limit: float = ...,
    threads: int = ...,
    progress: Progress | None = ...,
) -> list[Solution]: ...
def solve(
    state: State | Iterable[State],
    *,
    all_moves: bool = False,
    time_limit: float = math.inf,
    threads: int = 1,
    progress: Progress | None = None,
) -> Solution | list[Solution]:
    """A state gives its solution, or TimeoutError after `time_limit` seconds.

    A list of states, of any games, gives a list. After `time_limit` that has what was proved, and
    without one, a state beyond the solver is refused. `progress` gets the share that is done.
    """
    is_list = isinstance(state, Iterable) and not isinstance(state, str)
    states = list(state) if isinstance(state, Iterable) and is_list else [state]
    if not states:
        return []
    game_of(states)  # type: ignore[arg-type]
    if is_list and to_seconds("time_limit", time_limit) == math.inf:
        _core.check_reach(states)
    solved, was_interrupted = _core.solve(
        states,
        all_moves,
        to_seconds("time_limit", time_limit),
        to_execution(0, threads)[1],
        progress,
    )
    solutions = [
        Solution(low, best, margins if all_moves else None)
        if low == high
        else Solution(None, None, margins if all_moves else None, (low, high))
        for (low, high), best, margins in solved
    ]
    if is_list:
        return unless_interrupted(solutions, was_interrupted)
    solution = unless_interrupted(solutions[0], was_interrupted)
    assert isinstance(state, State)
    lacks_moves = all_moves and len(solved[0][2]) < len(state.legal_actions())
    if solution.margin is None or lacks_moves or (solution.best is None and not state.is_over):
        raise TimeoutError("the position is too large to solve in the time allowed")
    return solution


def solved_positions(
    games: GamesLike = "standard",
    count: int = 10_000,
    *,
    empty: int = 6,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float = math.inf,
    progress: Progress | None = None,
) -> SolvedPositions:
    """Different positions from random play with `empty` empty cells, and every action's margin.

    There are fewer than `count` if no more exist, or after `time_limit` seconds. It uses all cores
    unless you give `threads`.
    """
    states, (observations, masks), margins, was_interrupted = _core.solved_positions(
        _core.game_or_set(games),
        to_integer("count", count, 1, MAX_SAMPLES),
        to_integer("empty", empty, 1, 64),
        to_seconds("time_limit", time_limit),
        to_execution(seed, _core.available_cores() if threads is None else threads),
        progress,
    )
    return unless_interrupted(
        SolvedPositions(states, observations, masks, margins), was_interrupted
    )
