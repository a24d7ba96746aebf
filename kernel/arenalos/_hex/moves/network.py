"""The movement network of one kind of unit: of the whole map, or of a block round the unit.

Smoke and fire are no part of a network, so all that is built here is kept with the ground.
"""

import warnings
from collections.abc import Hashable, Sequence

import numpy as np

from arenalos._base.errors import ArenaWarning
from arenalos._hex.model import resolve
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.air import ACROSS, Air, Block, packed
from arenalos._hex.moves.flight import CEILING, flight
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.steps import ground_steps, weight_limits
from arenalos._hex.moves.surfaces import Surfaces, water_surface
from arenalos._io import memory
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._rules.hexes import KINDS, MOVEMENT_FIELDS, Rules, Unit

MOST_NODES = 20_000  # of a network that is built whole for one unit's sake
BLOCK_SIDE = 8  # a block's edges are multiples of this, so that units near each other share one
_BYTES_A_NODE = 2500  # while it is built


def network(arena: HexArena, unit: Unit, rules: Rules, block: Block | None = None) -> MoveTable:
    """The network of a block of the map, or of all of it. It is built once."""
    key, kept = _key(unit, rules), arena._shared.ground
    if block is None:
        whole = range(arena.size[0]), range(arena.size[1])
        built = kept.get("networks", key, lambda: _build(arena, unit, rules, whole), most=16)
    else:
        kind, most = ("flight blocks", 4) if unit.kind == "vtol" else ("blocks", 64)
        built = kept.get(kind, (key, block), lambda: _build(arena, unit, rules, block), most=most)
    burning = arena._cache.get("burning", None, lambda: _burning(arena))
    return MoveTable._make((*built, positions(arena), burning))


