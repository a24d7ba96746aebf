"""Finding a matrix in a library's index by its arena's name, with no arena at hand."""

from pathlib import Path
from typing import Any, NamedTuple

from arenalos._api.games import GAMES
from arenalos._base.errors import ArenaError
from arenalos._bulk.games import plainest
from arenalos._bulk.index import Entry, setting_of, spell_setting
from arenalos._core.arena import Game
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.provenance import fields_of
from arenalos._core.matrix.store import load_matrix
from arenalos._core.query import checked_unit, named_rules
from arenalos._core.rules.either import AnyRules


class Found(NamedTuple):
    """An entry, and the `attacker` and `target` that were asked for."""

    entry: Entry
    units: dict[str, Any]


def find_named(
    folder: Path, name: str, listed: list[Entry], asked: dict[str, Any], form: Form
) -> Found:
    """The one of the entries of the arena `name` that has the `asked` rules and units."""
    game = game_of_entry(listed[0])
    if any(game_of_entry(entry) is not game for entry in listed):
        raise _several(folder, name, listed)
    units = {end: checked_unit(game, f"the {end}", asked[end]) for end in ("attacker", "target")}
    rules = None if asked["rules"] is None else named_rules(game, asked["rules"])
    found = [e for e in listed if (e.encoding, e.max_range) == (form.encoding, form.max_range)]
    if rules is not None:
        found = [e for e in found if e.rules == rules.name or rules_of(folder, e) == rules]
    else:
        found = [entry for entry in found if _has_own_rules(entry, listed)]
    found = [entry for entry in found if _has_units(entry, rules_of(folder, entry), units)]
    keys = {(entry.source, entry.loading, entry.fingerprint): entry.key for entry in found}
    if len(set(keys.values())) > 1:
        raise _several(folder, name, found)
    if not found:
        spelled = "its own rules" if rules is None else rules.name
        attacker, target = map(fields_of, units.values())
        wanted = spell_setting(spelled, attacker, target, form.encoding, form.max_range)
        raise missing(folder, repr(name), wanted, listed)
    return Found(max(found, key=lambda entry: entry.results_version), units)


def missing(folder: Path, arena: str, wanted: str, listed: list[Entry]) -> ArenaError:
    """The error for a setting that is not among an arena's entries, or whose file is gone."""
    others = dict.fromkeys(setting for setting in map(setting_of, listed) if setting != wanted)
    has = f" It has: {'; '.join(others)}." if others else ""
    return ArenaError(
        f"{folder}: has no matrix of {arena}, for {wanted}.{has} Add it with `arenalos precompute`"
    )


def game_of_entry(entry: Entry) -> Game:
    """The game of an entry's arena, which is the one whose units have such fields."""
    for game in GAMES.values():
        if (
            fields_of(game.traits.default_unit).keys()
            <= entry.attacker.keys()
            <= (vars(game.traits.default_unit).keys())
        ):
            return game
    raise ArenaError(f"{entry.file}: has units that only a newer arenalos knows. Upgrade")


def units_of(entry: Entry) -> dict[str, Any]:
    """An entry's `attacker` and `target`, as values."""
    unit = game_of_entry(entry).traits.unit_type
    return {"attacker": unit(**entry.attacker), "target": unit(**entry.target)}


def rules_of(folder: Path, entry: Entry) -> AnyRules:
    """An entry's rules as a value. The index only names them, so changed ones are read."""
    variants = game_of_entry(entry).traits.variants
    return variants.get(entry.rules) or load_matrix(folder / entry.file).rules


def _has_own_rules(entry: Entry, listed: list[Entry]) -> bool:
    """Whether an entry's rules are the default for its arena, whose entries are all `listed`.

    Where the index does not say, a board has its usual rules, and any other arena its only ones.
    """
    if entry.own_rules is not None:
        return entry.own_rules
    if (entry.source or "").lower().endswith(".board"):
        return entry.rules == "total-warfare"
    return all(other.rules == entry.rules for other in listed)


def _has_units(entry: Entry, rules: AnyRules, units: dict[str, Any]) -> bool:
    return all(
        plainest(None, rules, unit, is_target=end == "target")
        == plainest(None, rules, units[end], is_target=end == "target")
        for end, unit in units_of(entry).items()
    )


def _several(folder: Path, name: str, entries: list[Entry]) -> ArenaError:
    sources = dict.fromkeys(f"{e.source or 'a value'} {e.loading}".strip() for e in entries)
    return ArenaError(
        f"{folder}: has several arenas named {name!r}, from: {'; '.join(sources)}. "
        "Give the source in full, or the arena"
    )
