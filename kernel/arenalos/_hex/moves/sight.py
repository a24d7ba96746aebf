"""The shots between a unit's destinations and its enemies, on hexes.

A query's attacker is the unit that moves. A state begins by tracing only the shots asked for. One
that came of an event gets whole matrices once that has cost as much as they would, so that it never
pays much over twice the least. One that was loaded is likely to last, and gets them the next time.
"""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from arenalos._base.cache import Cache
from arenalos._core.positions import Positions
from arenalos._hex.events.lifts import load_lift, move_lift
from arenalos._hex.events.outcome import moved_to_levels
from arenalos._hex.game import HEXES
from arenalos._hex.kernel.exact.both_ways import trace_both_ways
from arenalos._hex.kernel.exact.pair import new_scratch
from arenalos._hex.model import grid, resolve, terrain
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.air import packed
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.network import network_for
from arenalos._hex.moves.units import described, places_of
from arenalos._hex.sight.compiled import compiled_for
from arenalos._ranking import sight
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._ranking.kernel.score import count_observers, gather
from arenalos._ranking.ranker import GameQuery
from arenalos._ranking.sight import MOST_CACHED
from arenalos._rules.hexes import Rules, Unit

MECH: Unit = HEXES.default_unit
CELLS_A_SHOT = 32  # of a whole matrix, which cost about as much as one shot traced alone
_BLOCK_CELLS_A_SHOT = 8  # the same, of a small part of one
_SHOTS_A_CALL = 256  # cost as much as setting a trace up
_HINDRANCES = "woods", "foliage", "jungle", "industry", "fields", "geyser", "screen"
_NOBODY = described((), ())


def pair_key(arena: HexArena, rules: Rules, unit: Unit, enemy: Unit) -> Hashable:
    """A cache key for the rules and both units. They hash slowly, so a default is just True."""
    return rules is arena.rules or rules, unit is MECH or unit, enemy is MECH or enemy


def matrices(query: GameQuery, enemy: Unit) -> tuple[Array, ...]:
    """The cells and modifiers of shots at `enemy`, then of its own.

    Empty until the shots traced in this state have cost as much as the matrices would, or if there
    is no room. No matrix holds the air, where a VTOL is.
    """
    arena = query.arena
    key = pair_key(arena, query.rules, query.attacker, enemy)
    if (found := arena._cache.peek("matrix pairs", key)) is not None:
        return tuple(found)
    traced = _tally(arena._cache, key)[0]
    if not (_would_pay(query, enemy, traced) if arena._in_play else traced):
        return ()
    return arena._cache.get("matrix pairs", key, lambda: _both(query, enemy), most=MOST_CACHED)


def expect(query: GameQuery, enemies: Sequence[Unit], places: int) -> None:
    """Build now the matrices that the shots between so many places and these enemies would earn."""
    for enemy, slots in _slots(tuple(enemies)):
        tally = _tally(
            query.arena._cache, pair_key(query.arena, query.rules, query.attacker, enemy)
        )
        if _would_pay(query, enemy, coming := tally[0] + places * len(slots)):
            tally[0] = coming
        matrices(query, enemy)


def _bare_matrices(query: GameQuery, enemy: Unit, key: Hashable) -> tuple[Array, ...]:
    """As `matrices`, for the arena with nothing on its ground, and for all states that share it.

    Woods, smoke and the like can only take sight away, so what is blocked here needs no trace.
    """
    arena, kept = query.arena, query.arena._shared.structure
    if (found := kept.peek("bare matrices", key)) is not None:
        return tuple(found)
    if not _would_pay(query, enemy, _tally(kept, key)[0]):
        return ()
    plan, none = arena._plan, terrain.read_only(np.zeros(arena.size, np.int16))
    land = plan.terrain._replace(**dict.fromkeys(_HINDRANCES, none))
    bare = arena._changed(plan._replace(terrain=land, smoke=frozenset(), fires=frozenset()))
    # Rules and units that ask after the room is taken go without: dropping one could thrash.
    admitted: set[Hashable] = kept.get("bare keys", None, set)
    if len(admitted | {key}) * 2 * len(arena._layout.positions) ** 2 > sight.MATRIX_BYTES:
        return ()
    admitted.add(key)
    query = query._replace(arena=bare)
    return kept.get("bare matrices", key, lambda: _both(query, enemy), most=MOST_CACHED)


