"""A table from above: the ground, and smaller panels for what stands over it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from arenalos._draw.canvas.paint import Paint
from arenalos._draw.canvas.panel import Box, Panel
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.tables.scenery import SQUARE, Scenery
from arenalos._table.model import places
from arenalos._table.model.table import Table


class TopView(Scenery):
    """Draws the storeys of one table on the panels of a sheet."""

    def __init__(self, table: Table, area: object = None) -> None:
        super().__init__(table, area)
        self.max_panel_inches = 9.0
        self.panels: dict[int, Panel] = {}

    def locate(self, label: str) -> tuple[int, float, float]:
        """The storey and the point of a position."""
        spot = places.parse(label, self.table.size)
        return int(self._storeys(np.array([spot]))[0]), spot[0], spot[1]

    def draw_storeys(
        self, sheet: Sheet, chosen: Sequence[int], paint: Paint | None
    ) -> dict[int, Panel]:
        """A panel for each chosen storey. The first is the largest."""
        table, (width, depth) = self.table, self.table.size
        box = Box.around([(0, 0), table.size], max(table.size) / 300)
        inches = self.max_panel_inches / max(width, depth)
        storeys = self._storeys(table.coordinates)
        if paint is not None:
            self.rules, self.named = paint.rules or table.rules, False
        for n, storey in enumerate(chosen):
            scale = inches * (0.455 if n else 1)
            size = max(box.width * scale, 0.2), max(box.height * scale, 0.2)
            panel = self.panels[storey] = sheet.panel(self.caption(storey), box, size)
            panel.line_scale = 0.7 if n else 1
            panel.rulers()
            for axis in panel.axes.xaxis, panel.axes.yaxis:
                axis.set_major_locator(MaxNLocator(6 if n else 10, steps=[1, 2, 5, 10]))
            if paint is not None:
                members = np.flatnonzero(storeys == storey)
                cells = table.coordinates[members, None, :2] + SQUARE * table.grid_step
                paint.apply(panel, cells, members)
            self.draw_storey(panel, storey, painted=paint is not None and not paint.over_terrain)
        return self.panels
