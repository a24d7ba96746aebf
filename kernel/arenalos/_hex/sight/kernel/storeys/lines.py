"""Drawing a batch's lines, and fetching what their hexes hold."""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Settings
from arenalos._hex.sight.kernel.line import step_toward
from arenalos._hex.sight.kernel.storeys.bands import OPEN, BandPlanes
from arenalos._hex.sight.kernel.storeys.batch import (
    ACROSS,
    CHANGES,
    DOWN,
    LAST,
    POINTS,
    RISE_BACK,
    RISE_OUT,
    SECOND,
    SIDE,
    TARGET,
    BatchSpan,
    LineBatch,
    Source,
    flag,
    hex_plane,
    hex_start,
    line_row,
)
from arenalos._hex.sight.kernel.storeys.halves import mark_split, pass_halves
from arenalos._jit.forward import inline, noinline
from arenalos._jit.gather import gather, gather_pairs
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    bytes_of,
    lane_bits,
    lane_mask,
    like,
    load,
    maximum,
    narrow,
    splat,
    store,
    to_16_bits,
    to_32_bits,
    where,
)

_LOWEST = -(1 << 15)
_Pair = tuple[Lanes, Lanes]
_Planes = tuple[Lanes, Lanes, Lanes, Lanes]


class _Word(NamedTuple):
    """One of the words that each hex has in `BandPlanes.words`."""

    chunk: int
    in_chunk: int  # its number in that
    planes: int  # how many the chunk has from this word on, or 0 if a batch does not need it
    is_first: bool  # of those that the batch needs


@inline
def _direction_bits(batch: LineBatch, step: Lanes, pitch: int) -> None:
    """Fill `beside` with the direction, as a bit, from each unit to the next hex on its line.

    The source's follows from the line's first `step`. Seen from the target, the line begins as its
    other side does from the source, turned half round.
    """
    near = like(narrow(step), 0)
    for direction in range(6):
        near |= narrow(step == step_toward(direction, pitch)) & 1 << direction
    near &= narrow(line_row(batch.lines, LAST) > 1)
    store(batch.beside, WIDTH, near)
    side = narrow(line_row(batch.lines, SIDE))
    other = where(side == 2, load(batch.beside, WIDTH - 1), load(batch.beside, WIDTH + 1))
    far = where(side == 0, near, other)
    store(batch.beside, 0, near)
    for half in range(2):
        store(batch.beside, (2 * TARGET + half) * WIDTH, (far << 3 | far >> 3) & 63)


@noinline
def draw_lines(batch: LineBatch, address: int, pitch: int, walks: bool) -> int:
    """Find the hexes of every lane's line. Returns the index of the longest line's last hex.

    This is `line.draw_line` for 32 lines. Each is stepped as its mirror image that heads
    south-east. Its cross products are a quarter of the lattice's, and are moved down by 2 ** 15, so
    that one signed comparison tells whether one is from 0 to the line's width.
    """
    across, down, side = (
        line_row(batch.lines, ACROSS),
        line_row(batch.lines, DOWN),
        line_row(batch.lines, SIDE),
    )
    east, south = where(across > -1, 1, like(across, -1)), where(down > -1, 1, like(down, -1))
    x, y, one = across * east, down * south, like(across, 1)
    corner, steep, flat = maximum(y + y, x * 3 + y), y > x * 3, x > y
    cross, width = corner + (side == 2) + _LOWEST, corner + corner + (side > 0) + _LOWEST
    # The step that advances least is south-west, south or north-east. The next is south-east,
    # north-east or south, and the two together make the third. `left` counts those two.
    short_x, short_y = where(steep, -1, one & ~flat), where(steep, 1, where(flat, 2, -one))
    middle_x, middle_y = one & (steep | flat), where(steep, 1, where(flat, -1, one + one))
    short_cross, middle_cross = (x * short_y - y * short_x) * 3, (x * middle_y - y * middle_x) * 3
    left = where(steep, y, (x * 3 + y) >> 1)
    short_x, short_y, middle_x, middle_y = (
        short_x * east,
        short_y * south,
        middle_x * east,
        middle_y * south,
    )
    short_step, middle_step = _step(short_x, short_y, pitch), _step(middle_x, middle_y, pitch)

    short_axes = narrow(short_y + short_y), narrow(short_x * 3 + short_y)
    middle_axes = narrow(middle_y + middle_y), narrow(middle_x * 3 + middle_y)

    here, last, n = like(to_32_bits(across), address), like(across, 0), 0
    axes = splat(0), splat(0)
    store(batch.entries, 0, here)
    store(batch.has, 0, -1)
    store(batch.left, 0, left)
    while lane_bits(left > 0):
        # Each step waits for the last one's product, so that goes on even in a finished lane.
        by_short, by_middle = cross + short_cross, cross + middle_cross
        middle, is_ahead, going = by_short > width, by_middle > width, left > 0
        cross = where(middle, where(is_ahead, by_middle + short_cross, by_middle), by_short)
        short, middle = going & (is_ahead | ~middle), going & middle
        here += to_32_bits((short_step & short) + (middle_step & middle))
        left, last, n = left + short + middle, last - going, n + 1
        store(batch.entries, n * WIDTH, here)
        store(batch.has, n * WIDTH, narrow(going))
        if walks:
            axes = _moved(axes, short_axes, middle_axes, narrow(short), narrow(middle))
            for axis, lanes in enumerate((axes[0], axes[1], axes[1] - axes[0])):
                store(batch.axes, (3 * n + axis) * WIDTH, lanes)
            store(batch.left, n * WIDTH, left)
        else:
            place = load(batch.steps, (2 * n - 2) * WIDTH), load(batch.steps, (2 * n - 1) * WIDTH)
            place = _moved(place, (short_x, short_y), (middle_x, middle_y), short, middle)
            store(batch.steps, (2 * n + ACROSS) * WIDTH, place[0])
            store(batch.steps, (2 * n + DOWN) * WIDTH, place[1])
    store(batch.has, (n + 1) * WIDTH, 0)
    store(batch.has, (n + 2) * WIDTH, 0)
    store(batch.lines, LAST * WIDTH, last)
    _direction_bits(batch, to_16_bits(load(batch.entries, WIDTH) - address), pitch)
    return n


