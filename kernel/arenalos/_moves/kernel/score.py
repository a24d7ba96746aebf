"""The features and the score of each move in a `Survey`, on hexes or on a table.

Most features depend only on where a move ends. So each place first gets a row of *facts*:

    | SEEN ... EXPOSURE | enemies ahead, for each facing | enemies behind, for each facing |

and the weighted sum of the first part, its *base*. A move then adds to its place's base the two
counts for its facing, its cost, its mode, its traits and its *outlook*: the features from DEALT on.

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
    ANY_FACING,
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
    MOVES,
    NONE,
    ONWARD,
    PATH,
    PLACE,
    PRONE,
    RUN,
    STAND,
    TARGET_MODIFIER,
    TRAIT_BITS,
    TRAIT_COUNT,
    TRAITS,
    trait_of,
)
from arenalos._hex.model.grid import hex_range
from arenalos._hex.moves.kernel import fire
from arenalos._hex.moves.kernel.arcs import FRONT, REAR, SAME_HEX, arc_at, bearing, side_struck
from arenalos._hex.moves.kernel.view import is_empty_stop
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.pointers import bits_of, flat

# The columns of the features, in the order of FEATURES. The fields of TRAITS follow these.
(
    SEEN, SEEN_BY, RANGE, MODIFIER, IN_COVER, MODIFIER_AGAINST, COVER_AGAINST, HEIGHT, THREATS,
    EXPOSURE, AHEAD, BEHIND, SPENT, RAN, JUMPED, FIRST_TRAIT,
) = range(16)  # fmt: skip
FIRST_OUTLOOK = FIRST_TRAIT + TRAIT_COUNT
DEALT, TAKEN, PATH_RANGE, TURNING, STALLED = range(OUTLOOK := 5)
FEATURE_COUNT = FIRST_OUTLOOK + OUTLOOK

_trait_of = inline(trait_of)  # `_core` knows nothing of kernels

INDEX = 0xFFFFFFFF  # the bits of a sort key that hold its move's index

_AHEAD_FACTS, _BEHIND_FACTS, _FACTS = AHEAD, AHEAD + 6, AHEAD + 12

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
# enemy's arc, the facings that are HIT_BEHIND, and what lying prone adds; and how the duel ENDS.
(
    _OUT_ROW, _OUT_BASE, _ARCS_ON, _HITS_REAR, _BACK_ROW, _BACK_BASE, _ITS_ARC, _HIT_BEHIND, _LYING,
    _ENDS,
) = range(_DUEL := 10)  # fmt: skip


@inline
def modifier_in(answer: Any) -> Any:
    """The terrain's modifier in an answer, or in each of an array."""
    return answer >> COUNT_SHIFT & MOST_MODIFIER


@inline
def lean_in(answer: Any) -> Any:
    """The lean in an answer, or in each of an array of signed numbers."""
    return (answer >> LEAN_SHIFT & 1) - (answer >> LEAN_SHIFT & 2)


@inline
def bearing_of(across: int, down: int) -> int:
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
            duel[_ITS_ARC], duel[_HITS_REAR], duel[_ENDS] = fire.ANY_ARC, 0, 0
            if other[FACED] != NONE:
                seen_from, facing = _OPPOSITE[degrees], other[FACED]
                duel[_ITS_ARC] = _ARCS[seen_from] >> 2 * facing & 3
                duel[_HITS_REAR] = _BEHIND[lean_in(np.int64(out)) + 1, seen_from] >> facing & 1
            count += duel[_OUT_ROW] | duel[_BACK_ROW] != 0
        if count > first:
            duels[count - 1, _ENDS] = options + 1024 * (options > count - first)
    return count


