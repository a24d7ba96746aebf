"""The view kernel's main loop: each source, each two rings, each fan to them, each sector."""

from typing import Any, NamedTuple

import numpy as np

from arenalos._core.matrix.cell import VISIBLE
from arenalos._hex.model import grid
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import (
    UNRESOLVED,
    Body,
    Bytes,
    Cells,
    Ints,
    Levels,
    Longs,
    Settings,
    Voxels,
)
from arenalos._hex.sight.kernel.compile import place_unit
from arenalos._hex.sight.kernel.exact.resolve import list_unresolved, trace_pairs
from arenalos._hex.sight.kernel.extents import Extent
from arenalos._hex.sight.kernel.lane_rules import has_sight, pick_lanes
from arenalos._hex.sight.kernel.shadows import shade_walls
from arenalos._hex.sight.kernel.view.fans import NEAR, Fan, fan_at, is_outer, outer_count, plan_fan
from arenalos._hex.sight.kernel.view.planes import (
    AXES,
    END,
    END_RARE,
    EYE,
    FIRST,
    FIRST_RARE,
    RARE_TOP,
    STATE,
    UNDER_ANOTHER,
    UNIT_PLANES,
    ViewPlanes,
    file_and_address,
)
from arenalos._hex.sight.kernel.view.rings import (
    Sector,
    Targets,
    at_targets,
    cells_of,
    first_targets,
    packed_points,
    structure_at_ends,
)
from arenalos._hex.sight.kernel.window import Window, in_one_hex
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    lane_bits,
    lane_mask,
    like,
    load,
    maximum,
    minimum,
    next_lanes,
    store,
    where,
)
from arenalos._jit.shuffle import lane_numbers
from arenalos._jit.transpose import HALF_WIDTH

_SECTORS = 2 * AXES
_SIDE_ITEMS = HALF_WIDTH // 2  # so the sides of a fan's two rings make one vector


class _Room(NamedTuple):
    """The arrays that one thread works in."""

    corners: Longs  # [sector]: its `Sector.address` and `step`
    # [ring, first or end, sector]: the numbers between which the hexes of a side may have targets.
    sides: Levels
    spans: Levels  # [first or end, lane]: the same for the halves of one fan, from `_find_spans`
    unpacked: Ints  # [sector]: its `Sector.unpacked`
    windows: Ints  # these two become those of each far `Fan`
    places: Bytes
    # The cells that the fans at one range have found, and where each goes in the view. Listing
    # whole vectors, and writing them out later, is quicker than a loop over each one's targets.
    found: Cells
    columns: Ints


@inline
def _look_along(
    rules: Settings, planes: ViewPlanes, sector: Sector, fan: Fan, targets: Targets, points: Lanes
) -> Lanes:
    """The cell of each target of a fan in one sector, from the `packed_points` of its lines."""
    lanes, found = lane_numbers(), cells_of(rules, sector, fan, targets, points)
    past = lanes > fan.divided
    if planes.has_structure:
        unsure = structure_at_ends(sector, fan) > minimum(targets.eyes, sector.eye)
        found = where(unsure & ~(found == 0), UNRESOLVED, found)
    if fan.divided < WIDTH:
        picked = pick_lanes(rules, found, next_lanes(found))
        found = where(past, next_lanes(found), where(lanes == fan.divided, picked, found))
    return found


@inline
def _find_spans(room: _Room, fan: Fan) -> int:
    """Cut the `sides` down to a fan, in `spans`. Returns a bit for each sector that keeps any."""
    at, outer = fan.range * HALF_WIDTH, is_outer()
    first, end = load(room.sides, at), load(room.sides, at + _SIDE_ITEMS)
    start = where(outer, like(first, fan.outer), fan.inner)
    first = maximum(first - start, 0)
    end = minimum(end - start, where(outer, like(end, outer_count(fan)), HALF_WIDTH))
    kept = end > first
    store(room.spans, 0, first & kept)
    store(room.spans, WIDTH, end & kept)
    return (lane_bits(kept) | lane_bits(kept) >> HALF_WIDTH) & (1 << _SECTORS) - 1


@inline
def _wanted(spans: Levels, sector: int) -> int:
    """A bit for each hex of a fan that is in a sector's `spans`, the inner half's first."""
    inner = (1 << spans[1, sector]) - (1 << spans[0, sector])
    outer = (1 << spans[1, HALF_WIDTH + sector]) - (1 << spans[0, HALF_WIDTH + sector])
    return inner | outer << HALF_WIDTH


@inline
def _targets(planes: ViewPlanes, sector: Sector, fan: Fan, layer: int, wanted: int) -> Targets:
    """The units of one layer at the ends of a fan's lines, in the hexes that are `wanted`."""
    start, size = layer * UNIT_PLANES * planes.indices.shape[1], planes.indices.shape[1]
    eyes = at_targets(sector, fan, planes.units, start + EYE * size)
    states = at_targets(sector, fan, planes.units, start + STATE * size)
    kept = (2 << fan.divided) - 1
    return Targets(lane_mask(wanted & kept | wanted << 1 & ~kept) & (eyes > -1), eyes, states)