@inline
def _step(across: Lanes, down: Lanes, pitch: int) -> Lanes:
    """What a step adds to an address. A shift fills with zeros, so 4096 keeps the sum positive."""
    return ((across * pitch + down + 4096) >> 1) - 2048


@inline
def _moved(start: _Pair, short: _Pair, middle: _Pair, by_short: Lanes, by_middle: Lanes) -> _Pair:
    """Two coordinates, after the steps that two masks choose."""
    return (
        start[0] + (short[0] & by_short) + (middle[0] & by_middle),
        start[1] + (short[1] & by_short) + (middle[1] & by_middle),
    )


@inline
def _picked(lanes: int, yes: _Planes, no: _Planes) -> _Planes:
    """The planes `yes` for the `lanes` whose bits are set, and the planes `no` for the others."""
    mask = lane_mask(lanes)
    return (
        where(mask, yes[0], no[0]),
        where(mask, yes[1], no[1]),
        where(mask, yes[2], no[2]),
        where(mask, yes[3], no[3]),
    )


@inline
def _halves_passed(halves: Ints, batch: LineBatch, n: int) -> tuple[_Planes, _Planes]:
    """One word's planes for the half of hex `n` that each line passes first, and second."""
    both, firsts = gather_pairs(halves, batch.entries, n * WIDTH), batch.flags[flag(n, SECOND)]
    one, other = bytes_of(both[0]), bytes_of(both[1])
    return _picked(firsts, other, one), _picked(firsts ^ batch.flags[flag(n, CHANGES)], other, one)


@inline
def _mask(hexes: Bytes, place: int, kept: Lanes) -> None:
    """Clear the bands of one plane that are not `kept`."""
    store(hexes, place, load(hexes, place) & kept)


@inline
def _keep_planes(
    batch: LineBatch, word: _Word, n: int, first: _Planes, second: _Planes, free: Lanes
) -> Lanes:
    """Keep one word of hex `n`, given for the half that is passed `first`, and `second`.

    The `free` lines may rise even in a unit's own hex. Returns the bands that have one or two
    points.
    """
    start, has = hex_start(batch.hexes, word.chunk, n), load(batch.has, n * WIDTH)
    between, beyond = load(batch.has, (n + 1) * WIDTH), load(batch.has, (n + 2) * WIDTH)
    points = (  # 5. Of two halves passed, the larger points count.
        (first[0] | second[0]) & between,
        (first[1] | second[1]) & between,
        (first[2] | second[2]) & between,
        (first[3] | second[3]) & between,
    )
    for plane, bands in enumerate(points):
        if plane < word.planes if word.in_chunk else plane != OPEN:
            store(batch.hexes, start + (POINTS + 4 * word.in_chunk + plane) * WIDTH, bands)
    if not word.in_chunk:
        store(batch.hexes, start + RISE_OUT * WIDTH, has & first[OPEN])
        store(batch.hexes, start + (RISE_OUT + 1) * WIDTH, has & second[OPEN])
        # 2. It does not rise in the lower unit's own hex, 3. unless the two are neighbours. In the
        # next hex, a floor in the half by which it leaves also stops a rise in the other.
        back, leaving = has & (free | between), first[OPEN] | free | beyond
        store(batch.hexes, start + RISE_BACK * WIDTH, back & second[OPEN] & leaving)
        store(batch.hexes, start + (RISE_BACK + 1) * WIDTH, back & first[OPEN])
    return where(points[3] & ~points[2], 0, points[1] & ~points[3])  # none in a split hex's mark


