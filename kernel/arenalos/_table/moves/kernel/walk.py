"""Shortest walks among prisms that have been widened by the walker's radius.

A walk is a chain of legs, each straight when seen from above. It costs its length on the plan, plus
every inch climbed up or down.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, kernel
from arenalos._table.sight.kernel.arrays import NORMAL_X, NORMAL_Y, OFFSET, X, Y

# The columns of `prisms`. One whose HIGH is infinite cannot be crossed, and one whose LOW is
# infinite is in nobody's way. Its ROLE says whether it can be stood on, or is a ceiling that the
# walker cannot climb through.
WEST, SOUTH, EAST, NORTH, LOW, HIGH, ROLE = range(7)
OBSTACLE, STANDABLE, CEILING = range(3)
Z = 2
# The rows of the scratch array `work`. For each prism that a leg crosses: where the leg ENTERs and
# LEAVEs it, the heights UNDER and OVER it, and its KIND of role. For each LEVEL that the walker can
# be at, the least inches CLIMBED to be there, on this stretch and on the NEXT. Last, the BLOCKER
# that stopped the leg before.
ENTER, LEAVE, UNDER, OVER, KIND, LEVEL, CLIMBED, NEXT_LEVEL, NEXT_CLIMBED, BLOCKER = range(10)
TOLERANCE = 1e-6


@inline
def _crossed(prisms: Any, edges: Any, spans: Any, a: Any, b: Any, spare: float, work: Any) -> int:
    """List the prisms that a leg crosses, with where it enters and leaves (0 to 1). Count them.

    Gives -1 as soon as one of them alone takes more than `spare` inches to climb over. The next
    leg starts with that one, as it is likely to be in the way again.
    """
    count, first = 0, int(work[BLOCKER, 0])
    for turn in range(first, first + len(prisms)):
        prism = turn - len(prisms) if turn >= len(prisms) else turn
        if (
            (prisms[prism, WEST] > max(a[X], b[X]))
            | (prisms[prism, EAST] < min(a[X], b[X]))
            | (prisms[prism, SOUTH] > max(a[Y], b[Y]))
            | (prisms[prism, NORTH] < min(a[Y], b[Y]))
        ):
            continue
        enter, leave = 0.0, 1.0
        for edge in range(spans[prism, 0], spans[prism, 1]):
            x, y, offset = edges[edge, NORMAL_X], edges[edge, NORMAL_Y], edges[edge, OFFSET]
            out_a, out_b = a[X] * x + a[Y] * y - offset, b[X] * x + b[Y] * y - offset
            if out_a > 0:
                enter = max(enter, out_a / (out_a - out_b)) if out_b < 0 else 1.0
            elif out_b > 0:
                leave = min(leave, out_a / (out_a - out_b))
            if enter >= leave:
                break
        if enter < leave:
            if prisms[prism, LOW] <= 0 and 2 * prisms[prism, HIGH] - a[Z] - b[Z] > spare:
                work[BLOCKER, 0] = prism
                return -1
            work[ENTER, count], work[LEAVE, count] = enter, leave
            work[UNDER, count], work[OVER, count] = prisms[prism, LOW], prisms[prism, HIGH]
            work[KIND, count] = prisms[prism, ROLE]
            count += 1
    return count


@inline
def _climb_to(z: float, at: float, levels: int, count: int, work: Any) -> float:
    """The least inches climbed to be at height `z`, changing height `at` that part of the leg."""
    least = np.inf
    for level in range(levels):
        low, high = min(work[LEVEL, level], z), max(work[LEVEL, level], z)
        total = work[CLIMBED, level] + (high - low)
        for hit in range(count if high > low and total < least else 0):
            if (
                (work[KIND, hit] == CEILING)
                & (work[ENTER, hit] <= at <= work[LEAVE, hit])
                & (low + TOLERANCE < work[OVER, hit] < high + TOLERANCE)
            ):
                total = np.inf
        least = min(least, total)
    return least


@helper
def _climb(
    prisms: Any, edges: Any, spans: Any, height: float, a: Any, b: Any, spare: float, work: Any
) -> float:
    """The least climbing on the leg from `a` to `b`, for a walker of this height.

    The leg is taken a stretch at a time, over each of which the same prisms are underfoot. On each
    the walker is on the ground or on a top, wherever there is room for it. More than `spare`
    inches may come back as infinite.
    """
    upright = a[X] == b[X] and a[Y] == b[Y]
    count = _crossed(prisms, edges, spans, a, b, np.inf if upright else spare, work)
    if count < 0:
        return np.inf
    levels, at = 1, 0.0
    work[LEVEL, 0], work[CLIMBED, 0] = a[Z], 0.0
    if upright:  # only ceilings and the uncrossable stop that
        for hit in range(count if a[Z] != b[Z] else 0):
            if work[OVER, hit] == np.inf and work[UNDER, hit] < max(a[Z], b[Z]) + height:
                return np.inf
        at = 1.0
    while at < 1:
        end, found = 1.0, 0
        for hit in range(count):
            if work[LEAVE, hit] > at:
                end = min(end, work[ENTER if work[ENTER, hit] > at else LEAVE, hit])
        for support in range(-1, count):
            if support >= 0 and not work[ENTER, support] <= at < work[LEAVE, support]:
                continue
            z = work[OVER, support] if support >= 0 else 0.0
            room = support < 0 or work[KIND, support] == STANDABLE
            for hit in range(count):
                here = (work[ENTER, hit] <= at) & (at < work[LEAVE, hit])
                room &= not (
                    here & (work[OVER, hit] > z + TOLERANCE) & (work[UNDER, hit] < z + height)
                )
            if room:
                work[NEXT_LEVEL, found] = z
                work[NEXT_CLIMBED, found] = _climb_to(z, at, levels, count, work)
                found += 1
        levels, at = found, end
        for level in range(levels):
            work[LEVEL, level] = work[NEXT_LEVEL, level]
            work[CLIMBED, level] = work[NEXT_CLIMBED, level]
    return _climb_to(b[Z], 1.0, levels, count, work)


@kernel
def walk(
    prisms: Any,
    edges: Any,
    spans: Any,
    height: float,
    points: Any,
    ahead: Any,
    goals: int,
    limit: float,
    longest: float,
    nearest: bool,
    inches: Any,
    before: Any,
) -> None:
    """The A* search over `points`, from those whose `inches` are not infinite.

    Walks turn only at the points below index `goals`. Fills in `inches` and the point `before`
    each, up to `limit`; with `nearest`, only as far as the nearest goal. `ahead` is the
    least that is left to walk from each point: with zeros, this is Dijkstra's search. No leg is
    tried that is longer than `longest`.
    """
    work = np.zeros((BLOCKER + 1, len(prisms) + 1))
    done = np.zeros(goals, np.bool_)
    while True:
        here, least = -1, np.inf
        for point in range(goals):
            if not done[point] and inches[point] + ahead[point] < least:
                here, least = point, inches[point] + ahead[point]
        if here < 0 or least > limit:
            return
        done[here], spent = True, inches[here]
        a = points[here, X], points[here, Y], points[here, Z]
        for there in range(len(points) - 1, -1, -1):
            b = points[there, X], points[there, Y], points[there, Z]
            length = np.sqrt((a[X] - b[X]) ** 2 + (a[Y] - b[Y]) ** 2)
            total = spent + length
            bound = min(inches[there] - TOLERANCE, limit - ahead[there] + TOLERANCE)
            if total + abs(a[Z] - b[Z]) < bound and length <= longest:
                total += _climb(prisms, edges, spans, height, a, b, bound - total, work)
                if total < bound:
                    inches[there], before[there] = total, here
                    limit = min(limit, total) if nearest and there >= goals else limit
