"""Every move of a unit on hexes.

All work is done in a window: the nodes within the unit's reach, which in each column are one run
of the network's. Each gets a slot, numbered from 0, so that nothing is the size of the board.
A state is 8 * slot + facing.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import GAP, NODE, STEP
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.pointers import flat

UNREACHED = 2**30
# The rows of the scratch array: six by state, four by slot, and one by column.
WALK_COST, WALK_BEFORE, RUN_COST, RUN_BEFORE, QUEUE, WAITING = range(6)
JUMP_BEFORE, FLOWN, MARKS, NODES, SHIFTS = range(6, 11)
# A slot's MARKS: who holds it, and how it has been reached.
ENEMY, FRIEND, WALKED, RAN, JUMPED = 1, 2, 4, 8, 16


@inline
def _hexes_apart(nodes: Any, one: int, other: int) -> int:
    west, east = nodes[NODE * one + h.COLUMN], nodes[NODE * other + h.COLUMN]
    rows = nodes[NODE * other + h.ROW] - nodes[NODE * one + h.ROW]
    across, down = abs(east - west), abs(2 * rows + (east & 1) - (west & 1))
    return across + (max(down - across, 0) >> 1)


@inline
def _relax(search: Any, queued: int, state: int, cost: int, via: int) -> int:
    """Queue a state if `cost`, which nothing later can beat, is its best yet. Count the queue.

    No branch could guess whether it is, so the writes go to a spare entry when it is not.
    """
    costs, before, queue, spare = search
    better = cost < costs[state]
    costs[state], queue[queued] = min(cost, costs[state]), state
    before[spare + (state - spare) * better] = via
    return queued + better


@helper
def _walk(
    nodes: Any,
    steps: Any,
    first_step: Any,
    mover: Any,
    home: int,
    slots: int,
    cost_row: int,
    work: Any,
) -> None:
    """Search at a walk or at a run: fills `cost_row` of `work`, and the row after it.

    It is breadth first, an MP a round. The end of a dearer step waits for its round to be queued.
    """
    start, facing, budget, _, tons = mover
    barred, mark = 0, WALKED
    if cost_row == RUN_COST:
        budget, barred, mark = 3 * budget + 1 >> 1, h.NO_RUNNING, RAN
    costs, before, marks = flat(work[cost_row]), flat(work[cost_row + 1]), flat(work[MARKS])
    queue, waiting, node_at = flat(work[QUEUE]), flat(work[WAITING]), flat(work[NODES])
    search, shifts = (costs, before, queue, 8 * slots), flat(work[SHIFTS])
    west = nodes[NODE * node_at[0] + h.COLUMN]
    for state in range(8 * slots):
        costs[state] = UNREACHED
    done = queued = waits = 0
    for way in range(6):
        if facing == way or facing == a.NONE:
            queued = _relax(search, queued, 8 * home + way, 0, a.NONE)
    marks[home] |= mark

    for spent in range(budget):
        last, waited, waits = queued, waits, 0
        for n in range(waited):
            queue[queued] = waiting[waits] = state = waiting[n]
            queued, waits = queued + (costs[state] == spent + 1), waits + (costs[state] > spent + 1)
        for n in range(done, last):
            state = queue[n]
            here, way = state >> 3, state & 7
            node = node_at[here]
            queued = _relax(search, queued, state - 1 + 6 * (way == 0), spent + 1, state)
            queued = _relax(search, queued, state + 1 - 6 * (way == 5), spent + 1, state)
            for number in range(first_step[6 * node + way], first_step[6 * node + way + 1]):
                step, weight = STEP * number, tons
                cost, kind, to = spent + steps[step + h.COST], steps[step + h.KIND], steps[step]
                if kind & h.RIDE and nodes[NODE * node + h.LIFT] == nodes[NODE * start + h.LIFT]:
                    weight = max(tons - nodes[NODE * node + h.LOAD], 0)  # part of the load already
                if (cost > budget) | (kind & barred != 0) | (weight > steps[step + h.LIMIT]):
                    continue
                there = to - shifts[nodes[NODE * to + h.COLUMN] - west]
                passed = marks[here + steps[step + h.NEAR]] | marks[there + steps[step + h.FAR]]
                if (passed | marks[there]) & ENEMY:
                    continue
                marks[there] |= mark
                end = 8 * there + way
                if cost == spent + 1:
                    queued = _relax(search, queued, end, cost, state)
                elif cost < costs[end]:
                    waiting[waits] = end
                    waits += costs[end] == UNREACHED
                    costs[end], before[end] = cost, state
        done = last


@helper
def _jump(nodes: Any, gaps: Any, first_gap: Any, mover: Any, home: int, work: Any) -> None:
    """Flood the air outwards. Any path on which each hex is one further off is a shortest one."""
    start, _, _, budget, _ = mover
    before, flown, marks = flat(work[JUMP_BEFORE]), flat(work[FLOWN]), flat(work[MARKS])
    queue, node_at, shifts = flat(work[QUEUE]), flat(work[NODES]), flat(work[SHIFTS])
    west, ceiling = nodes[NODE * node_at[0] + h.COLUMN], nodes[NODE * start + h.LEVEL] + budget
    queue[0], before[home], flown[home] = home, a.NONE, 0
    marks[home] |= JUMPED
    done, waiting = 0, min(budget, 1)
    while done < waiting:
        here = queue[done]
        node, done = node_at[here], done + 1
        for number in range(first_gap[node], first_gap[node + 1]):
            to, hexes = gaps[GAP * number], flown[here] + gaps[GAP * number + h.HOP]
            if (gaps[GAP * number + h.SILL] > ceiling) | (hexes > budget):
                continue
            there = to - shifts[nodes[NODE * to + h.COLUMN] - west]
            if (marks[there] & JUMPED == 0) & (hexes == _hexes_apart(nodes, start, to)):
                marks[there] |= JUMPED
                before[there], flown[there], queue[waiting] = here, hexes, there
                waiting += 1


@helper
def _open_window(nodes: Any, first_node: Any, mover: Any, work: Any) -> tuple[int, int]:
    """Count the slots, and number them if `work` has room. Also returns the reach."""
    start, _, walk, jump, _ = mover
    column, row = nodes[NODE * start + h.COLUMN], nodes[NODE * start + h.ROW]
    reach, slots = max(3 * walk + 1 >> 1, jump), 0
    west = max(column - reach, 0)
    for across in range(west, min(column + reach + 1, len(first_node))):
        rows = 2 * reach - abs(across - column) + 1 >> 1
        first = first_node[across, max(row - rows, 0)]
        count = first_node[across, min(row + rows + 1, first_node.shape[1] - 1)] - first
        if work.size:
            node_at, marks = flat(work[NODES]), flat(work[MARKS])
            work[SHIFTS, across - west] = first - slots
            for n in range(count):
                node_at[slots + n], marks[slots + n] = first + n, 0
        slots += count
    return slots, reach


@inline
def _slot(nodes: Any, node: int, work: Any) -> int:
    west = nodes[NODE * work[NODES, 0] + h.COLUMN]
    return node - work[SHIFTS, nodes[NODE * node + h.COLUMN] - west]


@helper
def _occupy(nodes: Any, first_node: Any, at: int, mark: int, work: Any) -> None:
    """Mark a unit's slot, and in a lift every stop of its hex: it goes where the car does."""
    column, row, lift = (
        nodes[NODE * at + h.COLUMN],
        nodes[NODE * at + h.ROW],
        nodes[NODE * at + h.LIFT],
    )
    for node in range(first_node[column, row], first_node[column, row + 1]):
        if node == at or (lift != a.NONE and nodes[NODE * node + h.LIFT] == lift):
            work[MARKS, _slot(nodes, node, work)] |= mark


