"""Plans of lines: what depends on an offset alone, worked out once for all the pairs that have it.

All the offsets that go the same number of columns across are planned together. Each has a *slot* in
the arrays of `LinePlans`, and the second side of a divided line has one more. On a map of very few
rows, those of several counts of columns are planned at once, so as to fill a vector.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Levels, Settings
from arenalos._hex.sight.kernel.line import draw_line, entry, ranges, step_toward
from arenalos._hex.sight.kernel.sweep.planes import TerrainPlanes, Tops, lowest
from arenalos._hex.sight.kernel.sweep.segments import SegmentPlanes
from arenalos._hex.sight.kernel.sweep.shapes import TURN_BITS
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.forward import inline, noinline
from arenalos._jit.gather import gather
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    lane_bits,
    like,
    load,
    maximum,
    store,
    to_32_bits,
    where,
)

# Rows of the heads:
#   ACROSS     how many columns the line goes across
#   DOWN       how many half hexes it goes down
#   SIDE       0, or 1 and 2 for the two sides of a divided line
#   OTHER      the slot of its other side if it is divided, and else its own
#   LAST       the index of its last hex
#   NEAR_TURN  the direction from the near unit to the hex next to it. FAR_TURN is the far unit's
ACROSS, DOWN, SIDE, OTHER, LAST, NEAR_TURN, FAR_TURN, HEAD_ROWS = range(8)
NO_TURN = 6  # the direction between neighbours, which have no hex between them
END = 0  # follows a line's segments, none of which starts in the near unit's hex

_NORTH_EAST, _SOUTH_EAST, _SOUTH, _SOUTH_WEST = range(1, 5)

# Columns of a line's slopes, which have a row a hex. STEP is a copy of its step. RISING and FALLING
# are its fraction of the difference between the eyes, where the near unit is the lower and where it
# is the higher. The LEADs are the `half_lead` of `in_dead_zone_lanes`, in the same two cases.
STEP, RISING, FALLING, RISING_LEAD, FALLING_LEAD, SLOPE_COLUMNS = range(6)


class LinePlans(NamedTuple):
    """The plan in each slot. The first three arrays have a multiple of 32 slots."""

    heads: Levels  # [row, slot]
    steps: Ints  # [hex, slot]: from the near unit
    segments: Ints  # [n, slot]: steps into their array, between the hexes next to the units
    codes: Ints  # [n, lane]: room for the codes of those segments' shapes
    slopes: Ints  # [slot, hex, column]
    line: Ints  # room to draw one
    rises: Bytes  # [slot, hex, lane], for half of each line: see `slope.plan_rises`


class _Move(NamedTuple):
    """One of the directions that lead on along 32 lines."""

    turn: Lanes
    step: Lanes
    cross: Lanes  # what it adds to a quarter of the lattice's cross product


@inline
def _move(turn: Lanes, across: Lanes, down: Lanes, pitch: int) -> _Move:
    """The move in direction `turn` on 32 lines, each `down` half hexes long.

    `turn` is given as if every line headed south, and is mirrored for those that head north.
    """
    x = where(turn == _SOUTH_WEST, -1, ~(turn == _SOUTH) & 1)
    y = where(turn == _NORTH_EAST, -1, -(turn == _SOUTH) + 1)
    cross = (y * across - maximum(down, -down) * x) * 3
    turn = where(down, where(turn > _SOUTH, -turn + 9, -turn + 3), turn)
    step = like(turn, 0)
    for direction in range(6):
        step = where(turn == direction, step_toward(direction, pitch), step)
    return _Move(turn, step, cross)


@noinline
def step_lines(plans: LinePlans, segments: SegmentPlanes, window: Window, first: int) -> None:
    """Fill the heads, steps and segments of the 32 slots from `first` on.

    This is `line.draw_line` for 32 lines. See `line.Stepper` for the three moves.
    """
    heads, slots = plans.heads, plans.heads.shape[1]
    down, side = load(heads, DOWN * slots + first), load(heads, SIDE * slots + first)
    across, y, zero = load(heads, ACROSS * slots + first), maximum(down, -down), like(down, 0)
    steep, flat = y > across * 3, across > y
    short = _move(
        where(steep, _SOUTH_WEST, where(flat, _SOUTH, zero + _NORTH_EAST)),
        across,
        down,
        window.pitch,
    )
    middle = _move(
        where(steep, _SOUTH_EAST, where(flat, _NORTH_EAST, zero + _SOUTH)),
        across,
        down,
        window.pitch,
    )
    ahead = _move(where(steep, _SOUTH, zero + _SOUTH_EAST), across, down, window.pitch).turn
    # Products are moved down by 2 ** 15, so that one signed comparison tells whether one is from 0
    # to the width. `left` counts short and middle moves, of which one ahead makes two.
    corner, left = maximum(y + y, y + across * 3), where(steep, y, (y + across * 3) >> 1)
    cross, width = corner + (side == 2) + (1 << 15), corner + corner + (side > 0) + (1 << 15)

    step, going = to_32_bits(zero), left > 0
    last = turn = final = code = zero
    hexes = count = within = 0
    store(plans.steps, first, step)
    while lane_bits(going):
        with_middle = going & (cross + short.cross > width)
        with_short = going & ((cross + middle.cross > width) | ~with_middle)
        cross += (short.cross & with_short) + (middle.cross & with_middle)
        left, last, hexes = left + with_short + with_middle, last - going, hexes + 1
        # The hex before this one is between the units' neighbours, if the line goes on past this.
        if hexes > 2:
            if not within:
                store(plans.segments, count * slots + first, step)
                count += 1
            code = where(left > 0, code << TURN_BITS | turn, code) if within else (left > 0) & 1
            store(plans.codes, (count - 1) * WIDTH, to_32_bits(code))
            within = within + 1 if within + 1 < segments.length else 0
        step += to_32_bits((short.step & with_short) + (middle.step & with_middle))
        turn = where(with_middle, where(with_short, ahead, middle.turn), short.turn)
        final, going = where(going, turn, final), left > 0
        store(plans.steps, hexes * slots + first, step)
        if hexes == 1:
            store(heads, NEAR_TURN * slots + first, where(going, turn, NO_TURN))
    store(heads, LAST * slots + first, last)
    store(
        heads,
        FAR_TURN * slots + first,
        where(last > 1, where(final > 2, final - 3, final + 3), NO_TURN),
    )
    _number_segments(plans, segments, window.size, first, count)


@inline
def _number_segments(
    plans: LinePlans, segments: SegmentPlanes, size: int, first: int, count: int
) -> None:
    """Turn each segment's step into a step into the plane of its shape, and end each list."""
    for n in range(count):
        codes, place = load(plans.codes, n * WIDTH), n * plans.segments.shape[1] + first
        planes = gather(segments.numbers, plans.codes, n * WIDTH) * size
        store(plans.segments, place, where(codes == 0, END, load(plans.segments, place) + planes))
    store(plans.segments, count * plans.segments.shape[1] + first, END)


