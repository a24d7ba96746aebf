"""Where the mover can end in each of many states: the jitted twin of `TableSearch`."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.decorators import helper, inline, kernel
from arenalos._table.among.kernel.arrays import NO_MODEL
from arenalos._table.among.kernel.placing import fits, supported
from arenalos._table.among.kernel.polygons import distance
from arenalos._table.kernel.arrays import LEVEL, SKIN, X, Y
from arenalos._table.kernel.walk import EAST, NORTH, SOUTH, WEST, Z, walk


@inline
def _apart(one: Any, other: Any) -> Any:
    return np.sqrt((one[X] - other[X]) ** 2 + (one[Y] - other[Y]) ** 2)


@inline
def _straight(one: Any, other: Any) -> Any:
    return np.sqrt((one[X] - other[X]) ** 2 + (one[Y] - other[Y]) ** 2 + (one[Z] - other[Z]) ** 2)


@helper
def _overlaps(outlines: Any, a: Any, here: Any, b: Any, there: Any, margin: Any) -> bool:
    """Whether model `a` is within a `margin` of `b`: so far across, and level or so far up."""
    across, up = margin
    if _apart(here, there) >= a.reach + b.reach + across:
        return False
    level = here[Z] < there[Z] + b.height - LEVEL and here[Z] + a.height > there[Z] + LEVEL
    rise = max(here[Z] - there[Z] - b.height * b.hull, there[Z] - here[Z] - a.height * a.hull)
    if not (level or (up and rise <= up + 1e-6)):
        return False
    mine = outlines[a.first + a.corners : a.first + 2 * a.corners]
    theirs = outlines[b.first + b.corners : b.first + 2 * b.corners]
    radii = max(a.base_radius - SKIN, 0.0) + max(b.base_radius - SKIN, 0.0)
    return bool(distance(mine, here[X] - there[X], here[Y] - there[Y], theirs) <= radii + across)


@helper
def _plain(layout: Any, points: Any, kinds: Any, enemies: int, move: float, flies: bool) -> bool:
    """Whether a state is legal, with no enemy near enough to be walked round."""
    terrain, outlines, mover = layout.terrain, layout.outlines, layout.models[kinds[0]]
    for unit in range(len(points)):
        if kinds[unit] == NO_MODEL:
            continue
        model, at = layout.models[kinds[unit]], points[unit]
        if not fits(terrain, model, outlines, at[X], at[Y], at[Z]):
            return False
        walks_round = 0 < unit <= enemies and not flies
        if walks_round and _apart(at, points[0]) < move + mover.reach + model.reach + SKIN:
            return False
        for other in range(unit):
            if kinds[other] != NO_MODEL and _overlaps(
                outlines, layout.models[kinds[other]], points[other], model, at, (0.0, 0.0)
            ):
                return False
    return flies or supported(terrain, mover, outlines, points[0, X], points[0, Y], points[0, Z])


@inline
def _copy(source: Any, row: int, target: Any, to: int) -> None:
    for column in range(source.shape[1]):
        target[to, column] = source[row, column]


@helper
def _nearby(field: Any, way: int, start: Any, limit: float, scratch: Any) -> tuple[int, int]:
    """Copy out the start and corners, and the prisms, that a walk can meet. Count both."""
    points, prisms, spans = scratch
    west, south, east, north = (
        start[X] - limit,
        start[Y] - limit,
        start[X] + limit,
        start[Y] + limit,
    )
    corners, turns, near = field.corners[way], 1, 0
    points[0, X], points[0, Y], points[0, Z] = start[X], start[Y], start[Z]
    for corner in range(len(corners)):
        if west <= corners[corner, X] <= east and south <= corners[corner, Y] <= north:
            _copy(corners, corner, points, turns)
            turns += 1
    for prism in range(len(field.prisms)):
        own = field.prisms[prism]
        across = own[EAST] >= west and own[WEST] <= east
        if field.blocks[way, prism] and across and own[NORTH] >= south and own[SOUTH] <= north:
            _copy(field.prisms, prism, prisms, near)
            _copy(field.spans, prism, spans, near)
            near += 1
    return turns, near


@helper
def _free(layout: Any, spot: Any, points: Any, kinds: Any, enemies: int, engaged: Any) -> bool:
    """Whether the mover at `spot` would overlap no friend, and engage no enemy."""
    mover = layout.models[kinds[0]]
    for unit in range(1, len(points)):
        margin = engaged if unit <= enemies else (0.0, 0.0)
        if kinds[unit] != NO_MODEL and _overlaps(
            layout.outlines, mover, spot, layout.models[kinds[unit]], points[unit], margin
        ):
            return False
    return True


@kernel
def destinations(
    layout: Any, field: Any, ground: Any, states: Any, positions: Any, costs: Any, counts: Any
) -> None:
    """Write the `positions` and `costs` of each state's moves, end to end, and their `counts`.

    Standing still comes first, at position -1 if the start is off the grid. A state that is not
    `_plain` gets no moves.

    Args:
        ground: The grid's points, whether a move may end on each, and the engagement ranges.
        states: The [state, unit] points and models of the mover, its enemies and its friends; the
            number of enemies; each state's move and stretch of the grid; whether the mover flies.
    """
    grid, may_end, engaged = ground
    units, kinds, enemies, moves, stretches, flies = states
    most = len(field.corners[0]) + len(field.corners[1]) + len(grid) + 1
    scratch = np.empty((most, 3)), np.empty_like(field.prisms), np.empty_like(field.spans)
    points, prisms, spans = scratch
    inches, ahead, before = np.empty(most), np.zeros(most), np.empty(most, np.int64)
    done = 0
    for state in range(len(units)):
        start, move, counts[state] = units[state, 0], moves[state], 0
        if not _plain(layout, units[state], kinds[state], enemies, move, flies):
            continue
        positions[done], costs[done], goals = -1, 0.0, 0
        found, cost = positions[done + 1 :], costs[done + 1 :]
        for position in range(stretches[state, 0], stretches[state, 1]):
            spot = grid[position]
            apart = _straight(spot, start)
            if apart == 0:
                positions[done] = position
            elif apart <= move + SKIN and may_end[position]:
                found[goals] = position
                cost[goals] = apart if field.direct and apart <= move else np.inf
                goals += _free(layout, spot, units[state], kinds[state], enemies, engaged)
        for way in range(0 if field.direct else len(field.blocks)):
            slows = 0.0 if way else field.slows
            turns, near = _nearby(field, way, start, move - slows, scratch)
            for goal in range(goals):
                _copy(grid, found[goal], points, turns + goal)
            inches[: turns + goals].fill(np.inf)
            inches[0] = 0
            walk(
                prisms[:near], field.edges, spans[:near], field.height, points[: turns + goals],
                ahead, turns, move - slows, np.inf, field.direct, inches, before,
            )  # fmt: skip
            for goal in range(goals):
                cost[goal] = min(cost[goal], inches[turns + goal] + slows)
        kept = 0
        for goal in range(goals):
            found[kept], cost[kept] = found[goal], cost[goal]
            kept += cost[kept] < np.inf
        counts[state] = kept + 1
        done += kept + 1
