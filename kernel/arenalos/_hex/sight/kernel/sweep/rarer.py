"""The rules that few boards need: industry, fields, dead zones and interiors. Each amends cells."""

from arenalos._core.matrix.cell import COUNT_SHIFT
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED
from arenalos._hex.sight.kernel.lane_rules import eyes_of, hindrance_lanes, in_dead_zone_lanes
from arenalos._hex.sight.kernel.rules import BLOCKING_INSIDE
from arenalos._hex.sight.kernel.sweep.layers import EYE, FEET, STATE
from arenalos._hex.sight.kernel.sweep.planes import (
    END,
    FIELDS,
    FIRST,
    GROUND,
    INDUSTRY,
    TerrainPlanes,
    occurs,
    top,
)
from arenalos._hex.sight.kernel.sweep.plans import (
    DOWN,
    FALLING_LEAD,
    LAST,
    OTHER,
    RISING_LEAD,
    STEP,
)
from arenalos._hex.sight.kernel.sweep.scene import (
    APART,
    AT,
    MEETS_RARE,
    SLOT,
    PairBatch,
    SweepScene,
    both,
    cells_at,
    present,
    set_cells,
)
from arenalos._hex.sight.kernel.sweep.slope import count_sloping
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
    splat,
    subtract_saturating,
    where,
)


@inline
def with_sight(scene: SweepScene, batch: PairBatch, n: int) -> Lanes:
    """The mask of the lanes of vector `n` that have a pair, and so far have sight."""
    return present(scene, batch, n) & ~(cells_at(batch, n) == 0)


@inline
def _steps_to(scene: SweepScene, plane: int, first: int, end: int) -> tuple[int, int]:
    """The range of steps that lead to anything in a plane, from addresses `first` to `end`."""
    return scene.terrain.bounds[plane, FIRST] - end, scene.terrain.bounds[plane, END] - first


@inline
def may_meet(scene: SweepScene, plane: int, first: int, end: int) -> bool:
    """Whether lines among the addresses from `first` to `end` come near anything in a plane."""
    least, most = _steps_to(scene, plane, first, end)
    margin = scene.terrain.window.pitch
    return occurs(scene.terrain, plane) and most > -margin and least < margin


@inline
def hexes_near(scene: SweepScene, batch: PairBatch, plane: int, n: int) -> tuple[int, int]:
    """The first and the end of the hexes on a vector's line that may have anything in a plane."""
    at, slot, steps = batch.vectors[n, AT], batch.vectors[n, SLOT], scene.plans.steps
    least, most = _steps_to(scene, plane, at, at + WIDTH)
    # No hex of a line is further past a later one than a column, and the rows that the line spans.
    margin = (scene.terrain.window.pitch + abs(scene.plans.heads[DOWN, slot]) >> 1) + 2
    first, end = 0, scene.plans.heads[LAST, slot] + 1
    while first + 4 < end and steps[first + 4, slot] < least - margin:
        first += 4
    while first + 4 < end and steps[end - 4, slot] > most + margin:
        end -= 4
    return first, end


@inline
def _count(scene: SweepScene, batch: PairBatch, plane: int, n: int) -> Lanes:
    """The negated count of the hexes in which vector `n`'s lines are under a plane's top."""
    terrain, steps, slot, at = (
        scene.terrain,
        scene.plans.steps,
        batch.vectors[n, SLOT],
        batch.vectors[n, AT],
    )
    eyes, last = eyes_of(*both(scene, batch, EYE, n)), scene.plans.heads[LAST, slot]
    if not may_meet(scene, plane, at, at + WIDTH + batch.vectors[n, APART]):
        return splat(0)
    first, end = hexes_near(scene, batch, plane, n)
    if scene.rules.test != arrays.ADJACENT:
        hexes = max(first, 1), min(end, last)
        return count_sloping(
            terrain, scene.rules.test, scene.plans.slopes[slot], plane, at, eyes, hexes
        )
    by_near, by_far = (
        top(terrain, plane, at + steps[1, slot]),
        top(terrain, plane, at + steps[last - 1, slot]),
    )
    found = narrow(by_near > eyes.low if last == 2 else (by_near > eyes.near) + (by_far > eyes.far))
    step, end = max(first, 2), min(end, last - 1)
    while step < end:
        here = top(terrain, plane, at + steps[step, slot]) > eyes.high
        found, step = add_saturating(found, narrow(here)), step + 1
    return found


