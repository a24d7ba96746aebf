"""Filling a matrix. Each of the three kernels answers what it can, and leaves the rest to the next.

The sweep takes the lines that meet nothing but the ground and what rests on it. The storey kernel
takes those that meet *structure*: floors, walls, and smoke that is not on the ground. The tracer
takes whatever is left. A kernel leaves a cell by writing UNRESOLVED in it, and flagging its row.
"""

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import run_blocks
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells
from arenalos._hex.sight.kernel.window import settle_one_hex
from arenalos._hex.sight.storeys import Storeys
from arenalos._hex.sight.sweeps import run_sweep, unswept
from arenalos._hex.sight.tracing import resolve

# With so few rows or columns, or so few cells, tracing costs less than setting up a vector kernel.
_FEW_ROWS, _FEW_CELLS = 3, 256
# Shares of the hexes that have structure. Over _BUILT_UP, the sweep would answer too few lines to
# be worth running. Under _SCATTERED, most lines that pass a wall miss it, and it pays to find
# which.
_BUILT_UP, _SCATTERED = 0.2, 0.02
_SPARSE = 80  # the pairs of hexes that the sweep takes in the time that the tracer takes one
_CELLS_A_BLOCK = 100_000  # the work that a thread traces at a time
_CLEARED_A_BLOCK = 4 << 20  # the cells that a thread clears at a time
_CELLS_A_LINE = 128  # two lines of the processor's cache, which it fetches together


def fill(job: Job) -> None:
    """Write every cell of a job's matrix."""
    unresolved = fill_with_vectors(job)
    if unresolved is None:
        trace_all(job)
    else:
        trace_rest(job, unresolved)


def fill_with_vectors(job: Job) -> Cells | None:
    """Run the vector kernels that suit a job, and return a flag for each row that they leave open.

    Returns None, and writes nothing, if the tracer alone is quicker.
    """
    if min(job.cells.shape) <= _FEW_ROWS or job.cells.size < _FEW_CELLS:
        return None
    storeys, sparse = Storeys(job), _is_sparse(job)
    if storeys.can_fill and storeys.share > (0 if sparse else _BUILT_UP):
        return fill_by_storeys(job, storeys)
    if sparse:
        return None
    _clear(job)
    return fill_by_sweep(job, storeys, sifts=storeys.share < _SCATTERED)


def fill_by_storeys(job: Job, storeys: Storeys) -> Cells:
    """`fill_with_vectors` by the storey kernel alone."""
    unresolved = np.zeros(len(job.cells), np.uint8)
    storeys.run(True, unresolved, job.progress_within(0, 90))
    settle_one_hex(job.compiled.as_tuples, job.attackers, job.targets, job.cells, unresolved)
    return unresolved


def fill_by_sweep(job: Job, storeys: Storeys, sifts: bool) -> Cells:
    """`fill_with_vectors` by the sweep, and then by the storey kernel for the lines that it leaves.

    The cells that `clear_unswept` clears must be 0, and so must those that are out of range. For
    `sifts`, see `run_sweep`.
    """
    unresolved = np.zeros(len(job.cells), np.uint8)
    left = bool(job.states & arrays.SUBMERGED) and run_sweep(job, 1, True, None)
    left |= run_sweep(job, 0, sifts, job.progress_within(0, 50 if storeys.share else 90))
    if left and storeys.share:
        storeys.run(False, unresolved, job.progress_within(50, 90))
    elif left:
        unresolved[:] = 1
    settle_one_hex(job.compiled.as_tuples, job.attackers, job.targets, job.cells, unresolved)
    return unresolved


def _is_sparse(job: Job) -> bool:
    """Whether the units are so scattered that tracing them is quicker than sweeping.

    The sweep costs as much as if there were a unit in every hex of the box round each side.
    """
    one, other = job.extents
    columns = (one.east + 1 - one.west) * (other.east + 1 - other.west)
    rows = (one.south + 1 - one.north) * (other.south + 1 - other.north)
    return columns * rows > _SPARSE * job.cells.size


def trace_all(job: Job) -> None:
    """Write every cell with the tracer."""
    job.cells.fill(arrays.UNRESOLVED)
    _resolve(job, np.arange(len(job.cells)), dense=True)


def trace_rest(job: Job, unresolved: Cells) -> None:
    """Trace the cells that the vector kernels left, in the rows that they flagged."""
    _resolve(job, unresolved.nonzero()[0], dense=False)


def clear_unswept(job: Job) -> None:
    """Clear the rows and columns in which the sweep writes only the cells that have sight."""
    job.cells[unswept(job.attackers)] = 0
    job.cells[:, unswept(job.targets)] = 0


def _clear(job: Job) -> None:
    """`clear_unswept`, or clear all if that is quicker: a cell of a column costs a cache line.

    The sweep does not write the pairs that are out of range, so with a limit all are cleared.
    """
    if job.cells.size <= _CLEARED_A_BLOCK:
        job.cells.fill(0)
    elif not job.is_limited and _CELLS_A_LINE * len(unswept(job.targets)) < len(job.targets):
        clear_unswept(job)
    else:
        flat = job.cells.reshape(-1)
        blocks = [flat[at : at + _CLEARED_A_BLOCK] for at in range(0, len(flat), _CLEARED_A_BLOCK)]
        run_blocks(lambda block: block.fill(0), blocks, job.threads)


def _resolve(job: Job, rows: NDArray[np.intp], dense: bool) -> None:
    """Trace the unresolved cells of these rows, which are all their cells if it is `dense`."""
    progress = job.progress_within(0 if dense else 90, 100)
    if not len(rows):
        if progress is not None:
            progress(1, 1)
        return
    work = len(rows) * len(job.targets)
    count = min(len(rows), work // (_CELLS_A_BLOCK * (1 if dense else 10)) + 1)

    def resolve_block(n: int) -> None:
        block = rows[len(rows) * n // count : len(rows) * (n + 1) // count]
        resolve(job.compiled, job.attackers, job.targets, block, job.mirrored, job.cells)

    run_blocks(resolve_block, range(count), job.threads_for(work * (100 if dense else 1)), progress)
