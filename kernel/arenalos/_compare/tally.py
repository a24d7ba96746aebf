"""Counting the differences between two matrices, a few rows at a time."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._compare.results import PositionChange, RangeChange, StoreyChange
from arenalos._core.positions import Indices
from arenalos._core.query import Query
from arenalos._matrix.layers import LAYERS, unpack
from arenalos._matrix.matrix import Matrix

Layers = Sequence[NDArray[Any]]  # visible, cover, hindrance and modifier

TOTALS = (
    "visible", "gained", "lost", "cover_gained", "cover_lost", "hindrance_up", "hindrance_down",
    "modifier_up", "modifier_down",
)  # fmt: skip
CHANGES = ("gained", "lost", "cover", "hindrance", "modifier")
_STRIP_PAIRS = 1 << 18  # small enough that a strip's masks stay in the processor's cache


class Compared:
    """The positions compared: `indices` of the arena's, each with its label and its storey."""

    def __init__(self, query: Query, indices: Indices) -> None:
        self.arena, self.indices = query.arena, indices
        upstairs = query.game.above_ground(query.arena)
        levels = np.where(upstairs, query.arena.coordinates[:, 2], -np.inf)[indices]
        distinct, self.storeys = np.unique(levels, return_inverse=True)
        self.storey_names = [f"level {z:g}" if z > -np.inf else "ground" for z in distinct]

    def label(self, number: int) -> str:
        return self.arena.labels[self.indices[number]]

    def ranges(self, rows: Indices, columns: Indices) -> NDArray[Any]:
        """Rounded up to whole numbers."""
        exact = self.arena.ranges(self.indices[rows], self.indices[columns])
        return np.ceil(exact - 1e-9).astype(np.intp) if exact.dtype.kind == "f" else exact


def _changes(old: Layers, new: Layers) -> dict[str, NDArray[np.bool_]]:
    """The pairs that count towards each total but `visible`."""
    both = old[0] & new[0]
    masks = [new[0] > old[0], new[0] < old[0]]
    for was, now in zip(old[1:], new[1:], strict=True):
        masks += [both & (now > was), both & (now < was)]
    return dict(zip(TOTALS[1:], masks, strict=True))


class Tally:
    """One variant's running counts against the first."""

    def __init__(self, positions: Compared, examples: int) -> None:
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
                [unpack(name, los.cells[start : start + step], los._provenance) for name in LAYERS]
                for los in (before, after)
            )
            self._add_strip(first_row + start, old, new)

    def _add_strip(self, first_row: int, old: Layers, new: Layers) -> None:
        differs = np.logical_or.reduce([a != b for a, b in zip(old, new, strict=True)])
        found = np.flatnonzero(differs)
        if not found.size:
            return
        # From here on, each array has an item for each pair that differs.
        height, width = differs.shape
        ranges = self._positions.ranges(np.arange(height) + first_row, np.arange(width))
        ranges = ranges.ravel()[found]
        rows, columns = np.divmod(found + first_row * width, width)
        changes = _changes(*([layer.ravel()[found] for layer in layers] for layers in (old, new)))
        for name, mask in changes.items():
            self.totals[name] += int(np.count_nonzero(mask))

        gained, lost = changes["gained"], changes["lost"]
        storeys, count = self._positions.storeys, len(self._positions.storey_names)
        for which, mask in enumerate((gained, lost)):
            between = storeys[rows[mask]] * count + storeys[columns[mask]]
            for counts, keys in ((self._by_range, ranges[mask]), (self._by_storey, between)):
                tallied = np.bincount(keys)
                for key in np.flatnonzero(tallied).tolist():
                    counts[key][which] += int(tallied[key])
        for own, mask in zip(self._by_position, (gained, lost, np.ones_like(lost)), strict=True):
            own += np.bincount(rows[mask], minlength=len(own))
            own += np.bincount(columns[mask & (rows != columns)], minlength=len(own))

        cover = changes["cover_gained"] | changes["cover_lost"]
        hindrance = changes["hindrance_up"] | changes["hindrance_down"]
        modifier = (changes["modifier_up"] | changes["modifier_down"]) & ~cover & ~hindrance
        for change, mask in zip(CHANGES, (gained, lost, cover, hindrance, modifier), strict=True):
            self._keep_closest(change, ranges[mask], rows[mask], columns[mask])

    def _keep_closest(self, change: str, ranges: Indices, rows: Indices, columns: Indices) -> None:
        # Pairs in one place make poor examples, so they come last. NumPy sorts 16 bits by radix.
        keys = np.where(ranges > 0, ranges, np.iinfo(np.int16).max)
        best = np.argsort(keys.astype(np.int16), kind="stable")[: self._examples]
        found = zip(keys[best].tolist(), rows[best].tolist(), columns[best].tolist(), strict=True)
        self.closest[change] = sorted([*self.closest[change], *found])[: self._examples]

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
