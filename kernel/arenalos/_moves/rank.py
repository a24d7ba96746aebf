"""`rank_moves`, for either kind of arena."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Any

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._hex.moves.rank import rank_on_hexes
from arenalos._ranking.results import Moves
from arenalos._ranking.values import Weights, checked_weights, listed

if TYPE_CHECKING:
    from arenalos._hex.model.arena import HexArena
    from arenalos._rules.hexes import Rules, Unit
    from arenalos._rules.tables import Model, TableRules
    from arenalos._table.model.table import Table


def rank_moves(
    arena: HexArena | Table,
    at: Any,
    facing: int = 1,
    walk: float | None = None,
    jump: int = 0,
    enemies: Any = (),
    *,
    move: float | str | None = None,
    friends: Any = (),
    unit: Unit | Model | None = None,
    tons: int | None = None,
    rules: str | Rules | TableRules | None = None,
    weights: Weights = None,
    anticipate: bool = False,
) -> Moves:
    """Every move open to a unit this turn, best first, with the features behind each score.

    Args:
        arena: From `load`. It keeps its graph and its sight for later calls.
        at: The unit's position: a label or an index, or on a table a point.
        facing: Clockwise from 1 (north). A table has none.
        walk: Its walking movement points, 4 by default. It runs 1.5 times as far.
        jump: Its jumping movement points.
        enemies: Each a position, a pair of a position and a unit, or a `moves.Enemy`.
        move: On a table, its move in inches, 6 by default. There `walk` means the same.
        friends: The other units, which it may pass but not end on.
        unit: What it is. By default a Mech, or a `Model()`.
        tons: Its weight, for bridges, tanks and lifts. 50 by default.
        rules: The rules of sight. By default the arena's own.
        weights: A dict of changes to `moves.WEIGHTS`, or a number for each of `moves.FEATURES`.
        anticipate: Whether to count where the enemies could move next.

    >>> import arenalos
    >>> arena = arenalos.load("factory")
    >>> moves = arenalos.rank_moves(arena, "0713", facing=6, jump=4, enemies=["0412@4"])
    >>> best = moves[0]
    >>> best.mode, best.path
    ('jump', ('0713@0', '0613w@4', '0513@4'))
    >>> moves.features.shape == (len(moves), len(arenalos.moves.FEATURES))
    True
    """
    grid = game(arena)
    shared = (
        listed("enemies", enemies),
        listed("friends", friends),
        unit,
        rules,
        checked_weights(weights),
        anticipate is not False and flag("anticipate", anticipate),
    )
    board: Any = arena
    if grid == "hex":
        if move is not None:
            raise ArenaError("move is in inches, for a table. On hexes, give walk and jump")
        return rank_on_hexes(board, at, facing, walk, jump, tons, *shared)

    from arenalos._table.moves.rank import inches_of, rank_on_table

    reach = inches_of("", move, walk, facing=(facing, 1), jump=(jump, 0), tons=(tons, None))
    return rank_on_table(board, at, reach, *shared)


def game(arena: object) -> str:
    """The grid of an arena."""
    grid = getattr(arena, "grid", None)
    if not isinstance(grid, str) or grid not in ("hex", "table") or isinstance(arena, type):
        raise ArenaError(f"expected an arena from arenalos.load, not {reprlib.repr(arena)}")
    return grid
