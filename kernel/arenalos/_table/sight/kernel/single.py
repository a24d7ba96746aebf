"""One shot on a table, for a user's own `@njit` code. It checks its points: Numba does not."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER
from arenalos._jit.decorators import kernel
from arenalos._table.sight.kernel.records import Layout
from arenalos._table.sight.kernel.shots import shots_among


class TabletopTracer(NamedTuple):
    """A table in a form that jitted code can take. Get one from `tabletop_tracer`; its fields may
    change."""

    layout: Layout
    limits: tuple[float, float, float]


class TabletopShot(NamedTuple):
    """The numbers of a `TableSight`, and whether both models are `placed` clear of every solid."""

    visible: bool
    cover: bool
    modifier: int
    range: float
    placed: bool


@kernel
def tabletop_shot(
    tracer: TabletopTracer, origin: tuple[float, float, float], to: tuple[float, float, float]
) -> TabletopShot:
    """One shot between two (x, y, z), traced now. `tabletop_tracer` has an example."""
    if len(origin) != 3 or len(to) != 3:
        raise ArenaError("a point must be (x, y, z)")
    points, models = np.empty((1, 2, 3)), np.empty((1, 2), np.int64)
    points[0, 0, 0], points[0, 0, 1], points[0, 0, 2] = origin
    points[0, 1, 0], points[0, 1, 1], points[0, 1, 2] = to
    for end in range(2):
        models[0, end] = end
        for axis in range(3):
            if not 0 <= points[0, end, axis] <= tracer.limits[axis]:
                raise ArenaError("a point is off the table")
    cells, ranges = np.zeros((1, 2, 2), np.uint8), np.empty((1, 2, 2))
    fit = np.empty((1, 2), np.bool_)
    split, blocking = len(points), not len(points)  # as literals, they would compile it again
    shots_among(tracer.layout, points, models, split, np.inf, blocking, cells, ranges, fit)
    cell, placed = int(cells[0, 0, 1]), fit[0, 0] and fit[0, 1]
    return TabletopShot(cell != 0, cell & COVER != 0, cell >> COUNT_SHIFT, ranges[0, 0, 1], placed)
