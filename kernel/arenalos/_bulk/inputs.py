"""What `precompute` is given: where the arenas are, and the rules and units for each grid."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arenalos._base.errors import ArenaError, unknown
from arenalos._core.arena import Arena
from arenalos._games import GAMES, game_of
from arenalos._io.files import as_path, failure
from arenalos._load import built_in_names
from arenalos._rules.either import AnyRules, AnyUnit
from arenalos._rules.hexes import Unit
from arenalos._rules.tables import Model

Source = Arena | str
"""An arena as a value, a built-in name or an absolute path."""

_SUFFIXES = (".board", ".toml")


class Setting(NamedTuple):
    """The rules and units of one matrix. None stands for the arena's default."""

    rules: AnyRules | None
    attacker: AnyUnit | None
    target: AnyUnit | None


def _each(given: Any) -> Iterable[Any]:
    """The values of an argument that takes one or many."""
    return given if np.iterable(given) and not isinstance(given, str | bytes) else [given]


def find_sources(given: object, failures: dict[str, str]) -> list[Source]:
    """Each arena that is given, or is in a folder that is given, once.

    The largest files come first, so that no worker is left with one at the end. A folder that
    cannot be listed goes into `failures`.
    """
    names: list[str] = []
    values: list[Source] = []
    for source in _each(given):
        if not isinstance(source, str | os.PathLike):
            game_of(source)  # raises unless it is an arena
            values.append(source)
        elif isinstance(source, str) and _is_built_in(source):
            names.append(source.lower())
        elif os.path.isdir(path := as_path(source).absolute()):  # noqa: PTH112 (never raises)
            names += _files_under(os.path.realpath(path), failures)
        else:
            names.append(str(Path(os.path.realpath(path.parent), path.name)))
    if not names and not values and not failures:
        where = ", ".join(map(str, _each(given))) or "an empty list"
        raise ArenaError(f"there is no .board or .toml file in {where}")
    return [*values, *sorted(dict.fromkeys(names), key=_size, reverse=True)]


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


def is_small_board(source: Source) -> bool:
    """Whether this is a `.board` of a few hundred hexes. An arena file's length says nothing."""
    return isinstance(source, str) and source.lower().endswith(".board") and _size(source) < 1 << 15


def _size(name: str) -> int:
    with contextlib.suppress(OSError):
        return Path(name).stat().st_size
    return 0


def variant_names() -> list[str]:
    """Those of every game."""
    return [name for game in GAMES.values() for name in game.variants]


def rules_named(name: str, /, **changes: object) -> AnyRules:
    """A variant of whichever game has one of that name."""
    for game in GAMES.values():
        if name.lower() in game.variants:
            return game.rules_type.named(name, **changes)
    raise unknown("rules", name, variant_names())


def settings_by_game(rules: object, units: object) -> dict[str, list[Setting]]:
    """For each key of `GAMES`, that game's rules with each of its pairs of units."""
    variants = [_checked_variant(one) for one in _each(rules)]
    if isinstance(units, tuple) and len(units) == 2 and not isinstance(units[0], tuple | list):
        units = [units]
    pairs = [] if units is None else [_checked_pair(one) for one in _each(units)]
    return {
        grid: [
            Setting(variant, *pair)
            for variant in [one for one in variants if isinstance(one, game.rules_type | None)]
            or [None]
            for pair in [one for one in pairs if isinstance(one[0], game.unit_type)]
            or [(None, None)]
        ]
        for grid, game in GAMES.items()
    }


def _checked_variant(given: object) -> AnyRules | None:
    if isinstance(given, AnyRules | None):
        return given
    if isinstance(given, str):
        return rules_named(given)
    raise ArenaError(f"rules must be names, Rules or TableRules, not {given!r}")


def _checked_pair(given: object) -> tuple[AnyUnit | None, ...]:
    match given:
        case (Unit(), Unit()) | (Model(), Model()):
            return given[0], given[1]
    raise ArenaError(
        f"units must be pairs (attacker, target) of two Units or two Models, not {given!r}"
    )


def unused_warnings(settings: dict[str, list[Setting]], grids: set[str]) -> Iterator[str]:
    """A warning if the rules, or the units, that were given are for none of these grids."""
    given = {
        "rules": {grid for grid in GAMES if any(one.rules for one in settings[grid])},
        "units": {grid for grid in GAMES if any(one.attacker for one in settings[grid])},
    }
    for what, suited in given.items():
        if grids and suited and not suited & grids:
            yield (
                f"the {what} given are for play {GAMES[suited.pop()].where}, and no such arena "
                "was found. The defaults were used"
            )
