"""One matrix to be filled."""

from __future__ import annotations

from arenalos._base.threads import Progress
from arenalos._hex.kernel.arrays import Cells
from arenalos._hex.sight.compiled import Compiled, Units

_WORK_A_THREAD = 300_000  # in the cheapest pairs: starting a thread costs about as much


class Job:
    def __init__(
        self,
        compiled: Compiled,
        attackers: Units,
        targets: Units,
        cells: Cells,
        threads: int,
        progress: Progress | None,
    ) -> None:
        self.compiled, self.cells = compiled, cells
        self.attackers, self.targets = attackers.table, targets.table
        self.mirrored = attackers is targets
        self.lowest_eye = min(attackers.lowest_eye, targets.lowest_eye)
        self.highest_eye = max(attackers.highest_eye, targets.highest_eye)
        self.eye_span = self.highest_eye - self.lowest_eye
        self.datum = self.lowest_eye + 125  # the level that byte planes call 0
        self.threads, self._progress = threads, progress

    def threads_for(self, work: int) -> int:
        return max(1, min(self.threads, work // _WORK_A_THREAD))

    def progress_within(self, start: int, end: int) -> Progress | None:
        """Report a stage's progress as running from `start` to `end` per cent of the whole."""
        if (progress := self._progress) is None:
            return None
        return lambda done, total: progress(10 * start + 10 * (end - start) * done // total, 1000)
