"""One matrix to be filled."""

from __future__ import annotations

from arenalos._base.lazy import lazy
from arenalos._base.threads import Progress
from arenalos._hex.kernel.arrays import Cells
from arenalos._hex.kernel.sweep.layers import EVERY_KIND, Extent, measure_units
from arenalos._hex.kernel.window import Window
from arenalos._hex.sight.compiled import Compiled, Units
from arenalos._jit.lanes import WIDTH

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
        self.states = attackers.states | targets.states
        self.eye_span = self.highest_eye - self.lowest_eye
        self.threads, self._progress = threads, progress

    @lazy
    def extents(self) -> list[Extent]:
        """Where the attackers are and, unless they are the same, the targets."""
        sides = [self.attackers] if self.mirrored else [self.attackers, self.targets]
        return [Extent(*measure_units(units, EVERY_KIND)) for units in sides]

    def window(self, extents: list[Extent], under_water: int = 0) -> Window:
        """The block of the map that holds those units, with levels from the lowest eye."""
        _, _, wests, easts, norths, souths, _, eyes = zip(*extents, strict=True)
        west, north = min(wests) & ~1, min(norths)
        columns, rows = max(easts) + 1 - west, max(souths) + 1 - north
        # As in `arrays.py`. A step that leaves its column reaches up to one more column on.
        pitch = 2 * rows + 5
        size = ((columns + 4) * pitch // 2 // WIDTH + 4) * WIDTH
        return Window(
            west, north, columns, rows, pitch, size, self.lowest_eye, max(eyes), under_water
        )

    def threads_for(self, work: int) -> int:
        return max(1, min(self.threads, work // _WORK_A_THREAD))

    def progress_within(self, start: int, end: int) -> Progress | None:
        """Report a stage's progress as running from `start` to `end` per cent of the whole."""
        if (progress := self._progress) is None:
            return None
        return lambda done, total: progress(10 * start + 10 * (end - start) * done // total, 1000)


def longest_range(window: Window) -> int:
    """A bound on the range of any pair in a window."""
    return max(window.columns, window.rows + window.columns // 2 + 1)
