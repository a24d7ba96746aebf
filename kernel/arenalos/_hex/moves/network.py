"""The movement rules on hexes: which steps there are, and what each costs."""

from itertools import pairwise

import numpy as np

from arenalos._hex.model import grid, resolve, terrain
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.air import ACROSS, Air, other_half, packed
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._io import memory
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array

MOST_LEVELS_A_STEP = 2
DROP_MP = 3
RIDE_MP = 1
_WOODS_MP = np.array([0, 1, 2, 0])
_WATER_MP = np.array([0, 1, 3])
_BYTES_A_POSITION = 2000  # while it is built

# [half, direction]: whether a unit that leaves that half that way passes through the other half.
_CROSSES = np.zeros((5, ACROSS + 1), np.bool_)
_CROSSES[grid.WEST, [1, 2]] = _CROSSES[grid.EAST, [4, 5]] = True
_CROSSES[grid.NORTH, [2, 3, 4]] = _CROSSES[grid.SOUTH, [5, 0, 1]] = True


def network(arena: HexArena) -> MoveTable:
    """The arena's network, built once."""
    return arena._cache.get("network", None, lambda: _build(arena))


def _build(arena: HexArena) -> MoveTable:
    size = len(arena._layout.positions) * _BYTES_A_POSITION
    memory.require(size, f"the movement graph of {arena.name}", "Use a smaller board")
    air, land = Air(arena), arena._layout.terrain
    one, other, way, sill = air.gaps()
    bears = _bears(arena, air)
    steps = np.concatenate([_steps(arena, air, bears, one, other, way, sill), _rides(arena, air)])
    steps = steps[steps[:, 0].argsort(kind="stable")]

    outdoors = air.level >= terrain.standing_levels(land)[air.column, air.row]
    flown = (outdoors & ~air.away)[one] & outdoors[other]
    gaps = np.column_stack([one, other, sill, way != ACROSS])[flown]
    gaps = gaps[gaps[:, 0].argsort(kind="stable")]

    loads = np.array([*(lift.load for lift in arena._plan.lifts), 0])
    columns, rows = arena.size
    hexes = np.arange(columns)[:, None] * rows + np.arange(rows + 1)
    arrays = (
        np.column_stack(
            [air.column, air.row, air.level, air.position, bears, air.lift, loads[air.lift]]
        ),
        (air.column * rows + air.row).searchsorted(hexes),
        steps[:, 1:],
        steps[:, 0].searchsorted(np.arange(6 * len(bears) + 1)),
        gaps[:, 1:],
        gaps[:, 0].searchsorted(np.arange(len(bears) + 1)),
        air.node_of,
    )
    return MoveTable(*(np.array(array, np.int32, order="C") for array in arrays))


def _on_ground(arena: HexArena, air: Air, plane: Array) -> Array:
    """A plane of the terrain for each span: nothing on a floor, a deck, ice or a roof."""
    land = arena._layout.terrain
    grounded = air.level == (land.level - land.depth)[air.column, air.row]
    return plane[air.column, air.row] * grounded


def _bears(arena: HexArena, air: Air) -> Array:
    """The most tons that may stand at the foot of each span. NONE where no unit may."""
    plan, layout = arena._plan, arena._layout
    land = layout.terrain
    bears = np.full(len(air.keys), h.ANY_WEIGHT)
    decks = [(span.standing, span.level, span.limit) for span in plan.bridges]
    tops = [
        ((spot,), terrain.surface(land, *spot), tank.limit)
        for tank in plan.tanks
        if tank.solid
        for spot in tank.hexes
    ]
    for hexes, level, limit in decks + tops:
        if limit is not None:
            spans = air.find(packed(resolve.places(layout.split, hexes, level)))
            bears[spans] = np.minimum(bears[spans], limit)
    closed = _on_ground(arena, air, land.woods == 3) | (land.impassable > 0)[air.column, air.row]
    return np.where(closed | (air.position == a.NONE), a.NONE, bears)


