"""The terrain, floors, smoke and walls along a cross-section of a hex arena, from the side."""

import numpy as np

from arenalos._core.rules.hexes import Rules
from arenalos._draw import looks
from arenalos._draw.canvas.panel import Panel
from arenalos._draw.canvas.side_view import block
from arenalos._draw.hexes.cross_section import CrossSection
from arenalos._draw.looks import Look
from arenalos._hex.model.arena import layout_of, plan_of
from arenalos._hex.model.layout import Terrain, levels_at
from arenalos._hex.model.plan import DEFAULT_THICKNESS
from arenalos._hex.model.terrain import FOLIAGE

_EARTH = looks.GROUND._replace(face="#d9c39a", layer=2)
_SMOKE = Look("light smoke", "#8d929b60", layer=3), Look("heavy smoke", "#4a4e57a0", layer=3)
_WALL = Look("wall", looks.INK, looks.INK, 0.3, layer=5)
_FLOOR = Look("floor", edge="#6d727b", width=3.5, layer=4)


def terrain_spans(land: Terrain, at: tuple[int, int], rules: Rules) -> list[tuple[Look, int, int]]:
    """The look, bottom level and top level of each thing that grows, stands or lies in a hex."""
    level = int(land.level[at])
    foliage = int(land.foliage[at])
    if foliage and foliage == FOLIAGE[land.woods[at]]:  # The rules say how tall usual woods are.
        foliage += rules.woods_height - int(FOLIAGE[1])
    heights = [
        (Look("geyser", "#d7ecf7", looks.BLUE, 0, hatch=".."), 3 * land.geyser[at]),
        (looks.WOODS[land.woods[at] - 1], foliage),
        (Look("heavy industry", "#d5d8dd", "#59606b", 0, hatch="++"), land.industry[at]),
        (Look("planted fields", "#ece9b4", "#7d7a1e", 0, hatch="|||"), land.fields[at]),
        (Look("fuel tank", "#9db4bf"), land.tank[at]),
        (looks.BUILDING, land.building[at]),
    ]
    found = [(look, level, level + int(height)) for look, height in heights if height]
    return [*found, (looks.WATER, level - int(land.depth[at]), level)]


def draw_scenery(panel: Panel, section: CrossSection, rules: Rules) -> None:
    """Draw everything in a section but the two units and the line between them."""
    layout, plan = layout_of(section.arena), plan_of(section.arena)
    land, low, high = layout.terrain, panel.box.low, panel.box.high
    panel.stroke([[(x, low), (x, high)] for x in section.edges], looks.GRID._replace(layer=2.5))
    floors = []
    for n, at in enumerate(section.hexes):
        if not section.on_map(n):
            continue
        left, right = section.edges[n : n + 2]
        block(panel, left, right, low, land.level[at] - land.depth[at], _EARTH)
        for look, bottom, top in terrain_spans(land, at, rules):
            block(panel, left, right, bottom, top, look)
        if land.screen[at]:
            block(panel, left, right, land.level[at], high, Look("screen", "#3c414b90"))
        clouds = layout.smoke[(layout.smoke[:, :2] == at).all(axis=1)]
        for left, right, half in section.parts(n):
            levels = levels_at(layout.floors, *at, half)
            floors += [[(left, level), (right, level)] for level in levels]
            for level, density in clouds[clouds[:, 2] == half, 3:].tolist():
                top = min([level + rules.smoke_height, *(z for z in levels if z > level)])
                block(panel, left, right, level, top, _SMOKE[density - 1])
    panel.stroke(floors, _FLOOR, "butt")

    def upright(left: float, right: float, bottom: int, top: int, look: Look, rim: int = 0) -> None:
        """Draw a wall or a gap at least 4 points wide, with `rim` more points on each side."""
        extra = max(0, 4 / panel.points - (right - left)) / 2 + rim / panel.points
        block(panel, left - extra, right + extra, bottom, top, look)

    # A window or door is drawn wider than a wall, so that it still shows where the line touches the
    # wall at its edge.
    for name, gaps, colour in (
        ("window", plan.windows, "#a5def5"),
        ("door", plan.doors, "#eadac4"),
    ):
        for gap in gaps:
            for left, right in section.spans(gap.path, DEFAULT_THICKNESS):
                upright(left, right, gap.bottom, gap.top, Look(name, colour, layer=3.5), 4)
    for left, right, voxels, _ in section.walls:
        for run in np.split(voxels, np.flatnonzero(np.diff(voxels) > 1) + 1):
            upright(left, right, run[0], run[-1] + 1, _WALL)
