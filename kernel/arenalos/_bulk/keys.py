"""The keys and names of a library's files. They are stored data, and must never change."""

import contextlib
import functools
import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from arenalos._base.errors import ArenaError
from arenalos._bulk.corrections import Subject, oldest_right, results_version
from arenalos._bulk.games import beyond_fingerprint, plainest
from arenalos._bulk.index import Entry
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.provenance import fields_of
from arenalos._core.query import Query
from arenalos._core.rules.either import AnyRules, AnyUnit


def key_of(query: Query, form: Form, version: int) -> str:
    """The key of a matrix of exactly these units, whose answers last changed in `version`."""
    setting = _spell(query.rules, query.attacker, query.target, form)[1]
    content = f"{version} {query.arena.fingerprint} {setting}"
    if version > 2:  # which is when an arena's answers first depended on more
        content += beyond_fingerprint(query.arena)
    return hashlib.sha256(content.encode()).hexdigest()[:20]


class Filing:
    """Where a library keeps the answers to one question, or kept them once.

    Attributes:
        shared: The question for the plainest units that have the same answers, which is traced.
        keys: Those under which the answers are right. A new file gets the first. The other is that
            of the very units asked for, under which an earlier release filed them.
    """

    def __init__(self, query: Query, form: Form) -> None:
        arena, rules = query.arena, query.rules
        self.query, self.form = query, form
        self.shared = query._replace(
            attacker=plainest(arena, rules, query.attacker, is_target=False),
            target=plainest(arena, rules, query.target, is_target=True),
        )
        subject = Subject(arena.grid, rules, query.attacker, query.target, form.max_range)
        self._version = oldest_right(subject, arena)
        self.keys = self._keys(self._version)
        self._rules = _spell(rules, query.attacker, query.target, form)[0]
        self._stem = re.sub(r"[^a-z0-9]+", "-", arena.name.lower())[:80].strip("-") or "arena"

    def outdated_keys(self) -> list[str]:
        """The keys of the answers from before a correction that can change them."""
        return [key for version in range(1, self._version) for key in self._keys(version)]

    def superseded(self) -> Iterator[str]:
        """The names of the outdated files that can go, since they are right for no arena."""
        return self.files([] if beyond_fingerprint(self.query.arena) else self.outdated_keys())

    def files(self, keys: list[str]) -> Iterator[str]:
        """The names that a file with one of these keys may have, starting with a new one's.

        Changed rules are named after the nearest variant, which an earlier release may have lacked.
        """
        variant, _, changes = self._rules.partition(" ")
        variants = dict.fromkeys([variant, *(self.query.game.traits.variants if changes else ())])
        return (f"{self._stem}.{name}.{key}.npz" for key in keys for name in variants)

    def entry(self, file: str, source: str | None = None, loading: str = "") -> Entry:
        """The index entry which says that `file` has these answers."""
        query, arena = self.query, self.query.arena
        return Entry(
            file=file,
            arena=arena.name,
            source=source,
            loading=loading,
            rules=self._rules,
            attacker=fields_of(query.attacker),
            target=fields_of(query.target),
            encoding=self.form.encoding,
            max_range=self.form.max_range,
            fingerprint=arena.fingerprint,
            results_version=results_version(),
            key=file.split(".")[-2],
            own_rules=query.rules == arena.rules,
        )

    def _keys(self, version: int) -> list[str]:
        return [*dict.fromkeys(key_of(q, self.form, version) for q in (self.shared, self.query))]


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
