"""Choosing the kernel for a matrix, and having the tracer resolve the cells that it leaves."""

from __future__ import annotations

import numpy as np

from arenalos._base.threads import run_blocks
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Cells, Ints
from arenalos._hex.kernel.exact.pair import new_scratch
from arenalos._hex.kernel.exact.trace import resolve
from arenalos._hex.kernel.glance import View, glance
from arenalos._hex.kernel.planes import EYE_SPAN
from arenalos._hex.sight import sweeps
from arenalos._hex.sight.job import Job

_FEW = 6  # rows or columns, too few to fill a vector
_MOST_SUMS = 1 << 22
_CELLS_A_BLOCK = 100_000
_NO_PATCHES = np.empty((0, 4), np.int32)


def fill(job: Job) -> None:
    voxels = job.compiled.voxels
    beyond_sweeps = len(voxels.floors) or (len(voxels.walls) and job.compiled.settings.one_cut)
    if 16 * job.cells.size < len(voxels.hexes) or not _fits_bytes(job) or beyond_sweeps:
        job.cells[...] = a.UNRESOLVED
        _resolve(job, _by_rows(job), dense=True)
    else:
        _resolve(job, _fill_quickly(job))


def _fill_quickly(job: Job) -> Ints:
    """Run the best of the fast kernels. Returns the patches that hold its unresolved cells."""
    settings, voxels = job.compiled.settings, job.compiled.voxels
    plain = (
        settings.test == a.ADJACENT and not settings.dead_zones and settings.blocking_points <= 3
    )
    if (
        plain
        and not settings.solid_floors
        and _storeyed(job)
        and len(bands := sweeps.storey_bands(job)) <= 64
    ):
        return _patches(job, sweeps.by_storeys(job, bands))
    if plain and min(job.cells.shape) <= _FEW and job.eye_span * len(voxels.hexes) < _MOST_SUMS:
        return _by_rows(job) if _by_prefix_sums(job) else _NO_PATCHES
    return _patches(job, sweeps.by_heights(job))


def _fits_bytes(job: Job) -> bool:
    """Whether the eyes fit a byte, and a slope's 16-bit fractions are exact."""
    if job.compiled.settings.test == a.ADJACENT and not job.compiled.settings.dead_zones:
        return job.eye_span <= EYE_SPAN
    columns, rows = job.compiled.size
    longest = max(columns, rows + columns // 2 + 1)
    if job.compiled.settings.dead_zones and longest > 254:
        return False
    return job.eye_span <= 126 and 4 * job.eye_span * longest < 1 << 16


def _storeyed(job: Job) -> bool:
    """Whether the height planes would leave too many pairs unresolved."""
    voxels = job.compiled.voxels
    return len(voxels.walls) > 0 or 50 * len(voxels.floors) > len(voxels.hexes)


def _by_prefix_sums(job: Job) -> bool:
    heights, settings = sweeps.height_planes(job), job.compiled.settings
    attacks, size = len(job.attackers) <= _FEW, len(job.compiled.voxels.hexes)
    shape = job.cells.shape if attacks else job.cells.shape[::-1]  # [origin, other]
    view = View(
        attacks,
        job.lowest_eye,
        job.lowest_eye - job.datum,
        codes=np.empty((job.eye_span + 1, size), np.uint8),
        sums=np.empty(size, np.int64),
        first=np.empty((shape[0], job.eye_span + 1), np.int32),
        following=np.empty(shape, np.int32),
    )
    if attacks:
        return glance(heights, settings, view, job.attackers, job.targets, job.cells)
    transposed = np.empty(shape, np.uint8)
    unresolved = glance(heights, settings, view, job.targets, job.attackers, transposed)
    job.cells[...] = transposed.T
    return unresolved


def _by_rows(job: Job) -> Ints:
    rows, columns = job.cells.shape
    step = max(1, _CELLS_A_BLOCK // columns)
    # A mirror image is resolved with its pair, so the upper triangle is enough.
    patches = [(n, min(n + step, rows), n * job.mirrored, columns) for n in range(0, rows, step)]
    return np.array(patches, np.int32)


def _patches(job: Job, flagged: Cells) -> Ints:
    """The rectangles of the matrix that hold the flagged pairs of map columns."""
    if not np.count_nonzero(flagged):
        return _NO_PATCHES
    near, far = flagged.nonzero()
    edges = np.arange(len(flagged) + 1)
    rows = job.attackers[:, a.COLUMN].searchsorted(edges)
    columns = job.targets[:, a.COLUMN].searchsorted(edges)
    patches = np.empty((len(near), 4), np.int32)
    patches.T[:] = rows[near], rows[near + 1], columns[far], columns[far + 1]
    return patches


def _resolve(job: Job, patches: Ints, dense: bool = False) -> None:
    progress = job.progress_within(0 if dense else 90, 100)
    if not len(patches):
        if progress is not None:
            progress(1, 1)
        return
    work = int((patches[:, 1] - patches[:, 0]).astype(np.int64) @ (patches[:, 3] - patches[:, 2]))
    count = min(len(patches), work // _CELLS_A_BLOCK + 1)
    voxels, settings = job.compiled.voxels, job.compiled.settings

    def resolve_block(n: int) -> None:
        block = patches[len(patches) * n // count : len(patches) * (n + 1) // count]
        scratch = new_scratch(job.compiled.size, len(voxels.walls), job.eye_span)
        units = job.attackers, job.targets
        resolve(voxels, settings, *units, block, job.mirrored, scratch, job.cells)

    run_blocks(resolve_block, range(count), job.threads_for(work * (100 if dense else 1)), progress)
