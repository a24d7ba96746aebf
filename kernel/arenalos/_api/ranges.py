"""Ranges between many of an arena's positions, for work that has a range limit."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arenalos._core.positions import Indices, Positions
from arenalos._core.rules.hexes import MAX_SIGHT_RANGE, Rules, within_range
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.grid import hex_range

if TYPE_CHECKING:
    from arenalos._core.query import Query


class Ruler(Protocol):
    """Measures the range that the rules give each shot of one query, as `line_of_sight` does."""

    is_fixed: bool
    """Whether a range follows from the two positions alone, whatever the rules and the units."""

    points: NDArray[Any]
    """The positions as [axis, position], for a kernel that measures fixed ranges itself.

    On hexes they are int16: the column, the half hexes from the top of the map, and 0. On a table
    they are x, y and z, in floating point.
    """

    def ranges(self, rows: Indices, columns: Indices) -> NDArray[Any]:
        """The range of each shot, as [row, column]."""

    def within(self, rows: Indices, columns: Indices, limit: float) -> NDArray[np.bool_]:
        """Whether each pair of positions is within `limit`, as [row, column]."""

    def reach(self, limit: float) -> tuple[float, float]:
        """How far apart along the first two axes of `points` a pair within `limit` can be."""

    def narrowed(self, rows: Indices, columns: Indices, limit: float) -> NDArray[np.bool_] | slice:
        """Which columns may be within `limit` of any row: a cheap test that misses none."""

    def patch(self, limit: float) -> tuple[float, float]:
        """The size in `points` of the best patch of attackers to trace in one call.

        A small patch traces few pairs that are out of range, but each call has its cost.
        """


def ruler_of(query: Query) -> Ruler:
    """The ruler for a query of either game."""
    if isinstance(query.arena, HexArena):
        return _HexRuler(query.arena)
    from arenalos._table.sight.ruler import TableRuler  # it imports Shapely

    question: Any = query
    return TableRuler(question)


def limited(query: Query, limit: float) -> Query | None:
    """The query with no sight past `limit`, if its rules can say that. They then trace no more."""
    if query.function is not None or not isinstance(query.rules, Rules):
        return None
    return query._replace(rules=within_range(query.rules, limit))


def cells_within(query: Query, limit: float) -> Callable[[Indices, Indices], NDArray[np.uint8]]:
    """A function from some rows and columns to their cells, with no sight past `limit`."""
    near = limited(query, limit)
    if near is None:
        ruler = ruler_of(query)
        return lambda rows, columns: (
            query.matrix(rows, columns).cells * ruler.within(rows, columns, limit)
        )
    every = query.positions("rows", None).places

    def cells(rows: Indices, columns: Indices) -> NDArray[np.uint8]:
        return near.matrix(*(Positions(every.take(at, axis=0)) for at in (rows, columns))).cells

    return cells


class _HexRuler:
    is_fixed = True

    def __init__(self, arena: HexArena) -> None:
        column, row = layout_of(arena).positions.T[:2]
        self.points = np.array([column, 2 * row + (column & 1), np.zeros_like(row)], np.int16)

    def ranges(self, rows: Indices, columns: Indices) -> NDArray[Any]:
        # In 16 bits, since `arena.ranges` costs ten times as much as tracing the pairs.
        across, down = (np.subtract.outer(axis[rows], axis[columns]) for axis in self.points[:2])
        return np.asarray(hex_range(across, down))

    def within(self, rows: Indices, columns: Indices, limit: float) -> NDArray[np.bool_]:
        return self.ranges(rows, columns) <= min(int(limit), np.iinfo(np.int16).max)

    def narrowed(self, rows: Indices, columns: Indices, limit: float) -> slice:
        return slice(None)  # the box that `reach` gives is tight already

    def reach(self, limit: float) -> tuple[float, float]:
        steps = int(min(limit, MAX_SIGHT_RANGE))
        return steps, 2 * steps

    def patch(self, limit: float) -> tuple[float, float]:
        return 40, 64  # each column is as long as a vector
