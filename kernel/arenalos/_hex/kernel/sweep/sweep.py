"""The sweep's main loop: every offset, every 32 pairs of hexes with it, every pair of their layers.

Lanes are consecutive addresses, so they run on from one column of the map into the next. The cells
of the lowest layers are kept in tile buffers, by offset, and transposed into the matrix. The matrix
starts as zeros elsewhere, so of the other layers only the pairs with sight are written, one by one.
So are all those under water, where units are few and far between.
"""

from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import UNRESOLVED, Bytes, Cells, Ints
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.line import is_divided
from arenalos._hex.kernel.rules import pick, pick_lanes
from arenalos._hex.kernel.sweep import ground
from arenalos._hex.kernel.sweep import layers as u
from arenalos._hex.kernel.sweep import planes as p
from arenalos._hex.kernel.sweep.emit import column_span, emit
from arenalos._hex.kernel.sweep.layers import layer_plane, stack_plane
from arenalos._hex.kernel.sweep.pairs import Line, Pairs, Scene, cells_of, in_one_building
from arenalos._hex.kernel.sweep.planes import Tops, lowest
from arenalos._hex.kernel.sweep.plans import END_STEP, LinePlan, plan_at, plan_line
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    lane_bits,
    like,
    load,
    maximum,
    minimum,
    narrow,
    store,
    where,
)

OUTWARD, RETURN = 1, 2  # the near units attack; the far ones do
DIVIDED = 3  # the most offsets with one count of columns that are


class Scratch(NamedTuple):
    plans: LinePlan  # for each offset with one count of columns, and then the second sides
    outward: Bytes  # the tile buffers: [offset, address]
    back: Bytes
    by_row: Bytes  # 32 rows of one, transposed, each with 3 vectors to spare
    voxels: Tops  # [hex, lane], for sloping lines
    found: Bytes  # [outward or return, lane]
    unresolved: Ints  # one flag: some cell is


class Tile(NamedTuple):
    """Some near columns, with the far ones `across` further east."""

    across: int
    ways: int
    west: int  # of the near columns
    end: int
    start: int  # of the near addresses
    stop: int
    far_start: int
    first_step: int  # of the first offset. Each next one's is 1 more
    offsets: int


@inline
def _present(scene: Scene, at: int, step: int, across: int) -> Lanes:
    """The lanes with units in both hexes. A step off a column's end lands in the wrong column."""
    columns, nobody = scene.terrain.columns, lowest(scene.terrain.tops)
    tops = stack_plane(scene.near, u.TOP_EYE, at), stack_plane(scene.far, u.TOP_EYE, at + step)
    right_column = load(columns, at + step) - load(columns, at) == across
    return where(right_column, minimum(tops[0], tops[1]) > nobody, 0)


@inline
def _paired(scene: Scene, tile: Tile, column: int, step: int) -> tuple[int, int]:
    """The first and the end of a near column's addresses from which a step is in the far column."""
    near = column_span(scene.terrain.window, scene.near, column)
    far = column_span(scene.terrain.window, scene.far, column + tile.across)
    return max(near[0], far[0] - step), min(near[1], far[1] - step)


@inline
def _following(scene: Scene, tile: Tile, at: int, step: int) -> int:
    """A near address before which no pair has this step, if the 32 from `at` on have none."""
    at = min(scene.near.numbers[u.FOLLOWING, at + WIDTH], tile.stop)
    return min(scene.far.numbers[u.FOLLOWING, at + step] - step, tile.stop)


@inline
def _write(
    scene: Scene, tile: Tile, pairs: Pairs, lanes: int, picks: int, found: Bytes, cells: Cells
) -> None:
    """Write some lanes' cells. If it `picks`, the matrix already has the line's other side."""
    near = scene.near.numbers[u.INDEX + pairs.near_layer]
    far = scene.far.numbers[u.INDEX + pairs.far_layer]
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        one, other = near[pairs.at + lane], far[pairs.there + lane]
        out, back = found[0, lane] & 255, found[1, lane] & 255
        if tile.ways & OUTWARD:
            cells[one, other] = pick(scene.rules, cells[one, other], out) if picks else out
        if tile.ways & RETURN:
            cells[other, one] = pick(scene.rules, cells[other, one], back) if picks else back


