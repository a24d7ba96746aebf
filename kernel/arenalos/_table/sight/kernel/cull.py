r"""Culling: deciding pairs without rays, from the bounding cylinders of their two bodies.

Both tests are conservative, by a margin well above float32's rounding: a close call is left to the
rays. A cylinder is a tuple of (X, Y, RADIUS, BOTTOM, TOP), of numbers or of vectors.

Every line from a shooter `a` to a target `b` lies in their *corridor*, a box that is narrowed to a
cone if the two differ in size. Eight corridors, one for each target of a tile, fill a vector. From
above, with a prism's corners measured along the corridor and across it:

                     left                 A prism that lies to one side, or beyond either end,
      .---------------/\--------------.   is out of the way. One whose chord, from its leftmost
     ( a )  along -> /  \           ( b ) corner to its rightmost, crosses the whole corridor
      '--------------\  /-------------'   between the bodies, at all their heights, blocks every
                      \/ right            line. Any other is a close call.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import inline
from arenalos._jit.vectors import if_above, larger, load, smaller, splat, sqrt, with_rows
from arenalos._table.sight.kernel.arrays import (
    BOTTOM,
    NORMAL_X,
    NORMAL_Y,
    OFFSET,
    RADIUS,
    TOP,
    X,
    Y,
)

MARGIN = np.float32(0.01)
FAR = np.float32(1e9)
NONE = np.uint64(0)
ALL_LANES = np.uint64(0xFF)  # NONE and this are sets of lanes, with a bit for each


@inline
def cylinder_at(cylinders: Any, index: Any) -> Any:
    """One cylinder of an array that is stored as [group, field, lane]."""
    cylinders, group, lane = with_rows(cylinders, (5, 8)), index >> 3, index & 7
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
    cylinders = with_rows(cylinders, (5, 8))
    return (
        load(cylinders, index, X),
        load(cylinders, index, Y),
        load(cylinders, index, RADIUS),
        load(cylinders, index, BOTTOM),
        load(cylinders, index, TOP),
    )


@inline
def corridor(a: Any, b: Any) -> Any:
    """The corridors that hold every line from cylinder `a` to each of eight cylinders `b`.

    Gives their direction (x and y), length, half width, bottom and top, and their taper: the half
    width of the cone round both cylinders at `a`, and what it gains with each inch.
    """
    east, north = b[X] - a[X], b[Y] - a[Y]
    length = sqrt(east * east + north * north)
    scale = 1 / larger(length, 1e-12)
    half_width = larger(b[RADIUS], a[RADIUS]) + MARGIN
    bottom, top = smaller(b[BOTTOM], a[BOTTOM]), larger(b[TOP], a[TOP])
    sine = (b[RADIUS] - a[RADIUS]) * scale
    secant = 1 / sqrt(larger(1 - sine * sine, 1e-12))
    # Where one cylinder nearly holds the other, the cone is too blunt to be of use.
    start = if_above(secant, 4, FAR, secant * (a[RADIUS] + MARGIN))
    taper = start, if_above(secant, 4, 0, secant * sine)
    return east * scale, north * scale, length, half_width, bottom, top, taper


@inline
def _half_width(boxes: Any, along: Any) -> Any:
    """How far from the middle of each corridor a line can be, at a distance `along` it."""
    half_width, (start, gain) = boxes[3], boxes[6]
    return smaller(larger(start + gain * along, MARGIN), half_width)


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
def classify(scene: Any, prism: Any, a: Any, b: Any, boxes: Any, lanes: Any) -> Any:
    """Bits for the `lanes` whose corridor a prism may reach into, and for those that it blocks.

    `boxes` is what `corridor` gives. The prism misses a corridor if some axis separates the two:
    along, across, up, or the normal of one of its own edges. Most prisms miss every corridor by
    the first two, so those are tried first.
    """
    east, north, length, half_width, bottom, top, (_, gain) = boxes
    bounds, edges = cylinder_at(scene.cylinders, prism), with_rows(scene.edges, (5,))
    left, right, first, last = splat(-FAR), splat(FAR), splat(FAR), splat(-FAR)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = splat(edges[edge, X]) - a[X], splat(edges[edge, Y]) - a[Y]
        along, across = east * x + north * y, east * y - north * x
        left, right = larger(across, left), smaller(across, right)
        first, last = smaller(along, first), larger(along, last)
    aside = larger(right, 0 - left) - _half_width(boxes, if_above(gain, 0, last, first))
    beyond = larger(first - length - b[RADIUS], 0 - last - a[RADIUS]) - MARGIN
    lanes &= ~(larger(aside, beyond) > 0)
    if not lanes:
        return NONE, NONE

    left_at = right_at = splat(0)
    outside = splat(-FAR)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = splat(edges[edge, X]) - a[X], splat(edges[edge, Y]) - a[Y]
        along, across = east * x + north * y, east * y - north * x
        left_at = if_above(left, across, left_at, along)
        right_at = if_above(across, right, right_at, along)
        x, y = edges[edge, NORMAL_X], edges[edge, NORMAL_Y]
        clearance = smaller(b[X] * x + b[Y] * y - b[RADIUS], a[X] * x + a[Y] * y - a[RADIUS])
        outside = larger(clearance - edges[edge, OFFSET], outside)

    # The chord from its leftmost corner to its rightmost must cross between the bodies.
    slope = (left_at - right_at) / (left - right)
    middle = right_at - right * slope
    skew = larger(slope, 0 - slope) * half_width
    wide = smaller(left - _half_width(boxes, left_at), 0 - right - _half_width(boxes, right_at))
    between = smaller(middle - a[RADIUS], length - middle - b[RADIUS]) - skew - MARGIN
    if prism < scene.envelopes:  # both bodies are outside it, so wholly on their side of the chord
        between = smaller(middle, length - middle) - MARGIN
    tall = smaller(bottom - bounds[BOTTOM], bounds[TOP] - top)
    closed = (smaller(wide, tall) > 0) & (between > 0)
    above = larger(bounds[BOTTOM] - top, bottom - bounds[TOP])
    return lanes & ~(larger(outside - MARGIN, above) > 0), lanes & closed
