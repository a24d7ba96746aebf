"""`los_matrix` and `line_of_sight`, for either kind of arena."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack, overload

from arenalos._api.games import checked_query, game_of
from arenalos._core.query import Query

if TYPE_CHECKING:
    from arenalos._base.threads import Progress
    from arenalos._core.keywords import MatrixKeywords, SightKeywords
    from arenalos._core.matrix.matrix import Matrix
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.positions import HexPosition, HexSelection, Position, Selection
    from arenalos._core.rules.custom import RuleFunction
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table
    from arenalos._table.sight.answer import TableSight


@overload
def los_matrix(
    arena: HexArena, **keywords: Unpack[MatrixKeywords[Rules, Unit, HexSelection]]
) -> Matrix[Rules, Unit]: ...
@overload
def los_matrix(
    arena: Table, **keywords: Unpack[MatrixKeywords[TableRules, Model, Selection]]
) -> Matrix[TableRules, Model]: ...
def los_matrix(
    arena: HexArena | Table,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
    rows: Selection | None = None,
    columns: Selection | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Matrix:
    """Who sees whom, for every pair of positions, at one byte a pair.

    Args:
        arena: From `load`.
        attacker: The unit that looks from each row's position. By default a Mech, or a `Model()`.
        target: The unit at each column's position, with the same default.
        rules: A name, a value, or a function of (arena, attacker, target) that returns a matrix.
            By default the arena's own.
        rows: The attackers' positions, as labels or indices in any order, a slice or a mask.
            By default all. On hexes a label may name any level; on a table, points serve too.
        columns: The same for the targets.
        threads: The most threads to use. By default one for each core.
        progress: Called with (done, total) as the work goes on.

    >>> import arenalos
    >>> arena = arenalos.load("factory")
    >>> los = arenalos.los_matrix(arena)
    >>> bool(los.visible[arena.index("0610@8"), arena.index("0512@4")])
    True
    >>> arenalos.los_matrix(arena, rows=["0101@20"], columns=["0610@8", "1507@4"]).visible
    array([[ True, False]])
    """
    query = Query.checked(
        game_of(arena), arena, attacker=attacker, target=target, threads=threads, progress=progress
    )
    return (query if rules is None else query.under(rules)).matrix(rows, columns)


@overload
def line_of_sight(
    arena: HexArena,
    origin: HexPosition,
    to: HexPosition,
    **keywords: Unpack[SightKeywords[Rules, Unit]],
) -> Sight: ...
@overload
def line_of_sight(
    arena: Table,
    origin: Position,
    to: Position,
    **keywords: Unpack[SightKeywords[TableRules, Model]],
) -> TableSight: ...
def line_of_sight(
    arena: HexArena | Table,
    origin: Position,
    to: Position,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
) -> Sight:
    """What an attacker at `origin` sees of a target at `to`. Print the result for the reasons.

    A position is a label or an index; on a table also (x, y) or (x, y, z). The keywords are those
    of `los_matrix`, and so is the answer.

    >>> import arenalos
    >>> sight = arenalos.line_of_sight(arenalos.load("factory"), "0512@0", "0512@4")
    >>> print(sight)
    0512@0 -> 0512@4 (two-segment): no line of sight, at range 0
      Blocked: the units are in one hex, on different storeys.
      The attacker's eye is at level 1 and the target's at 5.
    """
    query = checked_query(arena, attacker=attacker, target=target, threads=1).under(rules)
    return query.sight(origin, to)
