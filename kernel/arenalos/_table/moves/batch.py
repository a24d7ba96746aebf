"""Ranking many states on a table, a block at a time in jitted code.

Two kinds of state are left to `TableSearch`: those with an enemy to walk round, whose turning
points need Shapely, and the illegal ones, for which it has the words.
`anticipate` goes state by state.
"""

from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._base.threads import run_blocks
from arenalos._io.toml import located
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._ranking.kernel.score import features_of, rank
from arenalos._ranking.ranker import GameQuery, Turn, Turns
from arenalos._ranking.sight import NO_THREATS
from arenalos._ranking.values import Enemy
from arenalos._rules.tables import MAX_INCHES
from arenalos._table.among.kernel.arrays import NO_MODEL, Layout
from arenalos._table.among.layout import layout
from arenalos._table.among.shots import across
from arenalos._table.model.places import SKIN, parse
from arenalos._table.model.points import on_table, read
from arenalos._table.model.table import Table
from arenalos._table.moves.kernel.reach import destinations
from arenalos._table.moves.rank import own_move, rank_on_table, searched
from arenalos._table.play.routes import pathfinder
from arenalos._table.play.standing import may_end

Block = tuple[Array, ...]

_PLACES_A_BLOCK = 30_000  # before those out of reach are dropped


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
    if turns.anticipate or not len(turns.at):
        return [_alone(query, turns, state) for state in range(len(turns.at))]
    table, rules, mover = query.arena, query.rules, query.attacker
    models = mover, *turns.enemy_units, *turns.friend_units
    placed = layout(table, rules, models)
    points = np.concatenate([turns.at[:, None], turns.enemies, turns.friends], axis=1)
    kinds = np.where(np.isnan(points[..., 0]), NO_MODEL, np.arange(len(models)))
    moves, enemies = _moves(turns), len(turns.enemy_units)

    def prepare() -> tuple[Any, Any]:
        ends = may_end(table, np.arange(len(table.coordinates)), mover, rules)
        engaged = rules.engagement_range, rules.engagement_height
        return pathfinder(table, mover, rules).field(), (table.coordinates, ends, engaged)

    field, ground = table._cache.get("field", (mover, rules), prepare)
    reach = (moves[:, None] + SKIN) * np.array([-1, 1])
    stretches = table.coordinates[:, 0].searchsorted(points[:, 0, :1] + reach)
    room = 1 + stretches[:, 1] - stretches[:, 0]
    firsts = np.flatnonzero(np.diff(room.cumsum() // _PLACES_A_BLOCK, prepend=-1)).tolist()
    runs = list(zip(firsts, [*firsts[1:], len(room)], strict=True))
    ranked: dict[int, Block] = {}

    def work(run: tuple[int, int]) -> None:
        own = slice(*run)
        positions, costs = np.empty(room[own].sum(), np.int64), np.empty(room[own].sum())
        counts = np.empty(len(room[own]), np.int64)
        states = points[own], kinds[own], enemies, moves[own], stretches[own], mover.flies
        destinations(placed, field, ground, states, positions, costs, counts)
        found = counts, positions[: counts.sum()], costs[: counts.sum()].round(6)
        sides = points[own, : 1 + enemies], kinds[own, 1 : 1 + enemies]
        ranked[run[0]] = _ranked(
            placed, table.coordinates, _completed(query, turns, run[0], found), sides, turns
        )

    run_blocks(work, runs, query.threads)
    return [ranked[first] for first in firsts]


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


def _ranked(placed: Layout, grid: Array, found: Block, sides: Block, turns: Turns) -> Block:
    """The block for some states' `destinations`, given their movers and enemies."""
    (counts, positions, costs), (units, foes) = found, sides
    firsts, count = np.concatenate([[0], counts.cumsum()]), len(positions)
    starts, spots = firsts[:-1], np.empty((count, 3))
    spots[positions >= 0] = grid[positions[positions >= 0]]
    spots[starts] = units[:, 0]
    if not turns.scored:
        return counts, positions, np.zeros(count, np.int32)
    moves = np.zeros((count, a.MOVE), np.int32)
    moves[:, a.PLACE], moves[:, a.MODE] = np.arange(count), a.WALK
    moves[starts, a.MODE] = a.STAND
    movers = np.full((len(counts), a.OTHERS + foes.shape[1]), a.NONE)
    slots = count + np.arange(foes.size).reshape(foes.shape)
    movers[:, a.OTHERS :] = np.where(foes == NO_MODEL, a.NONE, slots)
    points = np.concatenate([spots, units[:, 1:].reshape(-1, 3)])
    answers = across(placed, spots, counts, (units[:, 1:], foes)).astype(np.uint16)
    given = points, np.arange(count), moves, costs, np.column_stack([firsts, firsts]), movers
    order, scores, facts = rank(*given, answers, NO_THREATS, turns.weights, turns.top)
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


def _alone(query: GameQuery, turns: Turns, state: int) -> Block:
    with located(f"state {state}"):
        moves = rank_on_table(query, _turn(query, turns, state))[: turns.top]
    arrays = moves.positions, moves.facings, moves.modes, moves.costs
    return np.array([len(moves)]), *arrays, moves.scores.copy(), moves.features
