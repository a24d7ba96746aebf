"""The report on one arena, and its rows and sentences for a terminal and for a page."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from arenalos._base.text import aligned
from arenalos._core.traits import TRAITS
from arenalos._report.games import deployment_type
from arenalos._report.values import ObjectiveReport, ZoneReport

Rows = list[list[Any]]


@dataclass(frozen=True, kw_only=True)
class LayoutReport:
    """A table's zones and objectives, measured. Printing it gives the report.

    Attributes:
        visible: The share of all pairs of positions in which the first sees the second.
        imbalance: The most that two zones differ in the share that they typically see.
        move: The length of one move.
        max_range: The longest shot that counts, or None for no limit.
        grid: "table", or "hex" in the command's reports on hexes, whose zones are the starts.

    >>> import arenalos
    >>> arenalos.tabletop.layout_report(arenalos.load("tournament", grid_step=2)).rules
    'house'
    """

    table: str
    rules: str
    positions: int
    visible: float
    imbalance: float
    zones: tuple[ZoneReport, ...]
    objectives: tuple[ObjectiveReport, ...]
    move: float
    max_range: float | None
    grid: str

    def __str__(self) -> str:
        return in_words(self)


def in_words(report: LayoutReport) -> str:
    """The whole report, as text for a terminal."""
    parts = [f"{report.table} ({report.rules}): {heading(report)}"]
    if not report.zones:
        parts.append(deployment_type(report.grid).no_zones)
    else:
        parts += [aligned(zone_rows(report)), *verdict(report)]
        parts += ["\n  ".join([f"{zone.name}:", *_places(report, zone)]) for zone in report.zones]
    if report.objectives:
        parts.append(aligned(objective_rows(report)))
        parts += [textwrap.fill(HIDING, 88)] * (len(report.zones) > 1)
    return "\n\n".join(parts)


HIDING = (
    "A side can hide on an objective if it can hold it from a place that no enemy sees. "
    '"At first" means that an enemy can see every such place after one move.'
)


def heading(report: LayoutReport) -> str:
    """The sentences that open a report: how many positions, how open, how long a move or a shot."""
    unit, limit = deployment_type(report.grid).move_unit, report.max_range
    reach = (
        "" if limit is None else f" Weapons reach {limit:g} {TRAITS[report.grid].distance_unit}."
    )
    return (
        f"{report.positions:,} positions, {report.visible:.1%} of pairs visible"
        f"{' and in range' * (limit is not None)}. A move is {report.move:g} {unit}.{reach}"
    )


def _length(distance: float) -> str:
    """A range as `los` prints it."""
    return f"{round(distance, 2):g}"


def zone_rows(report: LayoutReport, *, brief: bool = False) -> Rows:
    """The table of figures for the zones: a row for each figure, and a column for each zone."""
    zones, game = report.zones, TRAITS[report.grid]
    word, whole = deployment_type(report.grid).zone, deployment_type(report.grid).whole
    rows: Rows = [[word.capitalize(), *(zone.name for zone in zones)]]
    points = all(zone.positions == 1 for zone in zones)  # then a share is a yes or a no

    def add(name: str, field: str) -> None:
        cells = [getattr(zone, field) for zone in zones]
        rows.append(
            [name, *(count(len(cell)) if isinstance(cell, tuple) else cell for cell in cells)]
        )

    def count(value: float) -> str | float:
        return ("yes" if value else "no") if points else value

    if not points:
        add("Places to deploy", "target_positions")
    if len(zones) > 1:
        add("Safe from the enemy as deployed", "safe")
        add("Still safe after the enemy moves", "safe_after_move")
        if not points:
            add(f"Share of the {word} that the enemy can move and shoot", "threatened")
        add("Chance that an enemy who moves at random can shoot a unit here", "exposure")
    add(f"Share of the {whole} that this side can shoot", "sees")
    if not brief:
        add("  with the target out of cover", "sees_without_cover")
        if not points:
            add("  from one typical place", "typical")
        add("  after one move", "sees_after_move")
    for other in zones if len(zones) > 1 and not brief else ():
        shares = ("-" if z is other else count(z.sees_zones.get(other.name, 0)) for z in zones)
        name = f"Can shoot {other.name}" if points else f"Share of {other.name} that it can shoot"
        rows.append([name, *shares])
    lanes = (_length(zone.lanes[0].range) if zone.lanes else "-" for zone in zones)
    return [*rows, [f"Longest firing lane, in {game.distance_unit}", *lanes]]


def objective_rows(report: LayoutReport) -> Rows:
    """The table of figures for the objectives, with a row for each."""
    sides = report.zones if len(report.zones) > 1 else ()
    rows: Rows = [["Objective", "Places", "Table that can shoot it", "Shots with cover"]]
    rows[0] += [f"Can {zone.name} hide?" for zone in sides]
    for mark in report.objectives:
        hiding = [_hiding(zone, mark.name) for zone in sides]
        rows.append([mark.name, mark.positions, mark.exposure, mark.cover, *hiding])
    return rows


def _hiding(zone: ZoneReport, objective: str) -> str:
    """Whether a side can hold an objective unseen, and from how many places: see `HIDING`."""
    now, later = zone.holds_unseen[objective], zone.holds_unseen_after_move[objective]
    places = f"{later or now:,} place{'s' * ((later or now) > 1)}"
    return f"yes, {places}" if later else f"at first, {places}" if now else "no"


def opposed(report: LayoutReport) -> bool:
    """Whether there are sides to compare: two zones or more, each with room to deploy."""
    return len(report.zones) > 1 and all(z.positions and z.target_positions for z in report.zones)


def verdict(report: LayoutReport) -> Iterator[str]:
    """Which side has the better of it, if there are sides."""
    if not opposed(report):
        return
    word = deployment_type(report.grid).zone
    worst, *_, best = sorted(report.zones, key=lambda zone: (-zone.threatened, zone.typical))
    least, *_, most = sorted(report.zones, key=lambda zone: zone.exposure)
    if worst.threatened - best.threatened >= 0.01:
        yield (
            f"{worst.name} is the most exposed {word}: after one move an enemy can shoot "
            f"{worst.threatened:.0%} of it, against {best.threatened:.0%} of {best.name}."
        )
    elif most.exposure - least.exposure >= 0.01:
        yield (
            f"{most.name} is the most exposed {word}: an enemy who moves at random has a shot "
            f"{most.exposure:.0%} of the time, against {least.exposure:.0%} for {least.name}."
        )
    else:
        yield (
            f"The {word}s are equally exposed: after one move an enemy can shoot "
            f"{worst.threatened:.0%} of each."
        )
    worst, *_, best = sorted(report.zones, key=lambda zone: zone.typical)
    if report.imbalance >= 0.01:
        yield (
            f"{best.name} has the best view: it typically sees {best.typical:.0%} of all "
            f"positions, against {worst.typical:.0%} for {worst.name}."
        )


def _places(report: LayoutReport, zone: ZoneReport) -> Iterator[str]:
    unit = TRAITS[report.grid].distance_unit
    for number, lane in enumerate(zone.lanes, 1):
        one_way = "" if lane.mutual else ", with no shot back"
        yield f"lane {number}: {lane.origin} -> {lane.to}, {_length(lane.range)} {unit}{one_way}"
    for number, words in enumerate(staging_lines(zone), 1):
        yield f"staging place {number}: {words}"
    if not zone.staging and len(report.zones) > 1:
        yield "no staging place: the enemy sees all that one move can reach"


def staging_lines(zone: ZoneReport) -> Iterator[str]:
    """Each staging place, and what makes it good."""
    for place in zone.staging:
        share = f"{place.exposure:.0%}" if place.exposure >= 0.01 else "under 1%"
        risk = f"seen after {share} of random enemy moves" if place.exposure else "stays unseen"
        onward = f", one move from {' and '.join(place.objectives)}" if place.objectives else ""
        yield f"{place.at}, {risk}{onward}"
