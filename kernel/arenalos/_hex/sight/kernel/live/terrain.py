"""The parts of `Voxels` that are worked out apart: smoke, and which hexes are one building."""

import numpy as np

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Ints, Levels, address_of
from arenalos._hex.sight.kernel.line import STEP_COLUMN, STEP_Y
from arenalos._jit.forward import inline, kernel


@inline
def _key(places: Ints, n: int) -> int:
    """A number that sorts as the rows do. Within one half of a hex, it differs as the levels do."""
    half = (places[n, a.COLUMN] * 4096 + places[n, a.ROW]) * 16 + places[n, a.PART]
    return half * 65536 + places[n, a.LEVEL]


@kernel
def smoke_clouds(smoke: Ints, floors: Ints, height: int, light: int, heavy: int) -> Ints:
    """`Voxels.smoke`, from a layout's. A cloud is `height` tall, or reaches the floor above it."""
    clouds, floor = np.empty((len(smoke), a.SMOKE_COLUMNS), np.int32), 0
    for n in range(len(smoke)):
        key = _key(smoke, n)
        while floor < len(floors) and _key(floors, floor) <= key:
            floor += 1
        headroom = _key(floors, floor) - key if floor < len(floors) else height
        for column in range(a.SMOKE_TOP):
            clouds[n, column] = smoke[n, column]
        clouds[n, a.SMOKE_TOP] = smoke[n, a.LEVEL] + min(height, headroom)
        clouds[n, a.SMOKE_POINTS] = heavy if smoke[n, 4] == 2 else light
    return clouds


@kernel
def number_buildings(exits: Levels) -> Ints:
    """By [column, row], a number from 1 that only hexes joined by exits share: a flood fill."""
    columns, rows = exits.shape
    numbers, stack = np.zeros((columns, rows), np.int32), np.empty(columns * rows, np.int32)
    count = 0
    for seed in range(columns * rows):
        column, row = divmod(seed, rows)
        if numbers[column, row]:
            continue
        count += 1
        numbers[column, row], stack[0], waiting = count, seed, 1
        while waiting:
            waiting -= 1
            column, row = divmod(stack[waiting], rows)
            for direction in range(6):
                if exits[column, row] >> direction & 1:
                    across = column + STEP_COLUMN[direction]
                    down = (4 * row + 2 * (column & 1) + STEP_Y[direction]) >> 2
                    if 0 <= across < columns and 0 <= down < rows and not numbers[across, down]:
                        numbers[across, down], stack[waiting] = count, across * rows + down
                        waiting += 1
    return numbers


@kernel
def link_buildings(numbers: Ints, pitch: int, links: Ints) -> None:
    """Fill the BUILDING column of `Voxels.links`."""
    for address in range(len(links)):
        links[address, a.BUILDING] = 0
    for column in range(len(numbers)):
        start = address_of(column, 0, pitch)
        for row in range(numbers.shape[1]):
            links[start + row, a.BUILDING] = numbers[column, row]
