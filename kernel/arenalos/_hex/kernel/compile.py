"""From terrain planes and positions to the arrays of `arrays.py`."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Floats, Ints, Settings, Voxels, address_of
from arenalos._hex.kernel.jit import kernel
from arenalos._hex.kernel.walls import nearest


@kernel
def fill_hexes(
    planes: NDArray[np.int16], pitch: int, floors: Ints, smoke: Ints, walls: Ints, hexes: Ints
) -> None:
    """`planes` are level, depth, woods, foliage, building, tank, industry, fields, geyser, screen
    and split. `floors`, `smoke` and `walls` are the sorted addresses of the rows of their arrays.
    """
    floor = cloud = wall = 0
    for address in range(len(hexes)):
        for column in range(a.FIRST_FLOOR):
            hexes[address, column] = a.NOTHING if column < a.SPLIT else 0
        while floor < len(floors) and floors[floor] < address:
            floor += 1
        while cloud < len(smoke) and smoke[cloud] < address:
            cloud += 1
        while wall < len(walls) and walls[wall] < address:
            wall += 1
        hexes[address, a.FIRST_FLOOR] = floor
        hexes[address, a.FIRST_SMOKE] = cloud
        hexes[address, a.FIRST_WALL] = wall

    for column in range(planes.shape[1]):
        for row in range(planes.shape[2]):
            (
                level,
                depth,
                woods,
                foliage,
                building,
                tank,
                industry,
                fields,
                geyser,
                screen,
                split,
            ) = planes[:, column, row]
            at = address_of(column, row, pitch)
            built = max(building, tank)
            hexes[at, a.SURFACE] = level
            hexes[at, a.GROUND] = level + built
            hexes[at, a.BED] = level - depth + built if depth else a.ENDLESS
            hexes[at, a.ROOF] = level + building if building else a.NOTHING
            hexes[at, a.WOODS] = level + foliage if woods else a.NOTHING
            hexes[at, a.WOODS_POINTS] = woods
            hexes[at, a.GEYSER] = level + 3 if geyser else a.NOTHING
            hexes[at, a.INDUSTRY] = level + industry if industry else a.NOTHING
            hexes[at, a.FIELDS] = level + 1 if fields else a.NOTHING
            hexes[at, a.SCREEN] = a.ENDLESS if screen else a.NOTHING
            hexes[at, a.SPLIT] = split


@kernel
def place_units(
    voxels: Voxels, rules: Settings, positions: Ints, height: int, units: Ints
) -> tuple[int, int]:
    """Stand a unit at each position. Returns the lowest eye and the highest."""
    hexes = voxels.hexes
    lowest, highest = a.ENDLESS, a.NOTHING
    for n in range(len(positions)):
        column, row, half, feet = positions[n, 0], positions[n, 1], positions[n, 2], positions[n, 3]
        at = address_of(column, row, voxels.pitch)
        eye = feet + height - 1
        while a.has_floor(voxels, at, half, feet + 1, eye):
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
        lowest, highest = min(lowest, eye), max(highest, eye)
    return lowest, highest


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
