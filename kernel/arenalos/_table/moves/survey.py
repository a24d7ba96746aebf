"""The survey of some states on one table: each position of its grid that the mover can reach."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arenalos._base.derived import derived
from arenalos._core.function import FunctionSight
from arenalos._core.moves import (
    MODE,
    MOVE,
    NO_EXPOSURE,
    NO_VIEW,
    NONE,
    PLACE,
    STAND,
    WALK,
    Array,
    Route,
    Scope,
    Survey,
    View,
    illegal_state,
    role,
)
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model.places import labels
from arenalos._table.model.table import Table, misfit
from arenalos._table.model.tolerances import SKIN
from arenalos._table.moves.kernel.reach import BEFORE, IN_A_SOLID, IN_MID_AIR, LEGAL, destinations
from arenalos._table.moves.paths import table_paths
from arenalos._table.moves.routes import Field, pathfinder
from arenalos._table.moves.standing import may_end
from arenalos._table.sight.kernel.records import NO_MODEL, Setting
from arenalos._table.sight.layout import setting
from arenalos._table.sight.shots import across, observers


class TableStates(NamedTuple):
    """Some states on one table. Their units are the mover, its enemies and then its friends."""

    table: Table
    rules: TableRules
    models: tuple[Model, ...]  # one for each unit
    enemies: int
    points: Array  # float64 [state, unit, 3], with NaN for no unit
    inches: Array  # float64 [state, unit]: the moves of the mover and of its enemies
    first: int | None  # the first state's number in its batch, if any
    function: FunctionSight | None = None  # as in a `Query`


class _Reached(NamedTuple):
    """Where one unit of each state can end, as `destinations` gives it."""

    counts: Array  # [state]
    positions: Array  # [place]
    points: Array  # [place, 3]
    costs: Array  # [place]
    last_turns: Array  # [place]
    turns: Array  # of the last state


class TableSearch(NamedTuple):
    """The `Search` of one state, whose `units` are points. Place 0 is the mover's start."""

    arena: Table
    units: Array
    enemy_count: int
    reached: _Reached

    @property
    def start(self) -> str:
        return self.label(0)

    @property
    def enemies(self) -> tuple[str, ...]:
        return labels(self.units[1 : 1 + self.enemy_count])

    @property
    def friends(self) -> tuple[str, ...]:
        return labels(self.units[1 + self.enemy_count :])

    def label(self, place: int) -> str:
        if not place:
            return labels(self.units[:1])[0]
        return self.arena.labels[int(self.reached.positions[place])]

    def ranges(self, places: Array) -> Array:
        offsets = self.reached.points[places, None] - self.units[1 : 1 + self.enemy_count]
        return np.asarray(np.linalg.norm(offsets, axis=2))

    def route(self, place: int, facing: int, mode: int) -> Route:
        reached = self.reached
        trail, turn = [reached.points[place]], reached.last_turns.item(place)
        while turn != NONE:
            trail.append(reached.turns[turn, :BEFORE])
            turn = int(reached.turns[turn, BEFORE])
        return Route(labels(np.array(trail[::-1])))


def survey(states: TableStates, scope: Scope) -> Survey:
    """Every move of each state, and the view from each place. Raises if a state is illegal."""
    placed = setting(states.table, states.rules, states.models)
    kinds = np.where(np.isnan(states.points[..., 0]), NO_MODEL, np.arange(len(states.models)))
    reached = _reach(states, placed, kinds, unit=0)
    count, firsts = len(reached.costs), np.zeros((len(kinds) + 1, 2), np.int64)
    firsts[1:] = reached.counts.cumsum()[:, None]  # a place has one move
    moves = np.zeros((count, MOVE), np.int32)
    moves[:, PLACE], moves[:, MODE] = np.arange(count), WALK
    moves[firsts[:-1, 0], MODE] = STAND
    view = NO_VIEW
    if scope.sees:
        enemies = states.points[:, 1 : 1 + states.enemies]
        if states.function is None:
            others, block = (states.points[:, 1:], kinds[:, 1:]), states.rules.models_block
            cells = across(
                placed, reached.points, reached.counts, others, states.enemies, block=block
            )
            answers = cells.astype(np.uint16)
        else:
            answers = _function_answers(states, states.function, reached)
        exposure = _exposure(states, placed, kinds, reached) if scope.anticipate else NO_EXPOSURE
        walker = states.table, states.models[0], states.rules
        paths = table_paths(*walker, reached.points, reached.counts, enemies)
        view = View(reached.points, enemies.copy(), answers, exposure, paths, states.enemies)
    search = TableSearch(states.table, states.points[-1], states.enemies, reached)
    return Survey(firsts, reached.positions, moves, reached.costs, view, search)


def stretches(table: Table, starts: Array, inches: Array) -> Array:
    """[state, first or stop]: the positions that are no further east or west than a move."""
    reach = (inches[:, None] + SKIN) * np.array([-1, 1])
    return table.coordinates[:, 0].searchsorted(starts[:, :1] + reach)


