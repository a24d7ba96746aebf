"""Where a model may end a move, and where it then engages an enemy."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from arenalos._base.derived import derived
from arenalos._core.query import checked_unit
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.game import TABLES
from arenalos._table.model import places, points
from arenalos._table.model.places import Spots
from arenalos._table.model.table import Table, checked_table, solids_of
from arenalos._table.model.tolerances import LEVEL, SKIN
from arenalos._table.moves.corners import segments
from arenalos._table.sight.side import Side, extent

Mask = NDArray[np.bool_]

_SPACING = 0.1  # between the places tried along the edge of an area, besides the nearest


def fits(table: Table, model: Model | None = None, at: ArrayLike | None = None) -> Mask:
    """Whether `model` can stand at each place without being inside a solid.

    Where it cannot, its row or column of a matrix shows no sight.

    Args:
        at: Points or labels, as `sight_among` takes them. By default, all of `table.labels`.

    >>> import arenalos
    >>> table = arenalos.load("tournament")
    >>> bool(fits(table, arenalos.Model(base="100mm"))[table.index("14,22")])
    False
    >>> fits(table, at=[(16, 22, 0), (16, 22, 2.5)]).tolist()  # in a container, and on it
    [False, True]
    """
    model, solids = checked_unit(TABLES, "the model", model), solids_of(checked_table(table))
    if at is None:
        return places.collisions(solids, table.coordinates, model) < 0
    found, present = points.read("at", at)
    spots = points.on_table(table, "at", found, present).reshape(-1, 3).round(6)
    return present & (places.collisions(solids, spots, model) < 0).reshape(present.shape)


@derived()
def _surfaces(table: Table, model: Model, rules: TableRules) -> list[tuple[float, Any]]:
    """Each height at which the rules let `model` end a move, with its area. The ground is first."""
    pieces = table.pieces
    if not (model.flies or model.kind == "infantry"):
        if rules.upper_floors == "infantry":  # which leaves containers and walkways to all
            pieces = [piece for piece in pieces if not piece.floors]
        elif rules.upper_floors == "infantry-and-monsters" and model.kind != "monster":
            pieces = []
    return list(places.surfaces(table.size, pieces))


def allowed(table: Table, spots: Spots, model: Model, rules: TableRules) -> Mask:
    """Which of the table's positions the rules for upper floors and overhang leave to `model`."""
    found = spots[:, 2] <= LEVEL
    if not found.all():
        for height, area in _surfaces(table, model, rules)[1:]:
            on = np.abs(spots[:, 2] - height) <= SKIN
            reading = "centre" if rules.overhang else "wholly"
            found[on] |= places.within(area, spots[on], model, reading)
    return found


def may_end(table: Table, positions: NDArray[np.intp], model: Model, rules: TableRules) -> Mask:
    """Whether a move may end at each position: `allowed`, clear of solids, and on the table."""
    default, spots = Model(), table.coordinates[positions]
    small = not model.hull and model.base <= default.base and model.height <= default.height
    if small and model.kind == default.kind:
        return np.ones(len(spots), np.bool_)
    found = places.within(shapely.box(0, 0, *table.size), spots, model, "wholly")
    found &= places.collisions(solids_of(table), spots, model) < 0
    return found & allowed(table, spots, model, rules)


def engaging(mine: Side, theirs: Side) -> Spots:
    """The places worth trying for a charge that must end within engagement range.

    At each height, the centre of the charger has an area in which it may end, keeping its facing.
    The cheapest place in that area is on its edge, or else straight above or below the start.
    """
    table, model, rules, target = mine.table, mine.model, mine.rules, extent(theirs)
    solids, start = solids_of(table), shapely.Point(mine.spots[0, :2])
    body = shapely.convex_hull([target.shape])
    in_range = _touching(body, model, target.radius + rules.engagement_range)
    near = solids.tree.query(in_range, predicate="dwithin", distance=max(model.sides))
    near = near[solids.part[near] != "forest"]
    found = [np.empty((0, 3))]
    for z, surface in _surfaces(table, model, rules):
        top = z + model.height if model.hull else z
        if max(z - target.top, target.bottom - top) > rules.engagement_height + 1e-6:
            continue
        area = in_range & surface
        if not (z and rules.overhang):
            edges = segments(surface.boundary)
            area -= _touching(edges[shapely.dwithin(edges, area, max(model.sides))], model, -SKIN)
        across = (solids.top[near] > z + SKIN) & (solids.bottom[near] < z + model.height - SKIN)
        area -= _touching(solids.shapes[near[across]], model, -SKIN / 2)
        if -model.height + LEVEL < z - target.bottom < theirs.model.height - LEVEL:
            area -= _touching(body, model, target.radius - SKIN)
        if not area.is_empty:
            nearest = shapely.get_coordinates(shapely.shortest_line(area, start))[:1]
            xy = np.concatenate([nearest, shapely.get_coordinates(area.segmentize(_SPACING))])
            found.append(np.insert(xy, 2, z, axis=1))
    return np.concatenate(found)


def _touching(shapes: Any, model: Model, gap: float) -> Any:
    """Where the centre of `model` can be for it to come within `gap` of some convex shapes.

    That is the Minkowski sum of the shapes and its base, grown by `gap`.
    """
    if model.is_round:
        gap += model.base / 2
    elif len(shapes):
        xy, shape = shapely.get_coordinates(shapes, return_index=True)
        corners = places.hull_corners(model)
        sums = (xy[:, None] + corners).reshape(-1, 2)
        shapes = shapely.convex_hull(shapely.multipoints(sums, indices=shape.repeat(len(corners))))
    return shapely.union_all(shapely.buffer(shapes, gap, quad_segs=32))
