"""The hexes on a line, found in integers.

Points are on the lattice of `model/grid.py`, counted from the centre of the line's first hex. The
cross product of a hex's centre with the line's end (x, y) measures how far the hex lies to one
side. The line touches the hex exactly when that is no more than for one of the hex's own corners.

A line along hexsides is *divided*. Its `side`, 0 or 1, says which hex of each pair it takes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arenalos._hex.model.grid import hex_range
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._jit.forward import inline, noinline

# Columns of a line: each hex's centre and address from the start, and the direction it came by.
# In row r, AT_RANGE is the index of the first hex at range r, or the count of hexes if none is.
X, Y, STEP, TURN, AT_RANGE, LINE_COLUMNS = range(6)

STEP_COLUMN = np.array([0, 1, 1, 0, -1, -1])
STEP_X = 6 * STEP_COLUMN
STEP_Y = np.array([-4, -2, 2, 4, 2, -2])


@inline
def longest_line(columns: int, rows: int) -> int:
    """Room enough for any line on a map, ends included: under 3 hexes for 2 of range."""
    return 3 * (columns + rows) // 2 + 12


@inline
def is_divided(x: int, y: int) -> bool:
    """Whether the line to (x, y) runs along hexsides."""
    return x != 0 and (y == 0 or abs(y) == abs(x))


@inline
def address_step(x: int, y: int, pitch: int) -> int:
    """What the offset (x, y) adds to an address."""
    return (x // 6 * pitch + (y >> 1)) >> 1


@inline
def step_toward(direction: int, pitch: int) -> int:
    """What the step to a neighbour adds to an address."""
    return (int(STEP_COLUMN[direction]) * pitch + (int(STEP_Y[direction]) >> 1)) >> 1


@inline
def half_width(x: int, y: int, side: int) -> tuple[int, int]:
    """The least and greatest cross product of a hex on that side's version of the line."""
    corner = max(4 * abs(y), 2 * abs(x) + 2 * abs(y))
    if is_divided(x, y):
        return side - corner, corner - 1 + side
    return -corner, corner


@inline
def heading(x: int, y: int, side: int) -> int:
    """The direction, from 0 (north), of the first hex on that side's version of the line."""
    if is_divided(x, y):  # turn it a little toward that side
        sign = 2 * side - 1
        x, y = 8 * x - sign * y, 8 * y + sign * x
    if abs(y) > abs(x):
        return 3 if y > 0 else 0
    if x > 0:
        return 2 if y > 0 else 1
    return 4 if y > 0 else 5


class Stepper(NamedTuple):
    """The three directions that lead on along a line, and what they add to the cross product.

    The next hex lies in the first of them that keeps the product from 0 to `width`. The product is
    mirrored if need be, so that the short step raises it.
    """

    short: int  # it advances least, and is the only one that keeps the range from the start
    middle: int
    ahead: int  # the sum of the other two
    short_cross: int
    middle_cross: int
    start: int
    width: int


@inline
def stepper_of(x: int, y: int, side: int) -> Stepper:
    """The `Stepper` for one side of the line to (x, y)."""
    least, most = half_width(x, y, side)
    ahead = heading(x, y, side)
    short, middle = ahead + 1 if ahead < 5 else 0, ahead - 1 if ahead else 5
    if x * (STEP_X[short] - STEP_X[middle]) + 3 * y * (STEP_Y[short] - STEP_Y[middle]) > 0:
        short, middle = middle, short
    short_cross = int(x * STEP_Y[short] - y * STEP_X[short])
    middle_cross = int(x * STEP_Y[middle] - y * STEP_X[middle])
    start = -least if short_cross > 0 else most
    return Stepper(short, middle, ahead, abs(short_cross), -abs(middle_cross), start, most - least)


@inline
def next_masks(stepper: Stepper, cross: int) -> tuple[int, int, int]:
    """The next step along a line, from a hex with this cross product.

    Returns masks, -1 or 0, of whether the step includes the short move and the middle move, and
    then the new product. There is no branch: which way a line turns is too hard to predict.
    """
    middle = (stepper.width - stepper.short_cross - cross) >> 63
    short = ~middle | (cross + stepper.middle_cross) >> 63
    return short, middle, cross + (stepper.middle_cross & middle) + (stepper.short_cross & short)


@inline
def turn_of(stepper: Stepper, short: int, middle: int) -> int:
    """The direction of a step, from the masks that `next_masks` gives."""
    aside = (stepper.short - stepper.ahead & ~middle) + (stepper.middle - stepper.ahead & ~short)
    return stepper.ahead + aside


@noinline
def draw_line(x: int, y: int, side: int, pitch: int, line: Ints) -> int:
    """List the hexes from the origin to (x, y), both included. Returns the index of the last."""
    stepper = stepper_of(x, y, side)
    cross = stepper.start
    here_x = here_y = step = last = turn = reached = line[0, AT_RANGE] = 0
    while True:
        line[last, X], line[last, Y] = here_x, here_y
        line[last, STEP], line[last, TURN] = step, turn
        last += 1
        line[reached + 1, AT_RANGE] = last
        if here_x == x and here_y == y:
            line[reached + 2, AT_RANGE] = last
            return last - 1
        short, middle, cross = next_masks(stepper, cross)
        turn = turn_of(stepper, short, middle)
        here_x += int(STEP_X[turn])
        here_y += int(STEP_Y[turn])
        step += step_toward(turn, pitch)
        reached += turn != stepper.short


@inline
def entry(line: Ints, last: int, n: int) -> tuple[int, int]:
    """How far along the line hex `n` begins, as a fraction. Hex `last + 1` begins at its end."""
    if n == 0 or n > last:
        return min(n, 1), 1
    x, y = line[n, X] - line[n - 1, X], line[n, Y] - line[n - 1, Y]
    middle = x * (line[n, X] + line[n - 1, X]) + 3 * y * (line[n, Y] + line[n - 1, Y])
    return middle // 48, (x * line[last, X] + 3 * y * line[last, Y]) // 24


@inline
def ranges(line: Ints, last: int, n: int) -> tuple[int, int]:
    """The range of hex `n` from the line's start and from its end."""
    across, down = line[n, X] // 6, line[n, Y] >> 1
    rest = hex_range(line[last, X] // 6 - across, (line[last, Y] >> 1) - down)
    return hex_range(across, down), rest
