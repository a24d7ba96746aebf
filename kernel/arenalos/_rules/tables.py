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
from arenalos._base.errors import ArenaError, whole_number
from arenalos._rules.variants import check_fields, variant_name, variant_named

MAX_INCHES = 1000.0
"""The largest length or coordinate: a table of about 25 metres."""
LENGTH = re.compile(r'\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(mm|cm|in|inch|inches|")?\s*', re.IGNORECASE)
_PER_INCH = {"mm": 25.4, "cm": 2.54}


def inches(what: str, value: object, least: float = 0.0, most: float = MAX_INCHES) -> float:
    """`value` in inches, from a number or from text with a unit.

    >>> inches("base", "127mm")
    5.0
    """
    length = float("nan")
    if isinstance(value, str) and (match := LENGTH.fullmatch(value)):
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


@dataclass(frozen=True, init=False)
class Model:
    """A model on a table: an upright cylinder on its base, or a box for a hull with no base.

    Sizes are inches, or text with a unit such as "32mm".

    Attributes:
        base: The diameter of the base. A hull ignores it.
        height: From the bottom of the base to the top of the model.
        wounds: The Wounds characteristic, which decides whether a forest protects it.
        aircraft: Forests hide nothing from an aircraft and never hide it. It flies.
        hull: The length and width of a box, instead of a round base.
        facing: The degrees from the x axis to the hull's length, turning towards the y axis.
        fly: Whether it flies, so that forests do not slow it.

    >>> Model(base="127mm", height=4).base
    5.0
    >>> Model(hull=(4.6, 3), height=2, facing=90).hull
    (4.6, 3.0)
    """

    base: float = 1.26
    height: float = 1.5
    wounds: int = 1
    aircraft: bool = False
    hull: tuple[float, float] | None = None
    facing: float = 0.0
    fly: bool = False

    def __init__(
        self,
        base: float | str = 1.26,
        height: float | str = 1.5,
        wounds: int = 1,
        aircraft: bool = False,
        *,
        hull: tuple[float | str, float | str] | None = None,
        facing: float = 0.0,
        fly: bool = False,
    ) -> None:
        hull = hull.tolist() if isinstance(hull, np.ndarray) else hull
        if hull is not None and (not isinstance(hull, tuple | list) or len(hull) != 2):
            raise ArenaError(f"a model's hull must be (length, width), not {hull!r}")
        is_number = isinstance(facing, numbers.Real) and not isinstance(facing, bool)
        if not is_number or not -3600 <= facing <= 3600:
            raise ArenaError(f"a model's facing must be a number of degrees, not {facing!r}")
        vars(self).update(
            base=inches("a model's base", base, 0.1, 24),
            height=inches("a model's height", height, 0.1, 48),
            wounds=whole_number("a model's wounds", wounds, 1, 1000),
            aircraft=_keyword("aircraft", aircraft),
            hull=hull and tuple(inches("a hull's side", side, 0.1, 24) for side in hull),
            facing=float(facing) % 360,
            fly=_keyword("fly", fly),
        )

    @property
    def flies(self) -> bool:
        """Whether it moves as a flyer: it has `fly`, or is an aircraft."""
        return self.fly or self.aircraft


_CHOICES = {
    "inside": ("centre", "touching", "wholly"),
    "aircraft": ("both", "target", "attacker", "neither"),
}
_RANGES = {
    "forest_penalty": (0, 10),
    "forest_wounds": (0, 1000),
    "shooting_out_penalty": (0, 10),
    "cover_save": (0, 6),
}
_LENGTHS = {"forest_slows": (0, 24), "engagement_range": (0, 24)}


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
        aircraft: For which end of a shot an aircraft makes forests block nothing.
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

    def __post_init__(self) -> None:
        check_fields(self, _CHOICES, _RANGES)
        for field, (least, most) in _LENGTHS.items():
            object.__setattr__(self, field, inches(field, getattr(self, field), least, most))

    @classmethod
    def named(cls, name: str, /, **changes: Any) -> TableRules:
        """The variant called `name`, with any fields changed."""
        return variant_named("table rules", VARIANTS, name, changes)

    @property
    def name(self) -> str:
        """The variant's name, or the nearest variant's with the differences."""
        return variant_name(VARIANTS, self)


VARIANTS = MappingProxyType(
    {
        "house": TableRules(),
        "true-sight": TableRules(ruin_proxy=False),
        "toe-in": TableRules(inside="touching"),
        "wholly-within": TableRules(inside="wholly"),
        "open-forests": TableRules(forest_blocks=False),
    }
)
