"""Models and rule variants for tables measured in inches."""

from __future__ import annotations

import contextlib
import numbers
import re
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, unknown, whole_number
from arenalos._core.rules.variants import added, check_fields, variant_name, variant_named

MAX_INCHES = 1000.0
"""The largest length or coordinate: a table of about 25 metres."""
LENGTH = re.compile(r'\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(mm|cm|in|inch|inches|")?\s*', re.IGNORECASE)
_PER_INCH = {"mm": 25.4, "cm": 2.54}
MODEL_KINDS = ("infantry", "vehicle", "monster")


def inches(what: str, value: object, least: float = 0.0, most: float = MAX_INCHES) -> float:
    """`value` in inches, from a number or from text with a unit.

    >>> inches("base", "127mm")
    5.0
    """
    length = float("nan")
    if type(value) is float:  # as most are
        length = value
    elif isinstance(value, str) and (match := LENGTH.fullmatch(value)):
        per_inch = _PER_INCH.get((match[2] or "").lower())
        length = round(float(match[1]) / per_inch, 6) if per_inch else float(match[1])
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        with contextlib.suppress(OverflowError):
            length = float(value)
    if not least <= length <= most:
        raise ArenaError(
            f"{what} must be from {least:g} to {most:g} inches (a number, or text such as "
            f"'32mm'), not {value!r}"
        )
    return length + 0.0  # never -0.0, which prints and hashes differently


def _keyword(what: str, value: object) -> bool:
    """Whether a model has a keyword. Army lists in spreadsheets say so with 1 and 0."""
    if isinstance(value, numbers.Integral) and value in (0, 1):
        return bool(value)
    return flag(what, value)


def _base_sides(base: object, width: object) -> tuple[float, float | None]:
    """The length of a base, and its width if it is oval. In "120x92mm" the unit serves both."""
    sides: list[Any] = list(base) if isinstance(base, tuple | list) else [base]
    if isinstance(base, str):
        sides = re.split("[xX\N{MULTIPLICATION SIGN}]", base)
        first, last = LENGTH.fullmatch(sides[0]), LENGTH.fullmatch(sides[-1])
        if first and last and last[2] and not first[2]:
            sides[0] += last[2]
    sides += [] if width is None else [width]
    if len(sides) not in (1, 2):
        raise ArenaError(f"a model's base must be one length, or two as '120x92mm', not {base!r}")
    lengths = [inches("a model's base", side, 0.1, 24) for side in sides]
    return max(lengths), min(lengths) if min(lengths) < max(lengths) else None


