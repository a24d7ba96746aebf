"""The sloping tests, which take the place of the walk: the diagram and the geometric ray."""

from arenalos._hex.model.meeting import TINY
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Settings, Voxels
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact.pair import (
    BLOCKED,
    FIRST_HALF,
    FIRST_SLOT,
    FROM_T,
    SECOND_HALF,
    SOLID_TOP,
    TO_T,
    WALL,
    Pair,
    Scratch,
    address_at,
    points_at,
)
from arenalos._hex.sight.kernel.line import entry, ranges
from arenalos._hex.sight.kernel.rules import wall_voxel
from arenalos._jit.forward import inline


@inline
def _ray_height(pair: Pair, scratch: Scratch, last: int, n: int) -> tuple[int, int]:
    """The ray's height where it enters hex `n`, rounded down and up."""
    part, whole = entry(scratch.line, last, n)
    levels, rest = divmod(whole + 2 * (pair.high - pair.low) * part, 2 * whole)
    return pair.low + levels, pair.low + levels + (rest > 0)


@inline
def lowest_voxel(rules: Settings, pair: Pair, scratch: Scratch, last: int, n: int) -> int:
    """The voxel in which the features of hex `n` are judged, under any test."""
    if rules.test == arrays.GEOMETRIC:
        return _ray_height(pair, scratch, last, n)[0]
    if rules.test == arrays.DIAGRAM:
        near, far = ranges(scratch.line, last, n)
        return pair.high - (pair.high - pair.low) * far // (near + far)
    return pair.low if n <= 1 else pair.high


@inline
def _wall_met(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, met: int, n: int
) -> int:
    """The voxel in which a wall that begins to act in hex `n` stops the line, or ENDLESS."""
    for row in range(met):
        wall = int(scratch.met[row, WALL])
        if wall >= 0 and int(scratch.met[row, FIRST_SLOT]) >> 1 == n:
            voxel = wall_voxel(rules, pair.low, pair.high, scratch.met[row, FROM_T])
            if not arrays.wall_flags(voxels, wall, voxel) & arrays.FILLED:
                voxel = arrays.next_wall_change(voxels, wall, voxel)
            if voxel <= wall_voxel(rules, pair.low, pair.high, scratch.met[row, TO_T]):
                return voxel
    return arrays.ENDLESS


@inline
def _floor_met(
    voxels: Voxels, pair: Pair, scratch: Scratch, met: int, n: int, lowest: int, highest: int
) -> int:
    """The lowest floor from `lowest` to `highest` that the ray hits in hex `n`, or ENDLESS."""
    found = arrays.ENDLESS
    for floor in arrays.rows_of(voxels, address_at(pair, scratch, n), arrays.FIRST_FLOOR):
        part, level = voxels.floors[floor, arrays.PART], voxels.floors[floor, arrays.LEVEL]
        if not lowest <= level <= highest:
            continue
        first, second = scratch.passed[n, FIRST_HALF], scratch.passed[n, SECOND_HALF]
        for row in range(met):
            if scratch.met[row, WALL] < 0 and scratch.met[row, FIRST_SLOT] == 2 * n + 1:
                reached = (level - pair.low - 0.5) / (pair.high - pair.low)
                past = reached - scratch.met[row, FROM_T]
                if abs(past) > TINY / 100:
                    first = second = second if past > 0 else first
        if part in (first, second):
            found = min(found, level)
    return found


@inline
def _thickest(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, n: int, lowest: int, highest: int
) -> tuple[int, int]:
    """The most points of any voxel of hex `n` from `lowest` to `highest`, and that voxel.

    Going up, points grow only at the bottom of a cloud, so only those voxels are looked at.
    """
    points, thickest = points_at(voxels, rules, pair, scratch, n, lowest), lowest
    for cloud in arrays.rows_of(voxels, address_at(pair, scratch, n), arrays.FIRST_SMOKE):
        voxel = voxels.smoke[cloud, arrays.LEVEL]
        if lowest < voxel <= highest:
            here = points_at(voxels, rules, pair, scratch, n, voxel)
            if here > points:
                points, thickest = here, voxel
    return points, thickest


@inline
def slope(
    voxels: Voxels,
    rules: Settings,
    pair: Pair,
    scratch: Scratch,
    last: int,
    met: int,
    log: events.Log,
) -> int:
    """The points along the sloping line, or BLOCKED."""
    total, lowest, skips = 0, pair.low, log is None and not pair.under_water
    for n in range(last + 1):
        address = address_at(pair, scratch, n)
        if skips and not met and voxels.hexes[address, arrays.TALLEST] <= lowest:
            continue  # the line is above everything here, since it never descends
        lowest = highest = lowest_voxel(rules, pair, scratch, last, n)
        if rules.test == arrays.GEOMETRIC:
            entering = _ray_height(pair, scratch, last, n)[1]
            top_floor, leaving = _ray_height(pair, scratch, last, n + 1)
            highest = max(lowest, leaving - 1)
            level = _floor_met(voxels, pair, scratch, met, n, entering, top_floor)
            if level < arrays.ENDLESS:
                events.record(log, events.FLOOR, address, level, 0)
                return BLOCKED
        if lowest < scratch.passed[n, SOLID_TOP]:
            events.record(log, events.SOLID, address, lowest, 0)
            return BLOCKED
        voxel = _wall_met(voxels, rules, pair, scratch, met, n)
        if voxel < arrays.ENDLESS:
            events.record(log, events.WALL, address, voxel, 0)
            return BLOCKED
        events.record(log, events.ROUTE, address, lowest, highest)
        if 0 < n < last:
            points, voxel = _thickest(voxels, rules, pair, scratch, n, lowest, highest)
            if points:
                events.record(log, events.POINTS, address, points, voxel)
            total += points
    return total
