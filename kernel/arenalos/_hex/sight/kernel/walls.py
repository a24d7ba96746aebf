"""Where the true line, between the two sight points, meets walls and passes half hexes.

Sight points in west and east halves are irrational, so this is floating point. Every quantity
whose sign matters is a + b * sqrt(3) with small whole a and b, which is either 0 or far above
TINY: the decisions are exact. A distance within 1e-9 of a wall touches it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from arenalos._hex.sight.kernel.arrays import END_X, END_Y, REACH, START_X, START_Y, Floats, Ints
from arenalos._hex.sight.kernel.line import AT_RANGE, X, Y, hex_range
from arenalos._jit.forward import inline
from arenalos._jit.lanes import Lanes

TINY = 1e-7
ROOT_3 = math.sqrt(3)
MISSED, CROSSED, GRAZED, ALONG = range(4)

SIGHT_X = np.array([0, -ROOT_3, ROOT_3, 0, 0])
SIGHT_Y = np.array([0.0, 0, 0, -1, 1])


class Ray(NamedTuple):
    """The true line, from the centre of its first hex. A point on it is given by t, from 0 to 1."""

    x: float
    y: float
    dx: float
    dy: float
    inverse: float  # of its squared length


@inline
def smaller(one: float, other: float) -> float:
    """`min` as one instruction: nothing here is ever NaN."""
    return one if one < other else other


@inline
def larger(one: float, other: float) -> float:
    return one if one > other else other


@inline
def ray_between(x: int, y: int, half: int, far_half: int) -> Ray:
    dx, dy = x + SIGHT_X[far_half] - SIGHT_X[half], y + SIGHT_Y[far_half] - SIGHT_Y[half]
    return Ray(SIGHT_X[half], SIGHT_Y[half], dx, dy, 1 / (dx * dx + 3 * dy * dy))


@inline
def nearest(x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """The t on the segment from the origin to (dx, dy) nearest (x, y), and the squared gap."""
    t = smaller(larger((x * dx + 3 * y * dy) / (dx * dx + 3 * dy * dy), 0.0), 1.0)
    return t, (x - t * dx) ** 2 + 3 * (y - t * dy) ** 2


@inline
def meet(walls: Floats, wall: int, x: int, y: int, ray: Ray) -> tuple[int, float, float]:
    """How a ray from the hex centred on (x, y) meets a wall, and from which t to which."""
    px, py = walls[wall, START_X] - x - ray.x, walls[wall, START_Y] - y - ray.y
    qx, qy = walls[wall, END_X] - x - ray.x, walls[wall, END_Y] - y - ray.y
    p_side, q_side = ray.dx * py - ray.dy * px, ray.dx * qy - ray.dy * qx
    astride = smaller(p_side, q_side) <= TINY and larger(p_side, q_side) >= -TINY
    reach = walls[wall, REACH] ** 2
    if not astride and 3 * smaller(p_side**2, q_side**2) * ray.inverse > reach:
        return MISSED, 0.0, 0.0
    p_t = (px * ray.dx + 3 * py * ray.dy) * ray.inverse
    q_t = (qx * ray.dx + 3 * qy * ray.dy) * ray.inverse
    if abs(p_side - q_side) <= TINY:
        start, end = larger(smaller(p_t, q_t), 0.0), smaller(larger(p_t, q_t), 1.0)
        if end - start > TINY:
            return ALONG, start, end
    elif astride:
        t = p_t + (q_t - p_t) * p_side / (p_side - q_side)
        if -1e-11 <= t <= 1 + 1e-11:
            return CROSSED, t, t

    t, gap = nearest(px, py, ray.dx, ray.dy)
    other_t, other_gap = nearest(qx, qy, ray.dx, ray.dy)
    if other_gap < gap:
        t, gap = other_t, other_gap
    for end in (0.0, 1.0):
        other_gap = nearest(end * ray.dx - px, end * ray.dy - py, qx - px, qy - py)[1]
        if other_gap < gap:
            t, gap = end, other_gap
    return GRAZED if gap <= reach else MISSED, t, t


@inline
def _nearest_hexes(line: Ints, last: int, ray: Ray, t: float) -> tuple[int, int]:
    x, y = ray.x + t * ray.dx, ray.y + t * ray.dy
    about = int(t * hex_range(line[last, X], line[last, Y]) + 0.5)
    n, end = line[about - (about > 0), AT_RANGE] + 0, line[about + 2, AT_RANGE]
    best, first, final = np.inf, 0, 0
    while n < end:
        across, down = x - line[n, X], y - line[n, Y]
        gap = across * across + 3 * down * down
        first = n if gap < best - TINY else first
        final = n if gap < best + TINY else final
        best, n = smaller(best, gap), n + 1
    return first, final


@inline
def nudge(start: float, end: float) -> float:
    """How far inside a meeting to look for its first and last hex: one only touched is not."""
    return smaller(1e-6, (end - start) / 4)


@inline
def slots_of(how: int, first: int, final: int) -> tuple[int, int]:
    """The first and last slot of the walk in which a wall acts, from the hexes nearest to it.

    Slot 2n is the way into hex n, and slot 2n + 1 lies between two rises inside it.
    """
    between = (how != ALONG) & (first < final)
    inside = (how == CROSSED) & ~between
    return 2 * first + 2 * between + inside, 2 * final + 2 - 2 * between - inside


@inline
def slots_of_lanes(how: Lanes, first: Lanes, final: Lanes) -> tuple[Lanes, Lanes]:
    between = ~(how == ALONG) & (final > first)
    inside = (how == CROSSED) & ~between
    return (first - between << 1) - inside, (final + between + 1 << 1) + inside


@inline
def slots(line: Ints, last: int, ray: Ray, how: int, start: float, end: float) -> tuple[int, int]:
    """`slots_of` a meeting with a drawn line."""
    first, final = _nearest_hexes(line, last, ray, start + nudge(start, end))
    if how == ALONG:
        final = _nearest_hexes(line, last, ray, end - nudge(start, end))[1]
    return slots_of(how, first, final)


@inline
def past_border(x: float, y: float) -> float:
    """For a point so far from a hex's centre: 0 on the border, and less than that inside."""
    return larger(2 * abs(y), abs(x) + abs(y)) - 4


