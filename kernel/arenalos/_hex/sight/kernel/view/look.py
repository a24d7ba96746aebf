"""The view kernel's main loop: each source, each ring, each fan of lines to it, each sector."""

from typing import Any, NamedTuple

import numpy as np

from arenalos._core.matrix.cell import VISIBLE
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import (
    UNRESOLVED,
    Bytes,
    Cells,
    Ints,
    Longs,
    Settings,
    Voxels,
)
from arenalos._hex.sight.kernel.exact.resolve import list_unresolved, trace_pairs
from arenalos._hex.sight.kernel.lane_rules import pick_lanes
from arenalos._hex.sight.kernel.shadows import shade_walls
from arenalos._hex.sight.kernel.view.fans import NEAR, Fan, fan_at, plan_fan, target_count
from arenalos._hex.sight.kernel.view.planes import (
    AXES,
    EYE,
    STATE,
    UNDER_ANOTHER,
    UNIT_PLANES,
    ViewPlanes,
    file_and_address,
)
from arenalos._hex.sight.kernel.view.rings import Sector, Targets, follow, spread, structure_at_ends
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import (
    WIDTH,
    lane_bits,
    lane_mask,
    minimum,
    next_lanes,
    store,
    where,
)
from arenalos._jit.shuffle import lane_numbers

_SECTORS = 2 * AXES
# Columns of `_Room.sectors`: the source's file and address in the sector's layout; and for the ring
# in hand, the numbers of the first and the end of the side's hexes that may have targets.
_FILE, _ADDRESS, _FIRST, _END, _SECTOR_COLUMNS = range(5)


class _Room(NamedTuple):
    """The arrays that one thread works in."""

    sectors: Longs  # [sector, column]
    windows: Ints  # these two become those of each far `Fan`
    places: Bytes
    cells: Cells  # a vector


@inline
def _look_along(
    rules: Settings,
    sector: Sector,
    fan: Fan,
    units: Bytes,
    indices: Ints,
    needed: int,
    wanted: int,
    room: Cells,
    cells: Cells,
) -> None:
    """Write the cells of a fan's targets in one sector.

    Only those count that have a bit in `wanted`, and every flag of `needed` in their states.
    """
    lanes, size = lane_numbers(), indices.shape[1]
    at, past = sector.address + fan.range * sector.step + fan.first, lanes > fan.divided
    kept = (2 << fan.divided) - 1
    on_side = lane_mask(wanted & kept | wanted << 1 & ~kept)
    layer = 0
    while lane_bits(on_side):
        eyes = spread(units, (layer * UNIT_PLANES + EYE) * size + at, past)
        states = spread(units, (layer * UNIT_PLANES + STATE) * size + at, past)
        on_side &= eyes > -1
        if not lane_bits(on_side):
            break
        found = follow(
            rules, sector, fan, Targets(on_side & (states & needed == needed), eyes, states)
        )
        if sector.has_structure:
            unsure = structure_at_ends(sector, fan, past) > minimum(eyes, sector.eye)
            found = where(unsure & ~(found == 0), UNRESOLVED, found)
        if fan.divided < WIDTH:
            picked = pick_lanes(rules, found, next_lanes(found))
            found = where(past, next_lanes(found), where(lanes == fan.divided, picked, found))
        store(room, 0, found)
        seen, columns = lane_bits(~(found == 0)) & wanted, indices[layer, at:]
        while seen:
            lane = trailing_zeros(seen)
            seen &= seen - 1
            cells[columns[lane]] = room[lane]
        on_side, layer = on_side & (states & UNDER_ANOTHER > 0), layer + 1


@inline
def _step(planes: ViewPlanes, sector: int) -> int:
    """The step from hex 0 of a side to hex 0 of the next. An odd sector's files count down."""
    pitch = planes.pitches[sector >> 1]
    return -pitch if sector & 1 else pitch - 1


@inline
def _find_sides(planes: ViewPlanes, sectors: Longs, distance: int) -> None:
    """Set the _FIRST and _END of each sector, for one ring."""
    for sector in range(_SECTORS):
        falls, first, end = sector & 1, 0, 0
        file = sectors[sector, _FILE] + (-distance if falls else distance)
        if 0 <= file < planes.spans.shape[1]:
            corner = sectors[sector, _ADDRESS] + distance * _step(planes, sector)
            # Two sides share each corner of a ring, and one of them takes it.
            first = max(falls, planes.spans[sector >> 1, file, 0] - corner)
            end = min(distance + falls, planes.spans[sector >> 1, file, 1] - corner)
        sectors[sector, _FIRST], sectors[sector, _END] = first, end


