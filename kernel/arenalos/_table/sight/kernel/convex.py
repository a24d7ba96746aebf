"""Convex bodies and prisms, and where a line meets them, seen from above.

A *line* here is a point and a direction, as (x, y, east, north). A *station* is a place along it,
in lengths of that direction.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arenalos._jit.forward import helper, inline
from arenalos._table.sight.kernel.arrays import (
    BOTTOM,
    BOX,
    ELLIPSE,
    FIRST,
    NORMAL_X,
    NORMAL_Y,
    OFFSET,
    POLYGON,
    RADIUS,
    TOP,
    X,
    Y,
    lane_for,
)

PLAINLY = np.float32(0.003)
"""More than the searches can overlook: of room for a line, or of a part that is hidden."""


class Body(NamedTuple):
    """A PART where it stands: at (x, y), between two heights."""

    kind: int
    x: float
    y: float
    ux: float
    uy: float
    vx: float
    vy: float
    first: int
    stop: int
    bottom: float
    top: float


@inline
def body_at(bodies: Any, body: Any, part: Any) -> Body:
    """One of the `bodies`, or a convex piece of it, in the shape of a `part` of its plans."""
    own, (group, lane), cylinders = bodies.plans.parts[part], lane_for(body), bodies.cylinders
    x, y = np.float64(cylinders[group, X, lane]), np.float64(cylinders[group, Y, lane])
    low, top = np.float64(cylinders[group, BOTTOM, lane]), np.float64(cylinders[group, TOP, lane])
    u, v = (own["ux"], own["uy"]), (own["vx"], own["vy"])
    return Body(own["kind"], x, y, u[X], u[Y], v[X], v[Y], own["first"], own["stop"], low, top)


@inline
def whole_body(bodies: Any, body: Any) -> Body:
    """One of the `bodies` in the shape of its first part, which holds any others."""
    return body_at(bodies, body, np.int64(bodies.forms[body, FIRST]))


@inline
def heights_of(scene: Any, prism: Any) -> Any:
    """The bottom and the top of a prism."""
    cylinders, (group, lane) = scene.cylinders, lane_for(prism)
    return np.float64(cylinders[group, BOTTOM, lane]), np.float64(cylinders[group, TOP, lane])


@inline
def circle_of(scene: Any, prism: Any) -> Any:
    """The x, y and radius of a circle round a prism."""
    cylinders, (group, lane) = scene.cylinders, lane_for(prism)
    x, y = np.float64(cylinders[group, X, lane]), np.float64(cylinders[group, Y, lane])
    return x, y, np.float64(cylinders[group, RADIUS, lane])


@inline
def corner_of(scene: Any, edge: Any) -> Any:
    """The (x, y) at which an edge of a prism begins."""
    return np.float64(scene.edges[edge, X]), np.float64(scene.edges[edge, Y])


@inline
def side_of(scene: Any, edge: Any) -> Any:
    """An edge's outward normal, as x and y, and the normal's product with any point on it."""
    x, y = np.float64(scene.edges[edge, NORMAL_X]), np.float64(scene.edges[edge, NORMAL_Y])
    return x, y, np.float64(scene.edges[edge, OFFSET])


@inline
def on_body(body: Body, along: float, across: float) -> Any:
    """The point that is `along` times a body's first axis, and `across` times its second."""
    return body.x + along * body.ux + across * body.vx, body.y + along * body.uy + across * body.vy


@inline
def in_axes(body: Body, east: float, north: float) -> Any:
    """A direction as multiples of a body's two axes."""
    scale = 1 / (body.ux * body.vy - body.uy * body.vx)
    return (east * body.vy - north * body.vx) * scale, (north * body.ux - east * body.uy) * scale


@inline
def outward(body: Body, along: float, across: float) -> Any:
    """The normal on the table that a normal in a body's axes stands for, at some length."""
    return along * body.vy - across * body.uy, across * body.ux - along * body.vx


@helper
def support(corners: Any, body: Body, east: float, north: float) -> float:
    """The greatest product of a direction with any point of a body."""
    along, across = east * body.ux + north * body.uy, east * body.vx + north * body.vy
    most = np.sqrt(along**2 + across**2) if body.kind == ELLIPSE else abs(along) + abs(across)
    if body.kind == POLYGON:
        most = -np.inf
        for corner in range(body.first, body.stop):
            most = max(most, east * corners[corner, X] + north * corners[corner, Y])
    return float(east * body.x + north * body.y + most)


@inline
def corner_at(corners: Any, body: Body, index: int) -> Any:
    """A corner of a box or a polygon, anticlockwise. The one after the last is the first."""
    if body.kind == BOX:
        return on_body(body, 1.0 - ((index + 1) & 2), 1.0 - (index & 2))
    return body.x + corners[body.first + index, X], body.y + corners[body.first + index, Y]


