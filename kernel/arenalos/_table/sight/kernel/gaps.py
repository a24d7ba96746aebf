r"""Several prisms together, from one shooter to a tile of targets.

A free line passes each prism on the left or on the right. Seen from one point, the lines that pass
on given sides are an interval, so there is one if every two prisms leave room for it. The room
between two prisms is a *gap*, with a corner on each hand:

                    ###|
         .--.       ###v           .--.       A free line crosses the line through u and v, from
        (    ) - - - - -\- - - - -(    )      its near side to its far side. So the gap is closed
         '--'            u###      '--'       to any part of the shooter on the far side, and to
                         |###                 any part of the target on the near side.

1. A prism that is shut on one side must be passed on the other. That shuts a side of each prism
   with which it has no gap, and so on along a wall. One that is shut on both sides blocks.
2. Where a prism must be passed on one side, it hides whatever its shadow covers on that side.
3. Each other prism is given the side that the target's centre is on. A point that is outside all
   the shadows on those sides, and beyond all the gaps, is in view.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, noinline
from arenalos._jit.vectors import where, with_rows
from arenalos._table.sight.kernel.arrays import X, Y
from arenalos._table.sight.kernel.convex import Body, circle_of, corner_of, side_of
from arenalos._table.sight.kernel.cull import SEEING, place_by
from arenalos._table.sight.kernel.shadows import (
    APART,
    AT_X,
    AT_Y,
    CHORD,
    LEFT,
    OUT,
    OUT_X,
    OUT_Y,
    PENUMBRA,
    RIGHT,
    UMBRA,
    field_of,
)
from arenalos._table.sight.kernel.targets import Tile, half_widths, place
from arenalos._table.sight.kernel.wide import NONE, all_if, clipped, splat, stretch_of

# The columns of `listed`, which has a row for each prism near a tile. After the PRISM come the sets
# of lanes that `cull.classify` gives: those BEYOND its chord, those PAST it, and those SHUT on its
# left and right. Then, for each question, come the LANES in which it counts, those in which it MAY
# stop a line, and those in which it is SOLID.
PRISM, BEYOND, PAST, SHUT, LANES, MAY, SOLID = 0, 1, 2, 3, 5, 8, 11
# The rest are for the question in hand, by side: the lanes in which it is CLOSED, those of them
# that have been PASSED_ON to the other prisms, and those in which that side is TAKEN.
CLOSED, PASSED_ON, TAKEN, _OTHERS = range(14, 22, 2)
COLUMNS = _OTHERS + 1  # the last is room for a list of entries


@inline
def prism_of(listed: Any, entry: int) -> Any:
    """The number of a listed prism."""
    return np.int64(listed[entry, PRISM])


@inline
def _other(listed: Any, n: int) -> Any:
    """Entry `n` of the list in the column _OTHERS."""
    return np.int64(listed[n, _OTHERS])


@helper
def _overlap(scene: Any, one: Any, other: Any) -> bool:
    """Whether the outlines of two prisms plainly overlap: no edge of either parts them."""
    (x, y, radius), (to_x, to_y, reach) = circle_of(scene, one), circle_of(scene, other)
    if (to_x - x) ** 2 + (to_y - y) ** 2 > (radius + reach) ** 2:
        return False
    for _ in range(2):
        for edge in range(scene.first[one], scene.first[one + 1]):
            (east, north, offset), least = side_of(scene, edge), np.inf
            for corner in range(scene.first[other], scene.first[other + 1]):
                x, y = corner_of(scene, corner)
                least = min(least, east * x + north * y)
            if least > offset - 2e-4:
                return False
        one, other = other, one
    return True


@inline
def _point(shadows: Any, prism: Any, line: int) -> Any:
    """The point of one line of a shadow."""
    return field_of(shadows, prism, line + AT_X), field_of(shadows, prism, line + AT_Y)


@inline
def _gap(u: Any, v: Any, corners: Any, a: Body) -> Any:
    """The line through the right corner of a gap and its left one, with its normal to the far side.

    Gives that line, its BLUR, and how far beyond it the shooter's nearest and farthest points are.
    """
    east, north = v[Y] - u[Y], u[X] - v[X]
    blur = np.float32(1) / np.sqrt(east * east + north * north + np.float32(1e-18))
    east, north = east * blur, north * blur
    offset = east * u[X] + north * u[Y]
    least, most = stretch_of(corners, a, east, north)
    return (east, north, offset), blur, least - offset, most - offset


@inline
def _past_chord(shadows: Any, prism: Any, point: Any) -> Any:
    """How far a point is beyond a prism's chord."""
    east, north = field_of(shadows, prism, CHORD + OUT_X), field_of(shadows, prism, CHORD + OUT_Y)
    return east * point[X] + north * point[Y] - field_of(shadows, prism, CHORD + OUT)


