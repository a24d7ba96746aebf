"""The storey kernel's main loop: each source, each batch of its targets, each pair of their layers.

Units under water, and two inside buildings, are left unresolved.
"""

from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import UNRESOLVED, Bytes, Cells, Settings, address_of
from arenalos._hex.kernel.jit import inline, kernel, noinline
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
from arenalos._hex.kernel.storeys.lines import draw_lines, fetch_hexes
from arenalos._hex.kernel.storeys.meetings import meet_walls
from arenalos._hex.kernel.storeys.panels import Views, Walls
from arenalos._hex.kernel.storeys.slope import Found, fill_fractions, slope, walled
from arenalos._hex.kernel.window import Window
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    bytes_of,
    greatest,
    lane_bits,
    lane_mask,
    least,
    like,
    load,
    maximum,
    narrow,
    splat,
    store,
    to_16_bits,
    to_32_bits,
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
    """Some of a batch's lanes."""

    second_sides: int  # of divided lines, as bits
    tangled: Lanes  # the tracer must judge these if their eyes differ
    crowded: Lanes  # and these in any case


@inline
def _unit_word(
    scene: Scene, batch: Batch, source: Source, end: int, layer: int, word: int
) -> Lanes:
    """One word of the units of a layer. A lane that has none gets another unit's."""
    if end == SOURCE:
        return like(
            load(batch.first_units, 0), scene.sources.units[word, source.first_unit + layer]
        )
    words = scene.targets.units[word, layer:]
    for lane in range(WIDTH):
        batch.gathered[0, 0, lane] = words[batch.first_units[lane]]
    return load(batch.gathered, 0)


@noinline
def _stand_units(
    scene: Scene, batch: Batch, source: Source, depth: int, span: tuple[int, int]
) -> None:
    """Fill `units`, `eyes`, and the eyes' bits in the chunks of `span`."""
    rules = scene.rules
    for end in range(2):
        for layer in range(depth if end == TARGET else source.depth):
            present = (line_row(batch, b.DEPTH) > layer) | -(end == SOURCE)
            word = _unit_word(scene, batch, source, end, layer, t.EYE_WORD)
            eye, band = to_16_bits(word) & present, to_16_bits(word >> 16)
            store(batch.units, unit_start(batch, end, layer, b.EYE), eye)
            batch.eyes[end, layer, 0] = least(where(present, eye, a.ENDLESS))
            batch.eyes[end, layer, 1] = greatest(eye)
            for chunk in range(span[0], span[1]):
                bit = b.bands_under(band + 1, chunk) ^ b.bands_under(band, chunk)
                store(batch.marks, mark_start(batch, end, layer, b.BITS + chunk), bit)
            if rules.solid_floors or rules.test == a.GEOMETRIC:
                word = _unit_word(scene, batch, source, end, layer, t.FEET_WORD)
                store(batch.units, unit_start(batch, end, layer, b.FEET_BAND), to_16_bits(word))
                store(
                    batch.units, unit_start(batch, end, layer, b.OWN_GROUND), to_16_bits(word >> 16)
                )
            state, first, second, _ = bytes_of(
                _unit_word(scene, batch, source, end, layer, t.COVER_WORD)
            )
            first &= load(batch.beside, 2 * end * WIDTH)
            offered = (first | (second & load(batch.beside, (2 * end + 1) * WIDTH))) > 0
            # A neighbour's line can rise inside the building that it starts in.
            unusual = (narrow(line_row(batch, b.LAST) == 1) & a.INSIDE) | a.SUBMERGED
            store(batch.marks, mark_start(batch, end, layer, b.STATE), state)
            store(batch.marks, mark_start(batch, end, layer, b.OFFERED), offered)
            store(
                batch.marks,
                mark_start(batch, end, layer, b.PRESENT),
                narrow(present) & ((state & unusual) == 0),
            )


@inline
def _marks(batch: Batch, layers: tuple[int, int], row: int) -> tuple[Lanes, Lanes]:
    return b.mark(batch, SOURCE, layers[0], row), b.mark(batch, TARGET, layers[1], row)


@inline
def _both(batch: Batch, layers: tuple[int, int], row: int) -> tuple[Lanes, Lanes]:
    return unit_row(batch, SOURCE, layers[0], row), unit_row(batch, TARGET, layers[1], row)


@inline
def _pairs(batch: Batch, layers: tuple[int, int]) -> Lanes:
    """The lanes that have a pair of these layers for this kernel."""
    states, present = _marks(batch, layers, b.STATE), _marks(batch, layers, b.PRESENT)
    return present[0] & present[1] & ((states[0] & states[1] & a.INSIDE) == 0)