def _both(query: GameQuery, enemy: Unit) -> tuple[Array, ...]:
    if "vtol" in (query.attacker.kind, enemy.kind):
        return ()
    out = sight.cached_matrix(sight.between(query, query.attacker, enemy))
    back = sight.cached_matrix(sight.between(query, enemy, query.attacker))
    return (*out, *back) if out and back else ()


def _tally(cache: Cache, key: Hashable) -> list[int]:
    """The count of shots traced one by one, to add to."""
    return cache.get("traced", key, lambda: [0], most=MOST_CACHED)


def _would_pay(query: GameQuery, enemy: Unit, traced: int) -> bool:
    count = len(query.arena._layout.positions)
    cells = count**2 * (1 if query.attacker == enemy else 2)
    return count <= sight.MOST_POSITIONS and traced * CELLS_A_SHOT >= cells


def shots(
    query: GameQuery, enemies: Sequence[Unit], places: Array, firsts: Array, movers: Array
) -> Array:
    """[way, enemy, place]: the answers between each mover's places and its enemies."""
    answers = np.zeros((2, len(enemies), len(places)), np.uint16)
    rides = _after_rides(query, places)
    for enemy, slots in _slots(tuple(enemies)):
        if both := matrices(query, enemy):
            gather(*both, places, firsts, movers, slots, answers)
        else:
            _trace_new_state(query, enemy, slots, places, firsts, movers, answers)
        for place in rides:
            n = int(firsts[:, 0].searchsorted(place, "right")) - 1 if len(movers) > 1 else 0
            at = np.maximum(movers[n, a.OTHERS :][slots], 0)  # what is no unit is never read
            answers[:, slots, place] = shots_from_car(query, places.item(place), enemy, at)
    return answers


@functools.lru_cache(256)
def _slots(enemies: tuple[Unit, ...]) -> list[tuple[Unit, Array]]:
    """Each distinct unit, and which of the enemies are such."""
    return [
        (unit, np.flatnonzero([unit == each for each in enemies]))
        for unit in dict.fromkeys(enemies)
    ]


def _trace_new_state(
    query: GameQuery,
    enemy: Unit,
    slots: Array,
    places: Array,
    firsts: Array,
    movers: Array,
    answers: Array,
) -> None:
    """As `gather`, without the state's own matrices."""
    arena, there = query.arena, movers.take(slots + a.OTHERS, axis=1)
    key = pair_key(arena, query.rules, query.attacker, enemy)
    shared_key = query.rules, query.attacker, enemy
    if bare := _bare_matrices(query, enemy, shared_key):
        gather(*bare, places, firsts, movers, slots, answers)
    else:
        answers[a.OUT, slots] = (there != a.NONE).repeat(np.diff(firsts[:, 0]), axis=0).T
    traced = _trace(query, enemy, places, np.maximum(there.ravel(), 0), firsts, slots, answers)
    _tally(arena._cache, key)[0] += traced + _SHOTS_A_CALL
    if not bare:
        _tally(arena._shared.structure, shared_key)[0] += traced + _SHOTS_A_CALL


def _trace(query: GameQuery, enemy: Unit, places: Array, there: Array, *wanted: Array) -> int:
    """`trace_both_ways`, for units' numbers."""
    arena, compiled = query.arena, compiled_for(query.arena, query.rules)
    ones, others = (
        compiled.stand(
            places_of(arena, at) if unit.kind == "vtol" else arena._layout.positions.take(at, 0),
            unit,
        )
        for at, unit in ((places, query.attacker), (there, enemy))
    )
    span = max(ones.highest_eye, others.highest_eye) - min(ones.lowest_eye, others.lowest_eye)
    scratch = new_scratch(compiled.size, len(compiled.voxels.walls), span)
    arrays = (
        *map(tuple, (compiled.voxels, compiled.settings, scratch)),
        query.rules.wading_modifier,
    )
    return trace_both_ways(arrays, ones.table, others.table, *wanted)


