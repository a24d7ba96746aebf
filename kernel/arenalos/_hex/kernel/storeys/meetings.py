"""Where a batch's lines meet walls: exact geometry, for the few panels that each comes near."""

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.rules import wall_cover
from arenalos._hex.kernel.storeys import batch as b
from arenalos._hex.kernel.storeys.bands import Bands
from arenalos._hex.kernel.storeys.batch import Batch, Shape, Source, line_row, slot_start
from arenalos._hex.kernel.storeys.lines import ray_of
from arenalos._hex.kernel.storeys.panels import PANEL, Views, Walls, behind
from arenalos._hex.kernel.walls import SIGHT_X, SIGHT_Y, TINY
from arenalos._jit.lanes import WIDTH, lane_bits, store


@inline
def _offset(batch: Batch, source: Source, lane: int, n: int, t: float) -> tuple[float, float]:
    """From the centre of a line's hex `n` to its point at `t`."""
    x = SIGHT_X[source.half] + t * batch.rays[0, lane] - 6 * batch.steps[n, b.ACROSS, lane]
    return x, SIGHT_Y[source.half] + t * batch.rays[1, lane] - 2 * batch.steps[n, b.DOWN, lane]


@inline
def _nearest_hexes(batch: Batch, source: Source, lane: int, t: float) -> tuple[int, int]:
    """The first and the last of the line's hexes that are nearest to its point at `t`."""
    last = batch.lines[b.LAST, lane] + 0
    about = int(t * last + 0.5)  # as if hexes came at an even pace, which on most lines they do
    while True:
        best, first, final = 1e9, 0, 0
        for beside in range(-2, 3):
            n = min(max(about + beside, 0), last)
            x, y = _offset(batch, source, lane, n, t)
            gap = x * x + 3 * y * y
            first = n if gap < best - TINY else first
            final = n if gap < best + TINY else final
            best = w.smaller(best, gap)
        # No hex is nearer than one that holds the point, or than the best of the five around it.
        x, y = _offset(batch, source, lane, first, t)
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
    x, y = _offset(batch, source, lane, n, t)
    apart = (code > 0) & (abs(y if code & 1 else x) > TINY)
    apart |= (batch.flags[b.CROSSED, n] & bit != 0) & (
        abs(batch.crossings[n, lane] - t) > TINY / 100
    )
    batch.crossings[n, lane] = t
    batch.flags[b.CROSSED, n] |= bit
    batch.flags[b.TWO_RISES, n] |= bit
    return bit * apart


@noinline
def _offer_cover(
    walls: Walls, batch: Batch, source: Source, datum: int, wall: int, lane: int, t: float
) -> None:
    """Offer a crossed wall's tops to the units of a hex on whose border it is."""
    for end in range(2):
        x, y = _offset(batch, source, lane, batch.lines[b.LAST, lane] * end, t)
        depth = batch.lines[b.DEPTH, lane] if end == b.TARGET else source.depth
        for layer in range(depth if abs(w.past_border(x, y)) <= TINY else 0):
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
    last = batch.lines[b.LAST, lane]
    if how == w.CROSSED and abs(start - 0.5) * last > last / 2 - 2:
        _offer_cover(walls, batch, source, datum, wall, lane, start)
    if rules.test != a.ADJACENT:
        n = batch.met[0, b.LANE] = min(batch.met[0, b.LANE] + 1, len(batch.met) - 1)
        batch.met[n, b.LANE], batch.met[n, b.WALL] = lane, wall
        batch.places[n, 0], batch.places[n, 1] = start, end
        return 0
    nudge = w.nudge(start, end)
    first, final = _nearest_hexes(batch, source, lane, start + nudge)
    if how == w.ALONG:
        final = _nearest_hexes(batch, source, lane, end - nudge)[1]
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
    ray, tangled = ray_of(batch, source, lane), 0
    for member in range(walls.first_member[panel], walls.first_member[panel + 1]):
        wall = walls.members[member]
        met = w.meet(walls.paths, wall, source.x, source.y, ray)
        if met[0] != w.MISSED:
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
    x, y, paths = source.x + SIGHT_X[source.half], source.y + SIGHT_Y[source.half], walls.paths
    for hit in range(_list_hits(batch, views, count, shape.live)):
        panel, lanes = views.hits[hit, 0], shape.live & views.hits[hit, 1]
        px, py = paths[panel, a.START_X] - x, paths[panel, a.START_Y] - y
        qx, qy = paths[panel, a.END_X] - x, paths[panel, a.END_Y] - y
        # A cross product with the panel is its length times the distance from its line.
        reach, source_side = paths[panel, a.REACH] ** 2, px * qy - py * qx
        touch = reach * ((qx - px) ** 2 + 3 * (qy - py) ** 2) / 3
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            dx, dy = batch.rays[0, lane], batch.rays[1, lane]
            p_side, q_side = dx * py - dy * px, dx * qy - dy * qx
            target_side = source_side + p_side - q_side
            astride = (w.smaller(p_side, q_side) <= TINY) & (w.larger(p_side, q_side) >= -TINY)
            if astride & (source_side * target_side < -TINY):
                t = source_side / (q_side - p_side)
                met = w.CROSSED, t, t
                tangled |= _meet(bands, walls, rules, batch, source, shape, datum, panel, lane, met)
                continue
            aside = 3 * w.smaller(p_side**2, q_side**2) > reach * (dx * dx + 3 * dy * dy)
            short = w.smaller(source_side**2, target_side**2) > touch
            if not ((aside & ~astride) | (short & (source_side * target_side > 0))):
                tangled |= _meet_members(
                    bands, walls, rules, batch, source, shape, datum, panel, lane
                )
    return tangled
