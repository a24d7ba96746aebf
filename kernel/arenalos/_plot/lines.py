"""One line of sight: from the side, from above, and in words."""

from __future__ import annotations

from typing import Any

from matplotlib.figure import Figure

from arenalos._api import line_of_sight, los_matrix
from arenalos._canvas import looks
from arenalos._canvas.sheet import Sheet
from arenalos._hex.plot import side_view as hexes
from arenalos._plot import words
from arenalos._plot.maps import Maps
from arenalos._table.plot import side_view as tables


def line(arena: Any, origin: Any, to: Any, options: dict[str, Any]) -> Figure:
    maps = Maps(arena)
    sight: Any = line_of_sight(arena, origin, to, **options)
    terms = los_matrix(arena, rows=[], columns=[], **options)
    title = f"{arena.name}: {sight.attacker} to {sight.target}"
    sheet = Sheet(title, f"{words.verdict(sight, arena.grid)} {words.terms(terms)}")
    sheet.notes += map(words.sentence, sight.reasons)
    game: Any = hexes if arena.grid == "hex" else tables
    game.draw(sheet, maps.plan, sight, terms)
    maps.mark(sight.target, looks.TARGET, "T")
    maps.mark(sight.attacker, looks.ATTACKER, "A")
    return sheet.finish()
