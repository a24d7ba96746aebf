"""The figures of a run, their targets, and the table that ends it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pytest

SAMPLES = 9
sampled = pytest.mark.usefixtures("sample")
"""Marks a test to be run SAMPLES times, spread over the whole run. Its medians are what count.

A shared host can slow a core by 1.8 times for half a minute, and slows each kind of work by a
different amount. So a figure from a few seconds tells more of the moment than of the code, even if
it is taken in turns with a peer's.
"""


class Miss(NamedTuple):
    """A floor that is out of reach. docs/performance.md says why, for each."""

    held: float  # a figure worse than this still fails
    bound: str  # what keeps the floor out of reach


class Row(NamedTuple):
    """A figure, and how it stands against its targets."""

    what: str
    value: float
    unit: str
    targets: str
    verdict: str
    check: str
    note: str
    spread: str = ""  # the least and the greatest of its samples

    @property
    def figure(self):
        return f"{_rounded(self.value)} {self.unit}"


@dataclass
class Scoreboard:
    """The figures of one run of one test."""

    rows: list = field(default_factory=list)

    def record(
        self,
        what,
        value,
        unit="x",
        *,
        at_least=None,
        at_most=None,
        aim=None,
        miss=None,
        check="",
        note="",
    ):
        """Add a row. Missing `at_least` or `at_most` fails the test, unless it is a known `miss`.

        An `aim` is only reported. With `at_most`, less is better, and so the aim is a ceiling too.
        """
        assert at_least is None or at_most is None, "a row has a floor or a ceiling, not both"
        sign, floor = (1, at_least) if at_most is None else (-1, at_most)
        named = ("at least", at_least), ("at most", at_most), ("aim", aim)
        targets = ", ".join(f"{word} {target:g}" for word, target in named if target is not None)

        def reaches(target):
            return target is None or sign * value >= sign * target

        if reaches(floor):
            verdict = "short of the aim" if not reaches(aim) else "met" if targets else ""
        elif miss is not None and reaches(miss.held):
            verdict, note = "MISSED", "; ".join(filter(None, (note, miss.bound)))
        else:
            verdict = "FAILED"
        self.rows.append(Row(what, value, unit, targets, verdict, check, note))


def medians(samples):
    """For each row of some scoreboards of one test, the sample in the middle, with its verdict."""
    rows, taken = [], [board.rows for board in samples if board.rows]
    for same in zip(*taken, strict=False):  # an error cuts a sample short
        same = sorted(same, key=lambda row: row.value)
        spread = f"{_rounded(same[0].value)} to {_rounded(same[-1].value)}" if same[1:] else ""
        rows.append(same[len(same) // 2]._replace(spread=spread))
    return rows


def failures(rows):
    """The rows that fail, in words."""
    failed = [row for row in rows if row.verdict == "FAILED"]
    return [f"{row.what}: {row.figure}, not {row.targets}" for row in failed]


def table(rows):
    """The lines that show some rows."""
    cells = [("Work", "Measured", "Samples", "Target", "", "Checksum", "Note")] + [
        (row.what, row.figure, row.spread, row.targets, row.verdict, row.check, row.note)
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]


def _rounded(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
