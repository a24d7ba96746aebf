"""Choosing a source's targets, and putting them and their units in a batch."""

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Levels, Settings, address_of
from arenalos._hex.sight.kernel.storeys import bands as t
from arenalos._hex.sight.kernel.storeys import batch as b
from arenalos._hex.sight.kernel.storeys import panels
from arenalos._hex.sight.kernel.storeys.bands import Points
from arenalos._hex.sight.kernel.storeys.batch import Batch, Source, mark_start, unit_start
from arenalos._hex.sight.kernel.window import Window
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
def source_at(window: Window, points: Points, n: int) -> Source:
    spot, half, bands = (
        points.places[t.SPOT_WORD, n],
        points.places[t.HALF_WORD, n],
        points.places[t.BANDS_WORD, n],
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
    """Their lower and their upper 16 bits."""
    return to_16_bits(words), to_16_bits(words >> 16)


@noinline
def choose_targets(
    targets: Points,
    source: Source,
    after: int,
    view: Levels,
    closing: int,
    wanted: Bytes,
    chosen: Ints,
) -> int:
    """List the `wanted` points in other hexes that none of the first `closing` panels hides.

    Only those with units `after` that one count. One at the end of a divided line is listed twice.
    The list starts at place 1 of `chosen`. Returns its length.
    """
    at = 1
    for first in range(0, targets.total, WIDTH):
        lanes = lane_bits(load(targets.first_units, first) > after) & lane_bits(load(wanted, first))
        lanes &= (1 << min(targets.total - first, WIDTH)) - 1
        if not lanes:
            continue
        column, row = _halves(load(targets.places[t.SPOT_WORD], first))
        across, down = column - source.column, row - source.down
        if closing:
            half = _halves(load(targets.places[t.HALF_WORD], first))[0]
            angles, distances = panels.bearings(across, down, half, source.half)
            arc = panels.arc_around(angles, distances, lanes)
            eyes = _halves(load(targets.places[t.BANDS_WORD], first))
            lanes &= ~panels.parted(view, closing, arc, angles, distances, eyes)
        lanes &= ~lane_bits((across == 0) & (down == 0))
        divided = lane_bits((down == 0) | (down == across * 3) | (down == across * -3))
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            chosen[at] = chosen[at + 1] = first + lane
            at += 1 + (divided >> lane & 1)
    return at - 1


@noinline
def take_targets(
    targets: Points, batch: Batch, source: Source, chosen: Ints, at: int, count: int, chunks: int
) -> tuple[int, int, int]:
    """Start `lines`. Returns the most units at a target, and the range of the eyes' chunks."""
    used = to_16_bits(lane_mask((1 << count) - 1))
    store(batch.first_units, 0, gather(targets.first_units, chosen, at))
    points = load(chosen, at)
    second = to_16_bits(points == load(chosen, at - 1)) & used
    first = to_16_bits(points == load(chosen, at + 1)) & to_16_bits(lane_mask((1 << count - 1) - 1))
    store(batch.lines, b.SIDE * WIDTH, first & 1 | second & 2)
    column, row = _halves(gather(targets.places[t.SPOT_WORD], chosen, at))
    half, depth = _halves(gather(targets.places[t.HALF_WORD], chosen, at))
    store(batch.lines, b.ACROSS * WIDTH, (column - source.column) & used)
    store(batch.lines, b.DOWN * WIDTH, (row - source.down) & used)
    store(batch.lines, b.HALF * WIDTH, half)
    store(batch.lines, b.DEPTH * WIDTH, depth & used)
    lowest = highest = 0
    if chunks > 1:
        low, high = _halves(gather(targets.places[t.BANDS_WORD], chosen, at))
        lowest = min(least(where(used, low, a.ENDLESS)), source.low)
        highest = max(greatest(used & high), source.high)
    return greatest(depth & used), lowest >> 3, (highest >> 3) + 1


@inline
def _unit_words(words: Ints, batch: Batch, end: int, layer: int) -> Lanes:
    if end == b.SOURCE:
        return like(load(batch.first_units, 0), words[batch.first_units[0] + layer])
    return gather(words[layer:], batch.first_units, 0)


@noinline
def stand_units(
    units: Ints,
    rules: Settings,
    batch: Batch,
    end: int,
    layer: int,
    first_chunk: int,
    end_chunk: int,
) -> None:
    """Fill `units` and `marks` for a layer over `first_units`. A lane with none gets any unit."""
    state, first, second, _ = bytes_of(_unit_words(units[t.COVER_WORD], batch, end, layer))
    store(batch.marks, mark_start(batch.marks, end, layer, b.STATE), state)
    store(batch.marks, mark_start(batch.marks, end, layer, b.AROUND), first)
    store(batch.marks, mark_start(batch.marks, end, layer, b.AROUND + 1), second)
    eye, band = _halves(_unit_words(units[t.EYE_WORD], batch, end, layer))
    store(batch.units, unit_start(batch.units, end, layer, b.EYE), eye)
    for chunk in range(first_chunk, end_chunk):
        bit = b.bands_under(band + 1, chunk) ^ b.bands_under(band, chunk)
        store(batch.marks, mark_start(batch.marks, end, layer, b.BITS + chunk), bit)
    if rules.solid_floors or rules.test == a.GEOMETRIC:
        band, ground = _halves(_unit_words(units[t.FEET_WORD], batch, end, layer))
        store(batch.units, unit_start(batch.units, end, layer, b.FEET_BAND), band)
        store(batch.units, unit_start(batch.units, end, layer, b.OWN_GROUND), ground)


@inline
def offer_cover(batch: Batch, end: int, depth: int) -> None:
    """Mark the units at one end to which the line's next hex offers cover."""
    for layer in range(depth):
        first = b.mark(batch.marks, end, layer, b.AROUND) & load(batch.beside, 2 * end * WIDTH)
        second = b.mark(batch.marks, end, layer, b.AROUND + 1) & load(
            batch.beside, (2 * end + 1) * WIDTH
        )
        store(batch.marks, mark_start(batch.marks, end, layer, b.OFFERED), (first | second) > 0)
