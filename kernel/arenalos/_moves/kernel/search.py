"""Every move of a unit on hexes.

All work is done in a window: the nodes within the unit's reach, which in each column are one run
of the network's. They are numbered afresh, so that nothing is the size of the board.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._base.jit import helper, inline, kernel
from arenalos._moves.kernel import arrays as a

UNREACHED = 2**30
ENEMY, FRIEND = 1, 2
# The rows of the scratch array. The first five are by state, the last three by node.
WALK_COST, WALK_BEFORE, RUN_COST, RUN_BEFORE, NEXT, PREVIOUS, JUMP_BEFORE, HELD, NODE = range(9)


@inline
def _run_mp(walk: int) -> int:
    return (3 * walk + 1) >> 1


@inline
def _hexes_apart(nodes: Any, one: int, other: int) -> int:
    west, east = nodes[one, a.COLUMN], nodes[other, a.COLUMN]
    across = abs(east - west)
    down = abs(2 * (nodes[other, a.ROW] - nodes[one, a.ROW]) + (east & 1) - (west & 1))
    return across + (max(down - across, 0) >> 1)


@inline
def _span(first_node: Any, column: int, row: int, across: int, reach: int) -> tuple[int, int]:
    """The nodes of the column `across` that are within `reach` of a hex."""
    rows = (2 * reach - abs(across - column) + 1) >> 1
    last = min(row + rows + 1, first_node.shape[1] - 1)
    return first_node[across, max(row - rows, 0)], first_node[across, last]


@inline
def _frame(nodes: Any, first_node: Any, mover: Any) -> tuple[int, int, int, int, int]:
    """The mover's column and row, its reach, and the columns at which its window starts and ends."""
    column, row = nodes[mover[a.START], a.COLUMN], nodes[mover[a.START], a.ROW]
    reach = max(_run_mp(mover[a.WALK_MP]), mover[a.JUMP_MP])
    return column, row, reach, max(column - reach, 0), min(column + reach + 1, len(first_node))


@inline
def _unlink(work: Any, state: int) -> None:
    after, before = work[NEXT, state], work[PREVIOUS, state]
    work[NEXT, before], work[PREVIOUS, after] = after, before


@inline
def _relax(work: Any, costs: int, rings: int, state: int, cost: int, before: int) -> None:
    """Waiting states are kept in one ring for each cost, headed by the slot `rings + cost`."""
    if cost < work[costs, state]:
        if work[costs, state] != UNREACHED:
            _unlink(work, state)
        work[costs, state], work[costs + 1, state] = cost, before
        last = work[PREVIOUS, rings + cost]
        work[NEXT, last] = work[PREVIOUS, rings + cost] = state
        work[NEXT, state], work[PREVIOUS, state] = rings + cost, last


