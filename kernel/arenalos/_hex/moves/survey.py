"""The survey of some checked states on one hex arena: search, then sight."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arenalos._base.threads import thread_count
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
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.view import look_round, read_answers, situate
from arenalos._hex.moves.longer import longer_moves
from arenalos._hex.moves.matrices import Matrices, Pairing
from arenalos._hex.moves.network import in_blocks
from arenalos._hex.moves.party import Party, party_of
from arenalos._hex.moves.paths import HexSearch, Paths
from arenalos._hex.moves.sight import empty_stops, exposure_to, fill_answers, fill_rides
from arenalos._hex.moves.stage import Stage, stage_for
from arenalos._hex.moves.units import cannot_start

PRONE_MECH = Unit(height=1)  # as sight knows it

_PLAIN = Scope()


class HexStates(NamedTuple):
    """Some checked states on one arena.

    A unit that starts prone, may go prone or wants longer paths needs more than one search, and
    must then be the only state.
    """

    arena: HexArena
    rules: Rules
    threads: int | None  # None is one for each core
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


def survey(states: HexStates, scope: Scope) -> Survey:
    """Every move of each state, and the view from each place.

    Where networks are built `in_blocks`, there must be only one state.
    """
    found = _survey(states, scope)
    firsts = found.firsts
    counts = (
        [len(found.moves)] if len(firsts) == 2 else (firsts[1:] - firsts[:-1])[:, MOVES].tolist()
    )
    if 0 in counts:
        start = states.movers.item(counts.index(0), net.START)
        error = cannot_start(states.arena, start, states.party.units[0], states.rules)
        raise illegal_state(str(error), states.first, counts.index(0))
    return found


def _survey(states: HexStates, scope: Scope) -> Survey:
    """`survey`, in which a unit that cannot be where it starts has no moves."""
    arena, rules, _, function, party, movers, _, _, _, prone, _ = states
    anticipate, go_prone, longer_paths, sees, _ = scope
    stage = stage_for(arena, rules, party, movers, sees)
    is_plain = sees and not (anticipate or go_prone or longer_paths or prone or function)
    if is_plain and stage.accounts and (matrices := stage.accounts[0].matrices):
        return _plain_survey(states, stage, matrices)
    searches, enemies = _searches(states, stage, scope), party.enemies
    places, moves, costs, firsts, _ = searches[0] if len(searches) == 1 else _joined(searches)
    paths = [(len(found.places), found.paths) for found in searches]
    search = HexSearch(arena, movers, enemies, places, paths)
    if not sees:
        return Survey(firsts, places % len(stage.table.positions), moves, costs, NO_VIEW, search)
    seen, exposure = states, NO_EXPOSURE
    if anticipate:
        seen = _with_replies(states, anticipate)
        exposure = np.concatenate([_exposure(states, found) for found in searches], axis=-1)
    party, counts = seen.party, (enemies, seen.party.enemies)
    positions, points, theirs, ranges, rides = situate(
        stage.ground, stage.ways, places, firsts, seen.movers, party.others, counts
    )
    if len(movers) > 1:
        _paths_by_weight(states, stage, places, firsts, ranges)
    answers = _answers(seen, stage, searches[0], rides)
    for found in searches[1:]:
        answers = np.concatenate([answers, _answers(seen, stage, found, rides)], axis=-1)
    view = View(
        points, theirs, answers, exposure, ranges, enemies, seen.fighters, party.arms, party.damage
    )
    return Survey(firsts, positions, moves, costs, view, search)


def _plain_survey(states: HexStates, stage: Stage, matrices: Matrices) -> Survey:
    """`_survey` with one upright search, given the matrices against the first kind of enemy."""
    (table, ground, ways, accounts), party, movers = stage, states.party, states.movers
    units = movers, party.others, (enemies := party.enemies), party.alike[0][1]
    places, moves, costs, firsts, work, points, theirs, ranges, rides, answers = look_round(
        table[:], ground[-1], ways, matrices.arrays, matrices.lens, units
    )
    paths = Paths(table, work, net.UPRIGHT)
    if len(movers) > 1:
        _paths_by_weight(states, stage, places, firsts, ranges)
    if rides:  # only single lines are traced, so one thread is enough
        pairing = Pairing(states.arena, states.rules, party.units[0], party.alike[0][0], 1)
        fill_rides(pairing, matrices, (places, firsts, movers, units[-1], answers))
    if len(accounts) > 1:
        _fill_in(answers, states, stage, _Found(places, moves, costs, firsts, paths), rides, 1)
    view = View(
        points, theirs, answers, NO_EXPOSURE, ranges, enemies, states.fighters, party.arms,
        party.damage,
    )  # fmt: skip
    search = HexSearch(states.arena, movers, enemies, places, [(len(places), paths)])
    return Survey(firsts, places, moves, costs, view, search)


def _searches(states: HexStates, stage: Stage, scope: Scope) -> list[_Found]:
    """One search for each stance that the unit may take, and one for its longer paths."""
    movers, party, usual = states.movers, states.party, net.RISES if states.prone else net.UPRIGHT
    searches = []
    for stance in [usual] + [net.LIES] * states.prone + [usual | net.DROPS] * scope.go_prone:
        places, moves, costs, firsts, work = explore(
            stage.table[:], movers, party.others, party.enemies, stance
        )
        paths = Paths(stage.table, work, stance)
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


def _paths_by_weight(
    states: HexStates, stage: Stage, places: Array, firsts: Array, paths: Array
) -> None:
    """Find the `paths` again for those states to which other steps are closed than to the first."""
    party, movers, counts = states.party, states.movers, (states.party.enemies,) * 2
    weights = movers[:, net.TONS].tolist()
    for state in map(weights.index, set(weights) - {weights[0]}):
        alike = movers[:, net.TONS] == movers[state, net.TONS]
        ways = stage_for(
            states.arena, states.rules, party, movers[[state] * len(movers)], True
        ).ways
        if ways[0] is not stage.ways[0]:
            only, own = movers.copy(), alike.repeat(np.diff(firsts[:, PLACES]))
            only[~alike, net.OTHERS :] = NONE
            paths[own] = situate(stage.ground, ways, places, firsts, only, party.others, counts)[3][
                own
            ]


def _pairings(states: HexStates, found: _Found) -> Iterator[tuple[Pairing, Array]]:
    """The unit, as it ends this search, against each kind of enemy, and the slots of that kind."""
    arena, rules, threads, function, party = states[:5]
    unit = PRONE_MECH if found.paths.stance & (net.DROPS | net.LIES) else party.units[0]
    for enemy, slots in party.alike if len(found.places) else ():
        yield Pairing(arena, rules, unit, enemy, threads or thread_count(None), function), slots


def _answers(states: HexStates, stage: Stage, found: _Found, rides: bool) -> Array:
    """`View.answers` for one search."""
    answers = np.zeros((2, states.party.enemies, len(found.places)), np.uint16)
    _fill_in(answers, states, stage, found, rides, 0)
    return answers


def _fill_in(
    answers: Array, states: HexStates, stage: Stage, found: _Found, rides: bool, first: int
) -> None:
    """Fill in the `answers` of one search, for each kind of enemy from the `first` on."""
    (places, _, _, firsts, paths), movers = found, states.movers
    kept = [account.matrices for account in stage.accounts[first:] if account.matrices]
    if rides or paths.stance or states.function or first + len(kept) < len(states.party.alike):
        for pairing, slots in list(_pairings(states, found))[first:]:
            fill_answers(pairing, (places, firsts, movers, slots, answers), rides)
    else:  # all that `fill_answers` would do, without its look-ups
        for matrices, (_, slots) in zip(kept, states.party.alike[first:], strict=True):
            read_answers(matrices.arrays, matrices.lens, (places, firsts, movers, slots, answers))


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
    apart = in_blocks(states.arena, party.units[0], states.rules)
    for own in waiting[:, None] if apart else [waiting][: len(waiting)]:
        fighters = states.fighters[own].take(order, axis=1)
        theirs = HexStates(*states[:4], party, movers[own], fighters, None, None)
        yield own, _survey(theirs, _PLAIN)