@helper
def _list_moves(
    nodes: Any, tons: int, home: int, slots: int, work: Any, out: Any, found: int, made: int
) -> tuple[int, int]:
    """Add to the `found` places and the `made` moves in `out`, and count them again."""
    places, moves, costs = out
    marks, node_at, flown = flat(work[MARKS]), flat(work[NODES]), flat(work[FLOWN])
    walked, ran = flat(work[WALK_COST]), flat(work[RUN_COST])
    for here in range(slots):
        mark, first = marks[here], made
        if mark < WALKED or mark & (ENEMY | FRIEND):
            continue
        for way in range(6 if mark & (WALKED | RAN) else 0):
            slow, fast = walked[8 * here + way], ran[8 * here + way]
            mode = a.RUN if slow == UNREACHED else a.WALK if slow else a.STAND
            moves[3 * made], moves[3 * made + 1], moves[3 * made + 2] = found, way + 1, mode
            costs[made] = min(slow, fast)
            made += min(slow, fast) != UNREACHED  # or else it is written over
        if mark & JUMPED and here != home and tons <= nodes[NODE * node_at[here] + h.BEARS]:
            for way in range(6):
                moves[3 * made], moves[3 * made + 1], moves[3 * made + 2] = found, way + 1, a.JUMP
                costs[made] = max(flown[here], 1)
                made += 1
        places[found] = nodes[NODE * node_at[here] + h.POSITION]
        found += made > first
    return found, made


