"""A tile of targets as one shooter has it, and where they lie to a line."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import helper, inline
from arenalos._jit.vectors import (
    EVERY_LANE,
    LANES,
    if_above,
    larger,
    mul_add,
    size_of,
    sqrt,
    where,
    with_rows,
)
from arenalos._table.sight.kernel.arrays import BOTTOM, RADIUS, TOP, WIDTH, X, Y, has_bit
from arenalos._table.sight.kernel.convex import PLAINLY
from arenalos._table.sight.kernel.wide import (
    FAR,
    ONE,
    cylinder_at,
    dot,
    load,
    load_cylinders,
    load_part,
    splat,
    store,
)

ROUNDING = np.float32(5e-4)
"""Well above what float32 loses across a table."""
_AXES = TOP + 1
_CORNERS = _AXES + 4
TILE_FIELDS = _CORNERS + 1


class Tile(NamedTuple):
    """A tile of targets, measured from the centre of the shooter.

    Attributes:
        fields: [0, field, lane]: their cylinders, and from _AXES on the half axes of each. It is an
            ellipse unless it is one of the `boxes`, for which _CORNERS is 2 and not 0.
        is_round: Whether all that are asked for are circles. If so, the axes are left out.
        sharp: The lanes whose targets have just those shapes. A POLYGON only lies within its box.
        distant: The lanes in which their cylinders are apart. Bodies that overlap see each other,
            even inside a prism.
        slack: Times a line's BLUR, how far to one side of it a target must plainly be.
        tip: The same for a part to be plainly hidden. The search can overlook the very tip of a
            corner, though not a slice of an ellipse that is as thin.
        first: None, unless this is only the *quarter* of a tile that begins at that lane. Its
            vectors and its sets of lanes are then 8 wide.
    """

    fields: Any
    boxes: Any
    is_round: bool
    sharp: Any
    distant: Any
    slack: Any
    tip: Any
    first: Any


@inline
def of_all(tile: Tile, field: int) -> Any:
    """One field of every target."""
    return load_part(with_rows(tile.fields, (TILE_FIELDS, WIDTH)), 0, field, tile.first)


@inline
def _along_axes(tile: Tile, east: Any, north: Any) -> Any:
    """The products of a direction with the two half axes of each target."""
    along = mul_add(of_all(tile, _AXES), east, of_all(tile, _AXES + 1) * north)
    return along, mul_add(of_all(tile, _AXES + 2), east, of_all(tile, _AXES + 3) * north)


@inline
def bounds_of(bodies: Any, tile: int) -> Any:
    """The cylinder round a whole tile."""
    own = with_rows(bodies.tiles, (5,))
    return own[tile, X], own[tile, Y], own[tile, RADIUS], own[tile, BOTTOM], own[tile, TOP]


@helper
def bounds_round(cylinders: Any, tile: int, lanes: Any) -> Any:
    """A cylinder round some `lanes` of a tile of `cylinders`. There must be one at least."""
    own, rest = cylinders[tile], lanes
    west = south = bottom = FAR
    east = north = top = radius = -FAR
    while rest:
        lane, rest = trailing_zeros(np.int64(rest)), rest & rest - ONE
        west, east = min(west, own[X, lane]), max(east, own[X, lane])
        south, north = min(south, own[Y, lane]), max(north, own[Y, lane])
        bottom, top = min(bottom, own[BOTTOM, lane]), max(top, own[TOP, lane])
    x, y = np.float32((west + east) / 2), np.float32((south + north) / 2)
    while lanes:
        lane, lanes = trailing_zeros(np.int64(lanes)), lanes & lanes - ONE
        east, north = own[X, lane] - x, own[Y, lane] - y
        radius = max(radius, np.sqrt(east * east + north * north) + own[RADIUS, lane])
    return x, y, radius, bottom, top


@inline
def tile_at(rows: Any, a: int, columns: Any, tile: int, lanes: Any, fields: Any) -> Tile:
    """Some `lanes` of a tile of `columns`, for body `a` of `rows`, written to `fields`."""
    here, whole = cylinder_at(rows.cylinders, a), bounds_of(columns, tile)
    there, is_round = load_cylinders(columns.cylinders, tile), not columns.shaped[tile] & lanes
    fields = with_rows(fields, (TILE_FIELDS, WIDTH))
    x, y, radii = there[X] - here[X], there[Y] - here[Y], there[RADIUS] + (here[RADIUS] + PLAINLY)
    store(fields, 0, X, x)
    store(fields, 0, Y, y)
    for field in range(RADIUS, _AXES):
        store(fields, 0, field, load(columns.cylinders, tile, field))
    boxes = np.uint64(columns.boxes[tile])
    if not is_round:
        for field in range(4):
            store(fields, 0, _AXES + field, load(columns.axes, tile, field))
        store(fields, 0, _CORNERS, where(boxes, splat(2), 0))
    east, north = whole[X] - here[X], whole[Y] - here[Y]
    farthest = np.sqrt(east * east + north * north) + whole[RADIUS] + here[RADIUS]
    sharp = ~np.uint64(columns.polygons[tile])
    tip = PLAINLY if boxes or has_bit(rows.boxes, a) else ROUNDING
    distant = x * x + y * y > radii * radii
    return Tile(fields, boxes, is_round, sharp, distant, farthest * ROUNDING, farthest * tip, None)


@inline
def as_round(tile: Tile) -> Tile:
    """A tile that `is_round`, in a form from which the compiler knows so."""
    return Tile(tile.fields, tile.boxes, True, tile.sharp, tile.distant, tile.slack, tile.tip, None)


@inline
def first_quarter(tile: Tile, lanes: Any) -> tuple[Tile, Any]:
    """The first quarter of a tile that has any of some `lanes`, and all the lanes in it."""
    first = np.uint64(trailing_zeros(np.int64(lanes)) & -LANES)
    boxes, sharp, distant = tile.boxes >> first, tile.sharp >> first, tile.distant >> first
    quarter = Tile(tile.fields, boxes, tile.is_round, sharp, distant, tile.slack, tile.tip, first)
    return quarter, EVERY_LANE << first


@inline
def _reach(tile: Tile, east: Any, north: Any) -> Any:
    """How far each target reaches from its centre, either way along a direction."""
    if tile.is_round:
        return of_all(tile, RADIUS)
    along, across = _along_axes(tile, east, north)
    # A box reaches |along| + |across|, whose square has one more term than an ellipse's.
    corner = size_of(along * across) * of_all(tile, _CORNERS)
    return sqrt(dot(along, across, along, across, corner))


@inline
def place(tile: Tile, east: Any, north: Any, offset: Any) -> Any:
    """How far past a line each target's centre is, and how far each reaches either way."""
    return dot(of_all(tile, X), of_all(tile, Y), east, north, -offset), _reach(tile, east, north)


