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

    def _of_game(self, n: int) -> Sights:
        shots = self.visible[n], self.cover[n], self.hindrance[n], self.modifier[n], self.range[n]
        return Sights(*shots, self.placed[n])
