"""Ranking moves on hexes, for one unit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._core.query import checked_unit
from arenalos._core.rules.hexes import Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.moves import sight
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.turn import as_points, rank_turn
from arenalos._hex.moves.longer import longer_moves
from arenalos._hex.moves.network import network, network_for
from arenalos._hex.moves.paths import HexSearch, Paths
from arenalos._hex.moves.sight import MECH
from arenalos._hex.moves.units import (
    DEFAULT_TONS,
    DEFAULT_WALK,
    LIMITS,
    cannot_start,
    checked_number,
    described,
    known_labels,
    numbers_of,
    refuse_inches,
)
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import EVERY, Array
from arenalos._moves.kernel.score import rank
from arenalos._moves.ranker import Turn
from arenalos._moves.results import Found, Moves
from arenalos._moves.sight import MOST_CACHED, NO_THREATS
from arenalos._moves.values import Enemy, as_enemy, role

_PRONE = Unit(height=1)  # as sight knows a prone Mech
_ALL_MECHS = np.tile(described((MECH,), (a.NONE,)), (2 * a.MAX_UNITS, 1))


def rank_on_hexes(arena: HexArena, turn: Turn) -> Moves:
    """`rank_moves`, once the arguments that every game has are checked."""
    plain = turn.move is None and turn.unit.kind != "vtol"
    plain = plain and not (turn.anticipate or turn.prone or turn.go_prone or turn.longer_paths)
    if plain and (row := _plain_row(arena, turn)) is not None:
        moves = _rank_at_once(arena, turn, row, _ALL_MECHS, MECH)
        if moves is not None:
            return moves

    at, unit, count = turn.at, turn.unit, len(turn.enemies)
    numbers = (
        checked_number("facing", turn.facing) - 1,
        DEFAULT_WALK if turn.walk is None else checked_number("walk", turn.walk),
        checked_number("jump", turn.jump),
        DEFAULT_TONS if turn.tons is None else checked_number("tons", turn.tons),
    )
    refuse_inches(turn.move)
    check_abilities(unit, turn.jump, turn.prone or turn.go_prone)
    others = list(map(as_enemy, [*turn.enemies, *turn.friends]))
    units = [_unit_of(other, n, count) for n, other in enumerate(others, 1)]
    weights = [_tons_of(other, n, count) for n, other in enumerate(others, 1)]
    start, *rest = numbers_of(arena, [at, *(other.at for other in others)], [unit, *units], count)
    row = np.array((start, *numbers, *rest), np.int64)
    kinds, description = units[:count], described(tuple(units), tuple(weights))
    enemy_movers = [_enemy_mover(others[n], n + 1, rest[n], numbers) for n in range(count)]
    alike = count and kinds.count(kinds[0]) == count
    if plain and alike and max(rest[:count]) < len(layout_of(arena).positions):
        moves = _rank_at_once(arena, turn, row, description, kinds[0])
        if moves is not None:
            return moves
    return rank_in_steps(arena, turn, row, description, list(zip(kinds, enemy_movers, strict=True)))


def check_abilities(unit: Unit, jumps: object, lies: object) -> None:
    """Raise if the unit is to jump or be prone, and its kind cannot."""
    if jumps and unit.kind == "vtol":
        raise ArenaError("a VTOL cannot jump: leave jump at 0")
    if lies and unit.kind != "mech":
        raise ArenaError(f"only a Mech can be prone, and this unit's kind is {unit.kind!r}")


def _plain_row(arena: HexArena, turn: Turn) -> Array | None:
    """The row of a mover, by the least checking that will do. None if anything needs more.

    Each number must be an int in range, and each unit a different index or label seen before.
    """
    facing, jump = turn.facing, turn.jump
    walk = DEFAULT_WALK if turn.walk is None else turn.walk
    tons = DEFAULT_TONS if turn.tons is None else turn.tons
    if not (
        type(facing) is type(walk) is type(jump) is type(tons) is int
        and 1 <= facing <= 6
        and 0 <= walk <= h.MAX_MP
        and 0 <= jump <= h.MAX_MP
        and 0 <= tons <= h.MAX_TONS
    ):
        return None
    known, row = known_labels(arena), []
    start = known.get((turn.at, turn.unit.kind), turn.at) if type(turn.at) is str else turn.at
    for at in start, *turn.enemies, *turn.friends:
        if type(at) is str and at in known:
            row.append(known[at])
        elif type(at) is int and 0 <= at < len(layout_of(arena).positions):
            row.append(at)
        else:
            return None
    if len(set(row)) < len(row):
        return None
    row[a.FACING : a.FACING] = facing - 1, walk, jump, tons
    return np.array(row, np.int64)


def _unit_of(other: Enemy, number: int, enemies: int) -> Unit:
    if type(other.unit) is Unit:
        return other.unit
    unit: Unit = checked_unit(HEXES, f"{role(number, enemies)}'s unit", other.unit)
    return unit


def _tons_of(other: Enemy, number: int, enemies: int) -> int:
    if other.tons is None:
        return a.NONE
    return checked_number("tons", other.tons, f"{role(number, enemies)}: ")


def _enemy_mover(enemy: Enemy, number: int, start: int, numbers: Sequence[int]) -> list[int]:
    """An enemy as a row of a mover. Where nothing is said, it faces any way and has `numbers`."""
    row = [start, a.NONE, *numbers[1:]]
    if enemy.facing is enemy.walk is enemy.jump is enemy.tons is enemy.move is None:
        return row
    refuse_inches(enemy.move, f"enemy {number}: ")
    for field, name in enumerate(LIMITS, a.FACING):
        if (value := getattr(enemy, name)) is not None:
            row[field] = checked_number(name, value, f"enemy {number}: ") - (field == a.FACING)
    return row


def _turn_arrays(arena: HexArena, turn: Turn, both: tuple[Array, ...]) -> tuple[Any, ...]:
    """The network, then the last arguments of `rank_turn`."""
    table = network(arena, turn.unit, turn.rules)
    stops = sight.empty_stops(arena)
    stop_of = np.where(stops, stops.cumsum() - 1, a.NONE)
    from_cars = np.zeros((stops.sum(), 2, len(stops)), np.uint16)  # traced when first needed
    return table, tuple(table), (*both, stop_of, from_cars)


def _rank_at_once(
    arena: HexArena, turn: Turn, row: Array, others: Array, enemy: Unit
) -> Moves | None:
    """The usual ranking: on the ground, against like enemies. None if it will not do."""
    count, key = len(turn.enemies), sight.pair_key(arena, turn.rules, turn.unit, enemy)
    arrays = arena._cache.peek("turn arrays", key)
    if arrays is None:
        if not (both := arena._cache.peek("matrix pairs", key)):
            return None
        arrays = arena._cache.get(
            "turn arrays", key, lambda: _turn_arrays(arena, turn, both), most=MOST_CACHED
        )
    table, plain_table, matrices = arrays
    holds, places, moves, costs, work, answers, order, scores, facts = rank_turn(
        row, others, count, turn.weights, plain_table, matrices
    )
    if not holds:
        *_, stop_of, from_cars = matrices
        query, everywhere = turn.query(HEXES, arena), np.arange(len(stop_of))
        for stop in places[stop_of[places] != a.NONE].tolist():
            from_cars[stop_of[stop]] = sight.shots_from_car(query, stop, enemy, everywhere)
        return _rank_at_once(arena, turn, row, others, enemy) if len(places) else None
    search = HexSearch(arena, row, count, places, ((0, table, work, h.UPRIGHT),))
    return Moves(Found(search, moves, costs, answers, facts), order, scores)


def _searches(
    arena: HexArena, turn: Turn, movers: Array, others: Array
) -> Iterator[tuple[Array, Array, Array, Paths]]:
    """The places, moves, costs and paths of each search that the turn asks for."""
    table = network_for(arena, turn.unit, turn.rules, movers[0].tolist())
    first = h.RISES if turn.prone else h.UPRIGHT
    stances = [first] + [h.LIES] * turn.prone + [first | h.DROPS] * turn.go_prone
    for stance in stances:
        places, moves, costs, _, work = explore(
            tuple(table), movers, others, len(turn.enemies), stance
        )
        paths = Paths(0, table, work, stance)
        yield places, moves, costs, paths
        if turn.longer_paths and stance == first and len(moves):
            yield longer_moves(paths, movers, places, moves)


def rank_in_steps(
    arena: HexArena, turn: Turn, row: Array, others: Array, enemies: list[tuple[Unit, list[int]]]
) -> Moves:
    """Any ranking. `enemies` are their units and their rows of a mover."""
    upright, movers = turn.query(HEXES, arena), row[None]
    parts: list[tuple[Array, ...]] = []
    all_paths, count = [], 0
    for places, moves, costs, paths in _searches(arena, turn, movers, others):
        if not len(moves):
            continue
        query = upright._replace(attacker=_PRONE) if paths.stance & (h.DROPS | h.LIES) else upright
        firsts = np.array([[0, 0], [len(places), len(moves)]], np.int64)
        answers = sight.shots(query, [unit for unit, _ in enemies], places, firsts, movers)
        threats = sight.count_threats(query, places, enemies) if turn.anticipate else NO_THREATS
        moves[:, a.PLACE] += count
        parts.append((places, moves, costs, threats, answers))
        all_paths.append(paths._replace(first=count))
        count += len(places)
    if not parts:
        raise cannot_start(arena, row.item(a.START), turn.unit, turn.rules)
    if len(parts) > 1:
        *along_first, shots = zip(*parts, strict=True)
        parts = [(*map(np.concatenate, along_first), np.concatenate(shots, axis=2))]
    places, moves, costs, threats, answers = parts[0]
    firsts = np.array([[0, 0], [len(places), len(moves)]], np.int64)
    points, numbers, movers = as_points(tuple(paths.table), places, movers, others)
    order, scores, facts = rank(
        points, numbers, moves, costs, firsts, movers, answers, threats, turn.weights, EVERY
    )
    search = HexSearch(arena, row, len(enemies), places, all_paths)
    return Moves(Found(search, moves, costs, answers, facts), order, scores)
