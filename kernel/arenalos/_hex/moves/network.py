"""The movement network of one kind of unit: of the whole map, or of a block round the unit.

Smoke and fire change no step. On the ground, woods and rough are tolls on its nodes,
so states that differ only in what has burnt search the same steps, which stay in the CPU's cache.
"""

import functools
import warnings
from collections.abc import Sequence

import numpy as np

from arenalos._base import memory
from arenalos._base.derived import derived
from arenalos._base.errors import ArenaWarning
from arenalos._core.moves import NONE, Array
from arenalos._core.rules.hexes import KINDS, MOVEMENT_FIELDS, Rules, Unit
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.layout import rows_of
from arenalos._hex.model.sharing import CLEARED, GROUND, POSITIONS, STRUCTURE
from arenalos._hex.moves.air import ACROSS, Air
from arenalos._hex.moves.flight import CEILING, flight
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.kernel.woods import price_woods
from arenalos._hex.moves.near_walls import Block
from arenalos._hex.moves.steps import ground_steps
from arenalos._hex.moves.surfaces import WOODS_PRICES, Surfaces, water_surface

BLOCK_SIDE = 8  # a block's edges are multiples of this, so that units near each other share one
_BYTES_A_NODE = 2500  # while it is built
_Arrays = tuple[Array, ...]


@derived(most=16)
def network(arena: HexArena, unit: Unit, rules: Rules) -> MoveTable:
    """The network of the whole map."""
    return _table(arena, _whole(arena, unit, _movement_rules(unit.kind, rules), None))


def _table(arena: HexArena, arrays: _Arrays) -> MoveTable:
    """A network, from those of its fields that smoke and fire leave alone."""
    return MoveTable._make((*arrays, layout_of(arena).positions, depths(arena), _burning(arena)))


def network_for(arena: HexArena, unit: Unit, rules: Rules, mover: Sequence[int]) -> MoveTable:
    """A network that covers all that the unit could reach, given its row of a mover."""
    if not in_blocks(arena, unit, rules):
        return network(arena, unit, rules)
    return network_in(arena, unit, rules, block_round(arena, mover[net.START], reach_of(mover)))


