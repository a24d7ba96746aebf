"""Plans of lines for the view kernel. A *fan* is the lines to 32 neighbours on one side of a ring.

All six sectors round a source are alike, so one plan serves them all. The plans of the near rings
are made once for all sources, and those of the far ones as they are needed.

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
    lane_bits,
    like,
    maximum,
    minimum,
    multiply_high,
    narrow,
    splat,
    store,
    to_16_bits,
)
from arenalos._jit.shuffle import lane_numbers, look_up
from arenalos._jit.transpose import HALF_WIDTH
from arenalos._jit.unsigned import smaller_unsigned

NEAR = 90
"""Under this range, both hexes of 16 lines are always among 16 neighbours in a ring."""
_A_THIRD = 21_846  # in 65,536ths, rounded up


class Fan(NamedTuple):
    """A fan, and its plan for each ring from the source's own hex on.

    Each half of a vector has a *window* of 16 hexes in a ring, which starts at its first line's.
    """

    range: int
    first: int  # the number of lane 0's target on its side
    divided: int  # this lane and the next take the two versions of one line. It is 32 if none does
    start: int  # the ring of the two arrays at which its plan starts
    windows: Ints  # flat [ring, half]: the number of the window's first hex
    # Flat [ring, first or second hex, lane]: its place in the window. A second hex is -1 if there
    # is none, and from the range NEAR on it is counted in a window that starts one hex later.
    places: Bytes


@inline
def fan_at(distance: int, first: int, start: int, windows: Ints, places: Bytes) -> Fan:
    """The fan whose first target is hex `first` of the side at some range."""
    divided = distance // 2 - first
    is_divided = 0 <= divided < WIDTH and not distance & 1
    return Fan(distance, first, divided if is_divided else WIDTH, start, windows, places)


@inline
def target_count(fan: Fan) -> int:
    """How many hexes of its side a fan has room for."""
    return WIDTH - (fan.divided < WIDTH)


@kernel
def plan_near() -> tuple[Ints, Bytes]:
    """The `windows` and `places` of every fan under the range NEAR, one after another."""
    room = NEAR**3 // (3 * WIDTH) + NEAR**2
    windows, places = np.empty(2 * room, np.int32), np.empty(2 * room * WIDTH, np.int8)
    start = 0
    for distance in range(1, NEAR):
        first = 0
        while first <= distance:
            fan = fan_at(distance, first, start, windows, places)
            plan_fan(fan)
            first, start = first + target_count(fan), start + distance
    return windows, places


@inline
def plan_fan(fan: Fan) -> None:
    """Fill a fan's `windows` and `places`."""
    lanes, distance, windows = to_16_bits(lane_numbers()), fan.range, fan.windows
    ends = minimum(lanes + fan.first + (lanes > fan.divided), distance)
    width = multiply_high(maximum(-ends + 2 * distance, ends + distance), like(ends, _A_THIRD))
    remainders, wraps = width + (lanes == fan.divided + 1), -ends + distance
    single = remainders + width + (lanes == fan.divided) - distance  # over this, it has one hex
    places, low, high, ring, is_near = splat(0), 0, 0, fan.start, int(distance < NEAR)
    while ring < fan.start + distance:
        windows[2 * ring], windows[2 * ring + 1] = low, high
        store(fan.places, 2 * ring * WIDTH, places)
        store(fan.places, (2 * ring + 1) * WIDTH, places + is_near | narrow(remainders > single))
        moves = narrow(ends > remainders)
        bits, places = lane_bits(moves), places - moves + look_up(moves, splat(0))
        remainders = smaller_unsigned(remainders - ends, remainders + wraps)
        low, high, ring = low + (bits & 1), high + (bits >> HALF_WIDTH & 1), ring + 1
