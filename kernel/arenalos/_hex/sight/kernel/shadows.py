"""Walls on open ground, as a last step: each takes sight from the targets in its shadow.

The sweep and the view kernel answer as if there were no walls. A wall only takes sight away, adds
points or gives cover, and only on the lines that meet it. Seen from one source those lines fill a
wedge, which cuts a run of consecutive targets out of each column of the map:

                          .  x  x       each x is tested, if it has sight so far
    source  .  .  wall |  x  x  x
                          .  .  x

So a wall costs as much as its shadow, however many lines pass near it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.model import grid
from arenalos._hex.model.meeting import MISSED, ROOT_3, ray_between
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import (
    UNRESOLVED,
    Cells,
    Ints,
    Longs,
    Settings,
    Voxels,
    address_of,
)
from arenalos._hex.sight.kernel.exact.meetings import bears_on, fills_all
from arenalos._hex.sight.kernel.extents import Extent
from arenalos._hex.sight.kernel.walls import meet_wall
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import WIDTH, lane_bits, load, prefetch

_CACHE_LINE = 64
_FAR = 30  # a range: within less, little of a row is read, and it is not fetched ahead
_ROW_BITS = 20  # of the fraction of a row, in fixed point
_HALF_ROW = 1 << _ROW_BITS - 1
_STEEP = 1e5  # a slope past that of any line
_BESIDE = 4.001 + ROOT_3  # the furthest that a true line strays from the centres of its hexes
_PAST_NEIGHBOURS = 16  # on the lattice: from a sight point, no part of the next hex is this far
_SLACK = 0.01  # on the lattice, far above any rounding


class IndexedTargets(NamedTuple):
    """Sorted units, with an index by address."""

    units: Ints
    extent: Extent
    origin: int  # the address of item 0 of `firsts`
    firsts: Ints  # for each address, the first unit that is there or past it
    off_centre: float  # how far a sight point can be from its hex's centre


class _Wedge(NamedTuple):
    """The lines from a source that may meet a wall, to the east or to the west."""

    nearest: int  # the fewest columns across
    least: float  # of their slopes, in rows for each column
    most: float


@inline
def _wedge(voxels: Voxels, wall: int, x: int, y: int, east: int, margin: float) -> _Wedge:
    """The wedge from the centre (x, y) round a wall, widened by `margin`. `east` is 1 or -1."""
    path = voxels.walls[wall]
    wide = path[arrays.REACH] + margin
    start_x, end_x = east * (path[arrays.START_X] - x), east * (path[arrays.END_X] - x)
    start_y, end_y, tall = path[arrays.START_Y] - y, path[arrays.END_Y] - y, wide / ROOT_3
    near = min(start_x, end_x) - wide
    if max(start_x, end_x) + wide < 0:
        return _Wedge(arrays.ANY_RANGE, 0.0, 0.0)
    least, most = _STEEP, -_STEEP
    for corner in range(8):  # of a box round each end
        across = (start_x if corner & 4 else end_x) + (wide if corner & 2 else -wide)
        down = (start_y if corner & 4 else end_y) + (tall if corner & 1 else -tall)
        slope = 1.5 * down / max(across, 1 / _STEEP)
        least, most = min(least, slope), max(most, slope)
    if near <= 0:  # it reaches the source's own column: to the north, to the south, or both
        least = -_STEEP if min(start_y, end_y) <= tall else least
        most = _STEEP if max(start_y, end_y) >= -tall else most
    return _Wedge(max(math.ceil(near / 6), 0), max(least, -_STEEP), min(most, _STEEP))


@inline
def _with_sight(cells: Cells, first: int, end: int) -> int:
    """A bit for each cell that is not 0, among up to 32 from `first` up to `end`."""
    start = min(first, len(cells) - WIDTH)
    if start < 0:
        return (1 << end - first) - 1
    return lane_bits(~(load(cells, start) == 0)) >> first - start & (1 << end - first) - 1


@inline
def _list_shadow(
    pitch: int,
    source: Ints,
    east: int,
    wedge: _Wedge,
    targets: IndexedTargets,
    reach: int,
    row: Cells,
    runs: Longs,
) -> int:
    """List the runs of targets in a wedge that have sight, each as its first and its bits."""
    extent, column, count = targets.extent, source[arrays.COLUMN], 0
    near, far = (extent.west, extent.east) if east > 0 else (extent.east, extent.west)
    first_across = max(wedge.nearest, east * (near - column), east < 0)
    middle = (2 * source[arrays.ROW] + (column & 1)) * _HALF_ROW
    least, most = math.floor(wedge.least * 2 * _HALF_ROW), math.ceil(wedge.most * 2 * _HALF_ROW)
    for across in range(first_across, min(east * (far - column), reach) + 1):
        there, up, down = column + east * across, least * across, most * across
        if not across:  # only lines due north and due south stay in the source's column
            up, down = -(least < 0) << 40, (most > 0) << 40
        level = middle - _HALF_ROW * (there & 1)
        north = max(-(-level - up >> _ROW_BITS), extent.north)
        south = min(level + down >> _ROW_BITS, extent.south)
        if (north > extent.south + 1) & (least > 0) | (south < extent.north - 1) & (most < 0):
            break
        top = address_of(there, 0, pitch) - targets.origin
        first = targets.firsts[top + min(north, extent.south + 1)] + 0
        end = max(targets.firsts[top + max(south + 1, extent.north)], first)
        while True:
            lanes = _with_sight(row, first, min(end, first + WIDTH))
            runs[count], count = first << WIDTH | lanes, count + (lanes > 0)
            first += WIDTH
            if first >= end:
                break
    return count


@inline
def _list_walls(voxels: Voxels, reach: int, sources: Ints, extent: Extent, found: Longs) -> int:
    """List the walls in the box that lines from some sources can cross, and count them.

    Each comes with its *footing*, the lowest ground near it. No walk can pass under that.
    """
    west, east, north, south = arrays.ENDLESS, 0, arrays.ENDLESS, 0
    for n in range(len(sources)):
        west, east = min(west, sources[n, arrays.COLUMN]), max(east, sources[n, arrays.COLUMN])
        north, south = min(north, sources[n, arrays.ROW]), max(south, sources[n, arrays.ROW])
    west, east = (
        max(min(west, extent.west), west - reach),
        min(max(east, extent.east), east + reach),
    )
    north = max(min(north, extent.north), north - reach) - 1
    south, count = min(max(south, extent.south), south + reach) + 1, 0
    for wall in range(len(voxels.walls)):
        path, footing = voxels.walls[wall], arrays.ENDLESS
        xs, ys = (
            (path[arrays.START_X], path[arrays.END_X]),
            (path[arrays.START_Y], path[arrays.END_Y]),
        )
        wide = path[arrays.REACH] + _BESIDE
        first, last = math.ceil((min(xs) - wide) / 6), math.floor((max(xs) + wide) / 6)
        for column in range(max(first, west), min(last, east) + 1):
            top = math.ceil((min(ys) - wide / ROOT_3 - 2 * (column & 1)) / 4)
            bottom = math.floor((max(ys) + wide / ROOT_3 - 2 * (column & 1)) / 4)
            for row in range(max(top, north), min(bottom, south) + 1):
                address = address_of(column, row, voxels.pitch)
                footing = min(footing, voxels.hexes[address, arrays.GROUND])
        found[count, 0], found[count, 1] = wall, footing
        count += footing < arrays.ENDLESS
    return count


@inline
def _passes_over(voxels: Voxels, wall: int, high: int, x: int, y: int, share: float) -> bool:
    """Whether a wall leaves a walk as it is, `share` of the way along (x, y) from the nearer unit.

    Past the hexes next to the units, the best route on open ground is at the higher eye, and a wall
    gives no cover.
    """
    is_open = not arrays.wall_flags(voxels, wall, high) & arrays.FILLED
    return is_open & (max(share, 0.0) ** 2 * (x * x + 3 * y * y) > _PAST_NEIGHBOURS**2)


@noinline
def _shade(
    voxels: Voxels,
    rules: Settings,
    walls: Longs,
    source: Ints,
    targets: IndexedTargets,
    own: int,
    mirrored: int,
    cells: Cells,
    runs: Longs,
) -> bool:
    """Amend row `own`, which is a source's. Returns whether it left any cell unresolved.

    `walls` is from `_list_walls`.
    """
    row, after = cells[own], own if mirrored else -1
    x, y = grid.centre(source[arrays.COLUMN], source[arrays.ROW])
    units, left, reach, walks = (
        targets.units,
        False,
        rules.sight_range,
        rules.test == arrays.ADJACENT,
    )
    margin = max(targets.off_centre, ROOT_3 * (source[arrays.HALF] > 0)) + _SLACK
    for column in range(
        after + 1, len(row) if own + 1 < len(cells) and reach > _FAR else 0, _CACHE_LINE
    ):
        prefetch(cells, (own + 1) * len(row) + column)
    for listed in range(len(walls)):
        wall, footing = walls[listed, 0], walls[listed, 1]
        for way in range(1 if after >= 0 else 2):  # no later unit is to the west
            wedge = _wedge(voxels, wall, x, y, 1 - 2 * way, margin)
            for n in range(
                _list_shadow(voxels.pitch, source, 1 - 2 * way, wedge, targets, reach, row, runs)
            ):
                first, lanes = runs[n] >> WIDTH, runs[n] & (1 << WIDTH) - 1
                while lanes:
                    target = first + trailing_zeros(lanes)
                    lanes &= lanes - 1
                    eyes = source[arrays.EYE], units[target, arrays.EYE]
                    low, high = min(eyes), max(eyes)
                    is_open = (target > after) & (row[target] != 0)
                    is_open &= units[target, arrays.ADDRESS] != source[arrays.ADDRESS]
                    if not is_open & bears_on(voxels, wall, low, high):
                        continue
                    far_x, far_y = grid.centre(
                        units[target, arrays.COLUMN], units[target, arrays.ROW]
                    )
                    halves = source[arrays.HALF], units[target, arrays.HALF]
                    ray = ray_between(far_x - x, far_y - y, *halves)
                    how, start, end = meet_wall(voxels.walls, wall, x, y, ray)
                    if how == MISSED:
                        continue
                    states = source[arrays.STATE] | units[target, arrays.STATE]
                    if walks and not states & arrays.UNUSUAL:
                        if not rules.dead_zones and _passes_over(
                            voxels, wall, high, far_x - x, far_y - y, min(start, 1 - end)
                        ):
                            continue
                        low = min(max(low, footing), high)
                    closed = fills_all(voxels, wall, low, high)
                    row[target], left = (0 if closed else UNRESOLVED), left | (not closed)
                    if closed and mirrored:
                        cells[target, own] = 0
    return left


@kernel
def shade_walls(
    sight: tuple[Any, ...],
    sources: Ints,
    indexed: tuple[Any, ...],
    first: int,
    mirrored: int,
    cells: Cells,
    unresolved: Cells,
) -> None:
    """Amend a row of `cells` for each source, from row `first` on.

    A line that one wall closes from eye to eye gets a 0. Any other that meets a wall is left
    UNRESOLVED, and flags its row in `unresolved`. In a `mirrored` matrix that is done only in the
    upper triangle, which is all that the kernels after this one read.

    Args:
        indexed: The fields of the `IndexedTargets`, as plain tuples.
    """
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    targets = IndexedTargets(indexed[0], Extent(*indexed[1]), indexed[2], *indexed[3:])
    runs = np.empty(
        targets.extent.east - targets.extent.west + len(targets.units) // WIDTH + 3, np.int64
    )
    walls = np.empty((len(voxels.walls), 2), np.int64)
    walls = walls[: _list_walls(voxels, rules.sight_range, sources, targets.extent, walls)]
    for n in range(len(sources)):
        row = first + n
        unresolved[row] |= _shade(
            voxels, rules, walls, sources[n], targets, row, mirrored, cells, runs
        )


@kernel
def leave_seen(cells: Cells, mirrored: int) -> None:
    """In place of `shade_walls`, where walls are everywhere: leave every line that has sight."""
    for own in range(len(cells)):
        row = cells[own]
        for target in range(mirrored * (own + 1), len(row)):
            row[target] = UNRESOLVED if row[target] else 0
