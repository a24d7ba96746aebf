"""Culling: deciding pairs without rays, from the bounding cylinders of their two bodies.

Both tests are conservative, by a margin well above float32's rounding: a close call is left to the
rays. A cylinder is a tuple of (X, Y, RADIUS, BOTTOM, TOP), of numbers or of vectors.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.decorators import inline
from arenalos._table.kernel.arrays import BOTTOM, NORMAL_X, NORMAL_Y, OFFSET, RADIUS, TOP, X, Y
from arenalos._table.kernel.floats import if_above, larger, load, smaller, splat, sqrt

MARGIN = np.float32(0.01)
FAR = np.float32(1e9)
NONE = np.uint64(0)
ALL_LANES = np.uint64(0xFF)


@inline
def cylinder_at(cylinders: Any, index: Any) -> Any:
    """One cylinder of an array that is stored as [group, field, lane]."""
    group, lane = index >> 3, index & 7
    return (
        cylinders[group, X, lane],
        cylinders[group, Y, lane],
        cylinders[group, RADIUS, lane],
        cylinders[group, BOTTOM, lane],
        cylinders[group, TOP, lane],
    )


@inline
def load_cylinders(cylinders: Any, index: Any) -> Any:
    """A group of eight cylinders, as one vector for each field."""
    return (
        load(cylinders, index, X),
        load(cylinders, index, Y),
        load(cylinders, index, RADIUS),
        load(cylinders, index, BOTTOM),
        load(cylinders, index, TOP),
    )


@inline
def corridor(a: Any, b: Any) -> Any:
    """The boxes that hold every line from cylinder `a` to each of eight cylinders `b`.

    Gives their direction (x and y), length, half width, bottom and top.
    """
    east, north = b[X] - a[X], b[Y] - a[Y]
    length = sqrt(east * east + north * north)
    scale = 1 / larger(length, 1e-12)
    half_width = larger(b[RADIUS], a[RADIUS]) + MARGIN
    bottom, top = smaller(b[BOTTOM], a[BOTTOM]), larger(b[TOP], a[TOP])
    return east * scale, north * scale, length, half_width, bottom, top


@inline
def nearby(a: Any, b: Any, others: Any) -> Any:
    """Bits for those of eight `others` that a line from cylinder `a` to cylinder `b` may meet."""
    east, north = b[X] - a[X], b[Y] - a[Y]
    scale = np.float32(1) / (east * east + north * north + np.float32(1e-12))
    x, y = others[X] - a[X], others[Y] - a[Y]
    share = smaller(larger((x * east + y * north) * scale, 0), 1)
    x, y = x - share * east, y - share * north
    reach = others[RADIUS] + (max(a[RADIUS], b[RADIUS]) + MARGIN)
    apart = x * x + y * y > reach * reach
    apart |= others[BOTTOM] > max(a[TOP], b[TOP])
    apart |= others[TOP] < min(a[BOTTOM], b[BOTTOM])
    return apart ^ ALL_LANES


@inline
def classify(scene: Any, prism: Any, a: Any, b: Any, boxes: Any) -> Any:
    """Bits for the eight `boxes` that a prism may reach into, and for those that it wholly blocks.

    The prism's corners are projected along each box and across it. It misses a box if some axis
    separates the two: along, across, up, or the normal of one of its own edges.
    """
    east, north, length, half_width, bottom, top = boxes
    bounds = cylinder_at(scene.cylinders, prism)
    left, right, left_at, right_at = splat(-FAR), splat(FAR), splat(0), splat(0)
    first, last, outside = splat(FAR), splat(-FAR), splat(-FAR)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = scene.edges[edge, X] - a[X], scene.edges[edge, Y] - a[Y]
        along, across = east * x + north * y, east * y - north * x
        left_at, left = if_above(across, left, along, left_at), larger(across, left)
        right_at, right = if_above(right, across, along, right_at), smaller(across, right)
        first, last = smaller(along, first), larger(along, last)
        x, y = scene.edges[edge, NORMAL_X], scene.edges[edge, NORMAL_Y]
        clearance = smaller(b[X] * x + b[Y] * y - b[RADIUS], a[X] * x + a[Y] * y - a[RADIUS])
        outside = larger(clearance - scene.edges[edge, OFFSET], outside)

    aside = larger(right, 0 - left) - half_width
    beyond = larger(first - length, 0 - last) - half_width
    above = larger(bounds[BOTTOM] - top, bottom - bounds[TOP])
    missed = larger(larger(aside, beyond), larger(outside - MARGIN, above)) > 0

    # The chord from its leftmost corner to its rightmost must cross the box between the bodies.
    slope = (left_at - right_at) / (left - right)
    middle = right_at - right * slope
    skew = larger(slope, 0 - slope) * half_width
    wide = smaller(left, 0 - right) - half_width
    between = smaller(middle - a[RADIUS], length - middle - b[RADIUS]) - skew - MARGIN
    if prism < scene.envelopes:  # both bodies are outside it, so wholly on their side of the chord
        between = smaller(middle, length - middle) - MARGIN
    tall = smaller(bottom - bounds[BOTTOM], bounds[TOP] - top)
    closed = (smaller(wide, tall) > 0) & (between > 0)
    return missed ^ ALL_LANES, closed
