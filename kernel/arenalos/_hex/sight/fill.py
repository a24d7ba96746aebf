"""Filling a matrix. Each kernel answers what it can, and leaves the rest to the next.

The sweep takes the lines that meet nothing but the ground and what rests on it, and the view kernel
does the same for a few rows or columns. The storey kernel takes the lines that meet *structure*:
floors, walls, and smoke that is not on the ground. The tracer takes whatever is left. A kernel
leaves a cell by writing UNRESOLVED in it, and flagging its row.
"""

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import run_blocks
from arenalos._hex.sight.compiled import Compiled, StoodUnits
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells
from arenalos._hex.sight.kernel.extents import Extent
from arenalos._hex.sight.kernel.shadows import leave_seen
from arenalos._hex.sight.kernel.window import settle_one_hex
from arenalos._hex.sight.shadows import cast_shadows
from arenalos._hex.sight.storeys import Storeys
from arenalos._hex.sight.sweeps import is_thin, run_sweep, unswept
from arenalos._hex.sight.tracing import resolve
from arenalos._hex.sight.views import add_views, can_view

_FEW_CELLS = 256  # with so few, tracing costs less than setting up a vector kernel
_FEW = 3  # rows or columns: too few to fill the lanes of the sweep
BUILT_UP = 0.2  # with structure in more of the hexes, the kernels for open ground answer too little
_SHADOWS = 10  # likewise, a bound on that share times the columns that a wall's shadow can cross
# Rough costs, in that of sweeping one pair of hexes: tracing a pair; a source's view of a hex;
# laying a hex out for views; and planning the offsets that each hex of the larger side adds.
_TRACING, _VIEWING, _LAYING_OUT, _PLANNING = 80, 7, 25, 150
_CELLS_A_BLOCK = 100_000  # the work that a thread traces at a time
_CLEARED_A_BLOCK = 4 << 20  # the cells that a thread clears at a time
_CELLS_A_LINE = 128  # two lines of the processor's cache, which it fetches together


def suits_views(compiled: Compiled, count: int, everywhere: StoodUnits) -> bool:
    """Whether the view kernel is the one for so many units, wherever they stand, to see a map.

    Then no `Job` is needed. Sorting and standing the units for one would cost half a view.
    """
    return (
        count <= _PLANNING // _VIEWING
        and _FEW_CELLS <= count * len(everywhere.table) <= _CELLS_A_BLOCK
        and compiled.built_share <= _most_structure(compiled, everywhere.extent.east + 1)
        and can_view(compiled.settings, everywhere.extent)
    )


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
    rows, columns = job.cells.shape
    if job.cells.size < _FEW_CELLS:
        return None
    storeys, (one, other) = Storeys(job), map(_area, job.extents)
    if storeys.can_fill and storeys.share > _most_structure(job.compiled, job.window.columns):
        return fill_by_storeys(job, storeys) if columns > _FEW else None
    back = columns < rows
    sweeping, tracing = one * other + _PLANNING * max(one, other), _TRACING * job.cells.size
    viewing = _VIEWING * (columns * one if back else rows * other) + _LAYING_OUT * job.window.size
    if viewing < min(sweeping, tracing) and can_view(job.compiled.settings, job.extents[not back]):
        return fill_by_views(job, back)
    if min(rows, columns) > _FEW and one * other <= tracing:
        _clear(job)
        return fill_by_sweep(job, storeys)
    return fill_by_storeys(job, storeys) if storeys.can_fill and columns > _FEW else None


def _most_structure(compiled: Compiled, columns: int) -> float:
    """The share of hexes with structure over which the storey kernel is the one for every line."""
    if not compiled.has_walls:
        return BUILT_UP
    return min(BUILT_UP, _SHADOWS / min(columns, 2 * compiled.settings.sight_range + 1))


def _area(extent: Extent) -> int:
    """The hexes in the box round some units. The vector kernels pay for the empty ones too."""
    return (extent.east + 1 - extent.west) * (extent.south + 1 - extent.north)


def fill_by_views(job: Job, back: bool) -> Cells:
    """`fill_with_vectors` by the view from each attacker or, if `back`, from each target."""
    sides = job.stood_attackers, job.stood_targets
    sources, targets = sides[back], sides[not back]
    cells = np.empty(job.cells.shape[::-1], np.uint8) if back else job.cells
    step = _CELLS_A_BLOCK // len(targets.table) + 1

    own, other = targets.extent, sources.extent
    is_inside = own.west <= other.west <= other.east <= own.east
    is_inside &= own.north <= other.north <= other.south <= own.south
    around = None if is_inside else other

    def look(first: int) -> None:
        units, part = sources.table[first : first + step], cells[first : first + step]
        part.fill(0)
        add_views(units, sources.body, targets, np.arange(len(part)), part, around, int(back))

    threads = job.threads_for(_VIEWING * cells.size)
    run_blocks(look, range(0, len(cells), step), threads, job.progress_within(0, 90))
    if back:
        job.cells[:] = cells.T
    return np.zeros(len(job.cells), np.uint8)


def fill_by_storeys(job: Job, storeys: Storeys) -> Cells:
    """`fill_with_vectors` by the storey kernel alone."""
    unresolved = np.zeros(len(job.cells), np.uint8)
    storeys.run(True, unresolved, job.progress_within(0, 90))
    settle_one_hex(job.compiled.as_tuples, job.attackers, job.targets, job.cells, unresolved)
    return unresolved


def fill_by_sweep(job: Job, storeys: Storeys) -> Cells:
    """`fill_with_vectors` by the sweep, and then by the storey kernel for the lines that it leaves.

    The cells that `clear_unswept` clears must be 0.
    """
    unresolved = np.zeros(len(job.cells), np.uint8)
    left = run_sweep(job, job.progress_within(0, 50 if storeys.share else 90))
    has_walls = job.compiled.has_walls
    if has_walls and storeys.share > _most_structure(job.compiled, job.window.columns):
        leave_seen(job.cells, int(job.mirrored))
        left = True
    elif has_walls:
        cast_shadows(job, unresolved)
    if storeys.share and (left or unresolved.any()):
        unresolved[:] = 0
        storeys.run(False, unresolved, job.progress_within(50, 90))
    elif left:
        unresolved[:] = 1
    settle_one_hex(job.compiled.as_tuples, job.attackers, job.targets, job.cells, unresolved)
    return unresolved


def trace_all(job: Job) -> None:
    """Write every cell with the tracer."""
    job.cells.fill(arrays.UNRESOLVED)
    _resolve(job, np.arange(len(job.cells)), dense=True)


def trace_rest(job: Job, unresolved: Cells) -> None:
    """Trace the cells that the vector kernels left, in the rows that they flagged."""
    _resolve(job, unresolved.nonzero()[0], dense=False)


def clear_unswept(job: Job) -> None:
    """Clear the cells that the sweep writes only if they have sight."""
    if _writes_few(job):
        job.cells.fill(0)
    else:
        job.cells[unswept(job.attackers)] = 0
        job.cells[:, unswept(job.targets)] = 0


def _writes_few(job: Job) -> bool:
    """Whether the sweep may leave alone a cell with no sight in any row and column."""
    return job.is_limited or is_thin(job)


def _clear(job: Job) -> None:
    """`clear_unswept`, or clear all if that is quicker: a cell of a column costs a cache line."""
    if job.cells.size <= _CLEARED_A_BLOCK:
        job.cells.fill(0)
    elif not _writes_few(job) and _CELLS_A_LINE * len(unswept(job.targets)) < len(job.targets):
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
