"""The survey of some checked states on one hex arena: search, then sight."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arenalos._core.function import FunctionSight
from arenalos._core.moves import (
    ALTITUDE,
    ATTACKER_MODIFIER,
    ATTACKING,
    DODGING,
    FACED,
    HEADING,
    MOVES,
    NO_EXPOSURE,
    NO_VIEW,
    NONE,
    PLACE,
    PLACES,
    TARGET_MODIFIER,
    TRAITS,
    Array,
    Scope,
    Survey,
    View,
    illegal_state,
    trait_of,
)
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.view import situate
from arenalos._hex.moves.longer import longer_moves
from arenalos._hex.moves.matrices import Pairing
from arenalos._hex.moves.network import in_blocks, network_for
from arenalos._hex.moves.party import Party, party_of
from arenalos._hex.moves.paths import HexSearch, Paths
from arenalos._hex.moves.sight import empty_stops, exposure_to, fill_answers
from arenalos._hex.moves.units import cannot_start
from arenalos._hex.moves.ways import ways_for

PRONE_MECH = Unit(height=1)  # as sight knows it
MANY_STATES = 32  # enough that what they share is built ahead, and kept

_PLAIN = Scope()


class HexStates(NamedTuple):
    """Some checked states on one arena.

    A unit that starts prone, may go prone or wants longer paths needs more than one search, and
    must then be the only state.
    """

    arena: HexArena
    rules: Rules
    threads: int
    function: FunctionSight | None  # as in a `Query`
    party: Party
    movers: Array  # int64 [state, START...]
    fighters: Array  # int64 [state, member of the party, FACED...]
    paces: Array | None  # to anticipate, int64 [state, enemy, START to TONS]: its row of a mover
    stays: Array | None  # and bool [state, enemy]: whether it has moved
    prone: bool = False
    first: int | None = None  # the first state's number in its batch, if any


class _Found(NamedTuple):
    """What one search found."""

    places: Array  # int64 [place]: numbers, as in `units.py`
    moves: Array
    costs: Array
    firsts: Array
    paths: Paths


def survey(states: HexStates, table: MoveTable, scope: Scope) -> Survey:
    """Every move of each state, on a network that covers them, and the view from each place."""
    found = _survey(states, table, scope)
    starts = found.firsts[:, MOVES].tolist()
    if len(set(starts)) < len(starts):  # some state has no move
        state = int(np.diff(starts).argmin())
        start = states.movers.item(state, net.START)
        error = cannot_start(states.arena, start, states.party.units[0], states.rules)
        raise illegal_state(str(error), states.first, state)
    return found


def _survey(states: HexStates, table: MoveTable, scope: Scope) -> Survey:
    """`survey`, in which a unit that cannot be where it starts has no moves."""
    searches, enemies = _searches(states, table, scope), states.party.enemies
    places, moves, costs, firsts, _ = searches[0] if len(searches) == 1 else _joined(searches)
    paths = [(len(found.places), found.paths) for found in searches]
    search = HexSearch(states.arena, states.movers, enemies, places, paths)
    if not scope.sees:
        return Survey(firsts, places % len(table.positions), moves, costs, NO_VIEW, search)
    seen, exposure = states, NO_EXPOSURE
    if scope.anticipate:
        seen = _with_replies(states, scope.anticipate)
        exposure = _side_by_side([_exposure(states, found) for found in searches])
    positions, points, theirs, ranges, rides = _situate(seen, enemies, table, places, firsts)
    answers = _side_by_side([_answers(seen, found, rides) for found in searches])
    fire = seen.fighters, seen.party.arms, seen.party.damage
    view = View(points, theirs, answers, exposure, ranges, enemies, *fire)
    return Survey(firsts, positions, moves, costs, view, search)


def _searches(states: HexStates, table: MoveTable, scope: Scope) -> list[_Found]:
    """One search for each stance that the unit may take, and one for its longer paths."""
    movers, party, usual = states.movers, states.party, net.RISES if states.prone else net.UPRIGHT
    searches = []
    for stance in [usual] + [net.LIES] * states.prone + [usual | net.DROPS] * scope.go_prone:
        places, moves, costs, firsts, work = explore(
            table[:], movers, party.others, party.enemies, stance
        )
        paths = Paths(table, work, stance)
        searches.append(_Found(places, moves, costs, firsts, paths))
        if scope.longer_paths and stance == usual and len(moves):
            places, moves, costs, paths = longer_moves(paths, movers, places, moves)
            searches.append(_Found(places, moves, costs, _one_state(places, moves), paths))
    return searches


def _one_state(places: Array, moves: Array) -> Array:
    """`Survey.firsts`, if these are all of one state."""
    return np.array([[0, 0], [len(places), len(moves)]], np.int64)


def _joined(searches: Sequence[_Found]) -> _Found:
    """The searches of one state as one, with their places numbered on from each other."""
    places, moves, costs = (np.concatenate([found[n] for found in searches]) for n in range(3))
    before = np.cumsum([0, *(len(found.places) for found in searches[:-1])])
    moves[:, PLACE] += before.repeat([len(found.moves) for found in searches])
    return _Found(places, moves, costs, _one_state(places, moves), searches[0].paths)


def _side_by_side(parts: Sequence[Array]) -> Array:
    """Arrays whose last axis is of places, as one."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)


