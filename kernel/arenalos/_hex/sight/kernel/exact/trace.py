"""One pair from start to end: whether it is parted outright, each version of its line, the pick."""

from arenalos._hex.model.grid import hex_range
from arenalos._hex.model.meeting import ray_between
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Settings, Voxels
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact.bands import find_bands
from arenalos._hex.sight.kernel.exact.events import Log, record
from arenalos._hex.sight.kernel.exact.meetings import CLOSED, WallSearch, meet_walls
from arenalos._hex.sight.kernel.exact.pair import (
    BLOCKED,
    FIRST_HALF,
    SECOND_HALF,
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
from arenalos._hex.sight.kernel.rules import (
    BLOCKING_INSIDE,
    NO_COVER,
    encode,
    hex_cover,
    hindrance_of,
    in_dead_zone,
    partial_cover,
    pick,
)
from arenalos._jit.forward import inline, noinline


@inline
def trace(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, search: WallSearch, log: Log
) -> tuple[int, int]:
    """The cells for the lower unit attacking the higher, and for the reverse.

    With a `log`, no short cut is taken, and the line is followed to whatever stops it first.
    """
    one_hex = pair.address == pair.far_address
    if one_hex and pair.low_half == pair.high_half and pair.low_feet == pair.high_feet:
        return encode(0, 0), encode(0, 0)
    too_far = hex_range(pair.dx // 6, pair.dy >> 1) > rules.sight_range
    cause = events.RANGE if too_far else parted(voxels, pair)
    if cause:
        record(log, cause, 0, 0, 0)
        return 0, 0

    upward = downward = 0
    first = max(rules.attacker_picks - arrays.ONE_SIDE, 0)
    both = is_divided(pair.dx, pair.dy) and rules.attacker_picks < arrays.ONE_SIDE
    for side in range(first, first + 1 + both):
        record(log, events.SIDE, 0, side, 0)
        version, up, down = _follow(voxels, rules, pair, scratch, side, search, log), 0, 0
        if version.hindrance < BLOCKED:
            high_cover = partial_cover(version.high_cover, pair.high_state, pair.low, pair.high)
            low_cover = partial_cover(version.low_cover, pair.low_state, pair.high, pair.low)
            if one_hex:
                high_cover = low_cover = NO_COVER
            record(log, events.COVER, 0, high_cover, low_cover)
            up = encode(version.hindrance, high_cover)
            down = encode(version.hindrance, low_cover)
        record(log, events.RESULT, 0, up, down)
        upward = pick(rules, upward, up) if side > first else up
        downward = pick(rules, downward, down) if side > first else down
    if upward and rules.dead_zones and _in_dead_zone(voxels, pair, scratch, log):
        return 0, 0
    return upward, downward


@inline
def parted(voxels: Voxels, pair: Pair) -> int:
    """The event that keeps the two from seeing each other whatever lies between, or 0."""
    if pair.under_water and not pair.low_state & pair.high_state & arrays.WET:
        return events.WATER
    if pair.address != pair.far_address:
        return events.PLUME if (pair.low_state | pair.high_state) & arrays.BLIND else 0
    # In a shaft or a hole, it is the floors of the hexes around that mark the storeys.
    under, upper = min(pair.low_feet, pair.high_feet), max(pair.low_feet, pair.high_feet)
    for direction in range(7):
        address = pair.address + (step_toward(direction, voxels.pitch) if direction < 6 else 0)
        for floor in arrays.rows_of(voxels, address, arrays.FIRST_FLOOR):
            if under < voxels.floors[floor, arrays.LEVEL] <= upper:
                return events.STOREYS
    return 0


@inline
def _may_be_standard(rules: Settings, pair: Pair, log: Log) -> bool:
    """Whether `standard` may be tried: it knows nothing of slopes, water or interiors."""
    unusual = pair.under_water | pair.building | (pair.address == pair.far_address)
    return rules.test == arrays.ADJACENT and not unusual and log is None


@inline
def _follow(
    voxels: Voxels,
    rules: Settings,
    pair: Pair,
    scratch: Scratch,
    side: int,
    search: WallSearch,
    log: Log,
) -> Version:
    """Follow one version of the line."""
    if _may_be_standard(rules, pair, log):
        version = standard(voxels, rules, pair, side, False)
        if version.hindrance != NEEDS_WALK:
            return version
    return _follow_in_full(voxels, rules, pair, scratch, side, search, log)


@noinline
def _follow_in_full(
    voxels: Voxels,
    rules: Settings,
    pair: Pair,
    scratch: Scratch,
    side: int,
    search: WallSearch,
    log: Log,
) -> Version:
    """Follow a version that the standard rule could not settle at once.

    It is not inlined, or every line would pay for setting it up.
    """
    if pair.address == pair.far_address and pair.low_half == pair.high_half:
        return Version(_hindrance(voxels, rules, pair, scratch, 0, 0, log), NO_COVER, NO_COVER)
    ray = ray_between(pair.dx, pair.dy, pair.low_half, pair.high_half)
    walls = meet_walls(voxels, pair, scratch, side, ray, search, log) if len(voxels.walls) else 0
    if walls == CLOSED:
        return Version(BLOCKED, NO_COVER, NO_COVER)
    if not walls and _may_be_standard(rules, pair, log):
        version = standard(voxels, rules, pair, side, True)
        if version.hindrance != NEEDS_WALK:
            return version

    last = draw_line(pair.dx, pair.dy, side, voxels.pitch, scratch.line)
    found = survey(voxels, rules, pair, scratch, last, ray, walls, log)
    if found.closed:
        points = BLOCKED
    elif rules.test == arrays.ADJACENT or last == 0:
        bands = find_bands(voxels, rules, pair, scratch, last, found.met)
        points = walk(voxels, rules, pair, scratch, last, found.met, bands)
        if log is not None:
            retrace(pair, scratch, last, bands, log)
    else:
        points = slope(voxels, rules, pair, scratch, last, found.met, log)
    if points >= BLOCKED:
        return Version(BLOCKED, NO_COVER, NO_COVER)

    low_cover, high_cover = found.low_cover, found.high_cover
    if last > 1:
        low_cover = _offered(voxels, pair, scratch, 1, pair.low) or low_cover
        high_cover = _offered(voxels, pair, scratch, last - 1, pair.high) or high_cover
    return Version(
        _hindrance(voxels, rules, pair, scratch, last, points, log), low_cover, high_cover
    )


@inline
def _offered(voxels: Voxels, pair: Pair, scratch: Scratch, n: int, eye: int) -> int:
    """The cover that hex `n` offers the unit next to it, in either half passed."""
    address = address_at(pair, scratch, n)
    ground = ground_top(voxels, pair, address)
    first = hex_cover(voxels, address, scratch.passed[n, FIRST_HALF], ground, eye)
    return first or hex_cover(voxels, address, scratch.passed[n, SECOND_HALF], ground, eye)


@inline
def _hindrance(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, points: int, log: Log
) -> int:
    """The hindrance from `points`, industry, fields and interiors, or BLOCKED."""
    industry = fields = 0
    inside = abs(pair.high_feet - pair.low_feet) if pair.building else 0
    for n in range(1, last):
        address = address_at(pair, scratch, n)
        if pair.building and voxels.links[address, arrays.BUILDING] == pair.building:
            inside += 1
        works, crop = voxels.hexes[address, arrays.INDUSTRY], voxels.hexes[address, arrays.FIELDS]
        if max(works, crop) > pair.low and not pair.under_water:
            voxel = lowest_voxel(rules, pair, scratch, last, n)
            if works > voxel:
                industry += 1
                record(log, events.INDUSTRY, address, 0, 0)
            if crop > voxel:
                fields += 1
                record(log, events.FIELD, address, 0, 0)
    if inside:
        record(log, events.INSIDE, 0, inside, 0)
    hindrance = hindrance_of(rules, points, industry, fields)
    if hindrance < 0 or inside >= BLOCKING_INSIDE:
        record(log, events.TOO_MANY, 0, 0, 0)
        return BLOCKED
    return hindrance + inside


@inline
def _in_dead_zone(voxels: Voxels, pair: Pair, scratch: Scratch, log: Log) -> bool:
    """Whether the lower unit is in the dead zone of the highest ground on either version.

    Of equally high hexes, the nearest to the lower unit counts.
    """
    top, nearest, lead, where = arrays.NOTHING, 0, 0, 0
    for side in range(1 + is_divided(pair.dx, pair.dy)):
        last = draw_line(pair.dx, pair.dy, side, voxels.pitch, scratch.line)
        for n in range(1, last):
            address = address_at(pair, scratch, n)
            height = min(ground_top(voxels, pair, address), voxels.hexes[address, arrays.GROUND])
            if height > top or (height == top and n < nearest):
                near, far = ranges(scratch.line, last, n)
                top, nearest, lead, where = height, n, far - near, address
    shaded = in_dead_zone(
        top, ground_top(voxels, pair, pair.far_address), pair.low, pair.high, lead
    )
    if shaded:
        record(log, events.DEAD_ZONE, where, top, 0)
    return shaded
