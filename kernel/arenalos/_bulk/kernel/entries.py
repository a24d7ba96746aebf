"""Picking the visible pairs out of blocks of cells, as the records of a sparse matrix."""

import numpy as np
from numpy.typing import NDArray

from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, copy_bytes, count_bits, lane_bits, load, store_long

Bytes = NDArray[np.uint8]
Counts = NDArray[np.int64]

_AT_ONCE = 10  # records: see `pack_entries`


@inline
def _visible(cells: Bytes, row: int, first: int) -> int:
    """A bit for each visible cell of a row from column `first` on, which are fewer than 32."""
    width = cells.shape[1]
    if width >= WIDTH:
        return lane_bits(~(load(cells, row * width + width - WIDTH) == 0)) >> first + WIDTH - width
    lanes = 0
    for column in range(first, width):
        lanes |= (cells[row, column] != 0) << column - first
    return lanes


@inline
def _list_runs(cells: Bytes, runs: Counts, ends: Counts, counts: Counts) -> int:
    """List each run of 32 cells with any that is visible, as its first column and their bits.

    For each row, `ends` gets the end of its runs, and `counts` its visible cells. Returns the sum.
    """
    listed, total, width = 0, 0, cells.shape[1]
    for row in range(len(cells)):
        before, first = total, 0
        while first + WIDTH <= width:
            lanes = lane_bits(~(load(cells, row * width + first) == 0))
            runs[listed], listed = first << WIDTH | lanes, listed + (lanes != 0)
            total, first = total + count_bits(lanes), first + WIDTH
        lanes = _visible(cells, row, first)
        runs[listed], listed = first << WIDTH | lanes, listed + (lanes != 0)
        total += count_bits(lanes)
        ends[row], counts[row] = listed, total - before
    return total


@kernel
def pack_entries(cells: Bytes, columns: Counts, width: int, size: int) -> tuple[Bytes, Counts]:
    """A record for each visible cell, row by row, and how many each row has.

    A loop over just the visible cells of a run would end where the processor does not expect. So
    records are written _AT_ONCE, and any too many are overwritten, or left after the last.

    Args:
        columns: The number of each column of `cells`.
        width: How many bytes a record has for that. The cell follows them, if there is room.
        size: The bytes of a record.
    """
    runs = np.empty(len(cells) * (cells.shape[1] // WIDTH + 1) + 1, np.int64)
    ends, counts = np.empty(len(cells), np.int64), np.empty(len(cells), np.int64)
    records = np.empty((_list_runs(cells, runs, ends, counts) + _AT_ONCE) * size + 8, np.uint8)
    run, start, shift = 0, 0, 8 * width
    for row in range(len(cells)):
        while run < ends[row]:
            first, lanes, run = runs[run] >> WIDTH, runs[run] & (1 << WIDTH) - 1, run + 1
            place, start = start, start + count_bits(lanes) * size
            last = 1 << min(cells.shape[1] - first, WIDTH) - 1
            while lanes:
                for _ in range(_AT_ONCE):
                    column = first + trailing_zeros(lanes | last)
                    lanes &= lanes - 1
                    store_long(
                        records, place, columns[column] | np.int64(cells[row, column]) << shift
                    )
                    place += size
    return records, counts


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
