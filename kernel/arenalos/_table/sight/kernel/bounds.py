"""The least that every line of a bundle meets of a prism, and the most that any does of a body.

Both are rectangles in an upright plane, as `upright.py` takes them.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline
from arenalos._table.sight.kernel.arrays import X, Y
from arenalos._table.sight.kernel.bundles import (
    INTERCEPT,
    LEFT,
    PRISM,
    RIGHT,
    SLOPE,
    direction_in_frame,
    in_frame,
    line_of,
    spread,
)
from arenalos._table.sight.kernel.convex import (
    Body,
    corner_of,
    side_of,
    support,
)
from arenalos._table.sight.kernel.upright import ENTER, HAIR, HIGH, LEAVE, LOW

HEADROOM = 0.002
"""A prism is taken to be this much taller and lower, so that a line which grazes it is given up."""
_NO_SIDE = 0.0, 0.0, 0.0


@helper
def _stations(work: Any, bundle: int, frame: Any, east: float, north: float, offset: float) -> Any:
    """Where a bundle's lines cross the edge of a half-plane, given as `side_of` gives one.

    Returns the first and the last station of those that enter it, and of those that leave it. A
    station is a ratio of linear functions, so these are found at the bundle's corners.
    """
    first_in = first_out = np.inf
    last_in = last_out = -np.inf
    ahead, aside = direction_in_frame(frame, east, north)
    offset -= east * frame[X] + north * frame[Y]
    for corner in range(work.sizes[bundle]):
        rate = ahead + aside * work.bundles[bundle, corner, SLOPE]
        inside = offset - aside * work.bundles[bundle, corner, INTERCEPT]
        station = inside / (rate if rate else 1e-300)
        if rate < 0:
            first_in, last_in = min(first_in, station), max(last_in, station)
        else:
            first_out, last_out = min(first_out, station), max(last_out, station)
    return first_in, last_in, first_out, last_out


@inline
def _is_sheathed(
    work: Any, bundle: int, frame: Any, row: int, side: Any, body: Any, tangent: Any
) -> Any:
    """Whether a prism spans a body's heights, and a bundle meets its tangent inside a side."""
    if work.crossed[row, LOW] > body[LOW] or work.crossed[row, HIGH] < body[HIGH]:
        return False
    return _farthest_out(work, bundle, frame, tangent, side[X], side[Y]) < side[2]


@helper
def least_of_prism(
    scene: Any, work: Any, bundle: int, frame: Any, row: int, a: Any, b: Any
) -> None:
    """Make a row of `crossed` the latest entry and the earliest exit of any line of a bundle.

    Every line crosses the chord from the prism's LEFT corner to its RIGHT one, which bounds both.
    The prism's sides do better, unless one of them is parallel to some line.

    `a` and `b` are the `most_of_body` of each. A side may be flush with a body, as a container's is
    with the ruin that it stands on. Halving would then take a million bundles to show that the side
    comes first on every line, so that is tested for.
    """
    crossed = work.crossed
    x, y = corner_of(scene, int(crossed[row, LEFT]))
    to_x, to_y = corner_of(scene, int(crossed[row, RIGHT]))
    east, north = y - to_y, to_x - x
    first_in, last_in, first, last = _stations(
        work, bundle, frame, east, north, east * x + north * y
    )
    if first_in <= last_in:
        one, other = in_frame(frame, (x, y))[X], in_frame(frame, (to_x, to_y))[X]
        first, last = min(one, other), max(one, other)
    enter, leave, parallel, prism = -np.inf, np.inf, False, int(crossed[row, PRISM])
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        east, north, offset = side_of(scene, edge)
        first_in, last_in, first_out, last_out = _stations(work, bundle, frame, east, north, offset)
        parallel |= first_in <= last_in and first_out <= last_out
        side = east, north, offset
        if last_in > b[0][ENTER] and _is_sheathed(work, bundle, frame, row, side, b[0], b[1][0]):
            last_in = b[0][ENTER] - HAIR
        if first_out < a[0][LEAVE] and _is_sheathed(work, bundle, frame, row, side, a[0], a[1][1]):
            first_out = a[0][LEAVE] + HAIR
        enter, leave = max(enter, last_in), min(leave, first_out)
    if enter <= leave or not parallel:
        last, first = min(last, enter), max(first, leave)
    crossed[row, ENTER], crossed[row, LEAVE] = last, first
    crossed[row, LOW] -= HEADROOM
    crossed[row, HIGH] += HEADROOM


