"""Following 32 lines from one source outwards, ring by ring, under the standard rule.

Counts are negated, as in `lane_rules.py`.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Bytes, Settings
from arenalos._hex.sight.kernel.lane_rules import (
    encode_lanes,
    hex_cover_lanes,
    hindrance_lanes,
    partial_cover_lanes,
)
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.sweep.planes import (
    BLOCKS,
    FIELDS,
    FLOORS,
    GROUND,
    INDUSTRY,
    POINTS,
    STRUCTURE,
)
from arenalos._hex.sight.kernel.view.fans import NEAR, Fan
from arenalos._hex.sight.kernel.view.planes import AHEAD, KINDS, PACKED, TOP_LEVEL, WEIGHTS
from arenalos._jit.forward import inline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    add_saturating,
    lane_bits,
    least,
    load,
    maximum,
    minimum,
    splat,
    where,
)
from arenalos._jit.shuffle import load_halves, look_up
from arenalos._jit.transpose import HALF_WIDTH
from arenalos._jit.unsigned import smaller_unsigned, subtract_unsigned

_RINGS_A_RUN = 16  # after which it pays to ask whether any line is left


class Sector(NamedTuple):
    """A source, and one sixth of the map round it."""

    tops: Bytes  # [plane, address], in the layout that has this sector's sides
    address: int
    step: int  # from hex 0 of a side to hex 0 of the next
    eye: int
    state: int
    back: int  # 1 if the source is the one that is shot at
    has_structure: bool


class Targets(NamedTuple):
    """The units at the ends of a fan."""

    present: Lanes  # a mask
    eyes: Lanes
    states: Lanes


class _Ring(NamedTuple):
    """Where a fan's lines are in one ring."""

    low: int  # the address of the window for lanes 0 to 15
    high: int
    first: Lanes  # each line's hexes, as in `Fan.places`
    second: Lanes


class _Met(NamedTuple):
    """What 32 lines have met so far."""

    points: Lanes  # what blocks counts as very many
    industry: Lanes
    fields: Lanes
    unsure: Lanes  # the mask of the lines that pass structure


@inline
def _planned(fan: Fan, corner: int, item: int) -> _Ring:
    """The ring whose side starts at the address `corner`, and whose plan at `item` of `windows`."""
    first, second = load(fan.places, item * WIDTH), load(fan.places, (item + 1) * WIDTH)
    return _Ring(corner + fan.windows[item], corner + fan.windows[item + 1], first, second)


@inline
def _ring(sector: Sector, fan: Fan, n: int) -> _Ring:
    """Where a fan's lines are at range `n`."""
    return _planned(fan, sector.address + n * sector.step, 2 * (fan.start + n))


@inline
def _top(tops: Bytes, plane: int, ring: _Ring) -> Lanes:
    """A plane's item for each line's first hex in a ring."""
    start = plane * tops.shape[1]
    return look_up(load_halves(tops, start + ring.low, start + ring.high), ring.first)


@inline
def _second_top(tops: Bytes, plane: int, ring: _Ring, far: int) -> Lanes:
    """A plane's item for each line's second hex, or 0. `far` is 1 from the range NEAR on."""
    start = plane * tops.shape[1] + far
    return look_up(load_halves(tops, start + ring.low, start + ring.high), ring.second)


@inline
def _over(tops: Bytes, plane: int, ring: _Ring, far: int, voxel: Lanes) -> Lanes:
    """The negated count of each line's hexes in a ring that have a plane's top over `voxel`."""
    return (_top(tops, plane, ring) > voxel) + (_second_top(tops, plane, ring, far) > voxel)


@inline
def _weight(packed: Lanes, voxel: Lanes) -> Lanes:
    """The negated points of packed hexes in a voxel: see `planes.py`."""
    under = subtract_unsigned(packed, voxel * KINDS + (KINDS - 1))
    return look_up(load(WEIGHTS, 0), smaller_unsigned(under, HALF_WIDTH - 1))


@inline
def _meet_unpacked(tops: Bytes, ring: _Ring, far: int, voxel: Lanes, met: _Met) -> _Met:
    """Add all that the hexes of a ring hold over `voxel` and that is not packed."""
    points, plane = where(_over(tops, BLOCKS, ring, far, voxel), -128, met.points), POINTS
    found = _over(tops, plane, ring, far, voxel)
    while lane_bits(found):  # no plane of points is above the one before
        points, plane = add_saturating(points, found), plane + 1
        found = _over(tops, plane, ring, far, voxel) if plane < len(tops) else splat(0)
    return _Met(
        points,
        add_saturating(met.industry, _over(tops, INDUSTRY, ring, far, voxel)),
        add_saturating(met.fields, _over(tops, FIELDS, ring, far, voxel)),
        met.unsure | _over(tops, STRUCTURE, ring, far, voxel),
    )


