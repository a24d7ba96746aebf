"""Drawing a batch's lines, and fetching what their hexes hold."""

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.storeys import batch as b
from arenalos._hex.kernel.storeys.bands import Bands
from arenalos._hex.kernel.storeys.batch import Batch, Shape, Source, hex_start, line_row
from arenalos._hex.kernel.walls import SIGHT_X, SIGHT_Y, TINY, Ray
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    bytes_of,
    lane_bits,
    like,
    load,
    maximum,
    narrow,
    store,
    to_32_bits,
    where,
)

_LOWEST = -(1 << 15)


@inline
def _direction_bit(across: Lanes, down: Lanes) -> Lanes:
    """The bit for a step's direction, clockwise from north."""
    southward = where(across == 0, 8, where(across > 0, 4, like(down, 16)))
    northward = where(across == 0, 1, where(across > 0, 2, like(down, 32)))
    return narrow(where(down > 0, southward, northward))


@noinline
def draw_lines(batch: Batch, address: int, pitch: int) -> int:
    """`line.draw_line` for every lane. Returns the index of the longest line's last hex.

    Each line is stepped as its mirror image that heads south-east. Its cross products are a
    quarter of the lattice's, and are moved down by 2 ** 15, so that one signed comparison tells
    whether one is from 0 to the line's width.
    """
    across, down = line_row(batch, b.ACROSS), line_row(batch, b.DOWN)
    east, south = where(across > -1, 1, like(across, -1)), where(down > -1, 1, like(down, -1))
    x, y, one = across * east, down * south, like(across, 1)
    corner, steep = maximum(y + y, x * 3 + y), y > x * 3
    divided = (y == 0) | (y == x * 3)
    cross = corner - (line_row(batch, b.SIDE) & divided) + _LOWEST
    width = corner + corner + divided + _LOWEST
    # The step that advances least is south-west, south or north-east. The next is south-east,
    # north-east or south, and the two together make the third.
    flat = x > y
    short_x, short_y = where(steep, -1, one & ~flat), where(steep, 1, where(flat, 2, -one))
    middle_x, middle_y = one & (steep | flat), where(steep, 1, where(flat, -1, one + one))
    short_cross = (x * short_y - y * short_x) * 3
    middle_cross = (x * middle_y - y * middle_x) * 3
    short_x, middle_x = short_x * east, middle_x * east
    short_y, middle_y = short_y * south, middle_y * south

    here_x = here_y = last = final_x = final_y = like(across, 0)
    n = 0
    while True:
        store(batch.steps, 2 * n * WIDTH, here_x)
        store(batch.steps, (2 * n + 1) * WIDTH, here_y)
        step = (to_32_bits(here_x) * pitch + to_32_bits(here_y) + 2 * address) >> 1
        store(batch.entries, n * WIDTH, step)
        going = ~((here_x == across) & (here_y == down))
        if not lane_bits(going):
            break
        not_short, not_middle = cross + short_cross > width, cross + middle_cross > width
        short, middle = going & (not_middle | ~not_short), going & not_short
        step_x = (short_x & short) + (middle_x & middle)
        step_y = (short_y & short) + (middle_y & middle)
        cross += (short_cross & short) + (middle_cross & middle)
        final_x, final_y = where(going, step_x, final_x), where(going, step_y, final_y)
        here_x, here_y, last, n = here_x + step_x, here_y + step_y, last - going, n + 1

    store(batch.lines, b.LAST * WIDTH, last)
    apart = narrow(last > 1)
    first = apart & _direction_bit(load(batch.steps, 2 * WIDTH), load(batch.steps, 3 * WIDTH))
    for half in range(2):
        store(batch.beside, (2 * b.SOURCE + half) * WIDTH, first)
        store(
            batch.beside, (2 * b.TARGET + half) * WIDTH, apart & _direction_bit(-final_x, -final_y)
        )
    return n


@inline
def _gather(bands: Bands, batch: Batch, chunk: int, word: int, count: int) -> None:
    words, entries, gathered = bands.words[chunk, word], batch.entries, batch.gathered
    for n in range(count):
        for lane in range(WIDTH):
            gathered[n, lane] = words[entries[n, lane]]


