"""Tracing an arena under several rules, block by block, and counting the differences."""

import time

import numpy as np
from numba.core.event import install_timer

from arenalos._api.nearby import blocks_in_range
from arenalos._base.threads import Progress
from arenalos._compare.games import Modifiers, footing_of
from arenalos._compare.kernel.count import MatrixBlock
from arenalos._compare.tally import FirstCase, Tally
from arenalos._core.matrix.matrix import provenance_of
from arenalos._core.positions import Indices
from arenalos._core.query import Query


class CaseMatrix:
    """One case's matrix, between `indices` of its arena, and the seconds spent on tracing it."""

    def __init__(self, query: Query, indices: Indices) -> None:
        is_all = np.array_equal(indices, np.arange(query.game.count(query.arena)))
        self._query, self._positions = query, query.positions("rows", None if is_all else indices)
        first = self._positions[:1]
        # This does the imports, which are no part of the case's time. Calling a function is.
        query._replace(function=None).matrix(first, first)
        self._modifiers: Modifiers | None = None
        self.seconds = 0.0

    def block(self, rows: Indices, columns: Indices) -> MatrixBlock:
        """Trace one block. `rows` and `columns` are sorted indices into the case's positions."""
        every, loading = self._positions, list[float]()
        here, there = (every if len(at) == len(every) else every[at] for at in (rows, columns))
        with install_timer("numba:compiler_lock", loading.append):  # held to compile or to load
            began = time.perf_counter()
            cells = self._query.matrix(here, there).cells
            seconds = time.perf_counter() - began
        self.seconds += max(seconds - sum(loading), 0)
        if self._modifiers is None:
            self._modifiers = self._target_modifiers()
        return MatrixBlock(np.ascontiguousarray(cells), *self._modifiers)

    def _target_modifiers(self) -> Modifiers:
        query, every = self._query, self._positions
        if query.function is None:
            return footing_of(query.arena).modifiers(query.target, query.rules, every)
        source = provenance_of(query.matrix(every[:0], every))
        return source.target_modifier.copy(), source.cover_modifier.copy()


def count_cases(
    cases: list[tuple[Query, Indices]],
    max_range: float | None,
    shares: bool,
    examples: int,
    block_pairs: int,
    progress: Progress | None,
) -> tuple[FirstCase, list[Tally], list[float]]:
    """Trace the cases side by side, holding two blocks of `block_pairs` pairs at once.

    Returns what the first case sees, how each case differs from it, and the seconds that each took.
    """
    baseline = FirstCase(*cases[0], max_range, shares)
    matrices = [CaseMatrix(*case) for case in cases]
    tallies = [Tally(baseline, examples) for _ in cases]
    done = 0
    query, indices = cases[0]
    for rows, columns in blocks_in_range(query, indices, indices, max_range, block_pairs):
        old = matrices[0].block(rows, columns)
        baseline.add(old, rows, columns)
        for number, (matrix, tally) in enumerate(zip(matrices, tallies, strict=True)):
            if number:
                tally.add(old, matrix.block(rows, columns), rows, columns)
            done += len(rows)
            if progress is not None:
                progress(done, len(baseline.indices) * len(cases))
        del old  # before the next is traced
    return baseline, tallies, [matrix.seconds for matrix in matrices]
