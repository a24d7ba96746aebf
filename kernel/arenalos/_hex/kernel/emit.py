"""From a tile's sheets, which are in order of offset, to rows of the matrix."""

from __future__ import annotations

from arenalos._hex.kernel.arrays import Bytes, Cells, Ints
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.tiles import END, FIRST, LAYERS, OUTWARD, RETURN, Sheets, Strips, Tile
from arenalos._jit.lanes import WIDTH, copy_bytes, prefetch, transpose


@noinline
def _transpose(by_offset: Bytes, start: int, by_row: Bytes, place: int) -> None:
    # Writing each turned row one byte further on makes its offsets line up as targets.
    transpose(by_offset, start, by_offset.shape[2], by_row, place, by_row.shape[1] + 1)


@noinline
def _copy_run(by_row: Bytes, start: int, rows: Ints, column: int, run: int, cells: Cells) -> None:
    """Copy `run` cells of each turned row into its row of the matrix. Moves overlap to fit."""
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
            for part in range(0, run - 4, 4):
                copy_bytes(by_row, source + part, cells, place + part, 4)
            copy_bytes(by_row, source + run - 4, cells, place + run - 4, 4)


@noinline
def _copy_scattered(by_row: Bytes, start: int, rows: Ints, columns: Ints, cells: Cells) -> None:
    for n in range(len(rows)):
        if rows[n] >= 0:
            source, row = by_row[n], cells[rows[n]]
            for m in range(len(columns)):
                if columns[m] >= 0:
                    row[columns[m]] = source[start + m]


@noinline
def _prefetch(rows: Ints, first: int, last: int, cells: Cells) -> None:
    """Fetch the cells while their rows are being turned."""
    for row in rows:
        column = last if row >= 0 and first >= 0 else -64
        while column > first - 64 and column >= 0:
            prefetch(cells, row * cells.shape[1] + column)
            column -= 64


@inline
def _emit(
    strips: Strips, attacking: int, target: int, sheets: Sheets, sheet: int, cells: Cells
) -> None:
    """Write one sheet into the matrix."""
    info, by_row = strips.info, sheets.by_row
    rows = strips.indices[attacking, info[attacking, FIRST] : info[attacking, END]]
    columns = strips.indices[target, info[target, FIRST] : info[target, END]]
    _, offsets, pitch = sheets.by_offset.shape
    for top in range(0, len(rows), WIDTH):
        group, below = rows[top : top + WIDTH], len(rows) - top
        _prefetch(group, columns[0], columns[len(columns) - 1], cells)
        for line in range(below - len(group), below + len(columns) - 1, 16):
            start = (sheet * offsets + line) * pitch + top
            _transpose(sheets.by_offset, start, by_row, WIDTH + line - below + 1)
        done = 0
        while done < len(columns):
            run = strips.runs[target, info[target, FIRST] + done]
            if run > 0:
                _copy_run(by_row, WIDTH + done, group, columns[done], run, cells)
            else:
                _copy_scattered(by_row, WIDTH + done, group, columns[done : done - run], cells)
            done += abs(run)


@noinline
def emit_tile(strips: Strips, tile: Tile, sheets: Sheets, cells: Cells) -> None:
    """Write a tile into the matrix, from two sheets for each pair of its layers."""
    far_layers = strips.info[tile.far, LAYERS]
    for sheet in range(2 * strips.info[tile.near, LAYERS] * far_layers):
        near, far = tile.near + sheet // 2 // far_layers, tile.far + sheet // 2 % far_layers
        if tile.directions & (RETURN if sheet & 1 else OUTWARD):
            attacking, target = (far, near) if sheet & 1 else (near, far)
            _emit(strips, attacking, target, sheets, sheet, cells)
