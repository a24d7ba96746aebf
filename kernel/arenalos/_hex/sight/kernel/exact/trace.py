"""One pair from start to end: what parts the two outright, each version of the line, the pick."""

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel import rules as r
from arenalos._hex.sight.kernel.arrays import Settings, Voxels
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact import pair as p
from arenalos._hex.sight.kernel.exact.bands import find_bands
from arenalos._hex.sight.kernel.exact.events import explaining, record
from arenalos._hex.sight.kernel.exact.meetings import CLOSED, meet_walls
from arenalos._hex.sight.kernel.exact.pair import (
    BLOCKED,
    Pair,
    Scratch,
    Version,
    address_at,
    ground_top,
)
from arenalos._hex.sight.kernel.exact.retrace import retrace
from arenalos._hex.sight.kernel.exact.slope import lowest_voxel, slope
from arenalos._hex.sight.kernel.exact.standard import NEEDS_WALK, standard
from arenalos._hex.sight.kernel.exact.survey import survey
from arenalos._hex.sight.kernel.exact.walk import walk
from arenalos._hex.sight.kernel.line import draw_line, is_divided, ranges, step_toward
from arenalos._hex.sight.kernel.walls import ray_between
from arenalos._jit.forward import inline, noinline


@inline
def trace(voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch) -> tuple[int, int]:
    """The cells for the lower unit attacking the higher, and for the reverse."""
    one_hex = pair.address == pair.far_address
    if one_hex and pair.low_half == pair.high_half and pair.low_feet == pair.high_feet:
        return r.encode(0, 0), r.encode(0, 0)
    cause = _parted(voxels, pair)
    if cause:
        record(scratch, cause, 0, 0, 0)
        return 0, 0

    upward = downward = 0
    for side in range(1 + is_divided(pair.dx, pair.dy)):
        record(scratch, events.SIDE, 0, side, 0)
        version, up, down = _follow(voxels, rules, pair, scratch, side), 0, 0
        if version.hindrance < BLOCKED:
            high_cover = r.partial_cover(version.high_cover, pair.high_state, pair.low, pair.high)
            low_cover = r.partial_cover(version.low_cover, pair.low_state, pair.high, pair.low)
            if one_hex:
                high_cover = low_cover = r.NO_COVER
            record(scratch, events.COVER, 0, high_cover, low_cover)
            up = r.encode(version.hindrance, high_cover)
            down = r.encode(version.hindrance, low_cover)
        record(scratch, events.RESULT, 0, up, down)
        upward = r.pick(rules, upward, up) if side else up
        downward = r.pick(rules, downward, down) if side else down
    if upward and rules.dead_zones and _in_dead_zone(voxels, pair, scratch):
        return 0, 0
    return upward, downward


@inline
def _parted(voxels: Voxels, pair: Pair) -> int:
    """The event that keeps the two from seeing each other whatever lies between, or 0."""
    if pair.under_water and not pair.low_state & pair.high_state & a.WET:
        return events.WATER
    if pair.address != pair.far_address:
        return events.PLUME if (pair.low_state | pair.high_state) & a.BLIND else 0
    # In a shaft or a hole, it is the floors of the hexes around that mark the storeys.
    under, upper = min(pair.low_feet, pair.high_feet), max(pair.low_feet, pair.high_feet)
    for direction in range(7):
        address = pair.address + (step_toward(direction, voxels.pitch) if direction < 6 else 0)
        for floor in a.rows_of(voxels, address, a.FIRST_FLOOR):
            if under < voxels.floors[floor, a.LEVEL] <= upper:
                return events.STOREYS
    return 0


@inline
def _may_be_standard(rules: Settings, pair: Pair, scratch: Scratch) -> bool:
    unusual = pair.under_water | pair.building | (pair.address == pair.far_address)
    return rules.test == a.ADJACENT and not unusual and not explaining(scratch)


@inline
def _follow(voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, side: int) -> Version:
    """Follow one version of the line."""
    if _may_be_standard(rules, pair, scratch):
        version = standard(voxels, rules, pair, side, False)
        if version.hindrance != NEEDS_WALK:
            return version
    return _follow_in_full(voxels, rules, pair, scratch, side)


