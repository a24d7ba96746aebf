"""The diagram and the geometric ray for a batch. Counts are negated, as in `lane_rules.py`."""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Settings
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
    minimum,
    narrow,
    scale,
    splat,
    store,
    where,
)
from arenalos._jit.rounding import half_up
from arenalos._jit.shuffle import lane_numbers, load_halves, look_up
from arenalos._jit.transpose import HALF_WIDTH

_RUN = 12  # the steps after which it pays to ask whether any line is left
_Met = tuple[Lanes, Lanes, Lanes]
"""The mask of the lines that nothing stops, their negated points, and the mask of the RARE ones."""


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
def _follow_tops(
    terrain: TerrainPlanes,
    rules: Settings,
    slopes: Ints,
    last: int,
    at: int,
    eyes: Eyes,
    live: Lanes,
) -> _Met:
    """Follow 32 sloping lines through the planes of tops, for as long as any is `live`."""
    points, met, step = splat(0), splat(0), 1
    while step < last and lane_bits(live):
        end, plane = min(step + _RUN, last), POINTS + 2
        clear, found, plain = _run(terrain, rules.test, slopes, at, eyes, step, end)
        points, met = add_saturating(points, found), met | ~plain
        while plane < len(terrain.tops):
            found = count_sloping(terrain, rules.test, slopes, plane, at, eyes, (step, end))
            points, plane = add_saturating(points, found), plane + 1
        live, step = live & clear & has_sight(rules, points), end
    return live, points, met


@noinline
def plan_rises(test: int, plans: LinePlans, slot: int) -> None:
    """For each hex in the first half of a slot's line, tabulate its voxel over the lower eye.

    A hex has 16 items for rising lines, by the difference of their eyes, and 16 for falling ones.
    They are negated ranks, to be added to the `sunk` of `place_in`.
    """
    nothing, climbs = splat(0), lane_numbers() & HALF_WIDTH - 1
    eyes = Eyes(nothing, nothing, nothing, climbs, lane_numbers() > HALF_WIDTH - 1)
    for step in range(1, plans.heads[LAST, slot] // 2 + 1):
        rises = _voxel(test, plans.slopes[slot], eyes, step)
        store(plans.rises[slot], step * WIDTH, rises * -ONE_LEVEL)


@inline
def _sunk(
    rises: Bytes, step: int, climbs: Lanes, falling: Lanes, low: Lanes
) -> tuple[Lanes, Lanes]:
    """The `sunk` of 32 lines in hex `step` from their near end, and in that hex from their far end.

    A line is the same from either end, so one that rises is as high in the first of these as one
    that falls is in the second.
    """
    up, down = step * WIDTH, step * WIDTH + HALF_WIDTH
    one = low + look_up(load_halves(rises, up, up), climbs)
    other = low + look_up(load_halves(rises, down, down), climbs)
    return where(falling, other, one), where(falling, one, other)


@inline
def _add_hex(
    packed: Bytes, place: int, sunk: Lanes, sums: tuple[Lanes, Lanes]
) -> tuple[Lanes, Lanes]:
    """Add one packed hex to some lines' points, and to their lowest `place_in` anything RARE."""
    return (
        add_saturating(sums[0], packed_points(load(packed[1], place), sunk)),
        maximum(sums[1], place_in(load(packed[0], place), sunk)),
    )


@inline
def _follow_packed(
    scene: SweepScene, slot: int, at: int, eyes: Eyes, low: Lanes, live: Lanes
) -> _Met:
    """`_follow_tops` through packed hexes, from both ends. `low` is the lower eyes' rank."""
    packed, slopes, rises = scene.segments.packed, scene.plans.slopes[slot], scene.plans.rises[slot]
    climbs, falling, low = narrow(eyes.high - eyes.low), narrow(eyes.falling), -low + ONE_LEVEL
    sums, step, last = (splat(0), splat(0)), 1, scene.plans.heads[LAST, slot]
    while step + step < last:
        end = min(step + _RUN, last + 1 >> 1)
        while step != end:
            near, far = _sunk(rises, step, climbs, falling, low)
            sums = _add_hex(packed, at + slopes[step, STEP], near, sums)
            sums, step = _add_hex(packed, at + slopes[last - step, STEP], far, sums), step + 1
        if not lane_bits(live & has_sight(scene.rules, sums[0])):
            break
    if step + step == last:
        sums = _add_hex(
            packed, at + slopes[step, STEP], _sunk(rises, step, climbs, falling, low)[0], sums
        )
    return live, sums[0], sums[1] > ONE_LEVEL


@inline
def _follow(scene: SweepScene, batch: PairBatch, is_packed: bool) -> int:
    """`follow_slope`, through hexes that are packed or are not."""
    terrain, rules, meets = scene.terrain, scene.rules, 0
    for n in range(batch.total):
        at, slot = batch.vectors[n, AT], batch.vectors[n, SLOT]
        slopes, last = scene.plans.slopes[slot], scene.plans.heads[LAST, slot]
        eyes, there = eyes_of(*both(scene, batch, EYE, n)), at + batch.vectors[n, APART]
        ends = maximum(top(terrain, STRUCTURE, at), top(terrain, STRUCTURE, there))
        live = present(scene, batch, n)
        # The ray can also meet the edge of what the higher unit is on.
        if rules.test == arrays.GEOMETRIC:
            near, far = both(scene, batch, OWN_GROUND, n)
            voxel = _ray_voxel(eyes, slopes[last, RISING], slopes[1, FALLING])
            live &= ~narrow(where(eyes.falling, near, far) > voxel)
        if is_packed:
            low = narrow(minimum(*both(scene, batch, RANK, n)))
            live, points, met = _follow_packed(scene, slot, at, eyes, low, live)
        else:
            live, points, met = _follow_tops(terrain, rules, slopes, last, at, eyes, live)
        meets |= keep_cells(
            batch, n, cells_with(rules, points) & live, met | narrow(ends > eyes.low)
        )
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
