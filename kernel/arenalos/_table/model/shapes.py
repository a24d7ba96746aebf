"""Checked points, paths and outlines, and the few things done to them."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from arenalos._base.errors import ArenaError
from arenalos._core.rules.tables import MAX_INCHES, inches

Point = tuple[float, float]
Points = Sequence[Point]

MAX_POINTS = 2000


def listed(what: str, value: object, form: str, least: int, most: int) -> Sequence[Any]:
    """`value` as a sequence of `least` to `most` items. `form` shows what is wanted."""
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple) or len(items) < least:
        raise ArenaError(f"{what} must be {form}, not {reprlib.repr(value)}")
    if len(items) > most:
        raise ArenaError(f"{what} must be {form}, with at most {most:,} items, not {len(items):,}")
    return items


def point(what: str, value: object) -> Point:
    """`value` as (x, y) in inches."""
    x, y = listed(what, value, "[x, y]", 2, 2)
    return inches(f"x in {what}", x, -MAX_INCHES), inches(f"y in {what}", y, -MAX_INCHES)


def _points(what: str, value: object, least: int) -> Points:
    """`value` as at least `least` different points, with none twice in a row."""
    form = f"{least} or more different points, as [[x, y], ...]"
    given = [point(f"a point of {what}", p) for p in listed(what, value, form, least, MAX_POINTS)]
    if len(set(given)) < least:
        raise ArenaError(f"{what} must be {form}, not {reprlib.repr(value)}")
    return tuple(p for p, before in zip(given, [None, *given], strict=False) if p != before)


def path(value: object) -> Points:
    """`value` as a line through two or more points."""
    return _points("path", value, 2)


def outline(value: object) -> Points:
    """`value` as a simple polygon, without its first point repeated at the end."""
    corners = _points("outline", value, 3)
    corners = corners[:-1] if corners[0] == corners[-1] else corners
    polygon = shapely.Polygon(corners)
    if polygon.convex_hull.area < 1e-4:
        raise ArenaError("the outline has no area: its corners lie on one line")
    if not polygon.is_valid:
        where = shapely.is_valid_reason(polygon).partition("[")[2].rstrip("]").split()
        raise ArenaError(
            f"the outline crosses itself at ({', '.join(f'{float(n):g}' for n in where)}): "
            "list its corners in order round the edge"
        )
    return corners


def box(value: object) -> Points:
    """The outline of a rectangle given by two opposite corners."""
    sides = listed("box", value, "[x1, y1, x2, y2], two opposite corners", 4, 4)
    (x1, y1), (x2, y2) = point("box", sides[:2]), point("box", sides[2:])
    if x1 == x2 or y1 == y2:
        raise ArenaError(f"the box {list(sides)} has no area: give [x1, y1, x2, y2]")
    return (x1, y1), (x2, y1), (x2, y2), (x1, y2)


def turned(points: Points, degrees: Any, pivot: Point) -> Points:
    """`points` rotated about `pivot`, from the x axis towards the y axis."""
    if type(degrees) not in (int, float) or not abs(degrees) <= 360:
        raise ArenaError(f"rotate must be a number from -360 to 360 degrees, not {degrees!r}")
    if degrees == 0:
        return points
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - pivot[0], y - pivot[1]) for x, y in points]
    return tuple(
        (round(pivot[0] + x * cos - y * sin, 6), round(pivot[1] + x * sin + y * cos, 6))
        for x, y in offsets
    )


def polygons(shape: Any) -> list[Any]:
    """The polygons in any Shapely geometry, without the slivers that cutting leaves."""
    parts = getattr(shape, "geoms", [shape])
    return [part for part in parts if isinstance(part, shapely.Polygon) and part.area > 1e-7]


def polygon_of(corners: Points) -> Any:
    """The Shapely polygon with these corners. `shapely.Polygon` takes three times as long."""
    return shapely.polygons(np.array(corners))


def convex_parts(shape: Any) -> list[Any]:
    """Convex polygons that together make `shape`: its triangles, merged while they stay convex."""
    parts = []
    for polygon in polygons(shape):
        hull = polygon.convex_hull
        if hull.area - polygon.area < 1e-7:
            parts.append(hull)
        else:
            parts += _merged(shapely.constrained_delaunay_triangles(polygon))
    return parts


def _merged(triangles: Any) -> list[Any]:
    """Triangles joined into convex polygons, by Hertel and Mehlhorn's method.

    Each diagonal is dropped, the longest first, if the corners at both its ends stay convex.
    """
    after: dict[tuple[Point, Point], Point] = {}  # for each edge, the next corner of its part
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)
    for (ax, ay), (bx, by), (cx, cy) in corners[:, :3].tolist():
        a, b, c = (ax, ay), (bx, by), (cx, cy)
        after[a, b], after[b, c], after[c, a] = c, a, b
    before = {(b, c): a for (a, b), c in after.items()}
    diagonals = [(a, b) for a, b in after if a < b and (b, a) in after]
    for a, b in sorted(diagonals, key=lambda edge: -math.dist(*edge)):
        joints = (before[a, b], a, after[b, a]), (before[b, a], b, after[a, b])
        if _cross(*joints[0]) >= -1e-12 and _cross(*joints[1]) >= -1e-12:
            for first, corner, last in joints:
                after[first, corner], before[corner, last] = last, first
            del after[a, b], after[b, a]
    points, owners = [], []
    for part in range(len(after)):
        edge = next(iter(after), None)
        while edge is not None and edge in after:
            points.append(edge[0])
            owners.append(part)
            edge = edge[1], after.pop(edge)
    parts = shapely.convex_hull(shapely.linestrings(points, indices=owners))
    return parts[shapely.area(parts) > 1e-7].tolist()


def _cross(a: Point, b: Point, c: Point) -> float:
    """Positive if the path from `a` through `b` to `c` turns left."""
    return (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])