@noinline
def _follow_in_full(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, side: int
) -> Version:
    """Inlined, its setting up would be paid by every line that the standard rule settles."""
    if pair.address == pair.far_address and pair.low_half == pair.high_half:
        return Version(_hindrance(voxels, rules, pair, scratch, 0, 0), r.NO_COVER, r.NO_COVER)
    ray = ray_between(pair.dx, pair.dy, pair.low_half, pair.high_half)
    walls = meet_walls(voxels, pair, scratch, side, ray) if len(voxels.walls) else 0
    if walls == CLOSED:
        return Version(BLOCKED, r.NO_COVER, r.NO_COVER)
    if not walls and _may_be_standard(rules, pair, scratch):
        version = standard(voxels, rules, pair, side, True)
        if version.hindrance != NEEDS_WALK:
            return version

    last = draw_line(pair.dx, pair.dy, side, voxels.pitch, scratch.line)
    found = survey(voxels, rules, pair, scratch, last, ray, walls)
    if found.closed:
        points = BLOCKED
    elif rules.test == a.ADJACENT or last == 0:
        bands = find_bands(voxels, rules, pair, scratch, last, found.met)
        points = walk(voxels, rules, pair, scratch, last, found.met, bands)
        if explaining(scratch):
            retrace(pair, scratch, last, bands)
    else:
        points = slope(voxels, rules, pair, scratch, last, found.met)
    if points >= BLOCKED:
        return Version(BLOCKED, r.NO_COVER, r.NO_COVER)

    low_cover, high_cover = found.low_cover, found.high_cover
    if last > 1:
        low_cover = _offered(voxels, pair, scratch, 1, pair.low) or low_cover
        high_cover = _offered(voxels, pair, scratch, last - 1, pair.high) or high_cover
    return Version(_hindrance(voxels, rules, pair, scratch, last, points), low_cover, high_cover)


@inline
def _offered(voxels: Voxels, pair: Pair, scratch: Scratch, n: int, eye: int) -> int:
    """The cover that hex `n` offers the unit next to it, in either half passed."""
    address = address_at(pair, scratch, n)
    ground = ground_top(voxels, pair, address)
    first = r.hex_cover(voxels, address, scratch.passed[n, p.FIRST_HALF], ground, eye)
    return first or r.hex_cover(voxels, address, scratch.passed[n, p.SECOND_HALF], ground, eye)


@inline
def _hindrance(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, points: int
) -> int:
    """Steps 5 and 6: the points with the features that have counts of their own, or BLOCKED."""
    industry = fields = 0
    inside = abs(pair.high_feet - pair.low_feet) if pair.building else 0
    for n in range(1, last):
        address = address_at(pair, scratch, n)
        if pair.building and voxels.links[address, a.BUILDING] == pair.building:
            inside += 1
        works, crop = voxels.hexes[address, a.INDUSTRY], voxels.hexes[address, a.FIELDS]
        if max(works, crop) > pair.low and not pair.under_water:
            voxel = lowest_voxel(rules, pair, scratch, last, n)
            if works > voxel:
                industry += 1
                record(scratch, events.INDUSTRY, address, 0, 0)
            if crop > voxel:
                fields += 1
                record(scratch, events.FIELD, address, 0, 0)
    if inside:
        record(scratch, events.INSIDE, 0, inside, 0)
    hindrance = r.hindrance_of(rules, points, industry, fields)
    if hindrance < 0 or inside >= r.BLOCKING_INSIDE:
        record(scratch, events.TOO_MANY, 0, 0, 0)
        return BLOCKED
    return hindrance + inside


@inline
def _in_dead_zone(voxels: Voxels, pair: Pair, scratch: Scratch) -> bool:
    """By the highest ground on either version of the line: of equals, the lower unit's nearest."""
    top, nearest, lead, where = a.NOTHING, 0, 0, 0
    for side in range(1 + is_divided(pair.dx, pair.dy)):
        last = draw_line(pair.dx, pair.dy, side, voxels.pitch, scratch.line)
        for n in range(1, last):
            address = address_at(pair, scratch, n)
            height = min(ground_top(voxels, pair, address), voxels.hexes[address, a.GROUND])
            if height > top or (height == top and n < nearest):
                near, far = ranges(scratch.line, last, n)
                top, nearest, lead, where = height, n, far - near, address
    shaded = r.in_dead_zone(
        top, ground_top(voxels, pair, pair.far_address), pair.low, pair.high, lead
    )
    if shaded:
        record(scratch, events.DEAD_ZONE, where, top, 0)
    return shaded
