"""The walls that a line meets. Most lines in a building end at one, so this is asked first."""

from collections.abc import Callable

from arenalos._hex.model.meeting import CROSSED, MISSED, Ray
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Floats, Voxels
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact.pair import (
    CLOSING_WALL,
    FROM_T,
    HOW,
    TO_T,
    WALL,
    Pair,
    Scratch,
)
from arenalos._hex.sight.kernel.walls import meet_wall
from arenalos._jit.forward import inline

CLOSED = -1  # as a count of walls met
_ONE_POINT = 1e-12  # as a difference of t: no more than rounding

WallSearch = Callable[[Voxels, Pair, Scratch, int, Ray], int]
"""Lists in `Scratch.near` the walls that one side of a line may meet, and returns their count.

The tracer takes its search as an argument, since the quick one in `search.py` needs Numba.
"""


@inline
def fills_any(voxels: Voxels, wall: int, low: int, high: int) -> bool:
    """Whether a wall fills a voxel from the lower eye to the higher."""
    filled = arrays.wall_flags(voxels, wall, low) & arrays.FILLED > 0
    return filled | (arrays.next_wall_change(voxels, wall, low) <= high)


@inline
def fills_all(voxels: Voxels, wall: int, low: int, high: int) -> bool:
    """Whether a wall fills every voxel from the lower eye to the higher."""
    filled = arrays.wall_flags(voxels, wall, low) & arrays.FILLED > 0
    return filled & (arrays.next_wall_change(voxels, wall, low) > high)


@inline
def bears_on(voxels: Voxels, wall: int, low: int, high: int) -> bool:
    """Whether a wall can stop a line between two eyes, or give cover to one."""
    at_eyes = arrays.wall_flags(voxels, wall, low) | arrays.wall_flags(voxels, wall, high)
    return (at_eyes > 0) | fills_any(voxels, wall, low, high)


@inline
def list_wall(voxels: Voxels, pair: Pair, scratch: Scratch, count: int, wall: int) -> int:
    """Add a wall to the `count` in `scratch.near`, unless it is on other storeys. Count them."""
    scratch.near[count] = wall
    return count + bears_on(voxels, wall, pair.low, pair.high)


def every_wall(voxels: Voxels, pair: Pair, scratch: Scratch, side: int, ray: Ray) -> int:
    """A `WallSearch` for voxels that hold only the walls near this one line."""
    count = 0
    for wall in range(len(voxels.walls)):
        count = list_wall(voxels, pair, scratch, count, wall)
    return count


@inline
def _closed_together(voxels: Voxels, pair: Pair, rows: Floats, met: int) -> bool:
    """Whether walls crossed at one point, such as each storey's, fill all from eye to eye."""
    for lowest in range(met):
        level, row, t = pair.low, lowest, rows[lowest, FROM_T]
        while row < met:
            wall = int(rows[row, WALL])
            there = (rows[row, HOW] == CROSSED) & (abs(rows[row, FROM_T] - t) < _ONE_POINT)
            if there & (arrays.wall_flags(voxels, wall, level) & arrays.FILLED > 0):
                level, row = arrays.next_wall_change(voxels, wall, level), 0
                if level > pair.high:
                    return True
            else:
                row = met if level == pair.low else row + 1
    return False


@inline
def meet_walls(
    voxels: Voxels,
    pair: Pair,
    scratch: Scratch,
    side: int,
    ray: Ray,
    search: WallSearch,
    log: events.Log,
) -> int:
    """List in `scratch.met` the walls that the line meets at the eyes' levels, and count them.

    With no `log`, the count is CLOSED as soon as walls are found that fill every voxel from eye to
    eye.
    """
    # A ray tracer's shadow cache: the wall that closed one line is likely to close the next.
    wall = scratch.recent[CLOSING_WALL]
    closes = wall >= 0 and fills_all(voxels, wall, pair.low, pair.high)
    if closes and meet_wall(voxels.walls, wall, pair.x, pair.y, ray)[0] != MISSED:
        return CLOSED

    met = 0
    for n in range(search(voxels, pair, scratch, side, ray)):
        wall = scratch.near[n]
        how, start, end = meet_wall(voxels.walls, wall, pair.x, pair.y, ray)
        if how == MISSED:
            continue
        if fills_all(voxels, wall, pair.low, pair.high) and log is None:
            scratch.recent[CLOSING_WALL] = wall
            return CLOSED
        scratch.met[met, WALL], scratch.met[met, HOW] = wall, how
        scratch.met[met, FROM_T], scratch.met[met, TO_T] = start, end
        met += 1
    may_close = met > 1 and log is None
    return CLOSED if may_close and _closed_together(voxels, pair, scratch.met, met) else met
