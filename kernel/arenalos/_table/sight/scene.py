"""A table's prisms as the kernel reads them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from arenalos._rules.tables import Model, TableRules
from arenalos._table.kernel.arrays import Scene
from arenalos._table.model import solids
from arenalos._table.model.blockers import aircraft_exempt, blockers
from arenalos._table.model.solids import Solids
from arenalos._table.model.table import Table

SEAM = 0.001
"""Prisms are this much larger all round, so that no ray slips between two that touch."""
NOWHERE = (0, 0, 0, 1e9, -1e9)
_CLEARANCE = 0.0005  # of a ray that is aimed past a corner


def in_eights(cylinders: NDArray[np.float64], filler: ArrayLike) -> NDArray[np.float32]:
    """Rows of cylinders as [group, field, lane], the last group made up with `filler`."""
    padded = np.empty((-(-len(cylinders) // 8) * 8, 5), np.float32)
    padded[: len(cylinders)] = cylinders
    padded[len(cylinders) :] = filler
    return padded.reshape(-1, 8, 5).transpose(0, 2, 1).copy()


def compiled(table: Table, prisms: Solids) -> Scene:
    """The scene of any of a table's prisms."""
    shapes = shapely.buffer(prisms.shapes, SEAM, join_style="mitre")
    edges, first = solids.edges(shapes)
    centres = shapely.bounds(shapes).reshape(-1, 2, 2).mean(axis=1)
    owner = np.repeat(np.arange(len(shapes)), np.diff(first))
    radii = np.zeros(len(shapes))
    np.maximum.at(radii, owner, np.hypot(*(edges[:, :2] - centres[owner]).T))
    cylinders = np.column_stack([centres, radii, prisms.bottom - SEAM, prisms.top + SEAM])

    count, is_footprint = len(table.pieces), prisms.part == "footprint"
    under = np.full(len(shapes), 2 * count)
    corners: list[Any] = [np.empty((0, 6))] * len(shapes)
    for piece in np.unique(prisms.piece[is_footprint]).tolist():
        area = table._areas.shapes[piece]
        if table.pieces[piece].kind in ("ruin", "container"):  # the others' cover can be waived
            covered = prisms.tree.query(area, "covers")
            under[covered[~is_footprint[covered]]] = count + piece
        own = np.flatnonzero(is_footprint & (prisms.piece == piece))
        for prism, rows in zip(own, _corners(area, prisms.shapes[own]), strict=True):
            corners[prism] = rows
    return Scene(
        cylinders=in_eights(cylinders, NOWHERE),
        edges=edges.astype(np.float32),
        first=first.astype(np.uint32),
        owner=(prisms.piece + count * is_footprint).astype(np.uint32),
        under=under.astype(np.uint32),
        corners=np.concatenate([np.empty((0, 6)), *corners], dtype=np.float32),
        first_corner=np.cumsum([0, *map(len, corners)], dtype=np.uint32),
    )


def _corners(area: Any, parts: NDArray[np.object_]) -> Iterator[NDArray[np.float64]]:
    """For each part of a footprint, its share of the outward corners, as `Scene.corners`."""
    grown = shapely.orient_polygons(area.buffer(SEAM + _CLEARANCE, join_style="mitre"))
    points = shapely.get_coordinates(grown.exterior)
    ahead = np.diff(points, axis=0)
    ahead /= np.hypot(*ahead.T)[:, None]
    behind = -np.roll(ahead, 1, axis=0)
    outward = ahead[:, 0] * behind[:, 1] > ahead[:, 1] * behind[:, 0]
    rows = np.hstack([points[:-1], behind, ahead])[outward]
    nearest = shapely.STRtree(parts).nearest(shapely.points(rows[:, :2]))
    return (rows[nearest == part] for part in range(len(parts)))


def _cached(table: Table, key: object, prisms: Solids, kept: Any) -> tuple[Solids, Scene]:
    def build() -> tuple[Solids, Scene]:
        chosen = solids.joined((prisms, kept(prisms)))
        return chosen, compiled(table, chosen)

    return table._cache.get("scene", key, build, most=12)


def blocking(
    table: Table, attacker: Model, target: Model, rules: TableRules
) -> tuple[Solids, Scene]:
    """What can block sight between these two models, and its scene."""
    exempt = aircraft_exempt(attacker, target, rules)
    choice = "none" if exempt else rules.footprints, rules.solid_height
    forests = rules.forest_blocks and not exempt
    prisms = blockers(table, *choice)
    return _cached(table, (choice, forests), prisms, lambda p: (p.part != "forest") | forests)


def dense_scenery(table: Table, rules: TableRules) -> Scene:
    """The solids behind which a hidden model can go to ground."""
    prisms, key = blockers(table, "none", rules.solid_height), ("dense", rules.solid_height)
    return _cached(table, key, prisms, lambda p: (p.category == "dense") & (p.part != "forest"))[1]


def screening_forests(table: Table) -> tuple[Solids, Scene]:
    """The forests that give cover to a model seen across them."""
    return _cached(
        table, "forests", table._solids, lambda p: (p.part == "forest") & (p.category != "exposed")
    )
