"""From a tile buffer, which is in order of offset, to rows of the matrix."""

from arenalos._hex.kernel.arrays import Bytes, Cells, Ints, address_of
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.sweep.layers import INDEX, RUN, Layers
from arenalos._hex.kernel.window import Window
from arenalos._jit.lanes import WIDTH, copy_bytes, prefetch, transpose

_FEW = 25  # cells, which are sooner copied than transposed


@noinline
def _transpose(by_offset: Bytes, start: int, by_row: Bytes, place: int) -> None:
    # Writing each row one byte further on makes its offsets line up as targets.
    transpose(by_offset, start, by_offset.shape[1], by_row, place, by_row.shape[1] + 1)


@inline
def _copy_run(by_row: Bytes, start: int, rows: Ints, column: int, run: int, cells: Cells) -> None:
    """Copy `run` cells of each transposed row into its row of the matrix. Moves overlap to fit."""
    for n in range(len(rows)):
        if rows[n] < 0:
            continue
        source, place = n * by_row.shape[1] + start, rows[n] * cells.shape[1] + column
        if run >= 32:
            part = run - 32
            while part > 0:
                copy_bytes(by_row, source + part, cells, place + part, 32)
                part -= 32
            copy_bytes(by_row, source, cells, place, 32)
        elif run >= 16:
            copy_bytes(by_row, source, cells, place, 16)
            copy_bytes(by_row, source + run - 16, cells, place + run - 16, 16)
        else:
            part = run
            while part >= 4:
                part -= 4
                copy_bytes(by_row, source + part, cells, place + part, 4)
            while part:
                part -= 1
                copy_bytes(by_row, source + part, cells, place + part, 1)


@inline
def _prefetch(rows: Ints, first: int, count: int, cells: Cells) -> None:
    """Fetch the cells while their rows are being transposed."""
    for row in rows:
        column = min(first + count, cells.shape[1]) - 1 if row >= 0 and first >= 0 else -64
        while column > first - 64 and column >= 0:
            prefetch(cells, row * cells.shape[1] + column)
            column -= 64


@inline
def _copy_few(by_offset: Bytes, place: int, rows: Ints, columns: Ints, cells: Cells) -> None:
    """Copy cell by cell. `place` is that of the first row's cell in the first column."""
    pitch = by_offset.shape[1]
    for row in range(len(rows)):
        for column in range(len(columns)):
            if min(rows[row], columns[column]) >= 0:
                cell = rows[row] * cells.shape[1] + columns[column]
                copy_bytes(by_offset, place + (column - row) * pitch + row, cells, cell, 1)


@inline
def column_span(window: Window, layers: Layers, column: int) -> tuple[int, int]:
    """The first and the end of the addresses at which a column of the map can have units."""
    north, south = layers.extent.north - window.north, layers.extent.south - window.north
    first = address_of(column - window.west, north, window.pitch)
    return first, first + south + 1 - north


@noinline
def emit(
    window: Window,
    attackers: Layers,
    targets: Layers,
    columns: tuple[int, int],
    by_offset: Bytes,
    origin: tuple[int, int],
    by_row: Bytes,
    cells: Cells,
) -> None:
    """Write the cells between the lowest layers of an attackers' column and a targets' one.

    `by_offset` is [step to the target, attacker's address], each less its part of `origin`.
    """
    first, end = column_span(window, attackers, columns[0])
    start, stop = column_span(window, targets, columns[1])
    if (end - first) * (stop - start) <= _FEW:
        place = (start - first - origin[0]) * by_offset.shape[1] + first - origin[1]
        rows, others = attackers.numbers[INDEX, first:end], targets.numbers[INDEX, start:stop]
        _copy_few(by_offset, place, rows, others, cells)
        return
    for at in range(first, end, WIDTH):
        rows = attackers.numbers[INDEX, at : min(at + WIDTH, end)]
        _prefetch(rows, targets.numbers[INDEX, start], stop - start, cells)
        for step in range(start - at - len(rows) + 1, stop - at, 16):
            place = (step - origin[0]) * by_offset.shape[1] + at - origin[1]
            _transpose(by_offset, place, by_row, WIDTH + at + step - start)
        there = start
        while there < stop:
            run = min(targets.numbers[RUN, there], stop - there)
            if run:
                column = targets.numbers[INDEX, there]
                _copy_run(by_row, WIDTH + there - start, rows, column, run, cells)
            there += max(run, 1)
