"""The diagram and the geometric ray for a batch. Counts are negated, as in `lane_rules.py`."""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.lane_rules import Eyes, eyes_of, has_sight
from arenalos._hex.sight.kernel.packed import ONE_LEVEL
from arenalos._hex.sight.kernel.sweep.layers import EYE, OWN_GROUND, RANK
from arenalos._hex.sight.kernel.sweep.level import cells_with, keep_cells
from arenalos._hex.sight.kernel.sweep.planes import (
    BLOCKS,
    POINTS,
    RARE,
    STRUCTURE,
    TerrainPlanes,
    top,
)
from arenalos._hex.sight.kernel.sweep.plans import FALLING, LAST, RISING, STEP, LinePlans
from arenalos._hex.sight.kernel.sweep.scene import (
    APART,
    AT,
    SLOT,
    PairBatch,
    SweepScene,
    both,
    present,
)
from arenalos._hex.sight.kernel.sweep.segments import packed_points, place_in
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

# The hexes after which it pays to ask whether any line is left, if they are packed and if not.
_PACKED_RUN, _RUN = 48, 12
_UNROLLED = 4  # hexes
_Sums = tuple[Lanes, Lanes]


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


@noinline
def plan_rises(test: int, plans: LinePlans, slot: int) -> None:
    """For each hex of a slot's line, tabulate how many ranks its voxel is over the lower eye.

    A hex has 16 items for rising lines, by the difference of their eyes, and 16 for falling ones.
    They are negated, to be added to the `sunk` of `place_in`.
    """
    nothing, climbs = splat(0), lane_numbers() & HALF_WIDTH - 1
    eyes = Eyes(nothing, nothing, nothing, climbs, lane_numbers() > HALF_WIDTH - 1)
    for step in range(1, plans.heads[LAST, slot]):
        rises = _voxel(test, plans.slopes[slot], eyes, step)
        store(plans.rises[slot], step * WIDTH, rises * -ONE_LEVEL)


@inline
def _add_hex(
    scene: SweepScene, slot: int, at: int, climbs: Lanes, low: Lanes, step: int, sums: _Sums
) -> _Sums:
    """Add one packed hex to some lines' points, and to their lowest `place_in` anything RARE."""
    packed, place = scene.segments.packed, at + scene.plans.slopes[slot][step, STEP]
    sunk = low + pick_bytes(scene.plans.rises[slot], step * WIDTH, climbs)
    return (
        add_saturating(sums[0], packed_points(load(packed[1], place), sunk)),
        maximum(sums[1], place_in(load(packed[0], place), sunk)),
    )


@inline
def _run_packed(
    scene: SweepScene, slot: int, at: int, eyes: Eyes, low: Lanes, step: int, end: int
) -> tuple[Lanes, Lanes, Lanes]:
    """`_run` through packed hexes, for lines whose lower eyes have the rank `low`."""
    climbs = narrow(eyes.high - eyes.low | eyes.falling & HALF_WIDTH)
    sums, sunk = (splat(0), splat(0)), -low + ONE_LEVEL
    while step + _UNROLLED <= end:
        for ahead in range(_UNROLLED):
            sums = _add_hex(scene, slot, at, climbs, sunk, step + ahead, sums)
        step += _UNROLLED
    while step != end:
        sums, step = _add_hex(scene, slot, at, climbs, sunk, step, sums), step + 1
    return splat(-1), sums[0], ~(sums[1] > ONE_LEVEL)


@inline
def _follow(scene: SweepScene, batch: PairBatch, is_packed: bool) -> int:
    """`follow_slope`, through hexes that are packed or are not."""
    terrain, test, meets = scene.terrain, scene.rules.test, 0
    for n in range(batch.total):
        at, slot = batch.vectors[n, AT], batch.vectors[n, SLOT]
        slopes, last = scene.plans.slopes[slot], scene.plans.heads[LAST, slot]
        eyes, there = eyes_of(*both(scene, batch, EYE, n)), at + batch.vectors[n, APART]
        ends = maximum(top(terrain, STRUCTURE, at), top(terrain, STRUCTURE, there))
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
                clear, found, plain = _run_packed(scene, slot, at, eyes, low, step, end)
            else:
                clear, found, plain = _run(terrain, test, slopes, at, eyes, step, end)
            points, met = add_saturating(points, found), met | ~plain
            while plane < len(terrain.tops) and not is_packed:
                found = count_sloping(terrain, test, slopes, plane, at, eyes, (step, end))
                points, plane = add_saturating(points, found), plane + 1
            live &= clear & has_sight(scene.rules, points)
            step = end
            if step == last or not lane_bits(live):
                break
        meets |= keep_cells(batch, n, cells_with(scene.rules, points) & live, met)
    return meets


@noinline
def follow_slope(scene: SweepScene, batch: PairBatch) -> int:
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
