"""One step of a path: whether it may be taken, and what the path has come to after it.

A path is summed up in a key, which is least for the best: from the top down, its bit fields are the
cost, HAZARD, the hexes moved (counted down from all ones), and whether the last step was BACKWARD.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel import window as w
from arenalos._hex.moves.kernel.arrays import NODE
from arenalos._jit.decorators import inline
from arenalos._jit.pointers import flat
from arenalos._moves.kernel import arrays as a

MP_SHIFT = 16
ONE_MP = 1 << MP_SHIFT
AT_REST = h.HAZARD - 2  # the key of a path with no step
UNREACHED = 2**30

# A search's number has these bits. One ON_ROADS takes paved steps alone, with the road bonus.
RUNNING, ON_ROADS = 1, 2

MOST_HEXES = 25  # more earn nothing
_TARGET_MODIFIERS = np.searchsorted([3, 5, 7, 10, 18, 25], np.arange(MOST_HEXES + 1), "right")


@inline
def hexes_of(key: int) -> int:
    return (~key & AT_REST) >> 1


@inline
def after_step(key: int, cost: int, kind: int, mark: int) -> int:
    """The key after a step to a slot with that mark. A change of direction restarts the hexes."""
    enters = kind & h.ENTERS
    reverses = (key ^ kind) & enters >> 1
    return ((key | AT_REST * reverses | mark & h.HAZARD) ^ reverses) - enters + cost * ONE_MP


@inline
def allowance(walk: int, search: int, stance: int) -> tuple[int, int]:
    """The MP that a search may spend, and the bits of the steps that it may not take."""
    budget, barred = (3 * walk + 1 >> 1, h.NO_RUNNING) if search & RUNNING else (walk, 0)
    if search & ON_ROADS:
        budget, barred = budget + 1, barred | h.UNPAVED
    return budget - (stance & h.DROPS != 0), -1 if stance & h.LIES else barred


@inline
def toll_to_leave(paths: Any, node: int) -> int:
    return paths[3][node] & h.SHUT


@inline
def cost_of(paths: Any, leaving: int, step: int) -> int:
    """The MP of a step in the woods that now stand, or SHUT or more. See `toll_to_leave`."""
    steps, tolls = paths[1], paths[3]
    toll = tolls[steps[step + h.TO]] | leaving
    return steps[step + h.COST] + (toll & steps[step + h.KIND] >> h.TOLL_SHIFT)


@inline
def destination(paths: Any, mover: Any, here: int, step: int) -> int:
    """The slot that a step leads to, or NONE if a weight limit or an enemy forbids it.

    The step must stay within the window. `paths` is from `pointers`.
    """
    nodes, steps, _, _, _, shifts, marks, aboard, west = paths
    to, weight = steps[step + h.TO], mover[a.TONS]
    if steps[step + h.KIND] & h.RIDE:
        load, others = nodes[NODE * to + h.LOAD], aboard[here]
        began_in_it = nodes[NODE * to + h.LIFT] == nodes[NODE * mover[a.START] + h.LIFT]
        weight = max(load, others + weight) if began_in_it else max(load, others) + weight
    there = to - shifts[nodes[NODE * to + h.COLUMN] - west]
    left, near, far = marks[here], steps[step + h.NEAR], steps[step + h.FAR]
    if near | far:  # to pass through a half is to leave it
        left |= marks[here + near] | marks[there + far] * (far != 0)
    stopped = (left | marks[there]) & w.BARRED | left & w.HALTS
    return a.NONE if (stopped != 0) | (weight > steps[step + h.LIMIT]) else there


@inline
def pointers(table: Any, work: Any) -> Any:
    """All that a step reads, and the window's first column."""
    nodes, node_of = flat(table.nodes), flat(work[w.NODES])
    network = nodes, flat(table.steps), flat(table.first_step), flat(table.tolls)
    window = node_of, flat(work[w.SHIFTS]), flat(work[w.MARKS]), flat(work[w.ABOARD])
    return (*network, *window, nodes[NODE * node_of[0] + h.COLUMN])


@inline
def traits(kind: int, mode: int, hexes: int, hazard: int) -> int:
    """The TRAITS of a move, but for its altitude and being prone. `hazard` is a key or a mark."""
    flew = mode == a.JUMP or (kind == h.VTOL and mode != a.STAND)
    target = _TARGET_MODIFIERS[min(hexes, MOST_HEXES)] + flew
    attacker = 0 if kind == h.INFANTRY else mode  # the modes are numbered as their modifiers
    found = hexes << a.HEXES_BIT | attacker << a.ATTACKER_BIT | target << a.TARGET_BIT
    return found | (hazard & h.HAZARD != 0) << a.HAZARD_BIT
