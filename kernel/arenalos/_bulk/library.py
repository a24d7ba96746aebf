"""A folder of saved matrices, each named after all that decides its content."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import json
import os
import re
from typing import Any

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._bulk.blocks import checked_arena, checked_form
from arenalos._bulk.index import Entry, read_index
from arenalos._io.files import StrPath, as_path
from arenalos._matrix.encodings import Form
from arenalos._matrix.matrix import Matrix
from arenalos._matrix.provenance import fields_of
from arenalos._matrix.store import GRIDS, load_matrix

RESULTS_VERSION = 1
"""Raise it whenever any kernel's answer changes: `precompute` then redoes every matrix."""


@dataclasses.dataclass(frozen=True)
class Setting:
    """All but the arena that decides a matrix."""

    rules: Any
    attacker: Any
    target: Any
    form: Form

    @classmethod
    def on(cls, arena: Any, rules: Any, attacker: Any, target: Any, form: Form) -> Setting:
        """With names and defaults resolved for this arena."""
        rule_class, unit_class = GRIDS[arena.grid]
        if not isinstance(rules, rule_class):
            rules = arena.rules if rules is None else rule_class.named(rules)
        units = [unit_class() if unit is None else unit for unit in (attacker, target)]
        for unit in units:
            if not isinstance(unit, unit_class):
                raise ArenaError(f"a unit here is an arenalos.{unit_class.__name__}, not {unit!r}")
        return cls(rules, units[0], units[1], form)

    def entry(self, arena: Any, source: str | None = None, loading: str = "") -> Entry:
        """The index entry for this arena's matrix."""
        rules, spelt = _spell(self)
        content = f"{RESULTS_VERSION} {arena.fingerprint} {spelt}"
        key = hashlib.sha256(content.encode()).hexdigest()[:20]
        stem = re.sub(r"[^a-z0-9]+", "-", arena.name.lower())[:80].strip("-") or "arena"
        return Entry(
            file=f"{stem}.{rules.partition(' ')[0]}.{key}.npz",
            arena=arena.name,
            source=source,
            loading=loading,
            rules=rules,
            attacker=fields_of(self.attacker),
            target=fields_of(self.target),
            encoding=self.form.encoding,
            max_range=self.form.max_range,
            fingerprint=arena.fingerprint,
            results_version=RESULTS_VERSION,
            key=key,
        )


@functools.lru_cache(256)
def _spell(setting: Setting) -> tuple[str, str]:
    """The name of its rules, and the whole of it as text."""
    # Defaults are left out, so that a field added to the rules or a unit changes no key.
    values = [
        dict(fields_of(value).items() - fields_of(type(value)()).items())
        for value in (setting.rules, setting.attacker, setting.target)
    ]
    return setting.rules.name, json.dumps([*values, setting.form], sort_keys=True)


class Library:
    """A folder that `precompute` filled. Any number of threads and processes may read it at once.

    >>> import tempfile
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

    def matrix(
        self,
        arena: Any,
        *,
        attacker: Any = None,
        target: Any = None,
        rules: Any = None,
        visibility_only: bool = False,
        max_range: float | None = None,
    ) -> Matrix:
        """Open the matrix of an arena, or of anything that `load` takes. Nothing is traced.

        It is found by content, so the matrix of a board that has since been edited is not.
        """
        arena = checked_arena(
            arenalos.load(arena) if isinstance(arena, str | os.PathLike) else arena
        )
        form = checked_form(visibility_only, max_range)
        wanted = Setting.on(arena, rules, attacker, target, form).entry(arena)
        for file in (wanted.file, self._files.get(wanted.key)):
            if file and (self.folder / file).is_file():
                return load_matrix(self.folder / file)
        entries = self.entries()  # the same arena may be there under another name
        self._files = {entry.key: entry.file for entry in entries}
        if wanted.key in self._files:
            return load_matrix(self.folder / self._files[wanted.key])
        others = dict.fromkeys(e.setting for e in entries if e.fingerprint == arena.fingerprint)
        others.pop(wanted.setting, None)  # from an older kernel
        has = f" It has: {'; '.join(others)}." if others else ""
        raise ArenaError(
            f"{self.folder}: has no matrix of {arena.name!r} as it is now, for {wanted.setting}."
            f"{has} Add it with `arenalos precompute`"
        )

    def __repr__(self) -> str:
        return f"Library({str(self.folder)!r})"
