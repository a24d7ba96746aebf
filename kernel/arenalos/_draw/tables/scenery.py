"""A table's terrain from above, storey by storey, on any `Surface`."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from arenalos._core.positions import Indices
from arenalos._core.rules.tables import TableRules
from arenalos._draw import looks
from arenalos._draw.arena_map import Painted
from arenalos._draw.surface import Floats, Surface
from arenalos._table.model.pieces import Piece, openings_of
from arenalos._table.model.table import Table, areas_of, objective_area
from arenalos._table.model.tolerances import SKIN

# The fill and the outline of each kind of piece.
_LOOKS = {
    "forest": (looks.FOREST, looks.FOREST_EDGE),
    "ruin": (looks.RUIN, looks.RUIN_EDGE),
    "container": (looks.CONTAINER, looks.CONTAINER_EDGE),
    "walkway": (looks.WALKWAY, looks.WALKWAY_EDGE),
}


class _Top(NamedTuple):
    """A raised surface to stand on: a ruin's floor, a container's top or a walkway's deck."""

    piece: Piece
    area: Any
    height: float
    storey: int


class TableScenery:
    """The storeys of one table. A top is one storey above the highest top that lies under it."""

    def __init__(self, table: Table) -> None:
        self.table, self.tops = table, _tops(table)
        self.storey_count = 1 + max((top.storey for top in self.tops), default=0)

    def draw_storey(self, surface: Surface, storey: int, painted: Painted | None = None) -> None:
        """Draw all that is on a storey.

        Under an answer's paint the pieces' names are left out, and under opaque paint so are their
        fills, but for those of containers.
        """
        covered = painted is not None and not painted.over_terrain
        if storey:
            self._upper(surface, storey, covered=covered)
        else:
            self._ground(surface, covered=covered)
            self._zones(surface)
            self._objectives(surface, (painted and painted.rules) or self.table.rules)
            if painted is None:
                self._names(surface)
        self._walls(surface, storey)

    def storeys_at(self, spots: Floats) -> Indices:
        """The storey of each (x, y, z): that of the highest top at or under it, or else 0."""
        found = np.zeros(len(spots), np.intp)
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

    def _ground(self, surface: Surface, *, covered: bool) -> None:
        """Draw the table itself, and the footprint of each piece."""
        areas = areas_of(self.table)
        ground = looks.GROUND._replace(name="", edge=looks.MUTED, layer=0.9)
        if covered:  # Only the places that the answer leaves out show the ground.
            ground = ground._replace(name="no room to stand", face=looks.PAPER)
        surface.geometry(shapely.box(0, 0, *self.table.size), ground)
        for kind, (fill, edge) in _LOOKS.items():
            of_kind, categories = areas.kinds == kind, {"dense": (fill, edge)} | looks.CATEGORIES
            for category, (own_fill, own_edge) in categories.items():
                footprints = areas.shapes[of_kind & (areas.categories == category)]
                if kind == "container" or not (covered or kind == "walkway"):
                    surface.geometry(footprints, own_fill if kind == "ruin" else fill)
                surface.geometry(footprints, own_edge)
            if kind == "forest":
                self._trees(surface, shapely.union_all(areas.shapes[of_kind]))

    def _zones(self, surface: Surface) -> None:
        """Outline each deployment zone, with its name just inside its top left corner."""
        for zone in self.table.zones:
            area = shapely.Polygon(zone.outline)
            surface.geometry(area, looks.ZONE)
            inner = area.buffer(-9 / surface.points)
            line = shapely.get_coordinates((area if inner.is_empty else inner).boundary)
            x, y = line[np.argmax(line[:, 1] - 0.01 * line[:, 0])]
            surface.label(x, y, zone.name, 9, ha="left", color=looks.PURPLE, weight="bold")

    def _objectives(self, surface: Surface, rules: TableRules) -> None:
        """Mark and name each objective, and outline where it can be held from under `rules`."""
        for mark in self.table.objectives:
            if (area := objective_area(self.table, mark, rules)) is not None:
                surface.geometry(area, looks.OBJECTIVE_AREA)
            else:
                surface.geometry(shapely.Point(mark.at).buffer(mark.radius), looks.OBJECTIVE_REACH)
            surface.markers(mark.at, looks.OBJECTIVE, 7)
            x, y = mark.at
            surface.label(x, y - 11 / surface.points, mark.name, 7, style="italic")

    def _names(self, surface: Surface) -> None:
        """Write each piece's name in its middle, or above an objective that is there."""
        for piece, area in zip(self.table.pieces, areas_of(self.table).shapes, strict=True):
            if piece.name and len(piece.name) < 30:
                middle = area.centroid if area.contains(area.centroid) else area.point_on_surface()
                x, y, anchor = middle.x, middle.y, "center"
                for mark in self.table.objectives:
                    if math.dist(mark.at, (x, y)) < 16 / surface.points:
                        y, anchor = mark.at[1] + 7 / surface.points, "bottom"
                surface.label(x, y, piece.name.replace(" ", "\n", 1), 7, va=anchor)

    def _trees(self, surface: Surface, forest: Any) -> None:
        """Fill a forest with trees in staggered rows."""
        step = 15 / surface.points
        x, y = np.meshgrid(*(np.arange(0, side, step) for side in self.table.size))
        x[::2] += step / 2
        inside = shapely.contains_xy(shapely.buffer(forest, -step / 4), x, y)
        surface.markers(np.c_[x[inside], y[inside]], looks.FOREST_TREES, 4.5)

    def _upper(self, surface: Surface, storey: int, *, covered: bool) -> None:
        """Draw the tops of an upper storey, over a faint trace of the ground."""
        below = looks.AIR._replace(edge=looks.FAINT, width=1)
        surface.geometry([shapely.box(0, 0, *self.table.size), *areas_of(self.table).shapes], below)
        for top in (top for top in self.tops if top.storey == storey):
            fill, edge = _LOOKS[top.piece.kind]
            if top.piece.kind == "ruin":
                fill, edge = looks.FLOOR, looks.FLOOR_EDGE
            surface.geometry(top.area, edge)
            if not covered:
                surface.geometry(top.area, fill)
                middle = top.area.point_on_surface()
                surface.label(middle.x, middle.y, f"@{top.height:g}", 6.5)

    def _walls(self, surface: Surface, storey: int) -> None:
        """Draw the walls that rise above a storey's floors, with the windows and doors on it."""
        for piece in self.table.pieces:
            tops = [top for top in self.tops if top.piece is piece]
            floor = min((top.height for top in tops if top.storey == storey), default=0.0)
            if storey and not floor:
                continue
            ceiling = min((top.height for top in tops if top.storey > storey), default=np.inf)
            for wall, windows in zip(piece.walls, openings_of(piece), strict=True):
                if (wall.height or piece.height) <= floor:
                    continue
                width = max(wall.thickness * surface.points / surface.line_scale, 2)
                dense = (wall.category or piece.category) == "dense"
                look = looks.WALL if dense else looks.LOW_WALL._replace(name="light wall")
                surface.geometry(shapely.LineString(wall.path), look._replace(width=width), "butt")
                for window in windows:
                    bottom, top = window.heights
                    if bottom < ceiling and top > floor:
                        line = shapely.LineString(window.path)
                        look = looks.DOOR if bottom <= floor else looks.WINDOW
                        surface.geometry(line, looks.GAP._replace(width=width + 0.6), "butt")
                        surface.geometry(line, look._replace(width=width), "butt")


def _tops(table: Table) -> list[_Top]:
    """Every top of a table with its storey, from the lowest to the highest."""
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
