"""Distances between simple polygons, each given as rows of (x, y) with its first corner repeated.

A point is a polygon of one corner.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline
from arenalos._table.model.tolerances import ON_EDGE
from arenalos._table.sight.kernel.arrays import X, Y

_SPLITTER = 2.0**27 + 1  # cuts a float into two halves whose products are exact
_STRIDE = 8  # a convex polygon's foremost corner is first sought among every so many
MODEL_AND_AREA, TWO_MODELS = (True, False), (True, True)  # as `convex`


@inline
def _product_error(a: float, b: float) -> float:
    """The rounding error of `a * b` (Dekker's two-product)."""
    high_a, high_b = _SPLITTER * a - (_SPLITTER * a - a), _SPLITTER * b - (_SPLITTER * b - b)
    low_a, low_b = a - high_a, b - high_b
    return high_a * high_b - a * b + high_a * low_b + low_a * high_b + low_a * low_b


@inline
def to_millionths(inches: float) -> Any:
    """Python's `round(inches, 6)`, as every point and range is rounded.

    Scaling by a million can round a number onto a tie. The error of that product then decides.
    """
    scaled = inches * 1e6
    whole = np.rint(scaled)
    if abs(whole - scaled) == 0.5:
        error = _product_error(inches, 1e6)
        whole = np.floor(scaled) + (error > 0) if error else whole
    return whole / 1e6


@helper
def contains(polygon: Any, x: float, y: float) -> bool:
    """Whether a point is in a polygon. On its edge, rounding decides."""
    inside = False
    for corner in range(len(polygon) - 1):
        x0, y0 = polygon[corner, X], polygon[corner, Y]
        x1, y1 = polygon[corner + 1, X], polygon[corner + 1, Y]
        left = (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)
        inside ^= (y0 > y) != (y1 > y) and left == (y1 > y0)
    return inside


@inline
def _from_edge(polygon: Any, corner: int, x: float, y: float) -> tuple[float, float]:
    """The square of a point's distance from an edge, and a number whose sign gives its side."""
    east = polygon[corner + 1, X] - polygon[corner, X]
    north = polygon[corner + 1, Y] - polygon[corner, Y]
    x, y = x - polygon[corner, X], y - polygon[corner, Y]
    share = min(max((x * east + y * north) / (east * east + north * north + 1e-300), 0.0), 1.0)
    return (x - share * east) ** 2 + (y - share * north) ** 2, east * y - north * x


@helper
def from_point(polygon: Any, x: float, y: float) -> float:
    """A point's distance from a polygon: 0 inside or on its edge, whichever way that runs."""
    least = np.inf
    for corner in range(len(polygon) - 1):
        least = min(least, _from_edge(polygon, corner, x, y)[0])
    return 0.0 if least <= ON_EDGE**2 or contains(polygon, x, y) else float(np.sqrt(least))


@inline
def _along(polygon: Any, corner: int, east: float, north: float) -> Any:
    """How far a corner is in a direction."""
    return polygon[corner, X] * east + polygon[corner, Y] * north


@inline
def _wrapped(polygon: Any, corner: int) -> int:
    """The number of a corner, from one that is up to a turn too large."""
    return corner - (len(polygon) - 1 if corner >= len(polygon) - 1 else 0)


@inline
def _foremost(polygon: Any, is_convex: bool, east: float, north: float) -> tuple[int, float]:
    """The corner that is farthest in a direction, and how far."""
    best, most, count = 0, -np.inf, len(polygon) - 1
    stride = _STRIDE if is_convex and count > 2 * _STRIDE else 1
    for corner in range(0, count, stride):
        if _along(polygon, corner, east, north) > most:
            best, most = corner, _along(polygon, corner, east, north)
    while stride > 1:
        stride, middle = stride >> 1, best
        for corner in (
            _wrapped(polygon, middle + stride),
            _wrapped(polygon, middle + count - stride),
        ):
            if _along(polygon, corner, east, north) > most:
                best, most = corner, _along(polygon, corner, east, north)
    return best, most


@inline
def _edges_past(
    polygon: Any, is_convex: bool, foremost: int, east: float, north: float, level: float
) -> tuple[int, int]:
    """The first and the count of a run of edges, with all that reach a `level` in a direction."""
    count, before, after = len(polygon) - 1, 1, 1
    if not is_convex:  # any corner may, so all are tried: half on each side of the foremost
        for step in range(1, count // 2 + 1):
            ahead = _along(polygon, _wrapped(polygon, foremost + step), east, north)
            behind = _along(polygon, _wrapped(polygon, foremost + count - step), east, north)
            after = step + 1 if ahead >= level else after
            before = step + 1 if behind >= level else before
        return _wrapped(polygon, foremost + count - min(before, count)), min(before + after, count)
    while (
        before < count
        and _along(polygon, _wrapped(polygon, foremost + count - before), east, north) >= level
    ):
        before += 1
    while (
        after < count and _along(polygon, _wrapped(polygon, foremost + after), east, north) >= level
    ):
        after += 1
    return _wrapped(polygon, foremost + count - before), min(before + after, count)


@helper
def between_edges(a: Any, x: float, y: float, b: Any, convex: Any) -> tuple[float, bool]:
    """The distance from the edge of `a`, moved by (x, y), to that of `b`.

    Also says whether they are plainly apart, so that neither can hold the other. Along the line
    between the two, only the edges that come nearer than the foremost corners do are measured.
    `convex` says for each whether it is known to be, which spares looking at most of its corners.
    """
    east = (b[0, X] + b[len(b) // 2, X] - a[0, X] - a[len(a) // 2, X]) / 2 - x
    north = (b[0, Y] + b[len(b) // 2, Y] - a[0, Y] - a[len(a) // 2, Y]) / 2 - y
    scale = 1 / np.sqrt(east * east + north * north + 1e-300)
    east, north = east * scale, north * scale
    one, front_a = _foremost(a, convex[0], east, north)
    other, front_b = _foremost(b, convex[1], -east, -north)
    least = (a[one, X] + x - b[other, X]) ** 2 + (a[one, Y] + y - b[other, Y]) ** 2
    clear = -front_b - front_a - (x * east + y * north)
    depth = np.sqrt(least) - clear + 1e-9
    first, count = _edges_past(a, convex[0], one, east, north, front_a - depth)
    start, total = _edges_past(b, convex[1], other, -east, -north, front_b - depth)
    for n in range(first, first + count):
        i = _wrapped(a, n)
        if max(_along(a, i, east, north), _along(a, i + 1, east, north)) < front_a - depth:
            continue
        for m in range(start, start + total):
            j = _wrapped(b, m)
            if min(_along(b, j, east, north), _along(b, j + 1, east, north)) > depth - front_b:
                continue
            start_a, side_a = start_b, side_b = np.inf, 0.0
            if len(b) > 2 or len(a) == 2:  # a point has no edge to be near
                start_a, side_a = _from_edge(b, j, a[i, X] + x, a[i, Y] + y)
            if len(a) > 2:
                start_b, side_b = _from_edge(a, i, b[j, X] - x, b[j, Y] - y)
            least = min(least, start_a, start_b)
            if (
                clear <= 0
                and side_a * _from_edge(b, j, a[i + 1, X] + x, a[i + 1, Y] + y)[1] < 0
                and side_b * _from_edge(a, i, b[j + 1, X] - x, b[j + 1, Y] - y)[1] < 0
            ):
                return 0.0, False
    return np.sqrt(least), clear > 0


@helper
def distance(a: Any, x: float, y: float, b: Any, convex: Any) -> float:
    """`between_edges`, but 0 if the polygons share any ground."""
    gap, apart = between_edges(a, x, y, b, convex)
    if apart or not (
        contains(b, a[0, X] + x, a[0, Y] + y) or contains(a, b[0, X] - x, b[0, Y] - y)
    ):
        return gap
    return 0.0
