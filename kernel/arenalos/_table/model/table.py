"""The table: its size, its pieces and its grid of positions."""

from __future__ import annotations

import collections
import dataclasses
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.arrays import read_only
from arenalos._base.derived import derived, lazy
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath, check_name, write_atomically
from arenalos._core.notebook import Displayed
from arenalos._core.positions import Positions, Selection, checked_positions
from arenalos._core.rules.tables import Model, TableRules, inches
from arenalos._table.model import places, shapes, solids
from arenalos._table.model.pieces import (
    Floor,
    Objective,
    Piece,
    Zone,
    all_of,
    check_openings,
    name_of,
    openings_of,
    set_fields,
)
from arenalos._table.model.writer import changed_fields, table_text

MAX_POSITIONS = 500_000
_BYTES_A_POSITION = 600  # its label, its index entry and the geometry that tests it


def checked_size(size: object) -> tuple[float, ...]:
    """A table's extent along x and along y, in inches."""
    sides = shapes.listed("size", size, "[x, y] in inches", 2, 2)
    return tuple(inches("size", side, 2) for side in sides)


@dataclass(frozen=True, kw_only=True, repr=False)
class Table(Displayed):
    """A table measured in inches. `arenalos.load` reads one; it can also be built from values.

    Attributes:
        size: Its extent along x and along y. A corner is (0, 0).
        pieces: Its terrain.
        zones: Its deployment zones.
        objectives: Its objective markers.
        grid_step: The distance between its positions.
        rules: The rules used when a call names none.
        name: What it is called, which is no part of its content.

    >>> table = Table(size=(4, 3))
    >>> table.labels
    ('1,1@0', '1,2@0', '2,1@0', '2,2@0', '3,1@0', '3,2@0')
    >>> table.index("2,1")
    2
    """

    grid: ClassVar[str] = "table"

    size: tuple[float, float]
    pieces: Sequence[Piece] = ()
    zones: Sequence[Zone] = ()
    objectives: Sequence[Objective] = ()
    grid_step: float = 1.0
    rules: TableRules = field(default_factory=TableRules)
    name: str = field(default="table", compare=False)

    def __post_init__(self) -> None:
        given = self.rules
        set_fields(
            self,
            size=checked_size(self.size),
            pieces=all_of("pieces", self.pieces, Piece),
            zones=all_of("zones", self.zones, Zone),
            objectives=all_of("objectives", self.objectives, Objective),
            grid_step=inches("grid_step", self.grid_step, 1e-6),
            rules=given if isinstance(given, TableRules) else TableRules.named(given),
            name=name_of(self.name),
        )
        check_openings(sum(len(windows) for piece in self.pieces for windows in openings_of(piece)))
        self._check_on_table()
        self._check_grid()
        for what, marks in (("zones", self.zones), ("objectives", self.objectives)):
            for name, count in collections.Counter(mark.name for mark in marks).items():
                if count > 1:
                    raise ArenaError(f"{count} {what} are called {name!r}: name each differently")

    def _check_on_table(self) -> None:
        """Refuse a piece, a zone or an objective that reaches past an edge."""
        things = [(title_of(self, n), piece.outline) for n, piece in enumerate(self.pieces)]
        things += [(f"the zone {zone.name!r}", zone.outline) for zone in self.zones]
        for mark in self.objectives:
            things.append((f"the objective {mark.name!r}", (mark.at, *(mark.outline or ()))))
        width, depth = self.size
        for what, points in things:
            for x, y in points:
                if not (-1e-3 <= x <= width + 1e-3 and -1e-3 <= y <= depth + 1e-3):
                    raise ArenaError(
                        f"{what} is off the table at ({x:g}, {y:g}): keep it within "
                        f"{width:g} by {depth:g} inches, or raise size"
                    )

    def _check_grid(self) -> None:
        """Refuse a grid with more positions than the limit, or than memory holds."""
        count = estimated_positions(self)
        what = f"a grid of {self.grid_step:g} inches, with about {count:,} positions,"
        advice = "Use a larger grid_step, or pass your own points as rows and columns"
        if count > MAX_POSITIONS:
            raise ArenaError(
                f"{what} is too fine for memory: its matrix needs {memory.spell_bytes(count**2)}, "
                f"and the limit is {MAX_POSITIONS:,} positions. {advice}"
            )
        memory.require(count * _BYTES_A_POSITION, what, advice)

    def __repr__(self) -> str:
        width, depth = self.size
        return f"<Table {self.name!r}: {width:g} x {depth:g} inches, {len(self.pieces)} pieces>"

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields are pickled, and nothing that was derived from them."""
        return {own.name: getattr(self, own.name) for own in dataclasses.fields(self)}

    @lazy
    def coordinates(self) -> NDArray[np.float64]:
        """The (x, y, z) of every position, in matrix order."""
        return read_only(places.grid(self.size, self.grid_step, self.pieces, solids_of(self)))

    @lazy
    def labels(self) -> tuple[str, ...]:
        """Every position, ordered by x, y and z: the grid points where a default `Model` fits."""
        return places.labels(self.coordinates)

    def index(self, label: places.Place) -> int:
        """The row and column of a position. Without a height, the lowest at that point."""
        spot = places.parse(label, self.size)
        if (index := _indices(self).get(spot)) is not None:
            return index
        if not len(self.coordinates):
            raise ArenaError(f"{self.name} has no positions: use a smaller grid_step")
        offsets = self.coordinates - spot
        above = np.flatnonzero(~offsets[:, :2].any(axis=1))
        if len(above) and len(places.terms(label)) == 2:
            return int(above[0])
        nearest = self.labels[int(np.argmin((offsets**2).sum(axis=1)))]
        raise ArenaError(
            f"{label!r} is not a position of the {self.grid_step:g}-inch grid: "
            f"the nearest is {nearest!r}"
        )

    def ranges(self, rows: Selection, columns: Selection) -> NDArray[np.float64]:
        """The inches from each centre in `rows` to each in `columns`, as [row, column].

        >>> Table(size=(9, 9)).ranges([0], [1, (4, 5)]).tolist()
        [[1.0, 5.0]]
        """
        here = positions_of(self, "rows", rows).places
        there = positions_of(self, "columns", columns).places
        return np.sqrt(sum(np.subtract.outer(here[:, n], there[:, n]) ** 2 for n in range(3)))

    @lazy
    def fingerprint(self) -> str:
        """A digest of the table's content, whatever its name or file."""
        content = [self.size, self.grid_step, self.pieces, self.zones, self.objectives, self.rules]
        text = json.dumps(content, default=changed_fields)
        return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

    def with_grid(self, step: float | str) -> Table:
        """The same table with its positions `step` inches apart.

        >>> len(Table(size=(4, 3)).with_grid(0.5).labels)
        15
        """
        return dataclasses.replace(self, grid_step=inches("grid_step", step, 1e-6))

    def describe(self) -> dict[str, Any]:
        """A summary, ready for JSON."""
        return {
            "name": self.name,
            "grid": self.grid,
            "size": list(self.size),
            "grid_step": self.grid_step,
            "positions": len(self.coordinates),
            "levels": np.unique(self.coordinates[:, 2]).tolist(),
            "pieces": dict(collections.Counter(piece.kind for piece in self.pieces)),
            "zones": [zone.name for zone in self.zones],
            "objectives": [objective.name for objective in self.objectives],
            "rules": self.rules.name,
            "fingerprint": self.fingerprint,
        }

    def save(self, path: StrPath) -> None:
        """Write a table file that reads back equal, whole or not at all."""
        check_name(path, ".toml")
        head = {"name": self.name, "size": self.size, "grid_step": self.grid_step}
        sections = {"piece": self.pieces, "zone": self.zones, "objective": self.objectives}
        with write_atomically(path) as file:
            file.write(table_text(head, self.rules, sections).encode())


