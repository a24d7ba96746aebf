"""One ray that shows a visible target, for pictures. It is among those that the tracer casts."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._table.model.solids import Solids
from arenalos._table.sight.blockers import aircraft_exempt
from arenalos._table.sight.kernel.arrays import (
    BOTTOM,
    COUNT,
    FIRST,
    HEIGHTS,
    NORMAL_X,
    OFFSET,
    TOP,
    TURNS,
    Bodies,
    Scene,
)
from arenalos._table.sight.kernel.bodies import bodies_of
from arenalos._table.sight.kernel.corners import MAX_AIMS, aim
from arenalos._table.sight.kernel.records import SHOOTING, SHOT_AT, SIGHT
from arenalos._table.sight.scene import blocking
from arenalos._table.sight.side import Side

Floats = NDArray[np.float64]
_ROUNDING = 2e-5  # the kernel works in float32, and may pass a ray that is this far inside a prism


def between(attacker: Side, target: Side) -> tuple[Solids, Scene, Bodies, Bodies]:
    """For two sides of one spot each: what can block sight, its scene, and the two bodies."""
    exempt = aircraft_exempt(attacker.model, target.model, attacker.rules)
    solids, scene = blocking(attacker.table, attacker.rules, exempt=exempt)
    one = bodies_of(attacker.figures, 0, SIGHT, SHOOTING)
    return solids, scene, one, bodies_of(target.figures, 0, SIGHT, SHOT_AT)


def counting(attacker: Side, target: Side) -> tuple[Solids, NDArray[np.bool_]]:
    """What can block sight, and which of it counts between two sides of one spot each."""
    solids, scene, one, other = between(attacker, target)
    ignored = one.ignores[0] | other.ignores[0]
    return solids, (ignored[scene.owner] & 1 == 0) & (solids.part != "envelope")


def open_ray(attacker: Side, target: Side) -> Floats | None:
    """The (x, y, z) of both ends of a ray that nothing blocks: the most central of those open."""
    solids, scene, one, other = between(attacker, target)
    counts = counting(attacker, target)[1]
    ends = one.cylinders[0, :, 0], other.cylinders[0, :, 0]
    levels = [np.linspace(end[BOTTOM], end[TOP], HEIGHTS, dtype=float) for end in ends]
    heights = np.reshape(np.meshgrid(*levels), (2, -1))
    for lines in _lines(scene, one, other):
        band = shapely.multipoints(lines.reshape(-1, 2)).convex_hull
        near = solids.tree.query(band, "dwithin", 0.01)
        is_open = np.ones((len(lines), heights.shape[1]), np.bool_)
        for prism in near[counts[near]].tolist():
            is_open &= _passes(scene, prism, lines, heights)
        line, pair = np.nonzero(is_open)
        if len(line):
            rays = np.dstack([lines[line], heights.T[pair]])
            return np.asarray(rays[((rays - rays.mean(axis=0)) ** 2).sum(axis=(1, 2)).argmin()])
    return None


def _lines(scene: Scene, one: Bodies, other: Bodies) -> Iterator[Floats]:
    """[line, end, x or y]: the sample lines from above, and then those aimed past corners."""
    starts, stops = _verticals(one, other), _verticals(other, one)
    yield np.stack(np.broadcast_arrays(starts[:, None], stops), axis=2).reshape(-1, 2, 2)
    if one.forms[0, TURNS] and other.forms[0, TURNS]:
        here, there = (body.cylinders[0, :, 0].astype(float) for body in (one, other))
        near, aims = np.empty(len(scene.corners), np.uint32), np.empty((MAX_AIMS, 4, 8), np.float32)
        with np.errstate(invalid="ignore", divide="ignore"):  # `aim` drops the lines that are NaN
            groups = aim(scene, range(len(scene.owner)), here, there, near, aims)
        yield aims[:groups].swapaxes(1, 2).reshape(-1, 2, 2).astype(float)


def _verticals(body: Bodies, other: Bodies) -> Floats:
    """The (x, y) of the first body's verticals, when it faces the first of `other`."""
    rings = body.rings[body.forms[0, FIRST] :][: body.forms[0, COUNT]].astype(float)
    here, there = (complex(*each.cylinders[0, :2, 0]) for each in (body, other))
    turn = np.exp(1j * np.angle(there - here)) if body.forms[0, TURNS] else 1
    points = here + (rings[:, 0] + 1j * rings[:, 1]).ravel() * turn
    return np.column_stack([points.real, points.imag])


def _passes(scene: Scene, prism: int, lines: Floats, heights: Floats) -> NDArray[np.bool_]:
    """[line, pair of heights]: whether that ray misses a prism.

    Each line is clipped to the stretch that is over the prism, and then must pass above or below.
    """
    edges = scene.edges[scene.first[prism] : scene.first[prism + 1]]
    start, stop = lines.swapaxes(0, 1) @ edges[:, NORMAL_X:OFFSET].T - edges[:, OFFSET] + _ROUNDING
    crossing = start / np.where(start == stop, 1, start - stop)
    enter = np.where(start > 0, crossing, 0).max(axis=1, keepdims=True)
    leave = np.where(stop > 0, crossing, 1).min(axis=1, keepdims=True)
    beside = (enter > leave) | ((start > 0) & (stop > 0)).any(axis=1, keepdims=True)
    first, last = (heights[0] + (heights[1] - heights[0]) * share for share in (enter, leave))
    bottom, top = scene.cylinders[prism >> 3, BOTTOM:, prism & 7]
    over = np.minimum(first, last) > top - _ROUNDING
    return np.asarray(beside | over | (np.maximum(first, last) < bottom + _ROUNDING))
