"""Choosing a source's targets, and putting them and their units in a batch."""

from arenalos._hex.model.meeting import ray_between
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints, Levels, Settings, address_of
from arenalos._hex.sight.kernel.lane_rules import range_lanes
from arenalos._hex.sight.kernel.storeys import panels
from arenalos._hex.sight.kernel.storeys.bands import (
    BANDS_WORD,
    COVER_WORD,
    EYE_WORD,
    FEET_WORD,
    HALF_WORD,
    SPOT_WORD,
    SightPoints,
)
from arenalos._hex.sight.kernel.storeys.batch import (
    ACROSS,
    AROUND,
    BITS,
    DEPTH,
    DOWN,
    EYE,
    FEET_BAND,
    HALF,
    OFFERED,
    OWN_GROUND,
    SIDE,
    SOURCE,
    STATE,
    LineBatch,
    Source,
    bands_under,
    mark,
    mark_start,
    unit_start,
)
from arenalos._hex.sight.kernel.storeys.panels import PanelArrays
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, noinline
from arenalos._jit.gather import gather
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
    store,
    to_16_bits,
    where,
)


@inline
def source_at(window: Window, points: SightPoints, n: int) -> Source:
    """Sight point `n`, unpacked as a `Source`."""
    spot, half, bands = (
        points.places[SPOT_WORD, n],
        points.places[HALF_WORD, n],
        points.places[BANDS_WORD, n],
    )
    column, down = spot & 0xFFFF, spot >> 16
    return Source(
        first_unit=points.first_units[n] + 0,
        depth=half >> 16,
        address=address_of(column, down >> 1, window.pitch),
        column=column,
        down=down,
        x=6 * (window.west + column),
        y=4 * window.north + 2 * down,
        half=half & 0xFFFF,
        low=bands & 0xFFFF,
        high=bands >> 16,
    )


@inline
def _halves(words: Lanes) -> tuple[Lanes, Lanes]:
    """The lower 16 bits of 32 words, and their upper 16 bits."""
    return to_16_bits(words), to_16_bits(words >> 16)


@inline
def _crossing(
    walls: PanelArrays, panel: int, source: Source, places: Ints, first: int, lanes: int
) -> int:
    """Those `lanes`, of the targets from `first` on, whose lines plainly cross a panel."""
    ends, found = panels.ends_of(walls, panel, source), 0
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        spot, half = places[SPOT_WORD, first + lane], places[HALF_WORD, first + lane] & 0xFFFF
        across, down = (spot & 0xFFFF) - source.column, (spot >> 16) - source.down
        ray = ray_between(6 * across, 2 * down, source.half, half)
        found |= panels.passing(ends, ray.dx, ray.dy)[3] << lane
    return found


@inline
def _unhidden(
    walls: PanelArrays,
    view: Levels,
    source: Source,
    places: Ints,
    first: int,
    lanes: int,
    across: Lanes,
    down: Lanes,
) -> int:
    """Those `lanes`, of the targets from `first` on, that no one panel hides from the source.

    Panels end on the lattice, so many lines pass right through an end. Angles are too coarse to
    tell those from the lines that just miss it, so each is tested exactly. So is a target that is
    about as far off as the panel.
    """
    half = to_16_bits(load(places[HALF_WORD], first))
    angles, distances = panels.bearings(across, down, half, source.half)
    arc = panels.arc_around(angles, distances, lanes)
    eyes = _halves(load(places[BANDS_WORD], first))
    for start in range(0, walls.total, panels.A_WORD):
        near = panels.panels_toward(view, start, walls.total, panels.MIDDLE, arc)
        while near:
            panel = start + trailing_zeros(near)
            near &= near - 1
            closed = panels.closed_to(view, panel, eyes)
            surely = panels.behind(view, panel, panels.INNER, angles, distances)
            maybe = panels.behind(view, panel, panels.MIDDLE, angles, distances)
            lanes &= ~lane_bits(closed & surely)
            close = lanes & lane_bits(closed & maybe)
            if close:
                lanes &= ~_crossing(walls, panel, source, places, first, close)
    return lanes


