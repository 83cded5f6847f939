"""A position as a picture: the first player's hand, the board, then the second player's hand."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxilies._arguments import Played
from boxilies._core import Games, State

Colour = tuple[int, int, int]
Polygon = list[tuple[float, float]]  # Convex and clockwise, in a square of side 1.

TILE_PIXELS = 64
PAPER: Colour = (255, 255, 255)
EMPTY: Colour = (226, 226, 226)
SEAT_COLOURS: tuple[Colour, Colour] = ((0, 114, 178), (213, 94, 0))
GAP = 0.25
HAND_ROW = 5


class Tile(NamedTuple):
    x: float
    y: float
    colour: Colour
    arrows: tuple[int, ...]
    label: str


def _lay_out(state: State, game: Played) -> tuple[list[Tile], float, float]:
    """The tiles, and the picture's width and height. Its size is the same all game long."""
    observation = state.observation(seat=0, games=game if isinstance(game, Games) else None)
    part = {name: observation[where] for name, where in game.observation_layout.items()}
    width = max(game.columns, HAND_ROW)
    hand_height = -(-game.slots // width)
    board_top = hand_height + GAP
    second_top = board_top + game.rows + GAP
    tiles = []

    for cell, arrows in enumerate(part["arrows"].reshape(-1, 4).tolist()):
        row, column = divmod(cell, game.columns)
        for name, colour in zip(("mine", "theirs", "empty"), (*SEAT_COLOURS, EMPTY), strict=True):
            if part[name][cell]:
                x = column + (width - game.columns) / 2
                label = f"{'abcdefgh'[column]}{row + 1}"
                tiles.append(Tile(x, board_top + row, colour, tuple(arrows), label))

    for owner, top, colour in zip(("my", "their"), (0, second_top), SEAT_COLOURS, strict=True):
        for slot, arrows in enumerate(part[f"{owner}_arrows"].reshape(-1, 4).tolist()):
            if part[f"{owner}_hand"][slot]:
                row, column = divmod(slot, width)
                tiles.append(Tile(column, top + row, colour, tuple(arrows), str(slot + 1)))
    return tiles, width, second_top + hand_height


def _shapes(colour: Colour, arrows: tuple[int, ...]) -> list[tuple[Colour, Polygon]]:
    shapes = [(colour, [(0.04, 0.04), (0.96, 0.04), (0.96, 0.96), (0.04, 0.96)])]
    for side, count in enumerate(arrows):
        base = min(0.2, 0.5 / max(count, 1))
        for index in range(count):
            middle = 0.5 + (index - (count - 1) / 2) * base
            points = [(middle, 0.08), (middle + base / 2, 0.25), (middle - base / 2, 0.25)]
            for _ in range(side):
                points = [(1 - y, x) for x, y in points]
            shapes.append((PAPER, points))
    return shapes


def to_svg(state: State) -> str:
    tiles, width, height = _lay_out(state, state.game)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * 48:g}" height="{height * 48:g}" '
        f'viewBox="0 0 {width * 100:g} {height * 100:g}" font-family="sans-serif" font-size="24" '
        'text-anchor="middle">'
    ]
    for tile in tiles:
        lines.append(f'<g transform="translate({tile.x * 100:g} {tile.y * 100:g})">')
        for colour, polygon in _shapes(tile.colour, tile.arrows):
            points = " ".join(f"{x * 100:.1f},{y * 100:.1f}" for x, y in polygon)
            lines.append(f'<polygon points="{points}" fill="rgb{colour}"/>')
        ink = "dimgray" if tile.colour == EMPTY else "white"
        lines.append(f'<text x="50" y="58" fill="{ink}">{tile.label}</text></g>')
    return "\n".join([*lines, "</svg>"])


@functools.lru_cache(maxsize=1024)
def _tile_pixels(colour: Colour, arrows: tuple[int, ...]) -> NDArray[np.uint8]:
    pixels = np.full((TILE_PIXELS, TILE_PIXELS, 3), PAPER, np.uint8)
    y, x = (np.indices((TILE_PIXELS, TILE_PIXELS)) + 0.5) / TILE_PIXELS
    for fill, polygon in _shapes(colour, arrows):
        edges = zip(polygon, polygon[1:] + polygon[:1], strict=True)
        sides = [(x1 - x0) * (y - y0) >= (y1 - y0) * (x - x0) for (x0, y0), (x1, y1) in edges]
        pixels[np.all(sides, axis=0)] = fill
    return pixels


def to_rgb_array(state: State, game: Played) -> NDArray[np.uint8]:
    """All games of a frame have one size."""
    tiles, width, height = _lay_out(state, game)
    image = np.full((round(height * TILE_PIXELS), round(width * TILE_PIXELS), 3), PAPER, np.uint8)
    for tile in tiles:
        top, left = round(tile.y * TILE_PIXELS), round(tile.x * TILE_PIXELS)
        area = image[top : top + TILE_PIXELS, left : left + TILE_PIXELS]
        area[:] = _tile_pixels(tile.colour, tile.arrows)
    return image
