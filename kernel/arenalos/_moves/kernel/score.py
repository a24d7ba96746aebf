"""From destinations and sight to features, scores and their order. Hexes and tables share it."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.pointers import flat
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import MOVE
from arenalos._moves.kernel.order import BINS_A_SCORE, DIGITS, INDEX, sort

# A place's facts: the features that no facing changes, then the enemies ahead and behind for each.
_AHEAD, _BEHIND = a.AHEAD - 1, a.AHEAD + 5
_FACTS = a.AHEAD + 12
_TRAITS = a.FEATURE_COUNT - a.MOVED
_COUNT_BITS = 10  # six counts of enemies, one for each facing, share a word
assert a.MAX_UNITS < 1 << _COUNT_BITS


def _arcs() -> Any:
    """Two words for each sector round a hex: 1 for each facing that has it ahead, then behind.

    The arcs end on the three lines of hexes, so a sector is which side of each line it lies on.
    """
    found = np.zeros((3, 3, 3, 2), np.int64)
    for across, down in itertools.product(range(-2, 3), repeat=2):
        sector = found[tuple(np.sign([across, across - down, across + down]) + 1)]
        length = 3 * across**2 + down**2  # the square of `along` at 60 degrees from a facing
        for way, (x, y) in enumerate([(0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)]):
            along = 3 * across * x + down * y
            sector[0] |= (along > 0 and along**2 >= length) << _COUNT_BITS * way
            sector[1] |= (along < 0 and along**2 > length) << _COUNT_BITS * way
    return found.ravel()


_ARCS = _arcs()


@inline
def _answer(cells: Any, modifiers: Any, row: int, column: int) -> int:
    cell, added = flat(cells)[row * len(cells) + column], flat(modifiers)
    more = (cell & VISIBLE) * added[2 * column] + ((cell & COVER) >> 1) * added[2 * column + 1]
    return cell + (more << COUNT_SHIFT)


@kernel
def gather(
    out: Any,
    out_modifiers: Any,
    back: Any,
    back_modifiers: Any,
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
                taken[place] = _answer(back, back_modifiers, enemy, at[place])
                # Sight is mutual, and a column is slow to read: with none, read a row that is near.
                seen = taken[place] & VISIBLE
                fired[place] = _answer(out, out_modifiers, at[place] * seen, enemy) * seen


@kernel
def count_observers(cells: Any, rows: Any, firsts: Any, columns: Any, counts: Any) -> None:
    """Add to `counts` [n, column] how many of the `rows` from `firsts[n]` to the next see it."""
    wanted = flat(columns)
    for n in range(len(counts)):
        count = flat(counts[n])
        for row in rows[firsts[n] : firsts[n + 1]]:
            seen = flat(cells[row])
            for column in range(len(columns)):
                count[column] += seen[wanted[column]] & VISIBLE


@kernel
def add_threats(threats: Any, observers: Any, firsts: Any) -> None:
    """Count enemies into [place, THREATS or EXPOSURE], from the counts of `count_observers`."""
    for n in range(len(observers)):
        for place in range(len(threats)):
            threats[place, 0] += observers[n, place] > 0
            threats[place, 1] += observers[n, place] / (firsts[n + 1] - firsts[n])


@inline
def _sign(number: float) -> int:
    return (number > 0) - (number < 0)


@inline
def _describe(points: Any, at: int, mover: Any, answers: Any, place: int, facts: Any) -> None:
    """Fill in the facts of one place, at the point `at`."""
    nearest, above = np.inf, 0.0
    present = seen = seen_by = cover = covered = modifier = against = ahead = behind = 0
    enemies, places, shots = answers.shape[1], answers.shape[2], flat(answers)
    on_hexes = mover[a.FACING] != a.NONE
    for slot in range(enemies):
        enemy = mover[a.OTHERS + slot]
        if enemy == a.NONE:
            continue
        across = points[3 * enemy] - points[3 * at]
        down = points[3 * enemy + 1] - points[3 * at + 1]
        rise = points[3 * at + 2] - points[3 * enemy + 2]
        above, present = above + rise, present + 1
        if on_hexes:
            nearest = min(nearest, max(abs(across), (abs(across) + abs(down)) / 2))
        else:
            nearest = min(nearest, np.sqrt(across * across + down * down + rise * rise))
        out = shots[slot * places + place] & a.KNOWN - 1
        back = shots[(enemies + slot) * places + place] & a.KNOWN - 1
        if not out | back:
            continue
        seen, seen_by = seen + (out & VISIBLE), seen_by + (back & VISIBLE)
        cover, covered = cover + (out & COVER), covered + (back & COVER)
        modifier, against = modifier + (out >> COUNT_SHIFT), against + (back >> COUNT_SHIFT)
        if on_hexes:
            sector = 13 + 9 * _sign(across) + 3 * _sign(across - down) + _sign(across + down)
            ahead += _ARCS[2 * sector] * (out & VISIBLE)
            behind += _ARCS[2 * sector + 1] * (back & VISIBLE)
        else:
            ahead = seen  # a model shoots all round
    facts[a.SEEN], facts[a.COVER], facts[a.MODIFIER] = seen, cover // COVER, modifier
    facts[a.SEEN_BY], facts[a.COVER_AGAINST] = seen_by, covered // COVER
    facts[a.MODIFIER_AGAINST] = against
    facts[a.RANGE], facts[a.HEIGHT] = (nearest, above / present) if present else (0.0, 0.0)
    facts[a.THREATS] = facts[a.EXPOSURE] = 0
    for way in range(6):
        facts[_AHEAD + 1 + way] = ahead >> _COUNT_BITS * way & (1 << _COUNT_BITS) - 1
        facts[_BEHIND + 1 + way] = behind >> _COUNT_BITS * way & (1 << _COUNT_BITS) - 1


@inline
def _trait(traits: int, number: int) -> int:
    """One field of a move's TRAITS."""
    first, last = a.TRAIT_BITS[number], a.TRAIT_BITS[number + 1]
    return (traits & (1 << last) - 1) >> first


