"""The sweep's main loop: every two stacks, every count of columns, every tile, every offset."""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints, Longs, Settings
from arenalos._hex.sight.kernel.line import LINE_COLUMNS, is_divided, longest_line
from arenalos._hex.sight.kernel.sweep.emit import Block, emit
from arenalos._hex.sight.kernel.sweep.layers import Layers, column_span
from arenalos._hex.sight.kernel.sweep.planes import TerrainPlanes, Tops
from arenalos._hex.sight.kernel.sweep.plans import (
    ACROSS,
    DOWN,
    HEAD_ROWS,
    OTHER,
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
    SweepScene,
    prepare,
    stack_of,
)
from arenalos._hex.sight.kernel.sweep.segments import SegmentPlanes
from arenalos._hex.sight.kernel.sweep.settle import settle
from arenalos._hex.sight.kernel.sweep.slope import plan_rises
from arenalos._hex.sight.kernel.sweep.tiles import (
    BATCH,
    OUTWARD,
    RETURN,
    Tile,
    TileBuffers,
    list_lowest,
)
from arenalos._hex.sight.kernel.sweep.upper import has_upper, sweep_upper
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import WIDTH, in_whole_vectors, store
from arenalos._jit.transpose import HALF_WIDTH

_DIVIDED = 3  # of the offsets that go equally far across, at most three run along hexsides
_TILE_BYTES = 60_000  # the size of a tile's buffer, for each of the two ways
_MARGIN = HALF_WIDTH  # rows of the buffer before each way's offsets, and after the last


class _Offsets(NamedTuple):
    """The offsets that go equally far across, each one hex further down than the one before."""

    first_down: int  # in half hexes
    total: int
    first_slot: int
    is_cut_short: bool  # by the range


@inline
def _offsets(scene: SweepScene, across: int, first_slot: int) -> _Offsets:
    """The offsets in range between the two stacks that are `across` columns long."""
    near, far = scene.near.extent, scene.far.extent
    up, down = 2 * (near.south - far.north) + (across & 1), 2 * (far.south - near.north) + 1
    in_range = 2 * scene.rules.sight_range - across
    total = (min(down, in_range) + min(up, in_range)) // 2 + 1
    return _Offsets(-min(up, in_range), max(total, 0), first_slot, in_range < max(up, down))


@noinline
def _plan(scene: SweepScene, first: int, end: int, stride: int) -> None:
    """Plan the lines that go from `first` up to `end` columns across, `stride` slots apart."""
    terrain, rules, plans, heads, slots = (
        scene.terrain,
        scene.rules,
        scene.plans,
        scene.plans.heads,
        0,
    )
    for at in range(0, (SIDE + 1) * heads.shape[1], WIDTH):  # a slot that is left over has no line
        store(heads, at, 0)
    for across in range(first, end):
        offsets = _offsets(scene, across, (across - first) * stride)
        for n in range(offsets.total):
            down, slot = offsets.first_down + 2 * n, offsets.first_slot + n
            spare = offsets.first_slot + offsets.total + 1 + (down > 0) - (down < 0)
            other = spare if is_divided(3 * across, down) else slot
            heads[ACROSS, slot] = heads[ACROSS, other] = across
            heads[DOWN, slot] = heads[DOWN, other] = down
            heads[OTHER, slot], heads[OTHER, other] = other, slot
            if other != slot:
                heads[SIDE, slot], heads[SIDE, other] = 1, 2
        slots = offsets.first_slot + offsets.total + _DIVIDED
    for at in range(0, slots, WIDTH):
        step_lines(plans, scene.segments, terrain.window, at)
    for slot in range(slots if rules.test != arrays.ADJACENT or rules.dead_zones else 0):
        image = slot - heads[DOWN, slot]  # where the offset that goes as far the other way may be
        mirrors = 0 <= image < slot and heads[ACROSS, image] == heads[ACROSS, slot]
        plan_slopes(
            terrain,
            rules,
            plans,
            slot,
            image if mirrors and heads[DOWN, image] == -heads[DOWN, slot] else -1,
        )
        if plans.rises.size:
            plan_rises(rules.test, plans, slot)


@noinline
def _sweep_tile(
    scene: SweepScene, tile: Tile, planned: _Offsets, scratch: TileBuffers, cells: Cells
) -> int:
    """Judge every offset for one tile, and write its cells. Returns 0 if none is unresolved."""
    window, near, far, across = scene.terrain.window, scene.near, scene.far, tile.across
    columns, offsets, last_step = tile.end - tile.west, planned.total, tile.reach
    first_step, spare = last_step + 1 - offsets, planned.first_slot + offsets
    outward = Block(near, far, tile.west, columns, across, tile.outward, first_step, last_step)
    back = Block(
        far, near, tile.west + across, columns, -across, tile.back, -last_step, -first_step
    )
    slots, unresolved = (planned.first_slot, spare, spare + _DIVIDED), 0
    for side in range(2 * tile.dense):
        slot = slots[side]
        while slot < slots[side + 1]:
            count, slot = list_lowest(scene, tile, slot, slots[side + 1], scratch.vectors)
            unresolved |= settle(scene, tile, count, side, True, scratch, cells)
    for way in range(2 * tile.buffered):
        if tile.ways & 1 << way:
            block = back if way else outward
            emit(window, scene.layers, block, scratch.buffer, scratch.by_row, cells)
    for side in range(2 * has_upper(scene, tile)):  # now that their rows are in the cache
        unresolved |= sweep_upper(scene, tile, slots[side], slots[side + 1], side, scratch, cells)
    return unresolved


