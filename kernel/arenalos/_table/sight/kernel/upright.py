"""Sight within one upright plane, in which every body and prism is a rectangle.

A rectangle is (ENTER, LEAVE, LOW, HIGH): two stations along the plane and two heights. A line that
falls is one that rises in the mirror image, so only rising lines are described here.

       HIGH  U-------.      /        A rising line meets a rectangle if it passes under its
             |       |    /          corner U and over its corner L. So a free line can be lifted
        LOW  '-------L  /            until it touches the U of a body or the L of a prism: a
           ENTER   LEAVE             *pivot*.

The lines through a pivot have the directions (1 - tilt, tilt), for a *tilt* from 0 to 1. Each body
allows one interval of tilts and each prism forbids one, so trying every pivot decides it exactly.
"""

from __future__ import annotations

from typing import Any

from arenalos._jit.forward import helper, inline

# The columns of `crossed`, which has a row for each prism in the plane: its rectangle, the part of
# that which is BETWEEN the bodies, and whether it was USED to rule out any line.
ENTER, LEAVE, LOW, HIGH = range(4)
BETWEEN, USED = 4, 8
HAIR = 1e-9


@inline
def _narrowed(tilts: Any, level: float, steep: float) -> Any:
    """Those `tilts` at which a linear function is not negative, from its values at 0 and at 1."""
    least, most = tilts
    if level < 0:
        return (max(least, level / (level - steep)) if steep >= 0 else 2.0), most
    return least, (min(most, level / (level - steep)) if steep < 0 else most)


@inline
def _meeting(tilts: Any, pivot: Any, rectangle: Any) -> Any:
    """Those `tilts` at which the line through a pivot meets a rectangle."""
    tilts = _narrowed(tilts, rectangle[HIGH] - pivot[1], pivot[0] - rectangle[ENTER])
    return _narrowed(tilts, pivot[1] - rectangle[LOW], rectangle[LEAVE] - pivot[0])


@inline
def _row(crossed: Any, row: int, first: int) -> Any:
    """The rectangle that begins at a column of `crossed`."""
    enter, leave = crossed[row, first + ENTER], crossed[row, first + LEAVE]
    return enter, leave, crossed[row, first + LOW], crossed[row, first + HIGH]


@inline
def _turned(rectangle: Any, sign: float) -> Any:
    """A rectangle, upside down if `sign` is -1."""
    one, other = sign * rectangle[LOW], sign * rectangle[HIGH]
    return rectangle[ENTER], rectangle[LEAVE], min(one, other), max(one, other)


@inline
def _trim(crossed: Any, row: int, sign: float, a: Any, b: Any) -> None:
    """Write the part of a prism that a rising line can meet after leaving `a` and before `b`."""
    enter, leave, low, high = _turned(_row(crossed, row, ENTER), sign)
    enter = max(enter, a[LEAVE]) if high <= a[HIGH] else enter
    low = max(low, a[HIGH]) if leave <= a[LEAVE] else low
    leave = min(leave, b[ENTER]) if low >= b[LOW] else leave
    high = min(high, b[LOW]) if enter >= b[ENTER] else high
    crossed[row, BETWEEN + ENTER], crossed[row, BETWEEN + LEAVE] = enter, leave
    crossed[row, BETWEEN + LOW], crossed[row, BETWEEN + HIGH] = low, high


@inline
def _free_tilt(crossed: Any, count: int, pivot: Any, tilts: Any) -> float:
    """The middle of the first run of `tilts` that no prism forbids, or -1.

    Of several prisms that would do, the one that forbids most is USED, and so is any that forbids
    all the rest. They are the likeliest to close the planes near by too.
    """
    least, most = tilts
    while least < most:
        furthest, until, blocker = least, most, -1
        for row in range(count):
            if crossed[row, BETWEEN + LOW] < crossed[row, BETWEEN + HIGH]:
                start, stop = _meeting((least, 1.0), pivot, _row(crossed, row, BETWEEN))
                if start <= least and stop >= most:
                    crossed[row, USED] = 1
                if start <= least and stop > furthest:
                    furthest, blocker = stop, row
                elif least < start < stop:
                    until = min(until, start)
        if blocker < 0:
            return float(least + until) / 2
        least, crossed[blocker, USED] = furthest, 1
    return -1.0


@helper
def free_line(crossed: Any, count: int, a: Any, b: Any) -> Any:
    """Whether a line runs forwards from rectangle `a` to `b`, past the first `count` of `crossed`.

    Also gives the station and the height at which it leaves `a`, and those at which it meets `b`.
    """
    shared = (
        max(a[ENTER], b[ENTER]),
        min(a[LEAVE], b[LEAVE]),
        max(a[LOW], b[LOW]),
        min(a[HIGH], b[HIGH]),
    )
    for turn in range(2 if b[LEAVE] >= a[ENTER] else 0):
        sign = 2.0 * turn - 1
        start, end = _turned(a, sign), _turned(b, sign)
        if end[HIGH] < start[LOW]:
            continue
        for row in range(count):
            _trim(crossed, row, sign, start, end)
        for row in range(-2, count if b[HIGH] > b[LOW] else -1):  # a point is its own pivot
            pivot = (end[ENTER], end[HIGH]) if row == -2 else (start[ENTER], start[HIGH])
            if row >= 0:
                _, leave, low, high = _row(crossed, row, BETWEEN)
                if low >= high or low <= start[LOW]:
                    continue
                pivot = leave + HAIR, low - HAIR
            tilts = _meeting(_meeting((0.0, 1.0), pivot, start), pivot, end)
            tilt = _free_tilt(crossed, count, pivot, tilts)
            if tilt > 0:
                (station, z), level = pivot, 1 - tilt
                out = min((start[LEAVE] - station) / level, (start[HIGH] - z) / tilt)
                into = max((end[ENTER] - station) / level, (end[LOW] - z) / tilt)
                if shared[ENTER] <= shared[LEAVE] and shared[LOW] <= shared[HIGH]:  # they overlap
                    both = (shared[ENTER] + shared[LEAVE]) / 2, (shared[LOW] + shared[HIGH]) / 2
                    return True, both, both
                leaving = station + out * level, sign * (z + out * tilt)
                return True, leaving, (station + into * level, sign * (z + into * tilt))
    return False, (0.0, 0.0), (0.0, 0.0)
