"""Counting the differences between two matrices, a few rows at a time."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._compare.results import PositionChange, RangeChange, StoreyChange
from arenalos._matrix.layers import LAYERS, unpack
from arenalos._matrix.matrix import Matrix

Indices = NDArray[np.intp]

TOTALS = (
    "visible", "gained", "lost", "cover_gained", "cover_lost", "hindrance_up", "hindrance_down",
    "modifier_up", "modifier_down",
)  # fmt: skip
CHANGES = ("gained", "lost", "cover", "hindrance", "modifier")
_STRIP_PAIRS = 1 << 18  # small enough that a strip's masks stay in the processor's cache


class Positions:
    """The positions compared: `indices` of the arena's, each with its label and its storey."""

    def __init__(self, arena: Any, indices: Indices) -> None:
        self.arena, self.indices = arena, indices
        points = arena.coordinates
        if arena.grid == "table":
            raised = points[:, 2] > 0
        else:  # A hex's positions come lowest first, and the lowest is its ground at any level.
            raised = np.r_[False, (points[1:, :2] == points[:-1, :2]).all(axis=1)]
        levels = np.where(raised, points[:, 2], -np.inf)[indices]
        distinct, self.storeys = np.unique(levels, return_inverse=True)
        self.storey_names = [f"level {z:g}" if z > -np.inf else "ground" for z in distinct]

    def label(self, number: int) -> str:
        return self.arena.labels[self.indices[number]]

    def ranges(self, rows: Indices, columns: Indices) -> Indices:
        exact = self.arena.ranges(self.indices[rows], self.indices[columns])
        return np.ceil(exact - 1e-9).astype(np.intp) if exact.dtype.kind == "f" else exact


class Tally:
    """One variant's running counts against the first."""

    def __init__(self, positions: Positions, examples: int) -> None:
        self._positions, self._examples = positions, examples
        self.totals = dict.fromkeys(TOTALS, 0)
        self._by_range = collections.defaultdict[int, list[int]](lambda: [0, 0])
        self._by_storey = collections.defaultdict[int, list[int]](lambda: [0, 0])
        self._by_position = np.zeros((3, len(positions.indices)), np.int64)  # gained, lost, changed
        self.closest: dict[str, list[tuple[int, int, int]]] = {change: [] for change in CHANGES}
        """The (range, row, column) of the closest pairs with each change: the easiest to check."""

    def add(self, first_row: int, before: Matrix, after: Matrix) -> None:
        """Count a block of rows."""
        self.totals["visible"] += int(np.count_nonzero(after.cells))
        if before is after:
            return
        rows, columns = after.shape
        step = max(1, _STRIP_PAIRS // columns)
        for start in range(0, rows, step):
            old, new = (
                [
                    unpack(name, side.cells[start : start + step], side._provenance)
                    for name in LAYERS
                ]
                for side in (before, after)
            )
            self._add_strip(first_row + start, old, new)

    def _add_strip(
        self, first_row: int, old: Sequence[NDArray[Any]], new: Sequence[NDArray[Any]]
    ) -> None:
        differs = np.logical_or.reduce([a != b for a, b in zip(old, new, strict=True)])
        found = np.flatnonzero(differs)
        if not found.size:
            return
        rows, columns = np.divmod(found, differs.shape[1])
        everyone, strip = np.arange(differs.shape[1]), np.arange(len(differs))
        ranges = self._positions.ranges(strip + first_row, everyone).ravel()[found]
        rows += first_row
        was, now = ([layer.ravel()[found] for layer in side] for side in (old, new))
        both = was[0] & now[0]
        ups = [now[0] > was[0], *(both & (b > a) for a, b in zip(was[1:], now[1:], strict=True))]
        downs = [now[0] < was[0], *(both & (b < a) for a, b in zip(was[1:], now[1:], strict=True))]
        in_order = (mask for pair in zip(ups, downs, strict=True) for mask in pair)
        for name, mask in zip(TOTALS[1:], in_order, strict=True):
            self.totals[name] += int(np.count_nonzero(mask))

        storeys, count = self._positions.storeys, len(self._positions.storey_names)
        for side, mask in enumerate((ups[0], downs[0])):
            between = storeys[rows[mask]] * count + storeys[columns[mask]]
            for counts, keys in ((self._by_range, ranges[mask]), (self._by_storey, between)):
                tallied = np.bincount(keys)
                for key in np.flatnonzero(tallied).tolist():
                    counts[key][side] += int(tallied[key])
        for own, mask in zip(
            self._by_position, (ups[0], downs[0], np.ones_like(both)), strict=True
        ):
            own += np.bincount(rows[mask], minlength=len(own))
            own += np.bincount(columns[mask & (rows != columns)], minlength=len(own))

        cover, hindrance, modifier = (a | b for a, b in zip(ups[1:], downs[1:], strict=True))
        kinds = ups[0], downs[0], cover, hindrance, modifier & ~cover & ~hindrance
        for closest, mask in zip(self.closest.values(), kinds, strict=True):
            # Pairs in one place make poor examples, so they come last.
            keys = np.where(ranges[mask] > 0, ranges[mask], np.iinfo(np.int16).max)
            best = np.argsort(keys.astype(np.int16), kind="stable")[: self._examples]
            closest += zip(
                *(a[best].tolist() for a in (keys, rows[mask], columns[mask])), strict=True
            )
            closest[:] = sorted(closest)[: self._examples]

    def by_range(self) -> tuple[RangeChange, ...]:
        return tuple(
            RangeChange(range=key, gained=gained, lost=lost)
            for key, (gained, lost) in sorted(self._by_range.items())
        )

    def by_storey(self) -> tuple[StoreyChange, ...]:
        names = self._positions.storey_names
        return tuple(
            StoreyChange(
                attacker=names[key // len(names)],
                target=names[key % len(names)],
                gained=gained,
                lost=lost,
            )
            for key, (gained, lost) in sorted(self._by_storey.items())
        )

    def most_affected(self, count: int) -> tuple[PositionChange, ...]:
        """By pairs gained and lost, then by pairs changed in any way."""
        gained, lost, changed = self._by_position
        return tuple(
            PositionChange(
                label=self._positions.label(i),
                gained=int(gained[i]),
                lost=int(lost[i]),
                changed=int(changed[i]),
            )
            for i in np.lexsort((-changed, -gained - lost))[:count].tolist()
            if changed[i]
        )
