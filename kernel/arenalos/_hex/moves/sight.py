"""The shots between a unit's destinations and its enemies, on hexes.

A query's attacker is the unit that moves.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from arenalos._core.positions import Positions
from arenalos._hex.events.lifts import load_lift, move_lift
from arenalos._hex.game import HEXES
from arenalos._hex.model import grid, resolve
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.air import packed
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.network import network_for
from arenalos._hex.moves.units import described, label_of, places_of
from arenalos._ranking import sight
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._ranking.kernel.score import count_observers, gather
from arenalos._ranking.ranker import GameQuery
from arenalos._rules.hexes import Rules, Unit

MECH: Unit = HEXES.default_unit
_NOBODY = described((), ())


def pair_key(arena: HexArena, rules: Rules, unit: Unit, enemy: Unit) -> Hashable:
    """A cache key for the rules and both units. They hash slowly, so a default is just True."""
    return rules is arena.rules or rules, unit is MECH or unit, enemy is MECH or enemy


def matrices(query: GameQuery, enemy: Unit) -> tuple[Array, ...]:
    """The cells and modifiers of shots at `enemy`, then of its own. Empty if there is no room."""

    def build() -> tuple[Array, ...]:
        out = sight.cached_matrix(sight.between(query, query.attacker, enemy))
        back = sight.cached_matrix(sight.between(query, enemy, query.attacker))
        return (*out, *back) if out and back else ()

    key = pair_key(query.arena, query.rules, query.attacker, enemy)
    return query.arena._cache.get("matrix pairs", key, build, most=sight.MOST_CACHED)


def shots(
    query: GameQuery, enemies: Sequence[Unit], places: Array, firsts: Array, movers: Array
) -> Array:
    """[way, enemy, place]: the answers between each mover's places and its enemies."""
    arena, slots_of = query.arena, defaultdict(list)
    for slot, enemy in enumerate(enemies):
        slots_of[enemy].append(slot)
    answers = np.zeros((2, len(enemies), len(places)), np.uint16)
    for enemy, slots in slots_of.items():
        if both := matrices_on_the_ground(query, enemy):
            arguments = *both, places, firsts, movers, np.array(slots, np.int64), answers
            gather(*arguments)
            continue
        for n, others in enumerate(movers[:, a.OTHERS :].tolist()):
            own, present = slice(*firsts[n : n + 2, 0]), [s for s in slots if others[s] != a.NONE]
            there = [others[slot] for slot in present]
            if query.attacker.kind == "vtol":
                ends = _positions(arena, places[own]), enemy, _positions(arena, there)
                answers[:, present, own] = sight.trace_shots(query, *ends)
            else:
                named = [label_of(arena, at) for at in there] if enemy.kind == "vtol" else there
                answers[:, present, own] = sight.cached_shots(query, places[own], enemy, named)
    for place in _after_rides(query, places):
        n = int(firsts[:, 0].searchsorted(place, "right")) - 1 if len(movers) > 1 else 0
        for enemy, slots in slots_of.items():
            at = np.maximum(movers[n, a.OTHERS :][slots], 0)  # what is no unit is never read
            answers[:, slots, place] = shots_from_car(query, places.item(place), enemy, at)
    return answers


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
        if both := matrices_on_the_ground(query, enemy):
            _, _, incoming, _ = both
            observers = np.zeros(len(places), np.int64)
            count_observers(incoming, destinations, places, observers)
        else:
            back = sight.between(query, enemy, query.attacker)
            ends = _positions(arena, destinations), _positions(arena, places)
            observers = sight.trace_observers(back, *ends)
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


def matrices_on_the_ground(query: GameQuery, enemy: Unit) -> tuple[Array, ...]:
    """As `matrices`, but empty for a VTOL: no matrix holds the air."""
    return () if "vtol" in (query.attacker.kind, enemy.kind) else matrices(query, enemy)


def _positions(arena: HexArena, numbers: Any) -> Positions:
    return Positions(places_of(arena, np.asarray(numbers, np.int64)))


def _after_rides(query: GameQuery, places: Array) -> Sequence[int]:
    """Which of `places` a unit can only reach by riding a lift."""
    rides = query.arena._plan.lifts and query.attacker.kind != "vtol"
    return empty_stops(query.arena)[places].nonzero()[0].tolist() if rides else ()


def shots_from_car(query: GameQuery, stop: int, enemy: Unit, there: Array) -> Array:
    """[way, enemy's number]: the answers at a lift's stop, with the car there and open."""

    def trace(ends: Positions | None = None) -> Array:
        place = query.arena._layout.positions[stop].tolist()
        label = query.arena._label(place)
        ridden = move_lift(load_lift(query.arena, label, 0).arena, label, place[3]).arena
        return sight.trace_shots(query._replace(arena=ridden), [stop], enemy, ends)[:, :, 0]

    if enemy.kind == "vtol":
        return trace(_positions(query.arena, there))
    return sight.shots_of(query, (enemy, "ride", stop), trace).take(there, axis=1)