@inline
def _pick_sides(rules: Settings, cells: Bytes, second_sides: int) -> None:
    while second_sides:
        lane = trailing_zeros(second_sides)
        second_sides &= second_sides - 1
        for way in range(2):
            cells[way, lane - 1] = pick(rules, cells[way, lane - 1] & 255, cells[way, lane] & 255)


@inline
def _scatter(
    batch: Batch, row: int, layer: int, lanes: int, everything: bool, mirrored: bool, cells: Cells
) -> None:
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        column = batch.first_units[lane] + layer
        if everything or cells[row, column] == UNRESOLVED:
            cells[row, column] = batch.cells[0, lane]
            if mirrored:
                cells[column, row] = batch.cells[1, lane]


@inline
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
    unsure = found.unsure | (sets.tangled & (falling | rising)) | sets.crowded
    store(batch.cells, 0, where(unsure, UNRESOLVED, out & live))
    store(batch.cells, WIDTH, where(unsure, UNRESOLVED, back & live))
    lanes, lit, seconds = lane_bits(pairs), lane_bits(live | unsure), sets.second_sides
    _pick_sides(rules, batch.cells, seconds & lanes & (lit | lit << 1))
    answers.unresolved[row] |= lane_bits(pairs & unsure) != 0
    if scene.everything and scene.mirrored:  # as constants, for the usual case
        _scatter(
            batch,
            row,
            layers[1],
            lanes & ~seconds & (lit | (lit & seconds) >> 1),
            True,
            True,
            cells,
        )
    else:
        _scatter(
            batch, row, layers[1], lanes & ~seconds, scene.everything > 0, scene.mirrored > 0, cells
        )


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
                if batch.eyes[1 - back, higher, 1] - batch.eyes[back, lower, 0] < back:
                    continue
                layers = (higher, lower) if back else (lower, higher)
                near, far = _both(batch, layers, b.EYE)
                pairs = _pairs(batch, layers) & (narrow(near > far) ^ (back - 1))
                if not lane_bits(pairs):
                    continue
                solid = rules.solid_floors
                if solid:
                    feet = _both(batch, layers, b.FEET_BAND)
                    walk.raise_floors(batch, shape, back, maximum(feet[0], feet[1]))
                if solid or not walked:
                    walk.walk(bands, rules, batch, shape, walk.Walker(back, solid, counts), lower)
                walked = True
                points, live = walk.arrival(batch, shape, counts, 1 - back, higher)
                industry = fields = splat(0)
                if bands.counted:
                    industry, fields = walk.count_industry_and_fields(
                        bands, batch, shape, back, lower, higher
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
    used = to_16_bits(lane_mask((1 << count) - 1))
    for row, own in ((b.ACROSS, source.column), (b.DOWN, source.down), (b.DEPTH, 0), (b.SIDE, 0)):
        store(batch.lines, 2 * row * WIDTH, (line_row(batch, row) - own) & used)
    store(batch.first_units, 0, load(batch.first_units, 0) & to_32_bits(used))
    depth = greatest(line_row(batch, b.DEPTH))
    low = min(least(where(used, line_row(batch, b.LOW), a.ENDLESS)), source.low)
    span = low >> 3, (max(greatest(used & line_row(batch, b.HIGH)), source.high) >> 3) + 1
    longest = draw_lines(batch, source.address, scene.window.pitch, rules.test != a.ADJACENT)
    shape = Shape((1 << count) - 1, longest, depth, span[0], span[1])
    fetch_hexes(bands, rules, batch, source, shape)
    _stand_units(scene, batch, source, depth, span)
    tangled = meet_walls(
        bands, scene.walls, rules, batch, source, shape, scene.window.datum, views, in_view
    )
    crowded = splat(-(batch.met[0, b.LANE] == len(batch.met) - 1))
    sets = LaneSets(lane_bits(line_row(batch, b.SIDE) == 2), lane_mask(tangled), crowded)
    if rules.test == a.ADJACENT:
        _walk_layers(scene, batch, source, shape, sets, answers)
    else:
        _slope_layers(scene, batch, source, shape, sets, answers)


@noinline
def _want(scene: Scene, source: Source, first: int, wanted: Bytes, answers: Answers) -> bool:
    """Mark the targets that have an unresolved cell. Returns whether any from `first` on has."""
    cells, found, owners = answers.cells, False, scene.targets.owners
    for at in range(first, len(wanted) - WIDTH, WIDTH):
        store(wanted, at, 0)
    for row in range(source.first_unit, source.first_unit + source.depth):
        column = 0
        while column < cells.shape[1]:
            lanes = 1
            if column + WIDTH <= cells.shape[1]:
                lanes = lane_bits(load(cells, row * cells.shape[1] + column) == UNRESOLVED)
            step = WIDTH if column + WIDTH <= cells.shape[1] else 1
            while lanes:
                here = column + trailing_zeros(lanes)
                lanes &= lanes - 1
                if cells[row, here] == UNRESOLVED and owners[here] >= first:
                    wanted[owners[here]], answers.unresolved[row], found = -1, 1, True
            column += step
    return found


@noinline
def _part(scene: Scene, source: Source, first: int, lanes: int, cells: Cells) -> None:
    """No unit at the source sees any at these targets."""
    while lanes:
        point = first + trailing_zeros(lanes)
        lanes &= lanes - 1
        start = scene.targets.first_units[point]
        for row in range(source.first_unit, source.first_unit + source.depth):
            for column in range(start, start + scene.targets.places[t.DEPTH, point]):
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


@inline
def _source(window: Window, points: Points, n: int) -> Source:
    column, down = points.places[t.X, n] + 0, points.places[t.Y, n] + 0
    return Source(
        first_unit=points.first_units[n] + 0,
        depth=points.places[t.DEPTH, n] + 0,
        address=address_of(column, down >> 1, window.pitch),
        column=column,
        down=down,
        x=6 * (window.west + column),
        y=4 * window.north + 2 * down,
        half=points.places[t.HALF, n] + 0,
        low=points.places[t.LOW, n] + 0,
        high=points.places[t.HIGH, n] + 0,
    )


@inline
def _add_lanes(
    targets: Points, views: Views, first: int, lane: int, side: int, count: int, batch: Batch
) -> None:
    """Put the targets from `first + lane` on into the batch, after `count` others."""
    for row in range(t.PLACE_ROWS):
        store(batch.lines, 2 * row * WIDTH + count, t.place_row(targets, row, first + lane))
    store(batch.lines, 2 * b.ANGLE * WIDTH + count, load(views.bearings, lane))
    store(batch.lines, 2 * b.DISTANCE * WIDTH + count, load(views.bearings, 2 * WIDTH + lane))
    store(batch.lines, 2 * b.SIDE * WIDTH + count, side)
    store(batch.first_units, count, load(targets.first_units, first + lane))


@noinline
def _judge_source(
    scene: Scene, number: int, batch: Batch, views: Views, wanted: Bytes, answers: Answers
) -> None:
    window, targets, walks = scene.window, scene.targets, scene.rules.test == a.ADJACENT
    source, start = _source(window, scene.sources, number), number + 1 if scene.mirrored else 0
    if start == targets.total or not (
        scene.everything or _want(scene, source, start, wanted, answers)
    ):
        return
    west = min(source.column, targets.places[t.X, start] - t.STRIP)
    near, closing = panels.view_panels(
        window, scene.walls, scene.sources, number, west, walks, views
    )
    count = in_view = 0
    for first in range(start, targets.total, WIDTH):
        end = min(first + WIDTH, targets.total)
        lanes = (1 << end - first) - 1 & (
            -1 if scene.everything else lane_bits(load(wanted, first))
        )
        if not lanes:
            continue
        east = max(source.x, 6 * (window.west + targets.places[t.X, end - 1] + t.STRIP))
        in_view = _panels_west_of(scene.walls, views, near, in_view, east)
        panels.take_bearings(scene.sources, number, targets, first, views)
        hidden = lanes & panels.parted(targets, first, views, closing)
        if not scene.everything:
            _part(scene, source, first, hidden, answers.cells)
        across = t.place_row(targets, t.X, first) - source.column
        down = t.place_row(targets, t.Y, first) - source.down
        lanes &= ~hidden & ~lane_bits((across == 0) & (down == 0))
        divided = lane_bits((down == 0) | (down == across * 3) | (down == across * -3))
        while lanes:  # a run of neighbours at a time, or both sides of one divided line
            lane = trailing_zeros(lanes)
            twice = divided >> lane & 1
            if count + twice >= WIDTH:
                _judge_batch(scene, batch, source, count, views, in_view, answers)
                count = 0
            run = min(max(trailing_zeros(~((lanes & ~divided) >> lane)), 1), WIDTH - count)
            for side in range(twice, 2 * twice + 1):
                _add_lanes(targets, views, first, lane, side, count, batch)
                count += run
            lanes &= -1 << lane + run
    if count:
        _judge_batch(scene, batch, source, count, views, in_view, answers)


@kernel
def judge_storeys(
    scene: Scene, first: int, end: int, batch: Batch, views: Views, wanted: Bytes, answers: Answers
) -> None:
    """Answer for the lines to other hexes from the sources that begin in rows `first` to `end`.

    `wanted` is scratch, with a byte for each target and two vectors to spare.
    """
    for row in range(first, end):  # in the matrix's order, so that its cells stay in the cache
        source = scene.sources.owners[row]
        if scene.sources.first_units[source] == row:
            _judge_source(scene, source, batch, views, wanted, answers)
