"""Warhammer 40,000 on a table, as a `Game`. Whatever is slow to import is imported when used."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from arenalos._core.arena import Game, Question
from arenalos._core.rules.tables import Model, TableRules
from arenalos._core.traits import TABLE_TRAITS

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from arenalos._core.lineup import Lineup
    from arenalos._core.matrix.matrix import Matrix
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.matrix.sights import Sights
    from arenalos._core.positions import Positions
    from arenalos._table.model.table import Table


class _Tables(Game["Table", TableRules, Model]):
    traits = TABLE_TRAITS

    def positions(self, arena: Table, what: str, given: object) -> Positions:
        from arenalos._table.model.table import positions_of

        return positions_of(arena, what, given)

    def labels(self, arena: Table, positions: Positions) -> tuple[str, ...]:
        from arenalos._table.model.table import labels_of

        return labels_of(arena, positions.places)

    def require_matrix(self, arena: Table, advice: str = "") -> None:
        from arenalos._table.model.table import require_matrix

        require_matrix(arena, advice)

    def absent(
        self, arena: Table, unit: Model, positions: Positions | None = None
    ) -> NDArray[np.bool_] | None:
        from arenalos._table.sight.side import stand

        at = self.positions(arena, "positions", positions)
        absent = stand(arena, "the model", at, unit, arena.rules).absent
        return absent if absent.any() else None

    def matrix(
        self, query: Question[Table, TableRules, Model], rows: Positions, columns: Positions
    ) -> Matrix:
        from arenalos._table.sight.api import los_matrix

        return los_matrix(query, rows, columns)

    def sight(
        self, query: Question[Table, TableRules, Model], origin: Positions, to: Positions
    ) -> Sight:
        from arenalos._table.sight.api import line_of_sight

        return line_of_sight(query, origin, to)

    def read_units(self, at: object) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        from arenalos._table.model.points import read

        return read("at", at)

    def sight_among(
        self, lineup: Lineup[Table, TableRules, Model], models_block: bool | None
    ) -> Sights:
        from arenalos._table.sight.among import sight_among

        return sight_among(lineup, models_block)

    def field_of_view(
        self, lineup: Lineup[Table, TableRules, Model], target: Model
    ) -> NDArray[np.bool_]:
        from arenalos._table.sight.among import field_of_view

        return field_of_view(lineup, target)


TABLES = _Tables()
