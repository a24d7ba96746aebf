"""Setting up the sweep for a matrix, and running it."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.threads import Progress, run_blocks
from arenalos._hex.sight.job import Job, longest_range
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.sweep.layers import LAYER_PLANES
from arenalos._hex.sight.kernel.sweep.scene import prepare
from arenalos._hex.sight.kernel.sweep.shapes import shapes_up_to
from arenalos._hex.sight.kernel.sweep.sweep import sweep, sweep_at_once

_PAIRS_A_BLOCK = 20_000_000
_THIN = 4  # rows
_BYTES, _WORDS = np.empty(0, np.int8), np.empty(0, np.int16)


def run_sweep(job: Job, progress: Progress | None, length: int = 0) -> bool:
    """Answer for the pairs of different hexes, as if there were no walls.

    Args:
        length: The most hexes in a segment. By default it suits the size of the matrix.

    Returns:
        Whether it left any cell unresolved.
    """
    sight, (one, other) = job.compiled.as_tuples, job.extents
    lanes, cells, mirrored = _BYTES if _fits_bytes(job) else _WORDS, job.cells, job.mirrored
    size = (LAYER_PLANES * lanes.itemsize + 4) * (one.depth + other.depth) * job.window.size
    memory.require(size, "sweeping these positions", "Ask for fewer")
    kinds, shapes = (
        (one.kinds, 0 if mirrored else other.kinds),
        shapes_up_to(length or _segment_length(job)),
    )
    units = sight, (job.attackers, job.targets), kinds, job.window.datum
    waters, thin, threads = (
        2 if job.states & arrays.SUBMERGED else 1,
        is_thin(job),
        job.threads_for(job.pairs),
    )
    if threads == 1 and job.pairs < _PAIRS_A_BLOCK // 2:
        left = sweep_at_once(*units, waters, shapes, lanes, mirrored, thin, cells)
        if progress is not None:
            progress(1, 1)
        return left

    first = max(0, other.west - one.east, one.west - other.east)
    end = min(max(other.east - one.west, one.east - other.west), job.reach) + 1
    unresolved, blocks = [], list(_blocks(first, end, job.pairs, threads))

    def sweep_block(prepared: tuple[Any, ...], block: tuple[int, int]) -> None:
        unresolved.append(sweep(prepared, sight[1], mirrored, thin, *block, cells))

    for under_water in reversed(range(waters)):
        work = functools.partial(sweep_block, prepare(*units, under_water, shapes, lanes))
        run_blocks(work, blocks, threads, None if under_water else progress)
    return any(unresolved)


def _blocks(first: int, end: int, work: int, threads: int) -> Iterator[tuple[int, int]]:
    """Split the work for threads, as ranges of how many columns apart the pairs are.

    Wide blocks keep threads off each other's cache lines. The last blocks are narrow, so that the
    threads finish together.
    """
    widest = (end - first) * _PAIRS_A_BLOCK // (2 * work)
    while first < end:
        width = max(1, min(widest, (end - first) // (3 * threads if threads > 1 else 1)))
        yield first, (first := first + width)


def is_thin(job: Job) -> bool:
    """Whether a matrix's columns of the map are so short that its cells are written one by one."""
    return job.window.rows <= _THIN


def unswept(units: Ints) -> NDArray[np.intp]:
    """The units for which the sweep writes only the cells that have sight.

    They are those under water, in a plume, in a half hex, or over another unit.
    """
    found = units[:, arrays.STATE] & (arrays.SUBMERGED | arrays.BLIND) | units[:, arrays.HALF] > 0
    found[1:] |= units[1:, arrays.ADDRESS] == units[:-1, arrays.ADDRESS]
    return found.nonzero()[0]


def _fits_bytes(job: Job) -> bool:
    """Whether eyes and feet fit a byte and, if they are needed, their differences and slopes."""
    settings, span = job.compiled.settings, job.eye_span
    if settings.dead_zones and settings.attacker_picks:
        return False  # a top far above the eyes counts, even on the side that is not played
    if settings.test == arrays.ADJACENT:
        return span <= (120 if settings.dead_zones else 230)
    return span <= 120 and 4 * span * longest_range(job.window) < 1 << 16


def _segment_length(job: Job) -> int:
    """The most hexes in a segment. Longer ones save loads, but their shapes crowd the cache."""
    if job.pairs > 500 * job.window.size:
        return 5 if min(job.window.columns, job.window.rows) <= _THIN else 4
    return 3 if job.pairs > 30 * job.window.size else 1
