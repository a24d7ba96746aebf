"""Sight in live games: among a few units, in one game or many, with no matrix."""

from __future__ import annotations

import itertools
import math
import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from arenalos._api.games import game_of
from arenalos._base.checks import checked_range, flag
from arenalos._base.errors import ArenaError
from arenalos._core.lineup import LISTS, Lineup, plain_array
from arenalos._core.matrix.sights import Sights, first_game
from arenalos._core.positions import Indices
from arenalos._core.query import checked_rules, checked_unit

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from arenalos._core.arena import Game
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

    Arenas: TypeAlias = HexArena | Table | Sequence[HexArena] | Sequence[Table]
    Units: TypeAlias = Unit | Model | Sequence[Unit | Model] | Sequence[Sequence[Unit | Model]]

_MOST_GROUPS = 1000  # or as many as there are models


def sight_among(
    arena: Arenas,
    at: ArrayLike,
    units: Units | None = None,
    *,
    rules: str | Rules | TableRules | None = None,
    max_range: float | None = None,
    elevation: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    models_block: bool | None = None,
) -> Sights:
    """Every shot among some units, each as `line_of_sight` gives it. No matrix is built.

    Args:
        arena: One arena, or a list with one for each game.
        at: Indices or labels, as [unit] or [game, unit], with -1 or a masked entry for no unit.
            On a table, points, with one more axis.
        units: One for all, one for each unit, or such a list for each game. By default Mechs, or
            `Model()`.
        rules: A name or a value. By default each arena's own.
        max_range: Shots longer than this are not traced, and are not visible.
        elevation: How far each unit is above its position, as a VTOL in flight is.
        groups: On a table, the number of each model's unit, from 0, as [unit] or [game, unit]. The
            answer's `groups` then has the results for each pair of units.
        models_block: On a table, whether models block sight. Those in the attacker's unit and the
            target's never do. By default they block if `groups` is given, under an edition.

    >>> import arenalos
    >>> factory, tank = arenalos.load("factory"), arenalos.Unit(kind="tracked")
    >>> shots = arenalos.sight_among(factory, ["0107", "0110", "1507@4"], tank)
    >>> shots.visible[0].tolist(), shots.range[0].tolist()
    ([True, True, False], [0, 3, 14])
    """
    game, lineup, is_batch = _checked(arena, at, units, rules, max_range, elevation)
    if groups is not None:
        lineup = lineup._replace(groups=_checked_groups(groups, lineup.present, is_batch))
    block = None if models_block is None else flag("models_block", models_block)
    shots = game.sight_among(lineup, block)
    return shots if is_batch else first_game(shots)


def field_of_view(
    arena: Arenas,
    at: ArrayLike,
    units: Units | None = None,
    *,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | None = None,
    max_range: float | None = None,
    elevation: ArrayLike | None = None,
) -> NDArray[np.bool_]:
    """Fog of war: whether any of a team would see a `target` at each of the arena's positions.

    The other arguments are those of `sight_among`, for the one team. The answer is indexed
    [position], or [game, position], for which all the arenas must have the same positions.

    >>> import arenalos
    >>> ridge = arenalos.from_arrays([[0, 0, 3, 0, 0]])
    >>> arenalos.field_of_view(ridge, [0]).tolist()
    [True, True, True, False, False]
    """
    game, lineup, is_batch = _checked(arena, at, units, rules, max_range, elevation)
    if len(lineup.arenas) > 1 and len(counts := set(map(game.count, lineup.arenas))) > 1:
        raise ArenaError(
            f"the arenas have from {min(counts):,} to {max(counts):,} positions, so their fields "
            "of view make no one array. Ask for each kind of arena apart"
        )
    unit = checked_unit(game, "the target", target)
    seen = game.field_of_view(lineup, unit)
    absent = None
    for own, _, start, stop in lineup.by_arena():
        if (flags := game.absent(own, unit)) is not None:
            absent = np.zeros_like(seen) if absent is None else absent
            absent[start:stop] = flags
    if absent is not None:
        from arenalos._core.matrix.room import masked

        seen = masked(seen, absent)
    return seen if is_batch else seen[0]


