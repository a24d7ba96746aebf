"""What pictures need from a hex arena: see `Drawing`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from arenalos._core.arena import Question
from arenalos._core.rules.hexes import Unit
from arenalos._draw.canvas.paint import Mask
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.hexes.side_view import draw_line
from arenalos._draw.hexes.top_view import TopView, box_around
from arenalos._hex.model.arena import layout_of

if TYPE_CHECKING:
    from arenalos._hex.sight.explain import HexSight

_MOST_UNCROPPED, _MARGIN = 900, 2  # in hexes


class HexDrawing(TopView):
    hindrance = "hindrance +{}"
    zones = ()

    def fits(self, unit: Unit, zone: str | None = None) -> Mask:
        return np.ones(len(self.arena.coordinates), bool)

    def crop(self, indices: Iterable[int], labels: Iterable[str]) -> None:
        arena = self.arena
        if arena.size[0] * arena.size[1] > _MOST_UNCROPPED:
            hexes = layout_of(arena).positions[[*indices, *map(arena.index, labels)], :2]
            start = np.maximum(hexes.min(axis=0) - _MARGIN, 0)
            stop = np.minimum(hexes.max(axis=0) + _MARGIN + 1, arena.size)
            self.box = box_around(*map(range, start, stop))

    def draw_line(self, sheet: Sheet, sight: HexSight, query: Question) -> None:
        draw_line(sheet, self, sight, query.rules)

    def describe_unit(self, unit: Unit) -> str:
        return f"height {unit.height}"

    def describe_modifiers(self, sight: HexSight) -> list[str]:
        return [f"hindrance {sight.hindrance}", f"modifier +{sight.modifier}"]
