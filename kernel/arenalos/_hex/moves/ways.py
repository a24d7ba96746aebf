"""The `Ways` of a unit, from which `path_range` is found, and what an arena keeps of them."""

from __future__ import annotations

import bisect
from collections.abc import Sequence

import numpy as np

from arenalos._base.derived import derived
from arenalos._core.moves import NONE, Array
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.arena import HexArena, in_play, layout_of
from arenalos._hex.model.grid import distance
from arenalos._hex.model.sharing import CLEARED, GROUND
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.kernel.ways import Ways, horizon, reverse_steps
from arenalos._hex.moves.near_walls import Block
from arenalos._hex.moves.network import block_round, in_blocks, network, network_in, reach_of

_MOST_FOR_ROWS = 8192  # nodes: 128 MiB, once an enemy has stood on every one
_NO_ROWS = np.empty((0, 0), np.uint16)

NO_WAYS = Ways(
    np.zeros((1, 2), np.int32), np.empty((0, 2), np.int32), np.empty(0, np.int32), _NO_ROWS
)
"""With these, every path is the plain range."""


@derived(GROUND, most=32)
def whole_ways(arena: HexArena, unit: Unit, rules: Rules, tons: int, lasts: bool) -> Ways:
    """The ways over the whole map. They keep their rows if the arena `lasts`.

    A VTOL flies over what is in the way, so it has none.
    """
    if unit.kind == "vtol":
        return NO_WAYS
    limits = _limits(arena, unit, rules)
    return _of_weight(arena, unit, rules, limits[bisect.bisect_left(limits, tons)], lasts)


def ways_for(
    arena: HexArena, unit: Unit, rules: Rules, mover: Sequence[int], enemies: int, many: bool
) -> Ways:
    """Ways that serve a row of a mover, and any state of its weight if the network is whole.

    Rows are worth keeping for an arena that was loaded, or for `many` states.
    """
    if not enemies or unit.kind == "vtol":
        return NO_WAYS
    if kept := whole_ways.peek(arena, unit, rules, mover[net.TONS], True):
        return kept
    if not in_blocks(arena, unit, rules):
        return whole_ways(arena, unit, rules, mover[net.TONS], many or not in_play(arena))
    positions, numbers = layout_of(arena).positions, mover[net.OTHERS :][:enemies]
    there = positions[[at % len(positions) for at in numbers if at != NONE]]
    column, row = positions[mover[net.START], :2].tolist()
    nearest = int(distance(column, row, there[:, 0], there[:, 1]).min(initial=1 << 20))
    reach = reach_of(mover) + horizon(len(positions), nearest)
    if nearest > reach:
        return NO_WAYS
    block = block_round(arena, mover[net.START], reach)
    return ways_in(arena, unit, rules, mover[net.TONS], block)


@derived(CLEARED, most=16)
def _limits(arena: HexArena, unit: Unit, rules: Rules) -> list[int]:
    """The weights above which some step is closed, in order. Between two, the ways are the same."""
    table = network(arena, unit, rules)
    steps = table.steps[table.steps[:, net.LIMIT] < net.ANY_WEIGHT]
    load = table.nodes[steps[:, net.TO], net.LOAD] * (steps[:, net.KIND] & net.RIDE > 0)
    return sorted({*(steps[:, net.LIMIT] - load).tolist(), net.MAX_TONS})


@derived(GROUND, most=8)
def _of_weight(arena: HexArena, unit: Unit, rules: Rules, tons: int, lasts: bool) -> Ways:
    ways = _ways(network(arena, unit, rules), tons)
    count = len(ways.nodes) - 1
    if lasts and count <= _MOST_FOR_ROWS:  # memory is used only by the rows that are written
        return ways._replace(rows=np.zeros((count, count), np.uint16))
    return ways


@derived(GROUND, most=16)
def ways_in(arena: HexArena, unit: Unit, rules: Rules, tons: int, block: Block) -> Ways:
    """The ways within a block of a large map."""
    return _ways(network_in(arena, unit, rules, block), tons)


def _ways(table: MoveTable, tons: int) -> Ways:
    node_of: Array = np.zeros(len(table.positions), np.int32)
    return Ways(*reverse_steps(tuple(table), tons, node_of), node_of, _NO_ROWS)
