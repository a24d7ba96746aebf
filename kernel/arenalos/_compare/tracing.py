"""Tracing an arena under several rules, block by block, and counting the differences."""

import time

import numpy as np
from numba.core.event import install_timer
from numpy.typing import NDArray

from arenalos._api.nearby import blocks_in_range
from arenalos._api.ranges import ruler_of
from arenalos._base.arrays import for_kernel
from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress
from arenalos._compare.games import Modifiers, footing_of
from arenalos._compare.kernel.count import MatrixBlock
from arenalos._compare.tally import FirstCase, Tally
from arenalos._core.blocks import STRIP
from arenalos._core.matrix.matrix import provenance_of
from arenalos._core.positions import Indices
from arenalos._core.query import Query


class CaseMatrix:
    """One case's matrix, between `indices` of its arena, and the seconds spent on tracing it."""

    def __init__(self, query: Query, indices: Indices, limit: float | None, beyond: int) -> None:
        self._indices, self._ruler, self._limit = indices, ruler_of(query), limit
        self._beyond = beyond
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
            matrix = self._query.matrix(here, there)
            seconds = time.perf_counter() - began
        self.seconds += max(seconds - sum(loading), 0)
        if self._modifiers is None:
            self._modifiers = self._target_modifiers()
        cells, ranges = matrix.cells, self._ranges(rows, columns)
        if len(ranges) and self._limit is not None:
            cells = cells * (ranges != self._beyond)
        apart = None if self._query.function is None else provenance_of(matrix).hindrance
        hindrance = np.empty((0, 0), np.uint8) if apart is None else apart.copy()
        return MatrixBlock(for_kernel(cells), *self._modifiers, ranges, hindrance)

    def _ranges(self, rows: Indices, columns: Indices) -> NDArray[np.int16]:
        """A block's `MatrixBlock.ranges`, as this case's own rules measure them."""
        if self._ruler.is_fixed:
            return np.empty((0, 0), np.int16)
        found = np.empty((len(rows), len(columns)), np.int16)
        for start in range(0, len(rows), STRIP):
            some = slice(start, start + STRIP)
            inches = self._ruler.ranges(self._indices[rows[some]], self._indices[columns])
            found[some] = np.ceil(inches).clip(max=self._beyond - 1)
            if self._limit is not None:
                found[some][inches > self._limit] = self._beyond
        return found

    def _target_modifiers(self) -> Modifiers:
        query, every = self._query, self._positions
        if query.function is None:
            return footing_of(query.arena).modifiers(query.target, query.rules, every)
        source = provenance_of(query.matrix(every[:0], every))
        return source.target_modifier.copy(), source.cover_modifier.copy()


def _with_room(cases: list[tuple[Query, Indices]], role: str) -> Indices:
    """Which of the positions compared have room in every case for the "attacker" or "target"."""
    kept = np.ones(len(cases[0][1]), np.bool_)
    for query, indices in cases:
        if (absent := query.game.absent(query.arena, getattr(query, role))) is not None:
            kept &= ~absent[indices]
    if not kept.any():
        raise ArenaError(f"{cases[0][0].arena.name} has no position where the {role} fits")
    return np.flatnonzero(kept)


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
    Pairs in which a model has no room are left out.
    """
    baseline = FirstCase(*cases[0], max_range, shares)
    matrices = [CaseMatrix(*case, max_range, baseline.places.beyond) for case in cases]
    tallies = [Tally(baseline, examples) for _ in cases]
    done = 0
    attackers, targets = _with_room(cases, "attacker"), _with_room(cases, "target")
    first, *others = [(query, at[attackers], at[targets]) for query, at in cases]
    if not ruler_of(first[0]).is_fixed:
        block_pairs //= 4  # each pair has its range too
    for some, near in blocks_in_range(*first, max_range, block_pairs, others):
        rows, columns = attackers[some], targets[near]
        old = matrices[0].block(rows, columns)
        baseline.add(old, rows, columns)
        outside = old.ranges == baseline.places.beyond
        for number, (matrix, tally) in enumerate(zip(matrices, tallies, strict=True)):
            if number:
                new = matrix.block(rows, columns)
                tally.add(old, new, rows, columns)
                # A pair counts if any case has it in range.
                entering = outside & (new.ranges != baseline.places.beyond)
                baseline.pairs += int(np.count_nonzero(entering))
                outside ^= entering
                del new
            done += len(rows)
            if progress is not None:
                progress(done, len(attackers) * len(cases))
        del old  # before the next is traced
    return baseline, tallies, [matrix.seconds for matrix in matrices]
