"""Line plans: all that depends on a line's offset alone, worked out once for every pair with it.

The lines with one count of columns are planned together, each in a *slot*, 32 slots at a time.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Ints, Levels, Settings
from arenalos._hex.sight.kernel.line import draw_line, entry, ranges, step_toward
from arenalos._hex.sight.kernel.sweep.planes import Terrain, Tops, lowest
from arenalos._hex.sight.kernel.sweep.segments import Segments
from arenalos._hex.sight.kernel.sweep.shapes import TURN_BITS
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.forward import inline, noinline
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

# Rows of the heads. The first two say which line a slot has: how many half hexes it goes down, and
# 0, or 1 or 2 for the sides of a divided one. The rest are the index of its last hex, and the
# directions from the near unit and from the far one to the hexes next to them.
DOWN, SIDE, LAST, NEAR_TURN, FAR_TURN, HEAD_ROWS = range(6)
NO_TURN = 6  # between neighbours
END = -(1 << 31)  # follows a line's segments

_NORTH_EAST, _SOUTH_EAST, _SOUTH, _SOUTH_WEST = range(1, 5)

# Rows of a line's slopes, with an item for each hex. The first is its step again. The next two are
# fractions of the eyes' difference, where the near unit is the lower and where it is the higher.
# The last two are what the dead zone takes.
STEP, RISING, FALLING, RISING_LEAD, FALLING_LEAD, SLOPE_ROWS = range(6)


class LinePlans(NamedTuple):
    """The first three arrays have a multiple of 32 slots."""

    heads: Levels  # [row, slot]
    steps: Ints  # [hex, slot]: from the near unit
    segments: Ints  # [n, slot]: steps into their array, between the hexes next to the units
    codes: Levels  # [n, lane]: room for the codes of those segments' shapes
    slopes: Ints  # [slot, row, hex]
    line: Ints  # room to draw one


class _Move(NamedTuple):
    """One of the directions that lead on along 32 lines."""

    turn: Lanes
    step: Lanes
    cross: Lanes  # what it adds to a quarter of the lattice's cross product


@inline
def _move(turn: Lanes, across: int, down: Lanes, pitch: int) -> _Move:
    """From its direction on the line's mirror image that heads south."""
    x = where(turn == _SOUTH_WEST, -1, ~(turn == _SOUTH) & 1)
    y = where(turn == _NORTH_EAST, -1, -(turn == _SOUTH) + 1)
    cross = (y * across - maximum(down, -down) * x) * 3
    turn = where(down, where(turn > _SOUTH, -turn + 9, -turn + 3), turn)
    step = like(turn, 0)
    for direction in range(6):
        step = where(turn == direction, step_toward(direction, pitch), step)
    return _Move(turn, step, cross)


@noinline
def step_lines(
    plans: LinePlans, segments: Segments, window: Window, across: int, first: int
) -> None:
    """`line.draw_line` for 32 slots, and their segments. See `line.Stepper` for the three moves."""
    heads, slots = plans.heads, plans.heads.shape[1]
    down, side = load(heads, DOWN * slots + first), load(heads, SIDE * slots + first)
    y, zero = maximum(down, -down), like(down, 0)
    steep, flat = y > 3 * across, zero + across > y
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
    corner, left = maximum(y + y, y + 3 * across), where(steep, y, (y + 3 * across) >> 1)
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
            store(plans.codes, (count - 1) * WIDTH, code)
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
    plans: LinePlans, segments: Segments, size: int, first: int, count: int
) -> None:
    """Move the step to each segment's first hex into the planes of its shape."""
    for n in range(count):
        codes, place = load(plans.codes, n * WIDTH), n * plans.segments.shape[1] + first
        store(plans.segments, place, where(codes == 0, END, load(plans.segments, place)))
        lanes = lane_bits(codes > 1)
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            plans.segments[n, first + lane] += segments.numbers[plans.codes[n, lane]] * size
    store(plans.segments, count * plans.segments.shape[1] + first, END)


@inline
def _fractions(tops: Tops, part: int, whole: int) -> tuple[np.int64, np.int64]:
    """That and the rest, for `scale`. Rounding up keeps the whole part of a product exact."""
    one = 1 << 16 * tops.itemsize
    under = np.uint64(part * one) // np.uint64(whole)
    return np.int64(under) + (np.int64(under) * whole < part * one), one - np.int64(under)


@noinline
def plan_slopes(
    terrain: Terrain, rules: Settings, plans: LinePlans, slot: int, across: int
) -> None:
    """For a line that has its steps. Under `geometric`, item n is for where hex n begins.

    The two sides of a divided line have the same slopes.
    """
    line, slopes, tops = plans.line, plans.slopes[slot], terrain.tops
    last = draw_line(6 * across, 2 * plans.heads[DOWN, slot], 0, terrain.window.pitch, line)
    for n in range(1, last + 1):
        slopes[STEP, n], (near, far) = plans.steps[n, slot], ranges(line, last, n)
        if rules.test == a.GEOMETRIC:
            slopes[RISING, n], slopes[FALLING, n] = _fractions(tops, *entry(line, last, n))
        elif rules.test == a.DIAGRAM:
            slopes[RISING, n], slopes[FALLING, n] = _fractions(tops, far, near + far)
        if rules.dead_zones:
            most = -1 - lowest(tops)
            slopes[RISING_LEAD, n] = min(max((near - far) >> 1, -most), most)
            slopes[FALLING_LEAD, n] = min(max((far - near) >> 1, -most), most)
