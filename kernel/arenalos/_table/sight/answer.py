"""The answer for one shot on a table."""

from dataclasses import dataclass

from arenalos._core.matrix.sight import Sight


@dataclass(frozen=True, kw_only=True)
class TableSight(Sight):
    """A `Sight` on a table. Its `modifier` is the penalty to hit, and its `hindrance` is 0.

    Attributes:
        save_bonus: What cover adds to the target's armour save.
        range: The inches between the two bases, or the ruins that stand for them.
        blockers: Indices in `table.pieces` of pieces that are enough to hide the target or, if it
            is visible, part of it.
        plunging_hit: What plunging fire adds to the roll to hit. It is not part of `modifier`.
        plunging_penetration: What it adds to armour penetration.
        placed: Whether both models have room where they stand. If not, there is no shot to judge.

    >>> import arenalos
    >>> sight = arenalos.line_of_sight(arenalos.load("tournament"), (2, 10), (8, 10))
    >>> sight.cover, sight.save_bonus, sight.range
    (True, 1, 2.37)
    """

    save_bonus: int
    range: float
    blockers: tuple[int, ...]
    plunging_hit: int = 0
    plunging_penetration: int = 0
    placed: bool = True

    def __str__(self) -> str:
        verdict = "no line of sight" if self.placed else "no room for the model"
        if self.visible:
            cover = "cover" if self.cover else "no cover"
            cover += f" (+{self.save_bonus} to save)" if self.save_bonus else ""
            verdict = f"visible, {cover}" + (f", -{self.modifier} to hit" if self.modifier else "")
            verdict += ", plunging fire" if self.plunging_hit or self.plunging_penetration else ""
        verdict += f", at {self.range:.2f} inches"
        headline = f"{self.attacker} -> {self.target} ({self.rules}): {verdict}"
        return "\n  ".join([headline, *self.reasons])
