"""One shot on a table: a section along it, and the shot from above.

Any line between the two bodies may give sight, so the picture shows the band that holds them all.
The section follows a ray that sees the target or, if there is none, joins the bases' centres.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely

from arenalos._core.arena import Question
from arenalos._core.rules.tables import Model, TableRules
from arenalos._draw import looks
from arenalos._draw.canvas import side_view
from arenalos._draw.canvas.panel import Panel
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.looks import Look
from arenalos._draw.surface import Box
from arenalos._table.model import places
from arenalos._table.model.solids import Solids, joined
from arenalos._table.model.table import Table, areas_of
from arenalos._table.sight.answer import TableSight
from arenalos._table.sight.blockers import OUTLINES
from arenalos._table.sight.ray import counting, open_ray
from arenalos._table.sight.side import Side

_BAND = Look("all lines between the two", "#0072b22e", "#0072b280", 0.6, layer=6)
_STAND_IN = Look("ruin that stands for a model", "none", looks.BLUE, 1.4, looks.DASHED, layer=6.4)
_BESIDE = Look("in the way, off the section", "none", looks.VERMILION, 1.3, looks.DASHED, layer=6.5)
_RAY = Look("a line that sees", "none", "#009e73", 1.8, layer=7)
_CLOSE = 1.0  # a ray that passes a solid within this many inches gets a close-up
_BASE = Look("", edge=looks.INK, layer=6.4)
_PARTS = {
    "wall": Look("wall", looks.INK, layer=5),
    "floor": Look("floor", "#8b909a", "#8b909a", 1.5, layer=4),
    "deck": looks.WALKWAY._replace(edge="#8a5a2b", width=1.5),
    "container": looks.CONTAINER,
    "forest": looks.FOREST,
    "window": Look("opening that counts as solid", "#6b7080", layer=5),
    "footprint": Look("footprint that blocks", "#cc79a766", layer=3),
}


def draw_shot(
    sheet: Sheet, top_view: TopView, query: Question[Table, TableRules, Model], sight: TableSight
) -> None:
    """Add a panel with the shot's section, its storeys from above, and perhaps a close-up."""
    table, models, rules = query.arena, (query.attacker, query.target), query.rules
    spots = np.array([places.parse(label, table.size) for label in (sight.attacker, sight.target)])
    sides = [Side(table, spots[n, None], models[n], rules, np.zeros(1, bool)) for n in (0, 1)]
    solids, counts = counting(*sides)
    shown = counts | ~np.isin(solids.part, OUTLINES)
    seeing = open_ray(*sides) if sight.visible else None
    ends = spots if seeing is None else seeing
    origin, step = ends[0, :2], ends[1, :2] - ends[0, :2]
    direction = step / np.hypot(*step) if step.any() else np.array([1.0, 0.0])

    def project(shape: Any, bottom: float, top: float) -> Box:
        """The rectangle that an upright prism fills in the side view."""
        along = (shapely.get_coordinates(shape) - origin) @ direction
        return Box(along.min(), along.max(), bottom, top)

    bases, ruins, bodies, stand_ins = [], [], [], []
    for spot, model, side in zip(spots, models, sides, strict=True):
        core, radius = places.footprints(spot[None], model)
        bases.append(core[0].buffer(radius))
        bodies.append(project(bases[-1], spot[2], spot[2] + model.height))
        ruin = side.proxy[0]
        if ruin >= 0:
            ruins.append(areas_of(table).shapes[ruin])
            stand_ins.append(project(ruins[-1], 0, table.pieces[ruin].height))
    corners = [(x, y) for box in bodies + stand_ins for x in box[:2] for y in box[2:]]
    span = Box.around(corners, 1.5)
    ray = shapely.LineString([origin + direction * span.left, origin + direction * span.right])
    met = shapely.intersects(areas_of(table).shapes, ray)
    met[list(sight.blockers)] = True
    high = max(span.high, areas_of(table).heights[met].max(initial=0) + 1)

    box = Box(span.left, span.right, -high / 15, high)
    size = 11.0, float(np.clip(11 * box.height / box.width, 2, 4.2))
    panel = side_view.side_panel(sheet, "From the side, in inches", box, size)
    side_view.block(panel, box.left, box.right, box.low, 0, Look("", "#d9c39a"))
    _ruins(panel, table, ray, project)
    crossed = solids.tree.query(ray, "intersects")
    for n in crossed[shown[crossed] & (solids.part[crossed] != "crack")]:
        left, right, bottom, top = project(solids.shapes[n] & ray, solids.bottom[n], solids.top[n])
        extra = max(0, 3 / panel.points - (right - left)) / 2
        side_view.block(panel, left - extra, right + extra, bottom, top, _PARTS[solids.part[n]])
    band = shapely.MultiPolygon(bases + ruins).convex_hull
    for piece in sight.blockers:
        own = np.flatnonzero((solids.piece == piece) & counts)
        own = own[shapely.intersects(solids.shapes[own], band)]
        cut = own[shapely.intersects(solids.shapes[own], ray)]
        prisms, within, look = (cut, ray, looks.BLOCKER) if len(cut) else (own, band, _BESIDE)
        boxes = (
            project(solids.shapes[n] & within, solids.bottom[n], solids.top[n]) for n in prisms
        )
        outline = shapely.union_all([_polygon(each).buffer(2 / panel.points) for each in boxes])
        panel.geometry(shapely.boundary(outline), look)
    panel.geometry(shapely.MultiPoint(corners).convex_hull, _BAND)
    panel.geometry([_polygon(each).boundary for each in stand_ins], _STAND_IN)
    for letter, each in zip("AT", bodies, strict=True):
        side_view.body(panel, each, letter)
    if seeing is not None:
        panel.stroke([np.column_stack([(seeing[:, :2] - origin) @ direction, seeing[:, 2]])], _RAY)

    sheet.new_row()
    top_view.framing = top_view.framing._replace(panel_inches=7.2)
    storeys = sorted({0, *(top_view.map.locate(end)[0] for end in (sight.attacker, sight.target))})
    for above in top_view.add_storeys(sheet, storeys):
        above.geometry(band, _BAND)
        above.geometry(bases, _BASE)
        above.geometry(shapely.boundary(ruins), _STAND_IN)
        above.geometry(
            shapely.boundary(areas_of(table).shapes[list(sight.blockers)]), looks.BLOCKER
        )
        if seeing is not None:
            above.stroke([seeing[:, :2]], _RAY)
    if seeing is not None:
        _close_up(sheet, joined((solids, counts)), seeing, bases)


