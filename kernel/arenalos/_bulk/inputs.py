"""What `precompute` and `study` are given: the arenas, and the rules and units for each grid."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arenalos._api.games import game_of
from arenalos._api.load import built_in_names, grid_of, load
from arenalos._api.rulesfile import OWN, Choice, choice_of, is_file, read_rules_file
from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._base.files import as_path, failure, is_folder
from arenalos._core.arena import Arena
from arenalos._core.query import no_function
from arenalos._core.rules.custom import is_function
from arenalos._core.rules.either import AnyUnit
from arenalos._core.rules.hexes import Unit
from arenalos._core.rules.tables import Model, inches
from arenalos._core.traits import TRAITS

Source = Arena | str
"""An arena as a value, a built-in name or an absolute path."""

_SUFFIXES = (".board", ".toml")
_LOADING_OPTIONS = {"hex": "interiors", "table": "grid_step"}
"""For each game, the keyword of `load` that changes an arena's positions."""


class MatrixSetting(NamedTuple):
    """The rules and units of one matrix. None stands for the default unit."""

    rules: Choice
    attacker: AnyUnit | None
    target: AnyUnit | None


def _each(given: Any) -> Iterable[Any]:
    """The values of an argument that takes one or many."""
    return given if np.iterable(given) and not isinstance(given, str | bytes | Choice) else [given]


def find_sources(given: object, failures: dict[str, str], rules: object) -> list[Source]:
    """Each arena that is given, or is in a folder that is given, once.

    The largest files come first, so that no worker is left with one at the end. A folder that
    cannot be listed goes into `failures`. A file that is among the `rules` is no arena.
    """
    rules_files = {os.path.realpath(as_path(one)) for one in _each(rules) if is_file(one)}
    names: list[str] = []
    values: list[Source] = []
    for source in _each(given):
        if not isinstance(source, str | os.PathLike):
            game_of(source)  # raises unless it is an arena
            values.append(source)
        elif isinstance(source, str) and _is_built_in(source):
            names.append(source.lower())
        elif is_folder(path := as_path(source).absolute()):
            found = _files_under(os.path.realpath(path), failures)
            names += [name for name in found if name not in rules_files]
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


def board_bytes(source: Source) -> int:
    """The length of a `.board`, or else 0: an arena file's length says nothing of its size."""
    return _size(source) if isinstance(source, str) and source.lower().endswith(".board") else 0


def _size(name: str) -> int:
    with contextlib.suppress(OSError):
        return Path(name).stat().st_size
    return 0


def checked_loading(interiors: object, grid_step: object) -> dict[str, Any]:
    """The options of `load` that were given, for any game."""
    loading = {
        "interiors": flag("interiors", interiors),
        "grid_step": None if grid_step is None else inches("grid_step", grid_step, 1e-6),
    }
    return {option: value for option, value in loading.items() if value}


def load_source(source: Source, loading: dict[str, Any]) -> tuple[Arena, str]:
    """Load an arena with whichever of the `loading` options is for its game.

    Also gives that option as the text of `Entry.loading`.
    """
    if not isinstance(source, str):
        return source, ""
    arena = load(source)
    option = _LOADING_OPTIONS[arena.grid]
    if option not in loading:
        return arena, ""
    value = loading[option]
    return load(source, **{option: value}), option if value is True else f"{option}={value:g}"


def load_again(source: str, loading: str) -> Arena:
    """The arena that `load_source` gave with this text of its option."""
    option, _, value = loading.partition("=")
    return load_source(source, {option: float(value) if value else True})[0]


def reusable(given: Any) -> Any:
    """`given`, or a list of its items if it is an iterator, which can be read only once."""
    return list(given) if isinstance(given, Iterator) else given


def settings_by_game(rules: object, units: object) -> dict[str, list[MatrixSetting]]:
    """For each game's `grid`, each of the rules that suit it with each pair of units that do."""
    variants, games = list[Choice](), TRAITS.values()
    for one in _each(rules):
        variants += (
            read_rules_file(as_path(one), games) if is_file(one) else [choice_of(one, games)]
        )
    for variant in variants:
        if is_function(variant.base):  # a key could not tell one version of it from the next
            raise no_function(variant.base)
    if isinstance(units, tuple) and len(units) == 2 and not isinstance(units[0], tuple | list):
        units = [units]
    pairs = [] if units is None else [_checked_pair(one) for one in _each(units)]
    return {
        grid: [
            MatrixSetting(variant, *pair)
            for variant in [one for one in variants if one.suits(game)] or [OWN]
            for pair in [one for one in pairs if isinstance(one[0], game.unit_type)]
            or [(None, None)]
        ]
        for grid, game in TRAITS.items()
    }


def _checked_pair(given: object) -> tuple[AnyUnit | None, ...]:
    match given:
        case (Unit(), Unit()) | (Model(), Model()):
            return given[0], given[1]
    raise ArenaError(
        f"units must be pairs (attacker, target) of two Units or two Models, not {given!r}"
    )


def require_use(settings: dict[str, list[MatrixSetting]], sources: list[Source]) -> None:
    """Refuse rules, or units, if all that were given are for a game that none of the arenas is."""
    given = {
        "rules": [grid for grid in TRAITS if any(one.rules != OWN for one in settings[grid])],
        "units": [grid for grid in TRAITS if any(one.attacker for one in settings[grid])],
    }
    for what, grids in given.items():
        if sources and grids and not any(_may_be(source, grids) for source in sources):
            raise ArenaError(
                f"the {what} given are for play {TRAITS[grids[0]].where}, and none of these "
                f"arenas is. Give {what} that suit them, or none"
            )


def _may_be(source: Source, grids: list[str]) -> bool:
    """Whether an arena is of one of these games, or is unreadable and will be reported as that."""
    try:
        return (grid_of(source) if isinstance(source, str) else source.grid) in grids
    except ArenaError:
        return True