@inline
def _sweep_across(
    scene: SweepScene,
    across: int,
    offsets: _Offsets,
    ways: int,
    dense: int,
    thin: bool,
    scratch: TileBuffers,
    cells: Cells,
) -> int:
    """Sweep the planned offsets that are `across` columns long. Returns 0 if none is unresolved."""
    near, far, window = scene.near.extent, scene.far.extent, scene.terrain.window
    west, end = max(near.west, far.west - across), min(near.east, far.east - across) + 1
    unresolved = 0
    if not ways or not offsets.total:
        return 0
    for margin in range(3 * offsets.is_cut_short):
        first = margin * (_MARGIN + offsets.total) * scratch.buffer.shape[1]
        for place in range(first, first + _MARGIN * scratch.buffer.shape[1], WIDTH):
            store(scratch.buffer, place, 0)
    pitch, first_step = scratch.buffer.shape[1], (across * window.pitch + offsets.first_down) >> 1
    wide, reach = 2 * (pitch - 2 * WIDTH) // window.pitch, first_step + offsets.total - 1
    for column in range(west, end, wide):
        final = min(column + wide, end) - 1
        start = column_span(window, scene.near, column)[0]
        stop = column_span(window, scene.near, final)[1]
        far_start = column_span(window, scene.far, column + across)[0]
        outward = (_MARGIN - first_step) * pitch - start
        back = (2 * _MARGIN + offsets.total + reach) * pitch - far_start
        buffered = dense * (not thin)
        tile = Tile(
            across, ways, dense, buffered, column, final + 1, start, stop, reach, outward, back
        )
        unresolved |= _sweep_tile(scene, tile, offsets, scratch, cells)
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
    stride = 2 * terrain.window.rows + _DIVIDED
    together = max(WIDTH // stride, 1)
    for pair in range(STACKS * STACKS):
        near, far = pair // STACKS, pair % STACKS
        ways = _ways(near, far, mirrored) if stacks[near, 0] and stacks[far, 0] else 0
        dense = int(not (terrain.window.under_water or (near | far) & SECOND))
        if not ways:
            continue
        one, other = stack_of(stacks, near), stack_of(stacks, far)
        scene = SweepScene(terrain, segments, rules, layers, one, other, plans)
        start = max(first, other.extent.west - one.extent.east)
        stop = min(end, other.extent.east - one.extent.west + 1)
        for across in range(start, stop):
            turn = (across - start) % together
            if not turn:
                _plan(scene, across, min(across + together, stop), stride)
            # In one column, the lines that head north and those that head south are both outward.
            offsets, own_ways = (
                _offsets(scene, across, turn * stride),
                ways if across else ways & OUTWARD,
            )
            unresolved |= _sweep_across(
                scene, across, offsets, own_ways, dense, thin, scratch, cells
            )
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
    slots = in_whole_vectors(offsets + _DIVIDED)
    sloping = rules.test != arrays.ADJACENT or rules.dead_zones
    rises = rules.test != arrays.ADJACENT and segments.packed.size > 0
    plans = LinePlans(
        np.empty((HEAD_ROWS, slots), np.int16),
        np.empty((longest, slots), np.int32),
        np.empty((longest, slots), np.int32),
        np.empty((longest, WIDTH), np.int32),
        np.empty((slots, longest * sloping, SLOPE_COLUMNS), np.int32),
        np.empty((longest, LINE_COLUMNS), np.int32),
        np.empty((slots, (longest // 2 + 1) * rises, WIDTH), np.int8),
    )
    # An odd count of cache lines in a row spreads a column of the buffer over all the cache's sets.
    addresses = max(min(_TILE_BYTES // offsets, window.size), window.pitch + 1) + 2 * WIDTH
    addresses = ((addresses + 63) // 64 | 1) * 64
    vectors = 2 * (addresses // WIDTH + 1) + len(layers.numbers) + BATCH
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
    cells: Cells,
) -> bool:
    """`prepare` and `sweep`, under the water if `waters` is 2, and then above it.

    Handing the planes to Python and back would take a fifth of a small board's time.
    """
    first: Any = np.int64(0)  # and no constant, for which `sweep` would be compiled again
    left, end = False, Settings(*sight[1]).sight_range + 1
    for under_water in range(waters - 1, -1, -1):
        prepared = prepare(sight, sides, kinds, lowest_eye, under_water, shapes, lanes)
        left |= sweep(prepared, sight[1], mirrored, thin, first, end, cells)
    return left
