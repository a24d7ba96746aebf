"""Any arena from above, one panel for each storey, with a colour at each position.

>>> import arenalos
>>> from arenalos._draw.canvas.paint import graded
>>> depot = arenalos.load("depot")
>>> maps = Maps(depot)
>>> sheet = maps.draw("Levels", "", graded(depot.coordinates[:, 2], "level"))
>>> maps.mark("0503@3", looks.TARGET, "1")
>>> maps.route(["0101", "0102", "0202"], looks.LINE)
>>> len(sheet.finish().axes)  # three storeys and a colour bar
4
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from arenalos._api.games import game_of
from arenalos._base.errors import ArenaError, whole_number
from arenalos._core.arena import Arena
from arenalos._core.query import Query
from arenalos._draw import games
from arenalos._draw.canvas.drawing import Drawing
from arenalos._draw.canvas.paint import Paint
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.scenery import looks
from arenalos._draw.scenery.looks import Look

MOST_PANELS = 12


class Maps:
    """Make one before any long work: it checks the arena, `storeys` and `area`."""

    def __init__(
        self, arena: Arena, storeys: int | Iterable[int] | None = None, area: str | None = None
    ) -> None:
        game_of(arena)
        self.drawing: Drawing = games.drawing(arena, area)
        self._chosen = None
        if storeys is not None:
            what, last = f"a storey of {arena.name}", self.drawing.storey_count - 1
            given: Iterable[object] = [storeys]
            if np.iterable(storeys) and not isinstance(storeys, str | bytes):
                given = storeys
            self._chosen = sorted({whole_number(what, storey, 0, last) for storey in given})
            if not 0 < len(self._chosen) <= MOST_PANELS:
                raise ArenaError(f"name from 1 to {MOST_PANELS} storeys, not {len(self._chosen)}")

    def draw(
        self, title: str, subtitle: str, paint: Paint | None = None, keep: Iterable[str] = ()
    ) -> Sheet:
        """The sheet, to mark and then `finish`. The storeys of the labels in `keep` come first."""
        sheet, count = Sheet(title, subtitle), self.drawing.storey_count
        kept = [self.drawing.locate(label)[0] for label in keep]
        wanted = dict.fromkeys([*kept, *range(count)])
        chosen = self._chosen or sorted(list(wanted)[:MOST_PANELS])
        if self._chosen is None and count > MOST_PANELS:
            sheet.notes.append(
                f"These are {MOST_PANELS} of {count} storeys: name others to see them."
            )
        if paint is not None:  # The answer leads the legend.
            sheet.legend.update({look.name: [] for look, _ in paint.classes})
            sheet.scales += [paint.scale] if paint.scale else []
        if not self.drawing.draw_storeys(sheet, chosen, paint):
            raise ArenaError("those storeys have no position in that area: name others")
        return sheet

    def describe_units(self, query: Query) -> str:
        """The attacker and the target, for a subtitle."""
        attacker, target = map(self.drawing.describe_unit, (query.attacker, query.target))
        if query.attacker == query.target:
            return f"Both units: {attacker}."
        return f"Attacker: {attacker}. Target: {target}."

    def mark(self, label: str, look: Look, text: str = "") -> None:
        """A symbol on a position, with a character or two in it."""
        storey, x, y = self.drawing.locate(label)
        if panel := self.drawing.panels.get(storey):
            panel.markers((x, y), look, min(max(13, look.size * panel.points), 17))
            colour = looks.INK if look.face == looks.PAPER else looks.PAPER
            panel.text(x, y, text, 8, color=colour, weight="bold", zorder=look.layer + 0.1)

    def route(self, labels: Sequence[str], look: Look) -> None:
        """A line through positions. A step between storeys shows on both."""
        for a, b in pairwise(map(self.drawing.locate, labels)):
            for storey in {a[0], b[0]} & self.drawing.panels.keys():
                self.drawing.panels[storey].stroke([(a[1:], b[1:])], look)
