"""What pictures need from a table: see `Drawing`."""

from collections.abc import Iterable

import shapely

from arenalos._canvas.paint import Mask
from arenalos._canvas.sheet import Sheet
from arenalos._core.arena import Question
from arenalos._rules.tables import Model
from arenalos._table.model import places
from arenalos._table.plot.side_view import draw_line
from arenalos._table.plot.top_view import TopView
from arenalos._table.sight.answer import TableSight


class TableDrawing(TopView):
    hindrance = "-{} to hit"

    @property
    def zones(self) -> list[str]:
        return [zone.name for zone in self.table.zones]

    def fits(self, unit: Model, zone: str | None = None) -> Mask:
        table = self.table
        mask = places.collisions(table._solids, table.coordinates, unit) < 0
        if zone is not None:
            outline = table.zones[self.zones.index(zone)].outline
            mask &= places.within(shapely.Polygon(outline), table.coordinates, unit)
        return mask

    def crop(self, indices: Iterable[int], labels: Iterable[str]) -> None:
        """A table is always shown whole."""

    def draw_line(self, sheet: Sheet, sight: TableSight, query: Question) -> None:
        draw_line(sheet, self, sight, (query.attacker, query.target), query.rules)

    def describe_unit(self, unit: Model) -> str:
        hull = unit.hull
        body = f'{hull[0]:.3g} by {hull[1]:.3g}" hull' if hull else f'{unit.base:.3g}" base'
        return f'{"aircraft, " * unit.aircraft}{body}, {unit.height:.3g}" tall'

    def describe_modifiers(self, sight: TableSight) -> list[str]:
        return [self.hindrance.format(sight.modifier)] if sight.modifier else []
