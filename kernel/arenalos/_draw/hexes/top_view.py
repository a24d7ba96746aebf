"""A hex arena from above, one storey to a panel."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, LinearSegmentedColormap, to_hex, to_rgba, to_rgba_array
from matplotlib.ticker import MaxNLocator

from arenalos._base.errors import ArenaError
from arenalos._draw.canvas.paint import Paint
from arenalos._draw.canvas.panel import Box, Floats, Panel
from arenalos._draw.canvas.sheet import Scale, Sheet
from arenalos._draw.hexes import shapes
from arenalos._draw.hexes.features import draw_fixtures, draw_terrain
from arenalos._draw.hexes.walls import draw_walls
from arenalos._draw.scenery import looks
from arenalos._hex.model import grid, labels
from arenalos._hex.model.arena import HexArena, layout_of, locate_place, plan_of
from arenalos._hex.model.storey_index import StoreyIndex

MAX_HEXES = 100_000
_NUMBERED = 0.3  # the fewest inches to a hex at which its number can be read
_EARTH = (looks.GROUND.face, "#e3cfa0", "#c9a56d", "#a37c50")


class TopView:
    """Draws the storeys of one arena, within `area` if one is given."""

    def __init__(self, arena: HexArena, area: object = None) -> None:
        self.arena, self.storeys = arena, StoreyIndex(layout_of(arena))
        self.storey_count = len(self.storeys.levels)
        self.box = _box(arena, area)
        self.max_panel_inches, self.max_row_inches = 21.0, 16.5
        self.panels: dict[int, Panel] = {}

    def locate(self, label: str) -> tuple[int, float, float]:
        """The storey and the point of a position."""
        place = np.array([locate_place(self.arena, label)])
        x, y = shapes.spots(place)[0]
        return int(self.storeys.of[self.storeys.under(place)[0]]), x, y

    def draw_storeys(
        self, sheet: Sheet, chosen: Sequence[int], paint: Paint | None, *, colour_bar: bool = True
    ) -> dict[int, Panel]:
        """A panel for each chosen storey that has anything to show.

        `colour_bar` adds one for the levels of unpainted ground.
        """
        hexes = self.box.width * self.box.height / math.sqrt(0.75)
        if hexes > MAX_HEXES:
            raise ArenaError(
                f"{self.arena.name} has too many hexes for one picture, whose limit is "
                f"{MAX_HEXES:,}. Name an area, such as 001001-100100"
            )
        positions = layout_of(self.arena).positions
        near = self.box.meets(self.arena.coordinates[:, None, :2])
        members = {n: np.flatnonzero(near & (self.storeys.of == n)) for n in chosen}
        upper = self._upper_box(near & np.isin(self.storeys.of, chosen) & (self.storeys.of > 0))
        boxes = {n: upper if n else self.box for n, found in members.items() if len(found)}
        usual = self._inches_per_hex(list(boxes.values()))
        for storey, box in boxes.items():
            inches = usual
            if storey and len(members[storey]) < box.width * box.height / 30:  # a few bridges
                inches = min(usual, max(0.1, 7 / max(box.width, box.height)))
            size = box.width * inches, box.height * inches
            panel = self.panels[storey] = sheet.panel(self._caption(storey), box, size)
            panel.axes.invert_yaxis()
            panel.line_scale = min(1, 0.25 + 0.75 * inches / _NUMBERED)
            places = positions[members[storey]]
            cells = shapes.cells(places)
            colours = np.zeros((len(places), 4))
            if paint is not None:
                colours = paint.apply(panel, cells, members[storey])
            unpainted = colours[:, 3] == 0
            if storey:
                colours[unpainted] = self._floors(panel, places, unpainted)
            elif unpainted.any():
                colours[unpainted] = self._ground(
                    sheet, panel, places[unpainted], colour_bar=colour_bar and paint is None
                )
            panel.fill(cells, looks.GRID)
            if not storey:
                draw_terrain(panel, layout_of(self.arena).terrain)
            draw_fixtures(panel, self.arena, self.storeys, storey, places)
            draw_walls(panel, self.arena, self.storeys, storey)
            if inches >= _NUMBERED:
                self._number(panel, storey, places, colours)
            else:
                self._rulers(panel)
        return self.panels

    def _caption(self, storey: int) -> str:
        low, high = self.storeys.levels[storey]
        levels = f"level {low}" if low == high else f"levels {low} to {high}"
        roofs = self.storeys.beneath(storey, plan_of(self.arena).roofs)
        roof = f" (roof at {roofs[:, 3].min()})" if len(roofs) else ""
        return f"{f'Storey {storey}' if storey else 'Ground'}, {levels}{roof}"

    def _upper_box(self, members: Any) -> Box:
        """The whole map, unless the upper storeys take up little of it."""
        if not members.any():
            return self.box
        own = Box.around(self.arena.coordinates[members, :2], 1.6).within(self.box)
        return own if own.width * own.height < 0.45 * self.box.width * self.box.height else self.box

    def _inches_per_hex(self, boxes: list[Box]) -> float:
        """Three panels to a row if their numbers stay legible, within the limits of the sheet."""
        side = max(self.box.width, self.box.height)
        row = sum(box.width for box in boxes[:3]) or 1
        area = sum(box.width * box.height for box in boxes) or 1
        wanted = max(min(0.6, 9 / side, self.max_row_inches / row), _NUMBERED)
        longest = self.max_panel_inches
        return min(wanted, longest / side, 1.3 * longest / math.sqrt(area))

    def _ground(self, sheet: Sheet, panel: Panel, places: Any, *, colour_bar: bool) -> Floats:
        land, at = layout_of(self.arena).terrain, (places[:, 0], places[:, 1])
        cells, level = shapes.cells(places), land.level[at]
        low, high = int(level.min()), int(level.max())
        top = max(high, low + 5)  # so that a low hill does not get the darkest colour
        ramp = LinearSegmentedColormap.from_list("earth", _EARTH)
        colours = ramp((level - low) / (top - low))
        for each in np.unique(level):
            face = to_hex(ramp((each - low) / (top - low)))
            panel.fill(cells[level == each], looks.GROUND._replace(name="", face=face, layer=0.9))
        if colour_bar and high > low:
            steps = ramp(np.arange(high - low + 1) / (top - low))
            earth = LinearSegmentedColormap.from_list("earth", steps, len(steps))
            mapping = ScalarMappable(BoundaryNorm(np.arange(low - 0.5, high + 1), earth.N), earth)
            sheet.scales.append(Scale("level of the ground", mapping, MaxNLocator(integer=True)))
        covers = [
            (looks.WATER, land.depth[at] == 1),
            (looks.DEEP_WATER, land.depth[at] > 1),
            *((look, land.woods[at] == n) for n, look in enumerate(looks.WOODS, 1)),
            (looks.BUILDING, land.building[at] > 0),
        ]
        for look, mask in covers:
            panel.fill(cells[mask], look)
            colours[mask] = to_rgba(look.face)
        return colours

    def _floors(self, panel: Panel, places: Any, unpainted: Any) -> Floats:
        land, at = layout_of(self.arena).terrain, (places[:, 0], places[:, 1])
        everywhere = np.indices(self.arena.size).reshape(2, -1).T
        panel.fill(shapes.cells(everywhere), looks.AIR)
        panel.stroke(shapes.borders(land.level), looks.AIR._replace(edge=looks.FAINT, width=0.8))
        panel.geometry(shapely.boundary(shapes.region(places)), looks.FLOOR_EDGE)
        cells = shapes.cells(places)
        frozen = (land.depth[at] > 0) & (places[:, 3] == land.level[at])
        panel.fill(cells[unpainted & ~frozen], looks.FLOOR._replace(name="floor or deck"))
        panel.fill(cells[unpainted & frozen], looks.ICE._replace(name="ice or deck on water"))
        return np.tile(to_rgba(looks.FLOOR.face), (int(unpainted.sum()), 1))

    def _number(self, panel: Panel, storey: int, places: Any, colours: Floats) -> None:
        """Each hex's number at its top, and any level that the caption omits at its foot."""
        layout, size = layout_of(self.arena), self.arena.size
        dark = colours[:, :3] @ (0.3, 0.59, 0.11) < 0.52
        inks = to_rgba_array(["#1d2129b0", "#ffffffe0"])
        digits = len(grid.hex_label(size, 0, 0)) // 2
        em = 0.235 if digits == 2 else 0.19
        holes = self.storeys.select(storey, plan_of(self.arena).holes, aloft=True)
        hexes = np.unique(np.r_[places[:, :2], holes[:, :2]], axis=0)
        # A wall down the middle runs between the column and the row.
        apart = 0.318 * em * digits + 0.07 * (layout.split[*hexes.T] == grid.WEST_EAST)
        for axis, side in enumerate((-1, 1)):
            under = dark & np.isin(places[:, 2], (grid.WHOLE, grid.NORTH, grid.WEST + axis))
            pale = np.zeros(size, int)
            pale[places[under, 0], places[under, 1]] = 1
            own = inks[pale[*hexes.T]]
            where = shapes.centres(hexes) + np.c_[side * apart, np.full(len(hexes), -0.29)]
            panel.numbers([f"{n + 1:0{digits}}" for n in hexes[:, axis].tolist()], where, em, own)
        low, high = self.storeys.levels[storey]
        shown = (places[:, 3] != 0) | (storey > 0) if low < high else np.zeros(len(places), bool)
        texts = [f"@{level}" for level in places[shown, 3].tolist()]
        feet = np.where(places[shown, 2:3] < grid.NORTH, (0, 0.31), (0, 0.1))
        panel.numbers(
            texts, shapes.spots(places[shown]) + feet, 0.22, inks[dark[shown].astype(int)]
        )

    def _rulers(self, panel: Panel) -> None:
        panel.rulers()
        digits, box = len(grid.hex_label(self.arena.size, 0, 0)) // 2, panel.box
        step = next((n for n in (2, 5, 10, 20) if n * panel.points > 25), 50)
        rulers = (panel.axes.xaxis, math.sqrt(0.75), box[:2]), (panel.axes.yaxis, 1, box[2:])
        for axis, spacing, (start, end) in rulers:
            marks = [n for n in range(step, 1000, step) if start < (n - 1) * spacing < end - 0.5]
            axis.set_ticks([(n - 1) * spacing for n in marks], [f"{n:0{digits}}" for n in marks])


def _box(arena: HexArena, area: object) -> Box:
    columns, rows = range(arena.size[0]), range(arena.size[1])
    if area is not None:
        blocks = list(labels.blocks(arena.size, area)) if isinstance(area, str) else []
        if len(blocks) != 1:
            last = grid.hex_label(arena.size, columns[-1], rows[-1])
            whole = f"{grid.hex_label(arena.size, 0, 0)}-{last}"
            raise ArenaError(f"an area is one block of hexes, such as {whole!r}, not {area!r}")
        columns, rows, _ = blocks[0]
    return box_around(columns, rows)


def box_around(columns: range, rows: range) -> Box:
    """The box that holds a block of hexes."""
    corners = [(c, r) for c in (*columns[:2], columns[-1]) for r in (rows[0], rows[-1])]
    return Box.around(shapes.cells(corners), 0.12)