@inline
def _exchange(
    duels: Any, count: int, damage: Any, facing: int, traits: int, mix, ratio
) -> tuple[Any, Any]:
    """The damage that a move deals to its best target, and takes from all."""
    attacking, dodging = _trait_of(traits, ATTACKER_MODIFIER), _trait_of(traits, TARGET_MODIFIER)
    dealt = taken = 0.0
    so = sb = bo = bb = 0.0
    best = -1e30
    for n in range(0, _DUEL * count, _DUEL):
        arc, base = duels[n + _ARCS_ON] >> 2 * facing & 3, duels[n + _OUT_BASE] + attacking
        out = damage[duels[n + _OUT_ROW] + fire.entry_of(arc, base)]
        out *= fire.side_factor(REAR * duels[n + _HITS_REAR])
        base = duels[n + _BACK_BASE] + dodging + _trait_of(traits, PRONE) * duels[n + _LYING]
        back = damage[duels[n + _BACK_ROW] + fire.entry_of(duels[n + _ITS_ARC], base)]
        back *= fire.side_factor(REAR * (duels[n + _HIT_BEHIND] >> facing & 1))
        so, sb = so + out, sb + back
        if back - ratio * out > best:
            best, bo, bb = back - ratio * out, out, back
        if duels[n + _ENDS]:
            k = duels[n + _ENDS] & 1023
            if duels[n + _ENDS] > 1023 and best < 0:
                bo = bb = 0.0
            dealt, taken = (
                max(dealt, mix * bo + (1 - mix) * so / k),
                taken + mix * bb + (1 - mix) * sb / k,
            )
            so = sb = 0.0
            best = -1e30
    return dealt, taken


@inline
def _to_go(paths: Any, move: Any, n: int) -> tuple[int, float]:
    """The TURNING of move `n`, and a number that is less for a move that has less far to go."""
    path = flat(paths[move[MOVE * n + PLACE]])
    onward = int(path[ONWARD])
    turning = np.int64(_TURNS[6 * onward + max(move[MOVE * n + HEADING] - 1, 0)])
    return turning, 4 * path[PATH] + turning + _NO_WAY * (onward == 0)


@inline
def _faced(move: Any, n: int) -> int:
    """The index in the flat facts of move `n`'s place, plus its facing from 0."""
    return _FACTS * move[MOVE * n + PLACE] + max(move[MOVE * n + HEADING] - 1, 0)


