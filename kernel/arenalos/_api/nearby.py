"""Finding the pairs that may be in range, at a cost that does not grow with the arena."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._api.ranges import ruler_of
from arenalos._base.arrays import runs_from
from arenalos._core.positions import Indices
from arenalos._core.query import Query

_FEW = 400  # positions: finding those in range would cost more than tracing them all
_STRIP = 1 << 13  # over twice any x or y, so that strip * _STRIP + y sorts by strip and then by y


class Neighbours:
    """A spatial index of some positions, `columns`, for finding those in range of others.

    The map is cut into strips from north to south, each a hex or an inch wide. Positions are sorted
    by strip and then by y, so those near a place are one run in each strip.
    `rows` and `columns` are indices of the arena's positions, and results index into them.
    """

    def __init__(self, query: Query, columns: Indices, max_range: float) -> None:
        self._ruler = ruler = ruler_of(query)
        self._all = np.ascontiguousarray(ruler.points[:2])  # [x or y, position]
        self._points = self._all.take(columns, axis=1)
        self._columns, self._max_range = columns, max_range
        self._reach = [min(each, _STRIP / 2) for each in ruler.reach(max_range)]
        keys = self._points[0].astype(np.int32) * float(_STRIP) + self._points[1]
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys.take(self._order)

    def most(self) -> int:
        """An upper bound on how many columns are in range of any one place.

        On a grid of boxes as large as the reach, those in range lie in 3 by 3 boxes.
        """
        counts = np.unique(_box_numbers(self._points, self._reach), return_counts=True)[1]
        return min(9 * int(counts.max(initial=0)), len(self._columns))

    def patches(self, rows: Indices) -> list[Indices]:
        """Indices into `rows`, in groups that lie close enough to be traced at once."""
        points = self._all.take(rows, axis=1)
        points -= points.min(axis=1, keepdims=True)
        spans = points.max(axis=1) + 0.01  # and so a size that cuts each into equal parts
        patch_of = _box_numbers(points, spans / np.ceil(spans / self._ruler.patch(self._max_range)))
        order = np.argsort(patch_of, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(patch_of.take(order))) + 1)

    def near(self, rows: Indices) -> Indices:
        """The sorted indices of the columns that may be in range of any of `rows`."""
        points, (across, down) = self._all.take(rows, axis=1), self._reach
        (west, north), (east, south) = points.min(axis=1).tolist(), points.max(axis=1).tolist()
        strips = np.arange(int(max(west - across, 0)), int(east + across) + 1) * float(_STRIP)
        starts = self._keys.searchsorted(strips + max(north - down, 0))
        stops = self._keys.searchsorted(strips + (south + down), "right")
        found = self._order.take(runs_from(starts, stops - starts))
        found.sort(kind="stable")
        return found[self._ruler.narrowed(rows, self._columns.take(found), self._max_range)]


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


def _box_numbers(points: NDArray[Any], size: Any) -> NDArray[np.int32]:
    """One number for the box of a grid that each of some points, [x or y, point], is in."""
    x, y = ((points[axis] / max(size[axis], 1)).astype(np.int32) for axis in range(2))
    return np.asarray(x * _STRIP + y)
