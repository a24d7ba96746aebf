"""The features and the score of each move in a `Survey`, on hexes or on a table.

Most features depend only on where a move ends. So each place first gets a row of *facts*:

    | SEEN ... EXPOSURE | PATH | for each facing: enemies ahead | enemies behind | the way on |

and a *base* for each facing, which is their weighted sum. A move then adds to its base its cost,
its mode, its traits, and the damage that it deals and takes.

Damage depends on a move's facing and modifiers. So a place first lists its *duels*, one for each
enemy that it sees or is seen by, with all that its moves share worked out. Each move then reads two
entries of the damage table for each duel.

`features_of` lays the same numbers out for those moves that a caller wants.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.moves import (
    ALTITUDE,
    ALTITUDE_BIT,
    ANY_FACING,
    ATTACKER_BIT,
    ATTACKER_MODIFIER,
    ATTACKING,
    FACED,
    HEADING,
    JUMP,
    LEAN_SHIFT,
    MAX_UNITS,
    MODE,
    MOST_MODIFIER,
    MOVE,
    MOVED,
    MOVES,
    NONE,
    ONWARD,
    PATH,
    PLACE,
    PRONE,
    RUN,
    STAND,
    TARGET_MODIFIER,
    TRAIT_COUNT,
    TRAITS,
)
from arenalos._hex.model.grid import hex_range
from arenalos._hex.moves.kernel import fire
from arenalos._hex.moves.kernel.arcs import FRONT, REAR, SAME_HEX, arc_at, bearing, side_struck
from arenalos._hex.moves.kernel.stepping import trait_in
from arenalos._hex.moves.kernel.view import is_empty_stop
from arenalos._jit.forward import helper, inline, kernel
from arenalos._jit.pointers import bits_of, flat

# The columns of the features, in the order of FEATURES. The fields of TRAITS follow these.
(
    SEEN, SEEN_BY, RANGE, MODIFIER, IN_COVER, MODIFIER_AGAINST, COVER_AGAINST, HEIGHT, THREATS,
    EXPOSURE, AHEAD, BEHIND, SPENT, RAN, JUMPED, FIRST_TRAIT,
) = range(16)  # fmt: skip
DEALT, TAKEN, PATH_RANGE, TURNING, STALLED, FEATURE_COUNT = range(
    FIRST_TRAIT + TRAIT_COUNT, FIRST_TRAIT + TRAIT_COUNT + 6
)


INDEX = 0xFFFFFFFF  # the bits of a sort key that hold its move's index

_PATH_FACT = AHEAD
_AHEAD_FACTS, _BEHIND_FACTS, _ONWARD_FACTS, _FACTS = range(_PATH_FACT + 1, _PATH_FACT + 20, 6)
_NO_NEARER = 4  # is added to the TURNING in a fact of the way on, if a move without a shot stalls

# The scratch sums are a place's six bases, what stalling adds to each, what each mode adds, and
# what each value of the *small traits* adds, which lie between MOVED and ALTITUDE.
_FOR_MODES, _FOR_TRAITS, _SMALL_TRAITS = 12, 16, 1 << ALTITUDE_BIT - ATTACKER_BIT

# Six counts of enemies, one for each facing, share a word, so that one addition serves them all.
_COUNT_BITS = 10
assert MAX_UNITS < 1 << _COUNT_BITS
# For each bearing: a word with a count of 1 for each facing that has it in that arc.
_IN_FRONT, _IN_REAR = (
    (arc_at(np.arange(361)[:, None], np.arange(6)) == arc) @ (1 << _COUNT_BITS * np.arange(6))
    for arc in (FRONT, REAR)
)
# The bearings of the hexes within this range, as an arctangent costs more than the rest of a score.
_NEAR = 32
_NEAR_BEARINGS = bearing(*np.ogrid[-_NEAR : _NEAR + 1, -2 * _NEAR : 2 * _NEAR + 1]).astype(
    np.uint16
)
_OPPOSITE = np.append((np.arange(360) + 180) % 360, SAME_HEX)
_DEGREES, _FACINGS = np.arange(361)[:, None], np.arange(6)
# For each bearing: two bits for each facing, with its arc.
_ARCS = arc_at(_DEGREES, _FACINGS) @ (1 << 2 * _FACINGS)
# For each lean from -1 and each bearing: a bit for each facing that a shot from there hits behind.
_BEHIND = (side_struck(_DEGREES, _FACINGS, 90, np.arange(-1, 2)[:, None, None]) == REAR) @ (
    1 << _FACINGS
)
# For each ONWARD and each facing: the hexsides to turn, to face the nearest of those ways.
_TURNS = np.array(
    [
        min((3 - abs(abs(way - facing) - 3) for way in range(6) if onward >> way & 1), default=0)
        for onward in range(ANY_FACING + 1)
        for facing in range(6)
    ],
    np.uint8,
)
_NO_WAY = 1e6  # further than any path

# The columns of a duel. For the shot OUT and for the one BACK: its row in the damage table, and its
# base before the move's modifiers. Then the move's ARCS on the enemy, and whether it HITS_REAR; the
# enemy's arc, the facings that are HIT_BEHIND, and what lying prone adds; and its PLACE_IN line.
(
    _OUT_ROW, _OUT_BASE, _ARCS_ON, _HITS_REAR, _BACK_ROW, _BACK_BASE, _ITS_ARC, _HIT_BEHIND, _LYING,
    _PLACE_IN,
) = range(_DUEL := 10)  # fmt: skip
# A duel is its enemy's ALONE, or has MORE after it, or is the LAST. After the LAST_OR_NONE, the
# enemy may instead choose a reply with no shot either way.
_ALONE, _MORE, _LAST, _LAST_OR_NONE = range(4)
_FACTORS = fire.side_factor(np.array([FRONT, REAR]))
# What an enemy that chooses a reply loses by a point of damage, if it gains 1 by one. The default
# weights price the two alike.
CAUTION = 1.0


@inline
def modifier_in(answer: Any) -> Any:
    """The terrain's modifier in an answer, or in each of an array."""
    return answer >> COUNT_SHIFT & MOST_MODIFIER


