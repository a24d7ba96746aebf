"""Which walls the lines from one sight point can meet.

A *stretch* is a straight run of wall at some levels. Those of different storeys overlap, so they
are cut into *panels*, along which no stretch begins or ends. A line that crosses a panel meets all
its stretches in one place:

    upper storey    ==========     ==========
    lower storey    ====================
    panels          |    0    |  1 | 2 |  3 |

Seen from the source, a panel covers an *arc* of directions beyond some distance. The arcs of all
panels are the source's *view*. An arc is a bound, like a box round a shape: 32 panels are tested
against the arc round a batch at once, and then 32 targets against each panel that is left.

Directions are diamond angles: they rise with the true angle, cost one division, and fill the 16
bits of a lane in one turn. So lanes wrap round just as angles do.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.model.meeting import (
    CROSSED,
    GRAZED,
    ROOT_3,
    SIGHT_X,
    SIGHT_Y,
    TINY,
    straddling,
)
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Floats, Ints, Levels, Voxels
from arenalos._hex.sight.kernel.rules import wall_cover
from arenalos._hex.sight.kernel.storeys.batch import Source, sight_offsets
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.floats import (
    Reals,
    at_least,
    at_most,
    bits_of,
    load_reals,
    square_root,
    to_singles,
    truncated,
)
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    greatest,
    in_whole_vectors,
    lane_bits,
    lane_mask,
    least,
    load,
    maximum,
    minimum,
    store,
    to_16_bits,
    where,
)

A_WORD = 2 * WIDTH  # panels, with a bit for each
_Arc = tuple[int, int, int]
_QUARTER, _HALF_TURN, _TURN = 1 << 14, 1 << 15, 1 << 16
_STEPS_A_UNIT = 3  # distances are kept in thirds, so that the largest map's diagonal fits a lane
_NEVER = 32_000  # a distance that no target is beyond
_SLACK = 0.01  # of distance, far above the rounding of 32-bit floats

# A *meeting* is one number. Its HOW bits say how the wall is met, its DIVIDING bit marks the
# crossing of a wall that runs north-south through hexes' centres, and from ROW_SHIFT up it is a row
# of `fills`.
HOW, DIVIDING, ROW_SHIFT = 3, 4, 3
# Columns of PanelArrays.panels:
#   CROSSING          the meeting of a line that crosses the panel
#   AT_START, AT_END  the meeting of one that grazes that end, or 0 if no stretch ends there
#   FIRST_STRETCH     the panel's stretches are among those from here up to END_STRETCH
#   COVERS            whether any of them has a top at the level of an eye
CROSSING, AT_START, AT_END, FIRST_STRETCH, END_STRETCH, COVERS, PANEL_COLUMNS = range(7)
# Rows of `shapes`, in true proportion and from the window's corner. EAST, SOUTH is a unit vector.
FROM_X, FROM_Y, EAST, SOUTH, LENGTH, REACH, SHAPE_ROWS = range(7)
# Rows of a view. An arc has three: its START and its SPAN, both moved by half a turn so that signed
# comparisons work, and the distance that it lies BEYOND. A line can meet the panel only in its
# OUTER arc, can cross it only in its MIDDLE arc, and surely does in its INNER arc. There it is
# closed from FIRST_BAND to END_BAND. Unless that spans the source's eyes, MIDDLE is empty.
START, SPAN, BEYOND = range(3)
OUTER, MIDDLE, INNER, FIRST_BAND, END_BAND, VIEW_ROWS = 0, 3, 6, 9, 10, 11


class PanelArrays(NamedTuple):
    """The panels, and the stretches that they were cut from. Arrays by panel hold whole vectors."""

    total: int  # of panels
    paths: Floats  # [panel, column], as Voxels.walls
    panels: Ints  # [panel, column]
    shapes: NDArray[np.float32]  # [row, panel]
    runs: Levels  # [band, first or end, panel]: the run of filled bands around a filled one
    fills: Bytes  # [chunk, row]: no wall, then each stretch, then three rows for each panel
    stretches: Floats  # Voxels.walls
    flags: Bytes  # [stretch, level - lowest]
    lowest: int  # above the window's datum


@inline
def _in_one_run(stretches: Floats, one: int, other: int) -> bool:
    """Whether two stretches lie on one straight line, and are equally thick."""
    x, y = stretches[one, arrays.START_X], stretches[one, arrays.START_Y]
    dx, dy = stretches[one, arrays.END_X] - x, stretches[one, arrays.END_Y] - y
    aside = abs(
        dx * (stretches[other, arrays.START_Y] - y) - dy * (stretches[other, arrays.START_X] - x)
    )
    aside += abs(
        dx * (stretches[other, arrays.END_Y] - y) - dy * (stretches[other, arrays.END_X] - x)
    )
    return aside < TINY and stretches[one, arrays.REACH] == stretches[other, arrays.REACH]


@inline
def _gather_stretches(
    walls: PanelArrays, covers: Bytes, panel: int, first: int, end: int, axis: int
) -> None:
    """Give a panel the bands and the cover of those stretches, from `first` to `end`, along it."""
    own, start = walls.panels[panel], walls.paths[panel, arrays.START_X + axis]
    for stretch in range(first, end):
        begins = walls.stretches[stretch, arrays.START_X + axis]
        ends = walls.stretches[stretch, arrays.END_X + axis]
        if not begins <= start < ends:
            continue
        own[FIRST_STRETCH] = own[FIRST_STRETCH] if own[END_STRETCH] else stretch
        own[END_STRETCH], own[COVERS] = stretch + 1, own[COVERS] | covers[stretch]
        # A line that crosses a stretch does not graze it, so only one that ends here is grazed.
        met = True, begins == start, ends == walls.paths[panel, arrays.END_X + axis]
        for way in range(3):
            row = 1 + len(walls.stretches) + 3 * panel + way
            for chunk in range(len(walls.fills)):
                if met[way] and walls.fills[chunk, 1 + stretch]:
                    walls.fills[chunk, row] |= walls.fills[chunk, 1 + stretch]
                    own[way] = row << ROW_SHIFT | (GRAZED if way else CROSSED)
    if own[CROSSING] and axis and walls.paths[panel, arrays.START_X] % 6 == 0:
        own[CROSSING] |= DIVIDING


@inline
def _shape_panel(window: Window, walls: PanelArrays, panel: int) -> None:
    """Fill a panel's `shapes` and `runs`."""
    path, shapes, first = walls.paths[panel], walls.shapes, 0
    east, south = (
        path[arrays.END_X] - path[arrays.START_X],
        (path[arrays.END_Y] - path[arrays.START_Y]) * ROOT_3,
    )
    length = math.sqrt(east * east + south * south)
    shapes[FROM_X, panel] = path[arrays.START_X] - 6 * window.west
    shapes[FROM_Y, panel] = (path[arrays.START_Y] - 4 * window.north) * ROOT_3
    shapes[EAST, panel], shapes[SOUTH, panel] = east / length, south / length
    shapes[LENGTH, panel], shapes[REACH, panel] = length, path[arrays.REACH] + _SLACK
    row = walls.panels[panel, CROSSING] >> ROW_SHIFT
    for band in range(len(walls.runs) + 1):
        if band == len(walls.runs) or not walls.fills[band >> 3, row] >> (band & 7) & 1:
            for filled in range(first, band):
                walls.runs[filled, 0, panel], walls.runs[filled, 1, panel] = first, band
            first = band + 1


