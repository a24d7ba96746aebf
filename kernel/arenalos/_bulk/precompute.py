"""The matrices of many arenas, in one folder."""

from __future__ import annotations

import concurrent.futures
import dataclasses
import functools
import os
import threading
import time
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, ArenaWarning
from arenalos._base.threads import Progress, run_blocks, thread_count
from arenalos._bulk import index
from arenalos._bulk.blocks import checked_form, checked_limit, require_limit
from arenalos._bulk.index import Entry
from arenalos._bulk.inputs import (
    Source,
    find_sources,
    is_small_board,
    settings_by_game,
    unused_warnings,
)
from arenalos._bulk.job import STEPS, JobOptions, JobResult, run_job
from arenalos._core.query import checked_progress
from arenalos._io import memory
from arenalos._io.files import StrPath, as_path, failure, remove_stale_temporaries
from arenalos._rules.tables import inches

if TYPE_CHECKING:
    from arenalos._hex.model.arena import HexArena
    from arenalos._rules.hexes import Rules, Unit
    from arenalos._rules.tables import Model, TableRules
    from arenalos._table.model.table import Table

    _Units = tuple[Unit, Unit] | tuple[Model, Model]

_INDEX_EVERY = 5.0  # seconds


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Summary:
    """What a run of `precompute` did.

    Attributes:
        folder: Where the matrices are.
        written: Those that this run traced.
        unchanged: Those that were there already.
        failures: For each source that failed, a message that names it.
    """

    folder: Path
    written: tuple[Entry, ...]
    unchanged: tuple[Entry, ...]
    failures: dict[str, str]

    def __str__(self) -> str:
        written, unchanged, failed = map(len, (self.written, self.unchanged, self.failures))
        return f"{written:,} written, {unchanged:,} unchanged, {failed:,} failed"

    def __repr__(self) -> str:
        return f"<Summary of {str(self.folder)!r}: {self}>"


