r"""Culling: deciding pairs from the bounding cylinders of their two bodies.

Both tests are conservative, by a margin well above float32's rounding: a close call is left to
`fans`. A cylinder is a tuple of (X, Y, RADIUS, BOTTOM, TOP), of numbers or of vectors.

Every line from a shooter `a` to a target `b` lies in their *corridor*, a box that is narrowed to a
cone if the two differ in size. Eight corridors, one for each target of a tile, fill a vector. From
above, with a prism's corners measured along the corridor and across it:

                     left                 A prism that lies to one side, or beyond either end,
      .---------------/\--------------.   is out of the way. One whose chord, from its leftmost
     ( a )  along -> /  \           ( b ) corner to its rightmost, crosses the whole corridor
      '--------------\  /-------------'   between the bodies, at all their heights, blocks every
                      \/ right            line. Any other is a close call.

Prisms also block together. The *gap* is what is left open: a corner on the left and one on the
right, between which every line must pass. A prism that overlaps one moves it to its own far corner.

Between two round bodies, most close calls are settled here too. If all the prisms reach in from one
side and leave the other side open, the bodies see each other. Then `b` has cover just if a corner
crosses the line that touches `a` on the open side and `b` on the other, and likewise `a`.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import inline
from arenalos._jit.vectors import if_above, larger, load, smaller, splat, sqrt, with_rows
from arenalos._table.sight.kernel.arrays import (
    BOTTOM,
    INNER,
    NORMAL_X,
    NORMAL_Y,
    OFFSET,
    RADIUS,
    TOP,
    X,
    Y,
)

MARGIN = np.float32(0.01)
_ROUNDING = np.float32(5e-4)
_ZERO, FAR = np.float32(0), np.float32(1e9)
NONE = np.uint64(0)
ALL_LANES = np.uint64(0xFF)  # NONE and this are sets of lanes, with a bit for each
_AS_NUMBERS = (np.arange(256)[:, None, None] >> np.arange(8) & 1).astype(
    np.float32
)  # each such set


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
def cone(a: Any, b: Any) -> Any:
    """Three directions that bound the lines between two cylinders, as x and y, for `nearby`.

    They point ahead, and out of the left and the right tangent. After them comes the length.
    """
    east, north = b[X] - a[X], b[Y] - a[Y]
    length = np.sqrt(east * east + north * north)
    if length <= abs(b[RADIUS] - a[RADIUS]):  # one holds the other, so nothing is ruled out
        return (_ZERO, _ZERO), (_ZERO, _ZERO), (_ZERO, _ZERO), length
    scale = np.float32(1) / length
    east, north, sine = east * scale, north * scale, (b[RADIUS] - a[RADIUS]) * scale
    cosine = np.sqrt(max(np.float32(1) - sine * sine, _ZERO))
    left = -north * cosine - east * sine, east * cosine - north * sine
    right = north * cosine - east * sine, -east * cosine - north * sine
    return (east, north), left, right, length


@inline
def _extent(box: Any, way: Any) -> Any:
    """How far eight boxes' centres are in a direction, and how far each reaches from its centre."""
    x, y, ux, uy, vx, vy = box
    one, other = ux * way[X] + uy * way[Y], vx * way[X] + vy * way[Y]
    return x * way[X] + y * way[Y], larger(one, 0 - one) + larger(other, 0 - other)


@inline
def nearby(scene: Any, group: Any, a: Any, b: Any, ways: Any) -> Any:
    """Bits for the prisms of a group that a line from cylinder `a` to cylinder `b` may meet."""
    others, axes = load_cylinders(scene.cylinders, group), with_rows(scene.axes, (5, 8))
    u, v = (
        (load(axes, group, 0), load(axes, group, 1)),
        (load(axes, group, 2), load(axes, group, 3)),
    )
    box = others[X] - a[X], others[Y] - a[Y], u[X], u[Y], v[X], v[Y]
    (along, depth), left, right = (
        _extent(box, ways[0]),
        _extent(box, ways[1]),
        _extent(box, ways[2]),
    )
    aside = larger(larger(left[0] - left[1], right[0] - right[1]), 0 - along - depth) - a[RADIUS]
    apart = larger(aside, along - depth - (ways[3] + b[RADIUS])) > MARGIN
    apart |= others[BOTTOM] > max(a[TOP], b[TOP])
    apart |= others[TOP] < min(a[BOTTOM], b[BOTTOM])
    return apart ^ ALL_LANES


@inline
def open_gap() -> Any:
    """The gap of a corridor with nothing in it: how far along and across each of its corners is."""
    return splat(0), splat(FAR), splat(0), splat(-FAR)


@inline
def _overlap(left_at: Any, left: Any, right_at: Any, right: Any, steepest: Any) -> Any:
    """Positive where no line can pass both right of one corner and left of another."""
    return right - left - larger(left_at - right_at, right_at - left_at) * steepest - _ROUNDING


