r"""A quick verdict on one pair of bodies, from the fans of lines at eight points.

It says only what is certain, which is nearly everything, and leaves the rest to `search` and
`hidden`. Each body has two *marks* on its outline, left and right, and two *bounds* just outside
it, between which every line to the other body passes. Each of these has one lane of a vector:

        bound 2 .                                        . bound 6
         mark 0 o--.          \####/                  .--o mark 4
                   a )          \/                   ( b
         mark 1 o--'                  /\              '--o mark 5
        bound 3 .                    /##\                . bound 7

From a point, the other body and each prism fill an interval of bearings.

- The bodies see each other if a mark has a gap between the other's marks.
- A mark is hidden, which gives cover, if it has no gap between the other's bounds.
- All of a body is in view if both its bounds have a gap with the same prisms on the left. The lines
  that pass those on the same sides are a convex set, so they sweep everything between.
- Every line is blocked if the same two corners overlap, seen from both bounds of a body. Which of
  two corners is on the left is linear in the point of view, so they overlap from all between.

A ruin with bays is given as its convex hull. Its marks are corners of the ruin, so a line that
passes between them meets it.

A prism that is lower than some of the lines, or higher, closes a gap only if it plainly stops all
the lines in question. It is left out of an open gap only if they plainly clear it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.extract import lane_of
from arenalos._jit.forward import helper, inline
from arenalos._jit.vectors import if_above, larger, load, lowest_bit, smaller, splat, sqrt
from arenalos._table.sight.kernel.arrays import BOX, EVERY_HEIGHT, FACING, NEAR_HALF, POLYGON, X, Y
from arenalos._table.sight.kernel.convex import (
    Body,
    comes_first,
    corner_of,
    heights_of,
    is_sunk,
    side_of,
)
from arenalos._table.sight.kernel.search import in_frame

NO, YES, UNSURE = range(3)
COVERS_A, COVERS_B = 1, 2
"""Bits for the bodies to which a prism can give cover."""

# For each lane: whether it is on the left, whether it is a bound, and whether it belongs to `a`.
_LANES = np.array([[[1, -1] * 4, [-1, -1, 1, 1] * 2, [1] * 4 + [-1] * 4]], np.float32)
_COMPASS = np.array([[np.cos(_TURNS := np.arange(8) * np.pi / 4), np.sin(_TURNS)]], np.float32)
_MARKS_A, _BOUNDS_A, _MARKS_B, _BOUNDS_B = map(np.uint64, (0x03, 0x0C, 0x30, 0xC0))
_MARKS, _BOUNDS = _MARKS_A | _MARKS_B, _BOUNDS_A | _BOUNDS_B
_ROUNDING = 1e-5  # of a bearing
_HALF_TURN = 2 - 1e-3


@inline
def _size(vector: Any) -> Any:
    """The absolute value of each lane."""
    return larger(vector, 0 - vector)


@inline
def _each(of_a: Any, of_b: Any) -> Any:
    """One value in the lanes of `a`, and another in those of `b`."""
    return if_above(load(_LANES, 0, 2), 0, of_a, of_b)


@inline
def _larger_of(vector: Any, lane: int) -> Any:
    """The larger of a lane and the next."""
    return max(lane_of(vector, lane), lane_of(vector, lane + 1))


@inline
def _bearing(ahead: Any, left: Any) -> Any:
    """A number that grows with a direction's angle, from -2 to 2. A right angle is 1."""
    sine = left / (_size(ahead) + _size(left) + 1e-20)
    return if_above(ahead, 0, sine, if_above(left, 0, 2, -2) - sine)


@helper
def _rim(corners: Any, body: Body, east: Any, north: Any) -> Any:
    """The points of a body that are farthest in eight directions, as offsets from its centre."""
    if body.kind == POLYGON:
        x, y, most = splat(0), splat(0), splat(-np.inf)
        for corner in range(body.first, body.stop):
            far = east * corners[corner, X] + north * corners[corner, Y]
            x, y = (
                if_above(far, most, corners[corner, X], x),
                if_above(far, most, corners[corner, Y], y),
            )
            most = larger(far, most)
        return x, y
    along, across = east * body.ux + north * body.uy, east * body.vx + north * body.vy
    if body.kind == BOX:
        along, across = if_above(along, 0, 1, -1), if_above(across, 0, 1, -1)
    else:
        scale = 1 / sqrt(along * along + across * across)
        along, across = along * scale, across * scale
    return along * body.ux + across * body.vx, along * body.uy + across * body.vy


