"""The one place where comparisons choose between hexes and tables."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arenalos._core.arena import Arena

if TYPE_CHECKING:
    from arenalos._core.positions import Positions
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

Mask = NDArray[np.bool_]
Modifiers = tuple[NDArray[np.uint8], NDArray[np.uint8]]


class Footing(Protocol):
    """What a comparison needs to know of the places where units stand, on one arena."""

    def above_ground(self) -> Mask:
        """Whether each position is on an upper storey."""

    def can_stand(self, unit: Any, rules: Any) -> Mask:
        """Whether `unit` can stand at each position."""

    def modifiers(self, target: Any, rules: Any, columns: Positions) -> Modifiers:
        """A matrix's `target_modifier` and `cover_modifier`, without the cost of its labels."""


def footing_of(arena: Arena) -> Footing:
    """The footing on an arena of either game."""
    return _FOOTINGS[arena.grid](arena)


def storey_levels(arena: Arena) -> NDArray[np.float64]:
    """For each position, the level of its storey, which for all the ground is minus infinity."""
    return np.where(footing_of(arena).above_ground(), arena.coordinates[:, 2], -np.inf)


class _HexFooting:
    def __init__(self, arena: HexArena) -> None:
        self._arena = arena

    def above_ground(self) -> Mask:
        # A hex's positions come lowest first, and the lowest is its ground at any level.
        points = self._arena.coordinates[:, :2]
        return np.append(False, (points[1:] == points[:-1]).all(axis=1))

    def can_stand(self, unit: Unit, rules: Rules) -> Mask:
        from arenalos._hex.moves.surfaces import can_stand

        return can_stand(self._arena, unit, rules)

    def modifiers(self, target: Unit, rules: Rules, columns: Positions) -> Modifiers:
        from arenalos._hex.sight.api import target_modifiers
        from arenalos._hex.sight.compiled import compiled_for

        compiled = compiled_for(self._arena, rules, columns.places)
        return target_modifiers(rules, compiled.stand(columns.places, target).table)


class _TableFooting:
    def __init__(self, table: Table) -> None:
        self._table = table

    def above_ground(self) -> Mask:
        return self._table.coordinates[:, 2] > 0

    def can_stand(self, unit: Model, rules: TableRules) -> Mask:
        from arenalos._table.moves.standing import fits

        return fits(self._table, unit)

    def modifiers(self, target: Model, rules: TableRules, columns: Positions) -> Modifiers:
        zeros = np.zeros(len(columns), np.uint8)  # on a table the cells hold every penalty
        return zeros, zeros


_FOOTINGS: dict[str, Callable[[Any], Footing]] = {"hex": _HexFooting, "table": _TableFooting}