@derived()
def solids_of(table: Table) -> solids.Solids:
    """The table's pieces, cut into convex prisms."""
    return solids.cut(table.pieces)


@derived()
def areas_of(table: Table) -> places.Areas:
    """The footprints of the table's pieces."""
    return places.Areas(table.pieces)


@derived()
def _indices(table: Table) -> dict[tuple[float, ...], int]:
    """The index of each position, by its (x, y, z)."""
    return {tuple(spot): n for n, spot in enumerate(table.coordinates.tolist())}


@derived()
def estimated_positions(table: Table) -> int:
    """Roughly how many positions there are, without laying them out.

    That is the ground, less a strip round each wall and container, and plus the upper floors.
    """
    tops: list[Piece | Floor] = [piece for piece in table.pieces if piece.kind == "walkway"]
    tops += [floor for piece in table.pieces for floor in piece.floors]
    storeys = [shapely.Polygon(top.outline) for top in tops]
    upstairs = sum(max(top.area - top.length * Model.base / 2, 0) for top in storeys)
    sides = [wall.path for piece in table.pieces for wall in piece.walls]
    sides += [(*p.outline, p.outline[0]) for p in table.pieces if p.kind == "container"]
    crowded = sum(shapely.LineString(side).length for side in sides) * Model.base
    ground = (table.size[0] - 1) * (table.size[1] - 1)
    return int((ground - min(crowded, ground / 4) + upstairs) / table.grid_step**2)


