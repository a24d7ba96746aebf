"""The arrays that the kernels share, and the names of their columns.

A hex is found by its *address*, which counts down each column of the map in turn, with a margin
round the map. Two columns together take an odd number of addresses, the *pitch*. That makes up for
the stagger, so every offset between hexes is one constant step. A map of 3 x 2 has a pitch of 9:

    column   0    1    2
             5        14       south is always +1
                 10            south-east is always +5
             6        15       north-east is always +4
                 11

Addresses off the map hold nothing. Points are on the lattice of `model/grid.py`. A *top* is the
level that a feature reaches: it fills the voxels under that.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._jit.forward import inline

Bytes = NDArray[np.int8]
Cells = NDArray[np.uint8]
Levels = NDArray[np.int16]
Longs = NDArray[np.int64]
Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

NOTHING = -30_000  # the top of a feature that is not there
ENDLESS = 30_000  # the top of one that nothing sees over
ANY_RANGE = 10_000  # more than any range
PLUME_POINTS = 3
UNRESOLVED = 2  # in a cell: left for the tracer. No answer has cover without sight

# Columns of Voxels.hexes. All are tops, but for WOODS_POINTS and SPLIT.
(
    SURFACE,
    GROUND,  # with its building or tank
    BED,  # what stops a line under water: ENDLESS in a dry hex
    ROOF,
    WOODS,
    WOODS_POINTS,
    GEYSER,
    INDUSTRY,
    FIELDS,
    SCREEN,
    SPLIT,
    TALLEST,  # the top of all that rests on the ground. ENDLESS by a floor, a wall or smoke aloft
    HEX_COLUMNS,
) = range(13)

# Columns of Voxels.links. The first three start this hex's rows in another array, which end where
# those of the next address start. BUILDING is a number that only one building's hexes share.
FIRST_FLOOR, FIRST_SMOKE, FIRST_WALL, BUILDING, LINK_COLUMNS = range(5)

# Columns of Voxels.smoke, after two for the hex. Voxels.floors has only PART, its half, and LEVEL.
PART, LEVEL, SMOKE_TOP, SMOKE_POINTS, SMOKE_COLUMNS = range(2, 7)

# Columns of Voxels.walls. REACH is half the thickness times sqrt(48), the lattice measure.
START_X, START_Y, END_X, END_Y, REACH = range(5)
# Flags in Voxels.wall_voxels.
FILLED, WALL_TOP = 1, 2

# Columns of an array of units.
COLUMN, ROW, HALF, FEET, EYE, ADDRESS, STATE, OWN_MODIFIER, UNIT_COLUMNS = range(9)
# Flags in STATE.
TALL = 1  # a standing Mech, with its eye above its feet
WET = 2  # wading or submerged
SUBMERGED = 4
BLIND = 8  # in a geyser's plume
INSIDE = 16
SHELTERED = 32  # a Mech inside a building, with its eye at the roof
UNUSUAL = SUBMERGED | BLIND | INSIDE

ADJACENT, DIAGRAM, GEOMETRIC = range(3)


ONE_SIDE = 2
"""As `attacker_picks`, plus 0 or 1: the tracer follows that side alone. For divided lines only."""


class Settings(NamedTuple):
    """The rules as numbers, so that changing one compiles nothing."""

    test: int  # ADJACENT, DIAGRAM or GEOMETRIC
    solid_floors: int
    dead_zones: int
    blocking_points: int
    cover_modifier: int
    wading_modifier: int
    attacker_picks: int
    smoke_replaces: int
    one_cut: int
    sight_range: int  # ANY_RANGE if there is no limit


class Body(NamedTuple):
    """A unit as numbers."""

    height: int
    is_mech: int
    floats: int  # it stays on or over the water, and so is dry
    hides_in_fields: int


class Voxels(NamedTuple):
    """An arena compiled for one set of rules. Floors that the rules ignore are left out."""

    pitch: int
    hexes: Levels  # [address, column]. Both are in Fortran order: each column is one plane
    links: Ints
    floors: Ints  # read-only
    smoke: Ints
    near_walls: Ints  # for each hex, the walls that a line through it could meet
    walls: Floats
    wall_voxels: Bytes  # [wall, level - lowest_wall]
    lowest_wall: int
    wall_changes: Levels  # [wall, level - lowest_wall + 1]: see `next_wall_change`


@inline
def address_of(column: int, row: int, pitch: int) -> int:
    """The address of a hex. One column of margin comes before the map."""
    return ((column + 1) * pitch + 2 * row + (column & 1) + 1) >> 1


def hex_at(address: int, pitch: int) -> tuple[int, int]:
    """The column and row at an address, which may be just off the map."""
    column, rest = divmod(2 * address + 1, pitch)
    return column - 1, rest // 2 - 1


@inline
def pitch_for(rows: int) -> int:
    """The pitch of a map. The margins hold the hexes that a line along its edge touches."""
    return 2 * rows + 5


@inline
def wall_flags(voxels: Voxels, wall: int, level: int) -> int:
    """FILLED if the wall fills voxel `level`, and WALL_TOP if it gives cover there."""
    slot = level - voxels.lowest_wall
    return voxels.wall_voxels[wall, slot] if 0 <= slot < voxels.wall_voxels.shape[1] else 0


@inline
def next_wall_change(voxels: Voxels, wall: int, level: int) -> int:
    """The first level above `level` at which the wall begins or ends, or ENDLESS."""
    changes = voxels.wall_changes
    return changes[wall, min(max(level - voxels.lowest_wall + 1, 0), changes.shape[1] - 1)]


@inline
def rows_of(voxels: Voxels, address: int, link: int) -> range:
    """A hex's rows of `floors`, `smoke` or `near_walls`, by one of its FIRST_ links."""
    return range(voxels.links[address, link], voxels.links[address + 1, link])


