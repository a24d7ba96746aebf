"""What the page needs from a game."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arenalos._core.arena import Question
from arenalos._draw.scenery.sketch import Sketch
from arenalos._draw.scenery.surface import Floats


class PageMap(Protocol):
    """One arena on one page, from `Game.page_map`. Points have y downwards.

    Attributes:
        inside: For each position, whether it is in the area that was asked for.
        storeys: The storey of each position.
        storey_count: How many storeys there are.
        spots: The point of each position.
        box: The left, top, right and bottom of the map.
        step: The distance between neighbouring positions.
        range_steps: The steps of `ranges` in one hex or inch.
        hindrance: What the legend calls a cell's count, with `{}` for the number.
    """

    inside: NDArray[np.bool_]
    storeys: NDArray[np.intp]
    storey_count: int
    spots: Floats
    box: list[float]
    step: float
    range_steps: int
    hindrance: str

    def caption(self, storey: int) -> str:
        """A storey's name and levels."""

    def sketch(self, storey: int) -> Sketch:
        """All that is on a storey."""

    def outlines(self, indices: NDArray[np.intp]) -> Floats:
        """The corners of each position's cell, as offsets from its point."""

    def fits(self, unit: Any) -> NDArray[np.bool_]:
        """For each position, whether the unit can stand there."""

    def ranges(self, query: Question, indices: NDArray[np.intp]) -> NDArray[Any]:
        """The range of each shot among these positions, in whole steps."""

    def describe_unit(self, unit: Any) -> str:
        """A few words for a menu."""

    def describe_modifier(self, modifier: int) -> str:
        """A modifier with the sign that the game's players give it."""

    def smaller(self, count: int, most: int) -> str:
        """The option that would bring `count` positions down to `most`."""
