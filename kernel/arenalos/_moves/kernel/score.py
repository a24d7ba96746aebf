"""From destinations and sight to features, scores and their order. Hexes and tables share it."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._base.jit import helper, inline, kernel
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.indices import bits_of, flat

# A place's facts: the features that no facing changes, then the enemies ahead and behind for each.
_AHEAD, _BEHIND = a.AHEAD - 1, a.AHEAD + 5
_FACTS = a.AHEAD + 12


@inline
def _answer(cells: Any, modifiers: Any, row: int, column: int) -> int:
    cell, added = flat(cells)[row * len(cells) + column], flat(modifiers)
    more = (cell & VISIBLE) * added[2 * column] + ((cell & COVER) >> 1) * added[2 * column + 1]
    return cell + (more << COUNT_SHIFT)


@kernel
def gather(
    out: Any,
    theirs: Any,
    back: Any,
    mine: Any,
    places: Any,
    firsts: Any,
    movers: Any,
    chosen: Any,
    answers: Any,
) -> None:
    """Read the shots between each mover's places and its `chosen` enemies.

    Each way has its cells, and for each target what its place adds and what cover would.
    """
    for n in range(len(movers)):
        for slot in chosen:
            enemy, at = movers[n, a.OTHERS + slot], flat(places)
            fired, taken = flat(answers[a.OUT, slot]), flat(answers[a.IN, slot])
            for place in range(firsts[n, 0], firsts[n + 1, 0] if enemy != a.NONE else 0):
                fired[place] = _answer(out, theirs, at[place], enemy)
                taken[place] = _answer(back, mine, enemy, at[place])


@kernel
def count_seers(cells: Any, rows: Any, columns: Any, counts: Any) -> None:
    """Add to each column's count the `rows` that see it."""
    wanted, tally = flat(columns), flat(counts)
    for row in rows:
        seen = flat(cells[row])
        for n in range(len(columns)):
            tally[n] += seen[wanted[n]] & VISIBLE


@helper
def _describe(points: Any, at: int, mover: Any, answers: Any, place: int, facts: Any) -> None:
    """Add up the facts of one place, at the point `at`."""
    nearest, above, present = np.inf, 0.0, 0
    enemies, places, shots = answers.shape[1], answers.shape[2], flat(answers)
    on_hexes = mover[a.FACING] != a.NONE
    for slot in range(enemies):
        enemy = mover[a.OTHERS + slot]
        if enemy == a.NONE:
            continue
        across, down = (
            points[3 * enemy] - points[3 * at],
            points[3 * enemy + 1] - points[3 * at + 1],
        )
        rise = points[3 * at + 2] - points[3 * enemy + 2]
        if on_hexes:
            nearest = min(nearest, abs(across) + max(abs(down) - abs(across), 0.0) / 2)
        else:
            nearest = min(nearest, np.sqrt(across * across + down * down + rise * rise))
        above, present = above + rise, present + 1
        out = shots[slot * places + place] & a.KNOWN - 1
        back = shots[(enemies + slot) * places + place] & a.KNOWN - 1
        if not out | back:
            continue
        facts[a.SEEN] += out & VISIBLE
        facts[a.COVER] += (out & COVER) >> 1
        facts[a.MODIFIER] += out >> COUNT_SHIFT
        facts[a.SEEN_BY] += back & VISIBLE
        facts[a.COVER_AGAINST] += (back & COVER) >> 1
        facts[a.MODIFIER_AGAINST] += back >> COUNT_SHIFT
        if not on_hexes:
            facts[_AHEAD + 1] += out & VISIBLE  # a model shoots all round
            continue
        # The square of `along` is `length` at 60 degrees from a facing, or from its opposite.
        length = 3 * across * across + down * down
        for way in range(1, 4):
            along = -2 * down if way == 1 else 3 * across + (down if way == 3 else -down)
            front = way if along > 0 else way + 3
            facts[_AHEAD + front] += out & (along != 0) & (along * along >= length)
            facts[_BEHIND + 2 * way + 3 - front] += back & (along * along > length)
    if present:
        facts[a.RANGE], facts[a.HEIGHT] = nearest, above / present


