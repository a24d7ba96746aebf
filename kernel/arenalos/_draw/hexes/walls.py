"""The walls of one storey from above, with their windows, doors and breaches."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
import shapely

from arenalos._draw import looks
from arenalos._draw.hexes import shapes
from arenalos._draw.looks import Look
from arenalos._draw.surface import Surface
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.plan import DEFAULT_THICKNESS, Site
from arenalos._hex.model.storey_index import StoreyIndex
from arenalos._hex.model.walls import side_path


def draw_walls(surface: Surface, arena: HexArena, storeys: StoreyIndex, storey: int) -> None:
    """Draw each wall that rises within a storey, and over the walls each gap in them."""
    plan, land = plan_of(arena), layout_of(arena).terrain
    # The lines to draw, by their look and their thickness.
    lines: defaultdict[tuple[Look, float], list[Any]] = defaultdict(list)

    def levels(line: Any) -> tuple[int, float]:
        """The floor and the ceiling of this storey along a line."""
        floor = storeys.levels[storey][0]
        if not storey:
            hexes = shapes.hexes_at(shapely.get_coordinates(line.segmentize(0.5)))
            floor = int(land.level[*np.clip(hexes, 0, np.subtract(arena.size, 1)).T].min())
        return floor, storeys.ceiling(floor)

    def on_storey(line: Any, bottom: int, top: int) -> bool:
        floor, ceiling = levels(line)
        return bottom < ceiling and top > floor

    standing = []
    for segment in layout_of(arena).walls:
        line = _line((segment.start, segment.end))
        floor, ceiling = levels(line)
        if voxels := [voxel for voxel in segment.voxels if floor <= voxel < ceiling]:
            look = looks.WALL if max(voxels) > floor else looks.LOW_WALL
            standing.append((look, segment.thickness, line))
    # The wall under a window is a segment of its own, one level high. It must not show as a low
    # wall, so low walls are drawn only where there is no opening and no tall wall.
    openings = [(looks.WINDOW, gap) for gap in plan.windows] + [(looks.DOOR, g) for g in plan.doors]
    tall = [line for look, _, line in standing if look is looks.WALL]
    covered = shapely.MultiLineString(tall + [_line(gap.path) for _, gap in openings]).buffer(0.01)
    for look, thickness, line in standing:
        lines[look, thickness].append(line if look is looks.WALL else line - covered)

    breaches = [
        _line(wall.path) & _site(site)
        for wall in plan.walls
        for site, bottom in wall.destroyed
        if on_storey(_line(wall.path), *wall.storey_at(bottom))
    ]
    breached = shapely.union_all(breaches).buffer(0.01)
    paths = shapely.STRtree([_line(wall.path) for wall in plan.walls])
    cuts = [
        (look, _line(gap.path) - breached)
        for look, gap in openings
        if on_storey(_line(gap.path), gap.bottom, gap.top)
    ]
    for look, line in cuts + [(looks.BREACH, line) for line in breaches]:
        walls = paths.query(line, "dwithin", 0.01)
        thickness = max((plan.walls[n].thickness for n in walls), default=DEFAULT_THICKNESS)
        lines[looks.GAP, thickness + 0.02].append(line)
        lines[look, thickness].append(line)
    for lift in plan.lifts:
        for stop in lift.stops:
            for line in (_line(side_path(site)) for site in lift.doors):
                if on_storey(line, stop, stop + 1):
                    look = looks.DOOR if stop == lift.car else looks.LIFT_DOOR
                    lines[look, DEFAULT_THICKNESS].append(line)

    for (look, thickness), found in lines.items():
        width = max(thickness * surface.points, 1.2) / surface.line_scale
        cap = "round" if look in (looks.WALL, looks.LOW_WALL) else "butt"
        surface.geometry(found, look._replace(width=width), cap)


def _line(path: Any) -> Any:
    return shapely.LineString(shapes.points(path))


def _site(site: Site) -> Any:
    """The area in which damage at a site takes walls away: along a hexside, or inside a hex."""
    if site[2]:
        return _line(side_path(site)).buffer(0.01, cap_style="flat")
    return shapes.region([site[:2]]).buffer(-0.01)
