"""Pricing woods, jungle and rough ground, for a network that was built without them."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.moves import NONE
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import NODE
from arenalos._jit.decorators import kernel
from arenalos._jit.pointers import flat


@kernel
def price_woods(cleared: Any, woods: Any, jungle: Any, rough: Any, prices: Any) -> tuple[Any, Any]:
    """The nodes and tolls of a `MoveTable`, given the `cleared` nodes and three planes.

    `prices` is [woods, jungle or rough, grade]: the extra MP, or CLOSED. The nodes are copied only
    if one is closed.
    """
    nodes, tolls, copied = cleared, np.zeros(len(cleared), np.int32), False
    old = flat(cleared)
    for n in range(len(tolls)):
        column, row = old[NODE * n + net.COLUMN], old[NODE * n + net.ROW]
        if woods[column, row] | rough[column, row] and old[NODE * n + net.FLAGS] & net.NATURAL:
            trees = prices[np.int64(jungle[column, row] > 0), woods[column, row]]
            stones = prices[2, rough[column, row]]
            tolls[n] = max(trees, 0) + max(stones, 0)
            if min(trees, stones) == net.CLOSED:
                if not copied:
                    nodes, copied = cleared.copy(), True
                tolls[n] |= net.SHUT
                nodes[n, net.BEARS] = NONE
                nodes[n, net.FLAGS] &= -1 if nodes[n, net.FLAGS] & net.ON_ROAD else ~net.CAN_BE
    return nodes, tolls
