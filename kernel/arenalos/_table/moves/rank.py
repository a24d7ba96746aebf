"""Ranking moves on a table: to each position of its grid that a model can reach."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._core.query import checked_unit
from arenalos._core.rules.tables import Model, TableRules, inches
from arenalos._moves import sight
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import EVERY, Array
from arenalos._moves.kernel.score import rank
from arenalos._moves.ranker import GameQuery, Turn
from arenalos._moves.results import Found, Moves, Route
from arenalos._moves.sight import NO_THREATS
from arenalos._moves.values import Enemy, as_enemy, role
from arenalos._table.model import places
from arenalos._table.model.table import Table, misfit, solids_of
from arenalos._table.model.tolerances import LEVEL, SKIN
from arenalos._table.moves.routes import DEFAULT_MOVE, Reach, pathfinder
from arenalos._table.moves.standing import may_end


class Body(NamedTuple):
    """A model where it stands."""

    spot: tuple[float, ...]
    model: Model


def _inches(whose: str, move: Any, walk: Any, **others: tuple[Any, Any]) -> float | None:
    """A move, if one is given. `others` are the arguments for hexes, each with its default."""
    for name, (value, default) in others.items():
        if not isinstance(value, type(default) | np.integer) or value != default:
            fix = "a hull's facing is in its model" if name == "facing" else "give a move in inches"
            raise ArenaError(f"{whose}{name} is for hexes. On a table, {fix}")
    if move is not None and walk is not None:
        raise ArenaError(f"{whose}give move or walk, not both: on a table they mean the same")
    given = walk if move is None else move
    return None if given is None else inches(f"{whose}move", given)


def own_move(move: Any, walk: Any, facing: Any, jump: Any, tons: Any) -> float:
    """The mover's inches, from the numbers of a `Turn`."""
    given = _inches("", move, walk, facing=(facing, 1), jump=(jump, 0), tons=(tons, None))
    return DEFAULT_MOVE if given is None else given


class TableSearch:
    """One model's search. Place 0 is its start, and the others are the grid's `positions`."""

    def __init__(
        self, table: Table, mover: Body, move: float, foes: Sequence[Body], rules: TableRules
    ) -> None:
        self.arena, self._foes = table, foes
        self._friends: list[tuple[float, ...]] = []
        start, grid = np.array([mover.spot]), table.coordinates
        first, last = grid[:, 0].searchsorted(start[0, 0] + (move + SKIN) * np.array([-1, 1]))
        apart = np.linalg.norm(grid[first:last] - start, axis=1)
        self._goals = first + np.flatnonzero((apart > 0) & (apart <= move + SKIN))
        self._goals = self._goals[may_end(table, self._goals, mover.model, rules)]
        ways = pathfinder(table, mover.model, rules)
        near = [
            foe
            for foe in foes
            if math.dist(foe.spot[:2], mover.spot[:2]) < move + _extent(mover.model, foe.model)
        ]
        if near and not mover.model.flies:
            ways = ways.among(near)
        self._reach: Reach = ways.reach(start, grid[self._goals], limit=move)
        self._start = start
        self._home = next(iter(first + np.flatnonzero(apart == 0)), a.NONE)
        self._keep(np.flatnonzero(np.isfinite(self._reach.inches)))

    def keep_clear(self, model: Model, friends: Sequence[Body], rules: TableRules) -> None:
        """Give up the places at which `model` would overlap a friend, or engage an enemy."""
        self._friends = [friend.spot for friend in friends]
        taken = np.zeros(len(self._kept), np.bool_)
        for friend in friends:
            taken |= _overlaps(self.spots[1:], model, friend)
        for foe in self._foes:
            engaged = rules.engagement_range, rules.engagement_height
            taken |= _overlaps(self.spots[1:], model, foe, *engaged)
        self._keep(self._kept[~taken])

    def _keep(self, goals: Array) -> None:
        self._kept, self.reached = goals, self._goals[goals]
        self.spots = np.concatenate([self._start, self.arena.coordinates[self.reached]])
        self.costs = np.concatenate([[0.0], self._reach.inches[goals].round(6)])

    @property
    def start(self) -> str:
        return self.label(0)

    @property
    def enemies(self) -> tuple[str, ...]:
        return places.labels(self._foe_spots())

    @property
    def friends(self) -> tuple[str, ...]:
        return places.labels(np.array(self._friends).reshape(-1, 3))

    def label(self, place: int) -> str:
        return (
            self.arena.labels[self.reached[place - 1]] if place else places.labels(self._start)[0]
        )

    def positions(self, places: Array) -> Array:
        return np.concatenate([[self._home], self.reached])[places]

    def ranges(self, places: Array) -> Array:
        return np.linalg.norm(self.spots[places, None] - self._foe_spots(), axis=2)

    def route(self, place: int, facing: int, mode: int) -> Route:
        spots = self._reach.path(int(self._kept[place - 1])) if place else self._start
        return Route(places.labels(spots))

    def _foe_spots(self) -> Array:
        return np.array([foe.spot for foe in self._foes], np.float64).reshape(-1, 3)


def _supported(table: Table, spot: Array, model: Model) -> bool:
    """Whether the base at one spot touches the table or a top."""
    if spot[0, 2] <= LEVEL:
        return True
    cores, radius = places.footprints(spot, model)
    under = solids_of(table).tree.query(cores[0], predicate="dwithin", distance=radius)
    return bool((np.abs(solids_of(table).top[under] - spot[0, 2]) <= LEVEL).any())


