"""What stands in an arena right now, with every fixture and event resolved to plain geometry.

This is all that sight knows of an arena. Whoever builds a layout has checked it: every hex is on
the map and every level within MAX_LEVEL of zero, tops included.
"""

import bisect
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.int16]
"""One number a hex, indexed [column, row]: C-ordered and read-only."""


class Terrain(NamedTuple):
    """The ground and what grows or is built on it. Heights count from `level`; 0 is none.

    Sight reads the first ten planes, by their order. Those after `exits` matter to movement alone,
    but for `abuts`, which only `digests.py` reads.
    A plane of exits has bit d - 1 set for direction d, clockwise from 1 (north).
    """

    level: Plane  # the ground, or the surface of water
    depth: Plane
    woods: Plane  # points: 1 light, 2 heavy, 3 ultra. Jungle is woods
    foliage: Plane  # the height of the woods
    building: Plane  # its height
    tank: Plane  # the height of a solid fuel tank
    industry: Plane  # the height of heavy industry
    fields: Plane  # 1 for planted fields
    geyser: Plane  # 1 while it erupts
    screen: Plane
    rough: Plane  # 2 is ultra rough
    rubble: Plane  # 1 to 5; 6 is ultra rubble
    impassable: Plane
    exits: Plane  # where the building goes on: always set on both sides
    jungle: Plane  # 1 where the woods are jungle
    pavement: Plane
    road: Plane
    road_exits: Plane  # this hex's own: the next may not lead back, or be on the map
    bridge: Plane  # 1 for a road on a deck, which is among the floors if it is above the bed
    bridge_height: Plane  # of that deck. It may be 0
    bridge_exits: Plane  # as `road_exits`
    cliff: Plane  # the sides marked as sheer, on the upper hex, whatever the drop
    swamp: Plane  # 1 to 3
    mud: Plane
    ice: Plane  # over water it is among the floors too
    sand: Plane
    snow: Plane  # 1 thin, 2 deep
    magma: Plane  # 1 crust, 2 liquid
    rapids: Plane  # 1 rapids, 2 torrent
    tundra: Plane
    fortified: Plane
    vent: Plane  # 1 a dormant geyser, 2 a magma vent
    fire: Plane  # 1 where the hex burns. Unlike a plan's `fires`, it makes no smoke
    hazardous_liquid: Plane
    pit: Plane  # 1 for a bottomless pit
    building_type: Plane  # 1 light, 2 medium, 3 heavy, 4 hardened; 0 if not stated
    building_class: Plane  # 0 standard, 1 hangar, 2 fortress, 3 gun emplacement
    armoured: Plane  # 1 for an armoured building
    cf: Plane  # the construction factor of a building or a fuel tank; 0 if not stated
    bridge_cf: Plane  # that of a bridge's deck
    road_surface: Plane  # 0 paved, 1 dirt, 2 gravel
    black_ice: Plane
    basement: Plane  # 1 where a building has one, or may have
    abuts: Plane  # where a board's building hex that states no exits meets one of its type


class Stretch(NamedTuple):
    """A straight run of wall between two lattice points, as long as it can be at its levels.

    Walls of one thickness that touch in one straight line are one stretch, however they were
    typed. Windows, open doors and destroyed sections are already cut out.
    """

    start: tuple[float, float]
    end: tuple[float, float]
    thickness: float  # in hex spacings
    voxels: tuple[int, ...]  # those that it fills, if any. Voxel z is from level z to z + 1
    tops: tuple[int, ...]  # levels at which a wall's own top gives cover here: never a sill


@dataclass(frozen=True, eq=False)
class Layout:
    """The terrain, floors, smoke, walls and positions of an arena.

    `floors`, `smoke` and `positions` have a row for each place, sorted by column, row, half and
    level. They are C-ordered and read-only. A row names a half exactly when its hex is split.
    """

    terrain: Terrain
    split: Plane  # UNSPLIT, WEST_EAST or NORTH_SOUTH
    floors: NDArray[np.int32]  # column, row, half, level. Roofs, bridge decks and ice too
    smoke: NDArray[np.int32]  # column, row, half, the level it lies on, 1 light or 2 heavy
    walls: tuple[Stretch, ...]
    positions: NDArray[np.int32]  # column, row, half, level: the matrix order

    @property
    def size(self) -> tuple[int, int]:
        """Columns, rows."""
        columns, rows = self.split.shape
        return columns, rows


def rows_of(places: NDArray[np.int32], column: int, row: int) -> slice:
    """The rows of a layout's `floors` or `positions` that lie in one hex."""
    # `np.searchsorted` would first copy a whole column, since columns are strided.
    columns, rows = places[:, 0], places[:, 1]
    first, last = bisect.bisect_left(columns, column), bisect.bisect_right(columns, column)
    first = bisect.bisect_left(rows, row, first, last)
    return slice(first, bisect.bisect_right(rows, row, first, last))


def levels_at(places: NDArray[np.int32], column: int, row: int, half: int) -> list[int]:
    """The levels, rising, that a layout's `floors` or `positions` hold in one hex or half."""
    return [z for _, _, part, z in places[rows_of(places, column, row)].tolist() if part == half]
