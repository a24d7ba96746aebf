"""The sweep's main loop: every two stacks, every count of columns, every tile, every offset."""

from typing import Any

import numpy as np

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints, Longs, Settings
from arenalos._hex.sight.kernel.line import LINE_COLUMNS, is_divided, longest_line
from arenalos._hex.sight.kernel.sweep.emit import Block, emit, fetch
from arenalos._hex.sight.kernel.sweep.layers import Layers, column_span
from arenalos._hex.sight.kernel.sweep.planes import TerrainPlanes, Tops
from arenalos._hex.sight.kernel.sweep.plans import (
    DOWN,
    FAR_TURN,
    HEAD_ROWS,
    NEAR_TURN,
    SIDE,
    SLOPE_COLUMNS,
    LinePlans,
    plan_slopes,
    step_lines,
)
from arenalos._hex.sight.kernel.sweep.scene import (
    SECOND,
    STACKS,
    TARGETS,
    VECTOR_COLUMNS,
    WADING,
    OffsetLine,
    SweepScene,
    prepare,
    stack_of,
)
from arenalos._hex.sight.kernel.sweep.segments import SegmentPlanes
from arenalos._hex.sight.kernel.sweep.tiles import OUTWARD, RETURN, Tile, TileBuffers, sweep_line
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import WIDTH, store
from arenalos._jit.transpose import HALF_WIDTH

_DIVIDED = 3  # of the offsets that go equally far across, at most three run along hexsides
_TILE_BYTES = 60_000  # the size of a tile's buffer, for each of the two ways
_MARGIN = HALF_WIDTH  # rows of the buffer before each way's offsets, and after the last
_LAYERS_A_BATCH = 32
_CACHED = 1 << 20  # a matrix of up to so many cells stays in the cache, and is not fetched ahead


@inline
def _other_side(across: int, down: int, slot: int, offsets: int) -> int:
    """The slot for the second side of an offset's line, or its own. `down` counts half hexes."""
    return offsets + 1 + (down > 0) - (down < 0) if is_divided(3 * across, down) else slot


@noinline
def _plan(scene: SweepScene, across: int, first_down: int, offsets: int) -> None:
    """Plan the lines that go `across` columns, and from `first_down` half hexes down."""
    terrain, rules, plans, slots = scene.terrain, scene.rules, scene.plans, offsets + _DIVIDED
    for first in range(0, slots, WIDTH):  # a slot that is left over gets the shortest line
        store(plans.heads[DOWN], first, across & 1)
        store(plans.heads[SIDE], first, 0)
    for slot in range(offsets):
        down = first_down + 2 * slot
        other_side = _other_side(across, down, slot, offsets)
        plans.heads[DOWN, slot] = plans.heads[DOWN, other_side] = down
        if other_side != slot:
            plans.heads[SIDE, slot], plans.heads[SIDE, other_side] = 1, 2
    for first in range(0, slots, WIDTH):
        step_lines(plans, scene.segments, terrain.window, across, first)
    for slot in range(slots if rules.test != arrays.ADJACENT or rules.dead_zones else 0):
        image = -first_down - slot  # the slot of the offset that goes as far the other way
        plan_slopes(terrain, rules, plans, slot, across, image if image < slot < offsets else -1)


