"""The shots between a unit's destinations and its enemies, on hexes.

A query's attacker is the unit that moves.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from arenalos._hex.events.lifts import load_lift, move_lift
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.network import network
from arenalos._ranking import sight
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._ranking.kernel.score import count_observers, gather
from arenalos._ranking.ranker import GameQuery
from arenalos._rules.hexes import Rules, Unit

MECH: Unit = HEXES.default_unit


def points(arena: HexArena) -> Array:
    """Each position as (column, half rows down, level)."""

    def build() -> Array:
        column, row, _, level = arena._layout.positions.T
        return np.column_stack([column, 2 * row + column % 2, level]).astype(np.float64, order="C")

    return arena._cache.get("points", None, build)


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
    slots_of: dict[Unit, list[int]] = {}
    for slot, enemy in enumerate(enemies):
        slots_of.setdefault(enemy, []).append(slot)
    answers = np.zeros((2, len(enemies), len(places)), np.uint16)
    for enemy, slots in slots_of.items():
        if both := matrices(query, enemy):
            arguments = *both, places, firsts, movers, np.array(slots, np.int64), answers
            gather(*arguments)
            continue
        for n, others in enumerate(movers[:, a.OTHERS :].tolist()):
            own, present = slice(*firsts[n : n + 2, 0]), [s for s in slots if others[s] != a.NONE]
            enemy_places = [others[slot] for slot in present]
            answers[:, present, own] = sight.cached_shots(query, places[own], enemy, enemy_places)
    for place in _after_rides(query.arena, places):
        n = int(firsts[:, 0].searchsorted(place, "right")) - 1 if len(movers) > 1 else 0
        for enemy, slots in slots_of.items():
            from_car = _shots_from_car(query, places.item(place), enemy)
            for slot in slots:
                at = movers.item(n, a.OTHERS + slot)
                answers[a.OUT, slot, place] = from_car.item(a.OUT, at)
                answers[a.IN, slot, place] = from_car.item(a.IN, at)
    return answers


def count_threats(
    query: GameQuery, places: Array, enemies: Iterable[tuple[Unit, Sequence[int]]]
) -> Array:
    """[place, THREATS or EXPOSURE], for enemies given as their units and rows of a mover."""
    threats = np.zeros((len(places), 2), np.float32)
    for enemy, mover in enemies:
        destinations = explore(*network(query.arena), np.array([mover], np.int64), 0)[0]
        if both := matrices(query, enemy):
            _, _, incoming, _ = both
            observers = np.zeros(len(places), np.int64)
            count_observers(incoming, destinations, places, observers)
        else:
            back = sight.between(query, enemy, query.attacker)
            observers = sight.trace_observers(back, destinations, places)
        for place in _after_rides(query.arena, places):
            from_car = _shots_from_car(query, places.item(place), enemy)
            observers[place] = np.count_nonzero(from_car[a.IN, destinations] != a.KNOWN)
        sight.add_threat(threats, observers, len(destinations))
    return threats


def empty_stops(arena: HexArena) -> Array:
    """Which positions are lift stops without their cars. A unit gets there by bringing one."""

    def build() -> Array:
        table = network(arena)
        lift, level = table.nodes[table.node_of, h.LIFT], table.nodes[table.node_of, h.LEVEL]
        cars = np.array([*(lift.car for lift in arena._plan.lifts), 0])
        return (lift != a.NONE) & (level != cars[lift])

    return arena._cache.get("empty stops", None, build)


def _after_rides(arena: HexArena, places: Array) -> Sequence[int]:
    """Which of `places` a unit can only reach by riding a lift."""
    return empty_stops(arena)[places].nonzero()[0].tolist() if arena._plan.lifts else ()


def _shots_from_car(query: GameQuery, stop: int, enemy: Unit) -> Array:
    """[way, position]: the answers for the unit at a lift's stop, with the car there and open."""

    def build() -> Array:
        place = query.arena._layout.positions[stop].tolist()
        label = query.arena._label(place)
        ridden = move_lift(load_lift(query.arena, label, 0).arena, label, place[3]).arena
        return sight.trace_shots(query._replace(arena=ridden), [stop], enemy, None)[:, :, 0]

    return sight.shots_of(query, (enemy, "ride", stop), build)
