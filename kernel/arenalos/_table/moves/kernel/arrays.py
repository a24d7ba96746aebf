"""What the kernel for walking round models reads."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._table.model.tolerances import SKIN

ABUTTING = 6 * SKIN
"""Two free areas this close meet. Each keeps a little way from the edge between them."""
TO_X, TO_Y, OUTWARD = 2, 3, 4  # the columns of `FreeSpace.sides`, after X and Y
INNER, OUTER, STOP = range(3)  # the columns of `Bases.spans`


class FreeSpace(NamedTuple):
    """Where the centre of a walker's base can be at each height, with no other model about.

    Attributes:
        sides: The edges of the free areas, as rows of (X, Y, TO_X, TO_Y) and whether the first
            point is an OUTWARD corner.
        first_side: [way, height]: where each area's sides begin, with the end last. The first way
            is through the forests, and the second round them.
        solids: The (x, y) of the widened solids. Each ends with its first corner again.
        first_corner: Where each solid's corners begin, with the end last.
        bounds: Each solid's west, south, east and north.
        limits: The west, south, east and north of the ground.
        headroom: The height that the walker needs.
    """

    heights: NDArray[np.float64]
    sides: NDArray[np.float64]
    first_side: NDArray[np.int64]
    solids: NDArray[np.float64]
    first_corner: NDArray[np.int64]
    bounds: NDArray[np.float64]
    limits: NDArray[np.float64]
    headroom: float


class Bases(NamedTuple):
    """Some kinds of model, each at the origin and widened by a walker's radius.

    Attributes:
        edges: As in a `Scene`. Each outline ends with its first edge again.
        spans: For each kind, where its INNER outline begins, which blocks; where its OUTER one
            does, on which walks turn; and where that STOPs.
    """

    edges: NDArray[np.float64]
    spans: NDArray[np.int64]
    heights: NDArray[np.float64]
