"""The diagram and the geometric ray for a batch. Counts are negated, as in `lane_rules.py`."""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Ints
from arenalos._hex.sight.kernel.lane_rules import Eyes, eyes_of, hindrance_lanes
from arenalos._hex.sight.kernel.sweep.layers import EYE, OWN_GROUND, RANK
from arenalos._hex.sight.kernel.sweep.level import add_segment, cells_with, keep_cells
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
from arenalos._hex.sight.kernel.sweep.segments import ONE_RANK
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    add_saturating,
    lane_bits,
    like,
    load,
    maximum,
    narrow,
    scale,
    splat,
    store,
    where,
)
from arenalos._jit.rounding import half_up
from arenalos._jit.shuffle import lane_numbers, pick_bytes
from arenalos._jit.transpose import HALF_WIDTH
from arenalos._jit.unsigned import subtract_unsigned

# The hexes after which it pays to ask whether any line is left, if they are packed and if not.
_PACKED_RUN, _RUN = 48, 12
_UNROLLED = 4  # hexes
_Sums = tuple[Lanes, Lanes, Lanes]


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
def _plan_rises(test: int, slopes: Ints, last: int, rises: Bytes) -> None:
    """For each hex of a line, tabulate how many ranks its voxel is over the lower eye.

    A hex has 16 items for rising lines, by the difference of their eyes, and 16 for falling ones.
    """
    nothing, climbs = splat(0), lane_numbers() & HALF_WIDTH - 1
    eyes = Eyes(nothing, nothing, nothing, climbs, lane_numbers() > HALF_WIDTH - 1)
    for step in range(1, last):
        store(rises, step * WIDTH, _voxel(test, slopes, eyes, step) * ONE_RANK)


@inline
def _add_hex(
    scene: SweepScene, slopes: Ints, at: int, climbs: Lanes, low: Lanes, step: int, sums: _Sums
) -> _Sums:
    """Add one packed hex to the two sums of `add_segment`, and to what is RARE over the lines."""
    packed, place = scene.segments.packed, at + slopes[step, STEP]
    rank = low + pick_bytes(scene.plans.rises, step * WIDTH, climbs)
    sums = add_segment(packed, place, rank, subtract_unsigned(rank, ONE_RANK), False, sums)
    return sums[0], sums[1], sums[2] | subtract_unsigned(load(packed, place), rank)


@inline
def _run_packed(
    scene: SweepScene, slopes: Ints, at: int, eyes: Eyes, low: Lanes, step: int, end: int
) -> _Sums:
    """`_run` through packed hexes, for lines whose lower eyes have the rank `low`."""
    climbs = narrow(eyes.high - eyes.low | eyes.falling & HALF_WIDTH)
    sums = splat(0), splat(0), splat(0)
    while step + _UNROLLED <= end:
        for ahead in range(_UNROLLED):
            sums = _add_hex(scene, slopes, at, climbs, low, step + ahead, sums)
        step += _UNROLLED
    while step != end:
        sums, step = _add_hex(scene, slopes, at, climbs, low, step, sums), step + 1
    return splat(-1), -add_saturating(sums[0], sums[1] >> 2), sums[2] == 0


@inline
def _follow(scene: SweepScene, batch: OffsetBatch, is_packed: bool) -> int:
    """`follow_slope`, through hexes that are packed or are not."""
    terrain, test, slot, meets = scene.terrain, scene.rules.test, batch.line.slot, 0
    slopes, last = scene.plans.slopes[slot], scene.plans.heads[LAST, slot]
    if is_packed:
        _plan_rises(test, slopes, last, scene.plans.rises)
    for n in range(batch.total):
        at, eyes = batch.vectors[n, AT], eyes_of(*both(scene, batch, EYE, n))
        ends = maximum(top(terrain, STRUCTURE, at), top(terrain, STRUCTURE, at + batch.line.step))
        live, points, met, step = present(scene, batch, n), splat(0), narrow(ends > eyes.low), 1
        if test == arrays.GEOMETRIC:  # the ray can also meet the edge of what the higher unit is on
            near, far = both(scene, batch, OWN_GROUND, n)
            voxel = _ray_voxel(eyes, slopes[last, RISING], slopes[1, FALLING])
            live &= ~narrow(where(eyes.falling, near, far) > voxel)
        while step < last:
            end, plane = min(step + (_PACKED_RUN if is_packed else _RUN), last), POINTS + 2
            if is_packed:
                near, far = both(scene, batch, RANK, n)
                low = narrow(where(eyes.falling, far, near))
                clear, found, plain = _run_packed(scene, slopes, at, eyes, low, step, end)
            else:
                clear, found, plain = _run(terrain, test, slopes, at, eyes, step, end)
            points, met = add_saturating(points, found), met | ~plain
            while plane < len(terrain.tops) and not is_packed:
                found = count_sloping(terrain, test, slopes, plane, at, eyes, (step, end))
                points, plane = add_saturating(points, found), plane + 1
            live &= clear & hindrance_lanes(scene.rules, points, splat(0), splat(0))[1]
            step = end
            if step == last or not lane_bits(live):
                break
        meets |= keep_cells(batch, n, cells_with(scene.rules, points) & live, met)
    return meets


@noinline
def follow_slope(scene: SweepScene, batch: OffsetBatch) -> int:
    """Set a batch's cells under a sloping test. Returns 0 unless some line meets anything RARE."""
    if scene.segments.packed.size:  # as a constant, so that each gets a loop of its own
        return _follow(scene, batch, True)
    return _follow(scene, batch, False)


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
