"""Where a batch's lines meet walls: exact geometry, for the few panels that each comes near.

Each lane gets a list of meetings, in no order. Most lanes have about as many, so what follows takes
the first meeting of every lane at once, then the second, and so on.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel import walls as w
from arenalos._hex.sight.kernel.arrays import Levels
from arenalos._hex.sight.kernel.rules import wall_cover
from arenalos._hex.sight.kernel.storeys import batch as b
from arenalos._hex.sight.kernel.storeys import panels as p
from arenalos._hex.sight.kernel.storeys.batch import Batch, Shape, Source, line_row
from arenalos._hex.sight.kernel.storeys.panels import Walls
from arenalos._hex.sight.kernel.walls import ROOT_3, SIGHT_X, SIGHT_Y, TINY
from arenalos._jit.floats import store_reals, to_doubles
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, greatest, lane_bits, load, store

# A hex's far corner is 4 + sqrt(3) from a sight point in it. The rest is room for rounding.
_OWN_HEX = (4.001 + ROOT_3) ** 2


@inline
def _keep(batch: Batch, lane: int, meeting: int, t: float) -> int:
    """Add to a lane's list, unless the meeting is 0. The list's last place takes any excess.

    Returns where it is kept.
    """
    n = batch.counts[lane] + 0
    batch.met[n * WIDTH + lane], batch.starts[n * WIDTH + lane] = meeting, t
    batch.counts[lane] = min(n + (meeting > 0), len(batch.fills) - 1)
    return n * WIDTH + lane


@inline
def _on_border(batch: Batch, source: Source, lane: int, end: int, t: float) -> bool:
    """Whether a line is on the border of its source's or its target's hex at `t`."""
    x = SIGHT_X[source.half] + t * batch.rays[0, lane] - 6 * batch.lines[b.ACROSS, lane] * end
    y = SIGHT_Y[source.half] + t * batch.rays[1, lane] - 2 * batch.lines[b.DOWN, lane] * end
    return abs(w.past_border(x, y)) <= TINY


@noinline
def _meet_stretches(
    walls: Walls, batch: Batch, source: Source, walks: bool, panel: int, lane: int
) -> None:
    """The rare cases, as the tracer takes them: along a wall, and at either end of the line."""
    across, down, half = (
        batch.lines[b.ACROSS, lane],
        batch.lines[b.DOWN, lane],
        batch.lines[b.HALF, lane],
    )
    ray = w.ray_between(6 * across, 2 * down, source.half, half)
    for stretch in range(walls.panels[panel, p.FIRST_STRETCH], walls.panels[panel, p.END_STRETCH]):
        how, start, end = w.meet(walls.stretches, stretch, source.x, source.y, ray)
        for side in range(2 if how == w.CROSSED else 0):
            depth = batch.lines[b.DEPTH, lane] if side == b.TARGET else source.depth
            for layer in range(depth if _on_border(batch, source, lane, side, start) else 0):
                level = batch.units[side, layer, b.EYE, lane] - walls.lowest
                if 0 <= level < walls.flags.shape[1] and wall_cover(walls.flags[stretch, level]):
                    batch.marks[side, layer, b.OFFERED, lane] = -1
        # A crossing between the two ends is that of a panel, and is kept for that one.
        known = how == w.MISSED or (how == w.CROSSED and 1e-4 < start < 1 - 1e-4)
        meeting, nudge = (1 + stretch) << p.ROW_SHIFT | how, w.nudge(start, end) * walks
        for n in range(batch.counts[lane]):
            known |= batch.met[n * WIDTH + lane] == meeting
        if not known:
            batch.ends[_keep(batch, lane, meeting, start + nudge)] = end - nudge


@inline
def _meet_panel(walls: Walls, batch: Batch, source: Source, panel: int, lanes: int) -> int:
    """Keep the plain crossings and grazes of some lines. Returns those for `_meet_stretches`."""
    x, y, paths = source.x + SIGHT_X[source.half], source.y + SIGHT_Y[source.half], walls.paths
    px, py = paths[panel, a.START_X] - x, paths[panel, a.START_Y] - y
    qx, qy = paths[panel, a.END_X] - x, paths[panel, a.END_Y] - y
    reach, source_side, rare = paths[panel, a.REACH] ** 2, px * qy - py * qx, 0
    crossing, covers = walls.panels[panel, p.CROSSING], walls.panels[panel, p.COVERS]
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        dx, dy = batch.rays[0, lane], batch.rays[1, lane]
        # A cross product with a line is its length times the distance from it.
        p_side, q_side = dx * py - dy * px, dx * qy - dy * qx
        target_side = source_side + p_side - q_side
        if w.smaller(p_side, q_side) <= TINY and w.larger(p_side, q_side) >= -TINY:
            if source_side * target_side < -TINY:
                t = source_side / (q_side - p_side)
                _keep(batch, lane, crossing, t)
                if covers and w.smaller(t, 1 - t) ** 2 * (dx * dx + 3 * dy * dy) < _OWN_HEX:
                    beside = _on_border(batch, source, lane, b.SOURCE, t)
                    rare |= (beside | _on_border(batch, source, lane, b.TARGET, t)) << lane
                continue
        else:
            length, at_end = dx * dx + 3 * dy * dy, abs(q_side) < abs(p_side)
            if 3 * w.smaller(p_side**2, q_side**2) > reach * length:
                continue
            t = (qx * dx + 3 * qy * dy if at_end else px * dx + 3 * py * dy) / length
            if 0 < t < 1 and abs(p_side - q_side) > TINY:
                _keep(batch, lane, walls.panels[panel, p.AT_START + at_end], t)
                continue
        # It may just touch the panel if either of its ends is within reach of the panel's line.
        nearer = 3 * w.smaller(source_side**2, target_side**2)
        length = (paths[panel, a.END_X] - paths[panel, a.START_X]) ** 2 + 3 * (qy - py) ** 2
        rare |= (source_side * target_side <= 0 or nearer <= reach * length) << lane
    return rare


@noinline
def meet_walls(
    walls: Walls, batch: Batch, source: Source, shape: Shape, walks: bool, view: Levels
) -> int:
    """Fill `rays`, `counts`, `met`, `starts` and `ends`. Returns the most meetings of any lane."""
    across, down, half = (
        line_row(batch.lines, b.ACROSS),
        line_row(batch.lines, b.DOWN),
        line_row(batch.lines, b.HALF),
    )
    east, south = b.sight_offsets(half)
    dx = to_doubles(across * 6) + (to_doubles(east) * ROOT_3 - SIGHT_X[source.half])
    store_reals(batch.rays, 0, dx)
    store_reals(batch.rays, WIDTH, to_doubles(down + down + south - int(SIGHT_Y[source.half])))
    store(batch.counts, 0, 0)
    angles, distances = p.bearings(across, down, half, source.half)
    targets, hits = p.arc_around(angles, distances, shape.live), 0
    for first in range(0, walls.total, WIDTH):
        panels = p.panels_toward(view, first, p.OUTER, targets)
        while panels:
            panel = first + trailing_zeros(panels)
            panels &= panels - 1
            lanes = shape.live & lane_bits(p.behind(view, panel, p.OUTER, angles, distances))
            batch.hits[hits], hits = panel << WIDTH | lanes, hits + (lanes > 0)
    for hit in range(hits):
        panel, lanes = batch.hits[hit] >> WIDTH, batch.hits[hit] & (1 << WIDTH) - 1
        rare = _meet_panel(walls, batch, source, panel, lanes)
        while rare:
            _meet_stretches(walls, batch, source, walks, panel, trailing_zeros(rare))
            rare &= rare - 1
    return greatest(load(batch.counts, 0))
