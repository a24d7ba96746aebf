"""Cutting a large map down to the part that some shots cross."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.arrays import read_only
from arenalos._hex.sight.kernel.arrays import Ints


class Crop(NamedTuple):
    """The columns from `west` up to `east`, and the rows from `north` up to `south`."""

    west: int
    north: int
    east: int
    south: int

    @classmethod
    def around(
        cls, places: Sequence[Ints], margin: int, size: tuple[int, int], step: int = 1
    ) -> Crop:
        """The box round some arrays of places, with its sides on multiples of `step`."""
        ends = []
        for axis, length in enumerate(size):
            least = min(int(each[..., axis].min()) for each in places) - margin
            most = max(int(each[..., axis].max()) for each in places) + margin
            ends.append((max(least // step * step, 0), min((most // step + 1) * step, length)))
        (west, east), (north, south) = ends
        return cls(west, north, east, south)

    @property
    def size(self) -> tuple[int, int]:
        return self.east - self.west, self.south - self.north

    def of(self, plane: NDArray[Any]) -> NDArray[Any]:
        """The box's part of a [column, row] plane."""
        return np.ascontiguousarray(plane[self.west : self.east, self.north : self.south])

    def shifted(self, places: Ints) -> Ints:
        """Places counted from the box's corner."""
        moved = places.copy()
        moved[..., 0] -= self.west
        moved[..., 1] -= self.north
        return moved

    def cut(self, places: Ints) -> Ints:
        """The rows of a layout's `floors` or `smoke` in the box, counted from its corner."""
        return read_only(self.shifted(places[rows_within(places, self)]))


def rows_within(places: Ints, box: Crop) -> NDArray[np.intp]:
    """The indices of the places that are in a box. `places` must be sorted by column."""
    columns = places[:, 0]  # NumPy's own search would first copy it
    first, end = bisect.bisect_left(columns, box.west), bisect.bisect_left(columns, box.east)
    rows = places[first:end, 1]
    return first + np.flatnonzero((box.north <= rows) & (rows < box.south))
