"""Where a batch's lines meet walls: exact geometry, for the few panels that each comes near."""

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import Ints, Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.rules import wall_cover
from arenalos._hex.kernel.storeys import batch as b
from arenalos._hex.kernel.storeys.bands import Bands
from arenalos._hex.kernel.storeys.batch import Batch, Shape, Source, line_row, slot_start
from arenalos._hex.kernel.storeys.panels import (
    AFTER,
    BEFORE,
    FIRST_HEX,
    PANEL,
    Views,
    Walls,
    behind,
)
from arenalos._hex.kernel.walls import SIGHT_X, SIGHT_Y, TINY
from arenalos._jit.lanes import WIDTH, lane_bits, lane_mask, load, store


@inline
def _offset(
    bands: Bands, batch: Batch, source: Source, lane: int, n: int, t: float
) -> tuple[float, float]:
    """From the centre of a line's hex `n` to its point at `t`."""
    (x, y), (dx, dy) = (
        b.from_centre(bands, source, batch.entries[n, lane]),
        b.ray_of(batch, source, lane),
    )
    return x + t * dx, y + t * dy


@inline
def _gap(bands: Bands, batch: Batch, source: Source, lane: int, n: int, t: float) -> float:
    x, y = _offset(bands, batch, source, lane, min(max(n, 0), batch.lines[b.LAST, lane]), t)
    return x * x + 3 * y * y


@noinline
def _nearest_hexes(
    bands: Bands, batch: Batch, source: Source, lane: int, t: float
) -> tuple[int, int]:
    """The first and the last of the line's hexes that are nearest to its point at `t`."""
    last = batch.lines[b.LAST, lane] + 0
    about = int(t * last + 0.5)  # as if hexes came at an even pace, which on most lines they do
    while True:
        gaps = (
            _gap(bands, batch, source, lane, about - 2, t),
            _gap(bands, batch, source, lane, about - 1, t),
            _gap(bands, batch, source, lane, about, t),
            _gap(bands, batch, source, lane, about + 1, t),
            _gap(bands, batch, source, lane, about + 2, t),
        )
        best, nearest = gaps[0], 0
        for gap in gaps:
            best = w.smaller(best, gap)
        for n, gap in enumerate(gaps):
            nearest |= (gap < best + TINY) << n
        first = max(about - 2 + trailing_zeros(nearest), 0)
        final = min(about + 61 - leading_zeros(nearest), last)
        # No hex is nearer than one that holds the point, or than the best of the five around it.
        x, y = _offset(bands, batch, source, lane, first, t)
        held = (w.past_border(x, y) <= TINY) & (about - 2 < first) & (final < about + 2)
        if held | (about == (first + final) >> 1):
            return first, final
        about = (first + final) >> 1


@inline
def _wall_in(walls: Walls, batch: Batch, shape: Shape, wall: int, lane: int, slot: int) -> None:
    chunk = shape.first_chunk
    while chunk < shape.end_chunk:
        batch.slots[0, chunk, slot, lane] |= walls.fills[wall, chunk]
        chunk += 1


@inline
def _cross_inside(bands: Bands, batch: Batch, source: Source, lane: int, n: int, t: float) -> int:
    """Note a crossing inside a hex. Returns the lane's bit if that makes a third rise there."""
    bit, code = 1 << lane, bands.halves[batch.entries[n, lane]]
    x, y = _offset(bands, batch, source, lane, n, t)
    apart = (code > 0) & (abs(y if code & 1 else x) > TINY)
    apart |= (batch.flags[b.CROSSED, n] & bit != 0) & (
        abs(batch.crossings[n, lane] - t) > TINY / 100
    )
    apart |= batch.flags[b.CROSSED_SOMEWHERE, n] & bit != 0
    batch.crossings[n, lane] = t
    batch.flags[b.CROSSED, n] |= bit
    batch.flags[b.TWO_RISES, n] |= bit
    return bit * apart


@noinline
def _offer_cover(
    walls: Walls, batch: Batch, datum: int, wall: int, end: int, depth: int, lanes: int
) -> None:
    """Offer a wall's tops to the units at one end of some lines, on whose hex's border it is."""
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        for layer in range(depth):
            level = batch.units[end, layer, b.EYE, lane] + datum - walls.lowest
            if 0 <= level < walls.flags.shape[1] and wall_cover(walls.flags[wall, level]):
                batch.marks[end, layer, b.OFFERED, lane] = -1