@inline
def _farthest(pair: Any, ahead: Any, left: Any) -> Any:
    """For each lane's body, the point that is farthest in a direction, and their product.

    Both are measured ahead, which is towards the other body, and to the left. `pair` is the ruins'
    corners, the two bodies, and the direction from the first to the second.
    """
    (corners, a, b, east, north), along = pair, ahead * load(_LANES, 0, 2)
    way_x, way_y = along * east - left * north, along * north + left * east
    of_a, of_b = _rim(corners, a, way_x, way_y), _rim(corners, b, way_x, way_y)
    x, y = _each(of_a[X], of_b[X]), _each(of_a[Y], of_b[Y])
    x, y = (x * east + y * north) * load(_LANES, 0, 2), y * east - x * north
    return x, y, x * ahead + y * left


@inline
def _points(pair: Any, lean: float, steepest: float) -> Any:
    """The marks and bounds, as how far each is ahead of its body's centre, and to the left.

    A mark is where a line with the slope `lean` touches the body. A bound is where the two lines
    with the `steepest` slopes meet that touch it on one side.
    """
    side, is_bound = load(_LANES, 0, 0), load(_LANES, 0, 1)
    x, y, front = _farthest(pair, if_above(is_bound, 0, steepest, lean), side)
    back = _farthest(pair, splat(-steepest), side)[2]
    ahead = if_above(is_bound, 0, (front - back) * (0.5 / steepest), x)
    return ahead, if_above(is_bound, 0, (front + back) * side * 0.5, y)


@inline
def _towards(points: Any, length: float, lane: int) -> Any:
    """The bearing of one of the other body's points, which `lane` names among those of `a`."""
    ahead, left = points
    far = length - ahead - _each(lane_of(ahead, lane + 4), lane_of(ahead, lane))
    aside = _each(lane_of(left, lane + 4), lane_of(left, lane)) - left
    return aside / (far + _size(aside))


@helper
def _within_strip(scene: Any, prism: Any, frame: Any, half_width: float) -> Any:
    """The least and the greatest x in a frame of the part of a prism that is near its x axis."""
    least, most = np.inf, -np.inf
    x0, y0 = in_frame(frame, corner_of(scene, np.int64(scene.first[prism + 1]) - 1))
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x1, y1 = in_frame(frame, corner_of(scene, edge))
        if min(y0, y1) <= half_width and max(y0, y1) >= -half_width:
            rate = (x1 - x0) / (y1 - y0) if y1 != y0 else 0.0
            one = x0 + rate * (min(max(y0, -half_width), half_width) - y0)
            other = x1 + rate * (min(max(y1, -half_width), half_width) - y1)
            least, most = min(least, one, other), max(most, one, other)
        x0, y0 = x1, y1
    return least, most


@inline
def _heights(start: float, end: float, shares: Any) -> Any:
    """How low and how high a line between two heights is, between two `shares` of its way."""
    one, other = start + (end - start) * shares[0], start + (end - start) * shares[1]
    return min(one, other), max(one, other)


@inline
def _by_height(bottom: float, top: float, a: Body, b: Body, needs: Any, shares: Any) -> Any:
    """What a prism does to the lines that cross it, between two `shares` of their way.

    Gives whether it stops them all, and whether it may stop one from top to top. Then come bits for
    the bodies whose base it hides, and for those of which it may hide a part from the other's top.
    """
    tops, grounded = (
        _heights(a.top, b.top, shares),
        bottom < _heights(a.bottom, b.bottom, shares)[0],
    )
    to_a, to_b = _heights(a.bottom, b.top, shares), _heights(a.top, b.bottom, shares)
    hides = grounded * (COVERS_A * (top > to_a[1]) | COVERS_B * (top > to_b[1]))
    high_a = tops[1] if needs[0] & EVERY_HEIGHT else to_a[1]
    high_b = tops[1] if needs[1] & EVERY_HEIGHT else to_b[1]
    may_hide = COVERS_A * (top > to_a[0] and bottom < high_a)
    may_hide |= COVERS_B * (top > to_b[0] and bottom < high_b)
    return grounded and top > tops[1], top > tops[0] and bottom < tops[1], hides, may_hide


@inline
def _cover(hidden: Any, in_view: Any, marks: Any, bounds: Any, is_doubtful: Any) -> int:
    """The verdict on one body's cover, from the lanes that have no gap and those that have one."""
    if hidden & marks:
        return YES
    return NO if in_view & bounds == bounds and not is_doubtful else UNSURE


