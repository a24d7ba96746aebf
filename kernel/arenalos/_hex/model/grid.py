r"""The geometry of the hex grid: centres, neighbours, halves and range.

Inside the package columns and rows count from 0, so odd columns sit half a hex lower.

Points lie on a lattice that holds every centre, corner and middle of a side: x grows east in
steps of sqrt(3)/12 hex spacings and y grows south in steps of 1/4. So columns are 6 steps apart,
rows are 4 apart, and a squared length is (x*x + 3*y*y) / 48 hex spacings squared.

         (-2,-2) ___ (2,-2)
                /   \
        (-4,0) <  .  > (4,0)
                \___/
          (-2,2)     (2,2)
"""

import functools
import math
from typing import Any

import numpy as np

from arenalos._jit.forward import inline

# Which part of a hex a position, floor or smoke is in.
WHOLE, WEST, EAST, NORTH, SOUTH = range(5)
HALF_LETTERS = ("", "w", "e", "n", "s")

# How a wall through its centre splits a hex into halves.
UNSPLIT, WEST_EAST, NORTH_SOUTH = range(3)

MAX_SIDE = 999
MAX_LEVEL = 999

LATTICE_STEP = math.sqrt(3) / 12, 1 / 4  # east and south, in hex spacings

CLOCK = {
    12: (0, -2), 1: (2, -2), 2: (3, -1), 3: (4, 0), 4: (3, 1), 5: (2, 2),
    6: (0, 2), 7: (-2, 2), 8: (-3, 1), 9: (-4, 0), 10: (-3, -1), 11: (-2, -2),
}  # fmt: skip
"""The lattice step from a hex's centre to each hour on its border."""

OFF_CENTRE = np.array([(0, 0), (-0.25, 0), (0.25, 0), (0, -0.25), (0, 0.25)])
"""For each half, how far east and south of the centre a unit sights from, in hex spacings."""


@inline
def hex_range(across: Any, down: Any) -> Any:
    """The range between two hexes that are `across` columns and `down` half hexes apart.

    Each step to the next column also covers half a hex north or south, and what is left takes a
    step for each whole hex: across + max(down - across, 0) / 2. That is written without `max`, so
    that it serves numbers, arrays and kernels alike.

    >>> hex_range(3, 1), hex_range(-3, 7), hex_range(0, -4)
    (3, 5, 2)
    """
    sideways, lengthways = abs(across), abs(down)
    return (3 * sideways + lengthways + abs(lengthways - sideways)) // 4


@inline
def distance(column_a: Any, row_a: Any, column_b: Any, row_b: Any) -> Any:
    """The range between two hexes, for numbers, arrays and kernels."""
    return hex_range(column_b - column_a, 2 * (row_b - row_a) + (column_b & 1) - (column_a & 1))


@inline
def centre(column: Any, row: Any) -> tuple[Any, Any]:
    """The lattice point at a hex's centre. Takes numbers or arrays."""
    return 6 * column, 4 * row + 2 * (column % 2)


def hex_centred_at(x: int, y: int) -> tuple[int, int] | None:
    """The hex, on the map or off it, whose centre is this lattice point, if there is one."""
    column, across = divmod(x, 6)
    row, down = divmod(y - 2 * (column % 2), 4)
    return None if across or down else (column, row)


def squared_length(a: tuple[float, float], b: tuple[float, float]) -> float:
    """The square of the distance in hex spacings between two points in lattice coordinates."""
    return ((a[0] - b[0]) ** 2 + 3 * (a[1] - b[1]) ** 2) / 48


def neighbour(column: int, row: int, direction: int) -> tuple[int, int]:
    """The next hex in a direction, clockwise from 1 (north). It may be off the map."""
    x, y = CLOCK[2 * direction - 2 or 12]
    beside = column + x // 3
    return beside, (2 * row + column % 2 + y) // 2


def on_map(size: tuple[int, int], column: int, row: int) -> bool:
    """Whether a map of this size has the hex."""
    return 0 <= column < size[0] and 0 <= row < size[1]


def halves(split: int) -> tuple[int, ...]:
    """The parts of a hex that is split this way: two halves, or WHOLE alone."""
    return (2 * split - 1, 2 * split) if split else (WHOLE,)


@functools.lru_cache(1 << 14)  # an explained shot names every hex of its line
def hex_label(size: tuple[int, int], column: int, row: int, half: int = WHOLE) -> str:
    """A hex's label, such as `0512` or `0612w`. A map with a side over 99 has six digits."""
    digits = label_digits(size)
    return str(column + 1).zfill(digits) + str(row + 1).zfill(digits) + HALF_LETTERS[half]


@functools.lru_cache(1 << 14)  # events name the same places turn after turn
def position_label(size: tuple[int, int], column: int, row: int, half: int, level: int) -> str:
    """A position's label, such as `0612w@4`."""
    return f"{hex_label(size, column, row, half)}@{level}"


def label_digits(size: tuple[int, int]) -> int:
    """How many digits a label gives to the column, and as many to the row."""
    return 3 if max(size) > 99 else 2
