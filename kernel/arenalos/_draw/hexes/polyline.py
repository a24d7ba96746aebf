"""The path that a traced line takes across its section, from the lower eye to the higher."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arenalos._draw.hexes.cross_section import Crossing, CrossSection
from arenalos._hex.model.arena import layout_of
from arenalos._hex.model.layout import levels_at
from arenalos._hex.sight.explain import HexSight, Trace, trace_of

Point = tuple[float, float]
_EDGE = 0.01  # a wall this near the edge of a hex or half is on it


class Polyline(NamedTuple):
    """A line in a side view. Its points are (x, height), and in voxel z it is drawn at z + 0.5."""

    reached: list[Point]  # from the lower eye, as far as the line gets
    rest: list[Point]  # from where it ends to the higher eye
    cuts: list[Point]  # the top of each rise
    stop: Point | None  # where it is blocked


def polyline(section: CrossSection, sight: HexSight, test: str) -> Polyline:
    """The path of a sight's line. `test` is the rules' `intervening`, which decides its shape."""
    trace = trace_of(sight)
    low, high = sorted(trace.eyes)
    if not trace.steps:
        ends = [(section.units[0], low + 0.5), (section.units[1], high + 0.5)]
        return Polyline(ends, [], [], None) if sight.visible else Polyline([], ends, [], None)
    if test == "adjacent" or len(trace.steps) == 1:
        return _walk(section, trace)
    lift = 1.0 if test == "diagram" else 0.5  # The diagram's line joins the units' tops.
    ray = section.straight(low + lift, high + lift)
    if trace.obstacle is None:
        return Polyline(ray, [], [], None)
    (xs, ys), (kind, _, level, _) = np.transpose(ray), trace.obstacle
    x = float(np.interp(level, ys, xs)) if kind == "floor" else _stop_x(section, trace)
    stop = x, float(np.interp(x, xs, ys))
    reached, rest = [p for p in ray if p[0] < x], [p for p in ray if p[0] > x]
    return Polyline([*reached, stop], [stop, *rest], [], stop)


def _walk(section: CrossSection, trace: Trace) -> Polyline:
    """The path of a line that runs level through voxels, and rises straight up between them."""
    (low, high), obstacle, walls = sorted(trace.eyes), trace.obstacle, section.walls
    points, cuts, voxel = [(section.units[0], low + 0.5)], [], low
    for n, step in enumerate(trace.steps):
        left, until = step.left, np.inf
        if left is None and obstacle and obstacle.step == n and obstacle.kind == "wall":
            left, until = obstacle.level, _stop_x(section, trace)
        if left is not None and left > voxel:
            for x, top in _rises(section, walls, n, voxel, left, until):
                points += [(x, voxel + 0.5), (x, top + 0.5)]
                cuts.append(points[-1])
                voxel = top
    eye = section.units[1], high + 0.5
    if obstacle is None:
        return Polyline([*points, eye], [], cuts, None)
    x = max(_stop_x(section, trace), points[-1][0])
    if obstacle.kind == "dead zone":
        return Polyline([*points, eye], [], cuts, (x, obstacle.level))
    stop = x, obstacle.level if obstacle.kind == "floor" else voxel + 0.5
    return Polyline([*points, (x, voxel + 0.5), stop], [stop, eye], cuts, stop)


def _rises(
    section: CrossSection, walls: list[Crossing], n: int, voxel: int, top: int, until: float
) -> list[tuple[float, int]]:
    """Where in column `n` the line rises, and to which voxel, on its way from `voxel` to `top`.

    The tracer reports the voxels by which the line enters and leaves a hex, but not the way between
    them. This finds one that passes no floor or wall of the column, and rises before x = `until`.
    """
    first, last = section.units
    start, end = section.edges[n], min(section.edges[n + 1], until)
    inner = [wall for wall in walls if start + _EDGE < wall.middle < end - _EDGE]
    # For each voxel that the line can be in so far, the rises that bring it there.
    ways: dict[int, list[tuple[float, int]]] = {voxel: []}
    for left, right, half in section.parts(n):
        floors = levels_at(layout_of(section.arena).floors, *section.hexes[n], half)
        right = min(right, end)
        marks = {wall.middle for wall in inner if left + _EDGE < wall.middle < right - _EDGE}
        for a, b in pairwise([left, *sorted(marks), right]) if left < right else ():
            x = min(max((a + b) / 2, first), last)
            for z in range(voxel + 1, top + 1):
                if z not in ways and z - 1 in ways and z not in floors:
                    ways[z] = [*(rise for rise in ways[z - 1] if rise[0] != x), (x, z)]
            met = {z for wall in inner if abs(wall.middle - b) <= _EDGE for z in wall.voxels}
            ways = {z: way for z, way in ways.items() if z not in met}
    return ways.get(top, [(min(max((start + end) / 2, first), last), top)])


def _stop_x(section: CrossSection, trace: Trace) -> float:
    """The x at which to mark the obstacle that ends the line."""
    assert trace.obstacle is not None
    kind, step, level, _ = trace.obstacle
    left, right = section.edges[step : step + 2]
    x = left if kind == "solid" else (left + right) / 2
    if kind == "wall":
        filled = [wall for wall in section.walls if level in wall.voxels]
        near = [wall.left for wall in filled if wall.right > left - 0.3 and wall.left < right + 0.3]
        x = min(near, default=x)
    return float(min(max(x, section.units[0]), section.units[1]))
