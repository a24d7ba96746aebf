"""Counting a block of a matrix, and how it differs from another.

Most pairs are hidden, or do not differ. So each row takes two passes. The first has no branches, so
LLVM turns it into vectors: it writes a mark, one byte, that is not 0 for each pair that counts. The
second looks only at the marked pairs.

`rows` and `columns` say which of the positions compared each row and column of a block is.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.sight.kernel.lane_rules import range_lanes
from arenalos._jit.forward import inline, kernel
from arenalos._jit.gather import list_lanes
from arenalos._jit.lanes import WIDTH, in_whole_vectors, lane_bits, load, minimum, store

Bytes = NDArray[np.uint8]
Shorts = NDArray[np.int16]
Longs = NDArray[np.int64]

# The bits of the code for how a pair changed. The bit above each `_UP` bit is for a fall.
GAINED, LOST = 1, 2
COVER_UP, HINDRANCE_UP, MODIFIER_UP = 4, 16, 64
_FLIPPED, _ALTERED = 1, 2  # marks: sight is gained or lost, or the other answers may differ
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
    ranges: Shorts  # on a table, of each pair, in inches rounded up. Empty on hexes
    hindrance: Bytes  # as `Provenance` has it, or empty


class ChangeCounts(NamedTuple):
    """Running counts of pairs. The last axis is gained, lost and, by position, changed."""

    by_change: Longs  # for each code of change
    by_range: Longs
    by_storey: Longs  # [attacker's, target's]
    by_position: Longs
    closest: Longs  # [kind of change, rank]: the least keys of (range, row, column)


@inline
def _list_points(places: Places, columns: Longs, ends: Shorts) -> None:
    """Write the point of each column to `ends`, which is [axis, column] in whole vectors."""
    for j, column in enumerate(columns):
        ends[0, j], ends[1, j] = places.points[0, column], places.points[1, column]


@inline
def _measure(places: Places, row: int, ends: Shorts, ranges: Shorts) -> None:
    """Write the range in hexes from a position to each of `ends`, or `beyond` if that is less."""
    x, y = places.points[0, row], places.points[1, row]
    for first in range(0, len(ranges), WIDTH):
        found = range_lanes(load(ends[0], first) - x, load(ends[1], first) - y)
        store(ranges, first, minimum(found, places.beyond))


@kernel
def count_visible(
    block: MatrixBlock, rows: Longs, columns: Longs, places: Places, by_range: Longs
) -> int:
    """Add the visible pairs to `by_range`, and return how many pairs are within the limit."""
    beyond, width, room = places.beyond, len(columns), in_whole_vectors(len(columns))
    ends, ranges = np.zeros((2, room), np.int16), np.zeros(room, np.int16)
    marks = np.zeros(room, np.uint8)
    eights = marks.view(np.uint64)
    _list_points(places, columns, ends)
    # Neighbouring pairs often share a range. Each of the eight in a word has counters of its own,
    # so that no addition waits for the one before.
    counters = np.zeros((beyond + 1, 8), np.int64)
    within = 0
    for i, row in enumerate(rows):
        line, near = block.cells[i], np.int32(0)
        if len(block.ranges):
            for j in range(width):
                ranges[j] = block.ranges[i, j]
        else:
            _measure(places, row, ends, ranges)
        for j in range(width):
            is_near = ranges[j] != np.int16(beyond)
            marks[j] = line[j] & np.uint8(is_near)  # VISIBLE is the lowest bit
            near = np.int32(near + is_near)
        within += int(near)
        for word in range(len(eights)):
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


@inline
def _list_marked(marks: Bytes, kind: int, listed: NDArray[np.int32]) -> int:
    """List the places of the marks of one kind, and count them. `marks` is in whole vectors."""
    count = 0
    for first in range(0, len(marks), WIDTH):
        count = list_lanes(listed, count, lane_bits(load(marks, first) == kind), first)
    return count


@inline
def _offer(closest: Longs, kind: int, distance: int, row: int, column: int) -> None:
    """Keep a pair as an example of a kind of change, if it is among the closest."""
    # Pairs in one place make poor examples, so they come last.
    key: Any = (np.int64(distance or _LAST) << INDEX_BITS | row) << INDEX_BITS | column
    if closest.shape[1] and key < closest[kind, closest.shape[1] - 1]:
        _keep_if_least(closest, kind, key)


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
    _, storeys, beyond = places
    by_change, by_range, by_storey, by_position, closest = counts
    width, room = len(columns), in_whole_vectors(len(columns))
    ends, ranges = np.zeros((2, room), np.int16), np.empty(room, np.int16)
    marks, listed = np.zeros(room, np.uint8), np.empty(room + WIDTH, np.int32)
    _list_points(places, columns, ends)
    # Two equal cells still give different answers if their column's modifiers differ, or if
    # hindrance is kept apart. `repriced` has the bits of a cell for which that is so.
    repriced = np.empty(width, np.uint8)
    for j, column in enumerate(columns):
        repriced[j] = VISIBLE * (old.target_modifier[column] != new.target_modifier[column])
        repriced[j] |= COVER * (old.cover_modifier[column] != new.cover_modifier[column])
        repriced[j] |= VISIBLE * (len(old.hindrance) + len(new.hindrance) > 0)

    for i, row in enumerate(rows):
        before, after = old.cells[i], new.cells[i]
        if len(old.ranges):  # the rules may differ on it, so ask those that allow the shot
            for j in range(width):
                ranges[j] = old.ranges[i, j] if before[j] else new.ranges[i, j]
        else:
            _measure(places, row, ends, ranges)
        for j in range(width):
            differs = (before[j] ^ after[j]) | (before[j] & repriced[j]) != 0
            mark = _FLIPPED if (before[j] ^ after[j]) & VISIBLE else _ALTERED
            marks[j] = np.uint8(mark) * (differs & (ranges[j] != np.int16(beyond)))

        flipped, lost, by_target = _list_marked(marks, _FLIPPED, listed), 0, by_storey[storeys[row]]
        for j in listed[:flipped]:
            column, is_lost = columns[j], before[j] & VISIBLE
            lost += is_lost
            by_range[ranges[j], is_lost] += 1
            by_target[storeys[column], is_lost] += 1
            by_position[column, is_lost] += column != row
            by_position[column, 2] += column != row
            _offer(closest, is_lost, ranges[j], row, column)
        by_change[GAINED] += flipped - lost
        by_change[LOST] += lost

        altered = 0
        for j in listed[: _list_marked(marks, _ALTERED, listed)]:
            column, was, now = columns[j], before[j], after[j]
            cover = _rise_or_fall(was & COVER, now & COVER, COVER_UP)
            hindrance = _rise_or_fall(_hindrance(old, i, j), _hindrance(new, i, j), HINDRANCE_UP)
            hindrance *= counts_hindrance
            modifiers = _modifier(was, old, column), _modifier(now, new, column)
            change = cover + hindrance + _rise_or_fall(modifiers[0], modifiers[1], MODIFIER_UP)
            if not change:
                continue
            by_change[change] += 1
            by_position[column, 2] += column != row
            altered += 1
            # The rows of `closest` are gained, lost, cover, hindrance and modifier.
            _offer(closest, 2 if cover else 3 if hindrance else 4, ranges[j], row, column)
            if cover and hindrance:
                _offer(closest, 3, ranges[j], row, column)
        by_position[row, 0] += flipped - lost
        by_position[row, 1] += lost
        by_position[row, 2] += flipped + altered
