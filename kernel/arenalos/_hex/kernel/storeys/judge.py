"""The storey kernel's main loop: each source, each batch of its targets, each pair of their layers.

Units under water, and two inside buildings, are left unresolved.
"""

from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import UNRESOLVED, Bytes, Cells, Settings
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.line import is_divided
from arenalos._hex.kernel.rules import (
    encode_lanes,
    hindrance_lanes,
    most_points,
    partial_cover_lanes,
    pick,
)
from arenalos._hex.kernel.storeys import bands as t
from arenalos._hex.kernel.storeys import batch as b
from arenalos._hex.kernel.storeys import panels, walk
from arenalos._hex.kernel.storeys.bands import Bands, Points
from arenalos._hex.kernel.storeys.batch import (
    SOURCE,
    TARGET,
    Batch,
    Shape,
    Source,
    line_row,
    mark_start,
    unit_row,
    unit_start,
)
from arenalos._hex.kernel.storeys.lines import draw_lines, fetch_hexes, pass_halves
from arenalos._hex.kernel.storeys.meetings import meet_walls
from arenalos._hex.kernel.storeys.panels import Views, Walls
from arenalos._hex.kernel.storeys.slope import Found, fill_fractions, slope, walled
from arenalos._hex.kernel.walls import SIGHT_X, SIGHT_Y
from arenalos._hex.kernel.window import Window
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    bytes_of,
    greatest,
    lane_bits,
    lane_mask,
    least,
    load,
    maximum,
    narrow,
    splat,
    store,
    to_16_bits,
    where,
)


class Scene(NamedTuple):
    window: Window
    bands: Bands
    walls: Walls
    rules: Settings
    sources: Points  # the attackers
    targets: Points
    mirrored: int  # they are the same, so each pair is taken once and written both ways
    everything: int  # the matrix is zeros. If not, only its unresolved cells are to be written


class Answers(NamedTuple):
    cells: Cells
    unresolved: Cells  # a flag for each row that holds such a cell


class LaneSets(NamedTuple):
    """Sets of a batch's lanes, as bits."""

    second_sides: int  # of divided lines
    tangled: int  # the tracer must judge these if their eyes differ
    crowded: int  # and these in any case


@inline
def _gather_word(
    points: Points, word: int, batch: Batch, end: int, first: int, layer: int
) -> Lanes:
    for lane in range(WIDTH):
        unit = batch.first_units[lane] if end == TARGET else first
        batch.gathered[0, lane] = points.units[word, unit + layer]
    return load(batch.gathered, 0)


@noinline
def _stand_units(scene: Scene, batch: Batch, source: Source, depth: int) -> tuple[int, int]:
    """Fill `units`. Returns the first and the end of the chunks that the eyes span."""
    low, high, rules = 1 << 15, 0, scene.rules
    for end in range(2):
        points = scene.targets if end == TARGET else scene.sources
        for layer in range(depth if end == TARGET else source.depth):
            # An empty lane has the source's eye, so that it widens no span.
            present = (line_row(batch, b.DEPTH) > layer) | -(end == SOURCE)
            word = _gather_word(points, t.EYE_WORD, batch, end, source.first_unit, layer)
            own = scene.sources.units[t.EYE_WORD, source.first_unit]
            band = where(present, to_16_bits(word >> 16), own >> 16)
            store(
                batch.units,
                unit_start(batch, end, layer, b.EYE),
                where(present, to_16_bits(word), own),
            )
            store(batch.units, unit_start(batch, end, layer, b.BAND), band)
            low, high = min(low, least(band)), max(high, greatest(band))
            if rules.solid_floors or rules.test == a.GEOMETRIC:
                word = _gather_word(points, t.FEET_WORD, batch, end, source.first_unit, layer)
                store(batch.units, unit_start(batch, end, layer, b.FEET_BAND), to_16_bits(word))
                store(batch.units, unit_start(batch, end, layer, b.FOOTING), to_16_bits(word >> 16))
    return low >> 3, (high >> 3) + 1


