"""A batch: up to 32 lines from one sight point, and the scratch space that they are worked in.

The two versions of a divided line take a lane each, side by side. Every array's last axis is the
lane, unless it says otherwise. All start as zeros, which `axes` and `steps` keep for hex 0.
"""

from typing import NamedTuple

import numpy as np

from arenalos._hex.sight.kernel.arrays import Bytes, Floats, Ints, Levels, Longs
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, minimum, narrow, ones_below

# Rows of LineBatch.lines:
#   ACROSS, DOWN  the columns and the half hexes from the source to the target
#   HALF, DEPTH   the target's half, and its count of units
#   SIDE          0, or 1 and then 2 for the two versions of a divided line
#   LAST          the index of the line's last hex
ACROSS, DOWN, HALF, DEPTH, SIDE, LAST, LINE_ROWS = range(7)
# Planes of LineBatch.hexes. RISE_OUT has the bands from which a line walked from the source can
# rise in the first half that it passes, and the next plane those for the second half. RISE_BACK is
# the same for a walk from the target. POINTS + n is plane n of `bands.py`, empty in the units' own
# hexes.
RISE_OUT, RISE_BACK, POINTS = 0, 2, 4
# Columns of LineBatch.flags. For one hex, each has a bit for each lane in which:
#   TWO_RISES    the line may rise twice in the hex, for one of the next two reasons
#   CHANGES      it changes half there
#   WALL_INSIDE  it crosses a wall inside the hex
#   SPLIT        the hex is split
#   NORTH        its halves are north and south
#   SECOND       the first half that the line passes is the east or south one
TWO_RISES, CHANGES, WALL_INSIDE, SPLIT, NORTH, SECOND, FLAG_COLUMNS = range(7)
# The two ends of a line.
SOURCE, TARGET = range(2)
# Rows of LineBatch.units.
EYE, FEET_BAND, OWN_GROUND, UNIT_ROWS = range(4)
# Rows of LineBatch.marks. OFFERED masks the units that something offers cover. AROUND and the next
# row are `cover_around`, for first and second halves. From BITS on comes the eye's bit in each
# chunk.
STATE, OFFERED, AROUND, BITS = 0, 1, 2, 4


class LineBatch(NamedTuple):
    """The arrays that one thread works a batch in. The brackets leave out the axis of lanes."""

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
    hexes: Bytes  # [chunk, hex, plane]
    hindering: Bytes  # [chunk]: the bands in which some hex has one or two points
    flags: Ints  # with no lanes: the columns of one hex, and then of the next
    splits: Longs  # with no lanes: the numbers of the hexes that are split on some line
    spots: Ints  # [each of those]: its first word, which says where it is if it is split
    beside: Bytes  # [end, first or second half]: the bit of the next hex, if that half is passed

    hits: Longs  # with no lanes: a panel, and under it a bit for each line that comes near it
    rays: Floats  # [x or y]: from the source's sight point to the target's, on the lattice
    counts: Levels  # each line's count of meetings. One that fills `met` is left to the tracer
    met: Ints  # flat, a vector for each meeting: see `panels.py`
    starts: Floats  # laid out as `met`: the t at which each meeting starts
    ends: Floats  # the t at which it ends, if it runs along the wall
    fills: Bytes  # [meeting, chunk]: the wall's bands, for a sloping line
    acting: Levels  # [first or last]: the slots of one meeting
    slots: Bytes  # flat [alone or with solid floors, chunk, slot]: the bands walled in a slot

    walked: Bytes  # [walk], with no lanes: whether it is done. Walk 2 * layer + end starts there
    reached: Bytes  # [walk, chunk, n]: the bands in which it ends with at most n points
    carries: Bytes  # [leg, points]: 1 where a walk rises from one chunk into the next

    columns: Ints  # where a layer's cells go in `RowBuffers.pairs`


class Source(NamedTuple):
    """The sight point that a batch's lines start from."""

    first_unit: int
    depth: int
    address: int
    column: int  # in the window, as in SightPoints.places
    down: int
    x: int  # of its hex's centre, on the whole map's lattice
    y: int
    half: int
    low: int  # the bands of its lowest eye and its highest
    high: int


class BatchSpan(NamedTuple):
    """How many lines, hexes, layers and chunks a batch has."""

    live: int  # a bit for each lane in use
    longest: int  # the index of the last hex
    depth: int  # the most units at a target
    first_chunk: int
    end_chunk: int


class LinesMet(NamedTuple):
    """What 32 lines meet between two layers of units. Counts are negated."""

    live: Lanes  # the mask of those that nothing solid stops
    unsure: Lanes  # the mask of those to be left to the tracer
    points: Lanes
    industry: Lanes
    fields: Lanes


