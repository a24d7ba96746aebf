"""Models as obstacles, and the turning points that they add to those of the terrain.

The points are those that `turning_points` would find once each model was cut out of the free areas.
Nothing is cut here. The new corners of an area can only be a model's own, or where its outline
crosses another, so those few points are tested against each area as it is.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arenalos._jit.decorators import helper, inline, kernel
from arenalos._table.moves.kernel.arrays import ABUTTING, INNER, OUTER, OUTWARD, STOP, TO_X, TO_Y
from arenalos._table.moves.kernel.walk import (
    EAST,
    HIGH,
    LOW,
    NORTH,
    OBSTACLE,
    ROLE,
    SOUTH,
    TOLERANCE,
    WEST,
    Z,
)
from arenalos._table.sight.kernel.arrays import NORMAL_X, NORMAL_Y, OFFSET, X, Y
from arenalos._table.sight.kernel.polygons import distance

_NEAR = 4 * ABUTTING
_ON = 1e-7  # a point this close to an outline is on it
_OUTSIDE = -1
# A candidate is an X, a Y and its SOURCE: a model's OWN corner, a CROSSING of two outlines, or else
# the index of the height whose area has an outward corner there.
_SOURCE, _OWN, _CROSSING = 2, -1, -2


class _Sides(NamedTuple):
    """The part of a `FreeSpace` that bears on one model, either through forests or round them."""

    heights: Any
    sides: Any
    first_side: Any
    headroom: float


@inline
def _put(rows: Any, row: int, x: float, y: float, third: float) -> int:
    """Write one row of three numbers, and return the index of the next."""
    rows[row, X], rows[row, Y], rows[row, Z] = x, y, third
    return row + 1


@inline
def _meets(one: Any, other: Any, margin: float) -> Any:
    """Whether two boxes, each (west, south, east, north), come within `margin` of each other."""
    across = (one[WEST] <= other[EAST] + margin) & (other[WEST] <= one[EAST] + margin)
    return across & (one[SOUTH] <= other[NORTH] + margin) & (other[SOUTH] <= one[NORTH] + margin)


@inline
def _blocks(prism: Any, z: float, headroom: float) -> Any:
    """Whether a prism is in the way of a walker who stands at height `z`."""
    return (prism[HIGH] > z + TOLERANCE) & (prism[LOW] < z + headroom)


@inline
def _beyond(outline: Any, edge: int, x: float, y: float) -> Any:
    """How far a point is outside the line of one edge."""
    return x * outline[edge, NORMAL_X] + y * outline[edge, NORMAL_Y] - outline[edge, OFFSET]


@helper
def _clearance(outline: Any, x: float, y: float) -> float:
    """How far a point is beyond the edges of a convex outline. Inside, it is negative."""
    most = -np.inf
    for edge in range(len(outline) - 1):
        most = max(most, _beyond(outline, edge, x, y))
    return most


@inline
def _nearest_on(x0: float, y0: float, x1: float, y1: float, x: float, y: float) -> Any:
    """The point of the segment from (x0, y0) to (x1, y1) that is nearest to (x, y)."""
    east, north = x1 - x0, y1 - y0
    share = ((x - x0) * east + (y - y0) * north) / (east * east + north * north + 1e-300)
    share = min(max(share, 0.0), 1.0)
    return x0 + share * east, y0 + share * north


@helper
def _outlines_at(space: Any, models: Any, level: int, x: float, y: float) -> int:
    """How many outlines of the free area at one height a point lies on, or _OUTSIDE."""
    sides, inside, on = space.sides, False, 0
    for side in range(space.first_side[level], space.first_side[level + 1]):
        x0, y0, x1, y1 = sides[side, X], sides[side, Y], sides[side, TO_X], sides[side, TO_Y]
        if min(y0, y1) - _ON <= y <= max(y0, y1) + _ON:
            left = (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)
            inside ^= (y0 > y) != (y1 > y) and left == (y1 > y0)
            near_x, near_y = _nearest_on(x0, y0, x1, y1, x, y)
            on |= (near_x - x) ** 2 + (near_y - y) ** 2 < _ON**2
    if not (inside or on):
        return _OUTSIDE
    prisms, spans, edges = models
    for model in range(len(prisms)):
        prism = prisms[model]
        near = _meets(prism, (x, y, x, y), _NEAR)
        if near and _blocks(prism, space.heights[level], space.headroom):
            clear = _clearance(edges[spans[model, OUTER] : spans[model, STOP]], x, y)
            if clear < -_ON:
                return _OUTSIDE
            on += clear <= _ON
    return on


@helper
def _add_crossings(outline: Any, line: Any, candidates: Any, count: int) -> int:
    """Add the points at which a line (x0, y0, x1, y1) enters and leaves a convex outline."""
    x0, y0, x1, y1 = line
    enter, leave = 0.0, 1.0
    for edge in range(len(outline) - 1):
        out_a, out_b = _beyond(outline, edge, x0, y0), _beyond(outline, edge, x1, y1)
        if out_a > 0 and out_b > 0:
            return count
        if out_a > 0:
            enter = max(enter, out_a / (out_a - out_b))
        elif out_b > 0:
            leave = min(leave, out_a / (out_a - out_b))
    for share in (enter, leave):
        if enter <= leave and 0 < share < 1:
            x, y = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
            count = _put(candidates, count, x, y, np.float64(_CROSSING))
    return count


@helper
def _find_candidates(space: Any, models: Any, model: int, candidates: Any) -> int:
    """Write the points beside one model at which a free area may have a corner. Count them."""
    (prisms, spans, edges), sides, count = models, space.sides, 0
    outline = edges[spans[model, OUTER] : spans[model, STOP]]
    for edge in range(len(outline) - 1):
        line = outline[edge, X], outline[edge, Y], outline[edge + 1, X], outline[edge + 1, Y]
        count = _put(candidates, count, line[X], line[Y], np.float64(_OWN))
        for other in range(len(prisms)):
            if other != model and _meets(prisms[model], prisms[other], _NEAR):
                theirs = edges[spans[other, OUTER] : spans[other, STOP]]
                count = _add_crossings(theirs, line, candidates, count)
    for level in range(len(space.heights)):
        for side in range(space.first_side[level], space.first_side[level + 1]):
            line = sides[side, X], sides[side, Y], sides[side, TO_X], sides[side, TO_Y]
            count = _add_crossings(outline, line, candidates, count)
            if sides[side, OUTWARD] and abs(_clearance(outline, line[X], line[Y])) < 2 * ABUTTING:
                count = _put(candidates, count, line[X], line[Y], np.float64(level))
    return count


@helper
def _step_across(space: Any, models: Any, level: int, candidates: Any, x: float, y: float) -> Any:
    """The nearest point to (x, y) of the free area at one height, or NaN if none is ABUTTING."""
    sides, edges, first = space.sides, models[2], space.first_side[level]
    walls = space.first_side[level + 1] - first
    least, best = ABUTTING**2, (np.nan, np.nan)
    # It is on a side, or on a model's outline, or else where two of those cross. Any other point
    # that is tried here is either not in the area or not the nearest.
    for n in range(walls + len(edges) - 1 + len(candidates)):
        edge = n - walls
        if edge < 0:
            side = sides[first + n]
            to = _nearest_on(side[X], side[Y], side[TO_X], side[TO_Y], x, y)
        elif edge < len(edges) - 1:
            start, end = edges[edge], edges[edge + 1]
            to = _nearest_on(start[X], start[Y], end[X], end[Y], x, y)
        else:
            to = candidates[edge + 1 - len(edges), X], candidates[edge + 1 - len(edges), Y]
        apart = (to[X] - x) ** 2 + (to[Y] - y) ** 2
        if apart <= least and _outlines_at(space, models, level, to[X], to[Y]) > 0:
            least, best = apart, to
    return best


@helper
def _add_turns(space: Any, models: Any, candidates: Any, on: Any, turns: Any, count: int) -> int:
    """Add each candidate to `turns` at the heights at which a walk can turn there.

    Those are where it is an inward corner, where the edges of two areas meet, and at both ends of
    a step across from an outward corner. `on` is scratch, for each height.
    """
    for n in range(len(candidates)):
        x, y, source = candidates[n, X], candidates[n, Y], candidates[n, _SOURCE]
        edges, outward, steps = 0, False, False
        for level in range(len(on)):
            on[level] = _outlines_at(space, models, level, x, y)
            on[level] += on[level] > 0 and source == level
            edges, outward = edges + (on[level] > 0), outward or on[level] > 1
        for level in range(len(on) if outward else 0):
            if on[level] == _OUTSIDE and space.first_side[level] < space.first_side[level + 1]:
                to_x, to_y = _step_across(space, models, level, candidates, x, y)
                if not np.isnan(to_x):
                    count, steps = _put(turns, count, to_x, to_y, space.heights[level]), True
        for level in range(len(on)):
            if on[level] > 0 and (source == _OWN or edges > 1 or (steps and on[level] > 1)):
                count = _put(turns, count, x, y, space.heights[level])
    return count


@helper
def _place(bases: Any, spots: Any, kinds: Any, models: Any) -> None:
    """Write `models`, the prisms, spans and edges of some `kinds` of `bases` moved to `spots`."""
    (prisms, spans, edges), row = models, 0
    for model in range(len(spots)):
        x, y, own = spots[model, X], spots[model, Y], bases.spans[kinds[model]]
        for end in (INNER, OUTER, STOP):
            spans[model, end] = row + own[end] - own[INNER]
        west = south = np.inf
        east = north = -np.inf
        for edge in range(own[INNER], own[STOP]):
            source, moved = bases.edges[edge], edges[row]
            moved[X], moved[Y] = source[X] + x, source[Y] + y
            moved[NORMAL_X], moved[NORMAL_Y] = source[NORMAL_X], source[NORMAL_Y]
            moved[OFFSET] = moved[X] * moved[NORMAL_X] + moved[Y] * moved[NORMAL_Y]
            west, east = min(west, moved[X]), max(east, moved[X])
            south, north = min(south, moved[Y]), max(north, moved[Y])
            row += 1
        prism = prisms[model]
        prism[WEST], prism[SOUTH], prism[EAST], prism[NORTH] = west, south, east, north
        prism[LOW], prism[HIGH] = spots[model, Z], spots[model, Z] + bases.heights[kinds[model]]
        prism[ROLE] = OBSTACLE


@helper
def _near_a_solid(space: Any, prism: Any, outline: Any) -> bool:
    """Whether a model's outline comes near enough to the terrain to make corners with it."""
    for solid in range(len(space.bounds)):
        if _meets(prism, space.bounds[solid], _NEAR):
            corners = space.solids[space.first_corner[solid] : space.first_corner[solid + 1]]
            if distance(outline, 0.0, 0.0, corners, (False, False)) <= _NEAR:
                return True
    return False


