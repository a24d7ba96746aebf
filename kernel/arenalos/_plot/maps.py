"""Any arena from above, one panel for each storey, with a colour at each position.

>>> import arenalos
>>> from arenalos._canvas.paint import graded
>>> depot = arenalos.load("depot")
>>> maps = Maps(depot)
>>> sheet = maps.draw("Levels", "", graded(depot.coordinates[:, 2], "level"))
>>> maps.mark("0503@3", looks.TARGET, "1")
>>> maps.route(["0101", "0102", "0202"], looks.LINE)
>>> len(sheet.finish().axes)  # three storeys and a colour bar
4
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from arenalos._base.errors import ArenaError, whole_number
from arenalos._canvas import looks
from arenalos._canvas.looks import Look
from arenalos._canvas.paint import Paint
from arenalos._canvas.sheet import Sheet
from arenalos._hex.plot.top_view import HexPlan
from arenalos._table.plot.top_view import TablePlan

MOST_PANELS = 12


class Maps:
    """Make one before any long work: it checks the arena, `storeys` and `area`."""

    def __init__(self, arena: Any, storeys: Any = None, area: object = None) -> None:
        if getattr(arena, "grid", None) not in ("hex", "table") or not hasattr(arena, "_cache"):
            raise ArenaError(f"expected an arena from arenalos.load, not {arena!r}")
        self.plan = (HexPlan if arena.grid == "hex" else TablePlan)(arena, area)
        self._chosen = None
        if storeys is not None:
            several = isinstance(storeys, Iterable) and not isinstance(storeys, str | bytes)
            what, last = f"a storey of {arena.name}", self.plan.count - 1
            given = storeys if several else [storeys]
            self._chosen = sorted({whole_number(what, storey, 0, last) for storey in given})
            if not 0 < len(self._chosen) <= MOST_PANELS:
                raise ArenaError(f"name from 1 to {MOST_PANELS} storeys, not {len(self._chosen)}")

    def draw(
        self, title: str, subtitle: str, paint: Paint | None = None, keep: Iterable[str] = ()
    ) -> Sheet:
        """The sheet, to mark and then `finish`. The storeys of the labels in `keep` come first."""
        sheet, count = Sheet(title, subtitle), self.plan.count
        wanted = dict.fromkeys([*(self.plan.locate(label)[0] for label in keep), *range(count)])
        chosen = self._chosen or sorted(list(wanted)[:MOST_PANELS])
        if self._chosen is None and count > MOST_PANELS:
            sheet.notes.append(
                f"These are {MOST_PANELS} of {count} storeys: name others to see them."
            )
        if paint is not None:  # The answer leads the legend.
            sheet.legend.update({look.name: [] for look, _ in paint.classes})
            sheet.scales += [paint.scale] if paint.scale else []
        if not self.plan.draw(sheet, chosen, paint):
            raise ArenaError("those storeys have no position in that area: name others")
        return sheet

    def mark(self, label: str, look: Look, text: str = "") -> None:
        """A symbol on a position, with a character or two in it."""
        storey, x, y = self.plan.locate(label)
        if panel := self.plan.panels.get(storey):
            panel.markers((x, y), look, min(max(13, look.size * panel.points), 17))
            colour = looks.INK if look.face == looks.PAPER else looks.PAPER
            panel.text(x, y, text, 8, color=colour, weight="bold", zorder=look.layer + 0.1)

    def route(self, labels: Sequence[str], look: Look) -> None:
        """A line through positions. A step between storeys shows on both."""
        for a, b in pairwise(map(self.plan.locate, labels)):
            for storey in {a[0], b[0]} & self.plan.panels.keys():
                self.plan.panels[storey].stroke([(a[1:], b[1:])], look)
