"""The tracer: every rule, for one pair at a time. It answers what the sweep leaves unresolved."""

from __future__ import annotations

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import pair as p
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import UNRESOLVED, Cells, Ints, Settings, Voxels
from arenalos._hex.kernel.jit import helper, inline, kernel
from arenalos._hex.kernel.line import STEP, X, Y, draw_line, is_divided, ranges
from arenalos._hex.kernel.pair import BLOCKED, Pair, Scratch, ground_top, note
from arenalos._hex.kernel.slope import lowest_voxel, slope
from arenalos._hex.kernel.tally import BLOCKING_INSIDE, encode, hindrance_of, pick
from arenalos._hex.kernel.walk import walk


@inline
def _pair(voxels: Voxels, low: Ints, high: Ints) -> Pair:
    x, y = 6 * low[a.COLUMN], 4 * low[a.ROW] + 2 * (low[a.COLUMN] & 1)
    dx, dy = 6 * high[a.COLUMN] - x, 4 * high[a.ROW] + 2 * (high[a.COLUMN] & 1) - y
    building = voxels.links[low[a.ADDRESS], a.BUILDING] + 0
    together = low[a.STATE] & high[a.STATE] & a.INSIDE
    if not together or building != voxels.links[high[a.ADDRESS], a.BUILDING]:
        building = 0
    return Pair(
        low[a.ADDRESS] + 0,
        x,
        y,
        dx,
        dy,
        low[a.EYE] + 0,
        high[a.EYE] + 0,
        low[a.FEET] + 0,
        high[a.FEET] + 0,
        low[a.HALF] + 0,
        high[a.HALF] + 0,
        low[a.STATE] + 0,
        high[a.STATE] + 0,
        (low[a.STATE] | high[a.STATE]) & a.SUBMERGED,
        building,
    )


@inline
def _solid_top(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, n: int
) -> int:
    hexes, address = voxels.hexes, pair.address + scratch.line[n, STEP]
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
        for f in range(
            voxels.links[address, a.FIRST_FLOOR], voxels.links[address + 1, a.FIRST_FLOOR]
        ):
            part, level = voxels.floors[f, a.PART], voxels.floors[f, a.LEVEL]
            passed = (
                part == scratch.passed[n, p.FIRST_HALF] or part == scratch.passed[n, p.SECOND_HALF]
            )
            if passed and under < level <= upper:
                top = max(top, level)
    return top


@helper
def _survey(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int
) -> tuple[int, int, int]:
    """Fill `scratch.passed` and `scratch.met` for the line just drawn.

    Returns the rows of `met`, and what could cover the lower and the higher unit (a COVER_ cause).
    """
    hexes, line, met = voxels.hexes, scratch.line, scratch.met
    ray = w.ray_between(pair.dx, pair.dy, pair.low_half, pair.high_half)
    scratch.seen[-1] += 1
    count = low_cover = high_cover = 0
    for n in range(last + 1):
        address = pair.address + line[n, STEP]
        split, first, second = hexes[address, a.SPLIT], 0, 0
        if split:
            start, end = w.part_in_hex(ray, line[n, X], line[n, Y])
            first, second, t = w.halves_passed(ray, line[n, X], line[n, Y], start, end, split)
            first, second = first + 2 * split - 1, second + 2 * split - 1
            if first != second:
                met[count, p.WALL], met[count, p.FROM_T] = -1, t
                met[count, p.FIRST_SLOT] = met[count, p.LAST_SLOT] = 2 * n + 1
                count += 1
        scratch.passed[n, p.FIRST_HALF], scratch.passed[n, p.SECOND_HALF] = first, second
        scratch.passed[n, p.SOLID_TOP] = top = _solid_top(voxels, rules, pair, scratch, last, n)
        note(scratch.notes, p.NOTE_HEX, address, top, first)

        for near in range(
            voxels.links[address, a.FIRST_WALL], voxels.links[address + 1, a.FIRST_WALL]
        ):
            wall = voxels.near_walls[near]
            if scratch.seen[wall] == scratch.seen[-1]:
                continue
            scratch.seen[wall] = scratch.seen[-1]
            how, start, end = w.meet(voxels.walls, wall, pair.x, pair.y, ray)
            if how == w.MISSED:
                continue
            met[count, p.WALL], met[count, p.FROM_T], met[count, p.TO_T] = wall, start, end
            met[count, p.FIRST_SLOT], met[count, p.LAST_SLOT] = w.slots(
                line, last, ray, how, start, end
            )
            count += 1
            if how == w.CROSSED and last > 0:
                if a.wall_flags(voxels, wall, pair.low) & a.WALL_TOP and w.on_border(
                    line, 0, ray, start
                ):
                    low_cover = p.COVER_WALL
                if a.wall_flags(voxels, wall, pair.high) & a.WALL_TOP and w.on_border(
                    line, last, ray, start
                ):
                    high_cover = p.COVER_WALL
    return count, low_cover, high_cover


