"""The matrices of one arena: the unit of work that `precompute` hands to an executor."""

import contextlib
import dataclasses
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from arenalos._api.games import checked_query
from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress
from arenalos._bulk.blocks import PendingMatrix
from arenalos._bulk.index import Entry
from arenalos._bulk.inputs import MatrixSetting, Source, load_source
from arenalos._bulk.library import entry_for, file_names, outdated_entries
from arenalos._bulk.tasks import STEPS
from arenalos._core.blocks import part_of
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.store import load_matrix


@dataclasses.dataclass(frozen=True, kw_only=True)
class JobOptions:
    """What is wanted of every arena in one run."""

    folder: Path
    settings: dict[str, list[MatrixSetting]]  # for each game
    form: Form
    loading: dict[str, Any]  # the options of `load` that were given, for any game
    verify: bool
    limit: int | None


class StoredMatrix(NamedTuple):
    """One matrix in the folder, which this job wrote if `is_new`, and else found there."""

    entry: Entry
    is_new: bool
    grid: str


def run_job(
    options: JobOptions, source: Source, threads: int, progress: Progress | None
) -> Iterator[StoredMatrix]:
    """Write the missing matrices of one arena."""
    folder, form = options.folder, options.form
    if not folder.is_dir():
        raise ArenaError(f"a worker cannot see {folder}: all must share that folder")
    arena, loading = load_source(source, options.loading)
    queries = {}  # by key, since the arena's own rules may also have been given by name
    for choice, attacker, target in options.settings[arena.grid]:
        _, rules = choice.on(arena)
        query = checked_query(arena, attacker=attacker, target=target, rules=rules, threads=threads)
        entry = entry_for(query, form, source if isinstance(source, str) else None, loading)
        queries[entry.key] = entry, query
    for done, (entry, query) in enumerate(queries.values()):
        intact = (name for name in file_names(query, entry) if _is_intact(folder / name, options))
        if (name := next(intact, None)) is not None:
            yield StoredMatrix(dataclasses.replace(entry, file=name), False, arena.grid)
            continue
        part = part_of(progress, done * STEPS, (done + 1) * STEPS, len(queries) * STEPS)
        trace = PendingMatrix(query._replace(progress=part), form, options.limit)
        trace.save(folder / entry.file, replaceable=True)
        yield StoredMatrix(entry, True, arena.grid)
        for older in outdated_entries(query, form):
            for name in file_names(query, older):
                with contextlib.suppress(OSError):
                    (folder / name).unlink()


def _is_intact(path: Path, options: JobOptions) -> bool:
    if not path.is_file():
        return False
    try:
        load_matrix(path)
        if not options.verify:
            return True
        with zipfile.ZipFile(path) as archive:  # streamed: mapped pages would count as memory
            return archive.testzip() is None
    except (ArenaError, OSError, zipfile.BadZipFile):
        return False
