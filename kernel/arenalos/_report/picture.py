"""A report on one page: the arena from above, and the figures under it."""

import numpy as np
from matplotlib.figure import Figure

from arenalos._core.query import Query
from arenalos._draw import looks
from arenalos._draw.canvas.paint import Paint
from arenalos._draw.canvas.printed import add_table, ground_view
from arenalos._draw.games import map_of
from arenalos._draw.looks import Look
from arenalos._report import layout
from arenalos._report.games import deployment_type
from arenalos._report.layout import LayoutReport

_SAFE_LATER = Look("safe, even after an enemy move", "#1f83cc90", layer=2)
_SAFE = Look("safe as deployed", "#7cc0f055", layer=2)
_SEEN = Look("seen by a deployed enemy", "#f0803060", layer=2)
_LANE = Look("longest firing lanes", edge=looks.VERMILION, width=1.3, layer=6.4)
_RAISED_LANE = _LANE._replace(name="lane to or from an upper storey", dashes=looks.DASHED)
_SHOOTER = Look("", looks.VERMILION, looks.PAPER, marker="o", layer=6.5)
_STAGING = Look("staging place", "#8c1d5b", looks.PAPER, 1.2, marker="o", size=0.6, layer=8)


def page(query: Query, report: LayoutReport) -> Figure:
    """A report's page. Its map is of the ground, with every storey's lanes and staging places."""
    top = ground_view(map_of(query.arena), 4.3)
    subtitle = f"Rules: {report.rules}. {layout.heading(report)} {top.describe_units(query)}"
    sheet = top.draw(report.table, subtitle, _paint(query, report))
    ground = top.panels[0]

    staging: list[str] = []
    for zone in report.zones:
        few = 3 if len(report.zones) <= 2 else 1
        for lane in zone.lanes[:few]:
            raised = any(top.map.locate(end)[0] for end in (lane.origin, lane.to))
            if (line := top.map.seeing_line(query, lane.origin, lane.to)) is not None:
                ground.stroke([line], _RAISED_LANE if raised else _LANE)
                if zone.positions > 1:
                    ground.markers(line[0], _SHOOTER, 6)
        for place, words in zip(zone.staging[:few], layout.staging_lines(zone), strict=False):
            number, (_, x, y) = str(len(staging) + 1), top.map.locate(place.at)
            staging.append(f"{number}. {zone.name}: {words}.")
            ground.markers((x, y), _STAGING, 12)
            ground.text(x, y, number, 7.5, color=looks.PAPER, weight="bold", zorder=8.1)
    if report.zones:
        rows = layout.zone_rows(report, brief=True)
        add_table(
            sheet, " ".join(list(layout.verdict(report))[:1]).partition(":")[0] or "Zones", rows
        )
    if report.objectives:
        add_table(sheet, "Objectives", layout.objective_rows(report))
        sheet.notes += [layout.HIDING] * (len(report.zones) > 1)
    if staging:
        add_table(
            sheet,
            "Staging places: one move out of deployment, and unseen",
            [[line] for line in staging],
            heading=False,
        )
    return sheet.finish()


def _paint(query: Query, report: LayoutReport) -> Paint:
    """Tints for the places where units deploy, by how safe each is from the other zones."""
    if len(report.zones) < 2:
        return Paint(over_terrain=True, rules=query.rules)
    ground, labels = deployment_type(query.arena.grid)(query.arena, query.rules), query.arena.labels
    zones = ground.zones(query.target)
    # On hexes, each start counts as a zone of one position, and has that position's label as name.
    deployed = np.isin(labels, [zone.name for zone in report.zones])
    for zone in report.zones:
        deployed |= zones.get(zone.name, False) & ground.stands(query.target)
    safe = np.isin(labels, [label for zone in report.zones for label in zone.safe])
    later = np.isin(labels, [label for zone in report.zones for label in zone.safe_after_move])
    classes = [(_SAFE_LATER, later), (_SAFE, safe & ~later), (_SEEN, deployed & ~safe)]
    return Paint(classes, over_terrain=True, rules=query.rules)
