"""What a sweep reads, and the batches of pairs that it works in."""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import extents
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Longs, Settings, Voxels
from arenalos._hex.sight.kernel.extents import Extent, measure_units
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.sweep.layers import (
    EYE,
    INDEX,
    LAYER_PLANES,
    STACK_PLANES,
    Layers,
    Stack,
    fill_layers,
    layer_plane,
)
from arenalos._hex.sight.kernel.sweep.planes import (
    BOUND_COLUMNS,
    COLUMN,
    HIGHEST_EYE,
    POINTS,
    TerrainPlanes,
    Tops,
    fill_terrain,
    lowest,
    top,
)
from arenalos._hex.sight.kernel.sweep.plans import ACROSS, DOWN, FAR_TURN, NEAR_TURN, LinePlans
from arenalos._hex.sight.kernel.sweep.segments import (
    SegmentPlanes,
    can_pack,
    fill_segments,
    measure_segments,
    rank_levels,
)
from arenalos._hex.sight.kernel.sweep.shapes import LENGTH
from arenalos._hex.sight.kernel.window import Window, count_features, window_around
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, Lanes, load, minimum, narrow, store

# The bits of a stack's number. SECOND: it holds the east and south halves of split hexes. WADING:
# it holds the wading units, in a sweep under water. TARGETS: it holds targets that are not
# attackers.
SECOND, WADING, TARGETS, STACKS = 1, 2, 4, 8

# Columns of PairBatch.vectors:
#   AT           the address of the first lane's near hex
#   SLOT         the slot of its line's plan
#   APART        the step from a near hex to its far one
#   NEAR, FAR    where the layers of the near and the far units have that lane: see `layer_plane`
#   NEAR_TOWARD  NEAR for the planes that go by direction, toward the far units. FAR_TOWARD likewise
#   NEAR_LAYER   the near units' layer, and FAR_LAYER the far ones'. Not set for the lowest layers
#   MEETS_RARE   a bit for each line with sight that meets industry, fields or structure
AT, SLOT, APART, NEAR, FAR, NEAR_TOWARD, FAR_TOWARD = range(7)
NEAR_LAYER, FAR_LAYER, MEETS_RARE, VECTOR_COLUMNS = range(7, 11)

_EXTENT_FIELDS = len(Extent._fields)


class SweepScene(NamedTuple):
    """All that is read in sweeping two stacks. The near units are never east of the far ones."""

    terrain: TerrainPlanes
    segments: SegmentPlanes
    rules: Settings
    layers: Layers
    near: Stack
    far: Stack
    plans: LinePlans


class OffsetLine(NamedTuple):
    """One side of an offset's line."""

    slot: int  # the slot of its plan
    step: int  # to the far hex
    near_turn: int  # its NEAR_TURN, times the size of a plane
    far_turn: int


class PairBatch(NamedTuple):
    """Some vectors of 32 pairs that go equally far across. Those of one vector share a line."""

    across: int
    first: int  # the units' addresses are from `first` up to `end`, give or take a column
    end: int
    total: int  # the count of vectors
    vectors: Ints  # [n, column]
    cells: Bytes  # [n * lane], and then room for two vectors


@inline
def line_in(scene: SweepScene, slot: int) -> OffsetLine:
    """The line that is planned in a slot. If there is none, its step is 0."""
    heads, window = scene.plans.heads, scene.terrain.window
    step = (heads[ACROSS, slot] * window.pitch + heads[DOWN, slot]) >> 1
    turns = heads[NEAR_TURN, slot] * window.size, heads[FAR_TURN, slot] * window.size
    return OffsetLine(slot, step, *turns)


@inline
def set_vector(vectors: Ints, n: int, line: OffsetLine, at: int, near: int, far: int) -> None:
    """Make vector `n` the pairs on a line from the address `at` on, between two layers.

    `near` and `far` are the `layer_start` of each.
    """
    near, far = near + at, far + line.step + at
    vectors[n, AT], vectors[n, SLOT], vectors[n, APART] = at, line.slot, line.step
    vectors[n, NEAR], vectors[n, NEAR_TOWARD] = near, near + line.near_turn
    vectors[n, FAR], vectors[n, FAR_TOWARD] = far, far + line.far_turn


@inline
def both(scene: SweepScene, batch: PairBatch, plane: int, n: int) -> tuple[Lanes, Lanes]:
    """One plane of vector `n`'s near units, and the same plane of its far units."""
    near = layer_plane(scene.layers, plane, batch.vectors[n, NEAR])
    return near, layer_plane(scene.layers, plane, batch.vectors[n, FAR])


@inline
def toward(scene: SweepScene, batch: PairBatch, planes: int, n: int) -> tuple[Lanes, Lanes]:
    """`both`, for planes that go by direction: each unit's plane toward the other unit."""
    near = layer_plane(scene.layers, planes, batch.vectors[n, NEAR_TOWARD])
    return near, layer_plane(scene.layers, planes, batch.vectors[n, FAR_TOWARD])


