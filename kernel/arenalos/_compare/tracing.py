"""Tracing an arena under several rules, block by block, and counting the differences."""

import time

import numpy as np
from numba.core.event import install_timer

from arenalos._api.nearby import blocks_in_range
from arenalos._base.threads import Progress
from arenalos._compare.games import Modifiers, footing_of
from arenalos._compare.kernel.count import Answers
from arenalos._compare.tally import Baseline, Tally
from arenalos._core.positions import Indices
from arenalos._core.query import Query

_BLOCK_PAIRS = 48 << 20  # two blocks are held at once, at one byte a pair
_used: set[object] = set()  # the rules that this process has compared


class Tracer:
    """One case's matrix, between `indices` of its arena, and the seconds spent on tracing it."""

    def __init__(self, query: Query, indices: Indices) -> None:
        is_all = np.array_equal(indices, np.arange(query.game.count(query.arena)))
        self._query, self._positions = query, query.positions("rows", None if is_all else indices)
        if query.rules not in _used:  # one row does the imports, which are not the variant's time
            query.matrix(self._positions[:1], self._positions)
            _used.add(query.rules)
        self._modifiers: Modifiers | None = None
        self.seconds = 0.0

    def block(self, rows: Indices, columns: Indices) -> Answers:
        """The cells between those of its positions. Each list is in order."""
        every, loading = self._positions, list[float]()
        here, there = (every if len(at) == len(every) else every[at] for at in (rows, columns))
        with install_timer("numba:compiler_lock", loading.append):  # held to compile or to load
            began = time.perf_counter()
            cells = self._query.matrix(here, there).cells
            seconds = time.perf_counter() - began
        self.seconds += max(seconds - sum(loading), 0)
        if self._modifiers is None:
            query = self._query
            self._modifiers = footing_of(query.arena).modifiers(query.target, query.rules, every)
        return Answers(np.ascontiguousarray(cells), *self._modifiers)


def count_cases(
    cases: list[tuple[Query, Indices]],
    max_range: float | None,
    shares: bool,
    examples: int,
    progress: Progress | None,
) -> tuple[Baseline, list[Tally], list[float]]:
    """Trace the cases side by side, and count how each differs from the first. Also the seconds."""
    baseline = Baseline(*cases[0], max_range, shares)
    tracers = [Tracer(*case) for case in cases]
    tallies = [Tally(baseline, examples) for _ in cases]
    done = 0
    query, indices = cases[0]
    for rows, columns in blocks_in_range(query, indices, indices, max_range, _BLOCK_PAIRS):
        old = tracers[0].block(rows, columns)
        baseline.add(old, rows, columns)
        for number, (tracer, tally) in enumerate(zip(tracers, tallies, strict=True)):
            if number:
                tally.add(old, tracer.block(rows, columns), rows, columns)
            done += len(rows)
            if progress is not None:
                progress(done, len(baseline.indices) * len(cases))
        del old  # before the next is traced
    return baseline, tallies, [tracer.seconds for tracer in tracers]
