"""What lies on a line: its solids, the halves that it passes and where its walls act."""

from typing import NamedTuple

from arenalos._hex.model.meeting import CROSSED, Ray
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Settings, Voxels
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact.meetings import fills_any
from arenalos._hex.sight.kernel.exact.pair import (
    ANY_MET,
    FIRST_HALF,
    FIRST_SLOT,
    FROM_T,
    HOW,
    IN_BOTH,
    LAST_SLOT,
    SECOND_HALF,
    SOLID_TOP,
    TO_T,
    WALL,
    Pair,
    Scratch,
    address_at,
    ground_top,
)
from arenalos._hex.sight.kernel.line import X, Y
from arenalos._hex.sight.kernel.rules import NO_COVER, wall_cover
from arenalos._hex.sight.kernel.walls import (
    NO_CHANGE,
    halves_passed,
    on_border,
    part_in_hex,
    slots_met,
)
from arenalos._jit.forward import inline


class Survey(NamedTuple):
    """What `survey` found."""

    closed: int  # whether one solid fills every voxel from eye to eye
    met: int  # the rows of Scratch.met
    low_cover: int  # what a wall offers the lower unit
    high_cover: int


@inline
def _solid_top(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, n: int
) -> int:
    """The level up to which hex `n` of the line is solid.

    A unit's own hex never hides its eye, and only the geometric ray can meet the ground under it.
    """
    hexes, address = voxels.hexes, address_at(pair, scratch, n)
    top = ground_top(voxels, pair, address)
    if n == 0:
        return min(top, pair.low)
    if n == last:
        if rules.test != arrays.GEOMETRIC:
            return min(top, pair.high)
        afloat = arrays.NOTHING if pair.under_water else hexes[address, arrays.SURFACE]
        return min(top, max(pair.high_feet, afloat))
    if not pair.under_water:
        top = max(top, hexes[address, arrays.SCREEN])
    if rules.solid_floors:
        under, upper = min(pair.low_feet, pair.high_feet), max(pair.low_feet, pair.high_feet)
        first, second = scratch.passed[n, FIRST_HALF], scratch.passed[n, SECOND_HALF]
        for floor in arrays.rows_of(voxels, address, arrays.FIRST_FLOOR):
            part, level = voxels.floors[floor, arrays.PART], voxels.floors[floor, arrays.LEVEL]
            if part in (first, second) and under < level <= upper:
                top = max(top, level)
    return top


@inline
def _pass_halves(scratch: Scratch, ray: Ray, n: int, split: int, met: int) -> int:
    """Note the halves passed in split hex `n`. A change of half adds a row to the `met` rows."""
    x, y = scratch.line[n, X], scratch.line[n, Y]
    start, end = part_in_hex(ray, x, y)
    first, second, t = halves_passed(ray, x, y, start, end, split)
    scratch.passed[n, FIRST_HALF] = first + 2 * split - 1
    scratch.passed[n, SECOND_HALF] = second + 2 * split - 1
    scratch.passed[n, IN_BOTH] = first != second and t == NO_CHANGE
    if first == second or t == NO_CHANGE:
        return met
    scratch.met[met, WALL], scratch.met[met, FROM_T] = -1, t
    scratch.met[met, FIRST_SLOT] = scratch.met[met, LAST_SLOT] = 2 * n + 1
    scratch.passed[n, ANY_MET] = 1
    return met + 1


@inline
def survey(
    voxels: Voxels,
    rules: Settings,
    pair: Pair,
    scratch: Scratch,
    last: int,
    ray: Ray,
    walls: int,
    log: events.Log,
) -> Survey:
    """Fill `scratch.passed` for the line just drawn, and finish `scratch.met` from its `walls`."""
    line, passed, rows = scratch.line, scratch.passed, scratch.met
    for n in range(last + 1):
        passed[n, ANY_MET] = 0

    met, low_cover, high_cover = 0, NO_COVER, NO_COVER
    for row in range(walls):
        wall, how = int(rows[row, WALL]), int(rows[row, HOW])
        start, end = rows[row, FROM_T], rows[row, TO_T]
        if how == CROSSED and on_border(line, 0, ray, start):
            low_cover = low_cover or wall_cover(arrays.wall_flags(voxels, wall, pair.low))
        if how == CROSSED and on_border(line, last, ray, start):
            high_cover = high_cover or wall_cover(arrays.wall_flags(voxels, wall, pair.high))
        if fills_any(voxels, wall, pair.low, pair.high):  # or else it can only give cover
            first, final = slots_met(line, last, ray, how, start, end)
            rows[met, WALL], rows[met, FROM_T], rows[met, TO_T] = wall, start, end
            rows[met, FIRST_SLOT], rows[met, LAST_SLOT] = first, final
            for n in range(min(first >> 1, last), min(final >> 1, last) + 1):
                passed[n, ANY_MET] = 1
            met += 1

    for n in range(last + 1):
        address = address_at(pair, scratch, n)
        passed[n, FIRST_HALF] = passed[n, SECOND_HALF] = passed[n, IN_BOTH] = 0
        split = voxels.hexes[address, arrays.SPLIT]
        if split:
            met = _pass_halves(scratch, ray, n, split, met)
        passed[n, SOLID_TOP] = top = _solid_top(voxels, rules, pair, scratch, last, n)
        if top > pair.high and log is None:
            return Survey(1, 0, NO_COVER, NO_COVER)
        events.record(log, events.HEX, address, top, passed[n, FIRST_HALF])
    return Survey(0, met, low_cover, high_cover)
