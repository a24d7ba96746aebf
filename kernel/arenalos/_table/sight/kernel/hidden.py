"""The search for a part of a model that no part of another body can see.

The model's upright surface is cut into *patches*: an arc of its outline, between two heights. A
patch is in view if the whole cone to it from one *eye*, a point of the other body, is free. If no
eye at hand sees even the middle of the patch, `search` looks for a line to that point. If there is
none, the point is hidden. If there is one, its start is a new eye. A patch that is seen only in
part is halved.

An arc is given by its ends in the model's own axes, in which an ellipse is the unit circle.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import helper, inline, noinline
from arenalos._table.sight.kernel.arrays import (
    BOX,
    ELLIPSE,
    EVERY_HEIGHT,
    FACING,
    NEAR_HALF,
    X,
    Y,
)
from arenalos._table.sight.kernel.convex import (
    Body,
    heights_of,
    in_axes,
    on_body,
    outward,
    support,
    whole_body,
)
from arenalos._table.sight.kernel.eyes import (
    KEPT,
    TRIAL,
    Z,
    in_view,
    keep_eye,
    outline_prisms,
    place_eyes,
)
from arenalos._table.sight.kernel.search import line_from

SMALLEST, SMALLEST_SHARE = 0.005, 0.02
"""A patch no larger than this is judged by one point: for any hidden part, and for a share."""
_COARSEST = 0.32  # the same in the first pass, so that a large hidden part is found early
_OVERHUNG = 1 << 8  # added to a NEED: a line may pass under a prism, so a lower eye may see more
_PATIENCE = 8  # after so many searches, scattered eyes are tried before each
_POINT = 1e-6  # the radius of the body that stands for a point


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
def _survey(
    scene: Any, prisms: Any, bodies: Any, ends: Any, asked: Any, top: int, work: Any
) -> Any:
    """Judge the `top` patches on the stack, and give three areas: in all, hidden, and unsure.

    `ends` is the viewer's number among `bodies`, its first part, and the target. `asked` is the
    target's NEED, whether a share is wanted, the size of patch at which to stop, and whether that
    is the finest. With no share wanted, it stops at the first hidden point.
    """
    (viewer, a, b), (need, by_share, smallest, is_finest) = ends, asked
    corners, patches, eyes = bodies.plans.corners, work.patches, work.eyes
    total, hidden, unsure, turn, overhung = 0.0, 0.0, 0.0, 0, need & _OVERHUNG != 0
    while top:
        top -= 1
        start, end = (patches[top, 0], patches[top, 1]), (patches[top, 2], patches[top, 3])
        low, high = patches[top, 4], patches[top, 5]
        middle, arc, length = _outline(b, start, end)
        faces, spot = (
            _facing(corners, a, b, start, middle, end) if need & FACING else (True, middle)
        )
        if not faces:  # but from above, the rim of its top is in view all round
            if b.bottom < high < b.top or a.top <= b.top:
                continue
            low = high = b.top
        area, box = length * (high - low if high > low else 1.0), _boxed(arc, low, high)
        total += area
        if in_view(scene, prisms, corners, a, work, KEPT, box):
            continue
        mark, z = on_body(b, spot[X], spot[Y]), (low + high) / 2 if by_share else low
        point, by_height = _upright(mark, z, z), high - low > length
        seeing = in_view(scene, prisms, corners, a, work, KEPT, point)
        if not seeing:
            turn += 1
            if turn > _PATIENCE and not by_share:
                # The search stops at the first line, which may pass through a chink beside a wide
                # opening. Many patches are the sign of that, and then luck does better.
                place_eyes(corners, a, b, turn, overhung, eyes)
                outline_prisms(scene, prisms, a, work, TRIAL)
                lucky = in_view(scene, prisms, corners, a, work, TRIAL, box)
                if lucky:
                    found = eyes[TRIAL, :, trailing_zeros(np.int64(lucky))]
                    keep_eye(eyes, turn, found[X], found[Y], found[Z])
                    outline_prisms(scene, prisms, a, work, KEPT)
                    continue
            is_free, eye, _ = line_from(scene, prisms, bodies, viewer, point, work)
            if is_free:
                height = eye[Z] if overhung else a.top
                seeing = keep_eye(eyes, turn, eye[X] - a.x, eye[Y] - a.y, height)
                outline_prisms(scene, prisms, a, work, KEPT)
                if in_view(scene, prisms, corners, a, work, KEPT, box):
                    continue
        if seeing:
            if min(length, high - low) > smallest:  # halve it the way in which those eyes fail
                post, band = _upright(mark, low, high), _boxed(arc, z, z)
                by_height = not seeing & in_view(scene, prisms, corners, a, work, KEPT, post)
                if by_height and not seeing & in_view(scene, prisms, corners, a, work, KEPT, band):
                    by_height = high - low > length
        elif not by_share:
            return total, area, unsure
        elif not line_from(scene, prisms, bodies, viewer, box, work)[0]:
            hidden += area
            continue
        if max(length, high - low) <= smallest:
            unsure += area * (not is_finest)
            hidden += area * (is_finest and not seeing)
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
    a = whole_body(bodies, viewer)
    under, over = _overhang_and_ledge(scene, prisms, a, b)
    # Where nothing overhangs, a point that is seen has every point above it seen too.
    by_height = (under or over) if share else (under and need & EVERY_HEIGHT != 0)
    high = b.top if by_height else b.bottom
    place_eyes(bodies.plans.corners, a, b, 0, under, work.eyes)
    outline_prisms(scene, prisms, a, work, KEPT)
    whole = Body(b.kind, b.x, b.y, b.ux, b.uy, b.vx, b.vy, 0, 0, b.bottom, high)
    if in_view(scene, prisms, bodies.plans.corners, a, work, KEPT, whole):
        return False
    need = (need & ~FACING if share else need) | _OVERHUNG * under
    smallest = 8 * _COARSEST if share else _COARSEST if by_height else SMALLEST
    while True:
        asked = need, share > 0, smallest, smallest <= (SMALLEST_SHARE if share else SMALLEST)
        top = _quarters(work.patches, a, b, need, high)
        total, hidden, unsure = _survey(scene, prisms, bodies, (viewer, a, b), asked, top, work)
        wanted = share * total * (1 - _POINT)
        if hidden > wanted or hidden + unsure <= wanted:
            return bool(hidden > wanted)
        smallest = smallest / 2 if share else SMALLEST
