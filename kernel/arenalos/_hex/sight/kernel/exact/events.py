"""The events that the tracer records when a shot is to be explained.

One is a row of `Scratch.events`: its kind, an address, and two values. Row 0 counts them.
"""

from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.exact.pair import Scratch
from arenalos._jit.forward import inline, noinline

(
    SIDE,  # a version of the line begins
    HEX,  # a hex on it: the top of what is solid there, and the first half passed
    ROUTE,  # the voxels by which the line enters and leaves a hex
    SOLID,  # it stopped the line in this voxel
    WALL,  # so did this
    FLOOR,  # the level of a floor in the way
    POINTS,  # how many, and in which voxel
    INDUSTRY,
    FIELD,
    INSIDE,  # hexes and levels inside one building
    TOO_MANY,  # a count blocks
    COVER,  # the COVER_ cause of the higher unit, and of the lower
    RESULT,  # a version's cells: upward, then downward
    DEAD_ZONE,  # the height that casts it
    WATER,
    PLUME,
    STOREYS,
) = range(17)


@inline
def explaining(scratch: Scratch) -> bool:
    """If so, no short cut is taken, and the line is followed to whatever stops it first."""
    return len(scratch.events) > 0


@noinline
def _append(events: Ints, kind: int, address: int, first: int, second: int) -> None:
    n = events[0, 0] + 1
    if n < len(events):
        events[0, 0] = n
        events[n, 0], events[n, 1], events[n, 2], events[n, 3] = kind, address, first, second


@inline
def record(scratch: Scratch, kind: int, address: int, first: int, second: int) -> None:
    if explaining(scratch):
        _append(scratch.events, kind, address, first, second)
