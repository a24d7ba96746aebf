"""A table's prisms as the kernel reads them."""

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from arenalos._base.derived import derived
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model import solids
from arenalos._table.model.solids import Solids
from arenalos._table.model.table import Table, areas_of, solids_of
from arenalos._table.sight.blockers import OUTLINES, aircraft_exempt, blockers
from arenalos._table.sight.kernel.arrays import Scene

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
    prism = np.repeat(np.arange(len(shapes)), np.diff(first))
    radii = np.zeros(len(shapes))
    np.maximum.at(radii, prism, np.hypot(*(edges[:, :2] - centres[prism]).T))
    cylinders = np.column_stack([centres, radii, prisms.bottom - SEAM, prisms.top + SEAM])

    count, is_outline = len(table.pieces), np.isin(prisms.part, OUTLINES)
    is_envelope, is_footprint = prisms.part == "envelope", prisms.part == "footprint"
    owner = prisms.piece + count * is_outline + count * is_envelope
    under = np.where(is_footprint, prisms.piece + 2 * count, 3 * count)
    pieces = prisms.piece[is_envelope]
    solid = pieces[np.isin(areas_of(table).kinds[pieces], ("ruin", "container"))]  # never waived
    area, covered = prisms.tree.query(areas_of(table).shapes[solid], "covers")
    under[covered[~is_outline[covered]]] = count + solid[area[~is_outline[covered]]]
    corners, first_corner = _corners(table, prisms, owner)
    return Scene(
        cylinders=in_eights(cylinders, NOWHERE),
        edges=edges.astype(np.float32),
        first=first.astype(np.uint32),
        owner=owner.astype(np.uint32),
        envelopes=int(is_envelope.sum()),
        runs=_runs(under),
        corners=corners.astype(np.float32),
        first_corner=first_corner.astype(np.uint32),
    )


def _runs(under: NDArray[np.int64]) -> NDArray[np.uint32]:
    """`Scene.runs`, given the owner that each prism is under."""
    group, lane = np.divmod(np.arange(len(under)), 8)
    starts = np.flatnonzero((lane == 0) | (under != np.roll(under, 1)))
    members = np.add.reduceat(1 << lane, starts)
    return np.column_stack([group[starts], members, under[starts]]).astype(np.uint32)


def _corners(
    table: Table, prisms: Solids, owner: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """`Scene.corners` and `first_corner`. Each corner goes to one prism that it is a corner of."""
    count, areas = len(table.pieces), areas_of(table)
    owners = np.unique(owner[owner >= count])
    outlines = np.concatenate([areas.shapes, areas.envelopes])[owners - count]
    grown = shapely.buffer(outlines, SEAM + _CLEARANCE, join_style="mitre")
    rings = shapely.get_exterior_ring(shapely.orient_polygons(grown))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    # A ring ends with its first point again, so each edge starts at a corner of its own.
    real = ring[1:] == ring[:-1]
    ahead, points, ring = np.diff(points, axis=0)[real], points[:-1][real], ring[:-1][real]
    ahead /= np.hypot(*ahead.T)[:, None]
    last = np.searchsorted(ring, ring, side="right") - 1
    behind = -ahead[np.where(np.diff(ring, prepend=-1) != 0, last, np.arange(len(ring)) - 1)]
    outward = ahead[:, 0] * behind[:, 1] > ahead[:, 1] * behind[:, 0]
    rows, ring = np.hstack([points, behind, ahead])[outward], ring[outward]

    corner, prism = prisms.tree.query(shapely.points(rows[:, :2]), "dwithin", 10 * SEAM)
    own = (owner[prism] == owners[ring[corner]]) & (prisms.part[prism] != "crack")
    corner, first = np.unique(corner[own], return_index=True)
    holder = prism[own][first]
    order = np.argsort(holder, kind="stable")
    return rows[corner[order]], np.searchsorted(holder[order], np.arange(len(owner) + 1))


def _of_some(table: Table, prisms: Solids, kept: NDArray[np.bool_]) -> tuple[Solids, Scene]:
    chosen = solids.joined((prisms, kept))
    return chosen, compiled(table, chosen)


def blocking(
    table: Table, attacker: Model, target: Model, rules: TableRules
) -> tuple[Solids, Scene]:
    """The prisms that can block sight between these two models, and their scene."""
    exempt = aircraft_exempt(attacker, target, rules)
    footprints, forests = "none" if exempt else rules.footprints, rules.forest_blocks and not exempt
    return _blocking(table, footprints, rules.solid_height, forests)


@derived()
def _blocking(
    table: Table, footprints: str, solid_height: float, forests: bool
) -> tuple[Solids, Scene]:
    prisms = blockers(table, footprints, solid_height)
    return _of_some(table, prisms, (prisms.part != "forest") | forests)


@derived()
def dense_scenery(table: Table, solid_height: float) -> Scene:
    """The solids behind which a hidden model can go to ground."""
    prisms = blockers(table, "none", solid_height)
    return _of_some(table, prisms, (prisms.category == "dense") & (prisms.part != "forest"))[1]


@derived()
def screening_forests(table: Table) -> Scene:
    """The forests that give cover to a model seen across them."""
    prisms = solids_of(table)
    return _of_some(table, prisms, (prisms.part == "forest") & (prisms.category != "exposed"))[1]
