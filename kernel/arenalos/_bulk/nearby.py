"""A range-limited matrix, at a cost that follows the pairs in range.

A band of consecutive rows is cut into patches of the map, and each patch is traced against
only the columns near it.
"""

import math
from collections.abc import Iterator

import numpy as np

from arenalos._api.nearby import Neighbours
from arenalos._api.ranges import cells_within
from arenalos._base import pages
from arenalos._base.arrays import for_kernel, starts_of
from arenalos._base.threads import Progress, run_blocks
from arenalos._bulk.kernel.entries import Bytes, Counts, move_rows, pack_entries
from arenalos._core.blocks import split_rows
from arenalos._core.matrix.encodings import Form, Sparse
from arenalos._core.positions import Indices
from arenalos._core.query import Query

_BYTES_PER_PAIR = 16  # at most, while a patch's visible pairs are being picked out
_BYTES_PER_ROW = 300  # besides its entries
_MOST_PAIRS = 1 << 23  # in one patch


def trace_nearby(
    query: Query, form: Form, rows: Indices, columns: Indices, size: int
) -> Iterator[Sparse]:
    """A range-limited matrix in blocks of rows. At most twice `size` bytes are held at once."""
    search = _Search(query, form, columns, size)
    most = search.neighbours.most()
    pages.reuse()
    row_bytes = _BYTES_PER_ROW + 2 * most * form.entry_type(len(columns)).itemsize
    for band, part in split_rows(query, len(rows), size // row_bytes):
        yield search.band(rows[band], part.progress)


class _Search:
    """Finds the visible pairs in range, from any rows to the matrix's columns."""

    def __init__(self, query: Query, form: Form, columns: Indices, size: int) -> None:
        assert form.max_range is not None
        self.form, self.columns = form, columns
        self.entry = form.entry_type(len(columns))
        self.threads = query.threads  # each takes whole patches
        self.cells = cells_within(query._replace(threads=1, progress=None), form.max_range)
        self.neighbours = Neighbours(query, columns, form.max_range)
        self.most_pairs = max(1, min(size // (self.threads * _BYTES_PER_PAIR), _MOST_PAIRS))

    def band(self, rows: Indices, progress: Progress | None) -> Sparse:
        """The visible pairs in range from these rows, traced a patch at a time on the threads."""
        sizes, found = np.zeros(len(rows), np.int64), []

        def trace(patch: Indices) -> None:
            near = self.neighbours.near(rows[patch])
            if not len(near):
                return
            parts = min(len(patch), math.ceil(len(patch) * len(near) / self.most_pairs))
            for n in range(parts):
                part = patch[len(patch) * n // parts : len(patch) * (n + 1) // parts]
                records, sizes[part] = self._visible(rows[part], near)
                found.append((part, records))

        run_blocks(trace, self.neighbours.patches(rows), self.threads, progress)
        starts = starts_of(sizes)
        data = pages.empty((int(starts[-1]),), np.uint8)
        for part, records in found:
            move_rows(records, sizes[part], starts[part], data)
        shape = len(rows), len(self.columns)
        return Sparse(data.view(self.entry), shape, starts // self.entry.itemsize, self.form)

    def _visible(self, rows: Indices, near: Indices) -> tuple[Bytes, Counts]:
        """The records of the pairs that are seen, as bytes, and how many bytes each row has."""
        cells = self.cells(rows, self.columns.take(near))
        size, width = self.entry.itemsize, self.entry["column"].itemsize
        records, counts = pack_entries(for_kernel(cells), near, width, size)
        return records, counts * size
