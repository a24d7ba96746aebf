"""The common ranking in one call: passing arrays between three costs as much as the search."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.decorators import kernel
from arenalos._moves.kernel.score import gather, rank
from arenalos._moves.kernel.search import explore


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
    away: Any,
    out: Any,
    theirs: Any,
    back: Any,
    mine: Any,
) -> tuple[Any, ...]:
    """`explore`, `gather` and `rank`, for one mover whose enemies are all of one kind.

    It also tells whether any place is `away`, where the matrices do not hold and the ranking is
    of no use.
    """
    movers = row.reshape(1, len(row))
    places, moves, costs, firsts, work = explore(
        nodes, first_node, steps, first_step, gaps, first_gap, node_of, movers, enemies
    )
    answers, chosen = np.empty((2, enemies, len(places)), np.uint16), np.empty(enemies, np.int64)
    for slot in range(enemies):
        chosen[slot] = slot
    gather(out, theirs, back, mine, places, firsts, movers, chosen, answers)
    threats, ridden = np.empty((0, 2), np.float32), False
    order, scores, facts = rank(
        points, places, moves, costs, firsts, movers, answers, threats, weights, len(moves)
    )
    for place in places:
        ridden |= away[place]
    return ridden, places, moves, costs, work, answers, order, scores, facts
