"""What a comparison found of one variant, as plain values."""

from dataclasses import dataclass
from typing import Generic

from arenalos._matrix.sight import Sight
from arenalos._rules.either import Rules_co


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
class Variant(Generic[Rules_co]):
    """One variant against the first. Changes of cover and of numbers count pairs that both see."""

    name: str
    rules: Rules_co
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
