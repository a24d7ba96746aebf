"""The shots between a unit's destinations and its enemies, on hexes.

A query's attacker is the unit that moves. A state begins by tracing only the shots asked for. One
that came of an event gets whole matrices once that has cost as much as they would, so that it never
pays much over twice the least. One that was loaded is likely to last, and gets them the next time.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from arenalos._base.cache import Cache
from arenalos._core.matrix.cell import VISIBLE
from arenalos._core.positions import Positions
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model import grid, resolve
from arenalos._hex.model.arena import HexArena, changed, label_of, layout_of, plan_of
from arenalos._hex.model.events.lifts import load_lift, move_lift
from arenalos._hex.model.events.outcome import moved_to_levels
from arenalos._hex.moves.air import packed
from arenalos._hex.moves.baseline import Baseline, Matrices, hindrances, smokeless
from arenalos._hex.moves.kernel.turn import where_to
from arenalos._hex.moves.network import in_blocks, network_for
from arenalos._hex.moves.units import places_of
from arenalos._hex.sight.compiled import compiled_for
from arenalos._hex.sight.destinations import trace_destinations
from arenalos._hex.sight.kernel.live.destinations import STALE
from arenalos._moves import sight
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import Array
from arenalos._moves.kernel.score import add_threats, count_observers, gather
from arenalos._moves.ranker import GameQuery
from arenalos._moves.sight import MOST_CACHED

MECH: Unit = HEXES.traits.default_unit
CELLS_A_SHOT = 32  # of a whole matrix, which cost about as much as one shot traced alone
_BLOCK_CELLS_A_SHOT = 8  # the same, of a small part of one
_HEXES_A_SHOT = 8  # the same, of hexes compiled
_SHOTS_A_CALL = 256  # cost as much as setting a trace up
_ONE_PLACE = np.array([[0, 0], [1, 0]], np.int64)  # as `firsts`

_Ride = tuple[int, int, Array]  # a place that is reached by lift, its number, and the enemies'


def pair_key(arena: HexArena, rules: Rules, unit: Unit, enemy: Unit) -> Hashable:
    """A cache key for the rules and both units. They hash slowly, so a default is just True."""
    return rules is arena.rules or rules, unit is MECH or unit, enemy is MECH or enemy


def matrices(query: GameQuery, enemy: Unit) -> Matrices | tuple[()]:
    """The cells and modifiers of shots at `enemy`, then of its own.

    Empty until the shots traced in this state have cost as much as the matrices would, or if there
    is no room. No matrix holds the air, where a VTOL is.
    """
    arena = query.arena
    key = pair_key(arena, query.rules, query.attacker, enemy)
    found: Matrices | tuple[()] | None = arena._cache.peek("matrix pairs", key)
    if found is not None:
        return found
    tally = arena._cache.peek("traced", key)
    if not tally or not tally[0] or (arena._in_play and not _would_pay(query, enemy, tally[0])):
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


def _baseline(query: GameQuery, enemy: Unit) -> Baseline | None:
    """That of the query's structure, once its states together have traced enough to pay for one."""
    arena, kept = query.arena, query.arena._shared.structure
    key = query.rules, query.attacker, enemy
    found: Baseline | None = kept.peek("baselines", key)
    if found is not None or not _would_pay(query, enemy, _tally(kept, key)[0]):
        return found
    # Rules and units that ask after the room is taken go without: dropping one could thrash.
    admitted: set[Hashable] = kept.get("baseline keys", None, set)
    if len(admitted | {key}) * 2 * len(layout_of(arena).positions) ** 2 > sight.MATRIX_BYTES:
        return None
    admitted.add(key)
    planes = hindrances(arena)
    both = _both(query._replace(arena=smokeless(arena, planes)), enemy)
    return (
        kept.get("baselines", key, lambda: Baseline(both, planes), most=MOST_CACHED)
        if both
        else None
    )


def _both(query: GameQuery, enemy: Unit) -> Matrices | tuple[()]:
    if "vtol" in (query.attacker.kind, enemy.kind):
        return ()
    out = sight.cached_matrix(sight.between(query, query.attacker, enemy))
    back = sight.cached_matrix(sight.between(query, enemy, query.attacker))
    return (*out, *back) if out and back else ()


def _tally(cache: Cache, key: Hashable) -> list[int]:
    """The count of shots traced one by one, to add to."""
    return cache.get("traced", key, lambda: [0], most=MOST_CACHED)


