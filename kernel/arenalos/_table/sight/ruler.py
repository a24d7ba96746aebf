"""The rules' own range between many of a table's positions: see `Ruler`."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.derived import derived
from arenalos._core.arena import Question
from arenalos._core.positions import Indices, Positions
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model import places
from arenalos._table.model.table import Table, areas_of
from arenalos._table.sight.side import Side, stand

Floats = NDArray[np.float64]

_ROUNDING = 1e-5  # ranges are rounded to millionths of an inch
_PAIRS_AT_ONCE = 1 << 18


class TableRuler:
    """Measures between bases or hulls, or to the ruin that stands for a model."""

    is_fixed = False

    def __init__(self, query: Question[Table, TableRules, Model]) -> None:
        table, models = query.arena, (query.attacker, query.target)
        everywhere = Positions(table.coordinates)
        self.points = table.coordinates.T
        self._sides = [stand(table, "a model", everywhere, each, query.rules) for each in models]
        self._bounds = [_bounds(table, each, query.rules) for each in models]

    def ranges(self, rows: Indices, columns: Indices) -> Floats:
        """The range of each shot, as [row, column]."""
        found = np.empty((len(rows), len(columns)))
        for part in _parts(len(rows), len(columns)):
            found[part] = self._ranges(rows[part], columns)
        return found

    def within(self, rows: Indices, columns: Indices, limit: float) -> NDArray[np.bool_]:
        """Whether each shot is within `limit`, as [row, column]."""
        found = np.empty((len(rows), len(columns)), np.bool_)
        for part in _parts(len(rows), len(columns)):
            found[part] = self._ranges(rows[part], columns) <= limit
        return found

    def reach(self, limit: float) -> tuple[float, float]:
        """How far apart, seen from above, the centres of a pair within `limit` can be."""
        centres = self.points[:2].T
        for bounds in self._bounds:
            farthest = np.maximum(centres - bounds[:, :2], bounds[:, 2:] - centres)
            limit += float(np.hypot(*farthest.T).max(initial=0))
        return limit + _ROUNDING, limit + _ROUNDING

    def narrowed(self, rows: Indices, columns: Indices, limit: float) -> NDArray[np.bool_]:
        """Whether each target's bounds are within `limit` of the bounds of all the attackers."""
        here, there = self._bounds[0][rows], self._bounds[1][columns]
        low, high = here[:, :2].min(axis=0), here[:, 2:].max(axis=0)
        gap = np.maximum(there[:, :2] - high, low - there[:, 2:]).clip(0)
        return np.asarray(np.hypot(*gap.T) <= limit + _ROUNDING)

    def patch(self, limit: float) -> tuple[float, float]:
        """The width and height of the best patch of attackers to trace in one call."""
        side = max(3.0, limit / 3)
        return side, side

    def _ranges(self, rows: Indices, columns: Indices) -> Floats:
        """The ranges of one block.

        Two outlines take a hundred times as long to measure as two round bases. But on a grid most
        pairs repeat another, so each distinct pair is measured once: see `_kinds_of_pair`.
        """
        mine, theirs = self._sides
        if mine.model.is_round and theirs.model.is_round and not mine.rules.ruin_proxy:
            return self._measured(rows[None], columns[None])[0]
        kinds, count = _kinds_of_pair(mine, rows, theirs, columns)
        sample = np.full(count, -1)
        sample[kinds] = np.arange(kinds.size).reshape(kinds.shape)
        used = np.flatnonzero(sample >= 0)
        row, column = np.divmod(sample[used], len(columns))
        by_kind = np.empty(count)
        by_kind[used] = self._measured(rows[row, None], columns[column, None])[:, 0, 0]
        return by_kind[kinds]

    def _measured(self, rows: Indices, columns: Indices) -> Floats:
        """[game, row, column]: the kernel's ranges, for indices that are given as [game, unit]."""
        from arenalos._table.sight.shots import ranges_between

        crowds: list[Any] = []
        for side, indices in zip(self._sides, (rows, columns), strict=True):
            placed = side.crowd.placed[0].take(indices)
            placed["twin"] = np.arange(indices.shape[1])
            crowds.append(side.crowd._replace(placed=placed))
        return ranges_between(self._sides[0].layout, *crowds)


def _parts(rows: int, columns: int) -> list[slice]:
    """Runs of rows that are small enough to measure at once."""
    step = max(1, _PAIRS_AT_ONCE // max(columns, 1))
    return [slice(start, start + step) for start in range(0, rows if columns else 0, step)]


def _kinds_of_pair(
    mine: Side, rows: Indices, theirs: Side, columns: Indices
) -> tuple[NDArray[np.intp], int]:
    """A number for each [row, column], equal only for pairs of equal range, and a bound on it.

    Between two models, the range follows from the offset between them along each axis. Where a ruin
    stands for either, it follows from that ruin and the other end.
    """
    here, there = mine.spots[rows], theirs.spots[columns]
    kinds, count = np.zeros((len(rows), len(columns)), np.intp), 1
    for axis in range(3):
        (ours, row), (others, column) = (
            np.unique(spots[:, axis], return_inverse=True) for spots in (here, there)
        )
        offsets, number = np.unique(np.subtract.outer(ours, others).round(6), return_inverse=True)
        kinds += (number * count)[:, column][row]
        count *= len(offsets)
    if count > 4 * kinds.size:  # scattered positions, which seldom repeat
        kinds, count = np.arange(kinds.size).reshape(kinds.shape), kinds.size
    proxies = mine.proxy[rows], theirs.proxy[columns]
    for by_end, proxy in zip((kinds, kinds.T), proxies, strict=True):
        ruins, number = np.unique(proxy[proxy >= 0], return_inverse=True)
        width = by_end.shape[1]
        by_end[proxy >= 0] = count + number[:, None] * width + np.arange(width)
        count += len(ruins) * width
    return kinds, count


@derived()
def _bounds(table: Table, model: Model, rules: TableRules) -> Floats:
    """At each position, the west, south, east and north of what a tape is held to."""
    spots = table.coordinates
    half = model.base / 2 if model.is_round else np.abs(places.hull_corners(model)).max(axis=0)
    half = half * 1.01  # the kernel's outline of an oval need not have the same corners
    bounds = np.hstack([spots[:, :2] - half, spots[:, :2] + half])
    proxy = stand(table, "a model", Positions(spots), model, rules).proxy
    bounds[proxy >= 0] = shapely.bounds(areas_of(table).shapes[proxy[proxy >= 0]])
    return bounds
