"""Which halves of split hexes a batch's lines pass: `walls.halves_passed` for 32 at once.

That follows from the sign of a cross product, which is a + b * sqrt(3) with whole a and b. So x is
counted in parts of 1 / 10864, and sqrt(3) as 18817 of those. No fraction with a smaller denominator
lies between the two, and b is always smaller, so every sign comes out exactly in 32-bit integers.
"""

from arenalos._hex.sight.kernel.storeys.bands import Y_SHIFT
from arenalos._hex.sight.kernel.storeys.batch import (
    ACROSS,
    CHANGES,
    DOWN,
    HALF,
    NORTH,
    SECOND,
    SPLIT,
    TWO_RISES,
    LineBatch,
    Source,
    flag,
    line_row,
    sight_offsets,
)
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    bytes_of,
    lane_bits,
    lane_mask,
    like,
    load,
    maximum,
    store,
    to_32_bits,
    where,
)

_ONE, _ROOT_3 = 10864, 18817
_ALWAYS = 1 << 30


@inline
def _either(choice: int, yes: int, no: int) -> int:
    """The bits of `yes` where `choice` has a bit set, and the bits of `no` elsewhere."""
    return choice & yes | ~choice & no


@inline
def _divider(speed: Lanes, along: Lanes, reach: Lanes) -> tuple[Lanes, int]:
    """When 32 lines change half in a hex with one kind of dividing wall, and which half is first.

    The lines move at `speed` across the wall and at `along` beside it. Returns the cross product
    under which each line changes half, and a bit for each that then starts in the east or south
    half. A line that is square to the wall, or on it, always changes.
    """
    bound = where(along == 0, _ALWAYS, maximum(reach, 1))
    return bound, lane_bits(speed)


@inline
def mark_split(batch: LineBatch, n: int, words: Lanes, live: int, count: int) -> int:
    """Flag the `live` lines on which hex `n` is SPLIT, given its first word in some chunk.

    If there are any, it joins the `count` hexes that are listed in `splits`. Returns the new count.
    """
    planes, has = bytes_of(words), load(batch.has, n * WIDTH)
    split = lane_bits(planes[3] & ~planes[2] & has) & live
    store(batch.spots, count * WIDTH, words)
    batch.flags[flag(n, SPLIT)], batch.splits[count] = split, n
    return count + (split > 0)


@noinline
def pass_halves(batch: LineBatch, source: Source, count: int) -> int:
    """Fill the `flags` of the `count` hexes in `splits`.

    Returns a bit for each line that runs between the two halves of one.
    """
    half = line_row(batch.lines, HALF)
    own, far = sight_offsets(like(half, source.half)), sight_offsets(half)
    dx = (
        to_32_bits(line_row(batch.lines, ACROSS)) * (6 * _ONE)
        + to_32_bits(far[0] - own[0]) * _ROOT_3
    )
    dy = to_32_bits(line_row(batch.lines, DOWN) * 2 + far[1] - own[1])
    # The wall between west and east reaches 2 from the centre, and that between north and south 4.
    # A steep line through the end of the latter touches just that corner, and so both halves.
    wide, high = maximum(dx, -dx), maximum(dy, -dy) * _ONE
    upright = _divider(dx, dy, wide * 2)
    level = _divider(dy, dx, high * 4 - (high > wide))
    start_x = to_32_bits(own[0]) * _ROOT_3 + 6 * _ONE * source.column
    start = dy * start_x - dx * (to_32_bits(own[1]) + 2 * (source.down + 2))
    a_column, a_row = dy * (6 * _ONE), dx * 2
    northward, eastward = lane_bits(dy), lane_bits(dx > 0)
    source_half, target_half = (source.half & 1) - 1, lane_bits((half & 1) == 0)
    in_both, missed = 0, (0, 0, 0, 0)  # by the rows of `beside`
    for at in range(count):
        n = batch.splits[at]
        words, split = load(batch.spots, at * WIDTH), batch.flags[flag(n, SPLIT)] + 0
        x, y = words & (1 << Y_SHIFT) - 1, words >> Y_SHIFT & 2047
        aside = start - a_column * x + a_row * y  # the cross product with the hex's centre
        north = lane_bits(words << 9)
        changes = lane_bits(maximum(aside, -aside) - where(words << 9, level[0], upright[0]))
        crossing = _either(north, level[1], upright[1])
        passing = lane_bits(aside) ^ ~_either(north, eastward, northward)
        # In a unit's own hex, the line is in that unit's half, and may have the wall behind it.
        at_source, at_target = -(n == 0), ~lane_bits(load(batch.has, (n + 1) * WIDTH))
        changes &= ~(at_source & (crossing ^ source_half) | at_target & ~(crossing ^ target_half))
        passing = _either(at_source, source_half, _either(at_target, target_half, passing))
        firsts, changes = _either(changes, crossing, passing), changes & split
        batch.flags[flag(n, SECOND)], batch.flags[flag(n, NORTH)] = firsts, north
        batch.flags[flag(n, CHANGES)] = batch.flags[flag(n, TWO_RISES)] = changes
        in_both |= changes & _either(north, lane_bits(dy == 0), lane_bits(dx == 0))
        # A half that is not passed offers no cover to the unit beside it.
        near = split & ~changes & -(n == 1)
        far = split & ~changes & ~at_target & ~lane_bits(load(batch.has, (n + 2) * WIDTH))
        missed = (
            missed[0] | near & firsts,
            missed[1] | near & ~firsts,
            missed[2] | far & firsts,
            missed[3] | far & ~firsts,
        )
    for row, lanes in enumerate(missed):
        store(batch.beside, row * WIDTH, load(batch.beside, row * WIDTH) & ~lane_mask(lanes))
    return in_both
