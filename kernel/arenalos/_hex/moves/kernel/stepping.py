"""One step of a path: whether it may be taken, and what the path has come to after it.

A path is summed up in a *key*, so that of two paths to one state the better has the lesser key:

    bits 16 and up    bit 15         bits 14 to 1                      bit 0
    the MP spent      met a HAZARD   hexes moved, down from all ones   last step was BACKWARD
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.moves import (
    ATTACKER_BIT,
    HAZARDOUS_BIT,
    JUMP,
    MOVED_BIT,
    NONE,
    STAND,
    TARGET_BIT,
    trait_of,
)
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel import window
from arenalos._hex.moves.kernel.arrays import NODE
from arenalos._jit.decorators import inline
from arenalos._jit.pointers import flat

trait_in = inline(trait_of)  # for kernels, of which `_core` knows nothing

MP_SHIFT = 16
ONE_MP = 1 << MP_SHIFT
AT_REST = net.HAZARD - 2  # the key of a path with no step
UNREACHED = 2**30

# A search's number has these bits. One ON_ROADS takes paved steps alone, with the road bonus.
RUNNING, ON_ROADS = 1, 2

MOST_HEXES = 25  # more earn nothing
_TARGET_MODIFIERS = np.searchsorted([3, 5, 7, 10, 18, 25], np.arange(MOST_HEXES + 1), "right")


@inline
def hexes_of(key: int) -> int:
    """The hexes that a path has moved since it last changed between forward and backward."""
    return (~key & AT_REST) >> 1


@inline
def after_step(key: int, cost: int, kind: int, mark: int) -> int:
    """The key after a step to a slot with that mark. A change of direction restarts the hexes."""
    enters = kind & net.ENTERS
    reverses = (key ^ kind) & enters >> 1
    return ((key | AT_REST * reverses | mark & net.HAZARD) ^ reverses) - enters + cost * ONE_MP


@inline
def allowance(walk: int, search: int, stance: int) -> tuple[int, int]:
    """The MP that a search may spend, and the bits of the steps that it may not take."""
    budget, barred = (3 * walk + 1 >> 1, net.NO_RUNNING) if search & RUNNING else (walk, 0)
    if search & ON_ROADS:
        budget, barred = budget + 1, barred | net.UNPAVED
    return budget - (stance & net.DROPS != 0), -1 if stance & net.LIES else barred


@inline
def toll_to_leave(paths: Any, node: int) -> int:
    """SHUT if woods close a node, so that only a road leads out of it, and otherwise 0."""
    return paths[3][node] & net.SHUT


@inline
def cost_of(paths: Any, leaving: int, step: int) -> int:
    """The MP of a step in the woods that now stand, or SHUT or more. See `toll_to_leave`."""
    steps, tolls = paths[1], paths[3]
    toll = tolls[steps[step + net.TO]] | leaving
    return steps[step + net.COST] + (toll & steps[step + net.KIND] >> net.TOLL_SHIFT)


@inline
def destination(paths: Any, mover: Any, here: int, step: int) -> int:
    """The slot that a step leads to, or NONE if a weight limit or an enemy forbids it.

    The step must stay within the window. `paths` is from `pointers`.
    """
    nodes, steps, _, _, _, shifts, marks, aboard, west = paths
    to, weight = steps[step + net.TO], mover[net.TONS]
    if steps[step + net.KIND] & net.RIDE:
        load, others = nodes[NODE * to + net.LOAD], aboard[here]
        began_in_it = nodes[NODE * to + net.LIFT] == nodes[NODE * mover[net.START] + net.LIFT]
        weight = max(load, others + weight) if began_in_it else max(load, others) + weight
    there = to - shifts[nodes[NODE * to + net.COLUMN] - west]
    left, near, far = marks[here], steps[step + net.NEAR], steps[step + net.FAR]
    if near | far:  # to pass through a half is to leave it
        left |= marks[here + near] | marks[there + far] * (far != 0)
    stopped = (left | marks[there]) & window.BARRED | left & window.HALTS
    return NONE if (stopped != 0) | (weight > steps[step + net.LIMIT]) else there


@inline
def pointers(table: Any, work: Any) -> Any:
    """The `paths` of the functions above: pointers to all that a step reads, in the network and
    in the window, and then the window's first column."""
    nodes, node_of = flat(table.nodes), flat(work[window.NODES])
    network = nodes, flat(table.steps), flat(table.first_step), flat(table.tolls)
    slots = node_of, flat(work[window.SHIFTS]), flat(work[window.MARKS]), flat(work[window.ABOARD])
    return (*network, *slots, nodes[NODE * node_of[0] + net.COLUMN])


@inline
def traits(kind: int, mode: int, hexes: int, hazard: int) -> int:
    """The TRAITS of a move, but for its altitude and being prone. `hazard` is a key or a mark."""
    flew = mode == JUMP or (kind == net.VTOL and mode != STAND)
    target = _TARGET_MODIFIERS[min(hexes, MOST_HEXES)] + flew
    attacker = 0 if kind == net.INFANTRY else mode  # the modes are numbered as their modifiers
    found = hexes << MOVED_BIT | attacker << ATTACKER_BIT | target << TARGET_BIT
    return found | (hazard & net.HAZARD != 0) << HAZARDOUS_BIT
