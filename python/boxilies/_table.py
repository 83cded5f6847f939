"""A position as it lies on the table."""

from __future__ import annotations

import json
from typing import NamedTuple, TypeAlias

Arrows: TypeAlias = tuple[int, ...]  # North, east, south, west.


class Cell(NamedTuple):
    name: str  # Such as "b2".
    hole: bool
    owner: int | None  # A seat. It and the arrows, as they lie, are None without a stone.
    arrows: Arrows | None


class HeldStone(NamedTuple):
    name: str
    arrows: Arrows
    played: bool


def board_of(position: str) -> tuple[Cell, ...]:
    return tuple(
        Cell(cell["name"], cell["hole"], cell.get("owner"), tuple(cell.get("arrows", ())) or None)
        for cell in json.loads(position)["cells"]
    )


def hands_of(position: str) -> tuple[tuple[HeldStone, ...], ...]:
    return tuple(
        tuple(HeldStone(stone["name"], tuple(stone["arrows"]), stone["played"]) for stone in hand)
        for hand in json.loads(position)["hands"]
    )
