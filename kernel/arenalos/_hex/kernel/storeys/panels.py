"""Which walls the lines from one sight point can meet.

A *panel* is a part of a straight run of wall along which no stretch begins or ends, so a line that
crosses it meets all those stretches in one place. Seen from the source, a panel covers an arc of
directions beyond some distance, and 32 targets are tested against that at once.

Directions are diamond angles: they rise with the true angle, cost one division, and fill the 16
bits of a lane in one turn. So lanes wrap round just as angles do.
"""

import math
from typing import NamedTuple

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Floats, Ints, Levels
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.storeys.bands import Bands, Points
from arenalos._hex.kernel.walls import ROOT_3, larger, smaller
from arenalos._hex.kernel.window import Window
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, load

QUARTER, TURN = 1 << 14, 1 << 16
STEPS_A_UNIT = 3  # of a distance: the largest map's diagonal fits a lane
_SLACK = 0.01  # of distance, far above the rounding of 32-bit floats

# Columns of a view: the panel; an arc that holds it, as its start and its width, both moved by half
# a turn for signed comparisons; a distance; and for one that closes, the bands that it fills.
PANEL, START, SPAN, BEYOND, FIRST_BAND, END_BAND, VIEW_COLUMNS = range(7)


class Walls(NamedTuple):
    """The panels, from west to east, and then the stretches of `Voxels.walls`."""

    paths: Floats  # [wall, column]
    flags: Bytes  # [wall, level - lowest]
    lowest: int
    reach: float  # the most of any
    first_member: Ints  # [panel]: where its stretches start in `members`
    members: Ints
    fills: Bytes  # [wall, chunk]: its bands
    runs: Levels  # [wall, band, first or end]: the run of filled bands around a filled one


class Views(NamedTuple):
    """Scratch space: the panels as one source sees them."""

    near: Ints  # [n, column]: those that a line might meet, and their least distance
    closing: Ints  # those that fill all its eyes' bands, and the distance that is behind them
    bearings: Levels  # [angle or distance, lane]
    hits: Ints  # [n, panel or lanes]


@kernel
def fill_walls(window: Window, bands: Bands, walls: Walls) -> None:
    """Fill `fills` and `runs`, which start as zeros."""
    count = len(bands.bottoms)
    for wall in range(len(walls.paths)):
        first = 0
        for band in range(count + 1):
            level = bands.bottoms[min(band, count - 1)] + window.datum - walls.lowest
            inside = band < count and 0 <= level < walls.flags.shape[1]
            if inside and walls.flags[wall, level] & a.FILLED:
                walls.fills[wall, band >> 3] |= 1 << (band & 7)
                continue
            for filled in range(first, band):
                walls.runs[wall, filled, 0], walls.runs[wall, filled, 1] = first, band
            first = band + 1


@inline
def _angle(x: float, y: float) -> int:
    angle = np.float32(QUARTER) - np.float32(QUARTER) * x / (abs(x) + abs(y) + np.float32(1e-9))
    return np.int32(angle if y >= 0 else -angle)


@inline
def _keep(view: Ints, n: int, panel: int, start: int, span: int, beyond: float) -> None:
    view[n, PANEL], view[n, START], view[n, SPAN] = panel, start + TURN // 2, span - TURN // 2
    view[n, BEYOND] = int(smaller(STEPS_A_UNIT * beyond, 32_000.0))


@noinline
def view_panels(
    window: Window, walls: Walls, sources: Points, source: int, west: int, views: Views
) -> tuple[int, int]:
    """List the panels that reach east of the column `west`. Returns the two lists' lengths."""
    paths, near, closing = walls.paths, 0, 0
    x = sources.spots[0, source] + 6.0 * window.west
    y = sources.spots[1, source] + 4.0 * window.north * ROOT_3
    low, high = sources.spans[0, source], sources.spans[1, source]
    for panel in range(len(walls.first_member) - 1):
        reach = paths[panel, a.REACH] + _SLACK
        if paths[panel, a.END_X] + reach < 6 * (window.west + west) - 2:
            continue
        px, py = paths[panel, a.START_X] - x, paths[panel, a.START_Y] * ROOT_3 - y
        qx, qy = paths[panel, a.END_X] - x, paths[panel, a.END_Y] * ROOT_3 - y
        wx, wy = qx - px, qy - py
        t = smaller(larger(-(px * wx + py * wy) / (wx * wx + wy * wy), 0.0), 1.0)
        nearest = math.sqrt((px + t * wx) ** 2 + (py + t * wy) ** 2) + 1e-9
        one, other = _angle(px, py), _angle(qx, qy)
        one, other = (one, other) if px * qy > py * qx else (other, one)
        span = (other - one + 2) % TURN - 2
        # The wall's thickness widens the arc by at most an arc sine, which this is over.
        sine = smaller(reach / nearest, 1.0)
        margin = int(QUARTER * sine * (1 + 0.6 * sine * sine)) + 3
        wide = TURN - 1 if sine == 1 else min(span + 2 * margin, TURN - 1)
        _keep(views.near, near, panel, one - margin, wide, nearest - reach - 1)
        near += 1
        margin = int(QUARTER * smaller(2 * _SLACK / nearest, 2.0)) + 3
        if walls.runs[panel, low, 1] > high and span > 2 * margin:
            furthest = math.sqrt(larger(px * px + py * py, qx * qx + qy * qy))
            _keep(views.closing, closing, panel, one + margin, span - 2 * margin, furthest + 1)
            views.closing[closing, FIRST_BAND] = walls.runs[panel, low, 0]
            views.closing[closing, END_BAND] = walls.runs[panel, low, 1]
            closing += 1
    return near, closing


@noinline
def take_bearings(sources: Points, source: int, targets: Points, first: int, views: Views) -> None:
    """The angle and the distance from the source to 32 consecutive targets."""
    x, y = sources.spots[0, source], sources.spots[1, source]
    for lane in range(WIDTH):
        east, south = targets.spots[0, first + lane] - x, targets.spots[1, first + lane] - y
        distance = np.float32(STEPS_A_UNIT) * np.sqrt(east * east + south * south)
        views.bearings[0, lane], views.bearings[1, lane] = _angle(east, south), np.int32(distance)


@inline
def behind(view: Ints, n: int, angles: Lanes, distances: Lanes) -> Lanes:
    """The targets that are in the arc of a view's panel number `n`, and beyond its distance."""
    return (distances > view[n, BEYOND]) & ~(angles - view[n, START] > view[n, SPAN])


@inline
def parted(targets: Points, first: int, views: Views, count: int) -> int:
    """Of the 32 targets in `bearings`, those that one panel hides from every eye at the source."""
    angles, distances = load(views.bearings, 0), load(views.bearings, WIDTH)
    low, high = load(targets.spans, first), load(targets.spans, targets.spans.shape[1] + first)
    hidden, view = angles & 0, views.closing
    for n in range(count):
        closed = (low > view[n, FIRST_BAND] - 1) & ~(high > view[n, END_BAND] - 1)
        hidden |= closed & behind(view, n, angles, distances)
    return lane_bits(hidden)
