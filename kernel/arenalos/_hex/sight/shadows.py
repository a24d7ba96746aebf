"""Setting up the shadows of walls for a matrix, and casting them."""

from typing import Any

import numpy as np

from arenalos._base.threads import run_blocks
from arenalos._hex.model.meeting import ROOT_3
from arenalos._hex.sight.compiled import StoodUnits
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Voxels, address_of
from arenalos._hex.sight.kernel.shadows import shade_walls
from arenalos._hex.sight.kernel.wedges import IndexedTargets

_ROWS_A_BLOCK = 256


def indexed(targets: StoodUnits) -> tuple[Any, ...]:
    """The `IndexedTargets` of some units, as plain tuples. With no walls, the index is empty."""
    voxels, extent, table = Voxels(*targets.sight[0]), targets.extent, targets.table
    origin, firsts, off_centre = 0, np.empty(0, np.int32), 0.0
    if len(voxels.walls):
        origin = address_of(extent.west, extent.north, voxels.pitch)
        size = address_of(extent.east, extent.south, voxels.pitch) + 2 - origin
        counts = np.bincount(table[:, arrays.ADDRESS] - (origin - 1), minlength=size)
        firsts, off_centre = counts.cumsum(dtype=np.int32), ROOT_3 * table[:, arrays.HALF].any()
    plain: Any = extent[:]
    return IndexedTargets(table, plain, origin, firsts, float(off_centre))[:]


def cast_shadows(job: Job, unresolved: Cells) -> None:
    """Amend a matrix that was filled as if there were no walls, and flag the rows left open."""
    sight, targets = job.compiled.as_tuples, indexed(job.stood_targets)

    def shade(first: int) -> None:
        sources = job.attackers[first : first + _ROWS_A_BLOCK]
        shade_walls(sight, sources, targets, first, int(job.mirrored), job.cells, unresolved)

    run_blocks(shade, range(0, len(job.cells), _ROWS_A_BLOCK), job.threads_for(job.pairs))