@inline
def _meet(
    bands: Bands,
    walls: Walls,
    rules: Settings,
    batch: Batch,
    source: Source,
    shape: Shape,
    datum: int,
    wall: int,
    lane: int,
    met: tuple[int, float, float],
) -> int:
    """Keep one meeting. Returns the lane's bit if the tracer must judge its rising lines."""
    how, start, end = met
    for side in range(2 if how == w.CROSSED and walls.covers[wall] else 0):
        x, y = _offset(bands, batch, source, lane, batch.lines[b.LAST, lane] * side, start)
        if abs(w.past_border(x, y)) <= TINY:
            depth = shape.depth if side == b.TARGET else source.depth
            _offer_cover(walls, batch, datum, wall, side, depth, 1 << lane)
    if rules.test != a.ADJACENT:
        n = batch.met[0, b.LANE] = min(batch.met[0, b.LANE] + 1, len(batch.met) - 1)
        batch.met[n, b.LANE], batch.met[n, b.WALL] = lane, wall
        batch.places[n, 0], batch.places[n, 1] = start, end
        return 0
    nudge = w.nudge(start, end)
    first, final = _nearest_hexes(bands, batch, source, lane, start + nudge)
    if how == w.ALONG:
        final = _nearest_hexes(bands, batch, source, lane, end - nudge)[1]
    slot, final = w.slots_of(how, first, final)
    _wall_in(walls, batch, shape, wall, lane, final)
    for before in range(slot, final):
        _wall_in(walls, batch, shape, wall, lane, before)
    if slot == final and slot & 1:
        return _cross_inside(bands, batch, source, lane, first, start)
    return 0


@noinline
def _meet_members(
    bands: Bands,
    walls: Walls,
    rules: Settings,
    batch: Batch,
    source: Source,
    shape: Shape,
    datum: int,
    panel: int,
    lane: int,
) -> int:
    """Where a panel is not crossed, each of its stretches may be met in a way of its own."""
    ray, tangled = b.true_line(batch, source, lane), 0
    for member in range(walls.first_member[panel], walls.first_member[panel + 1]):
        wall = walls.members[member]
        met = w.meet(walls.paths, wall, source.x, source.y, ray)
        # A crossing between the two ends is that of another panel, and is kept for that one.
        if met[0] != w.MISSED and not (met[0] == w.CROSSED and 1e-4 < met[1] < 1 - 1e-4):
            tangled |= _meet(bands, walls, rules, batch, source, shape, datum, wall, lane, met)
    return tangled


@inline
def _list_hits(batch: Batch, views: Views, count: int, live: int) -> int:
    angles, distances, found = line_row(batch, b.ANGLE), line_row(batch, b.DISTANCE), 0
    for n in range(count):
        lanes = live & lane_bits(behind(views.near, n, angles, distances))
        views.hits[found, 0], views.hits[found, 1] = views.near[n, PANEL], lanes
        found += lanes != 0
    return found


@inline
def _cross_part(
    bands: Bands,
    walls: Walls,
    batch: Batch,
    source: Source,
    shape: Shape,
    datum: int,
    panel: int,
    view: Ints,
    lanes: int,
) -> tuple[int, int]:
    """Wall in those `lanes`, which surely cross a part, whose lines have its hexes.

    Returns them, and those for which that may make a third rise in a hex.
    """
    before, after, n = view[BEFORE], view[AFTER], view[FIRST_HEX] + 0
    inside, last, done, tangled = before == after, line_row(batch, b.LAST), 0, 0
    lanes &= lane_bits(last > n - 1 + inside)  # in the target's hex the line may end short of it
    while lanes:
        found = lanes & lane_bits(load(batch.entries, n * WIDTH) == after)
        lanes &= ~found & lane_bits(last > n + inside)
        if not inside:
            found &= lane_bits(load(batch.entries, (n - 1) * WIDTH) == before)
        if found:
            view[FIRST_HEX] = view[FIRST_HEX] if done else max(n - 1, 1)  # for the next batch
            done, chunk = done | found, shape.first_chunk
            while chunk < shape.end_chunk:
                place = slot_start(batch, 0, chunk) + (2 * n + inside) * WIDTH
                walled = lane_mask(found) & walls.fills[panel, chunk]
                store(batch.slots, place, load(batch.slots, place) | walled)
                chunk += 1
            if inside:
                earlier = batch.flags[b.CROSSED, n] | batch.flags[b.CROSSED_SOMEWHERE, n]
                tangled |= found & (earlier | -_is_off_divider(bands, walls, panel, after, source))
                batch.flags[b.CROSSED_SOMEWHERE, n] |= found
                batch.flags[b.TWO_RISES, n] |= found
            elif walls.covers[panel]:
                at_target = found & lane_bits(last == n)
                if n == 1:
                    _offer_cover(walls, batch, datum, panel, b.SOURCE, source.depth, found)
                if at_target:
                    _offer_cover(walls, batch, datum, panel, b.TARGET, shape.depth, at_target)
        n += 1
    return done, tangled


