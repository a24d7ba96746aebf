r"""The shadows that prisms cast from one body, seen from above. A group is cast at once.

Four lines touch both a body and a prism. On each side of the prism, one bounds the *umbra*, which
no part of the body sees, and the other the *penumbra*, which some part does not:

                                  ..--''    the PENUMBRA's line on the LEFT
            .--.------------o--''--------   the UMBRA's line
           (body)    ..--'' |##\
            '--'--''        |###>           The *chord* joins the corners that the umbra's two
                -------------o##/---------  lines touch. The RIGHT has its two lines likewise.

A shadow is worked out once, and then a target is placed in it by a few products. That holds for
any convex body, so a hull or an oval costs no more than a round base.

Each line is found by wrapping: a corner that is outside it becomes its new pivot. Where the body
overlaps the prism some of the four do not exist, so each is checked afterwards. One that fails
gets an endless BLUR, and so proves nothing.

All places are measured from the body's centre. `shadows` is [group, field, lane], like cylinders.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, noinline
from arenalos._jit.vectors import if_above, larger, mul_add, size_of, sqrt, where, with_rows
from arenalos._table.sight.kernel.arrays import BOX, ELLIPSE, WIDTH, X, Y, lane_for
from arenalos._table.sight.kernel.convex import (
    Body,
    corner_at,
    corner_of,
    is_sunk,
    side_of,
    support,
)
from arenalos._table.sight.kernel.wide import (
    ALL_LANES,
    FAR,
    ONE,
    all_if,
    dot,
    load,
    rim_of,
    splat,
    store,
)

# The fields of a line: its normal, which points out of the shadow, and that normal's product with
# any point on it. Then its BLUR, which is how far it swings for an inch at its pivot, for each inch
# from the body. Last is a point on it.
OUT_X, OUT_Y, OUT, BLUR, AT_X, AT_Y = range(_LINE := 6)
UMBRA, PENUMBRA = 0, _LINE
"""Where each line of a side begins. The point of the first is the corner that it touches. That of
the second is where the two cross: the same corner, or a place just outside the prism."""
LEFT, RIGHT = 0, 2 * _LINE
"""Where the lines of each side begin."""
CHORD, FRONT = 4 * _LINE, 4 * _LINE + 3
"""Two lines with only their first three fields, and normals that point away from the body. The
chord is at infinity unless every line from the body to beyond it crosses it. The front touches the
prism, and is square to the middle of the penumbra: all the shadow lies past it."""
BEHIND, APART, SUNK, FIELDS = range(FRONT + 3, FRONT + 7)
"""How far past the front the body reaches. APART is 1 if all four lines exist, and without them the
front proves nothing. SUNK is 1 if a point of the body's base is inside the prism."""
_ROUNDING = 2e-4


@inline
def field_of(shadows: Any, prism: Any, field: int) -> Any:
    """One number of one prism's shadow."""
    group, lane = lane_for(prism)
    return with_rows(shadows, (FIELDS, WIDTH))[group, field, lane]


@helper
def lay_out(scene: Any, group: int, outlines: Any) -> int:
    """Write a group's corners to `outlines`, from the row of its first edge on, and count the rows.

    `outlines` is [row, X or Y, lane]. A prism with fewer corners than another repeats its last.
    """
    first, count = scene.first[WIDTH * group : WIDTH * (group + 1) + 1], 0
    for lane in range(len(first) - 1):
        count = max(count, int(first[lane + 1] - first[lane]))
    for lane in range(WIDTH):
        own = min(lane, len(first) - 2)
        for corner in range(count):
            edge = max(min(np.int64(first[own]) + corner, np.int64(first[own + 1]) - 1), 0)
            for axis in range(2):
                outlines[first[0] + corner, axis, lane] = scene.edges[edge, axis]
    return count


@inline
def _corners(outline: Any, row: int, body: Body) -> Any:
    """One corner of each prism, from the body's centre."""
    return load(outline, row, X) - body.x, load(outline, row, Y) - body.y


