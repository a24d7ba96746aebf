"""Whether a wall stands between two sight points: the plain test that smoke and movement use."""

import math
from collections.abc import Iterable

from arenalos._hex.model import grid
from arenalos._hex.model.layout import Stretch

SightPoint = tuple[float, float]  # on the lattice, but not always at a lattice point

_ROOT_3 = math.sqrt(3)
_OFF_CENTRE = ((0, 0), (-_ROOT_3, 0), (_ROOT_3, 0), (0, -1), (0, 1))
_TOLERANCE = 1e-9  # A line that touches a wall meets it, whatever the rounding.


def sight_point(column: int, row: int, half: int) -> SightPoint:
    """Where a unit sights from: the centre, or in a half 0.25 from it."""
    x, y = grid.centre(column, row)
    return x + _OFF_CENTRE[half][0], y + _OFF_CENTRE[half][1]


def squared_length(a: SightPoint, b: SightPoint) -> float:
    """The square of the distance, in hex spacings."""
    return ((a[0] - b[0]) ** 2 + 3 * (a[1] - b[1]) ** 2) / 48


def walled_voxels(walls: Iterable[Stretch], a: SightPoint, b: SightPoint) -> set[int]:
    """Every voxel in which the straight line from `a` to `b` meets a wall."""
    (west, east), (north, south) = sorted((a[0], b[0])), sorted((a[1], b[1]))
    found: set[int] = set()
    for start, end, thickness, voxels, _ in walls:
        margin = 4 * thickness  # Over half the thickness, in lattice steps either way.
        if (
            (start[0] > east + margin and end[0] > east + margin)
            or (start[0] < west - margin and end[0] < west - margin)
            or (start[1] > south + margin and end[1] > south + margin)
            or (start[1] < north - margin and end[1] < north - margin)
        ):
            continue
        if _squared_gap(a, b, start, end) <= (thickness / 2 + _TOLERANCE) ** 2:
            found.update(voxels)
    return found


def _squared_gap(a: SightPoint, b: SightPoint, c: SightPoint, d: SightPoint) -> float:
    if _cross(a, b, c) * _cross(a, b, d) < 0 and _cross(c, d, a) * _cross(c, d, b) < 0:
        return 0.0
    return min(
        _squared_distance_to(a, c, d),
        _squared_distance_to(b, c, d),
        _squared_distance_to(c, a, b),
        _squared_distance_to(d, a, b),
    )


def _cross(a: SightPoint, b: SightPoint, c: SightPoint) -> float:
    turn = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    return turn if abs(turn) > _TOLERANCE else 0.0


def _squared_distance_to(spot: SightPoint, a: SightPoint, b: SightPoint) -> float:
    """The squared distance from `spot` to the segment from `a` to `b`."""
    dx, dy = b[0] - a[0], b[1] - a[1]
    along = ((spot[0] - a[0]) * dx + 3 * (spot[1] - a[1]) * dy) / (dx * dx + 3 * dy * dy or 1)
    along = min(max(along, 0.0), 1.0)
    return squared_length(spot, (a[0] + along * dx, a[1] + along * dy))