def _situate(
    states: HexStates, enemies: int, table: MoveTable, places: Array, firsts: Array
) -> tuple[Array, Array, Array, Array, bool]:
    """What `situate` finds. States whose weights close other steps need other ways."""
    arena, party, movers = states.arena, states.party, states.movers
    ground = table.positions, table.depths, table.about, empty_stops(arena)
    setting, many = (arena, party.units[0], states.rules), len(movers) >= MANY_STATES
    ways, counts = ways_for(*setting, movers[0].tolist(), enemies, many), (enemies, party.enemies)
    found = situate(ground, ways[:], places, firsts, movers, party.others, counts)
    for state in np.unique(movers[:, net.TONS], return_index=True)[1] if len(movers) > 1 else ():
        if (own := ways_for(*setting, movers[state].tolist(), enemies, many)) is not ways:
            alike, only = movers[:, net.TONS] == movers[state, net.TONS], movers.copy()
            only[~alike, net.OTHERS :] = NONE
            theirs = alike.repeat(np.diff(firsts[:, PLACES]))
            paths = situate(ground, own[:], places, firsts, only, party.others, counts)[3]
            found[3][theirs] = paths[theirs]
    return found


def _pairings(states: HexStates, found: _Found) -> Iterator[tuple[Pairing, Array]]:
    """The unit, as it ends this search, against each kind of enemy, and the slots of that kind."""
    arena, rules, threads, function, party = states[:5]
    unit = PRONE_MECH if found.paths.stance & (net.DROPS | net.LIES) else party.units[0]
    for enemy, slots in party.alike if len(found.places) else ():
        yield Pairing(arena, rules, unit, enemy, threads, function), slots


def _answers(states: HexStates, found: _Found, rides: bool) -> Array:
    """`View.answers` for one search."""
    answers = np.zeros((2, states.party.enemies, len(found.places)), np.uint16)
    for pairing, slots in _pairings(states, found):
        fill_answers(pairing, (found.places, found.firsts, states.movers, slots, answers), rides)
    return answers


def _exposure(states: HexStates, found: _Found) -> Array:
    """`View.exposure` for one search."""
    assert states.paces is not None and states.stays is not None
    exposure = np.zeros((states.party.enemies, len(found.places)))
    firsts = found.firsts[:, PLACES].tolist()
    for pairing, slots in _pairings(states, found):
        for state, (enemies, stays) in enumerate(zip(states.paces, states.stays, strict=True)):
            there, own = slots[enemies[slots, net.START] != NONE], slice(*firsts[state : state + 2])
            if len(there):
                places = found.places[own]
                exposure[there, own] = exposure_to(pairing, enemies[there], stays[there], places)
    return exposure


def _with_replies(states: HexStates, choose: Callable[[Survey, Array], Array]) -> HexStates:
    """The states with no friends, and with an enemy more for each reply, as in a `View`.

    An enemy that has moved, or cannot, has one reply: to stay as it is.
    """
    count, members = states.party.enemies, states.party.members
    ranked = [
        (slot, own, found, choose(found, empty_stops(states.arena)))
        for slot in range(count)
        for own, found in _enemy_surveys(states, slot)
    ]
    if not ranked:
        return states
    each, movers = ranked[0][3].shape[1], states.movers[:, : net.OTHERS + count]
    numbers = np.full((len(movers), count, each), NONE)
    numbers[..., 0] = movers[:, net.OTHERS :]
    replies = states.fighters[:, 1 : 1 + count, None].repeat(each, axis=2)
    for slot, own, found, chosen in ranked:
        state, rank = np.nonzero(chosen != NONE)
        moves, where = found.moves[chosen[state, rank]].astype(np.int64), (own[state], slot, rank)
        traits = moves[:, TRAITS]
        aloft = trait_of(traits, ALTITUDE) * len(layout_of(states.arena).positions)
        numbers[where] = found.positions[moves[:, PLACE]] + aloft
        replies[*where, FACED] = moves[:, HEADING] - 1
        replies[*where, ATTACKING] += trait_of(traits, ATTACKER_MODIFIER)
        replies[*where, DODGING] = trait_of(traits, TARGET_MODIFIER)
    again = tuple(member for member in members[1 : 1 + count] for _ in range(each))
    replies = replies.reshape(len(movers), count * each, -1)
    return states._replace(
        party=party_of(members[: 1 + count] + again, count + count * each),
        movers=np.hstack([movers, numbers.reshape(len(movers), -1)]),
        fighters=np.concatenate([states.fighters[:, : 1 + count], replies], axis=1),
    )


def _enemy_surveys(states: HexStates, slot: int) -> Iterator[tuple[Array, Survey]]:
    """The states in which one enemy has yet to move, as it sees them: their indices and survey."""
    assert states.paces is not None and states.stays is not None
    count, members, paces = states.party.enemies, states.party.members, states.paces[:, slot]
    ours, its_friends = [0, *range(1 + count, len(members))], {*range(1, 1 + count)} - {1 + slot}
    order = np.array([1 + slot, *ours, *sorted(its_friends)])
    party = party_of(tuple(members[n] for n in order), len(ours))
    columns = np.where(order[1:], net.OTHERS - 1 + order[1:], net.START)
    movers = np.hstack([paces, states.movers.take(columns, axis=1)])
    waiting = np.flatnonzero((paces[:, net.START] != NONE) & ~states.stays[:, slot])
    setting = states.arena, party.units[0], states.rules
    for own in waiting[:, None] if in_blocks(*setting) else [waiting][: len(waiting)]:
        fighters = states.fighters[own].take(order, axis=1)
        theirs = HexStates(*states[:4], party, movers[own], fighters, None, None)
        yield own, _survey(theirs, network_for(*setting, movers[own[0]].tolist()), _PLAIN)
