"""The answer for one pair."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Sight:
    """What one unit sees of another. Printing it gives the reasons.

    Cover, hindrance and modifier are 0 where the target is not visible.

    Attributes:
        attacker, target: The labels of the two positions.
        rules: The name of the variant.
        visible: Whether the attacker sees the target.
        cover: Whether the target has cover.
        hindrance: The points of woods, smoke and the like between the two.
        modifier: The whole to-hit modifier for terrain.
        reasons: Sentences that explain the answer. The first gives the cause of the verdict,
            unless a unit has nothing to stand on.
        range: In hexes.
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
