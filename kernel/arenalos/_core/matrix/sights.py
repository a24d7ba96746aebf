"""The answers for every shot among some units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(slots=True, eq=False)
class GroupSights:
    """What each unit of models sees of each: [attacker, target], or [game, attacker, target].

    A unit's index is its number in `groups`. The attacker takes its best line.

    Attributes:
        visible: Whether any model of the attacker sees any model of the target.
        cover: Whether it is visible, and no model that sees it has any of its models in the open:
            each has cover from that model, or is out of its sight by the terrain.
        modifier: The least penalty to hit among the models that see each other. Cover counts only
            where the whole unit has it.
        range: The inches between the nearest models, or -1 for a unit that has none.
    """

    visible: NDArray[np.bool_]
    cover: NDArray[np.bool_]
    modifier: NDArray[np.uint8]
    range: NDArray[np.float64]


@dataclass(slots=True, eq=False)
class Sights:
    """What `sight_among` gives: arrays indexed [attacker, target], or [game, attacker, target].

    Cover, hindrance and modifier are 0 where the target is not visible.

    Attributes:
        range: In hexes, as int32, or in inches, as float64. It is -1 where a slot has no unit.
        placed: By [unit] or [game, unit]. False for a slot with no unit, and for a model that does
            not fit where it stands. Neither sees or is seen.
        groups: The results for each pair of units, if `groups` was given.
    """

    visible: NDArray[np.bool_]
    cover: NDArray[np.bool_]
    hindrance: NDArray[np.uint8]
    modifier: NDArray[np.uint8]
    range: NDArray[Any]
    placed: NDArray[np.bool_]
    groups: GroupSights | None = None


def first_game(batch: Sights) -> Sights:
    """The answers for the first game of a batch, without the axis of games."""
    shots = batch.visible[0], batch.cover[0], batch.hindrance[0], batch.modifier[0]
    own = batch.groups
    groups = own and GroupSights(own.visible[0], own.cover[0], own.modifier[0], own.range[0])
    return Sights(*shots, batch.range[0], batch.placed[0], groups)