@noinline
def choose_targets(
    walls: PanelArrays,
    targets: SightPoints,
    source: Source,
    after: int,
    reach: int,
    view: Levels,
    closing: bool,
    sparse: bool,
    wanted: Ints,
    chosen: Ints,
) -> int:
    """List the `wanted` sight points in other hexes. If `closing`, no one panel may hide them.

    Only points within `reach`, whose units come after unit number `after`, count. One at the end of
    a divided line is listed twice, once for each version. The list starts at place 1 of `chosen`.
    If the wanted ones are `sparse`, those with eyes outside the source's chunks come last, so that
    fewer batches need other chunks. Returns the list's length.
    """
    at, later = 1, len(chosen) - 2  # those to come last wait at the end
    for first in range(0, targets.total, WIDTH):
        if not wanted[first >> 5]:
            continue
        lanes = lane_bits(load(targets.first_units, first) > after) & wanted[first >> 5]
        lanes &= (1 << min(targets.total - first, WIDTH)) - 1
        if not lanes:
            continue
        column, row = _halves(load(targets.places[SPOT_WORD], first))
        across, down = column - source.column, row - source.down
        lanes &= ~lane_bits(range_lanes(across, down) > reach)
        if closing and lanes:
            lanes = _unhidden(walls, view, source, targets.places, first, lanes, across, down)
        lanes &= ~lane_bits((across == 0) & (down == 0))
        divided = lane_bits((down == 0) | (down == across * 3) | (down == across * -3))
        outside = 0
        if sparse:
            low, high = _halves(load(targets.places[BANDS_WORD], first))
            outside = lanes & lane_bits((high > source.high | 7) | ~(low > (source.low & -8) - 1))
            lanes &= ~outside
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            chosen[at] = chosen[at + 1] = first + lane
            at += 1 + (divided >> lane & 1)
        while outside:
            lane = trailing_zeros(outside)
            outside &= outside - 1
            chosen[later] = chosen[later - 1] = first + lane
            later -= 1 + (divided >> lane & 1)
    for waiting in range(later + 1, len(chosen) - 1):
        chosen[at], at = chosen[waiting], at + 1
    return at - 1


@inline
def take_targets(
    targets: SightPoints,
    batch: LineBatch,
    source: Source,
    chosen: Ints,
    at: int,
    count: int,
    chunks: int,
) -> tuple[int, int, int]:
    """Start a batch's `lines`, for the `count` targets from place `at` of `chosen` on.

    Returns the most units at any of them, and the first and the end of the chunks that the eyes
    span.
    """
    used = to_16_bits(lane_mask((1 << count) - 1))
    store(batch.first_units, 0, gather(targets.first_units, chosen, at))
    points = load(chosen, at)
    second = to_16_bits(points == load(chosen, at - 1)) & used
    first = to_16_bits(points == load(chosen, at + 1)) & to_16_bits(lane_mask((1 << count - 1) - 1))
    store(batch.lines, SIDE * WIDTH, first & 1 | second & 2)
    column, row = _halves(gather(targets.places[SPOT_WORD], chosen, at))
    half, depth = _halves(gather(targets.places[HALF_WORD], chosen, at))
    store(batch.lines, ACROSS * WIDTH, (column - source.column) & used)
    store(batch.lines, DOWN * WIDTH, (row - source.down) & used)
    store(batch.lines, HALF * WIDTH, half)
    store(batch.lines, DEPTH * WIDTH, depth & used)
    lowest = highest = 0
    if chunks > 1:
        low, high = _halves(gather(targets.places[BANDS_WORD], chosen, at))
        lowest = min(least(where(used, low, arrays.ENDLESS)), source.low)
        highest = max(greatest(used & high), source.high)
    return greatest(depth & used), lowest >> 3, (highest >> 3) + 1


@inline
def _unit_words(words: Ints, batch: LineBatch, end: int, layer: int) -> Lanes:
    """One word for each unit of a layer. At the source, every lane has the same unit."""
    if end == SOURCE:
        return like(load(batch.first_units, 0), words[batch.first_units[0] + layer])
    return gather(words[layer:], batch.first_units, 0)


@inline
def stand_units(
    units: Ints,
    rules: Settings,
    batch: LineBatch,
    end: int,
    layer: int,
    first_chunk: int,
    end_chunk: int,
) -> None:
    """Fill `units` and `marks` for one layer at one end. A lane with no unit gets any unit."""
    state, first, second, _ = bytes_of(_unit_words(units[COVER_WORD], batch, end, layer))
    store(batch.marks, mark_start(batch.marks, end, layer, STATE), state)
    store(batch.marks, mark_start(batch.marks, end, layer, AROUND), first)
    store(batch.marks, mark_start(batch.marks, end, layer, AROUND + 1), second)
    eye, band = _halves(_unit_words(units[EYE_WORD], batch, end, layer))
    store(batch.units, unit_start(batch.units, end, layer, EYE), eye)
    for chunk in range(first_chunk, end_chunk):
        bit = bands_under(band + 1, chunk) ^ bands_under(band, chunk)
        store(batch.marks, mark_start(batch.marks, end, layer, BITS + chunk), bit)
    if rules.solid_floors or rules.test == arrays.GEOMETRIC:
        band, ground = _halves(_unit_words(units[FEET_WORD], batch, end, layer))
        store(batch.units, unit_start(batch.units, end, layer, FEET_BAND), band)
        store(batch.units, unit_start(batch.units, end, layer, OWN_GROUND), ground)


@inline
def offer_cover(batch: LineBatch, end: int, depth: int) -> None:
    """Mark the units at one end to which the line's next hex offers cover."""
    for layer in range(depth):
        first = mark(batch.marks, end, layer, AROUND) & load(batch.beside, 2 * end * WIDTH)
        second = mark(batch.marks, end, layer, AROUND + 1) & load(
            batch.beside, (2 * end + 1) * WIDTH
        )
        store(batch.marks, mark_start(batch.marks, end, layer, OFFERED), (first | second) > 0)
