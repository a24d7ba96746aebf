"""The storey kernel's main loop: each source, each batch of its targets, each pair of their layers.

Units under water, and two inside buildings, are left unresolved. Two in one hex get a 0.
"""

from typing import Any, NamedTuple

import numpy as np

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Bytes, Ints, Levels, Settings
from arenalos._hex.sight.kernel.lane_rules import (
    encode_lanes,
    hindrance_lanes,
    partial_cover_lanes,
    pick_lanes,
)
from arenalos._hex.sight.kernel.line import longest_line
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.storeys import panels, slope, walk
from arenalos._hex.sight.kernel.storeys.bands import BandPlanes, SightPoints
from arenalos._hex.sight.kernel.storeys.batch import (
    DEPTH,
    EYE,
    FEET_BAND,
    LAST,
    OFFERED,
    SIDE,
    SOURCE,
    STATE,
    TARGET,
    BatchSpan,
    LineBatch,
    LinesMet,
    Source,
    line_row,
    mark,
    new_batch,
    unit_row,
)
from arenalos._hex.sight.kernel.storeys.choice import Choice, choose_targets, new_choice, want
from arenalos._hex.sight.kernel.storeys.lines import draw_lines, fetch_hexes
from arenalos._hex.sight.kernel.storeys.meetings import meet_walls
from arenalos._hex.sight.kernel.storeys.panels import PanelArrays
from arenalos._hex.sight.kernel.storeys.rows import (
    ROWS_TO_MIRROR,
    MatrixCells,
    RowBuffers,
    mark_wanted,
    mirror_rows,
    resolve_row,
    write_row,
)
from arenalos._hex.sight.kernel.storeys.slots import fill_slots
from arenalos._hex.sight.kernel.storeys.targets import (
    offer_cover,
    source_at,
    stand_units,
    take_targets,
)
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.gather import scatter
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    in_whole_vectors,
    lane_bits,
    lane_mask,
    load,
    maximum,
    narrow,
    next_lanes,
    splat,
    store,
    to_16_bits,
    where,
)

Sloping = bool | None
"""True under the diagram and the geometric ray, and None under the two-segment rule.

Numba settles `is None` before it compiles, so each kind of rule waits only for its own code.
"""


class StoreyScene(NamedTuple):
    """All that the threads of one matrix read."""

    window: Window
    bands: BandPlanes
    walls: PanelArrays
    rules: Settings
    sources: SightPoints  # the attackers
    targets: SightPoints
    mirrored: int  # both are the same units, so each pair is taken once and written both ways
    everything: int  # if not, only the matrix's unresolved cells are to be written


@inline
def _marks(marks: Bytes, layers: tuple[int, int], row: int) -> tuple[Lanes, Lanes]:
    """One row of marks for the source's layer, and for the targets' layer."""
    return mark(marks, SOURCE, layers[0], row), mark(marks, TARGET, layers[1], row)


@inline
def _both(units: Levels, layers: tuple[int, int], row: int) -> tuple[Lanes, Lanes]:
    """One row of units for the source's layer, and for the targets' layer."""
    return unit_row(units, SOURCE, layers[0], row), unit_row(units, TARGET, layers[1], row)


@inline
def _walk_pair(
    bands: BandPlanes,
    rules: Settings,
    batch: LineBatch,
    shape: BatchSpan,
    layers: tuple[int, int],
    counts: int,
    pairs: Lanes,
    falling: Lanes,
) -> LinesMet:
    """What the lines between two layers meet, under the two-segment rule.

    Each is walked from its lower unit, or from the source if the eyes are level. A walk is kept,
    and serves every other layer at the far end.
    """
    for back in range(2):
        walker = walk.Walker(back, rules.solid_floors, counts, 2 * layers[back] + back)
        if not batch.walked[walker.kept] and lane_bits(pairs & (falling ^ back - 1)):
            if walker.solid:
                feet = _both(batch.units, layers, FEET_BAND)
                walk.raise_floors(batch, shape, back, maximum(feet[0], feet[1]))
            walk.walk(bands, rules, batch, shape, walker, layers[back])
            batch.walked[walker.kept] = not walker.solid
    points, live = walk.arrival(batch, shape, counts, layers, falling)
    industry = fields = splat(0)
    if bands.counted:
        industry, fields = walk.count_industry_and_fields(bands, batch, shape, layers, falling)
    return LinesMet(live & pairs, splat(0), points, industry, fields)


