"""The ways to hold a matrix's cells. Each can be read a row or a pair at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.arrays import starts_of
from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import VISIBLE

_SPAN = 1 << 20  # cells, in a block of `Store.spans`


class Form(NamedTuple):
    """What a matrix leaves out: all but visibility, and the pairs beyond a range."""

    visibility_only: bool = False
    max_range: float | None = None

    @property
    def encoding(self) -> str:
        """The name of this form in a saved matrix."""
        depth = "bits" if self.visibility_only else "bytes"
        return depth if self.max_range is None else f"sparse-{depth}"

    def entry_type(self, columns: int) -> np.dtype[Any]:
        """The record that a sparse form keeps for each visible pair."""
        fields = [("column", "<u2" if columns <= 1 << 16 else "<u4")]
        return np.dtype(fields if self.visibility_only else [*fields, ("cell", "u1")])

    def row_bytes(self, columns: int) -> int:
        """The size of a row in a form that is not sparse."""
        return (columns + 7) // 8 if self.visibility_only else columns


class Entries(NamedTuple):
    """The visible pairs of some rows, in order."""

    counts: NDArray[np.intp]  # for each row
    columns: NDArray[np.integer[Any]]
    cells: NDArray[np.uint8]

    @classmethod
    def of(cls, cells: NDArray[np.uint8], wanted: NDArray[np.bool_] | None = None) -> Entries:
        """The visible pairs among `cells`, [row, column], leaving out any that is not `wanted`."""
        height, width = cells.shape
        places = np.flatnonzero(cells != 0 if wanted is None else (cells != 0) & wanted)
        counts = np.diff(np.searchsorted(places, np.arange(height + 1) * width))
        return cls(
            counts, places - np.repeat(np.arange(height) * width, counts), cells.take(places)
        )

    @classmethod
    def joined(cls, parts: list[Entries]) -> Entries:
        """The pairs of one or more runs of rows, one after another."""
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


class Store(ABC):
    """The cells of a matrix, however they are held."""

    form = Form()
    shape: tuple[int, int]

    @abstractmethod
    def rows(self, start: int, stop: int) -> NDArray[np.uint8]:
        """The cell bytes of these rows. They are a view only in `Bytes`."""

    @abstractmethod
    def cell(self, row: int, column: int) -> int:
        """One cell byte."""

    def row(self, row: int) -> NDArray[np.uint8]:
        """The cell bytes of one row, for a look-up."""
        return self.rows(row, row + 1)[0]

    def count(self, start: int, stop: int) -> int:
        """The number of visible pairs in these rows."""
        return int(np.count_nonzero(self.rows(start, stop)))

    def entries(self, start: int, stop: int) -> Entries:
        """The visible pairs of these rows."""
        return Entries.of(self.rows(start, stop))

    def spans(self) -> Iterator[tuple[int, int]]:
        """The (start, stop) of blocks that cover the rows, each small enough to unpack at once."""
        height, width = self.shape
        step = max(1, _SPAN // max(1, width))
        return ((start, min(start + step, height)) for start in range(0, height, step))

    def visible_pairs(self) -> int:
        """The number of visible pairs."""
        return sum(self.count(*span) for span in self.spans())


class Encoded(Store):
    """Cells in memory. `data` is read-only, and laid out as a file of format 1 holds it."""

    def __init__(self, data: NDArray[Any], shape: tuple[int, int]) -> None:
        data.setflags(write=False)
        self.data, self.shape = data, shape


class Bytes(Encoded):
    """A cell byte for every pair."""

    def rows(self, start: int, stop: int) -> NDArray[np.uint8]:
        return self.data[start:stop]

    def cell(self, row: int, column: int) -> int:
        return self.data.item(row, column)


class Bits(Encoded):
    """Visibility alone, as `np.packbits(visible, axis=1)`."""

    form = Form(visibility_only=True)

    @classmethod
    def of(cls, cells: NDArray[np.uint8]) -> Bits:
        """The visibility of `cells`, [row, column]."""
        return cls(np.packbits(cells, axis=1), (cells.shape[0], cells.shape[1]))

    def rows(self, start: int, stop: int) -> NDArray[np.uint8]:
        return np.unpackbits(self.data[start:stop], axis=1, count=self.shape[1])

    def cell(self, row: int, column: int) -> int:
        return self.data.item(row, column >> 3) >> (7 - (column & 7)) & VISIBLE

    def count(self, start: int, stop: int) -> int:
        return int(np.bitwise_count(self.data[start:stop]).sum())


class Sparse(Encoded):
    """The visible pairs within a range. Row `i` has `data[starts[i] : starts[i + 1]]`."""

    def __init__(
        self, data: NDArray[Any], shape: tuple[int, int], starts: NDArray[np.int64], form: Form
    ) -> None:
        super().__init__(data, shape)
        self.starts = starts
        self.form = form

    @classmethod
    def of(cls, entries: Entries, width: int, form: Form) -> Sparse:
        """A store of the visible pairs of a matrix with `width` columns."""
        data = np.empty(len(entries.columns), form.entry_type(width))
        data["column"] = entries.columns
        if not form.visibility_only:
            data["cell"] = entries.cells
        return cls(data, (len(entries.counts), width), starts_of(entries.counts), form)

    def count(self, start: int, stop: int) -> int:
        return len(self._listed(start, stop))

    def entries(self, start: int, stop: int) -> Entries:
        listed = self._listed(start, stop)
        columns = listed["column"]
        if columns.size and columns.max() >= self.shape[1]:
            raise ArenaError("a saved matrix is damaged: it names a column that it does not have")
        bare = self.form.visibility_only
        cells = np.full(len(listed), VISIBLE, np.uint8) if bare else listed["cell"]
        return Entries(np.diff(self.starts[start : stop + 1]), columns, cells)

    def rows(self, start: int, stop: int) -> NDArray[np.uint8]:
        rows = np.zeros((stop - start, self.shape[1]), np.uint8)
        for index, row in enumerate(rows, start):
            entries = self.entries(index, index + 1)
            row[entries.columns] = entries.cells
        return rows

    def cell(self, row: int, column: int) -> int:
        listed = self._listed(row, row + 1)
        columns = listed["column"]
        at = columns.searchsorted(columns.dtype.type(column))
        if at == len(columns) or columns[at] != column:
            return 0
        return VISIBLE if self.form.visibility_only else int(listed["cell"][at])

    def _listed(self, start: int, stop: int) -> NDArray[Any]:
        return self.data[self.starts.item(start) : self.starts.item(stop)]


def dense(data: NDArray[np.uint8], width: int, form: Form) -> Encoded:
    """Rows of `width` columns, as bits or as bytes, whichever `form` keeps."""
    return (Bits if form.visibility_only else Bytes)(data, (len(data), width))


def recoded(store: Store, form: Form) -> Iterator[Encoded]:
    """The rows of `store`, block by block, encoded in `form`. Both have one range limit."""
    for start, stop in store.spans():
        if form.max_range is not None:
            yield Sparse.of(store.entries(start, stop), store.shape[1], form)
        elif form.visibility_only:
            yield Bits.of(store.rows(start, stop))
        else:
            yield Bytes(store.rows(start, stop), (stop - start, store.shape[1]))
