"""Counting the differences between two matrices, a block at a time."""

import math

import numpy as np

from arenalos._api.ranges import ruler_of
from arenalos._compare.games import storey_levels
from arenalos._compare.kernel import count
from arenalos._compare.kernel.count import MatrixBlock
from arenalos._compare.results import TOTALS, PositionChange, RangeChange, StoreyChange
from arenalos._core.positions import Indices
from arenalos._core.query import Query

CHANGES = ("gained", "lost", "cover", "hindrance", "modifier")
_NO_EXAMPLE = np.iinfo(np.int64).max
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
"""The bits of each code of change, as [code, bit]. They are in the order of `TOTALS[1:]`."""


class FirstCase:
    """The positions compared, which are `indices` of the arena's, and what the first case sees."""

    def __init__(
        self, query: Query, indices: Indices, max_range: float | None, shares: bool
    ) -> None:
        self._arena, self.indices = query.arena, indices
        self.counts_hindrance = query.game.traits.counts_hindrance
        distinct, storeys = np.unique(storey_levels(query.arena)[indices], return_inverse=True)
        self.storey_names = [storey_name(level) for level in distinct.tolist()]

        ruler = ruler_of(query)
        points = ruler.points.take(indices, axis=1)
        limit = float(np.ptp(points, axis=1).sum())  # no range is longer
        limit = limit if max_range is None else min(limit, max_range)
        longest = int(limit) if ruler.is_fixed else math.ceil(limit)
        self.places = count.Places(points.astype(np.int16), storeys, longest + 1)
        self.by_range = np.zeros(longest + 1, np.int64) if shares else None
        self.pairs = self.visible = 0

    def add(self, block: MatrixBlock, rows: Indices, columns: Indices) -> None:
        """Count a block of the first case. A range limit is applied only if `shares` was set."""
        if self.by_range is None:
            self.pairs += block.cells.size
            self.visible += int(np.count_nonzero(block.cells))
        else:
            self.pairs += count.count_visible(block, rows, columns, self.places, self.by_range)
            self.visible = int(self.by_range.sum())

    def label(self, number: int) -> str:
        return self._arena.labels[self.indices[number]]


def storey_name(level: float) -> str:
    return f"level {level:g}" if level > -math.inf else "ground"


class Tally:
    """One variant's running counts against the first."""

    def __init__(self, baseline: FirstCase, examples: int) -> None:
        self._baseline, storeys = baseline, len(baseline.storey_names)
        self._counts = count.ChangeCounts(
            by_change=np.zeros(256, np.int64),
            by_range=np.zeros((baseline.places.beyond, 2), np.int64),
            by_storey=np.zeros((storeys, storeys, 2), np.int64),
            by_position=np.zeros((len(baseline.indices), 3), np.int64),
            closest=np.full((len(CHANGES), examples), _NO_EXAMPLE),
        )

    def add(self, old: MatrixBlock, new: MatrixBlock, rows: Indices, columns: Indices) -> None:
        """Count how a block of this variant, `new`, differs from the first case's, `old`."""
        first = self._baseline
        count.count_changes(
            old, new, first.counts_hindrance, rows, columns, first.places, self._counts
        )

    def totals(self) -> dict[str, int]:
        changes = (self._counts.by_change @ _BITS).tolist()
        visible = self._baseline.visible + changes[0] - changes[1]
        return dict(zip(TOTALS, [visible, *changes], strict=True))

    def closest(self) -> list[tuple[str, int, int]]:
        """The (change, row, column) of the closest pairs with each change: the easiest to check."""
        size = 1 << count.INDEX_BITS
        return [
            (change, key // size % size, key % size)
            for change, keys in zip(CHANGES, self._counts.closest.tolist(), strict=True)
            for key in keys
            if key != _NO_EXAMPLE
        ]

    def by_range(self) -> tuple[RangeChange, ...]:
        changes, seen = self._counts.by_range.tolist(), self._baseline.by_range
        visible = [None] * len(changes) if seen is None else seen.tolist()
        return tuple(
            RangeChange(range=n, gained=gained, lost=lost, visible_before=visible[n])
            for n, (gained, lost) in enumerate(changes)
            if gained or lost or visible[n]
        )

    def by_storey(self) -> tuple[StoreyChange, ...]:
        names, counts = self._baseline.storey_names, self._counts.by_storey
        return tuple(
            StoreyChange(
                attacker=names[here],
                target=names[there],
                gained=counts.item(here, there, 0),
                lost=counts.item(here, there, 1),
            )
            for here, there in np.argwhere(counts.any(axis=2)).tolist()
        )

    def most_affected(self, most: int) -> tuple[PositionChange, ...]:
        """The `most` positions with most pairs gained and lost, or failing that, changed at all."""
        gained, lost, changed = self._counts.by_position.T
        return tuple(
            PositionChange(
                label=self._baseline.label(i),
                gained=int(gained[i]),
                lost=int(lost[i]),
                changed=int(changed[i]),
            )
            for i in (np.lexsort((-changed, -gained - lost))[:most].tolist() if most else ())
            if changed[i]
        )
