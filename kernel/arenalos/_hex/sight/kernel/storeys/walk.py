"""The two-segment walk for 32 lines. The numbers are those of its steps in docs/hex-sight.md.

A lane holds the bands that its line can be in, as bits: one byte for the routes with no point, one
for those with at most one, and so on. A line never descends, so one walk from a unit answers for
every higher eye at the other end.

Steps 2 and 3 are partly in `lines.py`, which leaves no band open where a line may not rise.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Settings
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.storeys.bands import BandPlanes
from arenalos._hex.sight.kernel.storeys.batch import (
    BITS,
    LAST,
    POINTS,
    RISE_OUT,
    SOURCE,
    TARGET,
    TWO_RISES,
    BatchSpan,
    LineBatch,
    bands_under,
    flag,
    hex_plane,
    hex_start,
    line_row,
    mark,
    slot_start,
)
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    add_saturating,
    greatest,
    lane_bits,
    load,
    narrow,
    splat,
    store,
    where,
)

FEW = 3  # routes with 0, 1 and 2 points can all be kept in registers
_Few = tuple[Lanes, Lanes, Lanes]


class Walker(NamedTuple):
    """Which walk is to be made."""

    back: int  # 1 if the lower unit is the target
    solid: int  # 1 to read the slots that `raise_floors` filled
    counts: int  # one more than the most points with which a route can arrive
    kept: int  # the number of the walk, under which `reached` keeps its result


@inline
def _rise(reach: Lanes, open_: Lanes, seeds: Lanes) -> Lanes:
    """3. It may rise through open air, but not through a floor.

    Adding a set bit to a run of open bits carries through the run, and flips just the bands that
    the line can rise to. Only `seeds`, which are among the open bands, start a rise.
    """
    return reach | (((reach & seeds) + open_) ^ open_)


@inline
def _walls(slots: Bytes, start: int, slot: int) -> Lanes:
    """4. It cannot pass a wall at a level that the wall fills."""
    return load(slots, start + slot * WIDTH)


@inline
def _rises_twice(flags: Ints, n: int) -> bool:
    """Whether any line has two places to rise in hex `n`."""
    return flags[flag(n, TWO_RISES)] != 0


@inline
def _reached_start(reached: Bytes, kept: int, chunk: int) -> int:
    """Where one chunk of a walk starts in `LineBatch.reached`."""
    _, chunks, counts, _ = reached.shape
    return (kept * chunks + chunk) * counts * WIDTH


@inline
def _rise_across(
    carries: Bytes, place: int, carried: Lanes, reach: Lanes, open_: Lanes, seeds: Lanes
) -> Lanes:
    """`_rise` in one of several chunks. A rise out of it waits at a `place` of `carries`.

    `carried` is 1 if there was a chunk before, whose rises are there now, and else 0.
    """
    risen = _rise((reach & seeds) | (load(carries, place) & carried), open_, open_)
    store(carries, place, where(risen & open_, 1, splat(0)))
    return reach | risen


@inline
def _rise_few(
    carries: Bytes, leg: int, carried: Lanes | None, routes: _Few, open_: Lanes, seeds: Lanes
) -> _Few:
    """Let the routes of `_walk_few` rise. `carried` is None if the walk has only one chunk."""
    if carried is None:
        seeds &= open_
        return (
            _rise(routes[0], open_, seeds),
            _rise(routes[1], open_, seeds),
            _rise(routes[2], open_, seeds),
        )
    place = leg * FEW * WIDTH
    return (
        _rise_across(carries, place, carried, routes[0], open_, seeds),
        _rise_across(carries, place + WIDTH, carried, routes[1], open_, seeds),
        _rise_across(carries, place + 2 * WIDTH, carried, routes[2], open_, seeds),
    )


@inline
def _walk_few(
    batch: LineBatch,
    shape: BatchSpan,
    walker: Walker,
    chunk: int,
    points: bool,
    carried: Lanes | None,
    eye: Lanes,
    seeds: Lanes,
) -> None:
    """One chunk of the usual walk, for routes of up to two points.

    `none`, `one` and `two` are the bands reached with at most so many. If `points` is false, no
    line meets any, and only `none` is kept.
    """
    back, carries = walker.back, batch.carries
    slots, none, one, two = slot_start(batch.hexes, walker.solid, chunk), eye, eye, eye
    n, end = (shape.longest, -1) if back else (0, shape.longest + 1)
    while n != end:
        start, walled = hex_start(batch.hexes, chunk, n), _walls(batch.slots, slots, 2 * (n + back))
        # 4. It cannot enter a solid voxel, and 5. it collects the points of the one it enters.
        light = hex_plane(batch.hexes, start, POINTS + 1) | walled
        if points:
            heavy = hex_plane(batch.hexes, start, POINTS + 2) | walled
            closed = hex_plane(batch.hexes, start, POINTS + 3) | walled
            two = (two & ~light) | ((one & ~heavy) | (none & ~closed))
            one = (one & ~light) | (none & ~heavy)
        none &= ~light
        open_ = hex_plane(batch.hexes, start, 2 * back)
        none, one, two = _rise_few(carries, 2 * n, carried, (none, one, two), open_, seeds)
        # With one route, a second rise that changes nothing costs less than a missed branch.
        if not points or _rises_twice(batch.flags, n):
            clear, open_ = (
                ~_walls(batch.slots, slots, 2 * n + 1),
                hex_plane(batch.hexes, start, 2 * back + 1),
            )
            routes = none & clear, one & clear, two & clear
            none, one, two = _rise_few(carries, 2 * n + 1, carried, routes, open_, seeds)
        n += 1 - 2 * back
    clear = ~_walls(batch.slots, slots, 0 if back else 2 * end)
    for count, reach in enumerate((none, one, two) if points else (none, none, none)):
        store(
            batch.reached,
            _reached_start(batch.reached, walker.kept, chunk) + count * WIDTH,
            reach & clear,
        )


@inline
def _walk_chunk(
    bands: BandPlanes,
    batch: LineBatch,
    shape: BatchSpan,
    walker: Walker,
    chunk: int,
    carried: Lanes,
    eye: Lanes,
    seeds: Lanes,
) -> None:
    """One chunk of a walk with any count of points."""
    back, counts, reached = walker.back, walker.counts, batch.reached
    slots, own = (
        slot_start(batch.hexes, walker.solid, chunk),
        _reached_start(batch.reached, walker.kept, chunk),
    )
    for count in range(counts):
        store(reached, own + count * WIDTH, eye)
    for step in range(shape.longest + 1):
        n = shape.longest - step if back else step
        start = hex_start(batch.hexes, chunk, n)
        for leg in range(1 + _rises_twice(batch.flags, n)):
            clear = ~_walls(batch.slots, slots, 2 * n + 1 if leg else 2 * (n + back))
            open_, count = hex_plane(batch.hexes, start, 2 * back + leg), counts - 1
            while count >= 0:  # downwards, as each is made from those under it
                reach, added = load(reached, own + count * WIDTH), 1
                if not leg:
                    reach &= ~hex_plane(batch.hexes, start, POINTS + 1)
                    while added <= min(count, bands.closed - 1):
                        fewer = load(reached, own + (count - added) * WIDTH)
                        reach |= fewer & ~hex_plane(batch.hexes, start, POINTS + added + 1)
                        added += 1
                place = ((2 * n + leg) * reached.shape[2] + count) * WIDTH
                reach = _rise_across(batch.carries, place, carried, reach & clear, open_, seeds)
                store(reached, own + count * WIDTH, reach)
                count -= 1
    clear = ~_walls(batch.slots, slots, 0 if back else 2 * shape.longest + 2)
    for count in range(counts):
        store(reached, own + count * WIDTH, load(reached, own + count * WIDTH) & clear)


@noinline
def walk(
    bands: BandPlanes,
    rules: Settings,
    batch: LineBatch,
    shape: BatchSpan,
    walker: Walker,
    layer: int,
) -> None:
    """Walk from one layer at one end, and fill `reached`. 1. A line starts at the lower eye."""
    for chunk in range(shape.first_chunk, shape.end_chunk):
        eye = mark(batch.marks, walker.back, layer, BITS + chunk)
        seeds = eye if rules.one_cut else splat(-1)  # one cut: only a line that has not risen may
        carried = splat(chunk > shape.first_chunk)
        if walker.counts > FEW:
            _walk_chunk(bands, batch, shape, walker, chunk, carried, eye, seeds)
        elif shape.end_chunk - shape.first_chunk > 1:
            _walk_few(batch, shape, walker, chunk, True, carried, eye, seeds)
        elif lane_bits(~((load(batch.hindering, chunk * WIDTH) & -eye) == 0)):  # at or over the eye
            _walk_few(batch, shape, walker, chunk, True, None, eye, seeds)
        else:
            _walk_few(batch, shape, walker, chunk, False, None, eye, seeds)


@inline
def _eye_bits(marks: Bytes, layers: tuple[int, int], chunk: int) -> tuple[Lanes, Lanes]:
    row = BITS + chunk
    return mark(marks, SOURCE, layers[0], row), mark(marks, TARGET, layers[1], row)


@inline
def arrival(
    batch: LineBatch, shape: BatchSpan, counts: int, layers: tuple[int, int], falling: Lanes
) -> tuple[Lanes, Lanes]:
    """6. The fewest points, negated, of a route to the higher eye, and where one arrives."""
    routes = splat(0)
    for chunk in range(shape.first_chunk, shape.end_chunk):
        (near, far), count = _eye_bits(batch.marks, layers, chunk), 0
        out, back = (
            _reached_start(batch.reached, 2 * layers[0], chunk),
            _reached_start(batch.reached, 2 * layers[1] + 1, chunk),
        )
        while count < counts:
            reach = load(batch.reached, out + count * WIDTH) & far & ~falling
            reach |= load(batch.reached, back + count * WIDTH) & near & falling
            routes, count = routes - ~(reach == 0), count + 1
    return routes - counts, routes > 0


@noinline
def counts_needed(bands: BandPlanes, rules: Settings, batch: LineBatch, shape: BatchSpan) -> int:
    """How many counts of points to follow: one more than the most that a route can arrive with."""
    total = splat(0)
    for n in range(1, shape.longest):
        for plane in range(POINTS + 1, POINTS + bands.closed):
            found = splat(0)
            for chunk in range(shape.first_chunk, shape.end_chunk):
                start = hex_start(batch.hexes, chunk, n)
                closed = hex_plane(batch.hexes, start, POINTS + bands.closed)
                found |= hex_plane(batch.hexes, start, plane) & ~closed
            total = add_saturating(total, (found == 0) + 1)
    return 1 + min(greatest(total), most_points(rules))


@noinline
def raise_floors(batch: LineBatch, shape: BatchSpan, back: int, upper_feet: Lanes) -> None:
    """For `solid-floors`: make a copy of the slots in which floors count as ground.

    Each hex between the units is walled up to its highest floor that is not over the upper unit's
    feet.
    """
    last = line_row(batch.lines, LAST)
    for chunk in range(shape.first_chunk, shape.end_chunk):
        for slot in range(2 * shape.longest + 3):
            walls = _walls(batch.slots, slot_start(batch.hexes, 0, chunk), slot)
            store(batch.slots, slot_start(batch.hexes, 1, chunk) + slot * WIDTH, walls)
    for n in range(1, shape.longest):
        between, from_above = narrow(last > n), splat(0)
        for chunk in range(shape.end_chunk - 1, shape.first_chunk - 1, -1):
            start = hex_start(batch.hexes, chunk, n)
            open_ = hex_plane(batch.hexes, start, RISE_OUT) & hex_plane(
                batch.hexes, start, RISE_OUT + 1
            )
            solid = from_above | (~open_ & bands_under(upper_feet, chunk) & between)
            solid |= solid >> 1
            solid |= solid >> 2
            solid |= solid >> 4
            place = slot_start(batch.hexes, 1, chunk) + 2 * (n + back) * WIDTH
            store(batch.slots, place, load(batch.slots, place) | solid)
            from_above = ~(solid == 0)


@noinline
def count_industry_and_fields(
    bands: BandPlanes, batch: LineBatch, shape: BatchSpan, layers: tuple[int, int], falling: Lanes
) -> tuple[Lanes, Lanes]:
    """The negated counts of heavy industry and of planted fields on the lines between two layers.

    As in the standard rule, they count above the lower eye next to that unit, and elsewhere above
    both.
    """
    industry = fields = splat(0)
    beside = where(falling, line_row(batch.lines, LAST) - 1, 1)
    for chunk in range(shape.first_chunk, shape.end_chunk):
        near, far = _eye_bits(batch.marks, layers, chunk)
        bits = where(falling, far, near), where(falling, near, far)
        for n in range(1, shape.longest):
            start, bit = hex_start(batch.hexes, chunk, n), where(beside == n, bits[0], bits[1])
            found = hex_plane(batch.hexes, start, POINTS + bands.closed + 1) & bit
            industry = add_saturating(industry, ~(found == 0))
            found = hex_plane(batch.hexes, start, POINTS + bands.closed + 2) & bit
            fields = add_saturating(fields, ~(found == 0))
    return industry, fields
