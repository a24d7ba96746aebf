"""The storey kernel's set-up: the window's hexes as bits, and its units by sight point.

A *band* is a run of voxels inside which nothing in the window changes. Eight bands are the bits of
a byte, lowest first, and make a *chunk*; most arenas need one or two. Levels count from the lowest
eye. Under the sloping tests every level is a band.

For each chunk a hex has several bytes, its *planes*, four to a 32-bit *word*, so that one gather
fetches four. Under the usual rules, where three points block, one word is enough:

    byte     3          2                1                0
    bands    blocked    2 or more pts    1 or more pts    OPEN

A hex's words are numbered through all the chunks. If it has several, they lie in *groups* of two,
since a gather fetches two for little more than one.
"""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import (
    Bytes,
    Ints,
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
from arenalos._jit.lanes import WIDTH, Lanes, to_16_bits

# The planes. OPEN has the bands from which a line can rise into the next. Plane n, from 1 up to
# `closed`, has the bands with n points or more, and whatever blocks counts as more. So plane
# `closed` has only what blocks. Planes for industry and fields follow, if there are any.
OPEN = 0
# A split hex keeps its planes in `halves`. Its own words are a mark, which no chunk's first word
# can be: it has a band with three points but not two. The mark also says whether the halves are
# north and south, and holds the hex's column and, from Y_SHIFT up, its half hexes down plus 2.
SPLIT_MARK, NORTH_MARK, Y_SHIFT = -1 << 31, 1 << 22, 10

STRIP = 5  # columns: see `SightPoints`

# Rows of SightPoints.places. Each word holds two 16-bit numbers, the low one first:
#   SPOT_WORD   the point's column in the window, and how many half hexes down it is
#   HALF_WORD   its half, and its count of units
#   BANDS_WORD  the bands of its lowest eye and of its highest
SPOT_WORD, HALF_WORD, BANDS_WORD, PLACE_WORDS = range(4)
# Rows of SightPoints.units:
#   COVER_WORD  three bytes: the unit's state, and the two of `cover_around`
#   EYE_WORD    the level of its eye, and its eye's band
#   FEET_WORD   the band of its feet, and its `own_ground`
COVER_WORD, EYE_WORD, FEET_WORD, UNIT_WORDS = range(4)


class BandPlanes(NamedTuple):
    """The bands of a window, and each hex's planes."""

    bottoms: Ints  # the lowest level of each band
    numbers: Ints  # the band of each level
    words: Ints  # [group of words, address, word of the group]
    halves: Ints  # [word, address, half], if any hex is split. A whole hex has its word in both
    chunks: int
    chunk_words: int  # the words of a hex in each chunk
    closed: int  # the plane of what blocks
    any_halves: int  # 0 if no hex is split
    any_points: int  # 0 if no hex has points
    counted: int  # whether there is industry or fields


class SightPoints(NamedTuple):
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
def both_numbers(words: Lanes) -> tuple[Lanes, Lanes]:
    """The two 16-bit numbers in each of 32 words of `SightPoints`, the low one first."""
    return to_16_bits(words), to_16_bits(words >> 16)


@inline
def _mark(changes: Bytes, window: Window, level: int) -> None:
    """Flag a level as the bottom of a band, if it is within the eyes' span."""
    if window.datum <= level <= window.highest_eye:
        changes[level - window.datum] = 1


@kernel
def measure_bands(
    sight: tuple[Any, ...], frame: tuple[int, ...], changes: Bytes
) -> tuple[int, ...]:
    """Flag in `changes` each level at which something changes, if there is any structure.

    Returns what `count_features` does, and then how many hexes are split. As in the other kernels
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
            splits += hexes[address, arrays.SPLIT] > 0
            for top in (arrays.GROUND, arrays.WOODS, arrays.GEYSER, arrays.INDUSTRY, arrays.FIELDS):
                _mark(changes, window, hexes[address, top])
            for n in arrays.rows_of(voxels, address, arrays.FIRST_FLOOR):
                _mark(changes, window, voxels.floors[n, arrays.LEVEL])
            for n in arrays.rows_of(voxels, address, arrays.FIRST_SMOKE):
                _mark(changes, window, voxels.smoke[n, arrays.LEVEL])
                _mark(changes, window, voxels.smoke[n, arrays.SMOKE_TOP])
    for wall in range(len(voxels.walls)):
        level = window.datum
        while level <= window.highest_eye:
            _mark(changes, window, level)
            level = arrays.next_wall_change(voxels, wall, level)
    changes[0] = 1
    return (*features, splits)


@inline
def _under(window: Window, bands: BandPlanes, chunk: int, top: int) -> int:
    """The bits of the bands of a chunk that are under a top."""
    level = min(top, window.highest_eye + 1) - window.datum
    count = bands.numbers[level - 1] + 1 if level > 0 else 0
    return (1 << min(max(count - 8 * chunk, 0), 8)) - 1


@inline
def _set(bands: BandPlanes, chunk: int, plane: int, entry: Ints, bits: int) -> None:
    """Set some bits in one plane of an `entry`, which has all the words of a hex or a half."""
    entry[chunk * bands.chunk_words + (plane >> 2)] |= bits << 8 * (plane & 3)


@noinline
def _fill_entry(
    voxels: Voxels,
    rules: Settings,
    window: Window,
    bands: BandPlanes,
    address: int,
    half: int,
    entry: Ints,
) -> None:
    """Fill every plane of one hex, or of one half of it."""
    hexes = voxels.hexes
    for word in range(len(entry)):
        entry[word] = 0
    wooded = max(hexes[address, arrays.WOODS], hexes[address, arrays.GEYSER]) > window.datum
    wooded |= len(arrays.rows_of(voxels, address, arrays.FIRST_SMOKE)) > 0
    for chunk in range(bands.chunks):
        ground = _under(window, bands, chunk, hexes[address, arrays.GROUND])
        solid = 255 if hexes[address, arrays.SCREEN] == arrays.ENDLESS else ground
        # A line that enters the higher unit's hex under the ground cannot rise out of it.
        open_ = 255 & ~ground if rules.test == arrays.ADJACENT else 255
        for n in arrays.rows_of(voxels, address, arrays.FIRST_FLOOR):
            level = voxels.floors[n, arrays.LEVEL]
            if voxels.floors[n, arrays.PART] == half and window.datum < level <= window.highest_eye:
                band = bands.numbers[level - window.datum] - 1
                open_ &= ~((band >> 3 == chunk) << (band & 7))
        _set(bands, chunk, OPEN, entry, open_)
        for plane in range(1, bands.closed + 1):
            _set(bands, chunk, plane, entry, solid)
        for band in range(8 * chunk, min(8 * chunk + 8, len(bands.bottoms)) if wooded else 0):
            points = arrays.voxel_points(
                voxels, rules, address, half, window.datum + bands.bottoms[band]
            )
            for plane in range(bands.closed if points > most_points(rules) else points):
                _set(bands, chunk, plane + 1, entry, 1 << (band & 7))
        for n, top in enumerate((arrays.INDUSTRY, arrays.FIELDS)):
            if bands.counted:
                under = _under(window, bands, chunk, hexes[address, top])
                _set(bands, chunk, bands.closed + 1 + n, entry, under)


@kernel
def new_bands(
    sight: tuple[Any, ...], frame: tuple[int, ...], changes: Bytes, words: int, features: Any
) -> tuple[Any, ...]:
    """The fields of a window's `BandPlanes`, with so many `words` for each hex.

    Args:
        changes: From `measure_bands`.
        features: Its fields from `closed` to `counted`.
    """
    voxels, rules, window = Voxels(*sight[0]), Settings(*sight[1]), Window(*frame)
    bottoms, numbers, count = np.empty(len(changes), np.int32), np.empty(len(changes), np.int32), 0
    for level in range(len(changes)):
        bottoms[count], count = level, count + changes[level]
        numbers[level] = count - 1
    chunks, (closed, splits, points, counted) = count + 7 >> 3, features
    total = chunks * words
    groups = np.zeros((total + 1 >> 1, window.size, min(total, 2)), np.int32)
    halves = np.zeros((total, window.size if splits else 0, 2), np.int32)
    first, second = np.empty(total, np.int32), np.empty(total, np.int32)
    bands = BandPlanes(
        bottoms[:count], numbers, groups, halves, chunks, words, closed, splits, points, counted
    )
    for column in range(window.columns):
        for row in range(-1, window.rows + 1):
            at = address_of(column, row, window.pitch)
            address = map_address(voxels, window, column, row)
            split = voxels.hexes[address, arrays.SPLIT]
            mark = SPLIT_MARK | NORTH_MARK * (split - 1) | column
            mark |= 2 * row + (column & 1) + 2 << Y_SHIFT
            _fill_entry(voxels, rules, window, bands, address, 2 * split - 1 if split else 0, first)
            if split:
                _fill_entry(voxels, rules, window, bands, address, 2 * split, second)
            for word in range(total):
                groups[word >> 1, at, word & 1] = mark if split else first[word]
                if splits:
                    halves[word, at, 0] = first[word]
                    halves[word, at, 1] = second[word] if split else first[word]
    return bands[:]


@inline
def _strip_place(window: Window, units: Ints, n: int) -> int:
    """Where unit `n`'s row of its strip comes among all the strips' rows: see `SightPoints`."""
    strip, row = (
        (units[n, arrays.COLUMN] - window.west) // STRIP,
        units[n, arrays.ROW] - window.north,
    )
    return strip * window.rows + (window.rows - 1 - row if strip & 1 else row)


@inline
def _sort_by_strips(window: Window, units: Ints, starts: Ints, order: Ints) -> None:
    """Fill `order` with the units' numbers, by a counting sort in `starts`, which is zeros."""
    for n in range(len(units)):
        starts[_strip_place(window, units, n) + 1] += 1
    for place in range(1, len(starts)):
        starts[place] += starts[place - 1]
    for n in range(len(units)):
        place = _strip_place(window, units, n)
        order[starts[place]], starts[place] = n, starts[place] + 1


@kernel
def list_points(
    sight: tuple[Any, ...],
    frame: tuple[int, ...],
    numbers: Ints,
    units: Ints,
    depth: int,
    eyes: Bytes,
) -> tuple[Any, ...]:
    """The fields of the `SightPoints` of some units, of which up to `depth` share a point.

    Args:
        numbers: The band of each level.
        eyes: Gets a flag for each level that has an eye.
    """
    voxels, window, room = Voxels(*sight[0]), Window(*frame), len(units) + max(WIDTH, depth)
    points = SightPoints(
        0,
        np.zeros((PLACE_WORDS, room), np.int32),
        np.zeros(room, np.int32),
        np.zeros((UNIT_WORDS, room), np.int32),
        np.empty(len(units), np.int32),
    )
    order, strips = np.empty(len(units), np.int32), window.columns // STRIP + 1
    _sort_by_strips(window, units, np.zeros(strips * window.rows + 1, np.int32), order)
    places, point, datum = points.places, -1, window.datum
    for turn in range(len(order)):
        n = int(order[turn])
        half, eye = units[n, arrays.HALF], units[n, arrays.EYE] - datum
        band, eyes[eye] = numbers[eye], 1
        if (
            not n
            or units[n - 1, arrays.ADDRESS] != units[n, arrays.ADDRESS]
            or units[n - 1, arrays.HALF] != half
        ):
            column, point = units[n, arrays.COLUMN], point + 1
            down = 2 * (units[n, arrays.ROW] - window.north) + (column & 1)
            places[SPOT_WORD, point] = column - window.west | down << 16
            places[HALF_WORD, point], places[BANDS_WORD, point] = half, band
            points.first_units[point] = n
        places[HALF_WORD, point] += 1 << 16
        places[BANDS_WORD, point] = places[BANDS_WORD, point] & 0xFFFF | band << 16
        points.owners[n] = point
        covers = units[n, arrays.STATE] | cover_around(voxels, window, units, n) << 8
        feet = numbers[max(units[n, arrays.FEET] - datum, 0)]
        own = max(own_ground(voxels, window, units, n) - datum, 0)
        points.units[EYE_WORD, n], points.units[COVER_WORD, n] = eye | band << 16, covers
        points.units[FEET_WORD, n] = feet | own << 16
    return (point + 1, *points[1:])
