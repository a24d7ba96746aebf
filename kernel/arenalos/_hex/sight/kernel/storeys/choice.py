"""Choosing a source's targets: the sight points that are wanted, in range and not plainly hidden.

They are taken in *blocks* of 32 consecutive points. Each step is a long chain of instructions that
wait for one another. So a step is taken for every block before the next begins, which lets the
processor work on several blocks at once.
"""

from typing import NamedTuple

import numpy as np

from arenalos._hex.model.meeting import ray_between
from arenalos._hex.sight.kernel.arrays import Ints, Levels, Longs
from arenalos._hex.sight.kernel.lane_rules import range_lanes
from arenalos._hex.sight.kernel.storeys import panels
from arenalos._hex.sight.kernel.storeys.bands import (
    BANDS_WORD,
    HALF_WORD,
    SPOT_WORD,
    SightPoints,
    both_numbers,
)
from arenalos._hex.sight.kernel.storeys.batch import Source
from arenalos._hex.sight.kernel.storeys.panels import A_WORD, INNER, MIDDLE, PanelArrays
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, load, store, to_16_bits

# Columns of Choice.blocks:
#   FIRST    the block's first point
#   KEPT     a bit for each of its points that is still chosen
#   DIVIDED  a bit for each that is at the end of a divided line
#   NEAR     a bit for each of some panels that may hide any of them
#   ARC      with the next two, the `arc_around` them
FIRST, KEPT, DIVIDED, NEAR, ARC, BLOCK_COLUMNS = 0, 1, 2, 3, 4, 7


class Choice(NamedTuple):
    """One thread's arrays for choosing targets."""

    wanted: Ints  # a bit for each point that is to be judged, 32 in each item
    chosen: Ints  # see `choose_targets`
    blocks: Longs  # [block, column], for the blocks that have any point to be judged
    bearings: Levels  # [block, angle or distance, lane]
    doubts: Longs  # [doubt]: a block, a panel, and a bit for each point that it only may hide


@kernel
def new_choice(points: int) -> Choice:
    """Room for choosing among so many sight points. Every one is wanted at first."""
    blocks = points // WIDTH + 1
    choice = Choice(
        wanted=np.empty(blocks + WIDTH, np.int32),
        chosen=np.zeros(2 * points + 2 * WIDTH, np.int32),
        blocks=np.empty((blocks, BLOCK_COLUMNS), np.int64),
        bearings=np.empty((blocks, 2, WIDTH), np.int16),
        doubts=np.empty((blocks * A_WORD, 3), np.int64),
    )
    choice.chosen[0] = -1
    want(choice, -1)
    return choice


@inline
def want(choice: Choice, bits: int) -> None:
    """Want every point if `bits` is -1, and none if it is 0."""
    for word in range(0, len(choice.blocks), WIDTH):
        store(choice.wanted, word, bits)


@inline
def _bearings(bearings: Levels, block: int) -> tuple[Lanes, Lanes]:
    """The angles and the distances of a block's points."""
    return load(bearings, 2 * block * WIDTH), load(bearings, (2 * block + 1) * WIDTH)


@inline
def _list_blocks(
    targets: SightPoints, source: Source, after: int, reach: int, closing: bool, choice: Choice
) -> int:
    """Start `blocks`, and if `closing` fill their `bearings`. Returns how many there are."""
    blocks, count = choice.blocks, 0
    for first in range(0, targets.total, WIDTH):
        if not choice.wanted[first >> 5]:
            continue
        lanes = lane_bits(load(targets.first_units, first) > after) & choice.wanted[first >> 5]
        lanes &= (1 << min(targets.total - first, WIDTH)) - 1
        if not lanes:
            continue
        column, row = both_numbers(load(targets.places[SPOT_WORD], first))
        across, down = column - source.column, row - source.down
        lanes &= ~lane_bits((range_lanes(across, down) > reach) | (across == 0) & (down == 0))
        if not lanes:
            continue
        divided = (down == 0) | (down == across * 3) | (down == across * -3)
        blocks[count, FIRST], blocks[count, KEPT] = first, lanes
        blocks[count, DIVIDED] = lane_bits(divided)
        if closing:
            half = to_16_bits(load(targets.places[HALF_WORD], first))
            angles, distances = panels.bearings(across, down, half, source.half)
            store(choice.bearings, 2 * count * WIDTH, angles)
            store(choice.bearings, (2 * count + 1) * WIDTH, distances)
        count += 1
    return count