@helper
def _cover(
    voxels: Voxels, pair: Pair, scratch: Scratch, last: int, higher: int, wall_cause: int
) -> int:
    """Whether the lower (0) or the higher (1) unit has partial cover from the other."""
    n, eye, state = (
        (last - 1, pair.high, pair.high_state) if higher else (1, pair.low, pair.low_state)
    )
    if last == 0:
        return 0
    address, cause = pair.address + scratch.line[n, STEP], wall_cause
    if last > 1:
        for half in (scratch.passed[n, p.FIRST_HALF], scratch.passed[n, p.SECOND_HALF]):
            if a.has_floor(voxels, address, half, eye, eye):
                cause = p.COVER_FLOOR
        if ground_top(voxels, pair, address) == eye:
            cause = p.COVER_GROUND
    if eye < pair.high or not state & a.TALL:
        cause = 0
    if state & a.SHELTERED:
        cause = p.COVER_ROOF
    if cause:
        note(scratch.notes, p.NOTE_COVER, address, higher, cause)
    return int(cause > 0)


@helper
def _hindrance(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, points: int
) -> int:
    """The points with the features that have counts of their own, or BLOCKED."""
    industry = fields = 0
    inside = abs(pair.high_feet - pair.low_feet) if pair.building else 0
    for n in range(1, last):
        address = pair.address + scratch.line[n, STEP]
        if pair.building and voxels.links[address, a.BUILDING] == pair.building:
            inside += 1
        works, crop = voxels.hexes[address, a.INDUSTRY], voxels.hexes[address, a.FIELDS]
        if max(works, crop) > pair.low and not pair.under_water:
            voxel = lowest_voxel(rules, pair, scratch, last, n)
            if works > voxel:
                industry += 1
                note(scratch.notes, p.NOTE_INDUSTRY, address, 0, 0)
            if crop > voxel:
                fields += 1
                note(scratch.notes, p.NOTE_FIELD, address, 0, 0)
    if inside:
        note(scratch.notes, p.NOTE_INSIDE, 0, inside, 0)
    hindrance = hindrance_of(rules, points, industry, fields)
    if hindrance < 0 or inside >= BLOCKING_INSIDE:
        note(scratch.notes, p.NOTE_TOO_MANY, 0, 0, 0)
        return BLOCKED
    return hindrance + inside


@helper
def _in_dead_zone(voxels: Voxels, pair: Pair, scratch: Scratch) -> bool:
    top, nearest, lead, where = a.NOTHING, 0, 0, 0
    for side in range(1 + is_divided(pair.dx, pair.dy)):
        last = draw_line(pair.dx, pair.dy, side, voxels.pitch, scratch.line)
        for n in range(1, last):
            address = pair.address + scratch.line[n, STEP]
            height = min(ground_top(voxels, pair, address), voxels.hexes[address, a.GROUND])
            if height > top or (height == top and n < nearest):
                near, far = ranges(scratch.line, last, n)
                top, nearest, lead, where = height, n, far - near, address
    surface = ground_top(voxels, pair, pair.address + scratch.line[last, STEP])
    if top <= pair.low or top < surface or 2 * (2 * top - pair.low - pair.high) + lead <= 0:
        return False
    note(scratch.notes, p.NOTE_DEAD_ZONE, where, top, 0)
    return True


