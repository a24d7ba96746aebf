"""The answers for every shot among some units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(slots=True, eq=False)
class Sights:
    """What `sight_among` gives: arrays indexed [attacker, target], or [game, attacker, target].

    Cover, hindrance and modifier are 0 where the target is not visible.

    Attributes:
        range: In hexes, as int32, or in inches, as float64. It is -1 where a slot has no unit.
        placed: By [unit] or [game, unit]. False for a slot with no unit, and for a model that does
            not fit where it stands. Neither sees or is seen.
    """

    visible: NDArray[np.bool_]
    cover: NDArray[np.bool_]
    hindrance: NDArray[np.uint8]
    modifier: NDArray[np.uint8]
    range: NDArray[Any]
    placed: NDArray[np.bool_]


def first_game(batch: Sights) -> Sights:
    """The answers for the first game of a batch, without the axis of games."""
    shots = batch.visible[0], batch.cover[0], batch.hindrance[0], batch.modifier[0]
    return Sights(*shots, batch.range[0], batch.placed[0])
