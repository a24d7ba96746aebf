"""The symbols of a hex arena's terrain and fixtures, from above."""

from typing import Any

import numpy as np
import shapely

from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.layout import Terrain
from arenalos._hex.model.storey_index import StoreyIndex
from arenalos._hex.plot import shapes
from arenalos._scenery import looks
from arenalos._scenery.surface import Surface


def draw_terrain(panel: Surface, land: Terrain) -> None:
    """What grows or stands on the ground, as symbols and edges that show through any paint."""
    panel.stroke(shapes.borders(land.level), looks.SLOPE)
    roofs = np.where(land.building > 0, land.level + land.building, -grid.MAX_LEVEL - 1)
    panel.stroke(shapes.borders(roofs), looks.FRONTAGE._replace(name="building"))
    symbols = [
        *((look, land.woods == n) for n, look in enumerate(looks.TREES, 1)),
        (looks.WAVES, land.depth == 1),
        (looks.WAVES._replace(name=looks.DEEP_WATER.name), land.depth > 1),
        (looks.ROUGH, land.rough),
        (looks.RUBBLE, land.rubble),
        (looks.FIELDS, land.fields),
        (looks.INDUSTRY, land.industry),
        (looks.GEYSER, land.geyser),
        (looks.SCREEN, land.screen),
        (looks.IMPASSABLE, land.impassable),
        (looks.TANK, land.tank),
    ]
    for look, plane in symbols:
        panel.markers(shapes.centres(np.argwhere(plane)), look)


def draw_fixtures(
    panel: Surface, arena: HexArena, storeys: StoreyIndex, storey: int, positions: Any
) -> None:
    """All else on one storey but its walls. `positions` are the storey's own."""
    plan, layout = arena._plan, arena._layout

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
