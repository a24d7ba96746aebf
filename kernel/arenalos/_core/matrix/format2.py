"""The cells of format 2: a deflated member for each block of rows.

Under a range limit most of a row is 0, and a large map's rows could not even be written out in
reasonable time. So a block holds only some *runs* of columns, side by side. The rest are 0.

    columns   0         40      70            200     230        width
    block     ..........#########.............#########..........
                        `---run--'            `---run--'
"""

import bisect
import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.arrays import runs_from, starts_of
from arenalos._core.matrix.archive import Archive
from arenalos._core.matrix.blocked import BLOCK, Blocked
from arenalos._core.matrix.encodings import Encoded, Entries, Form, Store, dense
from arenalos._core.matrix.members import DeflatingWriter

Runs = NDArray[np.int64]
"""[run, 2]: the first column of each run, and the one after its last. They are in order."""

_LEAST_GAP = 32  # columns between two runs: fewer cost less as zeros than as another run


def write_cells(
    archive: DeflatingWriter, shape: tuple[int, int], form: Form, blocks: Iterable[Encoded]
) -> None:
    """Add the cells, cut into small blocks, and the two tables that say what each block holds."""
    edges, listed = [0], list[list[int]]()
    for given in blocks:
        for cells, runs in (_whole_rows if form.max_range is None else _narrowed_rows)(given):
            number = len(edges) - 1
            archive.put(f"cells_{number}", cells)
            edges.append(edges[-1] + len(cells))
            listed += ([number, *run] for run in runs.tolist())
            del cells
        del given  # before the next is made
    archive.put("blocks", np.array(edges, "<i4"))
    archive.put("runs", np.array(listed, "<i4").reshape(-1, 3))


def _whole_rows(given: Encoded) -> Iterator[tuple[NDArray[np.uint8], Runs]]:
    """Dense rows as blocks, each with the one run of all the columns."""
    step, runs = max(1, BLOCK // max(1, given.data.shape[1])), np.array([[0, given.shape[1]]])
    return ((given.data[at : at + step], runs) for at in range(0, given.shape[0], step))


def _narrowed_rows(given: Store) -> Iterator[tuple[NDArray[np.uint8], Runs]]:
    """Sparse rows as blocks, each with the runs of columns in which it has any sight."""
    (height, width), form = given.shape, given.form
    start, step = 0, max(1, BLOCK // max(1, form.row_bytes(width)))
    while start < height:
        count = min(step, height - start)
        entries = given.entries(start, start + count)
        runs = _runs_of(entries.columns)
        offsets = starts_of(runs[:, 1] - runs[:, 0])
        room = max(1, BLOCK // max(1, form.row_bytes(int(offsets[-1]))))  # for rows this wide
        if count > room:
            step = max(room, count // 2)
            continue
        cells = np.zeros((count, offsets[-1]), np.uint8)
        if len(runs):
            place = np.empty(runs[-1, 1] - runs[0, 0], np.intp)  # in the block, of each column
            place[_columns_of(runs) - runs[0, 0]] = np.arange(offsets[-1])
            rows = np.repeat(np.arange(count) * offsets[-1], entries.counts)
            cells.reshape(-1)[rows + place[entries.columns - runs[0, 0]]] = entries.cells
        yield np.packbits(cells, axis=1) if form.visibility_only else cells, runs
        # More rows need more columns, so grow only part of the way.
        start, step = start + count, min(4 * count, (count + room) // 2)


def _runs_of(columns: NDArray[np.integer[Any]]) -> Runs:
    """Runs that cover some columns, which may come in any order and repeat."""
    if not len(columns):
        return np.empty((0, 2), np.int64)
    low = int(columns.min())
    used = low + np.flatnonzero(np.bincount(columns - low))
    gaps = np.flatnonzero(np.diff(used) > _LEAST_GAP)
    return np.column_stack([used[np.append(0, gaps + 1)], used[np.append(gaps, -1)] + 1])


def _columns_of(runs: Runs) -> NDArray[np.int64]:
    """Every column in some runs."""
    return runs_from(runs[:, 0], runs[:, 1] - runs[:, 0])


def read_cells(archive: Archive, shape: tuple[int, int], form: Form) -> Store:
    """The cells. Each block is inflated and checked when it is used."""
    edges = archive.array("blocks", "<i4", (None,))
    if not len(edges) or (edges[0], edges[-1]) != (0, shape[0]) or (np.diff(edges) < 1).any():
        raise archive.damaged("`blocks` is out of order")
    listed = archive.array("runs", "<i4", (None, 3)).astype(np.int64)
    ends = listed[:, 1:]
    in_order = (np.diff((listed[:, :1] * (shape[1] + 1) + ends).ravel()) >= 0).all()
    if not in_order or (ends < 0).any() or (ends > shape[1]).any():
        raise archive.damaged("`runs` is out of order")
    if any(f"cells_{number}" not in archive.members for number in range(len(edges) - 1)):
        raise archive.damaged("a block of its cells is missing")
    firsts = listed[:, 0].searchsorted(np.arange(len(edges)))
    read = functools.partial(_read_block, archive, form, shape[1], np.diff(edges), firsts, ends)
    return Blocked(shape, form, edges, read)


def _read_block(
    archive: Archive,
    form: Form,
    width: int,
    heights: NDArray[np.int32],
    firsts: NDArray[np.intp],
    every_run: Runs,
    number: int,
) -> Store:
    """One block, whose runs are those of `every_run` from `firsts[number]` to the next block's."""
    runs = every_run[firsts[number] : firsts[number + 1]]
    held = sum(stop - start for start, stop in runs.tolist())
    data = archive.array(f"cells_{number}", np.uint8, (int(heights[number]), form.row_bytes(held)))
    block = dense(data, held, form)
    return block if held == width else _Narrowed(block, runs, width)


class _Narrowed(Store):
    """Rows of `width` columns, of which `block` holds those in `runs`."""

    def __init__(self, block: Store, runs: Runs, width: int) -> None:
        self.shape, self._block, self._runs = (block.shape[0], width), block, runs
        self._ends: list[int] = runs.ravel().tolist()
        self._offsets: list[int] = starts_of(runs[:, 1] - runs[:, 0]).tolist()

    def cell(self, row: int, column: int) -> int:
        run, is_inside = divmod(bisect.bisect_right(self._ends, column), 2)
        if not is_inside:
            return 0
        return self._block.cell(row, self._offsets[run] + column - self._ends[2 * run])

    def rows(self, start: int, stop: int) -> NDArray[np.uint8]:
        cells = np.zeros((stop - start, self.shape[1]), np.uint8)
        held = self._block.rows(start, stop)
        for (first, last), at in zip(self._runs.tolist(), self._offsets, strict=False):
            cells[:, first:last] = held[:, at : at + last - first]
        return cells

    def count(self, start: int, stop: int) -> int:
        return self._block.count(start, stop)

    def entries(self, start: int, stop: int) -> Entries:
        held = self._block.entries(start, stop)
        return held._replace(columns=_columns_of(self._runs)[held.columns])
