"""Rule variants as users name them: by name, by value, or in a TOML file."""

import dataclasses
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._core.arena import Arena
from arenalos._core.query import checked_rules
from arenalos._games import game_of
from arenalos._io.files import as_path
from arenalos._io.toml import check_format, check_keys, entries, located, read_toml
from arenalos._rules.either import AnyRules

Named = tuple[str, AnyRules]
FORMAT = 1
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def is_file(given: object) -> bool:
    """Whether `given` stands for a rules file rather than for a variant."""
    if isinstance(given, str):
        return given.lower().endswith(".toml")
    return isinstance(given, os.PathLike)


def one_variant(path: str, arena: Arena) -> AnyRules:
    """The rules in a file that must hold just one variant."""
    found = read_rules_file(as_path(path), arena)
    if len(found) > 1:
        raise ArenaError(f"{path}: holds {len(found)} variants, and only `compare` takes several")
    return found[0][1]


def variants(arena: Arena, given: Any) -> list[Named]:
    """The variants that `given` names, for this arena. None means all."""
    own, known = arena.rules, game_of(arena).variants
    if given is None:
        others = [(name, rules) for name, rules in known.items() if rules != own]
        return [(own.name, own), *others]
    found: list[Named] = []
    if isinstance(given, Mapping):
        found = [(_name(name), _checked(arena, rules)) for name, rules in given.items()]
    elif isinstance(given, set | frozenset):
        raise ArenaError("the rest are compared with the first, so give a list and not a set")
    else:
        if isinstance(given, str | bytes) or not np.iterable(given):
            given = [given]
        for each in given:
            if is_file(each):
                found += read_rules_file(as_path(each), arena)
            else:
                rules = _checked(arena, each)
                found.append((rules.name, rules))
    if not found:
        raise ArenaError(f"no rules to compare. Known: {', '.join(known)}")
    first: dict[str, AnyRules] = {}
    for name, rules in found:
        if first.setdefault(name, rules) != rules:
            raise ArenaError(f"two different rules are called {name!r}: rename one")
    return found


def read_rules_file(path: Path, arena: Arena) -> list[Named]:
    """One variant for each `[[rules]]` entry, or one from the keys at the top of the file."""
    document = read_toml(path)
    with located(str(path)):
        check_format(document.pop("format", FORMAT), FORMAT)
        if "grid" in document:
            raise ArenaError("is an arena, not a rules file. Name arenas before the rules")
        if "rules" not in document and document:
            return [_variant(document, arena, path.stem)]
        check_keys(document, ["rules"])
        found = []
        for where, entry in entries(document, "rules"):
            with located(where):
                found.append(_variant(entry, arena, None))
        if not found:
            raise ArenaError("has no [[rules]] entry")
    return found


def _variant(entry: Mapping[str, Any], arena: Arena, fallback: str | None) -> Named:
    check_keys(entry, [], ["name", "base", *vars(arena.rules)])
    changes = dict(entry)
    name, base = changes.pop("name", None), changes.pop("base", None)
    if base is None and isinstance(name, str) and name.lower() in game_of(arena).variants:
        name, base, fallback = None, name, None  # as in an arena file, where `name` is the base
    rules = dataclasses.replace(_checked(arena, base), **changes)
    return _name(name) if name is not None else fallback or rules.name, rules


def _checked(arena: Arena, given: object) -> AnyRules:
    return checked_rules(game_of(arena), arena, given)


def _name(name: object) -> str:
    if not isinstance(name, str) or not name.strip() or _CONTROL.search(name):
        raise ArenaError(f"the name of a variant must be one line of text in quotes, not {name!r}")
    return name
