"""In which slots of the walk a batch's walls act: `walls.slots_met` for 32 meetings at once.

That needs the hexes of the line that are nearest to each meeting, which are found here in bytes.
The lines along which hexsides lie run in three directions, and cut the map into triangles. Which
hexes are nearest to a point depends only on the triangle, edge or corner that it is on.

So a point is rounded to three small integers, one for each direction: twice the number of the line
that it is on, or else the odd number between two lines. Nearby hexes are in the same order by the
sum of the three differences as by their true distances, ties included. So the search is exact.
"""

from arenalos._hex.model.meeting import ALONG, CROSSED, SIGHT_X, SIGHT_Y, TINY
from arenalos._hex.sight.kernel.arrays import ENDLESS, Bytes
from arenalos._hex.sight.kernel.storeys.batch import (
    CHANGES,
    LAST,
    NORTH,
    TWO_RISES,
    WALL_INSIDE,
    BatchSpan,
    LineBatch,
    Source,
    flag,
    line_row,
    slot_start,
)
from arenalos._hex.sight.kernel.storeys.panels import DIVIDING, HOW, ROW_SHIFT, PanelArrays
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.floats import Reals, load_reals, words_of
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    greatest,
    lane_bits,
    least,
    load,
    maximum,
    minimum,
    narrow,
    splat,
    store,
    to_16_bits,
    where,
)
from arenalos._jit.unsigned import add_unsigned, smaller_unsigned

# Added to a coordinate, this leaves its whole part in the upper 32 bits and its fraction in the
# lower. The last term is a tolerance: as in the tracer, squared distances within TINY are equal.
_FIXED_POINT, _TOLERANCE_BITS = 1.5 * 2**20 + 2**-29, 4
# Bytes wrap round every 73 hexes, so a long line is searched a segment at a time. The point's
# distance from the source, as measured here, tells which segments can hold it.
_SEGMENT, _OFF_THE_SEGMENT = 32, 136
_Three = tuple[Lanes, Lanes, Lanes]


@inline
def _rounded(start: float, speed: Reals, t: Reals) -> Lanes:
    """One of the three rounded coordinates of the points `start + speed * t`."""
    fraction, whole = words_of(speed * t + (start + _FIXED_POINT))
    return to_16_bits(whole + whole + (fraction >> _TOLERANCE_BITS == 0)) + 1


@inline
def _magnitude(lanes: Lanes) -> Lanes:
    return maximum(lanes, -lanes)


@inline
def _search(batch: LineBatch, axes: _Three, start: int, end: int, nearest: Lanes) -> _Three:
    """Look among some hexes for any that are as near to the points at `axes` as the `nearest` yet.

    Returns the new least gap, and the first hex and the last with that, counted from `start`. The
    first is -1 unless one is nearer than before, and the last unless one is as near.
    """
    n, first, final = splat(0), splat(-1), splat(-1)
    for at in range(start, end):
        gap = _magnitude(axes[0] - load(batch.axes, 3 * at * WIDTH))
        for axis in range(1, 3):
            along = _magnitude(axes[axis] - load(batch.axes, (3 * at + axis) * WIDTH))
            gap = add_unsigned(gap, along)
        before, nearest = nearest, smaller_unsigned(nearest, gap)
        first = maximum(first, n | (nearest == before))
        final = where(nearest == gap, n, final)
        n += 1
    return nearest, first, final


@inline
def _nearest_hexes(
    batch: LineBatch, source: Source, shape: BatchSpan, t: Reals, used: Lanes
) -> _Three:
    """The first and last of each line's hexes that are nearest to its point at `t`.

    The third result is that point's rounded y.
    """
    x, y = SIGHT_X[source.half] / 4, SIGHT_Y[source.half] / 4
    dx, dy = load_reals(batch.rays, 0) * 0.25, load_reals(batch.rays, WIDTH) * 0.25
    wide = _rounded(y + y, dy + dy, t), _rounded(x + y, dx + dy, t), _rounded(x - y, dx - dy, t)
    axes = narrow(wide[0]), narrow(wide[1]), narrow(wide[2])
    last = line_row(batch.lines, LAST)
    if shape.longest < _SEGMENT:
        _, one, other = _search(batch, axes, 0, shape.longest + 1, splat(127))
        return to_16_bits(one), minimum(to_16_bits(other), last), axes[0]
    distance = maximum(maximum(_magnitude(wide[0]), _magnitude(wide[1])), _magnitude(wide[2]))
    best, first, final = splat(127), distance & 0, distance & 0
    # A step goes at most 4 of that distance, so the first and last hexes need no search.
    length = load(batch.left, 0)
    lowest = max((least(where(used, distance, 4 * shape.longest)) >> 2) - 2, 0)
    highest = greatest(used & last - (maximum(length + length - distance, 0) >> 2)) + 2
    end = min(highest, shape.longest) + 1
    for start in range(lowest, end, _SEGMENT):
        nearest, new_first, new_final = _search(
            batch, axes, start, min(start + _SEGMENT, end), best
        )
        advanced = length - load(batch.left, start * WIDTH)
        off = narrow(_magnitude(distance - advanced - advanced) > _OFF_THE_SEGMENT)
        best = where(off, best, nearest)
        first = where(off | new_first, first, to_16_bits(new_first) + start)
        final = where(off | new_final, final, to_16_bits(new_final) + start)
    return first, minimum(final, last), axes[0]


