"""Setting up the storey kernel for a matrix, and running it."""

import itertools
import math
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import Progress, run_blocks
from arenalos._hex.sight.job import Job, longest_range
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Bytes, Cells, Ints
from arenalos._hex.sight.kernel.line import longest_line
from arenalos._hex.sight.kernel.storeys import bands as t
from arenalos._hex.sight.kernel.storeys import batch as b
from arenalos._hex.sight.kernel.storeys import panels as p
from arenalos._hex.sight.kernel.storeys.bands import Bands, Points
from arenalos._hex.sight.kernel.storeys.judge import Scene, judge_storeys
from arenalos._hex.sight.kernel.storeys.panels import Walls
from arenalos._hex.sight.kernel.storeys.rows import ROWS_TO_MIRROR, Rows
from arenalos._hex.sight.kernel.storeys.walk import FEW
from arenalos._jit.lanes import WIDTH

_PAIRS_A_BLOCK = 4_000_000
_MEETINGS = 64  # of one line with walls. With more, it goes to the tracer
_CHUNKS_A_LAYER = 12  # with more, the tracer is the faster
_MOST_WORDS = 64 << 20
_BYTE, _SHORT, _INT, _LONG, _DOUBLE = map(np.dtype, ("i1", "i2", "i4", "i8", "f8"))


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
        window = job.window
        self._changes = np.full(job.eye_span + 1, settings.test != a.ADJACENT, np.int8)
        self._points, industry, fields, structured, self._splits = t.measure_bands(
            job.compiled.as_tuples, tuple(window), self._changes
        )
        self._counted, chunks = industry | fields, -(-np.count_nonzero(self._changes) // 8)
        # Slopes are worked in bytes, with fractions that are exact up to this product.
        exact = job.eye_span <= 120 and 12 * job.eye_span * longest_range(window) < 1 << 16
        cheap = chunks <= _CHUNKS_A_LAYER * _depth(job) and chunks * window.size < _MOST_WORDS
        if cheap and (exact or settings.test == a.ADJACENT):
            self.share = structured / (window.columns * window.rows)

    def run(self, everything: bool, unresolved: Cells, progress: Progress | None) -> None:
        """Answer for `everything`, or for the unresolved cells. Flags the rows with any left."""
        job, bands = self._job, self._bands()
        eyes = np.zeros(job.eye_span + 1, np.int8)
        sources = _points(job, bands, job.attackers, eyes)
        targets = sources if job.mirrored else _points(job, bands, job.targets, eyes)
        walls, settings = _walls(job, bands, eyes), job.compiled.settings
        scene = Scene(
            job.window, bands, walls, settings, sources, targets, int(job.mirrored), int(everything)
        )
        parts = *map(tuple, scene[:-2]), *scene[-2:], (job.cells, unresolved)
        threads, count = job.threads_for(10 * job.cells.size), len(job.attackers)
        blocks = min(
            count, max(job.cells.size // _PAIRS_A_BLOCK, 5 * threads if threads > 1 else 1)
        )
        scratches: dict[int, tuple[Any, ...]] = {}

        def judge_block(n: int) -> None:
            thread = threading.get_ident()
            scratch = scratches[thread] = scratches.get(thread) or _scratch(job, scene)
            judge_storeys(parts, scratch, count * n // blocks, count * (n + 1) // blocks)

        run_blocks(judge_block, range(blocks), threads, progress)

    def _bands(self) -> Bands:
        settings, window = self._job.compiled.settings, self._job.window
        bottoms = self._changes.nonzero()[0].astype(np.int32)
        closed = max(FEW, min(settings.blocking_points, self._points + 1))
        chunks, words = -(-len(bottoms) // 8), -(-(closed + 1 + 2 * self._counted) // 4)
        bands = Bands(
            bottoms,
            self._changes.cumsum(dtype=np.int32) - 1,
            np.zeros((chunks, words, 3 if self._splits else 1, window.size), np.int32),
            closed,
            self._splits,
            self._points,
            self._counted,
        )
        t.fill_bands(self._job.compiled.as_tuples, tuple(window), tuple(bands))
        return bands


def _depth(job: Job) -> int:
    """The most units at any sight point."""
    return max(job.extents[0].depth, job.extents[1].depth)


def _points(job: Job, bands: Bands, units: Ints, eyes: Bytes) -> Points:
    """A blind unit is left among them: no matrix with one is left to this kernel alone."""
    room = len(units) + max(WIDTH, _depth(job))
    points = Points(
        0,
        np.zeros((t.PLACE_WORDS, room), np.int32),
        np.zeros(room, np.int32),
        np.zeros((t.UNIT_WORDS, room), np.int32),
        np.empty(len(units), np.int32),
    )
    strips, rows = units[:, a.COLUMN] // t.STRIP, units[:, a.ROW]
    order = np.argsort(strips << 10 | rows ^ (strips & 1) * 1023, kind="stable")
    count = t.fill_points(
        job.compiled.as_tuples, tuple(job.window), bands.numbers, units, order, eyes, tuple(points)
    )
    return points._replace(total=count)


def _walls(job: Job, bands: Bands, eyes: Bytes) -> Walls:
    voxels, window = job.compiled.voxels, job.window
    stretches = len(voxels.walls)
    room = -(-2 * stretches // WIDTH) * WIDTH  # there is under one panel for each end
    walls = Walls(
        0,
        np.empty((room, 5)),
        np.zeros((room, p.PANEL_COLUMNS), np.int32),
        np.zeros((p.SHAPE_ROWS, room), np.float32),
        np.zeros((len(bands.bottoms), 2, room), np.int16),
        np.zeros((len(bands.words), 1 + stretches + 3 * room), np.int8),
        voxels.walls,
        voxels.wall_voxels,
        voxels.lowest_wall - window.datum,
    )
    count = p.cut_panels(window, bands.bottoms, eyes, np.zeros(stretches, np.int8), walls)
    return walls._replace(total=count)


def _scratch(job: Job, scene: Scene) -> tuple[Any, ...]:
    """For one thread, as `judge_storeys` takes it."""
    (chunks, words), depth = scene.bands.words.shape[:2], _depth(job)
    hexes = longest_line(scene.window.columns, scene.window.rows)
    counts, panels = max(FEW, scene.rules.blocking_points), len(scene.walls.paths)
    columns, points = -(-len(job.targets) // WIDTH) * WIDTH + 2 * WIDTH, scene.targets.total
    kept = ROWS_TO_MIRROR + depth if scene.everything else 0

    meetings, planes = _MEETINGS + 1, b.POINTS + 4 * words
    arrays = _aligned_zeros(
        lines=((b.LINE_ROWS, WIDTH), _SHORT),
        first_units=((WIDTH,), _INT),
        units=((2, depth, b.UNIT_ROWS, WIDTH), _SHORT),
        marks=((2, depth, b.BITS + chunks, WIDTH), _BYTE),
        entries=((hexes, WIDTH), _INT),
        has=((hexes, WIDTH), _BYTE),
        left=((hexes, WIDTH), _SHORT),
        axes=((hexes, 3, WIDTH), _BYTE),
        steps=((hexes, 2, WIDTH), _SHORT),
        fractions=((hexes, WIDTH), _SHORT),
        gathered=((2, hexes, WIDTH), _INT),
        hexes=((chunks, hexes, planes, WIDTH), _BYTE),
        hindering=((chunks, WIDTH), _BYTE),
        flags=((hexes * b.FLAG_COLUMNS + WIDTH,), _INT),
        splits=((hexes,), _LONG),
        beside=((2, 2, WIDTH), _BYTE),
        hits=((panels + 1,), _LONG),
        rays=((2, WIDTH), _DOUBLE),
        counts=((WIDTH,), _SHORT),
        met=((meetings * WIDTH,), _INT),
        starts=((meetings * WIDTH,), _DOUBLE),
        ends=((meetings * WIDTH,), _DOUBLE),
        fills=((meetings, chunks, WIDTH), _BYTE),
        acting=((2, WIDTH), _SHORT),
        slots=((4 * chunks * hexes * WIDTH,), _BYTE),
        walked=((2 * depth + WIDTH,), _BYTE),
        reached=((2 * depth, chunks, counts, WIDTH), _BYTE),
        carries=((2 * hexes, counts, WIDTH), _BYTE),
        columns=((WIDTH,), _INT),
        view=((panels * p.VIEW_ROWS,), _SHORT),
        pairs=((depth, columns), _SHORT),
        returns=((kept, columns), _BYTE),
        wanted=((points + WIDTH,), _BYTE),
        chosen=((2 * points + 2 * WIDTH,), _INT),
    )
    view, rows = arrays.pop("view"), Rows._make(map(arrays.pop, Rows._fields))
    rows.wanted[:], rows.chosen[0] = -1, -1
    return tuple(b.Batch(**arrays)), tuple(rows), view


def _aligned_zeros(**layout: tuple[tuple[int, ...], np.dtype[Any]]) -> dict[str, NDArray[Any]]:
    """Arrays by their shapes and types. A vector stored across two cache lines costs four."""
    sizes = [math.prod(shape) * dtype.itemsize + 63 & -64 for shape, dtype in layout.values()]
    block = np.zeros(sum(sizes) + 64, np.uint8)
    starts = itertools.accumulate(sizes, initial=-block.__array_interface__["data"][0] % 64)
    return {
        name: np.ndarray(shape, dtype, block, start)
        for (name, (shape, dtype)), start in zip(layout.items(), starts, strict=False)
    }
