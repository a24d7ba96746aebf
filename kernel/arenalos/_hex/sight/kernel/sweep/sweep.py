"""The sweep's main loop: every two stacks, every count of columns, every tile, every offset."""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints, Longs, Settings
from arenalos._hex.sight.kernel.line import LINE_COLUMNS, is_divided, longest_line
from arenalos._hex.sight.kernel.sweep.emit import Block, emit, fetch
from arenalos._hex.sight.kernel.sweep.layers import Layers, column_span
from arenalos._hex.sight.kernel.sweep.planes import TerrainPlanes, Tops
from arenalos._hex.sight.kernel.sweep.plans import (
    ACROSS,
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
from arenalos._jit.lanes import WIDTH, in_whole_vectors, store
from arenalos._jit.transpose import HALF_WIDTH

_DIVIDED = 3  # of the offsets that go equally far across, at most three run along hexsides
_TILE_BYTES = 60_000  # the size of a tile's buffer, for each of the two ways
_MARGIN = HALF_WIDTH  # rows of the buffer before each way's offsets, and after the last
_LAYERS_A_BATCH = 32
_CACHED = 1 << 20  # a matrix of up to so many cells stays in the cache, and is not fetched ahead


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


@inline
def _slots(across: int, offsets: _Offsets, n: int) -> tuple[int, int]:
    """The slot of offset `n`, and that of its line's second side, or else its own again."""
    down, slot = offsets.first_down + 2 * n, offsets.first_slot + n
    spare = offsets.first_slot + offsets.total + 1 + (down > 0) - (down < 0)
    return slot, spare if is_divided(3 * across, down) else slot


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
            slot, other_side = _slots(across, offsets, n)
            heads[ACROSS, slot] = heads[ACROSS, other_side] = across
            heads[DOWN, slot] = heads[DOWN, other_side] = offsets.first_down + 2 * n
            if other_side != slot:
                heads[SIDE, slot], heads[SIDE, other_side] = 1, 2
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


@noinline
def _sweep_tile(
    scene: SweepScene, tile: Tile, planned: _Offsets, scratch: TileBuffers, cells: Cells
) -> int:
    """Judge every offset for one tile, and write its cells. Returns 0 if none is unresolved."""
    window, heads, pitch = scene.terrain.window, scene.plans.heads, scratch.buffer.shape[1]
    first_step, offsets = (tile.across * window.pitch + planned.first_down) >> 1, planned.total
    unresolved = 0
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
    for n in range(offsets):
        step, (slot, other_side) = first_step + n, _slots(tile.across, planned, n)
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
    wide = 2 * (scratch.buffer.shape[1] - 2 * WIDTH) // window.pitch
    for column in range(west, end, wide):
        final = min(column + wide, end) - 1
        start = column_span(window, scene.near, column)[0]
        stop = column_span(window, scene.near, final)[1]
        tile = Tile(across, ways, dense, dense * (not thin), column, final + 1, start, stop)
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
    plans = LinePlans(
        np.empty((HEAD_ROWS, slots), np.int16),
        np.empty((longest, slots), np.int32),
        np.empty((longest, slots), np.int32),
        np.empty((longest, WIDTH), np.int32),
        np.empty((slots, longest * sloping, SLOPE_COLUMNS), np.int32),
        np.empty((longest, LINE_COLUMNS), np.int32),
        np.empty((longest, WIDTH), np.int8),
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
