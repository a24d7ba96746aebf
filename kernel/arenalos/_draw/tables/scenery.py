"""A table's terrain from above, storey by storey, on any `Surface`."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from arenalos._base.errors import ArenaError
from arenalos._draw.scenery import looks
from arenalos._draw.scenery.surface import Surface
from arenalos._table.model.pieces import Piece
from arenalos._table.model.table import Table, areas_of, objective_area
from arenalos._table.model.tolerances import SKIN

SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_LOOKS = {
    "forest": (looks.FOREST, looks.FOREST_EDGE),
    "ruin": (looks.RUIN, looks.RUIN_EDGE),
    "container": (looks.CONTAINER, looks.CONTAINER_EDGE),
    "walkway": (looks.WALKWAY, looks.WALKWAY_EDGE),
}


class _Top(NamedTuple):
    """A floor, a container's top or a deck."""

    piece: Piece
    area: Any
    height: float
    storey: int


class Scenery:
    """The storeys of one table. A top is one storey above the highest top under it."""

    def __init__(self, table: Table, area: object = None) -> None:
        if area is not None:
            raise ArenaError(f"an area is a block of hexes, and {table.name} is a table")
        self.table, self.tops = table, _tops(table)
        self.rules, self.named = (
            table.rules,
            True,
        )  # for objectives; whether pieces show their names
        self.storey_count = 1 + max((top.storey for top in self.tops), default=0)

    def draw_storey(self, panel: Surface, storey: int, *, painted: bool) -> None:
        """All that is on a storey. Fills and names are left out where an answer is `painted`."""
        if storey:
            self._upper(panel, storey, painted=painted)
        else:
            self._ground(panel, painted=painted)
        self._walls(panel, storey)

    def _storeys(self, spots: Any) -> Any:
        found = np.zeros(len(spots), int)
        for top in self.tops:
            over = np.flatnonzero(spots[:, 2] >= top.height - SKIN)
            found[over[shapely.intersects_xy(top.area, *spots[over, :2].T)]] = top.storey
        return found

    def caption(self, storey: int) -> str:
        heights = sorted({top.height for top in self.tops if top.storey == storey})
        if not heights:
            return "Ground"
        span = f"{heights[0]:g}" + (f" to {heights[-1]:g}" if len(heights) > 1 else "")
        return f"Storey {storey}, {span} inches up"

    def _ground(self, panel: Surface, *, painted: bool) -> None:
        table = self.table
        ground = looks.GROUND._replace(name="", edge=looks.MUTED, layer=0.9)
        if painted:
            ground = ground._replace(name="no room to stand", face=looks.PAPER)
        panel.geometry(shapely.box(0, 0, *table.size), ground)
        for kind, (fill, edge) in _LOOKS.items():
            of_kind = areas_of(table).kinds == kind
            for category, (own_fill, own_edge) in (
                {"dense": (fill, edge)} | looks.CATEGORIES
            ).items():
                areas = areas_of(table).shapes[of_kind & (areas_of(table).categories == category)]
                if kind == "container" or not (painted or kind == "walkway"):
                    panel.geometry(areas, own_fill if kind == "ruin" else fill)
                panel.geometry(areas, own_edge)
            if kind == "forest":
                self._trees(panel, shapely.union_all(areas_of(table).shapes[of_kind]))
        for zone in table.zones:
            area = shapely.Polygon(zone.outline)
            panel.geometry(area, looks.ZONE)
            inner = area.buffer(-9 / panel.points)
            line = shapely.get_coordinates((area if inner.is_empty else inner).boundary)
            x, y = line[np.argmax(line[:, 1] - 0.01 * line[:, 0])]
            style = {"color": looks.PURPLE, "weight": "bold"}
            panel.label(x, y, zone.name, 9, ha="left", **style)
        for mark in table.objectives:
            if (area := objective_area(table, mark, self.rules)) is not None:
                panel.geometry(area, looks.OBJECTIVE_AREA)
            else:
                panel.geometry(shapely.Point(mark.at).buffer(mark.radius), looks.OBJECTIVE_REACH)
            panel.markers(mark.at, looks.OBJECTIVE, 7)
            x, y = mark.at
            panel.label(x, y - 11 / panel.points, mark.name, 7, style="italic")
        for piece, area in zip(table.pieces, areas_of(table).shapes, strict=True):
            if self.named and not painted and piece.name and len(piece.name) < 30:
                middle = area.centroid if area.contains(area.centroid) else area.point_on_surface()
                words = piece.name.replace(" ", "\n", 1)
                x, y, upright = middle.x, middle.y, "center"
                for mark in table.objectives:  # make way for its marker and its name
                    if math.dist(mark.at, (x, y)) < 16 / panel.points:
                        y, upright = mark.at[1] + 7 / panel.points, "bottom"
                panel.label(x, y, words, 7, va=upright)

    def _trees(self, panel: Surface, forest: Any) -> None:
        step = 15 / panel.points
        x, y = np.meshgrid(*(np.arange(0, side, step) for side in self.table.size))
        x[::2] += step / 2
        inside = shapely.contains_xy(shapely.buffer(forest, -step / 4), x, y)
        panel.markers(np.c_[x[inside], y[inside]], looks.FOREST_TREES, 4.5)

    def _upper(self, panel: Surface, storey: int, *, painted: bool) -> None:
        below = looks.AIR._replace(edge=looks.FAINT, width=1)
        panel.geometry([shapely.box(0, 0, *self.table.size), *areas_of(self.table).shapes], below)
        for top in (top for top in self.tops if top.storey == storey):
            fill, edge = _LOOKS[top.piece.kind]
            if top.piece.kind == "ruin":
                fill, edge = looks.FLOOR, looks.FLOOR_EDGE
            panel.geometry(top.area, edge)
            if not painted:
                panel.geometry(top.area, fill)
                middle = top.area.point_on_surface()
                panel.label(middle.x, middle.y, f"@{top.height:g}", 6.5)

    def _walls(self, panel: Surface, storey: int) -> None:
        for piece in self.table.pieces:
            tops = [top for top in self.tops if top.piece is piece]
            floor = min((top.height for top in tops if top.storey == storey), default=0.0)
            if storey and not floor:
                continue
            ceiling = min((top.height for top in tops if top.storey > storey), default=np.inf)
            for wall in piece.walls:
                if (wall.height or piece.height) <= floor:
                    continue
                width = max(wall.thickness * panel.points / panel.line_scale, 2)
                dense = (wall.category or piece.category) == "dense"
                look = looks.WALL if dense else looks.LOW_WALL._replace(name="light wall")
                panel.geometry(shapely.LineString(wall.path), look._replace(width=width), "butt")
                for window in piece.windows:
                    bottom, top = window.heights
                    if bottom < ceiling and top > floor and piece.opens(window, wall):
                        line = shapely.LineString(window.path)
                        look = looks.DOOR if bottom <= floor else looks.WINDOW
                        panel.geometry(line, looks.GAP._replace(width=width + 0.6), "butt")
                        panel.geometry(line, look._replace(width=width), "butt")


def _tops(table: Table) -> list[_Top]:
    raised = [(piece, piece) for piece in table.pieces if piece.kind in ("container", "walkway")]
    floors: list[Any] = [(piece, floor) for piece in table.pieces for floor in piece.floors]
    tops: list[_Top] = []
    for piece, part in sorted(raised + floors, key=lambda pair: pair[1].height):
        area = shapely.Polygon(part.outline)
        lower = [top for top in tops if top.height < part.height]
        overlaps = shapely.area(shapely.intersection(area, [top.area for top in lower])) > 1e-6
        under = max(
            (top.storey for top, met in zip(lower, overlaps, strict=True) if met), default=0
        )
        tops.append(_Top(piece, area, part.height, under + 1))
    return tops
