"""What the kernels for placed models read. Importing this module does not import Numba."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._table.sight.kernel.arrays import Scene

NO_MODEL = -1
UNTRACED = 0xFF
RUIN, CONTAINER, WALKWAY, FOREST = range(4)
CENTRE, TOUCHING, WHOLLY = range(3)
BLOCKER_SIDES = 16
"""A round or oval model blocks as the polygon of this many sides that fits inside its base."""


def _record(**kinds: str) -> np.dtype[np.void]:
    """A record type, from the names of its fields of each type."""
    fields = [(name, kind) for kind, names in kinds.items() for name in names.split()]
    return np.dtype(fields, align=True)


SHAPE = _record(f8="west south east north bottom top", i8="first stop")
"""A polygon's bounds and heights, and its stretch of `Terrain.corners`."""
PIECE = _record(
    f8="height x y radius",
    i8="kind first_ring rings",
    b1="shelters shelters_infantry hides no_cover",
)
"""From `x` to `rings`, a ruin's fields describe the body that stands for the models in it."""
MODEL = _record(
    f8="height base_radius reach radius",
    i8="first_ring rings first_even need first corners",
    b1="round hull infantry can_hide towering large exempt_shooting exempt_shot_at",
)
"""Its base is all within `base_radius` of an outline, and within `reach` of its centre. The outline
is `corners` long, from `first` on in `Layout.outlines`, and is followed by the same less its skin.
The `exempt` fields are for aircraft, and `large` is too large for a forest to protect."""
PLACED = _record(
    f8="x y z order",
    i8="unit model proxy twin",
    b1="exposed sheltered hidden in_forest on_walkway mutual just_a_ruin",
)
"""A model where it stands. It is `mutual` if it ignores the same pieces at both ends of a shot.
It is `just_a_ruin` if that ruin alone decides what it sees. Then its `twin` is an earlier such body
in the same ruin, which is traced for both, or else itself."""


class Ruling(NamedTuple):
    """The `TableRules` that placed models need, as numbers."""

    inside: int
    ruin_proxy: bool
    footprints: bool
    towering_sees_out: bool
    area_cover: bool
    container_top_cover: bool
    walkway_cover: bool
    own_walkway_cover: bool
    forest_screens: bool
    towering_over_forests: bool
    same_forest_penalty: bool
    forest_penalty: int
    shooting_out_penalty: int
    cover_penalty: int
    cover_share: float
    hidden_range: float
    gone_to_ground_range: float


class Terrain(NamedTuple):
    """A table's pieces under some rules.

    Attributes:
        pieces: A PIECE for each.
        smallest_first: Their indices, by area.
        shapes: A SHAPE for each footprint, then for each envelope, then for each solid prism.
        corners: The (x, y) of the shapes. Each ends with its first corner again.
        between_ruins: [piece, piece]: the cell from one ruin to another, or UNTRACED. Kernels fill
            it in as they go. Threads that race write the same value.
    """

    rules: Ruling
    pieces: NDArray[Any]
    smallest_first: NDArray[np.int64]
    shapes: NDArray[Any]
    corners: NDArray[np.float64]
    between_ruins: NDArray[np.uint8]


class Layout(NamedTuple):
    """A table, and the kinds of model that may be placed on it.

    Attributes:
        blocking, forests, dense: What blocks sight, what screens, and what to go to ground behind.
        models: A MODEL for each kind.
        outlines: Their corners, as offsets. A round base has its centre, twice.
        rings: The verticals of the ruins and the models, as in `Bodies`.
    """

    terrain: Terrain
    blocking: Scene
    forests: Scene
    dense: Scene
    models: NDArray[Any]
    outlines: NDArray[np.float64]
    rings: NDArray[np.float32]
