"""The one place where drawing chooses between hexes and tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from arenalos._api.games import game_of
from arenalos._core.arena import Question
from arenalos._draw.arena_map import ArenaMap
from arenalos._draw.hexes.map import HexMap
from arenalos._draw.tables.map import TableMap
from arenalos._hex.model.arena import HexArena

if TYPE_CHECKING:
    from arenalos._draw.canvas.sheet import Sheet
    from arenalos._draw.canvas.top_view import TopView


def map_of(arena: Any, area: object = None) -> ArenaMap:
    """The map of an arena, or of the block of hexes that `area` names. Both are checked."""
    game_of(arena)
    return HexMap(arena, area) if isinstance(arena, HexArena) else TableMap(arena, area)


def draw_shot(sheet: Sheet, top: TopView, query: Question, sight: Any) -> None:
    """Add the panels of one shot to a sheet: from the side, and then from above."""
    if isinstance(query.arena, HexArena):  # The side views need matplotlib and Numba.
        from arenalos._draw.hexes import side_view as hexes

        hexes.draw_shot(sheet, top, query, sight)
    else:
        from arenalos._draw.tables import side_view as tables

        tables.draw_shot(sheet, top, query, sight)
