"""The cells of a saved matrix, which are read and checked a block of rows at a time."""

import bisect
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.derived import lazy
from arenalos._core.matrix.encodings import Entries, Form, Store

BLOCK = 128 << 10
"""The most bytes of cells in a block, unless one row has more. Larger blocks compress a little
better, and make a first look-up slower."""
_ASK_EVERY = 256  # blocks that are kept, between two looks at the free memory


class Blocked(Store):
    """A store that gets the rows from `edges[n]` to `edges[n + 1]` by calling `read(n)`.

    Look-ups keep the blocks that they read, and drop them all when memory runs short. A pass over
    many rows keeps none. Threads that race at worst read a block twice.
    """

    def __init__(
        self, shape: tuple[int, int], form: Form, edges: NDArray[Any], read: Callable[[int], Store]
    ) -> None:
        self.shape, self.form = shape, form
        self._edge_array, self._read = edges, read
        self._kept: dict[int, Store] = {}

    @lazy
    def _edges(self) -> list[int]:
        """The edges as a list, which is quicker to search but would make opening slower."""
        return self._edge_array.tolist()

    def cell(self, row: int, column: int) -> int:
        number = bisect.bisect_right(self._edges, row) - 1
        block = self._kept.get(number) or self._keep(number)
        return block.cell(row - self._edges[number], column)

    def row(self, row: int) -> NDArray[np.uint8]:
        number = bisect.bisect_right(self._edges, row) - 1
        return (self._kept.get(number) or self._keep(number)).row(row - self._edges[number])

    def rows(self, start: int, stop: int) -> NDArray[np.uint8]:
        cells, at = np.empty((stop - start, self.shape[1]), np.uint8), 0
        for block, first, last in self._parts(start, stop):
            cells[at : (at := at + last - first)] = block.rows(first, last)
        return cells

    def count(self, start: int, stop: int) -> int:
        return sum(block.count(first, last) for block, first, last in self._parts(start, stop))

    def entries(self, start: int, stop: int) -> Entries:
        parts = [block.entries(first, last) for block, first, last in self._parts(start, stop)]
        return Entries.joined(parts) if parts else super().entries(start, stop)

    def spans(self) -> Iterator[tuple[int, int]]:
        return itertools.pairwise(self._edges)

    def _keep(self, number: int) -> Store:
        count = len(self._kept) + 1
        if not count % _ASK_EVERY and memory.available() < 4 * count * BLOCK:
            self._kept = {}
        block = self._kept[number] = self._read(number)
        return block

    def _parts(self, start: int, stop: int) -> Iterator[tuple[Store, int, int]]:
        """Each block that has some of these rows, with their start and stop within it."""
        edges = self._edges
        for number in range(bisect.bisect_right(edges, start) - 1, bisect.bisect_left(edges, stop)):
            top, bottom = edges[number : number + 2]
            block = self._kept.get(number) or self._read(number)
            yield block, max(start, top) - top, min(stop, bottom) - top
