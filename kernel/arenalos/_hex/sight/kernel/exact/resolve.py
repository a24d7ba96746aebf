"""The compiled tracer, and the kernels that pass it the unresolved cells of a matrix.

Matrices, `sight_among`, fog of war and the ranking of moves all list their pairs for `trace_pairs`,
because each kernel that holds a tracer of its own takes as long again to compile.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.model import grid
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Cells, Ints, Settings, Voxels
from arenalos._hex.sight.kernel.exact.pair import Scratch, pair_of, scratch_of
from arenalos._hex.sight.kernel.exact.search import near_walls, segment_room
from arenalos._hex.sight.kernel.exact.trace import trace
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, lane_bits, load


@inline
def range_between(ones: Ints, one: int, others: Ints, other: int) -> int:
    """The range between a row of one array of units and a row of another."""
    column, row = ones[one, arrays.COLUMN], ones[one, arrays.ROW]
    found: int = grid.distance(column, row, others[other, arrays.COLUMN], others[other, arrays.ROW])
    return found


@inline
def room_for(voxels: Voxels, reach: int, span: int) -> tuple[int, int, int, int]:
    """The arguments of `scratch_of`, for a longest range and a greatest difference of eyes."""
    return 2 * reach + 12, len(voxels.walls), span, segment_room(len(voxels.walls))


@inline
def both_ways(
    voxels: Voxels, rules: Settings, one: Ints, other: Ints, scratch: Scratch
) -> tuple[int, int]:
    """The cells for unit `one` attacking `other`, and for the reverse."""
    swap = one[arrays.EYE] > other[arrays.EYE]
    low, high = (other, one) if swap else (one, other)
    up, down = trace(voxels, rules, pair_of(voxels, low, high), scratch, near_walls, None)
    return (down, up) if swap else (up, down)


@inline
def _trace_each(
    voxels: Voxels,
    rules: Settings,
    ones: Ints,
    others: Ints,
    pairs: Ints,
    scratch: Scratch,
    cells: Cells,
) -> None:
    """The loop of `trace_pairs`. In a helper, taking a row of an array counts no reference."""
    for n in range(len(pairs)):
        one, other = ones[pairs[n, 0]], others[pairs[n, 1]]
        cells[n, 0], cells[n, 1] = both_ways(voxels, rules, one, other, scratch)


@inline
def _furthest_apart(ones: Ints, others: Ints, pairs: Ints) -> tuple[int, int]:
    """The longest range of some pairs, and the greatest difference of their eyes."""
    reach = span = 0
    for n in range(len(pairs)):
        one, other = pairs[n, 0], pairs[n, 1]
        reach = max(reach, range_between(ones, one, others, other))
        span = max(span, abs(ones[one, arrays.EYE] - others[other, arrays.EYE]))
    return reach, span


@kernel
def trace_pairs(sight: tuple[Any, ...], ones: Ints, others: Ints, pairs: Ints) -> Cells:
    """For each pair, the cell of its first unit attacking its second, and of the reverse.

    Args:
        sight: The voxels and settings as plain tuples, which Numba takes in quickly.
        pairs: [pair]: a row of the units `ones`, and a row of the units `others`.
    """
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    scratch = scratch_of(*room_for(voxels, *_furthest_apart(ones, others, pairs)))
    cells = np.empty((len(pairs), 2), np.uint8)
    _trace_each(voxels, rules, ones, others, pairs, scratch, cells)
    return cells


@inline
def _next_unresolved(cells: Cells, row: int, column: int) -> int:
    """The first column from `column` on whose cell is unresolved, or else the row's length."""
    width = cells.shape[1]
    while column + WIDTH <= width:  # in constant steps, so that no load waits for the one before
        lanes = lane_bits(load(cells, row * width + column) == UNRESOLVED)
        if lanes:
            return column + trailing_zeros(lanes)
        column += WIDTH
    while column < width and cells[row, column] != UNRESOLVED:
        column += 1
    return column


@kernel
def list_unresolved(cells: Cells, rows: NDArray[np.intp], mirrored: bool) -> Ints:
    """The row and column of each unresolved cell in some rows.

    In a `mirrored` matrix the attackers are the targets, and only the upper triangle is listed.
    """
    width = cells.shape[1]
    pairs, count = np.empty((len(rows) * width, 2), np.int32), 0
    for row in rows:
        column = _next_unresolved(cells, row, row * mirrored)
        while column < width:
            pairs[count, 0], pairs[count, 1] = row, column
            count, column = count + 1, _next_unresolved(cells, row, column + 1)
    return pairs[:count]


@kernel
def write_resolved(pairs: Ints, traced: Cells, mirrored: bool, cells: Cells) -> None:
    """Put in a matrix what `trace_pairs` found for the pairs of `list_unresolved`."""
    for n in range(len(pairs)):
        cells[pairs[n, 0], pairs[n, 1]] = traced[n, 0]
        if mirrored:
            cells[pairs[n, 1], pairs[n, 0]] = traced[n, 1]