@noinline
def _closes(view: Any, tile: Tile, listed: Any, one: int, other: int) -> Any:
    """What the gap does between `one` listed prism on the right and an `other` on the left.

    Gives the lanes to which it is closed, and those in which it hides part of the shooter, and of
    the target. A line crosses the gap after it has left the shooter, unless each corner is before
    the other prism's chord. Likewise it does so before a target that is BEYOND both chords, unless
    each corner is beyond the other's too.
    """
    (_, shadows, corners, a), beyond = view, listed[one, BEYOND] & listed[other, BEYOND]
    right, left = prism_of(listed, one), prism_of(listed, other)
    u, v = _point(shadows, right, LEFT + UMBRA), _point(shadows, left, RIGHT + UMBRA)
    (east, north, offset), blur, least, most = _gap(u, v, corners, a)
    depths = _past_chord(shadows, right, v), _past_chord(shadows, left, u)
    after_a = beyond & all_if(max(depths[0], depths[1]) >= 0)
    before_b = beyond & all_if(min(depths[0], depths[1]) <= 0)
    (past, reach), margin = place(tile, east, north, offset), blur * tile.slack
    closed = after_a & all_if(least > margin) | before_b & (past + reach < -margin)
    margin = blur * tile.tip
    return closed, after_a & all_if(most > margin), before_b & (past - reach < -margin)


@inline
def _firm(listed: Any, entry: int, question: int) -> Any:
    """The lanes in which every free line has all of a listed prism on one side."""
    return listed[entry, PAST] & listed[entry, SOLID + question]


@inline
def _spread(view: Any, tile: Tile, listed: Any, question: int, lanes: Any) -> Any:
    """Step 1: write the sides that are CLOSED, and give those `lanes` that are not blocked."""
    scene = view[0]
    for entry in range(len(listed)):
        for side in range(2):
            listed[entry, CLOSED + side] = (
                listed[entry, SHUT + side] & listed[entry, SOLID + question]
            )
            listed[entry, PASSED_ON + side] = NONE
        lanes &= ~(listed[entry, CLOSED] & listed[entry, CLOSED + 1])
    is_news = len(listed) > 1
    while is_news and lanes:
        is_news = False
        for step in range(2 * len(listed)):
            entry, side = step >> 1, step & 1
            news = listed[entry, CLOSED + side] & ~listed[entry, PASSED_ON + side] & lanes
            listed[entry, PASSED_ON + side] |= news
            news &= _firm(listed, entry, question)
            count = 0
            for other in range(len(listed) if news else 0):  # first with no branch to mispredict
                listed[count, _OTHERS] = other
                count += news & ~listed[other, CLOSED + side] & _firm(listed, other, question) != 0
            for n in range(count):
                other = _other(listed, n)
                both = news & lanes & ~listed[other, CLOSED + side] & _firm(listed, other, question)
                if both:
                    right, left = (entry, other) if side else (other, entry)
                    closed = both & _closes(view, tile, listed, right, left)[0]
                    own, theirs = prism_of(listed, entry), prism_of(listed, other)
                    if closed != both and _overlap(scene, own, theirs):
                        closed = both
                    listed[other, CLOSED + side] |= closed
                    lanes &= ~(closed & listed[other, CLOSED + 1 - side])
                    is_news |= closed & lanes != 0 and other < entry
    return lanes


@inline
def _lean(width: Any, shadows: Any, prism: Any, line: int) -> Any:
    """How much further out of a shadow's line each target's leftmost point is than its centre."""
    east, north = field_of(shadows, prism, line + OUT_X), field_of(shadows, prism, line + OUT_Y)
    return width[X] * east + width[Y] * north


@inline
def _narrowed(stretch: Any, lanes: Any, past: Any, lean: Any) -> Any:
    """A `stretch` of the way across each target from its left, less what is not past a line."""
    return clipped(stretch, where(lanes, 0 - past - lean, -1), where(lanes, lean - past, -1))


