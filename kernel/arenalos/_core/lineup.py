"""The units of one game or of many, with every argument checked once."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import plain
from arenalos._core.generics import ArenaT, RulesT, UnitT
from arenalos._core.positions import Indices

LISTS = list, tuple  # `list | tuple` would be built again for each call


class Lineup(NamedTuple, Generic[ArenaT, RulesT, UnitT]):
    """Who stands where. Every array is indexed [game, unit], even for one game."""

    arenas: Sequence[ArenaT]  # one for all the games, or one for each
    rules: RulesT | None  # None for each arena's own
    at: NDArray[Any]  # as `Game.read_units` gave it, and not yet checked against an arena
    present: NDArray[np.bool_]  # whether each slot has a unit
    units: Sequence[UnitT]  # the distinct ones
    unit_of: Indices  # into `units`. An axis of length 1 stands for all
    elevation: NDArray[Any] | None  # finite, and at least 0
    max_range: float  # infinite for no limit
    groups: Indices | None = None  # each model's unit, from 0. An empty slot's means nothing

    def by_arena(self) -> list[tuple[ArenaT, RulesT, int, int]]:
        """(arena, rules, start, stop) for each run of consecutive games on one arena."""
        arenas: Any = self.arenas
        if len(arenas) == 1:
            return [(arenas[0], self.rules or arenas[0].rules, 0, len(self.at))]
        starts = [n for n in range(len(arenas)) if not n or arenas[n] is not arenas[n - 1]]
        runs = itertools.pairwise([*starts, len(self.at)])
        return [(arenas[n], self.rules or arenas[n].rules, n, stop) for n, stop in runs]


def unmasked(given: Any, fill: int | None) -> Any:
    """`given` as nested lists, with `fill` in place of each masked entry at any depth.

    NumPy drops the masks of arrays that it finds inside a list.
    """
    if isinstance(given, LISTS):
        if set(map(type, given)) == {int}:
            return given
        return [unmasked(item, fill) for item in given]
    if not isinstance(given, np.ndarray):
        return given
    return fill if given is np.ma.masked else plain(given, fill).tolist()


def plain_array(given: Any, fill: int) -> NDArray[Any]:
    """`given` as an ordinary array, with `fill` in place of each masked entry, even in a list."""
    return plain(unmasked(given, fill) if isinstance(given, LISTS) else given, fill)
