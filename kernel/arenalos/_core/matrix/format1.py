"""The cells of format 1: one uncompressed array, with a checksum for each chunk of it."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.arrays import starts_of
from arenalos._core.matrix.archive import Archive
from arenalos._core.matrix.blocked import Blocked
from arenalos._core.matrix.encodings import Encoded, Form, Sparse, Store, dense
from arenalos._core.matrix.members import CHUNK, AlignedWriter, checksums_of


def write_cells(
    archive: AlignedWriter, shape: tuple[int, int], form: Form, blocks: Iterable[Encoded]
) -> None:
    """Add the cells and their checksums, holding one block at a time."""
    if form.max_range is None:
        pieces, whole = map(attrgetter("data"), blocks), (shape[0], form.row_bytes(shape[1]))
        checksums = archive.stream("cells", np.dtype(np.uint8), whole, pieces)
    else:
        checksums = _write_sparse(archive, form.entry_type(shape[1]), blocks)
    archive.put("checksums", np.array(checksums, "<u4"))


def _write_sparse(
    archive: AlignedWriter, entry: np.dtype[Any], blocks: Iterable[Encoded]
) -> list[int]:
    """Add the entries and where each row's start. Returns the entries' checksums."""
    counts = [np.zeros(0, np.int64)]

    def entries(block: Encoded) -> NDArray[Any]:
        assert isinstance(block, Sparse)
        counts.append(np.diff(block.starts))
        return block.data

    checksums = archive.stream("cells", entry, None, map(entries, blocks))
    archive.put("starts", starts_of(np.concatenate(counts)).astype("<i8"))
    return checksums


def read_cells(archive: Archive, shape: tuple[int, int], form: Form, verify: bool) -> Store:
    """The cells. Those of a small file are checked at once, whatever `verify` says."""
    cells = _Cells(archive, shape, form, verify or archive.content is not None)
    if archive.content is not None:
        return cells.rows(0, shape[0])
    edges = cells.edges()
    return Blocked(
        shape, form, edges, lambda number: cells.rows(*edges[number : number + 2].tolist())
    )


class _Cells:
    """Reads any rows of the member `cells`, in whole chunks so that they can be checked."""

    def __init__(self, archive: Archive, shape: tuple[int, int], form: Form, verify: bool) -> None:
        self._archive, self._form, self._verify = archive, form, verify
        self._height, self._width = height, width = shape
        self._starts: NDArray[np.int64] | None = None
        if form.max_range is None:
            self._offset = archive.offset("cells", np.uint8, (height, form.row_bytes(width)))
            self._size = height * form.row_bytes(width)
        else:
            starts = self._starts = archive.array("starts", "<i8", (height + 1,))
            if starts[0] != 0 or (starts[1:] < starts[:-1]).any():
                raise archive.damaged("`starts` is out of order")
            self._offset = archive.offset("cells", form.entry_type(width), (int(starts[-1]),))
            self._size = int(starts[-1]) * form.entry_type(width).itemsize
        self._sums = archive.array("checksums", "<u4", (-(-self._size // CHUNK),))

    def edges(self) -> NDArray[np.int64]:
        """The first row of each block of about one chunk, and then the number of rows."""
        step = max(1, CHUNK * self._height // max(1, self._size))
        return np.append(np.arange(0, self._height, step), self._height)

    def rows(self, start: int, stop: int) -> Encoded:
        """These rows, in the file's own encoding."""
        form, shape = self._form, (stop - start, self._width)
        if self._starts is None:
            step = form.row_bytes(self._width)
            data = self._read(start * step, stop * step)
            return dense(data.reshape(stop - start, step), self._width, form)
        entry, starts = form.entry_type(self._width), self._starts[start : stop + 1]
        first, last = (int(starts[end]) * entry.itemsize for end in (0, -1))
        data = self._read(first, last).view(entry)
        return Sparse(data, shape, starts - starts[0], form)

    def _read(self, start: int, stop: int) -> NDArray[np.uint8]:
        """A private copy of some bytes of the cells."""
        first, last = start - start % CHUNK, min(stop + -stop % CHUNK, self._size)
        with self._archive.parsing("`cells`"):
            data = memoryview(self._archive.read_at(self._offset + first, last - first))
        sums = self._sums[first // CHUNK : -(-last // CHUNK)].tolist()
        if len(data) < last - first or (self._verify and checksums_of(data) != sums):
            raise self._archive.damaged("its cells do not match their checksum")
        return np.frombuffer(bytes(data[start - first : stop - first]), np.uint8)
