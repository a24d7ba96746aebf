"""Writing a source's cells into the matrix.

A batch's targets are scattered over the matrix's columns, so its cells first go to `pairs`, which
is small enough to stay in the cache. A finished row is copied from there in whole vectors. The
return shots belong in a column of the matrix, so they wait in `returns` until there are enough to
transpose.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Bytes, Cells, Ints, Levels
from arenalos._hex.sight.kernel.storeys.bands import HALF_WORD, SightPoints
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, lane_bits, load, narrow, prefetch, store
from arenalos._jit.transpose import HALF_WIDTH, transpose

ROWS_TO_MIRROR = 64  # so many return shots fill a whole cache line in each row that they go to


class RowBuffers(NamedTuple):
    """One thread's buffers for the rows in hand. Each row has two vectors to spare."""

    pairs: (
        Levels  # [layer, column]: a cell, with the return shot's in its high byte. Starts as zeros
    )
    returns: Bytes  # [row, column]


class MatrixCells(NamedTuple):
    """The matrix that is being filled."""

    cells: Cells
    unresolved: Cells  # a flag for each row that holds an unresolved cell


@inline
def _unresolved(cells: Cells, row: int, first: int) -> int:
    """A bit for each unresolved cell among the 32 of a row from column `first` on."""
    count, lanes = cells.shape[1], 0
    if first + WIDTH <= count:
        return lane_bits(load(cells, row * count + first) == UNRESOLVED)
    for column in range(first, count):
        lanes |= (cells[row, column] == UNRESOLVED) << column - first
    return lanes


@noinline
def mark_wanted(cells: Cells, row: int, mirrored: int, owners: Ints, wanted: Ints) -> bool:
    """Mark the targets to which a row is unresolved. True if any is.

    Of a `mirrored` matrix it reads the upper triangle, and starts fetching the return shots.
    """
    found = False
    for first in range(row * mirrored, cells.shape[1], WIDTH):
        lanes = _unresolved(cells, row, first)
        prefetch(cells, (row + 1) * cells.shape[1] + first)
        while lanes:
            column = first + trailing_zeros(lanes)
            point, found = owners[column], True
            prefetch(cells, (column * cells.shape[1] + row) * mirrored)
            wanted[point >> 5] |= 1 << (point & 31)
            lanes &= lanes - 1
    return found


@noinline
def resolve_row(
    rows: RowBuffers,
    targets: SightPoints,
    chosen: Ints,
    count: int,
    layer: int,
    row: int,
    mirrored: int,
    answers: MatrixCells,
) -> None:
    """Write a row's unresolved cells for `count` targets that were `chosen`. Clear its `pairs`."""
    cells, pairs, left = answers.cells, rows.pairs[layer], False
    for at in range(1, count + 1):
        point = chosen[at]
        first = targets.first_units[point] + 0
        for column in range(
            first, first + (targets.places[HALF_WORD, point] >> 16) * (point != chosen[at - 1])
        ):
            both, pairs[column] = pairs[column], 0
            if cells[row, column] == UNRESOLVED:
                cells[row, column] = both
                if mirrored:
                    cells[column, row] = both >> 8
                left |= both & 255 == UNRESOLVED
    answers.unresolved[row] |= left


@noinline
def write_row(
    rows: RowBuffers, layer: int, row: int, start: int, kept: int, answers: MatrixCells
) -> None:
    """Write a row from the column `start` on, keep its return shots, and clear its `pairs`."""
    cells, pairs, count, left = answers.cells[row], rows.pairs[layer], answers.cells.shape[1], 0
    for first in range(start, count, WIDTH):
        both = load(pairs, first)
        if first + WIDTH <= count:
            store(cells, first, narrow(both))
        else:
            for column in range(first, count):
                cells[column] = pairs[column]
        store(rows.returns[kept], first, narrow(both >> 8))
        store(pairs, first, 0)
        left |= lane_bits(narrow(both) == UNRESOLVED)
    answers.unresolved[row] |= left > 0


@noinline
def mirror_rows(returns: Bytes, top: int, bottom: int, cells: Cells) -> None:
    """Write the return shots of the rows from `top` to `bottom`. The last tiles overlap others."""
    count, pitch = cells.shape[1], returns.shape[1]
    untiled = bottom if bottom - top >= WIDTH and count - bottom >= HALF_WIDTH else count
    for column in range(top, untiled):
        for row in range(top, min(column, bottom)):
            cells[column, row] = returns[row - top, column]
    for first in range(untiled, count, HALF_WIDTH):
        for tile in range(top, bottom, WIDTH):
            row, column = min(tile, bottom - WIDTH), min(first, count - HALF_WIDTH)
            start = (row - top) * pitch + column
            transpose(returns, start, pitch, cells, column * count + row, count)