def _overlaps(spots: Array, model: Model, other: Body, margin: float = 0, up: float = 0) -> Array:
    """Where `model` is within `margin` of `other`, and shares some height or is within `up`."""
    z = other.spot[2]
    found = (spots[:, 2] < z + other.model.height - LEVEL) & (
        spots[:, 2] + model.height > z + LEVEL
    )
    if up:  # between the bases, or a hull's nearest parts
        own, others = (each.height if each.hull else 0 for each in (model, other.model))
        found |= np.maximum(spots[:, 2] - z - others, z - spots[:, 2] - own) <= up + 1e-6
    found &= np.hypot(*(spots[:, :2] - other.spot[:2]).T) < _extent(model, other.model) + margin
    if found.any():
        mine, radius = places.footprints(spots[found], model, SKIN)
        theirs, reach = places.footprints(np.array([other.spot]), other.model, SKIN)
        found[found] = shapely.dwithin(mine, theirs[0], radius + reach + margin)
    return found


def _extent(*models: Model) -> float:
    """How far apart the centres of these models can be while they touch."""
    return sum(math.hypot(*model.hull or [model.base]) for model in models) / 2


def _bodies(query: GameQuery, given: Sequence[Enemy], enemies: int) -> list[Body]:
    """The mover, the enemies and the friends, each clear of the terrain and of the others."""
    table, bodies = query.arena, []
    for number, unit in enumerate(given):
        whose = role(number, enemies)
        with located(whose):
            spots = query.position("a position", unit.at).places
            model = checked_unit(query.game, "its unit", unit.unit)
        if places.collisions(solids_of(table), spots, model)[0] >= 0:
            raise ArenaError(misfit(table, whose, spots[0], model))
        if not (number or model.flies or _supported(table, spots, model)):
            raise ArenaError(
                f"{whose} at {places.labels(spots)[0]} stands on nothing: give the height of the "
                "floor, deck or top that it is on, or none for the ground"
            )
        bodies.append(Body(tuple(spots[0].tolist()), model))
    for (n, one), (m, other) in itertools.combinations(enumerate(bodies), 2):
        near = math.dist(one.spot[:2], other.spot[:2]) < _extent(one.model, other.model)
        if near and _overlaps(np.array([one.spot]), one.model, other)[0]:
            here, there = places.labels(np.array([one.spot, other.spot]))
            raise ArenaError(
                f"{role(n, enemies)} at {here} and {role(m, enemies)} at {there} overlap: "
                "two models cannot be in one place"
            )
    return bodies


def searched(query: GameQuery, turn: Turn) -> tuple[TableSearch, Body, list[tuple[Body, float]]]:
    """Where the mover can end. Also the mover, and each enemy with its move. All are checked."""
    table, rules, enemies = query.arena, query.rules, len(turn.enemies)
    move = own_move(turn.move, turn.walk, turn.facing, turn.jump, turn.tons)
    others = [as_enemy(given) for given in (*turn.enemies, *turn.friends)]
    mover, *bodies = _bodies(query, [Enemy(turn.at, query.attacker), *others], enemies)
    foes = bodies[:enemies]
    enemy_moves = [
        _inches(
            f"enemy {number}: ",
            enemy.move,
            enemy.walk,
            **{name: (getattr(enemy, name), None) for name in ("facing", "jump", "tons")},
        )
        for number, enemy in enumerate(others[: len(foes)], 1)
    ]
    search = TableSearch(table, mover, move, foes, rules)
    search.keep_clear(mover.model, bodies[len(foes) :], rules)
    inches = [move if own is None else own for own in enemy_moves]
    return search, mover, list(zip(foes, inches, strict=True))


def rank_on_table(query: GameQuery, turn: Turn) -> Moves:
    """`rank_moves`, once the arguments that every game has are checked."""
    search, mover, enemies = searched(query, turn)
    foes, count = [foe for foe, _ in enemies], len(search.spots)
    threats = np.zeros((count, 2), np.float32) if turn.anticipate else NO_THREATS
    for foe, enemy_move in enemies if turn.anticipate else ():
        spots = TableSearch(query.arena, foe, enemy_move, (), query.rules).spots
        back = sight.between(query, foe.model, mover.model)
        sight.add_threat(threats, sight.trace_observers(back, spots, search.spots), len(spots))

    moves = np.zeros((count, a.MOVE), np.int32)
    moves[:, a.PLACE], moves[1:, a.MODE] = np.arange(count), a.WALK
    answers = _shots(query, mover, search, foes)
    points = np.array([*search.spots, *(foe.spot for foe in foes)])
    firsts = np.array([[0, 0], [count, count]])
    row = np.array([[*[a.NONE] * a.OTHERS, *range(count, len(points))]])
    found = points, np.arange(count), moves, search.costs, firsts, row, answers
    order, scores, facts = rank(*found, threats, turn.weights, EVERY)
    return Moves(Found(search, moves, search.costs, answers, facts), order, scores)


def _shots(query: GameQuery, mover: Body, search: TableSearch, foes: Sequence[Body]) -> Array:
    """[way, enemy, place]. A start that is off the grid is not cached, and is traced each time."""
    answers = np.empty((2, len(foes), len(search.spots)), np.uint16)
    reached = search.positions(np.arange(len(search.spots)))
    first = int(reached[0] == a.NONE)
    for model in {foe.model for foe in foes}:
        slots = [slot for slot, foe in enumerate(foes) if foe.model == model]
        spots = [foes[slot].spot for slot in slots]
        answers[:, slots, first:] = sight.cached_shots(query, reached[first:], model, spots)
        if first:
            answers[:, slots, :1] = sight.trace_shots(query, [mover.spot], model, spots)
    return answers
