"""The points at which a shortest walk can turn.

At each height a model has a free area to stand in. It changes height wherever two such areas
overlap or abut, at a cost that does not depend on the spot. So a walk is straight, except at an
inward corner of one area and at the ends of the places where two areas meet.
"""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._table.model.places import Spots
from arenalos._table.model.shapes import polygons
from arenalos._table.model.tolerances import SKIN
from arenalos._table.moves.kernel.arrays import ABUTTING

_ALONG_AN_EDGE = 0.25  # the inches between the points of `along_edges`


def turning_points(free: Mapping[float, Any], rounded: Any) -> Spots:
    """The turning points, given the `free` area at each height.

    The vertices of the shapes in `rounded` only trace arcs, so they do not count as corners.
    """
    arcs = shapely.get_coordinates(rounded) @ (1, 1j)  # as complex numbers, for `isin`
    found, ends = [np.empty((0, 3))], {}
    for z, area in free.items():
        inward, outward = _corners(area)
        found.append(_at(inward, z))
        ends[z] = shapely.points(outward[~np.isin(outward @ (1, 1j), arcs)])
    edges = {z: shapely.MultiPolygon(polygons(area)).boundary for z, area in free.items()}
    sides = {z: shapely.STRtree(segments(edge)) for z, edge in edges.items()}
    heights, areas = list(free), np.array(list(free.values()), object)
    pairs = shapely.STRtree(areas).query(areas, predicate="dwithin", distance=ABUTTING)
    for z, other in ((heights[a], heights[b]) for a, b in pairs.T if a != b):
        # A step straight across, so that no leg has to graze whatever ends the shared edge.
        off = ends[z][
            ~shapely.intersects_xy(copy.copy(free[other]), shapely.get_coordinates(ends[z]))
        ]
        end, side = sides[other].query_nearest(off, ABUTTING, all_matches=False)
        xy = shapely.get_coordinates(shapely.shortest_line(off[end], sides[other].geometries[side]))
        found += [_at(xy[::2], z), _at(xy[1::2], other)]
        if z < other:
            xy = shapely.get_coordinates(edges[z] & edges[other])
            found += [_at(xy, z), _at(xy, other)]
    spots = np.concatenate(found)
    return spots[np.unique(spots.round(6), axis=0, return_index=True)[1]]


def along_edges(free: Mapping[float, Any], tops: Any, heights: NDArray[np.float64]) -> Spots:
    """Points along the edges of some tops, wherever there is room.

    A walk from under a top onto it doubles back at its edge, and may do so anywhere along it.
    """
    found = [np.empty((0, 3))]
    for z in np.unique(heights).tolist():
        edge = shapely.union_all(tops[heights == z]).boundary
        xy = shapely.get_coordinates(shapely.segmentize(edge, _ALONG_AN_EDGE))
        found.append(_at(xy[shapely.intersects_xy(free[z].buffer(SKIN / 10), xy)], z))
    return np.concatenate(found)


def sides_of(area: Any, rounded: Any) -> NDArray[np.float64]:
    """The edges of a free area, as `FreeSpace.sides`. `rounded` is as for `turning_points`."""
    ends = shapely.get_coordinates(segments(shapely.MultiPolygon(polygons(area)).boundary))
    corners = np.setdiff1d(_corners(area)[1] @ (1, 1j), shapely.get_coordinates(rounded) @ (1, 1j))
    return np.column_stack([ends.reshape(-1, 4), np.isin(ends[::2] @ (1, 1j), corners)])


def segments(lines: Any) -> Any:
    """Each straight stretch of some lines."""
    xy, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    return shapely.linestrings(np.stack([xy[:-1], xy[1:]], axis=1)[line[:-1] == line[1:]])


def _at(xy: NDArray[np.float64], z: float) -> Spots:
    """Points on the plan as spots at height `z`."""
    spots = np.full((len(xy), 3), z, np.float64)
    spots[:, :2] = xy
    return spots


def _corners(area: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The inward corners of an area, and its outward ones."""
    # Parts that share a corner leave points a rounding error apart, which would hide its turn.
    parts = shapely.simplify(np.array(polygons(area), object), 1e-5, preserve_topology=False)
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(parts)))
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    real = ring[:-1] == ring[1:]
    xy, out, ring = xy[:-1][real], np.diff(xy, axis=0)[real], ring[:-1][real]
    into = np.roll(out, 1, axis=0)
    into[np.diff(ring, prepend=-1) > 0] = out[np.diff(ring, append=len(rings)) > 0]
    left = into[:, 0] * out[:, 1] > into[:, 1] * out[:, 0]
    return xy[~left], xy[left]