@inline
def _meet_beside(tops: Bytes, ring: _Ring, voxel: Lanes, lowest: int, met: _Met) -> _Met:
    """Add what the hexes next to the units hold over `voxel`, which is `lowest` or more."""
    points = add_saturating(met.points, _weight(_top(tops, PACKED, ring), voxel))
    met = _Met(points, met.industry, met.fields, met.unsure)
    return _meet_unpacked(tops, ring, 0, voxel, met) if tops[AHEAD, ring.low] > lowest else met


@inline
def _meet_between(
    rules: Settings, sector: Sector, fan: Fan, far: int, high: Lanes, lowest: int, met: _Met
) -> _Met:
    """Add the rings between those next to the units, or stop once every line is blocked.

    `high` has each line's higher eye, and `lowest` is the least of those.
    """
    tops, ahead, corner = sector.tops, sector.tops[AHEAD], sector.address + 2 * sector.step
    item, last = 2 * (fan.start + 2), 2 * (fan.start + fan.range - 1)
    while item < last and lane_bits(met.points > -most_points(rules) - 1):
        points, end = met.points, min(item + 2 * _RINGS_A_RUN, last)
        while True:  # over the rings that are all packed: a loop that keeps its registers
            ring, corner, item = _planned(fan, corner, item), corner + sector.step, item + 2
            first, second = _top(tops, PACKED, ring), _second_top(tops, PACKED, ring, far)
            found = add_saturating(_weight(first, high), _weight(second, high))
            points = add_saturating(points, found)
            if ahead[ring.low] > lowest or item == end:
                break
        met = _Met(points, met.industry, met.fields, met.unsure)
        if ahead[ring.low] > lowest:
            met = _meet_unpacked(tops, ring, far, high, met)
    return met


@inline
def _structure_beside(tops: Bytes, ring: _Ring) -> Lanes:
    """The top of the structure in a hex next to a unit, where its floors count too."""
    return maximum(_top(tops, STRUCTURE, ring), _top(tops, FLOORS, ring))


@inline
def structure_at_ends(sector: Sector, fan: Fan, past: Lanes) -> Lanes:
    """The top of the structure in the units' hexes and next to them, where floors count too.

    `past` masks the lanes that are past a divided line.
    """
    tops, at = sector.tops, sector.address + fan.range * sector.step + fan.first
    found = maximum(
        spread(tops, STRUCTURE * tops.shape[1] + at, past), tops[STRUCTURE, sector.address]
    )
    if fan.range == 1:
        found = maximum(found, load(tops, FLOORS * tops.shape[1] + at))
        return maximum(found, tops[FLOORS, sector.address])
    found = maximum(found, _structure_beside(tops, _ring(sector, fan, 1)))
    return maximum(found, _structure_beside(tops, _ring(sector, fan, fan.range - 1)))


@inline
def spread(plane: Bytes, at: int, past: Lanes) -> Lanes:
    """32 items of a plane for a fan, whose lanes `past` a divided line are one address behind."""
    return where(past, load(plane, at - 1), load(plane, at))


@inline
def follow(rules: Settings, sector: Sector, fan: Fan, targets: Targets) -> Lanes:
    """The cells of a fan's lines in one sector, but for `structure_at_ends`."""
    tops, own, nothing = sector.tops, splat(sector.eye), splat(0)
    low, high = minimum(own, targets.eyes), maximum(own, targets.eyes)
    met = _Met(~targets.present & -128, nothing, nothing, nothing)
    offered = nothing
    if fan.range > 1:
        beside, ring = _ring(sector, fan, 1), _ring(sector, fan, fan.range - 1)
        if fan.range > 2:
            met = _meet_beside(tops, beside, own, sector.eye, met)
        met = _meet_beside(tops, ring, targets.eyes if fan.range > 2 else low, 0, met)
        lowest = least(where(targets.present, high, TOP_LEVEL))
        if fan.range < NEAR:  # as a constant, so that each gets a loop of its own
            met = _meet_between(rules, sector, fan, 0, high, lowest, met)
        else:
            met = _meet_between(rules, sector, fan, 1, high, lowest, met)
        if not lane_bits(met.points > -most_points(rules) - 1):
            return nothing
        if sector.back:
            offered = hex_cover_lanes(_top(tops, GROUND, beside), own)
        else:
            offered = hex_cover_lanes(_top(tops, GROUND, ring), targets.eyes)

    if sector.back:
        cover = partial_cover_lanes(offered, splat(sector.state), targets.eyes > own)
    else:
        cover = partial_cover_lanes(offered, targets.states, own > targets.eyes)
    hindrance, clear = hindrance_lanes(rules, met.points, met.industry, met.fields)
    return where(met.unsure, UNRESOLVED, encode_lanes(hindrance, cover)) & clear
