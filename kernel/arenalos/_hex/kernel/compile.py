"""From terrain planes and positions to the arrays of `arrays.py`."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from arenalos._base.lanes import WIDTH, Lanes, load, maximum, store, where
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Floats, Ints, Levels, Settings, Voxels, address_of
from arenalos._hex.kernel.jit import inline, kernel
from arenalos._hex.kernel.walls import nearest


@inline
def _top(amount: Lanes, top: Lanes) -> Lanes:
    return where(amount > 0, top, a.NOTHING)


@kernel
def fill_hexes(land: Levels, floors: Ints, smoke: Ints, walls: Ints, voxels: Voxels) -> None:
    """Fill `hexes` and the first three columns of `links`, whose length is a multiple of WIDTH.

    `land` is [plane, address]: the first ten planes of a `Terrain`, and the split. Off the map the
    level is NOTHING. `floors`, `smoke` and `walls` are the sorted addresses of their arrays' rows.
    """
    hexes, size = voxels.hexes, len(voxels.hexes)
    for at in range(0, size, WIDTH):
        level, depth, woods = load(land, at), load(land, size + at), load(land, 2 * size + at)
        building, industry = load(land, 4 * size + at), load(land, 6 * size + at)
        ground = level + maximum(building, load(land, 5 * size + at))
        dry = where(level == a.NOTHING, level, a.ENDLESS)
        store(hexes, a.SURFACE * size + at, level)
        store(hexes, a.GROUND * size + at, ground)
        store(hexes, a.BED * size + at, where(depth > 0, ground - depth, dry))
        store(hexes, a.ROOF * size + at, _top(building, level + building))
        store(hexes, a.WOODS * size + at, _top(woods, level + load(land, 3 * size + at)))
        store(hexes, a.WOODS_POINTS * size + at, woods)
        store(hexes, a.INDUSTRY * size + at, _top(industry, level + industry))
        store(hexes, a.FIELDS * size + at, _top(load(land, 7 * size + at), level + 1))
        store(hexes, a.GEYSER * size + at, _top(load(land, 8 * size + at), level + 3))
        store(hexes, a.SCREEN * size + at, _top(load(land, 9 * size + at), (level & 0) + a.ENDLESS))
        store(hexes, a.SPLIT * size + at, load(land, 10 * size + at))

    for column, addresses in enumerate((floors, smoke, walls)):
        at = 0
        for n in range(len(addresses) + 1):
            while at < (addresses[n] + 1 if n < len(addresses) else size):
                store(voxels.links, column * size + at, n)  # the next stores overwrite any excess
                at += WIDTH
            at = addresses[n] + 1 if n < len(addresses) else size


@kernel
def place_units(
    voxels: Voxels, rules: Settings, positions: Ints, height: int, units: Ints
) -> tuple[int, int, int]:
    """Stand a unit at each position. Returns the lowest and highest eye, and all STATE flags."""
    hexes = voxels.hexes
    lowest, highest, states = a.ENDLESS, a.NOTHING, 0
    for n in range(len(positions)):
        column, row, half, feet = positions[n, 0], positions[n, 1], positions[n, 2], positions[n, 3]
        at = address_of(column, row, voxels.pitch)
        eye = feet + height - 1
        while len(voxels.floors) and a.has_floor(voxels, at, half, feet + 1, eye):
            eye -= 1
        surface = hexes[at, a.SURFACE]
        state = a.TALL * (eye > feet)
        if hexes[at, a.BED] != a.ENDLESS and eye <= surface:
            state |= a.WET | a.SUBMERGED * (eye < surface)
        if surface <= eye < hexes[at, a.GEYSER]:
            state |= a.BLIND
        if feet < hexes[at, a.ROOF]:
            state |= a.INSIDE | a.SHELTERED * (eye == hexes[at, a.ROOF])
        units[n, a.COLUMN], units[n, a.ROW], units[n, a.HALF] = column, row, half
        units[n, a.FEET], units[n, a.EYE] = feet, eye
        units[n, a.ADDRESS], units[n, a.STATE] = at, state
        units[n, a.OWN_POINTS] = a.foliage_points(voxels, rules, at, half, eye) * (eye >= surface)
        lowest, highest, states = min(lowest, eye), max(highest, eye), states | state
    return lowest, highest, states


@kernel
def find_near_walls(
    walls: Floats, margin: float, columns: int, rows: int, pitch: int, found: NDArray[np.int64]
) -> int:
    """List `address << 32 | wall` for each hex whose centre is within `margin` of a wall.

    Returns how many there are, even if `found` has no room for them all.
    """
    count = 0
    for wall in range(len(walls)):
        x, y, reach = walls[wall, a.START_X], walls[wall, a.START_Y], walls[wall, a.REACH] + margin
        dx, dy = walls[wall, a.END_X] - x, walls[wall, a.END_Y] - y
        west, east = (x + min(dx, 0) - reach) / 6, (x + max(dx, 0) + reach) / 6
        north, south = (y + min(dy, 0) - reach) / 4, (y + max(dy, 0) + reach) / 4
        for column in range(max(int(west), 0), min(int(east) + 1, columns)):
            for row in range(max(int(north) - 1, -1), min(int(south), rows) + 1):
                if nearest(6 * column - x, 4 * row + 2 * (column & 1) - y, dx, dy)[1] <= reach**2:
                    if count < len(found):
                        found[count] = address_of(column, row, pitch) << 32 | wall
                    count += 1
    return count
