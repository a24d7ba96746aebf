"""Shots among models of mixed kinds, in many games at once.

`points` is [game, unit, axis], and `kinds` is [game, unit]: indices of the setting's models, or
NO_MODEL for an empty slot. Importing this module imports Numba, so check all input first.
"""

import numpy as np
from numpy.typing import NDArray

from arenalos._table.model.places import Spots
from arenalos._table.sight.kernel.records import NO_MODEL, Crowd, Figures, Setting, TableLayout
from arenalos._table.sight.kernel.steps import new_cells, new_crowd, new_figures, new_ranges
from arenalos._table.sight.scene import with_room

Integers = NDArray[np.int64]
Cells = NDArray[np.uint8]

NO_RANGES = np.empty((0, 0, 0))
"""The `ranges` for shots that have no limit."""
_NOT_KNOWN = np.empty((0, 0), np.bool_)
_UNIT_PIECES_A_CALL = 1 << 21  # the kernels keep a few bytes for each unit and piece
_SPOTS_A_GAME, _OBSERVERS_A_GAME, _SPOTS_A_CALL = 128, 64, 4096


def figures_of(layout: TableLayout, crowd: Crowd) -> Figures:
    """The bodies of a crowd."""
    slots = crowd.placed["order"].argsort(kind="stable").astype(np.uint32)
    return new_figures(layout, crowd, slots)


def place(layout: TableLayout, points: Spots, kinds: Integers, *, blocks: bool = False) -> Figures:
    """The bodies of some models at `points`. With `blocks`, they are in each other's way."""
    given = np.require(points, np.float64, ("C", "W")), np.require(kinds, np.int64, ("C", "W"))
    return figures_of(layout, new_crowd(layout, *given, _NOT_KNOWN, blocks))


def ranges_between(layout: TableLayout, shooters: Crowd, targets: Crowd) -> NDArray[np.float64]:
    """[game, shooter, target]: the range of each shot, or -1 for an empty slot."""
    return new_ranges(layout.terrain, shooters, targets, shooters is targets)


def shoot(
    setting: Setting,
    shooters: Figures,
    targets: Figures,
    max_range: float = np.inf,
    ranges: NDArray[np.float64] = NO_RANGES,
) -> Cells:
    """[game, shooter, target]: the cell of each shot. Pass the `ranges` if they are known."""
    if max_range < np.inf and ranges is NO_RANGES:
        ranges = ranges_between(setting.layout, shooters.crowd, targets.crowd)
    cells = new_cells(setting, shooters, targets, shooters is targets, ranges, float(max_range))
    if max_range < np.inf:
        cells *= ranges <= max_range
    return cells


def among(
    setting: Setting, points: Spots, kinds: Integers, max_range: float, *, models_block: bool
) -> list[tuple[Cells, NDArray[np.float64], NDArray[np.bool_]]]:
    """The cells and ranges of all the shots in each game, and who fits, for each run of games."""
    layout, (games, units) = setting.layout, kinds.shape
    if models_block:
        blocking, *others = setting.scenes
        roomy = with_room(blocking, len(layout.terrain.pieces), units)
        setting = Setting(layout, (roomy, others[0], others[1]))
    runs, step = [], 1 + _UNIT_PIECES_A_CALL // ((units + 8) * (len(layout.terrain.pieces) + 32))
    for start in range(0, max(games, 1), step):
        run = slice(start, start + step)
        figures = place(layout, points[run], kinds[run], blocks=models_block)
        ranges = ranges_between(layout, figures.crowd, figures.crowd)
        cells = shoot(setting, figures, figures, max_range, ranges)
        runs.append((cells, ranges, figures.crowd.placed["fits"].copy()))
    return runs


def across(
    setting: Setting, spots: Spots, counts: Integers, others: tuple[Spots, Integers]
) -> Cells:
    """[way, other, spot]: the cells from the setting's first model at many spots, and then to it.

    The spots come in runs of `counts`, and each run has its own row of the points and the kinds
    of `others`.
    """
    mine, theirs, (game, unit) = _in_games(setting.layout, spots, counts, others)
    forth, back = shoot(setting, mine, theirs), shoot(setting, theirs, mine)
    return np.array([forth[game, unit].T, back[game, :, unit].T], order="C")


def observers(
    setting: Setting, targets: tuple[Spots, Integers], model: int, others: tuple[Spots, Integers]
) -> Integers:
    """For the setting's first model at each spot of `targets`, how many of `others` see it.

    Both are spots, and the counts of their runs. A run is seen only from the same run of `others`,
    at each of which stands the setting's `model`.
    """
    (spots, counts), (origins, sizes) = targets, others
    # Each run of `others` is cut into rows, and its run of spots is repeated for each row.
    points, kinds, rows, _ = _in_rows(origins, sizes, model, _OBSERVERS_A_GAME)
    firsts, counts = (counts.cumsum() - counts).repeat(rows), counts.repeat(rows)
    breaks = np.flatnonzero(np.diff(counts.cumsum() // _SPOTS_A_CALL, prepend=-1)).tolist()
    found = np.zeros(len(spots), np.int64)
    for some in map(slice, breaks, [*breaks[1:], None]):
        seen, watching = _runs(firsts[some], counts[some]), (points[some], kinds[some])
        mine, theirs, slots = _in_games(setting.layout, spots[seen], counts[some], watching)
        np.add.at(found, seen, np.count_nonzero(shoot(setting, theirs, mine), axis=1)[slots])
    return found


def _in_games(
    layout: TableLayout, spots: Spots, counts: Integers, others: tuple[Spots, Integers]
) -> tuple[Figures, Figures, tuple[Integers, Integers]]:
    """The arguments of `across` as the two sides of some games, and each spot's game and unit."""
    points, kinds, games, slots = _in_rows(spots, counts, 0, _SPOTS_A_GAME)
    theirs = place(layout, others[0].repeat(games, axis=0), others[1].repeat(games, axis=0))
    return place(layout, points, kinds), theirs, slots


def _in_rows(
    spots: Spots, counts: Integers, kind: int, width: int
) -> tuple[Spots, Integers, Integers, tuple[Integers, Integers]]:
    """Runs of spots cut into rows of `width`, with one kind of model at each spot.

    Gives the points and the kinds, how many rows each run takes, and each spot's row and column.
    """
    rows = -(-counts // width)
    slots = np.divmod(_runs((rows.cumsum() - rows) * width, counts), width)
    points, kinds = np.zeros((rows.sum(), width, 3)), np.full((rows.sum(), width), NO_MODEL)
    points[slots], kinds[slots] = spots, kind
    return points, kinds, rows, slots


def _runs(firsts: Integers, counts: Integers) -> Integers:
    """Runs of consecutive numbers, end to end."""
    return np.arange(counts.sum()) + (firsts - (counts.cumsum() - counts)).repeat(counts)
