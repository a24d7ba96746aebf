"""Running the kernel for placed models. It imports Numba, so check all input first."""

import numpy as np
from numpy.typing import NDArray

from arenalos._table.model.places import Spots
from arenalos._table.sight.kernel.records import NO_MODEL, Layout
from arenalos._table.sight.kernel.shots import shots_among
from arenalos._table.sight.layout import with_room

Integers = NDArray[np.int64]

_FEWEST_PLACES = 40  # in a game of `across`
_OBSERVERS_A_GAME, _PLACES_A_CALL = 64, 4096


def among(
    placed: Layout,
    points: Spots,
    models: Integers,
    *,
    split: int = 0,
    max_range: float = np.inf,
    models_block: bool = False,
) -> tuple[NDArray[np.uint8], NDArray[np.float64], NDArray[np.bool_]]:
    """The cells, ranges and fits that `shots_among` writes. An empty slot's range is -1."""
    games, units = models.shape
    cells, ranges = np.zeros((games, units, units), np.uint8), np.full((games, units, units), -1.0)
    fit = np.empty((games, units), np.bool_)
    placed = with_room(placed, units) if models_block else placed
    shots_among(placed, points, models, split, float(max_range), models_block, cells, ranges, fit)
    return cells, ranges, fit


def across(
    placed: Layout,
    spots: Spots,
    counts: Integers,
    others: tuple[Spots, Integers],
    max_range: float = np.inf,
) -> NDArray[np.uint8]:
    """[way, other, spot]: the cells from the layout's first model at many spots, and then to it.

    The spots come in runs of `counts`, and each run has its own row of the points and the models
    of `others`. The kernel's arrays grow with the square of a game, so each game is a few spots.
    """
    split = others[1].shape[1]
    if not split:
        return np.empty((2, 0, len(spots)), np.uint8)
    size = max(_FEWEST_PLACES, 2 * split)
    games = -(-counts // size)
    game, unit = np.divmod(_ranges((games.cumsum() - games) * size, counts), size)
    unit += split
    points = np.zeros((games.sum(), split + size, 3))
    models = np.full(points.shape[:2], NO_MODEL)
    points[:, :split], models[:, :split] = (each.repeat(games, axis=0) for each in others)
    points[game, unit], models[game, unit] = spots, 0
    cells = among(placed, points, models, split=split, max_range=max_range)[0]
    return np.array([cells[game, unit, :split].T, cells[game, :split, unit].T], order="C")


def observers(
    placed: Layout, targets: tuple[Spots, Integers], model: int, others: tuple[Spots, Integers]
) -> Integers:
    """For the layout's first model at each spot of `targets`, how many of `others` see it.

    Both are spots, and the counts of their runs. A run is seen only from the same run of `others`,
    at each of which stands the layout's `model`.
    """
    (spots, counts), (origins, sizes) = targets, others
    # Each run of `others` is cut into rows for `across`, and its run of spots is repeated for each.
    rows = -(-sizes // _OBSERVERS_A_GAME)
    slots = _ranges((rows.cumsum() - rows) * _OBSERVERS_A_GAME, sizes)
    points = np.zeros((rows.sum(), _OBSERVERS_A_GAME, 3))
    models = np.full(points.shape[:2], NO_MODEL)
    points.reshape(-1, 3)[slots], models.reshape(-1)[slots] = origins, model
    firsts, counts = (counts.cumsum() - counts).repeat(rows), counts.repeat(rows)
    breaks = np.flatnonzero(np.diff(counts.cumsum() // _PLACES_A_CALL, prepend=-1)).tolist()
    found = np.zeros(len(spots), np.int64)
    for some in map(slice, breaks, [*breaks[1:], None]):
        seen = _ranges(firsts[some], counts[some])
        cells = across(placed, spots[seen], counts[some], (points[some], models[some]))
        np.add.at(found, seen, np.count_nonzero(cells[1], axis=0))
    return found


def _ranges(firsts: Integers, counts: Integers) -> Integers:
    """Runs of consecutive numbers, end to end."""
    return np.arange(counts.sum()) + (firsts - (counts.cumsum() - counts)).repeat(counts)
