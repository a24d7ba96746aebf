"""The view kernel's set-up: a window's tops and targets, laid out along each of the three axes.

A hex has three coordinates, one for each axis. Each numbers the straight runs of hexes, or
*files*, that run along that axis: the columns, the files that head south-east, and those that head
north-east. The next axis's coordinate gives a hex's place in its file. In each layout a file is
consecutive, and the next file is one *pitch* further on.

Most hexes are packed into one byte, as `packed.py` shows, with their tops counted from 2 levels
under the datum. Only what is not packed stays in the other planes, and RARE has the highest of it.
Most lines pass under none of that, and so need none of those planes.
"""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import arrays, extents
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Settings, Voxels, address_of
from arenalos._hex.sight.kernel.packed import MOST_POINTS, ONE_LEVEL, packed_kinds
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
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, lane_bits, load, maximum, minimum, splat, store, where

AXES = 3
TOP_LEVEL = 126  # eyes are from 0 to this, counted from the datum
PACKED_TOP_LEVEL = 28  # hexes are packed if no eye is over this
PACKED = COLUMN  # that plane of `sweep/planes.py` has no use here
_PAD = 2 * WIDTH  # addresses at each end, besides a file, which the lanes off the map read

# Planes of a layer of `ViewPlanes.units`. Where EYE is negative there is no unit.
EYE, STATE, UNIT_PLANES = range(3)
UNDER_ANOTHER = 64  # in STATE: the next layer has a unit in this hex too
# Rows of `ViewPlanes.spans`: the addresses between which a file is in the window; those between
# which it has anything in the RARE plane; and the highest top there.
FIRST, END, FIRST_RARE, END_RARE, RARE_TOP, _SPAN_ROWS = range(6)


class ViewPlanes(NamedTuple):
    """The three layouts, whose addresses follow one another.

    A hex's first target is in layer 0, its next in layer 1, and so on.
    """

    has_structure: bool
    size: int  # the addresses in one layout
    pitches: tuple[int, int, int]  # by axis
    tops: Bytes  # [plane of `sweep/planes.py`, address]
    units: Bytes  # [layer, plane, address]
    indices: Ints  # [layer, address]: each unit's row among the targets
    spans: Ints  # [axis, row, file]


@inline
def coordinates(window: Window, column: int, row: int) -> tuple[int, int, int]:
    """The file on each axis of a hex of the window, from 0. Its row may be -1 or `window.rows`."""
    lean = window.columns // 2 + 1
    return column, row - (column >> 1) + lean, window.rows + lean - row - (column + 1 >> 1)


@inline
def _addresses(window: Window, planes: ViewPlanes, column: int, row: int) -> tuple[int, int, int]:
    """A hex's address in each layout."""
    (a, b, c), pitches = coordinates(window, column, row), planes.pitches
    return (
        _PAD + (a + 1) * pitches[0] + b,
        _PAD + (b + 1) * pitches[1] + c + planes.size,
        _PAD + (c + 1) * pitches[2] + a + 2 * planes.size,
    )


@inline
def file_and_address(
    window: Window, planes: ViewPlanes, axis: int, column: int, row: int
) -> tuple[int, int]:
    """Where one axis's layout has a hex of the window."""
    return coordinates(window, column, row)[axis], _addresses(window, planes, column, row)[axis]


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
        kind = where(fits & ~(first > MOST_POINTS), packed_kinds(first, second), -1)
        store(tops, PACKED * size + at, (level + 2) * ONE_LEVEL + maximum(kind, 0) & packs)
        for plane in range(POINTS, len(tops)):
            store(tops, plane * size + at, where(kind, top(terrain, plane, at), -128))
        store(tops, BLOCKS * size + at, where(packs, -128, blocks))
        rest = maximum(top(terrain, BLOCKS, at), top(terrain, POINTS, at))
        store(tops, RARE * size + at, maximum(top(terrain, RARE, at), rest))


