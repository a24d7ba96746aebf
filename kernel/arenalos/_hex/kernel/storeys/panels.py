"""Which walls the lines from one sight point can meet.

A *panel* is a part of a straight run of wall along which no stretch begins or ends, so a line that
crosses it meets all those stretches in one place. Seen from the source, a panel covers an arc of
directions beyond some distance, and 32 targets are tested against that at once.

Directions are diamond angles: they rise with the true angle, cost one division, and fill the 16
bits of a lane in one turn. So lanes wrap round just as angles do.

A panel's *parts* each lie inside one hex or along one hexside. A line that surely crosses a part,
and has those hexes, needs no more geometry than that.
"""

import math
from typing import NamedTuple

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Floats, Ints, Levels, address_of
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.rules import wall_cover
from arenalos._hex.kernel.storeys.bands import HIGH, LOW, Bands, Points, place_row
from arenalos._hex.kernel.walls import ROOT_3, Ray, larger, part_in_hex, smaller
from arenalos._hex.kernel.window import Window
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, load

QUARTER, TURN = 1 << 14, 1 << 16
STEPS_A_UNIT = 3  # of a distance: the largest map's diagonal fits a lane
_SLACK = 0.01  # of distance, far above the rounding of 32-bit floats

# Columns of a view: an arc, as its start and its width, both moved by half a turn for signed
# comparisons; a distance; and the panel. One that closes has the bands that it fills instead, and a
# part has the addresses before and after it, and the first hex of a line at which to look for it.
START, SPAN, BEYOND, PANEL = range(4)
FIRST_BAND, END_BAND = range(3, 5)
BEFORE, AFTER, FIRST_HEX, VIEW_COLUMNS = range(3, 7)
# Columns of Walls.parts: its ends and the centres of the hexes on its two sides, on the lattice.
LEFT_X, LEFT_Y, RIGHT_X, RIGHT_Y, PART_COLUMNS = range(4, 9)


class Walls(NamedTuple):
    """The panels, from west to east, and then the stretches of `Voxels.walls`."""

    paths: Floats  # [wall, column]
    flags: Bytes  # [wall, level - lowest]
    lowest: int
    reach: float  # the most of any
    first_member: Ints  # [panel]: where its stretches start in `members`
    members: Ints
    first_part: Ints  # [panel]: where its parts start
    parts: Floats
    covers: Bytes  # [wall]: whether it has a top at any eye's level
    fills: Bytes  # [wall, chunk]: its bands
    runs: Levels  # [wall, band, first or end]: the run of filled bands around a filled one


class Views(NamedTuple):
    """Scratch space: the panels as one source sees them."""

    near: Ints  # [n, column]: those that a line might meet, and their least distance
    closing: Ints  # those that fill all its eyes' bands, and the distance that is behind them
    parts: Ints  # by their numbers: the arc that is surely within each
    bearings: Levels  # [angle or distance, lane], with a vector to spare
    hits: Ints  # [n, panel or lanes]


@inline
def _centre_near(x: float, y: float) -> tuple[int, int]:
    best, found = np.inf, (0, 0)
    for column in range(math.floor(x / 6), math.floor(x / 6) + 2):
        centre = 6 * column, 4 * round((y - 2 * (column & 1)) / 4) + 2 * (column & 1)
        gap = (x - centre[0]) ** 2 + 3 * (y - centre[1]) ** 2
        best, found = smaller(best, gap), centre if gap < best else found
    return found


@kernel
def cut_parts(paths: Floats, first_part: Ints, parts: Floats) -> int:
    """Cut each panel where it leaves a hex. Returns how many parts, even if there is no room."""
    count = 0
    for panel in range(len(first_part) - 1):
        x, y = paths[panel, a.START_X], paths[panel, a.START_Y]
        dx, dy = paths[panel, a.END_X] - x, paths[panel, a.END_Y] - y
        ray, t = Ray(x, y, dx, dy, 1 / (dx * dx + 3 * dy * dy)), 0.0
        # Look a little way on, and far less to each side. A part that this misjudges is left out.
        ahead, aside = 1e-3 * math.sqrt(ray.inverse), 1e-9 * math.sqrt(ray.inverse)
        first_part[panel] = count
        while t + ahead < 1:
            px, py = x + (t + ahead) * dx, y + (t + ahead) * dy
            left = _centre_near(px + 3 * aside * dy, py - aside * dx)
            right = _centre_near(px - 3 * aside * dy, py + aside * dx)
            ends = part_in_hex(ray, left[0], left[1]), part_in_hex(ray, right[0], right[1])
            t, end = larger(t, larger(ends[0][0], ends[1][0])), smaller(ends[0][1], ends[1][1])
            if count < len(parts):
                row = x + t * dx, y + t * dy, x + end * dx, y + end * dy
                for column, value in enumerate(row):
                    parts[count, column] = value
                parts[count, LEFT_X], parts[count, LEFT_Y] = left
                parts[count, RIGHT_X], parts[count, RIGHT_Y] = right
            count, t = count + (end > t), larger(end, t + ahead)
    first_part[len(first_part) - 1] = count
    return count


