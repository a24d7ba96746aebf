"""An arena's sight as a value that a user's own `@njit` code can take."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from arenalos._api.games import checked_query
from arenalos._core.moves import whole_matrix
from arenalos._moves.games import movement_of
from arenalos._moves.kernel.lookups import SightTable

if TYPE_CHECKING:
    from arenalos._core.rules.custom import RuleFunction
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table


@overload
def sight_table(
    arena: HexArena, *, attacker: Unit | None = None, target: Unit | None = None,
    rules: str | Rules | RuleFunction | None = None,
) -> SightTable: ...  # fmt: skip


@overload
def sight_table(
    arena: Table, *, attacker: Model | None = None, target: Model | None = None,
    rules: str | TableRules | RuleFunction | None = None,
) -> SightTable: ...  # fmt: skip


@overload
def sight_table(arena: HexArena | Table, *, rules: str | None = None) -> SightTable: ...


def sight_table(
    arena: HexArena | Table,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
) -> SightTable:
    """The whole matrix, for `visible`, `cover`, `modifier` and `distance`.

    The keywords are those of `los_matrix`.

    >>> import arenalos, numba
    >>> from arenalos.moves import cover, distance, modifier, visible
    >>> @numba.njit
    ... def shot(sight, a, b):
    ...     seen, covered = visible(sight, a, b), cover(sight, a, b)
    ...     return seen, covered, modifier(sight, a, b), distance(sight, a, b)
    >>> arena = arenalos.load("factory")
    >>> shot(sight_table(arena), arena.index("0107"), arena.index("0110"))
    (True, False, 0, 3.0)
    """
    query = checked_query(arena, attacker=attacker, target=target).under(rules)
    movement = movement_of(query.game)
    return SightTable(*whole_matrix(query), movement.points(arena), movement.on_hexes)