@helper
def _score_state(
    survey: Any, view: Any, on_hexes: bool, weights: Any, state: int, duels: Any, out: Any
) -> None:
    """Fill in the facts, the outlooks and the scores of one state."""
    (firsts, moves, costs), (facts, outlooks, scores) = survey, out
    points, enemies, answers, exposure, paths, standing, _, _, damage = view
    weight, move, cost, fact = flat(weights), flat(moves), flat(costs), flat(facts)
    first, last, theirs = firsts[state, MOVES], firsts[state + 1, MOVES], flat(enemies[state])
    at_start, hunts = 0.0, False
    for slot in range(standing if on_hexes else 0):
        hunts |= not np.isnan(theirs[3 * slot])
    for n in range(first, last if hunts else first):
        if move[MOVE * n + MODE] == STAND:
            at_start = _to_go(paths, move, n)[1]
            break
    # Few traits have a weight, and those seldom change from move to move: sum them when they do.
    weighed, traits, for_traits = 0, 0, 0.0
    for field in range(TRAIT_COUNT):
        mask = (1 << TRAIT_BITS[field + 1]) - (1 << TRAIT_BITS[field])
        weighed |= mask * (weight[FIRST_TRAIT + field] != 0)
    for_ahead, for_behind, for_spent = weight[AHEAD], weight[BEHIND], weight[SPENT]
    for_run, for_jump = weight[RAN], weight[JUMPED]
    for_dealt, for_taken = weight[FIRST_OUTLOOK + DEALT], weight[FIRST_OUTLOOK + TAKEN]
    for_turning, for_stalled = weight[FIRST_OUTLOOK + TURNING], weight[FIRST_OUTLOOK + STALLED]
    mix, ratio = (
        (weight[FEATURE_COUNT], weight[FEATURE_COUNT + 1])
        if len(weights) > FEATURE_COUNT
        else (1.0, 1.0)
    )
    place, base, count = NONE, 0.0, 0
    for n in range(first, last):
        if move[MOVE * n + PLACE] != place:
            place = move[MOVE * n + PLACE] + 0
            own = flat(facts[place])
            _describe(flat(points[place]), theirs, standing, answers, place, on_hexes, own)
            own[THREATS] = own[EXPOSURE] = 0
            for slot in range(len(exposure)):
                own[THREATS] += exposure[slot, place] > 0
                own[EXPOSURE] += exposure[slot, place]
            base = weight[FIRST_OUTLOOK + PATH_RANGE] * paths[place, PATH]
            for feature in range(AHEAD):
                base += weight[feature] * own[feature]
            count = _list_duels(view, state, place, duels) if hunts else 0
        faced, mode = _faced(move, n), move[MOVE * n + MODE]
        arcs = for_ahead * fact[faced + _AHEAD_FACTS] + for_behind * fact[faced + _BEHIND_FACTS]
        if move[MOVE * n + TRAITS] & weighed != traits:
            traits, for_traits = move[MOVE * n + TRAITS] & weighed, 0.0
            for field in range(TRAIT_COUNT):
                for_traits += weight[FIRST_TRAIT + field] * _trait_of(traits, field)
        for_mode = for_run * (mode == RUN) + for_jump * (mode == JUMP)
        spent = for_spent * cost[n] + for_mode + for_traits
        facing, own_traits = move[MOVE * n + HEADING] - 1, move[MOVE * n + TRAITS] + 0
        dealt, taken = _exchange(flat(duels), count, flat(damage), facing, own_traits, mix, ratio)
        turning, to_go = _to_go(paths, move, n)
        stalled, outlook = hunts & (dealt == 0) & (to_go >= at_start), flat(outlooks[n])
        outlook[DEALT], outlook[TAKEN], outlook[PATH_RANGE] = dealt, taken, paths[place, PATH]
        outlook[TURNING], outlook[STALLED] = turning, stalled
        fight = for_dealt * dealt + for_taken * taken + for_turning * turning
        flat(scores)[n] = base + arcs + spent + fight + for_stalled * stalled


@kernel
def score(survey: Any, view: Any, on_hexes: bool, weights: Any) -> tuple[Any, Any, Any, Any]:
    """The facts of each place, and the outlook, the score and the sort key of each move.

    `survey` is the `firsts`, `moves` and `costs` of a `Survey`, and `view` its `View` as a plain
    tuple. The least key is the best move, and of equals the first: it is a number that falls as the
    score rises, above the move's INDEX. NumPy sorts such integers four times as fast as it finds a
    stable order of the scores.
    """
    count = len(survey[1])
    facts = np.empty((len(view[0]), _FACTS), np.float32)
    outlooks, scores = np.empty((count, OUTLOOK), np.float32), np.empty(count, np.float32)
    duels, keys = np.empty((view[2].shape[1], _DUEL), np.int64), np.empty(count, np.int64)
    for state in range(len(view[1])):
        _score_state(survey, view, on_hexes, weights, state, duels, (facts, outlooks, scores))
    bits, key = bits_of(scores), flat(keys)
    for n in range(count):
        word = np.int64(bits[n])  # a float's bits are its sign, then a number that grows with it
        key[n] = ((word & 0x7FFFFFFF) if word >> 31 else -word) << 32 | n
    return facts, outlooks, scores, keys


@kernel
def best_places(firsts: Any, moves: Any, keys: Any, ends: Any, stops: Any, count: int) -> Any:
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
def features_of(facts: Any, outlooks: Any, moves: Any, costs: Any, chosen: Any) -> Any:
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
            own[FIRST_TRAIT + field] = _trait_of(move[MOVE * n + TRAITS], field)
        for field in range(OUTLOOK):
            own[FIRST_OUTLOOK + field] = outlooks[n, field]
    return features
