"""Putting woods, jungle and rough ground into a network that was built without them."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import STEP
from arenalos._jit.decorators import kernel
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.pointers import flat


@kernel
def with_woods(
    cleared: tuple[Any, ...], woods: Any, jungle: Any, rough: Any, prices: Any
) -> tuple[Any, Any, Any]:
    """The nodes, steps and first steps, given those of the `cleared` network and three planes.

    `prices` is [woods, jungle or rough, grade]: the extra MP, or CLOSED.
    """
    nodes, old, old_first = cleared[0].copy(), flat(cleared[1]), flat(cleared[2])
    extras, closed = np.zeros(len(nodes), np.int32), np.zeros(len(nodes), np.int32)
    for n in range(len(nodes)):
        node = flat(nodes[n])
        column, row = node[h.COLUMN], node[h.ROW]
        if node[h.FLAGS] & h.NATURAL and woods[column, row] | rough[column, row]:
            trees = prices[np.int64(jungle[column, row] > 0), woods[column, row]]
            stones = prices[2, rough[column, row]]
            extras[n] = max(trees, 0) + max(stones, 0)
            if min(trees, stones) == h.CLOSED:
                closed[n], node[h.BEARS] = 1, a.NONE
                node[h.FLAGS] &= -1 if node[h.FLAGS] & h.ON_ROAD else ~h.CAN_BE

    steps, first_step, count = np.empty_like(cleared[1]), np.empty_like(cleared[2]), 0
    new, first, extra, shut = flat(steps), flat(first_step), flat(extras), flat(closed)
    for n in range(len(nodes)):
        for state in range(6 * n, 6 * n + 6):
            first[state] = count
            for index in range(old_first[state], old_first[state + 1]):
                for field in range(STEP):
                    new[STEP * count + field] = old[STEP * index + field]
                to, kind = old[STEP * index + h.TO], old[STEP * index + h.KIND]
                pays = kind & (h.PAVED | h.DROP | h.VERTICAL) == 0
                new[STEP * count + h.COST] += extra[to] * pays
                count += (kind & (h.PAVED | h.RIDE) != 0) | (shut[n] | shut[to] == 0)
    first[6 * len(extras)] = count
    return nodes[: len(closed)], steps[:count], first_step