@derived()
def _ground(table: Table, model: Model, rules: TableRules) -> tuple[Field, Array]:
    """What a model walks among, and on which of the grid's positions it may end."""
    everywhere = np.arange(len(table.coordinates))
    return pathfinder(table, model, rules).field(), may_end(table, everywhere, model, rules)


def _reach(states: TableStates, placed: Setting, kinds: Array, unit: int) -> _Reached:
    """Where the mover (unit 0) can end among the others, or where an enemy could if alone."""
    table, rules, model = states.table, states.rules, states.models[unit]
    units, enemies = (slice(unit, unit + 1), 0) if unit else (slice(None), states.enemies)
    points, inches = states.points[:, units].copy(), states.inches[:, unit].copy()
    field, ends = _ground(table, model, rules)
    bases = pathfinder(table, model, rules).bases(states.models[unit : unit + 1 + enemies])
    ground = table.coordinates, ends, (rules.engagement_range, rules.engagement_height), bases
    near = stretches(table, points[:, 0], inches)
    room = len(near) + int((near[:, 1] - near[:, 0]).sum())
    counts, costs = np.empty(len(near), np.int64), np.empty(room)
    positions, last_turns = np.empty((2, room), np.int64)
    given = points, kinds[:, units].copy(), enemies, inches, near, model.flies, unit == 0
    turns, state, fault = destinations(
        placed.layout, field, ground, given, (counts, positions, costs, last_turns)
    )
    if fault[0] != LEGAL:
        raise illegal_state(_in_words(states, state, *fault), states.first, state)
    total, present = counts.sum(), counts > 0
    positions, ends = positions[:total], np.empty((total, 3))
    ends[positions != NONE] = table.coordinates[positions[positions != NONE]]
    ends[(counts.cumsum() - counts)[present]] = points[present, 0]
    return _Reached(counts, positions, ends, costs[:total].round(6), last_turns, turns)


def _exposure(states: TableStates, placed: Setting, kinds: Array, mine: _Reached) -> Array:
    """`View.exposure`, given where the movers can end."""
    exposure = np.empty((states.enemies, len(mine.points)))
    standing = (states.points[:, 1:], kinds[:, 1:]) if states.rules.models_block else None
    for unit in range(1, 1 + states.enemies):
        theirs = _reach(states, placed, kinds, unit)
        if states.function is None:
            ends = (mine.points, mine.counts), unit, (theirs.points, theirs.counts)
            seeing = observers(placed, *ends, standing)
        else:
            seeing = _function_observers(states, states.function, mine, unit, theirs)
        exposure[unit - 1] = seeing / theirs.counts.clip(1).repeat(mine.counts)
    return exposure


def _on_grid(states: TableStates, function: FunctionSight, points: Array) -> Array:
    """The position at each point, or NONE for no unit. A function knows no other places."""
    found, present = np.full(len(points), NONE), ~np.isnan(points[:, 0])
    found[present] = function.indices(states.table, labels(points[present]))
    return found


def _function_answers(states: TableStates, function: FunctionSight, mine: _Reached) -> Array:
    """`View.answers` under a user's function."""
    here = _on_grid(states, function, mine.points)
    answers = np.zeros((2, states.enemies, len(here)), np.uint16)
    for unit in range(1, 1 + states.enemies):
        there = _on_grid(states, function, states.points[:, unit]).repeat(mine.counts)
        models = states.models[0], states.models[unit]
        answers[:, unit - 1] = function.both_ways(states.table, *models, here, there)
    return answers


def _function_observers(
    states: TableStates, function: FunctionSight, mine: _Reached, unit: int, theirs: _Reached
) -> Array:
    """For each of the mover's places, how many of an enemy's see it under a user's function."""
    cells = function.whole(states.table, states.models[unit], states.models[0]).cells
    rows, columns = (
        np.split(_on_grid(states, function, each.points), each.counts.cumsum()[:-1])
        for each in (theirs, mine)
    )
    blocks = (cells[np.ix_(*state)] for state in zip(rows, columns, strict=True))
    return np.concatenate([np.count_nonzero(block, axis=0) for block in blocks])


def _in_words(states: TableStates, state: int, fault: int, unit: int, other: int) -> str:
    """Why a state is illegal. Units are numbered among those that the state has."""
    points = states.points[state]
    present = np.cumsum(~np.isnan(points[:, 0])) - 1
    who, whom = (role(present[n], present[states.enemies]) for n in (unit, other))
    here, there = labels(points[[unit, other]])
    if fault == IN_A_SOLID:
        return misfit(states.table, who, points[unit], states.models[unit])
    if fault == IN_MID_AIR:
        return (
            f"{who} at {here} stands on nothing: give the height of the floor, deck or top that "
            "it is on, or none for the ground"
        )
    return f"{who} at {here} and {whom} at {there} overlap: two models cannot be in one place"
