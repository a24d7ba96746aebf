"""Judging a batch, and putting its cells where they belong.

The cells between the lowest layers are *buffered*: kept by offset, for `emit.py` to transpose into
the matrix. The rest of the matrix starts as zeros, so for other layers only the cells with sight
are written, one by one. So are all those under water and in second halves, where units are few. A
map that is too thin to transpose uses the buffer only to pick between the sides of a divided line.
"""

from arenalos._hex.sight.kernel.arrays import Bytes, Cells
from arenalos._hex.sight.kernel.lane_rules import pick_lanes
from arenalos._hex.sight.kernel.rules import pick
from arenalos._hex.sight.kernel.sweep.judge import both_ways, judge
from arenalos._hex.sight.kernel.sweep.layers import (
    INDEX,
)
from arenalos._hex.sight.kernel.sweep.plans import SIDE
from arenalos._hex.sight.kernel.sweep.scene import (
    APART,
    AT,
    FAR_LAYER,
    NEAR_LAYER,
    SLOT,
    PairBatch,
    SweepScene,
    present,
)
from arenalos._hex.sight.kernel.sweep.tiles import OUTWARD, RETURN, Tile, TileBuffers
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, load, store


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
