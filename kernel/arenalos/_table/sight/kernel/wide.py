"""Geometry on many points, directions or lines at once, one to each lane of a vector.

`splat`, `load` and `store` here are for a whole group. The rest take vectors of any width.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline
from arenalos._jit.vectors import (
    if_above,
    larger,
    mul_add,
    of_width,
    part_loader,
    size_of,
    smaller,
    sqrt,
    with_rows,
)
from arenalos._table.sight.kernel.arrays import (
    BOTTOM,
    BOX,
    NORMAL_X,
    NORMAL_Y,
    OFFSET,
    POLYGON,
    RADIUS,
    TOP,
    WIDTH,
    X,
    Y,
    lane_for,
)
from arenalos._table.sight.kernel.convex import Body, support

splat, load, store = of_width(WIDTH)
load_part = part_loader(WIDTH)
NONE, ONE, ALL_LANES = np.uint64(0), np.uint64(1), np.uint64((1 << WIDTH) - 1)
"""Sets of lanes, with a bit for each."""
FAR = np.float32(1e9)


@inline
def all_if(condition: Any) -> Any:
    """Every lane, or none."""
    return ALL_LANES if condition else NONE


@inline
def first_lanes(count: int) -> Any:
    """The first `count` lanes of a group, or as many of those as there are."""
    return np.uint64((1 << min(max(count, 0), WIDTH)) - 1)


@inline
def dot(x: Any, y: Any, east: Any, north: Any, plus: Any) -> Any:
    """The product of (x, y) and (east, north), plus a term. It is fused, so allow a margin."""
    return mul_add(x, east, mul_add(y, north, plus))


@inline
def cylinder_at(cylinders: Any, index: Any) -> Any:
    """One cylinder of an array that is stored as [group, field, lane]."""
    cylinders, (group, lane) = with_rows(cylinders, (5, WIDTH)), lane_for(index)
    return (
        cylinders[group, X, lane],
        cylinders[group, Y, lane],
        cylinders[group, RADIUS, lane],
        cylinders[group, BOTTOM, lane],
        cylinders[group, TOP, lane],
    )


@inline
def load_cylinders(cylinders: Any, index: Any) -> Any:
    """A group of cylinders, as one vector for each field."""
    cylinders = with_rows(cylinders, (5, WIDTH))
    return (
        load(cylinders, index, X),
        load(cylinders, index, Y),
        load(cylinders, index, RADIUS),
        load(cylinders, index, BOTTOM),
        load(cylinders, index, TOP),
    )


@inline
def load_axes(axes: Any, index: Any) -> Any:
    """The x and y of two half axes, for a group."""
    axes = with_rows(axes, (4, WIDTH))
    return load(axes, index, 0), load(axes, index, 1), load(axes, index, 2), load(axes, index, 3)


@helper
def rim_of(corners: Any, body: Body, east: Any, north: Any) -> Any:
    """The points of a body that are farthest in some directions, as offsets from its centre."""
    if body.kind == POLYGON:
        x = y = east * 0
        most = x - np.inf
        for corner in range(body.first, body.stop):
            far = east * corners[corner, X] + north * corners[corner, Y]
            x, y = (
                if_above(far, most, corners[corner, X], x),
                if_above(far, most, corners[corner, Y], y),
            )
            most = larger(far, most)
        return x, y
    along, across = east * body.ux + north * body.uy, east * body.vx + north * body.vy
    if body.kind == BOX:
        along, across = if_above(along, 0, 1, -1), if_above(across, 0, 1, -1)
    else:
        scale = 1 / sqrt(along * along + across * across)
        along, across = along * scale, across * scale
    return along * body.ux + across * body.vx, along * body.uy + across * body.vy


@inline
def reach_of(corners: Any, body: Body, east: Any, north: Any) -> Any:
    """The products of some directions with their `rim_of` a body."""
    if body.kind == POLYGON:
        x, y = rim_of(corners, body, east, north)
        return x * east + y * north
    along, across = east * body.ux + north * body.uy, east * body.vx + north * body.vy
    if body.kind == BOX:
        return size_of(along) + size_of(across)
    return sqrt(along * along + across * across)


@inline
def side_from(scene: Any, edge: Any, body: Body) -> Any:
    """`side_of` in float32, with the offset measured from a body's centre."""
    edges = with_rows(scene.edges, (OFFSET + 1,))
    east, north = edges[edge, NORMAL_X], edges[edge, NORMAL_Y]
    return east, north, edges[edge, OFFSET] - east * np.float32(body.x) - north * np.float32(body.y)


@helper
def stretch_of(corners: Any, body: Body, east: Any, north: Any) -> Any:
    """The least and the greatest product of one direction with a body's offsets, in float32."""
    if body.kind == POLYGON:
        middle = east * body.x + north * body.y
        low, high = -support(corners, body, -east, -north), support(corners, body, east, north)
        return np.float32(low - middle), np.float32(high - middle)
    along = east * np.float32(body.ux) + north * np.float32(body.uy)
    across = east * np.float32(body.vx) + north * np.float32(body.vy)
    most = (
        abs(along) + abs(across) if body.kind == BOX else np.sqrt(along * along + across * across)
    )
    return -most, most


@inline
def clipped(shares: Any, start: Any, end: Any) -> Any:
    """Those `shares` of the way along some lines at which a linear function is not positive."""
    (least, most), zero = shares, start / (start - end)
    # The shares come in last, so that in a loop each turn waits for only one instruction.
    first, last = if_above(start, 0, if_above(0, end, zero, 2), -FAR), if_above(end, 0, zero, FAR)
    return larger(first, least), smaller(last, most)
