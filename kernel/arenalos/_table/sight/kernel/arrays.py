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

A body is an upright prism too. From above it is one convex *part*, or several if it is a ruin with
bays. A part is an ELLIPSE or a BOX, given by two half axes, or a POLYGON.

An *owner* is what a prism is part of, and so what a body may be allowed to ignore. With n pieces:

    0 to n - 1     each piece's solids
    n to 2n - 1    each piece's footprint
    2n to 3n - 1   each piece's envelope: the convex hull of its footprint
    3n             nobody: every body ignores it
    after that     each group of models, where models block
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

X, Y, RADIUS, BOTTOM, TOP = range(5)  # the fields of a cylinder
NORMAL_X, NORMAL_Y, OFFSET = 2, 3, 4  # the columns of `Scene.edges`, after X and Y
INNER = 4  # the last field of `Scene.axes`
GROUP, MEMBERS, UNDER = range(3)  # the columns of `Scene.runs`
FIRST, COUNT, NEED = range(3)  # the columns of `Bodies.forms`
ELLIPSE, BOX, POLYGON = range(3)  # the kinds of part

# The bits of a body's NEED, which say what must be seen for it to have no cover.
BASE = 1  # the outline of its base
EVERY_HEIGHT = 2  # that outline at every height
NEAR_HALF = 4  # but only the half that is nearer the other body
FACING = 8  # but only what faces some part of the other body
ON_DECK = 16  # but nothing, unless the other body is on a walkway too: its own gives it cover

PART = np.dtype(
    [(name, "f8") for name in ("ux", "uy", "vx", "vy")]
    + [(name, "i8") for name in ("kind", "first", "stop")]
)
"""A part: its half axes u and v, anticlockwise, or a POLYGON's stretch of `Plans.corners`."""
NOWHERE = (0.0, 0.0, 0.0, 1e9, -1e9)
"""A cylinder that no line meets, as its bottom is above its top."""


class Scene(NamedTuple):
    """The convex upright prisms that may block a line.

    Attributes:
        cylinders: The bounds of each prism.
        axes: [group, field, lane]: a box round each prism, as the x and y of its two half axes. Its
            centre is the cylinder's. Then, only for a round base, the INNER radius of its prism.
        edges: Rows of (X, Y, NORMAL_X, NORMAL_Y, OFFSET): a corner, the outward normal of the edge
            that leaves it, and that normal's product with any point on the edge.
        first: Where each prism's edges begin, with the end last.
        owner: The owner of each prism.
        envelopes: How many prisms, at the start, are envelopes. A body that reaches into an
            envelope must ignore it.
        runs: The prisms in runs that can be skipped together. A row is a GROUP of prisms, bits for
            some MEMBERS of it, and the owner that these lie UNDER. A wall under a footprint that
            blocks can hide nothing more, so a run matters only to the pairs that ignore that owner.
    """

    cylinders: NDArray[np.float32]
    axes: NDArray[np.float32]
    edges: NDArray[np.float32]
    first: NDArray[np.uint32]
    owner: NDArray[np.uint32]
    envelopes: int
    runs: NDArray[np.uint32]


class Plans(NamedTuple):
    """The shapes of bodies from above.

    Attributes:
        parts: The PART records of the ruins, and then of the models.
        corners: Those of the ruins' polygons, as offsets. Each ends with its first corner again.
    """

    parts: NDArray[Any]
    corners: NDArray[np.float64]


class Bodies(NamedTuple):
    """One end of some shots: models, and the ruins that stand for the models in them.

    Attributes:
        cylinders: The bounds of each body, by tile.
        tiles: The bounds of each whole tile.
        forms: A row for each body: its FIRST part, the COUNT of its parts, and its NEED, which is
            0 if geometry does not decide its cover.
        ignores: [tile, owner]: a bit for each body whose sight that owner never blocks.
        no_cover: [tile, owner]: a bit for each body against whose shots that owner gives no cover.
        hidden: [tile]: a bit for each body that is visible only from nearby.
        mutual: [tile]: a bit for each body that ignores the same owners at either end of a shot.
        round: [tile]: a bit for each body that is a cylinder.
        slots: The row or column of the cells that each body is written to.
    """

    cylinders: NDArray[np.float32]
    tiles: NDArray[np.float32]
    forms: NDArray[np.uint32]
    plans: Plans
    ignores: NDArray[np.uint8]
    no_cover: NDArray[np.uint8]
    hidden: NDArray[np.uint8]
    mutual: NDArray[np.uint8]
    round: NDArray[np.uint8]
    slots: NDArray[np.uint32]
