"""An arena's walls as arrays, and the hexes that each is near."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.derived import derived
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.meeting import ROOT_3, reach_of
from arenalos._hex.model.sharing import STRUCTURE
from arenalos._hex.sight.crop import Crop
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Floats, Ints, Levels, Longs
from arenalos._hex.sight.kernel.compile import find_near_walls

_SLACK = 0.01  # of distance, far above any rounding
_NONE_NEAR = np.empty(0, np.int64)


class WallArrays(NamedTuple):
    """The last four fields of `Voxels`, which describe the walls."""

    paths: Floats
    voxels: Bytes
    lowest: int
    changes: Levels


NO_WALLS = WallArrays(np.empty((0, 5)), np.empty((0, 1), np.int8), 0, np.empty((0, 1), np.int16))


@derived(STRUCTURE)
def walls_of(arena: HexArena) -> WallArrays:
    """The arena's standing walls."""
    walls = layout_of(arena).walls
    if not walls:
        return NO_WALLS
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
            padded[start + level] = arrays.FILLED
        for level in tops:
            padded[start + level] |= arrays.WALL_TOP
    paths = paths_of((*wall.start, *wall.end, wall.thickness) for wall in walls)
    flags = np.frombuffer(padded, np.int8).reshape(-1, width).take(numbers, axis=0)
    changes = (flags[:, 1:] ^ flags[:, :-1]) & arrays.FILLED
    at = np.where(changes, np.arange(lowest, highest + 3, dtype=np.int16), np.int16(arrays.ENDLESS))
    following = np.minimum.accumulate(at[:, ::-1], axis=1)[:, ::-1]
    return WallArrays(paths, flags[:, 1:-2].copy(), lowest, following.copy())


def paths_of(legs: Iterable[Sequence[float]]) -> Floats:
    """The rows of `Voxels.walls` for straight legs: each a start, an end and a thickness."""
    paths = np.fromiter(itertools.chain.from_iterable(legs), float).reshape(-1, 5)
    paths[:, arrays.REACH] = reach_of(paths[:, arrays.REACH])
    return paths


def paths_near(
    paths: Floats, start: tuple[float, float], end: tuple[float, float]
) -> NDArray[np.intp]:
    """The rows of `paths` that the line between two points may meet: a quick, generous choice."""
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    length = math.sqrt(dx * dx + 3 * dy * dy) or 1.0
    # Where each path's two ends lie, along the line from its middle and to one side of it.
    axes = np.array([[dx, 3 * dy], [-dy * ROOT_3, dx * ROOT_3]]) / length
    middle = axes @ [[x + dx / 2], [y + dy / 2]]
    starts, ends = (axes @ paths.T[at : at + 2] - middle for at in (arrays.START_X, arrays.END_X))
    gaps = np.maximum(np.minimum(starts, ends), -np.maximum(starts, ends)) - paths[:, arrays.REACH]
    return ((gaps[0] < length / 2 + _SLACK) & (gaps[1] < _SLACK)).nonzero()[0]


def walls_in(walls: WallArrays, box: Crop) -> WallArrays:
    """The walls that may come near a box, counted from its corner."""
    paths = walls.paths - np.array([6 * box.west, 4 * box.north] * 2 + [0])
    starts, ends, reach = (
        paths[:, : arrays.END_X],
        paths[:, arrays.END_X : arrays.REACH],
        paths[:, arrays.REACH :] + 12,
    )
    before = np.maximum(starts, ends) + reach < 0
    past = np.minimum(starts, ends) - reach > np.multiply(box.size, (6, 4))
    kept = ~(before | past).any(axis=1)
    return WallArrays(paths[kept], walls.voxels[kept], walls.lowest, walls.changes[kept])


def near_walls_of(split: Levels, paths: Floats, pitch: int) -> tuple[Longs, Ints]:
    """For each hex, the walls that a line through it could meet.

    Returns them as sorted numbers, `address << 32 | wall`, and then as the walls alone.
    """
    near = _NONE_NEAR
    if len(paths):
        # A corner is 4 from the centre, and a true line strays up to sqrt(3) from that of centres.
        margin, (columns, rows) = 4.001 + math.sqrt(3) * bool(split.any()), split.shape
        found = np.empty(16 * len(paths), np.int64)
        while (count := find_near_walls(paths, margin, columns, rows, pitch, found)) > len(found):
            found = np.empty(count, np.int64)
        near = np.sort(found[:count])
    return near, near.astype(np.int32)
