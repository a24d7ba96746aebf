"""The movement network of one kind of unit: of the whole map, or of a block round the unit.

Smoke and fire are no part of a network. On the ground, woods and rough are tolls on its nodes,
so states that differ only in what has burnt search the same steps, which stay in the CPU's cache.
"""

import warnings
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from arenalos._base import memory
from arenalos._base.cache import Cache
from arenalos._base.errors import ArenaWarning
from arenalos._core.rules.hexes import KINDS, MOVEMENT_FIELDS, Rules, Unit
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.layout import rows_of
from arenalos._hex.model.plan import Place
from arenalos._hex.moves.air import ACROSS, Air, Block
from arenalos._hex.moves.flight import CEILING, flight
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.kernel.woods import price_woods
from arenalos._hex.moves.steps import ground_steps, weight_limits
from arenalos._hex.moves.surfaces import WOODS_PRICES, Surfaces, water_surface
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import Array

MOST_NODES = 20_000  # of a network that is built whole for one unit's sake
BLOCK_SIDE = 8  # a block's edges are multiples of this, so that units near each other share one
_BYTES_A_NODE = 2500  # while it is built
_Arrays = tuple[Array, ...]


def network(arena: HexArena, unit: Unit, rules: Rules, block: Block | None = None) -> MoveTable:
    """The network of a block of the map, or of all of it. It is built once."""
    kept, fire = arena._shared.ground, plan_of(arena).terrain.fire

    def table() -> tuple[Array, MoveTable]:
        built = _kept(kept, unit, rules, block, lambda: _now(arena, unit, rules, block))
        burning = arena._cache.get("burning", None, lambda: _burning(arena))
        return fire, MoveTable._make((*built, layout_of(arena).positions, depths(arena), burning))

    if block is not None:
        return table()[1]
    # The plane of fire is kept beside the table, so that no other can take its id.
    key = unit, rules is arena.rules or rules, plan_of(arena).fires, id(fire)
    return kept.get("move tables", key, table, most=16)[1]


