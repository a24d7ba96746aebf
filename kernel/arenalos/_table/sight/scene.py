"""A table's prisms as the tracer reads them: one `Scene` for each look."""

import itertools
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
from arenalos._table.sight.kernel.arrays import BOTTOM, NOWHERE, WIDTH, Scene, groups_for

SEAM = 0.001
"""Prisms are this much larger all round, so that no line slips between two that touch."""


def _in_groups(rows: NDArray[np.float64], filler: ArrayLike) -> NDArray[np.float32]:
    """Rows as [group, field, lane], with `filler` in the lanes that are left over."""
    padded = np.empty((groups_for(len(rows)) * WIDTH, rows.shape[1]), np.float32)
    padded[: len(rows)], padded[len(rows) :] = rows, filler
    return padded.reshape(-1, WIDTH, rows.shape[1]).transpose(0, 2, 1).copy()


def _boxes(edges: NDArray[np.float64], first: NDArray[np.int64]) -> NDArray[np.float64]:
    """The centre and the two half axes of a box round each prism, along its longest edge."""
    prism, starts = np.repeat(np.arange(len(first) - 1), np.diff(first)), first[:-1]
    corners, following = edges[:, 0] + 1j * edges[:, 1], np.arange(1, len(edges) + 1)
    following[first[1:] - 1] = starts
    sides = corners[following] - corners
    longest = sides[np.lexsort((-abs(sides), prism))[starts]]
    way = longest / abs(longest)
    turned = (corners / way[prism]).view(float).reshape(-1, 2)
    low, high = np.minimum.reduceat(turned, starts), np.maximum.reduceat(turned, starts)
    length, width = (high - low).T / 2
    found = np.column_stack([(low + high) @ [0.5, 0.5j], length, 1j * width]) * way[:, None]
    return np.asarray(found.view(float))


def _stacked(prisms: Solids, boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each prism's bottom and top, where the lowest of a stack stands for it all.

    A closed window makes a stack with the wall under and over it. One tall prism is plainly in the
    way of a line where three short ones would need a search.
    """
    heights = np.column_stack([prisms.bottom, prisms.top])
    for window in np.flatnonzero(prisms.part == "window").tolist():
        near = prisms.tree.query(shapely.points(boxes[window, :2]))
        near = near[
            (prisms.piece[near] == prisms.piece[window]) & (heights[near, 0] <= heights[near, 1])
        ]
        same = near[shapely.hausdorff_distance(prisms.shapes[near], prisms.shapes[window]) < 1e-6]
        for upper, lower in itertools.pairwise(same[np.argsort(-heights[same, 0])].tolist()):
            if heights[lower, 1] >= heights[upper, 0]:
                heights[lower, 1], heights[upper] = (
                    heights[[lower, upper], 1].max(),
                    NOWHERE[BOTTOM:],
                )
    return heights


def _owners(table: Table, prisms: Solids) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The owner of each prism, and the one that it lies under, as in a `Scene`."""
    count, is_outline = len(table.pieces), np.isin(prisms.part, OUTLINES)
    is_envelope, is_footprint = prisms.part == "envelope", prisms.part == "footprint"
    owner = prisms.piece + count * is_outline + count * is_envelope
    # A footprint's parts lie under its envelope, and solids lie under a footprint that covers them.
    under = np.where(is_footprint, prisms.piece + 2 * count, 3 * count)
    # Not so for a forest or a walkway, which may give no cover where what stands in it does.
    areas, pieces = areas_of(table), prisms.piece[is_envelope]
    solid = pieces[np.isin(areas.kinds[pieces], ("ruin", "container"))]
    if len(solid):
        scenery = np.flatnonzero(~is_outline)
        area, covered = shapely.STRtree(prisms.shapes[scenery]).query(areas.shapes[solid], "covers")
        under[scenery[covered]] = count + solid[area]
    return owner, under


def _of_some(table: Table, prisms: Solids, kept: NDArray[np.bool_]) -> tuple[Solids, Scene]:
    """The `kept` prisms, and their scene.

    First come those that lie under nobody, then the other solids, and then the footprints' parts.
    Most pairs then need only the first group or two.
    """
    some = solids.joined((prisms, kept))
    owner, under = _owners(table, some)
    order = np.argsort(under // max(len(table.pieces), 1) % 3, kind="stable")
    chosen = solids.joined((some, order))
    edges, first = solids.edges(chosen.shapes, SEAM)
    boxes = _boxes(edges, first)
    radii = np.linalg.norm(boxes[:, 2:], axis=1)
    heights = _stacked(chosen, boxes) + np.array([-SEAM, SEAM])
    return chosen, Scene(
        cylinders=_in_groups(np.column_stack([boxes[:, :2], radii, heights]), NOWHERE),
        axes=_in_groups(boxes[:, 2:], 0),
        edges=edges.astype(np.float32),
        first=first.astype(np.uint32),
        owner=owner[order].astype(np.uint32),
        under=under[order].astype(np.uint32),
    )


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


def with_room(scene: Scene, pieces: int, units: int, sides: int) -> Scene:
    """A copy of `scene` that ends with a prism of up to so many `sides` for each unit of a game."""
    nobody, groups = 3 * pieces, groups_for(units)
    added = WIDTH * len(scene.cylinders) + units - len(scene.owner)  # the units start a new group

    def longer(array: NDArray[Any], rows: int, filler: Any = 0) -> NDArray[Any]:
        whole = np.empty((len(array) + rows, *array.shape[1:]), array.dtype)
        whole[: len(array)], whole[len(array) :] = array, filler
        return whole

    return Scene(
        cylinders=longer(scene.cylinders, groups),
        axes=longer(scene.axes, groups),
        edges=longer(scene.edges, units * sides),
        first=longer(scene.first, added, scene.first[-1]),
        owner=longer(scene.owner, added, nobody),
        under=longer(scene.under, added, nobody),
    )
