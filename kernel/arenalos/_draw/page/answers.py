"""The kernel's answers, packed for the page's script, which only looks them up."""

import base64
import hashlib
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._core.matrix.cell import COUNT_SHIFT
from arenalos._core.matrix.layers import unpack_pair
from arenalos._core.matrix.matrix import provenance_of
from arenalos._core.query import Query
from arenalos._draw.scenery.page_map import PageMap


class Answers:
    """Who sees whom among some positions.

    Attributes:
        arrays: The square arrays, each packed once however many matrices share it.
    """

    def __init__(self, page_map: PageMap, indices: NDArray[np.intp]) -> None:
        self._map, self._indices = page_map, indices
        self._numbers: dict[bytes, int] = {}
        self.arrays: list[str] = []

    def trace(self, query: Query) -> dict[str, Any]:
        """One matrix. A cell's meaning is `meanings[kinds[column]][cell]`."""
        matrix = query.matrix(self._indices, self._indices)
        source = provenance_of(matrix)
        terms = np.c_[source.target_modifier, source.cover_modifier]
        _, columns, kinds = np.unique(terms, axis=0, return_index=True, return_inverse=True)

        def meaning(cell: int, column: int) -> dict[str, Any]:
            pair = unpack_pair(cell, source, column)
            return {
                "visible": pair.visible,
                "cover": pair.cover,
                "count": cell >> COUNT_SHIFT,
                "modifier": pair.modifier,
                "signed": self._map.describe_modifier(pair.modifier or 0),
            }

        cells = range(int(matrix.cells.max()) + 1)
        ranges = self._map.ranges(query, self._indices)
        return {
            "cells": self._add(matrix.cells),
            "ranges": self._add(ranges.astype(np.min_scalar_type(ranges.max()))),
            "kinds": kinds.ravel().tolist(),
            "meanings": [[meaning(cell, column) for cell in cells] for column in columns.tolist()],
        }

    def _add(self, array: NDArray[Any]) -> int:
        content = np.ascontiguousarray(array).data
        number = self._numbers.setdefault(hashlib.sha256(content).digest(), len(self.arrays))
        if number == len(self.arrays):
            self.arrays.append(packed(content))
        return number


def packed(content: bytes | memoryview) -> str:
    """Deflated, in base 64: whatever it holds, it can never be read as markup."""
    return base64.b64encode(zlib.compress(content)).decode()
