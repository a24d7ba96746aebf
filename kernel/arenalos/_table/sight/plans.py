"""The shapes of bodies from above, as convex PART records."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._core.rules.tables import Model
from arenalos._table.model.convex import convex_parts
from arenalos._table.model.places import half_axes
from arenalos._table.model.tolerances import SKIN
from arenalos._table.sight.kernel.arrays import BOX, ELLIPSE, POLYGON

Floats = NDArray[np.float64]
Part = tuple[Any, ...]


def model_part(model: Model, skin: float = SKIN) -> Part:
    """A model's base or hull, less its `skin`."""
    axes = half_axes(model, skin, 0.0 if model.is_round else model.facing)
    return *axes.flat, BOX if model.hull else ELLIPSE, 0, 0


def ruin_parts(area: Any, first: int) -> tuple[Floats, float, list[Part], Floats]:
    """A ruin's middle, its radius, its parts, and their corners, which will begin at `first`.

    If there are several parts, their convex hull comes before them.
    """
    middle = np.reshape(area.bounds, (2, 2)).mean(axis=0)
    radius = float(np.hypot(*(shapely.get_coordinates(area) - middle).T).max())
    shapes = convex_parts(np.array([area]))[0].tolist()
    shapes = shapely.orient_polygons([area.convex_hull] + (shapes if len(shapes) > 1 else []))
    rings = [shapely.get_coordinates(shape) - middle for shape in shapes]
    corners = np.concatenate(rings)
    if len(corners) == 5 and abs(corners[:2] + corners[2:4]).max() < 1e-5:
        axes = *(corners[0] - corners[1]) / 2, *(corners[1] - corners[2]) / 2
        return middle, radius, [(*axes, BOX, 0, 0)], corners[:0]
    width, depth = abs(corners).max(axis=0)
    stops = first + np.cumsum([len(ring) for ring in rings])
    parts = [
        (width, 0, 0, depth, POLYGON, stop - len(ring), stop)
        for ring, stop in zip(rings, stops, strict=True)
    ]
    return middle, radius, parts, corners
