"""Walls on open ground, as a last step: each takes sight from the targets in its shadow.

The sweep and the view kernel answer as if there were no walls. A wall only takes sight away, adds
points or gives cover, and only on the lines that meet it. `wedges.py` lists those that may, so a
wall costs as much as its shadow, however many lines pass near it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.model import grid
from arenalos._hex.model.meeting import (
    MISSED,
    ROOT_3,
    Ray,
    larger,
    meet,
    ray_between,
    sides_of,
    smaller,
    t_beside,
)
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
from arenalos._hex.sight.kernel.exact.meetings import fills_all
from arenalos._hex.sight.kernel.extents import Extent
from arenalos._hex.sight.kernel.wedges import IndexedTargets, WedgeLists, list_shadow
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import WIDTH, prefetch_row

_FAR = 30  # a range: within less, little of a row is read, and it is not fetched ahead
_BESIDE = 4.001 + ROOT_3  # the furthest that a true line strays from the centres of its hexes
_PAST_NEIGHBOURS = 16.0  # on the lattice: no part of the next hex is this far from a sight point
# Columns of a list of walls. The _FOOTING is the lowest ground near one, and no walk can pass under
# that. From _BOTTOM to _TOP are the levels at which it fills a voxel or gives cover.
_WALL, _FOOTING, _BOTTOM, _TOP, _WALL_COLUMNS = range(5)


class _Source(NamedTuple):
    """A unit that looks, as numbers. LLVM would read its row again after each cell is written."""

    x: int
    y: int
    half: int
    eye: int
    address: int
    state: int


_Path = tuple[float, float, float, float, float]
"""A row of `Voxels.walls`, counted from the centre of a source's hex."""


@inline
def _list_walls(voxels: Voxels, reach: int, sources: Ints, extent: Extent, found: Longs) -> int:
    """List the walls in the box that lines from some sources can cross, and count them."""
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
    lowest, highest = voxels.lowest_wall, voxels.lowest_wall + voxels.wall_voxels.shape[1] - 1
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
        if footing < arrays.ENDLESS:
            found[count, _WALL], found[count, _FOOTING] = wall, footing
            found[count, _BOTTOM] = _next_acting(voxels, wall, lowest, 1, highest)
            found[count, _TOP] = _next_acting(voxels, wall, highest, -1, lowest)
            count += 1
    return count


@inline
def _next_acting(voxels: Voxels, wall: int, level: int, step: int, last: int) -> int:
    """From a `level` up or down to the `last`, the first at which a wall fills or gives cover."""
    while (last - level) * step >= 0:
        if arrays.wall_flags(voxels, wall, level):
            return level
        level += step
    return step * arrays.ENDLESS


@inline
def _keep_bearing(
    voxels: Voxels, listed: Longs, source: _Source, units: Ints, after: int, found: Ints
) -> int:
    """Keep those of the targets `found` to which a wall may stop the line or give cover.

    They must be in other hexes, and come after unit number `after`. Returns how many are kept.
    """
    wall, own, kept = listed[_WALL], source.eye, 0
    under = _next_acting(voxels, wall, min(own, listed[_TOP]), -1, listed[_BOTTOM])
    over = _next_acting(voxels, wall, max(own, listed[_BOTTOM]), 1, listed[_TOP])
    for n in range(len(found)):
        found[kept] = target = found[n]
        eye = units[target, arrays.EYE]
        is_other = (target > after) & (units[target, arrays.ADDRESS] != source.address)
        kept += is_other & ((eye <= under) | (eye >= over))
    return kept


@inline
def _is_between(ray: Ray, start: float, end: float, margin: float) -> bool:
    """Whether all of a ray from one t to another is over a `margin` from both its ends."""
    return larger(smaller(start, 1 - end), 0.0) ** 2 > margin**2 * ray.inverse


@inline
def _meets(path: _Path, ray: Ray, margin: float) -> tuple[bool, bool]:
    """Whether a ray meets a wall and, if so, whether that is over a `margin` from both its ends.

    Most walls lie wholly between the units, and the ray then meets them if its endless line does.
    """
    start_x, start_y, end_x, end_y, reach = path
    px, py, qx, qy = start_x - ray.x, start_y - ray.y, end_x - ray.x, end_y - ray.y
    p_t, q_t = t_beside(ray, px, py), t_beside(ray, qx, qy)
    if _is_between(ray, smaller(p_t, q_t), larger(p_t, q_t), margin):
        return sides_of(ray, px, py, qx, qy, reach)[3], True
    how, start, end = meet(ray, *path)
    return how != MISSED, _is_between(ray, start, end, margin)


