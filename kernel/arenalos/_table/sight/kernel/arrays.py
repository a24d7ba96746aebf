"""The arrays that the tracer reads: the prisms that block, and the bodies that look.

Everything that can be seen or block sight has a bounding cylinder: (X, Y, RADIUS, BOTTOM, TOP).
Cylinders are tested 32 at a time, one to each lane of a vector, so they are stored as
[group, field, lane]. Cylinder n is in lane n % 32 of group n // 32:

                 lane 0   1   2  ... 31
    group 0   X       x0  x1  x2 ... x31
              Y       y0  y1  y2 ... y31
              ...
    group 1   X       x32 x33 ...

A *tile* is a group of bodies that stand near each other. A word with one bit for each lane says
something of them all at once.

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

from arenalos._jit.forward import inline

_LANE_BITS = 5
WIDTH = 1 << _LANE_BITS  # the lanes of a group
X, Y, RADIUS, BOTTOM, TOP = range(5)  # the fields of a cylinder
NORMAL_X, NORMAL_Y, OFFSET = 2, 3, 4  # the columns of `Scene.edges`, after X and Y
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
"""A part: its half axes u and v, anticlockwise, and a POLYGON's stretch of `Plans.corners`."""
NOWHERE = (0.0, 0.0, 0.0, 1e9, -1e9)
"""A cylinder that no line meets, as its bottom is above its top."""


@inline
def lane_for(index: Any) -> Any:
    """The group and the lane of one prism or body."""
    return index >> _LANE_BITS, index & (WIDTH - 1)


@inline
def groups_for(count: int) -> int:
    """How many groups so many prisms or bodies fill."""
    return (count + WIDTH - 1) // WIDTH


@inline
def has_bit(words: Any, index: Any) -> Any:
    """The bit of one body, in an array with a word for each tile."""
    tile, lane = lane_for(index)
    return words[tile] >> lane & 1


class Scene(NamedTuple):
    """The convex upright prisms that may block a line.

    Attributes:
        cylinders: The bounds of each prism.
        axes: [group, field, lane]: a box round each prism, as the x and y of its two half axes. Its
            centre is the cylinder's.
        edges: Rows of (X, Y, NORMAL_X, NORMAL_Y, OFFSET): a corner, the outward normal of the edge
            that leaves it, and that normal's product with any point on the edge.
        first: Where each prism's edges begin, with the end last.
        owner: The owner of each prism.
        under: The owner that each prism lies under. A wall under a footprint that blocks can hide
            nothing more, so a prism matters only to the pairs that ignore that owner.
    """

    cylinders: NDArray[np.float32]
    axes: NDArray[np.float32]
    edges: NDArray[np.float32]
    first: NDArray[np.uint32]
    owner: NDArray[np.uint32]
    under: NDArray[np.uint32]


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
        axes: [tile, field, lane]: the x and y of the two half axes of each body. A POLYGON has
            those of a box round it.
        tiles: [tile, field]: the bounds of each whole tile.
        forms: A row for each body: its FIRST part, the COUNT of its parts, and its NEED, which is
            0 if geometry does not decide its cover.
        ignores: [tile, owner]: a bit for each body whose sight that owner never blocks.
        no_cover: [tile, owner]: a bit for each body against whose shots that owner gives no cover.
        hidden: [tile]: a bit for each body that is visible only from nearby.
        mutual: [tile]: a bit for each body that ignores the same owners at either end of a shot.
        shaped, boxes, polygons: [tile]: a bit for each body that is not round, that is not an
            ELLIPSE, and that is not a BOX either.
        in_open, on_deck: [tile]: a bit for each body whose NEED has BASE, and ON_DECK.
        slots: The row or column of the cells that each body is written to.
    """

    cylinders: NDArray[np.float32]
    axes: NDArray[np.float32]
    tiles: NDArray[np.float32]
    forms: NDArray[np.uint32]
    plans: Plans
    ignores: NDArray[np.uint32]
    no_cover: NDArray[np.uint32]
    hidden: NDArray[np.uint32]
    mutual: NDArray[np.uint32]
    shaped: NDArray[np.uint32]
    boxes: NDArray[np.uint32]
    polygons: NDArray[np.uint32]
    in_open: NDArray[np.uint32]
    on_deck: NDArray[np.uint32]
    slots: NDArray[np.uint32]
