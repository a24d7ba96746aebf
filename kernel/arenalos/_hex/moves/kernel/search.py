"""Every move of a unit on hexes, each by its cheapest path.

For each mover, `explore` opens a window on the network (`window.py`) and marks the other units in
it. It then searches once walking and once running, and again for both on roads alone if the unit
earns a bonus there. It adds the minimum move and the jumps, and lists what was reached.

Infantry turn for nothing, so their search has one state a slot, from which they step every way.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.moves import (
    ALTITUDE_BIT,
    HEADING,
    JUMP,
    MODE,
    MOVE,
    NONE,
    PLACE,
    PRONE_BIT,
    TRAITS,
)
from arenalos._hex.model.grid import centre, distance
from arenalos._hex.model.meeting import SIGHT_X, SIGHT_Y
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel import stepping, window
from arenalos._hex.moves.kernel.arrays import GAP, NODE, STEP, MoveTable
from arenalos._hex.moves.kernel.stepping import (
    AT_REST,
    MP_SHIFT,
    ON_ROADS,
    ONE_MP,
    RUNNING,
    UNREACHED,
)
from arenalos._hex.moves.kernel.window import (
    BEFORE,
    FLOWN,
    FULL,
    HOME,
    JUMP_BEFORE,
    JUMPED,
    KEYS,
    MARKS,
    NODES,
    QUEUE,
    SEARCHES,
    SHIFTS,
    SIZES,
    SLOTS,
    WAITING,
    WALKED,
)
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.fetch import read_ahead
from arenalos._jit.pointers import flat


@inline
def _relax(search: Any, queued: int, state: int, key: int, via: int) -> int:
    """Keep a path to a state if it is the best yet, and queue the state if its cost has fallen.

    Returns the new length of the queue. The processor could not predict whether a path is the best,
    so there is no branch: the writes go to a spare entry when it is not.
    """
    keys, before, queue, spare = search
    old = keys[state]
    keys[state], queue[queued] = min(key, old), state
    before[spare + (state - spare) * (key < old)] = via
    return queued + (key >> MP_SHIFT < old >> MP_SHIFT)


@inline
def _fetch_steps(steps: Any, first: int) -> None:
    """Start fetching the steps from a state that has been reached, and from a turn either way.

    A large map's network does not stay in the CPU's cache, and the search would wait for each.
    """
    for offset in range(-2 * STEP, 4 * STEP + 1, 2 * STEP):
        read_ahead(steps, STEP * first + offset)


@helper
def _walk(table: Any, mover: Any, stance: int, number: int, work: Any) -> None:
    """Make one search on the ground, and fill its rows of KEYS and BEFORE.

    Its `number` has the bits RUNNING and ON_ROADS. It is breadth first, with a round for each MP.
    The end of a step that costs 1 joins the QUEUE at once. That of a dearer one is WAITING until
    its round comes.
    """
    paths = stepping.pointers(table, work)
    nodes, steps, first_step, _, node_of, _, marks, _, _ = paths
    slots, home = work[SIZES, SLOTS], work[SIZES, HOME]
    on_foot, flies = (
        table.about[net.UNIT_KIND] == net.INFANTRY,
        table.about[net.UNIT_KIND] == net.VTOL,
    )
    budget, barred = stepping.allowance(mover[net.WALK_MP], number, stance)
    barred |= net.BACKWARD * on_foot
    keys, before = flat(work[KEYS + number]), flat(work[BEFORE + number])
    queue, waiting = flat(work[QUEUE]), flat(work[WAITING])
    search, ways = (keys, before, queue, 8 * slots), 6 if on_foot else 1
    for state in range(8 * slots):
        keys[state] = UNREACHED
    done = queued = waits = 0
    for way in range(1 if on_foot else 6):
        state = 8 * home + way
        if not stance & net.RISES:
            if budget >= 0 and (on_foot or mover[net.FACING] == way or mover[net.FACING] == NONE):
                queued = _relax(search, queued, state, AT_REST, NONE)
        elif budget >= net.STAND_UP_MP:
            keys[state], before[state] = AT_REST + net.STAND_UP_MP * ONE_MP, NONE
            waiting[waits], waits = state, waits + 1
    marks[home] |= WALKED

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
            if not (on_foot or (flies and nodes[NODE * node + net.FLAGS] & net.LANDED)):
                queued = _relax(search, queued, state - 1 + 6 * (way == 0), key + ONE_MP, state)
                queued = _relax(search, queued, state + 1 - 6 * (way == 5), key + ONE_MP, state)
            leaving = stepping.toll_to_leave(paths, node)
            for index in range(first_step[6 * node + way], first_step[6 * node + way + ways]):
                cost, kind = (
                    stepping.cost_of(paths, leaving, STEP * index),
                    steps[STEP * index + net.KIND],
                )
                if (spent + cost > budget) | (kind & barred != 0):
                    continue
                there = stepping.destination(paths, mover, here, STEP * index)
                if there == NONE:
                    continue
                marks[there] |= WALKED
                _fetch_steps(steps, first_step[6 * steps[STEP * index + net.TO] + way])
                end, new = 8 * there + way, stepping.after_step(key, cost, kind, marks[there])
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
    walk, run = 0, RUNNING
    if searches > ON_ROADS:
        paved = ON_ROADS * width + state
        walk += ON_ROADS * (keys[paved] < slow)
        run += ON_ROADS * (keys[paved + width] < fast)
        slow, fast = min(slow, keys[paved]), min(fast, keys[paved + width])
    walks = slow != UNREACHED
    return walk if walks else run, slow if walks else fast


@helper
def _minimum_move(table: Any, mover: Any, work: Any) -> None:
    """Add the one step ahead that a unit may take whatever it costs."""
    paths, home = stepping.pointers(table, work), work[SIZES, HOME]
    _, steps, first_step, _, _, _, marks, _, _ = paths
    on_foot, first = table.about[net.UNIT_KIND] == net.INFANTRY, 6 * mover[net.START]
    number, leaving = (
        0 if on_foot else RUNNING,
        stepping.toll_to_leave(paths, mover[net.START]),
    )
    for way in range(6):
        if not (on_foot or mover[net.FACING] == way or mover[net.FACING] == NONE):
            continue
        for index in range(first_step[first + way], first_step[first + way + 1]):
            cost = stepping.cost_of(paths, leaving, STEP * index)
            kind = steps[STEP * index + net.KIND]
            there = stepping.destination(paths, mover, home, STEP * index)
            if there == NONE or kind & (net.BACKWARD | net.VERTICAL) or cost >= net.SHUT:
                continue
            facing = 0 if on_foot else way
            end = 8 * there + facing
            if best_path(work, work[SIZES, SEARCHES], end)[1] == UNREACHED:
                marks[there] |= WALKED
                work[KEYS + number, end] = stepping.after_step(AT_REST, cost, kind, marks[there])
                work[BEFORE + number, end] = 8 * home + facing


@inline
def _across_from(nodes: Any, half: int, other: int) -> bool:
    """Whether a node lies beyond the line that divides the hex of `half`. Both are offsets."""
    x, y = centre(nodes[half + net.COLUMN], nodes[half + net.ROW])
    far_x, far_y = centre(nodes[other + net.COLUMN], nodes[other + net.ROW])
    own, far = nodes[half + net.HALF], nodes[other + net.HALF]
    east, south = far_x + SIGHT_X[far] - x, far_y + SIGHT_Y[far] - y
    return bool(east * SIGHT_X[own] + south * SIGHT_Y[own] < 0)


@helper
def _jump(table: Any, mover: Any, work: Any) -> None:
    """Flood the air outwards. Any path on which each hex is one further off is a shortest one.

    A path that has come to the far half of a split hex does not turn back over its dividing line,
    as it would to leave by one window and come in by another.
    """
    nodes, gaps, first_gap = flat(table.nodes), flat(table.gaps), flat(table.first_gap)
    start, budget, home = (
        NODE * mover[net.START],
        mover[net.JUMP_MP],
        work[SIZES, HOME],
    )
    before, flown, marks = (
        flat(work[JUMP_BEFORE]),
        flat(work[FLOWN]),
        flat(work[MARKS]),
    )
    queue, node_of, shifts = (
        flat(work[QUEUE]),
        flat(work[NODES]),
        flat(work[SHIFTS]),
    )
    west, ceiling = nodes[NODE * node_of[0] + net.COLUMN], nodes[start + net.LEVEL] + budget
    column, row = nodes[start + net.COLUMN], nodes[start + net.ROW]
    queue[0], before[home], flown[home] = home, NONE, 0
    marks[home] |= JUMPED
    done, waiting = 0, 1
    while done < waiting:
        here = queue[done]
        node, done = node_of[here], done + 1
        if nodes[NODE * node + net.FLAGS] & (net.SUBMERGED if here == home else net.INDOORS):
            continue
        crossed = nodes[NODE * node + net.HALF] != 0 and _across_from(nodes, NODE * node, start)
        for number in range(first_gap[node], first_gap[node + 1]):
            to, hexes = gaps[GAP * number], flown[here] + gaps[GAP * number + net.HOP]
            if (gaps[GAP * number + net.SILL] > ceiling) | (hexes > budget):
                continue
            if crossed and _across_from(nodes, NODE * node, NODE * to):
                continue
            far_column, far_row = nodes[NODE * to + net.COLUMN], nodes[NODE * to + net.ROW]
            there, apart = (
                to - shifts[far_column - west],
                distance(column, row, far_column, far_row),
            )
            if (marks[there] & JUMPED == 0) & (hexes == apart):
                marks[there] |= JUMPED
                before[there], flown[there], queue[waiting] = here, hexes, there
                waiting += 1
                read_ahead(gaps, GAP * first_gap[to])
                read_ahead(gaps, GAP * first_gap[to + 1] - 1)


@helper
def _list_moves(
    table: Any, tons: int, stance: int, work: Any, out: Any, found: int, made: int
) -> tuple[int, int]:
    """Append what the searches reached to `out`, which holds `found` places and `made` moves.

    Returns the two new counts.
    """
    places, moves, costs = out
    nodes, kind, searches = (
        flat(table.nodes),
        table.about[net.UNIT_KIND],
        work[SIZES, SEARCHES],
    )
    marks, node_of, flown = (
        flat(work[MARKS]),
        flat(work[NODES]),
        flat(work[FLOWN]),
    )
    dropping, prone = stance & net.DROPS != 0, stance & (net.DROPS | net.LIES) != 0
    for here in range(work[SIZES, SLOTS]):
        mark, first = marks[here], made
        if not mark & (WALKED | JUMPED) or mark & FULL:
            continue
        node, at_home = NODE * node_of[here], here == work[SIZES, HOME]
        if stance == net.UNLISTED:
            places[found] = nodes[node + net.POSITION]
            found += (mark & WALKED != 0) | (tons <= nodes[node + net.BEARS])
            continue
        altitude = nodes[node + net.POSITION] // len(table.positions) if kind == net.VTOL else 0
        shared = altitude << ALTITUDE_BIT | prone << PRONE_BIT
        # Rising and dropping again on the spot is no better than lying there.
        for way in range(
            6 if mark & WALKED and not (at_home and stance == net.RISES | net.DROPS) else 0
        ):
            search, key = best_path(work, searches, 8 * here + way * (kind != net.INFANTRY))
            cost = (key >> MP_SHIFT) + dropping
            mode = (cost > 0) + (search & RUNNING)
            move, costs[made] = MOVE * made, cost
            moves[move + PLACE], moves[move + HEADING] = found, way + 1
            moves[move + MODE] = mode
            moves[move + TRAITS] = shared | stepping.traits(
                kind, mode, stepping.hexes_of(key), key | mark
            )
            made += key != UNREACHED  # or else it is written over
        if mark & JUMPED and not at_home and tons <= nodes[node + net.BEARS]:
            jumped = stepping.traits(kind, JUMP, flown[here], mark)
            for way in range(6):
                move, costs[made] = MOVE * made, max(flown[here], 1)
                moves[move + PLACE], moves[move + HEADING] = found, way + 1
                moves[move + MODE], moves[move + TRAITS] = JUMP, jumped
                made += 1
        places[found] = nodes[node + net.POSITION]
        found += made > first
    return found, made


@inline
def mover_of(table: Any, movers: Any, n: int) -> tuple[Any, ...]:
    """The first columns of mover `n`, with a node as its START, or NONE if it cannot be there."""
    row = flat(movers[n])
    start = window.node_at(table, row[net.START])
    if start != NONE and not table.nodes[start, net.FLAGS] & net.CAN_BE:
        start = NONE
    return start, row[net.FACING], row[net.WALK_MP], row[net.JUMP_MP], row[net.TONS]


@inline
def _extent(table: Any, mover: Any) -> tuple[int, int]:
    """How many searches a mover needs, and how many hexes it can go."""
    kind, walk = table.about[net.UNIT_KIND], mover[net.WALK_MP]
    on_road = table.nodes[mover[net.START], net.FLAGS] & net.ON_ROAD != 0
    bonus = on_road and walk > 0 and net.TRACKED <= kind <= net.HOVER
    farthest = max(walk, 1) if kind == net.INFANTRY else (3 * walk + 1 >> 1) + bonus
    return 4 if bonus else 2, max(farthest, mover[net.JUMP_MP])


@helper
def _search(table: Any, mover: Any, stance: int, work: Any) -> None:
    """Walk, run and jump, in a window that is open and occupied."""
    home = work[SIZES, HOME] = window.slot_of(flat(table.nodes), mover[net.START], work)
    work[MARKS, home] &= net.HAZARD  # whoever else is there, it may stay or go
    for number in range(work[SIZES, SEARCHES]):
        if number and table.about[net.UNIT_KIND] == net.INFANTRY:  # they cannot run
            for state in range(8 * work[SIZES, SLOTS]):
                work[KEYS + number, state] = UNREACHED
        else:
            _walk(table, mover, stance, number, work)
    if stance == net.UPRIGHT and (mover[net.WALK_MP] or table.about[net.UNIT_KIND] == net.INFANTRY):
        _minimum_move(table, mover, work)
    if stance == net.UPRIGHT and mover[net.JUMP_MP]:
        _jump(table, mover, work)


@kernel
def explore(
    network: tuple[Any, ...], movers: Any, others: Any, enemies: Any, stance: Any
) -> tuple[Any, Any, Any, Any, Any]:
    """The moves of each of `movers`. `others` describes its OTHERS, with the `enemies` first.

    Returns the numbers of the places that they end on, a `Survey`'s moves, costs and firsts,
    and the last mover's scratch array, from which its paths can be read. A unit that
    cannot be where it starts has no moves. `network` is a `MoveTable` as a plain tuple, which Numba
    takes in far more quickly.
    """
    table, work = MoveTable(*network), np.empty((0, 0), np.int32)
    total, width = 0, SEARCHES + 1
    for n in range(len(movers)):
        mover = mover_of(table, movers, n)
        if mover[net.START] != NONE:
            reach = _extent(table, mover)[1]
            slots = window.open_window(table, mover[net.START], reach, work)
            total, width = total + slots, max(width, 8 * slots + 1)
    work, firsts = (
        np.empty((SIZES + 1, width), np.int32),
        np.empty((len(movers) + 1, 2), np.int64),
    )
    places, costs = np.empty(total, np.int64), np.empty(12 * total, np.float64)
    moves = np.empty((12 * total, MOVE), np.int32)

    firsts[0, 0] = firsts[0, 1] = found = made = 0
    for n in range(len(movers)):
        mover = mover_of(table, movers, n)
        if mover[net.START] != NONE:
            work[SIZES, SEARCHES], reach = _extent(table, mover)
            work[SIZES, SLOTS] = window.open_window(table, mover[net.START], reach, work)
            for slot in range(movers.shape[1] - net.OTHERS):
                at = movers[n, net.OTHERS + slot]
                if at != NONE:
                    window.occupy(table, mover, reach, at, flat(others[slot]), slot < enemies, work)
            _search(table, mover, stance & ~net.UNLISTED, work)
            out = flat(places), flat(moves), flat(costs)
            found, made = _list_moves(table, mover[net.TONS], stance, work, out, found, made)
        firsts[n + 1, 0], firsts[n + 1, 1] = found, made
    return places[:found], moves[:made], costs[:made], firsts, work
