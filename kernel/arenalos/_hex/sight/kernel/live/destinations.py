"""The shots between each unit's destinations and its enemies. One trace answers both ways."""

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Body, Ints, Settings, Voxels
from arenalos._hex.sight.kernel.compile import place_unit
from arenalos._hex.sight.kernel.rules import modifier_of
from arenalos._jit.forward import inline, kernel

STALE = 1 << 14  # in an answer: it is to be traced
_FAR = 1 << 20  # past any point of the lattice
_SLACK = np.float32(16)  # more than a float32 can be out by, in a squared length on the lattice


@inline
def _point(places: Ints, n: int) -> tuple[int, int]:
    """The centre of the hex in row `n` of `places`, on the lattice."""
    return 6 * places[n, arrays.COLUMN], 4 * places[n, arrays.ROW] + 2 * (
        places[n, arrays.COLUMN] & 1
    )


@inline
def _touch(points: Any, count: int, start: Any, hex_: Any, mark: Any, marks: Any) -> None:
    """Raise to `mark` the marks of the lines from `start` to `points` that touch a hex."""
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
def stand_destinations(
    sight: tuple[Any, ...],
    bodies: tuple[Any, ...],
    ends: Ints,
    firsts: Any,
    slots: Any,
    answers: Any,
) -> tuple[Ints, Ints, int]:
    """Stand the units of the STALE answers, and list their pairs.

    Args:
        sight: The voxels and the settings as plain tuples, which Numba takes in quickly.
        bodies: The movers' and the enemies', likewise. The rest are as for `trace_destinations`.

    Returns:
        The units, in a row for each of `ends`; the pairs of a place and an enemy, for
        `trace_pairs`; and every flag of the units' states.
    """
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    units, places = np.empty((len(ends), arrays.UNIT_COLUMNS), np.int32), answers.shape[2]
    pairs, count = np.empty((len(slots) * places, 2), np.int32), 0
    wanted, states = np.zeros(len(ends), np.int32), 0
    for n in range(len(firsts) - 1):
        for number in range(len(slots)):
            enemy = places + n * len(slots) + number
            for place in range(firsts[n, 0], firsts[n + 1, 0]):
                if answers[0, slots[number], place] & STALE:
                    pairs[count, 0], pairs[count, 1] = place, enemy
                    wanted[place] = wanted[enemy] = 1
                    count += 1
    for end in range(len(ends)):
        if wanted[end]:
            place_unit(voxels, rules, ends, end, Body(*bodies[int(end >= places)]), units, end)
            states |= units[end, arrays.STATE]
    return units, pairs[:count], states


@kernel
def write_destinations(
    settings: tuple[int, ...],
    units: Ints,
    pairs: Ints,
    cells: arrays.Cells,
    slots: Any,
    answers: Any,
) -> None:
    """Put in `answers` the `cells` that the tracer found for the pairs of `stand_destinations`."""
    rules, places, enemy, slot = Settings(*settings), answers.shape[2], -1, 0
    for n in range(len(pairs)):
        if pairs[n, 1] != enemy:
            enemy = pairs[n, 1]
            slot = slots[(enemy - places) % len(slots)]
        for way in range(2):
            modifier = modifier_of(rules, units, pairs[n, 1 - way], cells[n, way])
            answers[way, slot, pairs[n, 0]] = (
                modifier << COUNT_SHIFT | cells[n, way] & VISIBLE + COVER
            )
