"""Many reports in order, as text or as CSV."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from arenalos._base.sheets import as_text
from arenalos._base.text import aligned
from arenalos._report.layout import LayoutReport, opposed
from arenalos._report.values import ZoneReport


class _Figure(NamedTuple):
    """One column of the ranking. A figure that each zone has is taken from the worst-off zone."""

    heading: str
    meaning: str
    of: Callable[[LayoutReport], float]
    sign: int = 1  # -1 if more is better


def _longest(zone: ZoneReport) -> float:
    return zone.lanes[0].range if zone.lanes else 0.0


def _held(zone: ZoneReport) -> int:
    """How many objectives a side can hold unseen, after one enemy move."""
    return sum(map(bool, zone.holds_unseen_after_move.values()))


def _gap(report: LayoutReport) -> float:
    shares = [zone.threatened for zone in report.zones]
    return max(shares) - min(shares)


FIGURES = {
    "safe": _Figure(
        "Safe",
        "places to deploy that no deployed enemy sees",
        lambda r: min(len(z.safe) for z in r.zones),
        -1,
    ),
    "threatened": _Figure(
        "Threatened",
        "share of a zone that the enemy can move and shoot",
        lambda r: max(zone.threatened for zone in r.zones),
    ),
    "exposure": _Figure(
        "Exposure",
        "chance that an enemy who moves at random can shoot a deployed unit",
        lambda r: max(zone.exposure for zone in r.zones),
    ),
    "gap": _Figure("Gap", "difference between the zones in what is threatened", _gap),
    "lane": _Figure(
        "Lane", "length of the longest firing lane", lambda r: round(max(map(_longest, r.zones)))
    ),
    "objectives": _Figure(
        "Objectives",
        "objectives that can be held unseen, even after the enemy moves",
        lambda r: min(map(_held, r.zones)),
        -1,
    ),
    "visible": _Figure(
        "Visible", "share of all pairs of positions that have a shot", lambda r: r.visible
    ),
}


def ranked(reports: Sequence[LayoutReport], by: str) -> list[tuple[int | None, LayoutReport]]:
    """Each report with its rank by the figure `by`, best first. Equal reports share a rank.

    Those without two sides to compare come last, with the rank None.
    """
    figure = FIGURES[by]
    scored = [(figure.sign * figure.of(each), each) for each in reports if opposed(each)]
    scored.sort(key=lambda pair: pair[0])
    scores = [score for score, _ in scored]
    found: list[tuple[int | None, LayoutReport]] = [(scores.index(s) + 1, r) for s, r in scored]
    return found + [(None, each) for each in reports if not opposed(each)]


def as_table(order: Sequence[tuple[int | None, LayoutReport]], by: str) -> str:
    """The ranking as text for a terminal, with a row for each report."""
    rows: list[list[Any]] = [["Arena", "Rank", "Rules", *(f.heading for f in FIGURES.values())]]
    for rank, report in order:
        figures = [figure.of(report) if rank else "-" for figure in FIGURES.values()]
        rows.append([report.table, rank or "-", report.rules, *figures])
    best = f"the {'lowest' if FIGURES[by].sign > 0 else 'highest'} {FIGURES[by].heading}"
    notes = [f"Best first: {best}. Figures are for the worst-off side."]
    notes += [f"  {figure.heading}: the {figure.meaning}" for figure in FIGURES.values()]
    notes += ["An arena needs two zones or starts, each with room, to be ranked."] * (
        order[-1][0] is None
    )
    return aligned(rows) + "\n\n" + "\n".join(notes)


_COLUMNS = (
    *("rank", "arena", "rules", "move", "visible", "zone", "positions", "safe", "safe_after_move"),
    *("threatened", "exposure", "sees", "sees_without_cover", "typical", "sees_after_move"),
    *("longest_lane", "best_staging_place", "objectives_unseen", "objectives_unseen_after_move"),
    *("max_range", "target_positions"),
)


def as_sheet(order: Sequence[tuple[int | None, LayoutReport]]) -> str:
    """CSV with a row for each zone. What needs an enemy is empty where there is none."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for rank, report in order:
        whole = {"rank": rank, "arena": report.table}
        whole |= {key: getattr(report, key) for key in ("rules", "move", "max_range", "visible")}
        for row in [_zone_row(zone, rank is not None) for zone in report.zones] or [{}]:
            writer.writerow({key: _cell(value) for key, value in (whole | row).items()})
    return text.getvalue()


def _zone_row(zone: ZoneReport, opposed: bool) -> dict[str, Any]:
    own = (
        "positions",
        "target_positions",
        "sees",
        "sees_without_cover",
        "typical",
        "sees_after_move",
    )
    row = {key: getattr(zone, key) for key in own}
    row |= {"zone": zone.name, "longest_lane": _longest(zone)}
    if opposed:
        row |= {
            "safe": len(zone.safe),
            "safe_after_move": len(zone.safe_after_move),
            "threatened": zone.threatened,
            "exposure": zone.exposure,
            "best_staging_place": zone.staging[0].at if zone.staging else None,
            "objectives_unseen": sum(map(bool, zone.holds_unseen.values())),
            "objectives_unseen_after_move": _held(zone),
        }
    return row


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 4)
    return as_text(value) if isinstance(value, str) else value
