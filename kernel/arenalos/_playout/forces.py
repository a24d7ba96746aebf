"""A force as users give one: a list of units, a built-in name or a TOML file."""

import inspect
import itertools
import os
import reprlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from arenalos._api.rulesfile import is_file
from arenalos._base.checks import NOT_TEXT
from arenalos._base.errors import ArenaError, unknown, whole_number
from arenalos._base.files import as_path
from arenalos._base.toml import check_format, check_keys, entries, located, read_toml
from arenalos._core.rules.hexes import Unit
from arenalos._core.weapons import Weapon
from arenalos._moves.combatant import Combatant
from arenalos._moves.match import MAX_SIDE
from arenalos._moves.values import Weights, checked_weights

FORMAT = 1

_FORCES = {
    "lance": (
        Combatant(walk=6, jump=6, tons=35, armour=70, weapons=["medium-laser"] * 2 + ["srm-6"]),
        Combatant(walk=5, jump=5, tons=50, armour=110, weapons=["large-laser", "srm-6"]),
        Combatant(walk=4, tons=60, armour=130, weapons=["ac-10", "lrm-10", "medium-laser"]),
        Combatant(walk=4, tons=70, armour=150, weapons=["ppc", "ppc", "medium-laser"]),
    ),
    "brawlers": (
        Combatant(walk=5, jump=5, tons=40, armour=82, weapons=["medium-laser"] * 3 + ["srm-6"]),
    )
    * 4,
    "snipers": (Combatant(walk=4, tons=65, armour=112, weapons=["ppc", "large-laser", "lrm-10"]),)
    * 4,
}
FORCES = MappingProxyType(_FORCES)
"""The built-in forces, which are roughly matched. The first is the default."""


class Force(NamedTuple):
    """One side of a playout. `weights` are as `rank_moves` takes them."""

    name: str
    units: tuple[Combatant, ...]
    weights: Weights = None


def checked_forces(given: Any, weights: Any) -> tuple[Force, Force]:
    """The two sides, from the `forces` and the `weights` of `playout`."""
    if given is None or isinstance(given, str | os.PathLike | Force):
        given = [next(iter(FORCES)) if given is None else given] * 2
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise ArenaError(
            "forces must be a list of two, each a list of Combatant, a built-in name or a .toml "
            f"file, not {reprlib.repr(given)}"
        )
    sides = []
    for side, one, own in zip(("first", "second"), given, for_each_side(weights), strict=True):
        with located(f"the {side} force"):
            force = _force(one)
            own = force.weights if own is None else own
            checked_weights(own)
        sides.append(force._replace(weights=own))
    return sides[0], sides[1]


def for_each_side(given: Any) -> Sequence[Any]:
    """The two values of an argument that is either a list of two, or one value for both sides."""
    return given if isinstance(given, list | tuple) and len(given) == 2 else [given] * 2


def _force(given: Any) -> Force:
    if isinstance(given, Force):
        return given._replace(name=str(given.name), units=_force(given.units).units)
    if is_file(given):
        return read_force(as_path(given))
    if isinstance(given, str):
        if given.lower() not in FORCES:
            raise ArenaError(f"{unknown('force', given, FORCES)}, or a .toml file")
        return Force(given.lower(), FORCES[given.lower()])
    units = tuple(itertools.islice(given, MAX_SIDE + 1)) if np.iterable(given) else (given,)
    if not 0 < len(units) <= MAX_SIDE or not all(isinstance(one, Combatant) for one in units):
        raise ArenaError(f"expected from 1 to {MAX_SIDE} of Combatant, not {reprlib.repr(given)}")
    return Force(f"{len(units)} unit{'s' * (len(units) > 1)}", units)


def read_force(path: Path) -> Force:
    """The force in a TOML file, which has a `[[units]]` entry for each kind of unit."""
    document = read_toml(path)
    with located(str(path)):
        check_format(document.get("format", FORMAT), FORMAT)
        check_keys(document, ["units"], ["format", "name", "weights"])
        name, weights = document.get("name", path.stem), document.get("weights")
        if not isinstance(name, str) or not name.strip() or NOT_TEXT.search(name):
            raise ArenaError(f"the name must be one line of text in quotes, not {name!r}")
        checked_weights(weights)
        units: list[Combatant] = []
        for where, entry in entries(document, "units"):
            with located(where):
                units += _units(entry)
        if not 0 < len(units) <= MAX_SIDE:
            raise ArenaError(f"a force has from 1 to {MAX_SIDE} units, not {len(units):,}")
    return Force(name, tuple(units), weights)


def _units(entry: Mapping[str, Any]) -> list[Combatant]:
    """The units of one entry. Its keys are those of `Combatant` and of `Unit`, and `count`."""
    own = [key for key in inspect.signature(Combatant).parameters if key != "unit"]
    check_keys(entry, [], [*own, "kind", "height", "count"])
    fields = dict(entry)
    count = whole_number("count", fields.pop("count", 1), 1, MAX_SIDE)
    unit = Unit(**{key: fields.pop(key) for key in ("kind", "height") if key in fields})
    if isinstance(fields.get("weapons"), list):
        fields["weapons"] = [*map(_weapon, fields["weapons"])]
    return [Combatant(unit=unit, **fields)] * count


def _weapon(given: Any) -> Any:
    """A table of a weapon's fields as a `Weapon`. A name is left for `Combatant` to look up."""
    if not isinstance(given, dict):
        return given
    check_keys(given, ["damage", "ranges"], ["minimum", "arc", "name"])
    return Weapon(**given)
