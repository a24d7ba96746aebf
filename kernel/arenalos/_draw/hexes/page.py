"""What the page needs from a hex arena: see `PageMap`."""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.arena import Question
from arenalos._core.rules.hexes import Unit
from arenalos._draw.hexes import shapes
from arenalos._draw.hexes.features import draw_fixtures, draw_terrain
from arenalos._draw.hexes.walls import draw_walls
from arenalos._draw.scenery import looks
from arenalos._draw.scenery.sketch import Sketch
from arenalos._draw.scenery.surface import Floats
from arenalos._hex.model import grid, labels
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.storey_index import StoreyIndex

_POINTS_A_HEX = 34
_EARTH = np.array([(243, 237, 220), (227, 207, 160), (201, 165, 109), (163, 124, 80)])


class HexPageMap:
    step = 1.0
    range_steps = 1
    hindrance = "hindrance +{}"

    def __init__(self, arena: HexArena, area: object) -> None:
        self._arena, self._index = arena, StoreyIndex(layout_of(arena))
        self._places = layout_of(arena).positions
        self.storeys, self.storey_count = self._index.of, len(self._index.levels)
        self.spots = arena.coordinates[:, :2]
        columns, rows = _block(arena, area)
        self.inside = np.isin(self._places[:, 0], columns) & np.isin(self._places[:, 1], rows)
        self._hexes = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)
        centres, margin = shapes.centres(self._hexes), np.array([0.65, 0.57])
        self.box = np.r_[centres.min(axis=0) - margin, centres.max(axis=0) + margin].tolist()

    def caption(self, storey: int) -> str:
        low, high = self._index.levels[storey]
        levels = f"level {low}" if low == high else f"levels {low} to {high}"
        return f"{f'Storey {storey}' if storey else 'Ground'}, {levels}"

    def sketch(self, storey: int) -> Sketch:
        sketch = Sketch(_POINTS_A_HEX)
        places = self._places[self.inside & (self.storeys == storey)]
        if storey:
            sketch.fill(shapes.cells(self._hexes), looks.AIR)
            sketch.fill(shapes.cells(places), looks.FLOOR)
            sketch.geometry(shapely.boundary(shapes.region(places)), looks.FLOOR_EDGE)
        else:
            self._ground(sketch)
            draw_terrain(sketch, layout_of(self._arena).terrain)
        sketch.fill(shapes.cells(places), looks.GRID)
        draw_fixtures(sketch, self._arena, self._index, storey, places)
        draw_walls(sketch, self._arena, self._index, storey)
        self._number(sketch, storey, places)
        return sketch

    def outlines(self, indices: NDArray[np.intp]) -> Floats:
        return shapes.cells(self._places[indices]) - self.spots[indices, None]

    def fits(self, unit: Unit) -> NDArray[np.bool_]:
        return np.ones(len(self._places), bool)

    def ranges(self, query: Question, indices: NDArray[np.intp]) -> NDArray[Any]:
        blocks = np.array_split(indices, math.ceil(len(indices) / 64))
        return np.concatenate([self._arena.ranges(b, indices).astype(np.uint16) for b in blocks])

    def describe_unit(self, unit: Unit) -> str:
        usual = {1: "vehicle, ", 2: "Mech, "}.get(unit.height, "")
        return (usual if unit.kind == "mech" else f"{unit.kind}, ") + f"height {unit.height}"

    def describe_modifier(self, modifier: int) -> str:
        return f"+{modifier}"

    def smaller(self, count: int, most: int) -> str:
        """The largest square from the area's first corner."""
        first, last = self._hexes[0], self._hexes[-1]
        rings = np.sort((self._places[self.inside, :2] - first).max(axis=1))
        corner = np.minimum(first + max(rings[most] - 1, 0), last)
        ends = (grid.hex_label(self._arena.size, *each.tolist()) for each in (first, corner))
        return "--area " + "-".join(ends)

    def _ground(self, sketch: Sketch) -> None:
        land, at = layout_of(self._arena).terrain, tuple(self._hexes.T)
        cells, level = shapes.cells(self._hexes), land.level[at]
        # A low hill does not get the darkest colour.
        stops = np.linspace(level.min(), max(level.max(), level.min() + 5), len(_EARTH))
        for each in np.unique(level):
            face = "#" + bytes(round(np.interp(each, stops, part)) for part in _EARTH.T).hex()
            sketch.fill(cells[level == each], looks.Look("", face, layer=0.9))
        sketch.fill(cells[land.depth[at] == 1], looks.WATER)
        sketch.fill(cells[land.depth[at] > 1], looks.DEEP_WATER)
        for points, look in enumerate(looks.WOODS, 1):
            sketch.fill(cells[land.woods[at] == points], look)
        sketch.fill(cells[land.building[at] > 0], looks.BUILDING)

    def _number(self, sketch: Sketch, storey: int, places: Any) -> None:
        """Each hex's number at its top, and any level that the caption omits at its foot."""
        size, hexes = self._arena.size, np.unique(places[:, :2], axis=0)
        names = [grid.hex_label(size, *each) for each in hexes.tolist()]
        # A wall down the middle runs between the column and the row.
        for n in np.flatnonzero(layout_of(self._arena).split[*hexes.T] == grid.WEST_EAST):
            digits = len(names[n]) // 2
            names[n] = f"{names[n][:digits]}  {names[n][digits:]}"
        em = 0.24 if max(size) < 100 else 0.19
        sketch.numbers(names, shapes.centres(hexes) - np.array([0, 0.27]), em, looks.INK)
        low, high = self._index.levels[storey]
        if low < high:
            raised = places[(places[:, 3] != 0) | (storey > 0)]
            feet = shapes.spots(raised) + np.where(raised[:, 2:3] < grid.NORTH, (0, 0.33), (0, 0.1))
            sketch.numbers([f"@{level}" for level in raised[:, 3].tolist()], feet, 0.21, looks.INK)


def _block(arena: HexArena, area: object) -> tuple[range, range]:
    if area is None:
        return range(arena.size[0]), range(arena.size[1])
    blocks = list(labels.blocks(arena.size, area)) if isinstance(area, str) else []
    if len(blocks) != 1:
        ends = (grid.hex_label(arena.size, *at) for at in ((0, 0), np.subtract(arena.size, 1)))
        raise ArenaError(f"an area is one block of hexes, such as {'-'.join(ends)!r}, not {area!r}")
    return blocks[0][:2]
