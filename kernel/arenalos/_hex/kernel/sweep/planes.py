"""The terrain of the part of the map that a sweep needs, as planes of tops.

A plane has one level for each hex, counted from `Window.datum` and clipped to the lanes' type.
Every eye lies strictly between the two extremes, so clipping changes no comparison.

Whatever rests on the ground is known by its top alone: a line meets it in any voxel under that.
Plane POINTS + n has the top under which a hex holds more than n points, and likewise for industry
and fields. A *segment* of a few consecutive hexes has planes of the same kind, so a line reads one
segment where it would read several hexes.

What does not rest on the ground (floors, walls, smoke upstairs) is *structure*. Here it is one top,
under which a line is left unresolved.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Ints, Settings, Voxels, address_of
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.line import STEP_X, STEP_Y, TURN, address_step, draw_line
from arenalos._hex.kernel.rules import most_points
from arenalos._hex.kernel.window import Window, ground_top, map_address
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, minimum, store

Tops = NDArray[Any]  # int8, or int16 where the eyes are too far apart for that

# The planes. BLOCKS is the top of what blocks by itself, GROUND that of the ground alone, and
# SPECIAL the highest of structure, industry and fields. There are at least two planes of points.
# The two PACKED ones hold BLOCKS with SPECIAL, and the first two of points, at four bits a top.
BLOCKS, SPECIAL, STRUCTURE, GROUND, PACKED = range(5)
POINTS = PACKED + 2

HIGHEST_EYE = 125  # from the datum
PACKED_EYES = 15  # levels that four bits can tell from the tops above them

# Columns of a table of the segments' shapes. The first six lead on, in each direction, to the shape
# one hex longer, or are 0. Shape 0 is one hex.
PARENT, END_X, END_Y, SHAPE_COLUMNS = 6, 7, 8, 16


class Terrain(NamedTuple):
    window: Window
    tops: Tops  # [shape, plane, address]. After the shapes comes one that holds nothing
    shapes: Ints
    industry: int  # its first plane
    fields: int
    structured: int  # whether there is any structure
    special: int  # or any industry or fields
    packed_from: int  # the lowest eye that the PACKED planes serve
    columns: Bytes  # each address's column, wrapping round
    buildings: Ints  # each address's number in `Voxels.links`


@inline
def lowest(tops: Tops) -> int:
    """The top of what is not there."""
    return np.iinfo(tops.dtype).min


@inline
def clipped(tops: Tops, level: int, datum: int) -> int:
    return min(max(level - datum, lowest(tops)), -1 - lowest(tops))


@inline
def top(terrain: Terrain, plane: int, place: int) -> Lanes:
    """32 tops. `place` is an address, plus the start of a shape's planes."""
    return load(terrain.tops, plane * terrain.window.size + place)


@inline
def has_smoke_aloft(voxels: Voxels, address: int) -> bool:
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
def _fill_points(
    voxels: Voxels,
    rules: Settings,
    address: int,
    level: int,
    datum: int,
    planes: Tops,
    at: int,
) -> None:
    """Set one hex's tops of points in `planes`, from the ground's `level` up."""
    points = a.voxel_points(voxels, rules, address, 0, level)
    while points:
        level = _next_top(voxels, address, level)
        here = clipped(planes, level, datum)
        if points > most_points(rules):
            planes[BLOCKS, at] = max(planes[BLOCKS, at], here)
        for n in range(min(points, most_points(rules))):
            planes[POINTS + n, at] = here
        points = a.voxel_points(voxels, rules, address, 0, level)


