"""BattleTech on hexes, as a `Game`. Whatever needs Numba or matplotlib is imported when used."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.derived import lazy
from arenalos._base.errors import ArenaError, unknown
from arenalos._core.matrix.matrix import Matrix, require_cells
from arenalos._core.positions import Indices, Positions
from arenalos._core.rules.hexes import KINDS, VARIANTS, Rules, Unit
from arenalos._hex.model.arena import labels_of, layout_of, positions_of
from arenalos._hex.model.lineup import checked_places, read_units

if TYPE_CHECKING:
    from arenalos._core.arena import Game, Question
    from arenalos._core.deployment import Deployment
    from arenalos._core.lineup import Lineup
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.matrix.sights import Sights
    from arenalos._hex.model.arena import HexArena
    from arenalos._moves.ranker import Ranker


class _Hexes:
    grid = "hex"
    where = "on hexes"
    distance_unit = "hexes"
    long_range = 21
    loading_option = "interiors"
    rules_type = Rules
    unit_type = Unit
    default_unit = Unit()
    variants = VARIANTS

    def count(self, arena: HexArena) -> int:
        return len(layout_of(arena).positions)

    def positions(self, arena: HexArena, what: str, given: object) -> Positions:
        return positions_of(arena, what, given)

    def labels(self, arena: HexArena, positions: Positions) -> tuple[str, ...]:
        return labels_of(arena, positions.places)

    def above_ground(self, arena: HexArena) -> NDArray[np.bool_]:
        # A hex's positions come lowest first, and the lowest is its ground at any level.
        points = arena.coordinates[:, :2]
        return np.append(False, (points[1:] == points[:-1]).all(axis=1))

    def in_range(
        self, arena: HexArena, rows: Indices, columns: Indices, limit: float
    ) -> NDArray[np.bool_]:
        # In a few 16-bit passes, as `ranges` costs ten times the tracing. With `down` counted in
        # half hexes, twice the range is across + max(across, down).
        here, there = (
            layout_of(arena).positions[each].astype(np.int16) for each in (rows, columns)
        )
        across = np.abs(np.subtract.outer(here[:, 0], there[:, 0].copy()))
        down = np.subtract.outer(*(2 * each[:, 1] + each[:, 0] % 2 for each in (here, there)))
        np.maximum(np.abs(down, out=down), across, out=down)
        return np.less_equal(np.add(across, down, out=down), 2 * min(int(limit), 10_000))

    def range_points(self, arena: HexArena) -> NDArray[np.int16]:
        column, row = layout_of(arena).positions.T[:2]  # as cube coordinates, which sum to 0
        return np.array([column, row - column // 2, column // 2 - row - column], np.int16)

    def can_stand(self, arena: HexArena, unit: Unit, rules: Rules) -> NDArray[np.bool_]:
        from arenalos._hex.moves.surfaces import can_stand

        return can_stand(arena, unit, rules)

    def range_search(self, limit: float) -> tuple[float, tuple[float, float]]:
        # Halves of hexes lie off their centres. A patch is 28 columns, of 32 hexes or, where most
        # of its pairs would be out of range, 12.
        return limit + 0.51, (24.25, 32 if limit > 6 else 12)

    def require_matrix(self, arena: HexArena, advice: str = "") -> None:
        require_cells(self.count(arena), self.count(arena), advice)

    def matrix(self, query: Question, rows: Positions, columns: Positions) -> Matrix:
        from arenalos._hex.sight.api import los_matrix

        return los_matrix(query, rows.places, columns.places)

    def modifiers(self, query: Question, columns: Positions) -> tuple[NDArray[np.uint8], ...]:
        from arenalos._hex.sight.api import target_modifiers
        from arenalos._hex.sight.compiled import compiled_for

        compiled = compiled_for(query.arena, query.rules, columns.places)
        targets = compiled.stand(columns.places, query.target)
        return target_modifiers(query.rules, targets.table)

    def sight(self, query: Question, origin: Positions, to: Positions) -> Sight:
        from arenalos._hex.sight.api import line_of_sight

        return line_of_sight(query, origin.places, to.places)

    def mid_air(self, arena: HexArena, who: str, unit: Unit, place: NDArray[Any]) -> str:
        from arenalos._hex.sight.mid_air import mid_air

        return mid_air(arena, who, unit, tuple(place.tolist()))

    def read_units(self, at: object) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        return read_units(at)

    def sight_among(self, lineup: Lineup, models_block: bool) -> Sights:
        if models_block:
            raise ArenaError("models_block is for tables: on hexes, units never block sight")
        places = checked_places(lineup)
        return self._sight_among(lineup, places)

    @lazy
    def _sight_among(self) -> Callable[[Lineup, NDArray[np.int32]], Sights]:
        from arenalos._hex.sight.among import sight_among  # once: an import costs several shots

        return sight_among

    def field_of_view(self, lineup: Lineup, target: Unit) -> NDArray[np.bool_]:
        places = checked_places(lineup)
        from arenalos._hex.sight.among import field_of_view

        return field_of_view(lineup, places, target)

    def split_labels(self, text: str) -> list[str]:
        return text.strip(",").split(",")

    def unit_keywords(self, word: object, fields: dict[str, Any]) -> dict[str, Any]:
        if word == "":
            return fields
        if word in KINDS:
            return {"kind": word} | fields
        if isinstance(word, str) and word != "vehicle":
            raise unknown("unit", word, [*KINDS, "vehicle", "or a height in levels"])
        return {"height": 1 if word == "vehicle" else word} | fields

    @property
    def deployment(self) -> type[Deployment]:
        from arenalos._hex.moves.deployment import HexDeployment

        return HexDeployment

    @lazy
    def moves(self) -> Ranker:
        from arenalos._hex.moves.ranker import RANKER

        return RANKER


HEXES: Game = _Hexes()
