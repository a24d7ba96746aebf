"""A range-limited matrix, at a cost that follows the pairs in range.

A band of consecutive rows is cut into patches of the map, and each patch is traced against
only the columns near it.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import Progress, run_blocks
from arenalos._core.blocks import split_rows
from arenalos._core.positions import Indices
from arenalos._core.query import Query
from arenalos._matrix.encodings import Entries, Form, Sparse, starts_of

_BYTES_PER_PAIR = 40  # at most, while a patch's visible pairs are being picked out
_BYTES_PER_ROW = 300  # besides its entries
_MOST_PAIRS = 1 << 23  # in one patch


def trace_nearby(
    query: Query, form: Form, rows: Indices, columns: Indices, size: int
) -> Iterator[Sparse]:
    """The matrix in blocks of rows, within twice `size` bytes."""
    search = _Search(query, form, columns, size)
    row_bytes = _BYTES_PER_ROW + 2 * search.most_near() * form.entry_type(len(columns)).itemsize
    for band, part in split_rows(query, len(rows), size // row_bytes):
        yield search.band(rows[band], part.progress)


def _square_numbers(squares: NDArray[np.float64]) -> NDArray[np.float64]:
    """One number for each (x, y) of a grid of squares."""
    return squares[:, 0] * 4096 + squares[:, 1]


class _Search:
    """Finds the visible pairs in range, from any rows to the matrix's columns."""

    def __init__(self, query: Query, form: Form, columns: Indices, size: int) -> None:
        assert form.max_range is not None
        self.form, self.max_range, self.columns = form, form.max_range, columns
        self.threads = query.threads  # each takes whole patches
        self.query = query._replace(threads=1, progress=None)
        self.points = query.arena.coordinates[:, :2]
        self.reach, self.patch_size = query.game.range_search(form.max_range)
        self.most_pairs = max(1, min(size // (self.threads * _BYTES_PER_PAIR), _MOST_PAIRS))

    def most_near(self) -> int:
        """A bound on the columns in range of any place: they lie in 3 by 3 squares of the reach."""
        squares = _square_numbers(self.points[self.columns] // max(self.reach, 1))
        counts = np.unique(squares, return_counts=True)[1]
        return min(9 * int(counts.max(initial=0)), len(self.columns))

    def band(self, rows: Indices, progress: Progress | None) -> Sparse:
        """The block for these rows."""
        points = self.points[rows]
        around = self._near(points, np.arange(len(self.columns)))
        patch_of = _square_numbers((points - points.min(axis=0)) // self.patch_size)
        order = np.argsort(patch_of, kind="stable")
        patches = np.split(order, np.flatnonzero(np.diff(patch_of[order])) + 1)
        counts = np.zeros(len(rows), np.int64)
        entries: list[bytes | memoryview] = [b""] * len(rows)

        def trace(patch: Indices) -> None:
            near = self._near(points[patch], around)
            if not len(near):
                return
            parts = min(len(patch), math.ceil(len(patch) * len(near) / self.most_pairs))
            for part in np.array_split(patch, parts):
                found = self._visible(rows[part], near)
                counts[part] = np.diff(found.starts)
                data = found.data.view(np.uint8).data
                ends = itertools.pairwise((found.starts * found.data.itemsize).tolist())
                for row, (start, stop) in zip(part.tolist(), ends, strict=True):
                    entries[row] = data[start:stop]

        run_blocks(trace, patches, self.threads, progress)
        data = np.frombuffer(b"".join(entries), self.form.entry_type(len(self.columns)))
        return Sparse(data, (len(rows), len(self.columns)), starts_of(counts), self.form)

    def _near(self, points: NDArray[np.float64], among: Indices) -> Indices:
        """Those of the matrix's columns `among` that are within reach of the box round `points`."""
        there = self.points[self.columns[among]]
        gap = there - there.clip(points.min(axis=0), points.max(axis=0))
        return among[gap[:, 0] ** 2 + gap[:, 1] ** 2 <= self.reach**2]

    def _visible(self, rows: Indices, near: Indices) -> Sparse:
        query, columns = self.query, self.columns[near]
        in_range = query.game.in_range(query.arena, rows, columns, self.max_range)
        found = Entries.of(query.matrix(rows, columns).cells, in_range)
        return Sparse.of(found._replace(columns=near[found.columns]), len(self.columns), self.form)
