"""Estimates from paired games, with their intervals.

Every measure is a ratio of two sums, such as hexes over shots. The shots of one game are not
independent, and nor are the two games of a pair, which share their starts. So the *pair* is the
unit of sampling, and the error of a ratio comes from each pair's *influence* on it: its numerator,
less the ratio times its denominator, over the mean denominator (the delta method).

Pair `n` has the same dice under every variant. The error of a change comes from the differences
between influences, so the luck that two variants share cancels out.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RISK = 0.05
"""The chance that an interval misses the truth."""


@dataclass(frozen=True)
class Estimate:
    """A figure, and its 95% interval. All three are NaN if there was nothing to measure.

    With a single pair of games, the interval is as wide as it can be.
    """

    value: float
    low: float
    high: float


class Ratio(NamedTuple):
    """One measure under one variant. `ratio_of` makes one.

    Attributes:
        influences: One for each pair.
        grain: The influence of one more pair, imagined to be unlike the rest. A sample in which
            something happens not to vary does not show that it never would.
    """

    value: float
    influences: NDArray[np.float64]
    grain: float


def ratio_of(above: NDArray[np.float64], below: NDArray[np.float64], grain: float = 0) -> Ratio:
    """The ratio of the sums of two arrays, which have an entry for each pair."""
    count = float(below.sum())
    if not count:
        return Ratio(math.nan, np.full(len(below), math.nan), grain)
    value = float(above.sum()) / count
    return Ratio(value, (above - value * below) * (len(below) / count), grain)


def mean_estimate(ratio: Ratio) -> Estimate:
    """A mean that cannot be negative, with Student's interval."""
    found = _around(ratio.value, _squares(ratio), len(ratio.influences), RISK)
    return Estimate(found.value, float(np.maximum(found.low, 0)), found.high)


def share_estimate(ratio: Ratio) -> Estimate:
    """A share, with Wilson's interval for the number of independent trials that would be as exact.

    That keeps within 0 and 1, and leans away from whichever is near. A share of exactly 0 or 1
    counts a trial for each pair.
    """
    share, pairs = ratio.value, len(ratio.influences)
    if math.isnan(share):
        return Estimate(share, share, share)
    if pairs < 2:
        return Estimate(share, 0.0, 1.0)
    variance = _squares(ratio) / (pairs * (pairs - 1))
    trials = share * (1 - share) / variance if variance and 0 < share < 1 else pairs
    pull = _quantile(pairs, RISK) ** 2 / trials
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, min(max(middle - half, 0.0), share), max(min(middle + half, 1.0), share))


def change_estimate(first: Ratio, second: Ratio, risk: float = RISK) -> Estimate:
    """`second` less `first`, with Student's interval from the differences pair by pair.

    A rule that seldom matters changes only a few pairs, or none, and their spread then understates
    the error. So the spread is that of one pair more, played with unrelated dice.

    Those few differences are skewed too: a sample that has too few of them also has too small a
    spread. So the end on their side moves out, by the first term of the Edgeworth expansion of t.
    """
    pairs = len(first.influences)
    unrelated = (
        first.influences.var() + second.influences.var() + min(first.grain, second.grain) ** 2
    )
    differences = second.influences - first.influences
    squares = float(np.square(differences).sum() + unrelated)
    found = _around(second.value - first.value, squares, pairs, risk)
    if pairs < 2 or not squares > 0:
        return found
    lean = float((differences**3).sum()) / (pairs * squares)
    shift = lean * (2 * _quantile(pairs, risk) ** 2 + 1) / 6
    return Estimate(found.value, found.low + min(shift, 0), found.high + max(shift, 0))


def _squares(ratio: Ratio) -> float:
    return float(np.square(ratio.influences).sum()) + ratio.grain**2


def _around(value: float, squares: float, pairs: int, risk: float) -> Estimate:
    """Student's interval, from the sum of the squares of the influences."""
    half = math.inf
    if pairs > 1:
        half = _quantile(pairs, risk) * math.sqrt(squares / (pairs * (pairs - 1)))
    return Estimate(value, value - half, value + half)


def _quantile(pairs: int, risk: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(pairs - 1, 1 - risk / 2))
