"""Rule variants as users name them: by name, by value, as a function, or in a TOML file."""

import dataclasses
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arenalos._api.games import game_of
from arenalos._base.errors import ArenaError, unknown
from arenalos._base.files import as_path
from arenalos._base.toml import check_format, check_keys, entries, located, read_toml
from arenalos._core.arena import Arena
from arenalos._core.query import checked_rules
from arenalos._core.rules.custom import RuleFunction, function_name, is_function
from arenalos._core.rules.either import AnyRules
from arenalos._core.traits import Traits

Named = tuple[str, AnyRules | RuleFunction]
FORMAT = 1
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Choice(NamedTuple):
    """A variant, chosen before any arena is known. With no `base`, it changes each arena's own."""

    name: str | None = None
    base: AnyRules | RuleFunction | None = None
    changes: tuple[tuple[str, Any], ...] = ()

    def suits(self, game: Traits) -> bool:
        """Whether this variant can be applied to the arenas of `game`."""
        if self.base is not None:
            return is_function(self.base) or isinstance(self.base, game.rules_type)
        return all(field in vars(game.rules_type()) for field, _ in self.changes)

    def on(self, arena: Arena) -> Named:
        """The name of this variant on `arena`, and the rules that it comes to there."""
        if is_function(self.base):
            return self.name or function_name(self.base), self.base
        rules = checked_rules(game_of(arena), arena, self.base)
        if self.changes:
            check_keys(dict(self.changes), [], vars(rules))
            rules = dataclasses.replace(rules, **dict(self.changes))
        return self.name or rules.name, rules

    def name_among(self, names: set[str]) -> str:
        """The name of this variant in a total of some arenas, on which it has these `names`."""
        if len(names) == 1:
            return min(names)
        changes = ", ".join(f"{field}={value}" for field, value in self.changes)
        return f"own with {changes}" if changes else "own"


OWN = Choice()


def is_file(given: object) -> bool:
    """Whether `given` stands for a rules file rather than for a variant."""
    if isinstance(given, str):
        return given.lower().endswith(".toml")
    return isinstance(given, os.PathLike)


def one_variant(path: str, arena: Arena) -> AnyRules | RuleFunction:
    """The rules in a file that must hold just one variant."""
    found = variants(arena, path)
    if len(found) > 1:
        raise ArenaError(f"{path}: holds {len(found)} variants, and this command takes one")
    return found[0][1]


def variants(arena: Arena, given: Any) -> list[Named]:
    """The variants that `given` names, for this arena. None means all."""
    own, game = arena.rules, game_of(arena).traits
    if given is None:
        others = [(name, rules) for name, rules in game.variants.items() if rules != own]
        return [(own.name, own), *others]
    return resolved(arena, choices(given, [game], own))


def resolved(arena: Arena, chosen: list[Choice]) -> list[Named]:
    """The name and the rules of each choice on `arena`. One name for two rules is refused."""
    found = [choice.on(arena) for choice in chosen]
    first: dict[str, AnyRules | RuleFunction] = {}
    for name, rules in found:
        if first.setdefault(name, rules) != rules:
            raise ArenaError(f"two different rules are called {name!r}: rename one")
    return found


def choices(given: Any, games: Collection[Traits], own: AnyRules | None = None) -> list[Choice]:
    """The variants to compare, of any of these games. `own` is the arena's rules, if known."""
    found: list[Choice] = []
    if isinstance(given, Mapping):
        found = [choice_of(each, games)._replace(name=_name(name)) for name, each in given.items()]
    elif isinstance(given, set | frozenset):
        raise ArenaError("the rest are compared with the first, so give a list and not a set")
    else:
        if isinstance(given, str | bytes | Choice) or not np.iterable(given):
            given = [given]
        for each in given:
            if is_file(each):
                found += read_rules_file(as_path(each), games, own)
            else:
                found.append(choice_of(each, games))
    if not found:
        raise ArenaError(f"no rules to compare. Known: {', '.join(variant_names(games))}")
    return found


def variant_names(games: Collection[Traits]) -> list[str]:
    """The names of the variants of all these games."""
    return [name for game in games for name in game.variants]


def choice_of(given: object, games: Collection[Traits]) -> Choice:
    """The variant for a name, a value or a function. None and "own" are each arena's own rules."""
    if isinstance(given, Choice):
        return given
    if given is None or (isinstance(given, str) and given.lower() == "own"):
        return OWN
    if is_function(given):
        return Choice(base=given)
    for game in games:
        if isinstance(given, game.rules_type):
            return Choice(base=given)
        if isinstance(given, str) and given.lower() in game.variants:
            return Choice(base=game.variants[given.lower()])
    if isinstance(given, str):
        raise unknown("rules", given, variant_names(games))
    types = " or ".join(game.rules_type.__name__ for game in games)
    raise ArenaError(f"rules must be a function, a name or {types}, not {given!r}")


def changed(
    base: object, changes: Mapping[str, Any], games: Collection[Traits], own: AnyRules | None = None
) -> Choice:
    """A variant with some fields changed, checked as far as it can be without the arena."""
    rules: Any = choice_of(base, games).base or own
    if rules is not None:
        check_keys(changes, [], vars(rules))
        return Choice(base=dataclasses.replace(rules, **changes))
    check_keys(changes, [], [field for game in games for field in vars(game.rules_type())])
    choice, faults = Choice(changes=tuple(changes.items())), []
    for rules in (each for game in games if choice.suits(game) for each in game.variants.values()):
        try:  # a mix that one variant refuses may suit another
            dataclasses.replace(rules, **changes)
        except ArenaError as error:
            faults.append(error)
        else:
            return choice
    raise faults[0] if faults else ArenaError(f"{', '.join(changes)} are not all of one game")


def read_rules_file(
    path: Path, games: Collection[Traits], own: AnyRules | None = None
) -> list[Choice]:
    """One variant for each `[[rules]]` entry, or one from the keys at the top of the file."""
    document = read_toml(path)
    with located(str(path)):
        check_format(document.pop("format", FORMAT), FORMAT)
        if "grid" in document:
            raise ArenaError("is an arena, not a rules file. Name arenas before the rules")
        if "rules" not in document and document:
            return [_variant(document, games, own, path.stem)]
        check_keys(document, ["rules"])
        found = []
        for where, entry in entries(document, "rules"):
            with located(where):
                found.append(_variant(entry, games, own, None))
        if not found:
            raise ArenaError("has no [[rules]] entry")
    return found


def _variant(
    entry: Mapping[str, Any], games: Collection[Traits], own: AnyRules | None, fallback: str | None
) -> Choice:
    """The variant that one table of a rules file describes. `fallback` names it if it does not."""
    fields = [field for game in games for field in vars(game.rules_type())]
    check_keys(entry, [], ["name", "base", *fields])
    changes = dict(entry)
    name, base = changes.pop("name", None), changes.pop("base", None)
    if base is None and isinstance(name, str) and name.lower() in variant_names(games):
        name, base, fallback = None, name, None  # as in an arena file, where `name` is the base
    choice = changed(base, changes, games, own)
    return choice._replace(name=fallback if name is None else _name(name))


def _name(name: object) -> str:
    if not isinstance(name, str) or not name.strip() or _CONTROL.search(name):
        raise ArenaError(f"the name of a variant must be one line of text in quotes, not {name!r}")
    return name