@helper
def farthest(corners: Any, body: Body, east: float, north: float) -> Any:
    """The point of a body that is farthest in a direction."""
    if body.kind == ELLIPSE:
        along, across = east * body.ux + north * body.uy, east * body.vx + north * body.vy
        length = np.sqrt(along * along + across * across)
        return on_body(body, along / length, across / length)
    best = corner_at(corners, body, 0)
    for index in range(1, 4 if body.kind == BOX else body.stop - body.first):
        x, y = corner_at(corners, body, index)
        best = (x, y) if (x - best[X]) * east + (y - best[Y]) * north > 0 else best
    return best


@helper
def chord(corners: Any, body: Body, line: Any) -> Any:
    """The stations at which a line enters a body and leaves it, and the normal at each.

    If it misses the body, the first station is the greater.
    """
    x, y, east, north = line
    enter, leave, entering, leaving = np.inf, -np.inf, (0.0, 0.0), (0.0, 0.0)
    if body.kind == ELLIPSE:  # in its axes it is the unit circle
        (x, y), (east, north) = in_axes(body, x - body.x, y - body.y), in_axes(body, east, north)
        square = east * east + north * north
        inside = square - (x * north - y * east) ** 2
        if inside >= 0:
            middle, half = -(x * east + y * north) / square, np.sqrt(inside) / square
            enter, leave = middle - half, middle + half
            entering = outward(body, x + enter * east, y + enter * north)
            leaving = outward(body, x + leave * east, y + leave * north)
        return enter, leave, entering, leaving
    x0, y0 = corner_at(corners, body, 0)
    for index in range(1, 5 if body.kind == BOX else body.stop - body.first):
        x1, y1 = corner_at(corners, body, index)
        if (east * (y0 - y) > north * (x0 - x)) != (east * (y1 - y) > north * (x1 - x)):
            normal = y1 - y0, x0 - x1
            rate = normal[X] * east + normal[Y] * north
            station = (normal[X] * (x0 - x) + normal[Y] * (y0 - y)) / rate
            if rate < 0:
                enter, entering = station, normal
            else:
                leave, leaving = station, normal
        x0, y0 = x1, y1
    return enter, leave, entering, leaving


@helper
def is_sunk(scene: Any, prism: Any, corners: Any, body: Body) -> bool:
    """Whether a point of a model's base is plainly inside a prism, as with a toe in a forest."""
    bottom, top = heights_of(scene, prism)
    if not bottom < body.bottom < top:
        return False
    for turn in range(2 * scene.first[prism], 2 * scene.first[prism + 1]):
        # The points that reach deepest across each edge are tried, and those that face each corner.
        (east, north, _), corner = side_of(scene, turn >> 1), corner_of(scene, turn >> 1)
        way = (corner[X] - body.x, corner[Y] - body.y) if turn & 1 else (-east, -north)
        (x, y), inside = farthest(corners, body, way[X], way[Y]), True
        for other in range(scene.first[prism], scene.first[prism + 1]):
            east, north, offset = side_of(scene, other)
            inside &= east * x + north * y < offset - PLAINLY
        if inside:
            return True
    return False


@inline
def _leads(east: float, north: float, ways: Any) -> Any:
    """Whether a direction is within a right angle of both `ways`."""
    return min(east * ways[0] + north * ways[1], east * ways[2] + north * ways[3]) > 0


@helper
def comes_first(scene: Any, prism: Any, corners: Any, body: Body, ways: Any) -> bool:
    """Whether every line that meets a body and a prism plainly meets the body first.

    The lines run in any direction between two `ways`, given as (east, north, east, north). It is
    so if they all cross, forwards, some line that has the body before it and the prism beyond. The
    tangent of the prism's circle is tried, then its sides, and then the line that faces the body
    from the nearest corner.
    """
    x, y, radius = circle_of(scene, prism)
    east, north, least = x - body.x, y - body.y, np.inf
    tangent = east * x + north * y - radius * np.sqrt(east * east + north * north)
    if _leads(east, north, ways) and support(corners, body, east, north) < tangent:
        return True
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y, offset = side_of(scene, edge)
        if _leads(-x, -y, ways) and support(corners, body, -x, -y) < -offset:
            return True
        x, y = corner_of(scene, edge)
        if (x - body.x) ** 2 + (y - body.y) ** 2 < least:
            east, north = x - body.x, y - body.y
            least = east * east + north * north
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = corner_of(scene, edge)
        least = min(least, (x - body.x) * east + (y - body.y) * north)
    before = support(corners, body, east, north) - east * body.x - north * body.y < least
    return bool(before and _leads(east, north, ways))
