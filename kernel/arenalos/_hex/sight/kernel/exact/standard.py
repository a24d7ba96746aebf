"""The standard rule: what the walk comes to on a line that touches no structure.

With no floor, wall or smoke aloft in the way, the best route rises as soon as it may. So it enters
the first hex at the lower eye and every other at the higher, and there is nothing to search.
Once a line is known to be `unwalled`, that also holds among floors that are on other storeys.
"""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Settings, Voxels
from arenalos._hex.sight.kernel.exact.pair import BLOCKED, Pair, Version
from arenalos._hex.sight.kernel.line import Stepper, is_divided, next_masks, step_toward, stepper_of
from arenalos._hex.sight.kernel.rules import COVER_GROUND, NO_COVER, hindrance_of
from arenalos._jit.forward import inline

NEEDS_WALK = -1  # as a hindrance


class Counts(NamedTuple):
    """What a line has met so far."""

    hindrance: int  # or BLOCKED, or NEEDS_WALK
    points: int
    industry: int
    fields: int


@inline
def _next(stepper: Stepper, pitch: int, cross: int) -> tuple[int, int]:
    """The step in addresses to a line's next hex, and that hex's cross product."""
    short, middle, cross = next_masks(stepper, cross)
    steps = step_toward(stepper.short, pitch), step_toward(stepper.middle, pitch)
    return (steps[0] & short) + (steps[1] & middle), cross


@inline
def _needs_walk(voxels: Voxels, pair: Pair, unwalled: bool, address: int) -> bool:
    """Whether the hex may have structure that stops this line, hinders it or gives cover."""
    if voxels.hexes[address, arrays.TALLEST] != arrays.ENDLESS:
        return False
    if not unwalled:
        return True
    found = voxels.hexes[address, arrays.SCREEN] != arrays.NOTHING
    found |= len(arrays.rows_of(voxels, address, arrays.FIRST_SMOKE)) > 0
    under = min(pair.low_feet, pair.high_feet)
    for floor in arrays.rows_of(voxels, address, arrays.FIRST_FLOOR):
        level = voxels.floors[floor, arrays.LEVEL]
        found |= (under < level) & (level <= pair.high)
    return found


@inline
def _count(
    voxels: Voxels,
    rules: Settings,
    pair: Pair,
    unwalled: bool,
    counts: Counts,
    address: int,
    voxel: int,
) -> Counts:
    """`counts`, with what a hex holds in one voxel added."""
    hexes = voxels.hexes
    if hexes[address, arrays.GROUND] > voxel:
        return Counts(BLOCKED, 0, 0, 0)
    if _needs_walk(voxels, pair, unwalled, address):
        return Counts(NEEDS_WALK, 0, 0, 0)
    points = counts.points + arrays.voxel_points(voxels, rules, address, 0, voxel)
    industry = counts.industry + (hexes[address, arrays.INDUSTRY] > voxel)
    fields = counts.fields + (hexes[address, arrays.FIELDS] > voxel)
    hindrance = hindrance_of(rules, points, industry, fields)
    return Counts(BLOCKED if hindrance < 0 else hindrance, points, industry, fields)


@inline
def standard(voxels: Voxels, rules: Settings, pair: Pair, side: int, unwalled: bool) -> Version:
    """One version of the line between two hexes, for units above water and not in one building.

    Its hindrance is NEEDS_WALK if structure may bear on it. `unwalled` says that it meets no wall.
    """
    hexes, far = voxels.hexes, pair.far_address
    for end in (far, pair.address):
        if _needs_walk(voxels, pair, unwalled, end):
            return Version(NEEDS_WALK, NO_COVER, NO_COVER)
    stepper = stepper_of(pair.dx, pair.dy, side)
    step, cross = _next(stepper, voxels.pitch, stepper.start)
    first = near = pair.address + step
    if first == far:
        return Version(0, NO_COVER, NO_COVER)

    counts = Counts(0, 0, 0, 0)
    if hexes[first, arrays.TALLEST] > pair.low:
        counts = _count(voxels, rules, pair, unwalled, counts, first, pair.low)

    # A line that is not divided is the same from either end, so each step serves two hexes: `near`
    # and its mirror image, until they meet. On a divided line, `mirror` stays at the far end.
    symmetric = not is_divided(pair.dx, pair.dy)
    mirror: Any = far - step * symmetric
    while 0 <= counts.hindrance < BLOCKED and near != mirror:
        if hexes[mirror, arrays.TALLEST] > pair.high and symmetric:
            counts = _count(voxels, rules, pair, unwalled, counts, mirror, pair.high)
            if not 0 <= counts.hindrance < BLOCKED:
                break
        while True:  # over the hexes that hold nothing so high: a loop that keeps its registers
            step, cross = _next(stepper, voxels.pitch, cross)
            if near + step == mirror:
                mirror = near
                break
            near, mirror = near + step, mirror - (step & -np.int64(symmetric))
            if hexes[near, arrays.TALLEST] > pair.high:
                counts = _count(voxels, rules, pair, unwalled, counts, near, pair.high)
                break
            if (near == mirror) | (hexes[mirror, arrays.TALLEST] > pair.high):
                break
    if not 0 <= counts.hindrance < BLOCKED:
        return Version(counts.hindrance, NO_COVER, NO_COVER)

    final = far - (first - pair.address) if symmetric else near
    return Version(
        counts.hindrance,
        COVER_GROUND if hexes[first, arrays.GROUND] == pair.low else NO_COVER,
        COVER_GROUND if hexes[final, arrays.GROUND] == pair.high else NO_COVER,
    )
