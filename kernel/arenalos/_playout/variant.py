"""What a playout found of each variant, from the counts of its games."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from arenalos._core.rules.custom import CustomRules
from arenalos._core.rules.either import AnyRules
from arenalos._playout.estimates import (
    RISK,
    Estimate,
    Ratio,
    change_estimate,
    mean_estimate,
    ratio_of,
    share_estimate,
)
from arenalos._playout.measures import MEASURES, SUMS
from arenalos._playout.playing import Counts


@dataclass(frozen=True, kw_only=True)
class PlayedVariant:
    """The games under one variant. A shot is one weapon fired, and a mean of no shots is NaN.

    Attributes:
        win_rate: The first side's. A draw is half a win.
        mean_range: Of a shot, in hexes.
        mean_turns: The length of a game.
        through_woods: The share of shots that woods or smoke hinder.
        into_cover: The share at a target in partial cover.
        between_storeys: The share at a target on another storey, as `compare` names storeys.
        estimates: Each of those six, by its name, with its 95% interval.
        changes: The change in each from the first variant, with its 95% interval.
        clear: The names of the changes that are too large for chance, even given how many were
            looked at. If no variant changes anything, 19 playouts in 20 list none at all.
        wins, draws, losses: The first side's games.
        shots: All that were fired.
        games_changed: The games whose result, length or counts of shots differ from those of the
            same game under the first variant.
        fired_from, fell_at: For each label, the shots fired from it and the units destroyed there.
            They are empty in the total of several arenas.
    """

    name: str
    rules: AnyRules | CustomRules
    win_rate: float
    mean_range: float
    mean_turns: float
    through_woods: float
    into_cover: float
    between_storeys: float
    estimates: dict[str, Estimate] = field(repr=False)
    changes: dict[str, Estimate] = field(repr=False)
    clear: tuple[str, ...]
    wins: int
    draws: int
    losses: int
    shots: int
    games_changed: int
    fired_from: dict[str, int] = field(repr=False)
    fell_at: dict[str, int] = field(repr=False)


def played_variants(
    names: Sequence[str], arenas: Sequence[Sequence[Counts]]
) -> tuple[PlayedVariant, ...]:
    """The variants' figures, from the counts of each arena under each variant.

    Pair `n` has the same dice on every arena, so its games on all of them make one observation.
    """
    sums = [np.array([arena[n].sums for arena in arenas]) for n in range(len(names))]
    ratios = [_ratios(each.sum(axis=0)) for each in sums]
    strict = RISK / (len(MEASURES) * max(len(names) - 1, 1))  # Bonferroni's correction
    found = []
    for n, (name, own) in enumerate(zip(names, ratios, strict=True)):
        counts, results = arenas[0][n], sums[n][..., SUMS.index("wins")]
        compared = [(key, ratios[0][key], own[key]) for key in MEASURES if n]
        wide = {key: change_estimate(before, after, strict) for key, before, after in compared}
        found.append(
            PlayedVariant(
                name=name,
                rules=counts.rules,
                **{key: ratio.value for key, ratio in own.items()},
                estimates={
                    key: (mean_estimate if measure.unit else share_estimate)(own[key])
                    for key, measure in MEASURES.items()
                },
                changes={key: change_estimate(before, after) for key, before, after in compared},
                clear=tuple(key for key, each in wide.items() if each.low > 0 or each.high < 0),
                wins=int((results == 1).sum()),
                draws=int((results == 0.5).sum()),
                losses=int((results == 0).sum()),
                shots=int(sums[n][..., SUMS.index("shots")].sum()),
                games_changed=int((sums[n] != sums[0]).any(axis=-1).sum()),
                fired_from=counts.fired_from if len(arenas) == 1 else {},
                fell_at=counts.fell_at if len(arenas) == 1 else {},
            )
        )
    return tuple(found)


def _ratios(sums: NDArray[np.float64]) -> dict[str, Ratio]:
    """Each measure, from `Counts.sums` or their total over some arenas."""
    pairs = dict(zip(SUMS, np.add.reduceat(sums, np.arange(0, len(sums), 2)).T, strict=True))
    one_game = 1 / pairs["games"][0]  # the most that it can add to a share of its pair's
    found = {}
    for key, measure in MEASURES.items():
        above, below, grain = pairs[measure.above], pairs[measure.below], 0.0
        if measure.below == "games" and not measure.unit:
            grain = one_game
        elif not measure.unit:  # the fewer pairs have such a shot, the less is known of its share
            grain = one_game / (1 + np.count_nonzero(above))
        found[key] = ratio_of(above, below, grain)
    return found