@kernel
def cut_panels(
    parts: tuple[Any, ...], frame: tuple[int, ...], bottoms: Ints, eyes: Bytes
) -> tuple[Any, ...]:
    """The fields of the `PanelArrays` for the walls of the `Voxels` with those `parts`.

    `eyes` flags the levels that have an eye. Stretches head east or south. Those on one line should
    be consecutive: if not, only speed is lost.
    """
    voxels, window = Voxels(*parts), Window(*frame)
    room = in_whole_vectors(2 * len(voxels.walls))  # there is under one panel for each end
    covers = np.zeros(len(voxels.walls), np.int8)
    walls = PanelArrays(
        0,
        np.empty((room, 5)),
        np.zeros((room, PANEL_COLUMNS), np.int32),
        np.zeros((SHAPE_ROWS, room), np.float32),
        np.zeros((len(bottoms), 2, room), np.int16),
        np.zeros((len(bottoms) + 7 >> 3, 1 + len(voxels.walls) + 3 * room), np.int8),
        voxels.walls,
        voxels.wall_voxels,
        voxels.lowest_wall - window.datum,
    )
    stretches, levels = walls.stretches, walls.flags.shape[1]
    for stretch in range(len(stretches)):
        for level in range(max(walls.lowest, 0), min(walls.lowest + levels, len(eyes))):
            top = wall_cover(walls.flags[stretch, level - walls.lowest])
            covers[stretch] |= eyes[level] and top > 0
        for band in range(len(bottoms)):
            level = bottoms[band] - walls.lowest
            if 0 <= level < levels and walls.flags[stretch, level] & arrays.FILLED:
                walls.fills[band >> 3, 1 + stretch] |= 1 << (band & 7)

    count = first = 0
    while first < len(stretches):
        end, axis = (
            first + 1,
            int(stretches[first, arrays.START_X] == stretches[first, arrays.END_X]),
        )
        while end < len(stretches) and _in_one_run(stretches, first, end):
            end += 1
        start = -np.inf, -np.inf
        while True:
            cut = np.inf, np.inf
            for stretch in range(first, end):
                for x in (arrays.START_X, arrays.END_X):
                    if start[axis] < stretches[stretch, x + axis] < cut[axis]:
                        cut = stretches[stretch, x], stretches[stretch, x + 1]
            if cut[0] == np.inf:
                break
            for column, value in enumerate((*start, *cut, stretches[first, arrays.REACH])):
                walls.paths[count, column] = value
            walls.panels[count, END_STRETCH], start = 0, cut
            _gather_stretches(walls, covers, count, first, end, axis)
            if walls.panels[count, CROSSING] or walls.panels[count, COVERS]:
                _shape_panel(window, walls, count)
                count += 1
        first = end
    return (count, *walls[1:])


