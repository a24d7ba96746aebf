"""The matrices of many arenas, in one folder."""

from __future__ import annotations

import concurrent.futures
import dataclasses
import functools
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from arenalos._base import memory
from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath, as_path, failure, remove_stale_temporaries
from arenalos._base.threads import Progress
from arenalos._bulk import index
from arenalos._bulk.blocks import checked_form, checked_limit, require_limit
from arenalos._bulk.index import Entry
from arenalos._bulk.inputs import (
    checked_loading,
    find_sources,
    require_use,
    reusable,
    settings_by_game,
)
from arenalos._bulk.job import JobOptions, StoredMatrix, run_job
from arenalos._bulk.tasks import Workers

if TYPE_CHECKING:
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

    _Rules = StrPath | Rules | TableRules | None
    _Units = tuple[Unit, Unit] | tuple[Model, Model]

_INDEX_EVERY = 5.0  # seconds


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Summary:
    """What a run of `precompute` did.

    Attributes:
        folder: Where the matrices are.
        written: Those whose files this run wrote. Units that see alike share a file.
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
    rules: _Rules | Iterable[_Rules] = None,
    units: _Units | Iterable[_Units] | None = None,
    visibility_only: bool = False,
    max_range: float | None = None,
    max_memory: int | str | None = None,
    interiors: bool = False,
    grid_step: float | None = None,
    verify: bool = False,
    compress: bool = True,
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
        rules: Names, values or rules files, each for the arenas of its own grid. None is an
            arena's own rules.
        units: Pairs (attacker, target), of `Unit` for hexes or of `Model` for tables.
        visibility_only: Keep one bit a pair.
        max_range: Trace only pairs this near, in hexes or inches.
        max_memory: The most that each working process may hold: bytes, or "500MB".
        interiors: Load hex arenas with positions inside their buildings.
        grid_step: Load tables with positions this far apart.
        verify: Read the whole of each matrix that is there already, and redo it if damaged.
        compress: Write format 2. If false, write format 1, and redo any file of format 2.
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
    workers, rules = Workers(threads, executor, progress), reusable(rules)
    options = JobOptions(
        folder=as_path(folder).absolute(),
        settings=settings_by_game(rules, units),
        form=checked_form(visibility_only, max_range),
        loading=checked_loading(interiors, grid_step),
        verify=flag("verify", verify),
        compress=flag("compress", compress),
        limit=checked_limit(max_memory),
    )
    failures: dict[str, str] = {}
    arenas = find_sources(sources, failures, rules)
    require_use(options.settings, arenas)
    if options.limit is not None and executor is None:
        require_limit(options.limit, memory.resident())
    _prepare(options.folder)
    indexer, task = _Indexer(options.folder), functools.partial(run_job, options)
    try:
        failures |= workers.run(task, arenas, indexer.record, side_by_side=options.limit is None)
    finally:
        indexer.write()
        remove_stale_temporaries(options.folder)  # of workers that were lost
    stored = [each for _, results in sorted(indexer.results.items()) for each in results]
    return Summary(
        folder=options.folder,
        written=tuple(each.entry for each in stored if each.is_new),
        unchanged=tuple(each.entry for each in stored if not each.is_new),
        failures=dict(sorted((failures | indexer.failure).items())),
    )


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise ArenaError(f"{folder}: is a file, and the matrices need a folder") from None
    except OSError as error:
        raise failure(folder, "written", error) from None
    remove_stale_temporaries(folder)
    index.check_index(folder)


class _Indexer:
    """Gathers the results, and keeps the index up to date."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.results: dict[int, list[StoredMatrix]] = {}
        self.failure: dict[str, str] = {}
        self._unindexed: list[Entry] = []
        self._indexed_at = time.monotonic()

    def record(self, number: int, results: list[StoredMatrix]) -> None:
        self.results[number] = results
        self._unindexed += [each.entry for each in results]
        if time.monotonic() - self._indexed_at > _INDEX_EVERY:
            self.write()

    def write(self) -> None:
        try:
            index.add_to_index(self._folder, self._unindexed)
            self._unindexed, self.failure = [], {}
        except ArenaError as error:
            self.failure = {str(self._folder / index.NAME): str(error)}
        self._indexed_at = time.monotonic()
