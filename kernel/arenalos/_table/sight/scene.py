"""A table's prisms as the kernel reads them."""

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from arenalos._rules.tables import Model, TableRules
from arenalos._table.kernel.arrays import BOTTOM, TOP, Scene
from arenalos._table.model import solids
from arenalos._table.model.table import Table

SEAM = 0.001
"""Prisms are this much larger all round, so that no ray slips between two that touch."""
NOWHERE = (0, 0, 0, 1e9, -1e9)


def in_eights(cylinders: NDArray[np.float64], filler: ArrayLike) -> NDArray[np.float32]:
    """Rows of cylinders as [group, field, lane], the last group made up with `filler`."""
    padded = np.empty((-(-len(cylinders) // 8) * 8, 5), np.float32)
    padded[: len(cylinders)] = cylinders
    padded[len(cylinders) :] = filler
    return padded.reshape(-1, 8, 5).transpose(0, 2, 1).copy()


def _compile(table: Table) -> Scene:
    prisms = table._solids
    shapes = shapely.buffer(prisms.shapes, SEAM, join_style="mitre")
    edges, first = solids.edges(shapes)
    centres = shapely.bounds(shapes).reshape(-1, 2, 2).mean(axis=1)
    owner = np.repeat(np.arange(len(shapes)), np.diff(first))
    radii = np.zeros(len(shapes))
    np.maximum.at(radii, owner, np.hypot(*(edges[:, :2] - centres[owner]).T))
    cylinders = np.column_stack([centres, radii, prisms.bottom - SEAM, prisms.top + SEAM])
    return Scene(
        in_eights(cylinders, NOWHERE),
        edges.astype(np.float32),
        first.astype(np.uint32),
        prisms.piece.astype(np.uint32),
    )


def without(scene: Scene, prisms: NDArray[np.bool_]) -> Scene:
    """`scene` with the marked prisms blocking nothing."""
    cylinders = scene.cylinders.copy()
    group, lane = np.divmod(np.flatnonzero(prisms), 8)
    cylinders[group, BOTTOM, lane], cylinders[group, TOP, lane] = NOWHERE[BOTTOM], NOWHERE[TOP]
    return scene._replace(cylinders=cylinders)


def aircraft_exempt(attacker: Model, target: Model, rules: TableRules) -> bool:
    """Whether an aircraft at one end makes forests block nothing."""
    return (attacker.aircraft and rules.aircraft in ("both", "attacker")) or (
        target.aircraft and rules.aircraft in ("both", "target")
    )


def scene_for(table: Table, attacker: Model, target: Model, rules: TableRules) -> Scene:
    """What can block sight between these two models."""
    scene = table._cache.get("scene", None, lambda: _compile(table))
    if rules.forest_blocks and not aircraft_exempt(attacker, target, rules):
        return scene
    return without(scene, table._solids.part == "forest")
