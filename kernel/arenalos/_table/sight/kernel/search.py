"""The search for a free line between two bodies, by branch and bound over all lines.

Seen from above, in a *frame* whose x axis points from one body towards the other, a line is
y = offset + slope * x. So it is a point (offset, slope), and the lines that pass on one side of a
corner are a half-plane of such points. A *bundle* is a convex polygon of them.

    1. Start with the bundle of the lines that may meet both bodies.
    2. Take a bundle's middle line. `upright` decides exactly whether any line in its upright plane
       is free. If one is, that is the answer. If not, it names the prisms that close the plane.
    3. Split off the lines that pass beside any of those prisms, as bundles to come back to.
    4. The rest all cross the same prisms. Give `upright` the least that each of them meets of the
       prisms, and the most of the bodies. If that plane is closed too, so are they all.
    5. Otherwise halve the bundle, unless its lines are all within FINEST of each other.

No line is invented, as the one found is tested against every prism. One is lost only if it clears
the prisms by less than FINEST in step 5, or by less than HEADROOM in step 4. A prism as tall
as both bodies is dealt with in step 3, with no halving. Nothing here uses vectors, so pictures run
it as plain Python.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._jit.forward import helper, inline, kernel, noinline
from arenalos._table.sight.kernel.arrays import COUNT, ELLIPSE, FIRST, X, Y
from arenalos._table.sight.kernel.convex import (
    Body,
    body_at,
    chord,
    circle_of,
    comes_first,
    corner_of,
    heights_of,
    side_of,
    support,
)
from arenalos._table.sight.kernel.upright import ENTER, HIGH, LEAVE, LOW, USED, free_line

FINEST, HEADROOM = 0.002, 0.002
# The further columns of `crossed`: the PRISM, and its corners farthest LEFT and RIGHT of the line.
PRISM, LEFT, RIGHT = USED + 1, USED + 2, USED + 3
INTERCEPT, SLOPE = range(2)  # a corner of a bundle
_BUNDLES, _CORNERS = 192, 32  # each split about halves a bundle, so far fewer are ever waiting
_HAIR = 1e-9
_NO_SIDE = 0.0, 0.0, 0.0
NO_LINE = False, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)


class Workspace(NamedTuple):
    """The arrays that a search writes.

    Attributes:
        bundles: [bundle, corner, INTERCEPT or SLOPE]: a stack. The last is a spare.
        sizes: How many corners each has.
        crossed: A row for each prism that one line crosses, as in `upright`.
        patches, eyes: The stack of `hidden.py`, and its points of view.
    """

    bundles: NDArray[np.float64]
    sizes: NDArray[np.int64]
    crossed: NDArray[np.float64]
    patches: NDArray[np.float64]
    eyes: NDArray[np.float64]


@kernel
def new_workspace(prisms: int) -> Workspace:
    """A workspace for searches among up to so many prisms."""
    bundles, sizes = np.empty((_BUNDLES + 1, _CORNERS, 2)), np.empty(_BUNDLES, np.int64)
    return Workspace(
        bundles, sizes, np.empty((prisms, RIGHT + 1)), np.empty((64, 6)), np.empty((5, 3))
    )


@inline
def _line(frame: Any, offset: float, slope: float) -> Any:
    """A line of a frame, on the table. Its stations are the frame's x."""
    x, y, east, north = frame
    return x - north * offset, y + east * offset, east - north * slope, north + east * slope


@inline
def in_frame(frame: Any, point: Any) -> Any:
    """A point of the table as the frame's x and y."""
    x, y = point[X] - frame[X], point[Y] - frame[Y]
    return frame[2] * x + frame[3] * y, frame[2] * y - frame[3] * x


@inline
def _add(work: Any, bundle: int, offset: float, slope: float) -> None:
    """Give a bundle one more corner."""
    size = min(work.sizes[bundle], _CORNERS - 1)
    work.bundles[bundle, size, INTERCEPT], work.bundles[bundle, size, SLOPE] = offset, slope
    work.sizes[bundle] = size + 1


