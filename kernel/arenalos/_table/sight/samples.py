"""The sample points of a body: on vertical lines round its edge, in rings of eight.

A round base has 8 verticals up to 1.6 inches across, 16 up to 3, and 32 beyond. An oval has 16 up
to 3 inches long, a hull 16 up to 6, and both 32 beyond. A ruin has them at its corners, and at most
`RUIN_SPACING` apart between them, unless its edge is very long.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._core.rules.tables import Model
from arenalos._table.model import places
from arenalos._table.model.shapes import Points
from arenalos._table.model.tolerances import SKIN

# The verticals on each side of a round base, ring by ring, in degrees from the line to the other
# body. Seen along that line no two coincide, so they find narrower gaps than an even spacing would.
_ANGLES = (15, 50, 90, 150), (5, 38, 70, 120), (23, 44, 80, 135), (19, 34, 65, 170)
NEAR_HALF = 0b1110_0111
"""The verticals of each ring that are on the half of the base nearer the other body."""
RUIN_SPACING = 0.5
_MOST_ON_A_RUIN = 400  # of corners, and again of the verticals between them


def _rings(verticals: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows of (x, y) as [ring, x or y, vertical], the last ring made up with repeats."""
    count = -(-len(verticals) // 8)
    padded = verticals[np.minimum(np.arange(count * 8), len(verticals) - 1)]
    return padded.reshape(-1, 8, 2).swapaxes(1, 2)


def ring_radius(rings: NDArray[np.float64]) -> float:
    """How far the farthest vertical of some rings is from their centre."""
    return float(np.hypot(rings[:, 0], rings[:, 1]).max())


def model_rings(model: Model) -> NDArray[np.float64]:
    """A model's verticals, as offsets. A round one's face along x, and are turned to its target.

    So two of them are always on its silhouette, which is where most close calls are decided.
    """
    if model.hull is not None:
        corners = places.hull_corners(model, SKIN)
        sides = np.roll(corners, -1, axis=0) - corners
        shares = np.arange(4 if max(model.hull) <= 6 else 8)[:, None, None]
        return _rings((corners + sides * shares / len(shares)).reshape(-1, 2))
    if not model.is_round:
        return _rings(places.hull_corners(model, SKIN)[:: 4 if model.base <= 3 else 2])
    half = np.radians(_ANGLES[: 1 if model.base <= 1.6 else 2 if model.base <= 3 else 4])
    angles = np.hstack([half, -half[:, ::-1]]).ravel()
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    return _rings(directions * (model.base / 2 - SKIN))


def even_rings(model: Model) -> NDArray[np.float64]:
    """32 verticals at even distances round a model, with every fourth in one ring."""
    edge = shapely.LinearRing(places.hull_corners(model, SKIN))
    shares = (np.arange(32).reshape(8, 4).T.ravel() + 0.5) / 32
    return _rings(shapely.get_coordinates(edge.interpolate(shares, normalized=True)))


def ruin_rings(outline: Points) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The middle of a ruin, and its verticals: at its corners and along its sides."""
    edge = shapely.LinearRing(outline[:: -(-len(outline) // _MOST_ON_A_RUIN)])
    spacing = max(RUIN_SPACING, edge.length / _MOST_ON_A_RUIN)
    verticals = shapely.get_coordinates(edge.segmentize(spacing))[:-1]
    middle = (verticals.min(axis=0) + verticals.max(axis=0)) / 2
    return middle, _rings(verticals - middle)
