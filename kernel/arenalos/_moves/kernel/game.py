"""Whole games on hexes, played by the kernels that rank moves.

A game's state is in a few arrays with a row for each unit, the first side's first:

    at        its number, or NONE once it has fallen
    fighters  its FACED, ATTACKING and DODGING, as a ranking reads them
    answers   [attacker, target]: of each pair, the one that moved later has read both shots

`_survey` lays out one unit's state as `_hex/moves/survey.py` does for `rank_moves`, and calls the
same kernels. So a unit takes the move that `rank_moves` puts first, with two exceptions. As the
arena never changes, it does not end in a lift that it has moved. `threats` and `exposure` are 0.

A unit that does not anticipate takes an enemy that has yet to move to walk, and to end facing any
way. Otherwise it would close in on a back that is about to turn, and shy from the steady aim of an
enemy that will not stand still.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arenalos._core.matrix.cell import COVER, VISIBLE
from arenalos._core.moves import (
    ATTACKER_MODIFIER,
    ATTACKING,
    DODGING,
    FACED,
    FIGHTER,
    HEADING,
    IN,
    LYING,
    MODE,
    MOVED,
    NONE,
    OUT,
    PLACE,
    TARGET_MODIFIER,
    TRAITS,
    Array,
)
from arenalos._hex.model.grid import hex_range
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel import fire
from arenalos._hex.moves.kernel.arcs import arc_at, side_struck
from arenalos._hex.moves.kernel.leans import mark_leans, offset_between, put_end
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.stepping import trait_in
from arenalos._hex.moves.kernel.view import gather, situate
from arenalos._hex.sight.kernel.exact.resolve import trace_pairs
from arenalos._hex.sight.kernel.live.destinations import (
    STALE,
    stand_destinations,
    write_destinations,
)
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.pointers import flat
from arenalos._jit.shelf import take
from arenalos._moves.kernel.score import bearing_of, best_places, lean_in, modifier_in, score

# The columns of `Forces.units`. The first three are as `explore` takes another unit, the next three
# are its arms, and then comes its Body. Units that sight cannot tell apart have one SHAPE.
ARMS, BODY = 3, 6
SIDE, WALK, JUMP, GUNNERY, SHAPE, FIRST_WEAPON, END_WEAPON = range(10, 17)

_WALKED = 1  # the attacker's modifier for a walk

MOVE_FIELDS = (
    "game", "turn", "unit", "position", "facing", "mode", "cost", "hexes", "attacker_modifier",
    "target_modifier",
)  # fmt: skip
SHOT_FIELDS = (
    "game", "turn", "unit", "target", "weapon", "origin", "to", "range", "cover", "modifier",
    "side", "needs", "roll",
)  # fmt: skip
FALL_FIELDS = "game", "turn", "unit", "position"
"""The columns of the records. A position is a unit's number, and a facing counts from 1."""


class Forces(NamedTuple):
    """All that stays the same from game to game."""

    units: Array  # int64 [unit, UNIT_KIND...]
    weapons: Array  # float64 [weapon, DAMAGE...]
    damage: Array  # the damage table
    weights: Array  # float64 [the first side, the second, or an anticipated enemy; feature]
    replies: Array  # int64 [side]: how many of each enemy's it anticipates, or 0
    networks: Any  # a shelf of each unit's `MoveTable`
    ways: Any  # a shelf of each unit's `Ways`
    matrices: Any  # a shelf by two shapes: `Matrices.arrays`, or empty ones if shots are traced
    shapes: int
    mutual: bool  # whether sight is
    lens: Any  # for the whole map, with any bodies
    stops: Array  # which positions are a lift's stops without the car


@inline
def _body(unit: Any) -> tuple[int, int, int, int]:
    return unit[BODY], unit[BODY + 1], unit[BODY + 2], unit[BODY + 3]


@inline
def _copy(source: Any, target: Any, count: int) -> None:
    for n in range(count):
        target[n] = source[n]


@helper
def _line_up(units: Any, unit: int, order: Any) -> int:
    """Put in `order` the unit's enemies and then its friends. Counts the enemies."""
    count = enemies = 0
    for friends in range(2):
        enemies = count
        for other in range(len(units)):
            if other != unit and (units[other, SIDE] == units[unit, SIDE]) == friends:
                order[count], count = other, count + 1
    return enemies