@inline
def _is_off_divider(bands: Bands, walls: Walls, panel: int, address: int, source: Source) -> bool:
    """Whether a hex is split, and the panel is not on the line between its halves."""
    code = bands.halves[address]
    axis, own = code & 1, (source.x, source.y)
    middle = own[axis] + bands.centres[address, axis] - bands.centres[source.address, axis]
    on_it = walls.paths[panel, a.START_X + axis] == middle == walls.paths[panel, a.END_X + axis]
    return code > 0 and not on_it


@noinline
def _meet_panel(
    bands: Bands,
    walls: Walls,
    rules: Settings,
    batch: Batch,
    source: Source,
    shape: Shape,
    datum: int,
    panel: int,
    lanes: int,
) -> int:
    """Test some lines one by one. Returns those that are for the tracer, as `meet_walls` does."""
    x, y, paths, tangled = (
        source.x + SIGHT_X[source.half],
        source.y + SIGHT_Y[source.half],
        walls.paths,
        0,
    )
    px, py = paths[panel, a.START_X] - x, paths[panel, a.START_Y] - y
    qx, qy = paths[panel, a.END_X] - x, paths[panel, a.END_Y] - y
    # A cross product with the panel is its length times the distance from its line.
    reach, source_side = paths[panel, a.REACH] ** 2, px * qy - py * qx
    touch = reach * ((qx - px) ** 2 + 3 * (qy - py) ** 2) / 3
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        dx, dy = b.ray_of(batch, source, lane)
        p_side, q_side = dx * py - dy * px, dx * qy - dy * qx
        target_side = source_side + p_side - q_side
        astride = (w.smaller(p_side, q_side) <= TINY) & (w.larger(p_side, q_side) >= -TINY)
        if astride & (source_side * target_side < -TINY):
            t = source_side / (q_side - p_side)
            tangled |= _meet(
                bands, walls, rules, batch, source, shape, datum, panel, lane, (w.CROSSED, t, t)
            )
            continue
        aside = 3 * w.smaller(p_side**2, q_side**2) > reach * (dx * dx + 3 * dy * dy)
        short = w.smaller(source_side**2, target_side**2) > touch
        if not ((aside & ~astride) | (short & (source_side * target_side > 0))):
            tangled |= _meet_members(bands, walls, rules, batch, source, shape, datum, panel, lane)
    return tangled


@noinline
def meet_walls(
    bands: Bands,
    walls: Walls,
    rules: Settings,
    batch: Batch,
    source: Source,
    shape: Shape,
    datum: int,
    views: Views,
    count: int,
) -> int:
    """Fill `slots`, or `met` for sloping lines, from the first `count` panels in view.

    Returns the lanes whose lines need more than two rises in some hex.
    """
    for chunk in range(shape.first_chunk, shape.end_chunk):
        for slot in range(2 * shape.longest + 3):
            store(batch.slots, slot_start(batch, 0, chunk) + slot * WIDTH, 0)
    batch.met[0, b.LANE] = tangled = 0
    angles, distances = line_row(batch, b.ANGLE), line_row(batch, b.DISTANCE)
    for hit in range(_list_hits(batch, views, count, shape.live)):
        panel, lanes = views.hits[hit, 0], shape.live & views.hits[hit, 1]
        part = walls.first_part[panel] + 0
        while lanes and part < walls.first_part[panel + 1] and rules.test == a.ADJACENT:
            sure = lanes & lane_bits(behind(views.parts, part, angles, distances))
            done, more = _cross_part(
                bands, walls, batch, source, shape, datum, panel, views.parts[part], sure
            )
            lanes, tangled, part = lanes & ~done, tangled | more, part + 1
        if lanes:
            tangled |= _meet_panel(bands, walls, rules, batch, source, shape, datum, panel, lanes)
    return tangled
