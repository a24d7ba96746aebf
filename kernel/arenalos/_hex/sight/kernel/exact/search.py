"""Quick searches for the walls that a line may meet. `meetings.py` then tests each exactly.

Where an arena has few walls, all are tested roughly, 32 at a time. Otherwise each hex on the line
names the walls near it.
"""

import math

from arenalos._hex.model.meeting import Ray
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Voxels
from arenalos._hex.sight.kernel.exact.meetings import list_wall
from arenalos._hex.sight.kernel.exact.pair import LINES, Pair, Scratch, address_at
from arenalos._hex.sight.kernel.line import draw_line
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.floats import bits_of, load_reals
from arenalos._jit.forward import inline
from arenalos._jit.lanes import WIDTH, in_whole_vectors, lane_bits

FEW_WALLS = 256  # up to so many, testing them all is quicker than looking them up by hex
_SLACK = 0.02  # of distance, far above the rounding of 32-bit floats on the largest map
# `Scratch.segments` holds these rows for 32 walls, then for the next 32, and so on. A RUN is from
# a wall's middle to its end, and MARGIN is its REACH times the length of that.
MIDDLE_X, MIDDLE_Y, RUN_X, RUN_Y, REACH, MARGIN, SEGMENT_ROWS = range(7)


@inline
def segment_room(walls: int) -> int:
    """The size of `Scratch.segments` for so many walls. It is 0 if they are many."""
    return in_whole_vectors(walls) * SEGMENT_ROWS if walls <= FEW_WALLS else 0


@inline
def near_walls(voxels: Voxels, pair: Pair, scratch: Scratch, side: int, ray: Ray) -> int:
    """A `WallSearch` that lists little more than the walls that the line meets."""
    scratch.recent[LINES] += 1
    if not len(scratch.segments) or scratch.recent[LINES] == 1:
        return _list_by_hex(voxels, pair, scratch, side)  # one line would not repay the segments
    if scratch.recent[LINES] == 2:
        _fill_segments(voxels, scratch)
    return _list_by_vector(voxels, pair, scratch, ray)


@inline
def _list_by_hex(voxels: Voxels, pair: Pair, scratch: Scratch, side: int) -> int:
    """List the walls near the hexes of the line, each once."""
    count, this_line = 0, scratch.recent[LINES]
    for n in range(draw_line(pair.dx, pair.dy, side, voxels.pitch, scratch.line) + 1):
        for near in arrays.rows_of(voxels, address_at(pair, scratch, n), arrays.FIRST_WALL):
            wall = voxels.near_walls[near]
            if scratch.tested[wall] != this_line:
                scratch.tested[wall] = this_line
                count = list_wall(voxels, pair, scratch, count, wall)
    return count


@inline
def _fill_segments(voxels: Voxels, scratch: Scratch) -> None:
    """Copy the walls into `scratch.segments`."""
    walls, segments = voxels.walls, scratch.segments
    for wall in range(len(walls)):
        x, y = walls[wall, arrays.START_X], walls[wall, arrays.START_Y]
        dx, dy = (walls[wall, arrays.END_X] - x) / 2, (walls[wall, arrays.END_Y] - y) / 2
        reach, group, lane = walls[wall, arrays.REACH] + _SLACK, wall // WIDTH, wall % WIDTH
        margin = reach * math.sqrt(dx * dx / 3 + dy * dy)
        for row, value in enumerate((x + dx, y + dy, dx, dy, reach, margin)):
            segments[(group * SEGMENT_ROWS + row) * WIDTH + lane] = value


@inline
def _list_by_vector(voxels: Voxels, pair: Pair, scratch: Scratch, ray: Ray) -> int:
    """List the walls that the ray may meet, by the test of separating axes.

    Two segments are apart if they are apart when measured across one of them. Each is kept as its
    middle and half its run. A cross product with one is a distance across it, times its length, and
    `spread` is how far the other then reaches from its own middle.
    """
    segments, count, dx, dy = scratch.segments, 0, ray.dx / 2, ray.dy / 2
    x, y, length = pair.x + ray.x + dx, pair.y + ray.y + dy, math.sqrt(dx * dx / 3 + dy * dy)
    for first in range(0, len(voxels.walls), WIDTH):
        at = first * SEGMENT_ROWS
        east = load_reals(segments, at + MIDDLE_X * WIDTH) - x
        south = load_reals(segments, at + MIDDLE_Y * WIDTH) - y
        run_x = load_reals(segments, at + RUN_X * WIDTH)
        run_y = load_reals(segments, at + RUN_Y * WIDTH)
        spread = abs(run_x * dy - run_y * dx)
        reach = load_reals(segments, at + REACH * WIDTH) * length + spread
        margin = load_reals(segments, at + MARGIN * WIDTH) + spread
        apart = bits_of(reach - abs(east * dy - south * dx))
        apart |= bits_of(margin - abs(east * run_y - south * run_x))
        lanes = ~lane_bits(apart) & (1 << min(len(voxels.walls) - first, WIDTH)) - 1
        while lanes:
            count = list_wall(voxels, pair, scratch, count, first + trailing_zeros(lanes))
            lanes &= lanes - 1
    return count
