"""`rank_moves`, for either kind of arena."""

from __future__ import annotations

import itertools
import reprlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Never, TypedDict, Unpack, overload

import numpy as np

from arenalos._api.games import game_of
from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._core.keywords import R, U
from arenalos._core.moves import MAX_UNITS, Enemy, Scope, Turn
from arenalos._core.positions import checked_indices
from arenalos._core.query import Query, checked_unit
from arenalos._core.weapons import GUNNERY, Weapons
from arenalos._moves.games import hex_flag, movement_of
from arenalos._moves.results import Moves
from arenalos._moves.scoring import good_moves, scores_of
from arenalos._moves.values import Others, Weights, checked_weights

if TYPE_CHECKING:
    from arenalos._core.arena import Arena, Game
    from arenalos._core.positions import HexPosition, Position
    from arenalos._core.rules.custom import RuleFunction
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

_LISTS = list, tuple
_PLAIN_UNITS = frozenset([str, int, tuple, Enemy])
_PLAIN_SCOPE = Scope()


class _Keywords(TypedDict, Generic[R, U], total=False):
    friends: Others[U]
    unit: U | None
    rules: str | R | RuleFunction | None
    weights: Weights
    anticipate: bool


class _HexKeywords(_Keywords["Rules", "Unit"], total=False):
    tons: int | None
    prone: bool
    go_prone: bool
    longer_paths: bool
    weapons: Weapons
    gunnery: int


@overload
def rank_moves(
    arena: HexArena,
    at: HexPosition,
    facing: int = 1,
    walk: int | None = None,
    jump: int = 0,
    enemies: Others[Unit] = (),
    **keywords: Unpack[_HexKeywords],
) -> Moves: ...


@overload
def rank_moves(
    arena: Table,
    at: Position,
    *,
    walk: float | None = None,
    move: float | str | None = None,
    enemies: Others[Model] = (),
    **keywords: Unpack[_Keywords[TableRules, Model]],
) -> Moves: ...


@overload
def rank_moves(
    arena: HexArena | Table,
    at: Position,
    *,
    walk: int | None = None,
    enemies: Others[Never] = (),
    **keywords: Unpack[_Keywords[Never, Never]],
) -> Moves: ...


def rank_moves(
    arena: HexArena | Table,
    at: Position,
    facing: int = 1,
    walk: float | None = None,
    jump: int = 0,
    enemies: Others[Any] = (),
    *,
    move: float | str | None = None,
    friends: Others[Any] = (),
    unit: Unit | Model | None = None,
    tons: int | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
    weights: Weights = None,
    anticipate: bool = False,
    prone: bool = False,
    go_prone: bool = False,
    longer_paths: bool = False,
    weapons: Weapons = None,
    gunnery: int = GUNNERY,
) -> Moves:
    """Every move open to a unit this turn, best first, with the features behind each score.

    Args:
        arena: From `load`. It keeps its graph and its sight for later calls.
        at: The unit's position: a label or an index, or on a table a point. A VTOL's label
            may name any level.
        facing: Clockwise from 1 (north). A table has none.
        walk: Its walking movement points, 4 by default. It runs 1.5 times as far.
        jump: Its jumping movement points.
        enemies: Each a position, a pair of a position and a unit, or a `moves.Enemy`. A
            slice or a mask selects positions, and an entry that is masked out is no unit.
        move: On a table, its move in inches, 6 by default. There `walk` means the same.
        friends: The units of its own side, given in the same ways.
        unit: What it is. By default a Mech, or a `Model()`.
        tons: Its weight, for decks, roofs, floors and lifts. By default 50, or 3 for infantry.
        rules: The rules, as for `los_matrix`. By default the arena's own.
        weights: A dict of changes to `moves.WEIGHTS`, or a number for each of `moves.FEATURES`.
        anticipate: Whether enemies that have yet to move answer each move with one of their own.
        prone: Whether a Mech starts prone.
        go_prone: Whether to list the moves that end by dropping prone too.
        longer_paths: Whether to list dearer paths too, where they earn a better target's modifier
            or avoid a hazard.
        weapons: On hexes, each a `moves.Weapon` or a name in `moves.WEAPONS`. By default those of
            a typical medium Mech; `[]` is unarmed.
        gunnery: Its skill, to which each shot's modifiers are added.

    >>> import arenalos
    >>> arena = arenalos.load("factory")
    >>> moves = arenalos.rank_moves(arena, "0713", facing=6, jump=4, enemies=["0412@4"])
    >>> best = moves[0]
    >>> best.mode, best.path
    ('jump', ('0713@0', '0613w@4', '0514@0', '0413@4'))
    >>> moves.features.shape == (len(moves), len(arenalos.moves.FEATURES))
    True
    """
    game = game_of(arena)
    mover, played, function = checked_unit(game, "unit", unit), arena.rules, None
    if rules is not None:
        query = Query.checked(game, arena).under(rules)
        played, function = query.rules, query.function
    turn = Turn(
        arena,
        played,
        function,
        mover,
        at,
        _listed(game, arena, "enemies", enemies),
        _listed(game, arena, "friends", friends),
        {
            "facing": facing,
            "walk": walk,
            "jump": jump,
            "tons": tons,
            "move": move,
            "gunnery": gunnery,
        },
        prone is not False and hex_flag(game, "prone", prone),
        weapons,
    )
    scope = checked_scope(game, anticipate, go_prone, longer_paths)
    movement, weighing = movement_of(game), checked_weights(weights)
    return Moves(scores_of(movement.survey(turn, scope), movement.on_hexes, weighing))


def checked_scope(game: Game, anticipate: object, go_prone: object, longer_paths: object) -> Scope:
    """The scope for a ranking's flags."""
    if anticipate is go_prone is longer_paths is False:
        return _PLAIN_SCOPE
    return Scope(
        good_moves if flag("anticipate", anticipate) else None,
        hex_flag(game, "go_prone", go_prone),
        hex_flag(game, "longer_paths", longer_paths),
    )


def is_selection(given: object) -> bool:
    """Whether `given` is a slice or a mask, which picks positions out of all the arena's."""
    if isinstance(given, list | tuple):
        return bool(given) and isinstance(given[0], bool | np.bool_)
    return isinstance(given, slice) or (isinstance(given, np.ndarray) and given.dtype == np.bool_)


def _listed(game: Game, arena: Arena, what: str, given: Any) -> Sequence[Any]:
    """The units in `given`, each still to be checked by the game."""
    if type(given) not in _LISTS or (given and not _PLAIN_UNITS.issuperset(map(type, given))):
        given = _as_list(game, arena, what, given)
    if len(given) > MAX_UNITS:
        raise ArenaError(f"{what} holds more than the limit of {MAX_UNITS:,} units")
    return given


def _as_list(game: Game, arena: Arena, what: str, given: Any) -> Sequence[Any]:
    """One label or `Enemy` stands for a list of one, and an entry that is masked is no unit."""
    if given is None or isinstance(given, str | Enemy):
        return () if given is None else (given,)
    if is_selection(given):
        return list(checked_indices(arena, game.count(arena), what, given))
    if not np.iterable(given) or isinstance(given, bytes | Mapping):
        raise ArenaError(f"{what} must be a list of positions, not {reprlib.repr(given)}")
    if type(given) is np.ndarray:
        return list(given[: MAX_UNITS + 1].tolist())
    units = (unit for unit in given if not (isinstance(unit, np.ndarray) and np.ma.is_masked(unit)))
    return list(itertools.islice(units, MAX_UNITS + 1))  # it may be endless
