"""The search for a free line between two bodies, by branch and bound over all lines.

It works on *bundles* of lines, seen from above: see `bundles.py`.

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

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, noinline
from arenalos._table.sight.kernel.arrays import COUNT, ELLIPSE, FIRST
from arenalos._table.sight.kernel.bounds import (
    HEADROOM,
    is_too_high,
    least_of_prism,
    most_of_body,
    span,
)
from arenalos._table.sight.kernel.bundles import (
    INTERCEPT,
    LEFT,
    MOST_BUNDLES,
    PRISM,
    RIGHT,
    SLOPE,
    add_corner,
    confine,
    in_frame,
    limit,
    line_of,
    split,
    spread,
)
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
from arenalos._table.sight.kernel.upright import ENTER, HAIR, HIGH, LEAVE, LOW, USED, free_line

FINEST = 0.002
_ON_IT = 1e-6  # of a line's length: no more than the rounding of corners
NO_LINE = False, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)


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


@inline
def _is_between(scene: Any, corners: Any, a: Body, b: Body, frame: Any, work: Any, top: int) -> Any:
    """Whether the first prism of `crossed` is between the bodies, for all the top bundle."""
    least, most = spread(work, top, 0.0, 1.0)
    (_, _, x0, y0), (_, _, x1, y1) = line_of(frame, 0.0, least), line_of(frame, 0.0, most)
    prism = np.uint32(work.crossed[0, PRISM])
    after_a = comes_first(scene, prism, corners, a, (x0, y0, x1, y1))
    return after_a and comes_first(scene, prism, corners, b, (-x0, -y0, -x1, -y1))


@helper
def _wider(work: Any, top: int, stations: Any, weights: Any) -> Any:
    """The one of two stations at which the top bundle is wider, by weight. Then its width there,
    and its middle."""
    near, far = spread(work, top, 1.0, stations[0]), spread(work, top, 1.0, stations[1])
    is_near = (near[1] - near[0]) * weights[0] > (far[1] - far[0]) * weights[1]
    station, (least, most) = (stations[0], near) if is_near else (stations[1], far)
    return station, most - least, (least + most) / 2


@inline
def _halve(work: Any, top: int, backs: Any, fronts: Any) -> Any:
    """Step 5, given the stations of the bodies' `backs` and `fronts`. Gives the new top.

    What is in doubt is where the lines cross a prism. So they are halved at the front that moves
    them more there, unless they are then far closer together than at one of the backs.
    """
    outer, prism = _wider(work, top, backs, (1.0, 1.0)), work.crossed[0, ENTER]
    if outer[1] < FINEST:
        return top - 1
    inner = _wider(work, top, fronts, (abs(prism - fronts[1]), abs(prism - fronts[0])))
    station, _, middle = inner if 16 * inner[1] > outer[1] else outer
    return split(work, top, 1.0, station, -middle)


@inline
def _search(scene: Any, prisms: Any, corners: Any, a: Body, b: Body, frame: Any, work: Any) -> Any:
    """Steps 2 to 5, from the one bundle in `work`. Gives what `find_line` does."""
    spans = (start, _), (_, end) = span(corners, a, frame), span(corners, b, frame)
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
        line = x, y, east, north = line_of(frame, offset, slope)
        in_a, in_b = chord(corners, a, line), chord(corners, b, line)
        if in_a[0] > in_a[1] or in_b[0] > in_b[1]:
            least, most = spread(work, top, 0.0, 1.0)
            if (most - least) * abs(end - start) < FINEST or top + 3 > MOST_BUNDLES:
                top -= 1
                continue
            # Each half is confined while it is the top, so the upper is set aside meanwhile.
            upper = split(work, top, 0.0, 1.0, -slope)
            work.sizes[upper + 1] = 0
            for corner in range(work.sizes[upper]):
                own = work.bundles[upper, corner]
                add_corner(work, upper + 1, own[INTERCEPT], own[SLOPE])
            for half in range(2):
                confine(work, top + 2 * half, corners, a, frame)
                confine(work, top + 2 * half, corners, b, frame)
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
            top = split(work, top, -1.0, -along, across)
            along, across = in_frame(frame, corner_of(scene, int(crossed[row, RIGHT])))
            top = split(work, top, 1.0, along, -across)
        if not work.sizes[top]:  # the bundle only grazes a prism: it is a sliver
            work.sizes[top - 1] = 0
            continue
        if walled and _is_between(scene, corners, a, b, frame, work, top):
            top -= 1
            continue

        most_a = most_of_body(work, top, frame, corners, a, in_a, spans[0])
        most_b = most_of_body(work, top, frame, corners, b, in_b, spans[1])
        for row in range(count):
            least_of_prism(scene, work, top, frame, row, most_a, most_b)
            if is_too_high(scene, corners, work, top, frame, row, (a, most_a), (b, most_b)):
                crossed[row, HIGH] = max(a.top, b.top) + HEADROOM
        closed = not free_line(crossed, count, most_a[0], most_b[0])[0]
        if closed or top + 2 > MOST_BUNDLES:
            top -= 1
        else:
            top = _halve(work, top, (start, end), (in_a[1], in_b[0]))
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
    east, north = (east / length, north / length) if length > HAIR else (1.0, 0.0)
    ahead, aside = (a.x, a.y, east, north), (a.x, a.y, -north, east)
    gap = span(corners, b, ahead)[0] - span(corners, a, ahead)[1]
    mine, theirs = span(corners, a, aside), span(corners, b, aside)
    width = max(mine[1] - theirs[0], theirs[1] - mine[0])
    for _ in range(1 if gap > width else 4):
        frame, work.sizes[0] = (a.x, a.y, east, north), 0
        for corner in range(4):  # the lines that may meet `b`, which is the smaller if a point
            slope = (width / gap if gap > width else 1.0) * (1 - (corner & 2))
            side = 1.0 - ((corner + 1) & 2)
            add_corner(work, 0, side * limit(corners, b, frame, slope, side), slope)
        confine(work, 0, corners, a, frame)
        found = _search(scene, prisms, corners, a, b, frame, work)
        if found[0]:
            return found
        east, north = -north, east
    return NO_LINE


@helper
def line_from(scene: Any, prisms: Any, bodies: Any, a: Any, b: Body, work: Any) -> Any:
    """`find_line` from any part of body `a`. Of several parts, the first holds all the others."""
    first, count = np.int64(bodies.forms[a, FIRST]), np.int64(bodies.forms[a, COUNT])
    corners = bodies.plans.corners
    found = find_line(scene, prisms, corners, body_at(bodies, a, first), b, work)
    if count == 1 or not found[0]:
        return found
    _, (x, y, _), (to_x, to_y, _) = found
    for part in range(first + 1, first + count):  # most lines leave the hull where a part is
        enter, leave, _, _ = chord(corners, body_at(bodies, a, part), (x, y, to_x - x, to_y - y))
        if enter <= _ON_IT and leave >= -_ON_IT:
            return found
    for turn in range(2):  # the parts that the hull's line crosses are tried first
        for part in range(first + 1, first + count):
            here = body_at(bodies, a, part)
            enter, leave, _, _ = chord(corners, here, (x, y, to_x - x, to_y - y))
            if (enter <= leave) != turn:
                found = find_line(scene, prisms, corners, here, b, work)
                if found[0]:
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
