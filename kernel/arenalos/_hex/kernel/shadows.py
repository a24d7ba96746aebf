"""The pairs of hexes that one wall parts on all their storeys, found before any line is drawn.

Indoors that is most pairs. A *panel* is a part of a run that fills the same bands from end to end.
Of 32 parallel lines, those that touch a panel are neighbours, so its shadow is one range of lanes.
"""

from __future__ import annotations

from typing import NamedTuple

from arenalos._hex.kernel.arrays import END_X, END_Y, START_X, START_Y, Floats, Ints
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.walls import SIGHT_X, SIGHT_Y, lanes_within, larger, smaller
from arenalos._hex.kernel.words import Words
from arenalos._jit.lanes import Lanes, lane_bits

_CLEARANCE = 1e-6  # keeps a panel's ends off the lines' own
_ROUNDING = 1e-10  # in rows: above the arithmetic's, and below the distance that touches a wall


class Shadows(NamedTuple):
    panels: Floats  # [panel, column of a wall], west end first
    gaps: Words  # for each panel, the bands that it leaves open
    between: Floats  # [column of a wall, n]: those between two columns, as a t and a near row
    found: Ints  # [0, n]: which they are. [1, n]: the lanes in their shadow, as bits


@noinline
def list_between(shadows: Shadows, column: int, across: int, half: int, far_half: int) -> int:
    """Cut the panels to what lies between the sight points of two columns. Returns how many."""
    panels, between, count = shadows.panels, shadows.between, 0
    x, y = 6 * column + SIGHT_X[half], 2 * (column & 1) + SIGHT_Y[half]
    width = 6 * across + SIGHT_X[far_half] - SIGHT_X[half]
    for panel in range(len(panels)):
        start, end = panels[panel, START_X] - x, panels[panel, END_X] - x
        west, east = larger(start, _CLEARANCE), smaller(end, width - _CLEARANCE)
        if west <= east:
            start_y, end_y = panels[panel, START_Y] - y, panels[panel, END_Y] - y
            slope = (end_y - start_y) / (end - start) if end > start else 0.0
            between[START_X, count], between[END_X, count] = west / width, east / width
            between[START_Y, count] = (start_y + slope * (west - start)) / 4
            between[END_Y, count] = (end_y + slope * (east - end)) / 4
            shadows.found[0, count] = panel
            count += 1
    return count


@noinline
def _cast(between: Floats, count: int, row: int, drop: float, lanes: Ints) -> None:
    for n in range(count):
        one = between[START_Y, n] - drop * between[START_X, n] - row
        other = between[END_Y, n] - drop * between[END_X, n] - row
        lanes[n] = lanes_within(smaller(one, other) - _ROUNDING, larger(one, other) + _ROUNDING)


@inline
def unshaded(shadows: Shadows, count: int, row: int, drop: float, bands: Lanes, live: int) -> int:
    """The `live` lanes that touch no panel which fills all their `bands`.

    Lane 0 starts in `row`, and every line ends `drop` rows further south than it starts.
    """
    _cast(shadows.between, count, row, drop, shadows.found[1])
    for n in range(count):
        closed = lane_bits((bands & shadows.gaps[shadows.found[0, n]]) == 0)
        live &= ~(shadows.found[1, n] & closed)
    return live
