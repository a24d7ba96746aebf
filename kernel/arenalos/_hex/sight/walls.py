"""An arena's walls as arrays, and the hexes that each is near."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arenalos._base.derived import derived
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.layout import Stretch
from arenalos._hex.model.sharing import STRUCTURE
from arenalos._hex.sight.crop import Box
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Bytes, Floats, Ints, Levels, Longs
from arenalos._hex.sight.kernel.compile import find_near_walls

_TOUCH = 1e-9
_NONE_NEAR = np.empty(0, np.int64)


class Walls(NamedTuple):
    """The fields of `Voxels` from `walls` on."""

    paths: Floats
    voxels: Bytes
    lowest: int
    changes: Levels


_NO_WALLS = Walls(np.empty((0, 5)), np.empty((0, 1), np.int8), 0, np.empty((0, 1), np.int16))


@derived(STRUCTURE)
def walls_of(arena: HexArena) -> Walls:
    return compiled_walls(layout_of(arena).walls)


def compiled_walls(walls: Sequence[Stretch]) -> Walls:
    if not walls:
        return _NO_WALLS
    kinds: dict[tuple[tuple[int, ...], ...], int] = {}
    numbers = [kinds.setdefault((wall.voxels, wall.tops), len(kinds)) for wall in walls]
    levels = [level for voxels, tops in kinds for level in voxels + tops]
    lowest, highest = min(levels), max(levels)
    # Each kind's levels, with an empty one before them and two after.
    width = highest - lowest + 4
    padded = bytearray(len(kinds) * width)
    for row, (voxels, tops) in enumerate(kinds):
        start = row * width + 1 - lowest
        for level in voxels:
            padded[start + level] = a.FILLED
        for level in tops:
            padded[start + level] |= a.WALL_TOP
    rows = [(*wall.start, *wall.end, wall.thickness) for wall in walls]
    paths = np.fromiter(itertools.chain.from_iterable(rows), float).reshape(-1, 5)
    paths[:, a.REACH] = (paths[:, a.REACH] / 2 + _TOUCH) * math.sqrt(48)
    flags = np.frombuffer(padded, np.int8).reshape(-1, width).take(numbers, axis=0)
    changes = (flags[:, 1:] ^ flags[:, :-1]) & a.FILLED
    at = np.where(changes, np.arange(lowest, highest + 3, dtype=np.int16), np.int16(a.ENDLESS))
    following = np.minimum.accumulate(at[:, ::-1], axis=1)[:, ::-1]
    return Walls(paths, flags[:, 1:-2].copy(), lowest, following.copy())


def walls_in(walls: Walls, box: Box) -> Walls:
    """Those that may come near a box, counted from its corner."""
    paths = walls.paths - np.array([6 * box.west, 4 * box.north] * 2 + [0])
    starts, ends, reach = paths[:, : a.END_X], paths[:, a.END_X : a.REACH], paths[:, a.REACH :] + 12
    before = np.maximum(starts, ends) + reach < 0
    past = np.minimum(starts, ends) - reach > np.multiply(box.size, (6, 4))
    kept = ~(before | past).any(axis=1)
    return Walls(paths[kept], walls.voxels[kept], walls.lowest, walls.changes[kept])


def near_walls_of(split: Levels, paths: Floats, pitch: int) -> tuple[Longs, Ints]:
    """Sorted `address << 32 | wall` for each wall that a line through that hex could meet, and
    the walls alone."""
    near = _NONE_NEAR
    if len(paths):
        # A corner is 4 from the centre, and a true line strays up to sqrt(3) from that of centres.
        margin, (columns, rows) = 4.001 + math.sqrt(3) * bool(split.any()), split.shape
        found = np.empty(16 * len(paths), np.int64)
        while (count := find_near_walls(paths, margin, columns, rows, pitch, found)) > len(found):
            found = np.empty(count, np.int64)
        near = np.sort(found[:count])
    return near, near.astype(np.int32)
