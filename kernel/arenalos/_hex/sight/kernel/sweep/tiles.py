"""A tile, and the batches of the pairs between its lowest layers.

Lanes are consecutive addresses, so they run on from one column of the map into the next.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel.arrays import Bytes, Ints
from arenalos._hex.sight.kernel.sweep.layers import (
    column_span,
    layer_start,
)
from arenalos._hex.sight.kernel.sweep.scene import (
    SweepScene,
    line_in,
    set_vector,
)
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH

OUTWARD, RETURN = 1, 2  # the near units attack; the far ones do
BATCH = 24  # vectors: a batch of the lowest layers ends with the line that brings it to so many


class TileBuffers(NamedTuple):
    """The arrays that one thread sweeps in."""

    buffer: Bytes  # [row, address]: the outward offsets, and then the return ones
    by_row: Bytes  # 16 rows of the matrix, as far as they lie in one column of the map
    vectors: Ints  # this and the next become those of a `PairBatch`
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
