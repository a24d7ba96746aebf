"""The result of `compare`."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Generic

from arenalos._compare import formats
from arenalos._compare.results import Variant
from arenalos._games import GAMES
from arenalos._io.files import StrPath, check_name, write_atomically
from arenalos._rules.either import Rules_co, Unit_co


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Generic[Rules_co, Unit_co]):
    """Variants side by side on one arena. Printing it gives the report.

    Pairs are ordered, and a position paired with itself is one of them, as in a matrix.
    """

    arena: str
    grid: str
    attacker: Unit_co
    target: Unit_co
    positions: int
    pairs: int
    variants: tuple[Variant[Rules_co], ...]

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
        check_name(path, ".csv")
        with write_atomically(path) as file:
            file.write(formats.sheet_bytes(formats.sheet([self.to_dict()])))

    def __str__(self) -> str:
        title = f"{self.arena}: {self.positions:,} positions, {self.pairs:,} pairs"
        return formats.report(title, self.variants, GAMES[self.grid].distance_unit)

    def __repr__(self) -> str:
        names = ", ".join(variant.name for variant in self.variants)
        return f"<Comparison on {self.arena!r} of {names}>"