@noinline
def fetch_hexes(bands: Bands, rules: Settings, batch: Batch, shape: Shape) -> None:
    """Fill `hexes` and `flags`. A split hex is left to `pass_halves`."""
    last, walks = line_row(batch, b.LAST), rules.test == a.ADJACENT
    # The walk does not rise in the lower unit's own hex, unless the two are neighbours.
    at_home = narrow(last == 1) | -(not walks)
    for chunk in range(shape.first_chunk, shape.end_chunk):
        for word in range(bands.words.shape[1]):
            _gather(bands, batch, chunk, word, shape.longest + 1)
            for n in range(shape.longest + 1):
                planes, start = (
                    bytes_of(load(batch.gathered, n * WIDTH)),
                    hex_start(batch, chunk, n),
                )
                before_last, on_line = narrow(last > n), narrow(last > n - 1)
                between = before_last & -(n > 0)
                place = start + (b.POINTS + 4 * word) * WIDTH
                for plane in range(4):
                    store(batch.hexes, place + plane * WIDTH, planes[plane] & between)
                if word:
                    continue
                out = planes[0] & on_line & (at_home | -(n > 0))
                back = planes[0] & on_line & (at_home | before_last)
                for half in range(2):
                    store(batch.hexes, start + (b.RISE_OUT + half) * WIDTH, out)
                    store(batch.hexes, start + (b.RISE_BACK + half) * WIDTH, back)
                batch.flags[b.SPLIT, n] = lane_bits(planes[2] & ~planes[1] & on_line)
                batch.flags[b.TWO_RISES, n] = batch.flags[b.CROSSED, n] = 0


@inline
def ray_of(batch: Batch, source: Source, lane: int) -> Ray:
    dx, dy = batch.rays[0, lane], batch.rays[1, lane]
    return Ray(SIGHT_X[source.half], SIGHT_Y[source.half], dx, dy, 1 / (dx * dx + 3 * dy * dy))


@noinline
def _halves_exactly(ray: Ray, x: int, y: int, split: int) -> tuple[int, int]:
    start, end = w.part_in_hex(ray, x, y)
    first, second, _ = w.halves_passed(ray, x, y, start, end, split)
    return first, second


@inline
def _halves(batch: Batch, source: Source, lane: int, n: int, split: int) -> tuple[int, int]:
    """`walls.halves_passed`, without a division for a line that is clear of the divider's ends."""
    x, y = 6 * batch.steps[n, b.ACROSS, lane], 2 * batch.steps[n, b.DOWN, lane]
    dx, dy = batch.rays[0, lane], batch.rays[1, lane]
    east, south = SIGHT_X[source.half] - x, SIGHT_Y[source.half] - y
    aside = dy * east - dx * south  # the cross product with the hex's centre
    start, speed, along = (east, dx, dy) if split == 1 else (south, dy, -dx)
    clearance = abs(aside) - abs(2 * split * speed)  # the divider reaches 2 north, or 4 east
    ends = start * (start + speed)
    if abs(clearance) < TINY or abs(ends if clearance < 0 else along) < TINY:
        return _halves_exactly(ray_of(batch, source, lane), x, y, split)
    first = start > 0 if clearance < 0 else aside * along > 0
    return int(first), int(first != ((clearance < 0) & (ends < 0)))


@noinline
def pass_halves(bands: Bands, rules: Settings, batch: Batch, source: Source, shape: Shape) -> None:
    """Put the halves that each line passes in place of the split hexes."""
    walks, planes = rules.test == a.ADJACENT, bands.closed + 1 + 2 * bands.counted
    for n in range(shape.longest + 1):
        lanes = shape.live & batch.flags[b.SPLIT, n]
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            code, last = bands.halves[batch.entries[n, lane]], batch.lines[b.LAST, lane]
            first, second = _halves(batch, source, lane, n, 1 + (code & 1))
            batch.flags[b.TWO_RISES, n] |= (first != second) << lane
            batch.beside[b.SOURCE, 1 - first, lane] &= -((n != 1) | (first != second))
            batch.beside[b.TARGET, 1 - first, lane] &= -((n != last - 1) | (first != second))
            first, second, apart = (code >> 1) + first, (code >> 1) + second, walks & (last > 1)
            chunk = shape.first_chunk
            while chunk < shape.end_chunk:
                hex_, words = batch.hexes[chunk, n], bands.words[chunk]
                one, other = words[0, first], words[0, second]
                # 3. Next to the lower unit, a floor in the half by which the line leaves also
                # stops a rise in the half by which it entered.
                out, back = -((n > 0) | (not apart)), -((n < last) | (not apart))
                hex_[b.RISE_OUT, lane] = out & one & (other | -((n != 1) | (not apart)))
                hex_[b.RISE_OUT + 1, lane] = out & other
                hex_[b.RISE_BACK, lane] = back & other & (one | -((n != last - 1) | (not apart)))
                hex_[b.RISE_BACK + 1, lane] = back & one
                # 5. Of two halves passed, the larger points count.
                between, plane = -((n > 0) & (n < last)), 1
                while plane < planes:
                    either = words[plane >> 2, first] | words[plane >> 2, second]
                    hex_[b.POINTS + plane, lane] = between & either >> 8 * (plane & 3)
                    plane += 1
                chunk += 1
