"""All that self-play knows of some positions."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from boxilies import _core
from boxilies._arguments import PathLike, to_integer


class Rows(NamedTuple):
    """The arrays of a Batch: of one position, or as a DataLoader has put some together."""

    observations: Any
    masks: Any
    policy: Any
    value: Any
    margin: Any
    action: Any
    search_value: Any
    action_values: Any
    ownership: Any
    ply: Any
    episode: Any
    value_target: Any
    margin_target: Any


class Batch:
    """Arrays by name, with a row for each position, all for the player to move.

    It is a dataset: `batch[i]` is a position's Rows, and a slice or some indices give a Batch.
    """

    observations: Any
    masks: Any
    policy: Any  # [positions, actions]: the search's improved policy.
    value: Any  # How the game ended: 1, 0 or -1.
    margin: Any  # Its final margin.
    action: Any  # The move that was played.
    search_value: Any
    action_values: Any  # [positions, actions]: NaN for a move that the search didn't visit.
    ownership: Any  # [positions, cells]: in the end 1, -1, or 0 for a hole.
    ply: Any
    episode: Any
    value_target: Any  # What the default loss learns: the two results, unless td_lambda is below 1.
    margin_target: Any
    states: list[_core.State] | None = None  # None in a loss, whose positions are turned.

    def __new__(cls, *arrays: Any, **named: Any) -> Batch:
        batch = super().__new__(cls)
        batch.__dict__.update(zip(Rows._fields, arrays, strict=False), **named)
        return batch

    def __len__(self) -> int:
        return len(self.observations)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return vars(self)[index]
        rows = {name: each[index] for name, each in vars(self).items() if name in Rows._fields}
        if rows["observations"].ndim == 1:
            return Rows(**rows)
        if self.states is not None:
            rows["states"] = [self.states[place] for place in np.arange(len(self))[index]]
        return type(self)(**rows)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} positions>"


class Samples(Batch):
    """A Batch by game and then by ply, which unpacks into its first five arrays."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.observations, self.masks, self.policy, self.value, self.margin))


def load_replay(run: PathLike, *, newest: int | None = None) -> Batch:
    """The samples of a run's newest checkpoint, oldest first; or only the `newest` so many."""
    if newest is not None:
        newest = to_integer("newest", newest, 1, 2**31 - 1)
    arrays, states = _core.load_replay(os.fsencode(run), newest)
    return Batch(**arrays, states=states)