@inline
def _blockers(scene: Scene, plan: LinePlan, at: int) -> tuple[Lanes, Lanes, Lanes]:
    """The tops that block a line if they are above: the near eye, both eyes, and the far eye."""
    by_near, between, by_far = ground.highest(scene.terrain, plan.head, p.BLOCKS, at)
    if scene.rules.test == a.ADJACENT:
        return by_near, between, by_far
    nothing = like(between, lowest(scene.terrain.tops))
    return nothing, maximum(maximum(by_near, by_far), between), nothing


@inline
def _blocked(blockers: tuple[Lanes, Lanes, Lanes], near: Lanes, far: Lanes) -> Lanes:
    return (blockers[0] > near) | (blockers[1] > maximum(near, far)) | (blockers[2] > far)


@noinline
def _sweep_layers(
    scene: Scene,
    tile: Tile,
    line: Line,
    side: int,
    at: int,
    scratch: Scratch,
    cells: Cells,
) -> None:
    """Write every pair of layers of 32 pairs of hexes that is not buffered."""
    near, far, nobody = scene.near, scene.far, lowest(scene.terrain.tops)
    there = at + line.plan.head[END_STEP]
    present = _present(scene, at, there - at, tile.across)
    in_tile = (1 << min(tile.stop - at, WIDTH)) - 1
    # Most layers in a town are blocked whatever the other eye, and are passed over. Not so those
    # that a second side must overwrite, nor those in one building, which does not block them.
    blockers, far_top = _blockers(scene, line.plan, at), stack_plane(far, u.TOP_EYE, there)
    anyway = present if side else present & in_one_building(scene, at, there)
    for near_layer in range(near.numbers[u.DEPTH, at]):
        near_eye = layer_plane(near, near_layer, u.EYE, at)
        chosen = present & (near_eye > nobody) & (anyway | ~_blocked(blockers, near_eye, far_top))
        depth = far.numbers[u.DEPTH, there] if lane_bits(chosen) else 0
        for far_layer in range(0 if near_layer or scene.terrain.window.under_water else 1, depth):
            far_eye = layer_plane(far, far_layer, u.EYE, there)
            live = chosen & (far_eye > nobody) & (anyway | ~_blocked(blockers, near_eye, far_eye))
            if not in_tile & lane_bits(live):
                continue
            pairs = Pairs(at, there, near_layer, far_layer)
            out, back = cells_of(scene, line, pairs, live, scratch.voxels)
            store(scratch.found, 0, narrow(out))
            store(scratch.found, WIDTH, narrow(back))
            scratch.unresolved[0] |= lane_bits(out == UNRESOLVED) != 0
            lanes = in_tile & lane_bits(live if side else ~(out == 0))
            _write(scene, tile, pairs, lanes, side, scratch.found, cells)


@inline
def _buffer_pairs(
    scene: Scene,
    tile: Tile,
    line: Line,
    slot: int,
    side: int,
    at: int,
    present: Lanes,
    scratch: Scratch,
) -> None:
    """The lowest layers of 32 pairs of hexes."""
    step, pitch = tile.first_step + slot, scratch.outward.shape[1]
    pairs = Pairs(at, at + step, 0, 0)
    found = cells_of(scene, line, pairs, present, scratch.voxels)
    out, back = narrow(found[0]), narrow(found[1])
    out_at = slot * pitch + at - tile.start
    back_at = (tile.offsets - 1 - slot) * pitch + at + step - tile.far_start
    if side:
        out = pick_lanes(scene.rules, load(scratch.outward, out_at), out)
        back = pick_lanes(scene.rules, load(scratch.back, back_at), back)
    store(scratch.outward, out_at, out)
    store(scratch.back, back_at, back)
    if lane_bits(out == UNRESOLVED):
        scratch.unresolved[0] = 1