@inline
def _angle(x: Reals, y: Reals) -> Lanes:
    """The diamond angles of 32 points."""
    angle = truncated(x / (abs(x) + abs(y) + 1e-9) * -_QUARTER + _QUARTER)
    return where(bits_of(y), -angle, angle)


@inline
def _distance(squared: Reals) -> Lanes:
    """Distances as a view holds them, from their squares."""
    return truncated(square_root(squared) * _STEPS_A_UNIT)


@inline
def bearings(across: Lanes, down: Lanes, halves: Lanes, own_half: int) -> tuple[Lanes, Lanes]:
    """The angles and distances of sight points so many columns and half hexes from the source."""
    east, south = sight_offsets(halves)
    x = to_singles(across * 6) + (to_singles(east) * ROOT_3 - SIGHT_X[own_half])
    y = to_singles(down + down + south - int(SIGHT_Y[own_half])) * ROOT_3
    return to_16_bits(_angle(x, y)), to_16_bits(_distance(x * x + y * y))


@inline
def _put(view: Levels, first: int, row: int, lanes: Lanes) -> None:
    """Store one row of a view, for the 32 panels from `first` on."""
    store(view, first * VIEW_ROWS + row * WIDTH, to_16_bits(lanes))


@inline
def _get(view: Levels, first: int, row: int) -> Lanes:
    """One row of a view, for the 32 panels from `first` on."""
    return load(view, first * VIEW_ROWS + row * WIDTH)


@inline
def _item(view: Levels, panel: int, row: int) -> int:
    """One panel's item in a row of a view."""
    return view[(panel & -WIDTH) * VIEW_ROWS + row * WIDTH + (panel & WIDTH - 1)]


@inline
def _put_arc(view: Levels, first: int, arc: int, start: Lanes, span: Lanes, beyond: Lanes) -> None:
    _put(view, first, arc + START, start + _HALF_TURN)
    _put(view, first, arc + SPAN, minimum(span, _TURN - 1) - _HALF_TURN)
    _put(view, first, arc + BEYOND, minimum(beyond, _NEVER))


