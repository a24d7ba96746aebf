"""A course: a line prepared for the height sweep, and followed by 32 pairs at once."""

from __future__ import annotations

from typing import NamedTuple

from arenalos._base.jit import helper, inline
from arenalos._base.lanes import (
    Lanes,
    add_saturating,
    lane_bits,
    load,
    maximum,
    scale,
    spread,
    subtract_saturating,
    where,
)
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel.arrays import Ints, Settings
from arenalos._hex.kernel.line import STEP, TURN, draw_line, entry, ranges
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import BLOCKING_FIELDS, BLOCKING_INDUSTRY

# Rows of a course. HEAD holds the index of its last hex, its count of pieces and the caller's tag.
# The first and last piece are the single hexes next to the units. RISING rows apply where the
# line's start has the lower eye.
(
    HEAD,
    HEX_STEP,
    PIECE_STEP,  # into Heights.pieces
    PIECE_START,  # the index of the piece's first hex
    RISING_SLOPE,  # a fraction of the eyes' difference, in 65536ths
    FALLING_SLOPE,
    RISING_LEAD,  # what the dead-zone sum must exceed
    FALLING_LEAD,
    COURSE_ROWS,
) = range(9)
LAST, PIECES, TAG = range(3)


class Eyes(NamedTuple):
    near: Lanes
    far: Lanes
    low: Lanes
    high: Lanes
    falling: Lanes  # the mask where `near` is the higher


@inline
def _fraction(part: int, whole: int) -> int:
    return (65536 * part + whole - 1) // whole


@helper
def plot_course(
    heights: Heights, rules: Settings, x: int, y: int, side: int, line: Ints, course: Ints
) -> None:
    last = draw_line(x, y, side, heights.pitch, line)
    shape_size = p.PIECE_PLANES * heights.pieces.shape[2]
    pieces = shape = first_step = 0
    for n in range(last + 1):
        course[HEX_STEP, n] = line[n, STEP]
    for n in range(1, last):
        shape = heights.shapes[shape, line[n, TURN]] if 2 < n < last - 1 else 0
        course[PIECE_START, pieces] = n
        first_step = first_step if shape else line[n, STEP]
        pieces += not shape
        course[PIECE_STEP, pieces - 1] = first_step + shape * shape_size
    course[PIECE_START, pieces] = last
    course[HEAD, LAST], course[HEAD, PIECES] = last, pieces

    if rules.test == a.GEOMETRIC:
        for n in range(1, last + 1):
            part, whole = entry(line, last, n)
            course[RISING_SLOPE, n] = _fraction(part, whole)
            course[FALLING_SLOPE, n - 1] = _fraction(whole - part, whole)
        course[FALLING_SLOPE, last] = course[FALLING_SLOPE, 0]  # the higher unit's own hex
    if rules.test == a.DIAGRAM or rules.dead_zones:
        for n in range(1, last):
            near, far = ranges(line, last, n)
            course[RISING_LEAD, n], course[FALLING_LEAD, n] = (near - far) >> 1, (far - near) >> 1
            if rules.test == a.DIAGRAM:
                course[RISING_SLOPE, n] = _fraction(far, near + far)
                course[FALLING_SLOPE, n] = _fraction(near, near + far)


@inline
def hex_top(heights: Heights, plane: int, course: Ints, at: int, n: int) -> Lanes:
    """One plane of hex `n` on the lines that start at address `at` and after."""
    return load(heights.tops, plane * heights.tops.shape[1] + at + load_item(course, HEX_STEP, n))


@inline
def load_item(course: Ints, row: int, n: int) -> int:
    # An unsigned index spares the test for a negative one.
    return course[row, n & 0xFFFFFFF]


@inline
def voxel(test: int, course: Ints, eyes: Eyes, n: int) -> Lanes:
    """The voxel in which the features of hex `n` are judged: `slope.lowest_voxel` for 32 pairs."""
    if test == a.ADJACENT:
        last = course[HEAD, LAST]
        if 1 < n < last - 1:
            return eyes.high
        return eyes.low if last == 2 else eyes.near if n == 1 else eyes.far
    climb = eyes.high - eyes.low
    falling, rising = load_item(course, FALLING_SLOPE, n), load_item(course, RISING_SLOPE, n)
    if test == a.DIAGRAM:
        return eyes.high - scale(climb, eyes.falling, falling, rising)
    return eyes.low + ((scale(climb + climb, eyes.falling, falling, rising) + 1) >> 1)


@inline
def _add_piece(
    heights: Heights, at: int, level: Lanes, blocked: Lanes, debt: Lanes
) -> tuple[Lanes, Lanes]:
    """Counts run down from 0, as a true mask is -1."""
    pieces, plane = heights.pieces, heights.pieces.shape[2]
    points = (load(pieces, at + p.ONE * plane) > level) + (load(pieces, at + p.TWO * plane) > level)
    return blocked | (load(pieces, at) > level), add_saturating(debt, points)


@inline
def _rare_top(heights: Heights, course: Ints, at: int, piece: int) -> Lanes:
    rare = at + p.RARE * heights.pieces.shape[2]
    return load(heights.pieces, rare + load_item(course, PIECE_STEP, piece))


