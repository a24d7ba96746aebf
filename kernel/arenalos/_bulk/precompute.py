"""The matrices of many arenas, in one folder."""

from __future__ import annotations

import concurrent.futures
import dataclasses
import functools
import os
import threading
import time
import warnings
from pathlib import Path
from typing import Any

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, ArenaWarning
from arenalos._base.threads import Progress, run_blocks, thread_count
from arenalos._bulk import index
from arenalos._bulk.blocks import checked_form, checked_limit, require_limit
from arenalos._bulk.index import Entry
from arenalos._bulk.inputs import find_sources, is_small_board, settings_by_grid, unused
from arenalos._bulk.job import Order, Outcome, run_job
from arenalos._io import memory
from arenalos._io.files import StrPath, as_path, failure, remove_stale_temporaries
from arenalos._rules.tables import inches

_INDEX_EVERY = 5.0  # seconds
_STEPS = 1000  # of progress, for each arena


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
    sources: Any,
    folder: StrPath,
    *,
    rules: Any = None,
    units: Any = None,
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
    if progress is not None and not callable(progress):
        raise ArenaError(f"progress must be a function of (done, total), not {progress!r}")
    failures: dict[str, str] = {}
    jobs = find_sources(sources, failures)
    cores = thread_count(1 if executor is not None and threads is None else threads)
    order = Order(
        folder=as_path(folder).absolute(),
        settings=settings_by_grid(rules, units, checked_form(visibility_only, max_range)),
        interiors=flag("interiors", interiors),
        grid_step=None if grid_step is None else inches("grid_step", grid_step, 1e-6),
        verify=flag("verify", verify),
        limit=checked_limit(max_memory),
        threads=cores,
        run=os.urandom(8).hex(),
    )
    if order.limit is not None and executor is None:
        require_limit(order.limit, memory.resident())
    _prepare(order.folder)
    ledger = _Ledger(order.folder, jobs, failures, progress)

    try:
        if executor is None:
            _work_here(jobs, order, ledger)
        else:
            _delegate(executor, jobs, order, ledger)
    finally:
        ledger.write_index()
        remove_stale_temporaries(order.folder)  # of workers that were lost
    for doubt in unused(order.settings, ledger.grids):
        warnings.warn(doubt, ArenaWarning, stacklevel=2)
    return ledger.summary()


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise ArenaError(f"{folder}: is a file, and the matrices need a folder") from None
    except OSError as error:
        raise failure(folder, "written", error) from None
    remove_stale_temporaries(folder)
    index.check_index(folder)


def _work_here(jobs: list[Any], order: Order, ledger: _Ledger) -> None:
    """Large arenas go side by side, so that one is traced while another is written.

    A small board is mostly Python's work, and threads would only fight over the interpreter.
    """

    def work(order: Order, turn: int) -> None:
        ledger.record(turn, run_job(jobs[turn], order, functools.partial(ledger.advance, turn)))

    large: list[int] = []
    alone: list[int] = []
    for turn, job in enumerate(jobs):
        (alone if order.limit is not None or is_small_board(job) else large).append(turn)
    workers = max(1, min(order.threads, len(large)))
    shared = dataclasses.replace(order, threads=order.threads // workers)
    run_blocks(functools.partial(work, shared), large, workers)
    for turn in alone:
        work(order, turn)


def _delegate(
    executor: concurrent.futures.Executor, jobs: list[Any], order: Order, ledger: _Ledger
) -> None:
    turns = {}
    try:
        for turn, job in enumerate(jobs):
            try:
                turns[executor.submit(run_job, job, order)] = turn
            except concurrent.futures.BrokenExecutor as error:
                ledger.record(turn, _lost(error))
        for future in concurrent.futures.as_completed(turns):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = _lost(error)
            ledger.record(turns[future], outcome)
    finally:
        for future in turns:
            future.cancel()


def _lost(error: Exception) -> Outcome:
    return Outcome(error=f"its task was lost ({error!r}). Run again to finish")


class _Ledger:
    """Gathers outcomes from any thread, reports progress and keeps the index up to date."""

    def __init__(
        self, folder: Path, jobs: list[Any], failures: dict[str, str], progress: Progress | None
    ) -> None:
        self._folder = folder
        self._jobs = jobs
        self._failures = failures
        self._progress = progress
        self._outcomes = [Outcome() for _ in jobs]
        self._steps = [0] * len(jobs)
        self._done = 0
        self._unlisted: list[Entry] = []
        self._listed_at = time.monotonic()
        self._lock = threading.RLock()
        self.grids: set[str] = set()  # of the arenas that were read

    def advance(self, turn: int, done: int, total: int) -> None:
        if self._progress is not None:
            with self._lock:
                steps = _STEPS * done // total
                self._done += steps - self._steps[turn]
                self._steps[turn] = steps
                self._progress(self._done, _STEPS * len(self._jobs))

    def record(self, turn: int, outcome: Outcome) -> None:
        with self._lock:
            self._outcomes[turn] = outcome
            self.grids.update(filter(None, [outcome.grid]))
            self._unlisted += outcome.written + outcome.unchanged
            if time.monotonic() - self._listed_at > _INDEX_EVERY:
                self.write_index()
            self.advance(turn, 1, 1)

    def write_index(self) -> None:
        with self._lock:
            path = str(self._folder / index.NAME)
            try:
                index.add_to_index(self._folder, self._unlisted)
                self._unlisted = []
                self._failures.pop(path, None)
            except ArenaError as error:
                self._failures[path] = str(error)
            self._listed_at = time.monotonic()

    def summary(self) -> Summary:
        failures = {}
        for turn, (job, outcome) in enumerate(zip(self._jobs, self._outcomes, strict=True)):
            if (error := outcome.error) is not None:
                name = job if isinstance(job, str) else f"{job.name} (arena {turn + 1})"
                failures[name] = error if error.startswith(name) else f"{name}: {error}"
        return Summary(
            folder=self._folder,
            written=tuple(entry for outcome in self._outcomes for entry in outcome.written),
            unchanged=tuple(entry for outcome in self._outcomes for entry in outcome.unchanged),
            failures=dict(sorted((failures | self._failures).items())),
        )
