"""What a matrix was computed from."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._core.traits import TRAITS


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What a matrix was computed from.

    For a visible pair, modifier = count + target_modifier[column] + cover * cover_modifier[column].
    `absent_rows` and `absent_columns` flag the positions at which the attacker, or the target, has
    no room to stand. Each is None if there is no such position.

    `hindrance` is [row, column], and is there only where a user's rule has made the counts hold
    something else as well.
    """

    grid: str
    arena: str
    fingerprint: str
    rules: Any
    attacker: Any
    target: Any
    rows: Sequence[str]
    columns: Sequence[str]
    target_modifier: NDArray[np.uint8]
    cover_modifier: NDArray[np.uint8]
    hindrance: NDArray[np.uint8] | None = None
    absent_rows: NDArray[np.bool_] | None = None
    absent_columns: NDArray[np.bool_] | None = None

    def absences(self) -> dict[str, NDArray[np.bool_]]:
        """`absent_rows` and `absent_columns` by name, as files store them, without any None."""
        both = {"absent_rows": self.absent_rows, "absent_columns": self.absent_columns}
        return {name: flags for name, flags in both.items() if flags is not None}

    @property
    def counts_hindrance(self) -> bool:
        """Whether a cell's count is hindrance. On a table it is only a penalty to hit."""
        return TRAITS[self.grid].counts_hindrance

    def about(self) -> dict[str, Any]:
        """The fields other than labels and modifiers, ready for JSON."""
        return {
            "grid": self.grid,
            "arena": self.arena,
            "fingerprint": self.fingerprint,
            "rules": fields_of(self.rules),
            "attacker": fields_of(self.attacker),
            "target": fields_of(self.target),
        }


def absent_at(flags: NDArray[np.bool_] | None, chosen: Any) -> NDArray[np.bool_] | None:
    """The `absent_rows` or `absent_columns` of a part of a matrix, from those of the whole."""
    return flags[chosen] if flags is not None and flags[chosen].any() else None


def fields_of(value: Any) -> dict[str, Any]:
    """The fields of rules or of a unit, as files store them.

    A field that is marked as `added` is left out while it is at its default.
    """
    return {
        field.name: getattr(value, field.name)
        for field in dataclasses.fields(value)
        if "added" not in field.metadata or getattr(value, field.name) != field.default
    }


def spell_unit(fields: dict[str, Any]) -> str:
    """A unit's fields as the command takes them, leaving out any that is false or empty.

    >>> spell_unit({"height": 2.0, "hull": (4.6, 3.0), "aircraft": False, "fly": True})
    'height=2,hull=4.6x3,fly=true'
    """
    return ",".join(f"{field}={_spell(value)}" for field, value in fields.items() if value)


def _spell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "x".join(map(_spell, value))
    return str(value).lower().removesuffix(".0")
