"""A course: a line prepared for the height sweep, and what 32 pairs meet along it."""

from __future__ import annotations

from typing import NamedTuple

from arenalos._base.lanes import (
    Lanes,
    add_saturating,
    lane_bits,
    load,
    maximum,
    minimum,
    scale,
    spread,
    subtract_saturating,
    where,
)
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel.arrays import Ints, Settings
from arenalos._hex.kernel.jit import apart, inline
from arenalos._hex.kernel.line import STEP, TURN, draw_line, entry, ranges
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import BLOCKING_FIELDS, BLOCKING_INDUSTRY

# Rows of a course. The first and last piece are the single hexes next to the units. RISING rows
# apply where the line's start has the lower eye.
(
    HEAD,
    HEX_STEP,
    PIECE_START,  # the index of the piece's first hex
    RISING_SLOPE,  # a fraction of the eyes' difference, in 65536ths
    FALLING_SLOPE,
    RISING_LEAD,  # what the dead-zone sum must exceed
    FALLING_LEAD,
    COURSE_ROWS,
) = range(8)
# HEAD holds all that most vectors read: the caller's tag, the index of the last hex, the count
# of pieces, the step to the hex next to each unit, and then each piece's step into Heights.pieces.
TAG, LAST, PIECES, NEAR_STEP, FAR_STEP, PIECE_STEPS = range(6)


class Eyes(NamedTuple):
    near: Lanes
    far: Lanes
    low: Lanes
    high: Lanes
    falling: Lanes  # the mask where `near` is the higher


@inline
def eyes_of(near: Lanes, far: Lanes) -> Eyes:
    return Eyes(near, far, minimum(near, far), maximum(near, far), near > far)


@inline
def _fraction(part: int, whole: int) -> int:
    return (65536 * part + whole - 1) // whole


@apart
def plot_course(
    heights: Heights, rules: Settings, x: int, y: int, side: int, line: Ints, course: Ints
) -> None:
    last = draw_line(x, y, side, heights.pitch, line)
    shape_size = p.PIECE_PLANES * heights.pieces.shape[2]
    pieces = shape = first_step = 0
    for n in range(1, last):
        course[HEX_STEP, n] = step = line[n, STEP]
        shape = heights.shapes[shape, line[n, TURN]] * (2 < n < last - 1)
        course[PIECE_START, pieces] = n
        first_step = first_step if shape else step
        pieces += not shape
        course[HEAD, PIECE_STEPS + pieces - 1] = first_step + shape * shape_size
    course[HEX_STEP, 0], course[HEX_STEP, last] = 0, line[last, STEP]
    course[PIECE_START, pieces] = last
    course[HEAD, LAST], course[HEAD, PIECES] = last, pieces
    course[HEAD, NEAR_STEP], course[HEAD, FAR_STEP] = line[1, STEP], line[last - 1, STEP]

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
def top(heights: Heights, plane: int, address: int) -> Lanes:
    return load(heights.tops, plane * heights.tops.shape[1] + address)


@inline
def _piece(heights: Heights, plane: int, place: int) -> Lanes:
    return load(heights.pieces, plane * heights.pieces.shape[2] + place)


@inline
def sloping_voxel(test: int, course: Ints, eyes: Eyes, n: int) -> Lanes:
    """The voxel in which the features of hex `n` are judged: `slope.lowest_voxel` for 32 pairs."""
    climb, falling, rising = eyes.high - eyes.low, course[FALLING_SLOPE, n], course[RISING_SLOPE, n]
    if test == a.DIAGRAM:
        return eyes.high - scale(climb, eyes.falling, falling, rising)
    return eyes.low + ((scale(climb + climb, eyes.falling, falling, rising) + 1) >> 1)


@inline
def _level_voxel(course: Ints, eyes: Eyes, n: int) -> Lanes:
    """The same under the standard test."""
    last = course[HEAD, LAST]
    if 1 < n < last - 1:
        return eyes.high
    return eyes.low if last == 2 else eyes.near if n == 1 else eyes.far


@inline
def _debt(heights: Heights, place: int, level: Lanes) -> Lanes:
    """Minus the points of a piece. Counts run down from 0, as a true mask is -1."""
    return (_piece(heights, p.ONE, place) > level) + (_piece(heights, p.TWO, place) > level)


@inline
def level_line(heights: Heights, course: Ints, at: int, eyes: Eyes) -> tuple[Lanes, Lanes, Lanes]:
    """Under the standard test: the lanes blocked, minus the points, and those that met rarities."""
    pieces = course[HEAD, PIECES]
    if not pieces:
        return spread(0), spread(0), spread(0)
    place, level = at + course[HEAD, NEAR_STEP], eyes.low if pieces == 1 else eyes.near
    blocked, rare = _piece(heights, p.BLOCKS, place) > level, _piece(heights, p.RARE, place) > level
    debt = _debt(heights, place, level)
    if pieces > 1:
        place = at + course[HEAD, FAR_STEP]
        blocked |= _piece(heights, p.BLOCKS, place) > eyes.far
        rare |= _piece(heights, p.RARE, place) > eyes.far
        debt += _debt(heights, place, eyes.far)
    solid = rarity = eyes.high
    for piece in range(PIECE_STEPS + 1, PIECE_STEPS + pieces - 1):
        place = at + course[HEAD, piece]
        solid = maximum(solid, _piece(heights, p.BLOCKS, place))
        rarity = maximum(rarity, _piece(heights, p.RARE, place))
        debt = add_saturating(debt, _debt(heights, place, eyes.high))
    return blocked | (solid > eyes.high), debt, rare | (rarity > eyes.high)


