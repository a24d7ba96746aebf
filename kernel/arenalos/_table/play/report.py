"""Whether a layout is fair: what each deployment zone sees, and how exposed each objective is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._base.text import aligned
from arenalos._base.threads import Progress
from arenalos._core.query import Query
from arenalos._matrix.cell import COVER, VISIBLE
from arenalos._rules.tables import Model, TableRules
from arenalos._table.game import TABLES
from arenalos._table.model import places
from arenalos._table.model.pieces import Objective
from arenalos._table.model.side import checked_table
from arenalos._table.model.table import Table
from arenalos._table.play.standing import fits

Mask = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class ZoneReport:
    """What a deployment zone sees. Shares run from 0 to 1, over the places where the target fits.

    Attributes:
        positions: How many positions the attacker can take in it.
        sees: The share of the table that is seen from somewhere in it.
        sees_without_cover: The share that somewhere in it sees with no cover.
        typical: The share that one of its positions sees, on average.
        sees_zones: The share of each other zone that it sees.
        hidden: The labels of the positions that nowhere in it sees.

    >>> import arenalos
    >>> west = layout_report(arenalos.load("tournament")).zones[0]
    >>> west.typical < west.sees
    True
    """

    name: str
    positions: int
    sees: float
    sees_without_cover: float
    typical: float
    sees_zones: Mapping[str, float]
    hidden: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class ObjectiveReport:
    """How exposed the models that hold an objective are.

    Attributes:
        positions: How many positions hold it: the base is within its radius, at any height.
        exposure: The share of the table that sees one of them, on average.
        cover: The share of those lines of sight that give cover.
        exposure_from: The share of each zone that sees one of them, on average.
        hidden_from: The share of them that each zone does not see at all.

    >>> import arenalos
    >>> list(layout_report(arenalos.load("tournament")).objectives[0].hidden_from)
    ['west', 'east']
    """

    name: str
    positions: int
    exposure: float
    cover: float
    exposure_from: Mapping[str, float]
    hidden_from: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class LayoutReport:
    """A table's zones and objectives, measured. Printing it gives two short tables.

    Attributes:
        visible: The share of all pairs of positions that see each other.
        imbalance: The most that two zones differ in the share that they typically see.

    >>> import arenalos
    >>> layout_report(arenalos.load("tournament")).rules
    'house'
    """

    table: str
    rules: str
    positions: int
    visible: float
    imbalance: float
    zones: tuple[ZoneReport, ...]
    objectives: tuple[ObjectiveReport, ...]

    def __str__(self) -> str:
        names = [zone.name for zone in self.zones]
        zones: list[list[Any]] = [
            ["Zone", "Positions", "Sees", "Without cover", "Typically", "Hidden positions"]
        ]
        zones[0] += [f"Sees of {name}" for name in names]
        for z in self.zones:
            row = [z.name, z.positions, z.sees, z.sees_without_cover, z.typical, len(z.hidden)]
            zones.append(row + [z.sees_zones.get(name, "-") for name in names])
        marks: list[list[Any]] = [["Objective", "Positions", "Exposure", "In cover"]]
        marks[0] += [f"{way} {name}" for way in ("From", "Hidden from") for name in names]
        for o in self.objectives:
            row = [o.name, o.positions, o.exposure, o.cover]
            marks.append([*row, *o.exposure_from.values(), *o.hidden_from.values()])
        parts = [
            f"{self.table} ({self.rules}): {self.positions:,} positions, "
            f"{self.visible:.1%} of pairs visible",
            aligned(zones) if names else "It has no deployment zones: add [[zone]] entries.",
            aligned(marks)
            if self.objectives
            else "It has no objectives: add [[objective]] entries.",
        ]
        if len(names) > 1:
            parts.append(f"The zones differ by {self.imbalance:.1%} in what they typically see.")
        return "\n\n".join(parts)


def layout_report(
    table: Table,
    *,
    attacker: Model | None = None,
    target: Model | None = None,
    rules: TableRules | str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> LayoutReport:
    """Measure what each deployment zone sees, what is hidden from it, and each objective.

    >>> import arenalos
    >>> report = layout_report(arenalos.load("tournament"))
    >>> [zone.name for zone in report.zones], report.imbalance < 0.001
    (['west', 'east'], True)
    """
    keywords = {"attacker": attacker, "target": target, "rules": rules, "progress": progress}
    query = Query.checked(TABLES, checked_table(table), threads=threads, **keywords)
    ruling, shooter, victim = cast(
        "tuple[TableRules, Model, Model]", (query.rules, query.attacker, query.target)
    )
    table._require_matrix("Use a larger grid step")
    cells = query.matrix().cells
    rows, columns, spots = fits(table, shooter), fits(table, victim), table.coordinates
    if not rows.any() or not columns.any():
        raise ArenaError(f"{table.name} has no position where the models fit: use a finer grid")
    zones = {
        zone.name: places.within(shapely.Polygon(zone.outline), spots, shooter)
        for zone in table.zones
    }
    everywhere = _Observers(cells, rows)
    by_zone = {name: _Observers(cells, rows & inside) for name, inside in zones.items()}

    def zone_report(name: str, observers: _Observers) -> ZoneReport:
        seen = observers.seeing > 0
        return ZoneReport(
            name=name,
            positions=observers.count,
            sees=_mean(seen, columns),
            sees_without_cover=_mean(observers.clear > 0, columns),
            typical=_mean(observers.share, columns),
            sees_zones={key: _mean(seen, columns & at) for key, at in zones.items() if key != name},
            hidden=tuple(table.labels[index] for index in np.flatnonzero(columns & ~seen)),
        )

    def objective_report(objective: Objective) -> ObjectiveReport:
        cores, radius = places.footprints(spots, victim)
        held = columns & shapely.dwithin(
            cores, shapely.Point(objective.at), radius + objective.radius
        )
        lines = int(everywhere.seeing[held].sum())
        return ObjectiveReport(
            name=objective.name,
            positions=int(held.sum()),
            exposure=_mean(everywhere.share, held),
            cover=(lines - int(everywhere.clear[held].sum())) / max(lines, 1),
            exposure_from={name: _mean(zone.share, held) for name, zone in by_zone.items()},
            hidden_from={name: _mean(zone.seeing == 0, held) for name, zone in by_zone.items()},
        )

    reports = tuple(zone_report(name, observers) for name, observers in by_zone.items())
    return LayoutReport(
        table=table.name,
        rules=ruling.name,
        positions=len(spots),
        visible=_mean(everywhere.share, columns),
        imbalance=float(np.ptp([report.typical for report in reports] or [0])),
        zones=reports,
        objectives=tuple(map(objective_report, table.objectives)),
    )


class _Observers:
    """For each column, how many of some rows see it, how many with no cover, and what share."""

    def __init__(self, cells: NDArray[np.uint8], rows: Mask) -> None:
        self.count = int(rows.sum())
        self.seeing, self.clear = np.zeros((2, cells.shape[1]), np.int64)
        for block in np.array_split(np.flatnonzero(rows), 1 + cells.size // 4_000_000):
            sight = cells[block] & (VISIBLE | COVER)
            self.seeing += np.count_nonzero(sight, axis=0)
            self.clear += np.count_nonzero(sight == VISIBLE, axis=0)
        self.share = self.seeing / max(self.count, 1)


def _mean(values: NDArray[Any], chosen: Mask) -> float:
    return float(values[chosen].mean()) if chosen.any() else 0.0
