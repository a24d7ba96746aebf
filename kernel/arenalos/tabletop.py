"""Questions about a table beyond one line of sight, and the values that a table is made of.

>>> import arenalos
>>> from arenalos import tabletop
>>> table = arenalos.load("tournament")
>>> tabletop.charge(table, (13, 22), (16, 22, 2.5)).climb  # onto a container
2.5
"""

from arenalos._report.layout import LayoutReport
from arenalos._report.measure import layout_report
from arenalos._report.values import Lane, ObjectiveReport, StagingPlace, ZoneReport
from arenalos._table.model.pieces import Floor, Objective, Piece, Wall, Window, Zone
from arenalos._table.moves.charge import Charge, Reaction, charge, movement_lost, reactions
from arenalos._table.moves.standing import fits
from arenalos._table.readers.layouts import import_layout, layout_names
from arenalos._table.sight.answer import TableSight
from arenalos._table.sight.units import UnitSight, shooting_range, unit_sight

__all__ = [
    "Charge", "Floor", "Lane", "LayoutReport", "Objective", "ObjectiveReport", "Piece", "Reaction",
    "StagingPlace", "TableSight", "UnitSight", "Wall", "Window", "Zone", "ZoneReport", "charge",
    "fits", "import_layout", "layout_names", "layout_report", "movement_lost", "reactions",
    "shooting_range", "unit_sight",
]  # fmt: skip
