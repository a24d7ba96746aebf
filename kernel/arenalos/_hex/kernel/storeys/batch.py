"""A batch: up to 32 lines from one sight point, and the scratch space that they are worked in.

The two versions of a divided line take a lane each, side by side. Every array's last axis is the
lane, unless it says otherwise.
"""

from typing import NamedTuple

from arenalos._hex.kernel.arrays import Bytes, Floats, Ints, Levels
from arenalos._hex.kernel.jit import inline
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, minimum, narrow, ones_below

# Rows of Batch.lines. ACROSS counts columns and DOWN half hexes, from the source to the target.
ACROSS, DOWN, SIDE, LAST, DEPTH, ANGLE, DISTANCE, LINE_ROWS = range(8)
# Planes of Batch.hexes: the bands from which a line can rise, in the first half that it passes and
# in the second, walking from the source and then from the target. The planes of `bands.py` follow
# from POINTS + 1 on, and hold nothing in the two units' own hexes.
RISE_OUT, RISE_BACK, POINTS = 0, 2, 4
# Rows of Batch.flags, each a bit for each lane: it may rise twice in the hex; it crosses a wall
# inside the hex; the hex is split.
TWO_RISES, CROSSED, SPLIT, FLAG_ROWS = range(4)
# The ends of a line, and the rows of Batch.units and Batch.marks.
SOURCE, TARGET = range(2)
EYE, BAND, FEET_BAND, FOOTING, UNIT_ROWS = range(5)
STATE, OFFERED, MARK_ROWS = range(3)
# Columns of Batch.met.
LANE, WALL = range(2)


class Batch(NamedTuple):
    lines: Levels  # [row]
    first_units: Ints  # the first unit at each target
    rays: Floats  # [x or y]: from the source's sight point to the target's, on the lattice
    steps: Levels  # [hex, ACROSS or DOWN]: each hex of the line. After the last it stays there
    entries: Ints  # [hex]: its address
    gathered: Ints  # [hex]: one word of each
    hexes: Bytes  # [chunk, hex, plane]
    flags: Ints  # [row, hex], with no lanes
    slots: Bytes  # [alone or with solid floors, chunk, slot]: the bands walled. See `walls.slots`
    crossings: Floats  # [hex]: the t at which a line crosses a wall inside it
    met: Ints  # [meeting, column], for sloping lines. Row 0 counts the rest
    places: Floats  # [meeting, from or to]: its t
    beside: Bytes  # [end, first or second half]: the bit of the next hex, if that half is passed
    units: Levels  # [end, layer, row]
    marks: Bytes  # [end, layer, row]. OFFERED is a mask: something offers that unit cover
    reached: Bytes  # [chunk, points]: the bands in which a walk ends with at most so many
    carries: Bytes  # [leg, points]: 1 where a walk rises from one chunk into the next
    fractions: Levels  # [hex]: how far along the line it is, in 65536ths
    cells: Bytes  # [outward or return]


class Source(NamedTuple):
    """The sight point that a batch's lines start from."""

    first_unit: int
    depth: int
    address: int
    x: int  # of its hex's centre, on the whole map's lattice
    y: int
    half: int


class Shape(NamedTuple):
    """What the lines of a batch span."""

    live: int  # a bit for each lane in use
    longest: int  # the index of the last hex
    depth: int  # the most units at a target
    first_chunk: int
    end_chunk: int


@inline
def line_row(batch: Batch, row: int) -> Lanes:
    return load(batch.lines, row * WIDTH)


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
    return ((end * batch.marks.shape[1] + layer) * MARK_ROWS + row) * WIDTH


@inline
def bands_under(band: Lanes, chunk: int) -> Lanes:
    """The bits of a chunk that are under each lane's band, which is in 16 bits."""
    return ones_below(narrow(minimum(maximum(band - 8 * chunk, 0), 8)))


@inline
def band_bit(band: Lanes, chunk: int) -> Lanes:
    return bands_under(band + 1, chunk) ^ bands_under(band, chunk)
