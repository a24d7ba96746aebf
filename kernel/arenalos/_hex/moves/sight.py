"""The shots between a unit's places and its enemies, on hexes.

They are traced, or read from whole matrices: `matrices.py` says when. A place that the unit reaches
by lift is always traced, in an arena in which the car has come there too.
"""

from __future__ import annotations

import numpy as np

from arenalos._base.derived import derived
from arenalos._core.matrix.cell import VISIBLE
from arenalos._core.moves import IN, NONE, OUT, PLACES, Array
from arenalos._core.positions import Positions
from arenalos._hex.model import grid, resolve
from arenalos._hex.model.arena import HexArena, changed, label_of, layout_of, plan_of
from arenalos._hex.model.events.lifts import load_lift, move_lift
from arenalos._hex.model.events.outcome import moved_to_levels
from arenalos._hex.model.sharing import GROUND, STRUCTURE
from arenalos._hex.moves.air import packed
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.view import count_observers, gather
from arenalos._hex.moves.matrices import Account, Pairing, own_account, shared_account
from arenalos._hex.moves.network import in_blocks, network_for
from arenalos._hex.moves.units import places_of
from arenalos._hex.sight.compiled import compiled_for
from arenalos._hex.sight.destinations import trace_destinations
from arenalos._hex.sight.kernel.live.destinations import STALE, mark_stale

# What other work costs, against one shot traced alone.
_BLOCK_CELLS_A_SHOT = 8  # cells of a small part of a matrix
_HEXES_A_SHOT = 8  # hexes compiled
_SHOTS_A_CALL = 256  # setting a trace up

_ONE_PLACE = np.array([[0, 0], [1, 0]], np.int64)  # as `Survey.firsts`
_NOBODY = np.empty((0, 3), np.int64)  # as the `others` of `explore`


def fill_answers(
    pairing: Pairing, places: Array, firsts: Array, movers: Array, slots: Array, answers: Array
) -> None:
    """Fill in `View.answers` for the enemies in `slots`, which are all of the pairing's kind."""
    account = own_account(pairing)
    if pairing.function is not None:
        enemies = movers[:, net.OTHERS + slots].repeat(np.diff(firsts[:, PLACES]), axis=0).T
        answers[:, slots] = _function_answers(pairing, places, enemies)
    elif account.matrices:
        gather(account.matrices.arrays, places, firsts, movers, slots, answers)
    else:
        _trace_answers(pairing, account, places, firsts, movers, slots, answers)
    for place in _after_rides(pairing, places):
        mover = movers[firsts[:, PLACES].searchsorted(place, "right") - 1]
        there = np.maximum(mover[net.OTHERS + slots], 0)  # the shots of no unit are never read
        answers[:, slots, place] = _shots_from_car(pairing, places.item(place), there)


def _function_answers(pairing: Pairing, places: Array, enemies: Array) -> Array:
    """[way, enemy, place]: the shots under a user's function, whose sight need not be mutual."""
    assert pairing.function is not None
    if pairing.flies:
        raise pairing.function.refusal("cannot rank moves with a VTOL: no matrix holds the air")
    return pairing.function.both_ways(pairing.arena, pairing.unit, pairing.enemy, places, enemies)


def _trace_answers(
    pairing: Pairing,
    account: Account,
    places: Array,
    firsts: Array,
    movers: Array,
    slots: Array,
    answers: Array,
) -> None:
    """`fill_answers` for an arena with no matrices of its own, but perhaps a baseline."""
    there, shared = movers.take(slots + net.OTHERS, axis=1), shared_account(pairing)
    wanted = _ends(pairing, places, there.ravel()), firsts, slots, answers
    if baseline := shared.matrices:
        layout, smoke_opens = layout_of(pairing.arena), pairing.rules.smoke == "replaces"
        gather(baseline.arrays, places, firsts, movers, slots, answers)
        stale = mark_stale(
            baseline.changed_hexes(layout.terrain), layout.smoke, smoke_opens, *wanted
        )
    else:
        answers[OUT, slots] = STALE * (there != NONE).repeat(np.diff(firsts[:, PLACES]), axis=0).T
        stale = len(places)
    traced = _SHOTS_A_CALL + (stale and _trace(pairing, account.traced, *wanted))
    account.traced += traced
    shared.traced += traced


def _ends(pairing: Pairing, places: Array, there: Array) -> Array:
    """int32 [end, 4]: the unit's `places`, then the enemies at `there`. No unit is at any place."""
    numbers = np.concatenate((places, there))
    if pairing.flies:
        return places_of(pairing.arena, np.maximum(numbers, 0))
    return layout_of(pairing.arena).positions.take(numbers, axis=0, mode="clip")


