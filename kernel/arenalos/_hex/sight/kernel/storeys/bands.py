"""The arena as bits, and its units by sight point.

A *band* is a run of voxels inside which nothing in the window changes. Eight bands are the bits of
a byte, lowest first, and make a *chunk*; most arenas need one or two. Levels count from the lowest
eye. Under the sloping tests every level is a band.
"""

from typing import Any, NamedTuple

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import (
    Bytes,
    Ints,
    Longs,
    Settings,
    Voxels,
    address_of,
)
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.window import (
    Window,
    count_features,
    cover_around,
    map_address,
    own_ground,
)
from arenalos._jit.forward import inline, kernel, noinline

# A hex has a byte for each of these planes, four to a word. OPEN has the bands from which a line
# can rise. Plane n, from 1 to Bands.closed, has those with n points or more. That last plane has
# all that blocks, and so does each one before it. Industry and fields follow, if there are any.
OPEN = 0
# No hex has three points without having two, so those two planes can mark one that is split. The
# rest of its word tells how, and holds its column and, in half hexes, its row plus 2.
SPLIT_MARK, NORTH_MARK, Y_SHIFT = -1 << 31, 1 << 22, 10

STRIP = 5  # columns: see `Points`

# Rows of Points.places, each in two 16-bit halves: its column and, in half hexes, how far down it
# is; its half and its count of units; the bands of its lowest and highest eye.
SPOT_WORD, HALF_WORD, BANDS_WORD, PLACE_WORDS = range(4)
# Rows of Points.units. The first has three bytes: the state, and `cover_around` twice. The others
# have halves: the eye and its band, and the band of the feet and the unit's own ground.
COVER_WORD, EYE_WORD, FEET_WORD, UNIT_WORDS = range(4)


class Bands(NamedTuple):
    bottoms: Ints
    numbers: Ints  # the band of each level
    words: Ints  # [chunk, word, hex or first half or second half, address]
    closed: int
    any_halves: int
    any_points: int
    counted: int  # whether there is industry or fields


class Points(NamedTuple):
    """The sight points of some sorted units. Rows that are read in vectors have room to spare.

    They are listed by strips of STRIP columns, down one and up the next. So 32 consecutive ones are
    a compact block of the map, and the lines to them are about as long and pass the same walls.
    """

    total: int
    places: Ints  # [word, point]
    first_units: Ints  # [point]. Its units are consecutive
    units: Ints  # [word, unit]
    owners: Ints  # [unit]: its point


@inline
def _mark(changes: Bytes, window: Window, level: int) -> None:
    if window.datum <= level <= window.highest_eye:
        changes[level - window.datum] = 1


@kernel
def measure_bands(
    sight: tuple[Any, ...], frame: tuple[int, ...], changes: Bytes
) -> tuple[int, ...]:
    """Flag each level at which something changes, if there is any structure.

    Returns the counts of `count_features`, and how many hexes are split. As in the other kernels
    here, `sight` is the voxels and the settings, and `frame` the window, as plain tuples.
    """
    voxels, window = Voxels(*sight[0]), Window(*frame)
    features = count_features(voxels, window)
    if not features[3]:
        return (*features, 0)
    hexes, splits = voxels.hexes, 0
    for column in range(window.columns):
        first = map_address(voxels, window, column, -1)
        for address in range(first, first + window.rows + 2):
            splits += hexes[address, a.SPLIT] > 0
            for top in (a.GROUND, a.WOODS, a.GEYSER, a.INDUSTRY, a.FIELDS):
                _mark(changes, window, hexes[address, top])
            for n in a.rows_of(voxels, address, a.FIRST_FLOOR):
                _mark(changes, window, voxels.floors[n, a.LEVEL])
            for n in a.rows_of(voxels, address, a.FIRST_SMOKE):
                _mark(changes, window, voxels.smoke[n, a.LEVEL])
                _mark(changes, window, voxels.smoke[n, a.SMOKE_TOP])
    for wall in range(len(voxels.walls)):
        level = window.datum
        while level <= window.highest_eye:
            _mark(changes, window, level)
            level = a.next_wall_change(voxels, wall, level)
    changes[0] = 1
    return (*features, splits)


@inline
def _under(window: Window, bands: Bands, chunk: int, top: int) -> int:
    """The bands of a chunk that are under a top."""
    level = min(top, window.highest_eye + 1) - window.datum
    count = bands.numbers[level - 1] + 1 if level > 0 else 0
    return (1 << min(max(count - 8 * chunk, 0), 8)) - 1


@inline
def _set(bands: Bands, chunk: int, plane: int, entry: tuple[int, int], bits: int) -> None:
    bands.words[chunk, plane >> 2, entry[0], entry[1]] |= bits << 8 * (plane & 3)


