"""A batch: up to 32 lines from one sight point, and the scratch space that they are worked in.

The two versions of a divided line take a lane each, side by side. Every array's last axis is the
lane, unless it says otherwise.
"""

from typing import NamedTuple

from arenalos._hex.kernel.arrays import Bytes, Floats, Ints, Levels
from arenalos._hex.kernel.jit import inline
from arenalos._hex.kernel.storeys.bands import Bands
from arenalos._hex.kernel.walls import SIGHT_X, SIGHT_Y, Ray, ray_between
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, minimum, narrow, ones_below

# Rows of Batch.lines, the first as in Points.places.
# ACROSS counts columns and DOWN half hexes, from the source to the target.
# SIDE is 0, or 1 and then 2 for the two versions of a divided line.
# A row has two vectors' room, so that lanes can be added by storing a whole one.
ACROSS, DOWN, HALF, DEPTH, LOW, HIGH, ANGLE, DISTANCE, SIDE, LAST, LINE_ROWS = range(11)
# Planes of Batch.hexes: the bands from which a line can rise, in the first half that it passes and
# in the second, walking from the source and then from the target. The planes of `bands.py` follow
# from POINTS + 1 on, and hold nothing in the two units' own hexes.
RISE_OUT, RISE_BACK, POINTS = 0, 2, 4
# Rows of Batch.flags, each a bit for each lane: it may rise twice in the hex; it crosses a wall
# inside the hex, at its t in `crossings` or at one that is not kept; the hex is split.
TWO_RISES, CROSSED, CROSSED_SOMEWHERE, SPLIT, FLAG_ROWS = range(5)
# The ends of a line, and the rows of Batch.units and Batch.marks.
SOURCE, TARGET = range(2)
EYE, FEET_BAND, OWN_GROUND, UNIT_ROWS = range(4)
STATE, OFFERED, PRESENT, BITS = range(4)
# Columns of Batch.met.
LANE, WALL = range(2)


class Batch(NamedTuple):
    lines: Levels  # [row]
    first_units: Ints  # the first unit at each target
    entries: Ints  # [hex]: the address of each hex of the line. After the last it stays there
    steps: Levels  # [hex, ACROSS or DOWN]: the same from the source, for sloping lines
    gathered: Ints  # [half passed first or second, hex]: one word of each
    halves: (
        Ints  # [n, column]: a place in `gathered[0]`, and the entries of the halves passed there
    )
    hexes: Bytes  # [chunk, hex, plane]
    flags: Ints  # [row, hex], with no lanes
    slots: Bytes  # [alone or with solid floors, chunk, slot]: the bands walled. See `walls.slots`
    crossings: Floats  # [hex]: the t at which a line crosses a wall inside it
    met: Ints  # [meeting, column], for sloping lines. Row 0 counts the rest
    places: Floats  # [meeting, from or to]: its t
    beside: Bytes  # [end, first or second half]: the bit of the next hex, if that half is passed
    units: Levels  # [end, layer, row]
    marks: Bytes  # [end, layer, row]. Masks: something offers cover; there is a unit for
    # this kernel. Then its eye's bit in each chunk
    eyes: Ints  # [end, layer, lowest or highest], with no lanes
    reached: Bytes  # [chunk, points]: the bands in which a walk ends with at most so many
    carries: Bytes  # [leg, points]: 1 where a walk rises from one chunk into the next
    fractions: Levels  # [hex]: how far along the line it is, in 65536ths
    cells: Bytes  # [outward or return]


class Source(NamedTuple):
    """The sight point that a batch's lines start from."""

    first_unit: int
    depth: int
    address: int
    column: int  # as Points.places has them
    down: int
    x: int  # of its hex's centre, on the whole map's lattice
    y: int
    half: int
    low: int
    high: int


class Shape(NamedTuple):
    """What the lines of a batch span."""

    live: int  # a bit for each lane in use
    longest: int  # the index of the last hex
    depth: int  # the most units at a target
    first_chunk: int
    end_chunk: int


@inline
def line_row(batch: Batch, row: int) -> Lanes:
    return load(batch.lines, 2 * row * WIDTH)


@inline
def hex_start(batch: Batch, chunk: int, n: int) -> int:
    """Where the planes of a hex start in `hexes`."""
    _, hexes, planes, _ = batch.hexes.shape
    return (chunk * hexes + n) * planes * WIDTH


@inline
def hex_plane(batch: Batch, start: int, plane: int) -> Lanes:
    return load(batch.hexes, start + plane * WIDTH)


@inline
def slot_start(batch: Batch, solid: int, chunk: int) -> int:
    _, chunks, slots, _ = batch.slots.shape
    return (solid * chunks + chunk) * slots * WIDTH


@inline
def unit_start(batch: Batch, end: int, layer: int, row: int) -> int:
    return ((end * batch.units.shape[1] + layer) * UNIT_ROWS + row) * WIDTH


@inline
def unit_row(batch: Batch, end: int, layer: int, row: int) -> Lanes:
    return load(batch.units, unit_start(batch, end, layer, row))


@inline
def mark_start(batch: Batch, end: int, layer: int, row: int) -> int:
    return ((end * batch.marks.shape[1] + layer) * batch.marks.shape[2] + row) * WIDTH


@inline
def bands_under(band: Lanes, chunk: int) -> Lanes:
    """The bits of a chunk that are under each lane's band, which is in 16 bits."""
    return ones_below(narrow(minimum(maximum(band - 8 * chunk, 0), 8)))


@inline
def mark(batch: Batch, end: int, layer: int, row: int) -> Lanes:
    return load(batch.marks, mark_start(batch, end, layer, row))


@inline
def ray_of(batch: Batch, source: Source, lane: int) -> tuple[float, float]:
    """From the source's sight point to a target's, on the lattice."""
    half = batch.lines[HALF, lane]
    dx = 6 * batch.lines[ACROSS, lane] + SIGHT_X[half] - SIGHT_X[source.half]
    return dx, 2 * batch.lines[DOWN, lane] + SIGHT_Y[half] - SIGHT_Y[source.half]


@inline
def from_centre(bands: Bands, source: Source, address: int) -> tuple[float, float]:
    """From the centre of a hex to the source's sight point."""
    x = bands.centres[source.address, 0] + SIGHT_X[source.half] - bands.centres[address, 0]
    return x, bands.centres[source.address, 1] + SIGHT_Y[source.half] - bands.centres[address, 1]


@inline
def true_line(batch: Batch, source: Source, lane: int) -> Ray:
    ends = 6 * batch.lines[ACROSS, lane], 2 * batch.lines[DOWN, lane]
    return ray_between(ends[0], ends[1], source.half, batch.lines[HALF, lane])
