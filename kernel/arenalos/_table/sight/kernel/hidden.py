"""The search for a part of a model that no part of another body can see.

The model's upright surface is cut into *patches*: an arc of its outline, between two heights. A
patch is in view if the whole cone to it from one *eye*, a point of the other body, is free. Failing
that, `search` looks for a line to one point of it. If there is none, that point is hidden. If
there is one, its start is the next eye, and if that eye does not see all the patch, it is halved.

An arc is given by its ends in the model's own axes, in which an ellipse is the unit circle.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, noinline
from arenalos._table.sight.kernel.arrays import (
    BOX,
    COUNT,
    ELLIPSE,
    EVERY_HEIGHT,
    FACING,
    FIRST,
    NEAR_HALF,
    X,
    Y,
)
from arenalos._table.sight.kernel.convex import (
    Body,
    body_at,
    corner_of,
    farthest,
    heights_of,
    in_axes,
    on_body,
    outward,
    side_of,
    support,
)
from arenalos._table.sight.kernel.search import line_from

SMALLEST, SMALLEST_SHARE = 0.005, 0.02
"""A patch no larger than this is judged by one point: for any hidden part, and for a share."""
_COARSEST = 0.32  # the same in the first pass, so that a large hidden part is found early
_POINT = 1e-6  # the radius of the body that stands for a point


@inline
def _clipped(shares: Any, start: float, end: float) -> Any:
    """Those `shares` of the way along a line at which a linear function is not positive."""
    least, most = shares
    if start > 0:
        return (max(least, start / (start - end)) if end < 0 else 2.0), most
    return least, (min(most, start / (start - end)) if end > 0 else most)


@inline
def _extremes(triangle: Any, east: float, north: float) -> Any:
    """The least and the greatest product of a direction with the corners of a triangle."""
    (x0, y0), (x1, y1), (x2, y2) = triangle
    one, two, three = east * x0 + north * y0, east * x1 + north * y1, east * x2 + north * y2
    return min(one, two, three), max(one, two, three)


@helper
def _in_view(scene: Any, prisms: Any, eye: Any, triangle: Any, low: float, high: float) -> bool:
    """Whether the cone from an eye to an upright prism on a triangle is plainly free.

    It misses a prism if no cross-section of it reaches inside all the prism's faces, or if an
    upright plane through the eye and a corner of the triangle parts the two.
    """
    x, y, z = eye
    for prism in prisms:
        bottom, top = heights_of(scene, prism)
        shares = _clipped(_clipped((0.0, 1.0), z - top, low - top), bottom - z, bottom - high)
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            east, north, offset = side_of(scene, edge)
            nearest = _extremes(triangle, east, north)[0]
            shares = _clipped(shares, east * x + north * y - offset, nearest - offset)
        apart = shares[0] > shares[1]
        for corner in range(0 if apart else 3):
            east, north = y - triangle[corner][Y], triangle[corner][X] - x
            least, most = np.inf, -np.inf
            for edge in range(scene.first[prism], scene.first[prism + 1]):
                at = corner_of(scene, edge)
                product = east * at[X] + north * at[Y]
                least, most = min(least, product), max(most, product)
            cone = _extremes(triangle, east, north)
            apart |= least > cone[1] or most < cone[0]
        if not apart:
            return False
    return True


@inline
def _push(patches: Any, top: int, start: Any, end: Any, low: float, high: float) -> int:
    """Put a patch on the stack at `top`, and give the place above it."""
    patches[top, 0], patches[top, 1], patches[top, 2], patches[top, 3] = *start, *end
    patches[top, 4], patches[top, 5] = low, high
    return top + 1


@inline
def _quarters(patches: Any, a: Body, b: Body, need: Any, high: float) -> int:
    """Stack the sides of a box, or the quarters of an ellipse that count, and give their count."""
    x, y, top = 1.0, 1.0, 0
    if b.kind == ELLIPSE:  # from the point that faces `a`
        x, y = (a.x - b.x) * b.ux + (a.y - b.y) * b.uy, (a.x - b.x) * b.vx + (a.y - b.y) * b.vy
        if need & NEAR_HALF:
            x, y = in_axes(b, a.x - b.x, a.y - b.y)
        length = np.sqrt(x * x + y * y)
        x, y = (x / length, y / length) if length else (1.0, 0.0)
    for quarter in range(4):  # the two that face `a` end on top
        if quarter > 1 or not need & NEAR_HALF:
            top = _push(patches, top, (-y, x), (-x, -y), b.bottom, high)
        x, y = -y, x
    return top


@helper
def _faces(corners: Any, a: Body, b: Body, at: Any, normal: Any) -> bool:
    """Whether any of `a` is in front of a point of `b`. That and its normal are in `b`'s axes."""
    (x, y), (east, north) = on_body(b, at[X], at[Y]), outward(b, normal[X], normal[Y])
    return support(corners, a, east, north) > east * x + north * y


