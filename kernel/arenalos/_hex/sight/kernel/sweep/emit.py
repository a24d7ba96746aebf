"""Copying a tile's cells from its buffer, where they are by offset, into rows of the matrix."""

from typing import NamedTuple

from arenalos._hex.sight.kernel.arrays import Bytes, Cells, Ints
from arenalos._hex.sight.kernel.sweep.layers import INDEX, RUN, Layers, Stack, column_span
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, copy_bytes, prefetch
from arenalos._jit.transpose import HALF_WIDTH, transpose

_FEW = 25  # so few cells are quicker to copy one by one than to transpose


class Block(NamedTuple):
    """The part of the matrix that one tile's buffer holds: the lowest layers of some columns."""

    attackers: Stack
    targets: Stack
    west: int  # the first of the attackers' columns of the map
    columns: int
    across: int  # the columns from an attacker to its targets
    origin: int  # the place in the buffer for a step of 0 from address 0
    first_step: int  # the buffer has the steps from this one to `last_step`. Others have no sight
    last_step: int


@inline
def _move(by_row: Bytes, source: int, cells: Cells, place: int, count: int) -> None:
    """Copy 32, 16, 4 or 1 cells in one instruction."""
    if count == 32:
        copy_bytes(by_row, source, cells, place, 32)
    elif count == 16:
        copy_bytes(by_row, source, cells, place, 16)
    elif count == 4:
        copy_bytes(by_row, source, cells, place, 4)
    else:
        copy_bytes(by_row, source, cells, place, 1)


@inline
def _copy_rows(
    by_row: Bytes,
    start: int,
    rows: Ints,
    column: int,
    run: int,
    move: int,
    ahead: int,
    cells: Cells,
) -> None:
    """Copy `run` cells of each transposed row into the matrix, `move` cells at a time.

    The last move overlaps the one before, so as to end with the run. Each row's attacker is one
    address further on, so it finds any target one offset sooner. Meanwhile it has the processor
    fetch the cells that are so many `ahead`.
    """
    n = 0
    while n < len(rows):
        source, place = n * (by_row.shape[1] - 1) + start, rows[n] * cells.shape[1] + column
        n += 1
        if place < 0:
            continue
        _move(by_row, source, cells, place, move)
        prefetch(cells, place + ahead)
        part = move
        while move != 16 and part < run - move:
            _move(by_row, source + part, cells, place + part, move)
            prefetch(cells, place + ahead + part)
            part += move
        _move(by_row, source + run - move, cells, place + run - move, move)
        if move == 32:
            prefetch(cells, place + ahead + run - 1)


@inline
def _copy_run(
    by_row: Bytes, start: int, rows: Ints, column: int, run: int, ahead: int, cells: Cells
) -> None:
    """`_copy_rows`, with the widest move that fits a run of consecutive matrix columns."""
    if run >= 32:  # as constants, so that each size of move gets a loop of its own
        _copy_rows(by_row, start, rows, column, run, 32, ahead, cells)
    elif run >= 16:
        _copy_rows(by_row, start, rows, column, run, 16, ahead, cells)
    elif run >= 4:
        _copy_rows(by_row, start, rows, column, run, 4, ahead, cells)
    else:
        _copy_rows(by_row, start, rows, column, run, 1, ahead, cells)


@inline
def _copy_few(buffer: Bytes, place: int, rows: Ints, column: int, run: int, cells: Cells) -> None:
    """Copy a run straight from the buffer, cell by cell. `place` is the first row's first cell."""
    pitch = buffer.shape[1]
    for row in range(len(rows)):
        first = rows[row] * cells.shape[1] + column
        for n in range(run if first >= 0 else 0):
            copy_bytes(buffer, place + (n - row) * pitch + row, cells, first + n, 1)


@inline
def _a_column(stack: Stack, units: int) -> int:
    """How many of a side's `units` there are for each column of the map that a stack spans."""
    return units // (stack.extent.east + 1 - stack.extent.west)


@noinline
def emit(
    window: Window, layers: Layers, block: Block, buffer: Bytes, by_row: Bytes, cells: Cells
) -> None:
    """Write a block into the matrix, 16 attackers at a time.

    `buffer` is [step to the target, attacker's address], and `by_row` is room for its transpose.
    Where a range cuts the steps short, 16 rows of zeros must lie before and after them. Cells
    that are further out of range than that are not written.
    """
    rows_at, pitch = layers.numbers[block.attackers.first_row + INDEX], buffer.shape[1]
    columns_at = layers.numbers[block.targets.first_row + INDEX]
    runs = layers.numbers[block.targets.first_row + RUN]
    # From a cell to the one that is a column of the map further east, at both its ends.
    height, width = cells.shape
    ahead = _a_column(block.attackers, height) * width + _a_column(block.targets, width)
    for column in range(block.west, block.west + block.columns):
        first, end = column_span(window, block.attackers, column)
        north, south = column_span(window, block.targets, column + block.across)
        for at in range(first, end, HALF_WIDTH):
            rows = rows_at[at : min(at + HALF_WIDTH, end)]
            start = max(north, at + block.first_step)
            stop = min(south, at + len(rows) + block.last_step)
            few = len(rows) * (stop - start) <= _FEW
            for done in range(0, 0 if few else stop - start + len(rows) - 1, WIDTH):
                source = block.origin + (start - at - len(rows) + 1 + done) * pitch + at
                transpose(buffer, source, pitch, by_row, done, by_row.shape[1])
            there = start
            while there < stop:
                run, left = min(runs[there], stop - there), columns_at[there]
                if run and few:
                    place = block.origin + (there - at) * pitch + at
                    _copy_few(buffer, place, rows, left, run, cells)
                elif run:
                    _copy_run(by_row, len(rows) - 1 + there - start, rows, left, run, ahead, cells)
                there += max(run, 1)
