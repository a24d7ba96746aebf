"""A course: a line prepared for the height sweep, and what 32 pairs meet along it."""

from __future__ import annotations

from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel.arrays import Ints, Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.line import (
    address_step,
    draw_line,
    entry,
    gait_of,
    heading,
    ranges,
    stride,
)
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import BLOCKING_FIELDS, BLOCKING_INDUSTRY
from arenalos._jit.lanes import (
    Lanes,
    add_saturating,
    lane_bits,
    load,
    maximum,
    minimum,
    scale,
    splat,
    subtract_saturating,
    where,
)
from arenalos._matrix.cell import COVER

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
# HEAD holds all that most vectors read: the index of the last hex, the count of pieces, the step
# to the hex next to each unit, COVER unless the units are neighbours, and then each piece's step
# into Heights.pieces.
LAST, PIECES, NEAR_STEP, FAR_STEP, COVER_FLAG, PIECE_STEPS = range(6)
NO_PIECE = -(1 << 31)  # follows the last step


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


@noinline
def plot_course(heights: Heights, x: int, y: int, side: int, course: Ints) -> None:
    """Fill all but the slopes and leads."""
    gait, end = gait_of(x, y, side), address_step(x, y, heights.pitch)
    shape_size = p.PIECE_PLANES * heights.pieces.shape[2]
    turn, cross = stride(gait, gait.start)
    step = course[HEAD, NEAR_STEP] = heights.steps[turn] + 0
    far = course[HEAD, FAR_STEP] = end - heights.steps[heading(x, y, 1 - side)]
    n, pieces = 1, 0
    while step != end:
        first, shape, alone = step, 0, n == 1 or step == far
        course[PIECE_START, pieces] = n
        while True:
            course[HEX_STEP, n] = step
            turn, cross = stride(gait, cross)
            step, n = step + heights.steps[turn], n + 1
            longer = heights.shapes[shape, turn]
            if alone or step == far or not longer:
                break
            shape = longer
        course[HEAD, PIECE_STEPS + pieces] = first + shape * shape_size
        pieces += 1
    course[HEAD, PIECE_STEPS + pieces] = NO_PIECE
    course[HEX_STEP, 0], course[HEX_STEP, n], course[PIECE_START, pieces] = 0, end, n
    course[HEAD, LAST], course[HEAD, PIECES], course[HEAD, COVER_FLAG] = n, pieces, COVER * (n > 1)


@noinline
def plot_slopes(rules: Settings, x: int, y: int, side: int, line: Ints, course: Ints) -> None:
    last = draw_line(x, y, side, 1, line)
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
def _over(heights: Heights, plane: int, place: int, level: Lanes) -> Lanes:
    return subtract_saturating(_piece(heights, plane, place), level)


@noinline
def _unpacked_line(
    heights: Heights, course: Ints, at: int, near: Lanes, far: Lanes
) -> tuple[Lanes, Lanes]:
    """`level_line` for eyes at any level, and for the shortest lines."""
    eyes, solid, debt, rarity = eyes_of(near, far), splat(0), splat(0), splat(0)
    for piece in range(course[HEAD, PIECES]):
        place = at + course[HEAD, PIECE_STEPS + piece]
        level = _level_voxel(course, eyes, course[PIECE_START, piece])
        solid = maximum(solid, _over(heights, p.BLOCKS, place, level))
        rarity = maximum(rarity, _over(heights, p.RARE, place, level))
        debt = add_saturating(debt, _debt(heights, place, level))
    return _hazard(solid, rarity), debt


@inline
def _hazard(solid: Lanes, rarity: Lanes) -> Lanes:
    return where(solid > 0, 2, (rarity > 0) & 1)


@inline
def _packed_debt(points: Lanes, level: Lanes, shifted: Lanes) -> Lanes:
    return (points > shifted) + ((points & 15) > level)


@inline
def _shifted(level: Lanes) -> Lanes:
    return (level << 4) ^ (p.LOWEST + 15)