@inline
def glance(scene: Any, prisms: Any, covers: Any, corners: Any, a: Body, b: Body, needs: Any) -> Any:
    """NO, YES or UNSURE: whether two bodies see each other, and whether each has cover.

    `covers` has COVERS_A and COVERS_B for each of `prisms`, and `needs` is each body's NEED.
    """
    east, north = b.x - a.x, b.y - a.y
    length = np.sqrt(east * east + north * north)
    if not length:
        return UNSURE, UNSURE, UNSURE
    east, north = east / length, north / length
    frame, forwards = (a.x, a.y, east, north), load(_LANES, 0, 2)
    pair, side, is_bound = (corners, a, b, east, north), load(_LANES, 0, 0), load(_LANES, 0, 1)
    sizes = _farthest(pair, if_above(is_bound, 0, side, 0), if_above(is_bound, 0, 0, side))[2]
    width_a, depth_a = _larger_of(sizes, 0), _larger_of(sizes, 2)
    width_b, depth_b = _larger_of(sizes, 4), _larger_of(sizes, 6)
    gap = length - depth_a - depth_b
    if 2 * gap < width_a + width_b:
        return UNSURE, UNSURE, UNSURE
    steepest = (width_a + width_b) / gap
    points = ahead, left = _points(pair, (width_a + width_b) / length, steepest)
    x = _each(ahead, length - ahead)

    # Each gap is a bearing on the right and one on the left, which the prisms push together.
    right_bound, left_bound = _towards(points, length, 3), _towards(points, length, 2)
    sight_right = view_right = _towards(points, length, 1)
    sight_left = view_left = _towards(points, length, 0)
    base_right, base_left, all_right, all_left = right_bound, left_bound, splat(-3), splat(3)
    right_corner = left_corner = splat(-1)
    doubts = sunk = 0
    for entry in range(len(prisms)):
        prism, first, last = prisms[entry], np.inf, -np.inf
        low, high, lowest, highest = splat(3), splat(-3), splat(0), splat(0)
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            along, across = in_frame(frame, corner_of(scene, edge))
            first, last = min(first, along), max(last, along)
            bearing = _bearing((along - x) * forwards, across - left)
            lowest = if_above(low, bearing, edge, lowest)
            highest = if_above(bearing, high, edge, highest)
            low, high = smaller(bearing, low), larger(bearing, high)

        bottom, top = heights_of(scene, prism)
        stops, may_stop, hides, may_hide = True, True, COVERS_A | COVERS_B, COVERS_A | COVERS_B
        if bottom > min(a.bottom, b.bottom) or top < max(a.top, b.top):
            start, end = _within_strip(scene, prism, frame, max(width_a, width_b))
            start = (start - depth_a) / (length - depth_a + depth_b)
            end = (end + depth_a) / (length + depth_a - depth_b)
            shares = min(max(start, 0.0), 1.0), min(max(end, 0.0), 1.0)
            stops, may_stop, hides, may_hide = _by_height(bottom, top, a, b, needs, shares)
        hides, may_hide = hides & covers[entry], may_hide & covers[entry]
        x0, y0 = east - north * steepest, north + east * steepest
        x1, y1 = east + north * steepest, north - east * steepest
        after_a = first > depth_a or comes_first(scene, prism, corners, a, (x0, y0, x1, y1))
        before_b = last < length - depth_b or comes_first(
            scene, prism, corners, b, (-x0, -y0, -x1, -y1)
        )
        if not (after_a and before_b):
            if stops:  # its part between the bodies may still cross the whole way
                middle = (length + depth_a - depth_b) / 2
                across_it = a.x + middle * east, a.y + middle * north, -north, east
                start, end = _within_strip(scene, prism, across_it, gap / 2)
                if min(-start, end) > max(width_a, width_b):
                    return NO, UNSURE, UNSURE
            if hides & COVERS_A and not after_a and not needs[0] & (NEAR_HALF | FACING):
                sunk |= COVERS_A * is_sunk(scene, prism, corners, a)
            if hides & COVERS_B and not before_b and not needs[1] & (NEAR_HALF | FACING):
                sunk |= COVERS_B * is_sunk(scene, prism, corners, b)
            # Beside a body, it could hide a part that lies beyond that body's bounds.
            doubts |= may_hide & (COVERS_A * (not after_a) | COVERS_B * (not before_b))
            stops, hides = False, 0

        # A prism that fills half a turn holds the point, or reaches round behind it.
        span = high - low
        if stops and not (span > _HALF_TURN) & _BOUNDS:
            on_left = (high > left_bound + _ROUNDING) & _BOUNDS == _BOUNDS
            on_right = (low < right_bound - _ROUNDING) & _BOUNDS == _BOUNDS
            if on_left and on_right:
                return NO, UNSURE, UNSURE
            if on_left:
                left_corner = if_above(all_left, low, lowest, left_corner)
                all_left = smaller(low, all_left)
            if on_right:
                right_corner = if_above(high, all_right, highest, right_corner)
                all_right = larger(high, all_right)
        if hides:
            counts = if_above(span, _HALF_TURN, 0, _each(hides & COVERS_A, hides & COVERS_B))
            pushed = if_above(base_right, low + _ROUNDING, larger(high, base_right), base_right)
            base_right = if_above(counts, 0, pushed, base_right)
            pushed = if_above(high - _ROUNDING, base_left, smaller(low, base_left), base_left)
            base_left = if_above(counts, 0, pushed, base_left)
        low, high = if_above(span, _HALF_TURN, -3, low), if_above(span, _HALF_TURN, 3, high)
        if may_stop:  # each lane passes it on the side that leaves the wider gap
            lean = low + high - sight_left - sight_right
            sight_left = if_above(lean, 0, smaller(low, sight_left), sight_left)
            sight_right = if_above(lean, 0, sight_right, larger(high, sight_right))
        if may_hide:  # all the lanes pass it on one side
            counts = _each(may_hide & COVERS_A, may_hide & COVERS_B)
            lean = low + high - left_bound - right_bound
            if (lane_of(lean, 2) + lane_of(lean, 3)) + (lane_of(lean, 6) + lane_of(lean, 7)) > 0:
                view_left = if_above(counts, 0, smaller(low, view_left), view_left)
            else:
                view_right = if_above(counts, 0, larger(high, view_right), view_right)

    if not (sight_left > sight_right + _ROUNDING) & _MARKS:
        closed = (all_right > all_left + _ROUNDING) & _BOUNDS
        while closed:
            lane = lowest_bit(closed)
            closed &= closed - np.uint64(1)
            x0, y0 = in_frame(frame, corner_of(scene, int(lane_of(left_corner, lane))))
            x1, y1 = in_frame(frame, corner_of(scene, int(lane_of(right_corner, lane))))
            way = lane_of(forwards, lane)
            from_x, from_y = lane_of(x, lane ^ 1), lane_of(left, lane ^ 1)
            x0, x1 = (x0 - from_x) * way, (x1 - from_x) * way
            if min(x0, x1) > 0 and x0 * (y1 - from_y) > x1 * (y0 - from_y):
                return NO, UNSURE, UNSURE
    hidden, in_view = base_right > base_left + _ROUNDING, view_left > view_right + _ROUNDING
    return (
        YES if (sight_left > sight_right + _ROUNDING) & _MARKS else UNSURE,
        YES if sunk & COVERS_A else _cover(hidden, in_view, _MARKS_A, _BOUNDS_A, doubts & COVERS_A),
        YES if sunk & COVERS_B else _cover(hidden, in_view, _MARKS_B, _BOUNDS_B, doubts & COVERS_B),
    )


