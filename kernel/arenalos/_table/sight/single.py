"""One shot on a table, for a user's own `@njit` code."""

from typing import NamedTuple

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.tables import MAX_INCHES, Model, TableRules
from arenalos._jit.decorators import kernel
from arenalos._table.game import TABLES
from arenalos._table.model.table import Table, checked_table
from arenalos._table.sight.kernel.records import Setting
from arenalos._table.sight.kernel.steps import (
    new_cells,
    new_crowd,
    new_figures,
    new_ranges,
)
from arenalos._table.sight.layout import setting


class TabletopTracer(NamedTuple):
    """A table in a form that jitted code can take. Get one from `tabletop_tracer`; its fields may
    change."""

    setting: Setting
    limits: tuple[float, float, float]


class TabletopShot(NamedTuple):
    """The numbers of a `TableSight`, and whether both models are `placed` clear of every solid."""

    visible: bool
    cover: bool
    modifier: int
    range: float
    placed: bool


def tabletop_tracer(
    table: Table,
    *,
    attacker: Model | None = None,
    target: Model | None = None,
    rules: str | TableRules | None = None,
) -> TabletopTracer:
    """What `tabletop_shot` needs. The keywords are those of `line_of_sight`. No matrix is built.

    >>> import arenalos, numba
    >>> from arenalos.moves import tabletop_shot
    >>> @numba.njit
    ... def in_cover(tracer, x):
    ...     return tabletop_shot(tracer, (2.0, 10.0, 0.0), (x, 10.0, 0.0)).cover
    >>> in_cover(tabletop_tracer(arenalos.load("tournament")), 8.25)
    True
    """
    ruling = checked_rules(TABLES, checked_table(table), rules)
    ends = (
        checked_unit(TABLES, "the attacker", attacker),
        checked_unit(TABLES, "the target", target),
    )
    return TabletopTracer(setting(table, ruling, ends), (*table.size, MAX_INCHES))


@kernel
def tabletop_shot(
    tracer: TabletopTracer, origin: tuple[float, float, float], to: tuple[float, float, float]
) -> TabletopShot:
    """One shot between two (x, y, z), traced now. `tabletop_tracer` has an example."""
    if len(origin) != 3 or len(to) != 3:
        raise ArenaError("a point must be (x, y, z)")
    points, kinds = np.empty((2, 1, 1, 3)), np.empty((2, 1, 1), np.int64)  # two crowds of one
    points[0, 0, 0, 0], points[0, 0, 0, 1], points[0, 0, 0, 2] = origin
    points[1, 0, 0, 0], points[1, 0, 0, 1], points[1, 0, 0, 2] = to
    for end in range(2):
        kinds[end, 0, 0] = end
        for axis in range(3):
            if not 0 <= points[end, 0, 0, axis] <= tracer.limits[axis]:
                raise ArenaError("a point is off the table")
    layout, unknown = tracer.setting.layout, np.empty((0, 0), np.bool_)
    attacker = new_crowd(layout, points[0], kinds[0], kinds[0], 0, unknown)
    target = new_crowd(layout, points[1], kinds[1], kinds[1], 0, unknown)
    ranges = new_ranges(layout.terrain, attacker, target, False)
    slots = np.zeros((1, 1), np.uint32)
    shooters, targets = new_figures(layout, attacker, slots), new_figures(layout, target, slots)
    cell = int(
        new_cells(tracer.setting, shooters, targets, attacker, False, ranges, np.inf)[0, 0, 0]
    )
    placed = bool(attacker.placed[0, 0]["fits"] and target.placed[0, 0]["fits"])
    inches = float(ranges[0, 0, 0])
    return TabletopShot(cell != 0, cell & COVER != 0, cell >> COUNT_SHIFT, inches, placed)
