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
def _fills_all(voxels: Voxels, pair: Pair, wall: int) -> bool:
    """Whether a wall fills every voxel from the lower eye to the higher."""
    filled = a.wall_flags(voxels, wall, pair.low) & a.FILLED > 0
    return filled and a.next_wall_change(voxels, wall, pair.low) > pair.high


@inline
def closed_as_before(voxels: Voxels, pair: Pair, scratch: Scratch) -> bool:
    """A ray tracer's shadow cache: the wall that closed one line is likely to close the next."""
    wall = scratch.last_closed_by[0]
    if wall < 0 or not _fills_all(voxels, pair, wall):
        return False
    ray = w.ray_between(pair.dx, pair.dy, pair.low_half, pair.high_half)
    return w.meet(voxels.walls, wall, pair.x, pair.y, ray)[0] != w.MISSED


@inline
def _meet_walls(voxels: Voxels, pair: Pair, scratch: Scratch, last: int, ray: w.Ray) -> int:
    """List the walls that the line meets between the eyes. Returns their count, or -1 if closed.

    Most lines in a building are closed, so this looks for nothing else.
    """
    met, may_stop = 0, not events.explaining(scratch)
    this_line = scratch.tested[-1] = scratch.tested[-1] + 1
    for n in range(last + 1):
        for near in a.rows_of(voxels, address_at(pair, scratch, n), a.FIRST_WALL):
            wall = voxels.near_walls[near]
            if scratch.tested[wall] == this_line:
                continue
            scratch.tested[wall] = this_line
            at_eyes = a.wall_flags(voxels, wall, pair.low) | a.wall_flags(voxels, wall, pair.high)
            if not at_eyes and a.next_wall_change(voxels, wall, pair.low) > pair.high:
                continue  # it is on other storeys
            how, start, end = w.meet(voxels.walls, wall, pair.x, pair.y, ray)
            if how == w.MISSED:
                continue
            if may_stop and _fills_all(voxels, pair, wall):
                scratch.last_closed_by[0] = wall
                return -1
            scratch.met[met, p.WALL], scratch.met[met, p.HOW] = wall, how
            scratch.met[met, p.FROM_T], scratch.met[met, p.TO_T] = start, end
            met += 1
    return met


@inline
def survey(voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int) -> Survey:
    """Fill `scratch.passed` and `scratch.met` for the line just drawn, unless it is closed."""
    line, passed, closed = scratch.line, scratch.passed, Survey(1, 0, NO_COVER, NO_COVER)
    ray = w.ray_between(pair.dx, pair.dy, pair.low_half, pair.high_half)
    walls = met = _meet_walls(voxels, pair, scratch, last, ray) if len(voxels.walls) else 0
    if walls < 0:
        return closed

    for n in range(last + 1):
        address = address_at(pair, scratch, n)
        passed[n, p.FIRST_HALF] = passed[n, p.SECOND_HALF] = 0
        split = voxels.hexes[address, a.SPLIT]
        if split:
            met = _pass_halves(scratch, ray, n, split, met)
        passed[n, p.SOLID_TOP] = top = _solid_top(voxels, rules, pair, scratch, last, n)
        if top > pair.high and not events.explaining(scratch):
            return closed
        events.record(scratch, events.HEX, address, top, passed[n, p.FIRST_HALF])

    low_cover = high_cover = NO_COVER
    for row in range(walls):
        wall, how = int(scratch.met[row, p.WALL]), int(scratch.met[row, p.HOW])
        start, end = scratch.met[row, p.FROM_T], scratch.met[row, p.TO_T]
        first, final = w.slots(line, last, ray, how, start, end)
        scratch.met[row, p.FIRST_SLOT], scratch.met[row, p.LAST_SLOT] = first, final
        if how == w.CROSSED and w.on_border(line, 0, ray, start):
            low_cover = low_cover or wall_cover(a.wall_flags(voxels, wall, pair.low))
        if how == w.CROSSED and w.on_border(line, last, ray, start):
            high_cover = high_cover or wall_cover(a.wall_flags(voxels, wall, pair.high))
    return Survey(0, met, low_cover, high_cover)
