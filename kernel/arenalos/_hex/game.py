"""BattleTech on hexes, as a `Game`. Whatever needs Numba is imported when used."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from arenalos._base.derived import lazy
from arenalos._base.errors import ArenaError
from arenalos._core.arena import Game, Question
from arenalos._core.matrix.matrix import Matrix, require_cells
from arenalos._core.positions import Positions
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._core.traits import HEX_TRAITS
from arenalos._hex.model.arena import HexArena, labels_of, layout_of, positions_of
from arenalos._hex.model.lineup import checked_places, read_units

if TYPE_CHECKING:
    from arenalos._core.lineup import Lineup
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.matrix.sights import Sights


class _Hexes(Game[HexArena, Rules, Unit]):
    traits = HEX_TRAITS
    read_units = staticmethod(read_units)
    positions = staticmethod(positions_of)

    def labels(self, arena: HexArena, positions: Positions) -> Sequence[str]:
        return labels_of(arena, positions.places)

    def require_matrix(self, arena: HexArena, advice: str = "") -> None:
        count = len(layout_of(arena).positions)
        require_cells(count, count, advice)

    def matrix(
        self, query: Question[HexArena, Rules, Unit], rows: Positions, columns: Positions
    ) -> Matrix:
        return self._los_matrix(query, rows.places, columns.places)

    @lazy
    def _los_matrix(self) -> Callable[..., Matrix]:
        from arenalos._hex.sight.api import los_matrix

        return los_matrix

    def sight(
        self, query: Question[HexArena, Rules, Unit], origin: Positions, to: Positions
    ) -> Sight:
        from arenalos._hex.sight.explain import line_of_sight

        return line_of_sight(query, origin.places, to.places)

    def sight_among(
        self, lineup: Lineup[HexArena, Rules, Unit], models_block: bool | None
    ) -> Sights:
        if lineup.groups is not None:
            raise ArenaError("groups is for tables: on hexes, each unit has one position")
        if models_block:
            raise ArenaError("models_block is for tables: on hexes, units never block sight")
        places = checked_places(lineup)
        return self._sight_among(lineup, places)

    @lazy
    def _sight_among(self) -> Callable[[Lineup[HexArena, Rules, Unit], NDArray[np.int32]], Sights]:
        from arenalos._hex.sight.among import sight_among  # once: an import costs several shots

        return sight_among

    def field_of_view(
        self, lineup: Lineup[HexArena, Rules, Unit], target: Unit
    ) -> NDArray[np.bool_]:
        places = checked_places(lineup)
        return self._field_of_view(lineup, places, target)

    @lazy
    def _field_of_view(self) -> Callable[..., NDArray[np.bool_]]:
        from arenalos._hex.sight.fog import field_of_view

        return field_of_view


HEXES = _Hexes()
