"""The common ranking in one call: passing arrays between four costs as much as the search."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.window import locate
from arenalos._jit.decorators import helper, kernel
from arenalos._jit.pointers import flat
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.score import gather, rank


@helper
def _put_point(table: Any, at: int, kind: int, point: Any) -> None:
    column, row, _, level = locate(table, at, kind)
    point[0], point[1], point[2] = column, 2 * row + (column & 1), level


@kernel
def as_points(
    network: tuple[Any, ...], places: Any, movers: Any, others: Any
) -> tuple[Any, Any, Any]:
    """The points, places and movers that `rank` takes: each unit at the level where it stands."""
    table = MoveTable(*network)
    points = np.empty((len(places) + len(movers) * (movers.shape[1] - a.OTHERS), 3), np.float64)
    numbers, renumbered, count = np.empty(len(places), np.int64), np.empty_like(movers), len(places)
    for n in range(len(places)):
        numbers[n] = n
        _put_point(table, places[n], table.about[h.UNIT_KIND], flat(points[n]))
    for n in range(len(movers)):
        for field in range(movers.shape[1]):
            at = renumbered[n, field] = movers[n, field]
            if field >= a.OTHERS and at != a.NONE:
                kind = others[field - a.OTHERS, h.UNIT_KIND]
                _put_point(table, at, kind, flat(points[count]))
                renumbered[n, field], count = count, count + 1
    return points, numbers, renumbered


@kernel
def where_to(network: tuple[Any, ...], movers: Any) -> tuple[Any, Any]:
    """The positions that each mover, alone, could end on, and where each one's begin.

    One that is stuck where it could never have gone stays there.
    """
    nobody, stance = np.empty((0, 3), np.int64), np.int64(h.UNLISTED)
    places, _, _, starts, _ = explore(network, movers, nobody, np.int64(0), stance)
    found, firsts = np.empty(len(places) + len(movers), np.int64), np.zeros(len(starts), np.int64)
    for n in range(len(movers)):
        found[firsts[n]], count = movers[n, a.START], starts[n + 1, 0] - starts[n, 0]
        for place in range(count):
            found[firsts[n] + place] = places[starts[n, 0] + place]
        firsts[n + 1] = firsts[n] + max(count, 1)
    return found[: firsts[len(movers)]], firsts


@kernel
def rank_turn(
    row: Any,
    others: Any,
    enemies: int,
    weights: Any,
    network: tuple[Any, ...],
    sight: tuple[Any, ...],
) -> tuple[Any, ...]:
    """`explore`, `gather` and `rank`, for one mover on the ground whose enemies are all alike.

    `sight` is the matrices, each position's number among the lift stops without their cars, and the
    shots from those: a unit gets there by moving the car, so the matrices do not hold. The first
    result is false if such a shot is not yet traced, or if the unit has no move.
    """
    movers = row.reshape(1, len(row))
    out, out_modifiers, back, back_modifiers, stop_of, from_cars = sight
    places, moves, costs, firsts, work = explore(
        network, movers, others, enemies, np.int64(h.UPRIGHT)
    )
    answers, chosen = np.empty((2, enemies, len(places)), np.uint16), np.empty(enemies, np.int64)
    for slot in range(enemies):
        chosen[slot] = slot
    gather(out, out_modifiers, back, back_modifiers, places, firsts, movers, chosen, answers)
    threats, holds = np.empty((0, 2), np.float32), len(places) > 0
    for n in range(len(places)):
        stop = stop_of[places[n]]
        for slot in range(0 if stop == a.NONE else enemies):
            for way in range(2):
                answers[way, slot, n] = from_cars[stop, way, row[a.OTHERS + slot]]
                holds &= answers[way, slot, n] != 0
    points, numbers, movers = as_points(network, places, movers, others)
    order, scores, facts = rank(
        points, numbers, moves, costs, firsts, movers, answers, threats, weights, len(moves)
    )
    return holds, places, moves, costs, work, answers, order, scores, facts
