"""Running the compiled tracer on the unresolved cells of a matrix."""

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.sight.compiled import Compiled
from arenalos._hex.sight.kernel.arrays import Cells, Ints
from arenalos._hex.sight.kernel.exact.resolve import list_unresolved, trace_pairs, write_resolved


def resolve(
    compiled: Compiled,
    attackers: Ints,
    targets: Ints,
    rows: NDArray[np.intp],
    mirrored: bool,
    cells: Cells,
) -> None:
    """Trace the unresolved cells of some rows.

    In a `mirrored` matrix the attackers are the targets. Only its upper triangle is read, and each
    trace also writes the cell across the diagonal.
    """
    pairs = list_unresolved(cells, rows, mirrored)
    if len(pairs):
        traced = trace_pairs(compiled.as_tuples, attackers, targets, pairs)
        write_resolved(pairs, traced, mirrored, cells)
