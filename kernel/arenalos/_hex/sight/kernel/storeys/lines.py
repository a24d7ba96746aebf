"""Drawing a batch's lines, and fetching what their hexes hold."""

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Settings
from arenalos._hex.sight.kernel.line import step_toward
from arenalos._hex.sight.kernel.storeys import batch as b
from arenalos._hex.sight.kernel.storeys.bands import OPEN, Bands
from arenalos._hex.sight.kernel.storeys.batch import (
    Batch,
    Shape,
    Source,
    flag,
    hex_plane,
    hex_start,
    line_row,
)
from arenalos._hex.sight.kernel.storeys.halves import pass_halves
from arenalos._jit.forward import inline, noinline
from arenalos._jit.gather import gather
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    bytes_of,
    lane_bits,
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
_ALL = (1 << WIDTH) - 1


@inline
def _direction_bits(batch: Batch, step: Lanes, pitch: int) -> None:
    """Fill `beside` from each line's first step. Its last is the first of the line's other side."""
    near = like(narrow(step), 0)
    for direction in range(6):
        near |= narrow(step == step_toward(direction, pitch)) & 1 << direction
    near &= narrow(line_row(batch.lines, b.LAST) > 1)
    store(batch.beside, WIDTH, near)
    side = narrow(line_row(batch.lines, b.SIDE))
    other = where(side == 2, load(batch.beside, WIDTH - 1), load(batch.beside, WIDTH + 1))
    far = where(side == 0, near, other)
    store(batch.beside, 0, near)
    for half in range(2):
        store(batch.beside, (2 * b.TARGET + half) * WIDTH, (far << 3 | far >> 3) & 63)


