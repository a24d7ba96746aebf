"""Listing the pairs of a tile in batches, and putting their cells where they belong.

Lanes are consecutive addresses, so they run on from one column of the map into the next. The cells
between the lowest layers are *buffered*: kept by offset, for `emit.py` to transpose into the
matrix. The rest of the matrix starts as zeros, so for other layers only the cells with sight are
written, one by one. So are all those under water and in second halves, where units are few. A
map that is too thin to transpose uses the buffer only to pick between the sides of a divided line.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Cells, Ints
from arenalos._hex.sight.kernel.lane_rules import pick_lanes
from arenalos._hex.sight.kernel.rules import pick
from arenalos._hex.sight.kernel.sweep.judge import both_ways, has_interiors, judge
from arenalos._hex.sight.kernel.sweep.layers import (
    DEPTH,
    EYE,
    INDEX,
    NEXT_DEEP,
    NEXT_UNIT,
    STATES,
    TOP_EYE,
    column_span,
    layer_plane,
    layer_start,
    number,
    stack_plane,
)
from arenalos._hex.sight.kernel.sweep.planes import BLOCKS, lowest, top
from arenalos._hex.sight.kernel.sweep.plans import LAST, SIDE
from arenalos._hex.sight.kernel.sweep.rarer import in_one_building
from arenalos._hex.sight.kernel.sweep.scene import (
    APART,
    AT,
    FAR_LAYER,
    NEAR_LAYER,
    SLOT,
    OffsetLine,
    PairBatch,
    SweepScene,
    in_right_column,
    line_in,
    present,
    set_vector,
)
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, like, load, maximum, store, where

OUTWARD, RETURN = 1, 2  # the near units attack; the far ones do
BATCH = 24  # vectors: a batch of the lowest layers ends with the line that brings it to so many
_FEW_LAYERS = 4  # with so few pairs of layers, judging all is quicker than asking `_blockers`


class TileBuffers(NamedTuple):
    """The arrays that one thread sweeps in."""

    buffer: Bytes  # [row, address]: the outward offsets, and then the return ones
    by_row: Bytes  # 16 rows of the matrix, as far as they lie in one column of the map
    vectors: Ints  # this and the next become those of an `PairBatch`
    cells: Bytes


class Tile(NamedTuple):
    """Some near columns, with the far ones `across` further east."""

    across: int
    ways: int  # OUTWARD, RETURN or both
    dense: int  # whether most hexes have a unit in layer 0, so that all those pairs are listed
    buffered: int  # whether `emit` writes their cells
    west: int  # the near columns are from `west` up to `end`
    end: int
    start: int  # their addresses are from `start` up to `stop`
    stop: int
    reach: int  # the longest step to a far hex
    outward: int  # the place in the buffer of the outward cell for a step of 0 from address 0
    back: int  # likewise for the return cell


@noinline
def list_lowest(
    scene: SweepScene, tile: Tile, slot: int, end: int, vectors: Ints
) -> tuple[int, int]:
    """List a batch of the lowest layers' vectors, for the lines from a `slot` up to `end`.

    Returns their count, and the slot to go on from.
    """
    count, pitch = 0, scene.terrain.window.pitch
    near, far = layer_start(scene.layers, scene.near, 0), layer_start(scene.layers, scene.far, 0)
    is_one_run = pitch < 2 * WIDTH  # each vector spans several columns
    while slot < end and count < BATCH:
        line, at, slot = line_in(scene, slot), tile.start, slot + 1
        span = _paired(scene, tile, tile.west, line.step)
        if is_one_run:
            span = span[0], _paired(scene, tile, tile.end - 1, line.step)[1]
        following = _paired(scene, tile, tile.west + 1, line.step)
        for _ in range(0 if not line.step else 1 if is_one_run else tile.end - tile.west):
            at = max(at, span[0])
            while at < span[1]:
                set_vector(vectors, count, line, at, near, far)
                at, count = at + WIDTH, count + 1
            span, following = following, (span[0] + pitch, span[1] + pitch)
    return count, slot


@inline
def _paired(scene: SweepScene, tile: Tile, column: int, step: int) -> tuple[int, int]:
    """The range of the addresses in a near column from which `step` lands in the far column."""
    near = column_span(scene.terrain.window, scene.near, column)
    far = column_span(scene.terrain.window, scene.far, column + tile.across)
    return max(near[0], far[0] - step), min(near[1], far[1] - step)


@inline
def _depths(scene: SweepScene, at: int, step: int) -> tuple[int, int]:
    """The most layers in the 32 near hexes from `at` on, and in the 32 far hexes."""
    near = number(scene.layers, scene.near, DEPTH, at)
    return near + 0, number(scene.layers, scene.far, DEPTH, at + step) + 0


@inline
def _next_deep(scene: SweepScene, tile: Tile, at: int, step: int) -> int:
    """The next near address with a pair still to be listed, or one that is past the tile."""
    if at >= tile.stop:
        return at
    row = NEXT_DEEP if tile.dense else NEXT_UNIT
    near, far = (
        number(scene.layers, scene.near, row, at),
        number(scene.layers, scene.far, row, at + step) - step,
    )
    return min(near, far) if tile.dense else max(near, far)


@noinline
def _blockers(scene: SweepScene, line: OffsetLine, at: int) -> tuple[Lanes, Lanes, Lanes]:
    """For 32 lines, the tops that block if they are above: the near eye, both eyes, the far eye.

    Most pairs of layers in a town are blocked by these alone, and need not be judged. Nothing is
    said to block on a divided line's second side, which must overwrite the first, or inside one
    building.
    """
    terrain, steps, last = scene.terrain, scene.plans.steps, scene.plans.heads[LAST, line.slot]
    by_near = between = by_far = nothing = like(top(terrain, BLOCKS, at), lowest(terrain.tops))
    n, anyway = 1, like(nothing, -(scene.plans.heads[SIDE, line.slot] == 2))
    while n < last:
        between, n = maximum(between, top(terrain, BLOCKS, at + steps[n, line.slot])), n + 1
    if scene.rules.test == arrays.ADJACENT and last > 1:
        by_near = top(terrain, BLOCKS, at + steps[1, line.slot])
        by_far = top(terrain, BLOCKS, at + steps[last - 1, line.slot])
    if has_interiors(scene):
        states = stack_plane(scene.layers, scene.near, STATES, at)
        others = stack_plane(scene.layers, scene.far, STATES, at + line.step)
        anyway |= in_one_building(terrain, at, at + line.step, (states, others))
    return (
        where(anyway, nothing, by_near),
        where(anyway, nothing, between),
        where(anyway, nothing, by_far),
    )


@inline
def _may_see(blockers: tuple[Lanes, Lanes, Lanes], near: Lanes, far: Lanes) -> bool:
    """Whether any of 32 pairs of eyes gets past the tops that `_blockers` gives."""
    blocked = (blockers[0] > near) | (blockers[1] > maximum(near, far)) | (blockers[2] > far)
    return lane_bits(~blocked) != 0


@inline
def _list_layers(
    scene: SweepScene,
    tile: Tile,
    line: OffsetLine,
    at: int,
    near_layer: int,
    count: int,
    vectors: Ints,
) -> tuple[int, int]:
    """Add to `vectors` the pairs of layers at `at` that are not yet listed, from `near_layer` on.

    Returns the new count, and the near layer to go on from if room ran out, or else 0.
    """
    layers, (near_depth, far_depth) = scene.layers, _depths(scene, at, line.step)
    far_top = stack_plane(layers, scene.far, TOP_EYE, at + line.step)
    # A missing unit is under every eye, and no eye is over the top for a lane in the wrong column.
    under = where(
        in_right_column(scene, tile.across, at, line.step),
        like(far_top, lowest(layers.planes) + 1),
        ~lowest(layers.planes),
    )
    blockers = under, under, under
    if not _may_see(blockers, stack_plane(layers, scene.near, TOP_EYE, at), far_top):
        return count, 0
    if near_depth * far_depth > _FEW_LAYERS:
        tops = _blockers(scene, line, at)
        blockers = maximum(tops[0], under), tops[1], maximum(tops[2], under)
    while near_layer < near_depth:
        near = layer_start(layers, scene.near, near_layer)
        eye, far_layer = layer_plane(layers, EYE, near + at), 0 if near_layer else tile.dense
        while far_layer < far_depth and _may_see(blockers, eye, far_top):
            far = layer_start(layers, scene.far, far_layer)
            set_vector(vectors, count, line, at, near, far)
            vectors[count, NEAR_LAYER], vectors[count, FAR_LAYER] = near_layer, far_layer
            count += _may_see(blockers, eye, layer_plane(layers, EYE, far + at + line.step))
            far_layer += 1
        near_layer += 1
        if count + scene.far.extent.depth > len(vectors):
            break
    return count, near_layer if near_layer < near_depth else 0


@inline
def _places(tile: Tile, batch: PairBatch, n: int, buffer: Bytes) -> tuple[int, int]:
    """Where the buffer keeps vector `n`'s outward cells, and its return cells."""
    at, step = batch.vectors[n, AT], batch.vectors[n, APART]
    down = step * buffer.shape[1]
    return tile.outward + at + down, tile.back + at + step - down