@inline
def span(corners: Any, body: Body, frame: Any) -> Any:
    """The least and the greatest x of a body in a frame."""
    x, y, east, north = frame
    start = east * x + north * y
    return -support(corners, body, -east, -north) - start, support(
        corners, body, east, north
    ) - start


@helper
def most_of_body(
    work: Any, bundle: int, frame: Any, corners: Any, body: Body, met: Any, whole: Any
) -> Any:
    """A rectangle that holds a body for every line of a bundle, by the tangents of one `chord`.

    It lies within the body's `whole` span. Also gives those two tangents as half-planes, each with
    no normal if some line runs the wrong way across it.
    """
    (enter, leave), (x0, y0), (x1, y1) = whole, met[2], met[3]
    behind, ahead = (
        (x0, y0, support(corners, body, x0, y0)),
        (x1, y1, support(corners, body, x1, y1)),
    )
    first, _, first_out, last_out = _stations(work, bundle, frame, x0, y0, behind[2])
    first_in, last_in, _, last = _stations(work, bundle, frame, x1, y1, ahead[2])
    enter, behind = (max(enter, first), behind) if first_out > last_out else (enter, _NO_SIDE)
    leave, ahead = (min(leave, last), ahead) if first_in > last_in else (leave, _NO_SIDE)
    return (enter, leave, body.bottom, body.top), (behind, ahead)


@helper
def _farthest_out(
    work: Any, bundle: int, frame: Any, tangent: Any, east: float, north: float
) -> Any:
    """How far in a direction any line of a bundle is, where it crosses a tangent."""
    if tangent == _NO_SIDE:
        return np.inf
    most = -np.inf
    for corner in range(work.sizes[bundle]):
        own = work.bundles[bundle, corner]
        x, y, way_x, way_y = line_of(frame, own[INTERCEPT], own[SLOPE])
        station = (tangent[2] - tangent[X] * x - tangent[Y] * y) / (
            tangent[X] * way_x + tangent[Y] * way_y
        )
        most = max(most, (x + station * way_x) * east + (y + station * way_y) * north)
    return most


@helper
def is_too_high(
    scene: Any, corners: Any, work: Any, bundle: int, frame: Any, row: int, a: Any, b: Any
) -> bool:
    """Whether no line of a bundle can pass over a prism. Each body comes with its `most_of_body`.

    The rectangles take the worst station of each body and of the prism, though no one line has all
    three, so along a wall that only just hides a model they need very many halvings. This does not.
    The highest line in each plane reaches the prism's height at one share of its way, and it is
    enough that it is then inside the sides by which it enters, if it rises, or leaves, if it falls.
    """
    (one, (here, tangents_a)), (other, (there, tangents_b)) = a, b
    rises, prism = there[HIGH] > here[HIGH], int(work.crossed[row, PRISM])
    share = (work.crossed[row, HIGH] - here[HIGH]) / (there[HIGH] - here[HIGH])
    start, end = (tangents_a[0], tangents_b[0]) if rises else (tangents_a[1], tangents_b[1])
    if not (0 < share < 1 and here[LEAVE] < there[ENTER]):
        return False
    slopes = spread(work, bundle, 0.0, 1.0)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        east, north, offset = side_of(scene, edge)
        ahead, aside = direction_in_frame(frame, east, north)
        rates = ahead + aside * slopes[0], ahead + aside * slopes[1]
        if min(rates[0], rates[1]) < 0 if rises else max(rates[0], rates[1]) >= 0:
            out_a, out_b = support(corners, one, east, north), support(corners, other, east, north)
            if out_a + share * (out_b - out_a) > offset:
                out_a = min(out_a, _farthest_out(work, bundle, frame, start, east, north))
                out_b = min(out_b, _farthest_out(work, bundle, frame, end, east, north))
            if out_a + share * (out_b - out_a) > offset:
                return False
    return True