def checked_table(table: object) -> Table:
    """`table`, if it is one."""
    if not isinstance(table, Table):
        raise ArenaError(f"this needs a table, as `load('tournament')` gives, not {table!r:.80}")
    return table


def require_matrix(table: Table, advice: str = "") -> None:
    """Refuse a whole matrix that memory cannot hold, before the grid is laid out."""
    count = estimated_positions(table)
    what = f"the matrix of a {table.grid_step:g}-inch grid, of about {count:,} positions,"
    advice = advice or (
        "Use a larger grid step, ask for some rows only, or write it to a file in blocks with "
        "`arenalos matrix TABLE --max-memory 1GB -o FILE`"
    )
    memory.require(count**2, what, advice)


def positions_of(table: Table, what: str, given: object) -> Positions:
    """The places of a selection. Only an index or a position's whole label is `listed`."""

    def locate(item: object) -> tuple[tuple[float, float, float], bool]:
        spot = places.parse(item, table.size)
        return spot, isinstance(item, str) and "@" in item and spot in _indices(table)

    return checked_positions(what, given, lambda: table.coordinates, locate)


def is_grid(table: Table, spots: places.Spots) -> bool:
    """Whether `spots` is the table's own `coordinates` array. Asking does not lay the grid out."""
    return spots is vars(table).get("coordinates")


def labels_of(table: Table, spots: places.Spots) -> tuple[str, ...]:
    """The label of each spot."""
    return table.labels if is_grid(table, spots) else places.labels(spots)


def objective_area(table: Table, objective: Objective, rules: TableRules) -> Any:
    """The polygon that a base must touch to hold an objective, or None for a marker."""
    if objective.outline:
        return shapely.Polygon(objective.outline)
    if not rules.area_objectives:
        return None
    footprints = areas_of(table).shapes
    under = footprints[shapely.intersects(footprints, shapely.Point(objective.at))]
    return max(under, key=shapely.area, default=None)


def title_of(table: Table, index: int) -> str:
    """What messages call a piece."""
    piece = table.pieces[index]
    name = repr(piece.name) if piece.name else f"(piece {index + 1})"
    return f"the {piece.kind} {name}"


def misfit(table: Table, what: str, spot: places.Spots, model: Model) -> str:
    """A sentence that names the solid that `model` is inside at `spot`, and the way out."""
    prisms = solids_of(table)
    prism = places.collisions(prisms, spot[None], model)[0]
    part, solid = prisms.part[prism], title_of(table, prisms.piece[prism])
    if part != "container":
        solid = f"{'the' if part == 'deck' else 'a'} {part} of {solid}"
    label, top = places.labels(spot[None])[0], places.number(prisms.top[prism])
    on_top = "" if part == "wall" else f", or stand it on top at height {top}"
    return f"{what} at {label} would be inside {solid}: move it clear{on_top}"
