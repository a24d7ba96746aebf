"""The terrain of a sweep's window, as planes of tops.

A plane has one level for each hex, counted from `Window.datum` and clipped to the lanes' type.
Every eye lies strictly between the two extremes, so clipping changes no comparison.

Whatever rests on the ground is known by its top alone: a line meets it in any voxel under that.
Plane POINTS + n has the top under which a hex holds more than n points. So heavy woods that reach
level 2 are a 2 in the first two of those planes, and counting points is counting tops over an eye.

What does not rest on the ground (floors, smoke upstairs) is *structure*. It has a top too, under
which a line may be left unresolved: see `structure.py`. Walls are left out, for `shadows.py`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints, Longs, Settings, Voxels, address_of
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.window import Window, ground_top, map_address
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, load, narrow, store

Tops = NDArray[Any]  # int8, or int16 where the eyes are too far apart for that

HIGHEST_EYE = 125  # the datum is chosen so that the highest eye has this level

# The planes:
#   COLUMN     each hex's column, which wraps round. It is the only plane that holds no top
#   GROUND     the ground and its building, for cover and dead zones
#   FLOORS, INDUSTRY, FIELDS
#   STRUCTURE  smoke aloft. Under the sloping tests floors too, and the smoke is one level higher
#   RARE       the highest of industry, fields and structure: most lines pass none of them
#   BLOCKS     whatever blocks a line by itself
#   POINTS     the first of two or more planes of points
COLUMN, GROUND, FLOORS, INDUSTRY, FIELDS, STRUCTURE, RARE, BLOCKS, POINTS = range(9)
# Columns of `bounds`: the addresses between which a plane has anything. END is 0 if it is empty.
FIRST, END, BOUND_COLUMNS = range(3)


class TerrainPlanes(NamedTuple):
    """The planes of tops, and what else the sweep needs to know of each hex."""

    window: Window
    tops: Tops  # [plane, address]
    bounds: Longs  # [plane, column], from FLOORS up to POINTS
    buildings: Ints  # [address]: the number of each hex's building


@inline
def lowest(tops: Tops) -> int:
    """The least value of the planes' type, which stands for a top that is not there."""
    return np.iinfo(tops.dtype).min


@inline
def clipped(tops: Tops, level: int, datum: int) -> int:
    """A level as the planes hold it: counted from the datum, and within their type's range."""
    return min(max(level - datum, lowest(tops)), -1 - lowest(tops))


@inline
def top(terrain: TerrainPlanes, plane: int, at: int) -> Lanes:
    """32 items of a plane, from an address on."""
    return load(terrain.tops, plane * terrain.window.size + at)


@inline
def occurs(terrain: TerrainPlanes, plane: int) -> bool:
    """Whether any hex has anything in a plane."""
    return terrain.bounds[plane, END] > 0


@inline
def points_above(tops: Tops, place: int, size: int, planes: int, voxel: Lanes) -> Lanes:
    """The negated points in `voxel` of 32 hexes or segments.

    There are two or more `planes` of points, `size` apart, and the first is read at `place`.
    """
    points, plane = narrow((load(tops, place) > voxel) + (load(tops, place + size) > voxel)), 2
    while plane < planes:
        points, plane = points + narrow(load(tops, place + plane * size) > voxel), plane + 1
    return points


@inline
def _has_smoke_aloft(voxels: Voxels, address: int) -> bool:
    """Whether a hex has smoke that one set of tops cannot describe: over open air, or in a half."""
    for n in arrays.rows_of(voxels, address, arrays.FIRST_SMOKE):
        if (
            voxels.smoke[n, arrays.PART]
            or voxels.smoke[n, arrays.LEVEL] > voxels.hexes[address, arrays.GROUND]
        ):
            return True
    return False


@inline
def _next_top(voxels: Voxels, address: int, level: int) -> int:
    """The lowest top of woods, smoke or a plume above `level`, or ENDLESS."""
    found = arrays.ENDLESS
    for end in (voxels.hexes[address, arrays.WOODS], voxels.hexes[address, arrays.GEYSER]):
        found = min(found, end) if end > level else found
    for n in arrays.rows_of(voxels, address, arrays.FIRST_SMOKE):
        end = voxels.smoke[n, arrays.SMOKE_TOP]
        found = min(found, end) if end > level else found
    return found


