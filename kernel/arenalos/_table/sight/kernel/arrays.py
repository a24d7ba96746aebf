"""The arrays that the sight kernel reads. Importing this module does not import Numba.

Everything that can be seen or block sight has a bounding cylinder, a row of (X, Y, RADIUS, BOTTOM,
TOP). Cylinders that are tested eight at a time are stored as [group, field, lane].
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

X, Y, RADIUS, BOTTOM, TOP = range(5)
NORMAL_X, NORMAL_Y, OFFSET = 2, 3, 4
BEHIND, AHEAD = 2, 4
GROUP, MEMBERS, UNDER = range(3)
FIRST, COUNT, TURNS, NEED = range(4)

HEIGHTS = 5
"""Each vertical is sampled at this many heights, evenly from the body's bottom to its top."""
WHOLE = 1 << 8
"""In NEED: its verticals must be seen at every height, not only at the bottom."""
PENDING = 1 << 7
"""In a cell: a later pass must look at this pair. No finished cell has it."""


class Scene(NamedTuple):
    """Convex upright prisms.

    Attributes:
        cylinders: Their bounds. One with BOTTOM above TOP blocks nothing.
        edges: Rows of (X, Y, NORMAL_X, NORMAL_Y, OFFSET): a corner and the edge that leaves it.
        first: Where each prism's edges begin, with the end last.
        owner: What each prism is part of: a piece's index for its solids, that plus the number of
            pieces for its footprint, or plus twice that for its envelope.
        envelopes: How many prisms, at the start, are envelopes. The bodies that reach into one
            must ignore it.
        runs: Rows of a GROUP of prisms, bits for some MEMBERS of it, and the owner that these are
            UNDER: it covers them, so they matter only to the pairs that ignore it. If there is no
            such owner, that is three times the number of pieces.
        corners: The outward corners of footprints, a hair outside them. A row is an (X, Y), and
            the directions of the edges BEHIND it and AHEAD of it.
        first_corner: Where each prism's corners begin, with the end last.
    """

    cylinders: NDArray[np.float32]
    edges: NDArray[np.float32]
    first: NDArray[np.uint32]
    owner: NDArray[np.uint32]
    envelopes: int
    runs: NDArray[np.uint32]
    corners: NDArray[np.float32]
    first_corner: NDArray[np.uint32]


class Bodies(NamedTuple):
    """What looks or is looked at: models, and the ruins that stand for the models in them.

    A body's sample points lie on vertical lines round its edge: its verticals, in rings of eight.
    Bodies come in tiles of eight neighbours.

    Attributes:
        cylinders: The bounds of each body, by tile.
        tiles: The bounds of each whole tile.
        forms: For each body, its FIRST ring and their COUNT; whether it TURNS them to face the
            other body; and the verticals of each ring that NEED to be seen for it to have no
            cover, as bits (none if geometry does not decide its cover).
        rings: Each vertical's offset from the centre of its body, as [ring, X or Y, vertical].
        ignores: [tile, owner]: a bit for each body whose sight that owner never blocks. A last
            column has every bit set.
        no_cover: [tile, owner]: a bit for each body against which that owner gives no cover.
        hidden: [tile]: a bit for each body that is visible only from nearby.
        slots: The row or column of the matrix that each body is written to.
    """

    cylinders: NDArray[np.float32]
    tiles: NDArray[np.float32]
    forms: NDArray[np.uint32]
    rings: NDArray[np.float32]
    ignores: NDArray[np.uint8]
    no_cover: NDArray[np.uint8]
    hidden: NDArray[np.uint8]
    slots: NDArray[np.uint32]
