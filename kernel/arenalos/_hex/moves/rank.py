"""Ranking moves on hexes, for one unit or for a block of them."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError, whole_number
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import MAX_MP, MAX_TONS
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.turn import rank_turn
from arenalos._hex.moves.network import network
from arenalos._hex.moves.paths import HexSearch
from arenalos._ranking import sight
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import EVERY, Array
from arenalos._ranking.kernel.score import gather, rank
from arenalos._ranking.results import Found, Moves
from arenalos._ranking.sight import NO_THREATS
from arenalos._ranking.values import Enemy, as_enemy, role
from arenalos._rules.hexes import Rules, Unit

DEFAULT_WALK, DEFAULT_TONS = 4, 50
LIMITS = {"facing": (1, 6), "walk": (0, MAX_MP), "jump": (0, MAX_MP), "tons": (0, MAX_TONS)}

_MECH = Unit()
_LABELS_KEPT = 1 << 16
_NONE_KNOWN: dict[str, int] = {}
_PLAIN = str, int, np.integer

Kinds = dict[Unit, list[int]]
"""The enemies of each kind, by their numbers."""


def checked_unit(what: str, unit: object) -> Unit:
    """`unit`, or a Mech for None."""
    if unit is None:
        return _MECH
    if not isinstance(unit, Unit):
        raise ArenaError(f"on hexes {what} must be a Unit, such as Unit(height=2), not {unit!r}")
    return unit


def checked_rules(arena: HexArena, rules: object) -> Rules | None:
    """`rules` as a value, or None for the arena's own, which is quicker to look up."""
    if rules is None:
        return None
    ruling = Rules.named(rules) if isinstance(rules, str) else rules
    if not isinstance(ruling, Rules):
        raise ArenaError(f"on hexes the rules must be a name or a Rules value, not {rules!r}")
    return None if ruling == arena.rules else ruling


def checked_number(name: str, value: Any, whose: str = "") -> int:
    """A facing, movement points or tons."""
    least, most = LIMITS[name]
    if type(value) is int and least <= value <= most:
        return value
    return whole_number(whose + name, value, least, most)


def position(arena: HexArena, given: Any, number: int, enemies: int) -> int:
    """The index of a label or an index. The other two say whose it is: see `role`."""
    known = arena._cache.get("indices", _NONE_KNOWN)
    if type(given) is str and given in known:
        return known[given]
    try:
        if isinstance(given, str):
            index = arena.index(given)
            if not 0 < len(known) < _LABELS_KEPT:
                known = arena._cache["indices"] = {}
            known[given] = index
            return index
        if not isinstance(given, int | np.integer):
            raise ArenaError(
                f"a position is a label, such as '0512@4', or an index, not {reprlib.repr(given)}"
            )
        return whole_number("an index", given, 0, len(arena._layout.positions) - 1)
    except ArenaError as error:
        raise ArenaError(f"{role(number, enemies)}: {error}") from None


def clash(arena: HexArena, units: list[int], enemies: int) -> str:
    """In words, the first two of `units` that are in one place."""
    second = next(n for n, at in enumerate(units) if at != a.NONE and at in units[:n])
    both = " and ".join(role(n, enemies) for n in (units.index(units[second]), second))
    return f"{both} are both at {arena.labels[units[second]]}: a position holds one unit"


def points(arena: HexArena) -> Array:
    """Each position as (column, half rows down, level)."""
    if (kept := arena._cache.get("points")) is None:
        column, row, _, level = arena._layout.positions.T
        kept = np.column_stack([column, 2 * row + column % 2, level]).astype(np.float64, order="C")
        arena._cache["points"] = kept
    return kept


def shots(
    arena: HexArena,
    rules: Rules | None,
    unit: Unit,
    kinds: Kinds,
    places: Array,
    firsts: Array,
    movers: Array,
    count: int,
) -> Array:
    """[way, enemy, place]: the answers between each mover's places and its `count` enemies."""
    answers = np.zeros((2, count, len(places)), np.uint16)
    for kind, slots in kinds.items():
        out = sight.whole(arena, rules, unit, kind)
        back = out if kind is unit else sight.whole(arena, rules, kind, unit)
        if out and back:
            found = places, firsts, movers, np.array(slots, np.int64), answers
            gather(out.cells, out.modifiers, back.cells, back.modifiers, *found)
            continue
        for n, theirs in enumerate(movers[:, a.OTHERS :].tolist()):
            mine, present = slice(*firsts[n : n + 2, 0]), [s for s in slots if theirs[s] != a.NONE]
            spots = [theirs[slot] for slot in present]
            lined = sight.along_lines(arena, rules, unit, places[mine], kind, spots)
            answers[:, present, mine] = lined
    for place in _in_shafts(arena, places):
        n = int(firsts[:, 0].searchsorted(place, "right")) - 1 if len(movers) > 1 else 0
        for kind, slots in kinds.items():
            line = sight.after_a_ride(arena, rules, unit, places.item(place), kind)
            for slot in slots:
                enemy = movers.item(n, a.OTHERS + slot)
                answers[a.OUT, slot, place] = line.item(a.OUT, enemy)
                answers[a.IN, slot, place] = line.item(a.IN, enemy)
    return answers


