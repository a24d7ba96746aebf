"""What the tracer knows of one pair, and its scratch space."""

from typing import NamedTuple

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Floats, Ints, Voxels
from arenalos._hex.kernel.jit import inline, kernel
from arenalos._hex.kernel.line import LINE_COLUMNS, STEP

BLOCKED = 1 << 20  # as a count of points, or as a hindrance

# Columns of Scratch.passed: for each hex on the line, the halves passed and its solid's top.
FIRST_HALF, SECOND_HALF, SOLID_TOP = range(3)
# Columns of Scratch.met: one row for each wall met, and for each change of half (wall -1).
WALL, HOW, FROM_T, TO_T, FIRST_SLOT, LAST_SLOT, MET_COLUMNS = range(7)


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
    tested: Ints  # for each wall, the last line that tested it; then the count of lines
    last_closed_by: Ints  # the one wall that last closed a line, or -1
    bands: Ints  # the voxels that the walk keeps routes for, lowest first
    routes: Ints  # [band, hex on the line, column]: see `walk.py`
    events: Ints  # see `events.py`. Empty unless an explanation is wanted


@kernel
def scratch_of(length: int, walls: int, span: int, events: int) -> Scratch:
    """Room to trace lines of up to `length` hexes, between eyes up to `span` levels apart."""
    return Scratch(
        np.empty((length, LINE_COLUMNS), np.int32),
        np.empty((length, 3), np.int32),
        np.empty((walls + length, MET_COLUMNS)),
        np.zeros(walls + 1, np.int32),
        np.full(1, -1, np.int32),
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
