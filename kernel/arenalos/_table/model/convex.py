"""Cutting polygons into convex parts: their triangles, merged by Hertel and Mehlhorn's method."""

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._core.positions import Indices
from arenalos._table.model.shapes import SLIVER, Shapes


def convex_parts(polygons: Shapes) -> tuple[Shapes, Indices]:
    """Convex polygons that together make each of `polygons`, in order, and whose each one is."""
    hulls = shapely.convex_hull(polygons)
    is_convex = shapely.area(hulls) - shapely.area(polygons) < SLIVER
    parts, owners = hulls[is_convex], np.flatnonzero(is_convex)
    if not is_convex.all():
        cut, whose = _merged(shapely.constrained_delaunay_triangles(polygons[~is_convex]))
        parts, owners = np.r_[parts, cut], np.r_[owners, np.flatnonzero(~is_convex)[whose]]
    order = owners.argsort(kind="stable")
    order = order[shapely.area(parts[order]) > SLIVER]
    return parts[order], owners[order]


def _merged(triangles: Shapes) -> tuple[Shapes, Indices]:
    """The triangles of some polygons joined into convex parts, and the polygon of each part.

    Each diagonal is dropped, the longest first, if the corners at both its ends stay convex. An
    *edge* here is one side of one triangle, anticlockwise, so a diagonal is two of them.
    """
    points, polygon = shapely.get_coordinates(shapely.orient_polygons(triangles), return_index=True)
    rings = (points @ [1, 1j]).reshape(-1, 4)
    starts, ends, polygon = rings[:, :3].ravel(), rings[:, 1:].ravel(), polygon[::4]
    edges = np.arange(len(starts)).reshape(-1, 3)
    after, before = edges[:, [1, 2, 0]].ravel().tolist(), edges[:, [2, 0, 1]].ravel().tolist()
    ways, dropped = (ends - starts).tolist(), set()
    for one, other in _diagonals(starts, ends, polygon.repeat(3)).tolist():
        into, out, back, on = before[one], after[other], before[other], after[one]
        turns = ways[into].conjugate() * ways[out], ways[back].conjugate() * ways[on]
        if min(turns[0].imag, turns[1].imag) >= -1e-12:
            after[into], before[out], after[back], before[on] = out, into, on, back
            dropped |= {one, other}
    rims: list[int] = []  # the edges round each part in turn
    firsts = []
    for first in range(len(starts)):
        if (edge := first) not in dropped:
            firsts.append(len(rims))
        while edge not in dropped:
            dropped.add(edge)
            rims.append(edge)
            edge = after[edge]
    part = np.arange(len(firsts)).repeat(np.diff(firsts, append=len(rims)))
    lines = shapely.linestrings(starts[rims].real, starts[rims].imag, indices=part)
    return shapely.convex_hull(lines), polygon[np.array(rims)[firsts] // 3]


def _diagonals(
    starts: NDArray[np.complex128], ends: NDArray[np.complex128], polygon: Indices
) -> Indices:
    """Rows of two edges of one polygon that join the same corners, the longest first."""
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    order = np.lexsort((low, high, polygon, -abs(high - low)))
    pairs = np.column_stack([order[:-1], order[1:]])
    one, other = pairs.T
    is_twin = (starts[one] == ends[other]) & (ends[one] == starts[other])
    return pairs[is_twin & (polygon[one] == polygon[other])]
