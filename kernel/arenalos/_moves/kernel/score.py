"""From destinations and sight to features, scores and their order. Hexes and tables share it."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._base.jit import helper, inline, kernel
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._moves.kernel import arrays as a

# A place's features that no facing changes, then the enemies ahead and behind for each facing.
_AHEAD, _BEHIND = a.AHEAD - 1, a.AHEAD + 5
_WIDTH = a.AHEAD + 12


@kernel
def gather(
    cells: Any,
    own: Any,
    covered: Any,
    places: Any,
    firsts: Any,
    enemies: Any,
    chosen: Any,
    way: int,
    answers: Any,
) -> None:
    """Read one way of the shots between each mover's places and its `chosen` enemies."""
    for n in range(len(enemies)):
        for slot in chosen:
            enemy = enemies[n, slot]
            for place in range(firsts[n, 0], firsts[n + 1, 0] if enemy != a.NONE else 0):
                row, column = (places[place], enemy) if way == a.OUT else (enemy, places[place])
                cell = cells[row, column]
                more = (cell & VISIBLE) * own[column] + (cell & COVER) // COVER * covered[column]
                answers[way, slot, place] = cell + (more << COUNT_SHIFT)


@kernel
def count_seers(cells: Any, rows: Any, columns: Any, counts: Any) -> None:
    """Add to each column's count the `rows` that see it."""
    for row in rows:
        for n in range(len(columns)):
            counts[n] += cells[row, columns[n]] & VISIBLE


@inline
def _arcs(across: float, down: float, out: int, back: int, facts: Any, place: int) -> None:
    """Count an enemy for each facing that has it within 60 degrees of the front or of the rear."""
    length = 3 * across * across + down * down
    for facing in range(1, 4):
        along = -2 * down if facing == 1 else 3 * across + (down if facing == 3 else -down)
        if along and along * along >= length:
            front = facing if along > 0 else facing + 3
            facts[place, _AHEAD + front] += out
            if along * along > length:
                facts[place, _BEHIND + 2 * facing + 3 - front] += back


@helper
def _describe(
    points: Any, at: int, enemies: Any, answers: Any, on_hexes: bool, facts: Any, place: int
) -> None:
    """Fill in the row of `facts` for one place, at the point `at`."""
    nearest, above, present = np.inf, 0.0, 0
    for slot in range(len(enemies)):
        enemy = enemies[slot]
        if enemy == a.NONE:
            continue
        across, down = points[enemy, 0] - points[at, 0], points[enemy, 1] - points[at, 1]
        rise = points[at, 2] - points[enemy, 2]
        out, back = answers[a.OUT, slot, place] & ~a.KNOWN, answers[a.IN, slot, place] & ~a.KNOWN
        if on_hexes:
            nearest = min(nearest, abs(across) + max(abs(down) - abs(across), 0.0) / 2)
        else:
            nearest = min(nearest, np.sqrt(across * across + down * down + rise * rise))
        above, present = above + rise, present + 1
        if out | back:
            facts[place, a.SEEN] += out & VISIBLE
            facts[place, a.COVER] += (out & COVER) >> 1
            facts[place, a.MODIFIER] += out >> COUNT_SHIFT
            facts[place, a.SEEN_BY] += back & VISIBLE
            facts[place, a.COVER_AGAINST] += (back & COVER) >> 1
            facts[place, a.MODIFIER_AGAINST] += back >> COUNT_SHIFT
            if on_hexes:
                _arcs(across, down, out & VISIBLE, back & VISIBLE, facts, place)
            else:
                facts[place, _AHEAD + 1] += out & VISIBLE  # a model shoots all round
    if present:
        facts[place, a.RANGE], facts[place, a.HEIGHT] = nearest, above / present


