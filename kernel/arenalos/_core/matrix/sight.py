"""The answer for one pair."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Sight:
    """What one unit sees of another. Printing it gives the reasons.

    Cover, hindrance and modifier are 0 where the target is not visible. `range` is in hexes.
    The `reasons` begin with the cause of the verdict, unless a unit has nothing to stand on.
    """

    attacker: str
    target: str
    rules: str
    visible: bool
    cover: bool
    hindrance: int
    modifier: int
    reasons: tuple[str, ...]
    range: float

    def __bool__(self) -> bool:
        return self.visible

    def __str__(self) -> str:
        verdict = "no line of sight"
        if self.visible:
            cover = "cover" if self.cover else "no cover"
            verdict = f"visible, {cover}, hindrance {self.hindrance}, modifier +{self.modifier}"
        verdict += f", at range {self.range}"
        headline = f"{self.attacker} -> {self.target} ({self.rules}): {verdict}"
        return "\n  ".join([headline, *self.reasons])