@dataclass(frozen=True, init=False)
class Model:
    """A model on a table: an upright cylinder on its base, or a box for a hull with no base.

    Sizes are inches, or text with a unit such as "32mm".

    Attributes:
        base: The diameter of the base, or the length of an oval one, which is given as
            "120x92mm". A hull ignores it.
        height: From the bottom of the base to the top of the model.
        wounds: The Wounds characteristic, which decides whether a forest protects it.
        aircraft: Forests hide nothing from an aircraft and never hide it. It flies.
        hull: The length and width of a box, instead of a round base.
        facing: The degrees from the x axis to the length of a hull or an oval, towards the y axis.
        fly: Whether it flies, so that forests do not slow it.
        kind: "infantry", which includes Beasts and Swarms, "monster", or "vehicle" for any other.
            A hull is a vehicle by default, and a model with a base is infantry.
        towering: Whether it has the Towering keyword.
        has_shot: Whether its unit has shot this turn or last, and so cannot be hidden.
        base_width: The width of an oval base, or None for a round one.

    >>> Model(base="127mm", height=4).base
    5.0
    >>> Model(hull=(4.6, 3), height=2, facing=90).hull
    (4.6, 3.0)
    >>> Model(base="127x63.5mm", kind="monster").sides
    (5.0, 2.5)
    """

    base: float = 1.26
    height: float = 1.5
    wounds: int = 1
    aircraft: bool = False
    hull: tuple[float, float] | None = None
    facing: float = 0.0
    fly: bool = False
    kind: str = "infantry"  # always stored, as its default depends on the hull
    towering: bool = added(False)
    has_shot: bool = added(False)
    base_width: float | None = added(None)

    def __init__(
        self,
        base: float | str | tuple[float | str, float | str] = 1.26,
        height: float | str = 1.5,
        wounds: int = 1,
        aircraft: bool = False,
        *,
        hull: tuple[float | str, float | str] | None = None,
        facing: float = 0.0,
        fly: bool = False,
        kind: str | None = None,
        towering: bool = False,
        has_shot: bool = False,
        base_width: float | str | None = None,
    ) -> None:
        hull = hull.tolist() if isinstance(hull, np.ndarray) else hull
        if hull is not None and (not isinstance(hull, tuple | list) or len(hull) != 2):
            raise ArenaError(f"a model's hull must be (length, width), not {hull!r}")
        is_number = isinstance(facing, numbers.Real) and not isinstance(facing, bool)
        if not is_number or not -3600 <= facing <= 3600:
            raise ArenaError(f"a model's facing must be a number of degrees, not {facing!r}")
        if kind is None:
            kind = "vehicle" if hull else "infantry"
        if not isinstance(kind, str) or kind.strip().lower() not in MODEL_KINDS:
            raise unknown("kind of model", kind, MODEL_KINDS)
        length, width = _base_sides(base, base_width)
        vars(self).update(
            base=length,
            height=inches("a model's height", height, 0.1, 48),
            wounds=whole_number("a model's wounds", wounds, 1, 1000),
            aircraft=_keyword("aircraft", aircraft),
            hull=hull and tuple(inches("a hull's side", side, 0.1, 24) for side in hull),
            facing=float(facing) % 360,
            fly=_keyword("fly", fly),
            kind=kind.strip().lower(),
            towering=_keyword("towering", towering),
            has_shot=_keyword("has_shot", has_shot),
            base_width=width,
        )

    @property
    def sides(self) -> tuple[float, float]:
        """The length and width of its hull or its base."""
        return self.hull or (self.base, self.base_width or self.base)

    @property
    def is_round(self) -> bool:
        """Whether it stands on a round base, so that its facing does not matter."""
        return self.hull is None and self.base_width is None

    @property
    def flies(self) -> bool:
        """Whether it moves as a flyer: it has `fly`, or is an aircraft."""
        return self.fly or self.aircraft


_CHOICES = {
    "inside": ("centre", "touching", "wholly"),
    "aircraft": ("both", "target", "attacker", "neither"),
    "footprints": ("none", "ruins", "areas"),
    "area_cover": ("none", "exposed", "all"),
    "hidden_in": ("none", "dense", "light-or-dense"),
    "plunging_fire": ("none", "hit", "penetration"),
    "infantry_passes": ("none", "ruins", "all"),
    "upper_floors": ("all", "infantry", "infantry-and-monsters"),
}
_RANGES = {
    "forest_penalty": (0, 10),
    "forest_wounds": (0, 1000),
    "shooting_out_penalty": (0, 10),
    "cover_save": (0, 6),
    "cover_penalty": (0, 10),
}
_LENGTHS = {
    "forest_slows": (0, 24),
    "engagement_range": (0, 24),
    "solid_height": (0, MAX_INCHES),
    "hidden_range": (0, MAX_INCHES),
    "gone_to_ground_range": (0, MAX_INCHES),
    "plunging_height": (0.1, MAX_INCHES),
    "plunging_towering_range": (0, MAX_INCHES),
    "engagement_height": (0, 24),
    "step_height": (0, 24),
}


