"""Setting up and running the two sweeps."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from arenalos._base.threads import run_blocks
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import planes, routes, storeys, tiles, words
from arenalos._hex.kernel.arrays import Cells, Ints
from arenalos._hex.kernel.barriers import Barriers
from arenalos._hex.kernel.course import COURSE_ROWS
from arenalos._hex.kernel.heights import SHEETS, sweep_heights
from arenalos._hex.kernel.line import LINE_COLUMNS, address_steps, longest_line
from arenalos._hex.kernel.shadows import Shadows
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.runs import wall_panels, wall_runs
from arenalos._io import memory, pages
from arenalos._jit.lanes import WIDTH

_PAIRS_A_BLOCK = 20_000_000
_LINE_CACHE_BYTES = 16 << 20
_PIECE_BYTES = 32 << 20


@functools.cache
def _shapes(length: int) -> Ints:
    shapes = np.zeros((1000 if length > 1 else 1, planes.SHAPE_COLUMNS), np.int32)
    if length == 1:
        return shapes
    line = np.empty((longest_line(3 * length, 3 * length), LINE_COLUMNS), np.int32)
    return shapes[: planes.collect_shapes(length, line, shapes)]


def _window(job: Job) -> int:
    """The lowest eye that packed pieces serve, as a byte: most pairs' higher eye should fit."""
    lowest = job.lowest_eye
    if job.eye_span > planes.WINDOW:
        eyes = job.targets[:, a.EYE] - job.lowest_eye
        squares = np.bincount(eyes, minlength=planes.WINDOW + 2).cumsum().astype(float) ** 2
        served = squares[planes.WINDOW :] - np.append(0, squares[: -planes.WINDOW - 1])
        lowest += int(served.argmax())
    return lowest - job.datum


def height_planes(job: Job, piece_length: int = 1, window: int = 0) -> planes.Heights:
    voxels, settings = job.compiled.voxels, job.compiled.settings
    size = len(voxels.hexes) + 2 * WIDTH
    while (
        piece_length > 1 and len(_shapes(piece_length)) * planes.PIECE_PLANES * size > _PIECE_BYTES
    ):
        piece_length -= 1
    shapes, points = _shapes(piece_length), 0
    if settings.blocking_points > 3:
        points = voxels.hexes[:, a.WOODS_POINTS].max() + voxels.smoke[:, a.SMOKE_POINTS].max(
            initial=0
        )
        points = max(points + 3 * (voxels.hexes[:, a.GEYSER].max() > a.NOTHING), 1)
    tops = np.empty((planes.POINTS + points, size), np.int8)
    pieces = pages.scratch((len(shapes), planes.PIECE_PLANES, size), np.int8)
    structure = len(voxels.floors) + len(voxels.smoke) + len(voxels.walls)
    steps = address_steps(voxels.pitch)
    heights = planes.Heights(voxels.pitch, tops, pieces, shapes, steps, window, structure)
    sparse = np.empty((planes.SPARSE_PLANES, len(voxels.hexes)), np.int16)
    planes.fill_heights(voxels, settings, job.datum, sparse, heights)
    return heights


def storey_bands(job: Job) -> Ints:
    """The lowest eye, and each level up to the highest at which something begins or ends."""
    voxels = job.compiled.voxels
    filled = voxels.wall_voxels & a.FILLED
    wall_ends = np.diff(filled, prepend=0, append=0).astype(bool).sum(axis=0)
    wall_ends[:-1] += (voxels.wall_voxels & a.WALL_TOP).sum(axis=0)
    levels: list[Any] = [
        voxels.hexes[:, (a.GROUND, a.WOODS, a.GEYSER)].ravel(),
        voxels.floors[:, a.LEVEL],
        voxels.smoke[:, (a.LEVEL, a.SMOKE_TOP)].ravel(),
        wall_ends.nonzero()[0] + voxels.lowest_wall,
        np.array([job.lowest_eye]),
    ]
    counts = np.bincount(
        np.concatenate(levels).clip(job.lowest_eye, job.highest_eye + 1) - job.lowest_eye
    )
    return (counts[: job.eye_span + 1].nonzero()[0] + job.lowest_eye).astype(np.int32)


