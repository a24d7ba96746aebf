"""Setting up the storey kernel for a matrix, and running it."""

import numpy as np

from arenalos._base.derived import derived, lazy
from arenalos._base.threads import Progress, run_blocks
from arenalos._hex.sight.compiled import StoodUnits
from arenalos._hex.sight.job import Job, longest_range
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Cells, Ints, Settings
from arenalos._hex.sight.kernel.storeys.bands import (
    BandPlanes,
    SightPoints,
    list_points,
    measure_bands,
    new_bands,
)
from arenalos._hex.sight.kernel.storeys.judge import StoreyScene, judge_storeys
from arenalos._hex.sight.kernel.storeys.panels import (
    PanelArrays,
    cut_panels,
)
from arenalos._hex.sight.kernel.storeys.walk import FEW
from arenalos._hex.sight.kernel.window import Window

_CHUNKS_A_LAYER = 12  # with more chunks of bands for each layer of units, the tracer is quicker
_MOST_WORDS = 64 << 20  # the limit on the size of `BandPlanes.words`


class _SetUp:
    """What the storey kernel needs for some targets in one window, whoever looks at them.

    Attributes:
        share: The share of the window's hexes that have structure.
        is_exact: Whether the kernel's numbers are wide enough for the window.
    """

    def __init__(self, targets: StoodUnits, window: Window) -> None:
        self.sight, self.window, self._targets = targets.sight, window, targets.table
        self._depth, span = targets.extent.depth, window.highest_eye - window.datum
        self.settings = Settings(*self.sight[1])
        walks = self.settings.test == arrays.ADJACENT
        self._changes = np.full(span + 1, not walks, np.int8)
        self._points, industry, fields, structured, self._splits = measure_bands(
            self.sight, window[:], self._changes
        )
        self._counted, self.chunks = industry | fields, -(-np.count_nonzero(self._changes) // 8)
        self.share = structured / (window.columns * window.rows)
        # Slopes are worked in bytes, with fractions that are exact up to this product.
        self.is_exact = walks or (span <= 120 and 12 * span * longest_range(window) < 1 << 16)

    @lazy
    def bands(self) -> BandPlanes:
        """The window's bands, with every hex's planes filled."""
        closed = max(FEW, min(self.settings.blocking_points, self._points + 1))
        words = -(-(closed + 1 + 2 * self._counted) // 4)
        features = closed, self._splits, self._points, self._counted
        return BandPlanes._make(
            new_bands(self.sight, self.window[:], self._changes, words, features)
        )

    @lazy
    def targets(self) -> tuple[SightPoints, Bytes]:
        """The targets by sight point, and a flag for each level that has the eye of one."""
        eyes = np.zeros(len(self._changes), np.int8)
        return self.points(self._targets, self._depth, eyes), eyes

    def points(self, units: Ints, depth: int, eyes: Bytes) -> SightPoints:
        """Some units, grouped by sight point. The level of each eye is flagged in `eyes`.

        A unit in a geyser's plume is listed like any other. The sweep has by then given it no
        sight, since this kernel never fills such a matrix alone.
        """
        found = list_points(self.sight, self.window[:], self.bands.numbers, units, depth, eyes)
        return SightPoints._make(found)


@derived(most=2)
def _set_up(targets: StoodUnits, window: Window) -> _SetUp:
    return _SetUp(targets, window)


class Storeys:
    """The storey kernel, measured against one job: whether it can serve, and how to run it.

    Args:
        meetings: The most walls that one line can meet. A line with more goes to the tracer.
        pairs_a_block: The work that a thread takes at a time.

    Attributes:
        share: The share of the window's hexes that have structure, or 0 if the kernel cannot serve.
    """

    def __init__(self, job: Job, meetings: int = 64, pairs_a_block: int = 4_000_000) -> None:
        self._meetings, self._pairs_a_block = meetings, pairs_a_block
        self._job, self.share = job, 0.0
        if not job.compiled.has_structure or not (job.extents[0].kinds and job.extents[1].kinds):
            return
        own = self._set_up = _set_up(job.stood_targets, job.window)
        few = own.chunks <= _CHUNKS_A_LAYER * _depth(job)
        if few and own.chunks * job.window.size < _MOST_WORDS and own.is_exact:
            self.share = own.share

    @property
    def can_fill(self) -> bool:
        """Whether it needs no sweep first, for water, plumes, interiors or dead zones."""
        job = self._job
        return bool(self.share) and not (
            job.states & arrays.UNUSUAL or job.compiled.settings.dead_zones
        )

    def run(self, everything: bool, unresolved: Cells, progress: Progress | None) -> None:
        """Write every cell or, unless `everything`, only the unresolved ones.

        Each row in which it leaves a cell to the tracer is flagged in `unresolved`.
        """
        job, own = self._job, self._set_up
        targets, eyes = sources, _ = own.targets
        if not job.mirrored:
            eyes = eyes.copy()
            sources = own.points(job.attackers, job.extents[0].depth, eyes)
        walls, settings = _panels(own, eyes.tobytes()), own.settings
        scene = StoreyScene(
            job.window,
            own.bands,
            walls,
            settings,
            sources,
            targets,
            int(job.mirrored),
            int(everything),
        )
        parts = *map(tuple, scene[:-2]), *scene[-2:], (job.cells, unresolved)
        threads, count = job.threads_for(10 * job.cells.size), len(job.attackers)
        blocks = min(
            count, max(job.cells.size // self._pairs_a_block, 5 * threads if threads > 1 else 1)
        )
        sloping = None if settings.test == arrays.ADJACENT else True
        room = _depth(job), self._meetings

        def judge_block(n: int) -> None:
            judge_storeys(parts, room, count * n // blocks, count * (n + 1) // blocks, sloping)

        run_blocks(judge_block, range(blocks), threads, progress)


def _depth(job: Job) -> int:
    """The most units at any sight point."""
    return max(job.extents[0].depth, job.extents[1].depth)


@derived(most=2)
def _panels(own: _SetUp, eyes: bytes) -> PanelArrays:
    """The arena's walls, cut into panels. `eyes` has a flag for each level that has an eye."""
    flags = np.frombuffer(eyes, np.int8)
    return PanelArrays._make(cut_panels(own.sight[0], own.window[:], own.bands.bottoms, flags))
