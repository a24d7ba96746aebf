"""The two-segment walk for 32 parallel lines.

Three words hold the bands that a line can reach with no point, at most one and at most two. A
line never descends, so one walk from a unit answers for every higher eye in the other hex.
"""

from __future__ import annotations

from typing import NamedTuple

from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel import words as b
from arenalos._hex.kernel.arrays import Ints
from arenalos._hex.kernel.barriers import Barriers
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.line import STEP, X, Y, draw_line, is_divided
from arenalos._hex.kernel.words import Storeys, Words
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, load, narrow, store

GROUP = 4  # strips that share the work of finding walls
POINT_STATES = 3
# Columns of Routes.heads. LAST is the index of the last hex, and LAST + 1 that of the right side.
OFFSET_TAG, HALVES_TAG, LAST, HEAD_COLUMNS = 0, 1, 2, 4


class Routes(NamedTuple):
    """Scratch space. The first three are a cache of lines, whose tags start as zeros."""

    heads: Ints  # [a power of two, column]
    lines: Ints  # [entry, side, hex, column]
    quarters: Ints  # [entry, side, hex, first or second half passed]: a step into Storeys.words
    reached: Words  # [GROUP * (0 near, 1 far) + layer, points, lane]


@inline
def entry_for(
    storeys: Storeys, pitch: int, x: int, y: int, halves: tuple[int, int], routes: Routes
) -> int:
    """The cache entry that holds the line to (x, y) between those halves."""
    kinds = 5 * halves[0] + halves[1]
    entry = ((y >> 2) + 81 * kinds) & (len(routes.heads) - 1)
    if routes.heads[entry, OFFSET_TAG] != (x << 16) + y or routes.heads[entry, HALVES_TAG] != kinds:
        routes.heads[entry, OFFSET_TAG], routes.heads[entry, HALVES_TAG] = (x << 16) + y, kinds
        _plot(storeys.words, pitch, x, y, w.ray_between(x, y, halves[0], halves[1]), routes, entry)
    return entry


@noinline
def _plot(words: Words, pitch: int, x: int, y: int, ray: w.Ray, routes: Routes, entry: int) -> None:
    quarter_size = b.WORD_PLANES * words.shape[2]
    for side in range(1 + is_divided(x, y)):
        line = routes.lines[entry, side]
        routes.heads[entry, LAST + side] = last = draw_line(x, y, side, pitch, line)
        for n in range(last + 1):
            first = second = 0
            if len(words) > 1:
                start, end = w.part_in_hex(ray, line[n, X], line[n, Y])
                for split in range(1, 3):
                    one, other, _ = w.halves_passed(ray, line[n, X], line[n, Y], start, end, split)
                    first, second = first + split * one, second + split * other
            routes.quarters[entry, side, n, 0] = first * quarter_size + line[n, STEP]
            routes.quarters[entry, side, n, 1] = second * quarter_size + line[n, STEP]


@inline
def _rise(reach: Lanes, open_above: Lanes) -> Lanes:
    """Rising through open air is the carry of an addition."""
    return reach | (((reach & open_above) + open_above) ^ open_above)


@inline
def either_half(words: Words, plane: int, first: int, second: int) -> Lanes:
    offset = plane * words.shape[2]
    return load(words, first + offset) | load(words, second + offset)


@inline
def _walk(
    words: Words,
    barriers: Barriers,
    quarters: Ints,
    last: int,
    at: int,
    back: int,
    eye: Lanes,
    points: bool,
) -> tuple[Lanes, Lanes, Lanes]:
    slots, plane = barriers.slots, words.shape[2]
    none = one = two = eye
    for step in range(last + 1):
        n = last - step if back else step
        first, second = at + quarters[n, back], at + quarters[n, 1 - back]
        walled = load(slots, 2 * (n + back) * WIDTH)
        if step == last:
            walled |= load(words, first + b.SOLID * plane)
        elif step and points:
            light, heavy = (
                either_half(words, b.ONE, first, second),
                either_half(words, b.TWO, first, second),
            )
            two = (
                (two & ~light)
                | (one & ~heavy)
                | (none & ~either_half(words, b.THREE, first, second))
            )
            none, one = none & ~light, (one & ~light) | (none & ~heavy)
        elif step:
            walled |= load(words, first + b.THREE * plane)
        none, one, two = none & ~walled, one & ~walled, two & ~walled
        if not lane_bits(~(two == 0)):
            break
        if step or last == 1:
            above = load(words, first + b.OPEN_ABOVE * plane)
            none, one, two = _rise(none, above), _rise(one, above), _rise(two, above)
        if first != second or barriers.inside[n]:
            walled = load(slots, (2 * n + 1) * WIDTH)
            none, one, two = none & ~walled, one & ~walled, two & ~walled
            if step or last == 1:
                above = load(words, second + b.OPEN_ABOVE * plane)
                none, one, two = _rise(none, above), _rise(one, above), _rise(two, above)
    walled = load(slots, (0 if back else 2 * last + 2) * WIDTH)
    if not points:  # all three are equal, and LLVM drops the work on two of them
        none = one = two
    return none & ~walled, one & ~walled, two & ~walled


@noinline
def walk_from(
    storeys: Storeys,
    barriers: Barriers,
    quarters: Ints,
    last: int,
    at: int,
    walker: int,
    eye: Lanes,
    routes: Routes,
) -> None:
    """Walk from the eyes of one layer, and keep the bands reached in row `walker` of `reached`."""
    back = walker // GROUP
    if storeys.any_points:
        reach = _walk(storeys.words, barriers, quarters, last, at, back, eye, True)
    else:
        reach = _walk(storeys.words, barriers, quarters, last, at, back, eye, False)
    store(routes.reached, walker * POINT_STATES * WIDTH, reach[0])
    store(routes.reached, (walker * POINT_STATES + 1) * WIDTH, reach[1])
    store(routes.reached, (walker * POINT_STATES + 2) * WIDTH, reach[2])


@inline
def points_to(routes: Routes, walker: int, eye: Lanes) -> Lanes:
    """The fewest points with which a walk reached the band of `eye`, or 3 if it did not."""
    place = walker * POINT_STATES * WIDTH
    misses = (load(routes.reached, place) & eye) == 0
    misses += (load(routes.reached, place + WIDTH) & eye) == 0
    misses += (load(routes.reached, place + 2 * WIDTH) & eye) == 0
    return narrow(~misses + 1)