@inline
def lean_in(answer: Any) -> Any:
    """The lean in an answer, or in each of an array of signed numbers."""
    return (answer >> LEAN_SHIFT & 1) - (answer >> LEAN_SHIFT & 2)


@inline
def bearing_of(across: int, down: int) -> Any:
    """`bearing`, from a table where it is near."""
    if abs(across) <= _NEAR and abs(down) <= 2 * _NEAR:
        return np.int64(flat(_NEAR_BEARINGS)[(across + _NEAR) * (4 * _NEAR + 1) + down + 2 * _NEAR])
    return bearing(float(across), float(down))


@inline
def _describe(
    point: Any, enemies: Any, count: int, answers: Any, place: int, on_hexes: bool, facts: Any
) -> None:
    """Fill in the facts of one place against `count` enemies, but for THREATS and EXPOSURE."""
    nearest, above = np.inf, 0.0
    present = seen = seen_by = cover = covered = modifier = against = ahead = behind = 0
    slots, places, shots = answers.shape[1], answers.shape[2], flat(answers)
    for slot in range(count):
        across, down = enemies[3 * slot] - point[0], enemies[3 * slot + 1] - point[1]
        if np.isnan(across):
            continue
        rise = point[2] - enemies[3 * slot + 2]
        above, present = above + rise, present + 1
        columns, halves = int(across), int(down)
        hexes = hex_range(columns, halves)
        apart = hexes if on_hexes else np.sqrt(across * across + down * down + rise * rise)
        nearest = min(nearest, apart)
        out, back = shots[slot * places + place], shots[(slots + slot) * places + place]
        if not out | back:
            continue
        seen, seen_by = seen + (out & VISIBLE), seen_by + (back & VISIBLE)
        cover, covered = cover + (out & COVER), covered + (back & COVER)
        modifier, against = modifier + modifier_in(out), against + modifier_in(back)
        if on_hexes:
            degrees = bearing_of(columns, halves)
            ahead += _IN_FRONT[degrees] * (out & VISIBLE)
            behind += _IN_REAR[degrees] * (back & VISIBLE)
        else:
            ahead = seen  # a model shoots all round
    facts[SEEN], facts[IN_COVER], facts[MODIFIER] = seen, cover // COVER, modifier
    facts[SEEN_BY], facts[COVER_AGAINST] = seen_by, covered // COVER
    facts[MODIFIER_AGAINST] = against
    facts[RANGE], facts[HEIGHT] = (nearest, above / present) if present else (0.0, 0.0)
    for way in range(6):
        facts[_AHEAD_FACTS + way] = ahead >> _COUNT_BITS * way & (1 << _COUNT_BITS) - 1
        facts[_BEHIND_FACTS + way] = behind >> _COUNT_BITS * way & (1 << _COUNT_BITS) - 1