@noinline
def _buffer(scene: SweepScene, tile: Tile, batch: PairBatch, side: int, buffer: Bytes) -> None:
    """Put a batch's cells in the buffer. Those of a second `side` are picked against the first."""
    for n in range(0 if side else batch.total):
        (out, back), places = both_ways(scene, batch, n), _places(tile, batch, n, buffer)
        store(buffer, places[0], out)
        store(buffer, places[1], back)
    for n in range(batch.total if side else 0):
        (out, back), places = both_ways(scene, batch, n), _places(tile, batch, n, buffer)
        store(buffer, places[0], pick_lanes(scene.rules, load(buffer, places[0]), out))
        store(buffer, places[1], pick_lanes(scene.rules, load(buffer, places[1]), back))


@inline
def _write(
    scene: SweepScene,
    tile: Tile,
    batch: PairBatch,
    n: int,
    layers: tuple[int, int],
    answers: tuple[Lanes, Lanes],
    picks: int,
    cells: Cells,
) -> None:
    """Write a vector's cells one by one. If it `picks`, the matrix has the line's first side."""
    at, found = batch.vectors[n, AT], batch.cells
    lanes = lane_bits(present(scene, batch, n) & (~(answers[0] | answers[1] == 0) | -picks))
    lanes &= (1 << min(tile.stop - at, WIDTH)) - 1
    if not lanes:
        return
    near = scene.layers.numbers[scene.near.first_row + INDEX + layers[0]]
    far = scene.layers.numbers[scene.far.first_row + INDEX + layers[1]]
    spare, there = len(found) - 2 * WIDTH, at + batch.vectors[n, APART]
    store(found, spare, answers[0])
    store(found, spare + WIDTH, answers[1])
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        one, other = near[at + lane], far[there + lane]
        out, back = found[spare + lane] & 255, found[spare + WIDTH + lane] & 255
        if tile.ways & OUTWARD:
            cells[one, other] = pick(scene.rules, cells[one, other], out) if picks else out
        if tile.ways & RETURN:
            cells[other, one] = pick(scene.rules, cells[other, one], back) if picks else back


