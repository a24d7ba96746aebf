"""The events that the tracer records when a shot is to be explained.

Shots are explained in plain Python, with a list as their `log`. Compiled code passes None, and
Numba drops each branch under `if log is not None` before it compiles anything in it.
"""

from typing import NamedTuple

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


Log = list[TraceEvent] | None


@inline
def record(log: Log, kind: int, address: int, first: int, second: int) -> None:
    if log is not None:
        log.append(TraceEvent(kind, address, first, second))