@noinline
def draw_lines(batch: Batch, address: int, pitch: int, walks: bool) -> int:
    """`line.draw_line` for every lane. Returns the index of the longest line's last hex.

    Each line is stepped as its mirror image that heads south-east. Its cross products are a
    quarter of the lattice's, and are moved down by 2 ** 15, so that one signed comparison tells
    whether one is from 0 to the line's width.
    """
    across, down, side = (
        line_row(batch.lines, b.ACROSS),
        line_row(batch.lines, b.DOWN),
        line_row(batch.lines, b.SIDE),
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
        going, not_short = left > 0, cross + short_cross > width
        short, middle = going & ((cross + middle_cross > width) | ~not_short), going & not_short
        cross += (short_cross & short) + (middle_cross & middle)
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
            store(batch.steps, (2 * n + b.ACROSS) * WIDTH, place[0])
            store(batch.steps, (2 * n + b.DOWN) * WIDTH, place[1])
    store(batch.has, (n + 1) * WIDTH, 0)
    store(batch.has, (n + 2) * WIDTH, 0)
    store(batch.lines, b.LAST * WIDTH, last)
    _direction_bits(batch, to_16_bits(load(batch.entries, WIDTH) - address), pitch)
    return n


@inline
def _step(across: Lanes, down: Lanes, pitch: int) -> Lanes:
    """`line.address_step`. The shift fills with zeros, so the sum is kept above 0 meanwhile."""
    return ((across * pitch + down + 4096) >> 1) - 2048


@inline
def _moved(start: _Pair, short: _Pair, middle: _Pair, by_short: Lanes, by_middle: Lanes) -> _Pair:
    """Two coordinates, after the steps that two masks choose."""
    return (
        start[0] + (short[0] & by_short) + (middle[0] & by_middle),
        start[1] + (short[1] & by_short) + (middle[1] & by_middle),
    )


@inline
def _gather_halves(words: Ints, batch: Batch, n: int) -> None:
    """Put the words of the halves passed in place of those that mark split hexes."""
    first, second, entries = batch.gathered[0, n], batch.gathered[1, n], batch.entries[n]
    lanes, firsts = batch.flags[flag(n, b.SPLIT)] & _ALL, batch.flags[flag(n, b.SECOND)]
    seconds = firsts ^ batch.flags[flag(n, b.CHANGES)]
    store(second, 0, load(first, 0))
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        first[lane] = words[1 + (firsts >> lane & 1), entries[lane]]
        second[lane] = words[1 + (seconds >> lane & 1), entries[lane]]


@inline
def _mask(hexes: Bytes, place: int, kept: Lanes) -> None:
    store(hexes, place, load(hexes, place) & kept)


@inline
def _keep_planes(batch: Batch, chunk: int, word: int, n: int, halves: _Pair, free: Lanes) -> Lanes:
    """Turn a word of each of the two `halves` passed in a hex into planes.

    The `free` lines may rise anywhere. Returns the bands that have one or two points.
    """
    start, has = hex_start(batch.hexes, chunk, n), load(batch.has, n * WIDTH)
    first, second = bytes_of(halves[0]), bytes_of(halves[1])
    between, beyond = load(batch.has, (n + 1) * WIDTH), load(batch.has, (n + 2) * WIDTH)
    points = (  # 5. Of two halves passed, the larger points count.
        (first[0] | second[0]) & between,
        (first[1] | second[1]) & between,
        (first[2] | second[2]) & between,
        (first[3] | second[3]) & between,
    )
    for plane, bands in enumerate(points):
        if word or plane != OPEN:
            store(batch.hexes, start + (b.POINTS + 4 * word + plane) * WIDTH, bands)
    if not word:
        store(batch.hexes, start + b.RISE_OUT * WIDTH, has & first[OPEN])
        store(batch.hexes, start + (b.RISE_OUT + 1) * WIDTH, has & second[OPEN])
        # 2. It does not rise in the lower unit's own hex, 3. unless the two are neighbours. In the
        # next hex, a floor in the half by which it leaves also stops a rise in the other.
        back, leaving = has & (free | between), first[OPEN] | free | beyond
        store(batch.hexes, start + b.RISE_BACK * WIDTH, back & second[OPEN] & leaving)
        store(batch.hexes, start + (b.RISE_BACK + 1) * WIDTH, back & first[OPEN])
    return where(points[3] & ~points[2], 0, points[1] & ~points[3])  # none in a split hex's mark


@inline
def _leave_source(batch: Batch, chunk: int, free: Lanes) -> None:
    """Steps 2, 3 and 5 at the source's end, as `_keep_planes` has them at the other."""
    own, beside = hex_start(batch.hexes, chunk, 0), hex_start(batch.hexes, chunk, 1)
    _mask(batch.hexes, own + b.RISE_OUT * WIDTH, free)
    _mask(batch.hexes, own + (b.RISE_OUT + 1) * WIDTH, free)
    _mask(
        batch.hexes,
        beside + b.RISE_OUT * WIDTH,
        free | hex_plane(batch.hexes, beside, b.RISE_OUT + 1),
    )
    for place in range(own + b.POINTS * WIDTH, beside, WIDTH):
        store(batch.hexes, place, 0)


@noinline
def fetch_hexes(bands: Bands, rules: Settings, batch: Batch, source: Source, shape: Shape) -> None:
    """Fill `hexes` and `hindering`, and start `flags`."""
    hexes, splits = shape.longest + 1, -1
    free = narrow(line_row(batch.lines, b.LAST) == 1) | -(rules.test != a.ADJACENT)
    for place in range(0, flag(hexes, 0), WIDTH):
        store(batch.flags, place, 0)
    for chunk in range(shape.first_chunk, shape.end_chunk):
        for word in range(bands.words.shape[1]):
            words, hindering = bands.words[chunk, word], splat(0)
            for n in range(hexes):
                whole = gather(words, batch.entries, n * WIDTH)
                store(batch.gathered, n * WIDTH, whole)
                hindering |= _keep_planes(batch, chunk, word, n, (whole, whole), free)
            if splits < 0:
                splits = pass_halves(batch, source, shape) if bands.any_halves else 0
            for split in range(splits):
                _gather_halves(words, batch, batch.splits[split])
            for n in batch.splits[:splits]:
                halves = load(batch.gathered[0], n * WIDTH), load(batch.gathered[1], n * WIDTH)
                hindering |= _keep_planes(batch, chunk, word, n, halves, free)
            if not word:
                store(batch.hindering, chunk * WIDTH, hindering)
        _leave_source(batch, chunk, free)
