"""From the shots between models to those between their units, which are here called groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.matrix.sights import GroupSights

Cells = NDArray[np.uint8]
_UNSEEN = np.uint8(255)  # above any modifier


def between_groups(
    cells: Cells,
    by_terrain: Cells,
    ranges: NDArray[np.float64],
    groups: tuple[NDArray[np.int64], NDArray[np.int64]],
    count: int,
    cover_penalty: NDArray[np.uint8],
) -> GroupSights:
    """The results for each pair of `count` groups, from [game, shooter, target] arrays.

    Args:
        by_terrain: The cells at any range, and with no models in the way. Other models give no
            cover, so a model that only they hide still leaves its unit in the open.
        groups: [game, unit]: those of the shooters, and of the targets.
        cover_penalty: [game, 1, 1], or one for all: the part of a modifier that is for cover.
    """
    targets = _Members(groups[1], count)
    shooters = targets if groups[0] is groups[1] else _Members(groups[0], count)
    penalties = (cells >> np.uint8(COUNT_SHIFT)) - cover_penalty * (cells & COVER != 0)
    # Each is first [game, target group, shooter], as a unit's cover is judged for each shooter.
    penalty = targets.least(np.where(cells != 0, penalties, _UNSEEN), _UNSEEN)
    covered = targets.least(by_terrain & (VISIBLE | COVER) != VISIBLE, True)
    unseen = penalty == _UNSEEN
    modifier = shooters.least(np.where(unseen, _UNSEEN, penalty + cover_penalty * covered), _UNSEEN)
    visible = modifier != _UNSEEN
    inches = shooters.least(targets.least(np.where(ranges < 0, np.inf, ranges), np.inf), np.inf)
    cover = visible & shooters.least(covered | unseen, True)
    return GroupSights(visible, cover, modifier * visible, np.where(inches < np.inf, inches, -1.0))


class _Members:
    """The models of some games, sorted into their groups."""

    def __init__(self, groups: NDArray[np.int64], count: int) -> None:
        keys = (groups + count * np.arange(len(groups))[:, None]).ravel()
        self._count, self._order = count, keys.argsort(kind="stable")
        sizes = np.bincount(keys)
        self._keys = sizes.nonzero()[0]
        self._starts = (sizes.cumsum() - sizes)[self._keys]

    def least(self, values: NDArray[Any], empty: Any) -> NDArray[Any]:
        """[game, group, row]: the least of [game, row, model] `values` in each, or `empty`."""
        games, rows, models = values.shape
        found = np.full((games * self._count, rows), empty, values.dtype)
        by_model = values.swapaxes(1, 2).reshape(games * models, rows)[self._order]
        found[self._keys] = np.minimum.reduceat(by_model, self._starts)
        return found.reshape(games, self._count, rows)
