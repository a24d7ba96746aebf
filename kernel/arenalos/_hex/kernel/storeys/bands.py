"""The arena as bits, and its units by sight point.

A *band* is a run of voxels inside which nothing in the window changes. Eight bands are the bits of
a byte, lowest first, and make a *chunk*; most arenas need one or two. Levels count from the lowest
eye. Under the sloping tests every level is a band.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import (
    Bytes,
    Floats,
    Ints,
    Levels,
    Longs,
    Settings,
    Voxels,
    address_of,
)
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.rules import most_points
from arenalos._hex.kernel.walls import ROOT_3, SIGHT_X, SIGHT_Y
from arenalos._hex.kernel.window import (
    Window,
    cover_around,
    map_address,
    own_ground,
)
from arenalos._jit.lanes import Lanes, load

# A hex has a byte for each of these planes, four to a word. OPEN has the bands from which a line
# can rise. Plane n, from 1 to Bands.closed, has those with n points or more. That last plane has
# all that blocks, and so does each one before it. Industry and fields follow, if there are any.
OPEN = 0
# No hex has two points without having one, so these two planes can mark one that is split.
SPLIT_MARK = 0x80 << 16

STRIP = 5

# Rows of Points.places. X is a column, and Y counts half hexes. LOW and HIGH are its eyes' bands.
X, Y, HALF, DEPTH, LOW, HIGH, PLACE_ROWS = range(7)
# Rows of Points.units. The first and last have two 16-bit halves: the eye and its band, and the
# band of the feet and the unit's own ground. The second has three bytes: the state, and
# `cover_around` twice.
EYE_WORD, COVER_WORD, FEET_WORD, UNIT_WORDS = range(4)


class Bands(NamedTuple):
    bottoms: Ints
    numbers: Ints  # the band of each level
    words: Ints  # [chunk, word, entry]. A hex's entry is its address, unless it is split
    halves: Ints  # [address]: 0, or twice the entry of its first half, plus 1 if that is north
    centres: Floats  # [address, x or y], on the window's lattice
    closed: int
    any_halves: int
    any_points: int
    counted: int  # whether there is industry or fields


class Points(NamedTuple):
    """The sight points of some sorted units. Rows that are read in vectors have room to spare.

    They are listed by strips of STRIP columns, and down each strip. So 32 consecutive ones are a
    compact block of the map, and the lines to them are about as long and pass the same walls.
    """

    total: int
    places: Levels  # [row, point]
    spots: NDArray[np.float32]  # [x or y, point], to scale
    first_units: Ints  # [point]. Its units are consecutive
    units: Ints  # [word, unit]
    owners: Ints  # [unit]: its point


@inline
def band_of(bands: Bands, level: int) -> int:
    return bands.numbers[level]


@inline
def place_row(points: Points, row: int, first: int) -> Lanes:
    return load(points.places, row * points.places.shape[1] + first)


@inline
def _mark(changes: Bytes, window: Window, level: int) -> None:
    if window.datum <= level <= window.highest_eye:
        changes[level - window.datum] = 1


@kernel
def measure_bands(voxels: Voxels, window: Window, changes: Bytes) -> int:
    """Flag each level at which something changes. Returns how many hexes are split."""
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
    return splits


@inline
def _under(window: Window, bands: Bands, chunk: int, top: int) -> int:
    """The bands of a chunk that are under a top."""
    level = min(top, window.highest_eye + 1) - window.datum
    count = band_of(bands, level - 1) + 1 if level > 0 else 0
    return (1 << min(max(count - 8 * chunk, 0), 8)) - 1


@inline
def _set(bands: Bands, chunk: int, plane: int, entry: int, bits: int) -> None:
    bands.words[chunk, plane >> 2, entry] |= bits << 8 * (plane & 3)


@noinline
def _fill_entry(
    voxels: Voxels,
    rules: Settings,
    window: Window,
    bands: Bands,
    address: int,
    half: int,
    entry: int,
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
                band = band_of(bands, level - window.datum) - 1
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
def fill_bands(voxels: Voxels, rules: Settings, window: Window, bands: Bands) -> None:
    """Fill `centres`, and `words` and `halves`, which start as zeros.

    The entries of halves come after those of the addresses.
    """
    spare = window.size
    for column in range(window.columns):
        for row in range(-1, window.rows + 1):
            at, address = (
                address_of(column, row, window.pitch),
                map_address(voxels, window, column, row),
            )
            bands.centres[at, 0], bands.centres[at, 1] = 6 * column, 4 * row + 2 * (column & 1)
            split = voxels.hexes[address, a.SPLIT]
            if split:
                for chunk in range(len(bands.words)):
                    bands.words[chunk, 0, at] = SPLIT_MARK
                bands.halves[at], at, spare = 2 * spare + split - 1, spare, spare + 2
            for second in range(1 + (split > 0)):
                half = 2 * split - 1 + second if split else 0
                _fill_entry(voxels, rules, window, bands, address, half, at + second)


@kernel
def fill_points(
    voxels: Voxels, window: Window, bands: Bands, units: Ints, order: Longs, points: Points
) -> int:
    """Group units, taken in that `order`, by their sight points. Returns the count of those."""
    places, count, datum = points.places, 0, window.datum
    for n in order:
        half, eye = units[n, a.HALF], units[n, a.EYE] - datum
        band = band_of(bands, eye)
        if not n or units[n - 1, a.ADDRESS] != units[n, a.ADDRESS] or units[n - 1, a.HALF] != half:
            column = units[n, a.COLUMN]
            x, y = column - window.west, 2 * (units[n, a.ROW] - window.north) + (column & 1)
            places[X, count], places[Y, count], places[HALF, count] = x, y, half
            places[DEPTH, count], places[LOW, count], points.first_units[count] = 0, band, n
            points.spots[0, count] = 6 * x + SIGHT_X[half]
            points.spots[1, count] = (2 * y + SIGHT_Y[half]) * ROOT_3
            count += 1
        places[DEPTH, count - 1] += 1
        places[HIGH, count - 1], points.owners[n] = band, count - 1
        covers = units[n, a.STATE]
        for second in range(2):
            covers |= cover_around(voxels, window, units, n, second) << 8 + 8 * second
        feet = band_of(bands, max(units[n, a.FEET] - datum, 0))
        own = max(own_ground(voxels, window, units, n) - datum, 0)
        points.units[EYE_WORD, n], points.units[COVER_WORD, n] = eye | band << 16, covers
        points.units[FEET_WORD, n] = feet | own << 16
    return count