@inline
def over_land(
    heights: Heights, rules: Settings, course: Ints, at: int, eyes: Eyes, live: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Of the `live` lanes: those not blocked, their hindrance, and those in doubt."""
    last, pieces = course[HEAD, LAST], course[HEAD, PIECES]
    blocked, debt = ~live, spread(0)
    rare = doubt = spread(0)
    if last == 1:
        return live, debt, doubt
    if rules.test == a.ADJACENT:
        level = eyes.low if last == 2 else eyes.near
        blocked, debt = _add_piece(heights, at + course[PIECE_STEP, 0], level, blocked, debt)
        rare = _rare_top(heights, course, at, 0) > level
        if last > 2:
            step = load_item(course, PIECE_STEP, pieces - 1)
            blocked, debt = _add_piece(heights, at + step, eyes.far, blocked, debt)
            rare |= _rare_top(heights, course, at, pieces - 1) > eyes.far
        for piece in range(1, pieces - 1):
            step = load_item(course, PIECE_STEP, piece)
            blocked, debt = _add_piece(heights, at + step, eyes.high, blocked, debt)
            rare |= _rare_top(heights, course, at, piece) > eyes.high
    else:
        # What stands above both eyes intervenes under every test, and often settles all 32.
        for piece in range(pieces):
            blocked |= load(heights.pieces, at + load_item(course, PIECE_STEP, piece)) > eyes.high
            rare |= _rare_top(heights, course, at, piece) > eyes.low
        if lane_bits(~blocked):
            if rules.test == a.DIAGRAM:
                for n in range(1, last):
                    level, step = voxel(a.DIAGRAM, course, eyes, n), load_item(course, HEX_STEP, n)
                    blocked, debt = _add_piece(heights, at + step, level, blocked, debt)
            else:
                for n in range(1, last):
                    level, step = (
                        voxel(a.GEOMETRIC, course, eyes, n),
                        load_item(course, HEX_STEP, n),
                    )
                    blocked, debt = _add_piece(heights, at + step, level, blocked, debt)
    live = ~blocked & (debt > -rules.blocking_points)
    if not lane_bits(rare & live):
        return live, spread(0) - debt, doubt

    industry = fields = spread(0)
    for piece in range(pieces):
        start = load_item(course, PIECE_START, piece)
        level = voxel(a.ADJACENT, course, eyes, start) if rules.test == a.ADJACENT else eyes.low
        if not lane_bits(live & (_rare_top(heights, course, at, piece) > level)):
            continue
        for n in range(start, load_item(course, PIECE_START, piece + 1)):
            if rules.test != a.ADJACENT:
                level = voxel(rules.test, course, eyes, n)
            industry = add_saturating(industry, hex_top(heights, p.INDUSTRY, course, at, n) > level)
            fields = add_saturating(fields, hex_top(heights, p.FIELDS, course, at, n) > level)
            for plane in range(p.POINTS, len(heights.tops)):
                debt = add_saturating(debt, hex_top(heights, plane, course, at, n) > level)
            if heights.structure:
                # The diagram meets a wall at another height than the hexes around it.
                lowest = eyes.low if rules.test == a.DIAGRAM else level
                doubt |= hex_top(heights, p.DOUBTFUL, course, at, n) > lowest
    live &= (debt > -rules.blocking_points) & (industry > -BLOCKING_INDUSTRY)
    live &= fields > -BLOCKING_FIELDS
    return live, ((spread(0) - fields) >> 1) - debt - industry, doubt


@inline
def under_water(
    heights: Heights, rules: Settings, course: Ints, at: int, eyes: Eyes, live: Lanes
) -> tuple[Lanes, Lanes]:
    """Of the `live` lanes: those not blocked, and those in doubt."""
    doubt = spread(0)
    for n in range(1, course[HEAD, LAST]):
        live &= ~(hex_top(heights, p.BED, course, at, n) > voxel(rules.test, course, eyes, n))
        if not lane_bits(live):
            break
        doubt |= hex_top(heights, p.DOUBTFUL, course, at, n) > eyes.low
    return live, doubt


@inline
def in_dead_zone(
    heights: Heights, plane: int, left: Ints, right: Ints, at: int, eyes: Eyes
) -> Lanes:
    """The lanes that the highest top in `plane` shades. A line that is not divided is both sides."""
    last = left[HEAD, LAST]
    top, lead = spread(p.LOWEST), spread(0)
    bar = top
    for n in range(1, last):
        here = maximum(hex_top(heights, plane, left, at, n), hex_top(heights, plane, right, at, n))
        # On a falling line the last of equals is the nearest to the lower unit.
        higher = here > bar
        rising = spread(load_item(left, RISING_LEAD, n))
        lead = where(higher, where(eyes.falling, load_item(left, FALLING_LEAD, n), rising), lead)
        top = maximum(top, here)
        bar = add_saturating(top, eyes.falling)
    surface = where(
        eyes.falling,
        hex_top(heights, plane, left, at, 0),
        hex_top(heights, plane, left, at, last),
    )
    excess = subtract_saturating(top - eyes.low, eyes.high - top)
    return (top > eyes.low) & ~(surface > top) & (excess > lead)