def _checked(
    arena: Any, at: object, units: object, rules: object, max_range: object, elevation: object
) -> tuple[Game, Lineup, bool]:
    """Check the arguments, and give their game, their lineup, and whether they are a batch."""
    is_list = isinstance(arena, LISTS) and len(arena) > 0
    arenas = arena if is_list else (arena,)
    game = game_of(arenas[0])
    for n, other in enumerate(arenas):
        if type(other) is not type(arenas[0]) and game_of(other) is not game:
            raise ArenaError(
                "the arenas of one batch must be of one game, but arena 0 is played "
                f"{game.traits.where} and arena {n} {game_of(other).traits.where}"
            )
    places, present = game.read_units(at)
    shape = present.shape
    if is_list and shape[:-1] != (len(arenas),):
        raise ArenaError(
            f"with a list of {len(arenas)} arenas, at needs a row of units for each, "
            f"but its units have the shape {shape}"
        )
    is_batch = len(shape) == 2
    lineup = Lineup(
        arenas,
        None if rules is None else checked_rules(game, arenas[0], rules),
        places if is_batch else places[None],
        present if is_batch else present[None],
        *_checked_units(game, units, shape),
        _checked_elevation(elevation, shape),
        math.inf if max_range is None else checked_range(max_range),
    )
    return game, lineup, is_batch


def _checked_units(game: Game, given: Any, shape: tuple[int, ...]) -> tuple[list[Any], Indices]:
    """`Lineup.units` and `unit_of`, from one unit, one for each slot, or a row for each game."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if not isinstance(given, LISTS):
        return [checked_unit(game, "units", given)], np.zeros((1, 1), np.intp)
    if len(given) == shape[-1] and not (given and isinstance(given[0], LISTS)):
        return _numbered(game, [given])
    if (len(given),) != shape[:-1] or any(
        not isinstance(row, LISTS) or len(row) != shape[-1] for row in given
    ):
        raise ArenaError(
            f"units must be one for all, or one for each: the positions have the shape {shape}, "
            f"and units is {reprlib.repr(given)}"
        )
    return _numbered(game, given)


def _numbered(game: Game, rows: Sequence[Sequence[Any]]) -> tuple[list[Any], Indices]:
    """The distinct units in `rows`, and the number of each entry among them.

    Units are told apart by identity, since hashing one costs more than a shot.
    """
    distinct: list[Any] = []
    numbers: dict[int, int] = {}
    unit_of = []
    for unit in itertools.chain(*rows):
        if (number := numbers.setdefault(id(unit), len(distinct))) == len(distinct):
            distinct.append(checked_unit(game, "each of units", unit))
        unit_of.append(number)
    return distinct, np.array(unit_of, np.intp).reshape(len(rows) or 1, -1)


def _checked_groups(given: object, present: NDArray[np.bool_], is_batch: bool) -> Indices:
    """The groups as [game, unit], from one for each slot, or a row for each game."""
    groups, shape = plain_array(given, -1), present.shape if is_batch else present.shape[1:]
    if groups.dtype.kind not in "iu" and groups.size:
        raise ArenaError(f"groups must be whole numbers, not {reprlib.repr(given)}")
    if groups.shape not in (shape[-1:], shape):
        raise ArenaError(
            f"groups must have a number for each model: the positions have the shape {shape}, and "
            f"it has {groups.shape}"
        )
    most = max(shape[-1], _MOST_GROUPS)
    if (((groups < 0) | (groups >= most)) & present).any():
        raise ArenaError(f"groups must be from 0 to {most - 1:,}, not {reprlib.repr(given)}")
    return np.broadcast_to(np.where(groups < most, groups, 0).astype(np.intp), present.shape)


def _checked_elevation(given: object, shape: tuple[int, ...]) -> NDArray[Any] | None:
    """The elevations as [game, unit], from one for all, one for each slot, or a row a game."""
    if given is None:
        return None
    elevation = plain_array(given, 0)
    if elevation.dtype.kind not in "iuf" or not ((elevation >= 0) & (elevation < np.inf)).all():
        raise ArenaError(f"elevation must be numbers from 0 up, not {reprlib.repr(given)}")
    if elevation.shape not in ((), shape[-1:], shape):
        raise ArenaError(
            f"elevation must be one for all, or one for each: the positions have the shape "
            f"{shape}, and it has {elevation.shape}"
        )
    return np.broadcast_to(elevation, shape if len(shape) == 2 else (1, *shape))
