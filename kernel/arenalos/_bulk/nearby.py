"""A range-limited matrix, at a cost that follows the pairs in range.

A band of consecutive rows is cut into patches of the map, and each patch is traced against
only the columns near it.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import arenalos
from arenalos._base.threads import Progress, run_blocks
from arenalos._matrix.encodings import Entries, Form, Sparse, starts_of

Indices = NDArray[np.intp]

_BYTES_A_PAIR = 40  # at most, while a patch's pairs are being sifted
_MOST_PAIRS = 1 << 23  # in one patch


def trace_nearby(
    arena: Any,
    keywords: dict[str, Any],
    form: Form,
    rows: Indices,
    columns: Indices,
    size: int,
    progress: Progress | None,
) -> Iterator[Sparse]:
    """The matrix in blocks of rows, within twice `size` bytes. `keywords` go to `los_matrix`."""
    assert form.max_range is not None
    threads = keywords["threads"]
    pairs = min(size // (threads * _BYTES_A_PAIR), _MOST_PAIRS)
    search = _Search(arena, keywords | {"threads": 1}, form, form.max_range, columns, pairs)
    row_bytes = 300 + 2 * search.most_near() * form.entry_type(len(columns)).itemsize
    step = max(1, size // row_bytes)
    for start in range(0, len(rows), step):
        band = rows[start : start + step]

        def report(done: int, of: int, start: int = start, length: int = len(band)) -> None:
            if progress is not None:
                progress(start + length * done // of, len(rows))

        yield search.band(band, threads, report)


@dataclasses.dataclass(frozen=True)
class _Search:
    arena: Any
    keywords: dict[str, Any]
    form: Form
    limit: float
    columns: Indices
    pairs: int  # the most to trace in one call

    @property
    def reach(self) -> float:
        """No pair in range is further apart on the map. Halves of hexes lie off their centres."""
        return self.limit + (0.51 if self.arena.grid == "hex" else 1e-6)

    @property
    def sides(self) -> tuple[float, float]:
        """Of a patch. A small one traces few pairs out of range, but each call has its cost."""
        if self.arena.grid == "hex":
            return 24.25, 32  # 28 columns, each filling the kernel's 32 lanes
        return (max(3.0, self.limit / 3),) * 2

    def most_near(self) -> int:
        """A bound on the columns in range of any place: they lie in 3 by 3 squares of the reach."""
        squares = self.arena.coordinates[self.columns, :2] // max(self.reach, 1)
        crowds = np.unique(squares[:, 0] * 4096 + squares[:, 1], return_counts=True)[1]
        return min(9 * int(crowds.max(initial=0)), len(self.columns))

    def band(self, rows: Indices, threads: int, progress: Progress) -> Sparse:
        """The block for these rows."""
        points = self.arena.coordinates[rows, :2]
        around = self._near(points, np.arange(len(self.columns)))
        squares = (points - points.min(axis=0)) // self.sides
        patch_of = squares[:, 0] * 4096 + squares[:, 1]
        order = np.argsort(patch_of, kind="stable")
        patches = np.split(order, np.flatnonzero(np.diff(patch_of[order])) + 1)
        counts = np.zeros(len(rows), np.int64)
        listed: list[Any] = [b""] * len(rows)

        def trace(patch: Indices) -> None:
            near = self._near(points[patch], around)
            if not len(near):
                return
            parts = min(len(patch), -(-len(patch) * len(near) // max(1, self.pairs)))
            for part in np.array_split(patch, parts):
                found = self._visible(rows[part], near)
                counts[part] = np.diff(found.starts)
                data = found.data.view(np.uint8).data
                ends = itertools.pairwise((found.starts * found.data.itemsize).tolist())
                for row, (start, stop) in zip(part.tolist(), ends, strict=True):
                    listed[row] = data[start:stop]

        run_blocks(trace, patches, threads, progress)
        data = np.frombuffer(b"".join(listed), self.form.entry_type(len(self.columns)))
        return Sparse(data, (len(rows), len(self.columns)), starts_of(counts), self.form)

    def _near(self, points: NDArray[np.float64], among: Indices) -> Indices:
        """Those of the matrix's columns `among` that are within reach of the box round `points`."""
        there = self.arena.coordinates[self.columns[among], :2]
        gap = there - there.clip(points.min(axis=0), points.max(axis=0))
        return among[gap[:, 0] ** 2 + gap[:, 1] ** 2 <= self.reach**2]

    def _visible(self, rows: Indices, near: Indices) -> Sparse:
        columns = self.columns[near]
        los = arenalos.los_matrix(self.arena, rows=rows, columns=columns, **self.keywords)
        found = Entries.of(los.cells, self._in_range(rows, columns))
        return Sparse.of(found._replace(columns=near[found.columns]), len(self.columns), self.form)

    def _in_range(self, rows: Indices, columns: Indices) -> NDArray[np.bool_]:
        if self.arena.grid == "table":
            return self.arena.ranges(rows, columns) <= self.limit + 1e-9
        # `ranges(...) <= limit` in a few 16-bit passes: the ranges cost ten times the tracing.
        here, there = (
            self.arena._layout.positions[side].astype(np.int16) for side in (rows, columns)
        )
        across = np.abs(np.subtract.outer(here[:, 0], there[:, 0].copy()))
        down = np.subtract.outer(*(2 * side[:, 1] + side[:, 0] % 2 for side in (here, there)))
        np.maximum(np.abs(down, out=down), across, out=down)
        return np.add(across, down, out=down) <= 2 * min(int(self.limit), 10_000)