@kernel
def new_batch(
    hexes: int, depth: int, chunks: int, words: int, counts: int, panels: int, meetings: int
) -> LineBatch:
    """Room for lines of so many hexes, layers, chunks, words, counts of points and meetings."""
    lists = meetings + 1
    return LineBatch(
        lines=np.zeros((LINE_ROWS, WIDTH), np.int16),
        first_units=np.zeros(WIDTH, np.int32),
        units=np.zeros((2, depth, UNIT_ROWS, WIDTH), np.int16),
        marks=np.zeros((2, depth, BITS + chunks, WIDTH), np.int8),
        entries=np.zeros((hexes, WIDTH), np.int32),
        has=np.zeros((hexes, WIDTH), np.int8),
        left=np.zeros((hexes, WIDTH), np.int16),
        axes=np.zeros((hexes, 3, WIDTH), np.int8),
        steps=np.zeros((hexes, 2, WIDTH), np.int16),
        fractions=np.zeros((hexes, WIDTH), np.int16),
        hexes=np.zeros((chunks, hexes, POINTS + 4 * words, WIDTH), np.int8),
        hindering=np.zeros((chunks, WIDTH), np.int8),
        flags=np.zeros(hexes * FLAG_COLUMNS + WIDTH, np.int32),
        splits=np.zeros(hexes, np.int64),
        spots=np.zeros((hexes, WIDTH), np.int32),
        beside=np.zeros((2, 2, WIDTH), np.int8),
        hits=np.zeros(panels + 1, np.int64),
        rays=np.zeros((2, WIDTH), np.float64),
        counts=np.zeros(WIDTH, np.int16),
        met=np.zeros(lists * WIDTH, np.int32),
        starts=np.zeros(lists * WIDTH, np.float64),
        ends=np.zeros(lists * WIDTH, np.float64),
        fills=np.zeros((lists, chunks, WIDTH), np.int8),
        acting=np.zeros((2, WIDTH), np.int16),
        slots=np.zeros(4 * chunks * hexes * WIDTH, np.int8),
        walked=np.zeros(2 * depth + WIDTH, np.int8),
        reached=np.zeros((2 * depth, chunks, counts, WIDTH), np.int8),
        carries=np.zeros((2 * hexes, counts, WIDTH), np.int8),
        columns=np.zeros(WIDTH, np.int32),
    )


# These take one array, since each call with a whole batch costs Numba hundreds of instructions.


@inline
def line_row(lines: Levels, row: int) -> Lanes:
    """One row of `LineBatch.lines`."""
    return load(lines, row * WIDTH)


@inline
def hex_start(hexes: Bytes, chunk: int, n: int) -> int:
    """Where the planes of a hex start in `hexes`."""
    _, count, planes, _ = hexes.shape
    return (chunk * count + n) * planes * WIDTH


@inline
def flag(n: int, column: int) -> int:
    """Where `LineBatch.flags` keeps one column of hex `n`."""
    return n * FLAG_COLUMNS + column


@inline
def hex_plane(hexes: Bytes, start: int, plane: int) -> Lanes:
    """One plane of the hex whose planes begin at `start`."""
    return load(hexes, start + plane * WIDTH)


@inline
def slot_start(hexes: Bytes, solid: int, chunk: int) -> int:
    """Where the slots of a chunk start in `LineBatch.slots`. There are two for each hex."""
    chunks, count, _, _ = hexes.shape
    return (solid * chunks + chunk) * 2 * count * WIDTH


@inline
def unit_start(units: Levels, end: int, layer: int, row: int) -> int:
    return ((end * units.shape[1] + layer) * UNIT_ROWS + row) * WIDTH


@inline
def unit_row(units: Levels, end: int, layer: int, row: int) -> Lanes:
    """One row of `LineBatch.units`, for a layer at one end of the lines."""
    return load(units, unit_start(units, end, layer, row))


@inline
def mark_start(marks: Bytes, end: int, layer: int, row: int) -> int:
    return ((end * marks.shape[1] + layer) * marks.shape[2] + row) * WIDTH


@inline
def bands_under(band: Lanes, chunk: int) -> Lanes:
    """The bits of a chunk that are under each lane's `band`, which comes in 16-bit lanes."""
    return ones_below(narrow(minimum(maximum(band - 8 * chunk, 0), 8)))


@inline
def mark(marks: Bytes, end: int, layer: int, row: int) -> Lanes:
    """One row of `LineBatch.marks`, for a layer at one end of the lines."""
    return load(marks, mark_start(marks, end, layer, row))


@inline
def sight_offsets(half: Lanes) -> tuple[Lanes, Lanes]:
    """How far east, in units of sqrt(3), and how far south each half's sight point lies."""
    return (half == 1) - (half == 2), (half == 3) - (half == 4)