def precompute(
    sources: StrPath | HexArena | Table | Iterable[StrPath | HexArena | Table],
    folder: StrPath,
    *,
    rules: str | Rules | TableRules | Iterable[str | Rules | TableRules | None] | None = None,
    units: _Units | Iterable[_Units] | None = None,
    visibility_only: bool = False,
    max_range: float | None = None,
    max_memory: int | str | None = None,
    interiors: bool = False,
    grid_step: float | None = None,
    verify: bool = False,
    threads: int | None = None,
    executor: concurrent.futures.Executor | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Save a matrix for every arena, rule variant and pair of units, unless it is there already.

    An arena that fails is listed in the summary, and the rest go on. `arenalos.bulk.Library`
    finds the matrices again.

    Args:
        sources: Files, folders of them, built-in names and arenas.
        folder: Where the matrices and their index go. It is made if need be.
        rules: Names or values, each for the arenas of its own grid. None is an arena's own rules.
        units: Pairs (attacker, target), of `Unit` for hexes or of `Model` for tables.
        visibility_only: Keep one bit a pair.
        max_range: Trace only pairs this near, in hexes or inches.
        max_memory: The most that each working process may hold: bytes, or "500MB".
        interiors: Load hex arenas with positions inside their buildings.
        grid_step: Load tables with positions this far apart.
        verify: Read the whole of each matrix that is there already, and redo it if damaged.
        threads: In all; with an executor, for each of its tasks (one by default).
        executor: Runs one task an arena. Its workers must see the same files at the same paths.
        progress: Told (done, total) as the work goes on.

    >>> import tempfile
    >>> from arenalos import Unit
    >>> pairs = [(Unit(height=2), Unit(height=2)), (Unit(height=2), Unit(height=1))]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     print(precompute("factory", folder))
    ...     print(precompute("factory", folder, units=pairs))
    1 written, 0 unchanged, 0 failed
    1 written, 1 unchanged, 0 failed
    """
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise ArenaError(f"executor must be a concurrent.futures.Executor, not {executor!r}")
    progress = checked_progress(progress)
    failures: dict[str, str] = {}
    arenas = find_sources(sources, failures)
    loading = {
        "interiors": flag("interiors", interiors),
        "grid_step": None if grid_step is None else inches("grid_step", grid_step, 1e-6),
    }
    options = JobOptions(
        folder=as_path(folder).absolute(),
        settings=settings_by_game(rules, units),
        form=checked_form(visibility_only, max_range),
        loading={option: value for option, value in loading.items() if value},
        verify=flag("verify", verify),
        limit=checked_limit(max_memory),
        threads=thread_count(1 if executor is not None and threads is None else threads),
        run_id=os.urandom(8).hex(),
    )
    if options.limit is not None and executor is None:
        require_limit(options.limit, memory.resident())
    _prepare(options.folder)
    collector = _Collector(options.folder, arenas, failures, progress)

    try:
        if executor is None:
            _run_here(arenas, options, collector)
        else:
            _run_on(executor, arenas, options, collector)
    finally:
        collector.write_index()
        remove_stale_temporaries(options.folder)  # of workers that were lost
    grids = {result.grid for result in collector.results if result.grid}
    for message in unused_warnings(options.settings, grids):
        warnings.warn(message, ArenaWarning, stacklevel=2)
    return collector.summary()


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise ArenaError(f"{folder}: is a file, and the matrices need a folder") from None
    except OSError as error:
        raise failure(folder, "written", error) from None
    remove_stale_temporaries(folder)
    index.check_index(folder)


def _run_here(arenas: list[Source], options: JobOptions, collector: _Collector) -> None:
    """Large arenas go side by side, so that one is traced while another is written.

    A small board is mostly Python's work, and threads would only fight over the interpreter.
    """

    def work(options: JobOptions, number: int) -> None:
        progress = functools.partial(collector.advance, number)
        collector.record(number, run_job(arenas[number], options, progress))

    large: list[int] = []
    alone: list[int] = []
    for number, arena in enumerate(arenas):
        (alone if options.limit is not None or is_small_board(arena) else large).append(number)
    workers = max(1, min(options.threads, len(large)))
    shared = dataclasses.replace(options, threads=options.threads // workers)
    run_blocks(functools.partial(work, shared), large, workers)
    for number in alone:
        work(options, number)


def _run_on(
    executor: concurrent.futures.Executor,
    arenas: list[Source],
    options: JobOptions,
    collector: _Collector,
) -> None:
    numbers = {}
    try:
        for number, arena in enumerate(arenas):
            try:
                numbers[executor.submit(run_job, arena, options)] = number
            except concurrent.futures.BrokenExecutor as error:
                collector.record(number, _lost(error))
        for future in concurrent.futures.as_completed(numbers):
            try:
                result = future.result()
            except Exception as error:
                result = _lost(error)
            collector.record(numbers[future], result)
    finally:
        for future in numbers:
            future.cancel()


def _lost(error: Exception) -> JobResult:
    return JobResult(error=f"its task was lost ({error!r}). Run again to finish")


class _Collector:
    """Gathers results from any thread, reports progress and keeps the index up to date."""

    def __init__(
        self,
        folder: Path,
        arenas: list[Source],
        failures: dict[str, str],
        progress: Progress | None,
    ) -> None:
        self._folder = folder
        self._arenas = arenas
        self._failures = failures
        self._progress = progress
        self.results = [JobResult() for _ in arenas]
        self._steps = [0] * len(arenas)
        self._done = 0
        self._unindexed: list[Entry] = []
        self._indexed_at = time.monotonic()
        self._lock = threading.RLock()

    def advance(self, number: int, done: int, total: int) -> None:
        if self._progress is not None:
            with self._lock:
                steps = STEPS * done // total
                self._done += steps - self._steps[number]
                self._steps[number] = steps
                self._progress(self._done, STEPS * len(self._arenas))

    def record(self, number: int, result: JobResult) -> None:
        with self._lock:
            self.results[number] = result
            self._unindexed += result.written + result.unchanged
            if time.monotonic() - self._indexed_at > _INDEX_EVERY:
                self.write_index()
            self.advance(number, 1, 1)

    def write_index(self) -> None:
        with self._lock:
            path = str(self._folder / index.NAME)
            try:
                index.add_to_index(self._folder, self._unindexed)
                self._unindexed = []
                self._failures.pop(path, None)
            except ArenaError as error:
                self._failures[path] = str(error)
            self._indexed_at = time.monotonic()

    def summary(self) -> Summary:
        failures = {}
        for number, (arena, result) in enumerate(zip(self._arenas, self.results, strict=True)):
            if (error := result.error) is not None:
                name = arena if isinstance(arena, str) else f"{arena.name} (arena {number + 1})"
                failures[name] = error if error.startswith(name) else f"{name}: {error}"
        return Summary(
            folder=self._folder,
            written=tuple(entry for result in self.results for entry in result.written),
            unchanged=tuple(entry for result in self.results for entry in result.unchanged),
            failures=dict(sorted((failures | self._failures).items())),
        )
