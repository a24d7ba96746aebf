"""The matrices of one arena: the unit of work that `precompute` hands to an executor."""

import contextlib
import dataclasses
import zipfile
from pathlib import Path
from typing import Any

from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress
from arenalos._bulk.blocks import Trace
from arenalos._bulk.index import Entry
from arenalos._bulk.inputs import Setting, Source
from arenalos._bulk.library import entry_for, outdated_entries
from arenalos._core.arena import Arena
from arenalos._core.blocks import part_of
from arenalos._games import checked_query, game_of
from arenalos._load import load
from arenalos._matrix.encodings import Form
from arenalos._matrix.store import load_matrix

STEPS = 1000  # of progress, for each arena


@dataclasses.dataclass(frozen=True, kw_only=True)
class JobOptions:
    """What is wanted of every arena in one run."""

    folder: Path
    settings: dict[str, list[Setting]]  # for each game
    form: Form
    loading: dict[str, Any]  # the options of `load` that were given, for any game
    verify: bool
    limit: int | None
    threads: int
    run_id: str  # unique, or Dask would answer a rerun from its memory of the last


@dataclasses.dataclass
class JobResult:
    """What became of one arena."""

    written: list[Entry] = dataclasses.field(default_factory=list)
    unchanged: list[Entry] = dataclasses.field(default_factory=list)
    error: str | None = None
    grid: str | None = None


def run_job(source: Source, options: JobOptions, progress: Progress | None = None) -> JobResult:
    """Write the missing matrices of one arena."""
    result = JobResult()
    try:
        if not options.folder.is_dir():
            raise ArenaError(f"a worker cannot see {options.folder}: all must share that folder")
        arena, loading = _load(source, options.loading)
        result.grid = arena.grid
        queries = {}  # by key, since the arena's own rules may also have been given by name
        for rules, attacker, target in options.settings[arena.grid]:
            query = checked_query(
                arena, attacker=attacker, target=target, rules=rules, threads=options.threads
            )
            name = source if isinstance(source, str) else None
            entry = entry_for(query, options.form, name, loading)
            queries[entry.key] = entry, query
        for done, (entry, query) in enumerate(queries.values()):
            path = options.folder / entry.file
            if _is_intact(path, options.verify):
                result.unchanged.append(entry)
                continue
            part = part_of(progress, done * STEPS, (done + 1) * STEPS, len(queries) * STEPS)
            trace = Trace(query._replace(progress=part), options.form, options.limit)
            trace.save(path, redone=True)
            result.written.append(entry)
            for older in outdated_entries(query, options.form):
                with contextlib.suppress(OSError):
                    (options.folder / older.file).unlink()
    except ArenaError as error:
        result.error = str(error)
    except Exception as error:  # one arena's fault must not cost the others
        result.error = repr(error)
    return result


def _load(source: Source, loading: dict[str, Any]) -> tuple[Arena, str]:
    """The arena, loaded with its own game's option, and that option as the index has it."""
    if not isinstance(source, str):
        return source, ""
    arena = load(source)
    option = game_of(arena).loading_option
    if option not in loading:
        return arena, ""
    value = loading[option]
    return load(source, **{option: value}), option if value is True else f"{option}={value:g}"


def _is_intact(path: Path, verify: bool) -> bool:
    if not path.is_file():
        return False
    try:
        load_matrix(path)
        if not verify:
            return True
        with zipfile.ZipFile(path) as archive:  # streamed: mapped pages would count as memory
            return archive.testzip() is None
    except (ArenaError, OSError, zipfile.BadZipFile):
        return False
