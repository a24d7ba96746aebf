"""What lies on a line: its solids, the halves that it passes and where its walls act."""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel import walls as w
from arenalos._hex.sight.kernel.arrays import Settings, Voxels
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact import pair as p
from arenalos._hex.sight.kernel.exact.meetings import fills_any
from arenalos._hex.sight.kernel.exact.pair import Pair, Scratch, address_at, ground_top
from arenalos._hex.sight.kernel.line import X, Y
from arenalos._hex.sight.kernel.rules import NO_COVER, wall_cover
from arenalos._jit.forward import inline


class Survey(NamedTuple):
    closed: int  # whether one solid fills every voxel from eye to eye
    met: int  # the rows of Scratch.met
    low_cover: int  # what a wall offers the lower unit
    high_cover: int


@inline
def _solid_top(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, n: int
) -> int:
    """A unit's own hex never hides its eye, and only the ray can meet the ground under it."""
    hexes, address = voxels.hexes, address_at(pair, scratch, n)
    top = ground_top(voxels, pair, address)
    if n == 0:
        return min(top, pair.low)
    if n == last:
        if rules.test != a.GEOMETRIC:
            return min(top, pair.high)
        afloat = a.NOTHING if pair.under_water else hexes[address, a.SURFACE]
        return min(top, max(pair.high_feet, afloat))
    if not pair.under_water:
        top = max(top, hexes[address, a.SCREEN])
    if rules.solid_floors:
        under, upper = min(pair.low_feet, pair.high_feet), max(pair.low_feet, pair.high_feet)
        first, second = scratch.passed[n, p.FIRST_HALF], scratch.passed[n, p.SECOND_HALF]
        for floor in a.rows_of(voxels, address, a.FIRST_FLOOR):
            part, level = voxels.floors[floor, a.PART], voxels.floors[floor, a.LEVEL]
            if part in (first, second) and under < level <= upper:
                top = max(top, level)
    return top


@inline
def _pass_halves(scratch: Scratch, ray: w.Ray, n: int, split: int, met: int) -> int:
    """List the halves passed in split hex `n`, and any change of half. Returns the rows met."""
    x, y = scratch.line[n, X], scratch.line[n, Y]
    start, end = w.part_in_hex(ray, x, y)
    first, second, t = w.halves_passed(ray, x, y, start, end, split)
    scratch.passed[n, p.FIRST_HALF] = first + 2 * split - 1
    scratch.passed[n, p.SECOND_HALF] = second + 2 * split - 1
    if first == second:
        return met
    scratch.met[met, p.WALL], scratch.met[met, p.FROM_T] = -1, t
    scratch.met[met, p.FIRST_SLOT] = scratch.met[met, p.LAST_SLOT] = 2 * n + 1
    scratch.passed[n, p.ANY_MET] = 1
    return met + 1


@inline
def survey(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, ray: w.Ray, walls: int
) -> Survey:
    """Fill `scratch.passed` for the line just drawn, and finish `scratch.met` from its `walls`."""
    line, passed, rows = scratch.line, scratch.passed, scratch.met
    for n in range(last + 1):
        passed[n, p.ANY_MET] = 0

    met, low_cover, high_cover = 0, NO_COVER, NO_COVER
    for row in range(walls):
        wall, how = int(rows[row, p.WALL]), int(rows[row, p.HOW])
        start, end = rows[row, p.FROM_T], rows[row, p.TO_T]
        if how == w.CROSSED and w.on_border(line, 0, ray, start):
            low_cover = low_cover or wall_cover(a.wall_flags(voxels, wall, pair.low))
        if how == w.CROSSED and w.on_border(line, last, ray, start):
            high_cover = high_cover or wall_cover(a.wall_flags(voxels, wall, pair.high))
        if fills_any(voxels, pair, wall):  # or else it can only give cover, and is dropped
            first, final = w.slots(line, last, ray, how, start, end)
            rows[met, p.WALL], rows[met, p.FROM_T], rows[met, p.TO_T] = wall, start, end
            rows[met, p.FIRST_SLOT], rows[met, p.LAST_SLOT] = first, final
            for n in range(min(first >> 1, last), min(final >> 1, last) + 1):
                passed[n, p.ANY_MET] = 1
            met += 1

    for n in range(last + 1):
        address = address_at(pair, scratch, n)
        passed[n, p.FIRST_HALF] = passed[n, p.SECOND_HALF] = 0
        split = voxels.hexes[address, a.SPLIT]
        if split:
            met = _pass_halves(scratch, ray, n, split, met)
        passed[n, p.SOLID_TOP] = top = _solid_top(voxels, rules, pair, scratch, last, n)
        if top > pair.high and not events.explaining(scratch):
            return Survey(1, 0, NO_COVER, NO_COVER)
        events.record(scratch, events.HEX, address, top, passed[n, p.FIRST_HALF])
    return Survey(0, met, low_cover, high_cover)
