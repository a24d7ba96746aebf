"""One shot on hexes: a cross-section with the attacker on the left, and its track from above."""

import numpy as np
import shapely

from arenalos._core.arena import Question
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._draw import looks
from arenalos._draw.arena_map import Framing
from arenalos._draw.canvas import side_view
from arenalos._draw.canvas.panel import HALO, Panel
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.hexes import shapes
from arenalos._draw.hexes.cross_section import CrossSection
from arenalos._draw.hexes.polyline import Polyline, polyline
from arenalos._draw.hexes.side_scenery import draw_scenery, terrain_spans
from arenalos._draw.surface import Box
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of, locate_place
from arenalos._hex.model.layout import levels_at
from arenalos._hex.sight.explain import HexSight, Trace, trace_of

_HEADROOM = 6  # the most levels shown above the higher eye
_TRACK = looks.Look("hexes on the line", edge=looks.BLUE, width=1, layer=3.6)


def section_of(arena: HexArena, sight: HexSight, test: str) -> CrossSection:
    """The section from the lower eye to the higher. `test` is the rules' `intervening`."""
    trace = trace_of(sight)
    start, end = (
        locate_place(arena, end) for end in (sight.attacker, sight.target)[:: _order(trace)]
    )
    hexes = [(step.column, step.row) for step in trace.steps]
    return CrossSection(arena, start, end, hexes, 0.4 if test == "adjacent" else 0.2)


def _order(trace: Trace) -> int:
    """1 if the section starts at the attacker, whose eye is then no higher, and otherwise -1."""
    return 1 if trace.eyes[1] >= trace.eyes[0] else -1


def draw_shot(
    sheet: Sheet, top: TopView, query: Question[HexArena, Rules, Unit], sight: HexSight
) -> None:
    """Add a panel with the shot's cross-section, and then the storeys that it passes through."""
    rules, trace = query.rules, trace_of(sight)
    order = _order(trace)
    section = section_of(query.arena, sight, rules.intervening)
    box = _box(section, max(trace.eyes), rules)
    width = float(np.clip(1.1 * box.width, 7.2, 15))
    size = width, float(np.clip(0.3 * box.height, 2, 4.5))
    panel = side_view.side_panel(sheet, "From the side, in levels", box, size)
    if order < 0:
        panel.axes.invert_xaxis()
    draw_scenery(panel, section, rules)
    _name_columns(panel, section)
    ends = zip("AT"[::order], section.units, section.ends, sorted(trace.eyes), strict=True)
    for letter, x, place, eye in ends:
        reach = min(0.13, 8 / panel.points)
        side_view.body(panel, Box(x - reach, x + reach, place[3], eye + 1), letter)
    path = polyline(section, sight, rules.intervening)
    if trace.steps and not sight.visible and trace.obstacle is None:
        path = _blocked_by_count(path, section, trace, rules.blocking_points)
    _draw_polyline(panel, path, section, trace)
    _draw_from_above(sheet, top, section, sight, width)


def _draw_from_above(
    sheet: Sheet, top: TopView, section: CrossSection, sight: HexSight, width: float
) -> None:
    """Add panels of the hexes around the line, for a side view that is `width` inches wide."""
    box = Box.around(shapes.cells(section.hexes), 1.1).within(top.framing.box)
    longest = min(width, max(4.5, 0.16 * max(box.width, box.height)))
    top.framing = Framing(box, longest, width - 0.5)
    first, last = sorted(top.map.locate(label)[0] for label in (sight.attacker, sight.target))
    storeys = range(first, last + 1) if last - first < 4 else (first, last)
    if first < last or box.height < 2 * box.width or width > 11:
        sheet.new_row()  # Only a single narrow map goes beside the section.
    for above in top.add_storeys(sheet, storeys):
        above.geometry(shapely.boundary(shapes.region(section.hexes)), _TRACK)
        above.stroke([shapes.spots(section.ends)], looks.LINE._replace(name="", width=1.5))
        if obstacle := trace_of(sight).obstacle:
            spot = obstacle.at or shapes.centres([section.hexes[obstacle.step]])
            above.markers(spot, looks.BLOCK._replace(layer=7.5), 10)


def _box(section: CrossSection, eye: int, rules: Rules) -> Box:
    """The side view's bounds: all of the section but what is far above or below the units."""
    layout = layout_of(section.arena)
    levels = [end[3] for end in section.ends] + [eye + 1]
    for n, at in enumerate(section.hexes):
        if section.on_map(n):
            levels += [
                level for _, *span in terrain_spans(layout.terrain, at, rules) for level in span
            ]
            levels += [z for p in section.parts(n) for z in levels_at(layout.floors, *at, p.half)]
    levels += [wall.voxels[-1] + 1 for wall in section.walls]
    low = max(min(levels), min(end[3] for end in section.ends) - 2 * _HEADROOM)
    high = min(max(levels), eye + _HEADROOM)
    room = max(1, (high - low) / 10)
    return Box(0, section.edges[-1], low - 0.7 * room, high + 1.2 * room)


def _name_columns(panel: Panel, section: CrossSection) -> None:
    """Write each hex's number under its column, leaving out those that have no room."""
    middles, ticks, last = (section.edges[1:] + section.edges[:-1]) / 2, {}, -np.inf
    for n, x in enumerate(middles):
        if section.on_map(n) and (x - last) * panel.points > 8:
            ticks[x], last = grid.hex_label(section.arena.size, *section.hexes[n]), x
    upright = np.diff(list(ticks)).min(initial=1) * panel.points < 30
    panel.axes.set_xticks(list(ticks), list(ticks.values()), rotation=90 * upright)
    panel.tick_room = 0.55 if upright else 0.3


def _blocked_by_count(path: Polyline, section: CrossSection, trace: Trace, limit: int) -> Polyline:
    """The path of a line that no one obstacle ends, but that passes too much woods or smoke.

    It is marked in the hex where the points, counted from the attacker, reach `limit`. A line that
    something else adds up to block (industry, fields or a building) is all drawn as not reached.
    """
    total = 0
    for n, step in list(enumerate(trace.steps))[:: _order(trace)]:
        total += step.points
        if total >= limit and step.entered is not None:
            return path._replace(stop=(section.edges[n : n + 2].mean(), step.entered + 0.5))
    return Polyline([], path.reached, [], None)


def _draw_polyline(panel: Panel, path: Polyline, section: CrossSection, trace: Trace) -> None:
    """Draw the line, with marks where it rises, where it is blocked and where it is hindered."""
    if path.cuts:
        cut = path.reached.index(path.cuts[-1])
        arrived = path.cuts[-1][1] > max(trace.eyes)
        panel.stroke([path.reached[: cut + 1] if arrived else path.reached], looks.LOWER)
        panel.stroke([path.reached[cut:]] if arrived else [], looks.UPPER)
        panel.markers(path.cuts, looks.CUT, 6)
    else:
        panel.stroke([path.reached], looks.LINE._replace(name="the line"))
    panel.stroke([path.rest], looks.UNREACHED)
    if path.stop is not None:
        panel.markers(path.stop, looks.BLOCK, 13)
    for n, step in enumerate(trace.steps):
        if step.points and step.entered is not None:
            x, y = section.edges[n : n + 2].mean(), step.entered + 0.5
            lift = 13 / 72 * panel.box.height / panel.size[1]
            style = {"color": "#a33d00", "weight": "bold", "path_effects": HALO, "zorder": 9}
            panel.text(x, y + lift, f"+{step.points}", 9, **style)
