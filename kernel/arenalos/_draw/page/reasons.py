"""Why each shot on a page is as it is, packed for the page's script, which only looks it up.

Each different sentence is stored once, and so is each different list of them. A matrix then needs
one number for each shot. Variants and units mostly agree on those numbers, so a matrix is stored as
its changes from the most similar earlier one, which may be transposed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._core.query import Query
from arenalos._core.reasons import Reason
from arenalos._draw.arena_map import ArenaMap
from arenalos._draw.sketch import svg_path

_MOST_WORK = 650_000_000  # in `ArenaMap.reason_cost`: about ten seconds on one core
_SAMPLE = 5_000  # the shots by which two matrices are compared


class PageReasons:
    """The reasons of one page's matrices. `store` packs an array, and returns its index."""

    def __init__(
        self, arena_map: ArenaMap, indices: NDArray[np.intp], store: Callable[[Any], int]
    ) -> None:
        self._map, self._indices, self._store = arena_map, indices, store
        self._reasons: dict[Reason, int] = {}
        self._lists: dict[tuple[int, ...], int] = {(): 0}
        self._matrices: list[NDArray[Any]] = []
        self._changes: list[dict[str, Any]] = []

    def add(self, query: Query, cells: NDArray[np.uint8]) -> int | str:
        """Find the reasons for a matrix, and return their index or why there are none."""
        if query.function is not None:
            return "These rules are a function of their author's, which gives no reasons."
        if (len(self._matrices) + 1) * cells.size * max(self._map.reason_cost, 1) > _MOST_WORK:
            return "The page is too large to hold this reason. The command below gives it."
        blocks = []
        for numbers, lists, reasons in self._map.reasons(query, self._indices, cells):
            own = [_number(self._reasons, reason) for reason in reasons]
            shared = [_number(self._lists, tuple(own[n] for n in each)) for each in lists]
            blocks.append(np.array(shared, np.min_scalar_type(len(self._lists)))[numbers])
        matrix = np.concatenate(blocks)
        self._changes.append(self._as_changes(matrix))
        self._matrices.append(matrix)
        return len(self._matrices) - 1

    def _as_changes(self, matrix: NDArray[Any]) -> dict[str, Any]:
        """Store a matrix with 0 where it agrees with its `base`, and its own number plus 1."""
        shots = tuple(np.random.default_rng(0).integers(len(matrix), size=(2, _SAMPLE)))
        bases = [
            (np.mean((other.T if turned else other)[shots] == matrix[shots]), -number, turned)
            for number, other in enumerate(self._matrices)
            for turned in (False, True)
        ]
        agreement, number, turned = max(bases, default=(0, 0, False))
        if agreement < 0.6:  # scattered changes would pack worse than the whole
            return {"changes": self._store(matrix + 1), "base": None}
        base = self._matrices[-number]
        changes = (matrix + 1) * (matrix != (base.T if turned else base))
        return {"changes": self._store(changes), "base": -number, "transposed": turned}

    def contents(self) -> dict[str, Any]:
        """The sentences, their lists and the matrices, with each subject's outline and middle."""
        subjects: dict[Any, int] = {}
        sentences = [
            (words, role, None if where is None else _number(subjects, where))
            for words, role, where in self._reasons
        ]
        axes = 1, -1 if self._map.y_upwards else 1
        outlines = [self._map.outline_of(where) * axes for where in subjects]
        return {
            "sentences": sentences,
            "subjects": [(svg_path(corners) + "Z", _middle(corners)) for corners in outlines],
            "lists": list(self._lists),
            "matrices": self._changes,
        }


def _number(known: dict[Any, int], item: object) -> int:
    """The number of an item, which is the next if it is new."""
    return known.setdefault(item, len(known))


def _middle(corners: NDArray[np.float64]) -> list[float]:
    """The centre of an outline, or a point inside it if the centre is not."""
    shape = shapely.Polygon(corners)
    middle = shape.centroid if shape.contains(shape.centroid) else shape.point_on_surface()
    return [round(n, 3) for n in middle.coords[0]]
