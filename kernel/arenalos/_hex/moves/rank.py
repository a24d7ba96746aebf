"""Ranking moves on hexes, for one unit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from arenalos._base.checks import checked_index
from arenalos._base.errors import ArenaError, whole_number
from arenalos._core.query import checked_unit
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.kernel.arrays import MAX_MP, MAX_TONS
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.turn import rank_turn
from arenalos._hex.moves.network import network
from arenalos._hex.moves.paths import HexSearch
from arenalos._hex.moves.sight import (
    MECH,
    count_threats,
    empty_stops,
    matrices,
    pair_key,
    points,
    shots,
)
from arenalos._io.toml import located
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import EVERY, Array
from arenalos._ranking.kernel.score import rank
from arenalos._ranking.ranker import Turn
from arenalos._ranking.results import Found, Moves
from arenalos._ranking.sight import MOST_CACHED, NO_THREATS
from arenalos._ranking.values import Enemy, as_enemy, role
from arenalos._rules.hexes import Unit

DEFAULT_WALK, DEFAULT_TONS = 4, 50
LIMITS = {"facing": (1, 6), "walk": (0, MAX_MP), "jump": (0, MAX_MP), "tons": (0, MAX_TONS)}

_MOST_LABELS = 1 << 16  # whose indices are cached
_BARE_POSITION = str, int, np.integer


def checked_number(name: str, value: Any, whose: str = "") -> int:
    """A facing, movement points or tons."""
    least, most = LIMITS[name]
    if type(value) is int and least <= value <= most:
        return value
    return whole_number(whose + name, value, least, most)


def _indices(arena: HexArena, positions: Sequence[Any], enemies: int) -> list[int]:
    """The index of each label or index: of the moving unit, its `enemies`, then its friends."""
    known: dict[str, int] = arena._cache.get("indices", None, dict)
    count, indices = len(arena._layout.positions), []
    for number, at in enumerate(positions):
        if type(at) is int and 0 <= at < count:
            index = at
        elif not isinstance(at, str):
            index = checked_index(role(number, enemies), at, count)
        elif (index := known.get(at, a.NONE)) == a.NONE:
            if len(known) >= _MOST_LABELS:
                known.clear()
            with located(role(number, enemies)):
                index = known[at] = arena.index(at)
        indices.append(index)
    if len(set(indices)) < len(indices):
        raise ArenaError(clash(arena, indices, enemies))
    return indices


def refuse_inches(move: object, whose: str = "") -> None:
    """Raise if a move in inches is given."""
    if move is not None:
        raise ArenaError(f"{whose}move is in inches, for a table. On hexes, give walk and jump")


def clash(arena: HexArena, units: list[int], enemies: int) -> str:
    """In words, the first two of `units` that are in one place."""
    second = next(n for n, at in enumerate(units) if at != a.NONE and at in units[:n])
    both = " and ".join(role(n, enemies) for n in (units.index(units[second]), second))
    return f"{both} are both at {arena.labels[units[second]]}: a position holds one unit"


def _turn_arrays(arena: HexArena, turn: Turn, enemy: Unit) -> tuple[Array, ...]:
    """The arrays that `rank_turn` ends with. Empty if the arena has no room for the matrices."""

    def build() -> tuple[Array, ...]:
        both = matrices(turn.query(HEXES, arena), enemy)
        return (*network(arena), points(arena), empty_stops(arena), *both) if both else ()

    key = pair_key(arena, turn.rules, turn.unit, enemy)
    return arena._cache.get("turn arrays", key, build, most=MOST_CACHED)


def _enemy_mover(enemy: Enemy, number: int, start: int, mover: Sequence[int]) -> list[int]:
    """An enemy as a row of a mover. Where nothing is said, it is like `mover` and faces any way."""
    refuse_inches(enemy.move, f"enemy {number}: ")
    row = [start, a.NONE, *mover[a.WALK_MP :]]
    for field, name in enumerate(LIMITS, a.FACING):
        if (value := getattr(enemy, name)) is not None:
            row[field] = checked_number(name, value, f"enemy {number}: ") - (field == a.FACING)
    return row


def rank_on_hexes(arena: HexArena, turn: Turn) -> Moves:
    """`rank_moves`, once the arguments that every game has are checked."""
    refuse_inches(turn.move)
    positions, count = [turn.at, *turn.enemies, *turn.friends], len(turn.enemies)
    kinds, described = [MECH] * count, {}
    for number in range(1, len(positions)):
        if turn.anticipate or not isinstance(positions[number], _BARE_POSITION):
            other = as_enemy(positions[number])
            positions[number] = other.at
            kind = checked_unit(HEXES, f"{role(number, count)}'s unit", other.unit)
            if number <= count:
                kinds[number - 1], described[number] = kind, other
    units = _indices(arena, positions, count)
    mover = (
        units[0],
        checked_number("facing", turn.facing) - 1,
        checked_number("walk", DEFAULT_WALK if turn.walk is None else turn.walk),
        checked_number("jump", turn.jump),
        checked_number("tons", DEFAULT_TONS if turn.tons is None else turn.tons),
    )
    enemy_movers = []
    for number, enemy in described.items():
        enemy_movers.append(_enemy_mover(enemy, number, units[number], mover))
    row = np.array([*mover, *units[1:]], np.int64)

    alike = count and kinds.count(kinds[0]) == count and not turn.anticipate
    if alike and (arrays := _turn_arrays(arena, turn, kinds[0])):
        rides_a_lift, places, moves, costs, work, answers, order, scores, facts = rank_turn(
            row, count, turn.weights, *arrays
        )
        if not rides_a_lift:
            search = HexSearch(arena, units, count, places, work)
            return Moves(Found(search, moves, costs, answers, facts), order, scores)

    query, movers = turn.query(HEXES, arena), row[None]
    places, moves, costs, firsts, work = explore(*network(arena), movers, count)
    answers = shots(query, kinds, places, firsts, movers)
    threats = NO_THREATS
    if turn.anticipate:
        threats = count_threats(query, places, zip(kinds, enemy_movers, strict=True))
    order, scores, facts = rank(
        points(arena), places, moves, costs, firsts, movers, answers, threats, turn.weights, EVERY
    )
    search = HexSearch(arena, units, count, places, work)
    return Moves(Found(search, moves, costs, answers, facts), order, scores)