@inline
def _sloping(heights: Heights, test: int, course: Ints, at: int, eyes: Eyes) -> tuple[Lanes, Lanes]:
    blocked = debt = spread(0)
    for n in range(1, course[HEAD, LAST]):
        level, place = sloping_voxel(test, course, eyes, n), at + course[HEX_STEP, n]
        blocked |= _piece(heights, p.BLOCKS, place) > level
        debt = add_saturating(debt, _debt(heights, place, level))
    return blocked, debt


@apart
def sloping_line(
    heights: Heights, rules: Settings, course: Ints, at: int, near: Lanes, far: Lanes, live: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """`level_line` for the diagram and the geometric ray."""
    eyes = eyes_of(near, far)
    solid = rarity = eyes.low
    for piece in range(PIECE_STEPS, PIECE_STEPS + course[HEAD, PIECES]):
        solid = maximum(solid, _piece(heights, p.BLOCKS, at + course[HEAD, piece]))
        rarity = maximum(rarity, _piece(heights, p.RARE, at + course[HEAD, piece]))
    # What stands above both eyes intervenes under every test, and often settles all 32.
    if not lane_bits(live & ~(solid > eyes.high)):
        return live, spread(0), spread(0)
    if rules.test == a.DIAGRAM:
        blocked, debt = _sloping(heights, a.DIAGRAM, course, at, eyes)
    else:
        blocked, debt = _sloping(heights, a.GEOMETRIC, course, at, eyes)
    return blocked, debt, rarity > eyes.low


@apart
def count_rarities(
    heights: Heights,
    rules: Settings,
    course: Ints,
    at: int,
    near: Lanes,
    far: Lanes,
    live: Lanes,
    debt: Lanes,
) -> tuple[Lanes, Lanes, Lanes]:
    """Of the `live` lanes: those still not blocked, minus their hindrance, and those in doubt."""
    eyes, industry, fields, doubt = eyes_of(near, far), spread(0), spread(0), spread(0)
    for piece in range(course[HEAD, PIECES]):
        start, end = course[PIECE_START, piece], course[PIECE_START, piece + 1]
        level = _level_voxel(course, eyes, start) if rules.test == a.ADJACENT else eyes.low
        rarity = _piece(heights, p.RARE, at + course[HEAD, PIECE_STEPS + piece])
        if not lane_bits(live & (rarity > level)):
            continue
        for n in range(start, end):
            address = at + course[HEX_STEP, n]
            if rules.test != a.ADJACENT:
                level = sloping_voxel(rules.test, course, eyes, n)
            industry = add_saturating(industry, top(heights, p.INDUSTRY, address) > level)
            fields = add_saturating(fields, top(heights, p.FIELDS, address) > level)
            for plane in range(p.POINTS, len(heights.tops)):
                debt = add_saturating(debt, top(heights, plane, address) > level)
            if heights.structure:
                # The diagram meets a wall at another height than the hexes around it.
                lowest = eyes.low if rules.test == a.DIAGRAM else level
                doubt |= top(heights, p.DOUBTFUL, address) > lowest
    live &= (debt > -rules.blocking_points) & (industry > -BLOCKING_INDUSTRY)
    live &= fields > -BLOCKING_FIELDS
    return live, debt + industry - ((spread(0) - fields) >> 1), doubt


@apart
def under_water(
    heights: Heights, rules: Settings, course: Ints, at: int, near: Lanes, far: Lanes, live: Lanes
) -> tuple[Lanes, Lanes]:
    """Of the `live` lanes: those not blocked, and those in doubt."""
    eyes, doubt = eyes_of(near, far), spread(0)
    for n in range(1, course[HEAD, LAST]):
        address, level = at + course[HEX_STEP, n], _level_voxel(course, eyes, n)
        if rules.test != a.ADJACENT:
            level = sloping_voxel(rules.test, course, eyes, n)
        live &= ~(top(heights, p.BED, address) > level)
        if not lane_bits(live):
            break
        doubt |= top(heights, p.DOUBTFUL, address) > eyes.low
    return live, doubt


@inline
def _ground(heights: Heights, wet: bool, address: int) -> Lanes:
    ground = top(heights, p.GROUND, address)
    return minimum(ground, top(heights, p.BED, address)) if wet else ground


@apart
def in_dead_zone(
    heights: Heights, wet: bool, courses: Ints, divided: bool, at: int, near: Lanes, far: Lanes
) -> Lanes:
    """The lanes that the highest ground on either side of the line shades. If `wet`, beds count."""
    left, eyes = courses[0], eyes_of(near, far)
    highest, lead, last = spread(p.LOWEST), spread(0), left[HEAD, LAST]
    for n in range(1, last):
        here = _ground(heights, wet, at + left[HEX_STEP, n])
        if divided:
            here = maximum(here, _ground(heights, wet, at + courses[1, HEX_STEP, n]))
        # On a falling line the last of equals is the nearest to the lower unit.
        higher = here > add_saturating(highest, eyes.falling)
        leads = where(eyes.falling, left[FALLING_LEAD, n], spread(left[RISING_LEAD, n]))
        highest, lead = maximum(highest, here), where(higher, leads, lead)
    own = where(
        eyes.falling, _ground(heights, wet, at), _ground(heights, wet, at + left[HEX_STEP, last])
    )
    above, below = subtract_saturating(highest, eyes.low), subtract_saturating(eyes.high, highest)
    return (highest > eyes.low) & ~(own > highest) & (subtract_saturating(above, below) > lead)
