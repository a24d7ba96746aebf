"""The movement rules on the ground: which steps there are, and what each costs.

Here a step is a row that starts with 6 * node + facing, for where it is taken from. The columns of
`MoveTable.steps` follow. In the functions, `one` and `other` are the spans that each step leaves
and enters, and `way` is its direction.
"""

from itertools import pairwise

import numpy as np

from arenalos._core.moves import NONE, Array
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, plan_of
from arenalos._hex.moves.air import ACROSS, Air, opposite, other_half, packed
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.surfaces import Surfaces

DROP_MP = 3
RIDE_MP = STAIRS_MP = 1
MOST_LEVELS_OF_A_STEP = MOST_LEVELS_OF_A_CLIFF = 2

# [half, direction]: whether a unit that leaves that half that way passes through the other half.
_CROSSES = np.zeros((5, ACROSS + 1), np.bool_)
_CROSSES[grid.WEST, [1, 2]] = _CROSSES[grid.EAST, [4, 5]] = True
_CROSSES[grid.NORTH, [2, 3, 4]] = _CROSSES[grid.SOUTH, [5, 0, 1]] = True


def is_paved(feet: Surfaces, one: Array, other: Array, way: Array) -> Array:
    """Whether each step leaves pavement or a road by an exit, and enters likewise."""
    return np.asarray(feet.exits[one] >> way & feet.exits[other] >> opposite(way) & 1 > 0)


def ground_steps(arena: HexArena, air: Air, feet: Surfaces, unit: Unit, rules: Rules) -> Array:
    """Every step of a unit that does not fly."""
    one, other, way, sill = _open_ways(air, feet, unit)
    rise, mech = feet.level[other] - feet.level[one], unit.kind == "mech"
    levels, paved = np.abs(rise), is_paved(feet, one, other, way)
    ramp, hole, storeys = _ramps_and_holes(arena, air, one, other, sill)
    drop = hole & (rise < 0)

    legal = drop | ramp | (~hole & (levels <= (MOST_LEVELS_OF_A_STEP if mech else 1)))
    legal &= ramp | ~feet.indoors[other] | (rise == 0) | feet.ground_floor[other]
    legal &= paved | ~(feet.closed[one] | feet.closed[other] | _sheer(feet, one, other, way, unit))
    legal &= ~feet.on_deck[other] | (way == ACROSS) | (feet.exits[other] >> opposite(way) & 1 > 0)
    near, far, whole = _halves_passed(air, one, other, way, np.where(drop, sill, air.level[other]))
    legal &= whole

    climb = np.maximum(levels - rules.paved_level_discount * paved, 0) if mech else 2 * levels
    cost = 1 + feet.extra[other] * ~paved + feet.building[other] + climb * ~ramp
    cost = np.where(drop, DROP_MP * storeys, cost)
    wading = feet.in_water[other] & ~paved & (mech and not rules.run_in_water)
    kind = net.ENTERS * (way != ACROSS) + net.DROP * drop + net.WADING * wading
    no_bonus = ~paved | (way == ACROSS) | feet.slow_road[one] | feet.slow_road[other]
    kind += net.UNPAVED * no_bonus + net.PAVED * paved
    rows = np.column_stack([6 * one, other, cost, kind, feet.bears[other], near, far])[legal]
    reversible = (levels <= (rules.backward_levels if mech else 0)) & ~drop
    found = [by_facing(rows, way[legal], air.half[one[legal]], reversible[legal])]
    found.append(_rides(arena, air))
    if unit.kind == "infantry":
        floors = np.flatnonzero(feet.indoors & ~(feet.barred | feet.closed))  # under the next span
        found.append(vertical(floors, floors + 1, STAIRS_MP, feet.bears[floors + 1]))
        found.append(vertical(floors + 1, floors, STAIRS_MP, feet.bears[floors]))
    return np.concatenate(found)


def by_facing(rows: Array, way: Array, half: Array, reversible: Array) -> Array:
    """Each step of `rows`, once for each facing that can take it, and backwards if `reversible`.

    `half` is the half of its hex that each step leaves.
    """
    rows = rows.astype(np.int32)
    forwards, backwards = [], []  # kept apart, so that the search's branches follow a pattern
    for facing in range(6):
        ahead = (way == facing) | (way == ACROSS) & _CROSSES[half, facing]
        forward, backward = rows[ahead], rows[ahead & reversible]
        forward[:, 0] += facing
        backward[:, 0] += (facing + 3) % 6
        backward[:, 1 + net.KIND] |= net.BACKWARD
        forwards.append(forward)
        backwards.append(backward)
    return np.concatenate(forwards + backwards)


def vertical(one: Array, other: Array, cost: int, limit: int | Array, kind: int = 0) -> Array:
    """Steps straight up or down, with any facing."""
    rows = np.zeros((6, len(one), 1 + net.STEP), np.int32)
    rows[..., 0] = 6 * one + np.arange(6)[:, None]
    rows[..., 1 + net.TO], rows[..., 1 + net.COST], rows[..., 1 + net.LIMIT] = other, cost, limit
    rows[..., 1 + net.KIND] = kind | net.VERTICAL | net.UNPAVED
    return rows.reshape(-1, 1 + net.STEP)