@noinline
def _fill_entry(
    voxels: Voxels,
    rules: Settings,
    window: Window,
    bands: Bands,
    address: int,
    half: int,
    entry: tuple[int, int],
) -> None:
    hexes = voxels.hexes
    wooded = max(hexes[address, a.WOODS], hexes[address, a.GEYSER]) > window.datum
    wooded |= len(a.rows_of(voxels, address, a.FIRST_SMOKE)) > 0
    for chunk in range(len(bands.words)):
        ground = _under(window, bands, chunk, hexes[address, a.GROUND])
        solid = 255 if hexes[address, a.SCREEN] == a.ENDLESS else ground
        # A line that enters the higher unit's hex under the ground cannot rise out of it.
        open_ = 255 & ~ground if rules.test == a.ADJACENT else 255
        for n in a.rows_of(voxels, address, a.FIRST_FLOOR):
            level = voxels.floors[n, a.LEVEL]
            if voxels.floors[n, a.PART] == half and window.datum < level <= window.highest_eye:
                band = bands.numbers[level - window.datum] - 1
                open_ &= ~((band >> 3 == chunk) << (band & 7))
        _set(bands, chunk, OPEN, entry, open_)
        for plane in range(1, bands.closed + 1):
            _set(bands, chunk, plane, entry, solid)
        for band in range(8 * chunk, min(8 * chunk + 8, len(bands.bottoms)) if wooded else 0):
            points = a.voxel_points(
                voxels, rules, address, half, window.datum + bands.bottoms[band]
            )
            for plane in range(bands.closed if points > most_points(rules) else points):
                _set(bands, chunk, plane + 1, entry, 1 << (band & 7))
        for n, top in enumerate((a.INDUSTRY, a.FIELDS)):
            if bands.counted:
                under = _under(window, bands, chunk, hexes[address, top])
                _set(bands, chunk, bands.closed + 1 + n, entry, under)


@kernel
def fill_bands(sight: tuple[Any, ...], frame: tuple[int, ...], parts: tuple[Any, ...]) -> None:
    """Fill the `words` of the bands with those `parts`. They start as zeros."""
    voxels, rules, window, bands = (
        Voxels(*sight[0]),
        Settings(*sight[1]),
        Window(*frame),
        Bands(*parts),
    )
    for column in range(window.columns):
        for row in range(-1, window.rows + 1):
            at = address_of(column, row, window.pitch)
            address = map_address(voxels, window, column, row)
            split = voxels.hexes[address, a.SPLIT]
            mark = SPLIT_MARK | NORTH_MARK * (split - 1) | column
            for chunk in range(len(bands.words) if split else 0):
                bands.words[chunk, 0, 0, at] = mark | 2 * row + (column & 1) + 2 << Y_SHIFT
            for part in range(split > 0, 3 if split else 1):
                half = 2 * split - 2 + part if split else 0
                _fill_entry(voxels, rules, window, bands, address, half, (part, at))


@kernel
def fill_points(
    sight: tuple[Any, ...],
    frame: tuple[int, ...],
    numbers: Ints,
    units: Ints,
    order: Longs,
    eyes: Bytes,
    parts: tuple[Any, ...],
) -> int:
    """Group units, taken in that `order`, by their sight points. Returns the count of those.

    `parts` are those of the `Points`, and `numbers` as in `Bands`. The level of each eye is
    flagged in `eyes`.
    """
    voxels, window, points = Voxels(*sight[0]), Window(*frame), Points(*parts)
    places, point, datum = points.places, -1, window.datum
    for n in order:
        half, eye = units[n, a.HALF], units[n, a.EYE] - datum
        band, eyes[eye] = numbers[eye], 1
        if not n or units[n - 1, a.ADDRESS] != units[n, a.ADDRESS] or units[n - 1, a.HALF] != half:
            column, point = units[n, a.COLUMN], point + 1
            down = 2 * (units[n, a.ROW] - window.north) + (column & 1)
            places[SPOT_WORD, point] = column - window.west | down << 16
            places[HALF_WORD, point], places[BANDS_WORD, point] = half, band
            points.first_units[point] = n
        places[HALF_WORD, point] += 1 << 16
        places[BANDS_WORD, point] = places[BANDS_WORD, point] & 0xFFFF | band << 16
        covers, points.owners[n] = units[n, a.STATE], point
        for second in range(2):
            covers |= cover_around(voxels, window, units, n, second) << 8 + 8 * second
        feet = numbers[max(units[n, a.FEET] - datum, 0)]
        own = max(own_ground(voxels, window, units, n) - datum, 0)
        points.units[EYE_WORD, n], points.units[COVER_WORD, n] = eye | band << 16, covers
        points.units[FEET_WORD, n] = feet | own << 16
    return point + 1
