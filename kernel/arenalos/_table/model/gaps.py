"""Range: the inches between the nearest points of two bases, hulls or ruins."""

import math
from typing import Any, NamedTuple

from arenalos._table.model import places
from arenalos._table.model.side import Side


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
        return Extent(side.table._areas.shapes[ruin], 0.0, 0.0, side.table.pieces[ruin].height)
    shapes, radius = places.footprints(side.spots[spot, None], side.model)
    return Extent(shapes[0], radius, z, z + side.model.height if side.model.hull else z)


def gap(one: Extent, other: Extent) -> float:
    """The straight distance between two extents, to a millionth of an inch."""
    across = max(one.shape.distance(other.shape) - one.radius - other.radius, 0)
    up = max(one.bottom - other.top, other.bottom - one.top, 0)
    return round(math.hypot(across, up), 6)