@noinline
def _offer_hex_cover(scene: Scene, batch: Batch, source: Source, depth: int) -> None:
    """Fill `marks`, with the cover that the next hex on each line offers."""
    for end in range(2):
        points = scene.targets if end == TARGET else scene.sources
        beside = load(batch.beside, 2 * end * WIDTH), load(batch.beside, (2 * end + 1) * WIDTH)
        for layer in range(depth if end == TARGET else source.depth):
            word = _gather_word(points, t.COVER_WORD, batch, end, source.first_unit, layer)
            state, first, second, _ = bytes_of(word)
            offered = ((first & beside[0]) | (second & beside[1])) > 0
            store(batch.marks, mark_start(batch, end, layer, b.STATE), state)
            store(batch.marks, mark_start(batch, end, layer, b.OFFERED), offered)


@inline
def _marks(batch: Batch, layers: tuple[int, int], row: int) -> tuple[Lanes, Lanes]:
    near = load(batch.marks, mark_start(batch, SOURCE, layers[0], row))
    return near, load(batch.marks, mark_start(batch, TARGET, layers[1], row))


@inline
def _both(batch: Batch, layers: tuple[int, int], row: int) -> tuple[Lanes, Lanes]:
    return unit_row(batch, SOURCE, layers[0], row), unit_row(batch, TARGET, layers[1], row)


@inline
def _pairs(batch: Batch, layers: tuple[int, int]) -> Lanes:
    """The lanes that have a pair of these layers for this kernel."""
    near, far = _marks(batch, layers, b.STATE)
    # A neighbour's line can rise inside the building that it starts in.
    indoors = (near & far) | ((near | far) & narrow(line_row(batch, b.LAST) == 1))
    usual = (((near | far) & a.SUBMERGED) | (indoors & a.INSIDE)) == 0
    return usual & narrow(line_row(batch, b.DEPTH) > layers[1])


@inline
def _pick_sides(rules: Settings, cells: Bytes, second_sides: int) -> None:
    while second_sides:
        lane = trailing_zeros(second_sides)
        second_sides &= second_sides - 1
        for way in range(2):
            cells[way, lane - 1] = pick(rules, cells[way, lane - 1] & 255, cells[way, lane] & 255)


@noinline
def _write(
    scene: Scene,
    batch: Batch,
    source: Source,
    layers: tuple[int, int],
    sets: LaneSets,
    pairs: Lanes,
    found: Found,
    answers: Answers,
) -> None:
    """Turn what the lines of some `pairs` met into their cells."""
    rules, cells, row = scene.rules, answers.cells, source.first_unit + layers[0]
    hindrance, clear = hindrance_lanes(rules, found.points, found.industry, found.fields)
    (near, far), live = _both(batch, layers, b.EYE), found.live & clear
    states, offered = _marks(batch, layers, b.STATE), _marks(batch, layers, b.OFFERED)
    falling, rising = narrow(near > far), narrow(far > near)
    out = encode_lanes(hindrance, partial_cover_lanes(offered[1], states[1], falling))
    back = encode_lanes(hindrance, partial_cover_lanes(offered[0], states[0], rising))
    unsure = found.unsure | lane_mask(sets.crowded) | (lane_mask(sets.tangled) & (falling | rising))
    store(batch.cells, 0, where(unsure, UNRESOLVED, out & live))
    store(batch.cells, WIDTH, where(unsure, UNRESOLVED, back & live))
    lanes, lit = lane_bits(pairs), lane_bits(live | unsure)
    _pick_sides(rules, batch.cells, sets.second_sides & lanes & (lit | lit << 1))
    answers.unresolved[row] |= lane_bits(pairs & unsure) != 0
    lanes &= ~sets.second_sides & (
        (lit | (lit & sets.second_sides) >> 1) if scene.everything else -1
    )
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        column = batch.first_units[lane] + layers[1]
        if scene.everything or cells[row, column] == UNRESOLVED:
            cells[row, column] = batch.cells[0, lane]
            if scene.mirrored:
                cells[column, row] = batch.cells[1, lane]


