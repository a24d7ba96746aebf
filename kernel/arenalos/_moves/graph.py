"""The movement graph, for SciPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError, unknown
from arenalos._hex.moves import rank as hexes
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.network import network
from arenalos._moves.rank import game

_KEPT = 4


def on_hexes(arena: Any, what: str) -> Any:
    """`arena`, unless it is a table."""
    if game(arena) != "hex":
        raise ArenaError(f"{what} is for hex arenas, and {arena.name} is a table: use rank_moves")
    return arena


def movement_graph(arena: Any, *, mode: str = "walk", tons: int = hexes.DEFAULT_TONS) -> Any:
    """Every step and turn on a hex arena, as a SciPy `csr_array` of their costs in movement points.

    The node for a position and a facing is `6 * arena.index(label) + facing - 1`. `mode` is "walk"
    or "run". No other unit is in the way. The array is the caller's own, to change.

    >>> import arenalos
    >>> from scipy.sparse.csgraph import dijkstra
    >>> arena = arenalos.load("factory")
    >>> costs = dijkstra(movement_graph(arena), indices=6 * arena.index("1203@0") + 3)
    >>> int(costs.reshape(-1, 6)[arena.index("1207@4")].min())  # up the ramp
    4
    """
    if not isinstance(mode, str) or mode not in ("walk", "run"):
        raise unknown("mode of a graph", mode, ("walk", "run"))
    key = mode, hexes.checked_number("tons", tons)
    kept = on_hexes(arena, "a movement graph")._cache.get("graphs", {})
    if key not in kept:
        # A new dict each time, so that other threads never see one change.
        kept = dict([*list(kept.items())[1 - _KEPT :], (key, _build(arena, *key))])
        arena._cache["graphs"] = kept
    return kept[key].copy()


def _build(arena: Any, mode: str, tons: int) -> Any:
    from scipy.sparse import csr_array

    net = network(arena)
    steps, states = net.steps, np.arange(6 * len(net.node_of), dtype=np.int32)
    taken = (steps[:, h.LIMIT] >= tons) & (
        (mode == "walk") | (steps[:, h.KIND] & h.NO_RUNNING == 0)
    )
    sources = np.repeat(np.arange(6 * len(net.nodes), dtype=np.int32), np.diff(net.first_step))
    sources, position = sources[taken], net.nodes[:, h.POSITION]
    here, there = (6 * position[ends] + sources % 6 for ends in (sources // 6, steps[taken, h.TO]))
    left, right = (states - states % 6 + (states + turn) % 6 for turn in (5, 1))
    costs = np.concatenate([steps[taken, h.COST], np.ones(2 * len(states))])
    ends = np.concatenate([here, states, states]), np.concatenate([there, left, right])
    return csr_array((costs, ends), shape=(len(states), len(states)))
