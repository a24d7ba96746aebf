"""The events that the tracer records when a shot is to be explained.

A *log* is an array with a row for each event, from row 1 on, and their count at [0, 0]. Matrices
pass None, and Numba drops each branch under `if log is not None` before it compiles anything in it.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._jit.forward import inline

# The kinds of event, each with what its two values are.
(
    SIDE,  # a version of the line begins
    HEX,  # a hex on it: the top of what is solid there, and the first half passed
    ROUTE,  # the voxels by which the line enters and leaves a hex
    SOLID,  # the voxel in which something solid stopped the line
    WALL,  # the voxel in which a wall stopped it
    FLOOR,  # the level of a floor in the way
    POINTS,  # the points collected in a hex, and in which voxel
    INDUSTRY,  # a hex of heavy industry counts
    FIELD,  # a planted field counts
    INSIDE,  # the hexes and levels between two units in one building
    TOO_MANY,  # one of those four counts is high enough to block
    COVER,  # what gives the higher unit cover, and the lower: see `rules.py`
    RESULT,  # the version's cells: for the shot upward, and for the shot downward
    DEAD_ZONE,  # the top that casts a dead zone on the lower unit
    WATER,  # one unit is under water and the other is dry
    PLUME,  # an eye is in a geyser's plume
    STOREYS,  # the units are in one hex, on different storeys
    RANGE,  # the units are further apart than anything can be seen
) = range(18)


class TraceEvent(NamedTuple):
    kind: int
    address: int  # of the hex that it is about, if any
    first: int
    second: int


KIND, ADDRESS, FIRST, SECOND, LOG_COLUMNS = range(5)
Log = Ints | None


def log_shape(length: int) -> tuple[int, int]:
    """The shape of a log that holds both versions of any line of up to `length` hexes."""
    return 2 * (7 * length + 6), LOG_COLUMNS


@inline
def record(log: Log, kind: int, address: int, first: int, second: int) -> None:
    if log is not None:
        log[0, 0] = row = log[0, 0] + 1
        log[row, KIND], log[row, ADDRESS] = kind, address
        log[row, FIRST], log[row, SECOND] = first, second


@inline
def played(log: Ints, cell: int, upward: bool) -> tuple[int, int]:
    """The first row of the version that gave a shot its `cell`, and the row after its last.

    Of two that would do, it is the first. A dead zone, which is logged after both, goes to the
    version that holds its hex.
    """
    stop = log[0, 0] + 1
    shaded = stop > 1 and log[stop - 1, KIND] == DEAD_ZONE
    start, is_it = 1, False
    for row in range(1, stop):
        kind = log[row, KIND]
        if kind == SIDE:
            if is_it:
                return start, row
            start = row
        elif shaded:
            is_it |= kind == HEX and log[row, ADDRESS] == log[stop - 1, ADDRESS]
        elif kind == RESULT:
            is_it = log[row, FIRST if upward else SECOND] == cell
    return start, stop - shaded
