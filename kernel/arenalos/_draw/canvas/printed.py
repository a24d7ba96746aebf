"""The parts of a page to print on A4: a map of the ground, and tables of text under it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arenalos._base.text import spelled
from arenalos._draw import looks
from arenalos._draw.arena_map import ArenaMap
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.looks import Look
from arenalos._draw.surface import Box

_WIDTH, _ROW = 7.5, 0.155  # the width of the page's contents and the height of a row, in inches


def ground_view(arena_map: ArenaMap, tallest: float) -> TopView:
    """A view of the ground that fits across the page, and is at most `tallest` inches high."""
    top, (width, depth) = TopView(arena_map, storeys=0), arena_map.arena.size
    longest = min((_WIDTH - 0.25) / width, tallest / depth) * max(width, depth)
    top.framing = top.framing._replace(panel_inches=longest)
    return top


def add_table(
    sheet: Sheet, caption: str, rows: Sequence[Sequence[Any]], heading: bool = True
) -> None:
    """Add a table of text across the page, in smaller type if its rows are long."""
    cells = [[spelled(cell) for cell in row] for row in rows]
    letters = np.array([max(map(len, column)) + 3 for column in zip(*cells, strict=True)])
    rights = np.cumsum(letters) / letters.sum() * _WIDTH
    size = min(8.5, _WIDTH * 72 / (0.56 * letters.sum()))
    sheet.new_row()
    panel = sheet.panel(caption, Box(0, _WIDTH, 0, len(rows)), (_WIDTH, _ROW * len(rows)))
    for line, (name, *others) in enumerate(cells):
        y, colour = len(rows) - line - 0.5, looks.MUTED if heading and not line else looks.INK
        if line % 2 == heading:
            band = [(0, y - 0.5), (_WIDTH, y - 0.5), (_WIDTH, y + 0.5), (0, y + 0.5)]
            panel.fill([band], Look("", "#f1f2f4"))
        panel.text(0.04, y, name, size, ha="left", color=colour)
        for right, cell in zip(rights[1:], others, strict=True):
            panel.text(right - 0.04, y, cell, size, ha="right", color=colour)
