"""The terrain of the part of the map that a sweep needs, as planes of tops.

A plane has one level for each hex, counted from `Window.datum` and clipped to the lanes' type.
Every eye lies strictly between the two extremes, so clipping changes no comparison.

Whatever rests on the ground is known by its top alone: a line meets it in any voxel under that.
Plane POINTS + n has the top under which a hex holds more than n points.

What does not rest on the ground (floors, walls, smoke upstairs) is *structure*. It has a top too,
under which a line may be left unresolved: see `structure.py`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Ints, Longs, Settings, Voxels, address_of
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.window import Window, ground_top, map_address
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, load, narrow, store

Tops = NDArray[Any]  # int8, or int16 where the eyes are too far apart for that

HIGHEST_EYE = 125  # from the datum

# The planes. COLUMN has each hex's column, which wraps round, and GROUND the top of the ground
# alone. Under the standard test, floors are in FLOORS and not in STRUCTURE. RARE has the highest of
# the three planes before it, and BLOCKS the top of what blocks by itself. There are at least two
# planes of points.
COLUMN, GROUND, FLOORS, INDUSTRY, FIELDS, STRUCTURE, RARE, BLOCKS, POINTS = range(9)
# Columns of Terrain.bounds: the addresses between which a plane has anything. END is 0 if none.
FIRST, END, BOUND_COLUMNS = range(3)
# Rows of Terrain.hexes: the hex's number in `Voxels.links`, its address there, and its centre.
BUILDING, MAP_ADDRESS, X, Y, HEX_ROWS = range(5)


class Terrain(NamedTuple):
    window: Window
    tops: Tops  # [plane, address]
    bounds: Longs  # [plane, column], from FLOORS up to POINTS
    hexes: Ints  # [row, address]


@inline
def lowest(tops: Tops) -> int:
    """The top of what is not there."""
    return np.iinfo(tops.dtype).min


@inline
def clipped(tops: Tops, level: int, datum: int) -> int:
    return min(max(level - datum, lowest(tops)), -1 - lowest(tops))


@inline
def top(terrain: Terrain, plane: int, at: int) -> Lanes:
    return load(terrain.tops, plane * terrain.window.size + at)


@inline
def occurs(terrain: Terrain, plane: int) -> bool:
    return terrain.bounds[plane, END] > 0


@inline
def points_above(tops: Tops, place: int, size: int, planes: int, voxel: Lanes) -> Lanes:
    """The negated count in a voxel of two or more `planes` of points, the first at `place`."""
    points, plane = narrow((load(tops, place) > voxel) + (load(tops, place + size) > voxel)), 2
    while plane < planes:
        points, plane = points + narrow(load(tops, place + plane * size) > voxel), plane + 1
    return points


@inline
def _has_smoke_aloft(voxels: Voxels, address: int) -> bool:
    """Whether a hex has smoke that one set of tops cannot describe: over open air, or in a half."""
    for n in a.rows_of(voxels, address, a.FIRST_SMOKE):
        if voxels.smoke[n, a.PART] or voxels.smoke[n, a.LEVEL] > voxels.hexes[address, a.GROUND]:
            return True
    return False


@inline
def _next_top(voxels: Voxels, address: int, level: int) -> int:
    """The lowest top of woods, smoke or a plume above `level`, or ENDLESS."""
    found = a.ENDLESS
    for end in (voxels.hexes[address, a.WOODS], voxels.hexes[address, a.GEYSER]):
        found = min(found, end) if end > level else found
    for n in a.rows_of(voxels, address, a.FIRST_SMOKE):
        end = voxels.smoke[n, a.SMOKE_TOP]
        found = min(found, end) if end > level else found
    return found


@inline
def _fill_points(voxels: Voxels, rules: Settings, terrain: Terrain, address: int, at: int) -> None:
    """Set one hex's tops of points, from the ground up."""
    planes, level = terrain.tops, voxels.hexes[address, a.GROUND] + 0
    points = a.voxel_points(voxels, rules, address, 0, level)
    while points:
        level = _next_top(voxels, address, level)
        here = clipped(planes, level, terrain.window.datum)
        if points > most_points(rules):
            planes[BLOCKS, at] = max(planes[BLOCKS, at], here)
        for n in range(min(points, most_points(rules))):
            planes[POINTS + n, at] = here
        points = a.voxel_points(voxels, rules, address, 0, level)


