"""The answer for one shot on a table. Importing it does not import Numba."""

from dataclasses import dataclass

from arenalos._matrix.sight import Sight


@dataclass(frozen=True, kw_only=True)
class TableSight(Sight):
    """A `Sight` on a table. Its `modifier` is the penalty to hit, and its `hindrance` is 0.

    Attributes:
        save_bonus: What cover adds to the target's armour save.
        range: The inches between the two bases, or the ruins that stand for them.
        blockers: Indices in `table.pieces` of pieces that are enough to hide the target or, if it
            is visible, part of its base.

    >>> import arenalos
    >>> sight = arenalos.line_of_sight(arenalos.load("tournament"), (2, 10), (8, 10))
    >>> sight.cover, sight.save_bonus, sight.range
    (True, 1, 2.37)
    """

    save_bonus: int
    range: float
    blockers: tuple[int, ...]

    def __str__(self) -> str:
        verdict = "no line of sight"
        if self.visible:
            cover = f"cover (+{self.save_bonus} to save)" if self.cover else "no cover"
            verdict = f"visible, {cover}" + (f", -{self.modifier} to hit" if self.modifier else "")
        headline = f"{self.attacker} -> {self.target} ({self.rules}): {verdict}"
        return "\n  ".join([headline, *self.reasons])