@inline
def in_right_column(scene: SweepScene, across: int, at: int, step: int) -> Lanes:
    """The mask of the lanes whose step stays in the far column, and does not run off its end."""
    return top(scene.terrain, COLUMN, at + step) - top(scene.terrain, COLUMN, at) == across


@inline
def present(scene: SweepScene, batch: PairBatch, n: int) -> Lanes:
    """The mask, in bytes, of the lanes of vector `n` that have a unit at both ends."""
    units = minimum(*both(scene, batch, EYE, n)) > lowest(scene.terrain.tops)
    at, step = batch.vectors[n, AT], batch.vectors[n, APART]
    return narrow(units & in_right_column(scene, batch.across, at, step))


@inline
def cells_at(batch: PairBatch, n: int) -> Lanes:
    return load(batch.cells, n * WIDTH)


@inline
def set_cells(batch: PairBatch, n: int, cells: Lanes) -> None:
    store(batch.cells, n * WIDTH, cells)


@inline
def stack_of(stacks: Longs, number: int) -> Stack:
    """The stack with a number, from the table that `_measure_stacks` fills."""
    row = stacks[number]
    extent = Extent(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8])
    return Stack(extent, row[_EXTENT_FIELDS], row[_EXTENT_FIELDS + 1])


@inline
def _measure_stacks(
    sides: tuple[Ints, Ints], kinds: tuple[int, int], under_water: int, stacks: Longs
) -> tuple[Window, int, int]:
    """Fill a row of `stacks` for each: its `Extent`, its first plane and its first row.

    Returns the window round all the stacks, and how many planes and rows they need.
    """
    planes = rows = 0
    window = Window(0, 0, 0, 0, 0, 0, 0, 0, 0)
    for number in range(STACKS):
        side, wanted = number // TARGETS, 0 if number & WADING else extents.DRY | extents.WADING
        if under_water:
            wanted = extents.WADING if number & WADING else extents.SUBMERGED
        wanted = wanted << extents.SECOND_HALF * (number & SECOND) & kinds[side]
        stacks[number, 0] = 0
        if not wanted:
            continue
        found = measure_units(sides[side], wanted)
        for field, value in enumerate(found):
            stacks[number, field] = value
        stacks[number, _EXTENT_FIELDS], stacks[number, _EXTENT_FIELDS + 1] = planes, rows
        extent = so_far = Extent(*found)
        if planes:
            east, south = window.west + window.columns - 1, window.north + window.rows - 1
            so_far = Extent(0, 0, window.west, east, window.north, south, 0, 0, window.highest_eye)
        datum = max(extent.highest_eye, so_far.highest_eye) - HIGHEST_EYE
        window = window_around(extent, so_far, datum, under_water)
        planes += STACK_PLANES + extent.depth * LAYER_PLANES
        rows += INDEX + extent.depth
    return window, planes, rows


@kernel
def prepare(
    sight: tuple[Any, ...],
    sides: tuple[Ints, Ints],
    kinds: tuple[int, int],
    lowest_eye: int,
    under_water: int,
    shapes: tuple[Ints, Ints],
    lanes: Tops,
) -> tuple[Any, ...]:
    """All that the threads of one sweep share, as plain tuples, which Numba passes quickly.

    Args:
        sight: The voxels and settings.
        sides: The attackers and the targets.
        kinds: The kinds of unit on each side. The second is 0 if both are the same units.
        shapes: From `shapes_up_to`.
        lanes: Any array of the type that levels are to have.
    """
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    stacks = np.empty((STACKS, _EXTENT_FIELDS + 2), np.int64)
    window, planes, rows = _measure_stacks(sides, kinds, under_water, stacks)
    size, most = window.size, min(count_features(voxels, window)[0], most_points(rules))
    terrain = (
        np.empty((POINTS + max(most, 2), size), lanes.dtype),
        np.empty((POINTS + 1, BOUND_COLUMNS), np.int64),
        np.empty(size, np.int32),
    )
    fill_terrain(voxels, rules, TerrainPlanes(window, *terrain))

    ranks = np.zeros(max(window.highest_eye - lowest_eye, 0) + 2, np.int32)
    packs = rank_levels(rules, TerrainPlanes(window, *terrain), sides, ranks)
    packs = packs and can_pack(rules, TerrainPlanes(window, *terrain), ranks)
    count, tops = measure_segments(rules, TerrainPlanes(window, *terrain), shapes[0], packs)
    segments = (
        shapes[0][max(count - 1, 0), LENGTH] + 0,
        shapes[0],
        shapes[1],
        np.empty((2, count * packs, size), np.int8),
        np.empty((tops, count * (not packs), size), lanes.dtype),
    )
    fill_segments(rules, TerrainPlanes(window, *terrain), ranks, SegmentPlanes(*segments))

    layers = np.empty((planes, size), lanes.dtype), np.empty((rows, size), np.int32)
    for number in range(STACKS):
        if stacks[number, 0]:
            units, stack = sides[number // TARGETS], stack_of(stacks, number)
            fill_layers(
                voxels, TerrainPlanes(window, *terrain), ranks, units, Layers(*layers), stack
            )
    return window[:], terrain, segments, layers, stacks
