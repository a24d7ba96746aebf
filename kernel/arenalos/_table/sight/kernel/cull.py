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

Between two round bodies, most close calls are settled here too, by each prism's *effects*:

- The bodies see each other if no prism *stops* the line that joins their tops along the right of
  the corridor, or none stops that along the left.
- Take the tangent that touches `a` on the right and `b` on the left. A prism that reaches in from
  the left and crosses it *hides* part of `b`. One that keeps to its left cannot *spoil* the view of
  `b` from the top of `a` on the right, nor can one that this view passes over or under. So `b` has
  no cover if no prism spoils that view, or none spoils the one from the left. Likewise `a`.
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
_NO_EFFECTS = NONE, NONE, NONE, NONE, NONE
_BYTE = np.uint64(8)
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
def _shares(a: Any, b: Any, length: Any, first: Any, last: Any) -> Any:
    """The shares of its way that a line from `a` to `b` can be at, from `first` to `last`."""
    room = length - b[RADIUS] - a[RADIUS]
    first = if_above(room, 0, (first - a[RADIUS]) / (room + 2 * b[RADIUS]), 0)
    last = if_above(room, 0, (last + a[RADIUS]) / (room + 2 * a[RADIUS]), 1)
    return smaller(larger(first, 0), 1), smaller(larger(last, 0), 1)


@inline
def _heights(start: Any, end: Any, shares: Any) -> Any:
    """How low and how high a line between two heights is, between two `shares` of its way."""
    one, other = (end - start) * shares[0], (end - start) * shares[1]
    return smaller(one, other) + start, larger(one, other) + start


@inline
def _clears(bounds: Any, low: Any, high: Any) -> Any:
    """Bits for the lanes in which a prism is plainly under `low` or over `high`."""
    return larger(low - bounds[TOP], bounds[BOTTOM] - high) > MARGIN


@inline
def by_side(right: Any, left: Any) -> Any:
    """Two sets of lanes in one number: a byte for the corridor's right, and one for its left."""
    return right | left << _BYTE


@inline
def on_both_sides(sides: Any) -> Any:
    """The lanes that are in both the sets of `by_side`."""
    return sides & sides >> _BYTE


@inline
def _crossings(scene: Any, prism: Any, a: Any, boxes: Any, aside: Any) -> Any:
    """Where the lines so far `aside` from a corridor's middle enter a prism, and where they leave.

    The right one comes first. Both are cut to the corridor's length.
    """
    east, north, length, edges = boxes[0], boxes[1], boxes[2], with_rows(scene.edges, (5,))
    right = left = splat(0), length
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = edges[edge, NORMAL_X], edges[edge, NORMAL_Y]
        rate, shift = east * x + north * y, (east * y - north * x) * aside
        inside = edges[edge, OFFSET] - a[X] * x - a[Y] * y
        scale = 1 / if_above(rate, 0, rate + 1e-9, rate - 1e-9)
        right = _cut(right, rate, (shift + inside) * scale)
        left = _cut(left, rate, (inside - shift) * scale)
    return right, left


@inline
def _cut(stretch: Any, rate: Any, at: Any) -> Any:
    """A stretch of a line, which leaves a half-plane `at` a place if `rate` > 0, or else enters."""
    enter, leave = stretch
    return if_above(rate, 0, enter, larger(at, enter)), if_above(rate, 0, smaller(at, leave), leave)


@inline
def _passes(bounds: Any, a: Any, b: Any, length: Any, stretch: Any) -> Any:
    """Bits for the lines from top to top that miss a prism, given their stretch in its outline."""
    low, high = _heights(a[TOP], b[TOP], (stretch[0] / length, stretch[1] / length))
    return (stretch[0] - stretch[1] > MARGIN) | _clears(bounds, low, high)


@inline
def _is_between(a: Any, b: Any, length: Any, stretch: Any) -> Any:
    """Bits for the lanes in which some of a stretch of the corridor is between the bodies."""
    return smaller(stretch[1], length - b[RADIUS]) - larger(stretch[0], a[RADIUS]) > MARGIN