@inline
def _effect(
    voxels: Voxels,
    rules: Settings,
    wall: int,
    footing: int,
    path: _Path,
    source: _Source,
    target: Ints,
) -> tuple[bool, bool]:
    """Whether a wall may change the line between two units, and if so whether it closes it."""
    low, high = min(source.eye, target[arrays.EYE]), max(source.eye, target[arrays.EYE])
    states = source.state | target[arrays.STATE]
    walks = (rules.test == arrays.ADJACENT) & (not states & arrays.UNUSUAL)
    # Past the hexes next to the units, the best route on open ground is at the higher eye, and a
    # wall gives no cover.
    is_open = not arrays.wall_flags(voxels, wall, high) & arrays.FILLED
    may_pass = walks & is_open & (not rules.dead_zones)
    x, y = grid.centre(target[arrays.COLUMN], target[arrays.ROW])
    ray = ray_between(x - source.x, y - source.y, source.half, target[arrays.HALF])
    is_met, is_far = _meets(path, ray, _PAST_NEIGHBOURS * may_pass)
    low = min(max(low, footing), high) if walks else low
    return is_met & (not may_pass & is_far), fills_all(voxels, wall, low, high)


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
    lists: WedgeLists,
) -> bool:
    """Amend row `own`, which is a source's. Returns whether it left any cell unresolved.

    `walls` is from `_list_walls`.
    """
    row, after, left = cells[own], own if mirrored else -1, False
    units, reach, found = targets.units, rules.sight_range, lists.targets
    ways = 2 - mirrored  # no later unit is to the west
    (x, y), half = grid.centre(source[arrays.COLUMN], source[arrays.ROW]), source[arrays.HALF]
    here = _Source(x, y, half, source[arrays.EYE], source[arrays.ADDRESS], source[arrays.STATE])
    if reach > _FAR:
        prefetch_row(cells, own + 1, after + 1)
    for listed in range(len(walls)):
        wall, footing, closed = walls[listed, _WALL], walls[listed, _FOOTING], 0
        path = voxels.walls[wall]
        count = list_shadow(path, voxels.pitch, source, targets, reach, ways, row, lists)
        if not count:
            continue
        start_x, start_y = path[arrays.START_X] - x, path[arrays.START_Y] - y
        seen = start_x, start_y, path[arrays.END_X] - x, path[arrays.END_Y] - y, path[arrays.REACH]
        for n in range(_keep_bearing(voxels, walls[listed], here, units, after, found[:count])):
            target = found[n] + 0
            changes, closes = _effect(voxels, rules, wall, footing, seen, here, units[target])
            changes &= row[target] != 0
            row[target] = row[target] if not changes else 0 if closes else UNRESOLVED
            left |= changes & (not closes)
            found[closed], closed = target, closed + (changes & closes)
        for n in range(closed * mirrored):
            cells[found[n], own] = 0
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
    columns, count = targets.extent.east + 1 - targets.extent.west, len(targets.units)
    lists = WedgeLists(
        np.empty((2, columns + WIDTH), np.int32),
        np.empty(columns + count // WIDTH + 2, np.int64),
        np.empty(count + WIDTH, np.int32),
    )
    walls = np.empty((len(voxels.walls), _WALL_COLUMNS), np.int64)
    walls = walls[: _list_walls(voxels, rules.sight_range, sources, targets.extent, walls)]
    for n in range(len(sources)):
        row = first + n
        unresolved[row] |= _shade(
            voxels, rules, walls, sources[n], targets, row, mirrored, cells, lists
        )


@kernel
def leave_seen(cells: Cells, mirrored: int) -> None:
    """In place of `shade_walls`, where walls are everywhere: leave every line that has sight."""
    for own in range(len(cells)):
        row = cells[own]
        for target in range(mirrored * (own + 1), len(row)):
            row[target] = UNRESOLVED if row[target] else 0
