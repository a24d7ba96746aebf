"""What the tracer knows of one pair, and its scratch space."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.model import grid
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Floats, Ints, Longs, Voxels
from arenalos._hex.sight.kernel.line import LINE_COLUMNS, STEP
from arenalos._jit.forward import inline, kernel

BLOCKED = 1 << 20  # as a count of points, or as a hindrance

# Columns of Scratch.passed: for each hex on the line, the halves passed, whether the line runs
# between them and so is in both at once, its solid's top, and whether any row of Scratch.met acts
# in it.
FIRST_HALF, SECOND_HALF, IN_BOTH, SOLID_TOP, ANY_MET, PASSED_COLUMNS = range(6)
# Columns of Scratch.met: one row for each wall met, and for each change of half (wall -1).
WALL, HOW, FROM_T, TO_T, FIRST_SLOT, LAST_SLOT, MET_COLUMNS = range(7)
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
    building: int  # the number of the building that both are inside, or 0


class Version(NamedTuple):
    """What one version of the line gives. Only a divided line has two."""

    hindrance: int  # or BLOCKED
    low_cover: int  # what is offered to the lower unit: see `rules.partial_cover`
    high_cover: int


class Scratch(NamedTuple):
    """The arrays that one thread traces in. Each is used again for the next pair."""

    line: Ints  # [hex on the line, column]: see `line.py`
    passed: Ints  # [hex on the line, column]
    met: Floats  # [meeting, column]
    recent: Longs  # what earlier pairs have left for this one
    tested: Longs  # for each wall, the last line that tested it
    near: Ints  # the walls that this line may meet
    segments: NDArray[np.float32]  # the walls, if they are few enough to test all: see `search.py`
    tops: Bytes  # for each voxel from the lower eye up, whether a band ends there: see `bands.py`
    bands: Ints  # the voxels that the walk keeps routes for, lowest first
    routes: Ints  # [band, hex on the line, column]: see `walk.py`


@kernel
def scratch_of(length: int, walls: int, span: int, segments: int) -> Scratch:
    """Room to trace lines of up to `length` hexes, between eyes up to `span` levels apart."""
    recent = np.zeros(RECENT_ITEMS, np.int64)
    recent[CLOSING_WALL] = -1
    return Scratch(
        np.empty((length, LINE_COLUMNS), np.int32),
        np.empty((length, PASSED_COLUMNS), np.int32),
        np.empty((walls + length, MET_COLUMNS)),
        recent,
        np.zeros(walls, np.int64),
        np.empty(walls, np.int32),
        np.zeros(segments, np.float32),
        np.zeros(span + 1, np.int8),
        np.empty(span + 1, np.int32),
        np.empty((span + 1, length, 2), np.int32),
    )


@inline
def pair_of(voxels: Voxels, low: Ints, high: Ints) -> Pair:
    """The `Pair` of two rows of an array of units."""
    x, y = grid.centre(low[arrays.COLUMN], low[arrays.ROW])
    far_x, far_y = grid.centre(high[arrays.COLUMN], high[arrays.ROW])
    building = 0
    if low[arrays.STATE] & high[arrays.STATE] & arrays.INSIDE:
        building = voxels.links[low[arrays.ADDRESS], arrays.BUILDING]
        building *= building == voxels.links[high[arrays.ADDRESS], arrays.BUILDING]
    # Adding 0 widens a number to 64 bits. With fields of one type, Numba compiles a Pair faster.
    return Pair(
        low[arrays.ADDRESS] + 0,
        x,
        y,
        far_x - x,
        far_y - y,
        high[arrays.ADDRESS] + 0,
        low[arrays.EYE] + 0,
        high[arrays.EYE] + 0,
        low[arrays.FEET] + 0,
        high[arrays.FEET] + 0,
        low[arrays.HALF] + 0,
        high[arrays.HALF] + 0,
        low[arrays.STATE] + 0,
        high[arrays.STATE] + 0,
        (low[arrays.STATE] | high[arrays.STATE]) & arrays.SUBMERGED,
        building,
    )


@inline
def address_at(pair: Pair, scratch: Scratch, n: int) -> int:
    """The address of hex `n` on the line. The lower unit stands in hex 0."""
    return pair.address + scratch.line[n, STEP]


@inline
def ground_top(voxels: Voxels, pair: Pair, address: int) -> int:
    """The top of the ground or building in a hex, as this pair finds it."""
    hexes = voxels.hexes
    if pair.under_water:
        return hexes[address, arrays.BED]
    if pair.building and voxels.links[address, arrays.BUILDING] == pair.building:
        return hexes[address, arrays.SURFACE]
    return hexes[address, arrays.GROUND]


@inline
def points_at(
    voxels: Voxels, rules: arrays.Settings, pair: Pair, scratch: Scratch, n: int, voxel: int
) -> int:
    """The points of a voxel of hex `n`: of two halves passed, the larger. Under water, none."""
    address, points = address_at(pair, scratch, n), 0
    if voxel < voxels.hexes[address, arrays.TALLEST] and not pair.under_water:
        first, second = scratch.passed[n, FIRST_HALF], scratch.passed[n, SECOND_HALF]
        for half in range(min(first, second), max(first, second) + 1):
            points = max(points, arrays.voxel_points(voxels, rules, address, half, voxel))
    return points
