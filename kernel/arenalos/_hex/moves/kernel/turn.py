"""The common ranking in one call: passing arrays between three costs as much as the search."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._hex.moves.kernel.search import explore
from arenalos._jit.decorators import kernel
from arenalos._ranking.kernel.score import gather, rank


@kernel
def rank_turn(
    row: Any,
    enemies: int,
    weights: Any,
    nodes: Any,
    first_node: Any,
    steps: Any,
    first_step: Any,
    gaps: Any,
    first_gap: Any,
    node_of: Any,
    points: Any,
    empty_stops: Any,
    out: Any,
    out_modifiers: Any,
    back: Any,
    back_modifiers: Any,
) -> tuple[Any, ...]:
    """`explore`, `gather` and `rank`, for one mover whose enemies are all of one kind.

    It also tells whether any place is one of the `empty_stops` of a lift. A unit gets there by
    moving the car, so the matrices do not hold, and the ranking is of no use.
    """
    movers = row.reshape(1, len(row))
    places, moves, costs, firsts, work = explore(
        nodes, first_node, steps, first_step, gaps, first_gap, node_of, movers, enemies
    )
    answers, chosen = np.empty((2, enemies, len(places)), np.uint16), np.empty(enemies, np.int64)
    for slot in range(enemies):
        chosen[slot] = slot
    gather(out, out_modifiers, back, back_modifiers, places, firsts, movers, chosen, answers)
    threats, rides_a_lift = np.empty((0, 2), np.float32), False
    order, scores, facts = rank(
        points, places, moves, costs, firsts, movers, answers, threats, weights, len(moves)
    )
    for place in places:
        rides_a_lift |= empty_stops[place]
    return rides_a_lift, places, moves, costs, work, answers, order, scores, facts
