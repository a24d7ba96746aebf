"""From the arguments of `rank_moves` or `rank_batch` to states on a table, to be surveyed."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._core.arena import Question
from arenalos._core.moves import (
    NONE,
    Array,
    Enemy,
    Movement,
    Run,
    Scope,
    Survey,
    Turn,
    Turns,
    cuts,
    other_unit,
    role,
)
from arenalos._core.query import checked_unit
from arenalos._core.rules.tables import MAX_INCHES, Model, TableRules, inches
from arenalos._core.weapons import GUNNERY
from arenalos._table.game import TABLES
from arenalos._table.model.places import parse
from arenalos._table.model.points import on_table, read
from arenalos._table.model.table import Table
from arenalos._table.moves.routes import DEFAULT_MOVE
from arenalos._table.moves.survey import TableStates, stretches, survey

_Question = Question[Table, TableRules, Model]

_PLACES_A_JOB = 30_000  # before those out of reach are dropped


def _survey_one(turn: Turn, scope: Scope) -> Survey:
    """`Movement.survey`."""
    (table, rules, function, mover), enemies = turn[:4], len(turn.enemies)
    move = _own_move(**turn.numbers)
    _refuse_arms("", weapons=(turn.weapons, None))
    points, models, moves = [], [], []
    for number, unit in enumerate((Enemy(turn.at, mover), *turn.enemies, *turn.friends)):
        at, model, known = other_unit(unit)
        with located(role(number, enemies)):
            points.append(TABLES.positions(table, "a position", (at,)).places[0])
            models.append(checked_unit(TABLES, "its unit", model))
        own = _enemy_move(known, f"enemy {number}: ") if known and 0 < number <= enemies else None
        moves.append(move if own is None else own)
    arrays = np.array([points], np.float64), np.array([moves], np.float64)
    return survey(TableStates(table, rules, tuple(models), enemies, *arrays, None, function), scope)


def _plan_surveys(runs: Sequence[Run], turns: Turns, scope: Scope) -> list[Callable[[], Survey]]:
    """`Movement.plan_surveys`."""
    enemies, moves = len(turns.enemy_units), _moves(turns)
    known = {f"enemy_{name}": (each, None) for name, each in turns.known.items()}
    theirs = next((each for each in turns.enemy_weapons if each is not None), None)
    _refuse_arms("", weapons=(turns.weapons, None), enemy_weapons=(theirs, None), **known)
    given = {"at": turns.at[:, None], "enemies": turns.enemies, "friends": turns.friends}
    jobs: list[Callable[[], Survey]] = []
    for query, run in runs:
        table, rules, mover = _setting(query)
        models = mover, *turns.enemy_units, *turns.friend_units
        points = np.hstack([_as_points(table, what, each[run]) for what, each in given.items()])
        paces = moves[run, None].repeat(1 + enemies, axis=1)
        room = 1 + np.diff(stretches(table, points[:, 0], moves[run]))[:, 0]
        for first, last in itertools.pairwise([*cuts(room, _PLACES_A_JOB), len(room)]):
            own = points[first:last], paces[first:last], run.start + first
            states = TableStates(table, rules, models, enemies, *own, query.function)
            jobs.append(functools.partial(survey, states, scope))
    return jobs


def _setting(query: _Question) -> tuple[Table, TableRules, Model]:
    """The table, the rules and the moving model of a query on a table."""
    return query.arena, query.rules, query.attacker


def _given_move(whose: str, move: Any, walk: Any, **others: tuple[Any, Any]) -> float | None:
    """A move, if one is given. `others` are the arguments for hexes, each with its default."""
    for name, (value, default) in others.items():
        if not isinstance(value, type(default) | np.integer) or value != default:
            fix = "a hull's facing is in its model" if name == "facing" else "give a move in inches"
            raise ArenaError(f"{whose}{name} is for hexes. On a table, {fix}")
    if move is not None and walk is not None:
        raise ArenaError(f"{whose}give move or walk, not both: on a table they mean the same")
    given = walk if move is None else move
    return None if given is None else inches(f"{whose}move", given)


def _refuse_arms(whose: str, **given: tuple[Any, Any]) -> None:
    """Raise if any of these arguments about fire on hexes, each with its default, is changed."""
    for name, (value, default) in given.items():
        if not isinstance(value, type(default) | np.integer) or value != default:
            raise ArenaError(f"{whose}{name} is for hexes: a table has no rules for damage")


def _own_move(move: Any, walk: Any, facing: Any, jump: Any, tons: Any, gunnery: Any) -> float:
    """The mover's inches, from the numbers of a `Turn`."""
    _refuse_arms("", gunnery=(gunnery, GUNNERY))
    given = _given_move("", move, walk, facing=(facing, 1), jump=(jump, 0), tons=(tons, None))
    return DEFAULT_MOVE if given is None else given


def _enemy_move(enemy: Enemy, whose: str) -> float | None:
    """An enemy's inches, if it gives them."""
    for_hexes = {name: (getattr(enemy, name), None) for name in ("facing", "jump", "tons")}
    arms = "weapons", "gunnery", "attacker_modifier", "target_modifier", "prone"
    _refuse_arms(whose, **{name: (getattr(enemy, name), getattr(Enemy, name)) for name in arms})
    move = _given_move(whose, enemy.move, enemy.walk, **for_hexes)
    return 0.0 if flag(f"{whose}moved", enemy.moved) else move


def _moves(turns: Turns) -> Array:
    """Each state's move in inches. Numbers that all the states share are checked once."""
    given = turns.numbers.items()
    varies = any(each is not None and any(each.strides) for _, each in given)
    moves = np.empty(len(turns.at))
    for state in range(len(moves))[: None if varies else 1]:
        own = {name: None if each is None else each.item(state) for name, each in given}
        with located(f"state {state}"):
            moves[state if varies else slice(None)] = _own_move(**own)
    return moves


def _read_points(what: str, given: Any, axes: int) -> Array | None:
    """`Movement.read_points`, with NaN for no unit."""
    try:
        found, present = read(what, given, axes)
    except ArenaError:  # the shape is wrong for labels and indices too, and their check says so
        return None
    if found.ndim == axes:
        if not any(isinstance(at, list) for at in found.flat):
            return None
        items, found = found[present], np.zeros((*found.shape, 3))
        with located(what):
            spots = [parse(at, (MAX_INCHES, MAX_INCHES)) for at in items]
        found[present] = np.reshape(spots, (-1, 3))
    if axes == 1 and not present.all():
        raise ArenaError(
            f"{what} must hold a position for each state, but {present.argmin()} has none"
        )
    found[~present] = np.nan
    return found


def _as_points(table: Table, what: str, given: Array) -> Array:
    """Indices or points as checked points, with NaN for no unit."""
    present: Any = given != NONE if given.dtype.kind == "i" else ~np.isnan(given).all(axis=-1)
    with located(what):
        points = on_table(table, what, given, present).round(6)
    points[~present] = np.nan
    return points


TABLE_MOVEMENT = Movement(
    on_hexes=False,
    survey=_survey_one,
    plan_surveys=_plan_surveys,
    points=lambda table: table.coordinates.copy(),
    numbering=lambda table, model: (table.index, len(table.coordinates)),
    read_points=_read_points,
)
