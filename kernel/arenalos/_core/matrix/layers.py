"""Turning cell bytes into the four answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.matrix.provenance import Provenance

LAYERS = {"visible": "bool", "cover": "bool", "hindrance": "uint8", "modifier": "uint8"}


@dataclass(frozen=True, slots=True)
class Pair:
    """The answers for one pair, true if it is visible. Those that a matrix lacks are None.

    `placed` is False if either model has no room at its position, so that there is no such shot.
    """

    visible: bool
    cover: bool | None = None
    hindrance: int | None = None
    modifier: int | None = None
    placed: bool = True

    def __bool__(self) -> bool:
        return self.visible


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """The answers for one attacker, as arrays over the columns. Those it lacks are None."""

    visible: NDArray[np.bool_]
    cover: NDArray[np.bool_] | None = None
    hindrance: NDArray[np.uint8] | None = None
    modifier: NDArray[np.uint8] | None = None


def unpack(
    layer: str, cells: NDArray[np.uint8], source: Provenance, rows: Any, columns: Any = slice(None)
) -> NDArray[Any]:
    """One of the `LAYERS`, from the cells that a matrix has at `[rows, columns]`."""
    if layer == "visible":
        return cells != 0
    if layer == "cover":
        return (cells & COVER) != 0
    if layer == "hindrance" and source.hindrance is not None:
        return np.asarray(source.hindrance[rows, columns] * (cells != 0))
    if layer == "hindrance":
        return cells >> COUNT_SHIFT if source.counts_hindrance else np.zeros_like(cells)
    own = (cells & VISIBLE) * source.target_modifier[columns]
    own += (cells & COVER) // COVER * source.cover_modifier[columns]
    return own + (cells >> COUNT_SHIFT)


def unpack_pair(cell: int, source: Provenance, row: int, column: int) -> Pair:
    """All four answers of one cell, as `unpack` gives them but without the cost of arrays."""
    if not cell:
        return _HIDDEN
    count, cover = cell >> COUNT_SHIFT, bool(cell & COVER)
    own = source.target_modifier.item(column) + cover * source.cover_modifier.item(column)
    hindrance = count if source.hindrance is None else source.hindrance.item(row, column)
    return Pair(True, cover, hindrance if source.counts_hindrance else 0, count + own)


_HIDDEN = Pair(False, False, 0, 0)
