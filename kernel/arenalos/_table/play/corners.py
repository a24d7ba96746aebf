"""The points at which a shortest walk can turn.

At each height a model has a free area to stand in. It changes height wherever two such areas
overlap or abut, at a cost that does not depend on the spot. So a walk is straight, except at an
inward corner of one area and at the ends of the places where two areas meet.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._table.model.places import SKIN, Spots
from arenalos._table.model.shapes import polygons

ABUTTING = 6 * SKIN  # free areas keep a little way from the edge between them


def turning_points(free: Mapping[float, Any], rounded: Any) -> Spots:
    """The turning points, given the `free` area at each height.

    The vertices of the shapes in `rounded` only trace arcs, so they do not count as corners.
    """
    arcs = shapely.get_coordinates(rounded) @ (1, 1j)
    found, ends = [np.empty((0, 3))], {}
    for z, area in free.items():
        inward, outward = _corners(area)
        found.append(_at(inward, z))
        ends[z] = shapely.points(outward[~np.isin(outward @ (1, 1j), arcs)])
    edges = {z: shapely.MultiPolygon(polygons(area)).boundary for z, area in free.items()}
    heights, areas = list(free), np.array(list(free.values()), object)
    pairs = shapely.STRtree(areas).query(areas, predicate="dwithin", distance=ABUTTING)
    for z, other in ((heights[a], heights[b]) for a, b in pairs.T if a != b):
        # A step straight across, so that no leg has to graze whatever ends the shared edge.
        steps = shapely.shortest_line(ends[z], free[other])
        lengths = shapely.length(steps)
        xy = shapely.get_coordinates(steps[(lengths > 0) & (lengths < ABUTTING)])
        found += [_at(xy[::2], z), _at(xy[1::2], other)]
        if z < other:
            xy = shapely.get_coordinates(edges[z] & edges[other])
            found += [_at(xy, z), _at(xy, other)]
    spots = np.concatenate(found)
    return spots[np.unique(spots.round(6), axis=0, return_index=True)[1]]


def _at(xy: NDArray[np.float64], z: float) -> Spots:
    spots = np.full((len(xy), 3), z, np.float64)
    spots[:, :2] = xy
    return spots


def _corners(area: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The inward corners of an area, and its outward ones."""
    inward, outward = [np.empty((0, 2))], [np.empty((0, 2))]
    # Parts that share a corner leave points a rounding error apart, which would hide its turn.
    parts = shapely.orient_polygons(np.array(polygons(area.simplify(1e-5)), object))
    for ring in shapely.get_rings(parts):
        xy = shapely.get_coordinates(ring)
        out = np.diff(xy, axis=0)
        into = np.roll(out, 1, axis=0)
        left = into[:, 0] * out[:, 1] > into[:, 1] * out[:, 0]
        inward.append(xy[:-1][~left])
        outward.append(xy[:-1][left])
    return np.concatenate(inward), np.concatenate(outward)
