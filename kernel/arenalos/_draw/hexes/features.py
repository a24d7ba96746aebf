"""The symbols of a hex arena's terrain and fixtures, from above."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import shapely

from arenalos._draw.hexes import shapes
from arenalos._draw.scenery import looks
from arenalos._draw.scenery.surface import Surface
from arenalos._hex.model import grid, terrain
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.layout import Plane, Terrain
from arenalos._hex.model.storey_index import StoreyIndex

_ASIDE = np.array([0.39, 0])
_Kind = TypeVar("_Kind")


def draw_terrain(panel: Surface, land: Terrain) -> None:
    """What grows or stands on the ground, as symbols and edges that show through any paint."""
    panel.stroke(shapes.borders(land.level), looks.SLOPE)
    roofs = np.where(land.building > 0, land.level + land.building, -grid.MAX_LEVEL - 1)
    panel.stroke(shapes.borders(roofs), looks.FRONTAGE._replace(name="building"))
    symbols = [
        *((look, land.woods == n) for n, look in enumerate(looks.TREES, 1)),
        (looks.WAVES, land.depth == 1),
        (looks.WAVES._replace(name=looks.DEEP_WATER.name), land.depth > 1),
        (looks.ROUGH, land.rough == 1),
        (looks.ULTRA_ROUGH, land.rough == 2),
        (looks.RUBBLE, land.rubble % 6),
        (looks.ULTRA_RUBBLE, land.rubble == 6),
        *((look, land.vent == n) for n, look in enumerate(looks.VENTS, 1)),
        *((look, land.building_type == n) for n, look in enumerate(looks.BUILDING_TYPES, 1)),
        (looks.ARMOURED, land.armoured),
        (looks.PIT, land.pit),
        (looks.FIRE, land.fire),
        (looks.FIELDS, land.fields),
        (looks.INDUSTRY, land.industry),
        (looks.GEYSER, land.geyser),
        (looks.SCREEN, land.screen),
        (looks.IMPASSABLE, land.impassable),
        (looks.TANK, land.tank),
    ]
    for look, plane in symbols:
        panel.markers(shapes.centres(np.argwhere(plane)), look)
    for name, kinds in looks.COVERS.items():
        for (tint, symbol), hexes in _by_value(getattr(land, name), kinds):
            panel.fill(shapes.cells(hexes), tint)
            panel.markers(shapes.centres(hexes) - _ASIDE, symbol)
    for name, marks in looks.MARKS.items():
        for symbol, hexes in _by_value(getattr(land, name), marks):
            panel.markers(shapes.centres(hexes) + _ASIDE, symbol)
    panel.stroke(shapes.spokes(np.argwhere(land.road), land.road_exits), looks.ROAD)
    panel.stroke(shapes.spokes(np.argwhere(land.bridge), land.bridge_exits), looks.DECK)
    panel.stroke(shapes.sides(land.cliff), looks.CLIFF)


def _by_value(plane: Plane, kinds: Sequence[_Kind]) -> Iterator[tuple[_Kind, Any]]:
    """Each kind with its hexes. The first is for the value 1, and the last for all the rest."""
    capped = np.minimum(plane, len(kinds))
    return ((kind, np.argwhere(capped == n)) for n, kind in enumerate(kinds, 1))


def draw_fixtures(
    panel: Surface, arena: HexArena, storeys: StoreyIndex, storey: int, positions: Any
) -> None:
    """All else on one storey but its walls. `positions` are the storey's own."""
    plan, layout = plan_of(arena), layout_of(arena)

    def on_storey(places: Any) -> Any:
        return storeys.select(storey, places)

    def hexes_on_storey(hexes: Any, level: int) -> Any:
        """Those whose `level` is on this storey. A split hex goes by its first half."""
        return on_storey((*at, max(2 * int(layout.split[at]) - 1, 0), level) for at in hexes)[:, :2]

    holes = shapes.cells(storeys.select(storey, plan.holes, aloft=True))
    panel.fill(holes, looks.HOLE)
    panel.fill(holes, looks.FLOOR_EDGE)
    split = positions[positions[:, 2] > 0]
    reach = np.where(split[:, 2:3] < grid.NORTH, (0, 0.5), (3**-0.5, 0))
    axes = shapes.centres(split)[:, None] + np.stack([-reach, reach], axis=1)
    panel.stroke(np.unique(axes, axis=0), looks.HALVES)
    panel.geometry(shapely.boundary(shapes.region(storeys.beneath(storey, plan.roofs))), looks.ROOF)

    if storey:
        decks = on_storey(plan.floors & terrain.decks(plan.terrain, "bridge"))
        panel.stroke(shapes.spokes(decks[:, :2], plan.terrain.bridge_exits), looks.DECK)
    for bridge in plan.bridges:
        deck = hexes_on_storey(bridge.standing, bridge.level)
        panel.geometry(shapely.boundary(shapes.region(deck)), looks.RAILS)
    for lift in plan.lifts:
        for stop in lift.stops:
            look = looks.LIFT_CAR if stop == lift.car else looks.LIFT_SHAFT
            panel.markers(shapes.centres(hexes_on_storey(lift.hexes, stop)), look)
    for ramp in plan.ramps:
        if len(on_storey(ramp.path)):
            panel.stroke([shapes.spots(ramp.path)], looks.RAMP)
    if not storey:
        panel.markers(shapes.centres(sorted(plan.pipes)), looks.PIPE)
        for tank in plan.tanks:
            if tank.hollow and not tank.destroyed:
                panel.geometry(shapely.boundary(shapes.region(tank.hexes)), looks.HOLLOW_TANK)

    smoke = on_storey(layout.smoke)
    for density, look in enumerate(looks.SMOKE, 1):
        panel.markers(shapes.spots(smoke[smoke[:, 4] == density]), look)
    panel.markers(shapes.spots(on_storey(plan.rubble)), looks.RUBBLE)
    panel.markers(shapes.spots(on_storey(plan.fires)), looks.FIRE)
    for face, start in enumerate(plan.starts, 1):
        spot = shapes.spots(on_storey([start])) + np.array([0, 0.08])
        panel.markers(spot, looks.START)
        panel.numbers([str(face)], spot, 0.3, looks.INK)
