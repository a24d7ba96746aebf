"""The view kernel's set-up: a window's tops and targets, laid out along each of the three axes.

A hex has three coordinates, one for each axis. Each numbers the straight runs of hexes, or
*files*, that run along that axis: the columns, the files that head south-east, and those that head
north-east. The next axis's coordinate gives a hex's place in its file. In each layout a file is
consecutive, and the next file is one *pitch* further on.

Most hexes have points only in the two voxels over what blocks, in one of seven ways, their *kinds*.
Such a hex is packed into one byte: 7 * (the top of what blocks + 2) + its kind. Taking away
7 * voxel + 6, and stopping at 0 and at 15, leaves a place in the 16 WEIGHTS, or negated points:

    0          1 to 7                 8 to 14               15
    over it    in its second voxel    in its first voxel    blocked

Only what is not packed stays in the other planes, and so most rings need none of those.
"""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import arrays, extents
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Longs, Settings, Voxels, address_of
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.sweep.planes import (
    BLOCKS,
    BOUND_COLUMNS,
    COLUMN,
    FLOORS,
    POINTS,
    RARE,
    STRUCTURE,
    TerrainPlanes,
    fill_terrain,
    occurs,
    top,
)
from arenalos._hex.sight.kernel.window import Window, count_features
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, lane_bits, load, maximum, minimum, splat, store, where

AXES = 3
TOP_LEVEL = 126  # eyes are from 0 to this, counted from the datum
PACKED_TOP_LEVEL = 33  # hexes are packed if no eye is over this
# The planes of `sweep/planes.py` that have other uses here. AHEAD has the highest top of anything
# that is not packed, in the run of hexes from each address on that 32 lines can pass in one ring.
PACKED, AHEAD = COLUMN, RARE
_RUN = WIDTH + 1
_PAD = 2 * WIDTH  # addresses at each end, which the lanes that are off the map read

KINDS = 7
_FIRST, _SECOND = (0, 1, 1, 2, 2, 2, 3), (0, 0, 1, 0, 1, 2, 3)  # each kind's points in two voxels
WEIGHTS = -np.array([0, *_SECOND, *_FIRST, 128] * 2).astype(np.int8)
# Planes of a layer of `ViewPlanes.units`. Where EYE is negative there is no unit.
EYE, STATE, UNIT_PLANES = range(3)
UNDER_ANOTHER = 64  # in STATE: the next layer has a unit in this hex too


class ViewPlanes(NamedTuple):
    """The three layouts. A hex's first target is in layer 0, its next in layer 1, and so on."""

    has_structure: bool
    pitches: Longs  # [axis]
    tops: Bytes  # [axis, plane of `sweep/planes.py`, address]
    units: Bytes  # [axis, layer, plane, address]
    indices: Ints  # [axis, layer, address]: each unit's row among the targets
    spans: Ints  # [axis, file, first or end]: the addresses between which it is in the window


@inline
def coordinates(window: Window, column: int, row: int) -> tuple[int, int, int]:
    """The file on each axis of a hex of the window, from 0. Its row may be -1 or `window.rows`."""
    lean = window.columns // 2 + 1
    return column, row - (column >> 1) + lean, window.rows + lean - row - (column + 1 >> 1)


@inline
def _addresses(window: Window, pitches: Longs, column: int, row: int) -> tuple[int, int, int]:
    """A hex's address in each layout."""
    a, b, c = coordinates(window, column, row)
    return a * pitches[0] + b + _PAD, b * pitches[1] + c + _PAD, c * pitches[2] + a + _PAD


@inline
def file_and_address(
    window: Window, planes: ViewPlanes, axis: int, units: Ints, n: int
) -> tuple[int, int]:
    """Where one axis's layout has the hex of unit `n`."""
    column, row = units[n, arrays.COLUMN] - window.west, units[n, arrays.ROW] - window.north
    address = _addresses(window, planes.pitches, column, row)[axis]
    return coordinates(window, column, row)[axis], address


@inline
def _pack(terrain: TerrainPlanes) -> None:
    """Fill the PACKED plane, take what it holds out of the others, and put the rest in RARE."""
    tops, size = terrain.tops, terrain.window.size
    packs = splat(-(terrain.window.highest_eye - terrain.window.datum <= PACKED_TOP_LEVEL))
    for at in range(0, size, WIDTH):
        blocks = top(terrain, BLOCKS, at)
        level = minimum(maximum(blocks, -2), PACKED_TOP_LEVEL + 1)
        first = second = splat(0)
        for plane in range(POINTS, len(tops)):
            first -= top(terrain, plane, at) > level
            second -= top(terrain, plane, at) > level + 1
        fits = packs & ~(top(terrain, POINTS, at) > level + 2) & ~(level > PACKED_TOP_LEVEL)
        kind = splat(-1)
        for n in range(KINDS):
            kind = where(fits & (first == _FIRST[n]) & (second == _SECOND[n]), n, kind)
        store(tops, PACKED * size + at, (level + 2) * KINDS + maximum(kind, 0) & packs)
        for plane in range(POINTS, len(tops)):
            store(tops, plane * size + at, where(kind, top(terrain, plane, at), -128))
        store(tops, BLOCKS * size + at, where(packs, -128, blocks))
        rest = maximum(top(terrain, BLOCKS, at), top(terrain, POINTS, at))
        store(tops, RARE * size + at, maximum(top(terrain, RARE, at), rest))


