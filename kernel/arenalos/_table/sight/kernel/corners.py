"""Rays aimed past the corners of footprints, which find the gaps that sample rays miss.

A footprint blocks at every height, so this is a problem in the plane. If any line joins two round
bases without crossing a footprint, it can be slid and turned until it grazes two corners, or one
corner and one base. Trying those few lines therefore decides it exactly.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline
from arenalos._table.sight.kernel.arrays import AHEAD, BEHIND, RADIUS, X, Y

MAX_AIMS = 32
"""The most groups of eight lines that are tried. Only an outline with very many teeth has more."""
_WITHIN = 1e-4  # a line that grazes a base is aimed this far inside it


@inline
def _leans(corners: Any, corner: Any, edge: int, east: float, north: float) -> Any:
    """The sine of the angle from a direction to one of a corner's two edges."""
    return east * corners[corner, edge + Y] - north * corners[corner, edge + X]


@inline
def _grazes(corners: Any, corner: Any, east: float, north: float, slack: float) -> Any:
    """Whether a line through a corner, within `slack` of a direction, can stay outside it."""
    one = _leans(corners, corner, BEHIND, east, north)
    other = _leans(corners, corner, AHEAD, east, north)
    return min(one, other) >= -slack or max(one, other) <= slack


@helper
def _add(corners: Any, corner: Any, way: Any, a: Any, b: Any, aims: Any, count: int) -> int:
    """Add to `aims` the line through `corner` along `way`, if it joins the bases `a` and `b`.

    `count` is how many lines there are so far. Returns the new count.
    """
    x, y = np.float64(corners[corner, X]), np.float64(corners[corner, Y])
    east, north = way
    if east * (b[X] - a[X]) + north * (b[Y] - a[Y]) < 0:
        east, north = -east, -north
    inside_a = a[RADIUS] ** 2 - (east * (a[Y] - y) - north * (a[X] - x)) ** 2
    inside_b = b[RADIUS] ** 2 - (east * (b[Y] - y) - north * (b[X] - x)) ** 2
    # Each is the square of half the chord that the line cuts from that base, if it meets it.
    if not (inside_a >= 0 and inside_b >= 0 and _grazes(corners, corner, east, north, 0.01)):
        return count
    start = east * (a[X] - x) + north * (a[Y] - y) + np.sqrt(inside_a)
    end = east * (b[X] - x) + north * (b[Y] - y) - np.sqrt(inside_b)
    if start > 0 or end < 0 or count == 8 * MAX_AIMS:
        return count
    group = count >> 3
    for lane in range(count & 7, 8):  # the rest of the group repeats it
        aims[group, X, lane], aims[group, Y, lane] = x + east * start, y + north * start
        aims[group, 2 + X, lane], aims[group, 2 + Y, lane] = x + east * end, y + north * end
    return count + 1


@inline
def _tangent(corners: Any, corner: Any, base: Any, side: int) -> Any:
    """The direction from a corner to one side of a base. It is NaN from inside the base."""
    east, north = np.float64(base[X]) - corners[corner, X], np.float64(base[Y]) - corners[corner, Y]
    square, radius = east * east + north * north, side * (base[RADIUS] - _WITHIN)
    along = np.sqrt(square - radius * radius)
    return (east * along - north * radius) / square, (north * along + east * radius) / square


@helper
def aim(scene: Any, prisms: Any, a: Any, b: Any, near: Any, aims: Any) -> int:
    """Write to `aims` the lines worth trying from cylinder `a` to `b`, and count their groups.

    `aims` is [group, field, lane], with the x and y of a line's start and then of its end. `near`
    is scratch, for the corners between the two.
    """
    corners = scene.corners
    east, north = np.float64(b[X]) - a[X], np.float64(b[Y]) - a[Y]
    length = np.sqrt(east * east + north * north)
    east, north = east / length, north / length
    slack = (a[RADIUS] + b[RADIUS]) / length + 0.01
    found = count = 0
    for prism in prisms:
        for corner in range(scene.first_corner[prism], scene.first_corner[prism + 1]):
            x, y = corners[corner, X] - a[X], corners[corner, Y] - a[Y]
            between = abs(east * y - north * x) <= max(a[RADIUS], b[RADIUS])
            if not (between and _grazes(corners, corner, east, north, slack)):
                continue
            for side in (-1, 1):
                for base in (a, b):
                    way = _tangent(corners, corner, base, side)
                    count = _add(corners, corner, way, a, b, aims, count)
            for other in near[:found]:
                x = np.float64(corners[other, X]) - corners[corner, X]
                y = np.float64(corners[other, Y]) - corners[corner, Y]
                apart = np.sqrt(x * x + y * y)
                if _grazes(corners, other, x / apart, y / apart, 0.01):
                    count = _add(corners, corner, (x / apart, y / apart), a, b, aims, count)
            near[found] = corner
            found += 1
    return (count + 7) >> 3
