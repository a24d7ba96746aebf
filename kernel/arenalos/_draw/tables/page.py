"""What the page needs from a table: see `PageMap`."""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._core.arena import Question
from arenalos._core.rules.tables import Model
from arenalos._draw.scenery.sketch import Sketch
from arenalos._draw.scenery.surface import Floats
from arenalos._draw.tables.scenery import SQUARE, Scenery
from arenalos._table.model import places
from arenalos._table.model.table import Table, areas_of, positions_of
from arenalos._table.moves.standing import fits
from arenalos._table.sight.gaps import extent
from arenalos._table.sight.side import stand

_POINTS_ACROSS = 560


class TablePageMap(Scenery):
    range_steps = 100
    hindrance = "-{} to hit"

    def __init__(self, table: Table, area: object) -> None:
        super().__init__(table, area)
        self.storeys = self._storeys(table.coordinates)
        self.spots = table.coordinates[:, :2] * (1, -1)
        self.inside = np.ones(len(self.spots), bool)
        self.step = table.grid_step
        (width, depth), margin = table.size, max(table.size) / 30  # room for the rulers
        self.box = [-margin, -depth - margin / 2, width + margin / 2, margin]

    def sketch(self, storey: int) -> Sketch:
        sketch = Sketch(_POINTS_ACROSS / max(self.table.size), y_upwards=True)
        self.draw_storey(sketch, storey, painted=False)
        (width, depth), off = self.table.size, -9 / sketch.points
        every = 5 * math.ceil(max(width, depth) / 75)
        for x in range(0, int(width) + 1, every):
            sketch.label(x, off, str(x), 8)
        for y in range(every, int(depth) + 1, every):
            sketch.label(off, y, str(y), 8)
        return sketch

    def outlines(self, indices: NDArray[np.intp]) -> Floats:
        return np.tile(SQUARE * self.step, (len(indices), 1, 1))

    def fits(self, unit: Model) -> NDArray[np.bool_]:
        return fits(self.table, unit)

    def ranges(self, query: Question, indices: NDArray[np.intp]) -> NDArray[Any]:
        """`gap` for every pair. Unless a ruin stands for a model, it follows from their offset."""
        table, at = self.table, positions_of(self.table, "positions", indices)
        sides = [
            stand(table, "a model", at, m, query.rules) for m in (query.attacker, query.target)
        ]
        here, there = ([extent(side, n) for n in range(len(at))] for side in sides)
        shapes, radii, bottoms, tops = map(np.array, zip(*there, strict=True))

        ticks = np.rint(at.places[:, :2] / self.step).astype(np.intp)
        span = np.ptp(ticks, axis=0)
        offsets = np.indices(2 * span + 1).reshape(2, -1).T - span
        origin = places.footprints(np.zeros((1, 2)), query.attacker)[0]
        by_offset = shapely.distance(
            origin, places.footprints(offsets * self.step, query.target)[0]
        )
        by_offset = by_offset.reshape(2 * span + 1)
        proxied = np.flatnonzero(sides[1].proxy >= 0)
        ruins, ruin_of = np.unique(sides[1].proxy[proxied], return_inverse=True)
        from_ruin = {
            n: shapely.distance(areas_of(table).shapes[n], shapes) for n in {*sides[0].proxy} - {-1}
        }

        found = np.empty((len(at), len(at)), np.uint32)
        for row, (own, ruin) in enumerate(zip(here, sides[0].proxy, strict=True)):
            if ruin >= 0:
                apart = from_ruin[ruin]
            else:
                apart = by_offset[*(ticks - ticks[row] + span).T]
                apart[proxied] = shapely.distance(own.shape, areas_of(table).shapes[ruins])[ruin_of]
            across = np.maximum(apart - own.radius - radii, 0)
            up = np.maximum(np.maximum(own.bottom - tops, bottoms - own.top), 0)
            found[row] = np.rint(np.sqrt(across**2 + up**2) * self.range_steps)
        return found

    def describe_unit(self, unit: Model) -> str:
        """Models that this does not tell apart are listed by all their fields."""
        size = f"{unit.base:.3g}" if unit.is_round else "{:.3g} by {:.3g}".format(*unit.sides)
        kind = "aircraft" if unit.aircraft else unit.kind
        return f'{kind}, {size}" {"hull" if unit.hull else "base"}, {unit.height:.3g}" tall'

    def describe_modifier(self, modifier: int) -> str:
        return str(-modifier)

    def smaller(self, count: int, most: int) -> str:
        """The finest grid, in quarters of an inch, that has few enough positions."""
        step = math.ceil(4 * self.step * math.sqrt(count / most)) / 4
        while len(self.table.with_grid(step).coordinates) > most:
            step += 0.25
        return f"--grid-step {step:g}"
