"""A tile of targets as one shooter has it, and where they lie to a line."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arenalos._jit.forward import inline
from arenalos._jit.vectors import if_above, larger, sqrt, where, with_rows
from arenalos._table.sight.kernel.arrays import BOTTOM, RADIUS, TOP, WIDTH, X, Y, has_bit
from arenalos._table.sight.kernel.convex import PLAINLY
from arenalos._table.sight.kernel.wide import cylinder_at, load, load_cylinders, size_of, store

ROUNDING = np.float32(5e-4)
"""Well above what float32 loses across a table."""
_AXES = TOP + 1
TILE_FIELDS = _AXES + 4


class Tile(NamedTuple):
    """A tile of targets, measured from the centre of the shooter.

    Attributes:
        fields: [0, field, lane]: their cylinders, and from _AXES on the half axes of each. It is an
            ellipse unless it is one of the `boxes`.
        is_round: Whether all that are asked for are circles. If so, the axes are left out.
        sharp: The lanes whose targets have just those shapes. A POLYGON only lies within its box.
        distant: The lanes in which their cylinders are apart. Bodies that overlap see each other,
            even inside a prism.
        slack: Times a line's BLUR, how far to one side of it a target must plainly be.
        tip: The same for a part to be plainly hidden. The search can overlook the very tip of a
            corner, though not a slice of an ellipse that is as thin.
    """

    fields: Any
    boxes: Any
    is_round: bool
    sharp: Any
    distant: Any
    slack: Any
    tip: Any


@inline
def of_all(tile: Tile, field: int) -> Any:
    """One field of every target."""
    return load(with_rows(tile.fields, (TILE_FIELDS, WIDTH)), 0, field)


@inline
def _along_axes(tile: Tile, east: Any, north: Any) -> Any:
    """The products of a direction with the two half axes of each target."""
    along = of_all(tile, _AXES) * east + of_all(tile, _AXES + 1) * north
    return along, of_all(tile, _AXES + 2) * east + of_all(tile, _AXES + 3) * north


@inline
def bounds_of(bodies: Any, tile: int) -> Any:
    """The cylinder round a whole tile."""
    own = with_rows(bodies.tiles, (5,))
    return own[tile, X], own[tile, Y], own[tile, RADIUS], own[tile, BOTTOM], own[tile, TOP]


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
    for field in range(0 if is_round else 4):
        store(fields, 0, _AXES + field, load(columns.axes, tile, field))
    east, north = whole[X] - here[X], whole[Y] - here[Y]
    farthest = np.sqrt(east * east + north * north) + whole[RADIUS] + here[RADIUS]
    sharp = ~np.uint64(columns.polygons[tile])
    boxes = np.uint64(columns.boxes[tile])
    tip = PLAINLY if boxes or has_bit(rows.boxes, a) else ROUNDING
    distant = x * x + y * y > radii * radii
    return Tile(fields, boxes, is_round, sharp, distant, farthest * ROUNDING, farthest * tip)


@inline
def place(tile: Tile, east: Any, north: Any, offset: Any) -> Any:
    """How far past a line each target's centre is, and how far each reaches either way."""
    past = of_all(tile, X) * east + of_all(tile, Y) * north - offset
    if tile.is_round:
        return past, of_all(tile, RADIUS)
    along, across = _along_axes(tile, east, north)
    oval = sqrt(along * along + across * across)
    return past, where(tile.boxes, size_of(along) + size_of(across), oval)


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