@kernel
def fill_walls(window: Window, bands: Bands, walls: Walls) -> None:
    """Fill `covers`, `fills` and `runs`, which start as zeros."""
    count = len(bands.bottoms)
    for wall in range(len(walls.paths)):
        first = 0
        for level in range(walls.flags.shape[1]):
            at_an_eye = window.datum <= level + walls.lowest <= window.highest_eye
            walls.covers[wall] |= at_an_eye and wall_cover(walls.flags[wall, level]) > 0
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
    return int(np.int32(angle if y >= 0 else -angle))


@inline
def _keep(view: Ints, n: int, start: int, span: int, beyond: float) -> None:
    """An arc of a negative width holds nothing."""
    view[n, START], view[n, SPAN] = start + TURN // 2, span - TURN // 2
    view[n, BEYOND] = int(smaller(STEPS_A_UNIT * beyond, 32_000.0)) if span >= 0 else 32_000


@inline
def _arc(px: float, py: float, qx: float, qy: float) -> tuple[int, int]:
    """The start and the width of the angles from one point to another, the short way round."""
    one, other = _angle(px, py), _angle(qx, qy)
    one, other = (one, other) if px * qy > py * qx else (other, one)
    return one, (other - one + 2) % TURN - 2


@inline
def _view_parts(
    window: Window, walls: Walls, panel: int, x: float, y: float, margin: int, view: Ints
) -> None:
    for n in range(walls.first_part[panel], walls.first_part[panel + 1]):
        part = walls.parts[n]
        px, py = part[a.START_X] - x, part[a.START_Y] * ROOT_3 - y
        qx, qy = part[a.END_X] - x, part[a.END_Y] * ROOT_3 - y
        near, far = (LEFT_X, RIGHT_X) if px * qy < py * qx else (RIGHT_X, LEFT_X)
        for column, side in ((BEFORE, near), (AFTER, far)):
            east, south = int(part[side]) // 6 - window.west, int(part[side + 1]) - 4 * window.north
            view[n, column] = address_of(east, south >> 2, window.pitch)
            if not (0 <= east < window.columns and -1 <= south >> 2 <= window.rows):
                view[n, column] = -1  # no line has it
        distance = math.sqrt((part[far] - x) ** 2 + (part[far + 1] * ROOT_3 - y) ** 2)
        start, span = _arc(px, py, qx, qy)
        _keep(view, n, start + margin, span - 2 * margin, distance - 2)
        view[n, FIRST_HEX] = max(int(distance / (4 * ROOT_3)), 1)


@noinline
def view_panels(
    window: Window, walls: Walls, sources: Points, source: int, west: int, walks: bool, views: Views
) -> tuple[int, int]:
    """List the panels that reach east of the column `west`. Returns the two lists' lengths."""
    paths, near, closing = walls.paths, 0, 0
    x = sources.spots[0, source] + 6.0 * window.west
    y = sources.spots[1, source] + 4.0 * window.north * ROOT_3
    low, high = sources.places[LOW, source], sources.places[HIGH, source]
    for panel in range(len(walls.first_member) - 1):
        reach = paths[panel, a.REACH] + _SLACK
        if paths[panel, a.END_X] + reach < 6 * (window.west + west) - 2:
            continue
        px, py = paths[panel, a.START_X] - x, paths[panel, a.START_Y] * ROOT_3 - y
        qx, qy = paths[panel, a.END_X] - x, paths[panel, a.END_Y] * ROOT_3 - y
        wx, wy = qx - px, qy - py
        t = smaller(larger(-(px * wx + py * wy) / (wx * wx + wy * wy), 0.0), 1.0)
        nearest = math.sqrt((px + t * wx) ** 2 + (py + t * wy) ** 2) + 1e-9
        one, span = _arc(px, py, qx, qy)
        # The wall's thickness widens the arc by at most an arc sine, which this is over.
        sine = smaller(reach / nearest, 1.0)
        margin = int(QUARTER * sine * (1 + 0.6 * sine * sine)) + 3
        wide = TURN - 1 if sine == 1 else min(span + 2 * margin, TURN - 1)
        _keep(views.near, near, one - margin, wide, nearest - reach - 1)
        views.near[near, PANEL], near = panel, near + 1
        margin = int(QUARTER * smaller(2 * _SLACK / nearest, 2.0)) + 3
        if walks:
            _view_parts(window, walls, panel, x, y, margin, views.parts)
        if walls.runs[panel, low, 1] > high and span > 2 * margin:
            furthest = math.sqrt(larger(px * px + py * py, qx * qx + qy * qy))
            _keep(views.closing, closing, one + margin, span - 2 * margin, furthest + 1)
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
    angles, distances = load(views.bearings, 0), load(views.bearings, 2 * WIDTH)
    low, high = place_row(targets, LOW, first), place_row(targets, HIGH, first)
    hidden, view = angles & 0, views.closing
    for n in range(count):
        closed = (low > view[n, FIRST_BAND] - 1) & ~(high > view[n, END_BAND] - 1)
        hidden |= closed & behind(view, n, angles, distances)
    return lane_bits(hidden)