@inline
def _drop_surely_hidden(view: Levels, places: Ints, choice: Choice, count: int, start: int) -> int:
    """Drop the points that their bearings show to be hidden by a NEAR panel, from `start` on.

    Returns how many `doubts` are left.
    """
    blocks, doubts, doubted = choice.blocks, choice.doubts, 0
    for block in range(count):
        angles, distances = _bearings(choice.bearings, block)
        eyes = both_numbers(load(places[BANDS_WORD], blocks[block, FIRST]))
        near, lanes = blocks[block, NEAR], blocks[block, KEPT]
        while near:
            panel = start + trailing_zeros(near)
            near &= near - 1
            closed = panels.closed_to(view, panel, eyes)
            lanes &= ~lane_bits(closed & panels.behind(view, panel, INNER, angles, distances))
            maybe = lanes & lane_bits(
                closed & panels.behind(view, panel, MIDDLE, angles, distances)
            )
            doubts[doubted, 0], doubts[doubted, 1], doubts[doubted, 2] = block, panel, maybe
            doubted += maybe > 0
        blocks[block, KEPT] = lanes
    return doubted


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
def _drop_hidden(
    walls: PanelArrays, view: Levels, source: Source, places: Ints, choice: Choice, count: int
) -> None:
    """Drop from `count` blocks the points that one panel hides from the source.

    Panels end on the lattice, so many lines pass right through an end. Angles are too coarse to
    tell those from the lines that just miss it, so each is tested exactly. So is a target that is
    about as far off as the panel.
    """
    blocks, doubts = choice.blocks, choice.doubts
    for block in range(count):
        angles, distances = _bearings(choice.bearings, block)
        for n, bound in enumerate(panels.arc_around(angles, distances, blocks[block, KEPT])):
            blocks[block, ARC + n] = bound
    for start in range(0, walls.total, A_WORD):
        for block in range(count):
            arc = blocks[block, ARC], blocks[block, ARC + 1], blocks[block, ARC + 2]
            blocks[block, NEAR] = panels.panels_toward(view, start, walls.total, MIDDLE, arc)
        for n in range(_drop_surely_hidden(view, places, choice, count, start)):
            block, panel = doubts[n, 0], doubts[n, 1]
            first, lanes = blocks[block, FIRST], blocks[block, KEPT] & doubts[n, 2]
            blocks[block, KEPT] &= ~_crossing(walls, panel, source, places, first, lanes)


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
    choice: Choice,
) -> int:
    """List the `wanted` sight points in other hexes. If `closing`, no one panel may hide them.

    Only points within `reach`, whose units come after unit number `after`, count. One at the end of
    a divided line is listed twice, once for each version. The list starts at place 1 of `chosen`.
    If the wanted ones are `sparse`, those with eyes outside the source's chunks come last, so that
    fewer batches need other chunks. Returns the list's length.
    """
    blocks, chosen = choice.blocks, choice.chosen
    count = _list_blocks(targets, source, after, reach, closing, choice)
    if closing:
        _drop_hidden(walls, view, source, targets.places, choice, count)
    at, later = 1, len(chosen) - 2  # those to come last wait at the end
    for block in range(count):
        first, lanes, divided = blocks[block, FIRST], blocks[block, KEPT], blocks[block, DIVIDED]
        outside = 0
        if sparse:
            low, high = both_numbers(load(targets.places[BANDS_WORD], first))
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
