"""The intervals of a playout, on made-up games whose truth is known."""

import numpy as np
import pytest

from arenalos._playout.estimates import change_estimate, mean_estimate, ratio_of, share_estimate
from arenalos._playout.playing import Counts
from arenalos._playout.variant import played_variants

TRIALS = 600  # so a coverage of 95% comes out within 92% and 98%


def games(rng, count, win, reach, cover):
    """Rows of `SUMS`. A pair shares its luck, and a game's shots are far from independent."""
    luck = rng.uniform(-1, 1, count // 2).repeat(2)
    shots = rng.integers(5, 60, count)
    hexes = shots * (reach + 2 * luck + rng.normal(size=count))
    covered = rng.binomial(shots, cover * (1 + 0.9 * luck))
    wins = rng.random(count) < win + 0.2 * luck
    turns = rng.integers(5, 30, count)
    return np.column_stack([np.ones(count), wins, turns, shots, hexes, covered, covered, covered])


def played(rng, count, changed, second, arenas=1):
    """Two variants, which differ in the share `changed` of the pairs."""
    first = games(rng, count, 0.5, 6, 0.1)
    differs = (rng.random(count // 2) < changed).repeat(2)[:, None]
    both = first, np.where(differs, games(rng, count, *second), first)
    return played_variants("ab", [[Counts("", "", None, each, {}, {}) for each in both]] * arenas)


@pytest.mark.parametrize(("count", "changed"), [(100, 1), (400, 0.3), (1000, 0.03)])
def test_intervals_cover_the_truth_95_times_in_100(count, changed):
    rng, covered = np.random.default_rng(count), []
    truths = {"win_rate": (0.5, 0.7), "mean_range": (6, 7), "into_cover": (0.1, 0.2)}
    for _ in range(TRIALS):
        first, second = played(rng, count, changed, (0.7, 7, 0.2))
        found = [(first.estimates[key], old) for key, (old, _) in truths.items()]
        found += [(second.changes[key], changed * (b - a)) for key, (a, b) in truths.items()]
        covered.append([each.low <= truth <= each.high for each, truth in found])
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * 6, abs=0.03)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_change_that_comes_from_a_few_pairs_is_covered_too(sign):
    rng, shots, covered = np.random.default_rng(4), np.ones(50), 0
    for _ in range(TRIALS):
        rare = (rng.random(50) < 0.2) * rng.exponential(size=50)
        ratios = [ratio_of(above, shots) for above in (0 * rare, rare)]
        found = change_estimate(*ratios[::sign])
        covered += found.low <= 0.2 * sign <= found.high
    assert covered / TRIALS > 0.92


def test_a_finding_is_seldom_clear_by_chance():
    rng = np.random.default_rng(1)
    assert (
        np.mean([bool(played(rng, 100, 1, (0.5, 6, 0.1))[1].clear) for _ in range(TRIALS)]) < 0.06
    )
    assert played(rng, 400, 1, (0.5, 7, 0.1))[1].clear == ("mean_range",)


def test_the_same_dice_on_more_arenas_are_no_more_evidence():
    once, twice = (played(np.random.default_rng(2), 50, 1, (0.5, 7, 0.1), n)[1] for n in (1, 2))
    assert twice.changes["mean_range"] == once.changes["mean_range"]


def test_a_kind_of_shot_that_was_never_fired_may_still_change():
    sums = games(np.random.default_rng(3), 100, 0.5, 6, 0)
    _, second = played_variants("ab", [[Counts("", "", None, sums, {}, {})] * 2])
    assert 0 == second.into_cover < second.changes["into_cover"].high < 0.03


def test_no_interval_claims_certainty_from_a_few_games():
    all_won, split = (ratio_of(np.full(10, won), np.full(10, 2.0), 0.5) for won in (2.0, 1.0))
    assert 0.6 < share_estimate(all_won).low < 0.9 < share_estimate(all_won).high == 1
    assert share_estimate(split).low < 0.45
    assert change_estimate(split, split).high > 0.05
    one = ratio_of(np.array([1.0]), np.array([2.0]))
    assert (share_estimate(one).low, share_estimate(one).high) == (0, 1)
    assert (mean_estimate(one).low, mean_estimate(one).high) == (0, np.inf)
