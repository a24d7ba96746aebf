"""The view kernel's main loop: each source, each sector, each side, each 32 of its hexes."""

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import VISIBLE
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Bytes, Cells, Ints, Settings, Voxels
from arenalos._hex.sight.kernel.exact.resolve import list_unresolved, trace_pairs
from arenalos._hex.sight.kernel.lane_rules import pick_lanes
from arenalos._hex.sight.kernel.shadows import shade_walls
from arenalos._hex.sight.kernel.sweep.planes import FLOORS, STRUCTURE
from arenalos._hex.sight.kernel.view.planes import (
    AXES,
    EYE,
    STATE,
    UNIT_PLANES,
    ViewPlanes,
    file_and_address,
)
from arenalos._hex.sight.kernel.view.rings import NEAR, Fan, Sector, Targets, follow
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    lane_bits,
    like,
    load,
    maximum,
    minimum,
    multiply_high,
    narrow,
    next_lanes,
    store,
    to_16_bits,
    where,
)
from arenalos._jit.shuffle import lane_numbers

_A_THIRD = 21_846  # in 65,536ths, rounded up


@inline
def _fan(distance: int, first: int, divided: int) -> Fan:
    """The lines to the hexes of a side from number `first` on, in 16-bit lanes.

    The lane `divided` and the next take the two versions of one line. It is 32 if none is divided.
    """
    lanes = to_16_bits(lane_numbers())
    ends = minimum(lanes + first + (lanes > divided), distance)
    reach = multiply_high(maximum(-ends + 2 * distance, ends + distance), like(ends, _A_THIRD))
    second = lanes == divided + 1
    twice = reach + reach + (lanes == divided) + second - distance + 1
    return Fan(distance, ends, -ends + distance, reach + second, twice)


@inline
def _spread(plane: Bytes, at: int, past: Lanes) -> Lanes:
    """32 items of a plane for a fan, whose lanes `past` a divided line are one address behind."""
    return where(past, load(plane, at - 1), load(plane, at))


@inline
def _look_along(
    rules: Settings,
    sector: Sector,
    units: Bytes,
    indices: Ints,
    needed: int,
    distance: int,
    first: int,
    end: int,
    room: Cells,
    cells: Cells,
) -> None:
    """Write the cells of the targets in a side, from the address `first` up to `end`.

    Only targets with every flag of `needed` in their states count.
    """
    lanes, size = lane_numbers(), indices.shape[1]
    corner = sector.address + distance * sector.step
    while first < end:
        divided = corner + distance // 2 - first
        divided = divided if 0 <= divided < WIDTH and not distance & 1 else WIDTH
        count = min(end - first, WIDTH - (divided < WIDTH))
        fan, past = _fan(distance, first - corner, divided), lanes > divided
        structure = _spread(sector.tops, STRUCTURE * size + first, past)
        if distance == 1:
            structure = maximum(structure, load(sector.tops, FLOORS * size + first))
        for layer in range(len(units)):
            eyes = _spread(units, (layer * UNIT_PLANES + EYE) * size + first, past)
            states = _spread(units, (layer * UNIT_PLANES + STATE) * size + first, past)
            present = (eyes > -1) & ~(lanes + past > count - 1)
            if not lane_bits(present):
                break
            targets = Targets(present & (states & needed == needed), eyes, states, structure)
            if distance < NEAR:
                ends, wraps = narrow(fan.ends), narrow(fan.wraps)
                small = Fan(distance, ends, wraps, narrow(fan.remainders), narrow(fan.twice))
                found = follow(rules, sector, small, targets, False)
            else:
                found = follow(rules, sector, fan, targets, True)
            picked = pick_lanes(rules, found, next_lanes(found))
            found = where(past, next_lanes(found), where(lanes == divided, picked, found))
            store(room, 0, found)
            seen, columns = lane_bits(~(found == 0)) & (1 << count) - 1, indices[layer, first:]
            while seen:
                lane = trailing_zeros(seen)
                seen &= seen - 1
                cells[columns[lane]] = room[lane]
        first += count


@noinline
def _look(
    rules: Settings,
    window: Window,
    planes: ViewPlanes,
    sources: Ints,
    n: int,
    back: int,
    room: Cells,
    cells: Cells,
) -> None:
    """Write the cells with sight from source `n` to the targets of `planes` in other hexes."""
    eye, state = sources[n, arrays.EYE] - window.datum, sources[n, arrays.STATE] + 0
    needed = arrays.SUBMERGED & ~state if window.under_water else 0  # two waders look above it
    for sector in range(2 * AXES):
        axis, falls = sector >> 1, sector & 1  # whether the sides are in ever lower files
        file, address = file_and_address(window, planes, axis, sources, n)
        step, spans = (
            -planes.pitches[axis] if falls else planes.pitches[axis] - 1,
            planes.spans[axis],
        )
        own = Sector(planes.tops[axis], address, step, eye, state, back)
        units, indices = planes.units[axis], planes.indices[axis]
        for distance in range(
            1, min(file if falls else len(spans) - 1 - file, rules.sight_range) + 1
        ):
            # Two sides share each corner of a ring, and one of them takes it.
            there, start = (
                file - distance if falls else file + distance,
                address + distance * step + falls,
            )
            first, end = max(start, spans[there, 0]), min(start + distance, spans[there, 1])
            _look_along(rules, own, units, indices, needed, distance, first, end, room, cells)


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
    sources: Ints,
    indexed: tuple[Any, ...],
    rows: arrays.Longs,
    back: int,
    cells: Cells,
) -> None:
    """Add the view from each source to a row of `cells`, which start as zeros.

    What is left unresolved is traced.

    Args:
        frame: The window of `laid_out`. Its `highest_eye` is under its datum if the planes cannot
            serve, and then every line is traced.
        laid_out: From `lay_out`.
        indexed: The targets, as `shade_walls` takes them.
        rows: The row of each source. Where sources share one, the first to see a target counts.
        back: 1 for the shots from the targets at the sources.
    """
    voxels, rules, window = Voxels(*sight[0]), Settings(*sight[1]), Window(*frame)
    planes, room = ViewPlanes(*laid_out), np.empty(WIDTH, np.uint8)
    targets = indexed[0]
    views = np.zeros((1, len(targets)), np.uint8)
    view = views[0]
    for n in range(len(sources)):
        source, row = sources[n], cells[rows[n]]
        if not window.datum <= source[arrays.EYE] <= window.highest_eye:
            for column in range(len(view)):
                view[column] = UNRESOLVED
        elif _can_look(window, source):
            _look(rules, window, planes, sources, n, back, room, view)
            if len(voxels.walls):
                shade_walls(sight, sources[n : n + 1], indexed, 0, 0, views, room)
        _leave_close(voxels, source, targets, view)
        _add_view(view, row)
        pairs = list_unresolved(cells, rows[n : n + 1], False)
        for pair in range(len(pairs)):
            pairs[pair, 0] = n
        traced = trace_pairs(sight, sources, targets, pairs)
        for pair in range(len(pairs)):
            row[pairs[pair, 1]] = traced[pair, back]
