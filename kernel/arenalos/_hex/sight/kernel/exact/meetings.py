"""The walls that a line meets. Most lines in a building end at one, so this is asked first.

Either of two quick searches lists the walls that it may meet, and `walls.meet` decides. Where an
arena has few, all are tested, 32 at a time. Otherwise each hex on the line names those near it.
"""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel import walls as w
from arenalos._hex.sight.kernel.arrays import Floats, Voxels
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact import pair as p
from arenalos._hex.sight.kernel.exact.pair import Pair, Scratch, address_at
from arenalos._hex.sight.kernel.line import draw_line
from arenalos._jit.floats import bits_of, load_reals
from arenalos._jit.forward import inline
from arenalos._jit.lanes import WIDTH, lane_bits

CLOSED = -1  # as a count of walls met
_ONE_POINT = 1e-12  # as a difference of t: no more than rounding
_SLACK = 0.02  # of distance, far above the rounding of 32-bit floats on the largest map


@inline
def fills_any(voxels: Voxels, pair: Pair, wall: int) -> bool:
    """Whether a wall fills a voxel from the lower eye to the higher."""
    filled = a.wall_flags(voxels, wall, pair.low) & a.FILLED > 0
    return filled | (a.next_wall_change(voxels, wall, pair.low) <= pair.high)


@inline
def _fills_all(voxels: Voxels, pair: Pair, wall: int) -> bool:
    filled = a.wall_flags(voxels, wall, pair.low) & a.FILLED > 0
    return filled & (a.next_wall_change(voxels, wall, pair.low) > pair.high)


@inline
def _list_wall(voxels: Voxels, pair: Pair, scratch: Scratch, count: int, wall: int) -> int:
    """Add a wall to `scratch.near`, unless it is on other storeys. Returns their count."""
    at_eyes = a.wall_flags(voxels, wall, pair.low) | a.wall_flags(voxels, wall, pair.high)
    scratch.near[count] = wall
    return count + ((at_eyes > 0) | fills_any(voxels, pair, wall))


@inline
def _list_by_hex(voxels: Voxels, pair: Pair, scratch: Scratch, side: int) -> int:
    count, this_line = 0, scratch.recent[p.LINES]
    for n in range(draw_line(pair.dx, pair.dy, side, voxels.pitch, scratch.line) + 1):
        for near in a.rows_of(voxels, address_at(pair, scratch, n), a.FIRST_WALL):
            wall = voxels.near_walls[near]
            if scratch.tested[wall] != this_line:
                scratch.tested[wall] = this_line
                count = _list_wall(voxels, pair, scratch, count, wall)
    return count


@inline
def _fill_segments(voxels: Voxels, scratch: Scratch) -> None:
    walls, segments = voxels.walls, scratch.segments
    for wall in range(len(walls)):
        x, y = walls[wall, a.START_X], walls[wall, a.START_Y]
        dx, dy = (walls[wall, a.END_X] - x) / 2, (walls[wall, a.END_Y] - y) / 2
        reach, group, lane = walls[wall, a.REACH] + _SLACK, wall // WIDTH, wall % WIDTH
        margin = reach * math.sqrt(dx * dx / 3 + dy * dy)
        for row, value in enumerate((x + dx, y + dy, dx, dy, reach, margin)):
            segments[group, row, lane] = value


@inline
def _list_by_vector(voxels: Voxels, pair: Pair, scratch: Scratch, ray: w.Ray) -> int:
    """Two segments are apart if they are so across one of them: the test of separating axes.

    Each is a middle and half its run. A cross product with one is a distance across it, times its
    length, and `spread` is how far the other then reaches from its own middle.
    """
    segments, count, dx, dy = scratch.segments, 0, ray.dx / 2, ray.dy / 2
    x, y, length = pair.x + ray.x + dx, pair.y + ray.y + dy, math.sqrt(dx * dx / 3 + dy * dy)
    for first in range(0, len(voxels.walls), WIDTH):
        at = first * p.SEGMENT_ROWS
        east = load_reals(segments, at + p.MIDDLE_X * WIDTH) - x
        south = load_reals(segments, at + p.MIDDLE_Y * WIDTH) - y
        run_x = load_reals(segments, at + p.RUN_X * WIDTH)
        run_y = load_reals(segments, at + p.RUN_Y * WIDTH)
        spread = abs(run_x * dy - run_y * dx)
        reach = load_reals(segments, at + p.REACH * WIDTH) * length + spread
        margin = load_reals(segments, at + p.MARGIN * WIDTH) + spread
        apart = bits_of(reach - abs(east * dy - south * dx))
        apart |= bits_of(margin - abs(east * run_y - south * run_x))
        lanes = ~lane_bits(apart) & (1 << min(len(voxels.walls) - first, WIDTH)) - 1
        while lanes:
            count = _list_wall(voxels, pair, scratch, count, first + trailing_zeros(lanes))
            lanes &= lanes - 1
    return count


@inline
def _closed_together(voxels: Voxels, pair: Pair, rows: Floats, met: int) -> bool:
    """Whether walls crossed at one point, such as each storey's, fill all from eye to eye."""
    for lowest in range(met):
        level, row, t = pair.low, lowest, rows[lowest, p.FROM_T]
        while row < met:
            wall = int(rows[row, p.WALL])
            there = (rows[row, p.HOW] == w.CROSSED) & (abs(rows[row, p.FROM_T] - t) < _ONE_POINT)
            if there & (a.wall_flags(voxels, wall, level) & a.FILLED > 0):
                level, row = a.next_wall_change(voxels, wall, level), 0
                if level > pair.high:
                    return True
            else:
                row = met if level == pair.low else row + 1
    return False


@inline
def meet_walls(voxels: Voxels, pair: Pair, scratch: Scratch, side: int, ray: w.Ray) -> int:
    """Begin `scratch.met` with the walls met at the eyes' levels, and return their count.

    Unless the shot is being explained, that is CLOSED if they fill all from eye to eye at a point.
    """
    # A ray tracer's shadow cache: the wall that closed one line is likely to close the next.
    wall = scratch.recent[p.CLOSING_WALL]
    closes = wall >= 0 and _fills_all(voxels, pair, wall)
    if closes and w.meet(voxels.walls, wall, pair.x, pair.y, ray)[0] != w.MISSED:
        return CLOSED

    scratch.recent[p.LINES] += 1
    if len(scratch.segments) and scratch.recent[p.LINES] > 1:  # one line would not repay them
        if scratch.recent[p.LINES] == 2:
            _fill_segments(voxels, scratch)
        near = _list_by_vector(voxels, pair, scratch, ray)
    else:
        near = _list_by_hex(voxels, pair, scratch, side)
    met = 0
    for n in range(near):
        wall = scratch.near[n]
        how, start, end = w.meet(voxels.walls, wall, pair.x, pair.y, ray)
        if how == w.MISSED:
            continue
        if _fills_all(voxels, pair, wall) and not events.explaining(scratch):
            scratch.recent[p.CLOSING_WALL] = wall
            return CLOSED
        scratch.met[met, p.WALL], scratch.met[met, p.HOW] = wall, how
        scratch.met[met, p.FROM_T], scratch.met[met, p.TO_T] = start, end
        met += 1
    may_close = met > 1 and not events.explaining(scratch)
    return CLOSED if may_close and _closed_together(voxels, pair, scratch.met, met) else met