@inline
def _is_empty(terrain: TerrainPlanes, plane: int) -> bool:
    """Whether a plane has no top that a line can be under."""
    highest = splat(-1)
    for at in range(0, terrain.window.size, WIDTH):
        highest = maximum(highest, top(terrain, plane, at))
    return plane != PACKED and not lane_bits(~highest)


@inline
def _lay_tops(terrain: TerrainPlanes, planes: ViewPlanes) -> None:
    """Copy the planes of tops into each layout."""
    window, tops, pitches = terrain.window, planes.tops, planes.pitches
    down, up = pitches[1] - 1, pitches[2]
    for plane in range(len(terrain.tops)):
        own, first, second, third = (
            terrain.tops[plane],
            tops[0, plane],
            tops[1, plane],
            tops[2, plane],
        )
        for column in range(0 if _is_empty(terrain, plane) else window.columns):
            start, at = (
                address_of(column, -1, window.pitch),
                _addresses(window, pitches, column, -1),
            )
            for n in range(window.rows + 2):
                first[at[0] + n] = second[at[1] + n * down] = third[at[2] - n * up] = own[start + n]


@inline
def _look_ahead(tops: Bytes) -> None:
    """Make one layout's RARE plane its AHEAD. Each pass nearly doubles the run that it covers."""
    ahead, run = tops[AHEAD], 1
    while run < _RUN:
        step = min(run, _RUN - run)
        for at in range(0, len(ahead) - WIDTH, WIDTH):
            store(ahead, at, maximum(load(ahead, at), load(ahead, at + step)))
        run += step


@inline
def _stand(window: Window, targets: Ints, planes: ViewPlanes) -> None:
    """Put each target that is on this side of the water's surface in a layer of its hex."""
    kinds = extents.WADING | (extents.SUBMERGED if window.under_water else extents.DRY)
    layer, before = 0, -1
    for n in range(len(targets)):
        if not extents.kind_of(targets, n) & (kinds | kinds << extents.SECOND_HALF):
            continue
        here = targets[n, arrays.ADDRESS] + 0
        layer, before = layer + 1 if here == before else 0, here
        column, row = targets[n, arrays.COLUMN] - window.west, targets[n, arrays.ROW] - window.north
        eye, state = targets[n, arrays.EYE] - window.datum, targets[n, arrays.STATE]
        for axis, at in enumerate(_addresses(window, planes.pitches, column, row)):
            planes.units[axis, layer, EYE, at], planes.units[axis, layer, STATE, at] = eye, state
            planes.indices[axis, layer, at] = n
            if layer:
                planes.units[axis, layer - 1, STATE, at] |= UNDER_ANOTHER


@inline
def _span_files(window: Window, planes: ViewPlanes) -> None:
    """Fill the `spans`. Every file starts and ends on the window's border."""
    for column in range(window.columns):
        inside = 0 < column < window.columns - 1
        for row in range(0, window.rows, max(window.rows - 1, 1) if inside else 1):
            files = coordinates(window, column, row)
            for axis, at in enumerate(_addresses(window, planes.pitches, column, row)):
                first, end = planes.spans[axis, files[axis], 0], planes.spans[axis, files[axis], 1]
                planes.spans[axis, files[axis], 0] = min(first, at) if end else at
                planes.spans[axis, files[axis], 1] = max(end, at + 1)


@inline
def _depth(targets: Ints) -> int:
    """The most targets in one hex."""
    most = 1
    for n in range(len(targets)):
        most += n >= most and targets[n, arrays.ADDRESS] == targets[n - most, arrays.ADDRESS]
    return most


@kernel
def lay_out(sight: tuple[Any, ...], frame: tuple[int, ...], targets: Ints) -> tuple[Any, ...]:
    """The `ViewPlanes` of some sorted targets in the window `frame`, as a plain tuple."""
    voxels, rules, window = Voxels(*sight[0]), Settings(*sight[1]), Window(*frame)
    points = (
        min(count_features(voxels, window)[0], most_points(rules)) if most_points(rules) > 2 else 0
    )
    count = POINTS + max(points, 2)
    terrain = TerrainPlanes(
        window,
        np.empty((count, window.size), np.int8),
        np.empty((POINTS + 1, BOUND_COLUMNS), np.int64),
        np.empty(window.size, np.int32),
    )
    fill_terrain(voxels, rules, terrain)
    _pack(terrain)

    slanting, pitches = window.rows + window.columns // 2 + 3, np.empty(AXES, np.int64)
    pitches[0] = window.rows + 3
    pitches[1] = pitches[2] = min(window.columns, 2 * window.rows + 4) + 2
    files = max(window.columns, slanting)
    size = max(window.columns * pitches[0], slanting * pitches[1]) + files
    size, depth = ((size + 2 * _PAD) // WIDTH + 2) * WIDTH, _depth(targets)
    planes = ViewPlanes(
        occurs(terrain, FLOORS) or occurs(terrain, STRUCTURE),
        pitches,
        np.empty((AXES, count, size), np.int8),
        np.empty((AXES, depth, UNIT_PLANES, size), np.int8),
        np.empty((AXES, depth, size), np.int32),
        np.zeros((AXES, files, 2), np.int32),
    )
    for at in range(0, planes.tops.size, WIDTH):
        store(planes.tops, at, -128)
    for at in range(0, planes.units.size, WIDTH):
        store(planes.units, at, -1)
    _lay_tops(terrain, planes)
    for axis in range(AXES):
        _look_ahead(planes.tops[axis])
    _stand(window, targets, planes)
    _span_files(window, planes)
    return planes[:]
