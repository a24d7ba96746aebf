"""Judging one side of one offset's line, for every pair of a tile that has it.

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
from arenalos._hex.sight.kernel.sweep.plans import LAST
from arenalos._hex.sight.kernel.sweep.rarer import in_one_building
from arenalos._hex.sight.kernel.sweep.scene import (
    AT,
    FAR,
    FAR_LAYER,
    NEAR,
    NEAR_LAYER,
    OffsetBatch,
    OffsetLine,
    SweepScene,
    in_right_column,
    present,
)
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, like, load, maximum, store, where

OUTWARD, RETURN = 1, 2  # the near units attack; the far ones do
_FEW_LAYERS = 4  # with so few pairs of layers, judging all is quicker than asking `_blockers`


class TileBuffers(NamedTuple):
    """The arrays that one thread sweeps in."""

    buffer: Bytes  # [row, address]: the outward offsets, and then the return ones
    by_row: Bytes  # 16 rows of the matrix, as far as they lie in one column of the map
    vectors: Ints  # this and the next become those of an `OffsetBatch`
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


@inline
def _list_lowest(scene: SweepScene, tile: Tile, step: int, vectors: Ints) -> int:
    """List the vectors that may have pairs a step apart, in their lowest layers."""
    at, count, pitch = tile.start, 0, scene.terrain.window.pitch
    starts = (
        layer_start(scene.layers, scene.near, 0),
        layer_start(scene.layers, scene.far, 0) + step,
    )
    spans = _paired(scene, tile, tile.west, step), _paired(scene, tile, tile.west + 1, step)
    columns = tile.end - tile.west
    if pitch < 2 * WIDTH:  # each vector spans several columns, so they are one run
        spans, columns = ((spans[0][0], _paired(scene, tile, tile.end - 1, step)[1]), spans[1]), 1
    for _ in range(columns):
        first, end = spans[0]
        at, spans = max(at, first), (spans[1], (first + pitch, end + pitch))
        while at < end:
            vectors[count, AT], vectors[count, NEAR] = at, starts[0] + at
            vectors[count, FAR] = starts[1] + at
            at, count = at + WIDTH, count + 1
    return count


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
    n, anyway = 1, like(nothing, -line.side)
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
        in_right_column(scene, line, at),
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
        near = layer_start(layers, scene.near, near_layer) + at
        eye, far_layer = layer_plane(layers, EYE, near), 0 if near_layer else tile.dense
        while far_layer < far_depth and _may_see(blockers, eye, far_top):
            far = layer_start(layers, scene.far, far_layer) + at + line.step
            vectors[count, AT], vectors[count, NEAR], vectors[count, FAR] = at, near, far
            vectors[count, NEAR_LAYER], vectors[count, FAR_LAYER] = near_layer, far_layer
            count += _may_see(blockers, eye, layer_plane(layers, EYE, far))
            far_layer += 1
        near_layer += 1
        if count + scene.far.extent.depth > len(vectors):
            break
    return count, near_layer if near_layer < near_depth else 0


@inline
def _buffer(
    scene: SweepScene, batch: OffsetBatch, count: int, places: tuple[int, int], buffer: Bytes
) -> None:
    """Put `count` vectors' cells in the buffer. A second side is picked against the first."""
    n, line = 0, batch.line
    while n < count and not line.side:
        out, back = both_ways(scene, batch, n)
        store(buffer, places[0] + batch.vectors[n, AT], out)
        store(buffer, places[1] + batch.vectors[n, AT], back)
        n += 1
    while n < count:
        for way, answers in enumerate(both_ways(scene, batch, n)):
            place = places[way] + batch.vectors[n, AT]
            store(buffer, place, pick_lanes(scene.rules, load(buffer, place), answers))
        n += 1


@inline
def _write(
    scene: SweepScene,
    tile: Tile,
    batch: OffsetBatch,
    n: int,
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
    near = scene.layers.numbers[scene.near.first_row + INDEX + batch.vectors[n, NEAR_LAYER]]
    far = scene.layers.numbers[scene.far.first_row + INDEX + batch.vectors[n, FAR_LAYER]]
    spare = len(found) - 2 * WIDTH
    store(found, spare, answers[0])
    store(found, spare + WIDTH, answers[1])
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        one, other = near[at + lane], far[at + batch.line.step + lane]
        out, back = found[spare + lane] & 255, found[spare + WIDTH + lane] & 255
        if tile.ways & OUTWARD:
            cells[one, other] = pick(scene.rules, cells[one, other], out) if picks else out
        if tile.ways & RETURN:
            cells[other, one] = pick(scene.rules, cells[other, one], back) if picks else back


@inline
def sweep_line(
    scene: SweepScene,
    tile: Tile,
    line: OffsetLine,
    places: tuple[int, int],
    scratch: TileBuffers,
    cells: Cells,
) -> int:
    """Judge all of a tile's pairs on one line. Returns 0 unless some cell is unresolved.

    `places` are where the buffer keeps this offset's outward cells and its return cells, for
    address 0.
    """
    vectors, unresolved, near_layer = scratch.vectors, 0, 0
    count = _list_lowest(scene, tile, line.step, vectors) if tile.dense else 0
    buffered, writes = count, not tile.buffered and (line.side or line.other_side == line.slot)
    for n in range(count * writes):
        vectors[n, NEAR_LAYER] = vectors[n, FAR_LAYER] = 0
    at = _next_deep(scene, tile, max(tile.start, -line.step), line.step)
    while count or at < tile.stop:  # more than once only if one batch cannot hold all the layers
        while at < tile.stop and count + scene.far.extent.depth <= len(vectors):
            count, near_layer = _list_layers(scene, tile, line, at, near_layer, count, vectors)
            at = at if near_layer else _next_deep(scene, tile, at + WIDTH, line.step)
        batch = OffsetBatch(line, tile.start, tile.stop + WIDTH, count, vectors, scratch.cells)
        unresolved |= judge(scene, batch)
        _buffer(scene, batch, buffered, places, scratch.buffer)
        for n in range(0 if writes else buffered, count):
            if n < buffered:
                out, back = places[0] + vectors[n, AT], places[1] + vectors[n, AT]
                answers = load(scratch.buffer, out), load(scratch.buffer, back)
            else:
                answers = both_ways(scene, batch, n)
            _write(scene, tile, batch, n, answers, line.side * (n >= buffered), cells)
        buffered = count = 0
    return unresolved
