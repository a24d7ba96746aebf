"""Units and rule variants for hex arenas."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, Literal, get_args

from arenalos._base.errors import ArenaError, unknown, whole_number
from arenalos._core.rules.variants import added, check_fields, variant_name, variant_named

MAX_HEIGHT = 20
MAX_SIGHT_RANGE = 9999

Kind = Literal["mech", "tracked", "wheeled", "hover", "infantry", "vtol"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Unstated(int):
    """A default that a unit's kind may overrule, which can be told from the same number given."""


_UNSTATED = Unstated(2)


@dataclass(frozen=True)
class Unit:
    """A unit on hexes.

    Attributes:
        height: In levels. Unless it is given, 2 for a Mech and 1 for any other kind.
        kind: "mech", "tracked", "wheeled", "hover", "infantry" or "vtol".

    >>> Unit().height, Unit(kind="hover").height
    (2, 1)
    """

    height: int = _UNSTATED
    kind: Kind = added("mech")  # noqa: RUF009

    def __post_init__(self) -> None:
        if not isinstance(self.kind, str) or self.kind not in KINDS:
            raise unknown("kind of unit", self.kind, KINDS)
        height = 1 if self.height is _UNSTATED and self.kind != "mech" else self.height
        object.__setattr__(self, "height", whole_number("a unit's height", height, 1, MAX_HEIGHT))
        object.__setattr__(self, "kind", str(self.kind))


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
    "woods_height": (1, MAX_HEIGHT),
    "light_woods_points": (0, 10),
    "heavy_woods_points": (0, 10),
    "ultra_woods_points": (0, 10),
    "deep_water_mp": (0, 10),
    "backward_levels": (0, 2),
    "paved_level_discount": (0, 2),
}
MOVEMENT_FIELDS = ("deep_water_mp", "run_in_water", "backward_levels", "paved_level_discount")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """How sight and movement work on hexes. The defaults are the `two-segment` rules.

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
        one_cut: Whether the line rises in one place only, from the lower eye straight to the
            higher. It bears on `adjacent` alone, as the other tests have no cuts.
        woods_height: The levels of light and heavy woods, for sight. Ultra woods have one more.
            Woods to which a map gives an unusual height keep it.
        light_woods_points: The points of light woods or jungle.
        heavy_woods_points: The points of heavy woods or jungle.
        ultra_woods_points: The points of ultra woods or jungle.
        sight_range: The longest range at which anything is seen, as at night or in fog. None is
            no limit.
        deep_water_mp: What a Mech pays extra to wade into depth 2 or more.
        run_in_water: Whether a Mech may wade at a run.
        backward_levels: The most levels that a Mech's backward step may change.
        paved_level_discount: How much less a Mech pays for a change of level on a paved step.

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
    one_cut: bool = added(False)
    woods_height: int = added(2)
    light_woods_points: int = added(1)
    heavy_woods_points: int = added(2)
    ultra_woods_points: int = added(3)
    sight_range: int | None = added(None)
    deep_water_mp: int = added(3)
    run_in_water: bool = added(False)
    backward_levels: int = added(0)
    paved_level_discount: int = added(0)

    def __post_init__(self) -> None:
        check_fields(self, _CHOICES, _RANGES)
        if self.sight_range is not None:
            limit = whole_number("sight_range", self.sight_range, 0, MAX_SIGHT_RANGE)
            object.__setattr__(self, "sight_range", limit)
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
        return _name_of(self)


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
        "one-cut": Rules(one_cut=True),
        "core": Rules(
            floors="ignored",
            deep_water_mp=2,
            run_in_water=True,
            backward_levels=1,
            paved_level_discount=1,
        ),
    }
)


@functools.lru_cache(maxsize=64)  # every explained shot asks
def _name_of(rules: Rules) -> str:
    return variant_name(VARIANTS, rules)


def within_range(rules: Rules, limit: float) -> Rules:
    """The same rules, with nothing seen at a range over `limit` either.

    >>> within_range(Rules(), 6.5).sight_range, within_range(Rules(sight_range=3), 6).sight_range
    (6, 3)
    """
    own = MAX_SIGHT_RANGE if rules.sight_range is None else rules.sight_range
    return rules if limit >= own else with_sight_range(rules, int(limit))


@functools.lru_cache(maxsize=64)  # checking new rules costs as much as a view
def with_sight_range(rules: Rules, limit: int | None) -> Rules:
    """The same rules with another `sight_range`."""
    return replace(rules, sight_range=limit)


def differ_only_in_movement(one: object, other: object) -> bool:
    """Whether these are two rules for hexes that are not equal, yet give the same sight.

    >>> differ_only_in_movement(VARIANTS["core"], VARIANTS["total-warfare"])
    True
    """
    if not (isinstance(one, Rules) and isinstance(other, Rules)) or one == other:
        return False
    return replace(one, **{name: getattr(other, name) for name in MOVEMENT_FIELDS}) == other
