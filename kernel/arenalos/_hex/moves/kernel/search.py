"""Every move of a unit on hexes, each by its cheapest path.

Infantry turn for nothing, so their search has one state a slot, from which they step every way.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel import steps as s
from arenalos._hex.moves.kernel import window as w
from arenalos._hex.moves.kernel.arrays import GAP, NODE, STEP, MoveTable
from arenalos._hex.moves.kernel.steps import MP_SHIFT, ONE_MP, UNREACHED
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.pointers import flat
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import MOVE


@inline
def _relax(search: Any, queued: int, state: int, key: int, via: int) -> int:
    """Keep a path if it is the best yet, and queue its state if it is cheaper. Count the queue.

    Nothing later can cost less. No branch could guess whether it is the best, so the writes go to
    a spare entry when it is not.
    """
    keys, before, queue, spare = search
    old = keys[state]
    keys[state], queue[queued] = min(key, old), state
    before[spare + (state - spare) * (key < old)] = via
    return queued + (key >> MP_SHIFT < old >> MP_SHIFT)


@helper
def _walk(table: Any, mover: Any, stance: int, number: int, work: Any) -> None:
    """Make the search of that number: fills its rows of KEYS and BEFORE.

    It is breadth first, an MP a round. The end of a dearer step waits for its round to be queued.
    """
    paths = s.pointers(table, work)
    nodes, steps, first_step, _, node_of, _, marks, _, _ = paths
    slots, home = work[w.SIZES, w.SLOTS], work[w.SIZES, w.HOME]
    on_foot, flies = table.about[h.UNIT_KIND] == h.INFANTRY, table.about[h.UNIT_KIND] == h.VTOL
    budget, barred = s.allowance(mover[a.WALK_MP], number, stance)
    barred |= h.BACKWARD * on_foot
    keys, before = flat(work[w.KEYS + number]), flat(work[w.BEFORE + number])
    queue, waiting = flat(work[w.QUEUE]), flat(work[w.WAITING])
    search, ways = (keys, before, queue, 8 * slots), 6 if on_foot else 1
    for state in range(8 * slots):
        keys[state] = UNREACHED
    done = queued = waits = 0
    for way in range(1 if on_foot else 6):
        state = 8 * home + way
        if not stance & h.RISES:
            if budget >= 0 and (on_foot or mover[a.FACING] == way or mover[a.FACING] == a.NONE):
                queued = _relax(search, queued, state, s.AT_REST, a.NONE)
        elif budget >= h.STAND_UP_MP:
            keys[state], before[state] = s.AT_REST + h.STAND_UP_MP * ONE_MP, a.NONE
            waiting[waits], waits = state, waits + 1
    marks[home] |= w.WALKED

    for spent in range(budget):
        last, waited, waits = queued, waits, 0
        for n in range(waited):
            queue[queued] = waiting[waits] = state = waiting[n]
            cost = keys[state] >> MP_SHIFT
            queued, waits = queued + (cost == spent + 1), waits + (cost > spent + 1)
        for n in range(done, last):
            state = queue[n]
            here, way, key = state >> 3, state & 7, keys[state]
            node = node_of[here]
            if not (on_foot or (flies and nodes[NODE * node + h.FLAGS] & h.LANDED)):
                queued = _relax(search, queued, state - 1 + 6 * (way == 0), key + ONE_MP, state)
                queued = _relax(search, queued, state + 1 - 6 * (way == 5), key + ONE_MP, state)
            leaving = s.toll_to_leave(paths, node)
            for index in range(first_step[6 * node + way], first_step[6 * node + way + ways]):
                cost, kind = s.cost_of(paths, leaving, STEP * index), steps[STEP * index + h.KIND]
                if (spent + cost > budget) | (kind & barred != 0):
                    continue
                there = s.destination(paths, mover, here, STEP * index)
                if there == a.NONE:
                    continue
                marks[there] |= w.WALKED
                end, new = 8 * there + way, s.after_step(key, cost, kind, marks[there])
                if cost == 1:
                    queued = _relax(search, queued, end, new, state)
                elif new < keys[end]:
                    waiting[waits] = end
                    waits += keys[end] == UNREACHED
                    keys[end], before[end] = new, state
        done = last


@inline
def best_path(work: Any, searches: int, state: int) -> tuple[int, int]:
    """The search whose path to a state is listed, and its key. A run is only where no walk is."""
    keys, width = flat(work), work.shape[1]
    slow, fast = keys[state], keys[width + state]
    walk, run = 0, s.RUNNING
    if searches > s.ON_ROADS:
        paved = s.ON_ROADS * width + state
        walk += s.ON_ROADS * (keys[paved] < slow)
        run += s.ON_ROADS * (keys[paved + width] < fast)
        slow, fast = min(slow, keys[paved]), min(fast, keys[paved + width])
    walks = slow != UNREACHED
    return walk if walks else run, slow if walks else fast


@helper
def _minimum_move(table: Any, mover: Any, work: Any) -> None:
    """Add the one step ahead that a unit may take whatever it costs."""
    paths, home = s.pointers(table, work), work[w.SIZES, w.HOME]
    _, steps, first_step, _, _, _, marks, _, _ = paths
    on_foot, first = table.about[h.UNIT_KIND] == h.INFANTRY, 6 * mover[a.START]
    number, leaving = 0 if on_foot else s.RUNNING, s.toll_to_leave(paths, mover[a.START])
    for way in range(6):
        if not (on_foot or mover[a.FACING] == way or mover[a.FACING] == a.NONE):
            continue
        for index in range(first_step[first + way], first_step[first + way + 1]):
            cost = s.cost_of(paths, leaving, STEP * index)
            kind = steps[STEP * index + h.KIND]
            there = s.destination(paths, mover, home, STEP * index)
            if there == a.NONE or kind & (h.BACKWARD | h.VERTICAL) or cost >= h.SHUT:
                continue
            facing = 0 if on_foot else way
            end = 8 * there + facing
            if best_path(work, work[w.SIZES, w.SEARCHES], end)[1] == UNREACHED:
                marks[there] |= w.WALKED
                work[w.KEYS + number, end] = s.after_step(s.AT_REST, cost, kind, marks[there])
                work[w.BEFORE + number, end] = 8 * home + facing


@helper
def _jump(table: Any, mover: Any, work: Any) -> None:
    """Flood the air outwards. Any path on which each hex is one further off is a shortest one."""
    nodes, gaps, first_gap = flat(table.nodes), flat(table.gaps), flat(table.first_gap)
    start, budget, home = NODE * mover[a.START], mover[a.JUMP_MP], work[w.SIZES, w.HOME]
    before, flown, marks = flat(work[w.JUMP_BEFORE]), flat(work[w.FLOWN]), flat(work[w.MARKS])
    queue, node_of, shifts = flat(work[w.QUEUE]), flat(work[w.NODES]), flat(work[w.SHIFTS])
    west, ceiling = nodes[NODE * node_of[0] + h.COLUMN], nodes[start + h.LEVEL] + budget
    column, row = nodes[start + h.COLUMN], nodes[start + h.ROW]
    queue[0], before[home], flown[home] = home, a.NONE, 0
    marks[home] |= w.JUMPED
    done, waiting = 0, 1
    while done < waiting:
        here = queue[done]
        node, done = node_of[here], done + 1
        for number in range(first_gap[node], first_gap[node + 1]):
            to, hexes = gaps[GAP * number], flown[here] + gaps[GAP * number + h.HOP]
            if (gaps[GAP * number + h.SILL] > ceiling) | (hexes > budget):
                continue
            far_column, far_row = nodes[NODE * to + h.COLUMN], nodes[NODE * to + h.ROW]
            there, apart = (
                to - shifts[far_column - west],
                w.hexes_apart(column, row, far_column, far_row),
            )
            if (marks[there] & w.JUMPED == 0) & (hexes == apart):
                marks[there] |= w.JUMPED
                before[there], flown[there], queue[waiting] = here, hexes, there
                waiting += 1


@helper
def _list_moves(
    table: Any, tons: int, stance: int, work: Any, out: Any, found: int, made: int
) -> tuple[int, int]:
    """Add to the `found` places and the `made` moves in `out`, and count them again."""
    places, moves, costs = out
    nodes, kind, searches = flat(table.nodes), table.about[h.UNIT_KIND], work[w.SIZES, w.SEARCHES]
    marks, node_of, flown = flat(work[w.MARKS]), flat(work[w.NODES]), flat(work[w.FLOWN])
    dropping, prone = stance & h.DROPS != 0, stance & (h.DROPS | h.LIES) != 0
    for here in range(work[w.SIZES, w.SLOTS]):
        mark, first = marks[here], made
        if not mark & (w.WALKED | w.JUMPED) or mark & w.FULL:
            continue
        node, at_home = NODE * node_of[here], here == work[w.SIZES, w.HOME]
        if stance == h.UNLISTED:
            places[found] = nodes[node + h.POSITION]
            found += (mark & w.WALKED != 0) | (tons <= nodes[node + h.BEARS])
            continue
        altitude = nodes[node + h.POSITION] // len(table.positions) if kind == h.VTOL else 0
        shared = altitude << a.ALTITUDE_BIT | prone << a.PRONE_BIT
        # Rising and dropping again on the spot is no better than lying there.
        for way in range(
            6 if mark & w.WALKED and not (at_home and stance == h.RISES | h.DROPS) else 0
        ):
            search, key = best_path(work, searches, 8 * here + way * (kind != h.INFANTRY))
            cost = (key >> MP_SHIFT) + dropping
            mode = (cost > 0) + (search & s.RUNNING)
            move, costs[made] = MOVE * made, cost
            moves[move + a.PLACE], moves[move + a.HEADING] = found, way + 1
            moves[move + a.MODE] = mode
            moves[move + a.TRAITS] = shared | s.traits(kind, mode, s.hexes_of(key), key | mark)
            made += key != UNREACHED  # or else it is written over
        if mark & w.JUMPED and not at_home and tons <= nodes[node + h.BEARS]:
            jumped = s.traits(kind, a.JUMP, flown[here], mark)
            for way in range(6):
                move, costs[made] = MOVE * made, max(flown[here], 1)
                moves[move + a.PLACE], moves[move + a.HEADING] = found, way + 1
                moves[move + a.MODE], moves[move + a.TRAITS] = a.JUMP, jumped
                made += 1
        places[found] = nodes[node + h.POSITION]
        found += made > first
    return found, made


@inline
def mover_of(table: Any, movers: Any, n: int) -> tuple[Any, ...]:
    """The numbers of a mover, with a node for its START: NONE if the unit cannot be there."""
    row = flat(movers[n])
    start = w.node_at(table, row[a.START])
    if start != a.NONE and not table.nodes[start, h.FLAGS] & h.CAN_BE:
        start = a.NONE
    return start, row[a.FACING], row[a.WALK_MP], row[a.JUMP_MP], row[a.TONS]


@inline
def _extent(table: Any, mover: Any) -> tuple[int, int]:
    """How many searches a mover needs, and how many hexes it can go."""
    kind, walk = table.about[h.UNIT_KIND], mover[a.WALK_MP]
    on_road = table.nodes[mover[a.START], h.FLAGS] & h.ON_ROAD != 0
    bonus = on_road and walk > 0 and (kind == h.TRACKED or kind == h.WHEELED)
    farthest = walk if kind == h.INFANTRY else (3 * walk + 1 >> 1) + bonus
    return 4 if bonus else 2, max(farthest, mover[a.JUMP_MP])


@helper
def _search(table: Any, mover: Any, stance: int, work: Any) -> None:
    """Walk, run and jump, in a window that is open and occupied."""
    home = work[w.SIZES, w.HOME] = w.slot_of(flat(table.nodes), mover[a.START], work)
    work[w.MARKS, home] &= h.HAZARD  # whoever else is there, it may stay or go
    for number in range(work[w.SIZES, w.SEARCHES]):
        if number and table.about[h.UNIT_KIND] == h.INFANTRY:  # they cannot run
            for state in range(8 * work[w.SIZES, w.SLOTS]):
                work[w.KEYS + number, state] = UNREACHED
        else:
            _walk(table, mover, stance, number, work)
    if stance == h.UPRIGHT and mover[a.WALK_MP]:
        _minimum_move(table, mover, work)
    if stance == h.UPRIGHT and mover[a.JUMP_MP]:
        _jump(table, mover, work)


@kernel
def explore(
    network: tuple[Any, ...], movers: Any, others: Any, enemies: Any, stance: Any
) -> tuple[Any, Any, Any, Any, Any]:
    """The moves of each of `movers`. `others` describes its OTHERS, with the `enemies` first.

    Returns the positions that they end on, the moves, their costs, where each mover's places and
    moves begin, and the last mover's scratch array, from which its paths can be read. A unit that
    cannot be where it starts has no moves. `network` is a `MoveTable` as a plain tuple, which Numba
    takes in far more quickly.
    """
    table, work = MoveTable(*network), np.empty((0, 0), np.int32)
    total, width = 0, w.SEARCHES + 1
    for n in range(len(movers)):
        mover = mover_of(table, movers, n)
        if mover[a.START] != a.NONE:
            reach = _extent(table, mover)[1]
            slots = w.open_window(table, mover[a.START], reach, work)
            total, width = total + slots, max(width, 8 * slots + 1)
    work, firsts = (
        np.empty((w.SIZES + 1, width), np.int32),
        np.empty((len(movers) + 1, 2), np.int64),
    )
    places, costs = np.empty(total, np.int64), np.empty(12 * total, np.float64)
    moves = np.empty((12 * total, MOVE), np.int32)

    firsts[0, 0] = firsts[0, 1] = found = made = 0
    for n in range(len(movers)):
        mover = mover_of(table, movers, n)
        if mover[a.START] != a.NONE:
            work[w.SIZES, w.SEARCHES], reach = _extent(table, mover)
            work[w.SIZES, w.SLOTS] = w.open_window(table, mover[a.START], reach, work)
            for slot in range(movers.shape[1] - a.OTHERS):
                at = movers[n, a.OTHERS + slot]
                if at != a.NONE:
                    w.occupy(table, mover, reach, at, flat(others[slot]), slot < enemies, work)
            _search(table, mover, stance & ~h.UNLISTED, work)
            out = flat(places), flat(moves), flat(costs)
            found, made = _list_moves(table, mover[a.TONS], stance, work, out, found, made)
        firsts[n + 1, 0], firsts[n + 1, 1] = found, made
    return places[:found], moves[:made], costs[:made], firsts, work