@noinline
def _split(work: Any, top: int, by_offset: float, by_slope: float, constant: float) -> int:
    """Split the `top` bundle by the sign of a linear function, and give the new top.

    That is the positive part, which may be empty. The negative part, if any, lies under it.
    """
    bundles, size, least, most = work.bundles, work.sizes[top], np.inf, -np.inf
    for corner in range(size):
        offset, slope = bundles[top, corner, INTERCEPT], bundles[top, corner, SLOPE]
        bundles[_BUNDLES, corner, INTERCEPT], bundles[_BUNDLES, corner, SLOPE] = offset, slope
        value = by_offset * offset + by_slope * slope + constant
        least, most = min(least, value), max(most, value)
    if least > -_HAIR or top + 1 == _BUNDLES:
        return top
    work.sizes[top + 1] = 0
    if most > _HAIR:
        work.sizes[top] = 0
        last = bundles[_BUNDLES, size - 1, INTERCEPT], bundles[_BUNDLES, size - 1, SLOPE]
        before = by_offset * last[INTERCEPT] + by_slope * last[SLOPE] + constant
        for corner in range(size):
            offset, slope = bundles[_BUNDLES, corner, INTERCEPT], bundles[_BUNDLES, corner, SLOPE]
            value = by_offset * offset + by_slope * slope + constant
            if (value > 0) != (before > 0):
                share = value / (value - before)
                cut = offset + share * (last[0] - offset), slope + share * (last[1] - slope)
                _add(work, top, cut[INTERCEPT], cut[SLOPE])
                _add(work, top + 1, cut[INTERCEPT], cut[SLOPE])
            _add(work, top + int(value > 0), offset, slope)
            last, before = (offset, slope), value
    return top + 1


@inline
def _spread(work: Any, bundle: int, by_offset: float, by_slope: float) -> Any:
    """The least and the greatest value that a linear function takes in a bundle."""
    least, most = np.inf, -np.inf
    for corner in range(work.sizes[bundle]):
        value = by_offset * work.bundles[bundle, corner, INTERCEPT]
        value += by_slope * work.bundles[bundle, corner, SLOPE]
        least, most = min(least, value), max(most, value)
    return least, most


@inline
def _limit(corners: Any, body: Body, frame: Any, slope: float, side: float) -> Any:
    """`side` times the offset of the line with a slope that touches a body on its left or right."""
    _, _, east, north = _line(frame, 0.0, slope)
    east, north = -north * side, east * side
    return support(corners, body, east, north) - east * frame[X] - north * frame[Y]


@noinline
def _confine(work: Any, bundle: int, corners: Any, body: Body, frame: Any) -> None:
    """Drop lines that miss a body from the top bundle. The fewer its slopes, the fewer are left.

    `_limit` is convex in the slope, so its chord between the bundle's extreme slopes bounds it.
    """
    least, most = _spread(work, bundle, 0.0, 1.0)
    for turn in range(2 if most > least else 0):
        side = 2.0 * turn - 1
        first = _limit(corners, body, frame, least, side)
        rate = (_limit(corners, body, frame, most, side) - first) / (most - least)
        if _split(work, bundle, side, -rate, rate * least - first) == bundle:
            work.sizes[bundle] = 0


@inline
def _cross(scene: Any, prism: Any, frame: Any, offset: float, slope: float) -> Any:
    """The stations at which a line enters and leaves a prism, how deep in it the line is, and the
    prism's corners that are farthest to the left and to the right. A miss has no depth."""
    first: Any = np.int64(scene.first[prism])
    stop = np.int64(scene.first[prism + 1])
    enter, leave, most, least, left, right = 0.0, 0.0, -np.inf, np.inf, first, first
    last, y = in_frame(frame, corner_of(scene, stop - 1))
    before = y - offset - slope * last
    for edge in range(first, stop):
        x, y = in_frame(frame, corner_of(scene, edge))
        aside = y - offset - slope * x
        left, right = edge if aside > most else left, edge if aside < least else right
        most, least = max(most, aside), min(least, aside)
        if (aside > 0) != (before > 0):
            station = x + (last - x) * aside / (aside - before)
            enter, leave = (enter, station) if aside > 0 else (station, leave)
        last, before = x, aside
    return enter, leave, min(most, -least), left, right


