"""From a plan to its layout: fixtures and events become plain geometry."""

import bisect
import struct
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.arrays import read_only, runs_from
from arenalos._hex.model import grid, smoke, terrain, walls
from arenalos._hex.model.layout import Layout, Plane, Terrain
from arenalos._hex.model.plan import Bridge, Cloud, Hex, Lift, Place, Plan

Rows = NDArray[np.int32]
_BIAS = 1024  # Makes any level positive, in 11 bits.
_NO_SMOKE = read_only(np.empty((0, 5), np.int32))
_SMOKE_ROW = struct.Struct("=5i")


def resolve(plan: Plan) -> Layout:
    """The layout of a plan: what stands in the arena now."""
    split = walls.splits(plan.size, plan.walls)
    land = _with_tanks(plan)
    decks = [at for span in plan.bridges for at in places(split, span.standing, span.level)]
    stops = [at for lift in plan.lifts for z in lift.stops for at in places(split, lift.hexes, z)]
    cars = [
        place
        for lift in plan.lifts
        for place in places(split, lift.hexes, lift.car)
        if lift.car > terrain.bed(land, *place[:2])
    ]
    standable = _keys([*plan.floors, *decks])
    floors = _merged(standable, _keys([*plan.roofs, *cars]))
    positions = _merged(_ground(land, split, plan.interiors), standable, _keys(stops))
    stretches = walls.stretches(plan.walls, plan.windows + plan.doors, plan.lifts)
    layout = Layout(land, split, floors, _NO_SMOKE, stretches, positions)
    if not (plan.fires or plan.smoke):
        return layout
    return replace(layout, smoke=smoke_rows(plan, partial(smoke.drift, layout)))


def smoke_rows(plan: Plan, drift: Callable[[Place, int], Iterable[Place]]) -> Rows:
    """A layout's `smoke`: what the plan places, and what `drift` says that each fire fills."""
    clouds = list(plan.smoke)
    for fire in plan.fires:
        clouds += [(*at, fire[4]) for at in drift(fire[:4], plan.wind)]
    heaviest = {cloud[:4]: cloud for cloud in sorted(clouds)}  # A dict keeps the sorted order.
    return read_only(np.array([*heaviest.values()], np.int32)) if clouds else _NO_SMOKE


def resmoked(rows: Rows, densities: Mapping[Place, int]) -> tuple[Rows, list[Place], list[Place]]:
    """A layout's `smoke` with new densities at some places, where 0 is none.

    Also returns the places that this fills, and those that it clears. The other rows are only
    copied, as runs of bytes, so that a little smoke costs little on a map that holds much.
    """
    data, size = memoryview(rows.tobytes()), _SMOKE_ROW.size
    runs: list[bytes | memoryview] = []
    filled, cleared, done = [], [], 0

    def place_in(row: int) -> Any:
        return _SMOKE_ROW.unpack_from(data, size * row)[:4]

    for place, density in sorted(densities.items()):
        at = bisect.bisect_left(range(len(rows)), place, done, key=place_in)
        smoky = at < len(rows) and place_in(at) == place
        runs.append(data[size * done : size * at])
        done = at + smoky
        if density:
            runs.append(_SMOKE_ROW.pack(*place, density))
        if density and not smoky:
            filled.append(place)
        elif smoky and not density:
            cleared.append(place)
    runs.append(data[size * done :])
    return np.frombuffer(b"".join(runs), np.int32).reshape(-1, 5), filled, cleared


def mended(plan: Plan) -> Plan:
    """The plan with no bridge or tank destroyed."""
    return plan._replace(
        bridges=tuple(span._replace(destroyed=()) for span in plan.bridges),
        tanks=tuple(tank._replace(destroyed=False) for tank in plan.tanks),
    )


def untaken(
    floors: Set[Place], split: Plane, lifts: Iterable[Lift], bridges: Iterable[Bridge]
) -> frozenset[Place]:
    """`floors` without those that a lift's shaft cuts through or a bridge's deck replaces."""
    taken = {at for span in bridges for at in places(split, span.hexes, span.level)}
    if shafts := {spot: range(lift.stops[0], lift.top) for lift in lifts for spot in lift.hexes}:
        taken.update(at for at in floors if at[3] in shafts.get(at[:2], ()))
    return frozenset(floors - taken if taken else floors)


def places(split: Plane, hexes: Iterable[Hex], level: int) -> list[Place]:
    """The places of some hexes at one level: two for a split hex, and one for any other."""
    return [(*spot, half, level) for spot in hexes for half in grid.halves(int(split[spot]))]


def densest(clouds: Iterable[Cloud]) -> frozenset[Cloud]:
    """One cloud for each place: the heaviest."""
    return frozenset({cloud[:4]: cloud for cloud in sorted(clouds)}.values())


def pack(rows: NDArray[np.integer]) -> NDArray[np.int64]:
    """One number for each place, which sorts as places do.

    From the top down, its bit fields are the column, the row (10 bits), the half (3) and the level
    plus `_BIAS` (11).
    """
    return rows @ np.array([1 << 24, 1 << 14, 1 << 11, 1], np.int64) + _BIAS


def _keys(found: Collection[Place]) -> NDArray[np.int64]:
    """`pack` for places as tuples."""
    flat = np.fromiter(chain.from_iterable(found), np.int64, 4 * len(found))
    return pack(flat.reshape(-1, 4)) if found else flat


def _merged(*parts: NDArray[np.int64]) -> Rows:
    """Packed places as a layout's rows: unpacked, sorted and without repeats."""
    keys = np.concatenate(parts)
    keys.sort(kind="stable")
    if len(keys) > max(map(len, parts)):
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
    rows = np.empty((len(keys), 4), np.int32)
    if len(keys):
        rows[:, 0], rows[:, 1] = keys >> 24, keys >> 14 & 1023
        rows[:, 2], rows[:, 3] = keys >> 11 & 7, (keys & 2047) - _BIAS
    return read_only(rows)


def _with_tanks(plan: Plan) -> Terrain:
    """The plan's terrain, with its solid tanks added to the `tank` plane."""
    if not plan.tanks:
        return plan.terrain
    heights = plan.terrain.tank.copy()
    for tank in plan.tanks:
        for spot in tank.hexes if tank.solid else ():
            heights[spot] = max(heights[spot], tank.height)
    return plan.terrain._replace(tank=read_only(heights))


def _ground(land: Terrain, split: Plane, interiors: bool) -> NDArray[np.int64]:
    """The packed positions that terrain gives: ground, beds, roofs and the inside of buildings."""
    columns, rows = split.shape
    hexes: Any = (np.arange(columns, dtype=np.int64)[:, None] << 24 | np.arange(rows) << 14) + _BIAS
    keys: NDArray[np.int64] = (hexes + terrain.standing_levels(land)).ravel()
    if interiors:
        counts = land.building.ravel()
        keys = np.append(keys, runs_from((hexes + land.level).ravel(), counts))
    if not split.any():
        return keys
    # A split hex has each position twice, in the halves `second - 1` and `second`.
    second = 2 * split[keys >> 24, keys >> 14 & 1023].astype(np.int64)
    return np.append(keys + (np.maximum(second - 1, 0) << 11), (keys + (second << 11))[second > 0])
