"""The shots between each unit's destinations and its enemies. One trace answers both ways."""

from typing import Any

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Body, Ints, Settings, Voxels
from arenalos._hex.kernel.compile import place_unit
from arenalos._hex.kernel.jit import inline, kernel
from arenalos._hex.kernel.live.shots import UNNUMBERED, both_ways, modifier_of, scratch_for
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE

STALE = 1 << 14  # in an answer: it is to be traced
_SLACK = np.float32(16)  # more than a float32 can be out by, in a squared length on the lattice


@inline
def _point(places: Ints, n: int) -> tuple[int, int]:
    return 6 * places[n, a.COLUMN], 4 * places[n, a.ROW] + 2 * (places[n, a.COLUMN] & 1)


@inline
def _touch(lines: Any, count: int, x: Any, y: Any, mark: Any, marks: Any) -> None:
    """Mark the lines from the origin that touch the hex at (x, y). See `line.py` for the test."""
    thrice = np.float32(3) * y
    for n in range(count):  # with no branch, so that it is vectorised
        cross, along = lines[0, n] * y - lines[1, n] * x, lines[0, n] * x + lines[1, n] * thrice
        touches = (abs(cross) <= lines[2, n]) & (along >= -_SLACK) & (along <= lines[3, n])
        marks[n] = max(marks[n], mark if touches else np.float32(0))


@kernel
def mark_stale(
    changed: Ints, smoke: Ints, smoke_opens: bool, ends: Ints, firsts: Any, slots: Any, answers: Any
) -> int:
    """Mark as STALE the answers of another state that may not hold in this one, and count them.

    A shot depends only on the hexes of its line. Those in `changed` may have changed in any way.
    `smoke` is new, and leaves a blocked line blocked, unless `smoke_opens` it by replacing woods.
    The other arguments are those of `trace_destinations`.
    """
    places, stale = answers.shape[2], 0
    lines, marks = np.empty((4, places), np.float32), np.empty(places, np.float32)
    for n in range(len(firsts) - 1):
        first, count = firsts[n, 0], firsts[n + 1, 0] - firsts[n, 0]
        for number in range(len(slots)):
            from_x, from_y = _point(ends, places + n * len(slots) + number)
            west = east = north = south = 0
            for line in range(count):
                x, y = _point(ends, first + line)
                x, y, marks[line] = x - from_x, y - from_y, 0
                lines[0, line], lines[1, line] = x, y
                lines[2, line] = max(4 * abs(y), 2 * abs(x) + 2 * abs(y))
                lines[3, line] = x * x + 3 * y * y + _SLACK
                west, east, north, south = min(west, x), max(east, x), min(north, y), max(south, y)
            for spot in range(len(changed) + len(smoke)):
                is_smoke = spot >= len(changed)
                x, y = _point(smoke, spot - len(changed)) if is_smoke else _point(changed, spot)
                x, y, mark = x - from_x, y - from_y, 1 if is_smoke and not smoke_opens else 2
                if west - 6 <= x <= east + 6 and north - 4 <= y <= south + 4:
                    _touch(lines, count, np.float32(x), np.float32(y), np.float32(mark), marks)
            for line in range(count):
                is_stale = marks[line] + (answers[0, slots[number], first + line] & VISIBLE) >= 2
                answers[0, slots[number], first + line] |= STALE * is_stale
                stale += is_stale
    return stale


@kernel
def trace_destinations(
    sight: tuple[Any, ...], ends: Ints, firsts: Any, slots: Any, answers: Any
) -> int:
    """Trace each of `answers` [out or back, slot, place] whose way out is STALE, and count them.

    An answer is a cell whose count is the whole modifier. Gives up, with UNNUMBERED, if buildings
    need to be numbered.

    Args:
        sight: The voxels, the settings and the two bodies as plain tuples, which Numba takes in
            quickly; the modifier for wading; and whether buildings are numbered.
        ends: The places, then for each mover an enemy for each of `slots`.
        firsts: Mover `n` has the places from `firsts[n, 0]` on.
    """
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    mover, enemy_body, wading, numbered = Body(*sight[2]), Body(*sight[3]), sight[4], sight[5]
    units, places = np.empty((len(ends), a.UNIT_COLUMNS), np.int32), answers.shape[2]
    for n in range(len(ends)):
        place_unit(voxels, rules, ends, mover if n < places else enemy_body, units, n)
        if units[n, a.STATE] & a.INSIDE and not numbered:
            return UNNUMBERED
    scratch = scratch_for(len(voxels.walls), units, len(units))

    traced = 0
    for n in range(len(firsts) - 1):
        for number in range(len(slots)):
            enemy, slot = places + n * len(slots) + number, slots[number]
            for place in range(firsts[n, 0], firsts[n + 1, 0]):
                if not answers[0, slot, place] & STALE:
                    continue
                out, back = both_ways(voxels, rules, units, place, enemy, scratch)
                for way, target, cell in ((0, enemy, out), (1, place, back)):
                    modifier = modifier_of(rules, wading, units, target, cell)
                    answers[way, slot, place] = modifier << COUNT_SHIFT | cell & VISIBLE + COVER
                traced += 1
    return traced
