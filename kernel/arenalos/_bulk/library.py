"""A folder of saved matrices, each named after all that decides its content."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import re
import warnings
from typing import TYPE_CHECKING, Any, Unpack, overload

from arenalos._api.games import checked_query
from arenalos._api.load import load
from arenalos._base.errors import ArenaError, ArenaWarning
from arenalos._base.files import StrPath, as_path
from arenalos._bulk.blocks import checked_form
from arenalos._bulk.index import Entry, read_index
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.matrix import Matrix
from arenalos._core.matrix.provenance import fields_of
from arenalos._core.matrix.store import load_matrix
from arenalos._core.query import Query
from arenalos._core.rules.either import AnyRules, AnyUnit

if TYPE_CHECKING:
    from arenalos._core.keywords import FormKeywords
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

RESULTS_VERSION = 2
"""Raise it whenever any kernel's answer changes: `precompute` then redoes every matrix."""


def entry_for(
    query: Query, form: Form, source: str | None = None, loading: str = "", age: int = 0
) -> Entry:
    """The index entry for a matrix, or for the one from `age` versions of the results ago.

    Its key is stored data: the text under it must never change.
    """
    arena, version = query.arena, RESULTS_VERSION - age
    rules, setting = _spell(query.rules, query.attacker, query.target, form)
    content = f"{version} {arena.fingerprint} {setting}"
    key = hashlib.sha256(content.encode()).hexdigest()[:20]
    stem = re.sub(r"[^a-z0-9]+", "-", arena.name.lower())[:80].strip("-") or "arena"
    return Entry(
        file=f"{stem}.{rules.partition(' ')[0]}.{key}.npz",
        arena=arena.name,
        source=source,
        loading=loading,
        rules=rules,
        attacker=fields_of(query.attacker),
        target=fields_of(query.target),
        encoding=form.encoding,
        max_range=form.max_range,
        fingerprint=arena.fingerprint,
        results_version=version,
        key=key,
    )


def file_names(query: Query, entry: Entry) -> list[str]:
    """The names that this matrix's file may have, starting with the one that it is given.

    Changed rules are named after the nearest variant, which an earlier release may have lacked.
    """
    stem, variant, rest = entry.file.split(".", 2)
    others = [] if entry.rules == variant else query.game.traits.variants
    return [entry.file, *(f"{stem}.{name}.{rest}" for name in others if name != variant)]


def outdated_entries(query: Query, form: Form) -> list[Entry]:
    """What earlier releases would have stored for this question, the newest first."""
    return [entry_for(query, form, age=age) for age in range(1, RESULTS_VERSION)]


@functools.lru_cache(256)  # for a table this costs more than opening the matrix
def _spell(rules: AnyRules, attacker: AnyUnit, target: AnyUnit, form: Form) -> tuple[str, str]:
    """The name of the rules, and the text that stands for rules, units and form in a key."""
    parts = [*map(_given_fields, (rules, attacker, target)), [form.visibility_only, form.max_range]]
    return rules.name, json.dumps(parts, sort_keys=True)


def _given_fields(value: Any) -> dict[str, Any]:
    """The fields that it takes to make these rules, or this unit, again.

    Defaults are left out, so that a field added later changes no key. That includes a default
    that follows from the other fields, which shows when the value is made without it.
    """
    kind = type(value)
    usual, own = kind(), fields_of(value)
    given = {name: field for name, field in own.items() if field != getattr(usual, name)}
    implied = kind(**given)  # a hovercraft 2 levels high differs from this, but not from a Mech
    given |= {name: field for name, field in own.items() if field != getattr(implied, name)}
    for name in reversed([*given]):  # the newest first, so that the older ones stay
        others = {other: field for other, field in given.items() if other != name}
        with contextlib.suppress(ArenaError):  # the others may be invalid without it
            if kind(**others) == value:
                given = others
    return given


class Library:
    """A folder that `precompute` filled. Any number of threads and processes may read it at once.

    A release that adds a field to the rules or to a unit changes no key, since an added field is
    left out of the digest while it is at its default.

    >>> import arenalos, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     summary = arenalos.precompute("factory", folder, rules=["two-segment", "diagram"])
    ...     Library(folder).matrix("factory", rules="diagram").rules.name
    'diagram'
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = as_path(folder).absolute()
        if not os.path.isdir(self.folder):  # noqa: PTH112 (never raises)
            raise ArenaError(f"{folder}: is not a folder. `arenalos precompute` makes one")
        self._files: dict[str, str] = {}

    def entries(self) -> list[Entry]:
        """What the index lists now."""
        return read_index(self.folder)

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
        """Open the matrix of an arena, or of anything that `load` takes. Nothing is traced.

        It is found by content, so the matrix of a board that has since been edited is not. One
        that was stored before a correction to the rules comes with a warning.
        """
        if isinstance(arena, str | os.PathLike):
            arena = load(arena)
        query = checked_query(arena, attacker=attacker, target=target, rules=rules)
        form = checked_form(visibility_only, max_range)
        wanted = entry_for(query, form)
        for file in (*file_names(query, wanted), self._files.get(wanted.key)):
            if file and (self.folder / file).is_file():
                return load_matrix(self.folder / file)
        entries = self.entries()  # the same arena may be there under another name
        self._files = {entry.key: entry.file for entry in entries}
        if wanted.key in self._files:
            return load_matrix(self.folder / self._files[wanted.key])
        for older in outdated_entries(query, form):
            if (path := self.folder / self._files.get(older.key, older.file)).is_file():
                warnings.warn(
                    f"{path}: was stored before a correction to the rules of sight, so some of its "
                    "answers may be wrong. Run `arenalos precompute` again to redo it",
                    ArenaWarning,
                    stacklevel=2,
                )
                return load_matrix(path)
        others = dict.fromkeys(e.setting for e in entries if e.fingerprint == arena.fingerprint)
        others.pop(wanted.setting, None)  # listed, but its file is gone
        has = f" It has: {'; '.join(others)}." if others else ""
        raise ArenaError(
            f"{self.folder}: has no matrix of {arena.name!r} as it is now, for {wanted.setting}."
            f"{has} Add it with `arenalos precompute`"
        )

    def __repr__(self) -> str:
        return f"Library({str(self.folder)!r})"
