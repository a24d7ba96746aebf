"""What a report needs from a game."""

from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


class Deployment(Protocol):
    """Where the sides start and move on one arena, under one set of rules.

    Each mask has a flag for every position of the arena.
    """

    zone: ClassVar[str]  # the word for where a side starts
    whole: ClassVar[str]  # the word for the whole arena
    move_unit: ClassVar[str]  # what a move is counted in
    no_room: ClassVar[str]  # the advice for a unit that has nowhere to stand
    no_zones: ClassVar[str]  # the advice for an arena that has no zones

    def __init__(self, arena: Any, rules: Any) -> None: ...

    def checked_move(self, move: object) -> float:
        """The length of one move, or the game's usual one for None."""

    def stands(self, unit: Any) -> Mask:
        """Where the unit fits, wholly on the arena, and the rules let it be."""

    def zones(self, unit: Any) -> dict[str, Mask]:
        """Where each side may start: the unit is wholly within its zone."""

    def objectives(self, unit: Any) -> dict[str, Mask]:
        """Where the unit would hold each objective."""

    def after_move(self, unit: Any, starts: Mask, move: float) -> Mask:
        """Where the unit can be after one move from any of `starts`, which it need not leave."""
