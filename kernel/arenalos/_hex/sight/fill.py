"""Filling a matrix. Each kernel answers what it can, and leaves the rest to the next.

The sweep takes the lines that meet nothing but the ground and what rests on it, the storey kernel
those among floors and walls, and the tracer whatever is left.
"""

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import run_blocks
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.exact.resolve import resolve
from arenalos._hex.sight.kernel.window import mark_one_hex, mark_under_water
from arenalos._hex.sight.storeys import Storeys
from arenalos._hex.sight.sweeps import run_sweep, unswept

_FEW = 3  # rows or columns: so few pairs share an offset that planning it costs more than tracing
_BUILT_UP = 0.2  # with this share of hexes under structure, the sweep would answer too few lines
_SCATTERED = 0.02  # with less, most lines that pass structure miss it, and it pays to find which
_SPARSE = 80  # pairs of hexes that the sweep takes while the tracer takes one
_FEW_UNDER_WATER = 2000  # pairs: tracing them costs less than sweeping the beds
_CELLS_A_BLOCK = 100_000
_CLEARED_A_BLOCK = 4 << 20
_CELLS_A_LINE = 128  # of the cache, which fetches them in twos


def fill(job: Job) -> None:
    """Write every cell."""
    if is_for_the_tracer(job):
        _trace_all(job)
        return
    storeys, unresolved = Storeys(job), np.zeros(len(job.cells), np.uint8)
    unusual, sparse = job.states & a.UNUSUAL or job.compiled.settings.dead_zones, _is_sparse(job)
    if storeys.share > (0 if sparse else _BUILT_UP) and not unusual:
        storeys.run(True, unresolved, job.progress_within(0, 90))
    elif sparse:
        _trace_all(job)
        return
    else:
        _sweep(job, storeys, unresolved)
    mark_one_hex(job.attackers, job.targets, job.cells, unresolved)
    _resolve(job, unresolved.nonzero()[0], dense=False)


def _sweep(job: Job, storeys: Storeys, unresolved: a.Cells) -> None:
    _clear_unswept(job)
    units = job.attackers, job.targets
    under_water = bool(job.states & a.SUBMERGED) and not mark_under_water(
        *units, _FEW_UNDER_WATER, job.cells, unresolved
    )
    left = under_water and run_sweep(job, 1, True, None)
    progress = job.progress_within(0, 50 if storeys.share else 90)
    if not (run_sweep(job, 0, storeys.share < _SCATTERED, progress) or left):
        return
    if storeys.share:
        storeys.run(False, unresolved, job.progress_within(50, 90))
    else:
        unresolved[:] = 1


def is_for_the_tracer(job: Job) -> bool:
    """Whether there are too few pairs to pay for setting up the vector kernels."""
    return min(job.cells.shape) <= _FEW or job.cells.size < 256


def _is_sparse(job: Job) -> bool:
    """The sweep costs as much as if there were a unit in every hex of the box round each side."""
    one, other = job.extents
    columns = (one.east + 1 - one.west) * (other.east + 1 - other.west)
    rows = (one.south + 1 - one.north) * (other.south + 1 - other.north)
    return columns * rows > _SPARSE * job.cells.size


def _trace_all(job: Job) -> None:
    job.cells.fill(a.UNRESOLVED)
    _resolve(job, np.arange(len(job.cells)), dense=True)


def _clear_unswept(job: Job) -> None:
    """Clearing one cell of a column costs a cache line, so with many it pays to clear all."""
    if job.cells.size > _CLEARED_A_BLOCK:
        rows, columns = unswept(job.attackers), unswept(job.targets)
        if _CELLS_A_LINE * len(columns) < len(job.targets):
            job.cells[rows] = 0
            job.cells[:, columns] = 0
            return
    _clear(job)


def _clear(job: Job) -> None:
    if job.cells.size <= _CLEARED_A_BLOCK:
        job.cells.fill(0)
        return
    flat = job.cells.reshape(-1)
    starts = range(0, len(flat), _CLEARED_A_BLOCK)
    run_blocks(lambda start: flat[start : start + _CLEARED_A_BLOCK].fill(0), starts, job.threads)


def _resolve(job: Job, rows: NDArray[np.intp], dense: bool) -> None:
    """Trace the unresolved cells of these rows, which are all their cells if it is `dense`."""
    progress = job.progress_within(0 if dense else 90, 100)
    if not len(rows):
        if progress is not None:
            progress(1, 1)
        return
    sight, room = job.compiled.as_tuples, job.compiled.room(job.eye_span)
    work = len(rows) * len(job.targets)
    count = min(len(rows), work // (_CELLS_A_BLOCK * (1 if dense else 10)) + 1)

    def resolve_block(n: int) -> None:
        block = rows[len(rows) * n // count : len(rows) * (n + 1) // count]
        resolve(sight, job.attackers, job.targets, block, job.mirrored, room, job.cells)

    run_blocks(resolve_block, range(count), job.threads_for(work * (100 if dense else 1)), progress)
