"""Setting up the sweep for a matrix, and running it."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import Progress, run_blocks
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints
from arenalos._hex.kernel.line import LINE_COLUMNS, longest_line
from arenalos._hex.kernel.sweep import layers as u
from arenalos._hex.kernel.sweep import planes as p
from arenalos._hex.kernel.sweep import plans
from arenalos._hex.kernel.sweep.layers import Extent, Layers
from arenalos._hex.kernel.sweep.pairs import Scene
from arenalos._hex.kernel.sweep.planes import Terrain
from arenalos._hex.kernel.sweep.sweep import DIVIDED, OUTWARD, RETURN, Scratch, sweep
from arenalos._hex.kernel.window import Window
from arenalos._hex.sight.job import Job, longest_range
from arenalos._io import memory, pages
from arenalos._jit.lanes import WIDTH

_PAIRS_A_BLOCK = 20_000_000
_SEGMENT_BYTES = 32 << 20
_TILE_ADDRESSES = 160

# The kinds of unit that can see each other, above the water and under it.
_DRY_PAIRS = [(u.DRY | u.WADING, u.DRY | u.WADING)]
_WET_PAIRS = [(u.SUBMERGED, u.SUBMERGED | u.WADING), (u.WADING, u.SUBMERGED)]


class _Block(NamedTuple):
    """Work for one thread: the pairs of a scene that are so many columns apart."""

    scene: Scene
    first: int
    end: int


def run_sweep(job: Job, under_water: bool, progress: Progress | None) -> bool:
    """Answer for the pairs of different hexes. Returns whether it left any cell unresolved."""
    threads, unresolved = job.threads_for(job.cells.size), np.zeros(1, np.int32)
    scenes = [*_scenes(job, 0), *(_scenes(job, 1) if under_water else ())]
    blocks = [block for scene in scenes for block in _blocks(scene, job.cells.size, threads)]

    def sweep_block(block: _Block) -> None:
        scratch = _scratch(block.scene)
        sweep(*block, scratch, job.cells)
        if scratch.unresolved[0]:
            unresolved[0] = 1

    run_blocks(sweep_block, blocks, threads, progress)
    return bool(unresolved[0])


def _blocks(scene: Scene, work: int, threads: int) -> Iterator[_Block]:
    """Wide blocks keep threads off each other's cache lines. The last are narrow, to end level."""
    near, far = scene.near.extent, scene.far.extent
    first, end = max(0, far.west - near.east), far.east - near.west + 1
    widest = (end - first) * _PAIRS_A_BLOCK // (2 * work)
    while first < end:
        width = max(1, min(widest, (end - first) // (3 * threads if threads > 1 else 1)))
        yield _Block(scene, first, first := first + width)


def _scenes(job: Job, under_water: int) -> Iterator[Scene]:
    """A scene for each set of near units and of far ones, which together make every pair."""
    sides, wholes = [job.attackers, job.targets], job.extents
    roles = [(0, 0, OUTWARD | RETURN)] if job.mirrored else [(0, 1, OUTWARD), (1, 0, RETURN)]
    found = [
        ((near, near_kinds), (far, far_kinds), ways)
        for near, far, ways in roles
        for one, other in (_WET_PAIRS if under_water else _DRY_PAIRS)
        for near_kinds in _by_half(one, wholes[near])
        for far_kinds in _by_half(other, wholes[far])
    ]
    if not found:
        return
    known = {(side, whole.kinds): whole for side, whole in enumerate(wholes)}
    extents = {
        (side, kinds): known.get((side, kinds)) or Extent(*u.measure_units(sides[side], kinds))
        for side, kinds in {key for near, far, _ in found for key in (near, far)}
    }
    terrain = _terrain(job, job.window(list(extents.values()), under_water))
    layers = {key: _layers(job, terrain, sides[key[0]], extents[key]) for key in extents}
    for near, far, ways in found:
        yield Scene(terrain, job.compiled.settings, layers[near], layers[far], ways)


def unswept(units: Ints) -> NDArray[np.intp]:
    """Those whose cells the sweep may leave as it finds them, where they have no sight."""
    found = units[:, a.STATE] & (a.SUBMERGED | a.BLIND) > 0
    found[1:] |= units[1:, a.ADDRESS] == units[:-1, a.ADDRESS]
    return found.nonzero()[0]


def _by_half(kinds: int, whole: Extent) -> list[int]:
    """Those of `kinds` that occur: in whole hexes and first halves, and in second halves."""
    return [some for some in (kinds & whole.kinds, kinds << u.SECOND_HALF & whole.kinds) if some]


def _fits_bytes(job: Job, window: Window) -> bool:
    """Whether eyes and feet fit a byte and, if they are needed, their differences and slopes."""
    settings, span = job.compiled.settings, window.highest_eye - job.lowest_eye
    if settings.dead_zones and settings.attacker_picks:
        return False  # a top far above the eyes counts, even on the side that is not played
    if settings.test == a.ADJACENT:
        return span <= (120 if settings.dead_zones else 230)
    return span <= 120 and 4 * span * longest_range(window) < 1 << 16


@functools.cache
def _shapes(length: int) -> Ints:
    shapes = np.zeros((1000, p.SHAPE_COLUMNS), np.int32)
    line = np.empty((longest_line(3 * length, 3 * length), LINE_COLUMNS), np.int32)
    return shapes[: p.collect_shapes(length, line, shapes)]


def _segment_length(job: Job, window: Window) -> int:
    """Longer segments are read less often, but have more shapes, which crowd the cache."""
    return 3 if job.cells.size > 100 * window.size else 1


def _packed_from(job: Job, window: Window) -> int:
    """The lowest of the run of levels that holds the higher eye of the most pairs."""
    highest = window.highest_eye + 1 - p.PACKED_EYES
    if highest <= job.lowest_eye:
        return highest
    counts = np.bincount(job.targets[:, a.EYE] + 1 - job.lowest_eye, minlength=job.eye_span + 2)
    under = counts.cumsum() ** 2
    return min(
        job.lowest_eye + int((under[p.PACKED_EYES :] - under[: -p.PACKED_EYES]).argmax()), highest
    )


def _terrain(job: Job, window: Window) -> Terrain:
    voxels, settings = job.compiled.voxels, job.compiled.settings
    points, industry, fields, structured = p.measure_terrain(voxels, window)
    for length in range(_segment_length(job, window), 0, -1):
        first_industry = p.POINTS + max(2, min(length * points, settings.blocking_points - 1))
        first_field = first_industry + length * industry
        shape = len(_shapes(length)) + 1, first_field + length * fields, window.size
        if shape[0] * shape[1] * shape[2] <= _SEGMENT_BYTES:
            break
    lanes = np.int8 if _fits_bytes(job, window) else np.int16
    terrain = Terrain(
        window._replace(datum=window.highest_eye - p.HIGHEST_EYE),
        pages.scratch(shape, lanes),
        _shapes(length),
        first_industry,
        first_field,
        structured,
        structured + industry + fields,
        p.HIGHEST_EYE - window.highest_eye + _packed_from(job, window),
        np.empty(window.size, np.int8),
        np.empty(window.size, np.int32),
    )
    p.fill_terrain(voxels, settings, terrain)
    return terrain


def _layers(job: Job, terrain: Terrain, units: Ints, extent: Extent) -> Layers:
    size, depth = terrain.window.size, extent.depth
    memory.require(16 * depth * size, "sweeping these positions", "Ask for fewer")
    planes = np.empty((u.STACK_PLANES + depth * u.LAYER_PLANES, size), terrain.tops.dtype)
    layers = Layers(extent, planes, np.empty((u.INDEX + depth, size), np.int32))
    u.fill_layers(job.compiled.voxels, terrain.window, units, layers)
    return layers


def _scratch(scene: Scene) -> Scratch:
    window, offsets = scene.terrain.window, 2 * scene.terrain.window.rows
    longest = longest_line(window.columns, window.rows)
    addresses = max(_TILE_ADDRESSES, window.pitch + 1) + 2 * WIDTH
    return Scratch(
        plans.LinePlan(
            np.empty((offsets + DIVIDED, plans.SEGMENTS + longest), np.int32),
            np.empty((offsets + DIVIDED, longest, LINE_COLUMNS), np.int32),
            np.empty((offsets + DIVIDED, longest, plans.SLOPE_COLUMNS), np.int32),
        ),
        outward=np.empty((offsets + 16, addresses), np.int8),
        back=np.empty((offsets + 16, addresses), np.int8),
        by_row=np.empty((WIDTH, window.rows + 3 * WIDTH), np.int8),
        voxels=np.empty((longest, WIDTH), scene.terrain.tops.dtype),
        found=np.empty((2, WIDTH), np.int8),
        unresolved=np.zeros(1, np.int32),
    )