@inline
def _list(
    planes: ViewPlanes,
    sector: Sector,
    fan: Fan,
    layer: int,
    found: Lanes,
    room: _Room,
    listed: int,
    spare: int,
) -> None:
    """Put a fan's cells in the list. Those with no sight go to the column `spare`."""
    (inner, outer), start = first_targets(sector, fan), layer * planes.indices.shape[1]
    halves = load(planes.indices, start + outer - HALF_WIDTH), load(planes.indices, start + inner)
    store(room.found, listed, found)
    store(room.columns, listed, where(found == 0, spare, where(is_outer(), halves[0], halves[1])))


@inline
def _find_sides(
    planes: ViewPlanes, room: _Room, sector: int, file: int, eye: int, rings: int
) -> None:
    """Fill one sector's `sides` and `unpacked`, for a source in one of its files."""
    falls, spans, sides = sector & 1, planes.spans[sector >> 1], room.sides
    address, step = room.corners[sector, 0], room.corners[sector, 1]
    inside, listed = min(file if falls else spans.shape[1] - 1 - file, rings), 0
    was_rare = False
    for ring in range(1, inside + 1):
        own, corner = file - ring if falls else file + ring, address + ring * step
        # Two sides share each corner of a ring, and one of them takes it.
        first = max(spans[FIRST, own] - corner, falls)
        end = min(spans[END, own] - corner, ring + falls)
        sides[ring, 0, sector], sides[ring, 1, sector] = min(first, ring + 1), max(end, 0)
        is_rare = (spans[FIRST_RARE, own] <= corner + ring) & (spans[END_RARE, own] > corner)
        is_rare &= spans[RARE_TOP, own] > eye
        room.unpacked[sector, listed] = ring - 1  # the stage with this ring and the one before
        listed, was_rare = listed + ((is_rare | was_rare) & (ring > 1)), is_rare
    room.unpacked[sector, listed], room.unpacked[sector, listed + 1] = max(inside, 1), rings
    for ring in range(inside + 1, rings + 2):
        sides[ring, 0, sector] = sides[ring, 1, sector] = 0


@inline
def _most_rings(rules: Settings, planes: ViewPlanes) -> int:
    """A bound on the range of any target that can be seen."""
    return min(planes.spans.shape[2], rules.sight_range)


@noinline
def _look(
    rules: Settings,
    window: Window,
    planes: ViewPlanes,
    sources: Ints,
    back: int,
    near: tuple[Ints, Bytes],
    room: _Room,
    cells: Cells,
) -> None:
    """Write the cells with sight from the one source to the targets of `planes` in other hexes.

    The last of `cells` is spare.
    """
    eye, state = sources[0, arrays.EYE] - window.datum, sources[0, arrays.STATE] + 0
    needed = arrays.SUBMERGED & ~state if window.under_water else 0  # two waders look above it
    rings = planned = 0
    column, row = sources[0, arrays.COLUMN] - window.west, sources[0, arrays.ROW] - window.north
    for corner in range(4):  # of the window and its border, which no target is further than
        far = (window.columns - 1) * (corner & 1), (window.rows + 1) * (corner >> 1) - 1
        rings = min(max(rings, grid.distance(column, row, *far)), _most_rings(rules, planes))
    for sector in range(_SECTORS):
        file, address = file_and_address(window, planes, sector >> 1, column, row)
        pitch = planes.pitches[sector >> 1]  # an odd sector's files count down
        room.corners[sector, 0], room.corners[sector, 1] = (
            address,
            -pitch if sector & 1 else pitch - 1,
        )
        _find_sides(planes, room, sector, file, eye, rings)
    for distance in range(1, rings + 1, 2):
        inner = outer = listed = 0
        while outer <= distance + 1:
            windows, places = near if distance < NEAR else (room.windows, room.places)
            fan = fan_at(distance, inner, outer, planned * (distance < NEAR), windows, places)
            planned, busy, layer = planned + distance, _find_spans(room, fan), 0
            if busy and distance >= NEAR:
                plan_fan(fan)
            while busy:
                sector = trailing_zeros(busy)
                address, step = room.corners[sector, 0], room.corners[sector, 1]
                own = Sector(planes.tops, address, step, eye, state, back, room.unpacked[sector])
                targets = _targets(planes, own, fan, layer, _wanted(room.spans, sector))
                present = targets.present & (targets.states & needed == needed)
                points = packed_points(rules, own, fan, targets.eyes, present)
                if lane_bits(has_sight(rules, points)):
                    found = _look_along(rules, planes, own, fan, targets, points)
                    _list(planes, own, fan, layer, found, room, listed, len(cells) - 1)
                    listed += WIDTH
                layer += 1
                if not lane_bits(targets.present & (targets.states & UNDER_ANOTHER > 0)):
                    busy, layer = busy & busy - 1, 0
            inner, outer = inner + HALF_WIDTH, outer + outer_count(fan)
        for n in range(listed):
            cells[room.columns[n]] = room.found[n]


