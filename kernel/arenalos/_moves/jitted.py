"""An arena's sight and movement as values that a user's own `@njit` code can take."""

from __future__ import annotations

from typing import Any

from arenalos._hex.moves import rank as hexes
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.network import network
from arenalos._moves.graph import on_hexes
from arenalos._moves.rank import game
from arenalos._ranking import sight
from arenalos._ranking.kernel.lookups import SightTable


def sight_table(
    arena: Any, *, attacker: Any = None, target: Any = None, rules: Any = None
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
    if game(arena) == "hex":
        units = hexes.checked_unit("attacker", attacker), hexes.checked_unit("target", target)
        matrix = sight.whole(arena, hexes.checked_rules(arena, rules), *units, always=True)
        return SightTable(matrix.cells, matrix.modifiers, hexes.points(arena), True)

    from arenalos._table.model.side import checked_model, checked_rules

    models = checked_model("the attacker", attacker), checked_model("the target", target)
    matrix = sight.whole(arena, checked_rules(arena, rules), *models, always=True)
    return SightTable(matrix.cells, matrix.modifiers, arena.coordinates.copy(), False)


def move_table(arena: Any) -> MoveTable:
    """A hex arena's steps and jumps, for `reachable`. Its fields may change.

    >>> import arenalos, numpy
    >>> from arenalos.moves import reachable
    >>> arena, nobody = arenalos.load("factory"), numpy.empty(0, int)
    >>> rows = reachable(move_table(arena), arena.index("0107"), 1, 4, 0, 50, nobody, nobody)
    >>> len(rows) == len(arenalos.rank_moves(arena, "0107"))
    True
    """
    return network(on_hexes(arena, "a move table"))