@inline
def _clipped(shares: Any, start: Any, end: Any) -> Any:
    """Those `shares` of the way along eight lines at which a linear function is not positive."""
    (least, most), zero = shares, start / (start - end)
    least = if_above(start, 0, larger(if_above(0, end, zero, 2), least), least)
    return least, if_above(end, 0, smaller(zero, most), most)


@helper
def any_ray(scene: Any, prisms: Any, corners: Any, a: Body, b: Body) -> bool:
    """Whether one of eight rays is free, each between the same side of the two bodies' tops.

    Most lines that pass over a wall or off a floor are found so, far sooner than by a search.
    """
    east, north = b.x - a.x, b.y - a.y
    if not (east or north):
        return False
    ahead, left = load(_COMPASS, 0, 0), load(_COMPASS, 0, 1)
    way_x, way_y = ahead * east - left * north, ahead * north + left * east
    (x, y), (to_x, to_y) = _rim(corners, a, way_x, way_y), _rim(corners, b, way_x, way_y)
    x, y, to_x, to_y, free = x + a.x, y + a.y, to_x + b.x, to_y + b.y, _MARKS | _BOUNDS
    for prism in prisms:
        bottom, top = heights_of(scene, prism)
        shares = _clipped((splat(0), splat(1)), splat(a.top - top), splat(b.top - top))
        shares = _clipped(shares, splat(bottom - a.top), splat(bottom - b.top))
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            east, north, offset = side_of(scene, edge)
            start, end = x * east + y * north - offset, to_x * east + to_y * north - offset
            shares = _clipped(shares, start, end)
        free &= shares[0] > shares[1]
    return bool(free != 0)