@helper
def _add_corners(space: Any, prism: Any, outline: Any, turns: Any, count: int) -> int:
    """Add a model's own corners to `turns`, which are all that it adds on open ground."""
    for edge in range(len(outline) - 1 if _blocks(prism, 0.0, space.headroom) else 0):
        x, y = outline[edge, X], outline[edge, Y]
        if _meets(space.limits, (x, y, x, y), 0.0):
            count = _put(turns, count, x, y, 0.0)
    return count


@helper
def _select_sides(space: Any, way: int, prism: Any, near: Any) -> None:
    """Copy to `near` the sides that matter to the points beside a prism.

    A point is tested against an area by counting the sides that a line due east of it crosses, so
    those are the sides level with the prism and not wholly west of it.
    """
    count = 0
    for level in range(len(space.heights)):
        for index in range(space.first_side[way, level], space.first_side[way, level + 1]):
            side = space.sides[index]
            south, north = min(side[Y], side[TO_Y]), max(side[Y], side[TO_Y])
            if _meets(prism, (-np.inf, south, max(side[X], side[TO_X]), north), _NEAR):
                for column in range(len(side)):
                    near.sides[count, column] = side[column]
                count += 1
        near.first_side[level + 1] = count


@kernel
def in_the_way(space: Any, way: int, bases: Any, spots: Any, kinds: Any) -> Any:
    """The prisms, spans and edges of some `kinds` of `bases` at `spots`, and their turning points.

    The spans are as in `Bases`, and the rest as `walk` takes them.
    """
    rows = count = 0
    for kind in kinds:
        rows += bases.spans[kind, STOP] - bases.spans[kind, INNER]
    prisms, spans = np.empty((len(spots), ROLE + 1)), np.empty((len(spots), 3), np.int64)
    models = prisms, spans, np.empty((rows, 5))
    _place(bases, spots, kinds, models)
    levels, turns = len(space.heights), np.empty((rows, 3))
    first_side = np.empty(levels + 1, np.int64)
    near = _Sides(space.heights, np.empty(space.sides.shape), first_side, space.headroom)
    near.first_side[0] = 0
    for model in range(len(spots)):
        outline = models[2][spans[model, OUTER] : spans[model, STOP]]
        if not _near_a_solid(space, prisms[model], outline):
            count = _add_corners(space, prisms[model], outline, turns, count)
            continue
        _select_sides(space, way, prisms[model], near)
        # A line crosses a convex outline twice at most, and a candidate gives one turn a height.
        candidates = np.empty((2 * len(outline) * len(spots) + 3 * near.first_side[levels], 3))
        candidates = candidates[: _find_candidates(near, models, model, candidates)]
        earlier, turns = turns, np.empty((count + len(candidates) * levels + rows, 3))
        for turn in range(count):
            _put(turns, turn, earlier[turn, X], earlier[turn, Y], earlier[turn, Z])
        count = _add_turns(near, models, candidates, np.empty(levels, np.int64), turns, count)
    return prisms, spans, models[2], turns[:count]
