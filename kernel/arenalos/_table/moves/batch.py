"""Ranking many states on a table, a block at a time in jitted code.

Only an illegal state is left to `TableSearch`, which has the words for it.
"""

from typing import Any, NamedTuple

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._base.threads import run_blocks
from arenalos._base.toml import located
from arenalos._core.rules.tables import MAX_INCHES, Model
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import Array
from arenalos._moves.kernel.score import features_of, rank
from arenalos._moves.ranker import GameQuery, Turn, Turns
from arenalos._moves.sight import NO_THREATS, add_threat
from arenalos._moves.values import Enemy
from arenalos._table.model.places import parse
from arenalos._table.model.points import on_table, read
from arenalos._table.model.table import Table
from arenalos._table.model.tolerances import SKIN
from arenalos._table.moves.kernel.reach import destinations
from arenalos._table.moves.rank import own_move, searched
from arenalos._table.moves.routes import pathfinder
from arenalos._table.moves.standing import may_end
from arenalos._table.sight.kernel.records import NO_MODEL, Setting
from arenalos._table.sight.layout import setting
from arenalos._table.sight.shots import across, observers

Block = tuple[Array, ...]

_PLACES_A_BLOCK = 30_000  # before those out of reach are dropped


class _States(NamedTuple):
    """[state, unit] of the mover, its enemies and its friends, and each state's move."""

    points: Array
    kinds: Array  # indices of the layout's models, or NO_MODEL
    moves: Array


def read_points(what: str, given: Any, axes: int) -> Array | None:
    """`Ranker.read_points`."""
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
    present: Any = given != a.NONE if given.dtype.kind == "i" else ~np.isnan(given).all(axis=-1)
    with located(what):
        points = on_table(table, what, given, present).round(6)
    points[~present] = np.nan
    return points