@inline
def _tangent(corners: Any, body: Body, x: Any, y: Any, leaves: float) -> Any:
    """The directions of the lines to some points that leave a body on its left (1) or right."""
    if body.kind == ELLIPSE:  # in its own axes it is the unit circle
        scale = 1 / (body.ux * body.vy - body.uy * body.vx)
        along = mul_add(x, body.vy * scale, y * (-body.vx * scale))
        across = mul_add(y, body.ux * scale, x * (-body.uy * scale))
        length = sqrt(larger(dot(along, across, along, across, -1), 0))
        east = mul_add(across, body.ux * leaves, along * (-body.vx * leaves))
        north = mul_add(across, body.uy * leaves, along * (-body.vy * leaves))
        return mul_add(x, length, east), mul_add(y, length, north)
    east = north = splat(0)
    for index in range(4 if body.kind == BOX else body.stop - body.first - 1):
        corner = corner_at(corners, body, index)
        to_x, to_y = x - (corner[X] - body.x), y - (corner[Y] - body.y)
        beats = (north * to_x - east * to_y) * leaves if index else splat(1)
        east, north = if_above(beats, 0, to_x, east), if_above(beats, 0, to_y, north)
    return east, north


@inline
def _wrapped(line: Any, other: Any, side: float) -> Any:
    """Of two lines, each a pivot and a direction, the one that is more to the left (1) or right."""
    x, y, east, north = line
    outside = (east * (other[Y] - y) - north * (other[X] - x)) * side
    return (
        if_above(outside, 0, other[X], x),
        if_above(outside, 0, other[Y], y),
        if_above(outside, 0, other[2], east),
        if_above(outside, 0, other[3], north),
    )


@inline
def _farthest_corner(outline: Any, body: Body, east: Any, north: Any) -> Any:
    """The greatest product of a direction with any corner, in each lane."""
    most = splat(-FAR)
    for corner in range(len(outline)):
        x, y = _corners(outline, corner, body)
        most = larger(mul_add(east, x, north * y), most)
    return most


@inline
def _write_line(
    line: Any, sides: Any, corners: Any, body: Body, outline: Any, shadows: Any, group: int
) -> Any:
    """Store a line, and give the lanes in which it is a true tangent.

    `sides` are those on which it passes the prism and leaves the body: 1 for left, or -1.
    """
    (x, y, east, north), (side, leaves) = line, sides
    scale = side / sqrt(east * east + north * north)
    out_x, out_y = 0 - north * scale, east * scale
    out = out_x * x + out_y * y
    from_x, from_y = rim_of(corners, body, out_x * (side * leaves), out_y * (side * leaves))
    length = ((x - from_x) * out_y - (y - from_y) * out_x) * side
    true = (size_of(from_x * out_x + from_y * out_y - out) < _ROUNDING) & (length > _ROUNDING)
    true &= _farthest_corner(outline, body, out_x, out_y) - out < _ROUNDING
    first = (LEFT if side > 0 else RIGHT) + (UMBRA if side == leaves else PENUMBRA)
    store(shadows, group, first + OUT_X, where(true, out_x, 0))
    store(shadows, group, first + OUT_Y, where(true, out_y, 0))
    store(shadows, group, first + OUT, where(true, out, 0))
    store(shadows, group, first + BLUR, where(true, 1 / length, FAR))
    store(shadows, group, first + AT_X, x)
    store(shadows, group, first + AT_Y, y)
    return true


@inline
def _pair(shadows: Any, group: Any, field: int) -> Any:
    """Two fields in a row, as an x and a y."""
    return load(shadows, group, field), load(shadows, group, field + 1)


@inline
def _cross_lines(shadows: Any, group: Any, side: int) -> None:
    """Move the point of a side's PENUMBRA line to where it crosses the UMBRA line."""
    (x, y), (to_x, to_y) = (
        _pair(shadows, group, side + UMBRA + AT_X),
        _pair(shadows, group, side + PENUMBRA + AT_X),
    )
    own, other = _pair(shadows, group, side + UMBRA), _pair(shadows, group, side + PENUMBRA)
    apart = (to_x - x) * other[X] + (to_y - y) * other[Y]
    step = if_above(apart, 0, apart / (own[Y] * other[X] - own[X] * other[Y]), 0)
    store(shadows, group, side + PENUMBRA + AT_X, x + step * own[Y])
    store(shadows, group, side + PENUMBRA + AT_Y, y - step * own[X])


