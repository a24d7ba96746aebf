"""Where the mover can end in each of many states: the jitted twin of `TableSearch`."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.decorators import helper, inline, kernel
from arenalos._table.model.tolerances import LEVEL, SKIN
from arenalos._table.moves.kernel.arrays import INNER, OUTER, STOP
from arenalos._table.moves.kernel.models import in_the_way
from arenalos._table.moves.kernel.walk import EAST, NORTH, SOUTH, WEST, Z, walk
from arenalos._table.sight.kernel.arrays import X, Y
from arenalos._table.sight.kernel.placing import fits, supported
from arenalos._table.sight.kernel.polygons import distance
from arenalos._table.sight.kernel.records import NO_MODEL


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
def _legal(layout: Any, points: Any, kinds: Any, flies: bool) -> bool:
    """Whether all are clear of the terrain and of each other, and the mover is supported."""
    terrain, outlines, mover = layout.terrain, layout.outlines, layout.models[kinds[0]]
    for unit in range(len(points)):
        if kinds[unit] == NO_MODEL:
            continue
        model, at = layout.models[kinds[unit]], points[unit]
        if not fits(terrain, model, outlines, at[X], at[Y], at[Z]):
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
def _near_enemies(layout: Any, points: Any, kinds: Any, move: float, near: Any) -> int:
    """Copy out the points and kinds of the units after the first that it can meet. Count them."""
    mover, count = layout.models[kinds[0]], 0
    for unit in range(1, len(points)):
        if kinds[unit] != NO_MODEL:
            _copy(points, unit, near[0], count)
            near[1][count] = kinds[unit]
            extent = mover.reach + layout.models[kinds[unit]].reach
            count += _apart(points[unit], points[0]) < move + extent
    return count


@helper
def _add_corners(corners: Any, limit: float, points: Any, count: int) -> int:
    """Add to `points` the corners that a walk from the first can meet. Gives the new count."""
    x, y = points[0, X], points[0, Y]
    for corner in range(len(corners)):
        across = x - limit <= corners[corner, X] <= x + limit
        if across and y - limit <= corners[corner, Y] <= y + limit:
            _copy(corners, corner, points, count)
            count += 1
    return count


@helper
def _nearby(field: Any, way: int, models: Any, start: Any, limit: float, scratch: Any) -> int:
    """Copy out the prisms that a walk can meet, and then those of `models`. Count them.

    The scratch array of edges starts with those of the field.
    """
    (prisms, spans, edges), near, first = scratch, 0, len(field.edges)
    for prism in range(len(field.prisms)):
        own = field.prisms[prism]
        across = own[EAST] >= start[X] - limit and own[WEST] <= start[X] + limit
        along = own[NORTH] >= start[Y] - limit and own[SOUTH] <= start[Y] + limit
        if field.blocks[way, prism] and across and along:
            _copy(field.prisms, prism, prisms, near)
            _copy(field.spans, prism, spans, near)
            near += 1
    for model in range(len(models[0])):
        _copy(models[0], model, prisms, near)
        spans[near, 0] = first + models[1][model, INNER]
        spans[near, 1] = first + models[1][model, OUTER] - 1
        near += 1
    for edge in range(len(models[2])):
        _copy(models[2], edge, edges, first + edge)
    return near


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

    Standing still comes first, at position -1 if the start is off the grid. A state with no mover
    gets no moves, nor does one that is checked and is not `_legal`.

    Args:
        ground: The grid's points, whether a move may end on each, the engagement ranges, and the
            `Bases` of the layout's models.
        states: The [state, unit] points and models of the mover, its enemies and its friends; the
            number of enemies; each state's move and stretch of the grid; whether the mover flies;
            and whether to check the states.
    """
    grid, may_end, engaged, bases = ground
    units, kinds, enemies, moves, stretches, flies, checked = states
    enemy_points, enemy_kinds = np.empty((enemies, 3)), np.empty(enemies, np.int64)
    most_prisms, most_edges = len(field.prisms) + enemies, 0
    for kind in range(len(bases.spans)):
        most_edges = max(most_edges, bases.spans[kind, STOP] - bases.spans[kind, INNER])
    prisms, spans = np.empty((most_prisms, 7)), np.empty((most_prisms, 2), np.int64)
    edges = np.empty((len(field.edges) + enemies * most_edges, 5))
    for edge in range(len(field.edges)):
        _copy(field.edges, edge, edges, edge)
    done = 0
    for state in range(len(units)):
        start, move, counts[state] = units[state, 0], moves[state], 0
        if kinds[state, 0] == NO_MODEL or (
            checked and not _legal(layout, units[state], kinds[state], flies)
        ):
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
        met = units[state, : 1 if flies else 1 + enemies]
        foes = _near_enemies(layout, met, kinds[state], move, (enemy_points, enemy_kinds))
        for way in range(0 if field.direct else len(field.blocks)):
            slows = 0.0 if way else field.slows
            models = in_the_way(field.space, way, bases, enemy_points[:foes], enemy_kinds[:foes])
            near = _nearby(field, way, models, start, move - slows, (prisms, spans, edges))
            points = np.empty((1 + len(field.corners[way]) + len(models[3]) + goals, 3))
            _copy(units[state], 0, points, 0)
            turns = 1
            for corners in (field.corners[way], models[3]):
                turns = _add_corners(corners, move - slows, points, turns)
            for goal in range(goals):
                _copy(grid, found[goal], points, turns + goal)
            count = turns + goals
            inches, ahead, before = np.empty(count), np.zeros(count), np.empty(count, np.int64)
            inches.fill(np.inf)
            inches[0] = 0
            walk(
                prisms[:near], edges, spans[:near], field.space.headroom, points[:count],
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