@inline
def _lay_tops(terrain: TerrainPlanes, planes: ViewPlanes) -> None:
    """Copy into each layout, which starts with none, the tops that a line can be under or at."""
    window, down, up = terrain.window, planes.pitches[1] - 1, planes.pitches[2]
    for plane in range(len(terrain.tops)):
        own, tops = terrain.tops[plane], planes.tops[plane]
        for column in range(window.columns):
            start, at = address_of(column, -1, window.pitch), _addresses(window, planes, column, -1)
            for first in range(0, window.rows + 2, WIDTH):
                lanes = lane_bits(load(own, start + first) > -1) | -(plane == PACKED)
                lanes &= (1 << min(window.rows + 2 - first, WIDTH)) - 1
                while lanes:
                    n, lanes = first + trailing_zeros(lanes), lanes & lanes - 1
                    tops[at[0] + n] = tops[at[1] + n * down] = tops[at[2] - n * up] = own[start + n]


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
        for at in _addresses(window, planes, column, row):
            planes.units[layer, EYE, at], planes.units[layer, STATE, at] = eye, state
            planes.indices[layer, at] = n
            if layer:
                planes.units[layer - 1, STATE, at] |= UNDER_ANOTHER


@inline
def _span(window: Window, planes: ViewPlanes, column: int, row: int, first: int, top: int) -> None:
    """Widen one span of each of a hex's files to hold it: the one in `first` and the next row."""
    spans, files = planes.spans, coordinates(window, column, row)
    for axis, at in enumerate(_addresses(window, planes, column, row)):
        file = files[axis]
        start, end = spans[axis, first, file], spans[axis, first + 1, file]
        spans[axis, first, file] = min(start, at) if end else at
        spans[axis, first + 1, file] = max(end, at + 1)
        spans[axis, RARE_TOP, file] = max(spans[axis, RARE_TOP, file], top)


@inline
def _span_files(terrain: TerrainPlanes, planes: ViewPlanes) -> None:
    """Fill the `spans`. Every file starts and ends on the window's border."""
    window = terrain.window
    for column in range(window.columns):
        inside, start = 0 < column < window.columns - 1, address_of(column, 0, window.pitch)
        for row in range(0, window.rows, max(window.rows - 1, 1) if inside else 1):
            _span(window, planes, column, row, FIRST, 0)
        for row in range(-1, window.rows + 1):
            if terrain.tops[RARE, start + row] > 0:
                _span(window, planes, column, row, FIRST_RARE, terrain.tops[RARE, start + row])


@kernel
def lay_out(
    sight: tuple[Any, ...], frame: tuple[int, ...], targets: Ints, depth: int
) -> tuple[Any, ...]:
    """The `ViewPlanes` of some sorted targets in the window `frame`, as a plain tuple.

    No hex has more than `depth` of them.
    """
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

    slanting, slanted = (
        window.rows + window.columns // 2 + 3,
        min(window.columns, 2 * window.rows + 4) + 2,
    )
    pitches = window.rows + 3, slanted, slanted
    files = max(window.columns, slanting)
    size = max((window.columns + 2) * pitches[0], (slanting + 2) * pitches[1]) + files
    size = ((size + 2 * _PAD) // WIDTH + 2) * WIDTH
    planes = ViewPlanes(
        occurs(terrain, FLOORS) or occurs(terrain, STRUCTURE),
        size,
        pitches,
        np.empty((count, AXES * size), np.int8),
        np.empty((depth, UNIT_PLANES, AXES * size), np.int8),
        np.empty((depth, AXES * size), np.int32),
        np.zeros((AXES, _SPAN_ROWS, files), np.int32),
    )
    for at in range(0, planes.tops.size, WIDTH):
        store(planes.tops, at, -128)
    for at in range(0, planes.units.size, WIDTH):
        store(planes.units, at, -1)
    _lay_tops(terrain, planes)
    _stand(window, targets, planes)
    _span_files(terrain, planes)
    return planes[:]