@inline
def _write(
    rules: Settings,
    batch: LineBatch,
    layers: tuple[int, int],
    found: LinesMet,
    slopes: tuple[Lanes, Lanes],
    divided: Lanes,
    pairs: Levels,
) -> None:
    """Turn what the lines between two layers met into their cells, in a row of `RowBuffers.pairs`.

    `slopes` masks the lines that fall and those that rise.
    """
    hindrance, clear = hindrance_lanes(rules, found.points, found.industry, found.fields)
    live = found.live & clear
    if not lane_bits(live | found.unsure):
        return
    states, offered = _marks(batch.marks, layers, STATE), _marks(batch.marks, layers, OFFERED)
    out = encode_lanes(hindrance, partial_cover_lanes(offered[1], states[1], slopes[0]))
    back = encode_lanes(hindrance, partial_cover_lanes(offered[0], states[0], slopes[1]))
    out = where(found.unsure, UNRESOLVED, out & live)
    back = where(found.unsure, UNRESOLVED, back & live)
    if lane_bits(divided):  # the line's other version is in the next lane
        out = where(divided, pick_lanes(rules, out, next_lanes(out)), out)
        back = where(divided, pick_lanes(rules, back, next_lanes(back)), back)
    scatter(pairs, batch.columns, to_16_bits(out) & 255 | to_16_bits(back) << 8)


@noinline
def _judge_layers(
    bands: BandPlanes,
    rules: Settings,
    batch: LineBatch,
    depth: int,
    shape: BatchSpan,
    meetings: int,
    tangled: int,
    pairs: Levels,
    sloping: Sloping,
) -> None:
    """Judge each of the source's `depth` units against each layer of the targets."""
    counts = most_points(rules) + 1 if bands.any_points else 1
    if sloping is None and counts > walk.FEW:
        counts = walk.counts_needed(bands, rules, batch, shape)
    # A neighbour's line can rise inside the building that it starts in.
    unusual = (narrow(line_row(batch.lines, LAST) == 1) & arrays.INSIDE) | arrays.SUBMERGED
    crowded, knotted = narrow(load(batch.counts, 0) == len(batch.fills) - 1), lane_mask(tangled)
    side, spare = line_row(batch.lines, SIDE), pairs.shape[1] - 1
    for kept in range(0, 2 * max(depth, shape.depth), WIDTH):
        store(batch.walked, kept, 0)
    for far in range(shape.depth):
        there = line_row(batch.lines, DEPTH) > far
        store(
            batch.columns, 0, where(there & ~(side == 2), load(batch.first_units, 0) + far, spare)
        )
        present, divided = narrow(there), narrow(there & (side == 1))
        eye, state = (
            unit_row(batch.units, TARGET, far, EYE),
            mark(batch.marks, TARGET, far, STATE),
        )
        for near in range(depth):
            layers, own_eye = (near, far), unit_row(batch.units, SOURCE, near, EYE)
            falling, rising = narrow(own_eye > eye), narrow(eye > own_eye)
            own_state = mark(batch.marks, SOURCE, near, STATE)
            traced = ((own_state | state) & unusual | own_state & state & arrays.INSIDE) > 0
            traced |= crowded | knotted & (falling | rising)
            ours = present & ~traced
            if sloping is None:
                found = _walk_pair(bands, rules, batch, shape, layers, counts, ours, falling)
            else:
                found = slope.slope(bands, rules, batch, shape, layers, meetings, ours)
            unsure = found.unsure | present & traced
            found = LinesMet(found.live, unsure, found.points, found.industry, found.fields)
            _write(rules, batch, layers, found, (falling, rising), divided, pairs[near])


@inline
def _judge_batch(
    scene: StoreyScene,
    batch: LineBatch,
    source: Source,
    chosen: Ints,
    at: int,
    count: int,
    view: Levels,
    rows: RowBuffers,
    sloping: Sloping,
) -> None:
    """Answer for `count` of the chosen targets, from number `at` on."""
    bands, rules, walks = scene.bands, scene.rules, sloping is None
    depth, first_chunk, end_chunk = take_targets(
        scene.targets, batch, source, chosen, at, count, bands.chunks
    )
    for layer in range(depth):
        stand_units(scene.targets.units, rules, batch, TARGET, layer, first_chunk, end_chunk)
    longest = draw_lines(batch, source.address, scene.window.pitch, walks)
    shape = BatchSpan((1 << count) - 1, longest, depth, first_chunk, end_chunk)
    in_both = fetch_hexes(bands, rules, batch, source, shape)
    offer_cover(batch, SOURCE, source.depth)
    offer_cover(batch, TARGET, depth)
    meetings, tangled = meet_walls(scene.walls, batch, source, shape, walks, view), 0
    if sloping is None:
        tangled = in_both | fill_slots(scene.walls, batch, source, shape, meetings)
    else:
        slope.prepare(scene.walls, rules, batch, shape, meetings)
    _judge_layers(bands, rules, batch, source.depth, shape, meetings, tangled, rows.pairs, sloping)


