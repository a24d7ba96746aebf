"""One ray that shows a visible target, for pictures. It is among those that the kernel casts."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._table.model.solids import Solids
from arenalos._table.sight.bodies import as_shooters, as_targets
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
from arenalos._table.sight.kernel.trace import aimed_lines
from arenalos._table.sight.scene import blocking
from arenalos._table.sight.side import Side

Floats = NDArray[np.float64]
_ROUNDING = 2e-5  # the kernel works in float32, and may pass a ray that is this far inside a prism


def counting(attacker: Side, target: Side) -> tuple[Solids, NDArray[np.bool_]]:
    """What can block sight, and which of it counts between two sides of one spot each."""
    solids, scene = blocking(attacker.table, attacker.model, target.model, attacker.rules)
    ignored = as_shooters(attacker).ignores[0] | as_targets(target).ignores[0]
    return solids, (ignored[scene.owner] & 1 == 0) & (solids.part != "envelope")


def open_ray(attacker: Side, target: Side) -> Floats | None:
    """The (x, y, z) of both ends of a ray that nothing blocks, from the middle of those open."""
    solids, counts = counting(attacker, target)
    scene = blocking(attacker.table, attacker.model, target.model, attacker.rules)[1]
    one, other = as_shooters(attacker), as_targets(target)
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
    """[line, end, x or y]: the sample lines seen from above, and then the aimed ones."""
    starts, stops = _verticals(one, other), _verticals(other, one)
    yield np.stack(np.broadcast_arrays(starts[:, None], stops), axis=2).reshape(-1, 2, 2)
    if one.forms[0, TURNS] and other.forms[0, TURNS]:
        yield aimed_lines(scene, one, other).swapaxes(1, 2).reshape(-1, 2, 2).astype(float)


def _verticals(body: Bodies, other: Bodies) -> Floats:
    rings = body.rings[body.forms[0, FIRST] :][: body.forms[0, COUNT]].astype(float)
    here, there = (complex(*each.cylinders[0, :2, 0]) for each in (body, other))
    turn = np.exp(1j * np.angle(there - here)) if body.forms[0, TURNS] else 1
    points = here + (rings[:, 0] + 1j * rings[:, 1]).ravel() * turn
    return np.column_stack([points.real, points.imag])


def _passes(scene: Scene, prism: int, lines: Floats, heights: Floats) -> NDArray[np.bool_]:
    """[line, pair of heights]: whether that ray misses a prism."""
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
