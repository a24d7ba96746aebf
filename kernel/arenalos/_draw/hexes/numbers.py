"""The numbers that name hexes on a map: each hex's own at its top, and its level at its foot.

A picture knows the colour under each number, so it chooses dark or pale ink. On the page that
colour changes with every click, so the browser gives dark ink a pale edge.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from arenalos._draw import looks
from arenalos._draw.hexes import shapes
from arenalos._draw.hexes.shapes import Places
from arenalos._draw.sketch import Sketch
from arenalos._draw.surface import Floats, Mask
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.storey_index import StoreyIndex

if TYPE_CHECKING:
    from arenalos._draw.canvas.panel import Panel

_DARK_INK, _PALE_INK = "#1d2129b0", "#ffffffe0"
_LUMA = 0.3, 0.59, 0.11  # what red, green and blue each add to a colour's lightness
_HALF_DIGIT = 0.318  # half the width of a digit, in ems


def number_panel(
    panel: Panel,
    arena: HexArena,
    storeys: StoreyIndex,
    storey: int,
    places: Places,
    backgrounds: Floats,
) -> None:
    """Number a picture's hexes, holes too. `backgrounds` is the RGB at each of `places`."""
    dark, digits = backgrounds @ _LUMA < 0.52, _digits(arena.size)
    em = 0.235 if digits == 2 else 0.19
    holes = storeys.select(storey, plan_of(arena).holes, aloft=True)
    hexes = np.unique(np.r_[places[:, :2], holes[:, :2]], axis=0)
    # The column and the row are written apart, since each may lie on a half of its own colour.
    apart = _HALF_DIGIT * em * digits + 0.07 * _split_down_the_middle(arena, hexes)
    for axis, (side, half) in enumerate([(-1, grid.WEST), (1, grid.EAST)]):
        under = dark & np.isin(places[:, 2], (grid.WHOLE, grid.NORTH, half))
        on_dark = np.zeros(arena.size, bool)
        on_dark[places[under, 0], places[under, 1]] = True
        texts = [f"{n + 1:0{digits}}" for n in hexes[:, axis].tolist()]
        where = shapes.centres(hexes) + np.c_[side * apart, np.full(len(hexes), -0.29)]
        panel.numbers(texts, where, em, np.where(on_dark[*hexes.T], _PALE_INK, _DARK_INK))
    shown, texts, feet = _levels(storeys, storey, places, 0.31)
    panel.numbers(texts, feet, 0.22, np.where(dark[shown], _PALE_INK, _DARK_INK))


def number_sketch(
    sketch: Sketch, arena: HexArena, storeys: StoreyIndex, storey: int, places: Places
) -> None:
    """Number the hexes of one storey of the page."""
    hexes, digits = np.unique(places[:, :2], axis=0), _digits(arena.size)
    names = [grid.hex_label(arena.size, *each) for each in hexes.tolist()]
    for n in np.flatnonzero(_split_down_the_middle(arena, hexes)):
        names[n] = f"{names[n][:digits]}  {names[n][digits:]}"
    tops = shapes.centres(hexes) - np.array([0, 0.27])
    sketch.numbers(names, tops, 0.24 if digits == 2 else 0.19, looks.INK)
    _, texts, feet = _levels(storeys, storey, places, 0.33)
    sketch.numbers(texts, feet, 0.21, looks.INK)


def add_rulers(panel: Panel, size: tuple[int, int]) -> None:
    """Number some columns and rows along the edges of a panel whose hexes are too small."""
    panel.rulers()
    digits, axes, box = _digits(size), panel.axes, panel.box
    step = next((n for n in (2, 5, 10, 20) if n * panel.points > 25), 50)
    rulers = (axes.xaxis, shapes.COLUMN_SPACING, box[:2]), (axes.yaxis, 1, box[2:])
    for axis, spacing, (start, end) in rulers:
        marks = [n for n in range(step, 1000, step) if start < (n - 1) * spacing < end - 0.5]
        axis.set_ticks([(n - 1) * spacing for n in marks], [f"{n:0{digits}}" for n in marks])


def _digits(size: tuple[int, int]) -> int:
    """How many digits a column or a row has in the labels of a map of this size."""
    return len(grid.hex_label(size, 0, 0)) // 2


def _split_down_the_middle(arena: HexArena, hexes: Places) -> Mask:
    """Which hexes have west and east halves, and so need room for a wall within their number."""
    return np.equal(layout_of(arena).split[*hexes.T], grid.WEST_EAST)


def _levels(
    storeys: StoreyIndex, storey: int, places: Places, drop: float
) -> tuple[Mask, list[str], Floats]:
    """Which places need their level written, and the text and the point for each of those.

    No level is written on a storey that has only one, or on ground at level 0. The text goes `drop`
    below the sight point, or less far in a north or south half.
    """
    low, high = storeys.levels[storey]
    shown = (low < high) & ((places[:, 3] != 0) | (storey > 0))
    offsets = np.where(places[shown, 2:3] < grid.NORTH, (0, drop), (0, 0.1))
    texts = [f"@{level}" for level in places[shown, 3].tolist()]
    return shown, texts, shapes.spots(places[shown]) + offsets