@helper
def _sorted(bits: Any, count: int, keys: Any, spare: Any, tallies: Any) -> Any:
    """A stable radix sort of float32 `bits`, greatest first. Each key's low half is an index."""
    some, every = np.int64(0), np.int64(-1)
    for n in range(count):
        word = np.int64(bits[n])  # sign and magnitude, made into a number that falls as it rises
        key = ((word & 0x7FFFFFFF) if word >> 31 else -word) + (1 << 31)
        keys[n], some, every = key << 32 | n, some | key, every & key
    shift = 0  # Bits that all keys share are skipped, and round weights leave many.
    while shift < 32:
        if not (some ^ every) >> shift & 1:
            shift += 1
            continue
        for digit in range(256):
            tallies[digit] = 0
        for n in range(count):
            tallies[keys[n] >> 32 + shift & 255] += 1
        total = 0
        for digit in range(256):
            tallies[digit], total = total, total + tallies[digit]
        for n in range(count):
            digit = keys[n] >> 32 + shift & 255
            spare[tallies[digit]] = keys[n]
            tallies[digit] += 1
        keys, spare, shift = spare, keys, shift + 8
    return keys


@helper
def _rank_one(found: Any, n: int, weights: Any, top: int, scratch: Any, out: Any, kept: int) -> int:
    """Rank the moves of mover `n` into `out`, from entry `kept` on. Returns the next entry."""
    points, places, moves, costs, firsts, movers, answers, threats = found
    (facts, bases, unsorted, keys), (order, scores, features) = scratch, out
    fact, score, weight, move = flat(facts), flat(unsorted), flat(weights), flat(moves)
    base, cost, feature = flat(bases), flat(costs), flat(features)
    for place in range(firsts[n, 0], firsts[n + 1, 0]):
        own = flat(facts[place])
        for field in range(_FACTS):
            own[field] = 0
        _describe(flat(points), places[place], flat(movers[n]), answers, place, own)
        if len(threats):
            own[a.THREATS], own[a.EXPOSURE] = threats[place, 0], threats[place, 1]
        total = 0.0
        for field in range(a.AHEAD):
            total += weight[field] * own[field]
        base[place] = total

    first, count, best = firsts[n, 1], firsts[n + 1, 1] - firsts[n, 1], 0
    for m in range(first, first + count):
        place, mode = move[3 * m + a.PLACE], move[3 * m + a.MODE]
        faced = _FACTS * place + max(move[3 * m + a.HEADING], 1)
        arcs = weight[a.AHEAD] * fact[faced + _AHEAD] + weight[a.BEHIND] * fact[faced + _BEHIND]
        gait = weight[a.RAN] * (mode == a.RUN) + weight[a.JUMPED] * (mode == a.JUMP)
        score[m - first] = base[place] + arcs + (weight[a.SPENT] * cost[m] + gait)
    ranked = flat(keys)
    if top == 1:
        for m in range(count):
            best = m if score[m] > score[best] else best
        ranked[0] = best
    else:
        ranked = _sorted(bits_of(unsorted), count, ranked, flat(keys[1]), flat(keys[2]))

    for turn in range(min(count, top)):
        m, row = first + (ranked[turn] & 0xFFFFFFFF), a.FEATURE_COUNT * kept
        place, mode = move[3 * m + a.PLACE], move[3 * m + a.MODE]
        faced = _FACTS * place + max(move[3 * m + a.HEADING], 1)
        flat(order)[kept], flat(scores)[kept] = m, score[m - first]
        for field in range(a.AHEAD):
            feature[row + field] = fact[_FACTS * place + field]
        feature[row + a.AHEAD] = fact[faced + _AHEAD]
        feature[row + a.BEHIND] = fact[faced + _BEHIND]
        feature[row + a.SPENT] = cost[m]
        feature[row + a.RAN], feature[row + a.JUMPED] = mode == a.RUN, mode == a.JUMP
        kept += 1
    return kept


@kernel
def rank(
    points: Any,
    places: Any,
    moves: Any,
    costs: Any,
    firsts: Any,
    movers: Any,
    answers: Any,
    threats: Any,
    weights: Any,
    top: int,
) -> tuple[Any, Any, Any]:
    """Each mover's `top` moves, best first: their indices in `moves`, scores and features.

    `places` and the enemies index `points`, which on hexes are (column, half rows down, level).
    On a table a mover's FACING is NONE. `threats` is [place, THREATS or EXPOSURE], or empty.
    """
    kept = most = 0
    for n in range(len(movers)):
        count = firsts[n + 1, 1] - firsts[n, 1]
        kept, most = kept + min(count, top), max(most, count)
    order, scores = np.empty(kept, np.int64), np.empty(kept, np.float32)
    features = np.empty((kept, a.FEATURE_COUNT), np.float32)
    facts, bases = np.empty((len(places), _FACTS), np.float32), np.empty(len(places), np.float64)
    unsorted, keys = np.empty(most, np.float32), np.empty((3, max(most, 256)), np.int64)
    found = points, places, moves, costs, firsts, movers, answers, threats
    scratch, out, kept = (facts, bases, unsorted, keys), (order, scores, features), 0
    for n in range(len(movers)):
        kept = _rank_one(found, n, weights, top, scratch, out, kept)
    return out
