"""Range: the inches between the nearest points of two bases, hulls, or ruins that stand in."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import inline, kernel
from arenalos._table.sight.kernel.polygons import distance, to_millionths
from arenalos._table.sight.kernel.records import NO_MODEL


@inline
def _extent(terrain: Any, models: Any, at: Any, ruin: bool) -> Any:
    """What a tape is held to: a placed model's base or hull, or else the `ruin` that stands for it.

    That is a stretch of corners, the (x, y) that they are offsets from, a radius all round them,
    and the heights of its bottom and its top. A base is flat.
    """
    if ruin:
        shape = terrain.shapes[at.proxy]
        return (shape.first, shape.stop), 0.0, 0.0, 0.0, 0.0, terrain.pieces[at.proxy].height
    model = models[at.model]
    corners = model.first, model.first + model.corners
    return corners, at.x, at.y, model.base_radius, at.z, at.z + model.height * model.hull


@inline
def _slant(across: float, up: float) -> Any:
    """The range for a gap on the plan, which is negative for an overlap, and a gap in height."""
    across = max(across, 0.0)
    return to_millionths(np.sqrt(across * across + up * up) if up else across)


@inline
def gap(terrain: Any, ours: Any, one: Any, theirs: Any, other: Any, proxies: bool) -> Any:
    """The range between a placed model of each crowd or, with `proxies`, the ruins that stand in.

    It is given from each end, as the two can round differently.
    """
    ruin_a, ruin_b = proxies and one.proxy >= 0, proxies and other.proxy >= 0
    a, x, y, radius_a, bottom_a, top_a = _extent(terrain, ours.models, one, ruin_a)
    b, to_x, to_y, radius_b, bottom_b, top_b = _extent(terrain, theirs.models, other, ruin_b)
    if a[1] - a[0] == 2 and b[1] - b[0] == 2:  # two round bases
        across = np.sqrt((x - to_x) ** 2 + (y - to_y) ** 2)
    else:
        corners_a = terrain.corners if ruin_a else ours.outlines
        corners_b = terrain.corners if ruin_b else theirs.outlines
        corners_a, corners_b = corners_a[a[0] : a[1]], corners_b[b[0] : b[1]]
        across = distance(corners_a, x - to_x, y - to_y, corners_b, (not ruin_a, not ruin_b))
    up = max(bottom_a - top_b, bottom_b - top_a, 0.0)
    forth, back = across - radius_a - radius_b, across - radius_b - radius_a
    inches = _slant(forth, up)
    return inches, inches if forth == back else _slant(back, up)


@kernel
def measure(terrain: Any, shooters: Any, targets: Any, mirror: bool, ranges: Any) -> None:
    """Write the [game, shooter, target] `ranges` between two crowds, with -1 for an empty slot.

    With `mirror` the two are one crowd, and each pair is measured once.
    """
    for game in range(len(ranges)):
        for a in range(ranges.shape[1]):
            one = shooters.placed[game, a]
            for b in range(a + 1 if mirror else ranges.shape[2]):
                other = targets.placed[game, b]
                if one.model == NO_MODEL or other.model == NO_MODEL:
                    forth = back = -1.0
                elif mirror and a == b:
                    forth = back = 0.0
                elif one.twin != a or other.twin != b:  # a twin is an earlier unit
                    forth = back = ranges[game, one.twin, other.twin]
                else:
                    forth, back = gap(terrain, shooters, one, targets, other, True)
                ranges[game, a, b] = forth
                if mirror:
                    ranges[game, b, a] = back
