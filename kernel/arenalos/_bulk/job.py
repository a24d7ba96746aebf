"""The matrices of one arena: the unit of work that `precompute` hands to an executor."""

import contextlib
import dataclasses
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from arenalos._api.games import checked_query
from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress
from arenalos._bulk.blocks import PendingMatrix
from arenalos._bulk.corrections import results_version
from arenalos._bulk.index import Entry
from arenalos._bulk.inputs import MatrixSetting, Source, load_source
from arenalos._bulk.keys import Filing
from arenalos._bulk.tasks import STEPS
from arenalos._core.blocks import part_of
from arenalos._core.matrix.archive import Archive
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.store import format_of, read_matrix
from arenalos._core.matrix.writer import Shelving, is_small


@dataclasses.dataclass(frozen=True, kw_only=True)
class JobOptions:
    """What is wanted of every arena in one run."""

    folder: Path
    settings: dict[str, list[MatrixSetting]]  # for each game
    form: Form
    loading: dict[str, Any]  # the options of `load` that were given, for any game
    verify: bool
    compress: bool
    limit: int | None


class StoredMatrix(NamedTuple):
    """One matrix in the folder, which this job wrote if `is_new`, and else found there."""

    entry: Entry
    is_new: bool


def run_job(
    options: JobOptions, source: Source, threads: int, progress: Progress | None
) -> Iterator[StoredMatrix]:
    """Write the missing matrices of one arena."""
    folder, form = options.folder, options.form
    if not folder.is_dir():
        raise ArenaError(f"a worker cannot see {folder}: all must share that folder")
    arena, loading = load_source(source, options.loading)
    filings = {}  # the arena's own rules may also have been given by name
    for choice, attacker, target in options.settings[arena.grid]:
        _, rules = choice.on(arena)
        query = checked_query(arena, attacker=attacker, target=target, rules=rules, threads=threads)
        filings[query.rules, query.attacker, query.target] = Filing(query, form)
    origin = source if isinstance(source, str) else None
    shelving = Shelving(options.compress, results_version())
    is_new: dict[str, bool] = {}  # for each file that is known to be good
    for done, filing in enumerate(filings.values()):
        names = [*filing.files(filing.keys)]
        name = next((n for n in names if n in is_new or _is_intact(folder / n, options)), None)
        if name is None:
            name = names[0]
            part = part_of(progress, done * STEPS, (done + 1) * STEPS, len(filings) * STEPS)
            trace = PendingMatrix(filing.shared._replace(progress=part), form, options.limit)
            trace.save(folder / name, shelving)
            is_new[name] = True
        yield StoredMatrix(filing.entry(name, origin, loading), is_new.setdefault(name, False))
        for outdated in filing.superseded():
            with contextlib.suppress(OSError):
                (folder / outdated).unlink()


def _is_intact(path: Path, options: JobOptions) -> bool:
    """Whether a file can stay. A large one is read through only if the caller asked for that."""
    if not path.is_file():
        return False
    try:
        archive = Archive(path)
        los = read_matrix(archive)
        if not options.compress and format_of(archive) > 1:
            return False
        if not (options.verify or is_small(los.shape, options.form)):
            return True
        with zipfile.ZipFile(path) as whole:
            return whole.testzip() is None
    except (ArenaError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