@noinline
def _judge_source(
    scene: StoreyScene,
    source: Source,
    batch: LineBatch,
    view: Levels,
    choice: Choice,
    rows: RowBuffers,
    sloping: Sloping,
) -> int:
    """Fill `rows.pairs` with the cells between one source and all the wanted targets."""
    may_close = panels.view_panels(scene.walls, source, view)
    after = source.first_unit if scene.mirrored else -1
    # Unless every cell is wanted, `shadows.py` has already closed the lines that one wall can.
    closing, reach = may_close and scene.everything > 0, scene.rules.sight_range
    sparse, chosen = not scene.everything, choice.chosen
    total = choose_targets(
        scene.walls, scene.targets, source, after, reach, view, closing, sparse, choice
    )
    batch.first_units[0] = source.first_unit
    for layer in range(source.depth):
        stand_units(scene.sources.units, scene.rules, batch, SOURCE, layer, 0, scene.bands.chunks)
    end = total + 1
    while end > 1:  # from the last, so that the batch that is left over has the nearest targets
        at = max(end - WIDTH, 1)
        at += chosen[at - 1] == chosen[at]  # the versions of a divided line stay together
        _judge_batch(scene, batch, source, chosen, at, end - at, view, rows, sloping)
        end = at
    return total


@kernel
def judge_storeys(
    parts: tuple[Any, ...], room: tuple[int, int], first: int, end: int, sloping: Sloping
) -> None:
    """Answer for the sources that begin in the matrix's rows from `first` to `end`.

    Args:
        parts: The fields of a `StoreyScene`, and the `MatrixCells`, as plain tuples.
        room: The most units at any sight point, and the most walls that one line can meet.
    """
    window, bands, walls, rules, attackers, targets, mirrored, everything, written = parts
    scene = StoreyScene(
        Window(*window),
        BandPlanes(*bands),
        PanelArrays(*walls),
        Settings(*rules),
        SightPoints(*attackers),
        SightPoints(*targets),
        mirrored,
        everything,
    )
    answers, (depth, meetings) = MatrixCells(*written), room
    hexes, cuts = longest_line(scene.window.columns, scene.window.rows), len(scene.walls.paths)
    chunks, words = scene.bands.chunks, scene.bands.chunk_words
    counts = max(walk.FEW, scene.rules.blocking_points)
    batch = new_batch(hexes, depth, chunks, words, counts, cuts, meetings)
    view, columns = (
        np.zeros(cuts * panels.VIEW_ROWS, np.int16),
        in_whole_vectors(answers.cells.shape[1]) + 2 * WIDTH,
    )
    rows = RowBuffers(
        np.zeros((depth, columns), np.int16),
        np.empty(((min(ROWS_TO_MIRROR, end - first) + depth) * everything, columns), np.int8),
    )
    choice = new_choice(scene.targets.total)
    sources, cells, top = scene.sources, answers.cells, first
    while top < end and sources.first_units[sources.owners[top]] < top:
        top += 1
    row = top
    while row < end:
        source = source_at(scene.window, sources, sources.owners[row])
        start, wanted = row * scene.mirrored, scene.everything > 0
        if not scene.everything:
            want(choice, 0)
            for layer in range(source.depth):
                wanted |= mark_wanted(
                    cells, row + layer, scene.mirrored, scene.targets.owners, choice.wanted
                )
        total = _judge_source(scene, source, batch, view, choice, rows, sloping) if wanted else 0
        for layer in range(source.depth if wanted else 0):
            if scene.everything:
                write_row(rows, layer, row + layer, start, row + layer - top, answers)
            else:
                resolve_row(
                    rows,
                    scene.targets,
                    choice.chosen,
                    total,
                    layer,
                    row + layer,
                    scene.mirrored,
                    answers,
                )
        row += source.depth
        if row - top >= ROWS_TO_MIRROR or row >= end:
            if scene.everything and scene.mirrored:
                mirror_rows(rows.returns, top, row, cells)
            top = row