def network_for(arena: HexArena, unit: Unit, rules: Rules, mover: Sequence[int]) -> MoveTable:
    """A network that covers all that the unit could reach, given its row of a mover."""
    (columns, rows), count = arena.size, len(layout_of(arena).positions)
    if not in_blocks(arena, unit, rules):
        return network(arena, unit, rules)
    column, row = layout_of(arena).positions[mover[a.START] % count, :2].tolist()
    reach = max((3 * mover[a.WALK_MP] + 1) // 2 + 1, mover[a.JUMP_MP])  # with the road bonus
    block = _around(column, reach, columns), _around(row, reach, rows)
    if (len(block[0]), len(block[1])) == arena.size:
        return network(arena, unit, rules)
    return network(arena, unit, rules, block)


def in_blocks(arena: HexArena, unit: Unit, rules: Rules, more: float = 0) -> bool:
    """Whether to build only blocks, with `more` nodes of them to come.

    On the ground, that is until they have cost as much as the whole would.
    """
    count, flies = len(layout_of(arena).positions), unit.kind == "vtol"
    if count * (CEILING if flies else 1) <= MOST_NODES:
        return False
    if arena._shared.ground.peek("networks", _key(unit, rules)) is not None:
        return False
    return flies or sum(_built_so_far(arena, unit, rules)) + more < count


def step_costs(table: MoveTable, node: int | Array, steps: Array) -> Array:
    """`cost_of` some rows of steps, given the node that each leaves."""
    tolls = table.tolls[steps[:, h.TO]] | table.tolls[node] & h.SHUT
    return np.asarray(steps[:, h.COST] + (tolls & steps[:, h.KIND] >> h.TOLL_SHIFT))


def depths(arena: HexArena) -> Array:
    """int16 [position]: the levels of open water over it."""

    def build() -> Array:
        places, land = layout_of(arena).positions, layout_of(arena).terrain
        found = np.zeros(len(places), np.int16)
        if land.depth.any():
            wet = np.flatnonzero(land.depth[places[:, 0], places[:, 1]])
            found[wet] = water_surface(land, places[wet]) - places[wet, 3]
        return found

    return arena._shared.structure.get("depths", None, build)


def _key(unit: Unit, rules: Rules) -> Hashable:
    own = [getattr(rules, name) for name in MOVEMENT_FIELDS] if unit.kind == "mech" else []
    return unit.kind, unit.height, *own


def _kept(
    cache: Cache, unit: Unit, rules: Rules, block: Block | None, build: Callable[[], _Arrays]
) -> _Arrays:
    if block is None:
        return cache.get("networks", _key(unit, rules), build, most=16)
    kind, most = ("flight blocks", 4) if unit.kind == "vtol" else ("blocks", 64)
    return cache.get(kind, (_key(unit, rules), block), build, most=most)


def _now(arena: HexArena, unit: Unit, rules: Rules, block: Block | None) -> _Arrays:
    """The fields of a `MoveTable`, up to `about`, with the woods that stand in this state."""
    part = block or (range(arena.size[0]), range(arena.size[1]))
    if unit.kind == "vtol":
        nodes, *rest, about = _build(arena, unit, rules, part)
        return nodes, *rest, np.zeros(len(nodes), np.int32), about
    nodes, *rest, about = _kept(
        arena._shared.cleared, unit, rules, block, lambda: _build(arena, unit, rules, part)
    )
    land = layout_of(arena).terrain
    nodes, tolls = price_woods(nodes, land.woods, land.jungle, land.rough, WOODS_PRICES[unit.kind])
    _built_so_far(arena, unit, rules).append(len(nodes))
    return nodes, *rest, tolls, about


def _built_so_far(arena: HexArena, unit: Unit, rules: Rules) -> list[int]:
    """The number of nodes in each network that has been built."""
    return arena._shared.ground.get("nodes built", _key(unit, rules), list, most=16)


def _around(middle: int, reach: int, size: int) -> range:
    first, last = (middle - reach) // BLOCK_SIDE, (middle + reach) // BLOCK_SIDE + 1
    return range(max(first * BLOCK_SIDE, 0), min(last * BLOCK_SIDE, size))


def _burning(arena: HexArena) -> Array:
    """Which positions are on fire. Every new table asks, so here is where it warns."""
    plan, places = plan_of(arena), layout_of(arena).positions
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
    alight: dict[Place, list[int]] = arena._shared.structure.get("alight", None, dict)
    for fire in plan.fires:
        if (place := fire[:4]) not in alight:
            here = rows_of(places, *place[:2])
            surfaces = zip(
                places[here, 2].tolist(),
                (places[here, 3] + depths(arena)[here]).tolist(),
                strict=True,
            )
            alight[place] = [n for n, at in enumerate(surfaces, here.start) if at == place[2:]]
        for n in alight[place]:
            burning[n] = True
    return burning


def _build(arena: HexArena, unit: Unit, rules: Rules, block: Block) -> _Arrays:
    """As `_now`, without the tolls. On the ground, the nodes are of cleared terrain."""
    (columns, rows), count = block, len(layout_of(arena).positions)
    share = len(columns) * len(rows) / (arena.size[0] * arena.size[1])
    size = int(share * count * (CEILING if unit.kind == "vtol" else 1)) * _BYTES_A_NODE
    memory.require(size, f"the movement graph of {arena.name}", "Use a smaller board")
    air = arena._shared.structure.get("air", block, lambda: Air(arena, block), most=2)
    feet, bears = Surfaces(arena, air.places, unit, rules, cleared=True), weight_limits(arena, air)
    if unit.kind == "vtol":
        (nodes, steps), gaps = flight(air, feet, bears, unit.height, count), np.empty((0, 4), int)
    else:
        nodes, gaps = _nodes(arena, air, feet, bears), _jumps(air, feet)
        steps = ground_steps(arena, air, feet, bears, unit, rules)
        steps[:, 1 + h.KIND] |= _tolls_heeded(steps[:, 1 + h.KIND]) << h.TOLL_SHIFT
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


def _tolls_heeded(kinds: Array) -> Array:
    pays, can_be_shut = (
        kinds & (h.PAVED | h.DROP | h.VERTICAL) == 0,
        kinds & (h.PAVED | h.RIDE) == 0,
    )
    return np.asarray((h.SHUT - 1) * pays + h.SHUT * can_be_shut)


def _nodes(arena: HexArena, air: Air, feet: Surfaces, bears: Array) -> Array:
    loads = np.array([*(lift.load for lift in plan_of(arena).lifts), 0])[air.lift]
    lands = np.where(feet.barred | feet.closed, a.NONE, bears)
    flags = h.CAN_BE * feet.can_stand + h.ON_ROAD * feet.on_road + h.HAZARD * feet.hazard
    flags += h.NATURAL * feet.natural
    return np.column_stack(
        [air.places[:, :3], feet.level, air.position, lands, air.lift, loads, flags]
    )


def _jumps(air: Air, feet: Surfaces) -> Array:
    """The gaps that a jump can pass, as rows of a node, then TO and the rest."""
    one, other, way, sill = air.gaps
    flown = ~(feet.indoors | air.away)[one] & ~feet.indoors[other]
    return np.asarray(np.column_stack([one, other, sill, way != ACROSS])[flown])
