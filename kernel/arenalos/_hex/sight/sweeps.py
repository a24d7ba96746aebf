"""Setting up the sweep for a matrix, and running it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.threads import Progress, run_blocks
from arenalos._hex.sight.job import Job, longest_range
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.sweep.layers import LAYER_PLANES
from arenalos._hex.sight.kernel.sweep.scene import prepare
from arenalos._hex.sight.kernel.sweep.shapes import shapes_up_to
from arenalos._hex.sight.kernel.sweep.sweep import sweep

_PAIRS_A_BLOCK = 20_000_000
_BYTES, _WORDS = np.empty(0, np.int8), np.empty(0, np.int16)


def run_sweep(job: Job, under_water: int, sifts: bool, progress: Progress | None) -> bool:
    """Answer for the pairs of different hexes, above the water or under it.

    Unless it `sifts` them, it leaves all the lines that pass structure, and not only those that
    meet it. Returns whether it left any cell unresolved.
    """
    sight, (one, other), length = job.compiled.as_tuples, job.extents, _segment_length(job)
    lanes, cells, mirrored = _BYTES if _fits_bytes(job) else _WORDS, job.cells, job.mirrored
    size = (LAYER_PLANES * lanes.itemsize + 4) * (one.depth + other.depth) * job.window.size
    memory.require(size, "sweeping these positions", "Ask for fewer")
    sides, kinds = (job.attackers, job.targets), (one.kinds, 0 if mirrored else other.kinds)
    prepared = prepare(
        sight, sides, kinds, job.window.datum, under_water, shapes_up_to(length), lanes
    )

    first = max(0, other.west - one.east, one.west - other.east)
    end = max(other.east - one.west, one.east - other.west) + 1
    threads, unresolved = job.threads_for(cells.size), []
    run_blocks(
        lambda block: unresolved.append(sweep(prepared, sight, mirrored, sifts, *block, cells)),
        list(_blocks(first, end, cells.size, threads)),
        threads,
        progress,
    )
    return any(unresolved)


def _blocks(first: int, end: int, work: int, threads: int) -> Iterator[tuple[int, int]]:
    """Work for one thread: the pairs that are so many columns apart.

    Wide blocks keep threads off each other's cache lines. The last are narrow, to end level.
    """
    widest = (end - first) * _PAIRS_A_BLOCK // (2 * work)
    while first < end:
        width = max(1, min(widest, (end - first) // (3 * threads if threads > 1 else 1)))
        yield first, (first := first + width)


def unswept(units: Ints) -> NDArray[np.intp]:
    """Those whose cells the sweep may leave as it finds them, where they have no sight."""
    found = units[:, a.STATE] & (a.SUBMERGED | a.BLIND) | units[:, a.HALF] > 0
    found[1:] |= units[1:, a.ADDRESS] == units[:-1, a.ADDRESS]
    return found.nonzero()[0]


def _fits_bytes(job: Job) -> bool:
    """Whether eyes and feet fit a byte and, if they are needed, their differences and slopes."""
    settings, span = job.compiled.settings, job.eye_span
    if settings.dead_zones and settings.attacker_picks:
        return False  # a top far above the eyes counts, even on the side that is not played
    if settings.test == a.ADJACENT:
        return span <= (120 if settings.dead_zones else 230)
    return span <= 120 and 4 * span * longest_range(job.window) < 1 << 16


def _segment_length(job: Job) -> int:
    """Longer segments are read less often, but have more shapes, which crowd the cache."""
    if job.cells.size > 500 * job.window.size:
        return 4
    return 3 if job.cells.size > 30 * job.window.size else 1
