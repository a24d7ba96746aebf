"""Finding the pairs that may be in range, at a cost that does not grow with the arena."""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from arenalos._api.ranges import ruler_of
from arenalos._core.positions import Indices
from arenalos._core.query import Query

_FEW = 400  # positions: finding those in range would cost more than tracing them all
_STRIP = 1 << 13  # more than any y, so that strip * _STRIP + y sorts by strip and then by y


class Neighbours:
    """A spatial index of some positions, `columns`, for finding those in range of others.

    The map is cut into strips from north to south, each as wide as the range reaches. Positions
    are sorted by strip and then by y, so those near a place are one run in each of a few strips.
    `rows` and `columns` are indices of the arena's positions, and results index into them.
    """

    def __init__(self, query: Query, columns: Indices, max_range: float) -> None:
        self._all = np.ascontiguousarray(query.arena.coordinates.T[:2])  # [x or y, position]
        self._points = self._all.take(columns, axis=1)
        self._columns, self._max_range = columns, max_range
        self._ruler = ruler = ruler_of(query)
        self._reach, self._patch_size = ruler.reach(max_range), ruler.patch(max_range)
        self._width = max(self._reach, 1)
        keys = np.floor(self._points[0] / self._width) * _STRIP + self._points[1]
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]

    def most(self) -> int:
        """An upper bound on how many columns are in range of any one place.

        On a grid of squares as wide as the reach, those in range lie in 3 by 3 squares.
        """
        counts = np.unique(_square_numbers(self._points / self._width), return_counts=True)[1]
        return min(9 * int(counts.max(initial=0)), len(self._columns))

    def patches(self, rows: Indices) -> list[Indices]:
        """Indices into `rows`, in groups that lie close enough to be traced at once."""
        points, size = self._all.take(rows, axis=1), np.reshape(self._patch_size, (2, 1))
        patch_of = _square_numbers((points - points.min(axis=1, keepdims=True)) / size)
        order = np.argsort(patch_of, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(patch_of[order])) + 1)

    def near(self, rows: Indices) -> Indices:
        """The sorted indices of the columns that may be in range of any of `rows`."""
        points, reach = self._all.take(rows, axis=1), self._reach
        (west, north), (east, south) = points.min(axis=1).tolist(), points.max(axis=1).tolist()
        first, last = (math.floor(x / self._width) for x in (west - reach, east + reach))
        strips = np.arange(first, last + 1)
        along = max(north - reach - 1, -2), min(south + reach + 1, _STRIP - 3)
        ends = self._keys.searchsorted(strips[:, None] * _STRIP + along).tolist()
        found = np.sort(np.concatenate([self._order[start:stop] for start, stop in ends]))
        return found[self._ruler.narrowed(rows, self._columns[found], self._max_range)]


def blocks_in_range(
    query: Query,
    rows: Indices,
    columns: Indices,
    max_range: float | None,
    pairs: int,
    others: Sequence[tuple[Query, Indices, Indices]] = (),
) -> Iterator[tuple[Indices, Indices]]:
    """Blocks of a matrix that between them hold each pair in range once, and few others.

    A block is (indices into `rows`, indices into `columns`), and has about `pairs` pairs at most.
    `others` are more queries, each with its own indices for the same rows and columns. A pair that
    is in range for any of them is held too.
    """
    patches = iter([(np.arange(len(rows)), np.arange(len(columns)))])
    is_small = len(columns) <= _FEW and len(rows) * len(columns) <= pairs
    if max_range is not None and len(rows) and not is_small:
        cases = [(query, rows, columns), *(() if ruler_of(query).is_fixed else others)]
        searches = [(Neighbours(own, there, max_range), here) for own, here, there in cases]
        patches = (
            (some, functools.reduce(np.union1d, (each.near(at[some]) for each, at in searches)))
            for some in searches[0][0].patches(rows)
        )
    for some, near in patches:
        if parts := min(len(some), math.ceil(len(some) * len(near) / pairs)):
            yield from ((part, near) for part in np.array_split(some, parts))


def _square_numbers(points: NDArray[np.float64]) -> NDArray[np.int32]:
    """One number for the square of a unit grid that each of some points, [x or y, point], is in."""
    x, y = np.floor(points).astype(np.int32)
    return np.asarray(x * 4096 + y)
