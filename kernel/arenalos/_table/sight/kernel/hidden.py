"""The search for a part of a model that no part of another body can see.

The model's upright surface is cut into *patches*: an arc of its outline, between two heights. A
patch is in view if the whole cone to it from one *eye*, a point of the other body, is free. If no
eye at hand will do, `search` looks for a line to one point of the patch. If there is none, that
point is hidden. If there is one, its start is a new eye, and if that does not see all the patch,
the patch is halved.

An arc is given by its ends in the model's own axes, in which an ellipse is the unit circle.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, noinline
from arenalos._table.sight.kernel.arrays import (
    BOX,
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
_OVERHUNG = 1 << 8  # added to a NEED: a line may pass under a prism, so a lower eye may see more
# The first eyes: how far ahead and to the left each is, and what share of the way down.
_EXTREMES = np.array([(1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 1, 1), (0, -1, 1)], np.float64)
_PATIENCE, _TRIES = 12, 6  # after so many searches, so many more eyes are tried before each
_POINT = 1e-6  # the radius of the body that stands for a point


@inline
def _clipped(shares: Any, start: float, end: float) -> Any:
    """Those `shares` of the way along a line at which a linear function is not positive."""
    least, most = shares
    if start > 0:
        return (max(least, start / (start - end)) if end < 0 else 2.0), most
    return least, (min(most, start / (start - end)) if end > 0 else most)


@inline
def _in_view(scene: Any, prisms: Any, corners: Any, eye: Any, body: Body) -> bool:
    """Whether the cone from an eye to a body is plainly free.

    It misses a prism if no cross-section of it reaches inside all the prism's faces, or if an
    upright plane from the eye past the prism's left or right parts the two.
    """
    x, y, z = eye
    for prism in prisms:
        bottom, top = heights_of(scene, prism)
        shares = _clipped((0.0, 1.0), z - top, body.bottom - top)
        shares = _clipped(shares, bottom - z, bottom - body.top)
        left = right = corner_of(scene, np.int64(scene.first[prism]))
        outside = False
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            if shares[0] > shares[1]:
                break
            east, north, offset = side_of(scene, edge)
            start = east * x + north * y - offset
            shares = _clipped(shares, start, -support(corners, body, -east, -north) - offset)
            at, outside = corner_of(scene, edge), outside or start > 0
            east, north = at[X] - x, at[Y] - y
            left = at if (left[X] - x) * north > (left[Y] - y) * east else left
            right = at if (right[X] - x) * north < (right[Y] - y) * east else right
        apart = shares[0] > shares[1]
        for turn in range(2 if outside and not apart else 0):
            east, north = (y - right[Y], right[X] - x) if turn else (left[Y] - y, x - left[X])
            apart |= support(corners, body, east, north) < east * x + north * y
        if not apart:
            return False
    return True


@inline
def _push(patches: Any, top: int, start: Any, end: Any, low: float, high: float) -> int:
    """Put a patch on the stack at `top`, and give the place above it."""
    patches[top, 0], patches[top, 1] = start
    patches[top, 2], patches[top, 3] = end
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
    """An arc's middle in the body's axes, its ends and middle on the table, and its length."""
    x, y = (start[X] + end[X]) / 2, (start[Y] + end[Y]) / 2
    square = x * x + y * y if b.kind == ELLIPSE else 1.0
    middle = x / np.sqrt(square), y / np.sqrt(square)
    one, other = on_body(b, start[X], start[Y]), on_body(b, end[X], end[Y])
    mark = on_body(b, middle[X], middle[Y])
    two_chords = np.sqrt((mark[X] - one[X]) ** 2 + (mark[Y] - one[Y]) ** 2)
    two_chords += np.sqrt((mark[X] - other[X]) ** 2 + (mark[Y] - other[Y]) ** 2)
    chord = np.sqrt((other[X] - one[X]) ** 2 + (other[Y] - one[Y]) ** 2)
    length = two_chords + (two_chords - chord) / 3  # Huygens's formula
    return middle, (one, mark, other), length


@inline
def _boxed(arc: Any, low: float, high: float) -> Body:
    """A box that holds a patch, from the ends and the middle of its arc."""
    (x0, y0), mark, (x1, y1) = arc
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


@inline
def _first_eyes(corners: Any, a: Body, b: Body, eyes: Any) -> None:
    """Write some `eyes` at the extremes of `a`, where the best views of `b` usually are."""
    east, north = b.x - a.x + _POINT, b.y - a.y
    for eye in range(len(eyes)):
        ahead, left, drop = _EXTREMES[eye, 0], _EXTREMES[eye, 1], _EXTREMES[eye, 2]
        way = ahead * east - left * north, ahead * north + left * east
        eyes[eye, X], eyes[eye, Y] = farthest(corners, a, way[X], way[Y])
        eyes[eye, 2] = a.top - drop * (a.top - a.bottom)


@noinline
def _any_sees(scene: Any, prisms: Any, corners: Any, eyes: Any, body: Body) -> bool:
    """Whether all of a body is in view from one of `eyes`."""
    for eye in range(len(eyes)):
        if _in_view(scene, prisms, corners, (eyes[eye, X], eyes[eye, Y], eyes[eye, 2]), body):
            return True
    return False


@inline
def _by_luck(
    scene: Any, prisms: Any, corners: Any, a: Body, patch: Body, turn: int, eyes: Any
) -> bool:
    """Whether one of a few scattered points of `a` sees a patch. If so it becomes the last eye.

    The search stops at the first line, which may pass through a chink beside a wide opening. Many
    patches are the sign of that. Each `turn` has other points, spread by irrational steps.
    """
    for step in range(_TRIES * turn, _TRIES * (turn + 1)):
        east, north, share = np.cos(2.39996 * step), np.sin(2.39996 * step), 0.56984 * step % 1
        (x, y), (to_x, to_y) = farthest(corners, a, east, north), farthest(corners, a, -north, east)
        if a.kind == BOX:
            x, y = x + share * (to_x - x), y + share * (to_y - y)
        eyes[0, X], eyes[0, Y], eyes[0, 2] = x, y, a.top - 0.75488 * step % 1 * (a.top - a.bottom)
        if _any_sees(scene, prisms, corners, eyes[:1], patch):
            for axis in range(3):
                eyes[len(eyes) - 1, axis] = eyes[0, axis]
            return True
    return False


@inline
def _upright(at: Any, low: float, high: float) -> Body:
    """The body that stands for an upright line, or a point."""
    return Body(ELLIPSE, at[X], at[Y], _POINT, 0.0, 0.0, _POINT, 0, 0, low, high)


@inline
def _facing(corners: Any, a: Body, b: Body, start: Any, middle: Any, end: Any) -> Any:
    """Whether an arc of `b` faces any of `a`, and a point of it that does, or else its middle."""
    if _faces(corners, a, b, middle, (end[Y] - start[Y], start[X] - end[X])):
        return True, middle
    if b.kind == ELLIPSE and _faces(corners, a, b, start, start):
        return True, start
    return (True, end) if b.kind == ELLIPSE and _faces(corners, a, b, end, end) else (False, middle)


@inline
def _survey(scene: Any, prisms: Any, ends: Any, asked: Any, top: int, eyes: Any, work: Any) -> Any:
    """Judge the `top` patches on the stack, and give three areas: in all, hidden, and unsure.

    `ends` is the viewer's bodies and its number, its first part, and the target. `asked` is the
    target's NEED, whether a share is wanted, the size of patch at which to stop, and whether that
    is the finest. With no share wanted, it stops at the first hidden point. The first of `eyes` is
    the newest.
    """
    (bodies, viewer, a, b), (need, by_share, smallest, is_finest) = ends, asked
    corners, patches, newest = bodies.plans.corners, work.patches, eyes[:1]
    total, hidden, unsure, turn = 0.0, 0.0, 0.0, 0
    while top:
        top -= 1
        start, end = (patches[top, 0], patches[top, 1]), (patches[top, 2], patches[top, 3])
        low, high = patches[top, 4], patches[top, 5]
        middle, arc, length = _outline(b, start, end)
        faces, spot = (
            _facing(corners, a, b, start, middle, end) if need & FACING else (True, middle)
        )
        if not faces:  # but from above, the rim of its top is in view all round
            if high < b.top or a.top <= b.top:
                continue
            low = high
        area, box = length * (high - low if high > low else 1.0), _boxed(arc, low, high)
        total += area
        if _any_sees(scene, prisms, corners, eyes, box):
            continue
        turn += 1
        if (
            turn > _PATIENCE
            and not by_share
            and _by_luck(scene, prisms, corners, a, box, turn, eyes)
        ):
            continue
        mark, z = on_body(b, spot[X], spot[Y]), (low + high) / 2 if by_share else low
        seen, eye, _ = line_from(scene, prisms, bodies, viewer, _upright(mark, z, z), work)
        by_height = high - low > length
        if seen:
            newest[0, X], newest[0, Y], newest[0, 2] = eye
            if not need & _OVERHUNG:
                newest[0, 2] = a.top
            if _any_sees(scene, prisms, corners, newest, box):
                continue
            if min(length, high - low) > smallest:  # halve it the way in which the eye fails
                by_height = not _any_sees(scene, prisms, corners, newest, _upright(mark, low, high))
                if by_height and not _any_sees(scene, prisms, corners, newest, _boxed(arc, z, z)):
                    by_height = high - low > length
        elif not by_share:
            return total, area, unsure
        elif not line_from(scene, prisms, bodies, viewer, box, work)[0]:
            hidden += area
            continue
        if max(length, high - low) <= smallest:
            unsure += area * (not is_finest)
            hidden += area * (is_finest and not seen)
            continue
        total -= area
        if by_height:
            z = (low + high) / 2
            top = _push(patches, _push(patches, top, start, end, z, high), start, end, low, z)
        else:
            top = _push(
                patches, _push(patches, top, start, middle, low, high), middle, end, low, high
            )
    return total, hidden, unsure


@noinline
def is_hidden(
    scene: Any, prisms: Any, bodies: Any, viewer: Any, b: Body, need: Any, share: float, work: Any
) -> bool:
    """Whether `prisms` hide part of a model from the `viewer` of `bodies`, or a `share` if not 0.

    `need` says which parts count. The surface is surveyed in ever smaller patches, until the areas
    that are plainly in view or plainly hidden are enough to decide.
    """
    a = body_at(bodies, viewer, np.int64(bodies.forms[viewer, FIRST]))
    under, over = _overhang_and_ledge(scene, prisms, a, b)
    # Where nothing overhangs, a point that is seen has every point above it seen too.
    by_height = (under or over) if share else (under and need & EVERY_HEIGHT != 0)
    high, eyes = b.top if by_height else b.bottom, work.eyes[: len(_EXTREMES) if under else 3]
    _first_eyes(bodies.plans.corners, a, b, eyes)
    whole = Body(b.kind, b.x, b.y, b.ux, b.uy, b.vx, b.vy, 0, 0, b.bottom, high)
    if _any_sees(scene, prisms, bodies.plans.corners, eyes[1:], whole):
        return False
    need, smallest = (
        (need & ~FACING if share else need) | _OVERHUNG * under,
        _COARSEST * (8 if share else 1),
    )
    while True:
        asked = need, share > 0, smallest, smallest <= (SMALLEST_SHARE if share else SMALLEST)
        top = _quarters(work.patches, a, b, need, high)
        total, hidden, unsure = _survey(
            scene, prisms, (bodies, viewer, a, b), asked, top, eyes, work
        )
        wanted = share * total * (1 - _POINT)
        if hidden > wanted or hidden + unsure <= wanted:
            return bool(hidden > wanted)
        smallest /= 2 if share else 8
