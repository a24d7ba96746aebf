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
from arenalos._draw.arena_map import ArenaMap
from arenalos._draw.page.reasons import PageReasons


class PackedAnswers:
    """The matrices of one page, which all have the same positions as rows and as columns.

    Attributes:
        arrays: The cells, ranges and reasons of the matrices, packed. Equal arrays are stored once.
        reasons: What those reasons stand for.
    """

    def __init__(self, arena_map: ArenaMap, indices: NDArray[np.intp]) -> None:
        self._map, self._indices = arena_map, indices
        self._numbers: dict[bytes, int] = {}
        self.arrays: list[str] = []
        self.reasons = PageReasons(arena_map, indices, self._add)

    def trace(self, query: Query) -> dict[str, Any]:
        """Trace one matrix, and return its entry in the page's contents.

        `cells` and `ranges` are indices into `arrays`. A cell's modifier depends on its target too,
        so targets are grouped into kinds that have the same modifiers of their own. The script
        reads an answer as `meanings[kinds[target]][cell]`.
        """
        matrix = query.matrix(self._indices, self._indices)
        source = provenance_of(matrix)
        terms = np.c_[source.target_modifier, source.cover_modifier]
        _, columns, kinds = np.unique(terms, axis=0, return_index=True, return_inverse=True)

        def meaning(cell: int, column: int) -> dict[str, Any]:
            pair = unpack_pair(cell, source, 0, column)  # only its hindrance depends on the row
            return {
                "visible": pair.visible,
                "cover": pair.cover,
                "count": cell >> COUNT_SHIFT,
                "modifier": pair.modifier,
                "signed": self._map.signed(pair.modifier or 0),
            }

        cells = range(int(matrix.cells.max()) + 1)
        ranges = self._map.ranges(query, self._indices)
        return {
            "cells": self._add(matrix.cells),
            "ranges": self._add(ranges.astype(np.min_scalar_type(ranges.max()))),
            "why": self.reasons.add(query, matrix.cells),
            "kinds": kinds.ravel().tolist(),
            "meanings": [[meaning(cell, column) for cell in cells] for column in columns.tolist()],
        }

    def _add(self, array: NDArray[Any]) -> int:
        """Store an array unless an equal one is there, and return its index in `arrays`."""
        content = np.ascontiguousarray(array).data
        number = self._numbers.setdefault(hashlib.sha256(content).digest(), len(self.arrays))
        if number == len(self.arrays):
            self.arrays.append(packed(content))
        return number


def packed(content: bytes | memoryview) -> str:
    """Bytes deflated and in base 64, which a browser cannot mistake for markup."""
    return base64.b64encode(zlib.compress(content)).decode()