@inline
def _cut_off(voxels: Voxels, pair: Pair, notes: Ints) -> bool:
    """Whether the two cannot see each other, whatever lies between."""
    if pair.under_water and not pair.low_state & pair.high_state & a.WET:
        note(notes, p.NOTE_WATER, 0, 0, 0)
        return True
    if pair.dx or pair.dy:
        blind = (pair.low_state | pair.high_state) & a.BLIND
        if blind:
            note(notes, p.NOTE_PLUME, 0, 0, 0)
        return blind > 0
    under, upper = min(pair.low_feet, pair.high_feet), max(pair.low_feet, pair.high_feet)
    for half in (pair.low_half, pair.high_half):
        if a.has_floor(voxels, pair.address, half, under + 1, upper):
            note(notes, p.NOTE_STOREYS, 0, 0, 0)
            return True
    return False


@helper
def trace(
    voxels: Voxels, rules: Settings, low: Ints, high: Ints, scratch: Scratch
) -> tuple[int, int]:
    """The cells for `low` attacking `high`, and the reverse. `low` has not the higher eye."""
    pair = _pair(voxels, low, high)
    one_place = pair.dx == 0 and pair.dy == 0 and pair.low_half == pair.high_half
    apart = abs(pair.high_feet - pair.low_feet)
    if one_place and apart == 0:
        return encode(0, 0), encode(0, 0)
    if _cut_off(voxels, pair, scratch.notes):
        return 0, 0
    if one_place:
        hindrance = _hindrance(voxels, rules, pair, scratch, 0, 0)
        cell = encode(hindrance, 0) if hindrance < BLOCKED else 0
        return cell, cell

    upward = downward = 0
    for side in range(1 + is_divided(pair.dx, pair.dy)):
        note(scratch.notes, p.NOTE_SIDE, 0, side, 0)
        last = draw_line(pair.dx, pair.dy, side, voxels.pitch, scratch.line)
        met, low_wall, high_wall = _survey(voxels, rules, pair, scratch, last)
        if rules.test == a.ADJACENT or last == 0:
            points = walk(voxels, rules, pair, scratch, last, met)
        else:
            points = slope(voxels, rules, pair, scratch, last, met)
        hindrance = BLOCKED
        if points < BLOCKED:
            hindrance = _hindrance(voxels, rules, pair, scratch, last, points)
        up = down = 0
        if hindrance < BLOCKED:
            up = encode(hindrance, _cover(voxels, pair, scratch, last, 1, high_wall))
            down = encode(hindrance, _cover(voxels, pair, scratch, last, 0, low_wall))
        note(scratch.notes, p.NOTE_RESULT, 0, up, down)
        upward = pick(rules, upward, up) if side else up
        downward = pick(rules, downward, down) if side else down
    if (
        upward
        and rules.dead_zones
        and pair.low < pair.high
        and _in_dead_zone(voxels, pair, scratch)
    ):
        return 0, 0
    return upward, downward


@kernel
def resolve(
    voxels: Voxels,
    rules: Settings,
    attackers: Ints,
    targets: Ints,
    patches: Ints,
    mirrored: bool,
    scratch: Scratch,
    cells: Cells,
) -> None:
    """Trace every UNRESOLVED in the patches: first row, end row, first column, end column.

    If `mirrored`, the attackers are the targets, and each answer settles its mirror image too.
    """
    for patch in range(len(patches)):
        start, end = np.uint64(patches[patch, 2]), np.uint64(patches[patch, 3])
        for row in range(patches[patch, 0], patches[patch, 1]):
            doubts = False
            for column in range(start, end):
                doubts |= cells[row, column] == UNRESOLVED
            if not doubts:
                continue
            for column in range(start, end):
                if cells[row, column] == UNRESOLVED:
                    attacker, target = attackers[row], targets[column]
                    swap = attacker[a.EYE] > target[a.EYE]
                    low, high = (target, attacker) if swap else (attacker, target)
                    up, down = trace(voxels, rules, low, high, scratch)
                    cells[row, column] = down if swap else up
                    if mirrored:
                        cells[column, row] = up if swap else down
