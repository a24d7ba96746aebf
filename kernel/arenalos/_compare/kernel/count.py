"""Counting a block of a matrix, and how it differs from another.

Most pairs are hidden, or do not differ. So each row takes two passes. The first has no branches, so
LLVM turns it into vectors: it writes a mark, one byte, that is not 0 for each pair that counts. The
second reads the same marks as 64-bit words, and looks only inside the words that are not 0.

    old cells   1 1 0 0 5 0 0 1 | 0 0 0 1 1 0 0 0 | 1 3 ...
    new cells   1 1 0 0 5 0 0 1 | 0 1 0 1 3 0 0 0 | 1 3 ...
    marks       0 0 0 0 0 0 0 0 | 0 1 0 0 2 0 0 0 | 0 0 ...
    eights      0: skipped      | not 0: examined | ...

`rows` and `columns` say which of the positions compared each row and column of a block is.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.model.grid import hex_range
from arenalos._jit.decorators import Jit

_jit = Jit(negative_indices=False)
kernel, inline = _jit.kernel, _jit.inline

Bytes = NDArray[np.uint8]
Longs = NDArray[np.int64]

# The bits of the code for how a pair changed. The bit above each `_UP` bit is for a fall.
GAINED, LOST = 1, 2
COVER_UP, HINDRANCE_UP, MODIFIER_UP = 4, 16, 64
INDEX_BITS = 24  # of a row or a column, in the sort key of an example
_LAST = (1 << 15) - 1  # a range in that key, which sorts after every real one


class Places(NamedTuple):
    """The positions compared."""

    points: NDArray[Any]  # [axis, position], from `Ruler.points`. Unused on a table
    storeys: Longs  # the number of each position's storey
    beyond: int  # the whole number that stands for any range over the limit, which is not counted


class MatrixBlock(NamedTuple):
    """A block of cells, and the modifiers of every position, as `Provenance` has them."""

    cells: Bytes
    target_modifier: Bytes
    cover_modifier: Bytes
    ranges: NDArray[np.int16]  # on a table, of each pair, in inches rounded up. Empty on hexes
    hindrance: Bytes  # as `Provenance` has it, or empty


class ChangeCounts(NamedTuple):
    """Running counts of pairs. The last axis is gained, lost and, by position, changed."""

    by_change: Longs  # for each code of change
    by_range: Longs
    by_storey: Longs  # [attacker's, target's]
    by_position: Longs
    closest: Longs  # [kind of change, rank]: the least keys of (range, row, column)


@inline
def _range(dx: Any, dy: Any, beyond: int) -> Any:
    """The range across an offset in hexes, or `beyond` if that is less."""
    # Numba widens every result to 64 bits. Narrowing it again keeps more lanes in a vector.
    return min(np.int16(hex_range(np.int16(dx), np.int16(dy))), np.int16(beyond))


@kernel
def count_visible(
    block: MatrixBlock, rows: Longs, columns: Longs, places: Places, by_range: Longs
) -> int:
    """Add the visible pairs to `by_range`, and return how many pairs are within the limit."""
    points, _, beyond = places
    width, words = len(columns), (len(columns) + 7) // 8
    xs, ys = points[0][columns], points[1][columns]
    ranges, marks = np.zeros(8 * words, np.int16), np.zeros(8 * words, np.uint8)
    eights = marks.view(np.uint64)
    # Neighbouring pairs often share a range. Each of the eight in a word has counters of its own,
    # so that no addition waits for the one before.
    counters = np.zeros((beyond + 1, 8), np.int64)
    within = 0
    for i, row in enumerate(rows):
        x, y, line = points[0, row], points[1, row], block.cells[i]
        near = np.int32(0)
        if len(block.ranges):
            for j in range(width):
                ranges[j] = block.ranges[i, j]
        else:
            for j in range(width):
                ranges[j] = _range(xs[j] - x, ys[j] - y, beyond)
        for j in range(width):
            is_near = ranges[j] != np.int16(beyond)
            marks[j] = line[j] & np.uint8(is_near)  # VISIBLE is the lowest bit
            near = np.int32(near + is_near)
        within += int(near)
        for word in range(words):
            if eights[word]:
                for k in range(8):
                    counters[ranges[8 * word + k], k] += marks[8 * word + k]
    for distance in range(beyond):
        for k in range(8):
            by_range[distance] += counters[distance, k]
    return within


@inline
def _rise_or_fall(was: Any, now: Any, bit: int) -> Any:
    """`bit` if a number rose, the bit above it if the number fell, and else 0."""
    return bit * (now > was) + 2 * bit * (now < was)


@inline
def _modifier(cell: Any, answers: MatrixBlock, column: Any) -> Any:
    cover = answers.cover_modifier[column] if cell & COVER else 0
    return np.uint8((cell >> COUNT_SHIFT) + answers.target_modifier[column] + cover)


@inline
def _hindrance(answers: MatrixBlock, i: int, j: int) -> Any:
    own = len(answers.hindrance)
    return answers.hindrance[i, j] if own else np.uint8(answers.cells[i, j] >> COUNT_SHIFT)


@inline
def _keep_if_least(keys: Longs, kind: int, key: int) -> None:
    """Insert `key` into the sorted row `keys[kind]`, and drop whichever key is then greatest."""
    for rank in range(keys.shape[1]):
        if key < keys[kind, rank]:
            keys[kind, rank], key = key, keys[kind, rank]


@kernel
def count_changes(
    old: MatrixBlock,
    new: MatrixBlock,
    counts_hindrance: bool,
    rows: Longs,
    columns: Longs,
    places: Places,
    counts: ChangeCounts,
) -> None:
    """Add the pairs within the limit that differ to `counts`."""
    points, storeys, beyond = places
    by_change, by_range, by_storey, by_position, closest = counts
    width, words, examples = len(columns), (len(columns) + 7) // 8, closest.shape[1]
    marks, marked = np.zeros(8 * words, np.uint8), np.empty(8 * words, np.int32)
    eights = marks.view(np.uint64)
    # Two equal cells still give different answers if their column's modifiers differ, or if
    # hindrance is kept apart. `repriced` has the bits of a cell for which that is so.
    repriced = np.empty(width, np.uint8)
    for j, column in enumerate(columns):
        repriced[j] = VISIBLE * (old.target_modifier[column] != new.target_modifier[column])
        repriced[j] |= COVER * (old.cover_modifier[column] != new.cover_modifier[column])
        repriced[j] |= VISIBLE * (len(old.hindrance) + len(new.hindrance) > 0)

    for i, row in enumerate(rows):
        before, after = old.cells[i], new.cells[i]
        for j in range(width):
            marks[j] = (before[j] ^ after[j]) | (before[j] & repriced[j])
        count = 0
        for word in range(words):
            if eights[word]:
                for j in range(8 * word, 8 * word + 8):  # with no branch to mispredict
                    marked[count] = j
                    count += marks[j] != 0

        x, y, storey = points[0, row], points[1, row], storeys[row]
        gained = lost = changed = 0
        for n in range(count):
            j = marked[n]
            column, was, now = columns[j], before[j], after[j]
            if len(old.ranges):  # the rules may differ on it, so ask those that allow the shot
                distance = old.ranges[i, j] if was else new.ranges[i, j]
            else:
                distance = _range(points[0, column] - x, points[1, column] - y, beyond)
            if distance == beyond:
                continue
            if was and now:
                change = _rise_or_fall(was & COVER, now & COVER, COVER_UP)
                if counts_hindrance:
                    change += _rise_or_fall(
                        _hindrance(old, i, j), _hindrance(new, i, j), HINDRANCE_UP
                    )
                modifiers = _modifier(was, old, column), _modifier(now, new, column)
                change += _rise_or_fall(modifiers[0], modifiers[1], MODIFIER_UP)
                if not change:
                    continue
            else:
                is_lost = int(now == 0)
                change = GAINED + is_lost
                gained, lost = gained + 1 - is_lost, lost + is_lost
                by_range[distance, is_lost] += 1
                by_storey[storey, storeys[column], is_lost] += 1
                by_position[column, is_lost] += column != row
            by_change[change] += 1
            by_position[column, 2] += column != row
            changed += 1
            if examples:
                # Pairs in one place make poor examples, so they come last.
                key = (np.int64(distance or _LAST) << INDEX_BITS | row) << INDEX_BITS | column
                cover, hindrance = change & 3 * COVER_UP, change & 3 * HINDRANCE_UP
                # The row of `closest`: gained, lost, cover, hindrance or modifier.
                kind = change - 1 if change <= LOST else 2 if cover else 3 if hindrance else 4
                if key < closest[kind, examples - 1]:
                    _keep_if_least(closest, kind, key)
                if cover and hindrance and key < closest[3, examples - 1]:
                    _keep_if_least(closest, 3, key)
        by_position[row, 0] += gained
        by_position[row, 1] += lost
        by_position[row, 2] += changed
