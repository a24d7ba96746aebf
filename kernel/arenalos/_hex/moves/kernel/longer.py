"""The paths that are not the cheapest, but go farther or keep clear of hazards."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.moves import NONE
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel import stepping, window
from arenalos._hex.moves.kernel.arrays import NODE, STEP
from arenalos._hex.moves.kernel.search import mover_of
from arenalos._hex.moves.kernel.stepping import MP_SHIFT, ONE_MP
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.pointers import flat

# This search keeps several paths to each state, and each is called a label. These are its columns.
# It extends the label BEFORE. NEXT links those of one cost. Its MODE is NONE if another is as good.
STATE, KEY, BEFORE, NEXT, MODE, TRAITS = range(LABEL := 6)


@inline
def _entry(state: int, key: int) -> int:
    """Paths compete only if they end alike: in state, in direction, and in touching a hazard."""
    return 4 * state + (key & net.BACKWARD) + 2 * (key & net.HAZARD != 0)


@helper
def _offer(search: Any, count: int, state: int, key: int, via: int) -> int:
    """Add a label, unless one that is no dearer has gone as far. Returns their count."""
    labels, heads, farthest = search
    if min(stepping.hexes_of(key), stepping.MOST_HEXES) <= farthest[_entry(state, key)]:
        return count
    label = LABEL * count
    labels[label + STATE], labels[label + KEY], labels[label + BEFORE] = state, key, via
    labels[label + NEXT], labels[label + MODE] = heads[key >> MP_SHIFT], NONE
    heads[key >> MP_SHIFT] = count
    return count + 1


@helper
def _extend(
    table: Any, mover: Any, limits: Any, work: Any, search: Any, count: int, via: int
) -> int:
    """Offer each turn and step from the label `via`. Returns their count."""
    paths, (budget, barred) = stepping.pointers(table, work), limits
    nodes, steps, first_step, _, node_of, _, marks, _, _ = paths
    state, key = search[0][LABEL * via + STATE], search[0][LABEL * via + KEY]
    here, way, left = state >> 3, state & 7, budget - (key >> MP_SHIFT)
    node, on_foot = node_of[here], table.about[net.UNIT_KIND] == net.INFANTRY
    if left and not (on_foot or nodes[NODE * node + net.FLAGS] & net.LANDED):
        count = _offer(search, count, 8 * here + (way + 5) % 6, key + ONE_MP, via)
        count = _offer(search, count, 8 * here + (way + 1) % 6, key + ONE_MP, via)
    leaving = stepping.toll_to_leave(paths, node)
    for index in range(first_step[6 * node + way], first_step[6 * node + way + 1 + 5 * on_foot]):
        cost, kind = stepping.cost_of(paths, leaving, STEP * index), steps[STEP * index + net.KIND]
        if cost <= left and not kind & (barred | net.BACKWARD * on_foot):
            there = stepping.destination(paths, mover, here, STEP * index)
            if there != NONE:
                new = stepping.after_step(key, cost, kind, marks[there])
                count = _offer(search, count, 8 * there + way, new, via)
    return count


@kernel
def longer_paths(table: Any, movers: Any, stance: int, work: Any) -> Any:
    """int32 [label, STATE...], for the one mover whose search `explore` left in `work`.

    This is Dijkstra's search with a bucket for each cost. It comes back to a state whenever a
    dearer path has moved more hexes.
    """
    mover, kind = mover_of(table, movers, 0), table.about[net.UNIT_KIND]
    slots, home = work[window.SIZES, window.SLOTS], work[window.SIZES, window.HOME]
    labels, count = np.empty((1024, LABEL), np.int32), 0
    heads, farthest = np.empty(2 * mover[net.WALK_MP] + 3, np.int32), np.empty(32 * slots, np.int32)
    for number in range(1 if kind == net.INFANTRY else work[window.SIZES, window.SEARCHES]):
        limits = stepping.allowance(mover[net.WALK_MP], number, stance)
        heads.fill(NONE)
        farthest.fill(NONE)
        search = flat(labels), flat(heads), flat(farthest)
        for state in range(8 * home, 8 * home + 6):
            key = work[window.KEYS + number, state]
            if key != stepping.UNREACHED and work[window.BEFORE + number, state] == NONE:
                count = _offer(search, count, state, key, NONE)
        for spent in range(limits[0] + 1):
            while heads[spent] != NONE:
                label = heads[spent]
                heads[spent] = labels[label, NEXT]
                state, key = labels[label, STATE], labels[label, KEY]
                hexes = stepping.hexes_of(key)
                if min(hexes, stepping.MOST_HEXES) <= farthest[_entry(state, key)]:
                    continue
                farthest[_entry(state, key)] = min(hexes, stepping.MOST_HEXES)
                mode = labels[label, MODE] = (spent > 0) + (number & stepping.RUNNING)
                labels[label, TRAITS] = stepping.traits(
                    kind, mode, hexes, key | work[window.MARKS, state >> 3]
                )
                first = 6 * work[window.NODES, state >> 3]
                # Room for every step from the node, two turns, and the next search's six starts.
                needed = count + table.first_step[first + 6] - table.first_step[first] + 8
                if needed > len(labels):
                    grown = np.empty((2 * needed, LABEL), np.int32)
                    for n in range(LABEL * count):
                        flat(grown)[n] = flat(labels)[n]
                    labels = grown
                search = flat(labels), flat(heads), flat(farthest)
                count = _extend(table, mover, limits, work, search, count, label)
    return labels[:count]