def reach_of(mover: Sequence[int]) -> int:
    """The most hexes that a row of a mover can go, with the road bonus."""
    return max((3 * mover[net.WALK_MP] + 1) // 2 + 1, mover[net.JUMP_MP])


def block_round(arena: HexArena, at: int, reach: int) -> Block:
    """The block that holds all within `reach` hexes of a unit's number."""
    (columns, rows), positions = arena.size, layout_of(arena).positions
    column, row = positions[at % len(positions), :2].tolist()
    return _around(column, reach, columns), _around(row, reach, rows)


def network_in(arena: HexArena, unit: Unit, rules: Rules, block: Block) -> MoveTable:
    """The network of a block."""
    if (len(block[0]), len(block[1])) == arena.size:
        return network(arena, unit, rules)
    blocks = _flight_blocks if unit.kind == "vtol" else _ground_blocks
    return _table(arena, blocks(arena, unit, _movement_rules(unit.kind, rules), block))


def in_blocks(arena: HexArena, unit: Unit, rules: Rules, more: float = 0) -> bool:
    """Whether to build only blocks of the network, given that `more` nodes of them are to come.

    A small map is always built whole. On the ground, so is a large one once its blocks have cost as
    much as the whole would.
    """
    count, flies = len(layout_of(arena).positions), unit.kind == "vtol"
    if count * (CEILING if flies else 1) <= net.MOST_NODES:
        return False
    own = _movement_rules(unit.kind, rules)
    if _whole.peek(arena, unit, own, None) is not None:
        return False
    return flies or sum(_nodes_built(arena, unit, own)) + more < count


def step_costs(table: MoveTable, node: int | Array, steps: Array) -> Array:
    """The MP of some rows of steps with their tolls, given the node that each leaves."""
    tolls = table.tolls[steps[:, net.TO]] | table.tolls[node] & net.SHUT
    return np.asarray(steps[:, net.COST] + (tolls & steps[:, net.KIND] >> net.TOLL_SHIFT))


@derived(STRUCTURE)
def depths(arena: HexArena) -> Array:
    """int16 [position]: the levels of open water over it."""
    layout = layout_of(arena)
    places, land = layout.positions, layout.terrain
    found = np.zeros(len(places), np.int16)
    if land.depth.any():
        wet = np.flatnonzero(land.depth[places[:, 0], places[:, 1]])
        found[wet] = water_surface(land, places[wet]) - places[wet, 3]
    return found


@functools.lru_cache(256)
def _movement_rules(kind: str, rules: Rules) -> Rules:
    """The default rules, with those fields of `rules` that bear on this kind of unit's steps.

    So rules that differ only in sight share a network.
    """
    return Rules(**{name: getattr(rules, name) for name in MOVEMENT_FIELDS if kind == "mech"})


def _priced(arena: HexArena, unit: Unit, rules: Rules, block: Block | None) -> _Arrays:
    """The fields of a `MoveTable` up to `about`, with the woods that stand in this arena."""
    if unit.kind == "vtol":
        nodes, *rest, about = _cleared(arena, unit, rules, block)
        return nodes, *rest, np.zeros(len(nodes), np.int32), about
    kept = _cleared_whole if block is None else _cleared_blocks
    (nodes, *rest, about), land = kept(arena, unit, rules, block), layout_of(arena).terrain
    nodes, tolls = price_woods(nodes, land.woods, land.jungle, land.rough, WOODS_PRICES[unit.kind])
    _nodes_built(arena, unit, rules).append(len(nodes))
    return nodes, *rest, tolls, about


@derived(GROUND, most=16)
def _nodes_built(arena: HexArena, unit: Unit, rules: Rules) -> list[int]:
    """The number of nodes in each network built so far. Threads only append to it, and it decides
    only how much is built."""
    return []


@derived(POSITIONS)
def _warned_of(arena: HexArena) -> set[str]:
    """The unpriced terrain that a warning has named. At worst, racing threads each warn."""
    return set()


def _around(middle: int, reach: int, size: int) -> range:
    """The columns or the rows of the block that holds all within `reach` of `middle`."""
    first, last = (middle - reach) // BLOCK_SIDE, (middle + reach) // BLOCK_SIDE + 1
    return range(max(first * BLOCK_SIDE, 0), min(last * BLOCK_SIDE, size))


@derived()
def _burning(arena: HexArena) -> Array:
    """Which positions are on fire. Every network needs it, so it also warns of unpriced terrain."""
    plan, places = plan_of(arena), layout_of(arena).positions
    warned = _warned_of(arena)
    if not plan.unpriced <= warned:
        warned |= plan.unpriced
        names = ", ".join(sorted(plan.unpriced))
        message = (
            f"{arena.name} has terrain with no known movement cost, so moves ignore it: {names}"
        )
        warnings.warn(message, ArenaWarning, stacklevel=2)
    burning, land = np.zeros(len(places), np.bool_), plan.terrain
    if land.fire.any():
        columns, rows, _, levels = places.T
        top = land.level + np.maximum(land.building, land.tank)
        burning = (land.fire[columns, rows] > 0) & (levels <= top[columns, rows])
    for column, row, half, level, *_ in plan.fires:  # one on water is at the water's surface
        here = rows_of(places, column, row)
        for n, (_, _, own_half, bed) in enumerate(places[here].tolist(), here.start):
            if own_half == half and bed + depths(arena).item(n) == level:
                burning[n] = True
    return burning


def _cleared(arena: HexArena, unit: Unit, rules: Rules, block: Block | None) -> _Arrays:
    """The fields of a `MoveTable` up to `about`, but for `tolls`.

    On the ground they ignore woods and rough ground. A VTOL's nodes follow the treetops.
    """
    block = block or (range(arena.size[0]), range(arena.size[1]))
    (columns, rows), count = block, len(layout_of(arena).positions)
    share = len(columns) * len(rows) / (arena.size[0] * arena.size[1])
    size = int(share * count * (CEILING if unit.kind == "vtol" else 1)) * _BYTES_A_NODE
    memory.require(size, f"the movement graph of {arena.name}", "Use a smaller board")
    air = Air(arena, block)
    feet = Surfaces(arena, air.places, unit, rules, cleared=True)
    if unit.kind == "vtol":
        (nodes, steps), gaps = flight(air, feet, unit.height, count), np.empty((0, 4), int)
    else:
        nodes, gaps = _nodes(arena, air, feet), _jumps(air, feet, unit)
        steps = ground_steps(arena, air, feet, unit, rules)
        steps[:, 1 + net.KIND] |= _tolls_heeded(steps[:, 1 + net.KIND]) << net.TOLL_SHIFT
    steps, gaps = (found[found[:, 0].argsort(kind="stable")] for found in (steps, gaps))
    hexes = np.array(columns)[:, None] * arena.size[1] + np.arange(rows.start, rows.stop + 1)
    arrays = (
        nodes,
        (nodes[:, net.COLUMN] * arena.size[1] + nodes[:, net.ROW]).searchsorted(hexes),
        steps[:, 1:],
        steps[:, 0].searchsorted(np.arange(6 * len(nodes) + 1, dtype=np.int32)),
        gaps[:, 1:],
        gaps[:, 0].searchsorted(np.arange(len(nodes) + 1)),
    )
    about = np.array([KINDS.index(unit.kind), unit.height, columns.start, rows.start], np.int64)
    return *(np.array(array, np.int32, order="C") for array in arrays), about


# Blocks are kept apart from whole networks, so that many small ones push out no large one.
_whole, _cleared_whole = derived(GROUND, most=16)(_priced), derived(CLEARED, most=16)(_cleared)
_ground_blocks = derived(GROUND, most=64)(_priced)
_cleared_blocks = derived(CLEARED, most=64)(_cleared)
_flight_blocks = derived(GROUND, most=4)(_priced)


def _tolls_heeded(kinds: Array) -> Array:
    """For each kind of step, the mask of the bits of a toll that it pays."""
    pays, can_be_shut = (
        kinds & (net.PAVED | net.DROP | net.VERTICAL) == 0,
        kinds & (net.PAVED | net.RIDE) == 0,
    )
    return np.asarray((net.SHUT - 1) * pays + net.SHUT * can_be_shut)


def _nodes(arena: HexArena, air: Air, feet: Surfaces) -> Array:
    """`MoveTable.nodes` on the ground, where each span of air is one node."""
    loads = np.array([*(lift.load for lift in plan_of(arena).lifts), 0])[air.lift]
    lands = np.where(feet.barred | feet.closed | (air.position == NONE), NONE, feet.bears)
    flags = net.CAN_BE * feet.can_stand + net.ON_ROAD * feet.on_road + net.HAZARD * feet.hazard
    flags += (
        net.NATURAL * feet.natural + net.INDOORS * feet.indoors + net.SUBMERGED * feet.submerged
    )
    return np.column_stack(
        [air.places[:, :3], feet.level, air.position, lands, air.lift, loads, flags]
    )


def _jumps(air: Air, feet: Surfaces, unit: Unit) -> Array:
    """The gaps that a jump can pass, as rows of a node, then TO and the rest.

    Only infantry jump into or out of a solid building, and nobody from room to room.
    """
    one, other, way, sill = air.gaps
    ends_indoors = feet.indoors[one].astype(np.int8) + feet.indoors[other]
    flown = ~air.away[one] & (ends_indoors <= (unit.kind == "infantry"))
    return np.asarray(np.column_stack([one, other, sill, way != ACROSS])[flown])
