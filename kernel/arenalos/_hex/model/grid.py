"""Hex coordinates and labels.

Inside the package columns and rows count from 0, so odd columns sit half a hex lower.

Points lie on a lattice that holds every centre, corner and middle of a side: x grows east in
steps of sqrt(3)/12 and y grows south in steps of 1/4. A squared length is (x*x + 3*y*y) / 48.
"""

import functools
import math
from typing import Any

# Which part of a hex a position, floor or smoke is in.
WHOLE, WEST, EAST, NORTH, SOUTH = range(5)
HALF_LETTERS = ("", "w", "e", "n", "s")

# How a hex is split: its halves are (2 * split - 1, 2 * split).
UNSPLIT, WEST_EAST, NORTH_SOUTH = range(3)

MAX_SIDE = 999
MAX_LEVEL = 999

LATTICE_STEP = math.sqrt(3) / 12, 1 / 4  # east and south, in hex spacings

CLOCK = {
    12: (0, -2), 1: (2, -2), 2: (3, -1), 3: (4, 0), 4: (3, 1), 5: (2, 2),
    6: (0, 2), 7: (-2, 2), 8: (-3, 1), 9: (-4, 0), 10: (-3, -1), 11: (-2, -2),
}  # fmt: skip
"""The lattice step from a hex's centre to each hour on its border."""


def centre(column: Any, row: Any) -> tuple[Any, Any]:
    """The lattice point at a hex's centre. Takes numbers or arrays."""
    return 6 * column, 4 * row + 2 * (column % 2)


def neighbour(column: int, row: int, direction: int) -> tuple[int, int]:
    """The hex next to this one, clockwise from 1 (north). It may be off the map."""
    x, y = CLOCK[2 * direction - 2 or 12]
    beside = column + x // 3
    return beside, (2 * row + column % 2 + y) // 2


def distance(column_a: Any, row_a: Any, column_b: Any, row_b: Any) -> Any:
    """The range in hexes. Takes numbers or arrays."""
    across = abs(column_b - column_a)
    down = abs(2 * (row_b - row_a) + column_b % 2 - column_a % 2)
    return (3 * across + down + abs(down - across)) // 4


def hex_label(size: tuple[int, int], column: int, row: int, half: int = WHOLE) -> str:
    """`0512` or `0612w`; three digits each on a map with a side over 99."""
    digits = 3 if max(size) > 99 else 2
    return str(column + 1).zfill(digits) + str(row + 1).zfill(digits) + HALF_LETTERS[half]


@functools.lru_cache(1 << 14)  # events name the same places turn after turn
def position_label(size: tuple[int, int], column: int, row: int, half: int, level: int) -> str:
    """`0612w@4`."""
    return f"{hex_label(size, column, row, half)}@{level}"
