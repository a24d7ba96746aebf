"""The units of one game or of many, with every argument checked once."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import plain
from arenalos._base.errors import ArenaError
from arenalos._core.query import checked_unit

if TYPE_CHECKING:
    from arenalos._core.arena import Game
    from arenalos._core.positions import Indices


class Lineup(NamedTuple):
    """Who stands where. Every array is indexed [game, unit], even for one game."""

    arenas: Sequence[Any]  # one for all the games, or one for each
    rules: Any  # None for each arena's own
    at: NDArray[Any]  # as `Game.read_units` gave it, and not yet checked against an arena
    present: NDArray[np.bool_]
    units: Sequence[Any]  # the distinct ones
    unit_of: Indices  # into `units`. An axis of length 1 stands for all
    elevation: NDArray[Any] | None  # finite, and at least 0
    max_range: float  # infinite for no limit

    def by_arena(self) -> Iterator[tuple[Any, Any, int, int]]:
        """Each run of games that share an arena: it, its rules, the first game and the end."""
        arenas, start = self.arenas, 0
        for end, arena in enumerate(arenas, 1):
            if end == len(arenas) or arenas[end] is not arena:
                stop = len(self.at) if end == len(arenas) else end
                yield arena, self.rules or arena.rules, start, stop
                start = end


def checked_units(game: Game, given: Any, shape: tuple[int, ...]) -> tuple[list[Any], Indices]:
    """`Lineup.units` and `unit_of`, from one unit, one for each slot, or a row for each game."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if not isinstance(given, list | tuple):
        return [checked_unit(game, "units", given)], np.zeros((1, 1), np.intp)
    if len(given) == shape[-1] and not (given and isinstance(given[0], list | tuple)):
        return _numbered(game, [given])
    if (len(given),) != shape[:-1] or any(
        not isinstance(row, list | tuple) or len(row) != shape[-1] for row in given
    ):
        raise ArenaError(
            f"units must be one for all, or one for each: the positions have the shape {shape}, "
            f"and units is {reprlib.repr(given)}"
        )
    return _numbered(game, given)


def _numbered(game: Game, rows: Sequence[Sequence[Any]]) -> tuple[list[Any], Indices]:
    """Units are told apart by identity, since hashing one costs more than a shot."""
    distinct = {id(unit): unit for row in rows for unit in row}
    numbers = {key: n for n, key in enumerate(distinct)}
    unit_of = np.array([[numbers[id(unit)] for unit in row] for row in rows], np.intp, ndmin=2)
    return [checked_unit(game, "each of units", unit) for unit in distinct.values()], unit_of


def unmasked(given: Any, fill: int | None) -> Any:
    """Lists, with `fill` for each masked entry at any depth: NumPy would drop the mask."""
    if isinstance(given, list | tuple):
        if set(map(type, given)) == {int}:
            return given
        return [unmasked(item, fill) for item in given]
    if not isinstance(given, np.ndarray):
        return given
    return fill if given is np.ma.masked else plain(given, fill).tolist()


def plain_array(given: Any, fill: int) -> NDArray[Any]:
    """`plain`, also for lists that hold masked entries."""
    return plain(unmasked(given, fill) if isinstance(given, list | tuple) else given, fill)


def checked_elevation(given: object, shape: tuple[int, ...]) -> NDArray[Any] | None:
    """One number for all, for each slot or for each unit of each game, as [game, unit]."""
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