@inline
def _can_look(window: Window, source: Ints) -> bool:
    """Whether a source has lines on the side of the water's surface that a window is for."""
    state = source[arrays.STATE]
    is_there = state & arrays.WET if window.under_water else not state & arrays.SUBMERGED
    return bool(is_there) and not state & arrays.BLIND


@inline
def _settle_close(voxels: Voxels, sources: Ints, targets: Ints, states: int, cells: Cells) -> None:
    """Write the targets in the one source's own hex, and leave unresolved those in its building.

    `states` has every flag of any target.
    """
    address, first, end = sources[0, arrays.ADDRESS], 0, len(targets)
    while first < end:
        middle = first + end >> 1
        is_before = targets[middle, arrays.ADDRESS] < address
        first, end = (middle + 1, end) if is_before else (first, middle)
    while first < len(targets) and targets[first, arrays.ADDRESS] == address:
        cells[first], first = in_one_hex(voxels, sources, 0, targets, first), first + 1
    for n in range(len(targets) if sources[0, arrays.STATE] & states & arrays.INSIDE else 0):
        building = voxels.links[targets[n, arrays.ADDRESS], arrays.BUILDING]
        if building == voxels.links[address, arrays.BUILDING]:
            cells[n] = UNRESOLVED


@inline
def _add_view(view: Cells, cells: Cells) -> None:
    """Move a view into a row of cells, but for the targets that the row sees already."""
    for n in range(len(cells)):
        cells[n], view[n] = cells[n] if cells[n] & VISIBLE else view[n], 0


@kernel
def look_around(
    sight: tuple[Any, ...],
    frame: tuple[int, ...],
    laid_out: tuple[Any, ...],
    near: tuple[Ints, Bytes],
    indexed: tuple[Any, ...],
    places: Ints,
    body: tuple[int, ...],
    rows: Longs,
    back: int,
    cells: Cells,
) -> int:
    """Add the view of a `body` at each place to a row of `cells`, which start as zeros.

    What is left unresolved is traced. Returns every flag that any of these sources has.

    Args:
        frame: The window of `laid_out`. Its `highest_eye` is under its datum if the planes cannot
            serve, and then every line is traced.
        laid_out: From `lay_out`.
        near: From `plan_near`.
        indexed: The targets, as `shade_walls` takes them.
        rows: The row of each source. Where sources share one, the first to see a target counts.
        back: 1 for the shots from the targets at the sources.
    """
    voxels, rules, window = Voxels(*sight[0]), Settings(*sight[1]), Window(*frame)
    planes = ViewPlanes(*laid_out)
    rings = _most_rings(rules, planes)
    most = _SECTORS * (rings // HALF_WIDTH + 2) * len(planes.indices) * WIDTH
    room = _Room(
        np.empty((_SECTORS, 2), np.int64),
        np.empty((rings + 3, 2, _SIDE_ITEMS), np.int16),
        np.empty((2, WIDTH), np.int16),
        np.empty((_SECTORS, rings + 2), np.int32),
        np.empty(2 * rings, np.int32),
        np.empty(2 * rings * WIDTH, np.int8),
        np.empty(most, np.uint8),
        np.empty(most, np.int32),
    )
    targets = indexed[0]
    views, flags = np.zeros((1, len(targets) + 1), np.uint8), np.empty(1, np.uint8)
    view, sources, states = views[0], np.empty((1, arrays.UNIT_COLUMNS), np.int32), 0
    for n in range(len(places)):
        place_unit(voxels, rules, places, n, Body(*body), sources, 0)
        source, row = sources[0], cells[rows[n]]
        states |= source[arrays.STATE]
        if not window.datum <= source[arrays.EYE] <= window.highest_eye:
            for column in range(len(targets)):
                view[column] = UNRESOLVED
        elif _can_look(window, source):
            _look(rules, window, planes, sources, back, near, room, view)
            if len(voxels.walls):
                shade_walls(sight, sources, indexed, 0, 0, views, flags)
        _settle_close(voxels, sources, targets, Extent(*indexed[1]).states, view)
        _add_view(view, row)
        pairs = list_unresolved(cells, rows[n : n + 1], False)
        if not len(pairs):
            continue
        for pair in range(len(pairs)):
            pairs[pair, 0] = 0
        traced = trace_pairs(sight, sources, targets, pairs)
        for pair in range(len(pairs)):
            row[pairs[pair, 1]] = traced[pair, back]
    return states