@inline
def _narrowed(gap: Any, a: Any, b: Any, boxes: Any, corners: Any, solid: Any) -> Any:
    """The gap after one more prism, and bits for the lanes in which it has closed.

    `corners` is the prism's leftmost and rightmost. It counts where `solid` is positive, and where
    one of the two is within the corridor, so that it stands between the bodies.
    """
    (left_at, left, right_at, right), length = corners, boxes[2]
    radii = b[RADIUS] + a[RADIUS]
    steepest = radii / sqrt(length * length - radii * radii)
    past_left, past_right = (
        left - _half_width(boxes, left_at),
        0 - right - _half_width(boxes, right_at),
    )
    left_in = smaller(smaller(left_at, length - left_at), 0 - past_left - 5 * MARGIN)
    right_in = smaller(smaller(right_at, length - right_at), 0 - past_right - 5 * MARGIN)
    solid = if_above(9 * length - 10 * radii, 0, solid, -1)
    joins_left = smaller(_overlap(gap[0], gap[1], left_at, left, steepest), left_in)
    joins_right = smaller(_overlap(right_at, right, gap[2], gap[3], steepest), right_in)
    moves_left = smaller(smaller(larger(past_left, joins_left), solid), gap[1] - right)
    moves_right = smaller(smaller(larger(past_right, joins_right), solid), left - gap[3])
    moves_left, moves_right = smaller(moves_left, right_in), smaller(moves_right, left_in)
    gap = (
        if_above(moves_left, 0, right_at, gap[0]),
        if_above(moves_left, 0, right, gap[1]),
        if_above(moves_right, 0, left_at, gap[2]),
        if_above(moves_right, 0, left, gap[3]),
    )
    return gap, _overlap(gap[0], gap[1], gap[2], gap[3], steepest) > 0


@inline
def _heights(a: Any, b: Any, length: Any, first: Any, last: Any) -> Any:
    """How low and how high a line from `a` to `b` can be, from `first` to `last` along the way."""
    room = length - b[RADIUS] - a[RADIUS]
    first = if_above(room, 0, (first - a[RADIUS]) / (room + 2 * b[RADIUS]), 0)
    last = if_above(room, 0, (last + a[RADIUS]) / (room + 2 * a[RADIUS]), 1)
    first, last = smaller(larger(first, 0), 1), smaller(larger(last, 0), 1)
    low, high = b[BOTTOM] - a[BOTTOM], b[TOP] - a[TOP]
    return smaller(first * low, last * low) + a[BOTTOM], larger(first * high, last * high) + a[TOP]


@inline
def _past_tangents(scene: Any, prism: Any, a: Any, b: Any, boxes: Any, side: Any) -> Any:
    """How a prism on the left (1) or right (-1) `side` lies to the two crossing tangents.

    Gives bits for the lanes in which that is unsure, then for those in which it hides part of `a`,
    and part of `b`. Only a corner that is between the bodies is sure to hide anything.
    """
    east, north, length, edges = boxes[0], boxes[1], boxes[2], with_rows(scene.edges, (5,))
    sine = (b[RADIUS] + a[RADIUS]) / length
    cosine = sqrt(1 - sine * sine) * side
    to_a = to_b = sure_a = sure_b = splat(FAR)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = splat(edges[edge, X]) - a[X], splat(edges[edge, Y]) - a[Y]
        along, across = east * x + north * y, (east * y - north * x) * cosine
        lean, between = along * sine - a[RADIUS], smaller(along, length - along)
        to_a, to_b = smaller(across + lean, to_a), smaller(across - lean, to_b)
        sure_a = if_above(between, 0, smaller(across + lean, sure_a), sure_a)
        sure_b = if_above(between, 0, smaller(across - lean, sure_b), sure_b)
    hides_a, hides_b = sure_a < -MARGIN, sure_b < -MARGIN
    known = (hides_a | (to_a > _ROUNDING)) & (hides_b | (to_b > _ROUNDING)) & (sine < 0.99)
    return known ^ ALL_LANES, hides_a, hides_b


