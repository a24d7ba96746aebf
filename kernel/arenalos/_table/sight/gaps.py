"""Range: the inches between the nearest points of two bases, hulls or ruins."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._core.rules.tables import Model
from arenalos._table.model import places
from arenalos._table.model.table import areas_of
from arenalos._table.sight.side import Side


class Extent(NamedTuple):
    """What a tape is held to: everything within `radius` of `shape`, between two heights."""

    shape: Any
    radius: float
    bottom: float
    top: float


def extent(side: Side, spot: int = 0) -> Extent:
    """The model's base, its hull if it has no base, or the ruin that stands for it."""
    ruin, z = side.proxy[spot], float(side.spots[spot, 2])
    if ruin >= 0:
        return Extent(areas_of(side.table).shapes[ruin], 0.0, 0.0, side.table.pieces[ruin].height)
    shapes, radius = places.footprints(side.spots[spot, None], side.model)
    return Extent(shapes[0], radius, z, z + side.model.height if side.model.hull else z)


def contact(attacker: Model, target: Model) -> tuple[NDArray[np.float64], float, float, float]:
    """Where a target's centre can be, from an attacker's, for their bases or hulls to touch.

    That is within a radius of a polygon (their Minkowski sum, which has no corners for two round
    bases), and up to some height above and below. The distance from there is the range.
    """
    models = attacker, target
    one, other = (np.zeros((1, 2)) if m.is_round else places.hull_corners(m) for m in models)
    outline = shapely.multipoints((one[:, None] - other).reshape(-1, 2)).convex_hull
    corners = shapely.get_coordinates(shapely.orient_polygons(outline).boundary)
    above, below = (model.height if model.hull else 0.0 for model in models)
    return corners, sum((m.base / 2 for m in models if m.is_round), 0.0), above, below


def gap(one: Extent, other: Extent) -> float:
    """The straight distance between two extents, to a millionth of an inch."""
    across = max(one.shape.distance(other.shape) - one.radius - other.radius, 0)
    up = max(one.bottom - other.top, other.bottom - one.top, 0)
    return round(math.hypot(across, up), 6)
