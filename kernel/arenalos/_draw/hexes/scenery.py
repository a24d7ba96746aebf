"""One storey of a hex arena from above, on any `Surface`: its ground or floors, and all on them."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import shapely

from arenalos._draw import looks
from arenalos._draw.hexes import shapes
from arenalos._draw.hexes.shapes import Places
from arenalos._draw.hexes.walls import draw_walls
from arenalos._draw.surface import Floats, Mask, Surface
from arenalos._hex.model import grid, terrain
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.layout import Plane, Terrain
from arenalos._hex.model.storey_index import StoreyIndex

_ASIDE = np.array([0.39, 0])  # from a hex's centre to the small symbol in its east corner
_Kind = TypeVar("_Kind")


def draw_storey(
    surface: Surface, arena: HexArena, storeys: StoreyIndex, storey: int, places: Places, bare: Mask
) -> Floats:
    """Draw the scenery of the storey that holds `places`, and return the RGB of each one's surface.

    Only the `bare` places have their surface filled in: an answer has coloured the others.
    """
    land, colours = layout_of(arena).terrain, np.zeros((len(places), 3))
    if storey:
        surface.geometry(shapely.boundary(shapes.region(places)), looks.FLOOR_EDGE)
    if bare.any():
        cells, found = shapes.cells(places[bare]), colours[bare]
        for look, mask in (_floors if storey else _ground)(land, places[bare]):
            surface.fill(cells[mask], look)
            found[mask] = looks.rgb(look.face)
        colours[bare] = found
    surface.fill(shapes.cells(places), looks.GRID)
    if not storey:
        _draw_terrain(surface, land)
    _draw_fixtures(surface, arena, storeys, storey, places)
    draw_walls(surface, arena, storeys, storey)
    return colours


def earth_colours(levels: Plane) -> dict[int, str]:
    """The colour of bare ground at each level, from the lowest of `levels` to the highest."""
    low, high = int(levels.min()), int(levels.max())
    top = max(high, low + 5)  # so that a low hill does not get the darkest colour
    stops = np.linspace(low, top, len(looks.EARTH))
    channels = 255 * np.transpose([looks.rgb(colour) for colour in looks.EARTH])
    return {
        level: "#" + bytes(round(np.interp(level, stops, each)) for each in channels).hex()
        for level in range(low, high + 1)
    }


def _ground(land: Terrain, places: Places) -> Iterator[tuple[looks.Look, Mask]]:
    """Each fill of the ground storey, with the places that have it. Later fills cover earlier."""
    at = places[:, 0], places[:, 1]
    levels, depths = land.level[at], land.depth[at]
    for level, colour in earth_colours(levels).items():
        yield looks.Look("", colour, layer=0.9), levels == level
    yield looks.WATER, depths == 1
    yield looks.DEEP_WATER, depths > 1
    for density, look in enumerate(looks.WOODS, 1):
        yield look, land.woods[at] == density
    yield looks.BUILDING, land.building[at] > 0


def _floors(land: Terrain, places: Places) -> Iterator[tuple[looks.Look, Mask]]:
    """Each fill of an upper storey, with the places that have it."""
    at = places[:, 0], places[:, 1]
    on_water = (land.depth[at] > 0) & (places[:, 3] == land.level[at])
    yield looks.FLOOR._replace(name="floor or deck"), ~on_water
    yield looks.ICE._replace(name="ice or deck on water"), on_water


def _draw_terrain(surface: Surface, land: Terrain) -> None:
    """Draw what grows or stands on the ground, as symbols and edges that show over any paint."""
    surface.stroke(shapes.borders(land.level), looks.SLOPE)
    roofs = np.where(land.building > 0, land.level + land.building, -grid.MAX_LEVEL - 1)
    surface.stroke(shapes.borders(roofs), looks.FRONTAGE._replace(name="building"))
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
        surface.markers(shapes.centres(np.argwhere(plane)), look)
    for name, kinds in looks.COVERS.items():
        for (tint, symbol), hexes in _by_value(getattr(land, name), kinds):
            surface.fill(shapes.cells(hexes), tint)
            surface.markers(shapes.centres(hexes) - _ASIDE, symbol)
    for name, marks in looks.MARKS.items():
        for symbol, hexes in _by_value(getattr(land, name), marks):
            surface.markers(shapes.centres(hexes) + _ASIDE, symbol)
    surface.stroke(shapes.spokes(np.argwhere(land.road), land.road_exits), looks.ROAD)
    surface.stroke(shapes.spokes(np.argwhere(land.bridge), land.bridge_exits), looks.DECK)
    surface.stroke(shapes.sides(land.cliff), looks.CLIFF)


def _by_value(plane: Plane, kinds: Sequence[_Kind]) -> Iterator[tuple[_Kind, Any]]:
    """Pair the nth of `kinds` with the hexes of value n. The last kind takes higher values too."""
    capped = np.minimum(plane, len(kinds))
    return ((kind, np.argwhere(capped == n)) for n, kind in enumerate(kinds, 1))


def _draw_fixtures(
    surface: Surface, arena: HexArena, storeys: StoreyIndex, storey: int, positions: Places
) -> None:
    """Draw the holes, roofs, bridges, lifts, smoke and so on of the storey with `positions`."""
    plan, layout = plan_of(arena), layout_of(arena)

    def on_storey(places: Any) -> Any:
        return storeys.select(storey, places)

    def hexes_on_storey(hexes: Any, level: int) -> Any:
        """The hexes in which `level` is on this storey. A split hex goes by its first half."""
        return on_storey((*at, max(2 * int(layout.split[at]) - 1, 0), level) for at in hexes)[:, :2]

    holes = shapes.cells(storeys.select(storey, plan.holes, aloft=True))
    surface.fill(holes, looks.HOLE)
    surface.fill(holes, looks.FLOOR_EDGE)
    split = positions[positions[:, 2] > 0]
    reach = np.where(split[:, 2:3] < grid.NORTH, (0, 0.5), (3**-0.5, 0))
    axes = shapes.centres(split)[:, None] + np.stack([-reach, reach], axis=1)
    surface.stroke(np.unique(axes, axis=0), looks.HALVES)
    surface.geometry(
        shapely.boundary(shapes.region(storeys.beneath(storey, plan.roofs))), looks.ROOF
    )

    if storey:
        decks = on_storey(plan.floors & terrain.decks(plan.terrain, "bridge"))
        surface.stroke(shapes.spokes(decks[:, :2], plan.terrain.bridge_exits), looks.DECK)
    for bridge in plan.bridges:
        deck = hexes_on_storey(bridge.standing, bridge.level)
        surface.geometry(shapely.boundary(shapes.region(deck)), looks.RAILS)
    for lift in plan.lifts:
        for stop in lift.stops:
            look = looks.LIFT_CAR if stop == lift.car else looks.LIFT_SHAFT
            surface.markers(shapes.centres(hexes_on_storey(lift.hexes, stop)), look)
    for ramp in plan.ramps:
        if len(on_storey(ramp.path)):
            surface.stroke([shapes.spots(ramp.path)], looks.RAMP)
    if not storey:
        surface.markers(shapes.centres(sorted(plan.pipes)), looks.PIPE)
        for tank in plan.tanks:
            if tank.hollow and not tank.destroyed:
                surface.geometry(shapely.boundary(shapes.region(tank.hexes)), looks.HOLLOW_TANK)

    smoke = on_storey(layout.smoke)
    for density, look in enumerate(looks.SMOKE, 1):
        surface.markers(shapes.spots(smoke[smoke[:, 4] == density]), look)
    surface.markers(shapes.spots(on_storey(plan.rubble)), looks.RUBBLE)
    surface.markers(shapes.spots(on_storey(plan.fires)), looks.FIRE)
    for face, start in enumerate(plan.starts, 1):
        spot = shapes.spots(on_storey([start])) + np.array([0, 0.08])
        surface.markers(spot, looks.START)
        surface.numbers([str(face)], spot, 0.3, looks.INK)
