"""The paths that are not the cheapest, but go farther or keep clear of hazards."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel import steps as s
from arenalos._hex.moves.kernel import window as w
from arenalos._hex.moves.kernel.arrays import NODE, STEP
from arenalos._hex.moves.kernel.search import mover_of
from arenalos._hex.moves.kernel.steps import MP_SHIFT, ONE_MP
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.pointers import flat
from arenalos._moves.kernel import arrays as a

# Of a label, as a path is called in a search that keeps several for each state. It extends the
# label BEFORE. NEXT links those of one cost. Its MODE is NONE if another label is as good.
STATE, KEY, BEFORE, NEXT, MODE, TRAITS = range(LABEL := 6)


@inline
def _entry(state: int, key: int) -> int:
    """Paths compete only if they end alike: in state, in direction, and in touching a hazard."""
    return 4 * state + (key & h.BACKWARD) + 2 * (key & h.HAZARD != 0)


@helper
def _offer(search: Any, count: int, state: int, key: int, via: int) -> int:
    """Add a label, unless one that is no dearer has gone as far. Count the labels."""
    labels, heads, farthest = search
    if min(s.hexes_of(key), s.MOST_HEXES) <= farthest[_entry(state, key)]:
        return count
    label = LABEL * count
    labels[label + STATE], labels[label + KEY], labels[label + BEFORE] = state, key, via
    labels[label + NEXT], labels[label + MODE] = heads[key >> MP_SHIFT], a.NONE
    heads[key >> MP_SHIFT] = count
    return count + 1


@helper
def _extend(
    table: Any, mover: Any, limits: Any, work: Any, search: Any, count: int, via: int
) -> int:
    """Offer each turn and step from the label `via`. Count the labels."""
    paths, (budget, barred) = s.pointers(table, work), limits
    nodes, steps, first_step, _, node_of, _, marks, _, _ = paths
    state, key = search[0][LABEL * via + STATE], search[0][LABEL * via + KEY]
    here, way, left = state >> 3, state & 7, budget - (key >> MP_SHIFT)
    node, on_foot = node_of[here], table.about[h.UNIT_KIND] == h.INFANTRY
    if left and not (on_foot or nodes[NODE * node + h.FLAGS] & h.LANDED):
        count = _offer(search, count, 8 * here + (way + 5) % 6, key + ONE_MP, via)
        count = _offer(search, count, 8 * here + (way + 1) % 6, key + ONE_MP, via)
    leaving = s.toll_to_leave(paths, node)
    for index in range(first_step[6 * node + way], first_step[6 * node + way + 1 + 5 * on_foot]):
        cost, kind = s.cost_of(paths, leaving, STEP * index), steps[STEP * index + h.KIND]
        if cost <= left and not kind & (barred | h.BACKWARD * on_foot):
            there = s.destination(paths, mover, here, STEP * index)
            if there != a.NONE:
                new = s.after_step(key, cost, kind, marks[there])
                count = _offer(search, count, 8 * there + way, new, via)
    return count


@kernel
def longer_paths(table: Any, movers: Any, stance: int, work: Any) -> Any:
    """int32 [label, STATE...], for the one mover whose search `explore` left in `work`.

    This is Dijkstra's search with a bucket for each cost. It comes back to a state whenever a
    dearer path has moved more hexes.
    """
    mover, kind = mover_of(table, movers, 0), table.about[h.UNIT_KIND]
    slots, home = work[w.SIZES, w.SLOTS], work[w.SIZES, w.HOME]
    labels, count = np.empty((1024, LABEL), np.int32), 0
    heads, farthest = np.empty(2 * mover[a.WALK_MP] + 3, np.int32), np.empty(32 * slots, np.int32)
    for number in range(1 if kind == h.INFANTRY else work[w.SIZES, w.SEARCHES]):
        limits = s.allowance(mover[a.WALK_MP], number, stance)
        heads.fill(a.NONE)
        farthest.fill(a.NONE)
        search = flat(labels), flat(heads), flat(farthest)
        for state in range(8 * home, 8 * home + 6):
            key = work[w.KEYS + number, state]
            if key != s.UNREACHED and work[w.BEFORE + number, state] == a.NONE:
                count = _offer(search, count, state, key, a.NONE)
        for spent in range(limits[0] + 1):
            while heads[spent] != a.NONE:
                label = heads[spent]
                heads[spent] = labels[label, NEXT]
                state, key = labels[label, STATE], labels[label, KEY]
                hexes = s.hexes_of(key)
                if min(hexes, s.MOST_HEXES) <= farthest[_entry(state, key)]:
                    continue
                farthest[_entry(state, key)] = min(hexes, s.MOST_HEXES)
                mode = labels[label, MODE] = (spent > 0) + (number & s.RUNNING)
                labels[label, TRAITS] = s.traits(kind, mode, hexes, key | work[w.MARKS, state >> 3])
                first = 6 * work[w.NODES, state >> 3]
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
