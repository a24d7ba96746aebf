"""The dice of one event: from a generator, or as a referee rolled them."""

import random
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

import numpy as np

from arenalos._base.errors import ArenaError, ArenaWarning, whole_number

Generator = np.random.Generator | random.Random


class Dice:
    """An event's `rng` and `dice`, checked. It is false if there is neither."""

    def __init__(self, rng: Generator | None, dice: Iterable[int] | None) -> None:
        # A seed is refused: used afresh for each event, it would roll the same numbers each time.
        if rng is not None and not isinstance(rng, Generator):
            raise ArenaError(
                f"rng must be a generator, as from numpy.random.default_rng(1), not {rng!r}"
            )
        if rng is not None and dice is not None:
            raise ArenaError("pass rng or dice, not both")
        faces = dice.tolist() if isinstance(dice, np.ndarray) else dice
        if faces is not None and (
            isinstance(faces, str | bytes | Set | Mapping) or not isinstance(faces, Iterable)
        ):
            raise ArenaError(f"dice must list the faces rolled, such as [5, 3, 4], not {dice!r}")
        self._rng = rng
        self._faces: Iterator[int] | None = None if faces is None else iter(faces)
        self._listed = isinstance(faces, Sequence)  # An iterator's rest is for later events.

    def __bool__(self) -> bool:
        return self._rng is not None or self._faces is not None

    def roll(self, purpose: str, faces: int = 6) -> int:
        """One die. `purpose` tells a referee who gave too few what the next one is for."""
        if isinstance(self._rng, random.Random):
            return self._rng.randint(1, faces)
        if self._rng is not None:
            return int(self._rng.integers(1, faces + 1))
        if self._faces is None:
            raise ArenaError(f"pass rng or dice, to roll {purpose}")
        for face in self._faces:
            return whole_number("each die", face, 1, faces)
        raise ArenaError(f"too few dice: roll {purpose}")

    def finish(self) -> None:
        """Warn of listed dice that were not needed, as the rest may have been misread."""
        if self._listed and self._faces is not None:
            warn_of_spare_dice(self._faces)


def warn_of_spare_dice(faces: Iterable[int]) -> None:
    """Warn that these dice were left over, if there are any."""
    if spare := " ".join(map(str, faces)):
        warnings.warn(f"these dice were not needed: {spare}", ArenaWarning, stacklevel=4)