def rank_batch(query: GameQuery, turns: Turns) -> list[Block]:
    """`Ranker.rank_batch`, on one table."""
    turns = turns._replace(
        at=_as_points(query.arena, "at", turns.at),
        enemies=_as_points(query.arena, "enemies", turns.enemies),
        friends=_as_points(query.arena, "friends", turns.friends),
    )
    if not len(turns.at):
        return []
    models = query.attacker, *turns.enemy_units, *turns.friend_units
    placed = setting(query.arena, query.rules, models)
    points = np.concatenate([turns.at[:, None], turns.enemies, turns.friends], axis=1)
    kinds = np.where(np.isnan(points[..., 0]), NO_MODEL, np.arange(len(models)))
    states, enemies = _States(points, kinds, _moves(turns)), len(turns.enemy_units)
    room = 1 + np.diff(_stretches(query.arena, states))[:, 0]
    firsts = np.flatnonzero(np.diff(room.cumsum() // _PLACES_A_BLOCK, prepend=-1)).tolist()
    runs = list(zip(firsts, [*firsts[1:], len(room)], strict=True))
    ranked: dict[int, Block] = {}

    def work(run: tuple[int, int]) -> None:
        own = _States(*(each[slice(*run)] for each in states))
        found = _destinations(query, placed, models, own, enemies, checked=True)
        ranked[run[0]] = _ranked(query, placed, own, _completed(query, turns, run[0], found), turns)

    run_blocks(work, runs, query.threads)
    return [ranked[first] for first in firsts]


def _stretches(table: Table, states: _States) -> Array:
    """[state, first or stop]: the positions that are no further east or west than a move."""
    reach = (states.moves[:, None] + SKIN) * np.array([-1, 1])
    return table.coordinates[:, 0].searchsorted(states.points[:, 0, :1] + reach)


def _destinations(
    query: GameQuery,
    placed: Setting,
    models: tuple[Model, ...],
    states: _States,
    enemies: int = 0,
    *,
    checked: bool,
) -> Block:
    """The counts, positions and costs from `destinations`. `models` are the mover and its foes."""
    table, rules, mover = query.arena, query.rules, models[0]
    ways = pathfinder(table, mover, rules)

    def prepare() -> tuple[Any, Array]:
        return ways.field(), may_end(table, np.arange(len(table.coordinates)), mover, rules)

    field, ends = table._cache.get("field", (mover, rules), prepare)
    engaged = rules.engagement_range, rules.engagement_height
    ground = table.coordinates, ends, engaged, ways.bases(models[: 1 + enemies])
    stretches = _stretches(table, states)
    room = len(stretches) + np.diff(stretches).sum()
    positions, costs = np.empty(room, np.int64), np.empty(room)
    counts = np.empty(len(stretches), np.int64)
    given = states.points, states.kinds, enemies, states.moves, stretches, mover.flies, checked
    destinations(placed.layout, field, ground, given, positions, costs, counts)
    return counts, positions[: counts.sum()], costs[: counts.sum()].round(6)


def _spots(table: Table, states: _States, counts: Array, positions: Array) -> Array:
    """The points of some `_destinations`."""
    spots = np.empty((len(positions), 3))
    spots[positions >= 0] = table.coordinates[positions[positions >= 0]]
    spots[(counts.cumsum() - counts)[counts > 0]] = states.points[counts > 0, 0]
    return spots


def _threats(
    query: GameQuery, placed: Setting, states: _States, mine: tuple[Array, Array], turns: Turns
) -> Array:
    """[place, THREATS or EXPOSURE], given the movers' spots and the count of each state's."""
    threats = np.zeros((len(mine[0]), 2), np.float32)
    for unit, model in enumerate(turns.enemy_units, 1):
        points, kinds = (each[:, unit : unit + 1].copy() for each in states[:2])
        alone = _States(points, kinds, states.moves)
        counts, positions, _ = _destinations(query, placed, (model,), alone, checked=False)
        theirs = _spots(query.arena, alone, counts, positions), counts
        add_threat(threats, observers(placed, mine, unit, theirs), counts.clip(1).repeat(mine[1]))
    return threats


def _numbers(turns: Turns, state: int) -> dict[str, Any]:
    return {
        name: None if each is None else each.item(state) for name, each in turns.numbers.items()
    }


def _moves(turns: Turns) -> Array:
    """Each state's move in inches. Numbers that all the states share are checked once."""
    varies = any(each is not None and any(each.strides) for each in turns.numbers.values())
    moves = np.empty(len(turns.at))
    for state in range(len(moves) if varies else 1):
        with located(f"state {state}"):
            moves[state if varies else slice(None)] = own_move(**_numbers(turns, state))
    return moves


def _ranked(
    query: GameQuery, placed: Setting, states: _States, found: Block, turns: Turns
) -> Block:
    """The block for some states, given their `_destinations`."""
    counts, positions, costs = found
    firsts, count = np.concatenate([[0], counts.cumsum()]), len(positions)
    if not turns.scored:
        return counts, positions, np.zeros(count, np.int32)
    starts, spots = firsts[:-1], _spots(query.arena, states, counts, positions)
    enemies, foes = (each[:, 1 : 1 + len(turns.enemy_units)] for each in states[:2])
    threats = NO_THREATS
    if turns.anticipate:
        threats = _threats(query, placed, states, (spots, counts), turns)
    moves = np.zeros((count, a.MOVE), np.int32)
    moves[:, a.PLACE], moves[:, a.MODE] = np.arange(count), a.WALK
    moves[starts, a.MODE] = a.STAND
    movers = np.full((len(counts), a.OTHERS + foes.shape[1]), a.NONE)
    slots = count + np.arange(foes.size).reshape(foes.shape)
    movers[:, a.OTHERS :] = np.where(foes == NO_MODEL, a.NONE, slots)
    points = np.concatenate([spots, enemies.reshape(-1, 3)])
    answers = across(placed, spots, counts, (enemies, foes)).astype(np.uint16)
    given = points, np.arange(count), moves, costs, np.column_stack([firsts, firsts]), movers
    order, scores, facts = rank(*given, answers, threats, turns.weights, turns.top)
    chosen = positions[order], moves[order, a.HEADING], moves[order, a.MODE], costs[order]
    return np.minimum(counts, turns.top), *chosen, scores, features_of(facts, moves, costs, order)


def _completed(query: GameQuery, turns: Turns, first: int, found: Block) -> Block:
    """The `destinations` of the states from `first` on, with those that it left out put in."""
    counts, positions, costs = found
    left = np.flatnonzero(counts == 0)
    breaks = counts.cumsum()[left]
    reached, spent = np.split(positions, breaks), np.split(costs, breaks)
    for n, state in enumerate(left.tolist()):
        with located(f"state {first + state}"):
            search = searched(query, _turn(query, turns, first + state))[0]
        counts[state] = len(search.costs)
        reached[n] = np.concatenate([reached[n], search.positions(np.arange(counts[state]))])
        spent[n] = np.concatenate([spent[n], search.costs])
    return counts, np.concatenate(reached), np.concatenate(spent)


def _turn(query: GameQuery, turns: Turns, state: int) -> Turn:
    def present(points: Array, models: Any) -> list[Enemy]:
        pairs = zip(points[state].tolist(), models, strict=True)
        return [Enemy(tuple(at), model) for at, model in pairs if not np.isnan(at[0])]

    others = present(turns.enemies, turns.enemy_units), present(turns.friends, turns.friend_units)
    shared = query.attacker, query.rules, turns.weights, turns.anticipate
    return Turn(tuple(turns.at[state].tolist()), *others, *shared, **_numbers(turns, state))
