"""Picking the visible pairs out of blocks of cells, as the records of a sparse matrix."""

import numpy as np
from numpy.typing import NDArray

from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, copy_bytes, lane_bits, load

Bytes = NDArray[np.uint8]
Counts = NDArray[np.int64]

SPARE = 8  # the bytes that `pack_entries` may write past its last record


@inline
def _visible(cells: Bytes, row: int, first: int) -> int:
    """A bit for each visible cell among the 32 of a row from column `first` on."""
    width = cells.shape[1]
    if first + WIDTH <= width:
        return lane_bits(~(load(cells, row * width + first) == 0))
    lanes = 0
    for column in range(first, width):
        lanes |= (cells[row, column] != 0) << column - first
    return lanes


@kernel
def pack_entries(cells: Bytes, columns: Bytes, width: int, size: int, records: Bytes) -> Counts:
    """Write a record for each visible cell, row by row, and return the bytes that each row took.

    Args:
        columns: The number of each column of `cells`, in four bytes, lowest first.
        width: How many of those bytes a record has. The cell follows them, if there is room.
        size: The bytes of a record.
    """
    sizes, place = np.empty(len(cells), np.int64), 0
    for row in range(len(cells)):
        start = place
        for first in range(0, cells.shape[1], WIDTH):
            lanes = _visible(cells, row, first)
            while lanes:
                column = first + trailing_zeros(lanes)
                lanes &= lanes - 1
                copy_bytes(columns, 4 * column, records, place, 4)
                records[place + width], place = cells[row, column], place + size
        sizes[row] = place - start
    return sizes


@kernel
def move_rows(records: Bytes, sizes: Counts, starts: Counts, whole: Bytes) -> None:
    """Copy consecutive rows of `records`, of so many bytes each, to their `starts` in `whole`."""
    source = 0
    for row in range(len(sizes)):
        size, start = sizes[row], starts[row]
        for at in range(0, size if size >= WIDTH else 0, WIDTH):
            last = min(at, size - WIDTH)  # the last move overlaps the one before
            copy_bytes(records, source + last, whole, start + last, WIDTH)
        for at in range(size if size < WIDTH else 0):
            whole[start + at] = records[source + at]
        source += size