@inline
def _fill_points(
    voxels: Voxels, rules: Settings, terrain: TerrainPlanes, address: int, at: int
) -> None:
    """Set one hex's tops of points, from the ground up."""
    planes, level = terrain.tops, voxels.hexes[address, arrays.GROUND] + 0
    points = arrays.voxel_points(voxels, rules, address, 0, level)
    while points:
        level = _next_top(voxels, address, level)
        here = clipped(planes, level, terrain.window.datum)
        if points > most_points(rules):
            planes[BLOCKS, at] = max(planes[BLOCKS, at], here)
        for n in range(min(points, most_points(rules))):
            planes[POINTS + n, at] = here
        points = arrays.voxel_points(voxels, rules, address, 0, level)


@inline
def _floors_top(voxels: Voxels, window: Window, address: int) -> int:
    """The level just over the highest floor that a line can reach: it gives cover in that voxel."""
    found = arrays.NOTHING
    for n in arrays.rows_of(voxels, address, arrays.FIRST_FLOOR):
        if voxels.floors[n, arrays.LEVEL] <= window.highest_eye:
            found = max(found, voxels.floors[n, arrays.LEVEL] + 1)
    return found


@inline
def _smoke_top(voxels: Voxels, address: int, smoke_aloft: bool) -> int:
    """The highest top of points in a hex that has smoke aloft."""
    found = arrays.NOTHING
    while smoke_aloft and _next_top(voxels, address, found) < arrays.ENDLESS:
        found = _next_top(voxels, address, found)
    return found


@inline
def _set(terrain: TerrainPlanes, plane: int, at: int, level: int) -> None:
    terrain.tops[plane, at] = clipped(terrain.tops, level, terrain.window.datum)


@inline
def _fill_hex(
    voxels: Voxels, rules: Settings, terrain: TerrainPlanes, address: int, at: int
) -> None:
    """Fill every plane for one hex, which is at `address` on the map and `at` in the window."""
    hexes, window = voxels.hexes, terrain.window
    ground = ground_top(voxels, window, address)
    _set(terrain, GROUND, at, min(ground, hexes[address, arrays.GROUND]))
    _set(terrain, BLOCKS, at, ground)
    if hexes[address, arrays.TALLEST] == hexes[address, arrays.GROUND]:
        return
    aloft = not window.under_water and _has_smoke_aloft(voxels, address)
    structure = _smoke_top(voxels, address, aloft)
    if hexes[address, arrays.TALLEST] == arrays.ENDLESS:
        floors = _floors_top(voxels, window, address)
        _set(terrain, FLOORS, at, floors)
        _set(terrain, STRUCTURE, at, structure)
        if rules.test != arrays.ADJACENT:
            _set(terrain, STRUCTURE, at, max(structure + aloft, floors))
            structure = max(structure, floors)
        _set(terrain, RARE, at, structure)
    if not window.under_water:
        _set(terrain, BLOCKS, at, max(ground, hexes[address, arrays.SCREEN]))
        _set(terrain, INDUSTRY, at, hexes[address, arrays.INDUSTRY])
        _set(terrain, FIELDS, at, hexes[address, arrays.FIELDS])
        _set(
            terrain,
            RARE,
            at,
            max(structure, hexes[address, arrays.INDUSTRY], hexes[address, arrays.FIELDS]),
        )
        if not aloft:
            _fill_points(voxels, rules, terrain, address, at)


@noinline
def fill_terrain(voxels: Voxels, rules: Settings, terrain: TerrainPlanes) -> None:
    """Fill all the arrays of `terrain`."""
    window, tops, bounds, buildings = terrain
    for at in range(0, tops.size, WIDTH):
        store(tops, at, lowest(tops))
    for column in range(window.columns):
        first, start = address_of(column, -1, window.pitch), map_address(voxels, window, column, -1)
        for n in range(window.rows + 2):
            tops[COLUMN, first + n] = column
            buildings[first + n] = voxels.links[start + n, arrays.BUILDING]
            _fill_hex(voxels, rules, terrain, start + n, first + n)
    for plane in range(FLOORS, POINTS + 1):
        bounds[plane, FIRST], bounds[plane, END] = window.size, 0
        for at in range(0, window.size, WIDTH):
            if lane_bits(top(terrain, plane, at) > lowest(tops)):
                bounds[plane, FIRST], bounds[plane, END] = min(bounds[plane, FIRST], at), at + WIDTH
