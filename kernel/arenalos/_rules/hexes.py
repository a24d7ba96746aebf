"""Units and rule variants for hex arenas."""

from __future__ import annotations

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal

from arenalos._base.errors import ArenaError, whole_number
from arenalos._rules.variants import check_fields, variant_name, variant_named

MAX_HEIGHT = 20


@dataclass(frozen=True)
class Unit:
    """A unit on hexes. `height` is in levels: a Mech 2, a vehicle or infantry 1.

    >>> Unit().height
    2
    """

    height: int = 2

    def __post_init__(self) -> None:
        height = whole_number("a unit's height", self.height, 1, MAX_HEIGHT)
        object.__setattr__(self, "height", height)


_CHOICES = {
    "intervening": ("adjacent", "diagram", "geometric"),
    "floors": ("plates", "solid", "ignored"),
    "divided": ("defender", "attacker"),
    "smoke": ("adds", "replaces"),
}
_RANGES = {
    "blocking_points": (1, 30),
    "cover_modifier": (0, 20),
    "wading_modifier": (0, 20),
    "smoke_height": (0, MAX_HEIGHT),
    "light_smoke_points": (0, 10),
    "heavy_smoke_points": (0, 10),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """How sight works on hexes. The defaults are the `two-segment` rules.

    Attributes:
        intervening: Which features count. `adjacent`: those above both eyes, or next to a unit
            and above its eye. `diagram`: those that reach a line sloping from eye to eye.
            `geometric`: those that one straight ray passes.
        floors: `plates` of no thickness; `solid` ground between the units' storeys; or `ignored`.
        dead_zones: Whether the highest ground on the line also shades the lower unit.
        blocking_points: The points of woods and smoke that block.
        cover_modifier: The to-hit modifier for partial cover.
        wading_modifier: The one for a wading Mech, given instead of the cover modifier.
        divided: Who picks the side of a divided line.
        smoke: Whether smoke `adds` to the woods in its hex or `replaces` them.
        smoke_height: The levels that smoke fills.
        light_smoke_points: The points of light smoke.
        heavy_smoke_points: The points of heavy smoke.

    >>> Rules.named("total-warfare") == Rules(floors="ignored")
    True
    >>> Rules.named("diagram", blocking_points=4).name
    'diagram with blocking_points=4'
    """

    intervening: Literal["adjacent", "diagram", "geometric"] = "adjacent"
    floors: Literal["plates", "solid", "ignored"] = "plates"
    dead_zones: bool = False
    blocking_points: int = 3
    cover_modifier: int = 1
    wading_modifier: int = 1
    divided: Literal["defender", "attacker"] = "defender"
    smoke: Literal["adds", "replaces"] = "adds"
    smoke_height: int = 2
    light_smoke_points: int = 1
    heavy_smoke_points: int = 2

    def __post_init__(self) -> None:
        check_fields(self, _CHOICES, _RANGES)
        if self.intervening == "diagram" and self.floors == "plates":
            raise ArenaError(
                "intervening='diagram' cannot be combined with floors='plates': the diagram has no "
                "place where the line changes storey. Use floors='ignored' or 'solid', or "
                "intervening='geometric'"
            )

    @classmethod
    def named(cls, name: str, /, **changes: Any) -> Rules:
        """The variant called `name`, with any fields changed."""
        return variant_named("rules", VARIANTS, name, changes)

    @property
    def name(self) -> str:
        """The variant's name, or the nearest variant's with the differences."""
        return variant_name(VARIANTS, self)


VARIANTS = MappingProxyType(
    {
        "two-segment": Rules(),
        "total-warfare": Rules(floors="ignored"),
        "solid-floors": Rules(floors="solid"),
        "master-rules": Rules(
            floors="ignored",
            cover_modifier=3,
            wading_modifier=2,
            smoke="replaces",
            light_smoke_points=2,
        ),
        "diagram": Rules(floors="ignored", intervening="diagram"),
        "dead-zones": Rules(floors="ignored", dead_zones=True),
        "geometric": Rules(intervening="geometric"),
    }
)
