"""What blocks sight under some rules: the solids, the windows that they close, and footprints."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.derived import derived
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model import solids
from arenalos._table.model.solids import SKY, Slab, Solids
from arenalos._table.model.table import Table, areas_of, solids_of

CRACK = 0.01
"""Footprints this close are taken to touch: layouts are drawn with rounded coordinates."""
OUTLINES = ("envelope", "footprint", "crack")
"""The three kinds of prism that make a footprint block.

The "envelope" is its convex hull, the "footprint" is the outline itself in convex parts, and a
"crack" fills the hair's gap to a neighbour. A line between two points outside the envelope crosses
it exactly when it crosses the footprint. So that one prism does for nearly all pairs, and the
footprint's own are tested only for the models that stand in its bays.
"""


def aircraft_exempt(attacker: Model, target: Model, rules: TableRules) -> bool:
    """Whether an aircraft at one end makes forests and footprints count for nothing."""
    return (attacker.aircraft and rules.aircraft in ("both", "attacker")) or (
        target.aircraft and rules.aircraft in ("both", "target")
    )


def obscuring(table: Table, footprints: str) -> NDArray[np.bool_]:
    """The pieces whose footprints block, for a value of `TableRules.footprints`."""
    areas = areas_of(table)
    chosen = areas.kinds == "ruin" if footprints == "ruins" else areas.separate
    return np.asarray(chosen & (areas.categories != "exposed") & (footprints != "none"))


@derived()
def blockers(table: Table, footprints: str, solid_height: float) -> Solids:
    """Every prism that may block. Envelopes come first, the largest first: they block most."""
    if footprints == "none" and not solid_height:
        return solids_of(table)
    outlines = solids.from_slabs(_footprints(table, footprints))
    windows = solids.from_slabs(solids.closed_windows(table.pieces, solid_height))
    size = np.where(outlines.part == "envelope", shapely.area(outlines.shapes), 0)
    order = np.lexsort((outlines.part != "crack", -size))
    return solids.joined((outlines, order), (solids_of(table), ...), (windows, ...))


def _footprints(table: Table, footprints: str) -> Iterator[Slab]:
    """The OUTLINES of each footprint that blocks, as slabs that reach the sky."""
    pieces, areas = np.flatnonzero(obscuring(table, footprints)), areas_of(table)
    shapes = areas.shapes[pieces]
    parts = [(piece, "envelope", areas.envelopes[piece]) for piece in pieces]
    parts += [(piece, "footprint", areas.shapes[piece]) for piece in pieces]
    near = shapely.STRtree(shapes).query(shapes, "dwithin", CRACK)
    near = near[:, near[0] != near[1]]
    one, other = near[:, ~shapely.intersects(*shapes[near])]
    bridges = shapely.shortest_line(shapes[one], shapes[other])
    cracks = shapely.buffer(bridges, CRACK / 10, cap_style="square")
    parts += [(piece, "crack", crack) for piece, crack in zip(pieces[one], cracks, strict=True)]
    for piece, part, shape in parts:
        yield Slab(shape, 0.0, SKY, int(piece), part, areas.categories[piece])