class _Tiling:
    """A job's units in strips, and the sizes of what a thread needs to sweep them."""

    def __init__(self, job: Job, group: int) -> None:
        self.job, self.group = job, group
        columns, rows = job.compiled.size
        first = np.empty(columns + 1, np.int32)
        room, count = 0, columns * (2 - job.mirrored) + 8  # enough for a board with few bridges
        while room < count:
            room = count
            memory.require(13 * room * (rows + WIDTH), "sweeping these positions", "Ask for fewer")
            self.strips = tiles.Strips(
                np.empty((room, tiles.INFO_COLUMNS), np.int32),
                first,
                np.empty((room, tiles.LANE_PLANES, rows + WIDTH), np.int8),
                np.empty((room, rows + 1), np.int32),
                np.empty((room, rows), np.int32),
            )
            count, self.most_tiles, self.width, self.depth = tiles.fill_strips(
                job.compiled.voxels,
                job.attackers,
                job.targets,
                job.mirrored,
                job.datum,
                group,
                self.strips,
            )
        self.lanes = self.strips.lanes[:count]
        self.longest = longest_line(self.width, self.depth)

    def sheets(self, count: int) -> tiles.Sheets:
        pitch = -(-self.depth // WIDTH) * WIDTH + WIDTH
        return tiles.Sheets(
            np.empty((self.most_tiles, tiles.TILE_COLUMNS), np.int32),
            np.empty((count, 2 * self.depth + 16, pitch), np.int8),
            np.empty((WIDTH, self.depth + tiles.MARGIN), np.int8),
        )

    def cache_entries(self, wanted: int, entry_bytes: int) -> int:
        return 1 << min(wanted, _LINE_CACHE_BYTES // entry_bytes // 2).bit_length()

    def run(
        self,
        sweep: Callable[..., None],
        fixed: tuple[Any, ...],
        scratch: Callable[[], tuple[Any, ...]],
        cost: int,
    ) -> Cells:
        """Sweep every distance between columns. `cost` is that of a pair, if the cheapest is 1.

        Returns the patches that hold a doubt, as flags [attackers' column, targets' column].
        """
        job = self.job
        work = cost * job.cells.size
        threads = job.threads_for(work)
        doubted = np.zeros((job.compiled.size[0],) * 2, np.uint8)
        if threads == 1 and work < _PAIRS_A_BLOCK:
            sweep(*fixed, self.strips, 0, self.width, *scratch(), doubted, job.cells)
            return doubted
        # Wide blocks keep threads off each other's cache lines. The last are narrow, to end level.
        edges, widest = [0], self.width * _PAIRS_A_BLOCK // (2 * work)
        while left := self.width - edges[-1]:
            edges.append(edges[-1] + max(1, min(left // (4 * threads), widest)))
        spare: list[tuple[Any, ...]] = []

        def sweep_block(block: tuple[int, int]) -> None:
            try:
                room = spare.pop()
            except IndexError:
                room = scratch()
            sweep(*fixed, self.strips, *block, *room, doubted, job.cells)
            spare.append(room)

        run_blocks(
            sweep_block, list(itertools.pairwise(edges)), threads, job.progress_within(0, 90)
        )
        return doubted


def _piece_length(job: Job) -> int:
    """Longer pieces are read less often, but have more shapes, which crowd the cache."""
    return 3 if job.cells.size > 100 * len(job.compiled.voxels.hexes) else 1


def by_heights(job: Job) -> Cells:
    tiling = _Tiling(job, group=1)
    heights = height_planes(job, _piece_length(job), _window(job))
    planes.fill_pieces(heights)
    entries = tiling.cache_entries(2 * tiling.depth, 8 * COURSE_ROWS * tiling.longest)

    def scratch() -> tuple[Any, ...]:
        return (
            np.empty((tiling.longest, LINE_COLUMNS), np.int32),
            np.zeros(entries, np.int32),
            pages.scratch((entries, 2, COURSE_ROWS, tiling.longest), np.int32),
            tiling.sheets(SHEETS),
        )

    return tiling.run(sweep_heights, (heights, job.compiled.settings), scratch, cost=1)


def by_storeys(job: Job, bands: Ints) -> Cells:
    tiling = _Tiling(job, routes.GROUP)
    voxels, settings, longest = job.compiled.voxels, job.compiled.settings, tiling.longest
    word = np.dtype(f"i{next(size for size in (1, 2, 4, 8) if 8 * size >= len(bands))}")
    size = len(voxels.hexes) + WIDTH
    split = bool(voxels.hexes[:, a.SPLIT].any())
    counted = voxels.hexes[:, a.INDUSTRY : a.FIELDS + 1].max() > a.NOTHING

    lanes = tiling.lanes
    eyes = lanes[:, tiles.EYE].astype(np.int32) + job.datum
    band = (bands.searchsorted(eyes, "right") - 1).clip(0)
    bit = (1 << band) * (lanes[:, tiles.STATE] < 0)
    coverable = (bands[band] == eyes) & (lanes[:, tiles.STATE] & a.TALL > 0)
    runs = wall_runs(voxels.walls)
    compiled = words.Storeys(
        np.zeros((4 if split else 1, words.WORD_PLANES, size), word),
        np.zeros((len(voxels.walls), 2), word),
        np.stack([bit, bit * coverable], axis=1).astype(word),
        *runs,
        bool(len(voxels.smoke) or voxels.hexes[:, a.WOODS_POINTS].any()),
        np.zeros(size * counted, np.int8),
    )
    words.fill_words(voxels, settings, bands, job.datum, compiled)
    panels, gaps = wall_panels(*runs, compiled.walls[:, 0])
    entries = tiling.cache_entries(
        max(2 * tiling.depth, 2000 * split), 8 * (LINE_COLUMNS + 2) * longest
    )

    def scratch() -> tuple[Any, ...]:
        walks = routes.Routes(
            np.zeros((entries, routes.HEAD_COLUMNS), np.int32),
            np.empty((entries, 2, longest, LINE_COLUMNS), np.int32),
            np.empty((entries, 2, longest, 2), np.int32),
            np.empty((2 * routes.GROUP, routes.POINT_STATES, WIDTH), word),
        )
        barriers = Barriers(
            np.empty((5, len(runs[0]))),
            np.empty((2, len(runs[0]) + 1), np.int32),
            np.empty((2 * longest, WIDTH), word),
            np.empty((2, WIDTH), word),
            np.empty(longest, np.int32),
            np.empty(longest, np.int32),
            np.empty((longest, WIDTH)),
            np.empty(WIDTH, np.int8),
        )
        between, found = np.empty((4, len(gaps))), np.empty((2, len(gaps)), np.int32)
        return (
            walks,
            barriers,
            Shadows(panels, gaps, between, found),
            tiling.sheets(2 * routes.GROUP**2),
        )

    return tiling.run(storeys.sweep_storeys, (voxels, compiled, settings), scratch, cost=10)