@dataclass(frozen=True, kw_only=True)
class TableRules:
    """How sight, cover and charges work on a table. The defaults are the `house` rules.

    Attributes:
        inside: What puts a model inside a piece: the `centre` of its base, `touching` it with any
            part of the base, or standing `wholly` within it.
        ruin_proxy: Whether shots, ranges and charges by or at a model in a ruin are drawn from or
            to any part of the ruin, whose own walls and floors then block nothing.
        ruin_cover: Whether a model in a ruin has cover from everywhere.
        walkway_cover: Whether a model on a walkway has cover.
        own_walkway_cover: Whether the walkway that the shooter stands on can give cover, to a
            target on it or behind it.
        container_top_cover: Whether a model on a container can have cover.
        own_base_hidden: Whether a model hides the far half of its own base, so that only the near
            half can earn it cover.
        forest_blocks: Whether a forest blocks the lines that cross it.
        forest_cover: Whether a forest that hides only part of a base gives cover.
        aircraft: For which end of a shot an aircraft makes forests and footprints count for
            nothing.
        forest_penalty: The penalty to hit a target in a forest.
        forest_wounds: The most wounds that a target can have and still get that protection.
        same_forest_penalty: Whether it applies when both models are in the same forest.
        shooting_out_penalty: The penalty for a larger model that shoots out of a forest.
        cover_save: The bonus that cover gives to an armour save.
        forest_slows: The inches that a forest takes off a move or a charge that touches it.
        engagement_range: How far short of its target a charge may end.
        flyers_climb: Whether a model that flies still pays for climbs and goes round pieces. If
            not, it moves in a straight line.
        walls_stop_moves: Whether a model must go round, over or through the doors of a ruin's
            walls. If not, it walks through them.
        footprints: Whose outlines block sight at every height: `none`, those of `ruins`, or those
            of all terrain `areas`. An exposed piece's never does. A model `inside` one sees out of
            it, and a model that touches it is not hidden by it.
        towering_sees_out: Whether a Towering model sees out of any footprint that it touches.
        forest_screens: Whether a model has cover inside a forest, or when seen across one from
            outside it.
        towering_over_forests: Whether that cover is denied to, and against, a Towering model.
        whole_body: Whether hiding any part of a model gives cover, and not only part of its base.
        cover_share: The share of a model, from 0 to 1, that terrain must hide to give it cover.
            At 0 any part is enough.
        area_cover: The pieces inside which infantry has cover: `none`, `exposed` ones, or `all`.
            Unless it is `none`, an exposed ruin or forest gives no cover to other models.
        cover_penalty: The penalty to hit a target that has cover.
        solid_height: The height up to which the windows and doors of dense walls block sight.
        hidden_in: The pieces inside which infantry that has not shot is hidden: `none`, `dense`
            or `light-or-dense`.
        hidden_range: The range beyond which a hidden model is not visible.
        gone_to_ground_range: That range, when dense scenery keeps it from being fully visible.
        plunging_fire: What improves by 1 in a shot from a height at a target on the ground:
            `none`, the roll to `hit`, or armour `penetration`.
        plunging_height: The least height for it.
        plunging_in_ruin: Whether the shooter must also be inside a ruin.
        plunging_towering_range: The range within which a Towering model has it from any height,
            or 0 for none.
        plunging_aircraft: Whether it applies by and against aircraft.
        engagement_height: How far above or below its target a charge may end. At 0,
            `engagement_range` alone decides.
        infantry_passes: What infantry moves through: `none`, the walls and floors of `ruins`, or
            `all` scenery.
        light_stops_moves: Whether exposed and light scenery is an obstacle.
        step_height: Any model moves through scenery up to this high.
        upper_floors: Who, besides flyers, may end a move above the ground: `all`, `infantry` (which
            restricts only the floors of ruins), or `infantry-and-monsters`.
        overhang: Whether a base that ends a move above the ground may overhang an edge.
        charge_reactions: Whether a unit in a ruin or a forest may Hold Steady or Set to Defend.
        area_objectives: Whether an objective that lies in a piece is that piece's whole area.

    >>> TableRules().name
    'house'
    >>> TableRules.named("true-sight", forest_penalty=2).name
    'true-sight with forest_penalty=2'
    """

    inside: Literal["centre", "touching", "wholly"] = "centre"
    ruin_proxy: bool = True
    ruin_cover: bool = True
    walkway_cover: bool = True
    own_walkway_cover: bool = False
    container_top_cover: bool = False
    own_base_hidden: bool = False
    forest_blocks: bool = True
    forest_cover: bool = True
    aircraft: Literal["both", "target", "attacker", "neither"] = "both"
    forest_penalty: int = 1
    forest_wounds: int = 17
    same_forest_penalty: bool = True
    shooting_out_penalty: int = 0
    cover_save: int = 1
    forest_slows: float = 2.0
    engagement_range: float = 0.0
    flyers_climb: bool = True
    walls_stop_moves: bool = True
    footprints: Literal["none", "ruins", "areas"] = added("none")
    towering_sees_out: bool = added(False)
    forest_screens: bool = added(False)
    towering_over_forests: bool = added(False)
    whole_body: bool = added(False)
    cover_share: float = added(0.0)
    area_cover: Literal["none", "exposed", "all"] = added("none")
    cover_penalty: int = added(0)
    solid_height: float = added(0.0)
    hidden_in: Literal["none", "dense", "light-or-dense"] = added("none")
    hidden_range: float = added(15.0)
    gone_to_ground_range: float = added(12.0)
    plunging_fire: Literal["none", "hit", "penetration"] = added("none")
    plunging_height: float = added(3.0)
    plunging_in_ruin: bool = added(False)
    plunging_towering_range: float = added(0.0)
    plunging_aircraft: bool = added(True)
    engagement_height: float = added(0.0)
    infantry_passes: Literal["none", "ruins", "all"] = added("none")
    light_stops_moves: bool = added(True)
    step_height: float = added(0.0)
    upper_floors: Literal["all", "infantry", "infantry-and-monsters"] = added("all")
    overhang: bool = added(True)
    charge_reactions: bool = added(True)
    area_objectives: bool = added(False)

    def __post_init__(self) -> None:
        check_fields(self, _CHOICES, _RANGES)
        for field, (least, most) in _LENGTHS.items():
            object.__setattr__(self, field, inches(field, getattr(self, field), least, most))
        share: Any = self.cover_share
        is_number = isinstance(share, numbers.Real) and not isinstance(share, bool)
        if not is_number or not 0 <= share <= 1:
            raise ArenaError(f"cover_share must be a number from 0 to 1, not {share!r}")
        object.__setattr__(self, "cover_share", float(share) + 0.0)

    @classmethod
    def named(cls, name: str, /, **changes: Any) -> TableRules:
        """The variant called `name`, with any fields changed."""
        return variant_named("table rules", VARIANTS, name, changes)

    @property
    def models_block(self) -> bool:
        """Whether models outside the two units block sight: so they do wherever footprints do."""
        return self.footprints != "none"

    @property
    def name(self) -> str:
        """The variant's name, or the nearest variant's with the differences."""
        return variant_name(VARIANTS, self)


