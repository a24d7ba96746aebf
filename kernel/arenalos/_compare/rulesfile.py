"""Rule variants as users name them: by name, by value, or in a TOML file."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from arenalos._base.errors import ArenaError
from arenalos._hex.readers.values import check_format
from arenalos._io.files import as_path
from arenalos._io.toml import check_keys, entries, located, read_toml
from arenalos._rules import hexes, tables

AnyRules = hexes.Rules | tables.TableRules
Named = tuple[str, AnyRules]
FORMAT = 1
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def is_file(given: object) -> bool:
    """Whether `given` stands for a rules file rather than for a variant."""
    if isinstance(given, str):
        return given.lower().endswith(".toml")
    return isinstance(given, os.PathLike)


def one_variant(path: str, own: AnyRules) -> AnyRules:
    """The rules in a file that must hold just one variant."""
    found = read_rules_file(as_path(path), own)
    if len(found) > 1:
        raise ArenaError(f"{path}: holds {len(found)} variants, and only `compare` takes several")
    return found[0][1]


def variants(own: AnyRules, given: object) -> list[Named]:
    """The variants that `given` names, for an arena whose rules are `own`. None means all."""
    if given is None:
        others = [(name, rules) for name, rules in _known(own).items() if rules != own]
        return [(own.name, own), *others]
    found: list[Named] = []
    if isinstance(given, Mapping):
        found = [(_name(name), _checked(own, rules)) for name, rules in given.items()]
    elif isinstance(given, set | frozenset):
        raise ArenaError("the rest are compared with the first, so give a list and not a set")
    else:
        several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
        for each in given if several else [given]:  # type: ignore[attr-defined]
            if is_file(each):
                found += read_rules_file(as_path(each), own)
            else:
                rules = _checked(own, each)
                found.append((rules.name, rules))
    if not found:
        raise ArenaError(f"no rules to compare. Known: {', '.join(_known(own))}")
    first: dict[str, AnyRules] = {}
    for name, rules in found:
        if first.setdefault(name, rules) != rules:
            raise ArenaError(f"two different rules are called {name!r}: rename one")
    return found


def read_rules_file(path: Path, own: AnyRules) -> list[Named]:
    """One variant for each `[[rules]]` entry, or one from the keys at the top of the file."""
    document = read_toml(path)
    with located(str(path)):
        check_format(document.pop("format", FORMAT), FORMAT)
        if "grid" in document:
            raise ArenaError("is an arena, not a rules file. Name arenas before the rules")
        if "rules" not in document and document:
            return [_variant(document, own, path.stem)]
        check_keys(document, ["rules"])
        found = []
        for where, entry in entries(document, "rules"):
            with located(where):
                found.append(_variant(entry, own, None))
        if not found:
            raise ArenaError("has no [[rules]] entry")
    return found


def _variant(entry: Mapping[str, Any], own: AnyRules, fallback: str | None) -> Named:
    check_keys(entry, [], ["name", "base", *(field.name for field in dataclasses.fields(own))])
    changes = dict(entry)
    name, base = changes.pop("name", None), changes.pop("base", None)
    if base is None and isinstance(name, str) and name.lower() in _known(own):
        name, base, fallback = None, name, None  # as in an arena file, where `name` is the base
    rules = dataclasses.replace(own if base is None else _checked(own, base), **changes)
    return _name(name) if name is not None else fallback or rules.name, rules


def _known(own: AnyRules) -> Mapping[str, AnyRules]:
    return hexes.VARIANTS if isinstance(own, hexes.Rules) else tables.VARIANTS


def _checked(own: AnyRules, given: Any) -> AnyRules:
    if isinstance(given, type(own)):
        return given
    if isinstance(given, AnyRules):
        raise ArenaError(f"this arena takes {type(own).__name__}, not {type(given).__name__}")
    return type(own).named(given)


def _name(name: object) -> str:
    if not isinstance(name, str) or not name.strip() or _CONTROL.search(name):
        raise ArenaError(f"the name of a variant must be one line of text in quotes, not {name!r}")
    return name
