"""What the tracer knows of one pair, its scratch space, and the notes it leaves to explain it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Floats, Ints, Voxels
from arenalos._hex.kernel.jit import helper, inline
from arenalos._hex.kernel.line import LINE_COLUMNS, longest_line

BLOCKED = 1 << 20  # as a count of points

# Columns of Scratch.passed: for each hex on the line, the halves passed and its solid's top.
FIRST_HALF, SECOND_HALF, SOLID_TOP = range(3)
# Columns of Scratch.met: one row for each wall met, and for each change of half (wall -1).
WALL, FROM_T, TO_T, FIRST_SLOT, LAST_SLOT = range(5)

# A note is (kind, address, first value, second value).
(
    NOTE_SIDE,  # a version of the line begins
    NOTE_HEX,  # a hex on it: the top of what is solid there, and the first half passed
    NOTE_ROUTE,  # the voxels by which the line enters and leaves a hex
    NOTE_SOLID,  # it stopped the line in this voxel
    NOTE_WALL,  # the wall, and the voxel
    NOTE_FLOOR,  # the level of a floor in the way
    NOTE_POINTS,  # how many, and in which voxel
    NOTE_INDUSTRY,
    NOTE_FIELD,
    NOTE_INSIDE,  # hexes and levels inside one building
    NOTE_TOO_MANY,  # a count blocks
    NOTE_COVER,  # 0 for the lower unit or 1 for the higher, and a COVER_ cause
    NOTE_RESULT,  # a version's cells: upward, then downward
    NOTE_DEAD_ZONE,  # the height that casts it
    NOTE_WATER,
    NOTE_PLUME,
    NOTE_STOREYS,
) = range(17)
COVER_GROUND, COVER_FLOOR, COVER_WALL, COVER_ROOF = range(1, 5)


class Pair(NamedTuple):
    """Two units, the one with the lower eye first."""

    address: int
    x: int  # the lower unit's centre
    y: int
    dx: int  # from there to the higher unit's
    dy: int
    low: int  # the eyes
    high: int
    low_feet: int
    high_feet: int
    low_half: int
    high_half: int
    low_state: int
    high_state: int
    under_water: int
    building: int  # that both are inside, or 0


class Scratch(NamedTuple):
    line: Ints
    passed: Ints
    met: Floats
    seen: Ints  # for each wall, the last line that tested it; then the count of lines
    costs: Ints  # for each voxel from the lower eye up: [fewest points, voxel it entered by]
    came: Ints  # the second of those for every hex. Empty unless notes are wanted
    notes: Ints  # row 0 counts them. Empty unless they are wanted


def new_scratch(size: tuple[int, int], walls: int, span: int, explain: bool = False) -> Scratch:
    """Room to trace on a map of `size`, between eyes up to `span` levels apart."""
    length = longest_line(*size)
    return Scratch(
        np.empty((length, LINE_COLUMNS), np.int32),
        np.empty((length, 3), np.int32),
        np.empty((walls + length, 5)),
        np.zeros(walls + 1, np.int32),
        np.empty((span + 1, 2), np.int32),
        np.empty((length * explain, span + 1), np.int32),
        np.zeros((explain * (24 * length + 4 * span + 8 * walls), 4), np.int32),
    )


@helper
def _append(notes: Ints, kind: int, address: int, first: int, second: int) -> None:
    n = notes[0, 0] + 1
    if n < len(notes):
        notes[0, 0] = n
        notes[n, 0], notes[n, 1], notes[n, 2], notes[n, 3] = kind, address, first, second


@inline
def note(notes: Ints, kind: int, address: int, first: int, second: int) -> None:
    if len(notes):
        _append(notes, kind, address, first, second)


@inline
def ground_top(voxels: Voxels, pair: Pair, address: int) -> int:
    """The top of the ground or building in a hex, as this pair finds it."""
    hexes = voxels.hexes
    if pair.under_water:
        return hexes[address, a.BED]
    if pair.building and voxels.links[address, a.BUILDING] == pair.building:
        return hexes[address, a.SURFACE]
    return hexes[address, a.GROUND]