@noinline
def _structure_top(voxels: Voxels, window: Window, address: int) -> int:
    found, hexes = a.NOTHING, voxels.hexes
    for n in a.rows_of(voxels, address, a.FIRST_FLOOR):
        # At an eye's level a floor gives cover, which in a split hex depends on the half passed.
        level = voxels.floors[n, a.LEVEL]
        if level <= window.highest_eye:
            found = max(found, level + (hexes[address, a.SPLIT] > 0))
    for n in a.rows_of(voxels, address, a.FIRST_WALL):
        level = a.NOTHING
        while level < a.ENDLESS:  # the last change is the wall's top, which gives cover
            found = max(found, level + 1)
            level = a.next_wall_change(voxels, voxels.near_walls[n], level)
    if has_smoke_aloft(voxels, address) and not window.under_water:
        while _next_top(voxels, address, found) < a.ENDLESS:
            found = _next_top(voxels, address, found)
    return found


@kernel
def measure_terrain(voxels: Voxels, window: Window) -> tuple[int, int, int, int]:
    """Bounds on one hex's points, industry and fields, and on the count of those with structure."""
    hexes, links, points, industry, fields, structure = voxels.hexes, voxels.links, 0, 0, 0, 0
    for column in range(window.columns):
        first = map_address(voxels, window, column, -1)
        end, smoke = first + window.rows + 2, 0
        for n in range(links[first, a.FIRST_SMOKE], links[end, a.FIRST_SMOKE]):
            smoke = max(smoke, voxels.smoke[n, a.SMOKE_POINTS])
        for at in range(first, end):
            plume = a.PLUME_POINTS * (hexes[at, a.GEYSER] > a.NOTHING)
            points = max(points, hexes[at, a.WOODS_POINTS] + plume + smoke)
            structure += hexes[at, a.TALLEST] == a.ENDLESS
            industry |= hexes[at, a.INDUSTRY] > a.NOTHING
            fields |= hexes[at, a.FIELDS] > a.NOTHING
    return (0, 0, 0, structure) if window.under_water else (points, industry, fields, structure)


@inline
def _fill_hex(voxels: Voxels, rules: Settings, terrain: Terrain, address: int, at: int) -> None:
    hexes, planes, window = voxels.hexes, terrain.tops[0], terrain.window
    ground, datum = ground_top(voxels, window, address), window.datum
    planes[GROUND, at] = clipped(planes, min(ground, hexes[address, a.GROUND]), datum)
    screen = a.NOTHING if window.under_water else hexes[address, a.SCREEN]
    planes[BLOCKS, at] = clipped(planes, max(ground, screen), datum)
    special = (
        a.NOTHING
        if window.under_water
        else max(hexes[address, a.INDUSTRY], hexes[address, a.FIELDS])
    )
    structured = hexes[address, a.TALLEST] == a.ENDLESS
    if structured:
        structure = _structure_top(voxels, window, address)
        planes[STRUCTURE, at], special = clipped(planes, structure, datum), max(special, structure)
    planes[SPECIAL, at] = clipped(planes, special, datum)
    if terrain.industry < terrain.fields:
        planes[terrain.industry, at] = clipped(planes, hexes[address, a.INDUSTRY], datum)
    if terrain.fields < len(planes):
        planes[terrain.fields, at] = clipped(planes, hexes[address, a.FIELDS], datum)
    if window.under_water or (structured and has_smoke_aloft(voxels, address)):
        return
    if hexes[address, a.TALLEST] > ground:
        _fill_points(voxels, rules, address, ground, datum, planes, at)


@inline
def _kth_highest(terrain: Terrain, first: int, count: int, k: int, old: int, new: int) -> Lanes:
    """The top under which two segments together hold more than `k`, from `count` planes each."""
    best = top(terrain, BLOCKS, old) & 0 | lowest(terrain.tops)
    if k < count:
        best = maximum(top(terrain, first + k, old), top(terrain, first + k, new))
    for n in range(max(0, k - count), min(k, count)):  # n + 1 from one, and k - n from the other
        both = minimum(top(terrain, first + n, old), top(terrain, first + k - 1 - n, new))
        best = maximum(best, both)
    return best