def _close_up(sheet: Sheet, solids: Solids, ray: Any, bases: list[Any]) -> None:
    """Add a view from above of where the ray passes closest beside a solid, if it comes close."""
    line = shapely.LineString(ray[:, :2])
    level = (solids.top > ray[:, 2].min()) & (solids.bottom < ray[:, 2].max())
    gaps = shapely.distance(solids.shapes, line)
    beside = np.flatnonzero(level & (gaps > 0) & (gaps < _CLOSE))
    if not len(beside):
        return
    nearest = beside[gaps[beside].argmin()]
    box = Box.around(shapely.shortest_line(line, solids.shapes[nearest]).coords[0], 1.5)
    panel = sheet.panel(f"Closest pass: {gaps[nearest]:.2g} inches", box, (2.6, 2.6))
    panel.rulers()
    for part, look in _PARTS.items():
        panel.geometry(shapely.union_all(solids.shapes[level & (solids.part == part)]), look)
    panel.geometry(bases, _BASE)
    panel.stroke([ray[:, :2]], _RAY._replace(width=1))


def _polygon(box: Box) -> Any:
    return shapely.box(box.left, box.low, box.right, box.high)


def _ruins(panel: Panel, table: Table, ray: Any, project: Callable[..., Box]) -> None:
    """Tint the space inside each ruin that the section cuts."""
    for piece, area in zip(table.pieces, areas_of(table).shapes, strict=True):
        if piece.kind == "ruin" and area.intersects(ray):
            for part in shapely.get_parts(area & ray):
                side_view.block(panel, *project(part, 0, piece.height), looks.RUIN)
