"""Finding the pairs that may be in range, at a cost that does not grow with the arena."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arenalos._api.ranges import ruler_of
from arenalos._core.positions import Indices
from arenalos._core.query import Query

_FEW = 400  # positions: finding those in range would cost more than tracing them all
_STRIP = 1 << 13  # more than any y, so that strip * _STRIP + y sorts by strip and then by y


class Neighbours:
    """A spatial index of `columns`: strips from north to south, each sorted along its length."""

    def __init__(self, query: Query, columns: Indices, max_range: float) -> None:
        self._all = query.arena.coordinates[:, :2]
        self._points = self._all[columns]
        ruler = ruler_of(query.arena)
        self._reach, self._patch_size = ruler.reach(max_range), ruler.patch(max_range)
        self._width = max(self._reach, 1)
        keys = self._points[:, 0] // self._width * _STRIP + self._points[:, 1]
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]

    def most(self) -> int:
        """A bound on the columns in range of any place: they lie in 3 by 3 squares of the reach."""
        counts = np.unique(_square_numbers(self._points // self._width), return_counts=True)[1]
        return min(9 * int(counts.max(initial=0)), len(self._points))

    def patches(self, rows: Indices) -> list[Indices]:
        """The numbers of these rows, in groups that lie close enough to be traced at once."""
        points = self._all[rows]
        patch_of = _square_numbers((points - points.min(axis=0)) // self._patch_size)
        order = np.argsort(patch_of, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(patch_of[order])) + 1)

    def near(self, rows: Indices) -> Indices:
        """The numbers of the columns within reach of the box round these rows, in order."""
        points, reach = self._all[rows], self._reach
        low, high = points.min(axis=0), points.max(axis=0)
        strips = np.arange((low[0] - reach) // self._width, (high[0] + reach) // self._width + 1)
        along = np.clip([low[1] - reach - 1, high[1] + reach + 1], -2, _STRIP - 3)
        ends = self._keys.searchsorted(strips[:, None] * _STRIP + along).tolist()
        found = np.sort(np.concatenate([self._order[start:stop] for start, stop in ends]))
        there = self._points[found]
        gap = there - there.clip(low, high)
        return found[gap[:, 0] ** 2 + gap[:, 1] ** 2 <= reach**2]


def blocks_in_range(
    query: Query, rows: Indices, columns: Indices, max_range: float | None, pairs: int
) -> Iterator[tuple[Indices, Indices]]:
    """Blocks of about `pairs` at most, counted among `rows` and `columns`, that hold each pair in
    range once."""
    patches = iter([(np.arange(len(rows)), np.arange(len(columns)))])
    if max_range is not None and len(columns) > _FEW and len(rows):
        around = Neighbours(query, columns, max_range)
        patches = ((some, around.near(rows[some])) for some in around.patches(rows))
    for some, near in patches:
        if parts := min(len(some), math.ceil(len(some) * len(near) / pairs)):
            yield from ((part, near) for part in np.array_split(some, parts))


def _square_numbers(squares: NDArray[np.float64]) -> NDArray[np.float64]:
    """One number for each (x, y) of a grid of squares."""
    return squares[:, 0] * 4096 + squares[:, 1]