def _would_pay(query: GameQuery, enemy: Unit, traced: int) -> bool:
    count = len(layout_of(query.arena).positions)
    cells = count**2 * (1 if query.attacker == enemy else 2)
    fits = count <= sight.MOST_POSITIONS and "vtol" not in (query.attacker.kind, enemy.kind)
    return fits and traced * CELLS_A_SHOT >= cells


def shots(
    query: GameQuery, enemies: Sequence[Unit], places: Array, firsts: Array, movers: Array
) -> Array:
    """[way, enemy, place]: the answers between each mover's places and its enemies."""
    answers = np.zeros((2, len(enemies), len(places)), np.uint16)
    after_rides = _after_rides(query, places)
    for enemy, slots in _slots(tuple(enemies)):
        there = movers.take(slots + a.OTHERS, axis=1)
        rides = [_ride(place, places, firsts, there) for place in after_rides]
        if both := matrices(query, enemy):
            gather(*both, places, firsts, movers, slots, answers)
        else:
            wanted = firsts, slots, answers
            rides = _trace_new_state(query, enemy, places, movers, there, rides, wanted)
        for place, stop, at in rides:
            answers[:, slots, place] = shots_from_car(query, stop, enemy, at)
    return answers


def _ride(place: int, places: Array, firsts: Array, there: Array) -> _Ride:
    mover = int(firsts[:, 0].searchsorted(place, "right")) - 1 if len(there) > 1 else 0
    return place, places.item(place), np.maximum(there[mover], 0)  # what is no unit is never read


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
    places: Array,
    movers: Array,
    there: Array,
    rides: list[_Ride],
    wanted: tuple[Array, Array, Array],
) -> list[_Ride]:
    """As `gather`, without the state's own matrices. Returns the `rides` still to be answered.

    `there` is where each mover's enemies are, and `wanted` is the end of `trace_destinations`.
    """
    arena, (firsts, slots, answers) = query.arena, wanted
    ends = _ends(query, enemy, places, there.ravel())
    if baseline := _baseline(query, enemy):
        gather(*baseline.matrices, places, firsts, movers, slots, answers)
        for place, stop, at in rides:
            answers[:, slots, place] = _baseline_ride(query, enemy, baseline, stop).take(at, axis=1)
        stale = baseline.mark_stale(query, ends, *wanted)
        rides = [ride for ride in rides if _any_stale(answers, ride[0])]
    else:
        answers[a.OUT, slots] = STALE * (there != a.NONE).repeat(np.diff(firsts[:, 0]), axis=0).T
        stale = len(places)
    tally = _tally(arena._cache, pair_key(arena, query.rules, query.attacker, enemy))
    traced = _SHOTS_A_CALL + (stale and _trace(query, enemy, tally[0], ends, *wanted))
    tally[0] += traced
    if not baseline:
        _tally(arena._shared.structure, (query.rules, query.attacker, enemy))[0] += traced
    return rides


def _any_stale(answers: Array, place: int) -> bool:
    return any(answer & STALE for answer in answers[a.OUT, :, place].tolist())


def _ends(query: GameQuery, enemy: Unit, places: Array, there: Array) -> Array:
    """The places of the numbers of the attacker, then of the enemy. For no unit, any place."""
    numbers = np.concatenate((places, there))
    if "vtol" in (query.attacker.kind, enemy.kind):
        return places_of(query.arena, np.maximum(numbers, 0))
    return layout_of(query.arena).positions.take(numbers, axis=0, mode="clip")


def _trace(query: GameQuery, enemy: Unit, so_far: int, ends: Array, *wanted: Array) -> int:
    """`trace_destinations`, in the query's state, which has traced `so_far`."""
    arena, rules = query.arena, query.rules
    # Of a large map only a box is compiled, until the traces have cost as much as all of it would.
    boxed = [ends] if so_far * _HEXES_A_SHOT < len(layout_of(arena).positions) else []
    compiled = compiled_for(arena, rules, *boxed)
    return trace_destinations(compiled, query.attacker, enemy, ends, *wanted)