@inline
def _unit(east: Any, north: Any) -> Any:
    """Some directions, each at a length of 1. One with no length keeps none."""
    scale = 1 / sqrt(larger(east * east + north * north, 1e-12))
    return east * scale, north * scale


@inline
def _ends_inside(scene: Any, shadows: Any, prism: int, corners: Any, body: Body) -> bool:
    """Whether all of a body that is past a prism's chord is inside the prism, like a toe in a wood.

    It is so if the body is inside each edge that reaches past the chord, and one does.
    """
    east, north = field_of(shadows, prism, CHORD + OUT_X), field_of(shadows, prism, CHORD + OUT_Y)
    chord = field_of(shadows, prism, CHORD + OUT) + east * body.x + north * body.y + _ROUNDING
    first, stop, is_deep = np.int64(scene.first[prism]), np.int64(scene.first[prism + 1]), False
    for edge in range(first, stop):
        (x, y), end = (
            corner_of(scene, edge),
            corner_of(scene, edge + 1 if edge + 1 < stop else first),
        )
        if max(east * x + north * y, east * end[X] + north * end[Y]) > chord:
            out_x, out_y, offset = side_of(scene, edge)
            if support(corners, body, out_x, out_y) > offset - _ROUNDING:
                return False
            is_deep = True
    return is_deep


@noinline
def cast(scene: Any, group: Any, corners: Any, body: Body, shadows: Any, outline: Any) -> None:
    """Write the shadows of a group of prisms. `outline` is its rows from `lay_out`."""
    shadows, outline = with_rows(shadows, (FIELDS, WIDTH)), with_rows(outline, (2, WIDTH))
    apart = ALL_LANES
    for turn in range(2):
        leaves = 2.0 * turn - 1
        leftmost = rightmost = splat(0), splat(0), splat(0), splat(0)
        for corner in range(len(outline)):
            x, y = _corners(outline, corner, body)
            east, north = _tangent(corners, body, x, y, leaves)
            line = x, y, east, north
            leftmost = _wrapped(leftmost, line, 1.0) if corner else line
            rightmost = _wrapped(rightmost, line, -1.0) if corner else line
        apart &= _write_line(leftmost, (1.0, leaves), corners, body, outline, shadows, group)
        apart &= _write_line(rightmost, (-1.0, leaves), corners, body, outline, shadows, group)

    (x, y), (to_x, to_y) = _pair(shadows, group, LEFT + AT_X), _pair(shadows, group, RIGHT + AT_X)
    east, north = _unit(y - to_y, to_x - x)
    out, (from_x, from_y) = east * x + north * y, rim_of(corners, body, east, north)
    is_before = from_x * east + from_y * north - out < -_ROUNDING
    store(shadows, group, CHORD + OUT_X, east)
    store(shadows, group, CHORD + OUT_Y, north)
    store(shadows, group, CHORD + OUT, out)
    store(shadows, group, SUNK, splat(0))
    for lane in range(min(WIDTH, len(scene.owner) - WIDTH * group) if apart != ALL_LANES else 0):
        bit, prism = ONE << np.uint64(lane), WIDTH * group + lane
        if not apart & bit:
            shadows[group, SUNK, lane] = is_sunk(scene, prism, corners, body)
            is_before |= bit & all_if(_ends_inside(scene, shadows, prism, corners, body))
    store(shadows, group, CHORD + OUT, where(is_before, out, FAR))

    left, right = _pair(shadows, group, LEFT + PENUMBRA), _pair(shadows, group, RIGHT + PENUMBRA)
    east, north = _unit(left[Y] - right[Y], right[X] - left[X])
    front = 0 - _farthest_corner(outline, body, 0 - east, 0 - north)
    from_x, from_y = rim_of(corners, body, east, north)
    store(shadows, group, FRONT + OUT_X, east)
    store(shadows, group, FRONT + OUT_Y, north)
    store(shadows, group, FRONT + OUT, where(apart, front, -FAR))
    store(shadows, group, BEHIND, where(apart, from_x * east + from_y * north - front, 2 * FAR))
    store(shadows, group, APART, where(apart, splat(1), 0))
    _cross_lines(shadows, group, LEFT)
    _cross_lines(shadows, group, RIGHT)