@inline
def _fill_segments(rules: Settings, terrain: Terrain) -> None:
    """Build each shape from its parent and one more hex."""
    tops, shapes, size = terrain.tops, terrain.shapes, terrain.window.size
    planes, points = tops.shape[1], terrain.industry - POINTS
    kinds = (POINTS, terrain.industry, terrain.fields, planes)
    for shape in range(1, len(shapes)):
        step = address_step(shapes[shape, END_X], shapes[shape, END_Y], terrain.window.pitch)
        for at in range(max(0, -step), size - WIDTH - max(0, step), WIDTH):
            old, new = shapes[shape, PARENT] * planes * size + at, at + step
            place = shape * planes * size + at
            for plane in range(PACKED):
                highest = maximum(top(terrain, plane, old), top(terrain, plane, new))
                if plane == BLOCKS:
                    too_many = _kth_highest(terrain, POINTS, points, most_points(rules), old, new)
                    highest = maximum(highest, too_many)
                store(tops, place + plane * size, highest)
            for kind in range(3):
                first, count = kinds[kind], kinds[kind + 1] - kinds[kind]
                for k in range(count):
                    kth = _kth_highest(terrain, first, count, k, old, new)
                    store(tops, place + (first + k) * size, kth)


@inline
def four_bits(terrain: Terrain, tops: Lanes) -> Lanes:
    start = terrain.packed_from
    return minimum(maximum(tops, start), start + PACKED_EYES) - start


@inline
def pack(upper: Lanes, lower: Lanes | int) -> Lanes:
    """Two sets of `four_bits` in a signed byte, which sorts by the first."""
    return (upper - 8) << 4 | lower


@inline
def _packed(terrain: Terrain, upper: int, lower: int, at: int) -> Lanes:
    tops = top(terrain, upper, at), top(terrain, lower, at)
    return pack(four_bits(terrain, tops[0]), four_bits(terrain, tops[1]))


@inline
def _fill_packed(terrain: Terrain) -> None:
    tops, size = terrain.tops, terrain.window.size
    for shape in range(len(tops)):
        start = shape * tops[0].size
        for at in range(start, start + size, WIDTH):
            store(tops, PACKED * size + at, _packed(terrain, BLOCKS, SPECIAL, at))
            store(tops, (PACKED + 1) * size + at, _packed(terrain, POINTS, POINTS + 1, at))


@kernel
def fill_terrain(voxels: Voxels, rules: Settings, terrain: Terrain) -> None:
    """Fill `tops`, `columns` and `buildings`."""
    window, tops = terrain.window, terrain.tops
    for at in range(0, tops[0].size, WIDTH):
        store(tops, at, lowest(tops))
        store(tops, len(terrain.shapes) * tops[0].size + at, lowest(tops))
    for column in range(window.columns):
        for row in range(-1, window.rows + 1):
            at = address_of(column, row, window.pitch)
            address = map_address(voxels, window, column, row)
            terrain.columns[at], terrain.buildings[at] = column, voxels.links[address, a.BUILDING]
            _fill_hex(voxels, rules, terrain, address, at)
    _fill_segments(rules, terrain)
    if rules.test == a.ADJACENT:
        _fill_packed(terrain)


@kernel
def collect_shapes(length: int, line: Ints, shapes: Ints) -> int:
    """List the shapes of up to `length` hexes in lines that head east, parents first.

    `shapes` starts as zeros. Returns their count. One that is missed costs speed, never an answer.
    """
    count, reach = 1, 3 * length
    for across in range(reach + 1):
        for down in range(-2 * reach + (across & 1), 2 * reach + 1, 2):
            last = draw_line(6 * across, 2 * down, across & 1, 1, line)
            for start in range(last):
                shape = 0
                for n in range(start + 1, min(start + length, last + 1)):
                    turn = line[n, TURN]
                    if not shapes[shape, turn] and count < len(shapes):
                        shapes[shape, turn], shapes[count, PARENT] = count, shape
                        shapes[count, END_X] = shapes[shape, END_X] + STEP_X[turn]
                        shapes[count, END_Y] = shapes[shape, END_Y] + STEP_Y[turn]
                        count += 1
                    shape = shapes[shape, turn]
                    if not shape:
                        break
    return count
