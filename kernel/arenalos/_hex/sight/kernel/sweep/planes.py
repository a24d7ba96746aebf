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
from arenalos._hex.sight.kernel.window import Window, map_address
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    lane_bits,
    load,
    maximum,
    minimum,
    narrow,
    splat,
    store,
    to_16_bits,
    where,
)
from arenalos._jit.shuffle import lane_numbers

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


@noinline
def _amend_hex(
    voxels: Voxels, rules: Settings, terrain: TerrainPlanes, address: int, at: int
) -> None:
    """Add the structure and points of the hex at `address` on the map and `at` in the window."""
    tops, window = terrain.tops, terrain.window
    aloft = not window.under_water and _has_smoke_aloft(voxels, address)
    if voxels.hexes[address, arrays.TALLEST] == arrays.ENDLESS:
        smoke, floors = _smoke_top(voxels, address, aloft), _floors_top(voxels, window, address)
        is_level = rules.test == arrays.ADJACENT
        rare = clipped(tops, smoke if is_level else max(smoke, floors), window.datum)
        structure = smoke if is_level else max(smoke + aloft, floors)
        tops[FLOORS, at] = clipped(tops, floors, window.datum)
        tops[STRUCTURE, at] = clipped(tops, structure, window.datum)
        tops[RARE, at] = max(tops[RARE, at], rare)
    if not (window.under_water or aloft):
        _fill_points(voxels, rules, terrain, address, at)


@inline
def _hexes(voxels: Voxels, column: int, address: int) -> Lanes:
    """One column of `Voxels.hexes`, for 32 hexes from an address on."""
    return load(voxels.hexes, column * len(voxels.hexes) + address)


@inline
def _set(terrain: TerrainPlanes, plane: int, at: int, mask: Lanes, levels: Lanes) -> None:
    """Set 32 items of a plane: to their `clipped` levels under a `mask`, or else to nothing."""
    tops, nothing = terrain.tops, lowest(terrain.tops)
    own = minimum(maximum(levels - terrain.window.datum, nothing), -1 - nothing)
    store(
        tops,
        plane * terrain.window.size + at,
        where(mask & (levels > arrays.NOTHING), own, nothing),
    )


@inline
def _fill_hexes(
    voxels: Voxels, rules: Settings, terrain: TerrainPlanes, address: int, at: int, count: int
) -> int:
    """Fill the planes for the next 32 of a column's `count` hexes.

    Returns a bit for each that needs `_amend_hex`, because it has structure, smoke or a plume.
    Those get no points here.
    """
    window, smoke = terrain.window, arrays.FIRST_SMOKE * len(voxels.links) + address
    inside = to_16_bits(splat(min(count, WIDTH)) > lane_numbers())
    dry, ground = inside & window.under_water - 1, _hexes(voxels, arrays.GROUND, address)
    amended = to_16_bits(load(voxels.links, smoke + 1) > load(voxels.links, smoke))
    amended |= _hexes(voxels, arrays.GEYSER, address) > arrays.NOTHING
    amended |= _hexes(voxels, arrays.TALLEST, address) == arrays.ENDLESS

    woods = _hexes(voxels, arrays.WOODS, address)
    points = _hexes(voxels, arrays.WOODS_POINTS, address) & (woods > ground) & dry & ~amended
    for n in range(min(len(terrain.tops) - POINTS, most_points(rules))):
        _set(terrain, POINTS + n, at, points > n, woods)
    blocks = where(points > most_points(rules), woods, ground)
    blocks = maximum(blocks, _hexes(voxels, arrays.SCREEN, address))
    if window.under_water:
        blocks = _hexes(voxels, arrays.BED, address)
    _set(terrain, BLOCKS, at, inside, blocks)
    _set(terrain, GROUND, at, inside, minimum(blocks, ground))

    industry = _hexes(voxels, arrays.INDUSTRY, address)
    fields = _hexes(voxels, arrays.FIELDS, address)
    _set(terrain, INDUSTRY, at, dry, industry)
    _set(terrain, FIELDS, at, dry, fields)
    _set(terrain, RARE, at, dry, maximum(industry, fields))
    return lane_bits(amended & inside)


@noinline
def fill_terrain(voxels: Voxels, rules: Settings, terrain: TerrainPlanes) -> None:
    """Fill all the arrays of `terrain`."""
    window, tops, bounds, buildings = terrain
    for at in range(0, tops.size, WIDTH):
        store(tops, at, lowest(tops))
    for column in range(window.columns):  # in order, as each one's last vector runs into the next
        first, start = address_of(column, -1, window.pitch), map_address(voxels, window, column, -1)
        for n in range(0, window.rows + 2, WIDTH):
            at, address = first + n, start + n
            store(tops, COLUMN * window.size + at, column)
            store(buildings, at, load(voxels.links, arrays.BUILDING * len(voxels.links) + address))
            lanes = _fill_hexes(voxels, rules, terrain, address, at, window.rows + 2 - n)
            while lanes:
                lane, lanes = trailing_zeros(lanes), lanes & lanes - 1
                _amend_hex(voxels, rules, terrain, address + lane, at + lane)
    for plane in range(FLOORS, POINTS + 1):
        bounds[plane, FIRST], bounds[plane, END] = window.size, 0
        for at in range(0, window.size, WIDTH):
            if lane_bits(top(terrain, plane, at) > lowest(tops)):
                bounds[plane, FIRST], bounds[plane, END] = min(bounds[plane, FIRST], at), at + WIDTH