_BOTH_EDITIONS: dict[str, Any] = {
    "ruin_proxy": False,
    "walkway_cover": False,
    "own_walkway_cover": True,
    "container_top_cover": True,
    "forest_blocks": False,
    "forest_penalty": 0,
    "forest_slows": 0,
    "whole_body": True,
    "engagement_height": 5,
    "overhang": False,
    "charge_reactions": False,
}
VARIANTS = MappingProxyType(
    {
        "house": TableRules(),
        "true-sight": TableRules(ruin_proxy=False),
        "toe-in": TableRules(inside="touching"),
        "wholly-within": TableRules(inside="wholly"),
        "open-forests": TableRules(forest_blocks=False),
        "10th": TableRules(
            **_BOTH_EDITIONS,
            inside="wholly",
            footprints="ruins",
            towering_sees_out=True,
            forest_screens=True,
            towering_over_forests=True,
            area_cover="exposed",
            plunging_fire="penetration",
            plunging_height=6,
            plunging_in_ruin=True,
            engagement_range=1,
            infantry_passes="ruins",
            upper_floors="infantry",
        ),
        "11th": TableRules(
            **_BOTH_EDITIONS,
            inside="touching",
            footprints="areas",
            aircraft="neither",
            ruin_cover=False,
            area_cover="all",
            cover_save=0,
            cover_penalty=1,
            solid_height=3,
            hidden_in="light-or-dense",
            plunging_fire="hit",
            plunging_towering_range=12,
            plunging_aircraft=False,
            engagement_range=2,
            infantry_passes="all",
            light_stops_moves=False,
            step_height=2,
            upper_floors="infantry-and-monsters",
            area_objectives=True,
        ),
    }
)