@noinline
def _look(
    rules: Settings,
    window: Window,
    planes: ViewPlanes,
    sources: Ints,
    n: int,
    back: int,
    near: tuple[Ints, Bytes],
    room: _Room,
    cells: Cells,
) -> None:
    """Write the cells with sight from source `n` to the targets of `planes` in other hexes."""
    eye, state = sources[n, arrays.EYE] - window.datum, sources[n, arrays.STATE] + 0
    needed = arrays.SUBMERGED & ~state if window.under_water else 0  # two waders look above it
    sectors, furthest, planned = room.sectors, 0, 0
    for sector in range(_SECTORS):
        file, address = file_and_address(window, planes, sector >> 1, sources, n)
        sectors[sector, _FILE], sectors[sector, _ADDRESS] = file, address
        files = planes.spans.shape[1] if sector > 1 else window.columns
        furthest = max(furthest, file if sector & 1 else files - 1 - file)
    for distance in range(1, min(furthest, rules.sight_range) + 1):
        _find_sides(planes, sectors, distance)
        first = 0
        while first <= distance:
            windows, places = near if distance < NEAR else (room.windows, room.places)
            fan = fan_at(distance, first, planned * (distance < NEAR), windows, places)
            count, planned, busy = target_count(fan), planned + distance, 0
            for sector in range(_SECTORS):
                start, end = sectors[sector, _FIRST], sectors[sector, _END]
                busy |= (max(start, first) < min(end, first + count)) << sector
            if busy and distance >= NEAR:
                plan_fan(fan)
            while busy:
                sector = trailing_zeros(busy)
                busy &= busy - 1
                start = max(sectors[sector, _FIRST] - first, 0)
                end = min(sectors[sector, _END] - first, count)
                axis, wanted = sector >> 1, (1 << end) - (1 << start)
                address, step = sectors[sector, _ADDRESS], _step(planes, sector)
                own = Sector(
                    planes.tops[axis], address, step, eye, state, back, planes.has_structure
                )
                units, indices = planes.units[axis], planes.indices[axis]
                _look_along(rules, own, fan, units, indices, needed, wanted, room.cells, cells)
            first += count


@inline
def _can_look(window: Window, source: Ints) -> bool:
    """Whether a source has lines on the side of the water's surface that a window is for."""
    state = source[arrays.STATE]
    is_there = state & arrays.WET if window.under_water else not state & arrays.SUBMERGED
    return bool(is_there) and not state & arrays.BLIND


@inline
def _leave_close(voxels: Voxels, source: Ints, targets: Ints, cells: Cells) -> None:
    """Leave unresolved the targets in the source's own hex, and inside its own building."""
    address, first, end = source[arrays.ADDRESS], 0, len(targets)
    while first < end:
        middle = first + end >> 1
        is_before = targets[middle, arrays.ADDRESS] < address
        first, end = (middle + 1, end) if is_before else (first, middle)
    while first < len(targets) and targets[first, arrays.ADDRESS] == address:
        cells[first], first = UNRESOLVED, first + 1
    for n in range(len(targets) if source[arrays.STATE] & arrays.INSIDE else 0):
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
    sources: Ints,
    indexed: tuple[Any, ...],
    rows: Longs,
    back: int,
    cells: Cells,
) -> None:
    """Add the view from each source to a row of `cells`, which start as zeros.

    What is left unresolved is traced.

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
    rings = min(planes.spans.shape[1], rules.sight_range)
    room = _Room(
        np.empty((_SECTORS, _SECTOR_COLUMNS), np.int64),
        np.empty(2 * rings, np.int32),
        np.empty(2 * rings * WIDTH, np.int8),
        np.empty(WIDTH, np.uint8),
    )
    targets = indexed[0]
    views = np.zeros((1, len(targets)), np.uint8)
    view = views[0]
    for n in range(len(sources)):
        source, row = sources[n], cells[rows[n]]
        if not window.datum <= source[arrays.EYE] <= window.highest_eye:
            for column in range(len(view)):
                view[column] = UNRESOLVED
        elif _can_look(window, source):
            _look(rules, window, planes, sources, n, back, near, room, view)
            if len(voxels.walls):
                shade_walls(sight, sources[n : n + 1], indexed, 0, 0, views, room.cells)
        _leave_close(voxels, source, targets, view)
        _add_view(view, row)
        pairs = list_unresolved(cells, rows[n : n + 1], False)
        for pair in range(len(pairs)):
            pairs[pair, 0] = n
        traced = trace_pairs(sight, sources, targets, pairs)
        for pair in range(len(pairs)):
            row[pairs[pair, 1]] = traced[pair, back]