@noinline
def settle(view: Any, tile: Tile, listed: Any, question: int, lanes: Any, by_gaps: bool) -> Any:
    """What the `listed` prisms plainly do in some `lanes`, as they are for one question.

    Gives the lanes that are blocked, and those in which some line is free. Then, for the shooter
    and for the target, come those in which part of it is hidden, and those in which none is.

    Args:
        view: The scene, the shadows, the corners of the bodies' plans, and the shooter.
        by_gaps: Whether what a gap hides counts. It may be on the far half of a base.
    """
    (_, shadows, corners, a), listed = view, with_rows(listed, (COLUMNS,))
    blocked = lanes & ~_spread(view, tile, listed, question, lanes)
    lanes ^= blocked
    width, stretch = half_widths(tile), (splat(0), splat(1))
    hides_a = hides_b = spoils_a = spoils_b = on_left = on_right = loose = crowded = NONE
    for entry in range(len(listed) if lanes else 0):
        prism, may = prism_of(listed, entry), listed[entry, MAY + question] & lanes
        listed[entry, TAKEN] = listed[entry, TAKEN + 1] = NONE
        if not may:
            continue
        left, _, left_blur = place_by(tile, shadows, prism, LEFT + UMBRA)
        right, _, right_blur = place_by(tile, shadows, prism, RIGHT + UMBRA)
        solid = (listed[entry, BEYOND] | listed[entry, PAST]) & listed[entry, SOLID + question]
        hides_b |= solid & (left < -left_blur * tile.tip) & (right < -right_blur * tile.tip)
        by_left = listed[entry, CLOSED + 1] | (left > right) & ~listed[entry, CLOSED]
        crowded |= may & (on_left | on_right | loose)
        if field_of(shadows, prism, APART):
            listed[entry, TAKEN], listed[entry, TAKEN + 1] = may & by_left, may & ~by_left
            on_left, on_right = on_left | may & by_left, on_right | may & ~by_left
        else:
            loose |= may
        for side in range(2):
            taken = may & (~by_left if side else by_left)
            if taken:
                first, forced = RIGHT if side else LEFT, solid & listed[entry, CLOSED + 1 - side]
                past, reach, blur = place_by(tile, shadows, prism, first + UMBRA)
                hides_b |= forced & (past - reach < -blur * tile.tip)
                spoils_b |= taken & ~(past - reach > blur * tile.slack)
                if question == SEEING:
                    lean = _lean(width, shadows, prism, first + UMBRA)
                    stretch = _narrowed(stretch, taken, past - blur * tile.slack, lean)
                past, reach, blur = place_by(tile, shadows, prism, first + PENUMBRA)
                lean = _lean(width, shadows, prism, first + PENUMBRA) * (1 - 2 * side)
                hides_a |= forced & (past + reach < -blur * tile.tip)
                spoils_a |= taken & ~(past + lean > blur * tile.slack)

    count = 0
    for other in range(len(listed) if on_left & on_right else 0):
        listed[count, _OTHERS] = other
        count += listed[other, TAKEN + 1] & on_left != 0
    for entry in range(len(listed) if count else 0):
        for n in range(count if listed[entry, TAKEN] & on_right else 0):
            other = _other(listed, n)
            both = listed[entry, TAKEN] & listed[other, TAKEN + 1]
            if both:
                right, left = prism_of(listed, entry), prism_of(listed, other)
                u = _point(shadows, right, LEFT + PENUMBRA)
                v = _point(shadows, left, RIGHT + PENUMBRA)
                (east, north, offset), blur, _, most = _gap(u, v, corners, a)
                (past, reach), margin = place(tile, east, north, offset), blur * tile.slack
                narrows_a, narrows_b = all_if(most > -margin), ~(past - reach > margin)
                spoils_a, spoils_b = spoils_a | both & narrows_a, spoils_b | both & narrows_b
                stretch = _narrowed(
                    stretch, both, past - margin, width[X] * east + width[Y] * north
                )
                both &= listed[entry, CLOSED + 1] & listed[other, CLOSED] & (narrows_a | narrows_b)
                both &= _firm(listed, entry, question)
                both &= _firm(listed, other, question)
                if both and by_gaps:
                    _, of_a, of_b = _closes(view, tile, listed, entry, other)
                    hides_a, hides_b = hides_a | both & of_a, hides_b | both & of_b
    # A prism that is not APART has no corner that all the lines turn round, so it must be alone.
    sure = lanes & ~(loose & crowded) & (tile.sharp | ~(loose | on_left | on_right))
    hides_a, hides_b = hides_a & tile.sharp, hides_b & tile.sharp
    seen = sure & (stretch[1] > stretch[0])
    return blocked, seen, (hides_a, sure & ~spoils_a), (hides_b, sure & ~spoils_b)