@inline
def classify(
    scene: Any, prism: Any, a: Any, b: Any, boxes: Any, lanes: Any, rounds: Any, gap: Any
) -> Any:
    """Bits for the `lanes` whose corridor a prism may reach into, and for those that it blocks.

    Then come those of its `effects`, in the lanes that are `rounds`: it reaches in from the
    left alone, or from the right alone, and hides part of `a`, or of `b`. Last is the new `gap`.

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
        return NONE, NONE, (NONE, NONE, NONE, NONE), gap

    left_at = right_at = splat(0)
    outside = clear_a = clear_b = splat(-FAR)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = splat(edges[edge, X]) - a[X], splat(edges[edge, Y]) - a[Y]
        along, across = east * x + north * y, east * y - north * x
        left_at = if_above(left, across, left_at, along)
        right_at = if_above(across, right, right_at, along)
        x, y = edges[edge, NORMAL_X], edges[edge, NORMAL_Y]
        from_a = splat(a[X] * x + a[Y] * y - a[RADIUS] - edges[edge, OFFSET])
        from_b = b[X] * x + b[Y] * y - b[RADIUS] - edges[edge, OFFSET]
        outside = larger(smaller(from_a, from_b), outside)
        clear_a, clear_b = larger(from_a, clear_a), larger(from_b, clear_b)
    clear_a, clear_b = (
        larger(first - a[RADIUS], clear_a),
        larger(length - last - b[RADIUS], clear_b),
    )
    # Where both bodies are outside it, each is wholly on its own side of the chord.
    clear = smaller(clear_a, clear_b)
    if prism < scene.envelopes:  # it is clear of the bodies, if not of their cylinders
        clear = larger(clear, load(_AS_NUMBERS, rounds, 0))
    apart = ALL_LANES if prism < scene.envelopes else clear > 0

    # The chord from its leftmost corner to its rightmost must cross between the bodies.
    slope = (left_at - right_at) / (left - right)
    middle = right_at - right * slope
    skew = larger(slope, 0 - slope) * half_width
    wide = smaller(left - _half_width(boxes, left_at), 0 - right - _half_width(boxes, right_at))
    between = smaller(middle - a[RADIUS], length - middle - b[RADIUS]) - skew - MARGIN
    if (bottom < bounds[BOTTOM]) | (top > bounds[TOP]):
        bottom, top = _heights(a, b, length, first, last)
    tall = smaller(bottom - bounds[BOTTOM], bounds[TOP] - top)
    closed = (between > 0) | apart & (smaller(middle, length - middle) > MARGIN)
    closed &= lanes & (smaller(wide, tall) > 0)
    above = larger(bounds[BOTTOM] - top, bottom - bounds[TOP])
    lanes &= ~(larger(outside - MARGIN, above) > 0)
    if not lanes & ~closed:
        return lanes, closed, (NONE, NONE, NONE, NONE), gap
    counts = smaller(smaller(tall, clear), load(_AS_NUMBERS, lanes, 0))
    # A chord that crosses the middle of the corridor must do so between the bodies.
    counts = smaller(larger(left * right, smaller(middle, length - middle)), counts)
    gap, shut = _narrowed(gap, a, b, boxes, (left_at, left, right_at, right), counts)
    closed |= shut
    plain, narrow = lanes & ~closed & apart & (tall > 0) & rounds, smaller(b[RADIUS], a[RADIUS])
    on_left = plain & (left > half_width) & (right + narrow > _ROUNDING)
    on_right = plain & (0 - right > half_width) & (narrow - left > _ROUNDING)
    if not on_left | on_right:
        return lanes, closed, (NONE, NONE, NONE, NONE), gap
    side = if_above(left + right, 0, 1, -1)
    unsure, hides_a, hides_b = _past_tangents(scene, prism, a, b, boxes, side)
    return lanes, closed, (on_left & ~unsure, on_right & ~unsure, hides_a, hides_b), gap


@inline
def classify_base(
    scene: Any, prism: Any, a: Any, b: Any, boxes: Any, lanes: Any, rounds: Any, gap: Any
) -> Any:
    """`classify` for a model on a round base, by the circles inside its prism and outside it.

    A model gives no cover, so to be on the left it need only leave the right open.
    """
    east, north, length, half_width, bottom, top, _ = boxes
    bounds, inner = cylinder_at(scene.cylinders, prism), scene.axes[prism >> 3, INNER, prism & 7]
    x, y, outer = splat(bounds[X]) - a[X], splat(bounds[Y]) - a[Y], bounds[RADIUS]
    along, across = east * x + north * y, east * y - north * x
    between = smaller(along, length - along)
    beyond, reach = smaller(between, 0), half_width + outer
    lanes &= beyond * beyond + across * across < reach * reach
    if not lanes:
        return NONE, NONE, (NONE, NONE, NONE, NONE), gap
    if (bottom < bounds[BOTTOM]) | (top > bounds[TOP]):
        bottom, top = _heights(a, b, length, along - outer, along + outer)
        lanes &= ~(larger(bounds[BOTTOM] - top, bottom - bounds[TOP]) > 0)
    clear = smaller(along - a[RADIUS], length - along - b[RADIUS]) - MARGIN
    tall = smaller(bottom - bounds[BOTTOM], bounds[TOP] - top)
    counts = smaller(smaller(tall, clear), load(_AS_NUMBERS, lanes, 0))
    wide = inner - larger(across, 0 - across) - _half_width(boxes, along)
    corners = along, across + inner, along, across - inner
    gap, shut = _narrowed(gap, a, b, boxes, corners, counts)
    room = outer - smaller(b[RADIUS], a[RADIUS]) + _ROUNDING
    effects = rounds & (across > room), rounds & (0 - across > room), NONE, NONE
    return lanes, shut | (smaller(counts, wide) > 0), effects, gap
