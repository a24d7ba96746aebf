"""The answer for many pairs, at one byte each."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What a matrix was computed from.

    For a visible pair, modifier = count + target_modifier[column] + cover * cover_modifier[column].
    """

    grid: str
    arena: str
    fingerprint: str
    rules: Any
    attacker: Any
    target: Any
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    target_modifier: NDArray[np.uint8]
    cover_modifier: NDArray[np.uint8]


def new_cells(rows: int, columns: int) -> NDArray[np.uint8]:
    """Room for a matrix, not yet filled. One that would not fit is refused."""
    advice = "Ask for part of it with rows and columns, or use `arenalos precompute --max-memory`"
    memory.require(rows * columns, f"a matrix of {rows:,} by {columns:,} positions", advice)
    return np.empty((rows, columns), np.uint8)


class Matrix:
    """Who sees whom, indexed [attacker position, target position]."""

    def __init__(self, cells: NDArray[np.uint8], describe: Callable[[], Provenance]) -> None:
        # Labels and the fingerprint can cost more than a small matrix, so they wait until asked.
        cells.flags.writeable = False
        self._cells = cells
        self._describe = describe

    @functools.cached_property
    def _provenance(self) -> Provenance:
        return self._describe()

    @property
    def cells(self) -> NDArray[np.uint8]:
        return self._cells

    @property
    def rows(self) -> tuple[str, ...]:
        return self._provenance.rows

    @property
    def columns(self) -> tuple[str, ...]:
        return self._provenance.columns

    @functools.cached_property
    def visible(self) -> NDArray[np.bool_]:
        return (self._cells & VISIBLE).view(np.bool_)

    @functools.cached_property
    def cover(self) -> NDArray[np.bool_]:
        return (self._cells & COVER) != 0

    @functools.cached_property
    def hindrance(self) -> NDArray[np.uint8]:
        if self._provenance.grid == "table":
            return np.zeros_like(self._cells)
        return self._cells >> COUNT_SHIFT

    @functools.cached_property
    def modifier(self) -> NDArray[np.uint8]:
        source = self._provenance
        own = self.visible * source.target_modifier + self.cover * source.cover_modifier
        return (self._cells >> COUNT_SHIFT) + own
