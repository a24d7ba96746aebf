"""A hex arena's movement as a whole: for SciPy, and for a user's own jitted code."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Literal

import numpy as np

from arenalos._base.errors import ArenaError, unknown
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.network import network
from arenalos._hex.moves.rank import DEFAULT_TONS, checked_number

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def _require_hexes(what: str, arena: object) -> None:
    if not isinstance(arena, HexArena):
        raise ArenaError(
            f"{what} is for hex arenas, not {reprlib.repr(arena)}. On a table, use rank_moves"
        )


def move_table(arena: HexArena) -> MoveTable:
    """A hex arena's steps and jumps, for `reachable`. Its fields may change.

    >>> import arenalos, numpy
    >>> from arenalos.moves import reachable
    >>> arena, nobody = arenalos.load("factory"), numpy.empty(0, int)
    >>> rows = reachable(move_table(arena), arena.index("0107"), 1, 4, 0, 50, nobody, nobody)
    >>> len(rows) == len(arenalos.rank_moves(arena, "0107"))
    True
    """
    _require_hexes("a move table", arena)
    return network(arena)


def movement_graph(
    arena: HexArena, *, mode: Literal["walk", "run"] = "walk", tons: int = DEFAULT_TONS
) -> csr_array:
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
    _require_hexes("a movement graph", arena)
    key = mode, checked_number("tons", tons)
    return arena._cache.get("graphs", key, lambda: _build(arena, *key), most=4).copy()


def _build(arena: HexArena, mode: str, tons: int) -> csr_array:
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
