"""Line plans: all that depends on a line's offset alone, worked out once for every pair with it.

The lines with one count of columns are planned together, each in a *slot*, 32 slots at a time.
"""

from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints, Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.line import (
    address_step,
    draw_line,
    entry,
    heading,
    ranges,
    step_toward,
    stepper_of,
)
from arenalos._hex.kernel.sweep.planes import Terrain, Tops, lowest
from arenalos._hex.kernel.sweep.segments import Segments
from arenalos._hex.kernel.sweep.shapes import TURN_BITS
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, like, load, store, where

# Rows of the heads: the index of the line's last hex; the directions from the near unit and from
# the far one to the hexes next to them; the steps to the far unit and to the hex next to it; and
# the line's `Stepper`, with the steps that its first two directions make.
LAST, NEAR_TURN, FAR_TURN, END_STEP, BY_FAR, STEPPER = range(6)
SHORT, MIDDLE, AHEAD, SHORT_CROSS, MIDDLE_CROSS, START, LINE_WIDTH = range(STEPPER, STEPPER + 7)
SHORT_STEP, MIDDLE_STEP, HEAD_ROWS = range(STEPPER + 7, STEPPER + 10)
NO_TURN = 6  # between neighbours
END = -(1 << 31)  # follows a line's segments

# Columns of the slopes, for each hex. The first two are fractions of the eyes' difference, where
# the near unit is the lower and where it is the higher. The last two are what the dead zone takes.
RISING, FALLING, RISING_LEAD, FALLING_LEAD, SLOPE_COLUMNS = range(5)


class LinePlans(NamedTuple):
    """The first three arrays have a multiple of 32 slots."""

    heads: Ints  # [row, slot]
    steps: Ints  # [hex, slot]: from the near unit
    segments: Ints  # [n, slot]: steps into their array, between the hexes next to the units
    codes: Ints  # [n, lane]: room for the codes of those segments' shapes
    slopes: Ints  # [slot, hex, column]
    line: Ints  # room to draw one


@inline
def start_plan(plans: LinePlans, slot: int, pitch: int, x: int, y: int, side: int) -> None:
    """Fill a slot's head, but for LAST. `step_lines` does the rest."""
    heads, stepper, end = plans.heads, stepper_of(x, y, side), address_step(x, y, pitch)
    for row, value in enumerate(stepper):
        heads[STEPPER + row, slot] = value
    heads[SHORT_STEP, slot] = step_toward(stepper.short, pitch)
    heads[MIDDLE_STEP, slot] = step_toward(stepper.middle, pitch)
    # A line arrives by the direction in which its other side sets out.
    final = heading(x, y, 1 - side)
    by_far = end - step_toward(final, pitch)
    heads[END_STEP, slot], heads[BY_FAR, slot] = end, by_far
    heads[NEAR_TURN, slot] = stepper.ahead if by_far else NO_TURN
    heads[FAR_TURN, slot] = (final + 3 if final < 3 else final - 3) if by_far else NO_TURN


@inline
def _head(plans: LinePlans, row: int, first: int) -> Lanes:
    return load(plans.heads, row * plans.heads.shape[1] + first)


@inline
def _next(plans: LinePlans, first: int, cross: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """`line.next_masks` and `turn_of` in lanes. Returns the step, its direction and the product."""
    short_cross, middle_cross = _head(plans, SHORT_CROSS, first), _head(plans, MIDDLE_CROSS, first)
    middle = cross + short_cross > _head(plans, LINE_WIDTH, first)
    short = ~(middle & (cross + middle_cross > -1))
    step = (_head(plans, SHORT_STEP, first) & short) + (_head(plans, MIDDLE_STEP, first) & middle)
    turn = where(short, _head(plans, AHEAD, first), _head(plans, MIDDLE, first))
    turn = where(middle, turn, _head(plans, SHORT, first))
    return step, turn, cross + (short_cross & short) + (middle_cross & middle)


@noinline
def step_lines(plans: LinePlans, segments: Segments, size: int, first: int, count: int) -> None:
    """Finish the plans of `count` slots, up to 32, from `first` on. A shape takes `size`."""
    slots, length, lanes = plans.heads.shape[1], segments.length, (1 << count) - 1
    cross, end = _head(plans, START, first), _head(plans, END_STEP, first)
    step = last = code = like(end, 0)
    going, hexes, segment, within = ~(end == 0), 0, 0, 0
    store(plans.steps, first, step)
    while lanes & lane_bits(going):
        move, turn, cross = _next(plans, first, cross)
        step, last, hexes = step + (move & going), last - going, hexes + 1
        going &= ~(step == end)
        store(plans.steps, hexes * slots + first, step)
        if hexes < 2:
            continue
        between = going & ~(step == _head(plans, BY_FAR, first))
        if within:
            code = where(between, code << TURN_BITS | turn, code)
        else:
            store(plans.segments, segment * slots + first, step)
            code, segment = between & 1, segment + 1
        store(plans.codes, (segment - 1) * WIDTH, code)
        within = within + 1 if within + 1 < length else 0
    store(plans.heads, LAST * slots + first, last)
    store(plans.segments, segment * slots + first, END)
    for n in range(segment):
        for lane in range(count):
            start = segments.numbers[plans.codes[n, lane]] * size + plans.segments[n, first + lane]
            plans.segments[n, first + lane] = start if plans.codes[n, lane] else END


@inline
def _fraction(tops: Tops, part: int, whole: int) -> int:
    """As `scale` takes it for such lanes. Rounding up keeps every product's whole part exact."""
    return ((part << 16 * tops.itemsize) + whole - 1) // whole


@noinline
def plan_slopes(
    terrain: Terrain, rules: Settings, plans: LinePlans, slot: int, x: int, y: int, side: int
) -> None:
    """Under `geometric`, row n is for the place where hex n begins."""
    line, slopes, tops = plans.line, plans.slopes[slot], terrain.tops
    last, most = draw_line(x, y, side, terrain.window.pitch, line), -1 - lowest(tops)
    if rules.test == a.GEOMETRIC:
        for n in range(1, last + 1):
            part, whole = entry(line, last, n)
            slopes[n, RISING] = _fraction(tops, part, whole)
            slopes[n, FALLING] = _fraction(tops, whole - part, whole)
    if rules.test == a.DIAGRAM or rules.dead_zones:
        for n in range(1, last):
            near, far = ranges(line, last, n)
            slopes[n, RISING_LEAD] = min(max((near - far) >> 1, -most), most)
            slopes[n, FALLING_LEAD] = min(max((far - near) >> 1, -most), most)
            if rules.test == a.DIAGRAM:
                slopes[n, RISING] = _fraction(tops, far, near + far)
                slopes[n, FALLING] = _fraction(tops, near, near + far)
