"""Sets of lines seen from above, for `search.py`.

In a *frame* whose x axis points from one body towards the other, a line is y = offset + slope * x.
So it is a point (offset, slope), and the lines that pass on one side of a corner are a half-plane
of such points. A *bundle* is a convex polygon of them.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._jit.forward import inline, kernel, noinline
from arenalos._table.sight.kernel.arrays import X, Y
from arenalos._table.sight.kernel.convex import (
    Body,
    support,
)
from arenalos._table.sight.kernel.upright import HAIR, USED

# The further columns of `crossed`: the PRISM, and its corners farthest LEFT and RIGHT of the line.
PRISM, LEFT, RIGHT = USED + 1, USED + 2, USED + 3
INTERCEPT, SLOPE = range(2)  # a corner of a bundle
MOST_BUNDLES, _CORNERS = 192, 32  # each split about halves a bundle, so far fewer are ever waiting


class Workspace(NamedTuple):
    """The arrays that the searches write.

    Attributes:
        bundles: [bundle, corner, INTERCEPT or SLOPE]: a stack. The last is a spare.
        sizes: How many corners each has.
        crossed: A row for each prism that one line crosses, as in `upright`.
        prisms: For `pairs.py`, those that are to be searched.
        patches: The stack of `hidden.py`.
        eyes, silhouettes: As in `eyes.py`.
    """

    bundles: NDArray[np.float64]
    sizes: NDArray[np.int64]
    crossed: NDArray[np.float64]
    prisms: NDArray[np.uint32]
    patches: NDArray[np.float64]
    eyes: NDArray[np.float32]
    silhouettes: NDArray[np.float32]


@kernel
def new_workspace(prisms: int) -> Workspace:
    """A workspace for searches among up to so many prisms."""
    return Workspace(
        np.empty((MOST_BUNDLES + 1, _CORNERS, 2)),
        np.empty(MOST_BUNDLES, np.int64),
        np.empty((prisms, RIGHT + 1)),
        np.empty(prisms, np.uint32),
        np.empty((64, 6)),
        np.empty((2, 3, 8), np.float32),
        np.empty((2 * prisms, 4, 8), np.float32),
    )


@inline
def line_of(frame: Any, offset: float, slope: float) -> Any:
    """A line of a frame, on the table. Its stations are the frame's x."""
    x, y, east, north = frame
    return x - north * offset, y + east * offset, east - north * slope, north + east * slope


@inline
def direction_in_frame(frame: Any, east: float, north: float) -> Any:
    """A direction on the table as the frame's x and y."""
    return frame[2] * east + frame[3] * north, frame[2] * north - frame[3] * east


@inline
def in_frame(frame: Any, point: Any) -> Any:
    """A point of the table as the frame's x and y."""
    return direction_in_frame(frame, point[X] - frame[X], point[Y] - frame[Y])


@inline
def add_corner(work: Any, bundle: int, offset: float, slope: float) -> None:
    """Give a bundle one more corner."""
    size = min(work.sizes[bundle], _CORNERS - 1)
    work.bundles[bundle, size, INTERCEPT], work.bundles[bundle, size, SLOPE] = offset, slope
    work.sizes[bundle] = size + 1


@noinline
def split(work: Any, top: int, by_offset: float, by_slope: float, constant: float) -> int:
    """Split the `top` bundle by the sign of a linear function, and give the new top.

    That is the positive part, which may be empty. The negative part, if any, lies under it.
    """
    bundles, size, least, most = work.bundles, work.sizes[top], np.inf, -np.inf
    for corner in range(size):
        offset, slope = bundles[top, corner, INTERCEPT], bundles[top, corner, SLOPE]
        bundles[MOST_BUNDLES, corner, INTERCEPT], bundles[MOST_BUNDLES, corner, SLOPE] = (
            offset,
            slope,
        )
        value = by_offset * offset + by_slope * slope + constant
        least, most = min(least, value), max(most, value)
    if least > -HAIR or top + 1 == MOST_BUNDLES:
        return top
    work.sizes[top + 1] = 0
    if most > HAIR:
        work.sizes[top] = 0
        last = bundles[MOST_BUNDLES, size - 1, INTERCEPT], bundles[MOST_BUNDLES, size - 1, SLOPE]
        before = by_offset * last[INTERCEPT] + by_slope * last[SLOPE] + constant
        for corner in range(size):
            offset, slope = (
                bundles[MOST_BUNDLES, corner, INTERCEPT],
                bundles[MOST_BUNDLES, corner, SLOPE],
            )
            value = by_offset * offset + by_slope * slope + constant
            if (value > 0) != (before > 0):
                share = value / (value - before)
                cut = offset + share * (last[0] - offset), slope + share * (last[1] - slope)
                add_corner(work, top, cut[INTERCEPT], cut[SLOPE])
                add_corner(work, top + 1, cut[INTERCEPT], cut[SLOPE])
            add_corner(work, top + int(value > 0), offset, slope)
            last, before = (offset, slope), value
    return top + 1


@inline
def spread(work: Any, bundle: int, by_offset: float, by_slope: float) -> Any:
    """The least and the greatest value that a linear function takes in a bundle."""
    least, most = np.inf, -np.inf
    for corner in range(work.sizes[bundle]):
        value = by_offset * work.bundles[bundle, corner, INTERCEPT]
        value += by_slope * work.bundles[bundle, corner, SLOPE]
        least, most = min(least, value), max(most, value)
    return least, most


@inline
def limit(corners: Any, body: Body, frame: Any, slope: float, side: float) -> Any:
    """`side` times the offset of the line with a slope that touches a body on its left or right."""
    _, _, east, north = line_of(frame, 0.0, slope)
    east, north = -north * side, east * side
    return support(corners, body, east, north) - east * frame[X] - north * frame[Y]


@noinline
def confine(work: Any, bundle: int, corners: Any, body: Body, frame: Any) -> None:
    """Drop lines that miss a body from the top bundle. The fewer its slopes, the fewer are left.

    `limit` is convex in the slope, so its chord between the bundle's extreme slopes bounds it.
    """
    least, most = spread(work, bundle, 0.0, 1.0)
    for turn in range(2 if most > least else 0):
        side = 2.0 * turn - 1
        first = limit(corners, body, frame, least, side)
        rate = (limit(corners, body, frame, most, side) - first) / (most - least)
        if split(work, bundle, side, -rate, rate * least - first) == bundle:
            work.sizes[bundle] = 0
