"""Drawing a batch's lines, and fetching what their hexes hold."""

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import Ints, Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.line import step_toward
from arenalos._hex.kernel.storeys import batch as b
from arenalos._hex.kernel.storeys.bands import Bands
from arenalos._hex.kernel.storeys.batch import Batch, Shape, Source, hex_start, line_row
from arenalos._hex.kernel.walls import TINY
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
    store,
    to_16_bits,
    to_32_bits,
    where,
)

_LOWEST = -(1 << 15)


@inline
def _direction_bits(batch: Batch, step: Lanes, pitch: int) -> None:
    """Fill `beside` from each line's first step. Its last is the first of the line's other side."""
    near = like(narrow(step), 0)
    for direction in range(6):
        near |= narrow(step == step_toward(direction, pitch)) & 1 << direction
    near &= narrow(line_row(batch, b.LAST) > 1)
    store(batch.beside, WIDTH, near)
    side = narrow(line_row(batch, b.SIDE))
    other = where(side == 2, load(batch.beside, WIDTH - 1), load(batch.beside, WIDTH + 1))
    far = where(side == 0, near, other)
    store(batch.beside, 0, near)
    for half in range(2):
        store(batch.beside, (2 * b.TARGET + half) * WIDTH, (far << 3 | far >> 3) & 63)


@noinline
def draw_lines(batch: Batch, address: int, pitch: int, sloping: bool) -> int:
    """`line.draw_line` for every lane. Returns the index of the longest line's last hex.

    Each line is stepped as its mirror image that heads south-east. Its cross products are a
    quarter of the lattice's, and are moved down by 2 ** 15, so that one signed comparison tells
    whether one is from 0 to the line's width.
    """
    across, down, side = line_row(batch, b.ACROSS), line_row(batch, b.DOWN), line_row(batch, b.SIDE)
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

    here, n = like(to_32_bits(across), address), 0
    last = like(across, 0)
    store(batch.entries, 0, here)
    store(batch.steps, 0, last)
    store(batch.steps, WIDTH, last)
    while lane_bits(left > 0):
        going, not_short = left > 0, cross + short_cross > width
        short, middle = going & ((cross + middle_cross > width) | ~not_short), going & not_short
        cross += (short_cross & short) + (middle_cross & middle)
        here += to_32_bits((short_step & short) + (middle_step & middle))
        left, last, n = left + short + middle, last - going, n + 1
        store(batch.entries, n * WIDTH, here)
        if sloping:
            _move(batch, 2 * n + b.ACROSS, (short_x & short) + (middle_x & middle))
            _move(batch, 2 * n + b.DOWN, (short_y & short) + (middle_y & middle))
    store(batch.lines, 2 * b.LAST * WIDTH, last)
    _direction_bits(batch, to_16_bits(load(batch.entries, WIDTH) - address), pitch)
    return n


@inline
def _step(across: Lanes, down: Lanes, pitch: int) -> Lanes:
    """`line.address_step`. The shift fills with zeros, so the sum is kept above 0 meanwhile."""
    return ((across * pitch + down + 4096) >> 1) - 2048


@inline
def _move(batch: Batch, row: int, step: Lanes) -> None:
    store(batch.steps, row * WIDTH, load(batch.steps, (row - 2) * WIDTH) + step)


@noinline
def _halves_exactly(batch: Batch, source: Source, lane: int, x: float, y: float, split: int) -> int:
    ray = b.true_line(batch, source, lane)
    centre = round(ray.x - x), round(ray.y - y)
    start, end = w.part_in_hex(ray, centre[0], centre[1])
    first, second, _ = w.halves_passed(ray, centre[0], centre[1], start, end, split)
    return first | second << 1


@inline
def _halves(bands: Bands, batch: Batch, source: Source, lane: int, address: int, north: int) -> int:
    """`walls.halves_passed` as two bits, dividing only for a line near the divider's ends."""
    (x, y), (dx, dy) = b.from_centre(bands, source, address), b.ray_of(batch, source, lane)
    aside = dy * x - dx * y  # the cross product with the hex's centre
    start, speed, along = (y, dy, -dx) if north else (x, dx, dy)
    clearance = abs(aside) - abs((4 if north else 2) * speed)  # the divider's reach
    ends, astride = start * (start + speed), clearance < 0
    if (
        (abs(clearance) < TINY)
        | (astride & (abs(ends) < TINY))
        | ((not astride) & (abs(along) < TINY))
    ):
        return _halves_exactly(batch, source, lane, x, y, 1 + north)
    first = (astride & (start > 0)) | ((not astride) & (aside * along > 0))
    return first | (first ^ (astride & (ends < 0))) << 1