@helper
def _walk(
    nodes: Any,
    steps: Any,
    first_step: Any,
    shifts: Any,
    west: int,
    count: int,
    mover: Any,
    costs: int,
    work: Any,
) -> None:
    """Dial's search, at a walk or at a run: fills the row `costs` and the one after it."""
    budget = mover[a.WALK_MP] if costs == WALK_COST else _run_mp(mover[a.WALK_MP])
    barred = 0 if costs == WALK_COST else a.NO_RUNNING
    start, tons, rings = mover[a.START], mover[a.TONS], 6 * count
    for state in range(rings):
        work[costs, state] = UNREACHED
    for head in range(rings, rings + budget + 1):
        work[NEXT, head] = work[PREVIOUS, head] = head
    home = start - shifts[nodes[start, a.COLUMN] - west]
    for facing in range(6):
        if mover[a.FACING] == facing or mover[a.FACING] == a.NONE:
            _relax(work, costs, rings, 6 * home + facing, 0, a.NONE)

    for spent in range(budget):
        state = work[NEXT, rings + spent]
        while state < rings:
            here = state // 6
            facing, node = state - 6 * here, work[NODE, here]
            _relax(work, costs, rings, state + (5 if facing == 0 else -1), spent + 1, state)
            _relax(work, costs, rings, state + (-5 if facing == 5 else 1), spent + 1, state)
            for step in range(first_step[6 * node + facing], first_step[6 * node + facing + 1]):
                cost, kind, weight = spent + steps[step, a.COST], steps[step, a.KIND], tons
                if kind & a.RIDE and nodes[node, a.LIFT] == nodes[start, a.LIFT]:
                    weight = max(tons - nodes[node, a.LOAD], 0)  # it is part of the load already
                if cost > budget or kind & barred or weight > steps[step, a.LIMIT]:
                    continue
                to, near, far = steps[step, a.TO], steps[step, a.NEAR], steps[step, a.FAR]
                shift = shifts[nodes[to // 6, a.COLUMN] - west]
                held = work[HELD, to // 6 - shift]
                if near != a.NONE:
                    held |= work[HELD, here + near - node]
                if far != a.NONE:
                    held |= work[HELD, far - shift]
                if not held & ENEMY:
                    _relax(work, costs, rings, to - 6 * shift, cost, state)
            state = work[NEXT, state]


@helper
def _jump(
    nodes: Any, gaps: Any, first_gap: Any, shifts: Any, west: int, mover: Any, work: Any
) -> None:
    """Flood the air outwards. Any path on which each hex is one further off is a shortest one."""
    start, budget = mover[a.START], mover[a.JUMP_MP]
    ceiling = nodes[start, a.LEVEL] + budget
    work[NEXT, 0] = home = start - shifts[nodes[start, a.COLUMN] - west]
    work[JUMP_BEFORE, home] = a.NONE
    done, waiting = 0, min(budget, 1)
    while done < waiting:
        here = work[NEXT, done]
        node, done = work[NODE, here], done + 1
        flown = _hexes_apart(nodes, start, node)
        for gap in range(first_gap[node], first_gap[node + 1]):
            to = gaps[gap, a.TO]
            apart = _hexes_apart(nodes, start, to)
            if gaps[gap, a.SILL] > ceiling or apart > budget:
                continue
            there = to - shifts[nodes[to, a.COLUMN] - west]
            if work[JUMP_BEFORE, there] == UNREACHED and (
                apart == flown + _hexes_apart(nodes, node, to)
            ):
                work[JUMP_BEFORE, there], work[NEXT, waiting] = here, there
                waiting += 1


@helper
def _open_window(
    nodes: Any, first_node: Any, mover: Any, others: Any, enemies: int, shifts: Any, work: Any
) -> int:
    """Number the window's nodes, mark those that other units hold, and count them."""
    column, row, reach, west, east = _frame(nodes, first_node, mover)
    count = 0
    for across in range(west, east):
        first, last = _span(first_node, column, row, across, reach)
        shifts[across - west] = first - count
        for node in range(first, last):
            work[NODE, count], work[HELD, count], work[JUMP_BEFORE, count] = node, 0, UNREACHED
            count += 1
    for unit in range(len(others)):
        at = others[unit]
        if at != a.NONE and _hexes_apart(nodes, mover[a.START], at) <= reach:
            across, down, lift = nodes[at, a.COLUMN], nodes[at, a.ROW], nodes[at, a.LIFT]
            for node in range(first_node[across, down], first_node[across, down + 1]):
                if node == at or (lift != a.NONE and nodes[node, a.LIFT] == lift):  # it rides too
                    work[HELD, node - shifts[across - west]] |= ENEMY if unit < enemies else FRIEND
    return count


@helper
def _list_moves(
    nodes: Any, mover: Any, here: int, place: int, work: Any, moves: Any, costs: Any, made: int
) -> int:
    """Add the moves that end on one node of the window. Returns the new number of moves."""
    node, start = work[NODE, here], mover[a.START]
    if work[HELD, here] and node != start:
        return made
    for facing in range(6):
        cost, mode = work[WALK_COST, 6 * here + facing], a.WALK
        if cost == UNREACHED:
            cost, mode = work[RUN_COST, 6 * here + facing], a.RUN
        if cost != UNREACHED:
            moves[made, a.PLACE], moves[made, a.HEADING] = place, facing + 1
            moves[made, a.MODE], costs[made] = mode if cost else a.STAND, cost
            made += 1
    if 0 <= work[JUMP_BEFORE, here] < UNREACHED and mover[a.TONS] <= nodes[node, a.BEARS]:
        for facing in range(6):
            moves[made, a.PLACE], moves[made, a.HEADING] = place, facing + 1
            moves[made, a.MODE], costs[made] = a.JUMP, max(_hexes_apart(nodes, start, node), 1)
            made += 1
    return made


@kernel
def explore(
    nodes: Any,
    first_node: Any,
    steps: Any,
    first_step: Any,
    gaps: Any,
    first_gap: Any,
    node_of: Any,
    movers: Any,
    others: Any,
    enemies: int,
) -> tuple[Any, Any, Any, Any, Any]:
    """The moves of each of `movers`, among its row of `others`: positions, the enemies' first.

    Returns the positions that they end on, the moves, their costs, where each mover's places and
    moves begin, and the last mover's scratch array, from which its paths can be read.
    """
    mover, held = np.empty(movers.shape[1], np.int64), np.empty(others.shape[1], np.int64)
    total = widest = furthest = 0
    for n in range(len(movers)):
        for field in range(len(mover)):
            mover[field] = node_of[movers[n, field]] if field == a.START else movers[n, field]
        column, row, reach, west, east = _frame(nodes, first_node, mover)
        count = 0
        for across in range(west, east):
            first, last = _span(first_node, column, row, across, reach)
            count += last - first
        total, widest, furthest = total + count, max(widest, count), max(furthest, reach)
    shifts = np.empty(2 * furthest + 1, np.int64)
    work = np.empty((NODE + 1, 6 * widest + furthest + 1), np.int32)
    places, firsts = np.empty(total, np.int64), np.empty((len(movers) + 1, 2), np.int64)
    moves, costs = np.empty((12 * total, 3), np.int32), np.empty(12 * total, np.float64)

    found = made = 0
    for n in range(len(movers)):
        firsts[n, 0], firsts[n, 1] = found, made
        for field in range(len(mover)):
            mover[field] = node_of[movers[n, field]] if field == a.START else movers[n, field]
        for unit in range(len(held)):
            held[unit] = a.NONE if others[n, unit] == a.NONE else node_of[others[n, unit]]
        west = _frame(nodes, first_node, mover)[3]
        count = _open_window(nodes, first_node, mover, held, enemies, shifts, work)
        for gait in range(WALK_COST, RUN_COST + 1, RUN_COST - WALK_COST):
            _walk(nodes, steps, first_step, shifts, west, count, mover, gait, work)
        _jump(nodes, gaps, first_gap, shifts, west, mover, work)
        for here in range(count):
            more = _list_moves(nodes, mover, here, found, work, moves, costs, made)
            if more > made:
                places[found] = nodes[work[NODE, here], a.POSITION]
                found, made = found + 1, more
    firsts[len(movers), 0], firsts[len(movers), 1] = found, made
    return places[:found], moves[:made], costs[:made], firsts, work
