"""The one place where drawing chooses between hexes and tables."""

from typing import Any


def drawing(arena: Any, area: object) -> Any:
    from arenalos._draw.hexes.drawing import HexDrawing
    from arenalos._draw.tables.drawing import TableDrawing

    return (HexDrawing if arena.grid == "hex" else TableDrawing)(arena, area)


def page_map(arena: Any, area: object) -> Any:
    from arenalos._draw.hexes.page import HexPageMap
    from arenalos._draw.tables.page import TablePageMap

    return (HexPageMap if arena.grid == "hex" else TablePageMap)(arena, area)
