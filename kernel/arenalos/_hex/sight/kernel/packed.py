"""A hex, or a run of hexes, packed into one byte, as the sweep and the view kernel read it.

Woods and smoke stand two levels high. So most hexes have points only in the first two voxels over
what blocks, and in one of seven ways, their *kinds*:

    bit    7 6 5 4 3                2 1 0
           the top of what blocks   the kind

Take from that byte the one for bare ground a level under an eye, and stop at 0 and at 15. What is
left says both where the eye is and which kind it is in, so one look-up gives its points:

    0          0 to 6                 8 to 14               15
    over it    in its second voxel    in its first voxel    blocked
"""

import numpy as np

from arenalos._jit.forward import inline
from arenalos._jit.lanes import Lanes, load
from arenalos._jit.shuffle import look_up

ONE_LEVEL = 8  # in a packed byte
BLOCKED_PLACE = 15
MOST_POINTS = 3  # in a voxel of any kind

_KINDS = (0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2), (3, 3)  # points in the two voxels
_FIRST, _SECOND = zip(*_KINDS, strict=True)
_POINTS = -np.array([*_SECOND, 0, *_FIRST, 128] * 2).astype(np.int8)
_NUMBERS = np.array(
    [_KINDS.index(both) if both in _KINDS else -1 for both in np.ndindex(4, 4)] * 2, np.int8
)


@inline
def points_at(places: Lanes) -> Lanes:
    """The negated points at places up to BLOCKED_PLACE. A negative place has none."""
    return look_up(load(_POINTS, 0), places)


@inline
def packed_kind(first: int, second: int) -> int:
    """The kind with these points in its two voxels, each up to MOST_POINTS. -1 if there is none."""
    return _NUMBERS[first << 2 | second]


@inline
def packed_kinds(first: Lanes, second: Lanes) -> Lanes:
    """`packed_kind`, for 32 hexes."""
    return look_up(load(_NUMBERS, 0), first << 2 | second)