@inline
def _list_duels(view: Any, state: int, place: int, duels: Any) -> int:
    """List a place's duels with the enemies' replies, or if there are none with the enemies."""
    points, enemies, answers, _, _, standing, fighters, arms, _ = view
    slots, places, shots = answers.shape[1], answers.shape[2], flat(answers)
    point, theirs, own = flat(points[place]), flat(enemies[state]), flat(fighters[state, 0])
    slot, count = standing if slots > standing else 0, 0
    each = (slots - slot) // max(standing, 1)
    for _ in range(standing):
        first, options = count, 0
        for _ in range(each):
            out, back = shots[slot * places + place], shots[(slots + slot) * places + place]
            across, down = theirs[3 * slot] - point[0], theirs[3 * slot + 1] - point[1]
            slot += 1
            options += not np.isnan(across)
            if not out | back or np.isnan(across):
                continue
            duel, other = flat(duels[count]), flat(fighters[state, slot])
            hexes, degrees = hex_range(int(across), int(down)), bearing_of(int(across), int(down))
            duel[_OUT_ROW] = fire.row_of(flat(arms[0]), out & VISIBLE, hexes)
            duel[_BACK_ROW] = fire.row_of(flat(arms[slot]), back & VISIBLE, hexes)
            duel[_OUT_BASE] = fire.base_of(own, other, modifier_in(out), hexes)
            duel[_BACK_BASE] = other[ATTACKING] + modifier_in(back)
            duel[_ARCS_ON], duel[_LYING] = _ARCS[degrees], fire.prone_modifier(hexes)
            duel[_HIT_BEHIND] = _BEHIND[lean_in(np.int64(back)) + 1, degrees]
            duel[_ITS_ARC], duel[_HITS_REAR], duel[_PLACE_IN] = fire.ANY_ARC, 0, _MORE
            if other[FACED] != NONE:
                seen_from, facing = _OPPOSITE[degrees], other[FACED]
                duel[_ITS_ARC] = _ARCS[seen_from] >> 2 * facing & 3
                duel[_HITS_REAR] = _BEHIND[lean_in(np.int64(out)) + 1, seen_from] >> facing & 1
            count += duel[_OUT_ROW] | duel[_BACK_ROW] != 0
        if count > first:
            last = _LAST_OR_NONE if options > count - first else _LAST
            duels[count - 1, _PLACE_IN] = last if options > 1 else _ALONE
    return count


@inline
def _exchange(duels: Any, count: int, damage: Any, facing: int, traits: int) -> tuple[Any, Any]:
    """The damage that a move deals to its best target, and takes from all.

    Of an enemy's replies, that counts which gains it most, or of equals the first.
    """
    attacking, dodging = trait_in(traits, ATTACKER_MODIFIER), trait_in(traits, TARGET_MODIFIER)
    dealt = taken = suffered = inflicted = 0.0
    gain, lying = -np.inf, trait_in(traits, PRONE)
    for n in range(0, _DUEL * count, _DUEL):
        arc, base = duels[n + _ARCS_ON] >> 2 * facing & 3, duels[n + _OUT_BASE] + attacking
        out = (
            damage[duels[n + _OUT_ROW] + fire.entry_of(arc, base)] * _FACTORS[duels[n + _HITS_REAR]]
        )
        base = duels[n + _BACK_BASE] + dodging + lying * duels[n + _LYING]
        back = damage[duels[n + _BACK_ROW] + fire.entry_of(duels[n + _ITS_ARC], base)]
        back *= _FACTORS[duels[n + _HIT_BEHIND] >> facing & 1]
        if duels[n + _PLACE_IN] == _ALONE:
            dealt, taken = max(dealt, out), taken + back
            continue
        if back - CAUTION * out > gain:
            gain, suffered, inflicted = back - CAUTION * out, out, back
        if duels[n + _PLACE_IN] != _MORE:
            if gain >= 0 or duels[n + _PLACE_IN] == _LAST:
                dealt, taken = max(dealt, suffered), taken + inflicted
            gain = -np.inf
    return dealt, taken