@noinline
def count_industry_and_fields(scene: SweepScene, batch: PairBatch) -> None:
    """Add the hindrance of heavy industry and planted fields, in the vectors that meet any."""
    for n in range(batch.total):
        meets = batch.vectors[n, MEETS_RARE]
        if not (meets and meets & lane_bits(present(scene, batch, n))):
            continue
        if scene.plans.heads[LAST, batch.vectors[n, SLOT]] == 1:
            continue
        cells, industry, fields = cells_at(batch, n), splat(0), splat(0)
        for plane in range(INDUSTRY, FIELDS + 1):
            industry, fields = fields, _count(scene, batch, plane, n)
        hindrance, clear = hindrance_lanes(scene.rules, splat(0), industry, fields)
        set_cells(batch, n, cells + (hindrance << COUNT_SHIFT) & clear & ~(cells == 0))


@noinline
def shade_dead_zones(scene: SweepScene, batch: PairBatch) -> None:
    """Take sight from the lines that the highest ground on either side of them shades."""
    terrain, steps, heads = scene.terrain, scene.plans.steps, scene.plans.heads
    for n in range(batch.total):
        at, eyes = batch.vectors[n, AT], eyes_of(*both(scene, batch, EYE, n))
        if not lane_bits(with_sight(scene, batch, n) & narrow(eyes.high > eyes.low)):
            continue
        slot = batch.vectors[n, SLOT]
        last, other_side, slopes = heads[LAST, slot], heads[OTHER, slot], scene.plans.slopes[slot]
        peak, lead, step = eyes.low, like(eyes.low, 0), 1
        while step < last:
            here = top(terrain, GROUND, at + slopes[step, STEP])
            if other_side != slot:
                here = maximum(here, top(terrain, GROUND, at + steps[step, other_side]))
            # Of equals the nearest to the lower unit counts, which on a falling line is the last.
            higher = here > peak + eyes.falling
            rising = like(lead, slopes[step, RISING_LEAD])
            lead = where(higher, where(eyes.falling, slopes[step, FALLING_LEAD], rising), lead)
            peak, step = maximum(peak, here), step + 1
        ends = top(terrain, GROUND, at), top(terrain, GROUND, at + batch.vectors[n, APART])
        shaded = in_dead_zone_lanes(peak, where(eyes.falling, ends[0], ends[1]), eyes, lead)
        set_cells(batch, n, cells_at(batch, n) & ~narrow(shaded))


@inline
def in_one_building(
    terrain: TerrainPlanes, at: int, there: int, states: tuple[Lanes, Lanes]
) -> Lanes:
    """The mask of the pairs, from the addresses `at` and `there`, that are inside one building."""
    same = load(terrain.buildings, at) == load(terrain.buildings, there)
    return where(same, (states[0] & states[1] & arrays.INSIDE) > 0, 0)


@noinline
def leave_indoors(scene: SweepScene, batch: PairBatch) -> int:
    """Block each pair inside one building that is too far apart, and leave the others unresolved.

    Returns 0 if none is left unresolved.
    """
    buildings, plans, found = scene.terrain.buildings, scene.plans, 0
    for n in range(batch.total):
        at, slot, states = (
            batch.vectors[n, AT],
            batch.vectors[n, SLOT],
            both(scene, batch, STATE, n),
        )
        inside = in_one_building(scene.terrain, at, at + batch.vectors[n, APART], states)
        inside = where(present(scene, batch, n), inside, 0)
        feet = both(scene, batch, FEET, n)
        apart = subtract_saturating(maximum(*feet), minimum(*feet))
        close, step = inside & ~(apart > BLOCKING_INSIDE - 1), 1
        while lane_bits(close) and step < plans.heads[LAST, slot]:
            same = load(buildings, at) == load(buildings, at + plans.steps[step, slot])
            apart, step = apart + where(same, 1, like(apart, 0)), step + 1
            close &= ~(apart > BLOCKING_INSIDE - 1)
        set_cells(batch, n, where(inside, narrow(close) & UNRESOLVED, cells_at(batch, n)))
        found |= lane_bits(close)
    return found
