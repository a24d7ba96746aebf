"""What both vector kernels start from: the part of the map that holds a matrix's units."""

from typing import NamedTuple

from arenalos._core.matrix.cell import VISIBLE
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Cells, Ints, Voxels, address_of
from arenalos._hex.sight.kernel.extents import Extent
from arenalos._hex.sight.kernel.line import step_toward
from arenalos._hex.sight.kernel.rules import hex_cover
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH


class Window(NamedTuple):
    """A block of the map, with addresses of its own. Its first column is an even one."""

    west: int
    north: int
    columns: int
    rows: int
    pitch: int
    size: int  # of a plane: its addresses, and room for a vector that starts at any of them
    datum: int  # the level that counts as 0
    highest_eye: int
    under_water: int  # whether beds stand in for the ground, and nothing else on it counts


def window_around(one: Extent, other: Extent, datum: int, under_water: int) -> Window:
    """The block of the map that holds both sets of units. Numba can compile it."""
    west, north = min(one.west, other.west) & ~1, min(one.north, other.north)
    columns, rows = max(one.east, other.east) + 1 - west, max(one.south, other.south) + 1 - north
    # As in `arrays.py`. A step that leaves its column reaches up to one more column on.
    pitch = 2 * rows + 5
    size = ((columns + 4) * pitch // 2 // WIDTH + 4) * WIDTH
    highest_eye = max(one.highest_eye, other.highest_eye)
    return Window(west, north, columns, rows, pitch, size, datum, highest_eye, under_water)


@inline
def map_address(voxels: Voxels, window: Window, column: int, row: int) -> int:
    """Where the whole map keeps a hex of the window. Lines also touch rows -1 and `rows`."""
    return address_of(window.west + column, window.north + row, voxels.pitch)


@inline
def window_address(window: Window, units: Ints, n: int) -> int:
    column, row = units[n, a.COLUMN] - window.west, units[n, a.ROW] - window.north
    return address_of(column, row, window.pitch)


@inline
def ground_top(voxels: Voxels, window: Window, address: int) -> int:
    return voxels.hexes[address, a.BED if window.under_water else a.GROUND]


@inline
def own_ground(voxels: Voxels, window: Window, units: Ints, n: int) -> int:
    """The top of what is solid in a unit's own hex, as the geometric ray finds it."""
    address = units[n, a.ADDRESS]
    afloat = a.NOTHING if window.under_water else voxels.hexes[address, a.SURFACE]
    return min(ground_top(voxels, window, address), max(units[n, a.FEET], afloat))


@inline
def cover_around(voxels: Voxels, window: Window, units: Ints, n: int, second: int) -> int:
    """A bit for each direction in which the next hex offers cover, by its first or second half."""
    offers = 0
    for direction in range(6):
        beside = units[n, a.ADDRESS] + step_toward(direction, voxels.pitch)
        split = voxels.hexes[beside, a.SPLIT]
        half, ground = 2 * split - 1 + second if split else 0, ground_top(voxels, window, beside)
        offers |= (hex_cover(voxels, beside, half, ground, units[n, a.EYE]) > 0) << direction
    return offers


@inline
def count_features(voxels: Voxels, window: Window) -> tuple[int, int, int, int]:
    """Bounds on one hex's points, industry and fields, and on the count of those with structure."""
    hexes, links, points, industry, fields, structure = voxels.hexes, voxels.links, 0, 0, 0, 0
    for column in range(window.columns):
        first = map_address(voxels, window, column, -1)
        end, smoke = first + window.rows + 2, 0
        for n in range(links[first, a.FIRST_SMOKE], links[end, a.FIRST_SMOKE]):
            smoke = max(smoke, voxels.smoke[n, a.SMOKE_POINTS])
        for at in range(first, end):
            plume = a.PLUME_POINTS * (hexes[at, a.GEYSER] > a.NOTHING)
            points = max(points, hexes[at, a.WOODS_POINTS] + plume + smoke)
            structure += hexes[at, a.TALLEST] == a.ENDLESS
            industry |= hexes[at, a.INDUSTRY] > a.NOTHING
            fields |= hexes[at, a.FIELDS] > a.NOTHING
    return (0, 0, 0, structure) if window.under_water else (points, industry, fields, structure)


@inline
def _count_in(units: Ints, state: int) -> int:
    count = 0
    for n in range(len(units)):
        count += units[n, a.STATE] & state > 0
    return count


@kernel
def mark_under_water(
    attackers: Ints, targets: Ints, most: int, cells: Cells, unresolved: Cells
) -> bool:
    """Leave the lines under water to the tracer, unless there may be more than `most`."""
    count = _count_in(attackers, a.SUBMERGED) * _count_in(targets, a.WET)
    if count + _count_in(attackers, a.WET) * _count_in(targets, a.SUBMERGED) > most:
        return False
    for row in range(len(attackers)):
        state = attackers[row, a.STATE]
        for column in range(len(targets) if state & a.WET else 0):
            other = targets[column, a.STATE]
            if other & a.WET and (state | other) & a.SUBMERGED:
                cells[row, column], unresolved[row] = UNRESOLVED, 1
    return True


@kernel
def mark_one_hex(attackers: Ints, targets: Ints, cells: Cells, unresolved: Cells) -> None:
    """A position sees itself. Any other pair in one hex is for the tracer, and flags its row."""
    first = 0
    for row in range(len(attackers)):
        address = attackers[row, a.ADDRESS]
        while first < len(targets) and targets[first, a.ADDRESS] < address:
            first += 1
        column = first
        while column < len(targets) and targets[column, a.ADDRESS] == address:
            same = attackers[row, a.HALF] == targets[column, a.HALF]
            same &= attackers[row, a.FEET] == targets[column, a.FEET]
            cells[row, column] = VISIBLE if same else UNRESOLVED
            unresolved[row] |= not same
            column += 1