@inline
def _past_tangents(scene: Any, prism: Any, a: Any, b: Any, boxes: Any, side: Any, ends: Any) -> Any:
    """How a prism on the left (1) or right (-1) `side` lies to the two crossing tangents.

    Gives bits for the lanes in which it keeps clear of the tangent to `a`, and of that to `b`. Then
    come those in which it crosses each, with a corner that is between two `ends` of the corridor.
    """
    east, north, length, edges = boxes[0], boxes[1], boxes[2], with_rows(scene.edges, (5,))
    sine = (b[RADIUS] + a[RADIUS]) / length
    cosine = sqrt(1 - sine * sine) * side
    to_a = to_b = sure_a = sure_b = splat(FAR)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = splat(edges[edge, X]) - a[X], splat(edges[edge, Y]) - a[Y]
        along, across = east * x + north * y, (east * y - north * x) * cosine
        lean, between = along * sine - a[RADIUS], smaller(along - ends[0], ends[1] - along)
        to_a, to_b = smaller(across + lean, to_a), smaller(across - lean, to_b)
        sure_a = if_above(between, 0, smaller(across + lean, sure_a), sure_a)
        sure_b = if_above(between, 0, smaller(across - lean, sure_b), sure_b)
    return to_a > _ROUNDING, to_b > _ROUNDING, sure_a < -MARGIN, sure_b < -MARGIN


