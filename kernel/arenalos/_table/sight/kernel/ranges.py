"""Limiting sight by the range between two bases or hulls, as the Hidden rule does."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.decorators import inline, kernel
from arenalos._table.sight.kernel.arrays import PENDING, X, Y

Z = 2
_ROUNDING = 5e-7  # ranges are given to a millionth of an inch


@inline
def _distance(x: float, y: float, polygon: Any) -> Any:
    """From a point to a convex polygon, given anticlockwise with its first corner repeated."""
    least, outside = np.inf, False
    for corner in range(len(polygon) - 1):
        dx, dy = x - polygon[corner, X], y - polygon[corner, Y]
        east = polygon[corner + 1, X] - polygon[corner, X]
        north = polygon[corner + 1, Y] - polygon[corner, Y]
        share = min(max((dx * east + dy * north) / (east * east + north * north), 0.0), 1.0)
        least = min(least, (dx - share * east) ** 2 + (dy - share * north) ** 2)
        outside |= east * dy - north * dx < 0
    return np.sqrt(least) if outside else 0.0


@kernel
def limit_range(
    cells: Any, here: Any, there: Any, columns: Any, contact: Any, near: float, far: float
) -> None:
    """In `columns`, end all sight beyond `far` inches, and mark as PENDING any beyond `near`.

    `here` and `there` are the spots of the rows and the columns. `contact` describes where the
    target's centre can be, from the attacker's, for the two to touch: within a radius of a polygon
    (or of the origin, if that is empty), and no further up and down than two heights.
    """
    polygon, radius, above, below = contact
    for row in range(len(cells)):
        for column in columns:
            if not cells[row, column]:
                continue
            x, y = there[column, X] - here[row, X], there[column, Y] - here[row, Y]
            z = there[column, Z] - here[row, Z]
            across = _distance(x, y, polygon) if len(polygon) else np.sqrt(x * x + y * y)
            square = max(across - radius, 0.0) ** 2 + max(z - above, -z - below, 0.0) ** 2
            if square > (far + _ROUNDING) ** 2:
                cells[row, column] = 0
            elif square > (near + _ROUNDING) ** 2:
                cells[row, column] |= PENDING