@inline
def _word(bands: BandPlanes, number: int, first: int, end: int) -> _Word:
    """The word with a `number`, for a batch that needs those from `first` up to `end`."""
    chunk = number // bands.chunk_words if bands.chunk_words > 1 else number
    in_chunk = number - chunk * bands.chunk_words
    planes = bands.closed + 1 + 2 * bands.counted - 4 * in_chunk if first <= number < end else 0
    return _Word(chunk, in_chunk, planes, number == first)


@inline
def _keep_whole(
    bands: BandPlanes,
    batch: LineBatch,
    shape: BatchSpan,
    word: _Word,
    n: int,
    lanes: Lanes,
    free: Lanes,
    splits: int,
) -> tuple[Lanes, int]:
    """`_keep_planes`, as if hex `n` were whole on every line, and the new count of `splits`."""
    if bands.any_halves and word.is_first:
        splits = mark_split(batch, n, lanes, shape.live, splits)
    planes = bytes_of(lanes)
    return _keep_planes(batch, word, n, planes, planes, free), splits


@inline
def _leave_source(batch: LineBatch, chunk: int, free: Lanes) -> None:
    """Apply steps 2, 3 and 5 at the source's end, as `_keep_planes` does at the other."""
    own, beside = hex_start(batch.hexes, chunk, 0), hex_start(batch.hexes, chunk, 1)
    _mask(batch.hexes, own + RISE_OUT * WIDTH, free)
    _mask(batch.hexes, own + (RISE_OUT + 1) * WIDTH, free)
    _mask(
        batch.hexes,
        beside + RISE_OUT * WIDTH,
        free | hex_plane(batch.hexes, beside, RISE_OUT + 1),
    )
    for place in range(own + POINTS * WIDTH, beside, WIDTH):
        store(batch.hexes, place, 0)


@noinline
def fetch_hexes(
    bands: BandPlanes, rules: Settings, batch: LineBatch, source: Source, shape: BatchSpan
) -> int:
    """Gather the planes of every line's hexes: fill `hexes` and `hindering`, and start `flags`.

    Returns a bit for each line that runs between the two halves of a hex, and so is in both,
    if it also passes halves with different floors.
    """
    hexes, splits, in_both, differ = shape.longest + 1, 0, 0, 0
    free = narrow(line_row(batch.lines, LAST) == 1) | -(rules.test != arrays.ADJACENT)
    for place in range(0, flag(hexes, 0), WIDTH):
        store(batch.flags, place, 0)
    first, end = shape.first_chunk * bands.chunk_words, shape.end_chunk * bands.chunk_words
    for group in range(first >> 1, end + 1 >> 1):
        words, hindering = bands.words[group], (splat(0), splat(0))
        both = _word(bands, 2 * group, first, end), _word(bands, 2 * group + 1, first, end)
        is_paired, only = words.shape[1] == 2, _Word(0, 0, 4, True)
        for n in range(0 if is_paired else hexes):
            whole = gather(words, batch.entries, n * WIDTH)
            found, splits = _keep_whole(bands, batch, shape, only, n, whole, free, splits)
            hindering = hindering[0] | found, hindering[1]
        for n in range(hexes if is_paired else 0):
            pair, found, other = gather_pairs(words, batch.entries, n * WIDTH), splat(0), splat(0)
            if both[0].planes:
                found, splits = _keep_whole(bands, batch, shape, both[0], n, pair[0], free, splits)
            if both[1].planes:
                other, splits = _keep_whole(bands, batch, shape, both[1], n, pair[1], free, splits)
            hindering = hindering[0] | found, hindering[1] | other
        for number in range(max(2 * group, first), min(2 * group + 2, end)):
            word, found = _word(bands, number, first, end), hindering[number & 1]
            if word.is_first and splits:
                in_both = pass_halves(batch, source, splits)
            for split in range(splits):
                n = batch.splits[split]
                one, other = _halves_passed(bands.halves[number], batch, n)
                found |= _keep_planes(batch, word, n, one, other, free)
                if not word.in_chunk:
                    differ |= lane_bits(~(one[OPEN] == other[OPEN]))
            if not word.in_chunk:
                store(batch.hindering, word.chunk * WIDTH, found)
    for chunk in range(shape.first_chunk, shape.end_chunk):
        _leave_source(batch, chunk, free)
    return in_both & differ
