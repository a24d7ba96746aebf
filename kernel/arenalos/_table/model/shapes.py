"""Checked points, paths and outlines, and the few things done to them."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.rules.tables import MAX_INCHES, inches

Point = tuple[float, float]
Points = Sequence[Point]
Shapes = NDArray[np.object_]

MAX_POINTS = 2000
SLIVER = 1e-7
"""A polygon with no more area than this is only what rounding has left."""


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
    return [part for part in parts if isinstance(part, shapely.Polygon) and part.area > SLIVER]


def polygons_of(outlines: Sequence[Points]) -> Shapes:
    """The Shapely polygon with each outline."""
    return shapely.polygons(_each(shapely.linearrings, outlines))


def lines_of(paths: Sequence[Points]) -> Shapes:
    """The Shapely line along each path."""
    return _each(shapely.linestrings, paths)


def _each(make: Any, runs: Sequence[Points]) -> Shapes:
    """What a Shapely constructor makes of each run of points."""
    if not runs:
        return np.empty(0, object)
    owners = np.arange(len(runs)).repeat([len(run) for run in runs])
    numbers = [number for run in runs for point in run for number in point]
    return make(np.array(numbers, float).reshape(-1, 2), indices=owners)