@helper
def _rank_one(found: Any, n: int, weights: Any, top: int, scratch: Any, out: Any, kept: int) -> int:
    """Rank the moves of mover `n` into `out`, from entry `kept` on. Returns the next entry."""
    points, places, moves, costs, firsts, movers, answers, threats = found
    (bases, mode_weights, unsorted, keys, tallies), (order, scores, facts) = scratch, out
    fact, score, weight, move = flat(facts), flat(unsorted), flat(weights), flat(moves)
    base, cost = flat(bases), flat(costs)
    for place in range(firsts[n, 0], firsts[n + 1, 0]):
        own = flat(facts[place])
        _describe(flat(points), places[place], flat(movers[n]), answers, place, own)
        if len(threats):
            own[a.THREATS], own[a.EXPOSURE] = threats[place, 0], threats[place, 1]
        total = 0.0
        for field in range(a.AHEAD):
            total += weight[field] * own[field]
        base[place] = total

    first, count, best = firsts[n, 1], firsts[n + 1, 1] - firsts[n, 1], 0
    if not count:
        return kept
    # Few traits have a weight, and those seldom change from move to move: sum them when they do.
    weighed, traits, for_traits = 0, 0, 0.0
    for number in range(_TRAITS):
        field = (1 << a.TRAIT_BITS[number + 1]) - (1 << a.TRAIT_BITS[number])
        weighed |= field * (weight[a.MOVED + number] != 0)
    for_ahead, for_behind, for_spent = weight[a.AHEAD], weight[a.BEHIND], weight[a.SPENT]
    for_mode = flat(mode_weights)
    for_mode[a.STAND] = for_mode[a.WALK] = 0
    for_mode[a.RUN], for_mode[a.JUMP] = weight[a.RAN], weight[a.JUMPED]
    for m in range(first, first + count):
        place, mode = move[MOVE * m + a.PLACE], move[MOVE * m + a.MODE]
        faced = _FACTS * place + max(move[MOVE * m + a.HEADING], 1)
        arcs = for_ahead * fact[faced + _AHEAD] + for_behind * fact[faced + _BEHIND]
        if move[MOVE * m + a.TRAITS] & weighed != traits:
            traits, for_traits = move[MOVE * m + a.TRAITS] & weighed, 0.0
            for number in range(_TRAITS):
                for_traits += weight[a.MOVED + number] * _trait(traits, number)
        spent = for_spent * cost[m] + for_mode[mode] + for_traits
        score[m - first] = base[place] + arcs + spent
    ranked = flat(keys)
    if top == 1:
        for m in range(count):
            best = m if score[m] > score[best] else best
        ranked[0] = best
    else:
        ranked = sort(unsorted, count, keys, tallies)

    for turn in range(min(count, top)):
        m = ranked[turn] & INDEX
        flat(order)[kept], flat(scores)[kept] = first + m, score[m]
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
    """Each mover's `top` moves, best first: their indices in `moves` and their scores.

    Also returns the facts of each place, for `features_of`.

    `places` and the enemies index `points`, which on hexes are (column, half rows down, level).
    On a table a mover's FACING is NONE. `threats` is [place, THREATS or EXPOSURE], or empty.
    """
    kept = most = 0
    for n in range(len(movers)):
        count = firsts[n + 1, 1] - firsts[n, 1]
        kept, most = kept + min(count, top), max(most, count)
    order, scores = np.empty(kept, np.int64), np.empty(kept, np.float32)
    facts, bases = np.empty((len(places), _FACTS), np.float32), np.empty(len(places), np.float64)
    unsorted, keys = np.empty(most, np.float32), np.empty((2, most), np.int64)
    tallies = np.empty(max(BINS_A_SCORE * most, DIGITS), np.int32)
    mode_weights = np.empty(4, np.float64)
    found = points, places, moves, costs, firsts, movers, answers, threats
    scratch, out, kept = (bases, mode_weights, unsorted, keys, tallies), (order, scores, facts), 0
    for n in range(len(movers)):
        kept = _rank_one(found, n, weights, top, scratch, out, kept)
    return out


@kernel
def features_of(facts: Any, moves: Any, costs: Any, order: Any) -> Any:
    """float32 [move, feature], for the `moves` that `order` picks."""
    features = np.empty((len(order), a.FEATURE_COUNT), np.float32)
    move = flat(moves)
    for turn in range(len(order)):
        m, feature = order[turn], flat(features[turn])
        fact, mode = flat(facts[move[MOVE * m + a.PLACE]]), move[MOVE * m + a.MODE]
        facing = max(move[MOVE * m + a.HEADING], 1)
        for field in range(a.AHEAD):
            feature[field] = fact[field]
        feature[a.AHEAD], feature[a.BEHIND] = fact[_AHEAD + facing], fact[_BEHIND + facing]
        feature[a.SPENT] = flat(costs)[m]
        feature[a.RAN], feature[a.JUMPED] = mode == a.RUN, mode == a.JUMP
        for number in range(_TRAITS):
            feature[a.MOVED + number] = _trait(move[MOVE * m + a.TRAITS], number)
    return features