@inline
def _to_go(path: Any, facing: int) -> tuple[Any, float]:
    """The TURNING at a place's path and a facing, and a number that falls as the unit gets on."""
    onward = int(path[ONWARD])
    turning = np.int64(_TURNS[6 * onward + facing])
    return turning, 4 * path[PATH] + turning + _NO_WAY * (onward == 0)


@inline
def _faced(move: Any, n: int) -> int:
    """The index in the flat facts of move `n`'s place, plus its facing from 0."""
    return _FACTS * move[MOVE * n + PLACE] + max(move[MOVE * n + HEADING] - 1, 0)


@inline
def _weigh_place(
    view: Any, place: int, weight: Any, at_start: float, facts: Any, bases: Any
) -> None:
    """Fill in the rest of a place's facts, and its base for each facing."""
    exposure, path = view[3], flat(view[4][place])
    facts[THREATS], facts[EXPOSURE], facts[_PATH_FACT] = 0, 0, path[PATH]
    for slot in range(len(exposure)):
        facts[THREATS] += exposure[slot, place] > 0
        facts[EXPOSURE] += exposure[slot, place]
    base = weight[PATH_RANGE] * facts[_PATH_FACT]
    for feature in range(AHEAD):
        base += weight[feature] * facts[feature]
    for way in range(6):
        turning, to_go = _to_go(path, way)
        facts[_ONWARD_FACTS + way] = turning + _NO_NEARER * (to_go >= at_start)
        arcs = (
            weight[AHEAD] * facts[_AHEAD_FACTS + way] + weight[BEHIND] * facts[_BEHIND_FACTS + way]
        )
        bases[way] = base + arcs + weight[TURNING] * turning
        bases[6 + way] = weight[STALLED] * (to_go >= at_start)


@helper
def _score_state(
    survey: Any, view: Any, on_hexes: bool, weights: Any, state: int, work: Any, out: Any
) -> None:
    """Fill in the facts, the damage and the scores of one state."""
    (firsts, moves, costs), (facts, exchanges, scores), (duels, sums) = survey, out, work
    points, enemies, answers, _, paths, standing, _, _, damage = view
    weight, move, cost, bases = flat(weights), flat(moves), flat(costs), flat(sums)
    first, last, theirs = firsts[state, MOVES], firsts[state + 1, MOVES], flat(enemies[state])
    at_start, hunts, stand = np.inf, False, first
    for slot in range(standing if on_hexes else 0):
        hunts |= not np.isnan(theirs[3 * slot])
    while stand < last and move[MOVE * stand + MODE] != STAND:
        stand += 1
    for_dealt, for_taken, for_spent = weight[DEALT], weight[TAKEN], weight[SPENT]
    for_hexes, for_altitude = weight[FIRST_TRAIT + MOVED], weight[FIRST_TRAIT + ALTITUDE]
    place, count, exchanged, scored = NONE, 0, flat(exchanges), flat(scores)
    # The first round is for standing still alone, to find whether a move can stall.
    for step in range(first - (hunts and stand < last), last):
        n = stand if step < first else step
        if move[MOVE * n + PLACE] != place:
            place = move[MOVE * n + PLACE] + 0
            own = flat(facts[place])
            _describe(flat(points[place]), theirs, standing, answers, place, on_hexes, own)
            _weigh_place(view, place, weight, at_start, own, bases)
            count = _list_duels(view, state, place, duels) if hunts else 0
        facing, traits = max(move[MOVE * n + HEADING] - 1, 0), move[MOVE * n + TRAITS] + 0
        dealt, taken = _exchange(flat(duels), count, flat(damage), facing, traits)
        if step < first:
            at_start, place = np.inf if dealt else _to_go(flat(paths[place]), facing)[1], NONE
        exchanged[2 * n], exchanged[2 * n + 1] = dealt, taken
        fight = for_dealt * dealt + for_taken * taken + bases[6 + facing] * (dealt == 0)
        spent = for_spent * cost[n] + bases[_FOR_MODES + move[MOVE * n + MODE]]
        gone = for_hexes * trait_in(traits, MOVED) + for_altitude * trait_in(traits, ALTITUDE)
        small = bases[_FOR_TRAITS + (traits >> ATTACKER_BIT & _SMALL_TRAITS - 1)]
        scored[n] = bases[facing] + fight + (spent + gone + small)


