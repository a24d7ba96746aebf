"""A table's prisms as the tracer reads them: one `Scene` for each look."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from arenalos._base.derived import derived
from arenalos._core.rules.tables import TableRules
from arenalos._table.model import solids
from arenalos._table.model.solids import Solids
from arenalos._table.model.table import Table, areas_of, solids_of
from arenalos._table.sight.blockers import OUTLINES, blockers
from arenalos._table.sight.kernel.arrays import NOWHERE, Scene
from arenalos._table.sight.kernel.records import BLOCKER_SIDES

SEAM = 0.001
"""Prisms are this much larger all round, so that no ray slips between two that touch."""
_CLEARANCE = 0.0005  # how far outside a corner a ray is aimed


def _in_eights(cylinders: NDArray[np.float64]) -> NDArray[np.float32]:
    """Rows of cylinders as [group, field, lane]. The lanes left over block nothing."""
    padded = np.empty((-(-len(cylinders) // 8) * 8, 5), np.float32)
    padded[: len(cylinders)], padded[len(cylinders) :] = cylinders, NOWHERE
    return padded.reshape(-1, 8, 5).transpose(0, 2, 1).copy()


def _scene(table: Table, prisms: Solids) -> Scene:
    """The scene of some of a table's prisms."""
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
    # A footprint's parts lie under its envelope, and solids lie under a footprint that covers them.
    under = np.where(is_footprint, prisms.piece + 2 * count, 3 * count)
    pieces = prisms.piece[is_envelope]
    # Not so for a forest or a walkway, which may give no cover where what stands in it does.
    areas = areas_of(table)
    solid = pieces[np.isin(areas.kinds[pieces], ("ruin", "container"))]
    area, covered = prisms.tree.query(areas.shapes[solid], "covers")
    under[covered[~is_outline[covered]]] = count + solid[area[~is_outline[covered]]]
    corners, first_corner = _corners(table, prisms, owner)
    return Scene(
        cylinders=_in_eights(cylinders),
        edges=edges.astype(np.float32),
        first=first.astype(np.uint32),
        owner=owner.astype(np.uint32),
        envelopes=int(is_envelope.sum()),
        runs=_runs(under),
        corners=corners.astype(np.float32),
        first_corner=first_corner.astype(np.uint32),
    )


def _runs(under: NDArray[np.int64]) -> NDArray[np.uint32]:
    """`Scene.runs`, given the owner that each prism lies under. No run crosses a group of eight."""
    group, lane = np.divmod(np.arange(len(under)), 8)
    starts = np.flatnonzero((lane == 0) | (under != np.roll(under, 1)))
    members = np.add.reduceat(1 << lane, starts)
    return np.column_stack([group[starts], members, under[starts]]).astype(np.uint32)


def _corners(
    table: Table, prisms: Solids, owner: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """`Scene.corners` and `Scene.first_corner`.

    These are the corners of whole outlines, and not of the convex parts that those are cut into.
    Each is listed under just one of the parts that meet there.
    """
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
    """The `kept` prisms, and their scene."""
    chosen = solids.joined((prisms, kept))
    return chosen, _scene(table, chosen)


def scenes(table: Table, rules: TableRules, *, exempt: bool) -> tuple[Scene, Scene, Scene]:
    """The scene of each look. A look that the rules never take gets the first one again."""
    sight = blocking(table, rules, exempt=exempt)[1]
    forests = _screening_forests(table) if rules.forest_screens else sight
    dense = _dense_scenery(table, rules.solid_height) if rules.hidden_in != "none" else sight
    return sight, forests, dense


def blocking(table: Table, rules: TableRules, *, exempt: bool) -> tuple[Solids, Scene]:
    """The prisms that can block sight, and their scene.

    With `exempt`, for the shots of an aircraft, forests and footprints are left out.
    """
    footprints, forests = "none" if exempt else rules.footprints, rules.forest_blocks and not exempt
    return _blocking(table, footprints, rules.solid_height, forests)


@derived()
def _blocking(
    table: Table, footprints: str, solid_height: float, forests: bool
) -> tuple[Solids, Scene]:
    """`blocking`, by the only rules that it depends on."""
    prisms = blockers(table, footprints, solid_height)
    return _of_some(table, prisms, (prisms.part != "forest") | forests)


@derived()
def _dense_scenery(table: Table, solid_height: float) -> Scene:
    """The solids behind which a hidden model can go to ground."""
    prisms = blockers(table, "none", solid_height)
    return _of_some(table, prisms, (prisms.category == "dense") & (prisms.part != "forest"))[1]


@derived()
def _screening_forests(table: Table) -> Scene:
    """The forests that give cover to a model seen across them."""
    prisms = solids_of(table)
    return _of_some(table, prisms, (prisms.part == "forest") & (prisms.category != "exposed"))[1]


def with_room(scene: Scene, pieces: int, units: int) -> Scene:
    """A copy of `scene` that ends with a prism for each unit of a game, for the tracer to write."""
    nobody, start, groups = 3 * pieces, 8 * len(scene.cylinders), -(-units // 8)
    added = start + units - len(scene.owner)  # the units start a new group, after any filler
    runs = [(start // 8 + n, (1 << min(8, units - 8 * n)) - 1, nobody) for n in range(groups)]

    def longer(array: NDArray[Any], rows: ArrayLike) -> NDArray[Any]:
        return np.concatenate([array, np.asarray(rows, array.dtype).reshape(-1, *array.shape[1:])])

    return scene._replace(
        cylinders=longer(scene.cylinders, np.zeros((groups, 5, 8))),
        edges=longer(scene.edges, np.zeros((units * BLOCKER_SIDES, 5))),
        first=longer(scene.first, np.full(added, scene.first[-1])),
        owner=longer(scene.owner, nobody + 1 + np.arange(units - added, units).clip(-1)),
        runs=longer(scene.runs, runs),
        first_corner=longer(scene.first_corner, np.full(added, scene.first_corner[-1])),
    )
