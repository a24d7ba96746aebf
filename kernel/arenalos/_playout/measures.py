"""What is measured in a playout, and how each figure is spelt."""

import math
from typing import NamedTuple

SUMS = "games", "wins", "turns", "shots", "hexes", "woods", "cover", "storeys"
"""What is counted in each game. A draw is half a win, and the last four are sums over its shots."""


class Measure(NamedTuple):
    """One figure of a playout: the ratio of two of the `SUMS`.

    Attributes:
        title: Its name in a table.
        phrase: Its name in a sentence.
        unit: What it is counted in, or "" for a share.
    """

    title: str
    phrase: str
    unit: str
    above: str
    below: str

    def spelt(self, value: float, sign: str = "", finer: bool = False) -> str:
        """A value, or with the `sign` "+" a change, which for a share is in points.

        `finer` gives one more decimal place.

        >>> MEASURES["win_rate"].spelt(0.512), MEASURES["win_rate"].spelt(0.012, "+")
        ('51.2%', '+1.2')
        """
        if not math.isfinite(value):
            return "?"
        if self.unit:
            return f"{value:{sign}z.{2 + finer}f}"
        return f"{100 * value:{sign}z.{1 + finer}f}" + "%" * (not sign)


MEASURES = {
    "win_rate": Measure("first side's win rate", "the first side's win rate", "", "wins", "games"),
    "mean_range": Measure("firing range", "the firing range", "hexes", "hexes", "shots"),
    "mean_turns": Measure("length of a game", "the length of a game", "turns", "turns", "games"),
    "through_woods": Measure(
        "shots through woods", "the share of shots through woods", "", "woods", "shots"
    ),
    "into_cover": Measure(
        "shots into cover", "the share of shots into cover", "", "cover", "shots"
    ),
    "between_storeys": Measure(
        "shots between storeys", "the share of shots between storeys", "", "storeys", "shots"
    ),
}
"""Each measure, by its attribute in a `PlayedVariant`."""
