"""What the vector kernels start from: the *window*, the part of the map round a matrix's units."""

from typing import Any, NamedTuple

from arenalos._core.matrix.cell import VISIBLE
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Cells, Ints, Voxels, address_of
from arenalos._hex.sight.kernel.exact.pair import pair_of
from arenalos._hex.sight.kernel.exact.trace import parted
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


@inline
def window_around(one: Extent, other: Extent, datum: int, under_water: int) -> Window:
    """The block of the map that holds both sets of units."""
    west, north = min(one.west, other.west) & ~1, min(one.north, other.north)
    columns, rows = max(one.east, other.east) + 1 - west, max(one.south, other.south) + 1 - north
    # No line within the window touches the hex over an even column, or that under an odd one. So
    # those two share an address, and fewer lanes are wasted between one column and the next.
    pitch = arrays.pitch_for(rows) - 2
    # A step that leaves its column reaches up to one more column on.
    size = ((columns + 4) * pitch // 2 // WIDTH + 4) * WIDTH
    highest_eye = max(one.highest_eye, other.highest_eye)
    return Window(west, north, columns, rows, pitch, size, datum, highest_eye, under_water)


@inline
def map_address(voxels: Voxels, window: Window, column: int, row: int) -> int:
    """Where the whole map keeps a hex of the window. Lines also touch rows -1 and `rows`."""
    return address_of(window.west + column, window.north + row, voxels.pitch)


@inline
def window_address(window: Window, units: Ints, n: int) -> int:
    """Where the planes of a window keep the hex of unit `n`."""
    column, row = units[n, arrays.COLUMN] - window.west, units[n, arrays.ROW] - window.north
    return address_of(column, row, window.pitch)


@inline
def ground_top(voxels: Voxels, window: Window, address: int) -> int:
    """The top of a hex's ground and building, or of its bed for lines under water."""
    return voxels.hexes[address, arrays.BED if window.under_water else arrays.GROUND]


@inline
def own_ground(voxels: Voxels, window: Window, units: Ints, n: int) -> int:
    """The top of what is solid in a unit's own hex, as the geometric ray finds it."""
    address = units[n, arrays.ADDRESS]
    afloat = arrays.NOTHING if window.under_water else voxels.hexes[address, arrays.SURFACE]
    return min(ground_top(voxels, window, address), max(units[n, arrays.FEET], afloat))


@inline
def cover_around(voxels: Voxels, window: Window, units: Ints, n: int) -> int:
    """Two bytes, each with a bit for each direction in which the next hex offers cover to unit `n`.

    Of a split hex, the low byte counts only the first half, and the high byte only the second.
    """
    offers = 0
    for direction in range(6):
        beside = units[n, arrays.ADDRESS] + step_toward(direction, voxels.pitch)
        split, ground = voxels.hexes[beside, arrays.SPLIT], ground_top(voxels, window, beside)
        for second in range(2 if split else 1):
            half, bits = (2 * split - 1 + second, 1 << 8 * second) if split else (0, 0x101)
            if hex_cover(voxels, beside, half, ground, units[n, arrays.EYE]):
                offers |= bits << direction
    return offers


@inline
def count_features(voxels: Voxels, window: Window) -> tuple[int, int, int, int]:
    """What the window holds, so that a kernel can leave out what it will not meet.

    Returns a bound on the points of any voxel; whether there is heavy industry; whether there are
    planted fields; and how many hexes have structure or a screen.
    """
    hexes, links, points, industry, fields, structure = voxels.hexes, voxels.links, 0, 0, 0, 0
    for column in range(window.columns):
        first = map_address(voxels, window, column, -1)
        end, smoke = first + window.rows + 2, 0
        for n in range(links[first, arrays.FIRST_SMOKE], links[end, arrays.FIRST_SMOKE]):
            smoke = max(smoke, voxels.smoke[n, arrays.SMOKE_POINTS])
        for at in range(first, end):
            plume = arrays.PLUME_POINTS * (hexes[at, arrays.GEYSER] > arrays.NOTHING)
            points = max(points, hexes[at, arrays.WOODS_POINTS] + plume + smoke)
            structure += hexes[at, arrays.TALLEST] == arrays.ENDLESS
            industry |= hexes[at, arrays.INDUSTRY] > arrays.NOTHING
            fields |= hexes[at, arrays.FIELDS] > arrays.NOTHING
    return (0, 0, 0, structure) if window.under_water else (points, industry, fields, structure)


@kernel
def settle_one_hex(
    sight: tuple[Any, ...], attackers: Ints, targets: Ints, cells: Cells, unresolved: Cells
) -> None:
    """Write the cells of the pairs that share a hex, which the vector kernels pass over.

    Those in two halves or inside a building are left to the tracer, and flag their rows. So most
    boards never need the tracer to be compiled.
    """
    voxels, first = Voxels(*sight[0]), 0
    for row in range(len(attackers)):
        address = attackers[row, arrays.ADDRESS]
        while first < len(targets) and targets[first, arrays.ADDRESS] < address:
            first += 1
        column = first
        while column < len(targets) and targets[column, arrays.ADDRESS] == address:
            cell = cells[row, column] = in_one_hex(voxels, attackers, row, targets, column)
            unresolved[row] |= cell == UNRESOLVED
            column += 1


@inline
def in_one_hex(voxels: Voxels, attackers: Ints, row: int, targets: Ints, column: int) -> int:
    """The cell for two units in one hex, or UNRESOLVED."""
    pair = pair_of(voxels, attackers[row], targets[column])  # nothing here asks which is the lower
    one_point = pair.low_half == pair.high_half
    if one_point and pair.low_feet == pair.high_feet:
        return VISIBLE
    if parted(voxels, pair):
        return 0
    return VISIBLE if one_point and not pair.building else UNRESOLVED
