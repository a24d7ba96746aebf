"""Ranges between many of an arena's positions, for work that has a range limit."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arenalos._core.arena import Arena
from arenalos._core.positions import Indices
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.grid import hex_range

if TYPE_CHECKING:
    from arenalos._table.model.table import Table


class Ruler(Protocol):
    """Measures ranges on one arena, as `arena.ranges` does but faster."""

    points: NDArray[Any]
    """The positions as [axis, position], for a kernel that measures ranges itself.

    On hexes they are int16: the column, the half hexes from the top of the map, and 0. On a table
    they are x, y and z, in floating point.
    """

    def within(self, rows: Indices, columns: Indices, limit: float) -> NDArray[np.bool_]:
        """Whether each pair of positions is within `limit`, as [row, column]."""

    def reach(self, limit: float) -> float:
        """How far apart in `arena.coordinates`, seen from above, a pair within `limit` can be."""

    def patch(self, limit: float) -> tuple[float, float]:
        """The width and height of the best patch of attackers to trace in one call.

        A small patch traces few pairs that are out of range, but each call has its cost.
        """


def ruler_of(arena: Arena) -> Ruler:
    """The ruler for an arena of either game."""
    return _RULERS[arena.grid](arena)


class _HexRuler:
    def __init__(self, arena: HexArena) -> None:
        column, row = layout_of(arena).positions.T[:2]
        self.points = np.array([column, 2 * row + column % 2, np.zeros_like(row)], np.int16)

    def within(self, rows: Indices, columns: Indices, limit: float) -> NDArray[np.bool_]:
        # In 16 bits, since `arena.ranges` costs ten times as much as tracing the pairs.
        across, down = (np.subtract.outer(axis[rows], axis[columns]) for axis in self.points[:2])
        return hex_range(across, down) <= min(int(limit), np.iinfo(np.int16).max)

    def reach(self, limit: float) -> float:
        return limit + 0.51  # the half of a split hex lies off the hex's centre

    def patch(self, limit: float) -> tuple[float, float]:
        # 28 columns wide. It is 32 hexes high, or 12 if most of its pairs would be out of range.
        return 24.25, 32 if limit > 6 else 12


class _TableRuler:
    def __init__(self, table: Table) -> None:
        self._table, self.points = table, table.coordinates.T

    def within(self, rows: Indices, columns: Indices, limit: float) -> NDArray[np.bool_]:
        return self._table.ranges(rows, columns) <= limit + 1e-9

    def reach(self, limit: float) -> float:
        return limit + 1e-6

    def patch(self, limit: float) -> tuple[float, float]:
        side = max(3.0, limit / 3)
        return side, side


_RULERS: dict[str, Callable[[Any], Ruler]] = {"hex": _HexRuler, "table": _TableRuler}