@kernel
def _survey(forces: Forces, unit: int, at: Any, fighters: Any, replies: Any, weights: Any) -> Any:
    """A unit's best moves, by a row of `forces.weights`.

    Args:
        replies: [unit, reply, a fighter's columns and then its number], if it anticipates.

    Returns:
        The places, moves, costs, firsts and keys of its survey, and the answers of its view.
    """
    units, own, each = forces.units, flat(forces.units[unit]), replies.shape[1]
    order = np.empty(len(units), np.int64)
    enemies = _line_up(units, unit, order)
    slots = enemies * (1 + each)
    movers, others = (
        np.empty((1, net.OTHERS + len(units) - 1), np.int64),
        np.empty((len(units), 3), np.int64),
    )
    seen, kinds = np.empty((1, net.OTHERS + slots), np.int64), np.empty((slots, 3), np.int64)
    fighting, arms = np.empty((1, 1 + slots, FIGHTER), np.int64), np.empty((1 + slots, 3), np.int64)
    mover, whose = flat(movers), np.empty(slots, np.int64)
    mover[net.START], mover[net.FACING], mover[net.TONS] = (
        at[unit],
        fighters[unit, FACED],
        own[net.WEIGHT],
    )
    mover[net.WALK_MP], mover[net.JUMP_MP], seen[0, net.START] = own[WALK], own[JUMP], at[unit]
    for n in range(len(units) - 1):
        mover[net.OTHERS + n] = at[order[n]]
        _copy(flat(units[order[n]]), flat(others[n]), 3)
    _copy(flat(fighters[unit]), flat(fighting), FIGHTER)
    _copy(flat(units[unit, ARMS:]), flat(arms), 3)
    for slot in range(slots):
        other = whose[slot] = order[slot if slot < enemies else (slot - enemies) // each]
        number, fighter = at[other], flat(fighters[other])
        if slot >= enemies:
            fighter = flat(replies[other, (slot - enemies) % each])
            number = fighter[FIGHTER]
        seen[0, net.OTHERS + slot] = number
        _copy(fighter, flat(fighting[0, 1 + slot]), FIGHTER)
        _copy(flat(units[other]), flat(kinds[slot]), 3)
        _copy(flat(units[other, ARMS:]), flat(arms[1 + slot]), 3)

    network = take(forces.networks[0], flat(forces.networks[1][unit]))
    places, moves, costs, firsts, _ = explore(
        network, movers, others, enemies, np.int64(net.UPRIGHT)
    )
    table, ways = net.MoveTable(*network), take(forces.ways[0], flat(forces.ways[1][unit]))
    ground = table.positions, table.depths, table.about, forces.stops
    _, points, theirs, paths, _ = situate(
        ground, ways, places, firsts, seen, kinds, (enemies, slots)
    )

    answers, alike = np.zeros((2, slots, len(places)), np.uint16), np.empty(slots, np.int64)
    for shape in range(forces.shapes):
        count = 0
        for slot in range(slots):
            alike[count] = slot
            count += units[whose[slot], SHAPE] == shape and seen[0, net.OTHERS + slot] != NONE
        if count:
            bodies = _body(own), _body(flat(units[whose[alike[0]]]))
            lens = forces.lens[0], bodies, forces.lens[2], forces.lens[3], forces.lens[4]
            pairing = flat(forces.matrices[1][own[SHAPE] * forces.shapes + shape])
            matrices, some = take(forces.matrices[0], pairing), alike[:count]
            if len(matrices[0]):
                gather(matrices, forces.mutual, places, firsts, seen, some, answers)
            else:
                _trace(lens, places, firsts, seen, some, answers)
            mark_leans(lens, places, firsts, seen, some, answers)
    view = points, theirs, answers, np.empty((0, 0)), paths, enemies, fighting, arms, forces.damage
    keys = score((firsts, moves, costs), view, np.bool_(True), forces.weights[weights])[3]
    return places, moves, costs, firsts, keys, answers


@kernel
def _trace(lens: Any, places: Any, firsts: Any, movers: Any, slots: Any, answers: Any) -> None:
    """Trace the answers that `gather` would read, for one mover."""
    ends, (sight, bodies) = np.empty((len(places) + len(slots), 4), np.int32), lens[:2]
    for place in range(len(places)):
        put_end(lens, places[place], flat(ends[place]))
    for n in range(len(slots)):
        put_end(lens, movers[0, net.OTHERS + slots[n]], flat(ends[len(places) + n]))
        for place in range(len(places)):
            answers[OUT, slots[n], place] = STALE
    units, pairs, _ = stand_destinations(sight, bodies, ends, firsts, slots, answers)
    cells = trace_pairs(sight, units, units, pairs)
    write_destinations(sight[1], units, pairs, cells, slots, answers)


@inline
def _after(move: Any, gunnery: int, fighter: Any) -> None:
    """Write the fighter that a unit is after a move."""
    fighter[FACED], fighter[DODGING] = move[HEADING] - 1, trait_in(move[TRAITS], TARGET_MODIFIER)
    fighter[ATTACKING], fighter[LYING] = gunnery + trait_in(move[TRAITS], ATTACKER_MODIFIER), 0


@kernel
def _move(
    forces: Forces, unit: int, at: Any, fighters: Any, moved: Any, shots: Any, record: Any
) -> None:
    """Make a unit's move, and write it in `record` from the position on."""
    units, side = forces.units, forces.units[unit, SIDE]
    each, none = forces.replies[side], np.empty((len(units), 0, FIGHTER + 1), np.int64)
    replies, answered = np.empty((len(units), each, FIGHTER + 1), np.int64), False
    for other in range(len(units) if each else 0):
        for rank in range(each):
            _copy(flat(fighters[other]), flat(replies[other, rank]), FIGHTER)
            replies[other, rank, FIGHTER] = NONE if rank else at[other]
        if units[other, SIDE] != side and at[other] != NONE and not moved[other]:
            places, moves, _, firsts, keys, _ = _survey(
                forces, other, at, fighters, none, np.int64(2)
            )
            chosen, answered = best_places(firsts, moves, keys, places, forces.stops, each), True
            for rank in range(each):
                if chosen[0, rank] != NONE:
                    move, reply = flat(moves[chosen[0, rank]]), flat(replies[other, rank])
                    _after(move, units[other, GUNNERY], reply)
                    reply[FIGHTER] = places[move[PLACE]]
    known = np.empty((len(units), FIGHTER), np.int64)
    _copy(flat(fighters), flat(known), known.size)
    for other in range(0 if each else len(units)):
        if units[other, SIDE] != side and not moved[other]:
            known[other, FACED], known[other, ATTACKING] = NONE, units[other, GUNNERY] + _WALKED
    places, moves, costs, firsts, keys, answers = _survey(
        forces, unit, at, known, replies if answered else none, side
    )
    best = best_places(firsts, moves, keys, places, forces.stops, np.int64(1))[0, 0]
    place, traits, slot = moves[best, PLACE], moves[best, TRAITS], 0
    _after(flat(moves[best]), units[unit, GUNNERY], flat(fighters[unit]))
    at[unit], moved[unit] = places[place], True
    for other in range(len(units)):
        if units[other, SIDE] != side:
            shots[unit, other], shots[other, unit] = (
                answers[OUT, slot, place],
                answers[IN, slot, place],
            )
            slot += 1
    record[0], record[1], record[2] = at[unit], moves[best, HEADING], moves[best, MODE]
    record[3], record[4] = costs[best], trait_in(traits, MOVED)
    record[5], record[6] = trait_in(traits, ATTACKER_MODIFIER), fighters[unit, DODGING]


@helper
def _aim(forces: Any, unit: int, target: int, at: Any, fighters: Any, shots: Any) -> Any:
    """The range, the arc, the side hit and the base of a unit's shot at a target."""
    x, y = offset_between(forces.lens[2], at[unit], at[target])
    hexes, answer = hex_range(x // 6, y // 2), np.int64(shots[unit, target])
    own, other = flat(fighters[unit]), flat(fighters[target])
    front = forces.units[target, ARMS + fire.FRONT_SIDE]
    side = side_struck(bearing_of(-x // 6, -y // 2), other[FACED], front, lean_in(answer))
    arc = arc_at(bearing_of(x // 6, y // 2), own[FACED])
    return hexes, arc, side, fire.base_of(own, other, modifier_in(answer), hexes)


@helper
def _fire(forces: Any, unit: int, state: Any, rolls: Any, records: Any, fired: int) -> int:
    """Fire all that bears at the enemy to which it should do most, or of equals the first.

    Writes a row of `records` for each weapon from the unit on, and returns their new count.
    """
    (at, fighters, shots, armour), units, own = state, forces.units, flat(forces.units[unit])
    target, most = NONE, 0.0
    for other in range(len(units)):
        if units[other, SIDE] != own[SIDE] and at[other] != NONE and shots[unit, other] & VISIBLE:
            hexes, arc, side, base = _aim(forces, unit, other, at, fighters, shots)
            expected = 0.0
            for number in range(own[FIRST_WEAPON], own[END_WEAPON]):
                weapon = flat(forces.weapons[number])
                needs = fire.needs_of(weapon, own[net.UNIT_KIND], hexes, arc, base)
                expected += weapon[fire.DAMAGE] * fire.ways_to_roll(needs)
            if expected * fire.side_factor(side) > most:
                target, most = other, expected * fire.side_factor(side)
    if target == NONE:
        return fired
    hexes, arc, side, base = _aim(forces, unit, target, at, fighters, shots)
    for number in range(own[FIRST_WEAPON], own[END_WEAPON]):
        weapon, answer = flat(forces.weapons[number]), shots[unit, target]
        needs = fire.needs_of(weapon, own[net.UNIT_KIND], hexes, arc, base)
        if needs < fire.MISSES:
            armour[target] -= (
                weapon[fire.DAMAGE] * fire.side_factor(side) * (rolls[number] >= needs)
            )
            row, fired = flat(records[fired]), fired + 1
            row[2], row[3], row[4] = unit, target, number - own[FIRST_WEAPON]
            row[5], row[6], row[7] = at[unit], at[target], hexes
            row[8], row[9] = answer & COVER != 0, modifier_in(answer)
            row[10], row[11], row[12] = side, needs, rolls[number]
    return fired


@inline
def _next_to_move(units: Any, side: int, at: Any, moved: Any) -> int:
    """The first unit of a side that has yet to move, or NONE."""
    for unit in range(len(units)):
        if units[unit, SIDE] == side and at[unit] != NONE and not moved[unit]:
            return unit
    return NONE


@kernel
def play(
    forces: Forces, starts: Any, first_movers: Any, rolls: Any, out: Any
) -> tuple[int, int, int]:
    """Play some games, and count the moves, shots and falls that they have written.

    Args:
        starts: int64 [game, unit, its number or its facing from 0].
        first_movers: [game, turn]: the side that has lost the initiative.
        rolls: [game, turn, weapon]: the sum of 2d6.
        out: The armour of each [game, unit], which falls; and room for the three records.
    """
    (armours, moves, fired, falls), units, count = out, forces.units, len(forces.units)
    at, fighters = np.empty(count, np.int64), np.zeros((count, FIGHTER), np.int64)
    moved, shots = np.empty(count, np.bool_), np.empty((count, count), np.uint16)
    made = shot = fallen = 0
    for game in range(len(starts)):
        for unit in range(count):
            at[unit], fighters[unit, FACED] = starts[game, unit, 0], starts[game, unit, 1]
        for turn in range(first_movers.shape[1]):
            for unit in range(count):
                moved[unit], fighters[unit, DODGING] = False, 0
                fighters[unit, ATTACKING] = units[unit, GUNNERY]
            if min(_next_to_move(units, 0, at, moved), _next_to_move(units, 1, at, moved)) == NONE:
                break
            for step in range(2 * count):
                unit = _next_to_move(units, (first_movers[game, turn] + step) & 1, at, moved)
                if unit != NONE:
                    moves[made, 0], moves[made, 1], moves[made, 2] = game, turn + 1, unit
                    _move(forces, unit, at, fighters, moved, shots, moves[made, 3:])
                    made += 1
            state, before = (at, fighters, shots, armours[game]), shot
            for unit in range(count):
                if at[unit] != NONE:
                    shot = _fire(forces, unit, state, flat(rolls[game, turn]), fired, shot)
            for row in range(before, shot):
                fired[row, 0], fired[row, 1] = game, turn + 1
            for unit in range(count):
                if at[unit] != NONE and armours[game, unit] <= 0:
                    falls[fallen, 0], falls[fallen, 1] = game, turn + 1
                    falls[fallen, 2], falls[fallen, 3] = unit, at[unit]
                    at[unit], fallen = NONE, fallen + 1
    return made, shot, fallen
