"""A folder of saved matrices, each named after all that decides its content."""

from __future__ import annotations

import contextlib
import difflib
import io
import os
from typing import TYPE_CHECKING, Any, Unpack, overload

from arenalos._api.games import checked_query
from arenalos._api.load import built_in_names, load
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath, as_path, is_folder
from arenalos._bulk import index
from arenalos._bulk.blocks import PendingMatrix, checked_form
from arenalos._bulk.corrections import Subject, may_have_changed, results_version
from arenalos._bulk.index import Entry, setting_of
from arenalos._bulk.inputs import load_again
from arenalos._bulk.keys import Filing
from arenalos._bulk.named import find_named, missing, rules_of
from arenalos._core.matrix.archive import Archive
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.matrix import Matrix, provenance_of
from arenalos._core.matrix.store import open_matrix, read_matrix
from arenalos._core.matrix.writer import Shelving, write_members

if TYPE_CHECKING:
    from pathlib import Path

    from arenalos._core.arena import Arena
    from arenalos._core.keywords import FormKeywords
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table


class Library:
    """A folder that `precompute` filled. Any number of threads and processes may read it at once.

    >>> import arenalos, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     summary = arenalos.precompute("factory", folder, rules=["two-segment", "diagram"])
    ...     Library(folder).matrix("factory", rules="diagram").rules.name
    'diagram'
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = as_path(folder).absolute()
        if not is_folder(self.folder):
            raise ArenaError(f"{folder}: is not a folder. `arenalos precompute` makes one")
        self._index: tuple[object, list[Entry]] = None, []  # what the file was, and its entries

    def entries(self) -> list[Entry]:
        """What the index lists now."""
        return index.read_index(self.folder)

    @overload
    def matrix(
        self, arena: HexArena, **keywords: Unpack[FormKeywords[Rules, Unit]]
    ) -> Matrix[Rules, Unit]: ...
    @overload
    def matrix(
        self, arena: Table, **keywords: Unpack[FormKeywords[TableRules, Model]]
    ) -> Matrix[TableRules, Model]: ...
    @overload
    def matrix(
        self, arena: StrPath, **keywords: Unpack[FormKeywords[Rules | TableRules, Unit | Model]]
    ) -> Matrix: ...
    def matrix(
        self,
        arena: HexArena | Table | StrPath,
        *,
        attacker: Unit | Model | None = None,
        target: Unit | Model | None = None,
        rules: str | Rules | TableRules | None = None,
        visibility_only: bool = False,
        max_range: float | None = None,
    ) -> Matrix:
        """Open the matrix of an arena, of anything that `load` takes, or of a name in the index.

        An arena or a file is found by content, so the matrix of a board that has since been edited
        is not. A name is an entry's `arena` or its `source`, and that file need not be here.

        Nothing is traced, unless a correction to the rules has outdated the stored answers. Then
        the right ones are traced on each call, until `precompute` is run again.
        """
        form = checked_form(visibility_only, max_range)
        asked: dict[str, Any] = {"attacker": attacker, "target": target, "rules": rules}
        if not isinstance(arena, str | os.PathLike):
            return self._by_content(arena, asked, form)
        name = os.fspath(arena)
        if isinstance(name, str) and name.lower() in built_in_names():
            try:
                return self._by_content(load(name), asked, form)
            except ArenaError:  # it may have been loaded with options, or be a board of that name
                listed = [e for e in self._named(name) if e.loading or e.source != name]
                if not listed:
                    raise
        elif os.path.lexists(as_path(arena)) and not is_folder(arena):
            return self._by_content(load(arena), asked, form)
        elif not (listed := self._named(name)):
            near = difflib.get_close_matches(name, {entry.arena for entry in self._listed()}, 1)
            hint = f"Did you mean {near[0]!r}?" if near else "`arenalos info --labels` lists them"
            raise ArenaError(f"{name}: is neither a file nor an arena of {self.folder}. {hint}")
        return open_entry(self, *find_named(self.folder, name, listed, asked, form))

    def _by_content(self, arena: Arena, asked: dict[str, Any], form: Form) -> Matrix:
        query = checked_query(arena, **asked)
        filing, units = Filing(query, form), {"attacker": query.attacker, "target": query.target}
        if path := self._find(filing, filing.keys):
            return open_matrix(path, units=units)
        if path := self._find(filing, filing.outdated_keys()):
            with PendingMatrix(query, form).begun() as (source, blocks):
                shelving = Shelving(True, results_version())
                write_members(content := io.BytesIO(), source, form, blocks, shelving)
            return read_matrix(Archive(path, content.getvalue()))
        listed = [entry for entry in self._listed() if entry.fingerprint == arena.fingerprint]
        wanted = setting_of(filing.entry(next(filing.files(filing.keys))))
        raise missing(self.folder, f"{arena.name!r} as it is now", wanted, listed)

    def _find(self, filing: Filing, keys: list[str]) -> Path | None:
        """A file with one of these keys: under the arena's name, or else under another."""
        for file in filing.files(keys):
            if (self.folder / file).is_file():
                return self.folder / file
        paths = (self.folder / entry.file for entry in self._listed() if entry.key in keys)
        return next((path for path in paths if path.is_file()), None)

    def _named(self, name: str) -> list[Entry]:
        return [entry for entry in self._listed() if name in (entry.arena, entry.source)]

    def _listed(self) -> list[Entry]:
        """`entries`, read again only if the index has changed: that costs more than a look-up."""
        try:
            status = (self.folder / index.NAME).stat()
        except OSError:
            return self.entries()
        (known, entries), now = self._index, (status.st_ino, status.st_size, status.st_mtime_ns)
        if known != now:
            self._index = now, (entries := self.entries())
        return entries

    def __repr__(self) -> str:
        return f"Library({str(self.folder)!r})"


def may_be_outdated(library: Library, entry: Entry) -> bool:
    """Whether a later correction could change an entry's answers, judging without its arena."""
    if entry.results_version >= results_version():
        return False
    los = open_matrix(library.folder / entry.file)
    subject = Subject(provenance_of(los).grid, los.rules, los.attacker, los.target, los.max_range)
    return may_have_changed(subject, entry.results_version, los.rows)


def arena_of(entry: Entry) -> Arena | None:
    """An entry's arena, if its source is still there and unchanged."""
    with contextlib.suppress(ArenaError):
        if entry.source is not None:
            arena = load_again(entry.source, entry.loading)
            return arena if arena.fingerprint == entry.fingerprint else None
    return None


def open_entry(library: Library, entry: Entry, units: dict[str, Any]) -> Matrix:
    """The right answers for an entry, under the names of `units` that see as its own do."""
    path = library.folder / entry.file
    if not may_be_outdated(library, entry):
        return open_matrix(path, units=units)
    if (arena := arena_of(entry)) is None:
        raise ArenaError(
            f"{path}: was stored before a correction to the rules of sight that may change it, and "
            f"the arena {entry.arena!r} is not at hand. Run `arenalos precompute` again, or give "
            "`Library.matrix` the arena. `load_matrix` opens the file as it is"
        )
    form = Form(entry.encoding.endswith("bits"), entry.max_range)
    return library._by_content(arena, units | {"rules": rules_of(library.folder, entry)}, form)