@inline
def _weigh_moves(weight: Any, sums: Any) -> None:
    """Fill in what each mode adds to a score, and each value of the small traits."""
    for mode in range(4):
        sums[_FOR_MODES + mode] = weight[RAN] * (mode == RUN) + weight[JUMPED] * (mode == JUMP)
    for small in range(_SMALL_TRAITS):
        sums[_FOR_TRAITS + small] = 0
        for field in range(ATTACKER_MODIFIER, ALTITUDE):
            value = trait_in(small << ATTACKER_BIT, field)
            sums[_FOR_TRAITS + small] += weight[FIRST_TRAIT + field] * value


@kernel
def score(survey: Any, view: Any, on_hexes: Any, weights: Any) -> tuple[Any, Any, Any, Any]:
    """The facts of each place, and the two damages, the score and the sort key of each move.

    `survey` is the `firsts`, `moves` and `costs` of a `Survey`, and `view` its `View` as a plain
    tuple. The least key is the best move, and of equals the first: it is a number that falls as the
    score rises, above the move's INDEX. NumPy sorts such integers four times as fast as it finds a
    stable order of the scores.
    """
    count = len(survey[1])
    facts = np.empty((len(view[0]), _FACTS), np.float32)
    exchanges, scores = np.empty((count, 2), np.float32), np.empty(count, np.float32)
    duels, keys = np.empty((view[2].shape[1], _DUEL), np.int64), np.empty(count, np.int64)
    work = duels, np.empty(_FOR_TRAITS + _SMALL_TRAITS)
    _weigh_moves(flat(weights), work[1])
    for state in range(len(view[1])):
        _score_state(survey, view, on_hexes, weights, state, work, (facts, exchanges, scores))
    bits, key = bits_of(scores), flat(keys)
    for n in range(count):
        word = np.int64(bits[n])  # a float's bits are its sign, then a number that grows with it
        key[n] = ((word & 0x7FFFFFFF) if word >> 31 else -word) << 32 | n
    return facts, exchanges, scores, keys


@kernel
def best_places(firsts: Any, moves: Any, keys: Any, ends: Any, stops: Any, count: Any) -> Any:
    """int64 [state, count]: the best move to each of the best places, best first, and then NONE.

    `ends` are the places' positions. None of `stops`, a lift's stops without the car, is chosen.
    """
    chosen, last = np.empty((len(firsts) - 1, count), np.int64), (1 << 63) - 1
    for state in range(len(chosen)):
        own, key, end = flat(chosen[state]), last, firsts[state + 1, MOVES]
        for rank in range(count):
            own[rank] = last
        for n in range(firsts[state, MOVES], end):
            key, place = min(key, keys[n]), moves[n, PLACE]
            if n + 1 == end or moves[n + 1, PLACE] != place:
                if key < own[count - 1] and not is_empty_stop(stops, ends[place]):
                    for rank in range(count):
                        own[rank], key = min(own[rank], key), max(own[rank], key)
                key = last
        for rank in range(count):
            own[rank] = NONE if own[rank] == last else own[rank] & INDEX
    return chosen


@kernel
def features_of(facts: Any, exchanges: Any, moves: Any, costs: Any, chosen: Any) -> Any:
    """float32 [move, feature], for the `moves` whose indices are `chosen`."""
    features = np.empty((len(chosen), FEATURE_COUNT), np.float32)
    move, fact = flat(moves), flat(facts)
    for row in range(len(chosen)):
        n, own = chosen[row], flat(features[row])
        faced, mode = _faced(move, n), move[MOVE * n + MODE]
        for feature in range(AHEAD):
            own[feature] = fact[_FACTS * move[MOVE * n + PLACE] + feature]
        own[AHEAD], own[BEHIND] = fact[faced + _AHEAD_FACTS], fact[faced + _BEHIND_FACTS]
        own[SPENT], own[RAN], own[JUMPED] = costs[n], mode == RUN, mode == JUMP
        for field in range(TRAIT_COUNT):
            own[FIRST_TRAIT + field] = trait_in(move[MOVE * n + TRAITS], field)
        own[DEALT], own[TAKEN] = exchanges[n, 0], exchanges[n, 1]
        own[PATH_RANGE] = fact[_FACTS * move[MOVE * n + PLACE] + _PATH_FACT]
        no_nearer, own[TURNING] = divmod(int(fact[faced + _ONWARD_FACTS]), _NO_NEARER)
        own[STALLED] = no_nearer * (exchanges[n, 0] == 0)
    return features
