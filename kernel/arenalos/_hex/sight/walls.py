"""An arena's walls as arrays, and the hexes that each is near."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Floats, Ints, Levels, Longs
from arenalos._hex.kernel.compile import find_near_walls
from arenalos._hex.model.layout import Stretch
from arenalos._hex.sight.crop import Box

_TOUCH = 1e-9
_NONE_NEAR = np.empty(0, np.int64)


class Walls(NamedTuple):
    """The fields of `Voxels` from `walls` on."""

    paths: Floats
    voxels: Bytes
    lowest: int
    changes: Levels


_NO_WALLS = Walls(np.empty((0, 5)), np.empty((0, 1), np.int8), 0, np.empty((0, 1), np.int16))


def compiled_walls(walls: Sequence[Stretch]) -> Walls:
    if not walls:
        return _NO_WALLS
    kinds: dict[tuple[tuple[int, ...], ...], int] = {}
    numbers = [kinds.setdefault((wall.voxels, wall.tops), len(kinds)) for wall in walls]
    levels = [level for voxels, tops in kinds for level in voxels + tops]
    lowest, highest = min(levels), max(levels)
    rows = [[0] * (highest - lowest + 1) for _ in kinds]
    for row, (voxels, tops) in zip(rows, kinds, strict=True):
        for level in voxels:
            row[level - lowest] = a.FILLED
        for level in tops:
            row[level - lowest] |= a.WALL_TOP
    paths = np.array([(*wall.start, *wall.end, wall.thickness) for wall in walls], float)
    paths[:, a.REACH] = (paths[:, a.REACH] / 2 + _TOUCH) * math.sqrt(48)
    flags = np.array(rows, np.int8)
    changes = np.diff(flags & a.FILLED, prepend=0, append=0) != 0
    at = np.full((len(rows), changes.shape[1] + 1), a.ENDLESS, np.int16)
    at[:, :-1] = np.where(changes, np.arange(lowest, highest + 2), a.ENDLESS)
    following = np.minimum.accumulate(at[:, ::-1], axis=1)[:, ::-1]
    return Walls(paths, flags.take(numbers, axis=0), lowest, following.take(numbers, axis=0))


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
