"""The features and the score of each move in a `Survey`, on hexes or on a table.

Most features depend only on where a move ends. So each place first gets a row of *facts*:

    | SEEN ... EXPOSURE | enemies ahead, for each facing | enemies behind, for each facing |

and the weighted sum of the first part, its *base*. A move then adds to its place's base the two
counts for its facing, its cost, its mode and its traits. `features_of` lays the same numbers out
for those moves that a caller wants.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.moves import (
    HEADING,
    JUMP,
    MAX_UNITS,
    MODE,
    MOVE,
    PLACE,
    PLACES,
    RUN,
    TRAIT_BITS,
    TRAIT_COUNT,
    TRAITS,
    trait_of,
)
from arenalos._hex.model.grid import hex_range
from arenalos._hex.moves.kernel.arcs import FRONT, REAR, arc_at, bearing
from arenalos._jit.decorators import inline, kernel
from arenalos._jit.pointers import bits_of, flat

# The columns of the features, in the order of FEATURES. The fields of TRAITS come last.
(
    SEEN, SEEN_BY, RANGE, MODIFIER, IN_COVER, MODIFIER_AGAINST, COVER_AGAINST, HEIGHT, THREATS,
    EXPOSURE, AHEAD, BEHIND, SPENT, RAN, JUMPED, FIRST_TRAIT,
) = range(16)  # fmt: skip
FEATURE_COUNT = FIRST_TRAIT + TRAIT_COUNT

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


@inline
def _describe(
    point: Any, enemies: Any, answers: Any, place: int, on_hexes: bool, facts: Any
) -> None:
    """Fill in the facts of one place, but for THREATS and EXPOSURE."""
    nearest, above = np.inf, 0.0
    present = seen = seen_by = cover = covered = modifier = against = ahead = behind = 0
    count, places, shots = answers.shape[1], answers.shape[2], flat(answers)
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
        out, back = shots[slot * places + place], shots[(count + slot) * places + place]
        if not out | back:
            continue
        seen, seen_by = seen + (out & VISIBLE), seen_by + (back & VISIBLE)
        cover, covered = cover + (out & COVER), covered + (back & COVER)
        modifier, against = modifier + (out >> COUNT_SHIFT), against + (back >> COUNT_SHIFT)
        if on_hexes:
            if hexes <= _NEAR:
                degrees = np.int64(_NEAR_BEARINGS[columns + _NEAR, halves + 2 * _NEAR])
            else:
                degrees = bearing(across, down)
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
def _faced(move: Any, n: int) -> int:
    """The index in the flat facts of move `n`'s place, plus its facing from 0."""
    return _FACTS * move[MOVE * n + PLACE] + max(move[MOVE * n + HEADING] - 1, 0)


@kernel
def score(
    firsts: Any,
    moves: Any,
    costs: Any,
    points: Any,
    enemies: Any,
    answers: Any,
    exposure: Any,
    on_hexes: bool,
    weights: Any,
) -> tuple[Any, Any, Any]:
    """The facts of each place, and the score and the sort key of each move.

    The arguments are the fields of a `Survey` and its `View`. The least key is the best move, and
    of equals the first: it is a number that falls as the score rises, above the move's INDEX. NumPy
    sorts such integers four times as fast as it finds a stable order of the scores.
    """
    facts, bases = np.empty((len(points), _FACTS), np.float32), np.empty(len(points), np.float64)
    weight, move, cost = flat(weights), flat(moves), flat(costs)
    for state in range(len(enemies)):
        for place in range(firsts[state, PLACES], firsts[state + 1, PLACES]):
            own = flat(facts[place])
            _describe(flat(points[place]), flat(enemies[state]), answers, place, on_hexes, own)
            own[THREATS] = own[EXPOSURE] = 0
            for slot in range(len(exposure)):
                own[THREATS] += exposure[slot, place] > 0
                own[EXPOSURE] += exposure[slot, place]
            total = 0.0
            for feature in range(AHEAD):
                total += weight[feature] * own[feature]
            bases[place] = total

    scores, keys = np.empty(len(moves), np.float32), np.empty(len(moves), np.int64)
    fact, scored, bits, key = flat(facts), flat(scores), bits_of(scores), flat(keys)
    # Few traits have a weight, and those seldom change from move to move: sum them when they do.
    weighed, traits, for_traits = 0, 0, 0.0
    for field in range(TRAIT_COUNT):
        mask = (1 << TRAIT_BITS[field + 1]) - (1 << TRAIT_BITS[field])
        weighed |= mask * (weight[FIRST_TRAIT + field] != 0)
    for_ahead, for_behind, for_spent = weight[AHEAD], weight[BEHIND], weight[SPENT]
    for_run, for_jump = weight[RAN], weight[JUMPED]
    for n in range(len(moves)):
        faced, mode = _faced(move, n), move[MOVE * n + MODE]
        arcs = for_ahead * fact[faced + _AHEAD_FACTS] + for_behind * fact[faced + _BEHIND_FACTS]
        if move[MOVE * n + TRAITS] & weighed != traits:
            traits, for_traits = move[MOVE * n + TRAITS] & weighed, 0.0
            for field in range(TRAIT_COUNT):
                for_traits += weight[FIRST_TRAIT + field] * _trait_of(traits, field)
        for_mode = for_run * (mode == RUN) + for_jump * (mode == JUMP)
        spent = for_spent * cost[n] + for_mode + for_traits
        scored[n] = bases[np.uint32(move[MOVE * n + PLACE])] + arcs + spent
    for n in range(len(moves)):
        word = np.int64(bits[n])  # a float's bits are its sign, then a number that grows with it
        key[n] = ((word & 0x7FFFFFFF) if word >> 31 else -word) << 32 | n
    return facts, scores, keys


@kernel
def features_of(facts: Any, moves: Any, costs: Any, chosen: Any) -> Any:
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
    return features
