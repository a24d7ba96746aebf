"""Which hexes are one building: those that are joined by their exits."""

import numpy as np

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints, Levels, address_of
from arenalos._hex.sight.kernel.line import STEP_COLUMN, STEP_Y
from arenalos._jit.forward import inline, kernel


@inline
def flood(exits: Levels, column: int, row: int, number: int, numbers: Ints, stack: Ints) -> None:
    """Give a number to the building in a hex. `numbers`, by [column, row], is 0 until then."""
    columns, rows = exits.shape
    numbers[column, row], stack[0], waiting = number, column * rows + row, 1
    while waiting:
        waiting -= 1
        column, row = divmod(stack[waiting], rows)
        for direction in range(6):
            if exits[column, row] >> direction & 1:
                across = column + int(STEP_COLUMN[direction])
                down = (4 * row + 2 * (column & 1) + int(STEP_Y[direction])) >> 2
                if 0 <= across < columns and 0 <= down < rows and not numbers[across, down]:
                    numbers[across, down], stack[waiting] = number, across * rows + down
                    waiting += 1


@kernel
def number_buildings(exits: Levels) -> Ints:
    """By [column, row], a number from 1 that only the hexes of one building share."""
    columns, rows = exits.shape
    numbers, stack = np.zeros((columns, rows), np.int32), np.empty(columns * rows, np.int32)
    for column in range(columns):
        for row in range(rows):
            if not numbers[column, row]:
                flood(exits, column, row, 1 + column * rows + row, numbers, stack)
    return numbers


@kernel
def link_buildings(numbers: Ints, pitch: int, links: Ints) -> None:
    """Fill the BUILDING column of `Voxels.links`."""
    for address in range(len(links)):
        links[address, arrays.BUILDING] = 0
    for column in range(len(numbers)):
        start = address_of(column, 0, pitch)
        for row in range(numbers.shape[1]):
            links[start + row, arrays.BUILDING] = numbers[column, row]
