"""What a comparison found, as plain values."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

from arenalos._base.files import StrPath, write_atomically
from arenalos._compare import formats
from arenalos._matrix.sight import Sight


@dataclass(frozen=True, kw_only=True)
class RangeChange:
    """The pairs gained and lost at one range: in hexes, or in inches rounded up."""

    range: int
    gained: int
    lost: int


@dataclass(frozen=True, kw_only=True)
class StoreyChange:
    """The pairs gained and lost from one storey to another: "ground", or such as "level 4"."""

    attacker: str
    target: str
    gained: int
    lost: int


@dataclass(frozen=True, kw_only=True)
class PositionChange:
    """The pairs that have one position at either end. `changed` counts those that differ at all."""

    label: str
    gained: int
    lost: int
    changed: int


@dataclass(frozen=True, kw_only=True)
class Example:
    """One pair, explained twice. `change` is gained, lost, cover, hindrance or modifier."""

    change: str
    before: Sight
    after: Sight


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One variant against the first. Changes of cover and of numbers count pairs that both see."""

    name: str
    rules: Any
    visible: int
    share: float
    seconds: float
    gained: int
    lost: int
    cover_gained: int
    cover_lost: int
    hindrance_up: int
    hindrance_down: int
    modifier_up: int
    modifier_down: int
    by_range: tuple[RangeChange, ...]
    by_storey: tuple[StoreyChange, ...]
    most_affected: tuple[PositionChange, ...]
    examples: tuple[Example, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
    """Variants side by side on one arena. Printing it gives the report.

    Pairs are ordered, and a position paired with itself is one of them, as in a matrix.
    """

    arena: str
    grid: str
    attacker: Any
    target: Any
    positions: int
    pairs: int
    variants: tuple[Variant, ...]

    def to_dict(self) -> dict[str, Any]:
        """All of it, ready for JSON.

        >>> import arenalos
        >>> arenalos.compare(arenalos.load("depot"), "diagram").to_dict()["variants"][1]["name"]
        'diagram'
        """
        return {"format": 1, **dataclasses.asdict(self)}

    def to_csv(self, path: StrPath) -> None:
        """Write all of it as one sheet, whose `section` column says what each row holds.

        >>> import arenalos, pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     arenalos.compare(arenalos.load("depot"), "diagram").to_csv(f"{folder}/depot.csv")
        ...     pathlib.Path(folder, "depot.csv").read_text()[:21]
        'arena,variant,section'
        """
        with write_atomically(path) as file:
            file.write(formats.sheet_bytes(formats.sheet([self.to_dict()])))

    def __str__(self) -> str:
        return formats.report(self)

    def __repr__(self) -> str:
        names = ", ".join(variant.name for variant in self.variants)
        return f"<Comparison on {self.arena!r} of {names}>"