@inline
def _gather(scene: Any, prisms: Any, frame: Any, middle: Any, a: Any, b: Any, crossed: Any) -> Any:
    """List the prisms that the `middle` line crosses, where the bodies are the rectangles given.

    Returns their count, and whether the list is just one prism that closes the plane by its height.
    """
    count, wall, deepest = 0, -1, 0.0
    low, high = min(a[LOW], b[LOW]), max(a[HIGH], b[HIGH])
    for prism in prisms:
        circle = circle_of(scene, prism)
        x, y = in_frame(frame, circle)
        if (y - middle[0] - middle[1] * x) ** 2 > circle[2] ** 2 * (1 + middle[1] ** 2):
            continue
        enter, leave, depth, left, right = _cross(scene, prism, frame, middle[0], middle[1])
        if depth > 0:
            bottom, top = heights_of(scene, prism)
            crossed[count, ENTER], crossed[count, LEAVE], crossed[count, USED] = enter, leave, 0
            crossed[count, LOW], crossed[count, HIGH], crossed[count, PRISM] = bottom, top, prism
            crossed[count, LEFT], crossed[count, RIGHT] = left, right
            between = a[LEAVE] < min(leave, b[ENTER]) and enter < b[ENTER]
            if between and bottom <= low and top >= high and depth > deepest:
                wall, deepest = count, depth
            count += bottom < top
    if wall >= 0:
        crossed[wall, USED] = 1
    kept = 0
    for row in range(count if wall >= 0 else 0):
        kept = _keep(crossed, row, kept)
    return (kept, True) if wall >= 0 else (count, False)


@helper
def _keep(crossed: Any, row: int, kept: int) -> int:
    """If a row was USED, move it to the end of the `kept` ones. Gives their new count."""
    if not crossed[row, USED]:
        return kept
    for column in range(crossed.shape[1]):
        crossed[kept, column] = crossed[row, column]
    return kept + 1


@helper
def _stations(work: Any, bundle: int, frame: Any, east: float, north: float, offset: float) -> Any:
    """Where a bundle's lines cross the edge of a half-plane, given as `side_of` gives one.

    Returns the first and the last station of those that enter it, and of those that leave it. A
    station is a ratio of linear functions, so these are found at the bundle's corners.
    """
    first_in = first_out = np.inf
    last_in = last_out = -np.inf
    ahead, aside = frame[2] * east + frame[3] * north, frame[2] * north - frame[3] * east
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


@helper
def _least_of_prism(scene: Any, work: Any, bundle: int, frame: Any, row: int) -> None:
    """Make a row of `crossed` the latest entry and the earliest exit of any line of a bundle.

    Every line crosses the chord from the prism's LEFT corner to its RIGHT one, which bounds both.
    The prism's sides do better, unless one of them is parallel to some line.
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
        enter, leave = max(enter, last_in), min(leave, first_out)
        parallel |= first_in <= last_in and first_out <= last_out
    if enter <= leave or not parallel:
        last, first = min(last, enter), max(first, leave)
    crossed[row, ENTER], crossed[row, LEAVE] = last, first
    crossed[row, LOW] -= HEADROOM
    crossed[row, HIGH] += HEADROOM


@inline
def _span(corners: Any, body: Body, frame: Any) -> Any:
    """The least and the greatest x of a body in a frame."""
    x, y, east, north = frame
    start = east * x + north * y
    return -support(corners, body, -east, -north) - start, support(
        corners, body, east, north
    ) - start


@helper
def _most_of_body(work: Any, bundle: int, frame: Any, corners: Any, body: Body, met: Any) -> Any:
    """A rectangle that holds a body for every line of a bundle, by the tangents of one `chord`.

    Also gives those two tangents as half-planes, each with no normal if some line runs the wrong
    way across it.
    """
    enter, leave = _span(corners, body, frame)
    (x0, y0), (x1, y1) = met[2], met[3]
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
        x, y, way_x, way_y = _line(frame, own[INTERCEPT], own[SLOPE])
        station = (tangent[2] - tangent[X] * x - tangent[Y] * y) / (
            tangent[X] * way_x + tangent[Y] * way_y
        )
        most = max(most, (x + station * way_x) * east + (y + station * way_y) * north)
    return most


@helper
def _is_too_high(
    scene: Any, corners: Any, work: Any, bundle: int, frame: Any, row: int, a: Any, b: Any
) -> bool:
    """Whether no line of a bundle can pass over a prism. Each body comes with its `_most_of_body`.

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
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        east, north, offset = side_of(scene, edge)
        first_in, last_in, first_out, last_out = _stations(work, bundle, frame, east, north, offset)
        if first_in <= last_in if rises else first_out <= last_out:
            out_a, out_b = support(corners, one, east, north), support(corners, other, east, north)
            if out_a + share * (out_b - out_a) > offset:
                out_a = min(out_a, _farthest_out(work, bundle, frame, start, east, north))
                out_b = min(out_b, _farthest_out(work, bundle, frame, end, east, north))
            if out_a + share * (out_b - out_a) > offset:
                return False
    return True


