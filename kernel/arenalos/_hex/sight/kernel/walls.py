"""Where on a line's hexes its true course meets walls and passes half hexes.

A line's hexes are those between the two hex centres (`line.py`). Its *ray* joins the two sight
points, which lie off the centres in split hexes, and a place on the ray is a `t` from 0 to 1.
`model/meeting.py` finds the t at which a ray meets a wall. This file turns that into the *slots* in
which the wall acts on the walk. Slot 2n is the way into hex n, and slot 2n + 1 lies inside hex n,
between two chances to rise:

    hex      |    0    |    1    |    2    |
    slot     0    1    2    3    4    5    6
"""

from __future__ import annotations

import math

from arenalos._hex.model.grid import hex_range
from arenalos._hex.model.meeting import ALONG, CROSSED, TINY, Ray, larger, meet, nearest, smaller
from arenalos._hex.sight.kernel.arrays import END_X, END_Y, REACH, START_X, START_Y, Floats, Ints
from arenalos._hex.sight.kernel.line import AT_RANGE, X, Y
from arenalos._jit.forward import inline

NO_CHANGE = -1.0  # as a t


@inline
def meet_wall(walls: Floats, wall: int, x: int, y: int, ray: Ray) -> tuple[int, float, float]:
    """`meet` for one row of `Voxels.walls`, and a ray from the hex centred on (x, y)."""
    start_x, start_y = walls[wall, START_X] - x, walls[wall, START_Y] - y
    end_x, end_y = walls[wall, END_X] - x, walls[wall, END_Y] - y
    return meet(ray, start_x, start_y, end_x, end_y, walls[wall, REACH])


@inline
def _nearest_hexes(line: Ints, last: int, ray: Ray, t: float) -> tuple[int, int]:
    """The first and the last of the line's hexes whose centres are nearest to the ray at `t`."""
    x, y = ray.x + t * ray.dx, ray.y + t * ray.dy
    about = int(t * hex_range(line[last, X] // 6, line[last, Y] >> 1) + 0.5)
    n, end = line[about - (about > 0), AT_RANGE] + 0, line[about + 2, AT_RANGE]
    best, first, final = math.inf, 0, 0
    while n < end:
        across, down = x - line[n, X], y - line[n, Y]
        gap = across * across + 3 * down * down
        first = n if gap < best - TINY else first
        final = n if gap < best + TINY else final
        best, n = smaller(best, gap), n + 1
    return first, final


@inline
def nudge(start: float, end: float) -> float:
    """How far inside its ends to look for the first and last hex of a meeting along a wall.

    A hex that the meeting only touches, at its very end, does not count.
    """
    return smaller(1e-6, (end - start) / 4)


@inline
def slots_of(how: int, first: int, final: int) -> tuple[int, int]:
    """The first and last slot in which a wall acts, from the first and last hex nearest to it.

    A wall met `between` two hexes acts on the way from one into the other, and one crossed `inside`
    a hex acts there. Any other acts from the way into its first hex to the way out of its last.
    """
    between = (how != ALONG) & (first < final)
    inside = (how == CROSSED) & (first >= final)
    return 2 * first + 2 * between + inside, 2 * final + 2 - 2 * between - inside


@inline
def slots_met(
    line: Ints, last: int, ray: Ray, how: int, start: float, end: float
) -> tuple[int, int]:
    """The first and last slot in which a wall acts, if the ray meets it from `start` to `end`."""
    first, final = _nearest_hexes(line, last, ray, start + nudge(start, end))
    if how == ALONG:
        final = _nearest_hexes(line, last, ray, end - nudge(start, end))[1]
    return slots_of(how, first, final)


@inline
def past_border(x: float, y: float) -> float:
    """How far outside a hex the point (x, y) from its centre is: 0 on the border, less inside."""
    return larger(2 * abs(y), abs(x) + abs(y)) - 4


@inline
def on_border(line: Ints, n: int, ray: Ray, t: float) -> bool:
    """Whether the ray is on the border of hex `n` at `t`."""
    x, y = ray.x + t * ray.dx - line[n, X], ray.y + t * ray.dy - line[n, Y]
    return abs(past_border(x, y)) <= TINY


@inline
def part_in_hex(ray: Ray, x: int, y: int) -> tuple[float, float]:
    """From which t to which the ray is in the hex centred on (x, y), or where it comes nearest."""
    start, end = 0.0, 1.0
    for across, down in ((0.0, 2.0), (1.0, 1.0), (1.0, -1.0)):
        offset = across * (ray.x - x) + down * (ray.y - y)
        speed = across * ray.dx + down * ray.dy
        if abs(speed) > TINY:
            middle, reach = -offset * (1 / speed), abs(4 / speed)  # no division depends on the hex
            start, end = larger(start, middle - reach), smaller(end, middle + reach)
        elif abs(offset) > 4 + TINY:
            end = -1.0
    if start > end + 1e-11:
        start = end = nearest(x - ray.x, y - ray.y, ray.dx, ray.dy)[0]
    return start, end


@inline
def halves_passed(
    ray: Ray, x: int, y: int, start: float, end: float, split: int
) -> tuple[int, int, float]:
    """The first and second half of a split hex that a ray passes, and the t at which they change.

    The hex is centred on (x, y), and the ray is in it from `start` to `end`. A half is 0 for west
    or north, and 1 for east or south. A ray along the dividing line is in both halves at once, and
    never changes: its t is NO_CHANGE.
    """
    offset, speed = (ray.x - x, ray.dx) if split == 1 else (ray.y - y, ray.dy)
    entering, leaving = offset + start * speed, offset + end * speed
    beyond = larger(entering, leaving) > TINY
    crosses = beyond == (smaller(entering, leaving) < -TINY)  # or stays on the dividing line
    if abs(speed) > TINY:
        first, t = speed < 0, -offset / speed
    else:
        first, t = False, NO_CHANGE
    first = first if crosses else beyond
    return int(first), int(first != crosses), t
