"""The survey of some checked states on one hex arena: search, then sight."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arenalos._core.function import FunctionSight
from arenalos._core.moves import (
    MOVES,
    NO_EXPOSURE,
    NO_VIEW,
    NONE,
    PLACE,
    PLACES,
    Array,
    Scope,
    Survey,
    View,
    illegal_state,
)
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.view import points_of
from arenalos._hex.moves.longer import longer_moves
from arenalos._hex.moves.matrices import Pairing
from arenalos._hex.moves.paths import HexSearch, Paths
from arenalos._hex.moves.sight import exposure_to, fill_answers
from arenalos._hex.moves.units import cannot_start

_PRONE_MECH = Unit(height=1)  # as sight knows it


class HexStates(NamedTuple):
    """Some checked states on one arena.

    A unit that starts prone, may go prone or wants longer paths needs more than one search, and
    must then be the only state.
    """

    arena: HexArena
    rules: Rules
    unit: Unit
    threads: int
    movers: Array  # int64 [state, START...]
    others: Array  # int64 [other unit, UNIT_KIND...]
    enemies: tuple[Unit, ...]
    paces: Mapping[int, Mapping[int, int]]  # by an enemy's slot, the known columns of its own row
    prone: bool
    first: int | None  # the first state's number in its batch, if any
    function: FunctionSight | None = None  # as in a `Query`


class _Found(NamedTuple):
    """What one search found."""

    places: Array  # int64 [place]: numbers, as in `units.py`
    moves: Array
    costs: Array
    firsts: Array
    paths: Paths


def survey(states: HexStates, table: MoveTable, scope: Scope) -> Survey:
    """Every move of each state, on a network that covers them, and the view from each place."""
    searches = list(_searches(states, table, scope))
    places, moves, costs, firsts, _ = searches[0] if len(searches) == 1 else _joined(searches)
    movers, enemies = states.movers, len(states.enemies)
    starts = firsts[:, MOVES].tolist()
    if len(set(starts)) < len(starts):  # some state has no move
        state = int(np.diff(starts).argmin())
        start = movers.item(state, net.START)
        error = cannot_start(states.arena, start, states.unit, states.rules)
        raise illegal_state(str(error), states.first, state)
    ground, kind = (table.positions, table.depths), table.about.item(net.UNIT_KIND)
    positions, points, theirs = points_of(ground, kind, places, movers, states.others, enemies)
    view = NO_VIEW
    if scope.sees:
        answers = _side_by_side([_answers(states, found) for found in searches])
        exposure = NO_EXPOSURE
        if scope.anticipate:
            exposure = _side_by_side([_exposure(states, found) for found in searches])
        view = View(points, theirs, answers, exposure)
    paths = [(len(found.places), found.paths) for found in searches]
    search = HexSearch(states.arena, movers, enemies, places, paths)
    return Survey(firsts, positions, moves, costs, view, search)


def _searches(states: HexStates, table: MoveTable, scope: Scope) -> Iterator[_Found]:
    """One search for each stance that the unit may take, and one for its longer paths."""
    movers, usual = states.movers, net.RISES if states.prone else net.UPRIGHT
    for stance in [usual] + [net.LIES] * states.prone + [usual | net.DROPS] * scope.go_prone:
        places, moves, costs, firsts, work = explore(
            tuple(table), movers, states.others, len(states.enemies), stance
        )
        paths = Paths(table, work, stance)
        yield _Found(places, moves, costs, firsts, paths)
        if scope.longer_paths and stance == usual and len(moves):
            places, moves, costs, paths = longer_moves(paths, movers, places, moves)
            yield _Found(places, moves, costs, _one_state(places, moves), paths)


def _one_state(places: Array, moves: Array) -> Array:
    """`Survey.firsts`, if these are all of one state."""
    return np.array([[0, 0], [len(places), len(moves)]], np.int64)


def _joined(searches: Sequence[_Found]) -> _Found:
    """The searches of one state as one, with their places numbered on from each other."""
    places, moves, costs = (np.concatenate([found[n] for found in searches]) for n in range(3))
    before = np.cumsum([0, *(len(found.places) for found in searches[:-1])])
    moves[:, PLACE] += before.repeat([len(found.moves) for found in searches])
    return _Found(places, moves, costs, _one_state(places, moves), searches[0].paths)


def _side_by_side(parts: Sequence[Array]) -> Array:
    """Arrays whose last axis is of places, as one."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)


@functools.lru_cache(256)
def alike(enemies: tuple[Unit, ...]) -> list[tuple[Unit, Array]]:
    """Each distinct unit among the enemies, and the slots that hold it."""
    return [
        (unit, np.flatnonzero([unit == each for each in enemies]))
        for unit in dict.fromkeys(enemies)
    ]


def _pairings(states: HexStates, found: _Found) -> list[tuple[Pairing, Array]]:
    """The unit, as it ends this search, against each kind of enemy, and the slots of that kind."""
    unit = _PRONE_MECH if found.paths.stance & (net.DROPS | net.LIES) else states.unit
    return [
        (Pairing(states.arena, states.rules, unit, enemy, states.threads, states.function), slots)
        for enemy, slots in (alike(states.enemies) if len(found.places) else ())
    ]


def _answers(states: HexStates, found: _Found) -> Array:
    """`View.answers` for one search."""
    answers = np.zeros((2, len(states.enemies), len(found.places)), np.uint16)
    for pairing, slots in _pairings(states, found):
        fill_answers(pairing, found.places, found.firsts, states.movers, slots, answers)
    return answers


def _exposure(states: HexStates, found: _Found) -> Array:
    """`View.exposure` for one search. Unless its pace is known, an enemy moves like the unit."""
    count, movers = len(states.enemies), states.movers
    rows = movers[:, None, : net.OTHERS].repeat(count, axis=1)
    rows[..., net.START], rows[..., net.FACING] = movers[:, net.OTHERS :][:, :count], NONE
    for slot, pace in states.paces.items():
        rows[:, slot, list(pace)] = list(pace.values())
    exposure, firsts = np.zeros((count, len(found.places))), found.firsts[:, PLACES].tolist()
    for pairing, slots in _pairings(states, found):
        for state, enemies in enumerate(rows):
            present, own = (
                slots[enemies[slots, net.START] != NONE],
                slice(*firsts[state : state + 2]),
            )
            if len(present):
                exposure[present, own] = exposure_to(pairing, enemies[present], found.places[own])
    return exposure
