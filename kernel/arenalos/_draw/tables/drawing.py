"""What pictures need from a table: see `Drawing`."""

from collections.abc import Iterable

import shapely

from arenalos._core.arena import Question
from arenalos._core.rules.tables import Model
from arenalos._draw.canvas.paint import Mask
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.tables.side_view import draw_line
from arenalos._draw.tables.top_view import TopView
from arenalos._table.model import places
from arenalos._table.model.table import solids_of
from arenalos._table.sight.answer import TableSight


class TableDrawing(TopView):
    hindrance = "-{} to hit"

    @property
    def zones(self) -> list[str]:
        return [zone.name for zone in self.table.zones]

    def fits(self, unit: Model, zone: str | None = None) -> Mask:
        table = self.table
        mask = places.collisions(solids_of(table), table.coordinates, unit) < 0
        if zone is not None:
            outline = table.zones[self.zones.index(zone)].outline
            mask &= places.within(shapely.Polygon(outline), table.coordinates, unit)
        return mask

    def crop(self, indices: Iterable[int], labels: Iterable[str]) -> None:
        """A table is always shown whole."""

    def draw_line(self, sheet: Sheet, sight: TableSight, query: Question) -> None:
        draw_line(sheet, self, sight, (query.attacker, query.target), query.rules)

    def describe_unit(self, unit: Model) -> str:
        size = f"{unit.base:.3g}" if unit.is_round else "{:.3g} by {:.3g}".format(*unit.sides)
        words = ["aircraft"] * unit.aircraft + ["towering"] * unit.towering
        words += [unit.kind] * (unit.kind != Model(hull=unit.hull).kind)
        words += [f'{size}" {"hull" if unit.hull else "base"}', f'{unit.height:.3g}" tall']
        return ", ".join(words + ["has shot"] * unit.has_shot)

    def describe_modifiers(self, sight: TableSight) -> list[str]:
        return [self.hindrance.format(sight.modifier)] if sight.modifier else []