@inline
def ceiling(voxels: Voxels, address: int, half: int, voxel: int) -> int:
    """The level of the lowest floor over a voxel in one part of a hex, or ENDLESS."""
    found = ENDLESS
    for n in rows_of(voxels, address, FIRST_FLOOR):
        part, level = voxels.floors[n, PART], voxels.floors[n, LEVEL]
        if part == half and level > voxel:
            found = min(found, level)
    return found


@inline
def has_floor(voxels: Voxels, address: int, part: int, lowest: int, highest: int) -> bool:
    """Whether that part of a hex has a floor at a level from `lowest` to `highest`."""
    for n in rows_of(voxels, address, FIRST_FLOOR):
        if voxels.floors[n, PART] == part and lowest <= voxels.floors[n, LEVEL] <= highest:
            return True
    return False


@inline
def foliage_points(voxels: Voxels, rules: Settings, address: int, part: int, voxel: int) -> int:
    """The points of woods and smoke in one voxel."""
    hexes, smoke = voxels.hexes, voxels.smoke
    woods = hexes[address, WOODS_POINTS] * (voxel < hexes[address, WOODS])
    thickest = 0
    for n in rows_of(voxels, address, FIRST_SMOKE):
        if smoke[n, PART] == part:
            if rules.smoke_replaces and smoke[n, LEVEL] <= hexes[address, SURFACE]:
                woods = 0
            if smoke[n, LEVEL] <= voxel < smoke[n, SMOKE_TOP]:
                thickest = max(thickest, smoke[n, SMOKE_POINTS])
    return woods + thickest


@inline
def voxel_points(voxels: Voxels, rules: Settings, address: int, part: int, voxel: int) -> int:
    """The points that a line collects in one voxel."""
    plume = PLUME_POINTS * (voxel < voxels.hexes[address, GEYSER])
    return foliage_points(voxels, rules, address, part, voxel) + plume