@inline
def on_border(line: Ints, n: int, ray: Ray, t: float) -> bool:
    """Whether the ray is on the border of hex `n` at `t`."""
    x, y = ray.x + t * ray.dx - line[n, X], ray.y + t * ray.dy - line[n, Y]
    return abs(past_border(x, y)) <= TINY


@inline
def part_in_hex(ray: Ray, x: int, y: int) -> tuple[float, float]:
    """From which t to which the ray is in the hex centred on (x, y), or where it comes nearest."""
    start, end = 0.0, 1.0
    for across, down in ((0.0, 2.0), (1.0, 1.0), (1.0, -1.0)):
        offset = across * (ray.x - x) + down * (ray.y - y)
        speed = across * ray.dx + down * ray.dy
        if abs(speed) > TINY:
            middle, reach = -offset * (1 / speed), abs(4 / speed)  # no division depends on the hex
            start, end = larger(start, middle - reach), smaller(end, middle + reach)
        elif abs(offset) > 4 + TINY:
            end = -1.0
    if start > end + 1e-11:
        start = end = nearest(x - ray.x, y - ray.y, ray.dx, ray.dy)[0]
    return start, end


@inline
def halves_passed(
    ray: Ray, x: int, y: int, start: float, end: float, split: int
) -> tuple[int, int, float]:
    """The first and second half passed, 0 for west or north, and the t at which they change."""
    offset, speed = (ray.x - x, ray.dx) if split == 1 else (ray.y - y, ray.dy)
    entering, leaving = offset + start * speed, offset + end * speed
    beyond = larger(entering, leaving) > TINY
    crosses = beyond == (smaller(entering, leaving) < -TINY)  # or stays on the dividing line
    if abs(speed) > TINY:
        first, t = speed < 0, -offset / speed
    else:
        first, t = ray.dy < 0 if split == 1 else ray.dx > 0, (start + end) / 2  # the right hand
    first = first if crosses else beyond
    return int(first), int(first != crosses), t
