"""Where the smoke of a fire settles."""

from arenalos._hex.model import grid, meeting, terrain
from arenalos._hex.model.layout import Layout, levels_at
from arenalos._hex.model.plan import Place


def surface_under(layout: Layout, place: Place) -> Place:
    """The surface at or under `place`: a floor, a roof, the ground or the water's surface."""
    column, row, half, level = place
    under = [floor for floor in levels_at(layout.floors, column, row, half) if floor <= level]
    return column, row, half, max([terrain.surface(layout.terrain, column, row), *under])


def drift(layout: Layout, fire: Place, wind: int) -> list[Place]:
    """The places that a fire fills with smoke, in matrix order.

    Each of the three hexes downwind gets at most one: the lowest that the smoke reaches, and of two
    halves at one level, the nearer.
    """
    column, row, half, level = fire
    origin = meeting.sight_point(column, row, half)
    overhead = [*levels_at(layout.floors, *fire[:3]), terrain.surface(layout.terrain, column, row)]
    ceiling = min((floor for floor in overhead if floor > level), default=grid.MAX_LEVEL + 1)
    filled = []
    for way in (wind - 1, wind, wind + 1):
        spot = grid.neighbour(column, row, (way - 1) % 6 + 1)
        if not grid.on_map(layout.size, *spot):
            continue
        options = []
        for part in grid.halves(int(layout.split[spot])):
            point = meeting.sight_point(*spot, part)
            walled = meeting.walled_voxels(layout.walls, fire, (*spot, part))
            found = _landing(layout, (*spot, part, level), walled, ceiling)
            if found is not None:
                options.append((found, round(grid.squared_length(origin, point), 9), part))
        if options:
            found, _, part = min(options)
            filled.append((*spot, part, found))
    return sorted(filled)


def _landing(layout: Layout, place: Place, walled: set[int], ceiling: int) -> int | None:
    """The level at which smoke that drifts towards `place` settles, or None if it cannot get in.

    If the way is open, it sinks to the surface below. Otherwise it rises to the first surface that
    is not behind the `walled` voxels, so long as that is under the fire's `ceiling`.
    """
    column, row, half, level = place
    ground = terrain.surface(layout.terrain, column, row)
    if level not in walled and ground <= level:
        return surface_under(layout, place)[3]
    floors = set(levels_at(layout.floors, column, row, half))
    standable = floors.intersection(levels_at(layout.positions, column, row, half))
    higher = (z for z in {ground, *standable} - walled if level < z < ceiling and z >= ground)
    return min(higher, default=None)
