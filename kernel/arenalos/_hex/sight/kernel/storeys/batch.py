"""A batch: up to 32 lines from one sight point, and the scratch space that they are worked in.

The two versions of a divided line take a lane each, side by side. Every array's last axis is the
lane, unless it says otherwise. All start as zeros, which `axes` and `steps` keep for hex 0.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel.arrays import Bytes, Floats, Ints, Levels, Longs
from arenalos._jit.forward import inline
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, minimum, narrow, ones_below

# Rows of Batch.lines.
# ACROSS counts columns and DOWN half hexes, from the source to the target.
# SIDE is 0, or 1 and then 2 for the two versions of a divided line.
ACROSS, DOWN, HALF, DEPTH, SIDE, LAST, LINE_ROWS = range(7)
# Planes of Batch.hexes: the bands from which a line can rise, in the first half that it passes and
# in the second, walking from the source and then from the target. The planes of `bands.py` follow
# from POINTS + 1 on, and hold nothing in the two units' own hexes.
RISE_OUT, RISE_BACK, POINTS = 0, 2, 4
# Columns of Batch.flags, each a bit for each lane. The line may rise twice in the hex, because it
# changes half there or crosses a wall inside it. The hex is split; into north and south; and the
# first half passed is its east or south one.
TWO_RISES, CHANGES, CROSSED, SPLIT, NORTH, SECOND, FLAG_COLUMNS = range(7)
# The ends of a line, and the rows of Batch.units and Batch.marks.
SOURCE, TARGET = range(2)
EYE, FEET_BAND, OWN_GROUND, UNIT_ROWS = range(4)
# OFFERED masks the units that something offers cover, AROUND is `cover_around` for each half, and
# from BITS on comes the eye's bit in each chunk.
STATE, OFFERED, AROUND, BITS = 0, 1, 2, 4


class Batch(NamedTuple):
    lines: Levels  # [row]
    first_units: Ints  # the first unit at each target
    units: Levels  # [end, layer, row]
    marks: Bytes  # [end, layer, row]

    entries: Ints  # [hex]: the address of each hex of the line. After the last it stays there
    has: Bytes  # [hex]: the mask of the lines that have it
    left: Levels  # [hex]: how far it is from the last, along the axis nearest to the line
    axes: Bytes  # [hex, axis]: where it is, for a walk. See `slots.py`
    steps: Levels  # [hex, ACROSS or DOWN]: where it is, for a sloping line
    fractions: Levels  # [hex]: how far along the line it is, in 65536ths
    gathered: Ints  # [half passed first or second, hex]: one word of each
    hexes: Bytes  # [chunk, hex, plane]
    hindering: Bytes  # [chunk]: the bands in which some hex has one or two points
    flags: Ints  # with no lanes: the columns of one hex, and then of the next
    splits: Longs  # with no lanes: the numbers of the hexes that are split on some line
    beside: Bytes  # [end, first or second half]: the bit of the next hex, if that half is passed

    hits: Longs  # with no lanes: a panel, and under it a bit for each line that comes near it
    rays: Floats  # [x or y]: from the source's sight point to the target's, on the lattice
    counts: Levels  # of meetings. A lane that fills `met` is for the tracer
    met: Ints  # flat, a vector for each meeting: see `panels.py`
    starts: Floats  # likewise: its t
    ends: Floats  # and where it ends, if it is along the wall
    fills: Bytes  # [meeting, chunk]: the wall's bands, for a sloping line
    acting: Levels  # [first or last]: the slots of one meeting
    slots: Bytes  # flat [alone or with solid floors, chunk, slot]: the bands walled in a slot

    walked: Bytes  # [walk], with no lanes: by layers, from the source's and back from the target's
    reached: Bytes  # [walk, chunk, points]: the bands in which it ends with at most so many
    carries: Bytes  # [leg, points]: 1 where a walk rises from one chunk into the next

    columns: Ints  # where a layer's cells go in `Rows.pairs`


class Source(NamedTuple):
    """The sight point that a batch's lines start from."""

    first_unit: int
    depth: int
    address: int
    column: int  # in the window, as in Points.places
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


class Found(NamedTuple):
    """What 32 lines meet between two units. Counts are negated."""

    live: Lanes
    unsure: Lanes  # for the tracer
    points: Lanes
    industry: Lanes
    fields: Lanes


# These take one array, since each call with a whole batch costs Numba hundreds of instructions.


@inline
def line_row(lines: Levels, row: int) -> Lanes:
    return load(lines, row * WIDTH)


@inline
def hex_start(hexes: Bytes, chunk: int, n: int) -> int:
    """Where the planes of a hex start in `hexes`."""
    _, count, planes, _ = hexes.shape
    return (chunk * count + n) * planes * WIDTH


@inline
def flag(n: int, column: int) -> int:
    """Its place in `flags`."""
    return n * FLAG_COLUMNS + column


@inline
def hex_plane(hexes: Bytes, start: int, plane: int) -> Lanes:
    return load(hexes, start + plane * WIDTH)


@inline
def slot_start(hexes: Bytes, solid: int, chunk: int) -> int:
    """Where a chunk starts in `Batch.slots`, which has two for each of `hexes`."""
    chunks, count, _, _ = hexes.shape
    return (solid * chunks + chunk) * 2 * count * WIDTH


@inline
def unit_start(units: Levels, end: int, layer: int, row: int) -> int:
    return ((end * units.shape[1] + layer) * UNIT_ROWS + row) * WIDTH


@inline
def unit_row(units: Levels, end: int, layer: int, row: int) -> Lanes:
    return load(units, unit_start(units, end, layer, row))


@inline
def mark_start(marks: Bytes, end: int, layer: int, row: int) -> int:
    return ((end * marks.shape[1] + layer) * marks.shape[2] + row) * WIDTH


@inline
def bands_under(band: Lanes, chunk: int) -> Lanes:
    """The bits of a chunk that are under each lane's band, which is in 16 bits."""
    return ones_below(narrow(minimum(maximum(band - 8 * chunk, 0), 8)))


@inline
def mark(marks: Bytes, end: int, layer: int, row: int) -> Lanes:
    return load(marks, mark_start(marks, end, layer, row))


@inline
def sight_offsets(half: Lanes) -> tuple[Lanes, Lanes]:
    """`SIGHT_X` in units of sqrt(3), and `SIGHT_Y`."""
    return (half == 1) - (half == 2), (half == 3) - (half == 4)