@helper
def _sort(bits: Any, count: int, keys: Any, tallies: Any) -> None:
    """A stable radix sort of float32 `bits`, greatest first. Indices end in `keys[0]`, low half."""
    for n in range(4 * 256):
        tallies[n] = 0
    for n in range(count):
        key = np.int64(bits[n])
        key = key if key >> 31 else key ^ 0x7FFFFFFF
        keys[0, n] = key << 32 | n
        for digit in range(4):
            tallies[digit << 8 | key >> 8 * digit & 255] += 1
    for digit in range(4):
        total = 0
        for n in range(digit << 8, digit + 1 << 8):
            tallies[n], total = total, total + tallies[n]
        for n in range(count):
            key = keys[digit & 1, n]
            bucket = digit << 8 | key >> 32 + 8 * digit & 255
            keys[1 - (digit & 1), tallies[bucket]] = key
            tallies[bucket] += 1


@kernel
def rank(
    points: Any,
    places: Any,
    moves: Any,
    costs: Any,
    firsts: Any,
    enemies: Any,
    answers: Any,
    threats: Any,
    weights: Any,
    on_hexes: bool,
    top: int,
) -> tuple[Any, Any, Any]:
    """Each mover's `top` moves, best first: their indices in `moves`, scores and features.

    `places` and `enemies` index `points`, which on hexes are (column, half rows down, level).
    `threats` is [place, THREATS or EXPOSURE], or empty.
    """
    kept = most = 0
    for n in range(len(enemies)):
        count = firsts[n + 1, 1] - firsts[n, 1]
        kept, most = kept + min(count, top), max(most, count)
    order, scores = np.empty(kept, np.int64), np.empty(kept, np.float32)
    features = np.empty((kept, a.FEATURE_COUNT), np.float32)
    facts, bases = np.empty((len(places), _WIDTH), np.float32), np.empty(len(places), np.float64)
    unsorted, keys = np.empty(most, np.float32), np.empty((2, most), np.int64)
    bits, tallies = unsorted.view(np.uint32), np.empty(4 * 256, np.int64)

    kept = 0
    for n in range(len(enemies)):
        for place in range(firsts[n, 0], firsts[n + 1, 0]):
            for fact in range(_WIDTH):
                facts[place, fact] = 0
            _describe(points, places[place], enemies[n], answers, on_hexes, facts, place)
            if len(threats):
                facts[place, a.THREATS] = threats[place, 0]
                facts[place, a.EXPOSURE] = threats[place, 1]
            base = 0.0
            for fact in range(a.AHEAD):
                base += weights[fact] * facts[place, fact]
            bases[place] = base
        first, count, best = firsts[n, 1], firsts[n + 1, 1] - firsts[n, 1], 0
        for move in range(first, first + count):
            place, facing = moves[move, a.PLACE], max(moves[move, a.HEADING], 1)
            unsorted[move - first] = (
                bases[place]
                + weights[a.AHEAD] * facts[place, _AHEAD + facing]
                + weights[a.BEHIND] * facts[place, _BEHIND + facing]
                + weights[a.SPENT] * costs[move]
                + weights[a.RAN] * (moves[move, a.MODE] == a.RUN)
                + weights[a.JUMPED] * (moves[move, a.MODE] == a.JUMP)
            )
        if top == 1:
            for move in range(count):
                best = move if unsorted[move] > unsorted[best] else best
            keys[0, 0] = best
        else:
            _sort(bits, count, keys, tallies)
        for turn in range(min(count, top)):
            move = first + (keys[0, turn] & 0xFFFFFFFF)
            place, facing = moves[move, a.PLACE], max(moves[move, a.HEADING], 1)
            order[kept], scores[kept] = move, unsorted[move - first]
            for fact in range(a.AHEAD):
                features[kept, fact] = facts[place, fact]
            features[kept, a.AHEAD] = facts[place, _AHEAD + facing]
            features[kept, a.BEHIND] = facts[place, _BEHIND + facing]
            features[kept, a.SPENT] = costs[move]
            features[kept, a.RAN] = moves[move, a.MODE] == a.RUN
            features[kept, a.JUMPED] = moves[move, a.MODE] == a.JUMP
            kept += 1
    return order, scores, features