@noinline
def settle(
    scene: SweepScene,
    tile: Tile,
    count: int,
    side: int,
    is_lowest: bool,
    scratch: TileBuffers,
    cells: Cells,
) -> int:
    """Judge the `count` vectors that are listed, and put their cells in the buffer or the matrix.

    Their lines are all second sides, or else none is. Returns 0 unless some cell is unresolved.
    """
    vectors, buffer, end = scratch.vectors, scratch.buffer, tile.stop + WIDTH + tile.reach
    batch = PairBatch(tile.across, tile.start, end, count, vectors, scratch.cells)
    unresolved = judge(scene, batch) if count else 0
    if is_lowest:
        _buffer(scene, tile, batch, side, buffer)
    for n in range(0 if is_lowest and tile.buffered else count):
        if not is_lowest:
            layers = vectors[n, NEAR_LAYER] + 0, vectors[n, FAR_LAYER] + 0
            answers, picks = both_ways(scene, batch, n), side
        elif scene.plans.heads[SIDE, vectors[n, SLOT]] == 1:  # its second side is still to come
            continue
        else:
            out, back = _places(tile, batch, n, buffer)
            layers, answers, picks = (0, 0), (load(buffer, out), load(buffer, back)), 0
        _write(scene, tile, batch, n, layers, answers, picks, cells)
    return unresolved


@noinline
def sweep_upper(
    scene: SweepScene,
    tile: Tile,
    first: int,
    end: int,
    side: int,
    scratch: TileBuffers,
    cells: Cells,
) -> int:
    """List and `settle` the pairs that `list_lowest` does not, from slot `first` up to `end`."""
    vectors, unresolved, near_layer, count = scratch.vectors, 0, 0, 0
    for slot in range(first, end):
        line = line_in(scene, slot)
        at = _next_deep(scene, tile, max(tile.start, -line.step), line.step)
        while line.step and at < tile.stop:
            count, near_layer = _list_layers(scene, tile, line, at, near_layer, count, vectors)
            at = at if near_layer else _next_deep(scene, tile, at + WIDTH, line.step)
            if count + scene.far.extent.depth > len(vectors):
                unresolved, count = (
                    unresolved | settle(scene, tile, count, side, False, scratch, cells),
                    0,
                )
    return unresolved | settle(scene, tile, count, side, False, scratch, cells)


@inline
def has_upper(scene: SweepScene, tile: Tile) -> bool:
    """Whether a tile may have any pair for `sweep_upper`."""
    window, layers = scene.terrain.window, scene.layers
    first = column_span(window, scene.far, tile.west + tile.across)[0]
    end = column_span(window, scene.far, tile.end - 1 + tile.across)[1]
    is_near = number(layers, scene.near, NEXT_DEEP, tile.start) < tile.stop
    return not tile.dense or is_near or number(layers, scene.far, NEXT_DEEP, first) < end