@inline
def _slots_of(how: Lanes, first: Lanes, final: Lanes) -> tuple[Lanes, Lanes]:
    """`walls.slots_of` for 32 meetings."""
    between = ~(how == ALONG) & (final > first)
    inside = (how == CROSSED) & ~between
    return (first - between << 1) - inside, (final + between + 1 << 1) + inside


@inline
def _cross_inside(batch: LineBatch, meeting: int, slots: Lanes, y: Lanes, dividing: int) -> int:
    """Flag the hexes inside which lines cross a wall at this meeting: those whose `slots` are odd.

    Returns a bit for each *tangled* lane, whose line now has three places to rise in one hex.
    """
    flags, tangled, inside = batch.flags, 0, -(slots & 1)
    hexes = where(inside, slots >> 1, ENDLESS)
    for n in range(least(hexes), greatest(hexes & inside) + 1):
        lanes = lane_bits(hexes == n)
        # The line changes half where it crosses the wall between the halves, and nowhere else.
        north, midway = flags[flag(n, NORTH)], lane_bits(y == load(batch.axes, 3 * n * WIDTH))
        tangled |= lanes & flags[flag(n, CHANGES)] & ~(north & midway | ~north & dividing)
        again = lanes & flags[flag(n, WALL_INSIDE)]
        flags[flag(n, WALL_INSIDE)] |= lanes
        flags[flag(n, TWO_RISES)] |= lanes
        while again:  # at the joint of two panels, it crosses both in one place
            lane = trailing_zeros(again)
            again &= again - 1
            at = meeting * WIDTH + lane
            apart = abs(batch.starts[at] - batch.starts[at - WIDTH])
            same = apart <= TINY / 100 and batch.met[at - WIDTH] & HOW == CROSSED
            tangled |= (not same) << lane
    return tangled


@inline
def _wall_in(
    fills: Bytes, batch: LineBatch, chunk: int, meeting: int, lanes: int, longer: int
) -> None:
    """Add a meeting's bands to the slots in `acting`. In the `longer` lanes it spans several."""
    slots, met = batch.slots[slot_start(batch.hexes, 0, chunk) :], batch.met[meeting * WIDTH :]
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        slots[batch.acting[0, lane] * WIDTH + lane] |= fills[met[lane] >> ROW_SHIFT]
    while longer:
        lane = trailing_zeros(longer)
        longer &= longer - 1
        slot, fill = batch.acting[1, lane] + 0, fills[met[lane] >> ROW_SHIFT]
        while slot > batch.acting[0, lane]:  # the first and last are both even
            slots[slot * WIDTH + lane] |= fill
            slots[(slot - 1) * WIDTH + lane] |= fill
            slot -= 2


@noinline
def fill_slots(
    walls: PanelArrays, batch: LineBatch, source: Source, shape: BatchSpan, meetings: int
) -> int:
    """Fill `slots` with the bands that walls fill in each.

    Returns a bit for each *tangled* lane, whose line has more than two places to rise in some hex.
    """
    for chunk in range(shape.first_chunk, shape.end_chunk):
        for slot in range(2 * shape.longest + 3):
            store(batch.slots, slot_start(batch.hexes, 0, chunk) + slot * WIDTH, 0)
    acting, tangled = batch.acting, 0
    for meeting in range(meetings):
        used = load(batch.counts, 0) > meeting
        how = to_16_bits(load(batch.met, meeting * WIDTH)) & used
        dividing, how = lane_bits((how & DIVIDING) > 0), how & HOW
        first = final = how
        y, along = narrow(how), how == ALONG
        for end in range(1 if lane_bits(along) else 0, -1, -1):
            t = load_reals(batch.ends if end else batch.starts, meeting * WIDTH)
            first, found, y = _nearest_hexes(batch, source, shape, t, used)
            final = found if end else where(along, final, found)
        first, final = _slots_of(how, first, final)
        store(acting, 0, first)
        store(acting, WIDTH, final)
        longer = lane_bits(used & (final > first))
        for chunk in range(shape.first_chunk, shape.end_chunk):
            _wall_in(walls.fills[chunk], batch, chunk, meeting, lane_bits(used), longer)
        tangled |= _cross_inside(batch, meeting, first & used, y, dividing)
    return tangled
