"""A table's prisms as one moving model meets them."""

from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.derived import derived
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model.convex import convex_parts
from arenalos._table.model.shapes import polygons
from arenalos._table.model.table import Table, solids_of
from arenalos._table.model.tolerances import SKIN

_MANY_POINTS = 200  # a slab with more is redrawn


class Obstacles(NamedTuple):
    """Convex prisms, one entry of each array apiece.

    Attributes:
        bottom: Infinite for one that the model passes through, but may stand on.
        top: Infinite for a forest.
        sealed: Whether it is a floor or a deck that the model must climb round the edge of.
    """

    shapes: NDArray[np.object_]
    bottom: NDArray[np.float64]
    top: NDArray[np.float64]
    piece: NDArray[np.int64]
    sealed: NDArray[np.bool_]

    def chosen(self, mask: NDArray[np.bool_]) -> "Obstacles":
        """The prisms that `mask` marks."""
        return Obstacles._make(column[mask] for column in self)


def clearance(model: Model) -> float:
    """How near a solid the centre of a moving model comes. A hull or an oval passes end on."""
    return min(model.sides) / 2


@derived()
def obstacles(table: Table, model: Model, rules: TableRules) -> Obstacles:
    """The prisms that stop, slow or bear `model`, with no more detail than it can feel."""
    return _smoothed(exact_obstacles(table, model, rules), clearance(model))


def exact_obstacles(table: Table, model: Model, rules: TableRules) -> Obstacles:
    """The prisms that stop, slow or bear `model`, as they were drawn."""
    prisms = solids_of(table)
    forest, wall = prisms.part == "forest", prisms.part == "wall"
    passed = (wall & (not rules.walls_stop_moves)) | (prisms.top <= rules.step_height)
    if not rules.light_stops_moves:
        passed |= prisms.category != "dense"
    if model.kind == "infantry" and rules.infantry_passes != "none":
        passed |= wall | (prisms.part == "floor") | (rules.infantry_passes == "all")
    passed &= ~forest
    # Rules that let nobody through scenery have no other way upstairs, so floors are open to all.
    sealed = np.isin(prisms.part, ("floor", "deck")) & ~passed & (rules.infantry_passes != "none")
    bottom, top = np.where(passed, np.inf, prisms.bottom), np.where(forest, np.inf, prisms.top)
    matters = np.where(forest, rules.forest_slows > 0, ~(passed & wall))
    return Obstacles(prisms.shapes, bottom, top, prisms.piece, sealed).chosen(matters)


def _smoothed(prisms: Obstacles, radius: float) -> Obstacles:
    """`prisms`, with each finely drawn slab redrawn in the few points that a base can feel.

    Growing a shape and shrinking it again (closing it) fills the notches that the base cannot
    enter. What is left is simplified by half the skin of a model.
    """
    slabs, slab = np.unique(np.column_stack(prisms[1:]), axis=0, return_inverse=True)
    points = np.bincount(slab, shapely.get_num_coordinates(prisms.shapes), len(slabs))
    rows = np.flatnonzero(points[slab] <= _MANY_POINTS).tolist()
    shapes = prisms.shapes[rows].tolist()
    for fine in np.flatnonzero(points > _MANY_POINTS):
        members = np.flatnonzero(slab == fine)
        by = radius - 2 * SKIN
        grown = shapely.union_all(shapely.buffer(prisms.shapes[members], by, quad_segs=16))
        closed = grown.simplify(SKIN / 2).buffer(-by, join_style="mitre")
        parts = convex_parts(np.array(polygons(closed.simplify(SKIN / 2)), object))[0].tolist()
        shapes += parts
        rows += [members[0]] * len(parts)
    others: list[Any] = [column[rows] for column in prisms[1:]]
    return Obstacles(np.array(shapes, object), *others)
