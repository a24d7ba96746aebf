"""One matrix to be filled."""

from __future__ import annotations

from arenalos._base.threads import Progress
from arenalos._hex.sight.compiled import Compiled, StoodUnits
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells
from arenalos._hex.sight.kernel.window import Window, window_around

_WORK_A_THREAD = 300_000  # in the cheapest pairs: starting a thread costs about as much


class Job:
    """The units of a matrix's rows and columns, and the cells that the kernels are to write.

    The matrix is `mirrored` if both are the same units, so that one line gives two cells.

    Attributes:
        reach: The longest range that has sight.
        is_limited: Whether some pairs may be further apart than that.
        pairs: About how many are not.
    """

    def __init__(
        self,
        compiled: Compiled,
        attackers: StoodUnits,
        targets: StoodUnits,
        cells: Cells,
        threads: int,
        progress: Progress | None,
    ) -> None:
        self.cells = cells
        self.attackers, self.targets = attackers.table, targets.table
        self.stood_attackers, self.stood_targets = attackers, targets
        self.mirrored = attackers is targets
        one, other = self.extents = attackers.extent, targets.extent
        self.states = one.states | other.states
        self.compiled = compiled.ready_for(self.states)
        self.window = window = window_around(one, other, min(one.lowest_eye, other.lowest_eye), 0)
        self.eye_span = window.highest_eye - window.datum
        self.reach = compiled.settings.sight_range
        self.is_limited = self.reach < arrays.ANY_RANGE and self.reach < longest_range(window)
        self.pairs = cells.size
        if self.is_limited:
            within = 3 * self.reach * (self.reach + 1) + 1  # hexes
            self.pairs = min(cells.size, cells.size * within // (window.columns * window.rows) + 1)
        self.threads, self._progress = threads, progress

    def threads_for(self, work: int) -> int:
        """How many threads are worth starting for some work, counted in pairs on open ground."""
        return max(1, min(self.threads, work // _WORK_A_THREAD))

    def progress_within(self, start: int, end: int) -> Progress | None:
        """Report a stage's progress as running from `start` to `end` per cent of the whole."""
        if (progress := self._progress) is None:
            return None
        return lambda done, total: progress(10 * start + 10 * (end - start) * done // total, 1000)


def longest_range(window: Window) -> int:
    """A bound on the range of any pair in a window."""
    return max(window.columns, window.rows + window.columns // 2 + 1)