@inline
def _outline(b: Body, start: Any, end: Any) -> Any:
    """The middle of an arc, in the body's axes, the triangle that holds it, and its length."""
    x, y = (start[X] + end[X]) / 2, (start[Y] + end[Y]) / 2
    square = x * x + y * y if b.kind == ELLIPSE else 1.0
    middle = x / np.sqrt(square), y / np.sqrt(square)
    one, other = on_body(b, start[X], start[Y]), on_body(b, end[X], end[Y])
    mark = on_body(b, middle[X], middle[Y])
    two_chords = np.sqrt((mark[X] - one[X]) ** 2 + (mark[Y] - one[Y]) ** 2)
    two_chords += np.sqrt((mark[X] - other[X]) ** 2 + (mark[Y] - other[Y]) ** 2)
    chord = np.sqrt((other[X] - one[X]) ** 2 + (other[Y] - one[Y]) ** 2)
    length = two_chords + (two_chords - chord) / 3  # Huygens's formula
    return middle, (one, on_body(b, x / square, y / square), other), length


@inline
def _boxed(triangle: Any, mark: Any, low: float, high: float) -> Body:
    """A box that holds a patch, from the ends of its arc and the arc's middle."""
    (x0, y0), _, (x1, y1) = triangle
    ux, uy, x, y = (x0 - x1) / 2, (y0 - y1) / 2, (x0 + x1) / 2, (y0 + y1) / 2
    vx, vy = (mark[X] - x) / 2 - _POINT * uy, (mark[Y] - y) / 2 + _POINT * ux
    return Body(BOX, x + vx, y + vy, ux, uy, vx, vy, 0, 0, low, high)


@inline
def _overhang_and_ledge(scene: Any, prisms: Any, a: Body, b: Body) -> Any:
    """Whether some line between two bodies may pass under a prism, and whether over one."""
    under = over = False
    for prism in prisms:
        bottom, top = heights_of(scene, prism)
        under |= bottom > min(a.bottom, b.bottom)
        over |= top < max(a.top, b.top)
    return under, over


@helper
def _side_eye(eyes: Any, viewer: Any, b: Body, side: float) -> Any:
    """A point at the top of the viewer, far to one side as it faces `b`. It usually sees most."""
    first, count = np.int64(eyes.forms[viewer, FIRST]), np.int64(eyes.forms[viewer, COUNT])
    a = body_at(eyes, viewer, first + count - 1)
    x, y = farthest(eyes.plans.corners, a, (a.y - b.y) * side + _POINT, (b.x - a.x) * side)
    return x, y, a.top


@noinline
def is_hidden(
    scene: Any, prisms: Any, eyes: Any, viewer: Any, b: Body, need: Any, share: float, work: Any
) -> bool:
    """Whether `prisms` hide part of a model from the `viewer` among `eyes`, or a `share` if not 0.

    `need` says which parts count. For a share, the areas that are plainly in view and plainly
    hidden are summed, in passes with ever smaller patches, until either is enough to decide.
    """
    a = body_at(eyes, viewer, np.int64(eyes.forms[viewer, FIRST]))
    corners, patches = eyes.plans.corners, work.patches
    under, over = _overhang_and_ledge(scene, prisms, a, b)
    # Where nothing overhangs, a point that is seen has every point above it seen too.
    by_height = (under or over) if share else (under and need & EVERY_HEIGHT != 0)
    eye, spare = _side_eye(eyes, viewer, b, 1.0), _side_eye(eyes, viewer, b, -1.0)
    finest, smallest = SMALLEST_SHARE if share else SMALLEST, _COARSEST
    while True:
        top = _quarters(patches, a, b, need, b.top if by_height else b.bottom)
        total = hidden = unsure = 0.0
        while top:
            top -= 1
            start, end = (patches[top, 0], patches[top, 1]), (patches[top, 2], patches[top, 3])
            low, high = patches[top, 4], patches[top, 5]
            middle, triangle, length = _outline(b, start, end)
            spot = middle
            if need & FACING and not share:
                near = _faces(corners, a, b, middle, (end[Y] - start[Y], start[X] - end[X]))
                if b.kind == ELLIPSE and not near:
                    spot = start if _faces(corners, a, b, start, start) else end
                    near = _faces(corners, a, b, spot, spot)
                if not near:  # but from above, the rim of its top is in view all round
                    if high < b.top or a.top <= b.top:
                        continue
                    low = high
            area = length * (high - low if high > low else 1.0)
            total += area
            if _in_view(scene, prisms, eye, triangle, low, high) or _in_view(
                scene, prisms, spare, triangle, low, high
            ):
                continue
            mark, z = on_body(b, spot[X], spot[Y]), (low + high) / 2 if share else low
            point = Body(ELLIPSE, mark[X], mark[Y], _POINT, 0.0, 0.0, _POINT, 0, 0, z, z)
            seen, (x, y, height), _ = line_from(scene, prisms, eyes, viewer, point, work)
            if seen:
                eye, spare = (x, y, height if under else a.top), eye
                if _in_view(scene, prisms, eye, triangle, low, high):
                    continue
            elif not share:
                return True
            elif not line_from(
                scene, prisms, eyes, viewer, _boxed(triangle, mark, low, high), work
            )[0]:
                hidden += area
                continue
            if max(length, high - low) <= smallest:
                unsure += area * (smallest > finest)
                hidden += area * (smallest <= finest and not seen)
                continue
            total -= area
            if length > high - low:
                top = _push(patches, top, start, middle, low, high)
                top = _push(patches, top, middle, end, low, high)
            else:
                z = (low + high) / 2
                top = _push(patches, _push(patches, top, start, end, z, high), start, end, low, z)
        if hidden + unsure < share * total * (1 - _POINT) or not (share or unsure):
            return False
        if share and hidden >= share * total * (1 - _POINT):
            return True
        smallest /= 2 if share else 8
