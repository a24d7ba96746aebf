"""Where a batch's lines meet walls: exact geometry, for the few panels that each comes near.

Each lane gets a list of meetings, in no order. Most lanes have about as many, so what follows takes
the first meeting of every lane at once, then the second, and so on.
"""

from arenalos._hex.model.meeting import (
    CROSSED,
    MISSED,
    ROOT_3,
    SIGHT_X,
    SIGHT_Y,
    TINY,
    ray_between,
    smaller,
)
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Levels
from arenalos._hex.sight.kernel.rules import wall_cover
from arenalos._hex.sight.kernel.storeys.batch import (
    ACROSS,
    DEPTH,
    DOWN,
    EYE,
    HALF,
    OFFERED,
    SOURCE,
    TARGET,
    BatchSpan,
    LineBatch,
    Source,
    line_row,
    sight_offsets,
)
from arenalos._hex.sight.kernel.storeys.panels import (
    A_WORD,
    AT_START,
    COVERS,
    CROSSING,
    END_STRETCH,
    FIRST_STRETCH,
    OUTER,
    ROW_SHIFT,
    PanelArrays,
    arc_around,
    bearings,
    behind,
    ends_of,
    panels_toward,
    passing,
)
from arenalos._hex.sight.kernel.walls import meet_wall, nudge, past_border
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.floats import store_reals, to_doubles
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, greatest, lane_bits, load, store

# A hex's far corner is 4 + sqrt(3) from a sight point in it. The rest is room for rounding.
_OWN_HEX = (4.001 + ROOT_3) ** 2


@inline
def _keep(batch: LineBatch, lane: int, meeting: int, t: float) -> int:
    """Add a meeting to a lane's list, unless it is 0. Returns its place in `met`.

    A full list takes any more in its last place, and its line is then left to the tracer.
    """
    n = batch.counts[lane] + 0
    batch.met[n * WIDTH + lane], batch.starts[n * WIDTH + lane] = meeting, t
    batch.counts[lane] = min(n + (meeting > 0), len(batch.fills) - 1)
    return n * WIDTH + lane


@inline
def _on_border(batch: LineBatch, source: Source, lane: int, end: int, t: float) -> bool:
    """Whether a line is on the border of its source's or its target's hex at `t`."""
    x = SIGHT_X[source.half] + t * batch.rays[0, lane] - 6 * batch.lines[ACROSS, lane] * end
    y = SIGHT_Y[source.half] + t * batch.rays[1, lane] - 2 * batch.lines[DOWN, lane] * end
    return abs(past_border(x, y)) <= TINY


@noinline
def _meet_stretches(
    walls: PanelArrays, batch: LineBatch, source: Source, walks: bool, panel: int, lane: int
) -> None:
    """Meet one line with each stretch of a panel, exactly as the tracer does.

    This is for the rare cases: a line that runs along the wall, or meets it near one of its own
    ends, where the wall may give cover.
    """
    across, down, half = (
        batch.lines[ACROSS, lane],
        batch.lines[DOWN, lane],
        batch.lines[HALF, lane],
    )
    ray = ray_between(6 * across, 2 * down, source.half, half)
    for stretch in range(walls.panels[panel, FIRST_STRETCH], walls.panels[panel, END_STRETCH]):
        how, start, end = meet_wall(walls.stretches, stretch, source.x, source.y, ray)
        for side in range(2 if how == CROSSED else 0):
            depth = batch.lines[DEPTH, lane] if side == TARGET else source.depth
            for layer in range(depth if _on_border(batch, source, lane, side, start) else 0):
                level = batch.units[side, layer, EYE, lane] - walls.lowest
                if 0 <= level < walls.flags.shape[1] and wall_cover(walls.flags[stretch, level]):
                    batch.marks[side, layer, OFFERED, lane] = -1
        # A crossing between the two ends is that of a panel, and is kept for that one.
        known = how == MISSED or (how == CROSSED and 1e-4 < start < 1 - 1e-4)
        meeting, inset = (1 + stretch) << ROW_SHIFT | how, nudge(start, end) * walks
        for n in range(batch.counts[lane]):
            known |= batch.met[n * WIDTH + lane] == meeting
        if not known:
            batch.ends[_keep(batch, lane, meeting, start + inset)] = end - inset