@inline
def _fractions(tops: Tops, part: int, whole: int) -> tuple[int, int]:
    """The fractions `part / whole` and 1 less that, in the fixed point that `scale` takes.

    Both are rounded up, so that the whole part of a product with them is exact.
    """
    one = 1 << 16 * tops.itemsize
    under = int(part * one / whole)  # exact: both are far under 2 ** 53
    return under + (under * whole < part * one), one - under


@noinline
def plan_slopes(
    terrain: TerrainPlanes, rules: Settings, plans: LinePlans, slot: int, image: int
) -> None:
    """Fill the slopes of a slot whose steps are planned.

    Under `geometric`, item n is for the point where hex n begins. The two sides of a divided line
    have the same slopes, and so has its mirror image in the slot `image`, unless that is -1.
    """
    line, slopes, tops = plans.line, plans.slopes[slot], terrain.tops
    if image >= 0:
        for n in range(1, plans.heads[LAST, slot] + 1):
            slopes[n, STEP] = plans.steps[n, slot]
            for column in range(RISING, SLOPE_COLUMNS):
                slopes[n, column] = plans.slopes[image, n, column]
        return
    last = draw_line(
        6 * plans.heads[ACROSS, slot], 2 * plans.heads[DOWN, slot], 0, terrain.window.pitch, line
    )
    for n in range(1, last + 1):
        slopes[n, STEP] = plans.steps[n, slot]
        if rules.test == arrays.GEOMETRIC:
            slopes[n, RISING], slopes[n, FALLING] = _fractions(tops, *entry(line, last, n))
            if not rules.dead_zones:
                continue
        near, far = ranges(line, last, n)
        if rules.test == arrays.DIAGRAM:
            slopes[n, RISING], slopes[n, FALLING] = _fractions(tops, far, near + far)
        if rules.dead_zones:
            most = -1 - lowest(tops)
            slopes[n, RISING_LEAD] = min(max((near - far) >> 1, -most), most)
            slopes[n, FALLING_LEAD] = min(max((far - near) >> 1, -most), most)
