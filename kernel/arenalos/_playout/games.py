"""The one place where playouts ask which game an arena is for."""

from arenalos._base.errors import ArenaError
from arenalos._core.arena import Arena
from arenalos._hex.model.arena import HexArena


def require_hexes(arena: Arena) -> HexArena:
    """`arena`, unless it is a table."""
    if not isinstance(arena, HexArena):
        raise ArenaError("is a table, and playouts are on hexes. `compare` takes tables too")
    return arena