@inline
def _mover(node_of: Any, movers: Any, n: int) -> tuple[Any, ...]:
    row = flat(movers[n])
    start = np.int64(node_of[row[a.START]])
    return start, row[a.FACING], row[a.WALK_MP], row[a.JUMP_MP], row[a.TONS]


@kernel
def explore(
    node_table: Any,
    first_node: Any,
    steps: Any,
    first_step: Any,
    gaps: Any,
    first_gap: Any,
    node_of: Any,
    movers: Any,
    enemies: int,
) -> tuple[Any, Any, Any, Any, Any]:
    """The moves of each of `movers`, the first `enemies` of whose OTHERS are its enemies.

    Returns the positions that they end on, the moves, their costs, where each mover's places and
    moves begin, and the last mover's scratch array, from which its paths can be read.
    """
    nodes, work = flat(node_table), np.empty((0, 0), np.int32)
    total = width = 0
    for n in range(len(movers)):
        slots, reach = _open_window(nodes, first_node, _mover(node_of, movers, n), work)
        total, width = total + slots, max(width, 8 * slots + reach + 1)
    work, firsts = np.empty((SHIFTS + 1, width), np.int32), np.empty((len(movers) + 1, 2), np.int64)
    places, costs = np.empty(total, np.int64), np.empty(12 * total, np.float64)
    moves = np.empty((12 * total, 3), np.int32)

    firsts[0, 0] = firsts[0, 1] = found = made = 0
    for n in range(len(movers)):
        mover = _mover(node_of, movers, n)
        slots, reach = _open_window(nodes, first_node, mover, work)
        for other in range(a.OTHERS, movers.shape[1]):
            at = node_of[movers[n, other]]
            if movers[n, other] != a.NONE and _hexes_apart(nodes, mover[a.START], at) <= reach:
                _occupy(
                    nodes, first_node, at, ENEMY if other < a.OTHERS + enemies else FRIEND, work
                )
        home = _slot(nodes, mover[a.START], work)
        work[MARKS, home] = 0
        for cost_row in range(WALK_COST, RUN_COST + 1, RUN_COST - WALK_COST):
            _walk(nodes, flat(steps), flat(first_step), mover, home, slots, cost_row, work)
        _jump(nodes, flat(gaps), flat(first_gap), mover, home, work)
        out = flat(places), flat(moves), flat(costs)
        found, made = _list_moves(nodes, mover[a.TONS], home, slots, work, out, found, made)
        firsts[n + 1, 0], firsts[n + 1, 1] = found, made
    return places[:found], moves[:made], costs[:made], firsts, work
