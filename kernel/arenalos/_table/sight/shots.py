"""Shots among models of mixed kinds, in many games at once.

`points` is [game, unit, axis], and `kinds` is [game, unit]: indices of the setting's models, or
NO_MODEL for an empty slot. Importing this module imports Numba, so check all input first.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.arrays import runs_from
from arenalos._core.rules.tables import MAX_INCHES
from arenalos._table.model.places import Spots
from arenalos._table.sight.kernel.arrays import WIDTH
from arenalos._table.sight.kernel.records import (
    NO_GROUP,
    NO_MODEL,
    Crowd,
    Figures,
    Setting,
    TableLayout,
)
from arenalos._table.sight.kernel.steps import new_cells, new_crowd, new_figures, new_ranges
from arenalos._table.sight.scene import with_room

Integers = NDArray[np.int64]
Cells = NDArray[np.uint8]
Groups = tuple[Integers, int]
"""The [game, unit] group of each model, or NO_GROUP, and how many groups there may be. Where models
block, both ends of a shot and the blockers must all be placed with the same count."""

NO_RANGES = np.empty((0, 0, 0))
"""The `ranges` for shots that have no limit."""
_NOT_KNOWN = np.empty((0, 0), np.bool_)
_UNIT_PIECES_A_CALL = 1 << 21  # the kernels keep a few bytes for each unit and piece
_SPOTS_A_GAME, _OBSERVERS_A_GAME, _SPOTS_A_CALL = 128, 64, 4096


def figures_of(layout: TableLayout, crowd: Crowd) -> Figures:
    """The bodies of a crowd."""
    slots = crowd.placed["order"].argsort(kind="stable").astype(np.uint32)
    return new_figures(layout, crowd, slots)


def crowd_of(
    layout: TableLayout, points: Spots, kinds: Integers, groups: Groups | None = None
) -> Crowd:
    """Some models at `points`."""
    own, count = groups or (kinds, 0)
    # Copies are writable and in C order, as the kernel was compiled for.
    points = points.astype(np.float64, "C")
    kinds, own = kinds.astype(np.int64, "C"), own.astype(np.int64, "C")
    return new_crowd(layout, points, kinds, own, count, _NOT_KNOWN)


def place(
    layout: TableLayout, points: Spots, kinds: Integers, groups: Groups | None = None
) -> Figures:
    """The bodies of some models at `points`."""
    return figures_of(layout, crowd_of(layout, points, kinds, groups))


def ranges_between(layout: TableLayout, shooters: Crowd, targets: Crowd) -> NDArray[np.float64]:
    """[game, shooter, target]: the range of each shot, or -1 for an empty slot."""
    return new_ranges(layout.terrain, shooters, targets, shooters is targets)


def shoot(
    setting: Setting,
    shooters: Figures,
    targets: Figures,
    max_range: float = np.inf,
    ranges: NDArray[np.float64] = NO_RANGES,
    blockers: Crowd | None = None,
) -> Cells:
    """[game, shooter, target]: the cell of each shot. Pass the `ranges` if they are known.

    The `blockers` are in the way of every shot that neither starts nor ends in their own group.
    """
    layout, (scene, screens, dense) = setting
    if max_range < np.inf and ranges is NO_RANGES:
        ranges = ranges_between(layout, shooters.crowd, targets.crowd)
    if blockers is not None and blockers.groups:
        units, sides = blockers.placed.shape[1], int(layout.models["sides"].max())
        scene = with_room(scene, len(layout.terrain.pieces), units, sides)
    cells = new_cells(
        Setting(layout, (scene, screens, dense)),
        shooters,
        targets,
        blockers or shooters.crowd._replace(groups=0),
        shooters is targets,
        ranges,
        float(max_range),
    )
    if max_range < np.inf:
        cells *= ranges <= max_range
    return cells


class Among(NamedTuple):
    """All the shots in some games, as [game, shooter, target], and who `fits`, as [game, unit].

    `by_terrain` has the cells as they would be at any range, and with no models in the way.
    """

    cells: Cells
    by_terrain: Cells
    ranges: NDArray[np.float64]
    fits: NDArray[np.bool_]


def among(
    setting: Setting,
    points: Spots,
    kinds: Integers,
    max_range: float,
    groups: Groups | None,
    *,
    by_terrain: bool,
) -> list[Among]:
    """The shots of each run of games. Models block if they have `groups`.

    Unless `by_terrain` is asked for, that field is limited in range too.
    """
    layout, (games, units) = setting.layout, kinds.shape
    owners = len(layout.terrain.pieces) + 32 + (groups[1] if groups else 0)
    runs, step = [], 1 + _UNIT_PIECES_A_CALL // ((units + WIDTH) * owners)
    for start in range(0, max(games, 1), step):
        run = slice(start, start + step)
        figures = place(layout, points[run], kinds[run], groups and (groups[0][run], groups[1]))
        ranges = ranges_between(layout, figures.crowd, figures.crowd)
        cells = plain = shoot(
            setting, figures, figures, np.inf if by_terrain else max_range, ranges
        )
        if groups:  # only the pairs that the terrain leaves in sight are taken to be in range
            in_sight = np.where(plain | plain.swapaxes(1, 2), ranges, np.inf)
            limit = min(max_range, 10 * MAX_INCHES)
            cells = shoot(setting, figures, figures, limit, in_sight, figures.crowd)
        elif by_terrain:
            cells = plain * (ranges <= max_range)
        runs.append(Among(cells, plain, ranges, figures.crowd.placed["fits"].copy()))
    return runs


def across(
    setting: Setting,
    spots: Spots,
    counts: Integers,
    others: tuple[Spots, Integers],
    enemies: int,
    *,
    block: bool,
) -> Cells:
    """[way, enemy, spot]: the cells from the setting's first model at many spots, and then to it.

    The spots come in runs of `counts`, and each run has its own row of the points and the kinds
    of `others`, which begin with the `enemies`. With `block`, each of the others is in the way.
    """
    layout = setting.layout
    points, kinds, games, (game, unit) = _in_rows(spots, counts, 0, _SPOTS_A_GAME)
    at, models = others[0].repeat(games, axis=0), others[1].repeat(games, axis=0)
    count, own = models.shape[1] * block, np.indices(models.shape)[1]
    mine = place(layout, points, kinds, (np.full_like(kinds, NO_GROUP), count))
    theirs = place(layout, at[:, :enemies], models[:, :enemies], (own[:, :enemies], count))
    blockers = crowd_of(layout, at, models, (own, count)) if count else None
    forth = shoot(setting, mine, theirs, blockers=blockers)
    back = shoot(setting, theirs, mine, blockers=blockers)
    return np.array([forth[game, unit].T, back[game, :, unit].T], order="C")


def observers(
    setting: Setting,
    targets: tuple[Spots, Integers],
    model: int,
    others: tuple[Spots, Integers],
    standing: tuple[Spots, Integers] | None,
) -> Integers:
    """For the setting's first model at each spot of `targets`, how many of `others` see it.

    Both are spots, and the counts of their runs. A run is seen only from the same run of `others`,
    at each of which stands the setting's `model`. `standing` has a row of points and kinds for each
    run: the models that block, each a group numbered by its kind. So `model` itself does not.
    """
    layout, (spots, counts), (origins, sizes) = setting.layout, targets, others
    count = len(layout.models) if standing else 0
    # Each run of `others` is cut into rows, and its run of spots is repeated for each row.
    points, kinds, rows, _ = _in_rows(origins, sizes, model, _OBSERVERS_A_GAME)
    firsts, counts = (counts.cumsum() - counts).repeat(rows), counts.repeat(rows)
    run_of = np.arange(len(rows)).repeat(rows)
    breaks = np.flatnonzero(np.diff(counts.cumsum() // _SPOTS_A_CALL, prepend=-1)).tolist()
    found = np.zeros(len(spots), np.int64)
    for some in map(slice, breaks, [*breaks[1:], None]):
        seen, blockers = runs_from(firsts[some], counts[some]), None
        at, own, games, slots = _in_rows(spots[seen], counts[some], 0, _SPOTS_A_GAME)
        mine = place(layout, at, own, (np.full_like(own, NO_GROUP), count))
        at, own = points[some].repeat(games, axis=0), kinds[some].repeat(games, axis=0)
        theirs = place(layout, at, own, (own, count))
        if standing:
            runs = run_of[some].repeat(games)
            at, own = standing[0][runs], standing[1][runs]
            blockers = crowd_of(layout, at, own, (own, count))
        cells = shoot(setting, theirs, mine, blockers=blockers)
        np.add.at(found, seen, np.count_nonzero(cells, axis=1)[slots])
    return found


def _in_rows(
    spots: Spots, counts: Integers, kind: int, width: int
) -> tuple[Spots, Integers, Integers, tuple[Integers, Integers]]:
    """Runs of spots cut into rows of `width`, with one kind of model at each spot.

    Gives the points and the kinds, how many rows each run takes, and each spot's row and column.
    """
    rows = -(-counts // width)
    slots = np.divmod(runs_from((rows.cumsum() - rows) * width, counts), width)
    points, kinds = np.zeros((rows.sum(), width, 3)), np.full((rows.sum(), width), NO_MODEL)
    points[slots], kinds[slots] = spots, kind
    return points, kinds, rows, slots
