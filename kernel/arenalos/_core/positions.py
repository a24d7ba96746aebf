"""Choosing positions: by index, label, point, slice or mask, alike in both games."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import check_indices, checked_index, plain
from arenalos._base.errors import ArenaError

__all__ = [
    "HexPosition", "HexSelection", "Indices", "Position", "Positions", "Selection",
    "checked_index", "checked_indices", "checked_positions", "is_index",
]  # fmt: skip

HexPosition: TypeAlias = str | SupportsIndex
"""A label or an index."""
Position: TypeAlias = str | SupportsIndex | Sequence[float] | NDArray[np.floating[Any]]
"""A label or an index or, on a table, a point (x, y) or (x, y, z)."""
HexSelection: TypeAlias = HexPosition | slice | Iterable[HexPosition]
"""One position, several in any order, a slice, or a mask with a flag for every position."""
Selection: TypeAlias = str | SupportsIndex | slice | Iterable[Position]
"""As `HexSelection`, in which a position may also be a point on a table."""
Indices: TypeAlias = NDArray[np.intp]


class Positions:
    """Checked places for units, in the order given. They need not be the arena's own positions.

    Attributes:
        places: A row for each: (column, row, half, level) on hexes, and (x, y, z) on a table.
        listed: Whether each was named as one of the arena's own positions.
    """

    __slots__ = ("_listed", "places")

    def __init__(self, places: NDArray[Any], listed: NDArray[np.bool_] | None = None) -> None:
        self.places, self._listed = places, listed

    @property
    def listed(self) -> NDArray[np.bool_]:
        return np.ones(len(self), np.bool_) if self._listed is None else self._listed

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: slice | NDArray[Any]) -> Positions:
        listed = None if self._listed is None else self._listed[chosen]
        return Positions(self.places[chosen], listed)


def checked_positions(
    what: str,
    given: object,
    own: Callable[[], NDArray[Any]],
    locate: Callable[[Any], tuple[Any, bool]],
) -> Positions:
    """The places that a `Selection` names, or all of the arena's for None.

    Args:
        what: The name of the argument, for errors.
        own: Gives the arena's own places. It is not called for labels and points alone.
        locate: Gives the place of a label or a point, and whether it is `listed`.
    """
    if isinstance(given, Positions):
        return given
    if given is None:
        return Positions(own())
    items = _items(what, given, lambda: len(own()))
    if isinstance(items, np.ndarray):
        return Positions(own().take(items, axis=0))
    found = [
        (own()[checked_index(what, item, len(own()))], True) if is_index(item) else locate(item)
        for item in items
    ]
    places, listed = zip(*found, strict=True)
    return Positions(np.array(places), np.array(listed))


def checked_indices(arena: Any, count: int, what: str, given: object) -> Indices:
    """The indices that a `Selection` names. Each must be one of the arena's `count` positions."""
    items = _items(what, slice(None) if given is None else given, lambda: count)
    if isinstance(items, np.ndarray):
        return items
    found = [checked_index(what, n, count) if is_index(n) else arena.index(n) for n in items]
    return np.array(found, np.intp)


def is_index(item: object) -> bool:
    """Whether a position is meant as an index, good or bad, and not as a label or a point."""
    return not isinstance(item, str | list | tuple) and not getattr(item, "ndim", 0)


def _items(what: str, given: Any, count: Callable[[], int]) -> Indices | list[Any]:
    """A selection as an array of checked indices, if it holds nothing but indices or flags.

    One that holds labels or points comes back as a list of its items, still to be checked.
    """
    if type(given) is list:
        return _listed_items(what, given, count)
    if isinstance(given, slice):
        try:
            return np.arange(*given.indices(count()))
        except (TypeError, ValueError):
            raise ArenaError(f"{what} cannot be {given!r}") from None
    if isinstance(given, range) and given:
        check_indices(what, given[0], given[-1], count())  # first: it may be too long to lay out
        return np.fromiter(given, np.intp)
    if hasattr(given, "__array__"):
        return _array_items(what, given, count)
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return [given]
    return _listed_items(what, list(given), count)


def _listed_items(what: str, items: list[Any], count: Callable[[], int]) -> Indices | list[Any]:
    """`_items`, for a list."""
    kinds = set(map(type, items))
    if kinds <= {int}:
        if items:
            check_indices(what, min(items), max(items), count())
        return np.array(items, np.intp)
    return _array_items(what, items, count) if kinds <= {bool, np.bool_} else items


def _array_items(what: str, given: Any, count: Callable[[], int]) -> Indices | list[Any]:
    """`_items`, for an array. A masked entry stands for no unit, so it is left out."""
    array = np.atleast_1d(plain(given, False))
    if not array.size:
        return np.empty(0, np.intp)
    if array.dtype.kind == "b":
        if array.shape != (count(),):
            raise ArenaError(
                f"{what}: a mask needs a flag for each of the {count():,} positions, "
                f"and {reprlib.repr(given)} has the shape {array.shape}"
            )
        return np.flatnonzero(array)
    if type(given) is not np.ndarray and np.ma.is_masked(given):
        masked = np.ma.getmaskarray(given).reshape(len(array), -1).any(axis=1)
        return _array_items(what, array[~masked], count)
    if array.ndim == 1 and array.dtype.kind in "iu":
        check_indices(what, int(array.min()), int(array.max()), count())
        return array.astype(np.intp, copy=False)
    return _items(what, array.tolist(), count)
