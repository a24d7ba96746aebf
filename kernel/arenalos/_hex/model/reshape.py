"""Keeping all that stands in an arena in order when the ground under it changes."""

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._hex.model import grid, terrain
from arenalos._hex.model.layout import Layout, Terrain, levels_at
from arenalos._hex.model.plan import Cloud, Hex, Place, Plan
from arenalos._hex.model.resolve import densest, mended, places, resolve, untaken

# The planes that decide at which levels a hex has surfaces.
_SHAPING = ("level", "depth", "building", "tank", "ice", "bridge", "bridge_height")


def reshaped(plan: Plan, layout: Layout, land: Terrain) -> Plan:
    """The plan on new terrain. Ground that would bury a floor or a fixture is refused.

    What lay on the ground, a roof or a deck rises and falls with it.
    """
    old = plan.terrain
    pairs = ((getattr(old, name), getattr(land, name)) for name in _SHAPING)
    differs = [was != now for was, now in pairs if was is not now]
    if not differs:
        return plan._replace(terrain=land)
    hexes = {(column, row) for column, row in np.argwhere(np.any(differs, axis=0)).tolist()}

    def decks(of: Terrain) -> set[Place]:
        whole = terrain.decks(of, "ice") | terrain.decks(of, "bridge")
        return {
            at
            for c, r, _, z in whole
            if (c, r) in hexes
            for at in places(layout.split, [(c, r)], z)
        }

    def above_ground(found: frozenset[Place]) -> frozenset[Place]:
        return found - {
            at for at in found if at[:2] in hexes and at[3] <= terrain.bed(land, *at[:2])
        }

    floors = plan.floors - decks(old)
    _check_unburied(plan, land, hexes, floors | plan.roofs)
    laid = untaken(decks(land) - plan.roofs, layout.split, plan.lifts, plan.bridges)
    after = plan._replace(
        terrain=land,
        floors=above_ground(floors) | laid,
        roofs=above_ground(plan.roofs),
        holes=above_ground(plan.holes) - laid,
    )
    loose = [*plan.smoke, *plan.fires, *plan.rubble, *plan.starts]
    loose += [at for ramp in plan.ramps for at in ramp.path]
    return _settled(plan, layout, after, hexes) if any(at[:2] in hexes for at in loose) else after


def _check_unburied(plan: Plan, land: Terrain, hexes: set[Hex], floors: frozenset[Place]) -> None:
    """Refuse new terrain that buries a floor or a fixture, as the reader of arena files would."""
    faults = [
        (at[:2], f"bury the floor at level {at[3]}")
        for at in floors
        if at[:2] in hexes and at[3] < terrain.bed(land, *at[:2])
    ]
    for lift in plan.lifts:
        spots = (at for at in lift.hexes if lift.stops[0] < terrain.surface(land, *at))
        faults += [(at, f"bury a stop of lift {lift.name}") for at in spots]
    for span in plan.bridges:
        spots = (at for at in span.hexes if span.level <= terrain.bed(land, *at))
        faults += [(at, f"bury the bridge {span.name}") for at in spots]
    for tank in plan.tanks:
        spots = (at for at in tank.hexes if land.level[at] + tank.height > grid.MAX_LEVEL)
        faults += [(at, f"lift the tank {tank.name} over level {grid.MAX_LEVEL}") for at in spots]
    if faults:
        spot, fault = min(faults)
        raise ArenaError(f"the new terrain in hex {grid.hex_label(plan.size, *spot)} would {fault}")


def _settled(before: Plan, layout: Layout, plan: Plan, hexes: set[Hex]) -> Plan:
    """`plan` with the smoke, fires, rubble, starts and ramps in `hexes` moved to the new surfaces.

    `before` and `layout` are the arena's before its terrain changed.
    """
    bare = plan._replace(smoke=frozenset(), fires=frozenset())
    now = resolve(bare)
    # A start or a ramp may be on a bridge or a tank that has been destroyed.
    whole = resolve(mended(bare)) if plan.bridges or plan.tanks else now

    def lying(cloud: Cloud) -> Cloud:
        column, row, half, level, density = cloud
        if (column, row) not in hexes:
            return cloud
        ground = int(plan.terrain.level[column, row])
        if level == before.terrain.level[column, row]:
            level = ground
        elif level == terrain.surface(layout.terrain, column, row):
            level = terrain.surface(now.terrain, column, row)
        elif level in levels_at(layout.positions, column, row, half):
            level = position_under(now, cloud[:4])[3]
        return column, row, half, max(level, ground), density

    def standing(place: Place, within: Layout) -> Place:
        return position_under(within, place) if place[:2] in hexes else place

    return plan._replace(
        smoke=densest(map(lying, plan.smoke)),
        fires=densest(map(lying, plan.fires)),
        rubble=frozenset(standing(at, now) for at in plan.rubble),
        starts=tuple(dict.fromkeys(standing(at, whole) for at in plan.starts)),
        ramps=tuple(
            ramp._replace(path=tuple(standing(at, whole) for at in ramp.path))
            for ramp in plan.ramps
        ),
    )


def position_under(layout: Layout, place: Place) -> Place:
    """The position at or under a place, or else the lowest there."""
    levels = levels_at(layout.positions, *place[:3])
    return *place[:3], max((z for z in levels if z <= place[3]), default=levels[0])