@noinline
def _pass_halves(bands: Bands, batch: Batch, source: Source, shape: Shape) -> int:
    """List the halves passed in each hex that `gathered` marks as split. Returns how many hexes."""
    count, last = 0, line_row(batch, b.LAST)
    for n in range(shape.longest + 1):
        words = load(batch.gathered, n * WIDTH)
        split = lanes = (
            shape.live & lane_bits(words << 8 & ~(words << 16)) & lane_bits(last > n - 1)
        )
        batch.flags[b.SPLIT, n], firsts, seconds = split, 0, 0
        if not split:
            continue
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            code = bands.halves[batch.entries[n, lane]]
            passed = _halves(bands, batch, source, lane, batch.entries[n, lane], code & 1)
            firsts, seconds = firsts | (passed & 1) << lane, seconds | passed >> 1 << lane
            batch.halves[count, 0], batch.halves[count, 1] = (
                n * WIDTH + lane,
                (code >> 1) + (passed & 1),
            )
            batch.halves[count, 2], count = (code >> 1) + (passed >> 1), count + 1
        batch.flags[b.TWO_RISES, n] = firsts ^ seconds
        # A half that is not passed offers no cover.
        missed = firsts & seconds, split & ~(firsts | seconds)
        beside = -(n == 1), lane_bits(last == n + 1)
        for end in range(2 if n == 1 or beside[1] & split else 0):
            for half in range(2):
                place = (2 * end + half) * WIDTH
                store(
                    batch.beside,
                    place,
                    load(batch.beside, place) & ~lane_mask(missed[half] & beside[end]),
                )
    return count


@inline
def _gather(words: Ints, batch: Batch, count: int) -> None:
    entries, gathered = batch.entries, batch.gathered[0]
    for n in range(count):
        for lane in range(WIDTH):
            gathered[n, lane] = words[entries[n, lane]]


@inline
def _gather_halves(words: Ints, batch: Batch, hexes: int, count: int) -> None:
    for n in range(hexes):
        store(batch.gathered, batch.gathered[0].size + n * WIDTH, load(batch.gathered, n * WIDTH))
    for n in range(count):
        place = batch.halves[n, 0]
        batch.gathered[0, place // WIDTH, place % WIDTH] = words[batch.halves[n, 1]]
        batch.gathered[1, place // WIDTH, place % WIDTH] = words[batch.halves[n, 2]]


@inline
def _keep_rises(
    batch: Batch,
    start: int,
    n: int,
    free: Lanes,
    ahead: tuple[Lanes, ...],
    first: Lanes,
    second: Lanes,
) -> None:
    """The bands from which a line may rise in hex `n`, from those open in the halves it passes.

    `ahead` masks the lines that have this hex, one more, and two more. The `free` rise anywhere.
    """
    # 2. It does not rise in the lower unit's own hex, 3. unless the two are neighbours.
    out, back = ahead[0] & (free | -(n > 0)), ahead[0] & (free | ahead[1])
    # 3. In the next hex, a floor in the half by which it leaves also stops a rise in the other.
    store(batch.hexes, start + b.RISE_OUT * WIDTH, out & first & (second | free | -(n != 1)))
    store(batch.hexes, start + (b.RISE_OUT + 1) * WIDTH, out & second)
    store(batch.hexes, start + b.RISE_BACK * WIDTH, back & second & (first | free | ahead[2]))
    store(batch.hexes, start + (b.RISE_BACK + 1) * WIDTH, back & first)


@noinline
def fetch_hexes(bands: Bands, rules: Settings, batch: Batch, source: Source, shape: Shape) -> None:
    """Fill `hexes`, and start `flags`."""
    last, hexes, halves = line_row(batch, b.LAST), shape.longest + 1, -1
    free = narrow(last == 1) | -(rules.test != a.ADJACENT)
    for row in range(b.FLAG_ROWS):
        for n in range(0, hexes, WIDTH):
            store(batch.flags, row * batch.flags.shape[1] + n, 0)
    for chunk in range(shape.first_chunk, shape.end_chunk):
        for word in range(bands.words.shape[1]):
            _gather(bands.words[chunk, word], batch, hexes)
            if halves < 0:
                halves = _pass_halves(bands, batch, source, shape) if bands.any_halves else 0
            if halves:
                _gather_halves(bands.words[chunk, word], batch, hexes, halves)
            ahead = free, narrow(last > -1), narrow(last > 0)
            for n in range(hexes):
                ahead = ahead[1], ahead[2], narrow(last > n + 1)
                first = second = bytes_of(load(batch.gathered, n * WIDTH))
                if batch.flags[b.SPLIT, n]:
                    second = bytes_of(load(batch.gathered, batch.gathered[0].size + n * WIDTH))
                start, between = hex_start(batch, chunk, n), ahead[1] & -(n > 0)
                for plane in range(1, 4):  # 5. Of two halves passed, the larger points count.
                    either = (first[plane] | second[plane]) & between
                    store(batch.hexes, start + (b.POINTS + 4 * word + plane) * WIDTH, either)
                if word:
                    store(
                        batch.hexes,
                        start + (b.POINTS + 4 * word) * WIDTH,
                        (first[0] | second[0]) & between,
                    )
                else:
                    _keep_rises(batch, start, n, free, ahead, first[0], second[0])
