"""What a sweep reads, and the batches of pairs that it works in."""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import extents as e
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Longs, Settings, Voxels
from arenalos._hex.sight.kernel.extents import Extent, measure_units
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.sweep import layers as u
from arenalos._hex.sight.kernel.sweep import planes as p
from arenalos._hex.sight.kernel.sweep import segments as s
from arenalos._hex.sight.kernel.sweep.layers import Layers, Stack, layer_plane
from arenalos._hex.sight.kernel.sweep.planes import Terrain, Tops, lowest, top
from arenalos._hex.sight.kernel.sweep.plans import LinePlans
from arenalos._hex.sight.kernel.sweep.segments import Segments
from arenalos._hex.sight.kernel.sweep.shapes import LENGTH
from arenalos._hex.sight.kernel.window import Window, count_features, window_around
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, Lanes, load, minimum, narrow, store

# The number of a stack has these bits: it holds second halves of hexes; wading units, as a sweep
# under water finds them; targets that are not also the attackers.
SECOND, WADING, TARGETS, STACKS = 1, 2, 4, 8

# Columns of Batch.vectors: the address of the first near hex; where the near units' layer has it,
# and the far units' has theirs; those layers, unless both are the lowest; and a bit for each line
# with sight that meets industry, fields or structure.
AT, NEAR, FAR, NEAR_LAYER, FAR_LAYER, MEETS_RARE, VECTOR_COLUMNS = range(7)

_EXTENT_FIELDS = len(Extent._fields)
_window_around = inline(window_around)


class Scene(NamedTuple):
    """The near units are never east of the far ones."""

    voxels: Voxels
    terrain: Terrain
    segments: Segments
    rules: Settings
    layers: Layers
    near: Stack
    far: Stack
    plans: LinePlans
    sifts: bool  # whether to ask if a line that passes structure meets it


class Line(NamedTuple):
    """One version of an offset's line."""

    slot: int  # of its plan
    other_side: int  # the same, unless it is divided
    side: int
    across: int
    step: int  # to the far hex
    near_turn: int  # as in its head, each times the size of a plane
    far_turn: int


class Batch(NamedTuple):
    """Some vectors of 32 pairs, all with one line."""

    line: Line
    first: int  # its near addresses are from here
    end: int
    total: int
    vectors: Ints  # [n, column]
    cells: Bytes  # [n * lane], and then room for two vectors
    higher_eyes: Tops  # room for those of one vector


@inline
def both(scene: Scene, batch: Batch, plane: int, n: int) -> tuple[Lanes, Lanes]:
    """One plane of a vector's near units and of its far ones."""
    near = layer_plane(scene.layers, plane, batch.vectors[n, NEAR])
    return near, layer_plane(scene.layers, plane, batch.vectors[n, FAR])


@inline
def toward(scene: Scene, batch: Batch, planes: int, n: int) -> tuple[Lanes, Lanes]:
    """The same, of `planes` that go by direction: each unit's toward the other."""
    near = layer_plane(scene.layers, planes, batch.vectors[n, NEAR] + batch.line.near_turn)
    return near, layer_plane(scene.layers, planes, batch.vectors[n, FAR] + batch.line.far_turn)


@inline
def in_right_column(scene: Scene, line: Line, at: int) -> Lanes:
    """A step off a column's end lands in the wrong one."""
    columns = top(scene.terrain, p.COLUMN, at), top(scene.terrain, p.COLUMN, at + line.step)
    return columns[1] - columns[0] == line.across


@inline
def present(scene: Scene, batch: Batch, n: int) -> Lanes:
    """In bytes, the lanes that have a pair."""
    units = minimum(*both(scene, batch, u.EYE, n)) > lowest(scene.terrain.tops)
    return narrow(units & in_right_column(scene, batch.line, batch.vectors[n, AT]))


@inline
def cells_at(batch: Batch, n: int) -> Lanes:
    return load(batch.cells, n * WIDTH)


@inline
def set_cells(batch: Batch, n: int, cells: Lanes) -> None:
    store(batch.cells, n * WIDTH, cells)


@inline
def stack_of(stacks: Longs, number: int) -> Stack:
    row = stacks[number]
    extent = Extent(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8])
    return Stack(extent, row[_EXTENT_FIELDS], row[_EXTENT_FIELDS + 1])


@inline
def _measure_stacks(
    sides: tuple[Ints, Ints], kinds: tuple[int, int], under_water: int, stacks: Longs
) -> tuple[Window, int, int]:
    """Returns the window round all the stacks, and how many planes and rows they need."""
    planes = rows = 0
    window = Window(0, 0, 0, 0, 0, 0, 0, 0, 0)
    for number in range(STACKS):
        side, wanted = number // TARGETS, 0 if number & WADING else e.DRY | e.WADING
        if under_water:
            wanted = e.WADING if number & WADING else e.SUBMERGED
        wanted = wanted << e.SECOND_HALF * (number & SECOND) & kinds[side]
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
        datum = max(extent.highest_eye, so_far.highest_eye) - p.HIGHEST_EYE
        window = _window_around(extent, so_far, datum, under_water)
        planes += u.STACK_PLANES + extent.depth * u.LAYER_PLANES
        rows += u.INDEX + extent.depth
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
        kinds: Those of each side. The second is 0 if the targets are the attackers.
        shapes: Those that segments may have, and their numbers by their codes.
        lanes: Any array of the type that levels are to have.
    """
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    stacks = np.empty((STACKS, _EXTENT_FIELDS + 2), np.int64)
    window, planes, rows = _measure_stacks(sides, kinds, under_water, stacks)
    size, most = window.size, min(count_features(voxels, window)[0], most_points(rules))
    terrain = (
        np.empty((p.POINTS + max(most, 2), size), lanes.dtype),
        np.empty((p.POINTS + 1, p.BOUND_COLUMNS), np.int64),
        np.empty((p.HEX_ROWS, size), np.int32),
    )
    p.fill_terrain(voxels, rules, Terrain(window, *terrain))

    ranks = np.zeros(max(window.highest_eye - lowest_eye, 0) + 2, np.int32)
    packs = s.rank_levels(window, sides, ranks) and s.can_pack(
        rules, Terrain(window, *terrain), ranks
    )
    count, tops = s.measure_segments(rules, Terrain(window, *terrain), shapes[0], packs)
    segments = (
        shapes[0][max(count - 1, 0), LENGTH] + 0,
        shapes[0],
        shapes[1],
        np.empty((2, count * packs, size), np.int8),
        np.empty((tops, count * (not packs), size), lanes.dtype),
    )
    s.fill_segments(rules, Terrain(window, *terrain), ranks, Segments(*segments))

    layers = np.empty((planes, size), lanes.dtype), np.empty((rows, size), np.int32)
    for number in range(STACKS):
        if stacks[number, 0]:
            units, stack = sides[number // TARGETS], stack_of(stacks, number)
            u.fill_layers(voxels, Terrain(window, *terrain), ranks, units, Layers(*layers), stack)
    return window[:], terrain, segments, layers, stacks