def _open_ways(air: Air, feet: Surfaces, unit: Unit) -> tuple[Array, Array, Array, Array]:
    """The gaps that are open at the higher of two surfaces, on both of which the unit can be.

    Two ceilings are no obstacle. The ground under a bridge can be reached from a bank as high as
    its deck, and a building's ground floor from any ground beside it.
    """
    grounded, top = feet.natural | feet.ground_floor, air.top + feet.under_deck
    spanned, floors = (
        np.flatnonzero(mask) for mask in (feet.under_deck & ~feet.under_ice, feet.ground_floor)
    )
    more = [air.above(spanned, air.top[spanned], ~feet.on_deck)] if len(spanned) else []
    for rise in range(1, MOST_LEVELS_OF_A_STEP + 1) if len(floors) else ():
        under = floors[air.level[floors] + rise >= air.top[floors]]
        more.append(air.above(under, air.level[under] + rise, grounded))
    one, other, way, sill = air.gaps
    if more:  # A ground floor under a deck may be found twice.
        found = np.concatenate(more, axis=1)
        found = found[:, np.unique(found[0] * len(top) + found[1], return_index=True)[1]]
        one, other, way, sill = np.concatenate([air.gaps, found], axis=1)

    usable = (air.position != NONE) & ~feet.barred
    higher = np.maximum(feet.level[one], feet.level[other])
    kept = usable[one] & usable[other] & (sill == np.maximum(air.level[one], air.level[other]))
    for end, beyond in (one, other), (other, one):
        kept &= (higher < top[end]) | feet.ground_floor[end] & grounded[beyond]
    kept &= ~feet.under_ice[other] | (higher + unit.height <= feet.land.level[other])
    return one[kept], other[kept], way[kept], sill[kept]


def _ramps_and_holes(
    arena: HexArena, air: Air, one: Array, other: Array, sill: Array
) -> tuple[Array, Array, Array]:
    """Whether each step is along a ramp, or through a hole, and through how many holes."""
    plan, count, rise = plan_of(arena), len(air.level), air.level[other] - air.level[one]
    slopes = [air.find(packed(pair)) for ramp in plan.ramps for pair in pairwise(ramp.path)]
    slopes = [first * count + second for first, second in slopes if min(first, second) >= 0]
    ramp = np.isin(np.minimum(one, other) * count + np.maximum(one, other), slopes)
    holes, lower = packed(plan.holes), np.where(rise < 0, other, one)
    rim = air.key(lower, level=sill)
    # One level is a stair, such as the head of a ramp: the unit is not yet under the floor.
    hole = np.isin(rim, holes) & (np.abs(rise) > 1) & ~ramp
    storeys = holes.searchsorted(rim, "right") - holes.searchsorted(air.keys[lower], "right")
    return ramp, hole, storeys


def _sheer(feet: Surfaces, one: Array, other: Array, way: Array, unit: Unit) -> Array:
    """Whether a cliff stops each step: a vehicle's up it, or infantry's either way."""
    land, rise = feet.land, feet.land.level[other] - feet.land.level[one]
    up = (rise > 0) & (land.cliff[other] >> opposite(way) & 1 > 0) & (unit.kind != "mech")
    down = (rise < 0) & (land.cliff[one] >> way & 1 > 0) & (unit.kind == "infantry")
    outside = feet.natural[one] & feet.natural[other]
    return np.asarray((up | down) & outside & (np.abs(rise) <= MOST_LEVELS_OF_A_CLIFF))


def _halves_passed(
    air: Air, one: Array, other: Array, way: Array, entered: Array
) -> tuple[Array, Array, Array]:
    """NEAR and FAR for each step, and whether those halves have surfaces to pass over."""
    passed, whole = np.zeros((2, len(one)), np.int64), np.ones(len(one), np.bool_)
    ends = (one, way, air.level[one]), (other, opposite(way), entered)
    for offsets, (end, out, level) in zip(passed, ends, strict=True):
        crosses = np.flatnonzero(_CROSSES[air.half[end], out])
        half = other_half(air.half[end[crosses]])
        twin = air.find(air.key(end[crosses], half=half, level=level[crosses]))
        whole[crosses] &= (twin != NONE) & (air.position[twin] != NONE)
        offsets[crosses] = twin - end[crosses]
    return passed[0], passed[1], whole


def _rides(arena: HexArena, air: Air) -> Array:
    """One storey from where each car is. No ride starts elsewhere, so a turn holds at most one."""
    rows = [np.empty((0, 1 + net.STEP), np.int32)]
    for lift in plan_of(arena).lifts:
        limit = net.ANY_WEIGHT if lift.limit is None else lift.limit
        storey = lift.stops.index(lift.car)
        cars = air.found(packed((*spot, grid.WHOLE, lift.car) for spot in lift.hexes))
        for stop in set(lift.stops[max(storey - 1, 0) : storey + 2]) - {lift.car}:
            ends = air.found(packed((*spot, grid.WHOLE, stop) for spot in lift.hexes))
            rows.append(vertical(cars, ends, RIDE_MP, limit, net.RIDE))
    return np.concatenate(rows)