@noinline
def _sweep_tile(
    scene: SweepScene, tile: Tile, first_down: int, offsets: int, scratch: TileBuffers, cells: Cells
) -> int:
    """Judge every offset for one tile, and write its cells. Returns 0 if none is unresolved."""
    window, heads, pitch = scene.terrain.window, scene.plans.heads, scratch.buffer.shape[1]
    first_step, unresolved = (tile.across * window.pitch + first_down) >> 1, 0
    far_start = column_span(window, scene.far, tile.west + tile.across)[0]
    columns, buffer = tile.end - tile.west, scratch.buffer
    near, far, across, last_step = scene.near, scene.far, tile.across, first_step + offsets - 1
    origin = (_MARGIN - first_step) * pitch - tile.start
    outward = Block(near, far, tile.west, columns, across, origin, first_step, last_step)
    origin = (2 * _MARGIN + offsets + last_step) * pitch - far_start
    back = Block(far, near, tile.west + across, columns, -across, origin, -last_step, -first_step)
    fetched, share = (
        0,
        -(-columns * window.rows // offsets) * (tile.buffered and cells.size > _CACHED),
    )
    for slot in range(offsets):
        step, other_side = (
            first_step + slot,
            _other_side(tile.across, first_down + 2 * slot, slot, offsets),
        )
        for side in range(1 + (other_side != slot) if step else 0):
            own, other = (other_side, slot) if side else (slot, other_side)
            turns = heads[NEAR_TURN, own] * window.size, heads[FAR_TURN, own] * window.size
            line = OffsetLine(own, other, side, tile.across, step, *turns)
            places = outward.origin + step * pitch, back.origin - step * pitch + step
            unresolved |= sweep_line(scene, tile, line, places, scratch, cells)
        for way in range(2 if share else 0):
            if tile.ways & 1 << way:
                fetch(window, scene.layers, back if way else outward, fetched, share, cells)
        fetched += share
    for way in range(2 * tile.buffered):
        if tile.ways & 1 << way:
            emit(window, scene.layers, back if way else outward, buffer, scratch.by_row, cells)
    return unresolved


@inline
def _sweep_across(
    scene: SweepScene,
    across: int,
    ways: int,
    dense: int,
    thin: bool,
    scratch: TileBuffers,
    cells: Cells,
) -> int:
    """Sweep every offset that is `across` columns long. Returns 0 if no cell is unresolved."""
    near, far, window = scene.near.extent, scene.far.extent, scene.terrain.window
    west, end = max(near.west, far.west - across), min(near.east, far.east - across) + 1
    up_most, down_most = (
        2 * (near.south - far.north) + (across & 1),
        2 * (far.south - near.north) + 1,
    )
    in_range = 2 * scene.rules.sight_range - across  # in half hexes, up or down
    down, unresolved = -min(up_most, in_range), 0
    offsets = (min(down_most, in_range) - down) // 2 + 1
    if not ways or west >= end or offsets <= 0:
        return 0
    for margin in range(3 if in_range < max(up_most, down_most) else 0):
        first = margin * (_MARGIN + offsets) * scratch.buffer.shape[1]
        for place in range(first, first + _MARGIN * scratch.buffer.shape[1], WIDTH):
            store(scratch.buffer, place, 0)
    _plan(scene, across, down, offsets)
    wide = 2 * (scratch.buffer.shape[1] - 2 * WIDTH) // window.pitch
    for column in range(west, end, wide):
        final = min(column + wide, end) - 1
        start = column_span(window, scene.near, column)[0]
        stop = column_span(window, scene.near, final)[1]
        tile = Tile(across, ways, dense, dense * (not thin), column, final + 1, start, stop)
        unresolved |= _sweep_tile(scene, tile, down, offsets, scratch, cells)
    return unresolved


@inline
def _ways(near: int, far: int, mirrored: bool) -> int:
    """Whether the matrix has the OUTWARD cells of two stacks' pairs, the RETURN cells, or both.

    Two wading units see each other above the water, so the sweep under it leaves them out.
    """
    if near & far & WADING:
        return 0
    if mirrored:
        return OUTWARD | RETURN
    return 0 if not (near ^ far) & TARGETS else RETURN if near & TARGETS else OUTWARD


@inline
def _sweep_stacks(
    whole: SweepScene,
    stacks: Longs,
    mirrored: bool,
    thin: bool,
    first: int,
    end: int,
    scratch: TileBuffers,
    cells: Cells,
) -> int:
    """The loop of `sweep`, over every two stacks. In a helper, a scene counts no references."""
    (terrain, segments, rules, layers, _, _, plans), unresolved = whole, 0
    for pair in range(STACKS * STACKS):
        near, far = pair // STACKS, pair % STACKS
        ways = _ways(near, far, mirrored) if stacks[near, 0] and stacks[far, 0] else 0
        dense = int(not (terrain.window.under_water or (near | far) & SECOND))
        for across in range(first, end if ways else first):
            both = stack_of(stacks, near), stack_of(stacks, far)
            scene = SweepScene(terrain, segments, rules, layers, both[0], both[1], plans)
            # In one column, the lines that head north and those that head south are both outward.
            own_ways = ways if across else ways & OUTWARD
            unresolved |= _sweep_across(scene, across, own_ways, dense, thin, scratch, cells)
    return unresolved


@kernel
def sweep(
    prepared: tuple[Any, ...],
    settings: tuple[int, ...],
    mirrored: bool,
    thin: bool,
    first: int,
    end: int,
    cells: Cells,
) -> bool:
    """Answer for the pairs of different hexes from `first` up to `end` columns apart.

    Pairs that are out of range may be left alone, and if the map is `thin`, so may all that have no
    sight. Returns whether it left any unresolved.
    """
    window, rules, stacks = Window(*prepared[0]), Settings(*settings), prepared[4]
    terrain, segments = TerrainPlanes(window, *prepared[1]), SegmentPlanes(*prepared[2])
    layers = Layers(*prepared[3])
    reach = rules.sight_range + 1
    offsets = 2 * min(window.rows, reach)
    longest = longest_line(min(window.columns, reach), min(window.rows, reach))
    slots = (offsets + _DIVIDED + WIDTH - 1) // WIDTH * WIDTH
    sloping = rules.test != arrays.ADJACENT or rules.dead_zones
    plans = LinePlans(
        np.empty((HEAD_ROWS, slots), np.int16),
        np.empty((longest, slots), np.int32),
        np.empty((longest, slots), np.int32),
        np.empty((longest, WIDTH), np.int16),
        np.empty((slots, longest * sloping, SLOPE_COLUMNS), np.int32),
        np.empty((longest, LINE_COLUMNS), np.int32),
    )
    # An odd count of cache lines in a row spreads a column of the buffer over all the cache's sets.
    addresses = max(min(_TILE_BYTES // offsets, window.size), window.pitch + 1) + 2 * WIDTH
    addresses = ((addresses + 63) // 64 | 1) * 64
    vectors = 2 * (addresses // WIDTH + 1) + len(layers.numbers) + _LAYERS_A_BATCH
    scratch = TileBuffers(
        np.empty((2 * offsets + 3 * _MARGIN + WIDTH, addresses), np.int8),
        np.empty((HALF_WIDTH, (window.rows // WIDTH + 2) * WIDTH), np.int8),
        np.empty((vectors, VECTOR_COLUMNS), np.int32),
        np.empty((vectors + 2) * WIDTH, np.int8),
    )
    any_stack = stack_of(stacks, 0)
    scene = SweepScene(terrain, segments, rules, layers, any_stack, any_stack, plans)
    return _sweep_stacks(scene, stacks, mirrored, thin, first, end, scratch, cells) != 0


@kernel
def sweep_at_once(
    sight: tuple[Any, ...],
    sides: tuple[Ints, Ints],
    kinds: tuple[int, int],
    lowest_eye: int,
    waters: int,
    shapes: tuple[Ints, Ints],
    lanes: Tops,
    mirrored: bool,
    thin: bool,
    first: int,
    end: int,
    cells: Cells,
) -> bool:
    """`prepare` and `sweep`, under the water if `waters` is 2, and then above it.

    Handing the planes to Python and back would take a fifth of a small board's time.
    """
    left = False
    for under_water in range(waters - 1, -1, -1):
        prepared = prepare(sight, sides, kinds, lowest_eye, under_water, shapes, lanes)
        left |= sweep(prepared, sight[1], mirrored, thin, first, end, cells)
    return left