@inline
def _meet_panel(
    walls: PanelArrays, batch: LineBatch, source: Source, panel: int, lanes: int
) -> int:
    """Keep where some lanes' lines plainly cross or graze a panel.

    This is the common part of `model/meeting.meet`, with what depends only on the source done once.
    Returns a bit for each lane that needs `_meet_stretches`.
    """
    ends = px, py, qx, qy = ends_of(walls, panel, source)
    reach, rare = walls.paths[panel, arrays.REACH] ** 2, 0
    crossing, covers = walls.panels[panel, CROSSING], walls.panels[panel, COVERS]
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        dx, dy = batch.rays[0, lane], batch.rays[1, lane]
        (p_side, q_side), (source_side, target_side), astride, crosses = passing(ends, dx, dy)
        if astride:
            if crosses:
                t = source_side / (q_side - p_side)
                _keep(batch, lane, crossing, t)
                if covers and smaller(t, 1 - t) ** 2 * (dx * dx + 3 * dy * dy) < _OWN_HEX:
                    beside = _on_border(batch, source, lane, SOURCE, t)
                    rare |= (beside | _on_border(batch, source, lane, TARGET, t)) << lane
                continue
        else:
            length, at_end = dx * dx + 3 * dy * dy, abs(q_side) < abs(p_side)
            if 3 * smaller(p_side**2, q_side**2) > reach * length:
                continue
            t = (qx * dx + 3 * qy * dy if at_end else px * dx + 3 * py * dy) / length
            if 0 < t < 1 and abs(p_side - q_side) > TINY:
                _keep(batch, lane, walls.panels[panel, AT_START + at_end], t)
                continue
        # It may just touch the panel if either of its ends is within reach of the panel's line.
        nearer = 3 * smaller(source_side**2, target_side**2)
        length = (qx - px) ** 2 + 3 * (qy - py) ** 2
        rare |= (source_side * target_side <= 0 or nearer <= reach * length) << lane
    return rare


@noinline
def meet_walls(
    walls: PanelArrays,
    batch: LineBatch,
    source: Source,
    shape: BatchSpan,
    walks: bool,
    view: Levels,
) -> int:
    """List the meetings of a batch's lines with walls. Returns the most that any lane has."""
    across, down, half = (
        line_row(batch.lines, ACROSS),
        line_row(batch.lines, DOWN),
        line_row(batch.lines, HALF),
    )
    east, south = sight_offsets(half)
    dx = to_doubles(across * 6) + (to_doubles(east) * ROOT_3 - SIGHT_X[source.half])
    store_reals(batch.rays, 0, dx)
    store_reals(batch.rays, WIDTH, to_doubles(down + down + south - int(SIGHT_Y[source.half])))
    store(batch.counts, 0, 0)
    angles, distances = bearings(across, down, half, source.half)
    targets, hits = arc_around(angles, distances, shape.live), 0
    for first in range(0, walls.total, A_WORD):
        panels = panels_toward(view, first, walls.total, OUTER, targets)
        while panels:
            panel = first + trailing_zeros(panels)
            panels &= panels - 1
            lanes = shape.live & lane_bits(behind(view, panel, OUTER, angles, distances))
            batch.hits[hits], hits = panel << WIDTH | lanes, hits + (lanes > 0)
    for hit in range(hits):
        panel, lanes = batch.hits[hit] >> WIDTH, batch.hits[hit] & (1 << WIDTH) - 1
        rare = _meet_panel(walls, batch, source, panel, lanes)
        while rare:
            _meet_stretches(walls, batch, source, walks, panel, trailing_zeros(rare))
            rare &= rare - 1
    return greatest(load(batch.counts, 0))