@inline
def wholly_past(tile: Tile, east: Any, north: Any, offset: Any) -> Any:
    """The lanes whose targets are wholly past a line."""
    reach = _reach(tile, east, north)
    return dot(of_all(tile, X), of_all(tile, Y), east, north, reach * -1) > offset


@inline
def wholly_before(tile: Tile, east: Any, north: Any, offset: Any) -> Any:
    """The lanes whose targets are wholly before a line."""
    return dot(of_all(tile, X), of_all(tile, Y), east, north, _reach(tile, east, north)) < offset


@inline
def half_widths(tile: Tile) -> Any:
    """From the centre of each target to its leftmost point, as the shooter sees it."""
    east, north = 0 - of_all(tile, Y), of_all(tile, X)
    if tile.is_round:
        scale = of_all(tile, RADIUS) / sqrt(larger(east * east + north * north, 1e-12))
        return east * scale, north * scale
    along, across = _along_axes(tile, east, north)
    scale = 1 / sqrt(larger(along * along + across * across, 1e-12))
    along = where(tile.boxes, if_above(along, 0, 1, -1), along * scale)
    across = where(tile.boxes, if_above(across, 0, 1, -1), across * scale)
    x = along * of_all(tile, _AXES) + across * of_all(tile, _AXES + 2)
    return x, along * of_all(tile, _AXES + 1) + across * of_all(tile, _AXES + 3)
