"""From terrain planes and positions to the arrays of `arrays.py`."""

from __future__ import annotations

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Floats, Ints, Levels, Longs, Settings, Voxels, address_of
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.walls import nearest
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, store, where


@inline
def _top(amount: Lanes, top: Lanes) -> Lanes:
    return where(amount > 0, top, a.NOTHING)


@noinline
def _lay_out(plane: Levels, pitch: int, outside: int, spaced: Levels) -> None:
    """From [column, row] to [address]."""
    for at in range(0, len(spaced), WIDTH):
        store(spaced, at, outside)
    for column in range(len(plane)):
        start = address_of(column, 0, pitch)
        for row in range(plane.shape[1]):
            spaced[start + row] = plane[column, row]


@kernel
def fill_hexes(land: tuple[Levels, ...], near: Longs, hexes: Levels, voxels: Voxels) -> None:
    """Fill `voxels.hexes`, of which `hexes` is the transpose, and three columns of `voxels.links`.

    `land` is the first ten planes of a `Terrain`, and the split. `near` is sorted, and from
    `find_near_walls`. The count of addresses is a multiple of WIDTH.
    """
    size, pitch = hexes.shape[1], voxels.pitch
    for plane in range(len(land)):
        _lay_out(land[plane], pitch, 0 if plane else a.NOTHING, hexes[plane])
    for at in range(0, size, WIDTH):
        level, depth, woods = load(hexes, at), load(hexes, size + at), load(hexes, 2 * size + at)
        foliage, building = load(hexes, 3 * size + at), load(hexes, 4 * size + at)
        ground = level + maximum(building, load(hexes, 5 * size + at))
        industry, fields = load(hexes, 6 * size + at), load(hexes, 7 * size + at)
        geyser, screen = load(hexes, 8 * size + at), load(hexes, 9 * size + at)
        dry = where(level == a.NOTHING, level, a.ENDLESS)
        # SURFACE and SPLIT are already in place.
        store(hexes, a.GROUND * size + at, ground)
        store(hexes, a.BED * size + at, where(depth > 0, ground - depth, dry))
        store(hexes, a.ROOF * size + at, _top(building, level + building))
        store(hexes, a.WOODS * size + at, _top(woods, level + foliage))
        store(hexes, a.WOODS_POINTS * size + at, woods)
        store(hexes, a.INDUSTRY * size + at, _top(industry, level + industry))
        store(hexes, a.FIELDS * size + at, _top(fields, level + 1))
        store(hexes, a.GEYSER * size + at, _top(geyser, level + 3))
        store(hexes, a.SCREEN * size + at, _top(screen, (level & 0) + a.ENDLESS))

    floors, smoke = voxels.floors, voxels.smoke
    for column, count in enumerate((len(floors), len(smoke), len(near))):
        at = 0
        for n in range(count + 1):
            if n == count:
                address = size - 1
            elif column == a.FIRST_FLOOR:
                address = address_of(floors[n, a.COLUMN], floors[n, a.ROW], pitch)
            elif column == a.FIRST_SMOKE:
                address = address_of(smoke[n, a.COLUMN], smoke[n, a.ROW], pitch)
            else:
                address = near[n] >> 32
            while at <= address:
                store(voxels.links, column * size + at, n)  # the next stores overwrite any excess
                at += WIDTH
            at = address + 1


@kernel
def place_units(
    voxels: Voxels, rules: Settings, positions: Ints, height: int, units: Ints
) -> tuple[int, int, int]:
    """Stand a unit at each position. Returns the lowest and highest eye, and all STATE flags."""
    hexes, roofed, smoky = voxels.hexes, len(voxels.floors) > 0, len(voxels.smoke) > 0
    lowest, highest, states = a.ENDLESS, a.NOTHING, 0
    for n in range(len(positions)):
        column, row, half, feet = positions[n, 0], positions[n, 1], positions[n, 2], positions[n, 3]
        at = address_of(column, row, voxels.pitch)
        eye = feet + height - 1
        built = roofed and voxels.links[at, a.FIRST_FLOOR] < voxels.links[at + 1, a.FIRST_FLOOR]
        while built and a.has_floor(voxels, at, half, feet + 1, eye):
            eye -= 1
        surface, roof, state = hexes[at, a.SURFACE], hexes[at, a.ROOF], a.TALL * (eye > feet)
        points = hexes[at, a.WOODS_POINTS] * (eye < hexes[at, a.WOODS])
        if smoky or eye <= surface or eye < hexes[at, a.GEYSER] or feet < roof:
            wet = (hexes[at, a.BED] != a.ENDLESS) & (eye <= surface)
            state |= (a.WET | a.SUBMERGED * (eye < surface)) * wet
            state |= a.BLIND * ((surface <= eye) & (eye < hexes[at, a.GEYSER]))
            state |= (a.INSIDE | a.SHELTERED * (eye == roof)) * (feet < roof)
            points = a.foliage_points(voxels, rules, at, half, eye) * (eye >= surface)
        units[n, a.COLUMN], units[n, a.ROW], units[n, a.HALF] = column, row, half
        units[n, a.FEET], units[n, a.EYE] = feet, eye
        units[n, a.ADDRESS], units[n, a.STATE], units[n, a.OWN_POINTS] = at, state, points
        lowest, highest, states = min(lowest, eye), max(highest, eye), states | state
    return lowest, highest, states


@kernel
def find_near_walls(
    walls: Floats, margin: float, columns: int, rows: int, pitch: int, found: Longs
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
