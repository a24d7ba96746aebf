"""Hexes as polygons, in hex spacings with y to the south, as `arena.coordinates` has them."""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from arenalos._draw.surface import Floats
from arenalos._hex.model import grid

Places = NDArray[Any]
"""Rows that begin with a column and a row, and may go on with a half and a level."""

COLUMN_SPACING = math.sqrt(0.75)
# A hex's corners from its centre, clockwise from the east.
_WHOLE = np.array([grid.CLOCK[hour] for hour in (3, 5, 7, 9, 11, 1)]) * grid.LATTICE_STEP
# The corners of a whole hex and then of each half, in the order of their numbers in `grid`.
_PARTS = np.array(
    [
        _WHOLE,
        np.minimum(_WHOLE, (0, 1)),
        np.maximum(_WHOLE, (0, -1)),
        np.minimum(_WHOLE, (1, 0)),
        np.maximum(_WHOLE, (-1, 0)),
    ]
)
_OFF_CENTRE = np.array([(0, 0), (-0.25, 0), (0.25, 0), (0, -0.25), (0, 0.25)])


def points(lattice: ArrayLike) -> Floats:
    """Points of `grid`'s lattice, converted to hex spacings."""
    return np.asarray(lattice) * grid.LATTICE_STEP


def _rows(places: Any) -> NDArray[np.int64]:
    """The column, row and half of each place. One that names no half is a whole hex."""
    given = np.array(places if isinstance(places, np.ndarray) else list(places), np.int64)
    return np.pad(given, ((0, 0), (0, 1)))[:, :3] if given.size else np.empty((0, 3), np.int64)


def centres(places: Any) -> Floats:
    """The centre of the hex of each place."""
    column, row, _ = _rows(places).T
    return points(np.column_stack(grid.centre(column, row)))


def spots(places: Any) -> Floats:
    """The sight point of each place."""
    return centres(places) + _OFF_CENTRE[_rows(places)[:, 2]]


def cells(places: Any) -> Floats:
    """The hex or half hex of each place, as [place, corner, x or y]."""
    return centres(places)[:, None] + _PARTS[_rows(places)[:, 2]]


def region(places: Any) -> Any:
    """The cells of some places, merged into one Shapely area."""
    return shapely.union_all(shapely.buffer(shapely.polygons(cells(places)), 1e-6, quad_segs=1))


def borders(plane: NDArray[Any]) -> Floats:
    """The hexsides between hexes whose values differ, as [side, end, x or y]."""
    column, row = np.indices(plane.shape).reshape(2, -1)
    found = []
    for corner, across in enumerate((1, 0, -1)):
        beside, below = column + across, row + (column % 2 if across else 1)
        on_map = (beside >= 0) & (beside < plane.shape[0]) & (below < plane.shape[1])
        differs = plane[column, row] != plane[beside * on_map, below * on_map]
        hexes = np.column_stack([column, row])[on_map & differs]
        found.append(centres(hexes)[:, None] + _WHOLE[corner : corner + 2])
    return np.concatenate(found)


def spokes(hexes: NDArray[Any], exits: NDArray[Any]) -> Floats:
    """The lines of a road or bridge: from each hex's centre to the middle of each exit's side.

    `exits` is a plane with a bit for each direction. A hex with no exit gets a short stub.
    """
    which, ways = _directions(exits[hexes[:, 0], hexes[:, 1]])
    starts = centres(hexes)
    stubs = np.delete(starts, which, axis=0)[:, None] + [(-0.08, 0), (0.08, 0)]
    middles = (_WHOLE[(ways + 4) % 6] + _WHOLE[(ways + 5) % 6]) / 2
    return np.concatenate([np.stack([starts[which], starts[which] + middles], axis=1), stubs])


def sides(plane: NDArray[Any]) -> Floats:
    """The hexsides marked in a plane with a bit for each direction, drawn just inside each hex."""
    hexes = np.argwhere(plane)
    which, ways = _directions(plane[plane != 0])
    corners: Floats = _WHOLE[(ways[:, None] + [4, 5]) % 6]
    return centres(hexes[which])[:, None] + 0.93 * corners


def _directions(bits: NDArray[Any]) -> tuple[NDArray[np.intp], ...]:
    """For each bit that is set, its index in `bits` and its direction, clockwise from 0 (north)."""
    return np.nonzero(bits[:, None] >> np.arange(6) & 1)


def hexes_at(where: Floats) -> NDArray[np.int64]:
    """The column and row of the hex that holds each point. It may be off the map."""
    column = np.floor(where[:, :1] / COLUMN_SPACING) + np.array([0, 1])
    row = np.round(where[:, 1:] - column % 2 / 2)
    gaps = np.hypot(column * COLUMN_SPACING - where[:, :1], row + column % 2 / 2 - where[:, 1:])
    return np.stack([column, row], axis=-1)[np.arange(len(where)), gaps.argmin(axis=1)].astype(int)