def count_threats(
    query: GameQuery, places: Array, enemies: Iterable[tuple[Unit, Sequence[int]]]
) -> Array:
    """[place, THREATS or EXPOSURE], for enemies given as their units and rows of a mover."""
    arena, threats = query.arena, np.zeros((len(places), 2), np.float32)
    for enemy, mover in enemies:
        table, row = network_for(arena, enemy, query.rules, mover), np.array([mover], np.int64)
        destinations = explore(table, row, _NOBODY, 0, h.UPRIGHT)[0]
        if not len(destinations):  # it is stuck where it could never have gone
            destinations = row[0, :1]
        if both := matrices(query, enemy):
            _, _, incoming, _ = both
            observers = np.zeros(len(places), np.int64)
            count_observers(incoming, destinations, places, observers)
        else:
            back = sight.between(query, enemy, query.attacker)
            ends = _positions(arena, destinations), _positions(arena, places)
            observers = sight.trace_observers(back, *ends)
            key = pair_key(arena, query.rules, query.attacker, enemy)
            _tally(arena._cache, key)[0] += len(destinations) * len(places) // _BLOCK_CELLS_A_SHOT
        for place in _after_rides(query, places):
            from_car = shots_from_car(query, places.item(place), enemy, destinations)
            observers[place] = np.count_nonzero(from_car[a.IN] != a.KNOWN)
        sight.add_threat(threats, observers, len(destinations))
    return threats


def empty_stops(arena: HexArena) -> Array:
    """Which positions are lift stops without their cars. A unit gets there by bringing one."""

    def build() -> Array:
        stops = packed(
            (*spot, grid.WHOLE, stop)
            for lift in arena._plan.lifts
            for spot in lift.hexes
            for stop in set(lift.stops) - {lift.car}
        )
        return np.isin(resolve.pack(arena._layout.positions), stops)

    return arena._shared.structure.get("empty stops", None, build)


def _positions(arena: HexArena, numbers: Any) -> Positions:
    return Positions(places_of(arena, np.asarray(numbers, np.int64)))


def _after_rides(query: GameQuery, places: Array) -> Sequence[int]:
    """Which of `places` a unit can only reach by riding a lift."""
    rides = query.arena._plan.lifts and query.attacker.kind != "vtol"
    return empty_stops(query.arena)[places].nonzero()[0].tolist() if rides else ()


def shots_from_car(query: GameQuery, stop: int, enemy: Unit, there: Array) -> Array:
    """[way, enemy's number]: the answers at a lift's stop, with the car there and open."""

    def trace(at: Array) -> Array:
        answers, firsts = np.ones((2, len(at), 1), np.uint16), np.array([[0, 0], [1, 0]], np.int64)
        ridden = query._replace(arena=_with_car_at(query.arena, stop))
        _trace(ridden, enemy, np.array([stop], np.int64), at, firsts, np.arange(len(at)), answers)
        return answers[:, :, 0] | np.uint16(a.KNOWN)

    if not matrices(query, enemy):
        return trace(there)
    everywhere = np.arange(len(query.arena._layout.positions))
    return sight.shots_of(query, (enemy, "ride", stop), lambda: trace(everywhere))[:, there]


def _with_car_at(arena: HexArena, stop: int) -> HexArena:
    """The arena with the car at a stop. Its walls are resolved once for all smoke and fire."""

    def ride() -> HexArena:
        place = arena._layout.positions[stop].tolist()
        label = arena._label(place)
        return move_lift(load_lift(arena, label, 0).arena, label, place[3]).arena

    def in_this_state() -> HexArena:
        first, plan = arena._shared.ground.get("rides", stop, ride, most=32), arena._plan
        carried = {
            (*spot, grid.WHOLE, was.car): now.car
            for was, now in zip(plan.lifts, first._plan.lifts, strict=True)
            for spot in was.hexes
        }
        return first._changed(moved_to_levels(plan, carried)._replace(lifts=first._plan.lifts))

    return arena._cache.get("rides", stop, in_this_state)
