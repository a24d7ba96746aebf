"""A sheet for setting a table up with a tape measure: a numbered map, and where each thing goes."""

import itertools
import math
from typing import Any

import numpy as np
import shapely
from matplotlib.figure import Figure

from arenalos._draw import looks
from arenalos._draw.canvas.paint import Paint
from arenalos._draw.canvas.printed import add_table, ground_view
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.looks import Look
from arenalos._draw.tables.map import TableMap
from arenalos._table.model.pieces import Piece
from arenalos._table.model.shapes import Points
from arenalos._table.model.table import Table, areas_of

Rows = list[list[str]]

_EDGES = ["From left", "From right", "From top", "From bottom"]
_NUMBER = Look("", looks.PAPER, looks.INK, 0.8, marker="o", layer=8)
_BADGE = 12  # the points across a piece's number
_LINES_UNDER_THE_MAP, _LINES_A_PAGE, _LINES_A_HEADING = 28, 64, 3
_HOW = (
    "Distances are in inches, from each edge to the nearest point of a piece or a zone, or to the "
    "centre of an objective. Turned is the angle of a piece's longest side, anticlockwise."
)


def whole(table: Table) -> Figure:
    """The map with every row under it, however tall that makes the picture."""
    sheet = _map(table)
    for caption, rows in _lists(table):
        add_table(sheet, caption, rows)
    return sheet.finish()


def pages(table: Table) -> list[Figure]:
    """The same on A4 pages. A list that runs over repeats its heading."""
    sheets, room = [_map(table)], _LINES_UNDER_THE_MAP
    for caption, (heading, *rows) in _lists(table):
        while rows:
            if room < _LINES_A_HEADING + min(len(rows), 8):
                sheets.append(Sheet(f"{table.name}: set-up, page {len(sheets) + 1}", ""))
                room = _LINES_A_PAGE
            room -= _LINES_A_HEADING
            some, rows = rows[:room], rows[room:]
            add_table(sheets[-1], caption, [heading, *some])
            room -= len(some)
    return [sheet.finish() for sheet in sheets]


def _map(table: Table) -> Sheet:
    """A sheet that opens with the ground, on which each piece has its number."""
    top = ground_view(TableMap(table, None), 4.5)
    size = "{:g} by {:g} inches.".format(*table.size)
    unnamed = Paint(over_terrain=True)  # under any paint the pieces' names are left out
    sheet = top.draw(f"{table.name}: set-up", f"{size} {_HOW}", unnamed)
    ground = top.panels[0]
    ground.axes.set_title("", loc="left")
    badge, areas = _BADGE / ground.points, areas_of(table).shapes
    taken = [(x, y - down * badge) for x, y in (m.at for m in table.objectives) for down in (0, 1)]
    for number in np.argsort(shapely.area(areas), kind="stable").tolist():
        taken.append(spot := _free_spot(areas[number], taken, badge))
        ground.markers(spot, _NUMBER, _BADGE)
        ground.text(*spot, str(number + 1), 7, weight="bold", zorder=8.1)
    return sheet


def _free_spot(area: Any, taken: list[tuple[float, float]], badge: float) -> tuple[float, float]:
    """The place on a piece that is nearest to its middle, and clear of the marks in `taken`."""
    middle = shapely.get_coordinates(area.point_on_surface())[0]
    offsets = np.array(list(itertools.product(np.linspace(-2, 2, 9), repeat=2))) * badge
    spots = middle + offsets[np.argsort(np.hypot(*offsets.T), kind="stable")]
    spots = spots[shapely.intersects_xy(area, *spots.T)]
    gaps = np.linalg.norm(spots[:, None] - np.reshape(taken, (-1, 2)), axis=2)
    x, y = spots[gaps.min(axis=1, initial=1.2 * badge).argmax()]
    return x, y


def _lists(table: Table) -> list[tuple[str, Rows]]:
    """The caption and the rows, headings first, for the pieces, the objectives and the zones."""
    pieces = [
        [
            f"{number}. {_name(piece)}",
            _height(piece),
            *_size_and_turn(piece.outline),
            *_from_edges(table, piece.outline),
        ]
        for number, piece in enumerate(table.pieces, 1)
    ]
    marks = [[_called("objective", m.name), *_from_edges(table, [m.at])] for m in table.objectives]
    for zone in table.zones:
        marks.append([_called("zone", zone.name), *_from_edges(table, zone.outline)])
        area = shapely.Polygon(zone.outline)
        if not math.isclose(area.area, area.envelope.area):  # four distances place a rectangle only
            marks += [["    a corner", *_from_edges(table, [at])] for at in zone.outline]
    found = [
        ("Terrain", [["Piece", "Height", "Size", "Turned", *_EDGES], *pieces]),
        ("Objectives and deployment zones", [["", *_EDGES], *marks]),
    ]
    return [(caption, rows) for caption, rows in found if len(rows) > 1]


def _called(kind: str, name: str) -> str:
    """A name, with the kind of thing that has it unless the name says that."""
    return name if kind in name.lower() else f"{name} ({kind})" if name else kind


def _name(piece: Piece) -> str:
    """A piece's name and kind, with its category unless that is the default."""
    is_usual = piece.category == (None if piece.kind == "walkway" else "dense")
    return _called(piece.kind if is_usual else f"{piece.category} {piece.kind}", piece.name)


def _height(piece: Piece) -> str:
    """A piece's height, and those of its floors."""
    floors = ", ".join(map(_inches, sorted({floor.height for floor in piece.floors})))
    return (_inches(piece.height) if piece.height else "any") + f" (floors: {floors})" * bool(
        floors
    )


def _size_and_turn(outline: Points) -> tuple[str, str]:
    """An outline's extent along its longest side and across it, and the angle of that side.

    A piece that is square to the table's edges has no angle, and its width comes first.
    """
    corners = np.array(outline) @ (1, 1j)
    sides = np.roll(corners, -1) - corners
    turn = np.angle(sides[np.abs(sides).round(4).argmax()])
    degrees = round(math.degrees(turn)) % 180
    if degrees % 90:
        corners *= np.exp(-1j * turn)
    size = f"{_inches(np.ptp(corners.real))} x {_inches(np.ptp(corners.imag))}"
    return size, f"{degrees}°" if degrees % 90 else "-"


def _from_edges(table: Table, points: Points) -> list[str]:
    """The distances from the table's `_EDGES` to the nearest of some points."""
    (left, bottom), (right, top) = np.min(points, axis=0), table.size - np.max(points, axis=0)
    return [_inches(max(gap, 0)) for gap in (left, right, top, bottom)]


def _inches(length: float) -> str:
    return f"{round(length, 2):g}"
