"""The shapes that a segment of a line can have. This is plain Python, and runs once."""

import functools
import itertools

import numpy as np

from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.line import STEP_X, STEP_Y

# Columns of the table of shapes. Shape 0 is one hex, and the shorter come first.
PARENT, END_X, END_Y, LENGTH, SHAPE_COLUMNS = range(5)
# A shape's code is a 1, followed by the direction of each of its steps in so many bits. It must
# fit 16 bits, so a shape has at most five hexes.
TURN_BITS = 3

Turns = tuple[int, ...]


def _may_occur(turns: Turns) -> bool:
    """Whether a line that does not head west could make these steps. Some that pass never occur.

    Its steps keep to three neighbouring directions. It takes at most one of them twice running,
    and never one that leads west.
    """
    twice = {one for one, other in itertools.pairwise(turns) if one == other}
    if twice & {4, 5} or len(twice) > 1:
        return False
    return any(all((turn - ahead + 1) % 6 < 3 for turn in turns) for ahead in range(4))


@functools.cache
def shapes_up_to(length: int) -> tuple[Ints, Ints]:
    """The table of the shapes of up to `length` hexes, and the number of the one with each code."""
    found: list[tuple[Turns, int, tuple[int, ...]]] = [((), 1, (0, 0, 0, 1))]
    for parent, (turns, code, (_, x, y, hexes)) in enumerate(found):  # the list grows meanwhile
        for turn in range(6 if hexes < length else 0):
            if _may_occur((*turns, turn)):
                row = parent, x + STEP_X[turn], y + STEP_Y[turn], hexes + 1
                found.append(((*turns, turn), code << TURN_BITS | turn, row))
    numbers = np.zeros(2 << TURN_BITS * (length - 1), np.int32)
    numbers[[code for _, code, _ in found]] = range(len(found))
    return np.array([row for _, _, row in found], np.int32), numbers
