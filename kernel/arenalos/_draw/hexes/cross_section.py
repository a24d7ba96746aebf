"""A hex arena cut along one line: a column for each hex, and the walls that the line meets.

A column is as wide as the line is long in its hex, except that a hex which the line barely touches
is widened so that it can be seen. So x in the drawing is not quite distance along the line.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from arenalos._base.derived import lazy
from arenalos._draw.hexes import shapes
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.meeting import GRAZED, walls_met
from arenalos._hex.model.plan import Hex, Place

_TOUCH = 1e-6


class Part(NamedTuple):
    """The stretch of a column that lies in one half of its hex, or in the whole."""

    left: float
    right: float
    half: int


class Crossing(NamedTuple):
    """From which x to which the line is inside a wall, and the voxels that the wall fills."""

    left: float
    right: float
    voxels: tuple[int, ...]
    middle: float  # where it crosses the wall's centre line; for a graze, halfway through


class CrossSection:
    """The cut from `start` to `end`, with a column at least `narrowest` wide for each of `hexes`.

    `hexes` are those that the tracer followed. If it followed none, those under the line serve.

    Attributes:
        edges: The x at which each column begins, and the last one's end.
        units: The x of the two sight points.
    """

    def __init__(
        self, arena: HexArena, start: Place, end: Place, hexes: Sequence[Hex], narrowest: float
    ) -> None:
        self.arena, self.ends = arena, (start, end)
        self._origin, to = shapes.centres([start, end])
        self._eyes = shapes.spots([start, end])
        self.hexes = list(hexes) or _under(self._origin, to)
        direction = to - self._origin if len(self.hexes) > 1 else self._eyes[1] - self._eyes[0]
        self._direction = (
            direction / np.hypot(*direction) if direction.any() else np.array([1.0, 0.0])
        )

        # How far along the line each column begins, made strictly increasing for `np.interp`.
        length = float(self._along(to))
        self._distances = np.maximum.accumulate(
            [-0.5, *self._entries().clip(0, length), length + 0.5]
        )
        self._distances += np.arange(len(self._distances)) * _TOUCH
        self.edges = np.r_[0, np.maximum(np.diff(self._distances), narrowest).cumsum()]
        self.units = [self.x(float(self._along(eye))) for eye in self._eyes]

    def _entries(self) -> np.ndarray:
        """How far along the line each hex after the first begins.

        That is where the line comes as near to that hex's centre as to the previous hex's.
        """
        centres, (eye, far) = shapes.centres(self.hexes), self._eyes
        steps, middles = np.diff(centres, axis=0), (centres[1:] + centres[:-1]) / 2
        speeds = steps @ (far - eye)
        shares = ((middles - eye) * steps).sum(axis=1) / np.maximum(speeds, _TOUCH)
        crossed = eye + np.outer(shares, far - eye)
        return self._along(np.where(speeds[:, None] > _TOUCH, crossed, middles))

    def x(self, along: float) -> float:
        """The x at which to draw a point `along` the line from the first hex's centre."""
        return float(np.interp(along, self._distances, self.edges))

    def straight(self, first: float, last: float) -> list[tuple[float, float]]:
        """The points of a straight ray between two heights, which bends at widened columns."""
        ends = self._along(self._eyes)
        bends = [ends[0], *(at for at in self._distances if ends[0] < at < ends[1]), ends[1]]
        heights = np.interp(bends, ends, (first, last)) if len(bends) > 2 else (first, last)
        return list(zip(map(self.x, bends), heights, strict=True))

    def on_map(self, n: int) -> bool:
        return grid.on_map(self.arena.size, *self.hexes[n])

    def parts(self, n: int) -> list[Part]:
        """Column `n`, cut where the line passes from one half to the other."""
        left, right = self.edges[n : n + 2]
        split = int(layout_of(self.arena).split[self.hexes[n]]) if self.on_map(n) else 0
        if not split:
            return [Part(left, right, grid.WHOLE)]
        centre, step = shapes.centres([self.hexes[n]])[0], self._eyes[1] - self._eyes[0]
        step = step if step.any() else self._direction
        shares = (self._distances[n : n + 2] - self._along(self._eyes[0])) / (
            step @ self._direction
        )
        before, after = (self._eyes[0] + np.outer(shares, step) - centre)[:, split - 1]
        halves = grid.halves(split)
        if before * after > -_TOUCH:
            return [Part(left, right, halves[int(before + after > 0)])]
        cut = left + (right - left) * before / (before - after)
        return [Part(left, cut, halves[int(before > 0)]), Part(cut, right, halves[int(after > 0)])]

    @lazy
    def walls(self) -> list[Crossing]:
        """The standing walls that the line between the sight points meets."""
        start, end = self.ends
        if start[:3] == end[:3]:
            return []
        standing = (wall for wall in layout_of(self.arena).walls if wall.voxels)
        found, (near, far) = [], self._along(self._eyes)
        for wall, how, *shares in walls_met(standing, start, end):
            core = [self.x(near + share * (far - near)) for share in shares]
            left, right = next(self.spans((wall.start, wall.end), wall.thickness), core)
            middle = (left + right if how == GRAZED else sum(core)) / 2
            found.append(Crossing(left, right, wall.voxels, middle))
        return found

    def spans(self, path: Sequence[Sequence[float]], thickness: float) -> Iterator[Sequence[float]]:
        """From which x to which to draw a wall or a gap that runs along `path`, on the lattice."""
        line, ray = shapely.LineString(shapes.points(path)), shapely.LineString(self._eyes)
        if ray.length and line.dwithin(ray, thickness / 2 + _TOUCH):
            # The buffer's round ends are polygons, which must be a little larger to hold a graze.
            for part in shapely.get_parts(line.buffer(thickness / 2 * 1.002 + _TOUCH) & ray):
                along = self._along(shapely.get_coordinates(part))
                if along.size:
                    yield self.x(along.min()), self.x(along.max())

    def _along(self, points: np.ndarray) -> np.ndarray:
        return (points - self._origin) @ self._direction


def _under(start: np.ndarray, end: np.ndarray) -> list[Hex]:
    """The hexes under a straight line, in order, found by sampling it."""
    samples = np.linspace(start, end, 2 + int(8 * np.hypot(*(end - start))))
    nudged = samples + np.array([1e-7, 1e-7])  # off any hexside
    return list(dict.fromkeys(map(tuple, shapes.hexes_at(nudged).tolist())))