@inline
def classify(
    scene: Any, prism: Any, a: Any, b: Any, boxes: Any, lanes: Any, rounds: Any, gap: Any
) -> Any:
    """Bits for the `lanes` whose corridor a prism may reach into, and for those that it blocks.

    Then come its effects: the lanes in which it may stop a line, may spoil a view of `a`, and of
    `b`, each `by_side`; and those in which it hides part of `a`, and of `b`. They hold only for the
    lanes that are `rounds`, which are two cylinders that stand apart. Last is the new `gap`.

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
        return NONE, NONE, _NO_EFFECTS, gap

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
    shares = splat(0), splat(1)
    if (bottom < bounds[BOTTOM]) | (top > bounds[TOP]):
        shares = _shares(a, b, length, first, last)
        bottom, top = _heights(a[BOTTOM], b[BOTTOM], shares)[0], _heights(a[TOP], b[TOP], shares)[1]
    tall = smaller(bottom - bounds[BOTTOM], bounds[TOP] - top)
    spans = ((between > 0) | apart & (smaller(middle, length - middle) > MARGIN)) & (wide > 0)
    closed = lanes & spans & (tall > 0)
    above = larger(bounds[BOTTOM] - top, bottom - bounds[TOP])
    lanes &= ~(larger(outside - MARGIN, above) > 0)
    if not lanes & ~closed:
        return lanes, closed, _NO_EFFECTS, gap
    counts = smaller(smaller(tall, clear), load(_AS_NUMBERS, lanes, 0))
    # A chord that crosses the middle of the corridor must do so between the bodies.
    counts = smaller(larger(left * right, smaller(middle, length - middle)), counts)
    gap, shut = _narrowed(gap, a, b, boxes, (left_at, left, right_at, right), counts)
    closed |= shut
    rounds &= lanes & ~closed
    if not rounds:
        return lanes, closed, _NO_EFFECTS, gap

    narrow, side = smaller(b[RADIUS], a[RADIUS]), if_above(left + right, 0, 1, -1)
    is_left, is_tall = left + right > 0, tall > 0
    open_right, open_left = right + narrow > _ROUNDING, narrow - left > _ROUNDING
    reaches_in = apart & (open_right & (left > half_width) | open_left & (0 - right > half_width))
    ends = splat(0), length
    if rounds & ~(apart & is_tall):
        aside = if_above(tall, 0, half_width, narrow - _ROUNDING)
        on_right, on_left = _crossings(scene, prism, a, boxes, aside)
        open_right |= ~is_tall & _passes(bounds, a, b, length, on_right)
        open_left |= ~is_tall & _passes(bounds, a, b, length, on_left)
        # Of a prism that may overlap a body, only the part between the two is sure to hide.
        from_right = is_tall & _is_between(a, b, length, on_right)
        from_left = is_tall & _is_between(a, b, length, on_left)
        closed |= rounds & from_right & from_left
        plain = load(_AS_NUMBERS, reaches_in, 0)
        ends = if_above(plain, 0, 0, a[RADIUS]), if_above(plain, 0, length, length - b[RADIUS])
        reaches_in |= from_left & is_left | from_right & ~is_left
    spares_a, spares_b, hides_a, hides_b = _past_tangents(scene, prism, a, b, boxes, side, ends)
    hides_a, hides_b = hides_a & reaches_in | spans, hides_b & reaches_in | spans
    spoils_a = spoils_b = lanes
    if rounds & ~is_tall:
        to_a, to_b = _heights(a[BOTTOM], b[TOP], shares), _heights(a[TOP], b[BOTTOM], shares)
        grounded = bottom > bounds[BOTTOM]
        hides_a &= grounded & (to_a[1] < bounds[TOP])
        hides_b &= grounded & (to_b[1] < bounds[TOP])
        spoils_a &= ~_clears(bounds, to_a[0], top)
        spoils_b &= ~_clears(bounds, to_b[0], top)
    effects = (
        by_side(lanes & ~open_right, lanes & ~open_left),
        by_side(spoils_a & ~(spares_a & is_left), spoils_a & ~(spares_a & ~is_left)),
        by_side(spoils_b & ~(spares_b & is_left), spoils_b & ~(spares_b & ~is_left)),
        rounds & hides_a,
        rounds & hides_b,
    )
    return lanes, closed, effects, gap


@inline
def classify_base(scene: Any, prism: Any, a: Any, b: Any, boxes: Any, lanes: Any, gap: Any) -> Any:
    """`classify` for a model on a round base, by the circles inside its prism and outside it.

    A model gives no cover, so its only effect is to stop lines.
    """
    east, north, length, half_width, bottom, top, _ = boxes
    bounds, inner = cylinder_at(scene.cylinders, prism), scene.axes[prism >> 3, INNER, prism & 7]
    x, y, outer = splat(bounds[X]) - a[X], splat(bounds[Y]) - a[Y], bounds[RADIUS]
    along, across = east * x + north * y, east * y - north * x
    between = smaller(along, length - along)
    beyond, reach = smaller(between, 0), half_width + outer
    lanes &= beyond * beyond + across * across < reach * reach
    if not lanes:
        return NONE, NONE, _NO_EFFECTS, gap
    if (bottom < bounds[BOTTOM]) | (top > bounds[TOP]):
        shares = _shares(a, b, length, along - outer, along + outer)
        bottom, top = _heights(a[BOTTOM], b[BOTTOM], shares)[0], _heights(a[TOP], b[TOP], shares)[1]
        lanes &= ~(larger(bounds[BOTTOM] - top, bottom - bounds[TOP]) > 0)
    clear = smaller(along - a[RADIUS], length - along - b[RADIUS]) - MARGIN
    tall = smaller(bottom - bounds[BOTTOM], bounds[TOP] - top)
    counts = smaller(smaller(tall, clear), load(_AS_NUMBERS, lanes, 0))
    wide = inner - larger(across, 0 - across) - _half_width(boxes, along)
    corners = along, across + inner, along, across - inner
    gap, shut = _narrowed(gap, a, b, boxes, corners, counts)
    room = outer - smaller(b[RADIUS], a[RADIUS]) + _ROUNDING
    stops = by_side(lanes & ~(across > room), lanes & ~(0 - across > room))
    effects = stops, NONE, NONE, NONE, NONE
    return lanes, shut | (smaller(counts, wide) > 0), effects, gap
