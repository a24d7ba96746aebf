"""Setting up the storey kernel for a matrix, and running it."""

from typing import Any, NamedTuple

import numpy as np

from arenalos._base.threads import Progress, run_blocks
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Cells, Floats, Ints, Voxels
from arenalos._hex.kernel.line import longest_line
from arenalos._hex.kernel.storeys import bands as t
from arenalos._hex.kernel.storeys import batch as b
from arenalos._hex.kernel.storeys.bands import Bands, Points
from arenalos._hex.kernel.storeys.judge import Answers, Scene, judge_storeys
from arenalos._hex.kernel.storeys.panels import (
    PART_COLUMNS,
    VIEW_COLUMNS,
    Views,
    Walls,
    cut_parts,
    fill_walls,
)
from arenalos._hex.kernel.storeys.walk import FEW
from arenalos._hex.kernel.sweep.planes import measure_terrain
from arenalos._hex.kernel.window import Window
from arenalos._hex.sight.job import Job, longest_range
from arenalos._jit.lanes import WIDTH

_PAIRS_A_BLOCK = 2_000_000
_MEETINGS = 64 * WIDTH  # of walls and a batch's sloping lines. With more, they go to the tracer
_CHUNKS_A_LAYER = 12  # with more, the tracer is the faster
_MOST_WORDS = 64 << 20


class _Panels(NamedTuple):
    """The parts of `Walls` that no matrix changes. Panels run from west to east."""

    paths: Floats
    flags: Bytes
    first_member: Ints
    members: Ints
    first_part: Ints
    parts: Floats


