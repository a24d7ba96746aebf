"""A report on one page: the arena from above, and the figures under it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from arenalos._base.text import spelled
from arenalos._core.query import Query
from arenalos._draw import looks
from arenalos._draw.canvas.paint import Paint
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.games import map_of
from arenalos._draw.looks import Look
from arenalos._draw.surface import Box
from arenalos._report import layout
from arenalos._report.games import deployment_type
from arenalos._report.layout import LayoutReport

_WIDTH, _ROW = 7.5, 0.155  # the width of the page's contents and the height of a row, in inches
_SAFE_LATER = Look("safe, even after an enemy move", "#1f83cc90", layer=2)
_SAFE = Look("safe as deployed", "#7cc0f055", layer=2)
_SEEN = Look("seen by a deployed enemy", "#f0803060", layer=2)
_LANE = Look("longest firing lanes", edge=looks.VERMILION, width=1.3, layer=6.4)
_RAISED_LANE = _LANE._replace(name="lane to or from an upper storey", dashes=looks.DASHED)
_SHOOTER = Look("", looks.VERMILION, looks.PAPER, marker="o", layer=6.5)
_STAGING = Look("staging place", "#8c1d5b", looks.PAPER, 1.2, marker="o", size=0.6, layer=8)


def page(query: Query, report: LayoutReport) -> Figure:
    """A report's page. Its map is of the ground, with every storey's lanes and staging places."""
    arena, top = query.arena, TopView(map_of(query.arena), storeys=0)
    width, depth = arena.size
    longest = min((_WIDTH - 0.25) / width, 4.7 / depth) * max(arena.size)
    top.framing = top.framing._replace(panel_inches=longest)
    subtitle = f"Rules: {report.rules}. {layout.heading(report)} {top.describe_units(query)}"
    sheet = top.draw(report.table, subtitle, _paint(query, report))
    ground = top.panels[0]

    def point(label: str) -> tuple[float, float]:
        return top.map.locate(label)[1:]

    staging: list[str] = []
    for zone in report.zones:
        few = 3 if len(report.zones) <= 2 else 1
        for lane in zone.lanes[:few]:
            raised = any(top.map.locate(end)[0] for end in (lane.origin, lane.to))
            ground.stroke([(point(lane.origin), point(lane.to))], _RAISED_LANE if raised else _LANE)
            if zone.positions > 1:
                ground.markers(point(lane.origin), _SHOOTER, 6)
        for place, words in zip(zone.staging[:few], layout.staging_lines(zone), strict=False):
            number, (x, y) = str(len(staging) + 1), point(place.at)
            staging.append(f"{number}. {zone.name}: {words}.")
            ground.markers((x, y), _STAGING, 12)
            ground.text(x, y, number, 7.5, color=looks.PAPER, weight="bold", zorder=8.1)
    if report.zones:
        rows = [row for row in layout.zone_rows(report) if not row[0].startswith(("  ", "Sees of"))]
        _table(sheet, " ".join(list(layout.verdict(report))[:1]).partition(":")[0] or "Zones", rows)
    if report.objectives:
        caption = "Objectives"
        if len(report.zones) > 1:
            caption += ", held unseen: as deployed / after an enemy move"
        _table(sheet, caption, layout.objective_rows(report))
    if staging:
        _table(sheet, "Staging places", [[line] for line in staging], heading=False)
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


def _table(sheet: Sheet, caption: str, rows: Sequence[Sequence[Any]], heading: bool = True) -> None:
    """Add a table of text across the page, in smaller type if its rows are long."""
    cells = [[spelled(cell) for cell in row] for row in rows]
    letters = np.array([max(map(len, column)) + 3 for column in zip(*cells, strict=True)])
    rights = np.cumsum(letters) / letters.sum() * _WIDTH
    size = min(8.5, _WIDTH * 72 / (0.56 * letters.sum()))
    sheet.new_row()
    panel = sheet.panel(caption, Box(0, _WIDTH, 0, len(rows)), (_WIDTH, _ROW * len(rows)))
    for line, (name, *others) in enumerate(cells):
        y, colour = len(rows) - line - 0.5, looks.MUTED if heading and not line else looks.INK
        if line % 2 == heading:
            band = [(0, y - 0.5), (_WIDTH, y - 0.5), (_WIDTH, y + 0.5), (0, y + 0.5)]
            panel.fill([band], Look("", "#f1f2f4"))
        panel.text(0.04, y, name, size, ha="left", color=colour)
        for right, cell in zip(rights[1:], others, strict=True):
            panel.text(right - 0.04, y, cell, size, ha="right", color=colour)