@noinline
def _walk_layers(
    scene: Scene, batch: Batch, source: Source, shape: Shape, sets: LaneSets, answers: Answers
) -> None:
    """Walk from each unit to the higher eyes at the other end. The source takes level ones too."""
    bands, rules = scene.bands, scene.rules
    counts = most_points(rules) + 1 if scene.bands.any_points else 1
    if counts > walk.FEW:
        counts = walk.counts_needed(bands, rules, batch, shape)
    for back in range(2):
        depths = (shape.depth, source.depth) if back else (source.depth, shape.depth)
        for lower in range(depths[0]):
            walked = False
            for higher in range(depths[1]):
                layers = (higher, lower) if back else (lower, higher)
                near, far = _both(batch, layers, b.EYE)
                pairs = _pairs(batch, layers) & (narrow(near > far) ^ (back - 1))
                if not lane_bits(pairs):
                    continue
                low, high = (
                    unit_row(batch, back, lower, b.BAND),
                    unit_row(batch, 1 - back, higher, b.BAND),
                )
                solid = rules.solid_floors
                if solid:
                    feet = _both(batch, layers, b.FEET_BAND)
                    walk.raise_floors(batch, shape, back, maximum(feet[0], feet[1]))
                if solid or not walked:
                    walk.walk(bands, rules, batch, shape, walk.Walker(back, solid, counts), low)
                walked = True
                points, live = walk.arrival(batch, shape, counts, high)
                industry = fields = splat(0)
                if bands.counted:
                    industry, fields = walk.count_industry_and_fields(
                        bands, batch, shape, back, low, high
                    )
                found = Found(live, splat(0), points, industry, fields)
                _write(scene, batch, source, layers, sets, pairs, found, answers)


@noinline
def _slope_layers(
    scene: Scene, batch: Batch, source: Source, shape: Shape, sets: LaneSets, answers: Answers
) -> None:
    fill_fractions(scene.rules, batch, shape)
    for near in range(source.depth):
        for far in range(shape.depth):
            pairs = _pairs(batch, (near, far))
            if not lane_bits(pairs):
                continue
            live, nothing = (
                pairs & ~lane_mask(walled(scene.walls, scene.rules, batch, (near, far))),
                splat(0),
            )
            found = Found(nothing, nothing, nothing, nothing, nothing)
            if lane_bits(live):
                found = slope(scene.bands, scene.rules, batch, shape, (near, far), live)
            _write(scene, batch, source, (near, far), sets, pairs, found, answers)


@noinline
def _judge_batch(
    scene: Scene,
    batch: Batch,
    source: Source,
    count: int,
    views: Views,
    in_view: int,
    answers: Answers,
) -> None:
    """Answer for the first `count` lanes."""
    bands, rules = scene.bands, scene.rules
    for lane in range(count, WIDTH):
        batch.lines[b.ACROSS, lane] = batch.lines[b.DOWN, lane] = batch.lines[b.SIDE, lane] = 0
        batch.lines[b.DEPTH, lane] = batch.first_units[lane] = 0
    depth = greatest(line_row(batch, b.DEPTH))
    first_chunk, end_chunk = _stand_units(scene, batch, source, depth)
    longest = draw_lines(batch, source.address, scene.window.pitch)
    shape = Shape((1 << count) - 1, longest, depth, first_chunk, end_chunk)
    fetch_hexes(bands, rules, batch, shape)
    if bands.words.shape[2] > scene.window.size:
        pass_halves(bands, rules, batch, source, shape)
    _offer_hex_cover(scene, batch, source, depth)
    tangled = meet_walls(
        bands, scene.walls, rules, batch, source, shape, scene.window.datum, views, in_view
    )
    crowded = -(batch.met[0, b.LANE] == len(batch.met) - 1)
    sets = LaneSets(lane_bits(line_row(batch, b.SIDE) > 0), tangled, crowded)
    if rules.test == a.ADJACENT:
        _walk_layers(scene, batch, source, shape, sets, answers)
    else:
        _slope_layers(scene, batch, source, shape, sets, answers)


@noinline
def _want(scene: Scene, source: Source, first: int, wanted: Bytes, answers: Answers) -> bool:
    """Mark the targets from `first` on that have an unresolved cell. Returns whether any has."""
    cells, found, owners = answers.cells, False, scene.targets.owners
    for at in range(first, len(wanted) - WIDTH, WIDTH):
        store(wanted, at, 0)
    for row in range(source.first_unit, source.first_unit + source.depth):
        column = scene.targets.places[first, t.FIRST_UNIT] + 0
        while column < cells.shape[1]:
            lanes = 1
            if column + WIDTH <= cells.shape[1]:
                lanes = lane_bits(load(cells, row * cells.shape[1] + column) == UNRESOLVED)
            step = WIDTH if column + WIDTH <= cells.shape[1] else 1
            while lanes:
                here = column + trailing_zeros(lanes)
                lanes &= lanes - 1
                if cells[row, here] == UNRESOLVED:
                    wanted[owners[here]], answers.unresolved[row], found = -1, 1, True
            column += step
    return found


