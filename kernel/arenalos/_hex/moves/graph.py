"""A hex arena's movement as a whole: for SciPy, and for a user's own jitted code."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Literal

import numpy as np

from arenalos._base.derived import derived
from arenalos._base.errors import ArenaError, unknown
from arenalos._core.moves import NONE
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.sharing import GROUND
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.network import network, step_costs
from arenalos._hex.moves.units import USUAL_TONS, checked_own

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def require_hexes(what: str, arena: object) -> None:
    """Raise unless `arena` is a hex arena."""
    if not isinstance(arena, HexArena):
        raise ArenaError(
            f"{what} is for hex arenas, not {reprlib.repr(arena)}. On a table, use rank_moves"
        )


def move_table(
    arena: HexArena, *, unit: Unit | None = None, rules: str | Rules | None = None
) -> MoveTable:
    """A unit's steps and jumps on a hex arena, for `reachable`. Its fields may change.

    >>> import arenalos, numpy
    >>> from arenalos.moves import reachable
    >>> arena, nobody = arenalos.load("factory"), numpy.empty(0, int)
    >>> rows = reachable(move_table(arena), arena.index("0107"), 1, 4, 0, 50, nobody, nobody)
    >>> len(rows) == len(arenalos.rank_moves(arena, "0107"))
    True
    """
    require_hexes("a move table", arena)
    return network(arena, *_unit_and_rules(arena, unit, rules))


def movement_graph(
    arena: HexArena,
    *,
    mode: Literal["walk", "run"] = "walk",
    tons: int = USUAL_TONS,
    unit: Unit | None = None,
    rules: str | Rules | None = None,
) -> csr_array:
    """Every step and turn on a hex arena, as a SciPy `csr_array` of their costs in movement points.

    The node for a position and a facing is `6 * arena.index(label) + facing - 1`. `mode` is "walk"
    or "run". Unless given, `tons` is 50, or 3 for infantry. No other unit is in the way. The array
    is the caller's own, to change.
    A VTOL in the air adds `6 * len(arena.labels)` to its node for each level of its altitude.

    >>> import arenalos
    >>> from scipy.sparse.csgraph import dijkstra
    >>> arena = arenalos.load("factory")
    >>> costs = dijkstra(movement_graph(arena), indices=6 * arena.index("1203@0") + 3)
    >>> int(costs.reshape(-1, 6)[arena.index("1207@4")].min())  # up the ramp
    4
    """
    if not isinstance(mode, str) or mode not in ("walk", "run"):
        raise unknown("mode of a graph", mode, ("walk", "run"))
    require_hexes("a movement graph", arena)
    mover, own = _unit_and_rules(arena, unit, rules)
    return _graph(arena, mover, own, mode, checked_own("tons", tons, mover)).copy()


def _unit_and_rules(arena: HexArena, unit: object, rules: object) -> tuple[Unit, Rules]:
    return checked_unit(HEXES, "unit", unit), checked_rules(HEXES, arena, rules)


@derived(GROUND, most=4)
def _graph(arena: HexArena, unit: Unit, rules: Rules, mode: str, tons: int) -> csr_array:
    from scipy.sparse import csr_array

    table = network(arena, unit, rules)
    nodes, steps, kind = table.nodes, table.steps, table.about[net.UNIT_KIND]
    load = np.where(steps[:, net.KIND] & net.RIDE, nodes[steps[:, net.TO], net.LOAD], 0)
    taken = steps[:, net.LIMIT] >= tons + load
    if mode == "run":
        taken &= (steps[:, net.KIND] & net.NO_RUNNING == 0) & (kind != net.INFANTRY)
    sources = np.repeat(np.arange(6 * len(nodes), dtype=np.int32), np.diff(table.first_step))
    costs = step_costs(table, sources // 6, steps)
    taken &= costs < net.SHUT
    sources, position = sources[taken], nodes[:, net.POSITION]
    here, there = (
        6 * position[ends] + sources % 6 for ends in (sources // 6, steps[taken, net.TO])
    )

    turning = position != NONE
    if kind == net.VTOL:
        turning = nodes[:, net.FLAGS] & (net.CAN_BE | net.LANDED) == net.CAN_BE
    states = (6 * position[turning, None] + np.arange(6, dtype=np.int32)).ravel()
    left, right = (states - states % 6 + (states + turn) % 6 for turn in (5, 1))
    turns = np.full(2 * len(states), float(kind != net.INFANTRY))  # a stored 0 is still an edge
    ends = np.concatenate([here, states, states]), np.concatenate([there, left, right])
    size = 6 * len(table.positions) * (position.max(initial=0) // len(table.positions) + 1)
    return csr_array((np.append(costs[taken], turns), ends), shape=(size, size))