def _trace(pairing: Pairing, so_far: int, ends: Array, *wanted: Array) -> int:
    """`trace_destinations`, in an arena that has traced `so_far` shots."""
    arena = pairing.arena
    # Of a large map only a box is compiled, until the traces have cost as much as all of it would.
    boxed = [ends] if so_far * _HEXES_A_SHOT < len(layout_of(arena).positions) else []
    compiled = compiled_for(arena, pairing.rules, *boxed)
    return trace_destinations(compiled, pairing.unit, pairing.enemy, ends, *wanted)


def exposure_to(pairing: Pairing, enemies: Array, places: Array) -> Array:
    """[enemy, place]: the share of each enemy's destinations that see the unit at each place.

    `enemies` are rows of a mover, with no other unit in their way.
    """
    arena, rules, enemy = pairing.arena, pairing.rules, pairing.enemy
    if len(enemies) > 1 and in_blocks(arena, enemy, rules):  # each needs a network of its own
        return np.concatenate([exposure_to(pairing, row[None], places) for row in enemies])
    destinations, firsts = _destinations(pairing, enemies)
    observers, account = np.zeros((len(enemies), len(places)), np.int32), own_account(pairing)
    if account.matrices:
        count_observers(account.matrices.incoming, destinations, firsts, places, observers)
    else:
        query, targets = pairing.query(enemy, pairing.unit), Positions(places_of(arena, places))
        for n, own in enumerate(np.split(destinations, firsts[1:-1])):
            cells = query.matrix(Positions(places_of(arena, own)), targets).cells
            observers[n] = np.count_nonzero(cells, axis=0)
        account.traced += len(destinations) * len(places) // _BLOCK_CELLS_A_SHOT
    for place in _after_rides(pairing, places):
        seen = _shots_from_car(pairing, places.item(place), destinations)[IN] & VISIBLE
        observers[:, place] = np.add.reduceat(seen, firsts[:-1], dtype=np.int32)
    return np.asarray(observers / (firsts[1:] - firsts[:-1])[:, None])


def _destinations(pairing: Pairing, enemies: Array) -> tuple[Array, Array]:
    """Where each enemy could end, end to end, and where each one's destinations begin.

    One that stands where it could never have gone stays there.
    """
    table = network_for(pairing.arena, pairing.enemy, pairing.rules, enemies[0].tolist())
    found, _, _, both, _ = explore(tuple(table), enemies, _NOBODY, 0, net.UNLISTED)
    firsts = both[:, PLACES].copy()
    stuck = firsts[1:] == firsts[:-1]
    if stuck.any():
        found = np.insert(found, firsts[1:][stuck], enemies[stuck, net.START])
        firsts[1:] += stuck.cumsum()
    return found, firsts


@derived(STRUCTURE)
def _empty_stops(arena: HexArena) -> Array:
    """Which positions are lift stops without their cars. A unit gets there by bringing one."""
    stops = packed(
        (*spot, grid.WHOLE, stop)
        for lift in plan_of(arena).lifts
        for spot in lift.hexes
        for stop in set(lift.stops) - {lift.car}
    )
    return np.isin(resolve.pack(layout_of(arena).positions), stops)


def _after_rides(pairing: Pairing, places: Array) -> list[int]:
    """The indices of those `places` that the unit can only reach by riding a lift."""
    if not plan_of(pairing.arena).lifts or pairing.unit.kind == "vtol":
        return []
    return _empty_stops(pairing.arena).take(places).nonzero()[0].tolist()


def _shots_from_car(pairing: Pairing, stop: int, there: Array) -> Array:
    """[way, enemy]: the answers between a lift's stop, with the car there and open, and `there`."""
    place = np.array([stop], np.int64)
    ridden = pairing._replace(arena=_with_car_at(pairing.arena, stop))
    if pairing.function is not None:
        return _function_answers(ridden, place, there[:, None])[:, :, 0]
    ends, answers = _ends(pairing, place, there), np.full((2, len(there), 1), STALE, np.uint16)
    _trace(ridden, 0, ends, _ONE_PLACE, np.arange(len(there)), answers)
    return answers[:, :, 0]


@derived(most=32)
def _with_car_at(arena: HexArena, stop: int) -> HexArena:
    """The arena after a car has come to a stop, and brought along any smoke and fire in it."""
    first, plan = _first_ride(arena, stop), plan_of(arena)
    lifts = plan_of(first).lifts
    carried = {
        (*spot, grid.WHOLE, was.car): now.car
        for was, now in zip(plan.lifts, lifts, strict=True)
        for spot in was.hexes
    }
    return changed(first, moved_to_levels(plan, carried)._replace(lifts=lifts))


@derived(GROUND, most=32)
def _first_ride(arena: HexArena, stop: int) -> HexArena:
    """As `_with_car_at`, with the smoke and fire of whichever arena asked first.

    Moving a car moves its doors, so the walls are resolved again, which is slow. An arena that is
    changed from this one shares them.
    """
    place = layout_of(arena).positions[stop].tolist()
    label = label_of(arena, place)
    return move_lift(load_lift(arena, label, 0).arena, label, place[3]).arena
