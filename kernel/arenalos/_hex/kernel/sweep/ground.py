"""Lines that meet nothing but what rests on the ground. Counts are negated, as in `rules.py`."""

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints, Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.line import STEP
from arenalos._hex.kernel.rules import Eyes, eyes_of, in_dead_zone_lanes
from arenalos._hex.kernel.sweep import planes as p
from arenalos._hex.kernel.sweep import plans as n
from arenalos._hex.kernel.sweep.planes import Terrain, Tops, top
from arenalos._hex.kernel.sweep.plans import BY_FAR, BY_NEAR, LAST, SEGMENTS, LinePlan
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    add_saturating,
    lane_bits,
    like,
    load,
    maximum,
    scale,
    store,
    where,
)


@inline
def highest(terrain: Terrain, head: Ints, plane: int, at: int) -> tuple[Lanes, Lanes, Lanes]:
    """One plane's tops on the line: next to the near unit, the highest between, next to the far."""
    found, segment = top(terrain, plane, at + head[SEGMENTS]), SEGMENTS + 1
    # Ending on a mark keeps LLVM from unrolling, which would add a second branch to mispredict.
    while head[segment] != n.END:
        found = maximum(found, top(terrain, plane, at + head[segment]))
        segment += 1
    return top(terrain, plane, at + head[BY_NEAR]), found, top(terrain, plane, at + head[BY_FAR])


@inline
def tallest(terrain: Terrain, head: Ints, plane: int, at: int) -> Lanes:
    """The highest of one plane's tops between the two units."""
    by_near, between, by_far = highest(terrain, head, plane, at)
    return maximum(maximum(by_near, by_far), between)


@inline
def voxel_by_near(head: Ints, eyes: Eyes) -> Lanes:
    """The standard rule: a hex next to a unit counts above its eye, and any other above both."""
    return eyes.low if head[LAST] == 2 else eyes.near


@inline
def _points(terrain: Terrain, place: int, voxel: Lanes) -> Lanes:
    return (top(terrain, p.POINTS, place) > voxel) + (top(terrain, p.POINTS + 1, place) > voxel)


@inline
def _between(terrain: Terrain, head: Ints, at: int, eyes: Eyes) -> tuple[Lanes, Lanes, Lanes]:
    """Of the segments between: where one blocks, their points, and the highest SPECIAL."""
    blocks = special = eyes.low
    points, segment = like(eyes.low, 0), SEGMENTS
    while True:
        place, segment = at + head[segment], segment + 1
        blocks = maximum(blocks, top(terrain, p.BLOCKS, place))
        points = add_saturating(points, _points(terrain, place, eyes.high))
        if terrain.special:
            special = maximum(special, top(terrain, p.SPECIAL, place))
        if head[segment] == n.END:
            return blocks > eyes.high, points, special


@inline
def _between_packed(
    terrain: Terrain, head: Ints, at: int, eyes: Eyes
) -> tuple[Lanes, Lanes, Lanes]:
    """`_between` from the packed planes. This loop waits on the cache, so half the loads pay."""
    lower = eyes.high - terrain.packed_from
    upper = p.pack(lower, 15)
    blocks, special, points, segment = upper, like(upper, 0), like(upper, 0), SEGMENTS
    while True:
        place, segment = at + head[segment], segment + 1
        tops, woods = top(terrain, p.PACKED, place), top(terrain, p.PACKED + 1, place)
        blocks, special = maximum(blocks, tops), maximum(special, tops & 15)
        points = add_saturating(points, (woods > upper) + ((woods & 15) > lower))
        if head[segment] == n.END:
            return blocks > upper, points, special + terrain.packed_from