@noinline
def view_panels(walls: PanelArrays, source: Source, view: Levels) -> bool:
    """Fill a source's `view`, which holds the rows of 32 panels, then of the next 32, and so on.

    Returns whether any panel fills all the bands of the source's eyes, and so may hide a target.
    """
    x, low, high = 6 * source.column + SIGHT_X[source.half], source.low, source.high
    y = (2 * source.down + SIGHT_Y[source.half]) * ROOT_3
    shapes, room, closing = walls.shapes, walls.shapes.shape[1], 0
    for first in range(0, walls.total, WIDTH):
        px = load_reals(shapes, FROM_X * room + first) - x
        py = load_reals(shapes, FROM_Y * room + first) - y
        east = load_reals(shapes, EAST * room + first)
        south = load_reals(shapes, SOUTH * room + first)
        length = load_reals(shapes, LENGTH * room + first)
        reach = load_reals(shapes, REACH * room + first)
        # Where its start and its end are along its own line, from the point of that nearest (x, y).
        aside, before = px * south - py * east, px * east + py * south
        after = before + length
        along = at_least(at_least(before, -after), 0)
        nearest = square_root(aside * aside + along * along) + 1e-9
        along = at_least(-before, after)
        furthest = _distance(aside * aside + along * along) + _STEPS_A_UNIT

        one, other = _angle(px, py), _angle(px + east * length, py + south * length)
        start, end = where(bits_of(aside), other, one), where(bits_of(aside), one, other)
        span = maximum((end - start + _QUARTER & _TURN - 1) - _QUARTER, 0)  # edge on, it may be -1
        # The wall's thickness widens the arc by at most an arc sine, which this is over.
        sine = at_most(reach / nearest, 1)
        margin = truncated((sine * sine + 1) * sine * _QUARTER) + 3
        beyond = truncated((nearest - reach - 1) * _STEPS_A_UNIT) - 1
        beyond = where(lane_mask(-1 << min(walls.total - first, WIDTH)), _NEVER, beyond)
        _put_arc(view, first, OUTER, start - margin, span + margin + margin, beyond)

        margin = truncated(sine / reach * (2 * _SLACK * _QUARTER)) + 3
        end_band, span = load(walls.runs, (2 * low + 1) * room + first), span - margin - margin
        closes = (end_band > high) & to_16_bits((span > 0) & (truncated(sine) == 0))
        beyond = where(closes, beyond, _NEVER)
        _put_arc(view, first, MIDDLE, start - margin, span + margin * 4, beyond)
        _put_arc(view, first, INNER, start + margin, span, furthest)
        _put(view, first, FIRST_BAND, load(walls.runs, 2 * low * room + first))
        _put(view, first, END_BAND, end_band)
        closing |= lane_bits(closes)
    return closing > 0


@inline
def arc_around(angles: Lanes, distances: Lanes, lanes: int) -> _Arc:
    """The start and width of an arc that holds some targets, and their greatest distance."""
    used = to_16_bits(lane_mask(lanes))
    one = greatest(where(used, angles, -_HALF_TURN))
    turned = (angles - one) & used
    start = least(turned)
    return one + start, greatest(turned) - start, greatest(distances & used)


@inline
def panels_toward(view: Levels, first: int, total: int, arc: int, targets: _Arc) -> int:
    """A bit for each of the A_WORD panels from `first` on whose `arc` may hide any of some targets.

    That is two vectors of them, since each loop over such bits ends in a missed branch.
    """
    (start, span, furthest), found = targets, 0
    for at in range(first, first + A_WORD, WIDTH):
        if at < total:
            starts = _get(view, at, arc + START)
            apart = -starts + start > _get(view, at, arc + SPAN)
            apart &= starts - start > span - _HALF_TURN
            apart |= _get(view, at, arc + BEYOND) > furthest - 1
            found |= lane_bits(~apart) << at - first
    return found


@inline
def behind(view: Levels, panel: int, arc: int, angles: Lanes, distances: Lanes) -> Lanes:
    """The mask of the targets that are within a panel's `arc`, and beyond it."""
    aside = angles - _item(view, panel, arc + START) > _item(view, panel, arc + SPAN)
    return (distances > _item(view, panel, arc + BEYOND)) & ~aside


@inline
def closed_to(view: Levels, panel: int, bands: tuple[Lanes, Lanes]) -> Lanes:
    """The mask of the targets, with eyes in those `bands`, that a panel hides if it is crossed."""
    closed = bands[0] > _item(view, panel, FIRST_BAND) - 1
    return closed & ~(bands[1] > _item(view, panel, END_BAND) - 1)


@inline
def ends_of(walls: PanelArrays, panel: int, source: Source) -> tuple[float, float, float, float]:
    """The x and y of a panel's start, and of its end, from the source's sight point."""
    x, y, paths = source.x + SIGHT_X[source.half], source.y + SIGHT_Y[source.half], walls.paths
    px, py = paths[panel, arrays.START_X] - x, paths[panel, arrays.START_Y] - y
    return px, py, paths[panel, arrays.END_X] - x, paths[panel, arrays.END_Y] - y


@inline
def passing(ends: tuple[float, float, float, float], dx: float, dy: float) -> Any:
    """How a line from the source passes a panel with these `ends`.

    Returns the side of each end, and of each end of the line; whether the panel is astride the
    line; and whether the line plainly crosses it.
    """
    px, py, qx, qy = ends
    p_side, q_side, astride = straddling(dx, dy, px, py, qx, qy)
    source_side = px * qy - py * qx
    target_side = source_side + p_side - q_side
    crosses = astride & (source_side * target_side < -TINY)
    return (p_side, q_side), (source_side, target_side), astride, crosses
