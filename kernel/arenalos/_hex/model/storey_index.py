"""Which storey each place of a hex arena is on."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.model.layout import Layout
from arenalos._hex.model.resolve import pack

_MOST_LEVELS = 12  # With walls, floors at up to this many levels get a storey for each level.


class StoreyIndex:
    """The storeys of a layout, as pictures and `to_map` number them.

    Storey 0 is the lowest position of every hex, at whatever level. Where there are walls, or
    floors on top of each other, each level above that is a storey. On a board, whose bridges and
    ice lie at many levels, storey n is the nth surface up in each hex.

    Attributes:
        of: The storey of each position.
        levels: The lowest and the highest level in each storey.
    """

    def __init__(self, layout: Layout) -> None:
        self._keys, level = pack(layout.positions), layout.positions[:, 3]
        lowest = np.r_[True, (np.diff(layout.positions[:, :3], axis=0) != 0).any(axis=1)]
        firsts = np.flatnonzero(lowest)[lowest.cumsum() - 1]
        rank, self._floors = np.arange(len(level)) - firsts, np.unique(level[~lowest])
        self._by_level = len(self._floors) <= max(rank.max(), _MOST_LEVELS * bool(layout.walls))
        self.of: NDArray[np.intp] = rank
        if self._by_level:
            self.of = np.where(lowest, 0, self._floors.searchsorted(level) + 1)
        each = (level[self.of == storey] for storey in range(self.of.max() + 1))
        self.levels = [(int(levels.min()), int(levels.max())) for levels in each]

    def under(self, places: NDArray[Any]) -> NDArray[np.intp]:
        """The position at or under each place, or else the lowest of its hex."""
        keys = pack(places[:, :4])
        first = self._keys.searchsorted(keys - places[:, 3] - 1024)
        return np.maximum(self._keys.searchsorted(keys, "right") - 1, first)

    def select(self, storey: int, places: Iterable[Any], *, aloft: bool = False) -> NDArray[Any]:
        """Those of `places` that lie on a storey. Say `aloft` of holes, which are no positions."""
        rows = np.array(places if isinstance(places, np.ndarray) else sorted(places), np.int64)
        if not rows.size:
            return np.empty((0, 5), np.int64)
        below = self.under(rows)
        if not aloft:
            return rows[self.of[below] == storey]
        if self._by_level:
            return rows[(rows[:, 3] == self.levels[storey][0]) & (storey > 0)]
        return rows[self.of[below] + 1 == storey]

    def beneath(self, storey: int, roofs: Iterable[Any]) -> NDArray[Any]:
        """Those of `roofs` whose highest storey below is this one, even where that has a hole."""
        if not self._by_level:
            return self.select(storey, roofs)
        rows = np.array(sorted(roofs), np.int64).reshape(-1, 4)
        return rows[self._floors.searchsorted(rows[:, 3]) == storey]

    def ceiling(self, level: int) -> float:
        """The level of the next storey above `level`."""
        return min((low for low, _ in self.levels[1:] if low > level), default=np.inf)