@inline
def level_line(
    heights: Heights, course: Ints, at: int, eyes: Eyes, live: Lanes
) -> tuple[Lanes, Lanes]:
    """Under the standard test, each lane's hazard and minus its points.

    A hazard above 0 blocks if it is even. If it is odd, `count_rarities` must judge the lane.
    """
    outside = (splat(heights.window) > eyes.low) | (eyes.high > heights.window + p.WINDOW)
    if lane_bits(live & outside) or course[HEAD, PIECES] < 2:
        return _unpacked_line(heights, course, at, eyes.near, eyes.far)
    near, far, high = (
        eyes.near - heights.window,
        eyes.far - heights.window,
        eyes.high - heights.window,
    )
    hazards = at + p.HIGHEST_HAZARD * heights.pieces.shape[2]
    points = at + p.ONE_AND_TWO * heights.pieces.shape[2]
    pieces, by_near, by_far = heights.pieces, course[HEAD, NEAR_STEP], course[HEAD, FAR_STEP]
    debt = _packed_debt(load(pieces, points + by_near), near, _shifted(near))
    debt += _packed_debt(load(pieces, points + by_far), far, _shifted(far))
    ends = maximum(
        load(pieces, hazards + by_near) - (near + near),
        load(pieces, hazards + by_far) - (far + far),
    )
    highest, shifted, piece = splat(0), _shifted(high), PIECE_STEPS + 1
    # Ending on a mark keeps LLVM from unrolling, which would add a second branch to mispredict.
    while course[HEAD, piece + 1] != NO_PIECE:
        step = course[HEAD, piece]
        highest = maximum(highest, load(pieces, hazards + step))
        debt = add_saturating(debt, _packed_debt(load(pieces, points + step), high, shifted))
        piece += 1
    return maximum(ends, highest - (high + high)) - 1, debt


@inline
def _sloping(heights: Heights, test: int, course: Ints, at: int, eyes: Eyes) -> tuple[Lanes, Lanes]:
    solid = debt = splat(0)
    n, last = 1, course[HEAD, LAST]
    while n < last:
        level, place = sloping_voxel(test, course, eyes, n), at + course[HEX_STEP, n]
        solid = maximum(solid, _over(heights, p.BLOCKS, place, level))
        debt, n = add_saturating(debt, _debt(heights, place, level)), n + 1
    return solid, debt


@noinline
def sloping_line(
    heights: Heights, rules: Settings, course: Ints, at: int, near: Lanes, far: Lanes, live: Lanes
) -> tuple[Lanes, Lanes]:
    """`level_line` for the diagram and the geometric ray."""
    eyes = eyes_of(near, far)
    solid = rarity = eyes.low
    for piece in range(PIECE_STEPS, PIECE_STEPS + course[HEAD, PIECES]):
        solid = maximum(solid, _piece(heights, p.BLOCKS, at + course[HEAD, piece]))
        rarity = maximum(rarity, _piece(heights, p.RARE, at + course[HEAD, piece]))
    # What stands above both eyes intervenes under every test, and often settles all 32.
    if not lane_bits(live & ~(solid > eyes.high)):
        return splat(2), splat(0)
    if rules.test == a.DIAGRAM:
        solid, debt = _sloping(heights, a.DIAGRAM, course, at, eyes)
    else:
        solid, debt = _sloping(heights, a.GEOMETRIC, course, at, eyes)
    return _hazard(solid, subtract_saturating(rarity, eyes.low)), debt


@noinline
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
    eyes, industry, fields, doubt = eyes_of(near, far), splat(0), splat(0), splat(0)
    for piece in range(course[HEAD, PIECES]):
        start, end = course[PIECE_START, piece], course[PIECE_START, piece + 1]
        level = _level_voxel(course, eyes, start) if rules.test == a.ADJACENT else eyes.low
        place = at + course[HEAD, PIECE_STEPS + piece]
        if rules.test == a.ADJACENT:  # a higher rarity may have hidden what blocks
            live &= ~(_piece(heights, p.BLOCKS, place) > level)
        if not lane_bits(live & (_piece(heights, p.RARE, place) > level)):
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
    return live, debt + industry - ((splat(0) - fields) >> 1), doubt


@noinline
def under_water(
    heights: Heights, rules: Settings, course: Ints, at: int, near: Lanes, far: Lanes, live: Lanes
) -> tuple[Lanes, Lanes]:
    """Of the `live` lanes: those not blocked, and those in doubt."""
    eyes, doubt = eyes_of(near, far), splat(0)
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


@noinline
def in_dead_zone(
    heights: Heights, wet: bool, courses: Ints, divided: bool, at: int, near: Lanes, far: Lanes
) -> Lanes:
    """The lanes that the highest ground on either side of the line shades. If `wet`, beds count."""
    left, eyes = courses[0], eyes_of(near, far)
    highest, lead, last = splat(p.LOWEST), splat(0), left[HEAD, LAST]
    for n in range(1, last):
        here = _ground(heights, wet, at + left[HEX_STEP, n])
        if divided:
            here = maximum(here, _ground(heights, wet, at + courses[1, HEX_STEP, n]))
        # On a falling line the last of equals is the nearest to the lower unit.
        higher = here > add_saturating(highest, eyes.falling)
        leads = where(eyes.falling, left[FALLING_LEAD, n], splat(left[RISING_LEAD, n]))
        highest, lead = maximum(highest, here), where(higher, leads, lead)
    own = where(
        eyes.falling, _ground(heights, wet, at), _ground(heights, wet, at + left[HEX_STEP, last])
    )
    above, below = subtract_saturating(highest, eyes.low), subtract_saturating(eyes.high, highest)
    return (highest > eyes.low) & ~(own > highest) & (subtract_saturating(above, below) > lead)
