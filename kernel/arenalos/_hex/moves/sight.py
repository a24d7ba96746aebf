"""The shots between a unit's places and its enemies, on hexes.

They are traced, or read from whole matrices: `matrices.py` says when. A place that the unit reaches
by lift is traced in an arena in which the car has come there too.
"""

from __future__ import annotations

import bisect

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
from arenalos._hex.moves.kernel.leans import mark_leans
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.view import count_observers, gather, read_answers
from arenalos._hex.moves.matrices import Account, Matrices, Pairing, own_account, shared_account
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

Wanted = tuple[Array, Array, Array, Array, Array]
"""The places, firsts, movers, slots and answers, as `gather` takes them."""


def fill_answers(pairing: Pairing, wanted: Wanted, rides: bool) -> None:
    """Fill in `View.answers` for some slots, whose enemies are all of the pairing's kind.

    `rides` is whether any place may be an empty stop.
    """
    account, ridden = own_account(pairing), _ridden(pairing, wanted) if rides else {}
    known: dict[int, Array] = {}
    if matrices := account.matrices:
        read_answers(matrices.arrays, matrices.lens, wanted)
    else:
        known = _trace_answers(pairing, account, wanted, ridden)
    _put_rides(pairing, matrices, wanted, ridden, known)


def fill_rides(pairing: Pairing, matrices: Matrices, wanted: Wanted) -> None:
    """The rest of `fill_answers`, once the pairing's own `matrices` have been read."""
    _put_rides(pairing, matrices, wanted, _ridden(pairing, wanted), {})


def _ridden(pairing: Pairing, wanted: Wanted) -> dict[int, Array]:
    """For the index of each place that is reached by lift, where the enemies of its state are."""
    places, firsts, movers, slots, _ = wanted
    starts, there = firsts[:, PLACES].tolist(), movers.take(slots + net.OTHERS, axis=1)
    return {n: there[bisect.bisect(starts, n) - 1] for n in _after_rides(pairing, places)}


def _put_rides(
    pairing: Pairing,
    matrices: Matrices | None,
    wanted: Wanted,
    ridden: dict[int, Array],
    known: dict[int, Array],
) -> None:
    """Write the answers at the `ridden` places, of which some may be `known`."""
    places, _, _, slots, answers = wanted
    for place, there in ridden.items():
        if place not in known:
            known[place] = _from_car(pairing, matrices, places.item(place), there)
        answers[:, slots, place] = known[place]


def _from_car(pairing: Pairing, matrices: Matrices | None, stop: int, there: Array) -> Array:
    """[way, enemy]: the answers between a lift's stop, with the car there and open, and `there`.

    With matrices, they are those of the state in which the matrices were traced, and are kept for
    every position. Racing threads store the same.
    """
    if matrices is not None:
        if stop not in matrices.rides:
            then = pairing._replace(arena=changed(pairing.arena, matrices.plan))
            everywhere = np.arange(len(layout_of(pairing.arena).positions))
            matrices.rides[stop] = _from_car(then, None, stop, everywhere)
        return matrices.rides[stop].take(there, axis=1)  # the shots of no unit are never read
    movers = np.concatenate((np.zeros(net.OTHERS, np.int64), there))[None]
    slots, answers = np.arange(len(there)), np.zeros((2, len(there), 1), np.uint16)
    wanted = np.array([stop], np.int64), _ONE_PLACE, movers, slots, answers
    _trace_answers(pairing._replace(arena=_with_car_at(pairing.arena, stop)), None, wanted, {})
    return answers[:, :, 0]


def refuse_flight(pairing: Pairing) -> None:
    """Raise if a user's function is to give the sight of a VTOL."""
    if pairing.function is not None and pairing.flies:
        raise pairing.function.refusal("cannot rank moves with a VTOL: no matrix holds the air")


def _function_answers(pairing: Pairing, places: Array, enemies: Array) -> Array:
    """[way, enemy, place]: the shots under a user's function, whose sight need not be mutual."""
    assert pairing.function is not None
    refuse_flight(pairing)
    return pairing.function.both_ways(pairing.arena, pairing.unit, pairing.enemy, places, enemies)