@inline
def _buffer_line(
    scene: Scene, tile: Tile, line: Line, slot: int, side: int, scratch: Scratch, cells: Cells
) -> None:
    """One side of one offset, for all of a tile."""
    at, step, under_water = tile.start, tile.first_step + slot, scene.terrain.window.under_water
    for column in range(tile.west, tile.end):
        first, end = _paired(scene, tile, column, step)
        at = max(at, first)
        while at < end:
            present = _present(scene, at, step, tile.across)
            if not lane_bits(present):
                at = _following(scene, tile, at, step)
                continue
            if not under_water:
                _buffer_pairs(scene, tile, line, slot, side, at, present, scratch)
            depths = scene.near.numbers[u.DEPTH, at] + scene.far.numbers[u.DEPTH, at + step]
            if under_water or depths > 2:
                _sweep_layers(scene, tile, line, side, at, scratch, cells)
            at += WIDTH


@inline
def _line(tile: Tile, plans: LinePlan, slot: int, down: int, side: int) -> Line:
    """One side of an offset's line. `down` counts half hexes."""
    first = second = slot
    if is_divided(3 * tile.across, down):
        second = len(plans.head) - 2 + (down > 0) - (down < 0)
    first, second = (second, first) if side else (first, second)
    return Line(plan_at(plans, first), plan_at(plans, second))


@noinline
def _buffer_tile(scene: Scene, tile: Tile, down: int, scratch: Scratch, cells: Cells) -> None:
    for slot in range(tile.offsets):
        for side in range(_sides(tile.across, down + 2 * slot)):
            line = _line(tile, scratch.plans, slot, down + 2 * slot, side)
            _buffer_line(scene, tile, line, slot, side, scratch, cells)


@inline
def _sides(across: int, down: int) -> int:
    """How many versions an offset's line has. A hex has none to itself."""
    return 1 + is_divided(3 * across, down) if across or down else 0


@noinline
def _sweep_tile(scene: Scene, tile: Tile, down: int, scratch: Scratch, cells: Cells) -> None:
    window, near, far = scene.terrain.window, scene.near, scene.far
    _buffer_tile(scene, tile, down, scratch, cells)
    if window.under_water:
        return
    for column in range(tile.west, tile.end):
        if tile.ways & OUTWARD:
            columns, origin = (column, column + tile.across), (tile.first_step, tile.start)
            emit(window, near, far, columns, scratch.outward, origin, scratch.by_row, cells)
        if tile.ways & RETURN:
            columns = column + tile.across, column
            origin = 1 - tile.first_step - tile.offsets, tile.far_start
            emit(window, far, near, columns, scratch.back, origin, scratch.by_row, cells)


@noinline
def _sweep_across(scene: Scene, across: int, scratch: Scratch, cells: Cells) -> None:
    """Every offset that is `across` columns long."""
    near, far, window = scene.near.extent, scene.far.extent, scene.terrain.window
    west, end = max(near.west, far.west - across), min(near.east, far.east - across) + 1
    down = 2 * (far.north - near.south) - (across & 1)
    ways = scene.ways if across else scene.ways & OUTWARD  # there, north and south both are
    offsets = (2 * (far.south - near.north) + 1 - down) // 2 + 1
    if not ways or west >= end:
        return
    first_step = (across * window.pitch + down) // 2
    tile = Tile(across, ways, 0, 0, 0, 0, 0, first_step, offsets)
    for slot in range(offsets):
        for side in range(_sides(across, down + 2 * slot)):
            plan = _line(tile, scratch.plans, slot, down + 2 * slot, side).plan
            plan_line(scene.terrain, scene.rules, 6 * across, 2 * down + 4 * slot, side, plan)
    wide = 2 * (scratch.outward.shape[1] - 2 * WIDTH) // window.pitch
    for column in range(west, end, wide):
        final = min(column + wide, end) - 1
        start = column_span(window, scene.near, column)[0]
        stop = column_span(window, scene.near, final)[1]
        far_start = column_span(window, scene.far, column + across)[0]
        tile = Tile(across, ways, column, final + 1, start, stop, far_start, first_step, offsets)
        _sweep_tile(scene, tile, down, scratch, cells)


@kernel
def sweep(scene: Scene, first: int, end: int, scratch: Scratch, cells: Cells) -> None:
    """Answer for the pairs of different hexes from `first` up to `end` columns apart."""
    for across in range(first, end):
        _sweep_across(scene, across, scratch, cells)
