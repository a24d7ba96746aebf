"""Warhammer 40,000 on a table, as a `Game`. Whatever is slow to import is imported when used."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from arenalos._base.derived import lazy
from arenalos._base.errors import ArenaError
from arenalos._core.rules.tables import VARIANTS, Model, TableRules

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from arenalos._core.arena import Game, Question
    from arenalos._core.deployment import Deployment
    from arenalos._core.lineup import Lineup
    from arenalos._core.matrix.matrix import Matrix
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.matrix.sights import Sights
    from arenalos._core.positions import Indices, Positions
    from arenalos._moves.ranker import Ranker
    from arenalos._table.model.table import Table


class _Tables:
    grid = "table"
    where = "on a table"
    distance_unit = "inches"
    long_range = 36
    loading_option = "grid_step"
    rules_type = TableRules
    unit_type = Model
    default_unit = Model()
    variants = VARIANTS

    def count(self, arena: Table) -> int:
        return len(arena.coordinates)

    def positions(self, arena: Table, what: str, given: object) -> Positions:
        from arenalos._table.model.table import positions_of

        return positions_of(arena, what, given)

    def labels(self, arena: Table, positions: Positions) -> tuple[str, ...]:
        from arenalos._table.model.table import labels_of

        return labels_of(arena, positions.places)

    def above_ground(self, arena: Table) -> NDArray[np.bool_]:
        return arena.coordinates[:, 2] > 0

    def in_range(
        self, arena: Table, rows: Indices, columns: Indices, limit: float
    ) -> NDArray[np.bool_]:
        return arena.ranges(rows, columns) <= limit + 1e-9

    def range_points(self, arena: Table) -> NDArray[np.float64]:
        return arena.coordinates.T

    def can_stand(self, arena: Table, unit: Model, rules: TableRules) -> NDArray[np.bool_]:
        from arenalos._table.model.places import collisions
        from arenalos._table.model.table import solids_of

        return collisions(solids_of(arena), arena.coordinates, unit) < 0

    def range_search(self, limit: float) -> tuple[float, tuple[float, float]]:
        side = max(3.0, limit / 3)
        return limit + 1e-6, (side, side)

    def require_matrix(self, arena: Table, advice: str = "") -> None:
        from arenalos._table.model.table import require_matrix

        require_matrix(arena, advice)

    def matrix(self, query: Question, rows: Positions, columns: Positions) -> Matrix:
        from arenalos._table.sight.api import los_matrix

        return los_matrix(query, rows, columns)

    def modifiers(self, query: Question, columns: Positions) -> tuple[NDArray[np.uint8], ...]:
        return (np.zeros(len(columns), np.uint8),) * 2  # the cells hold every penalty

    def sight(self, query: Question, origin: Positions, to: Positions) -> Sight:
        from arenalos._table.sight.api import line_of_sight

        return line_of_sight(query, origin, to)

    def mid_air(self, arena: Table, who: str, unit: Model, place: NDArray[Any]) -> str:
        from arenalos._table.sight.mid_air import mid_air

        return mid_air(arena, who, unit, place)

    def read_units(self, at: object) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        from arenalos._table.model.points import read

        return read("at", at)

    def sight_among(self, lineup: Lineup, models_block: bool) -> Sights:
        from arenalos._table.sight.among import sight_among

        return sight_among(lineup, models_block)

    def field_of_view(self, lineup: Lineup, target: Model) -> NDArray[np.bool_]:
        from arenalos._table.sight.among import field_of_view

        return field_of_view(lineup, target)

    def split_labels(self, text: str) -> list[str]:
        return [text]  # a label has a comma of its own

    def unit_keywords(self, word: object, fields: dict[str, Any]) -> dict[str, Any]:
        if word != "":
            example = "base=32mm,height=1.5,wounds=2"
            raise ArenaError(f"a model is given by its fields, as {example}, not {word!r}")
        if isinstance(fields.get("hull"), str):
            return fields | {"hull": tuple(fields["hull"].split("x"))}
        return fields

    @property
    def deployment(self) -> type[Deployment]:
        from arenalos._table.moves.deployment import TableDeployment

        return TableDeployment

    @lazy
    def moves(self) -> Ranker:
        from arenalos._table.moves.ranker import RANKER

        return RANKER


TABLES: Game = _Tables()