def count_threats(
    query: GameQuery, places: Array, enemies: Iterable[tuple[Unit, Sequence[int]]]
) -> Array:
    """[place, THREATS or EXPOSURE], for enemies given as their units and rows of a mover."""
    arena, threats = query.arena, np.zeros((len(places), 2), np.float32)
    rides = _after_rides(query, places)
    for enemy, alike in itertools.groupby(enemies, key=operator.itemgetter(0)):
        movers, both = np.array([mover for _, mover in alike], np.int64), matrices(query, enemy)
        apart = in_blocks(arena, enemy, query.rules)
        for rows in movers[:, None] if apart else [movers]:
            table = network_for(arena, enemy, query.rules, rows[0].tolist())
            destinations, firsts = where_to(tuple(table), rows)
            observers = np.zeros((len(rows), len(places)), np.int32)
            if both:
                count_observers(both[2], destinations, firsts, places, observers)
            else:
                for n, own in enumerate(np.split(destinations, firsts[1:-1])):
                    observers[n] = _trace_observers(query, enemy, own, places)
            for place in rides:
                seen = shots_from_car(query, places.item(place), enemy, destinations)[a.IN]
                observers[:, place] = np.add.reduceat(seen & VISIBLE, firsts[:-1], dtype=np.int32)
            add_threats(threats, observers, firsts)
    return threats


def _trace_observers(query: GameQuery, enemy: Unit, destinations: Array, places: Array) -> Array:
    arena, back = query.arena, sight.between(query, enemy, query.attacker)
    key = pair_key(arena, query.rules, query.attacker, enemy)
    _tally(arena._cache, key)[0] += len(destinations) * len(places) // _BLOCK_CELLS_A_SHOT
    ends = (Positions(places_of(arena, numbers)) for numbers in (destinations, places))
    return sight.trace_observers(back, *ends)


def empty_stops(arena: HexArena) -> Array:
    """Which positions are lift stops without their cars. A unit gets there by bringing one."""

    def build() -> Array:
        stops = packed(
            (*spot, grid.WHOLE, stop)
            for lift in plan_of(arena).lifts
            for spot in lift.hexes
            for stop in set(lift.stops) - {lift.car}
        )
        return np.isin(resolve.pack(layout_of(arena).positions), stops)

    return arena._shared.structure.get("empty stops", None, build)


def _after_rides(query: GameQuery, places: Array) -> Sequence[int]:
    """Which of `places` a unit can only reach by riding a lift."""
    rides = plan_of(query.arena).lifts and query.attacker.kind != "vtol"
    return empty_stops(query.arena)[places].nonzero()[0].tolist() if rides else ()


def shots_from_car(query: GameQuery, stop: int, enemy: Unit, there: Array) -> Array:
    """[way, enemy's number]: the answers at a lift's stop, with the car there and open."""
    if not matrices(query, enemy):
        return _trace_from_car(query, enemy, stop, there)
    key = enemy, "ride", stop
    return sight.shots_of(query, key, lambda: _trace_from_car(query, enemy, stop))[:, there]


def _baseline_ride(query: GameQuery, enemy: Unit, baseline: Baseline, stop: int) -> Array:
    """[way, position]: the same in the baseline's state."""

    def trace() -> Array:
        then = query._replace(arena=smokeless(query.arena, baseline.planes))
        return _trace_from_car(then, enemy, stop)

    key = query.rules, query.attacker, enemy, stop
    return query.arena._shared.structure.get("baseline rides", key, trace, most=64)


def _trace_from_car(query: GameQuery, enemy: Unit, stop: int, there: Array | None = None) -> Array:
    """By default, to every position."""
    at = np.arange(len(layout_of(query.arena).positions)) if there is None else there
    ends = _ends(query, enemy, np.array([stop], np.int64), at)
    answers = np.full((2, len(at), 1), STALE, np.uint16)
    query = query._replace(arena=_with_car_at(query.arena, stop))
    _trace(query, enemy, 0, ends, _ONE_PLACE, np.arange(len(at)), answers)
    return answers[:, :, 0] | np.uint16(a.KNOWN)


def _with_car_at(arena: HexArena, stop: int) -> HexArena:
    """The arena with the car at a stop. Its walls are resolved once for all smoke and fire."""

    def ride() -> HexArena:
        place = layout_of(arena).positions[stop].tolist()
        label = label_of(arena, place)
        return move_lift(load_lift(arena, label, 0).arena, label, place[3]).arena

    def in_this_state() -> HexArena:
        first, plan = arena._shared.ground.get("rides", stop, ride, most=32), plan_of(arena)
        carried = {
            (*spot, grid.WHOLE, was.car): now.car
            for was, now in zip(plan.lifts, plan_of(first).lifts, strict=True)
            for spot in was.hexes
        }
        return changed(first, moved_to_levels(plan, carried)._replace(lifts=plan_of(first).lifts))

    return arena._cache.get("rides", stop, in_this_state)