def network_for(arena: HexArena, unit: Unit, rules: Rules, mover: Sequence[int]) -> MoveTable:
    """A network that covers all that the unit could reach, given its row of a mover."""
    (columns, rows), count = arena.size, len(arena._layout.positions)
    if not in_blocks(arena, unit, rules):
        return network(arena, unit, rules)
    column, row = positions(arena)[mover[a.START] % count, :2].tolist()
    reach = max((3 * mover[a.WALK_MP] + 1) // 2 + 1, mover[a.JUMP_MP])  # with the road bonus
    block = _around(column, reach, columns), _around(row, reach, rows)
    if (len(block[0]), len(block[1])) == arena.size:
        return network(arena, unit, rules)
    return network(arena, unit, rules, block)


def in_blocks(arena: HexArena, unit: Unit, rules: Rules, more: float = 0) -> bool:
    """Whether to build only blocks, with `more` nodes of them to come.

    On the ground, that is until they have cost as much as the whole would.
    """
    count, kept = len(arena._layout.positions), arena._shared.ground
    if kept.peek("networks", _key(unit, rules)) is not None:
        return False
    if unit.kind == "vtol":
        return count * CEILING > MOST_NODES
    return count > MOST_NODES and sum(_built_so_far(arena, unit, rules)) + more < count


def positions(arena: HexArena) -> Array:
    """int32 [position, COLUMN...SURFACE]."""

    def build() -> Array:
        places = arena._layout.positions
        land = arena._layout.terrain
        found = np.empty((len(places), h.SURFACE + 1), np.int32)
        found[:, : h.SURFACE] = places
        found[:, h.SURFACE] = water_surface(land, places) if land.depth.any() else places[:, 3]
        return found

    return arena._shared.structure.get("surfaces", None, build)


def _key(unit: Unit, rules: Rules) -> Hashable:
    own = [getattr(rules, name) for name in MOVEMENT_FIELDS] if unit.kind == "mech" else []
    return unit.kind, unit.height, *own


def _built_so_far(arena: HexArena, unit: Unit, rules: Rules) -> list[int]:
    """The number of nodes in each network that has been built."""
    return arena._shared.ground.get("nodes built", _key(unit, rules), list, most=16)


def _around(middle: int, reach: int, size: int) -> range:
    first, last = (middle - reach) // BLOCK_SIDE, (middle + reach) // BLOCK_SIDE + 1
    return range(max(first * BLOCK_SIDE, 0), min(last * BLOCK_SIDE, size))


def _burning(arena: HexArena) -> Array:
    """Which positions are on fire. Asked once of each arena, so here is where it warns."""
    plan, places = arena._plan, arena._layout.positions
    warned: set[str] = arena._shared.positions.get("warned of", None, set)
    if not plan.unpriced <= warned:
        warned |= plan.unpriced
        names = ", ".join(sorted(plan.unpriced))
        message = f"{arena.name} has terrain that is not priced, so moves ignore it: {names}"
        warnings.warn(message, ArenaWarning, stacklevel=2)
    burning, land = np.zeros(len(places), np.bool_), plan.terrain
    if land.fire.any():
        column, row, _, level = places.T
        top = land.level + np.maximum(land.building, land.tank)
        burning = (land.fire[column, row] > 0) & (level <= top[column, row])
    if plan.fires:
        afloat = np.column_stack([places[:, :3], positions(arena)[:, h.SURFACE]])
        burning |= np.isin(resolve.pack(afloat), packed(fire[:4] for fire in plan.fires))
    return burning


def _build(arena: HexArena, unit: Unit, rules: Rules, block: Block) -> tuple[Array, ...]:
    """The fields of a `MoveTable`, up to `about`."""
    (columns, rows), count = block, len(arena._layout.positions)
    share = len(columns) * len(rows) / (arena.size[0] * arena.size[1])
    size = int(share * count * (CEILING if unit.kind == "vtol" else 1)) * _BYTES_A_NODE
    memory.require(size, f"the movement graph of {arena.name}", "Use a smaller board")
    air = arena._shared.structure.get("air", block, lambda: Air(arena, block), most=2)
    feet, bears = Surfaces(arena, air.places, unit, rules), weight_limits(arena, air)
    if unit.kind == "vtol":
        (nodes, steps), gaps = flight(air, feet, bears, unit.height, count), np.empty((0, 4), int)
    else:
        nodes, gaps = _nodes(arena, air, feet, bears), _jumps(air, feet)
        steps = ground_steps(arena, air, feet, bears, unit, rules)
    _built_so_far(arena, unit, rules).append(len(nodes))
    steps, gaps = (found[found[:, 0].argsort(kind="stable")] for found in (steps, gaps))
    hexes = np.array(columns)[:, None] * arena.size[1] + np.arange(rows.start, rows.stop + 1)
    arrays = (
        nodes,
        (nodes[:, h.COLUMN] * arena.size[1] + nodes[:, h.ROW]).searchsorted(hexes),
        steps[:, 1:],
        steps[:, 0].searchsorted(np.arange(6 * len(nodes) + 1, dtype=np.int32)),
        gaps[:, 1:],
        gaps[:, 0].searchsorted(np.arange(len(nodes) + 1)),
    )
    about = np.array([KINDS.index(unit.kind), unit.height, columns.start, rows.start], np.int64)
    return *(np.array(array, np.int32, order="C") for array in arrays), about


def _nodes(arena: HexArena, air: Air, feet: Surfaces, bears: Array) -> Array:
    loads = np.array([*(lift.load for lift in arena._plan.lifts), 0])[air.lift]
    lands = np.where(feet.barred | feet.closed, a.NONE, bears)
    flags = h.CAN_BE * feet.can_stand + h.ON_ROAD * feet.on_road + h.HAZARD * feet.hazard
    return np.column_stack(
        [air.places[:, :3], feet.level, air.position, lands, air.lift, loads, flags]
    )


def _jumps(air: Air, feet: Surfaces) -> Array:
    """The gaps that a jump can pass, as rows of a node, then TO and the rest."""
    one, other, way, sill = air.gaps
    flown = ~(feet.indoors | air.away)[one] & ~feet.indoors[other]
    return np.asarray(np.column_stack([one, other, sill, way != ACROSS])[flown])
