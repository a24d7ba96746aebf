"""Plans of lines for the view kernel.

A *fan* is the lines to 16 neighbours on one side of an odd ring, in the *inner* half of a vector,
and to the 16 just behind them, in the *outer* half. Most sides are cut short by the edge of the
map, so 32 neighbours on one side would leave over half of the lanes empty.

All six sectors round a source are alike, so one plan serves them all. The plans of the near rings
are made once for all sources, and those of the far ones as they are needed. A plan is a list of
*stages*, in each of which either half passes one ring. For a fan at range 5:

    stage            0     1     2     3     4
    inner half's     1     -     2     3     4    ring, on the way to ring 5
    outer half's     1     2     3     4     5    on the way to ring 6

So the first stage is next to the source, and the last is next to the targets.

The line to hex i of the side at range r touches hex m of the side at range k exactly when
|m * r - i * k| is at most max(2 * r - i, r + i) / 3. That is `line.half_width` in these terms. Each
lane keeps the remainder of that test as Bresenham's method does, so a step needs no product.
"""

from typing import NamedTuple

import numpy as np

from arenalos._hex.sight.kernel.arrays import Bytes, Ints
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    lane_bits,
    like,
    maximum,
    minimum,
    multiply_high,
    narrow,
    splat,
    store,
    to_16_bits,
    where,
)
from arenalos._jit.shuffle import lane_numbers, look_up
from arenalos._jit.transpose import HALF_WIDTH
from arenalos._jit.unsigned import smaller_unsigned

NEAR = 89
"""In a fan under this range, both hexes of 16 lines are always among 16 neighbours in a ring."""
_A_THIRD = 21_846  # in 65,536ths, rounded up


class Fan(NamedTuple):
    """A fan, and its plan. Each half has a *window* of 16 hexes in a ring, from its first line."""

    range: int  # of the inner half
    inner: int  # the number of the inner half's first target on its side
    outer: int
    divided: int  # this lane and the next take the two versions of one line. It is 32 if none does
    start: int  # the stage of the two arrays at which its plan starts
    windows: Ints  # flat [stage, half]: the number of the window's first hex
    # Flat [stage, first or second hex, lane]: its place in the window, or -1 if there is none. From
    # the range NEAR on, a second hex is counted in a window that starts one hex later.
    places: Bytes


@inline
def fan_at(distance: int, inner: int, outer: int, start: int, windows: Ints, places: Bytes) -> Fan:
    """The fan at an odd range with those first targets. Only even rings have a divided line."""
    divided = (distance + 1) // 2 - outer
    lane = HALF_WIDTH + divided if 0 <= divided < HALF_WIDTH else WIDTH
    return Fan(distance, inner, outer, lane, start, windows, places)


@inline
def outer_count(fan: Fan) -> int:
    """How many hexes of its side a fan's outer half has room for."""
    return HALF_WIDTH - (fan.divided < WIDTH)


@inline
def is_outer() -> Lanes:
    """The mask of the outer half."""
    return lane_numbers() > HALF_WIDTH - 1


@kernel
def plan_near() -> tuple[Ints, Bytes]:
    """The `windows` and `places` of every fan under the range NEAR, one after another."""
    room = NEAR**3 // (3 * WIDTH) + NEAR**2
    windows, places = np.empty(2 * room, np.int32), np.empty(2 * room * WIDTH, np.int8)
    start = 0
    for distance in range(1, NEAR, 2):
        inner = outer = 0
        while outer <= distance + 1:
            fan = fan_at(distance, inner, outer, start, windows, places)
            plan_fan(fan)
            inner, outer, start = inner + HALF_WIDTH, outer + outer_count(fan), start + distance
    return windows, places


@inline
def plan_fan(fan: Fan) -> None:
    """Fill a fan's `windows` and `places`."""
    lanes, outer, windows = to_16_bits(lane_numbers()), is_outer(), fan.windows
    distance = -to_16_bits(outer) + fan.range
    firsts = where(outer, like(lanes, fan.outer - HALF_WIDTH), fan.inner)
    ends = minimum(lanes + firsts + (lanes > fan.divided), distance)
    width = multiply_high(
        maximum(distance + distance - ends, ends + distance), like(ends, _A_THIRD)
    )
    remainders, wraps = width + (lanes == fan.divided + 1), distance - ends
    single = remainders + width + (lanes == fan.divided) - distance  # over this, it has one hex
    places, second, low, high, is_near = splat(0), splat(-1), 0, 0, int(fan.range < NEAR)
    for ring in range(fan.range):
        # Move from this ring to the next. The stage has the inner half before, and the outer after.
        stage, before, second_before = fan.start + ring, places, second
        moves = narrow(ends > remainders)
        bits, places = lane_bits(moves), places - moves + look_up(moves, splat(0))
        remainders = smaller_unsigned(remainders - ends, remainders + wraps)
        second, high = (
            places + is_near | narrow(remainders > single),
            high + (bits >> HALF_WIDTH & 1),
        )
        windows[2 * stage], windows[2 * stage + 1], low = low, high, low + (bits & 1)
        if ring < 2:  # the inner half passes ring 1 in stage 0, if at all
            is_passed = ring == 0 and fan.range > 1
            before, second_before = places if is_passed else splat(-1), splat(-1)
            windows[2 * stage] = low
        store(fan.places, 2 * stage * WIDTH, where(outer, places, before))
        store(fan.places, (2 * stage + 1) * WIDTH, where(outer, second, second_before))
