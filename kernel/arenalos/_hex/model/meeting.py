"""Whether, how and where the straight line between two sight points meets a wall.

Sight, movement, smoke and pictures all use `meet`. Coordinates are those of the lattice in
`grid.py`, in which a squared length is x*x + 3*y*y.

Sight points in west and east halves are irrational, so this is floating point. Every quantity
whose sign matters is a + b * sqrt(3) with small whole a and b, which is either 0 or far above
TINY: the decisions are exact. A line within 1e-9 hex spacings of a wall touches it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from arenalos._hex.model import grid
from arenalos._hex.model.layout import Stretch
from arenalos._jit.forward import inline

TINY = 1e-7
ROOT_3 = math.sqrt(3)

# How a line meets a wall. It CROSSED the wall's path; GRAZED its thickness at one place without
# crossing the path; or ran ALONG it, parallel and within its thickness.
MISSED, CROSSED, GRAZED, ALONG = range(4)

# For each half, `grid.OFF_CENTRE` in lattice steps.
SIGHT_X = grid.OFF_CENTRE[:, 0] * 4 * ROOT_3
SIGHT_Y = grid.OFF_CENTRE[:, 1] * 4


class Ray(NamedTuple):
    """A line of sight, counted from the centre of its first hex.

    Its points are (x + t * dx, y + t * dy), for t from 0 to 1.
    """

    x: float
    y: float
    dx: float
    dy: float
    inverse: float  # 1 over its squared length


def sight_point(column: int, row: int, half: int) -> tuple[float, float]:
    """The point that a unit in a hex or a half sights from."""
    x, y = grid.centre(column, row)
    return x + SIGHT_X.item(half), y + SIGHT_Y.item(half)


def reach_of(thickness: Any) -> Any:
    """How near its path a line must come to touch a wall, in the lattice's measure of length."""
    return (thickness / 2 + 1e-9) * math.sqrt(48)


@inline
def smaller(one: float, other: float) -> float:
    """`min` as one instruction, for numbers that are never NaN."""
    return one if one < other else other


@inline
def larger(one: float, other: float) -> float:
    """`max` as one instruction, for numbers that are never NaN."""
    return one if one > other else other


@inline
def ray_between(x: int, y: int, half: int, far_half: int) -> Ray:
    """The ray from one half of a hex to another half, in the hex centred (x, y) further on."""
    start_x, start_y = float(SIGHT_X[half]), float(SIGHT_Y[half])
    dx, dy = x + float(SIGHT_X[far_half]) - start_x, y + float(SIGHT_Y[far_half]) - start_y
    return Ray(start_x, start_y, dx, dy, 1 / (dx * dx + 3 * dy * dy))


@inline
def nearest(x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """The t on the segment from the origin to (dx, dy) nearest (x, y), and the squared gap."""
    t = smaller(larger((x * dx + 3 * y * dy) / (dx * dx + 3 * dy * dy), 0.0), 1.0)
    return t, (x - t * dx) ** 2 + 3 * (y - t * dy) ** 2


@inline
def straddling(
    dx: float, dy: float, px: float, py: float, qx: float, qy: float
) -> tuple[float, float, bool]:
    """The *side* of each end of a wall from p to q, and whether it is astride an endless line.

    The line runs from the origin through (dx, dy). A side is a cross product with that: its sign
    tells left from right, and its size grows with the distance from the line.
    """
    p_side, q_side = dx * py - dy * px, dx * qy - dy * qx
    return p_side, q_side, (smaller(p_side, q_side) <= TINY) & (larger(p_side, q_side) >= -TINY)


@inline
def sides_of(
    ray: Ray, px: float, py: float, qx: float, qy: float, reach: float
) -> tuple[float, float, bool, bool]:
    """`straddling` for a wall as seen from a ray's start, and whether the ray's line touches it."""
    p_side, q_side, astride = straddling(ray.dx, ray.dy, px, py, qx, qy)
    is_near = 3 * smaller(p_side**2, q_side**2) * ray.inverse <= reach**2
    return p_side, q_side, astride, astride | is_near


@inline
def t_beside(ray: Ray, x: float, y: float) -> float:
    """The t at which a ray's endless line is nearest to a point, as seen from the ray's start."""
    return (x * ray.dx + 3 * y * ray.dy) * ray.inverse


@inline
def meet(
    ray: Ray, start_x: float, start_y: float, end_x: float, end_y: float, reach: float
) -> tuple[int, float, float]:
    """How a ray meets a wall, and from which t to which. They differ only if it runs ALONG.

    The wall's ends are counted from the centre of the ray's first hex, and `reach` is `reach_of`
    its thickness.
    """
    px, py, qx, qy = start_x - ray.x, start_y - ray.y, end_x - ray.x, end_y - ray.y
    p_side, q_side, astride, touches = sides_of(ray, px, py, qx, qy, reach)
    if not touches:
        return MISSED, 0.0, 0.0
    p_t, q_t = t_beside(ray, px, py), t_beside(ray, qx, qy)
    if abs(p_side - q_side) <= TINY:  # parallel
        start, end = larger(smaller(p_t, q_t), 0.0), smaller(larger(p_t, q_t), 1.0)
        if end - start > TINY:
            return ALONG, start, end
    elif astride:
        t = p_t + (q_t - p_t) * p_side / (p_side - q_side)
        if -1e-11 <= t <= 1 + 1e-11:
            return CROSSED, t, t

    # Two segments that do not cross are nearest at an end of one of them.
    t, gap = nearest(px, py, ray.dx, ray.dy)
    other_t, other_gap = nearest(qx, qy, ray.dx, ray.dy)
    if other_gap < gap:
        t, gap = other_t, other_gap
    for end in (0.0, 1.0):
        other_gap = nearest(end * ray.dx - px, end * ray.dy - py, qx - px, qy - py)[1]
        if other_gap < gap:
            t, gap = end, other_gap
    return GRAZED if gap <= reach**2 else MISSED, t, t


def walls_met(
    walls: Iterable[Stretch], a: Sequence[int], b: Sequence[int]
) -> Iterator[tuple[Stretch, int, float, float]]:
    """Each wall that the line from `a` to `b` meets, at whatever level, with what `meet` says.

    The two ends start with a column, a row and a half, and differ in those.
    """
    (x, y), (far_x, far_y) = grid.centre(a[0], a[1]), grid.centre(b[0], b[1])
    ray = ray_between(far_x - x, far_y - y, a[2], b[2])
    (west, east), (north, south) = sorted((x, far_x)), sorted((y, far_y))
    for wall in walls:
        (start_x, start_y), (end_x, end_y) = wall.start, wall.end
        margin = 2 + 4 * wall.thickness  # over a half's offset and the wall's reach together
        if (
            (start_x > east + margin and end_x > east + margin)
            or (start_x < west - margin and end_x < west - margin)
            or (start_y > south + margin and end_y > south + margin)
            or (start_y < north - margin and end_y < north - margin)
        ):
            continue
        how, first, last = meet(
            ray, start_x - x, start_y - y, end_x - x, end_y - y, reach_of(wall.thickness)
        )
        if how != MISSED:
            yield wall, how, first, last


def walled_voxels(walls: Iterable[Stretch], a: Sequence[int], b: Sequence[int]) -> set[int]:
    """The voxels that are filled by any wall that the line from `a` to `b` meets."""
    return {voxel for wall, *_ in walls_met(walls, a, b) for voxel in wall.voxels}
