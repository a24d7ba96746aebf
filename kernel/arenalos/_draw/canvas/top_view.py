"""Any arena from above, with a panel for each storey and a colour at each position.

>>> import arenalos
>>> from arenalos._draw.canvas.paint import graded
>>> from arenalos._draw.games import map_of
>>> depot = arenalos.load("depot")
>>> top = TopView(map_of(depot))
>>> sheet = top.draw("Levels", "", graded(depot.coordinates[:, 2], "level"))
>>> top.mark("0503@3", looks.TARGET, "1")
>>> top.route(["0101", "0102", "0202"], looks.LINE)
>>> len(sheet.finish().axes)  # three storeys and a colour bar
4
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from arenalos._base.errors import ArenaError
from arenalos._core.query import Query
from arenalos._draw import looks
from arenalos._draw.arena_map import ArenaMap, Painted, StoreyPanel
from arenalos._draw.canvas.paint import Paint, stepped_scale
from arenalos._draw.canvas.panel import Panel
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.looks import Look

MOST_PANELS = 12


class TopView:
    """The storeys of a map in one picture. Make it before any long work, as it checks `storeys`.

    Attributes:
        framing: The part of the map to show, and how large. Replace it before drawing.
        panels: The panels drawn so far, by storey.
    """

    def __init__(self, arena_map: ArenaMap, storeys: int | Iterable[int] | None = None) -> None:
        self.map, self.framing = arena_map, arena_map.framing
        self.panels: dict[int, Panel] = {}
        self._chosen = None if storeys is None else arena_map.checked_storeys(storeys)
        if self._chosen is not None and not 0 < len(self._chosen) <= MOST_PANELS:
            raise ArenaError(f"name from 1 to {MOST_PANELS} storeys, not {len(self._chosen)}")

    def draw(
        self, title: str, subtitle: str, paint: Paint | None = None, keep: Iterable[str] = ()
    ) -> Sheet:
        """Start a sheet with the chosen storeys, for the caller to mark and then `finish`.

        If there are too many storeys to show, those that hold the labels in `keep` are kept.
        """
        sheet, count = Sheet(title, subtitle), self.map.storey_count
        kept = [self.map.locate(label)[0] for label in keep]
        wanted = dict.fromkeys([*kept, *range(count)])
        chosen = self._chosen or sorted(list(wanted)[:MOST_PANELS])
        if self._chosen is None and count > MOST_PANELS:
            sheet.notes.append(
                f"These are {MOST_PANELS} of {count} storeys: name others to see them."
            )
        plans = self.map.plan_panels(chosen, self.framing)
        if not plans:
            raise ArenaError("those storeys have no position in that area: name others")
        if paint is not None:  # Entering the answer's names first puts them first in the legend.
            sheet.legend.update({look.name: [] for look, _ in paint.classes})
            sheet.scales += [paint.scale] if paint.scale else []
        elif len(colours := self.map.level_colours(plans[0])) > 1:
            sheet.scales.append(stepped_scale("level of the ground", colours))
        for plan in plans:
            self._add_panel(sheet, plan, paint)
        return sheet

    def add_storeys(
        self, sheet: Sheet, storeys: Sequence[int], paint: Paint | None = None
    ) -> list[Panel]:
        """Add panels of some storeys to a sheet that has other things on it too."""
        plans = self.map.plan_panels(storeys, self.framing)
        return [self._add_panel(sheet, plan, paint) for plan in plans]

    def _add_panel(self, sheet: Sheet, plan: StoreyPanel, paint: Paint | None) -> Panel:
        panel = self.panels[plan.storey] = sheet.panel(plan.caption, plan.box, plan.size)
        panel.line_scale = plan.line_scale
        if not self.map.y_upwards:
            panel.axes.invert_yaxis()
        painted = None
        if paint is not None:
            colours = paint.apply(panel, self.map.cells(plan.members), plan.members)
            painted = Painted(colours, paint.over_terrain, paint.rules)
        self.map.draw_panel(panel, plan, painted)
        return panel

    def describe_units(self, query: Query) -> str:
        """The attacker and the target in words, for a subtitle."""
        attacker, target = map(self.map.describe_unit, (query.attacker, query.target))
        if query.attacker == query.target:
            return f"Both units: {attacker}."
        return f"Attacker: {attacker}. Target: {target}."

    def mark(self, label: str, look: Look, text: str = "") -> None:
        """Put a symbol, with a character or two in it, on a place whose storey is shown."""
        storey, x, y = self.map.locate(label)
        if panel := self.panels.get(storey):
            panel.markers((x, y), look, min(max(13, look.size * panel.points), 17))
            colour = looks.INK if look.face == looks.PAPER else looks.PAPER
            panel.text(x, y, text, 8, color=colour, weight="bold", zorder=look.layer + 0.1)

    def route(self, labels: Sequence[str], look: Look) -> None:
        """Draw a line through some places. A step between storeys shows on both."""
        for start, end in pairwise(map(self.map.locate, labels)):
            for storey in {start[0], end[0]} & self.panels.keys():
                self.panels[storey].stroke([(start[1:], end[1:])], look)
