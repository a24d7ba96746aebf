"""Picking the visible pairs out of blocks of cells, as the records of a sparse matrix."""

import numpy as np
from numpy.typing import NDArray

from arenalos._jit.forward import inline, kernel
from arenalos._jit.gather import list_lanes
from arenalos._jit.lanes import WIDTH, copy_bytes, count_bits, lane_bits, load, store_long

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint32]
Counts = NDArray[np.int64]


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
def _flag_visible(cells: Bytes, flags: Words, counts: Counts) -> int:
    """Set a bit in `flags` for each visible cell, and count them by row. Returns the sum."""
    total, width = 0, cells.shape[1]
    for row in range(len(cells)):
        count, whole = 0, width // WIDTH
        for run in range(whole):
            lanes = lane_bits(~(load(cells, row * width + run * WIDTH) == 0))
            flags[row, run], count = lanes, count + count_bits(lanes)
        lanes = _visible(cells, row, whole * WIDTH)
        flags[row, whole], counts[row] = lanes, count + count_bits(lanes)
        total += counts[row]
    return total


@kernel
def pack_entries(cells: Bytes, columns: Counts, width: int, size: int) -> tuple[Bytes, Counts]:
    """A record for each visible cell, row by row, and how many each row has.

    Args:
        columns: The number of each column of `cells`.
        width: How many bytes a record has for that. The cell follows them, if there is room.
        size: The bytes of a record.
    """
    flags = np.zeros((len(cells), (cells.shape[1] // WIDTH // WIDTH + 1) * WIDTH), np.uint32)
    counts = np.empty(len(cells), np.int64)
    records = np.empty(_flag_visible(cells, flags, counts) * size + 8, np.uint8)
    runs, seen = np.empty(flags.shape[1] + 8, np.uint32), np.empty(cells.shape[1] + 8, np.uint32)
    place, shift = 0, 8 * width
    for row in range(len(cells)):
        busy = count = 0  # runs of 32 cells with any that is visible, and then those cells
        for first in range(0, flags.shape[1], WIDTH):
            lanes = lane_bits(~(load(flags, row * flags.shape[1] + first) == 0))
            busy = list_lanes(runs, busy, lanes, first)
        for n in range(busy):
            count = list_lanes(seen, count, flags[row, runs[n]], runs[n] * WIDTH)
        for n in range(count):
            at = seen[n]
            store_long(records, place, columns[at] | np.int64(cells[row, at]) << shift)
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
