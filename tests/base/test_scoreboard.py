"""How a benchmark's samples come to one verdict."""

import pytest

from bench.scoreboard import Miss, Scoreboard, failures, medians, table


def rows_of(values, **targets):
    samples = [Scoreboard() for _ in values]
    for sample, value in zip(samples, values, strict=True):
        sample.record("work", value, **targets)
    return medians(samples)


@pytest.mark.parametrize(
    ("values", "targets", "verdict"),
    [
        ([12, 5, 11], {"at_least": 10}, "met"),
        ([9, 30, 8], {"at_least": 10}, "FAILED"),
        ([9, 30, 8], {"at_most": 10, "aim": 5}, "short of the aim"),
        ([12, 5, 11], {"at_most": 10}, "FAILED"),
        ([9, 30, 8], {"at_least": 10, "miss": Miss(9, "why")}, "MISSED"),
        ([7, 30, 8], {"at_least": 10, "miss": Miss(9, "why")}, "FAILED"),
    ],
)
def test_the_median_decides_and_not_the_luckiest_sample(values, targets, verdict):
    rows = rows_of(values, **targets)
    assert [(row.value, row.verdict) for row in rows] == [(sorted(values)[1], verdict)]
    assert len(failures(rows)) == (verdict == "FAILED")


def test_the_table_shows_the_worst_sample_beside_the_best():
    assert "11 x      5 to 120  at least 10" in table(rows_of([120, 5, 11], at_least=10))[1]
    assert " to " not in table(rows_of([11], at_least=10))[1]
