"""Which game an arena belongs to."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from arenalos._base.errors import ArenaError
from arenalos._core.query import Query
from arenalos._hex.game import HEXES
from arenalos._table.game import TABLES

if TYPE_CHECKING:
    from arenalos._core.arena import Game

GAMES: dict[str, Game] = {"hex": HEXES, "table": TABLES}
"""Each game, by its `grid`. Above here, arenas, rules and units are checked at run time."""


def game_of(arena: object) -> Game:
    """The game that `arena` belongs to. Anything that is not an arena is refused."""
    grid = getattr(type(arena), "grid", None)
    if not isinstance(grid, str) or grid not in GAMES:
        raise ArenaError(f"expected an arena from arenalos.load, not {arena!r:.80}")
    return GAMES[grid]


def checked_query(arena: Any, **keywords: Any) -> Query:
    """`Query.checked`, for an arena of either game."""
    return Query.checked(game_of(arena), arena, **keywords)
