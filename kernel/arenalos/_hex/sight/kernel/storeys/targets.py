"""Putting a source's chosen targets, and the units at both ends, in a batch."""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints, Settings, address_of
from arenalos._hex.sight.kernel.storeys.bands import (
    BANDS_WORD,
    COVER_WORD,
    EYE_WORD,
    FEET_WORD,
    HALF_WORD,
    SPOT_WORD,
    SightPoints,
    both_numbers,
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
from arenalos._hex.sight.kernel.window import Window
from arenalos._jit.forward import inline
from arenalos._jit.gather import gather
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    bytes_of,
    greatest,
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
    column, row = both_numbers(gather(targets.places[SPOT_WORD], chosen, at))
    half, depth = both_numbers(gather(targets.places[HALF_WORD], chosen, at))
    store(batch.lines, ACROSS * WIDTH, (column - source.column) & used)
    store(batch.lines, DOWN * WIDTH, (row - source.down) & used)
    store(batch.lines, HALF * WIDTH, half)
    store(batch.lines, DEPTH * WIDTH, depth & used)
    lowest = highest = 0
    if chunks > 1:
        low, high = both_numbers(gather(targets.places[BANDS_WORD], chosen, at))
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
    eye, band = both_numbers(_unit_words(units[EYE_WORD], batch, end, layer))
    store(batch.units, unit_start(batch.units, end, layer, EYE), eye)
    for chunk in range(first_chunk, end_chunk):
        bit = bands_under(band + 1, chunk) ^ bands_under(band, chunk)
        store(batch.marks, mark_start(batch.marks, end, layer, BITS + chunk), bit)
    if rules.solid_floors or rules.test == arrays.GEOMETRIC:
        band, ground = both_numbers(_unit_words(units[FEET_WORD], batch, end, layer))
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