def _trace_answers(
    pairing: Pairing, account: Account | None, wanted: Wanted, ridden: dict[int, Array]
) -> dict[int, Array]:
    """`fill_answers` for an arena with no matrices of its own, but perhaps a baseline.

    With no `account`, the shots are not counted, and no baseline is used. `ridden` has the enemies
    of each place that is reached by lift. Returns, for those of these places at which the baseline
    still holds, what `_from_car` would.
    """
    places, firsts, movers, slots, answers = wanted
    there, known = movers.take(slots + net.OTHERS, axis=1), {}
    ends, so_far = _ends(pairing, places, there.ravel()), account.traced if account else 0
    # Of a large map only a box is compiled, until the traces have cost as much as all of it would.
    boxed = [ends] if so_far * _HEXES_A_SHOT < len(layout_of(pairing.arena).positions) else []
    if pairing.function is not None:
        enemies = there.repeat(np.diff(firsts[:, PLACES]), axis=0).T
        answers[:, slots] = _function_answers(pairing, places, enemies)
    else:
        shared, stale = shared_account(pairing) if account else Account(), len(places)
        if baseline := shared.matrices:
            layout, opens = layout_of(pairing.arena), pairing.rules.smoke == "replaces"
            gather(baseline.arrays, True, *wanted)
            # A ride moves doors, and with them a fire's smoke, to where `mark_stale` cannot see it.
            for place, enemies in () if plan_of(pairing.arena).fires else ridden.items():
                known[place] = _from_car(pairing, baseline, places.item(place), enemies)
                answers[OUT, slots, place] = known[place][OUT]
            changes = baseline.changed_hexes(layout.terrain), layout.smoke, opens
            stale = mark_stale(*changes, ends, firsts, slots, answers)
            known = {n: own for n, own in known.items() if max(answers[OUT, :, n].tolist()) < STALE}
        else:
            counts = firsts[1:, PLACES] - firsts[:-1, PLACES]
            answers[OUT, slots] = (STALE * (there != NONE)).repeat(counts, axis=0).T
        traced = _SHOTS_A_CALL
        if stale:
            compiled, units = compiled_for(pairing.arena, pairing.rules, *boxed), pairing[2:4]
            traced += trace_destinations(compiled, *units, ends, firsts, slots, answers)
        for each in (account, shared) if account else ():
            each.traced += traced
    mark_leans(pairing.lens(*boxed), *wanted)
    return known


def _ends(pairing: Pairing, places: Array, there: Array) -> Array:
    """int32 [end, 4]: the unit's `places`, then the enemies at `there`. No unit is at any place."""
    numbers = np.concatenate((places, there))
    if pairing.flies:
        return places_of(pairing.arena, np.maximum(numbers, 0))
    return layout_of(pairing.arena).positions.take(numbers, axis=0, mode="clip")


def exposure_to(pairing: Pairing, enemies: Array, stays: Array, places: Array) -> Array:
    """[enemy, place]: the share of each enemy's destinations that see the unit at each place.

    `enemies` are rows of a mover, with no other unit in their way. One that `stays` has moved.
    """
    arena, rules, enemy = pairing.arena, pairing.rules, pairing.enemy
    if len(enemies) > 1 and in_blocks(arena, enemy, rules):  # each needs a network of its own
        each = zip(enemies[:, None], stays[:, None], strict=True)
        return np.concatenate([exposure_to(pairing, *own, places) for own in each])
    destinations, firsts = _destinations(pairing, enemies, stays)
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
        seen = _from_car(pairing, account.matrices, places.item(place), destinations)[IN] & VISIBLE
        observers[:, place] = np.add.reduceat(seen, firsts[:-1], dtype=np.int32)
    return np.asarray(observers / (firsts[1:] - firsts[:-1])[:, None])


def _destinations(pairing: Pairing, enemies: Array, stays: Array) -> tuple[Array, Array]:
    """Where each enemy could end, end to end, and where each one's destinations begin.

    One that stands where it could never have gone stays there.
    """
    table = network_for(pairing.arena, pairing.enemy, pairing.rules, enemies[0].tolist())
    found, _, _, both, _ = explore(tuple(table), enemies[~stays], _NOBODY, 0, net.UNLISTED)
    firsts = both[np.append(0, (~stays).cumsum()), PLACES]
    stuck = firsts[1:] == firsts[:-1]
    if stuck.any():
        found = np.insert(found, firsts[1:][stuck], enemies[stuck, net.START])
        firsts[1:] += stuck.cumsum()
    return found, firsts


@derived(STRUCTURE)
def empty_stops(arena: HexArena) -> Array:
    """Which positions are lift stops without their cars. A unit gets there by bringing one.

    With no lifts it is empty.
    """
    if not plan_of(arena).lifts:
        return np.empty(0, np.bool_)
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
    return empty_stops(pairing.arena).take(places).nonzero()[0].tolist()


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
