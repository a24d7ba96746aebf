"""What lies on a line: its solids, the halves that it passes and the walls that it meets."""

from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import Settings, Voxels
from arenalos._hex.kernel.exact import events
from arenalos._hex.kernel.exact import pair as p
from arenalos._hex.kernel.exact.pair import Pair, Scratch, address_at, ground_top
from arenalos._hex.kernel.jit import inline
from arenalos._hex.kernel.line import X, Y
from arenalos._hex.kernel.rules import NO_COVER, wall_cover


class Survey(NamedTuple):
    closed: int  # whether one solid or one wall fills every voxel from eye to eye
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
    return met + 1


@inline
def survey(voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int) -> Survey:
    """Fill `scratch.passed` and `scratch.met` for the line just drawn, unless it is closed."""
    line, passed, may_stop = scratch.line, scratch.passed, not events.explaining(scratch)
    ray = w.ray_between(pair.dx, pair.dy, pair.low_half, pair.high_half)
    this_line = scratch.tested[-1] = scratch.tested[-1] + 1
    met, low_cover, high_cover = 0, NO_COVER, NO_COVER
    for n in range(last + 1):
        address = address_at(pair, scratch, n)
        for near in a.rows_of(voxels, address, a.FIRST_WALL):
            wall = voxels.near_walls[near]
            if scratch.tested[wall] == this_line:
                continue
            scratch.tested[wall] = this_line
            at_low = a.wall_flags(voxels, wall, pair.low)
            at_high = a.wall_flags(voxels, wall, pair.high)
            uniform = a.next_wall_change(voxels, wall, pair.low) > pair.high
            if uniform and not at_low | at_high:
                continue  # it is on other storeys
            how, start, end = w.meet(voxels.walls, wall, pair.x, pair.y, ray)
            if how == w.MISSED:
                continue
            if uniform and at_low & a.FILLED and may_stop:
                return Survey(1, 0, NO_COVER, NO_COVER)
            first, final = w.slots(line, last, ray, how, start, end)
            scratch.met[met, p.WALL] = wall
            scratch.met[met, p.FROM_T], scratch.met[met, p.TO_T] = start, end
            scratch.met[met, p.FIRST_SLOT], scratch.met[met, p.LAST_SLOT] = first, final
            met += 1
            if how == w.CROSSED:
                if wall_cover(at_low) and w.on_border(line, 0, ray, start):
                    low_cover = wall_cover(at_low)
                if wall_cover(at_high) and w.on_border(line, last, ray, start):
                    high_cover = wall_cover(at_high)

        passed[n, p.FIRST_HALF] = passed[n, p.SECOND_HALF] = 0
        split = voxels.hexes[address, a.SPLIT]
        if split:
            met = _pass_halves(scratch, ray, n, split, met)
        passed[n, p.SOLID_TOP] = top = _solid_top(voxels, rules, pair, scratch, last, n)
        if top > pair.high and may_stop:
            return Survey(1, 0, NO_COVER, NO_COVER)
        events.record(scratch, events.HEX, address, top, passed[n, p.FIRST_HALF])
    return Survey(0, met, low_cover, high_cover)
