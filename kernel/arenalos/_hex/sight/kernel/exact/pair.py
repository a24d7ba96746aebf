"""What the tracer knows of one pair, and its scratch space."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Floats, Ints, Longs, Voxels
from arenalos._hex.sight.kernel.line import LINE_COLUMNS, STEP
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH

BLOCKED = 1 << 20  # as a count of points, or as a hindrance

# Columns of Scratch.passed: for each hex on the line, the halves passed, its solid's top, and
# whether any row of Scratch.met acts in it.
FIRST_HALF, SECOND_HALF, SOLID_TOP, ANY_MET, PASSED_COLUMNS = range(5)
# Columns of Scratch.met: one row for each wall met, and for each change of half (wall -1).
WALL, HOW, FROM_T, TO_T, FIRST_SLOT, LAST_SLOT, MET_COLUMNS = range(7)
# Rows of Scratch.segments. A RUN is from a wall's middle to its end, and MARGIN is its REACH times
# the length of that.
MIDDLE_X, MIDDLE_Y, RUN_X, RUN_Y, REACH, MARGIN, SEGMENT_ROWS = range(7)
_FEW_WALLS = 256  # up to so many, testing them all is quicker than looking them up by hex
# Items of Scratch.recent: the count of lines tested against walls, and the wall that last closed
# one, or -1.
LINES, CLOSING_WALL, RECENT_ITEMS = range(3)


class Pair(NamedTuple):
    """Two units, the one with the lower eye first."""

    address: int
    x: int  # the lower unit's centre
    y: int
    dx: int  # from there to the higher unit's
    dy: int
    far_address: int
    low: int  # the eyes
    high: int
    low_feet: int
    high_feet: int
    low_half: int
    high_half: int
    low_state: int
    high_state: int
    under_water: int
    building: int  # that both are inside, or 0


class Version(NamedTuple):
    """What one version of the line gives. Only a divided line has two."""

    hindrance: int  # or BLOCKED
    low_cover: int  # what is offered to the lower unit: see `rules.partial_cover`
    high_cover: int


class Scratch(NamedTuple):
    line: Ints
    passed: Ints
    met: Floats
    recent: Longs
    tested: Longs  # for each wall, the last line that tested it
    near: Ints  # the walls that this line may meet
    segments: NDArray[np.float32]  # [32 walls, row, wall], if they are few: see `meetings.py`
    bottoms: Longs  # a bit for each voxel from the lower eye up: see `bands.py`
    bands: Ints  # the voxels that the walk keeps routes for, lowest first
    routes: Ints  # [band, hex on the line, column]: see `walk.py`
    events: Ints  # see `events.py`. Empty unless an explanation is wanted


@kernel
def scratch_of(length: int, walls: int, span: int, events: int) -> Scratch:
    """Room to trace lines of up to `length` hexes, between eyes up to `span` levels apart."""
    groups = (walls + WIDTH - 1) // WIDTH if walls <= _FEW_WALLS and not events else 0
    recent = np.zeros(RECENT_ITEMS, np.int64)
    recent[CLOSING_WALL] = -1
    return Scratch(
        np.empty((length, LINE_COLUMNS), np.int32),
        np.empty((length, PASSED_COLUMNS), np.int32),
        np.empty((walls + length, MET_COLUMNS)),
        recent,
        np.zeros(walls, np.int64),
        np.empty(walls, np.int32),
        np.zeros((groups, SEGMENT_ROWS, WIDTH), np.float32),
        np.zeros((span >> 6) + 1, np.int64),
        np.empty(span + 1, np.int32),
        np.empty((span + 1, length, 2), np.int32),
        np.zeros((events, 4), np.int32),
    )


@inline
def pair_of(voxels: Voxels, low: Ints, high: Ints) -> Pair:
    """From two rows of an array of units."""
    x, y = 6 * low[a.COLUMN], 4 * low[a.ROW] + 2 * (low[a.COLUMN] & 1)
    dx, dy = 6 * high[a.COLUMN] - x, 4 * high[a.ROW] + 2 * (high[a.COLUMN] & 1) - y
    building = 0
    if low[a.STATE] & high[a.STATE] & a.INSIDE:
        building = voxels.links[low[a.ADDRESS], a.BUILDING]
        building *= building == voxels.links[high[a.ADDRESS], a.BUILDING]
    # Adding 0 widens a number to 64 bits. With fields of one type, Numba compiles a Pair faster.
    return Pair(
        low[a.ADDRESS] + 0,
        x,
        y,
        dx,
        dy,
        high[a.ADDRESS] + 0,
        low[a.EYE] + 0,
        high[a.EYE] + 0,
        low[a.FEET] + 0,
        high[a.FEET] + 0,
        low[a.HALF] + 0,
        high[a.HALF] + 0,
        low[a.STATE] + 0,
        high[a.STATE] + 0,
        (low[a.STATE] | high[a.STATE]) & a.SUBMERGED,
        building,
    )


@inline
def address_at(pair: Pair, scratch: Scratch, n: int) -> int:
    """That of hex `n` on the line. The lower unit stands in hex 0."""
    return pair.address + scratch.line[n, STEP]


@inline
def ground_top(voxels: Voxels, pair: Pair, address: int) -> int:
    """The top of the ground or building in a hex, as this pair finds it."""
    hexes = voxels.hexes
    if pair.under_water:
        return hexes[address, a.BED]
    if pair.building and voxels.links[address, a.BUILDING] == pair.building:
        return hexes[address, a.SURFACE]
    return hexes[address, a.GROUND]


@inline
def points_at(
    voxels: Voxels, rules: a.Settings, pair: Pair, scratch: Scratch, n: int, voxel: int
) -> int:
    """The points of a voxel of hex `n`: of two halves passed, the larger. Under water, none."""
    address, points = address_at(pair, scratch, n), 0
    if voxel < voxels.hexes[address, a.TALLEST] and not pair.under_water:
        first, second = scratch.passed[n, FIRST_HALF], scratch.passed[n, SECOND_HALF]
        for half in range(min(first, second), max(first, second) + 1):
            points = max(points, a.voxel_points(voxels, rules, address, half, voxel))
    return points