@inline
def _is_between(scene: Any, corners: Any, a: Body, b: Body, frame: Any, work: Any, top: int) -> Any:
    """Whether the first prism of `crossed` is between the bodies, for all the top bundle."""
    least, most = _spread(work, top, 0.0, 1.0)
    (_, _, x0, y0), (_, _, x1, y1) = _line(frame, 0.0, least), _line(frame, 0.0, most)
    prism = np.uint32(work.crossed[0, PRISM])
    after_a = comes_first(scene, prism, corners, a, (x0, y0, x1, y1))
    return after_a and comes_first(scene, prism, corners, b, (-x0, -y0, -x1, -y1))


@inline
def _search(scene: Any, prisms: Any, corners: Any, a: Body, b: Body, frame: Any, work: Any) -> Any:
    """Steps 2 to 5, from the one bundle in `work`. Gives what `find_line` does."""
    (start, _), (_, end) = _span(corners, a, frame), _span(corners, b, frame)
    top, crossed = 0, work.crossed
    while top >= 0:
        size, offset, slope = work.sizes[top], 0.0, 0.0
        if not size:
            top -= 1
            continue
        for corner in range(size):
            offset += work.bundles[top, corner, INTERCEPT]
            slope += work.bundles[top, corner, SLOPE]
        offset, slope = offset / size, slope / size
        line = x, y, east, north = _line(frame, offset, slope)
        in_a, in_b = chord(corners, a, line), chord(corners, b, line)
        if in_a[0] > in_a[1] or in_b[0] > in_b[1]:
            least, most = _spread(work, top, 0.0, 1.0)
            if (most - least) * abs(end - start) < FINEST or top + 3 > _BUNDLES:
                top -= 1
                continue
            # Each half is confined while it is the top, so the upper is set aside meanwhile.
            upper = _split(work, top, 0.0, 1.0, -slope)
            work.sizes[upper + 1] = 0
            for corner in range(work.sizes[upper]):
                own = work.bundles[upper, corner]
                _add(work, upper + 1, own[INTERCEPT], own[SLOPE])
            for half in range(2):
                _confine(work, top + 2 * half, corners, a, frame)
                _confine(work, top + 2 * half, corners, b, frame)
            work.sizes[top + 1], top = 0, top + 2
            continue

        here, there = (in_a[0], in_a[1], a.bottom, a.top), (in_b[0], in_b[1], b.bottom, b.top)
        count, walled = _gather(scene, prisms, frame, (offset, slope), here, there, crossed)
        if not walled:
            found, (out, from_z), (into, to_z) = free_line(crossed, count, here, there)
            if found:
                eye = x + out * east, y + out * north, from_z
                return True, eye, (x + into * east, y + into * north, to_z)
            kept = 0
            for row in range(count):
                kept = _keep(crossed, row, kept)
            count = kept
        for row in range(count):
            along, across = in_frame(frame, corner_of(scene, int(crossed[row, LEFT])))
            top = _split(work, top, -1.0, -along, across)
            along, across = in_frame(frame, corner_of(scene, int(crossed[row, RIGHT])))
            top = _split(work, top, 1.0, along, -across)
        if not work.sizes[top]:  # the bundle only grazes a prism: it is a sliver
            work.sizes[top - 1] = 0
            continue
        if walled and _is_between(scene, corners, a, b, frame, work, top):
            top -= 1
            continue

        near, far = _spread(work, top, 1.0, start), _spread(work, top, 1.0, end)
        station, (least, most) = (
            (start, near) if near[1] - near[0] > far[1] - far[0] else (end, far)
        )
        most_a = _most_of_body(work, top, frame, corners, a, in_a)
        most_b = _most_of_body(work, top, frame, corners, b, in_b)
        for row in range(count):
            _least_of_prism(scene, work, top, frame, row)
            if _is_too_high(scene, corners, work, top, frame, row, (a, most_a), (b, most_b)):
                crossed[row, HIGH] = max(a.top, b.top) + HEADROOM
        closed = not free_line(crossed, count, most_a[0], most_b[0])[0]
        if closed or most - least < FINEST or top + 2 > _BUNDLES:
            top -= 1
        else:
            top = _split(work, top, 1.0, station, -(least + most) / 2)
    return NO_LINE