def _away(arena: HexArena) -> Array:
    """Which positions are lift stops without their cars. A unit gets there by bringing one."""
    if (away := arena._cache.get("away")) is None:
        nodes, _, _, _, _, _, node_of = network(arena)
        lift, level = nodes[node_of, h.LIFT], nodes[node_of, h.LEVEL]
        cars = np.array([*(lift.car for lift in arena._plan.lifts), 0])
        away = arena._cache["away"] = (lift != a.NONE) & (level != cars[lift])
    return away


def _in_shafts(arena: HexArena, places: Array) -> Sequence[int]:
    return _away(arena)[places].nonzero()[0].tolist() if arena._plan.lifts else ()


def _ready(
    arena: HexArena, rules: Rules | None, unit: Unit, enemy: Unit = _MECH
) -> tuple[Array, ...]:
    """The arrays that `rank_turn` ends with. Empty if the arena has no room for the matrices."""
    key = "ready", rules, unit is _MECH or unit, enemy is _MECH or enemy  # a unit hashes slowly
    if (kept := arena._cache.get(key)) is None:
        out, back = sight.whole(arena, rules, unit, enemy), sight.whole(arena, rules, enemy, unit)
        if not (out and back):
            return ()
        kept = arena._cache[key] = *network(arena), points(arena), _away(arena), *out, *back
    return kept


def threats(
    arena: HexArena,
    rules: Rules | None,
    unit: Unit,
    places: Array,
    enemies: Sequence[tuple[Unit, Sequence[int]]],
) -> Array:
    """[place, THREATS or EXPOSURE], for enemies given as their kinds and rows of a mover."""
    found = np.zeros((len(places), 2), np.float32)
    for kind, mover in enemies:
        spots = explore(*network(arena), np.array([mover], np.int64), 0)[0]
        counts = sight.observers(arena, rules, kind, spots, unit, places)
        for place in _in_shafts(arena, places):
            line = sight.after_a_ride(arena, rules, unit, int(places[place]), kind)
            counts[place] = np.count_nonzero(line[a.IN, spots] != a.KNOWN)
        sight.add_threat(found, counts, len(spots))
    return found


def _enemy_mover(enemy: Enemy, number: int, start: int, mover: Sequence[int]) -> list[int]:
    """An enemy as a row of a mover. Where nothing is said, it is like `mover` and faces any way."""
    if enemy.move is not None:
        raise ArenaError(f"enemy {number}: move is for tables. On hexes, give walk and jump")
    row = [start, a.NONE, *mover[a.WALK_MP :]]
    for field, name in enumerate(LIMITS, a.FACING):
        if (value := getattr(enemy, name)) is not None:
            row[field] = checked_number(name, value, f"enemy {number}: ") - (field == a.FACING)
    return row


def rank_on_hexes(
    arena: HexArena,
    at: Any,
    facing: Any,
    walk: Any,
    jump: Any,
    tons: Any,
    enemies: Sequence[Any],
    friends: Sequence[Any],
    unit: Any,
    rules: Any,
    weights: Array,
    anticipate: bool,
) -> Moves:
    """`rank_moves`, once the arguments that every game has are checked."""
    unit, rules, count = checked_unit("unit", unit), checked_rules(arena, rules), len(enemies)
    mover = (
        position(arena, at, 0, count),
        checked_number("facing", facing) - 1,
        checked_number("walk", DEFAULT_WALK if walk is None else walk),
        checked_number("jump", jump),
        checked_number("tons", DEFAULT_TONS if tons is None else tons),
    )
    known = arena._cache.get("indices", _NONE_KNOWN)
    units, described = [mover[a.START]], {}
    for given in enemies:
        number = len(units)
        if isinstance(given, _PLAIN) and not anticipate:
            index = known.get(given) if type(given) is str else None
            units.append(position(arena, given, number, count) if index is None else index)
            continue
        enemy = as_enemy(given)
        units.append(position(arena, enemy.at, number, count))
        kind = checked_unit(f"enemy {number}'s unit", enemy.unit)
        described[number - 1] = kind, _enemy_mover(enemy, number, units[-1], mover)
    for given in friends:
        units.append(position(arena, given, len(units), count))
    if len(set(units)) < len(units):
        raise ArenaError(clash(arena, units, count))
    row = np.array([*mover, *units[1:]], np.int64)

    kinds: Kinds = {}
    for slot in range(count) if described else ():
        kinds.setdefault(described[slot][0] if slot in described else _MECH, []).append(slot)
    alike = count and len(kinds) <= 1 and not anticipate
    if alike and (ready := _ready(arena, rules, unit, *kinds)):
        ridden, places, moves, costs, work, answers, order, scores, facts = rank_turn(
            row, count, weights, *ready
        )
        if not ridden:
            search = HexSearch(arena, units, count, places, work)
            return Moves(Found(search, moves, costs, answers, facts), order, scores)

    if count and not kinds:
        kinds[_MECH] = list(range(count))
    rows, movers = row[None], list(described.values())
    places, moves, costs, firsts, work = explore(*network(arena), rows, count)
    answers = shots(arena, rules, unit, kinds, places, firsts, rows, count)
    feared = threats(arena, rules, unit, places, movers) if anticipate else NO_THREATS
    order, scores, facts = rank(
        points(arena), places, moves, costs, firsts, rows, answers, feared, weights, EVERY
    )
    search = HexSearch(arena, units, count, places, work)
    return Moves(Found(search, moves, costs, answers, facts), order, scores)