class Storeys:
    """What the storey kernel would make of a job.

    Attributes:
        share: Of the window's hexes, how many have structure. It is 0 if the kernel cannot serve.
    """

    def __init__(self, job: Job) -> None:
        voxels, settings = job.compiled.voxels, job.compiled.settings
        self._job, self.share = job, 0.0
        if not len(voxels.floors) + len(voxels.walls) + len(voxels.smoke) or not all(
            extent.kinds for extent in job.extents
        ):
            return
        self._window = window = job.window(job.extents)._replace(highest_eye=job.highest_eye)
        self._points, industry, fields, structured = measure_terrain(voxels, window)
        if not structured:
            return
        self._counted = industry | fields
        self._changes = np.full(job.eye_span + 1, settings.test != a.ADJACENT, np.int8)
        self._splits = t.measure_bands(voxels, window, self._changes)
        chunks = -(-np.count_nonzero(self._changes) // 8)
        depth = max(extent.depth for extent in job.extents)
        # Slopes are worked in bytes, with fractions that are exact up to this product.
        exact = job.eye_span <= 120 and 12 * job.eye_span * longest_range(window) < 1 << 16
        cheap = chunks <= _CHUNKS_A_LAYER * depth and chunks * window.size < _MOST_WORDS
        if cheap and (exact or settings.test == a.ADJACENT):
            self.share = structured / (window.columns * window.rows)

    def run(self, everything: bool, unresolved: Cells, progress: Progress | None) -> None:
        """Answer for `everything`, or for the unresolved cells. Flags the rows with any left."""
        job, window, bands = self._job, self._window, self._bands()
        sources = _points(job, window, bands, job.attackers)
        targets = sources if job.mirrored else _points(job, window, bands, job.targets)
        walls, settings = _walls(job, window, bands), job.compiled.settings
        scene = Scene(
            window, bands, walls, settings, sources, targets, int(job.mirrored), int(everything)
        )
        threads, count = job.threads_for(10 * job.cells.size), len(job.attackers)
        parts = min(count, max(job.cells.size // _PAIRS_A_BLOCK, 6 * threads if threads > 1 else 1))
        answers = Answers(job.cells, unresolved)

        def judge_block(n: int) -> None:
            first, end = count * n // parts, count * (n + 1) // parts
            judge_storeys(scene, first, end, *_scratch(job, scene), answers)

        # Neighbouring blocks write to the same cache lines, so threads take distant ones.
        order = sorted(range(parts), key=lambda n: n % -(-parts // threads))
        run_blocks(judge_block, order, threads, progress)

    def _bands(self) -> Bands:
        settings, window = self._job.compiled.settings, self._window
        bottoms = self._changes.nonzero()[0].astype(np.int32)
        closed = max(FEW, min(settings.blocking_points, self._points + 1))
        words = -(-(closed + 1 + 2 * self._counted) // 4)
        bands = Bands(
            bottoms,
            self._changes.cumsum(dtype=np.int32) - 1,
            np.zeros((-(-len(bottoms) // 8), words, window.size + 2 * self._splits), np.int32),
            np.zeros(window.size, np.int32),
            np.empty((window.size, 2)),
            closed,
            self._splits,
            self._points,
            self._counted,
        )
        t.fill_bands(self._job.compiled.voxels, settings, window, bands)
        return bands


def _points(job: Job, window: Window, bands: Bands, units: Ints) -> Points:
    """A blind unit is left among them: no matrix with one is left to this kernel alone."""
    room = len(units) + max(2 * WIDTH, *(extent.depth for extent in job.extents))
    points = Points(
        0,
        np.empty((t.PLACE_ROWS, room), np.int16),
        np.zeros((2, room), np.float32),
        np.empty(room, np.int32),
        np.empty((t.UNIT_WORDS, room), np.int32),
        np.empty(len(units), np.int32),
    )
    order = np.argsort(units[:, a.COLUMN] // t.STRIP << 10 | units[:, a.ROW], kind="stable")
    count = t.fill_points(job.compiled.voxels, window, bands, units, order, points)
    return points._replace(total=count)


def _panels(voxels: Voxels) -> _Panels:
    """Cut each straight run at every end of a stretch. A run left in parts costs only speed."""
    walls = voxels.walls
    if not len(walls):
        none = np.zeros(1, np.int32)
        return _Panels(walls, voxels.wall_voxels, none, none, none, walls)
    points, reach = walls[:, : a.REACH].reshape(-1, 2, 2), walls[:, a.REACH]
    dx, dy = (points[:, 1] - points[:, 0]).T
    upright = dx == 0
    slope = np.where(upright, np.inf, dy / (dx + upright))
    intercept = np.where(
        upright, points[:, 0, 0], points[:, 0, 1] - dy / (dx + upright) * points[:, 0, 0]
    )
    order = np.lexsort((intercept, slope, reach))
    keys = np.stack([intercept, slope, reach])[:, order]
    run = np.empty(len(walls))
    run[order] = np.append(0, (keys[:, 1:] != keys[:, :-1]).any(axis=0).cumsum())

    along = np.where(upright[:, None], points[..., 1], points[..., 0])
    _, where, cuts = np.unique(run[:, None] * 2**14 + along, return_index=True, return_inverse=True)
    first, end = np.sort(cuts.reshape(-1, 2), axis=1).T
    counts = end - first
    members = np.repeat(np.arange(len(walls)), counts)
    cut = np.arange(len(members)) + np.repeat(first - counts.cumsum() + counts, counts)
    corners = points.reshape(-1, 2)[where]
    order = np.lexsort((cut, corners[cut, 0]))
    cut, members = cut[order], members[order]
    starts = np.append(True, cut[1:] != cut[:-1]).nonzero()[0]
    cut = cut[starts]
    paths = np.column_stack([corners[cut], corners[cut + 1], reach[members[starts]]])
    flags = np.bitwise_or.reduceat(voxels.wall_voxels[members], starts)
    first_part, parts = np.empty(len(paths) + 1, np.int32), np.empty((4 * len(paths), PART_COLUMNS))
    while (count := cut_parts(paths, first_part, parts)) > len(parts):
        parts = np.empty((count, PART_COLUMNS))
    return _Panels(
        np.concatenate([paths, walls]),
        np.concatenate([flags, voxels.wall_voxels]),
        np.append(starts, len(members)).astype(np.int32),
        (members + len(paths)).astype(np.int32),
        first_part,
        parts,
    )


def _walls(job: Job, window: Window, bands: Bands) -> Walls:
    voxels = job.compiled.voxels
    panels = job.compiled._cache.get("panels", None, lambda: _panels(voxels))
    count = len(panels.paths)
    walls = Walls(
        **panels._asdict(),
        lowest=voxels.lowest_wall,
        reach=float(panels.paths[:, a.REACH].max(initial=0)),
        covers=np.zeros(count, np.int8),
        fills=np.zeros((count, len(bands.words)), np.int8),
        runs=np.zeros((count, len(bands.bottoms), 2), np.int16),
    )
    fill_walls(window, bands, walls)
    return walls


def _scratch(job: Job, scene: Scene) -> tuple[b.Batch, Views, Bytes]:
    chunks, words, _ = scene.bands.words.shape
    hexes = longest_line(scene.window.columns, scene.window.rows)
    counts, panels = max(FEW, scene.rules.blocking_points), len(scene.walls.first_member)
    sides = scene.sources, scene.targets
    depth = max(int(points.places[t.DEPTH, : points.total].max()) for points in sides)

    def lanes(dtype: Any, *shape: int) -> Any:
        return np.empty((*shape, WIDTH), dtype)

    batch = b.Batch(
        lines=np.empty((b.LINE_ROWS, 2 * WIDTH), np.int16),
        first_units=np.empty(2 * WIDTH, np.int32),
        steps=lanes(np.int16, hexes, 2),
        entries=lanes(np.int32, hexes),
        gathered=lanes(np.int32, 2, hexes),
        halves=np.empty((hexes * WIDTH, 3), np.int32),
        hexes=lanes(np.int8, chunks, hexes, b.POINTS + 4 * words),
        flags=np.empty((b.FLAG_ROWS, hexes + WIDTH), np.int32),
        slots=lanes(np.int8, 2, chunks, 2 * hexes),
        crossings=lanes(float, hexes),
        met=np.empty((_MEETINGS, 2), np.int32),
        places=np.empty((_MEETINGS, 2)),
        beside=lanes(np.int8, 2, 2),
        units=lanes(np.int16, 2, depth, b.UNIT_ROWS),
        marks=lanes(np.int8, 2, depth, b.BITS + chunks),
        eyes=np.empty((2, depth, 2), np.int32),
        reached=lanes(np.int8, chunks, counts),
        carries=lanes(np.int8, 2 * hexes, counts),
        fractions=lanes(np.int16, hexes),
        cells=lanes(np.int8, 2),
    )
    near, closing = np.empty((2, panels, VIEW_COLUMNS), np.int32)
    parts = np.empty((len(scene.walls.parts), VIEW_COLUMNS), np.int32)
    views = Views(
        near, closing, parts, np.empty((2, 2 * WIDTH), np.int16), np.empty((panels, 2), np.int32)
    )
    return batch, views, np.empty(scene.targets.total + 2 * WIDTH, np.int8)