@inline
def follow_level(
    terrain: Terrain, head: Ints, at: int, eyes: Eyes, live: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Under the standard rule: where a segment blocks, what the first two planes of points count,
    and where anything SPECIAL may count.
    """
    start = terrain.packed_from
    if lane_bits(live & ((eyes.high > start + p.PACKED_EYES - 1) | ~(eyes.high > start - 1))):
        blocked, points, special = _between(terrain, head, at, eyes)
    else:
        blocked, points, special = _between_packed(terrain, head, at, eyes)
    by_near, by_far, voxel = at + head[BY_NEAR], at + head[BY_FAR], voxel_by_near(head, eyes)
    blocked |= top(terrain, p.BLOCKS, by_near) > voxel
    blocked |= top(terrain, p.BLOCKS, by_far) > eyes.far
    beside = _points(terrain, by_near, voxel) + _points(terrain, by_far, eyes.far)
    points = add_saturating(points, beside)
    if not terrain.special:
        return blocked, points, like(points, 0)
    # Industry and fields count above both eyes, but structure above the lower.
    special = special > (eyes.low if terrain.structured else eyes.high)
    beside = maximum(top(terrain, p.SPECIAL, by_near), top(terrain, p.SPECIAL, by_far))
    return blocked, points, special | (beside > eyes.low)


@inline
def count_level(
    terrain: Terrain, head: Ints, first: int, end: int, at: int, eyes: Eyes, live: Lanes
) -> Lanes:
    """What those planes count under the standard rule."""
    total, plane = like(live, 0), first
    while plane < end:
        found = top(terrain, plane, at + head[BY_NEAR]) > voxel_by_near(head, eyes)
        found += top(terrain, plane, at + head[BY_FAR]) > eyes.far
        segment = SEGMENTS
        while head[segment] != n.END:
            found = add_saturating(found, top(terrain, plane, at + head[segment]) > eyes.high)
            segment += 1
        total, live = add_saturating(total, found), live & found
        plane = plane + 1 if lane_bits(live) else end  # each plane is under the one before
    return total


@inline
def ray_voxel(eyes: Eyes, rising: int, falling: int) -> Lanes:
    """The voxel of the geometric ray, at a fraction of the way from the lower eye."""
    climb = eyes.high - eyes.low
    return eyes.low + ((scale(climb + climb, eyes.falling, falling, rising) + 1) >> 1)


@inline
def sloping_voxel(test: int, slopes: Ints, eyes: Eyes, step: int) -> Lanes:
    """The lowest voxel in which a sloping line is in its hex number `step`."""
    if test == a.GEOMETRIC:
        return ray_voxel(eyes, slopes[step, n.RISING], slopes[step + 1, n.FALLING])
    rising, falling = slopes[step, n.RISING], slopes[step, n.FALLING]
    return eyes.high - scale(eyes.high - eyes.low, eyes.falling, falling, rising)


@inline
def _slope(terrain: Terrain, test: int, plan: LinePlan, at: int, eyes: Eyes, voxels: Tops) -> Lanes:
    blocked, step, last = like(eyes.low, 0), 1, plan.head[LAST]
    while step < last:
        voxel = sloping_voxel(test, plan.slopes, eyes, step)
        store(voxels, step * WIDTH, voxel)
        blocked |= top(terrain, p.BLOCKS, at + plan.line[step, STEP]) > voxel
        step += 1
    return blocked


@noinline
def blocked_sloping(
    terrain: Terrain,
    rules: Settings,
    plan: LinePlan,
    at: int,
    near: Lanes,
    far: Lanes,
    voxels: Tops,
) -> Lanes:
    """The sloping lines that one hex blocks. Keeps each hex's voxel in `voxels` [hex, lane]."""
    if rules.test == a.DIAGRAM:  # as a constant, so that each test gets a loop of its own
        return _slope(terrain, a.DIAGRAM, plan, at, eyes_of(near, far), voxels)
    return _slope(terrain, a.GEOMETRIC, plan, at, eyes_of(near, far), voxels)


@noinline
def count_sloping(
    terrain: Terrain, plan: LinePlan, first: int, end: int, at: int, voxels: Tops, live: Lanes
) -> Lanes:
    """What those planes count, in the voxel that `voxels` has for each hex."""
    total, plane, last = like(live, 0), first, plan.head[LAST]
    while plane < end:
        found, step = like(live, 0), 1
        while step < last:
            here = top(terrain, plane, at + plan.line[step, STEP])
            found = add_saturating(found, here > load(voxels, step * WIDTH))
            step += 1
        total, live = add_saturating(total, found), live & found
        plane = plane + 1 if lane_bits(live) else end
    return total


@inline
def count(
    terrain: Terrain,
    rules: Settings,
    plan: LinePlan,
    planes: tuple[int, int],
    at: int,
    eyes: Eyes,
    voxels: Tops,
    live: Lanes,
) -> Lanes:
    """What one kind of feature counts on the line, under any test."""
    if rules.test == a.ADJACENT:
        return count_level(terrain, plan.head, planes[0], planes[1], at, eyes, live)
    if planes[0] == planes[1]:
        return like(live, 0)
    return count_sloping(terrain, plan, planes[0], planes[1], at, voxels, live)


@noinline
def dead_zone(
    terrain: Terrain, left: LinePlan, right: LinePlan, at: int, near: Lanes, far: Lanes
) -> Lanes:
    """The lanes that the highest ground on either side of the line shades."""
    eyes, last, step = eyes_of(near, far), left.head[LAST], 1
    peak, lead = eyes.low, like(near, 0)
    while step < last:
        here = top(terrain, p.GROUND, at + left.line[step, STEP])
        here = maximum(here, top(terrain, p.GROUND, at + right.line[step, STEP]))
        # Of equals the nearest to the lower unit counts, which on a falling line is the last.
        higher = here > add_saturating(peak, eyes.falling)
        leads = left.slopes[step, n.FALLING_LEAD], like(near, left.slopes[step, n.RISING_LEAD])
        peak, lead = (
            maximum(peak, here),
            where(higher, where(eyes.falling, leads[0], leads[1]), lead),
        )
        step += 1
    ends = top(terrain, p.GROUND, at), top(terrain, p.GROUND, at + left.head[n.END_STEP])
    return in_dead_zone_lanes(peak, where(eyes.falling, ends[0], ends[1]), eyes, lead)
