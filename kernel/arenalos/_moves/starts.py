"""Where the units of a game start.

Each side takes a *zone*: one of the arena's `starts`, an edge of the map, or the positions that it
was given. The two games of a pair have the same two zones, exchanged.
"""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._core.moves import NONE, Array
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arcs import bearing
from arenalos._hex.moves.kernel.ways import REGION
from arenalos._hex.moves.network import network
from arenalos._hex.moves.sight import empty_stops
from arenalos._hex.moves.units import cannot_start, numbers_of, position_label
from arenalos._hex.moves.ways import whole_ways


class Entrant(NamedTuple):
    """What decides where a unit may start. `rank` is its place in its side, from 0."""

    unit: Unit
    tons: int
    side: int
    rank: int


class _Choice(NamedTuple):
    """Where one unit may start in a zone: the die picks among the first `width` numbers, and the
    unit takes the first from there on that is free."""

    numbers: list[int]
    width: int


class Starts:
    """The zones of two forces on an arena.

    Args:
        given: None, or for each side a list with a position for each of its units.
    """

    def __init__(
        self, arena: HexArena, rules: Rules, entrants: Sequence[Entrant], given: Any
    ) -> None:
        self._entrants, self._positions = entrants, layout_of(arena).positions
        self._are_given = given is not None
        footings = {key: _footing(arena, rules, *key) for key in {e[:2] for e in entrants}}
        usable = [footings[entrant[:2]] for entrant in entrants]
        for entrant, each in zip(entrants, usable, strict=True):
            if len(each) < len(entrants):
                raise ArenaError(
                    f"{arena.name} has too little open ground to start {len(entrants)} units on: "
                    f"{len(each)} positions for one of the kind {entrant.unit.kind!r}"
                )
        own = [arena.index(label) for label in arena.describe()["starts"]]
        anchors = [[at] for at in own] if given is None else _given(arena, rules, entrants, given)
        if len(anchors) < 2:
            self._zones = [[self._on_edge(each, sign) for each in usable] for sign in (1, -1)]
            return
        self._zones = [
            [
                self._near(
                    each, zone[entrant.rank % len(zone)], self._are_given and entrant.side == n
                )
                for entrant, each in zip(entrants, usable, strict=True)
            ]
            for n, zone in enumerate(anchors)
        ]

    def of_games(self, dice: Iterable[np.random.Generator], exchanged: Iterable[bool]) -> Array:
        """int64 [game, unit, its number or its facing from 0], given the dice of each one's pair.

        Each unit faces the middle of the other side.
        """
        at = np.array(list(map(self._numbers, dice, exchanged)), np.int64)
        column, row = np.moveaxis(self._positions[at % len(self._positions), :2], 2, 0)
        points = np.array([column, 2 * row + column % 2])
        sides = np.array([entrant.side for entrant in self._entrants])
        middles = np.stack([points[..., sides == side].mean(axis=2) for side in (1, 0)], axis=2)
        return np.stack([at, (bearing(*(middles[..., sides] - points)) + 30) // 60 % 6], axis=2)

    def _numbers(self, dice: np.random.Generator, exchanged: bool) -> list[int]:
        """Where each unit starts in one game. Those in the pair's first zone choose first."""
        zones = [0, 1] if self._are_given else dice.permutation(len(self._zones))[:2].tolist()
        draws, entrants = dice.random((2, len(self._entrants))).tolist(), self._entrants
        at = [NONE] * len(entrants)
        for n in sorted(range(len(entrants)), key=lambda n: entrants[n].side != exchanged):
            which = entrants[n].side ^ exchanged
            numbers, width = self._zones[zones[which]][n]
            first = int(draws[which][entrants[n].rank] * width)
            at[n] = next(each for each in numbers[first:] + numbers[:first] if each not in at)
        return at

    def _near(self, usable: Array, anchor: int, exactly: bool) -> _Choice:
        """The positions nearest to one. A unit that was given it takes it `exactly`."""
        column, row, _, level = self._positions[anchor % len(self._positions)].tolist()
        places = self._positions[usable]
        apart = grid.distance(column, row, places[:, 0], places[:, 1]) + abs(places[:, 3] - level)
        nearest = usable[np.lexsort([usable != anchor, apart])[: len(self._entrants)]].tolist()
        return _Choice([anchor] * exactly + nearest, 1)

    def _on_edge(self, usable: Array, sign: int) -> _Choice:
        """The positions nearest to the north edge, or with a `sign` of -1 to the south one."""
        depths = sign * self._positions[usable, 1]
        width = int(np.count_nonzero(depths <= depths.min() + 1))
        nearest = depths.argsort(kind="stable")[: width + len(self._entrants)]
        return _Choice(usable[nearest].tolist(), width)


def _footing(arena: HexArena, rules: Rules, unit: Unit, tons: int) -> Array:
    """The positions at which a unit may be put: the safe ones of the largest region it can walk."""
    table = network(arena, unit, rules)
    at, flags, bears = table.nodes[:, [net.POSITION, net.FLAGS, net.BEARS]].T
    usable = (at >= 0) & (at < len(table.positions)) & (flags & net.CAN_BE > 0)
    usable &= ~np.isin(at, np.flatnonzero(empty_stops(arena)))
    if unit.kind != "vtol":
        regions = whole_ways(arena, unit, rules, tons, True).nodes[:-1, REGION]
        usable &= (regions == np.bincount(regions[usable], minlength=1).argmax()) & (bears >= tons)
    safe = usable & (flags & net.HAZARD == 0) & ~np.isin(at, np.flatnonzero(table.burning))
    return np.sort(at[safe if 2 * safe.sum() >= usable.sum() else usable]).astype(np.int64)


def _given(
    arena: HexArena, rules: Rules, entrants: Sequence[Entrant], given: Any
) -> list[list[int]]:
    """The checked numbers of each side's units."""
    sides = [[entrant for entrant in entrants if entrant.side == side] for side in (0, 1)]
    lists: Any = list | tuple | np.ndarray
    rows = list(given) if isinstance(given, lists) and np.iterable(given) else []
    sizes = [len(list(row)) if isinstance(row, lists) and np.iterable(row) else 0 for row in rows]
    if sizes != list(map(len, sides)):
        raise ArenaError(
            f"starts must be two lists with a position for each unit, {len(sides[0])} and "
            f"{len(sides[1])}, not {reprlib.repr(given)}"
        )
    found: list[list[int]] = [[], []]
    for entrant in entrants:
        unit, own = entrant.unit, rows[entrant.side][entrant.rank]
        with located(f"the start of unit {entrant.rank + 1} of side {entrant.side + 1}"):
            (at,) = numbers_of(arena, [own], [unit], 0)
            nodes, stops = network(arena, unit, rules).nodes, empty_stops(arena)
            if not (nodes[nodes[:, net.POSITION] == at, net.FLAGS] & net.CAN_BE).any():
                raise cannot_start(arena, at, unit, rules)
            if at < len(stops) and stops[at]:
                raise ArenaError(f"the lift's car is not at {position_label(arena, at)}")
            if at in found[0] + found[1]:
                raise ArenaError(f"another unit starts at {position_label(arena, at)}")
        found[entrant.side].append(at)
    return found
