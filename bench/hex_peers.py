"""Embree and libtcod on a hex arena. Neither counts woods, smoke, water or cover."""

import functools
import itertools
import math

import numpy as np
import tcod.constants
import tcod.map

from arenalos._hex.model import grid
from arenalos._hex.model.arena import layout_of
from bench import embree

SAMPLE_RAYS = 200_000
_OUTLINES = {
    grid.WHOLE: (1, 3, 5, 7, 9, 11),
    grid.EAST: (12, 1, 3, 5, 6),
    grid.WEST: (6, 7, 9, 11, 12),
    grid.SOUTH: (3, 5, 7, 9),
    grid.NORTH: (9, 11, 1, 3),
}


def _real(x, y):
    return x * math.sqrt(3) / 12, y / 4


def _outline(column, row, half=grid.WHOLE):
    x, y = grid.centre(column, row)
    return [_real(x + grid.CLOCK[hour][0], y + grid.CLOCK[hour][1]) for hour in _OUTLINES[half]]


def _tops(arena):
    terrain = layout_of(arena).terrain
    height = np.maximum(terrain.building, terrain.tank)
    return np.where(height > 0, terrain.level + height, terrain.level - terrain.depth)


def _triangles(arena):
    """The ground with only its exposed sides, the floors that count, and the walls."""
    layout, tops = layout_of(arena), _tops(arena)
    for (column, row), top in np.ndenumerate(tops):
        outline = _outline(column, row)
        yield embree.plate(outline, top)
        for side in range(6):
            beside = grid.neighbour(column, row, side + 1)
            on_map = 0 <= beside[0] < tops.shape[0] and 0 <= beside[1] < tops.shape[1]
            if on_map and tops[beside] < top:
                yield embree.panel(outline[side - 1], outline[side], tops[beside], top)
    if arena.rules.floors != "ignored":
        for column, row, half, level in layout.floors.tolist():
            yield embree.plate(_outline(column, row, half), level)
    for wall in layout.walls:
        for _, run in itertools.groupby(enumerate(sorted(wall.voxels)), lambda at: at[1] - at[0]):
            voxels = [z for _, z in run]
            ends = _real(*wall.start), _real(*wall.end)
            yield embree.wall(*ends, wall.thickness, voxels[0], voxels[-1] + 1)


class Rays:
    """One occlusion ray for each ordered pair of Mechs, eye to eye."""

    def __init__(self, arena):
        # A level is as high as a hex is wide. At its true height, a fifth, Embree is slower.
        self._scene = embree.Scene(list(_triangles(arena)))
        self._eyes = arena.coordinates + np.array([0, 0, 1.5])

    def _of(self, rows):
        return embree.rays(self._eyes[rows, None], self._eyes)

    def sample(self):
        """Rows that stand for all: every one on a small arena."""
        count = len(self._eyes)
        chosen = np.random.default_rng(0).permutation(count)[: max(1, SAMPLE_RAYS // count)]
        return np.sort(chosen)

    def visible(self, rows):
        return ~self._scene.blocked(*self._of(rows)).reshape(len(rows), -1)

    def seconds_a_pair(self):
        return self._scene.seconds_a_ray(*self._of(self.sample()), rounds=5)

    def casting(self, rows):
        """A function that casts those rows' rays, and the count of them."""
        return functools.partial(self._scene.cast, *self._of(rows)), len(rows) * len(self._eyes)


def shadowcasting(arena):
    """A function that casts libtcod's field of view from some positions: by default every cell.

    The hexes are flat squares. A cell is opaque if it has any woods, or stands two levels above
    most of the map. Counting light woods ends the scan early, in libtcod's favour.
    The count of the pairs of cells is returned too.
    """
    tops = _tops(arena)
    clear = np.ascontiguousarray(
        (tops < np.median(tops) + 2) & (layout_of(arena).terrain.woods == 0)
    )
    cells = list(np.ndindex(clear.shape))
    own_cells = list(map(tuple, layout_of(arena).positions[:, :2].tolist()))

    def cast(positions=None):
        for cell in cells if positions is None else [own_cells[n] for n in positions]:
            tcod.map.compute_fov(clear, cell, algorithm=tcod.constants.FOV_SHADOW)

    return cast, clear.size**2
