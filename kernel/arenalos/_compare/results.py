"""What a comparison found of one variant, as plain values."""

from dataclasses import dataclass
from typing import Generic

from arenalos._core.generics import Rules_co
from arenalos._core.matrix.sight import Sight
from arenalos._core.rules.custom import CustomRules

TOTALS = (
    "visible", "gained", "lost", "cover_gained", "cover_lost", "hindrance_up", "hindrance_down",
    "modifier_up", "modifier_down",
)  # fmt: skip
"""The counts of a `Variant`."""


@dataclass(frozen=True, kw_only=True)
class RangeChange:
    """The pairs gained and lost at one range: in hexes, or in inches rounded up.

    `visible_before` counts the pairs at that range that the first variant sees, if shares were
    asked for.
    """

    range: int
    gained: int
    lost: int
    visible_before: int | None = None

    @property
    def gained_share(self) -> float | None:
        """`gained` as a share of `visible_before`. None if there is no such pair."""
        return self.gained / self.visible_before if self.visible_before else None

    @property
    def lost_share(self) -> float | None:
        """`lost` as a share of `visible_before`. None if there is no such pair."""
        return self.lost / self.visible_before if self.visible_before else None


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
class Variant(Generic[Rules_co]):
    """One variant against the first. Changes of cover and of numbers count pairs that both see.

    Attributes:
        visible: The pairs with sight.
        share: Their share of all the pairs.
        seconds: The time that tracing took.
        gained: The pairs with sight under this variant, and not under the first.
        lost: Those with sight under the first alone.
        cover_gained, cover_lost: The pairs with cover under this variant alone, or the first alone.
        hindrance_up, hindrance_down: The pairs whose hindrance is higher here, or lower.
        modifier_up, modifier_down: The same for the whole modifier.
        by_range: The gains and losses at each range.
        by_storey: Those from each storey to each.
        most_affected: The positions that gain or lose the most pairs.
        examples: The shortest shots with each kind of change.
    """

    name: str
    rules: Rules_co | CustomRules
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


@dataclass(frozen=True, kw_only=True)
class ArenaChange:
    """One variant on one arena of a study.

    `change` is the pairs gained less those lost, as a share of those that the first variant sees.
    `modified` counts the pairs that both see, with different modifiers.
    """

    arena: str
    change: float
    gained: int
    lost: int
    modified: int


@dataclass(frozen=True, kw_only=True)
class Spread:
    """How one variant's effect differs among the arenas of a study.

    Attributes:
        changes: The `change` of each arena, in the study's order. See `ArenaChange`.
        median: Their median.
        gaining: The arenas with more sight than under the first variant.
        losing: Those with less.
        most_affected: The arenas where the largest share of sight is gained or lost, or failing
            that, modified.
    """

    name: str
    changes: tuple[float, ...]
    median: float
    gaining: int
    losing: int
    most_affected: tuple[ArenaChange, ...]