@noinline
def _part(scene: Scene, source: Source, first: int, lanes: int, cells: Cells) -> None:
    """No unit at the source sees any at these targets."""
    while lanes:
        place = scene.targets.places[first + trailing_zeros(lanes)]
        lanes &= lanes - 1
        for row in range(source.first_unit, source.first_unit + source.depth):
            for column in range(place[t.FIRST_UNIT], place[t.FIRST_UNIT] + place[t.DEPTH]):
                cells[row, column] = 0
                if scene.mirrored:
                    cells[column, row] = 0


@inline
def _panels_west_of(walls: Walls, views: Views, count: int, seen: int, x: int) -> int:
    """How many of the panels in view can reach a line that goes no further east than `x`."""
    while seen < count:
        panel = views.near[seen, panels.PANEL]
        if walls.paths[panel, a.START_X] > x + 2 + walls.reach:
            break
        seen += 1
    return seen


@noinline
def _judge_source(
    scene: Scene, number: int, batch: Batch, views: Views, wanted: Bytes, answers: Answers
) -> None:
    window, own, places, lines = (
        scene.window,
        scene.sources.places[number],
        scene.targets.places,
        batch.lines,
    )
    x, y, half = 6 * (window.west + own[t.X]), 4 * window.north + 2 * own[t.Y], own[t.HALF] + 0
    source = Source(own[t.FIRST_UNIT] + 0, own[t.DEPTH] + 0, own[t.ADDRESS] + 0, x, y, half)
    start = number + 1 if scene.mirrored else 0
    if start == len(places) or not (
        scene.everything or _want(scene, source, start, wanted, answers)
    ):
        return
    west = min(own[t.X], places[start, t.X])
    near, closing = panels.view_panels(window, scene.walls, scene.sources, number, west, views)
    count = in_view = 0
    for first in range(start, len(places), WIDTH):
        lanes = (1 << min(WIDTH, len(places) - first)) - 1
        lanes &= -1 if scene.everything else lane_bits(load(wanted, first))
        if not lanes:
            continue
        east = 6 * (window.west + places[min(first + WIDTH, len(places)) - 1, t.X])
        in_view = _panels_west_of(scene.walls, views, near, in_view, max(x, east))
        panels.take_bearings(scene.sources, number, scene.targets, first, views)
        hidden = lanes & panels.parted(scene.targets, first, views, closing)
        if not scene.everything:
            _part(scene, source, first, hidden, answers.cells)
        lanes &= ~hidden
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            place = places[first + lane]
            across, down = place[t.X] - own[t.X], place[t.Y] - own[t.Y]
            sides = 1 + is_divided(3 * across, down) if across or down else 0
            if count + sides > WIDTH:
                _judge_batch(scene, batch, source, count, views, in_view, answers)
                count = 0
            for side in range(sides):
                lines[b.ACROSS, count], lines[b.DOWN, count], lines[b.SIDE, count] = (
                    across,
                    down,
                    side,
                )
                lines[b.ANGLE, count] = views.bearings[0, lane]
                lines[b.DISTANCE, count] = views.bearings[1, lane]
                lines[b.DEPTH, count], batch.first_units[count] = (
                    place[t.DEPTH],
                    place[t.FIRST_UNIT],
                )
                batch.rays[0, count] = 6 * across + SIGHT_X[place[t.HALF]] - SIGHT_X[half]
                batch.rays[1, count] = 2 * down + SIGHT_Y[place[t.HALF]] - SIGHT_Y[half]
                count += 1
    if count:
        _judge_batch(scene, batch, source, count, views, in_view, answers)


@kernel
def judge_storeys(
    scene: Scene, first: int, end: int, batch: Batch, views: Views, wanted: Bytes, answers: Answers
) -> None:
    """Answer for the lines from the sources `first` up to `end`, to targets in other hexes.

    `wanted` is scratch, with a byte for each target and two vectors to spare.
    """
    for source in range(first, end):
        _judge_source(scene, source, batch, views, wanted, answers)
