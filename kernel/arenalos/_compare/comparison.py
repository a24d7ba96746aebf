"""The result of `compare`."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Generic

from arenalos._base.files import StrPath, check_name, write_atomically
from arenalos._base.sheets import sheet_bytes
from arenalos._compare import formats
from arenalos._compare.results import Variant
from arenalos._core.generics import Rules_co, Unit_co
from arenalos._core.matrix.provenance import fields_of, spell_unit
from arenalos._core.traits import TRAITS


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Generic[Rules_co, Unit_co]):
    """Variants side by side on one arena. Printing it gives the report.

    Pairs are ordered, and a position paired with itself is one of them, as in a matrix. With
    a `max_range`, or a unit in `standable_by`, every count is of the pairs that these leave.
    """

    arena: str
    grid: str
    attacker: Unit_co
    target: Unit_co
    positions: int
    pairs: int
    variants: tuple[Variant[Rules_co], ...]
    max_range: float | None
    standable_by: Unit_co | None

    def to_dict(self) -> dict[str, Any]:
        """The whole comparison, ready for JSON. What was not asked for is left out.

        >>> import arenalos
        >>> arenalos.compare(arenalos.load("depot"), "diagram").to_dict()["variants"][1]["name"]
        'diagram'
        """
        found = {key: x for key, x in dataclasses.asdict(self).items() if x is not None}
        found.update(attacker=fields_of(self.attacker), target=fields_of(self.target))
        for variant, fields in zip(self.variants, found["variants"], strict=True):
            fields["rules"] = fields_of(variant.rules)
            for at, row in zip(variant.by_range, fields["by_range"], strict=True):
                if at.visible_before is None:
                    del row["visible_before"]
                else:
                    row.update(gained_share=at.gained_share, lost_share=at.lost_share)
        return {"format": 1, **found}

    def to_csv(self, path: StrPath) -> None:
        """Write the comparison as one sheet, whose `section` column says what each row holds.

        >>> import arenalos, pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     arenalos.compare(arenalos.load("depot"), "diagram").to_csv(f"{folder}/depot.csv")
        ...     pathlib.Path(folder, "depot.csv").read_text()[:21]
        'arena,variant,section'
        """
        check_name(path, ".csv")
        with write_atomically(path) as file:
            file.write(sheet_bytes(formats.sheet([self.to_dict()])))

    def _title(self) -> str:
        where, within = "", ""
        if self.standable_by is not None:
            where = f" where a unit of {spell_unit(fields_of(self.standable_by))} can stand"
        if self.max_range is not None:
            within = f" within {self.max_range:g} {TRAITS[self.grid].distance_unit}"
        return f"{self.arena}: {self.positions:,} positions{where}, {self.pairs:,} pairs{within}"

    def __str__(self) -> str:
        return formats.report(self._title(), self.variants, TRAITS[self.grid].distance_unit)

    def __repr__(self) -> str:
        names = ", ".join(variant.name for variant in self.variants)
        return f"<Comparison on {self.arena!r} of {names}>"
