"""The diagram and the geometric ray for 32 lines. Here every level is a band."""

from arenalos._hex.model.meeting import ALONG
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Levels, Settings
from arenalos._hex.sight.kernel.lane_rules import range_lanes, wall_voxel_lanes
from arenalos._hex.sight.kernel.storeys.bands import BandPlanes
from arenalos._hex.sight.kernel.storeys.batch import (
    ACROSS,
    DOWN,
    EYE,
    FEET_BAND,
    LAST,
    OWN_GROUND,
    POINTS,
    RISE_OUT,
    SOURCE,
    TARGET,
    BatchSpan,
    LineBatch,
    LinesMet,
    hex_plane,
    hex_start,
    line_row,
    unit_row,
)
from arenalos._hex.sight.kernel.storeys.panels import HOW, ROW_SHIFT, PanelArrays
from arenalos._jit.floats import load_reals
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    add_saturating,
    greatest,
    lane_bits,
    least,
    load,
    maximum,
    minimum,
    multiply_high,
    narrow,
    ones_below,
    splat,
    store,
    to_16_bits,
    to_32_bits,
    truncated_quotient,
    where,
)


@noinline
def prepare(
    walls: PanelArrays, rules: Settings, batch: LineBatch, shape: BatchSpan, meetings: int
) -> None:
    """Fill a batch's `fills`, and the `fractions` of the way at which each hex lies.

    Under `geometric` a fraction is where the hex begins, as in `line.entry`. Under `diagram` it is
    the hex's range from the source, over the sum of its ranges from both ends.
    """
    for meeting in range(meetings):
        met = where(load(batch.counts, 0) > meeting, load(batch.met, meeting * WIDTH), 0)
        store(batch.met, meeting * WIDTH, met)
        for chunk in range(shape.first_chunk, shape.end_chunk):
            fills, found = walls.fills[chunk], batch.fills[meeting, chunk]
            for lane in range(WIDTH):
                found[lane] = fills[batch.met[meeting * WIDTH + lane] >> ROW_SHIFT]
    across, down = line_row(batch.lines, ACROSS), line_row(batch.lines, DOWN)
    before_x = before_y = across & 0
    for n in range(1, shape.longest + 1):
        x, y = load(batch.steps, 2 * n * WIDTH), load(batch.steps, (2 * n + 1) * WIDTH)
        if rules.test == arrays.GEOMETRIC:
            step_x, step_y = (x - before_x) * 3, y - before_y
            part = step_x * (x + before_x) + step_y * (y + before_y)
            whole = (step_x * across + step_y * down) * 2
        else:
            part = range_lanes(x, y)
            whole = part + range_lanes(across - x, down - y)
        fraction = truncated_quotient(to_32_bits(part) << 16, to_32_bits(maximum(whole, 1)))
        store(batch.fractions, n * WIDTH, to_16_bits(fraction))
        before_x, before_y = x, y


@inline
def _shares(fractions: Levels, n: int, falling: Lanes, amount: Lanes) -> tuple[Lanes, Lanes]:
    """The whole parts of `amount` that lie before hex `n`, going from the lower eye, and after it.

    The fractions were rounded down, so up to 2 in 65536 is added back. That makes a whole product
    come out whole, and is too little to carry any other product past a whole number.
    """
    fraction = load(fractions, n * WIDTH)
    from_source, to_target = fraction + 2, -fraction + 1
    before = multiply_high(amount, where(falling, to_target, from_source))
    return narrow(before), narrow(multiply_high(amount, where(falling, from_source, to_target)))


@inline
def _under(level: Lanes, chunk: int) -> Lanes:
    """The bits of a chunk that are under each lane's `level`."""
    return ones_below(minimum(maximum(level - 8 * chunk, 0), 8))


@inline
def _any(bits: Lanes) -> Lanes:
    """The mask of the lanes that have any bit set."""
    return ~(bits == 0)


