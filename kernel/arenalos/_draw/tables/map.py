"""A table as an `ArenaMap`. Its unit is the inch, and y grows towards the top of the map."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.arena import Question
from arenalos._core.matrix.sight import Sight
from arenalos._core.positions import Indices
from arenalos._core.reasons import Reasons
from arenalos._core.rules.tables import Model, TableRules
from arenalos._draw.arena_map import ArenaMap, Framing, Painted, StoreyPanel
from arenalos._draw.sketch import Sketch
from arenalos._draw.surface import Box, Floats, Mask
from arenalos._draw.tables.scenery import TableScenery
from arenalos._table.model import places
from arenalos._table.model.table import Table, positions_of, solids_of
from arenalos._table.sight.side import Side, ranges, stand

if TYPE_CHECKING:
    from arenalos._draw.canvas.panel import Panel

_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_SMALL = 0.455  # the scale of each panel after the first, so that two stack up beside the first
_PAGE_POINTS = 560  # the points along the table for which the page's lines and symbols are sized


class TableMap(ArenaMap):
    arena: Table
    y_upwards = True
    hindrance = "-{} to hit"
    range_steps = 100

    def __init__(self, table: Table, area: object) -> None:
        if area is not None:
            raise ArenaError(f"an area is a block of hexes, and {table.name} is a table")
        self.arena, self.step, self._scenery = table, table.grid_step, TableScenery(table)
        self.storey_of = self._scenery.storeys_at(table.coordinates)
        self.storey_count = self._scenery.storey_count
        self.inside = np.ones(len(self.storey_of), bool)
        self.reason_cost = len(table.pieces)
        self.zones = [zone.name for zone in table.zones]
        self.framing = Framing(Box.around([(0, 0), table.size], max(table.size) / 300), 9.0)
        (width, depth), margin = table.size, max(table.size) / 30  # room for the rulers
        self.page_bounds = [-margin, -depth - margin / 2, width + margin / 2, margin]

    def caption(self, storey: int) -> str:
        return self._scenery.caption(storey)

    def locate(self, label: str) -> tuple[int, float, float]:
        spot = places.parse(label, self.arena.size)
        return int(self._scenery.storeys_at(np.array([spot]))[0]), spot[0], spot[1]

    def cells(self, indices: Indices) -> Floats:
        return self.arena.coordinates[indices, None, :2] + _SQUARE * self.step

    def fits(self, unit: Model, zone: str | None = None) -> Mask:
        table = self.arena
        mask = places.collisions(solids_of(table), table.coordinates, unit) < 0
        if zone is not None:
            outline = table.zones[self.zones.index(zone)].outline
            mask &= places.within(shapely.Polygon(outline), table.coordinates, unit, "wholly")
        return mask

    # Words

    def describe_unit(self, unit: Model) -> str:
        words = ["aircraft"] * unit.aircraft + ["towering"] * unit.towering
        words += [unit.kind] * (unit.kind != Model(hull=unit.hull).kind)
        return ", ".join([*words, _measurements(unit)] + ["has shot"] * unit.has_shot)

    def menu_name(self, unit: Model) -> str:
        return f"{'aircraft' if unit.aircraft else unit.kind}, {_measurements(unit)}"

    def describe_modifiers(self, sight: Sight) -> list[str]:
        return [self.hindrance.format(sight.modifier)] if sight.modifier else []

    def signed(self, modifier: int) -> str:
        return str(-modifier)

    # Pictures

    def plan_panels(self, storeys: Sequence[int], framing: Framing) -> list[StoreyPanel]:
        """Each panel shows the whole table. The first is large, and the others are small."""
        box, inches, plans = framing.box, framing.panel_inches / max(self.arena.size), []
        for n, storey in enumerate(storeys):
            scale, line_scale = (inches * _SMALL, 0.7) if n else (inches, 1.0)
            size = max(box.width * scale, 0.2), max(box.height * scale, 0.2)
            caption, members = self.caption(storey), np.flatnonzero(self.storey_of == storey)
            plans.append(StoreyPanel(storey, members, caption, box, size, line_scale, n == 0))
        return plans

    def draw_panel(self, panel: Panel, plan: StoreyPanel, painted: Painted | None) -> None:
        panel.rulers(10 if plan.detailed else 6)
        self._scenery.draw_storey(panel, plan.storey, painted)

    def seeing_line(
        self, query: Question[Table, TableRules, Model], origin: str, to: str
    ) -> Floats | None:
        from arenalos._table.sight.ray import open_ray

        sides = (
            stand(
                self.arena, "a model", positions_of(self.arena, "a place", at), model, query.rules
            )
            for at, model in ((origin, query.attacker), (to, query.target))
        )
        ray = open_ray(*sides)
        return None if ray is None else ray[:, :2]

    # The page

    def sketch(self, storey: int) -> Sketch:
        width, depth = self.arena.size
        sketch = Sketch(_PAGE_POINTS / max(width, depth), y_upwards=True)
        self._scenery.draw_storey(sketch, storey)
        every, outside = 5 * math.ceil(max(width, depth) / 75), -9 / sketch.points
        for x in range(0, int(width) + 1, every):
            sketch.label(x, outside, str(x), 8)
        for y in range(every, int(depth) + 1, every):
            sketch.label(outside, y, str(y), 8)
        return sketch

    def ranges(self, query: Question[Table, TableRules, Model], indices: Indices) -> NDArray[Any]:
        """The range between every two positions, in steps."""
        inches = ranges(*self._sides(query, indices))
        inches *= self.range_steps
        return np.rint(inches, out=inches).astype(np.uint32)

    def reasons(
        self, query: Question[Table, TableRules, Model], indices: Indices, cells: NDArray[Any]
    ) -> Iterator[Reasons]:
        from arenalos._table.sight.reasons import reasons_between

        yield reasons_between(*self._sides(query, indices), cells, query.threads)

    def _sides(
        self, query: Question[Table, TableRules, Model], indices: Indices
    ) -> tuple[Side, Side]:
        """The attacker and the target at some positions: one `Side` if they are the same model."""
        at, models = positions_of(self.arena, "positions", indices), {query.attacker, query.target}
        sides = {model: stand(self.arena, "a model", at, model, query.rules) for model in models}
        return sides[query.attacker], sides[query.target]

    def outline_of(self, where: int) -> Floats:
        return np.array(self.arena.pieces[where].outline, np.float64)

    def without_positions(self, storey: int) -> Any:
        surfaces = [
            area
            for height, area in places.surfaces(self.arena.size, self.arena.pieces)
            if self._scenery.storeys_at(np.array([(0, 0, height)]))[0] == storey
        ]
        cells = shapely.polygons(self.cells(np.flatnonzero(self.storey_of == storey)).round(6))
        return shapely.union_all(surfaces).difference(shapely.union_all(cells)).simplify(0)

    def option_to_shrink(self, count: int, most: int) -> str:
        """The `--grid-step` of the finest grid, in quarters of an inch, that is coarse enough."""
        step = math.ceil(4 * self.step * math.sqrt(count / most)) / 4
        while len(self.arena.with_grid(step).coordinates) > most:
            step += 0.25
        return f"--grid-step {step:g}"


def _measurements(model: Model) -> str:
    """The size of a model's base or hull, and its height, in words."""
    size = f"{model.base:.3g}" if model.is_round else "{:.3g} by {:.3g}".format(*model.sides)
    return f'{size}" {"hull" if model.hull else "base"}, {model.height:.3g}" tall'