@helper
def _is_roofed(scene: Any, prisms: Any, corners: Any, lower: Body, upper: Body) -> bool:
    """Whether every line from one body up to another passes through one level inside a prism.

    At any share of its way, a line is in the same mixture of the two bodies. It crosses the level
    between two shares, so it is enough that both those mixtures lie within the prism's sides.
    """
    for prism in prisms:
        bottom, top = heights_of(scene, prism)
        inside = top > lower.top and bottom < upper.bottom
        level = (max(bottom, lower.top) + min(top, upper.bottom)) / 2
        first = (level - lower.top) / (upper.top - lower.top)
        last = (level - lower.bottom) / (upper.bottom - lower.bottom)
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            if inside:
                east, north, offset = side_of(scene, edge)
                below = support(corners, lower, east, north)
                gain = support(corners, upper, east, north) - below
                inside = below + max(first * gain, last * gain) < offset
        if inside and bottom < top:
            return True
    return False


@helper
def _is_buried(scene: Any, prisms: Any, point: Body) -> bool:
    """Whether a body that is a point lies inside a prism."""
    for prism in prisms:
        bottom, top = heights_of(scene, prism)
        inside = bottom < point.top < top
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            east, north, offset = side_of(scene, edge)
            inside &= east * point.x + north * point.y < offset
        if inside:
            return True
    return False


@noinline
def find_line(scene: Any, prisms: Any, corners: Any, a: Body, b: Body, work: Any) -> Any:
    """Whether a line joins two convex bodies past `prisms`, and the (x, y, z) of its ends.

    Between bodies that are close, lines can run in any direction. Those are searched in four
    frames, a quarter turn apart, so that no slope is steeper than 1.
    """
    if b.bottom == b.top and b.kind == ELLIPSE and _is_buried(scene, prisms, b):
        return NO_LINE
    lower, upper = (a, b) if a.top < b.top else (b, a)
    if lower.top < upper.bottom and _is_roofed(scene, prisms, corners, lower, upper):
        return NO_LINE
    east, north = b.x - a.x, b.y - a.y
    length = np.sqrt(east * east + north * north)
    east, north = (east / length, north / length) if length > _HAIR else (1.0, 0.0)
    ahead, aside = (a.x, a.y, east, north), (a.x, a.y, -north, east)
    gap = _span(corners, b, ahead)[0] - _span(corners, a, ahead)[1]
    mine, theirs = _span(corners, a, aside), _span(corners, b, aside)
    width = max(mine[1] - theirs[0], theirs[1] - mine[0])
    for _ in range(1 if gap > width else 4):
        frame, work.sizes[0] = (a.x, a.y, east, north), 0
        for corner in range(4):  # the lines that may meet `b`, which is the smaller if a point
            slope = (width / gap if gap > width else 1.0) * (1 - (corner & 2))
            side = 1.0 - ((corner + 1) & 2)
            _add(work, 0, side * _limit(corners, b, frame, slope, side), slope)
        _confine(work, 0, corners, a, frame)
        found = _search(scene, prisms, corners, a, b, frame, work)
        if found[0]:
            return found
        east, north = -north, east
    return NO_LINE


@helper
def line_from(scene: Any, prisms: Any, bodies: Any, a: Any, b: Body, work: Any) -> Any:
    """`find_line` from any part of body `a`. Of several parts, the first holds all the others."""
    first, count = np.int64(bodies.forms[a, FIRST]), np.int64(bodies.forms[a, COUNT])
    for part in range(count):
        here = body_at(bodies, a, first + part)
        found = find_line(scene, prisms, bodies.plans.corners, here, b, work)
        if count == 1 or found[0] == (part > 0):
            return found
    return NO_LINE


@helper
def line_between(
    scene: Any, prisms: Any, rows: Any, a: Any, columns: Any, b: Any, work: Any
) -> Any:
    """`line_from` body `a` to any part of body `b`."""
    first, count = np.int64(columns.forms[b, FIRST]), np.int64(columns.forms[b, COUNT])
    for part in range(count):
        found = line_from(scene, prisms, rows, a, body_at(columns, b, first + part), work)
        if count == 1 or found[0] == (part > 0):
            return found
    return NO_LINE