@inline
def _follow(
    bands: BandPlanes,
    rules: Settings,
    test: int,
    batch: LineBatch,
    shape: BatchSpan,
    layers: tuple[int, int],
    live: Lanes,
) -> LinesMet:
    """What the hexes do to the `live` lines between two layers, under one sloping `test`."""
    wide = (
        unit_row(batch.units, SOURCE, layers[0], EYE),
        unit_row(batch.units, TARGET, layers[1], EYE),
    )
    near, far, falling, last = (
        narrow(wide[0]),
        narrow(wide[1]),
        wide[0] > wide[1],
        line_row(batch.lines, LAST),
    )
    low, high, climb = (
        minimum(near, far),
        maximum(near, far),
        maximum(wide[0] - wide[1], wide[1] - wide[0]),
    )
    first_chunk, final_chunk = least(where(live, low, 127)) >> 3, greatest(live & high) >> 3
    upper_feet = own_ground = splat(0)
    if rules.solid_floors:
        feet = unit_row(batch.units, SOURCE, layers[0], FEET_BAND)
        upper_feet = narrow(maximum(feet, unit_row(batch.units, TARGET, layers[1], FEET_BAND)))
    if test == arrays.GEOMETRIC:
        own = unit_row(batch.units, SOURCE, layers[0], OWN_GROUND)
        own_ground = narrow(
            where(falling, own, unit_row(batch.units, TARGET, layers[1], OWN_GROUND))
        )
    level = not lane_bits(live & (high > low))
    total = industry = fields = unsure = splat(0)
    down, up = near, near + 1  # the ray's height, rounded: it starts half a level up
    for n in range(shape.longest + 1):
        lowest = highest = reach_from = low
        reach_to = low - 1
        if test == arrays.GEOMETRIC and not level:
            before, after = _shares(batch.fractions, n + 1, falling, climb + climb)
            ends, was_down, was_up = narrow(last > n), down, up
            down = where(ends, low + ((before + 1) >> 1), far)
            up = where(ends, high - ((after + 1) >> 1), far) + 1
            lowest, reach_to = minimum(was_down, down), maximum(was_down, down)
            highest, reach_from = maximum(lowest, maximum(was_up, up) - 1), minimum(was_up, up)
            live &= ~(narrow((last & ~falling) == n) & (own_ground > lowest))
        elif not level:
            lowest = highest = high - _shares(batch.fractions, n, falling, climb)[1]
        points, chunk = splat(0), first_chunk
        while chunk <= final_chunk:
            start, below = hex_start(batch.hexes, chunk, n), _under(lowest, chunk)
            passed, here, plane = _under(highest + 1, chunk) & ~below, splat(0), 1
            while plane < bands.closed:
                here, plane = (
                    here + _any(hex_plane(batch.hexes, start, POINTS + plane) & passed),
                    plane + 1,
                )
            blocked = hex_plane(batch.hexes, start, POINTS + bands.closed) & passed
            opens = (
                hex_plane(batch.hexes, start, RISE_OUT),
                hex_plane(batch.hexes, start, RISE_OUT + 1),
            )
            if rules.solid_floors and n:
                floors = ~(opens[0] & opens[1]) & narrow(last > n)
                blocked |= floors & _under(upper_feet, chunk) & ~below
            if test == arrays.GEOMETRIC and not level:
                reached = _under(reach_to, chunk) & ~_under(reach_from - 1, chunk)
                blocked |= reached & ~(opens[0] | opens[1])
                unsure |= reached & (opens[0] ^ opens[1])  # it matters in which half it gets there
            if bands.counted:
                bit, counted = _under(lowest + 1, chunk) & ~below, POINTS + bands.closed
                industry = add_saturating(
                    industry, _any(hex_plane(batch.hexes, start, counted + 1) & bit)
                )
                fields = add_saturating(
                    fields, _any(hex_plane(batch.hexes, start, counted + 2) & bit)
                )
            live, points, chunk = live & (blocked == 0), minimum(points, here), chunk + 1
        total = add_saturating(total, points)
        if not lane_bits(live):
            break
    return LinesMet(live, live & _any(unsure), total, industry, fields)


@inline
def _walled(
    rules: Settings, batch: LineBatch, shape: BatchSpan, layers: tuple[int, int], meetings: int
) -> Lanes:
    """The mask of the lines that meet a wall in a voxel that it fills."""
    near, far = (
        batch.units[SOURCE, layers[0], EYE, 0],
        unit_row(batch.units, TARGET, layers[1], EYE),
    )
    walled = splat(0)
    for meeting in range(meetings):
        along = (load(batch.met, meeting * WIDTH) & HOW) == ALONG
        t = load_reals(batch.starts, meeting * WIDTH)
        one = other = wall_voxel_lanes(rules, near, far, t)
        if lane_bits(along):
            t = load_reals(batch.ends, meeting * WIDTH)
            other = where(along, wall_voxel_lanes(rules, near, far, t), one)
        for chunk in range(shape.first_chunk, shape.end_chunk):
            passed = _under(maximum(one, other) + 1, chunk) & ~_under(minimum(one, other), chunk)
            walled |= passed & load(batch.fills[meeting], chunk * WIDTH)
    return _any(walled)


@noinline
def slope(
    bands: BandPlanes,
    rules: Settings,
    batch: LineBatch,
    shape: BatchSpan,
    layers: tuple[int, int],
    meetings: int,
    pairs: Lanes,
) -> LinesMet:
    """What the lines of some `pairs` meet, between a layer of the source and one of the targets."""
    live, nothing = pairs & ~_walled(rules, batch, shape, layers, meetings), splat(0)
    if not lane_bits(live):
        return LinesMet(nothing, nothing, nothing, nothing, nothing)
    if rules.test == arrays.DIAGRAM:  # as a constant, so that each test gets a loop of its own
        return _follow(bands, rules, arrays.DIAGRAM, batch, shape, layers, live)
    return _follow(bands, rules, arrays.GEOMETRIC, batch, shape, layers, live)
