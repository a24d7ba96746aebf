"""Places in bulk: arrays of points, or nested lists of points, labels and indices.

They are read in two steps, since one batch may be played on several tables. `read` finds the shape
and the empty slots, and `on_table` gives the points.
"""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import checked_index, plain
from arenalos._base.errors import ArenaError
from arenalos._core.positions import is_index
from arenalos._core.rules.tables import LENGTH, MAX_INCHES
from arenalos._table.model import places
from arenalos._table.model.table import Table

_NONE = -1


def is_place(item: object) -> bool:
    """Whether `item` is a whole place, and not one coordinate of a place."""
    if isinstance(item, str):
        return not LENGTH.fullmatch(item) or bool(places.HEX_LABEL.fullmatch(item))
    return not is_index(item)


def read(what: str, given: Any, axes: int | None = None) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The places as an array, and whether each slot has one.

    A slot is one model's entry. The slots are a list (one axis), or a list for each game (two), as
    `axes` says. Without `axes` the shape decides, and rows of two or three numbers are points.

    If every place is a point, the array is of floats and has one more axis, for x, y and z.
    Otherwise it holds an index, a label or a point for each slot. A slot is empty if it is -1, None
    or masked, or if its x and y are both -1 or both NaN.
    """
    try:
        given = _unmasked(given)
        found = np.asarray(given)
    except (RecursionError, MemoryError, OverflowError):  # it holds itself, or is a vast range
        raise ArenaError(f"{what} must be a list of places, not {reprlib.repr(given)}") from None
    except ValueError:
        found = np.empty((), object)
    numbers = found.dtype.kind in "iuf"
    if axes is None:
        first = given[0] if isinstance(given, list) and given else None
        in_rows = isinstance(first, list) and any(is_place(at) or at is None for at in first)
        axes = min(max(found.ndim - 1, 1), 2) if numbers else 1 + (in_rows or found.ndim > 2)
    if numbers and found.ndim == axes + 1 and found.shape[-1] in (2, 3):
        points = np.zeros((*found.shape[:-1], 3))
        points[..., : found.shape[-1]] = found
        x, y = points[..., 0], points[..., 1]
        return points, ~(((x == _NONE) & (y == _NONE)) | (np.isnan(x) & np.isnan(y)))
    if found.ndim == axes and (found.dtype.kind in "iu" or not found.size):
        return found.astype(np.int64) if not found.size else found, found != _NONE
    rows = given.tolist() if isinstance(given, np.ndarray) else given
    rows = rows if axes == 2 else [rows]
    ragged = not isinstance(rows, list) or any(
        not isinstance(row, list) or len(row) != len(rows[0]) for row in rows
    )
    if numbers or ragged:
        shape = f"the shape {found.shape}" if numbers and found.ndim else reprlib.repr(given)
        raise ArenaError(
            f"on a table, {what} must hold a place for each model, in rows of one length: (x, y) "
            f"or (x, y, z) along the last axis, or labels. It has {shape}"
        )
    items = np.fromiter((at for row in rows for at in row), object)
    empty = [at is None or at == _NONE or _is_no_point(at) for at in items]
    shape_of_slots = (len(rows), -1)[2 - axes :]
    return items.reshape(shape_of_slots), ~np.array(empty).reshape(shape_of_slots)


def _is_no_point(at: Any) -> bool:
    """Whether `at` is a point that marks an empty slot: its x and y are both -1 or both NaN."""
    xy = at[:2] if isinstance(at, list) else []
    return xy == [_NONE] * 2 or (len(xy) == 2 and all(n != n for n in xy))  # NaN is not itself


def _unmasked(given: Any, outermost: bool = True) -> Any:
    """An array, or nested lists with no array in them, with -1 for each masked entry."""
    if isinstance(given, list | tuple):
        return [n if type(n) in (float, int) else _unmasked(n, False) for n in given]
    if given is np.ma.masked:
        return _NONE
    if not hasattr(given, "__array__"):
        return given
    array = plain(given, _NONE)
    if array.dtype.kind in "OU":
        return _unmasked(array.tolist(), False)
    return array if outermost else array.tolist()


def on_table(
    table: Table,
    what: str,
    found: NDArray[Any],
    present: NDArray[np.bool_],
) -> NDArray[np.float64]:
    """The array from `read` as checked points (x, y, z), with zeros for the empty slots."""
    if found.ndim > present.ndim:
        points = np.where(present[..., None], found, 0.0)
        is_on = (points >= 0) & (points <= (*table.size, MAX_INCHES))
        if np.count_nonzero(is_on) < is_on.size:
            places.parse(tuple(points[~is_on.all(axis=-1)][0].tolist()), table.size)  # raises
        return points
    points, items = np.zeros((*present.shape, 3)), found[present]
    if not len(items):
        return points
    if found.dtype != object:
        for end in items.min(), items.max():
            checked_index(what, end, len(table.coordinates))
        points[present] = table.coordinates[items]
        return points
    points[present] = [
        table.coordinates[checked_index(what, at, len(table.coordinates))]
        if is_index(at)
        else places.parse(at, table.size)
        for at in items
    ]
    return points
