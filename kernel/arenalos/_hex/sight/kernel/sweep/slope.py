"""The diagram and the geometric ray for a batch. Counts are negated, as in `lane_rules.py`."""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.lane_rules import Eyes, eyes_of, hindrance_lanes
from arenalos._hex.sight.kernel.sweep.layers import EYE, OWN_GROUND
from arenalos._hex.sight.kernel.sweep.level import cells_with, keep_cells
from arenalos._hex.sight.kernel.sweep.planes import (
    BLOCKS,
    POINTS,
    RARE,
    STRUCTURE,
    TerrainPlanes,
    top,
)
from arenalos._hex.sight.kernel.sweep.plans import FALLING, LAST, RISING, STEP
from arenalos._hex.sight.kernel.sweep.scene import AT, OffsetBatch, SweepScene, both, present
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    Lanes,
    add_saturating,
    lane_bits,
    like,
    maximum,
    narrow,
    scale,
    splat,
    where,
)
from arenalos._jit.rounding import half_up

_RUN = 12  # hexes, after which it pays to ask whether any line is left


@inline
def _ray_voxel(eyes: Eyes, rising: int, falling: int) -> Lanes:
    """The voxel of the geometric ray, at a fraction of the way from the lower eye."""
    climb = eyes.high - eyes.low
    return eyes.low + half_up(scale(climb + climb, eyes.falling, falling, rising))


@inline
def _voxel(test: int, slopes: Ints, eyes: Eyes, step: int) -> Lanes:
    """The lowest voxel in which a sloping line is in its hex number `step`."""
    if test == arrays.GEOMETRIC:
        return _ray_voxel(eyes, slopes[step, RISING], slopes[step + 1, FALLING])
    rising, falling = slopes[step, RISING], slopes[step, FALLING]
    return eyes.high - scale(eyes.high - eyes.low, eyes.falling, falling, rising)


@inline
def _run(
    terrain: TerrainPlanes, test: int, slopes: Ints, at: int, eyes: Eyes, step: int, end: int
) -> tuple[Lanes, Lanes, Lanes]:
    """Follow 32 sloping lines through their hexes from `step` up to `end`.

    Returns the mask where nothing blocks, the negated points of the first two planes, and the mask
    where nothing is RARE. It asks whether a top is under the voxel above, because that way round
    one instruction both loads and compares it.
    """
    clear = plain = like(eyes.low, -1)
    points = like(clear, 2 * (step - end))
    raised = Eyes(eyes.near, eyes.far, eyes.low + 1, eyes.high + 1, eyes.falling)
    while step < end:
        place, above = at + slopes[step, STEP], _voxel(test, slopes, raised, step)
        clear &= above > top(terrain, BLOCKS, place)
        points -= (above > top(terrain, POINTS, place)) + (above > top(terrain, POINTS + 1, place))
        plain &= above > top(terrain, RARE, place)
        step += 1
    return narrow(clear), narrow(points), narrow(plain)


@inline
def _follow(scene: SweepScene, test: int, batch: OffsetBatch) -> int:
    """`follow_slope` under one `test`."""
    terrain, slot, meets = scene.terrain, batch.line.slot, 0
    slopes, last = scene.plans.slopes[slot], scene.plans.heads[LAST, slot]
    for n in range(batch.total):
        at, eyes = batch.vectors[n, AT], eyes_of(*both(scene, batch, EYE, n))
        ends = maximum(top(terrain, STRUCTURE, at), top(terrain, STRUCTURE, at + batch.line.step))
        live, points, met, step = present(scene, batch, n), splat(0), narrow(ends > eyes.low), 1
        if test == arrays.GEOMETRIC:  # the ray can also meet the edge of what the higher unit is on
            near, far = both(scene, batch, OWN_GROUND, n)
            voxel = _ray_voxel(eyes, slopes[last, RISING], slopes[1, FALLING])
            live &= ~narrow(where(eyes.falling, near, far) > voxel)
        while step < last and lane_bits(live):
            end = min(step + _RUN, last)
            clear, found, plain = _run(terrain, test, slopes, at, eyes, step, end)
            points, met, plane = add_saturating(points, found), met | ~plain, POINTS + 2
            while plane < len(terrain.tops):
                found = count_sloping(terrain, test, slopes, plane, at, eyes, (step, end))
                points, plane = add_saturating(points, found), plane + 1
            live, step = (
                live & clear & hindrance_lanes(scene.rules, points, splat(0), splat(0))[1],
                end,
            )
        meets |= keep_cells(batch, n, cells_with(scene.rules, points) & live, met)
    return meets


@noinline
def follow_slope(scene: SweepScene, batch: OffsetBatch) -> int:
    """Set a batch's cells under a sloping test. Returns 0 unless some line meets anything RARE."""
    if (
        scene.rules.test == arrays.DIAGRAM
    ):  # as a constant, so that each test gets a loop of its own
        return _follow(scene, arrays.DIAGRAM, batch)
    return _follow(scene, arrays.GEOMETRIC, batch)


@inline
def count_sloping(
    terrain: TerrainPlanes,
    test: int,
    slopes: Ints,
    plane: int,
    at: int,
    eyes: Eyes,
    hexes: tuple[int, int],
) -> Lanes:
    """The negated count of the `hexes` in which 32 sloping lines are under a plane's top."""
    found, step = splat(0), hexes[0]
    while step < hexes[1]:
        here = top(terrain, plane, at + slopes[step, STEP]) > _voxel(test, slopes, eyes, step)
        found, step = add_saturating(found, narrow(here)), step + 1
    return found
