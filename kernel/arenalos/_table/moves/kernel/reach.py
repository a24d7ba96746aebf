"""Where the moving model can end in each of many states, what it costs, and by which path.

The goals are the grid's positions that are within a straight move, and clear of the other models.
`walk` finds the shortest way to each, among the nearby prisms and enemies. It runs once through the
forests and, if those slow the model, once round them. Each of the two is a `way`.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.moves import NONE
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._table.model.tolerances import LEVEL, SKIN
from arenalos._table.moves.kernel.arrays import INNER, OUTER, STOP
from arenalos._table.moves.kernel.models import in_the_way
from arenalos._table.moves.kernel.walk import EAST, NORTH, SOUTH, WEST, Z, walk
from arenalos._table.sight.kernel.arrays import X, Y
from arenalos._table.sight.kernel.placing import fits, supported
from arenalos._table.sight.kernel.polygons import TWO_MODELS, distance
from arenalos._table.sight.kernel.records import NO_MODEL

# What is wrong with a state.
LEGAL, IN_A_SOLID, IN_MID_AIR, OVERLAPPING = range(4)
# A turn of a walk is a row of X, Y, Z and the index of the turn BEFORE it, or NONE for the start.
BEFORE = 3


@inline
def _apart(one: Any, other: Any) -> Any:
    return np.sqrt((one[X] - other[X]) ** 2 + (one[Y] - other[Y]) ** 2)


@inline
def _straight(one: Any, other: Any) -> Any:
    return np.sqrt((one[X] - other[X]) ** 2 + (one[Y] - other[Y]) ** 2 + (one[Z] - other[Z]) ** 2)


@helper
def _overlaps(outlines: Any, a: Any, here: Any, b: Any, there: Any, margin: Any) -> bool:
    """Whether model `a` at `here` comes within a margin of model `b` at `there`.

    `margin` is the inches across and the inches up. Models that share some height need only the
    first.
    """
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
    return bool(
        distance(mine, here[X] - there[X], here[Y] - there[Y], theirs, TWO_MODELS) <= radii + across
    )


@helper
def _fault(layout: Any, points: Any, kinds: Any, flies: bool) -> tuple[int, int, int]:
    """The first thing that is wrong with a state, or LEGAL, and the two units that it concerns."""
    terrain, outlines = layout.terrain, layout.outlines
    for unit in range(len(points)):
        if kinds[unit] != NO_MODEL:
            model, at = layout.models[kinds[unit]], points[unit]
            if not fits(terrain, model, outlines, at[X], at[Y], at[Z]):
                return IN_A_SOLID, unit, unit
            if not (unit or flies or supported(terrain, model, outlines, at[X], at[Y], at[Z])):
                return IN_MID_AIR, unit, unit
    for unit in range(len(points)):
        for other in range(unit + 1, len(points)):
            if kinds[unit] != NO_MODEL and kinds[other] != NO_MODEL:
                one, another = layout.models[kinds[unit]], layout.models[kinds[other]]
                if _overlaps(outlines, one, points[unit], another, points[other], (0.0, 0.0)):
                    return OVERLAPPING, unit, other
    return LEGAL, 0, 0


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
    layout: Any, field: Any, ground: Any, states: Any, out: Any
) -> tuple[Any, int, tuple[int, int, int]]:
    """Write each state's places, end to end. A state with no mover has none.

    Standing still comes first, at the position NONE if the start is off the grid. Returns the turns
    of the last state's walks. It stops at an illegal state, and also returns that and its `_fault`.

    Args:
        ground: The grid's points, whether a move may end on each, the engagement ranges, and the
            `Bases` of the layout's models.
        states: The [state, unit] points and models of the mover, its enemies and its friends; the
            number of enemies; each state's move and stretch of the grid; whether the mover flies;
            and whether to check the states.
        out: The count of each state's places; and each place's position, its cost, and the last
            turn of the walk to it.
    """
    grid, may_end, engaged, bases = ground
    counts, positions, costs, last_turns = out
    units, kinds, enemies, moves, stretches, flies, checked = states
    enemy_points, enemy_kinds = np.empty((enemies, 3)), np.empty(enemies, np.int64)
    most_prisms, most_edges = len(field.prisms) + enemies, 0
    for kind in range(len(bases.spans)):
        most_edges = max(most_edges, bases.spans[kind, STOP] - bases.spans[kind, INNER])
    prisms, spans = np.empty((most_prisms, 7)), np.empty((most_prisms, 2), np.int64)
    edges = np.empty((len(field.edges) + enemies * most_edges, 5))
    for edge in range(len(field.edges)):
        _copy(field.edges, edge, edges, edge)
    done, trail = 0, np.empty((1, 4))
    for state in range(len(units)):
        start, move, counts[state] = units[state, 0], moves[state], 0
        if kinds[state, 0] == NO_MODEL:
            continue
        fault = _fault(layout, units[state], kinds[state], flies) if checked else (LEGAL, 0, 0)
        if fault[0] != LEGAL:
            return trail, state, fault
        positions[done], costs[done], last_turns[done], goals = NONE, 0.0, NONE, 0
        found, cost, last = positions[done + 1 :], costs[done + 1 :], last_turns[done + 1 :]
        _copy(units[state], 0, trail, 0)
        trail[0, BEFORE], used = NONE, 1
        for position in range(stretches[state, 0], stretches[state, 1]):
            spot = grid[position]
            apart = _straight(spot, start)
            if apart == 0:
                positions[done] = position
            elif apart <= move + SKIN and may_end[position]:
                found[goals], last[goals] = position, 0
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
            before.fill(NONE)
            inches[0] = 0
            walk(
                prisms[:near], edges, spans[:near], field.space.headroom, points[:count],
                ahead, turns, move - slows, np.inf, field.direct, inches, before,
            )  # fmt: skip
            for goal in range(goals):
                if inches[turns + goal] + slows <= cost[goal]:  # of equals, the one round forests
                    cost[goal], last[goal] = (
                        inches[turns + goal] + slows,
                        used + before[turns + goal],
                    )
            longer = np.empty((used + turns, 4))
            for turn in range(used):
                _copy(trail, turn, longer, turn)
            for turn in range(turns):
                _copy(points, turn, longer, used + turn)
                longer[used + turn, BEFORE] = NONE if before[turn] == NONE else used + before[turn]
            trail, used = longer, used + turns
        kept = 0
        for goal in range(goals):
            found[kept], cost[kept], last[kept] = found[goal], cost[goal], last[goal]
            kept += cost[kept] < np.inf
        counts[state] = kept + 1
        done += kept + 1
    return trail, 0, (LEGAL, 0, 0)
