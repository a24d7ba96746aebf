"""The shots between each unit's destinations and its enemies. One trace answers both ways."""

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Body, Ints, Settings, Voxels
from arenalos._hex.sight.kernel.live.shots import (
    UNNUMBERED,
    both_ways,
    modifier_of,
    scratch_for,
    stand,
)
from arenalos._jit.forward import inline, kernel

STALE = 1 << 14  # in an answer: it is to be traced
_FAR = 1 << 20  # past any point of the lattice
_SLACK = np.float32(16)  # more than a float32 can be out by, in a squared length on the lattice


@inline
def _point(places: Ints, n: int) -> tuple[int, int]:
    return 6 * places[n, a.COLUMN], 4 * places[n, a.ROW] + 2 * (places[n, a.COLUMN] & 1)


@inline
def _touch(points: Any, count: int, start: Any, hex_: Any, mark: Any, marks: Any) -> None:
    """Mark the lines from `start` to `points` that touch a hex. See `line.py` for the test."""
    from_x, from_y = np.float32(start[0]), np.float32(start[1])
    x, y = np.float32(hex_[0]) - from_x, np.float32(hex_[1]) - from_y
    two, three = np.float32(2), np.float32(3)
    for n in range(count):  # with no branch, so that it is vectorised
        dx, dy = points[0, n] - from_x, points[1, n] - from_y
        cross, along = dx * y - dy * x, dx * x + dy * (three * y)
        beside = abs(cross) > two * (abs(dy) + (abs(dx) if abs(dx) > abs(dy) else abs(dy)))
        beyond = (along < -_SLACK) | (along > dx * dx + three * dy * dy + _SLACK)
        marks[n] = marks[n] if beside | beyond | (marks[n] > mark) else mark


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
    points, marks = np.empty((2, places), np.float32), np.zeros(places, np.int32)
    for n in range(len(firsts) - 1):
        first, count = firsts[n, 0], firsts[n + 1, 0] - firsts[n, 0]
        west, east, north, south = _FAR, -_FAR, _FAR, -_FAR
        for line in range(count):
            x, y = points[0, line], points[1, line] = _point(ends, first + line)
            west, east, north, south = min(west, x), max(east, x), min(north, y), max(south, y)
        for number in range(len(slots)):
            start, touched = _point(ends, places + n * len(slots) + number), False
            for spot in range(len(changed) + len(smoke)):
                is_smoke = spot >= len(changed)
                x, y = _point(smoke, spot - len(changed)) if is_smoke else _point(changed, spot)
                near = (min(west, start[0]) - 6 <= x) & (x <= max(east, start[0]) + 6)
                if near & (min(north, start[1]) - 4 <= y) & (y <= max(south, start[1]) + 4):
                    mark, touched = np.int32(1 if is_smoke and not smoke_opens else 2), True
                    _touch(points, count, start, (x, y), mark, marks)
            own = answers[0, slots[number], first:]
            for line in range(count if touched else 0):
                is_stale = marks[line] + (own[line] & VISIBLE) >= 2
                own[line] |= STALE * is_stale
                marks[line], stale = 0, stale + is_stale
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
    # Only the ends that have something to trace are stood, each in the row `unit_of` it.
    unit_of, count = np.zeros(len(ends), np.int32), 0
    for slot in slots:
        for place in range(places):
            unit_of[place] |= answers[0, slot, place] & STALE
    for n in range(len(ends)):
        if unit_of[n] or n >= places:
            stand(voxels, rules, ends, n, mover if n < places else enemy_body, units, count)
            if units[count, a.STATE] & a.INSIDE and not numbered:
                return UNNUMBERED
            unit_of[n], count = count, count + 1
    scratch = scratch_for(len(voxels.walls), units, count)

    traced = 0
    for n in range(len(firsts) - 1):
        for number in range(len(slots)):
            enemy, slot = unit_of[places + n * len(slots) + number], slots[number]
            for place in range(firsts[n, 0], firsts[n + 1, 0]):
                if not answers[0, slot, place] & STALE:
                    continue
                out, back = both_ways(voxels, rules, units, unit_of[place], enemy, scratch)
                for way, target, cell in ((0, enemy, out), (1, unit_of[place], back)):
                    modifier = modifier_of(rules, wading, units, target, cell)
                    answers[way, slot, place] = modifier << COUNT_SHIFT | cell & VISIBLE + COVER
                traced += 1
    return traced
