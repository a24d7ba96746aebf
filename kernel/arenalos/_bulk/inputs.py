"""What `precompute` is given: where the arenas are, and the rules and units for each grid."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from arenalos._base.errors import ArenaError, unknown
from arenalos._bulk.blocks import checked_arena
from arenalos._bulk.library import Setting
from arenalos._io.files import as_path, failure
from arenalos._load import built_in_names
from arenalos._matrix.encodings import Form
from arenalos._matrix.store import GRIDS
from arenalos._rules import hexes, tables

_SUFFIXES = (".board", ".toml")
_PLAIN = {grid: unit() for grid, (_, unit) in GRIDS.items()}


def listed(given: Any) -> list[Any]:
    """One value or many, as a list."""
    many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return list(given) if many else [given]


def find_sources(given: Any, failures: dict[str, str]) -> list[Any]:
    """Each arena once, as a value, a built-in name or an absolute path.

    The largest files come first, so that no worker is left with one at the end. A folder that
    cannot be listed goes into `failures`.
    """
    names: list[str] = []
    values = []
    for source in listed(given):
        if not isinstance(source, str | os.PathLike):
            values.append(checked_arena(source))
        elif isinstance(source, str) and _is_built_in(source):
            names.append(source.lower())
        elif os.path.isdir(path := as_path(source).absolute()):  # noqa: PTH112 (never raises)
            names += _files_under(os.path.realpath(path), failures)
        else:
            names.append(str(Path(os.path.realpath(path.parent), path.name)))
    if not names and not values and not failures:
        where = ", ".join(map(str, listed(given))) or "an empty list"
        raise ArenaError(f"there is no .board or .toml file in {where}")
    return values + sorted(dict.fromkeys(names), key=_size, reverse=True)


def _is_built_in(name: str) -> bool:
    return name.lower() in built_in_names() and not Path(name).is_dir()


def _files_under(folder: str, failures: dict[str, str]) -> Iterator[str]:
    def note(error: OSError) -> None:
        failures[error.filename] = str(failure(error.filename, "read", error))

    seen = {folder}
    for parent, folders, files in os.walk(folder, onerror=note, followlinks=True):
        inside = []
        for name in sorted(name for name in folders if not name.startswith(".")):
            real = os.path.realpath(Path(parent, name))
            if real not in seen and not Path(folder).is_relative_to(real):  # a link may lead back
                seen.add(real)
                inside.append(name)
        folders[:] = inside
        real_parent = os.path.realpath(parent)
        for name in sorted(files):
            if name.lower().endswith(_SUFFIXES) and not name.startswith("."):
                yield str(Path(real_parent, name))


def is_small_board(source: Any) -> bool:
    """Whether this is a `.board` of a few hundred hexes. An arena file's length says nothing."""
    return isinstance(source, str) and source.lower().endswith(".board") and _size(source) < 1 << 15


def _size(name: str) -> int:
    with contextlib.suppress(OSError):
        return Path(name).stat().st_size
    return 0


def rules_named(name: str, /, **changes: Any) -> Any:
    """A variant of either grid."""
    if name.lower() in tables.VARIANTS:
        return tables.TableRules.named(name, **changes)
    if name.lower() in hexes.VARIANTS:
        return hexes.Rules.named(name, **changes)
    raise unknown("rules", name, [*hexes.VARIANTS, *tables.VARIANTS])


def unused(settings: dict[str, list[Setting]], grids: set[str]) -> Iterator[str]:
    """A warning if the rules, or the units, that were given are for none of these grids."""
    given = {
        "rules": {grid for grid in GRIDS for one in settings[grid] if one.rules is not None},
        "units": {grid for grid in GRIDS if settings[grid][0].attacker is not _PLAIN[grid]},
    }
    for what, suited in given.items():
        if grids and suited and not suited & grids:
            kind = "hex arenas" if "hex" in suited else "tables"
            yield f"the {what} given are for {kind}, and none was found. The defaults were used"


def settings_by_grid(rules: Any, units: Any, form: Form) -> dict[str, list[Setting]]:
    """Each grid's own rules with each of its own pairs; the defaults where it was given none."""
    variants = [rules_named(one) if isinstance(one, str) else one for one in listed(rules)]
    for variant in variants:
        if not isinstance(variant, hexes.Rules | tables.TableRules | None):
            raise ArenaError(f"rules must be names, Rules or TableRules, not {variant!r}")
    pairs = [] if units is None else listed(units)
    kinds = (hexes.Unit, tables.Model)
    if isinstance(units, tuple) and len(units) == 2 and isinstance(units[0], kinds):
        pairs = [units]
    for pair in pairs:
        is_pair = isinstance(pair, tuple | list) and len(pair) == 2
        if not is_pair or not any(all(isinstance(unit, kind) for unit in pair) for kind in kinds):
            raise ArenaError(
                f"units must be pairs (attacker, target) of two Units or two Models, not {pair!r}"
            )
    return {
        grid: [
            Setting(variant, attacker, target, form)
            for variant in [v for v in variants if isinstance(v, rule_class | None)] or [None]
            for attacker, target in [p for p in pairs if isinstance(p[0], unit)]
            or [(_PLAIN[grid],) * 2]
        ]
        for grid, (rule_class, unit) in GRIDS.items()
    }
