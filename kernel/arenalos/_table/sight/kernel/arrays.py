"""The arrays that the tracer reads: the prisms that block, and the bodies that look.

Everything that can be seen or block sight has a bounding cylinder: (X, Y, RADIUS, BOTTOM, TOP).
Cylinders are tested eight at a time, one to each lane of a vector, so they are stored as
[group, field, lane]. Cylinder n is in lane n & 7 of group n >> 3:

                 lane 0  1  2  3  4  5  6  7
    group 0   X       x0 x1 x2 x3 x4 x5 x6 x7
              Y       y0 y1 y2 y3 y4 y5 y6 y7
              ...
    group 1   X       x8 x9 ...

A *tile* is a group of eight bodies that stand near each other. A byte with one bit for each lane
says something of all eight at once.

A *vertical* is an upright line on the edge of a body, and a *ring* is eight of them. Rays run
between the points at HEIGHTS heights on the verticals of two bodies.

An *owner* is what a prism is part of, and so what a body may be allowed to ignore. With n pieces:

    0 to n - 1     each piece's solids
    n to 2n - 1    each piece's footprint
    2n to 3n - 1   each piece's envelope: the convex hull of its footprint
    3n             nobody: every body ignores it
    after that     each model, where models block
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

X, Y, RADIUS, BOTTOM, TOP = range(5)  # the fields of a cylinder
NORMAL_X, NORMAL_Y, OFFSET = 2, 3, 4  # the columns of `Scene.edges`, after X and Y
BEHIND, AHEAD = 2, 4  # where the two directions begin in a row of `Scene.corners`
GROUP, MEMBERS, UNDER = range(3)  # the columns of `Scene.runs`
FIRST, COUNT, TURNS, NEED, FIRST_EVEN = range(5)  # the columns of `Bodies.forms`

HEIGHTS = 5
"""Each vertical is sampled at this many heights, evenly from the body's bottom to its top."""
EVEN_RINGS = 4
"""A model has this many rings of evenly spaced verticals, to find the share that is hidden."""
WHOLE_RING = 0xFF
"""In a body's NEED: all eight verticals of each ring must be seen."""
EVERY_HEIGHT = 1 << 8
"""In a body's NEED: its verticals must be seen at every height, not only at the bottom."""
NOWHERE = (0.0, 0.0, 0.0, 1e9, -1e9)
"""A cylinder that no line meets, as its bottom is above its top."""


class Scene(NamedTuple):
    """The convex upright prisms that may block a line.

    Attributes:
        cylinders: The bounds of each prism.
        edges: Rows of (X, Y, NORMAL_X, NORMAL_Y, OFFSET): a corner, the outward normal of the edge
            that leaves it, and that normal's product with any point on the edge.
        first: Where each prism's edges begin, with the end last.
        owner: The owner of each prism.
        envelopes: How many prisms, at the start, are envelopes. A body that reaches into an
            envelope must ignore it.
        runs: The prisms in runs that can be skipped together. A row is a GROUP of prisms, bits for
            some MEMBERS of it, and the owner that these lie UNDER. A wall under a footprint that
            blocks can hide nothing more, so a run matters only to the pairs that ignore that owner.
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
    """One end of some shots: models, and the ruins that stand for the models in them.

    Attributes:
        cylinders: The bounds of each body, by tile.
        tiles: The bounds of each whole tile.
        forms: A row for each body: its FIRST ring and the COUNT of its rings; whether it TURNS them
            to face the other body, as a round base does; bits for the verticals of each ring that
            NEED to be seen for it to have no cover, or 0 if geometry does not decide its cover; and
            its FIRST_EVEN ring.
        rings: Each vertical's offset from the centre of its body, as [ring, X or Y, vertical].
        ignores: [tile, owner]: a bit for each body whose sight that owner never blocks.
        no_cover: [tile, owner]: a bit for each body against whose shots that owner gives no cover.
        hidden: [tile]: a bit for each body that is visible only from nearby.
        mutual: [tile]: a bit for each body that ignores the same owners at either end of a shot.
        slots: The row or column of the cells that each body is written to.
    """

    cylinders: NDArray[np.float32]
    tiles: NDArray[np.float32]
    forms: NDArray[np.uint32]
    rings: NDArray[np.float32]
    ignores: NDArray[np.uint8]
    no_cover: NDArray[np.uint8]
    hidden: NDArray[np.uint8]
    mutual: NDArray[np.uint8]
    slots: NDArray[np.uint32]
