"""The walls round a block of a hex map, and the voxels in which they part neighbouring places."""

from collections.abc import Sequence

import numpy as np

from arenalos._base.arrays import runs_from
from arenalos._core.moves import Array
from arenalos._hex.model.layout import Stretch
from arenalos._hex.model.plan import Size
from arenalos._hex.moves.kernel.walls import find_walls
from arenalos._hex.sight.walls import paths_of

Block = tuple[range, range]
"""Some columns and rows of a map."""


def runs(firsts: Array, counts: Array) -> tuple[Array, Array]:
    """Runs of consecutive numbers, end to end: the run that each is in, and the number."""
    return np.repeat(np.arange(len(counts)), counts), runs_from(firsts, counts)


class NearWalls:
    """Those of some walls that a step from a block of the map might meet."""

    def __init__(self, size: Size, block: Block, standing: Sequence[Stretch]) -> None:
        self._near = np.zeros(size, np.bool_)  # the hexes from which a step might meet one
        legs, heights, counts = [], [], []
        for start, end, thickness, voxels, _ in standing:
            west, east = int(min(start[0], end[0])) // 6 - 3, int(max(start[0], end[0])) // 6 + 5
            if east <= block[0].start or west >= block[0].stop:
                continue
            north, south = int(min(start[1], end[1])) // 4 - 3, int(max(start[1], end[1])) // 4 + 4
            if south <= block[1].start or north >= block[1].stop:
                continue
            self._near[max(west, 0) : east, max(north, 0) : south] = True
            edges = sorted({*voxels} ^ {voxel + 1 for voxel in voxels})
            legs.append((*start, *end, thickness))
            heights += edges
            counts.append(len(edges) // 2)
        self._paths = paths_of(legs)
        self._heights = np.array(heights, np.int64).reshape(-1, 2)  # bottom and top, wall by wall
        self._counts = np.array(counts, np.int64)

    def between(self, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
        """Each run of voxels in which a wall parts two places: the pair, its bottom and its top.

        The places are rows, at most one hex apart. A place and itself are parted by a wall that
        covers its sight point.
        """
        pairs = np.flatnonzero(self._near[starts[:, 0], starts[:, 1]])
        if not len(pairs):
            return pairs, pairs, pairs
        pairs = pairs[starts[pairs, 0].argsort()]  # so that each wall is tried against one run
        lines = np.column_stack([starts[pairs, :3], ends[pairs, :3]])
        xs = self._paths[:, [0, 2]]
        margins = self._paths[:, 4] + 8  # a column is 6 steps, and a half is off by 2
        bounds = np.column_stack([xs.min(1) - margins, xs.max(1) + margins])
        tried, met = (6 * lines[:, 0]).searchsorted(bounds), np.empty((len(lines), 2), np.int64)
        while (count := find_walls(lines, self._paths, tried, met)) > len(met):
            met = np.empty((count, 2), np.int64)
        line, wall = met[:count].T
        each, run = runs((self._counts.cumsum() - self._counts)[wall], self._counts[wall])
        return pairs[line[each]], self._heights[run, 0], self._heights[run, 1]