@inline
def _floors_top(voxels: Voxels, window: Window, address: int) -> int:
    """A floor also counts in the voxel over it, where it gives cover."""
    found = a.NOTHING
    for n in a.rows_of(voxels, address, a.FIRST_FLOOR):
        if voxels.floors[n, a.LEVEL] <= window.highest_eye:
            found = max(found, voxels.floors[n, a.LEVEL] + 1)
    return found


@inline
def _structure_top(voxels: Voxels, address: int, smoke_aloft: bool) -> int:
    """That of walls and smoke. A wall too gives cover in the voxel over it."""
    found = a.NOTHING
    for n in a.rows_of(voxels, address, a.FIRST_WALL):
        level = a.NOTHING
        while level < a.ENDLESS:
            found = max(found, level + 1)
            level = a.next_wall_change(voxels, voxels.near_walls[n], level)
    while smoke_aloft and _next_top(voxels, address, found) < a.ENDLESS:
        found = _next_top(voxels, address, found)
    return found


@inline
def _set(terrain: Terrain, plane: int, at: int, level: int) -> None:
    terrain.tops[plane, at] = clipped(terrain.tops, level, terrain.window.datum)


@inline
def _fill_hex(voxels: Voxels, rules: Settings, terrain: Terrain, address: int, at: int) -> None:
    hexes, window = voxels.hexes, terrain.window
    ground = ground_top(voxels, window, address)
    _set(terrain, GROUND, at, min(ground, hexes[address, a.GROUND]))
    _set(terrain, BLOCKS, at, ground)
    if hexes[address, a.TALLEST] == hexes[address, a.GROUND]:
        return
    aloft = not window.under_water and _has_smoke_aloft(voxels, address)
    structure = a.NOTHING
    if hexes[address, a.TALLEST] == a.ENDLESS:
        structure, floors = (
            _structure_top(voxels, address, aloft),
            _floors_top(voxels, window, address),
        )
        _set(terrain, FLOORS, at, floors)
        _set(
            terrain,
            STRUCTURE,
            at,
            structure if rules.test == a.ADJACENT else max(structure, floors),
        )
        _set(terrain, RARE, at, structure)
    if not window.under_water:
        _set(terrain, BLOCKS, at, max(ground, hexes[address, a.SCREEN]))
        _set(terrain, INDUSTRY, at, hexes[address, a.INDUSTRY])
        _set(terrain, FIELDS, at, hexes[address, a.FIELDS])
        _set(
            terrain, RARE, at, max(structure, hexes[address, a.INDUSTRY], hexes[address, a.FIELDS])
        )
        if not aloft:
            _fill_points(voxels, rules, terrain, address, at)


@noinline
def fill_terrain(voxels: Voxels, rules: Settings, terrain: Terrain) -> None:
    window, tops, bounds, hexes = terrain
    for at in range(0, tops.size, WIDTH):
        store(tops, at, lowest(tops))
    for column in range(window.columns):
        first, start = address_of(column, -1, window.pitch), map_address(voxels, window, column, -1)
        for n in range(window.rows + 2):
            tops[COLUMN, first + n] = column
            hexes[BUILDING, first + n] = voxels.links[start + n, a.BUILDING]
            hexes[MAP_ADDRESS, first + n], hexes[X, first + n] = (
                start + n,
                6 * (window.west + column),
            )
            hexes[Y, first + n] = 4 * (window.north + n - 1) + 2 * (column & 1)
            _fill_hex(voxels, rules, terrain, start + n, first + n)
    for plane in range(FLOORS, POINTS + 1):
        bounds[plane, FIRST], bounds[plane, END] = window.size, 0
        for at in range(0, window.size, WIDTH):
            if lane_bits(top(terrain, plane, at) > lowest(tops)):
                bounds[plane, FIRST], bounds[plane, END] = min(bounds[plane, FIRST], at), at + WIDTH