def _steps(
    arena: HexArena, air: Air, bears: Array, one: Array, other: Array, way: Array, sill: Array
) -> Array:
    """The forward and backward steps: rows of 6 * node + facing, then TO and the rest."""
    plan, land, level = arena._plan, arena._layout.terrain, air.level
    on_foot = (air.position[one] >= 0) & (bears[other] >= 0)
    on_foot &= sill == np.maximum(level[one], level[other])
    one, other, way, sill = one[on_foot], other[on_foot], way[on_foot], sill[on_foot]
    rise = level[other] - level[one]

    slopes = [air.find(packed(pair)) for ramp in plan.ramps for pair in pairwise(ramp.path)]
    slopes = [first * len(level) + second for first, second in slopes if min(first, second) >= 0]
    ramp = np.isin(np.minimum(one, other) * len(level) + np.maximum(one, other), slopes)
    holes, lower = packed(plan.holes), np.where(rise < 0, other, one)
    rim = air.key(lower, level=sill)
    # One level is a stair, such as the head of a ramp: the unit is not yet under the floor.
    hole = np.isin(rim, holes) & (np.abs(rise) > 1) & ~ramp
    drop = hole & (rise < 0)
    storeys = holes.searchsorted(rim, "right") - holes.searchsorted(air.keys[lower], "right")

    extras = (
        _WOODS_MP[land.woods]
        + (land.rough > 0)
        + (land.rubble > 0)
        + _WATER_MP[np.minimum(land.depth, 2)]
    )
    extra = _on_ground(arena, air, extras)
    extra += np.isin(air.keys, packed(plan.rubble)) & ~_on_ground(arena, air, land.rubble > 0)
    cost = np.where(drop, DROP_MP * storeys, 1 + extra[other] + np.abs(rise) * ~ramp)
    kind = h.DROP * drop + h.WATER * _on_ground(arena, air, land.depth > 0)[other]
    legal = drop | ramp | (~hole & (np.abs(rise) <= MOST_LEVELS_A_STEP))

    passed = []
    back = np.where(way == ACROSS, ACROSS, (way + 3) % 6)
    for end, out, at in (one, way, level[one]), (other, back, np.where(drop, sill, level[other])):
        crosses = np.flatnonzero(_CROSSES[air.half[end], out])
        half = other_half(air.half[end[crosses]])
        twin = air.find(air.key(end[crosses], half=half, level=at[crosses]))
        legal[crosses] &= (twin != a.NONE) & (air.position[twin] != a.NONE)
        passed.append(np.zeros(len(end), np.int64))
        passed[-1][crosses] = twin - end[crosses]
    rows = np.column_stack([6 * one, other, cost, kind, bears[other], *passed]).astype(np.int32)

    forwards, backwards = [], []  # kept apart, so that the search's branches follow a pattern
    for facing in range(6):
        ahead = legal & ((way == facing) | (way == ACROSS) & _CROSSES[air.half[one], facing])
        forward, backward = rows[ahead], rows[ahead & (rise == 0)]
        forward[:, 0] += facing
        backward[:, 0] += (facing + 3) % 6
        backward[:, 1 + h.KIND] |= h.BACKWARD
        forwards.append(forward)
        backwards.append(backward)
    return np.concatenate(forwards + backwards)


def _rides(arena: HexArena, air: Air) -> Array:
    """One storey from where each car is. No ride starts elsewhere, so a turn holds at most one."""
    rows = []
    for lift in arena._plan.lifts:
        spare = h.ANY_WEIGHT if lift.limit is None else lift.limit - lift.load
        storey = lift.stops.index(lift.car)
        cars = air.find(packed((*spot, grid.WHOLE, lift.car) for spot in lift.hexes))
        for stop in set(lift.stops[max(storey - 1, 0) : storey + 2]) - {lift.car}:
            ends = air.find(packed((*spot, grid.WHOLE, stop) for spot in lift.hexes))
            rows += [
                (6 * car + facing, end, RIDE_MP, h.RIDE, spare, 0, 0)
                for car, end in zip(cars.tolist(), ends.tolist(), strict=True)
                for facing in range(6)
            ]
    return np.array(rows, np.int32).reshape(-1, 7)
