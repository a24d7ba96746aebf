"""Following 32 lines from one source outwards, ring by ring, under the standard rule.

The line to hex i of the side at range r touches hex m of the side at range k exactly when
|m * r - i * k| is at most max(2 * r - i, r + i) / 3. That is `line.half_width` in these terms. Each
lane keeps the remainder of that test as Bresenham's method does, so a step needs no product.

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
from arenalos._hex.sight.kernel.view.planes import AHEAD, KINDS, PACKED, TOP_LEVEL, WEIGHTS
from arenalos._jit.forward import inline
from arenalos._jit.lanes import (
    Lanes,
    add_saturating,
    lane_bits,
    least,
    load,
    maximum,
    minimum,
    narrow,
    splat,
    where,
)
from arenalos._jit.shuffle import load_halves, look_up
from arenalos._jit.transpose import HALF_WIDTH
from arenalos._jit.unsigned import smaller_unsigned, subtract_unsigned

NEAR = 90
"""Under this range, remainders fit bytes, and both hexes of 16 lines are among 16 neighbours."""


class Sector(NamedTuple):
    """A source, and one sixth of the map round it."""

    tops: Bytes  # [plane, address], in the layout that has this sector's sides
    address: int
    step: int  # from hex 0 of a side to hex 0 of the next
    eye: int
    state: int
    back: int  # 1 if the source is the one that is shot at


class Fan(NamedTuple):
    """32 lines to hexes of one side. The four rows of numbers are in 8 bits, or all in 16."""

    range: int
    ends: Lanes  # the number of each line's last hex
    wraps: Lanes  # the range less that: what a step adds to a remainder that is too small for it
    remainders: Lanes  # what each starts with
    twice: Lanes  # the remainder under which a line has two hexes in a ring


class Targets(NamedTuple):
    """The units at the ends of a fan."""

    present: Lanes  # a mask
    eyes: Lanes
    states: Lanes
    structure: Lanes  # the top of that in each one's hex, with its floors if it is a neighbour


class _Ring(NamedTuple):
    """Where a fan's lines are in one ring."""

    first: int  # the address of lane 0's first hex
    second: int  # that of lane 16's
    places: Lanes  # how far each line's first hex is past that of its half of the vector
    remainders: Lanes


class _Met(NamedTuple):
    """What 32 lines have met so far."""

    points: Lanes  # what blocks counts as very many
    industry: Lanes
    fields: Lanes
    unsure: Lanes  # the mask of the lines that pass structure


@inline
def _next_ring(sector: Sector, fan: Fan, ring: _Ring) -> _Ring:
    moves = fan.ends > ring.remainders
    bits = lane_bits(moves)
    return _Ring(
        ring.first + sector.step + (bits & 1),
        ring.second + sector.step + (bits >> HALF_WIDTH & 1),
        ring.places - narrow(moves) + look_up(narrow(moves), splat(0)),
        smaller_unsigned(ring.remainders - fan.ends, ring.remainders + fan.wraps),
    )


@inline
def _top(tops: Bytes, plane: int, ring: _Ring) -> Lanes:
    """A plane's top in each line's first hex of a ring."""
    start = plane * tops.shape[1]
    return look_up(load_halves(tops, start + ring.first, start + ring.second), ring.places)


@inline
def _both(tops: Bytes, plane: int, ring: _Ring, single: Lanes, far: bool) -> tuple[Lanes, Lanes]:
    """A plane's items for each line's two hexes in a ring. The second is 0 in the `single` lanes.

    `far` is whether the range is NEAR or more.
    """
    start = plane * tops.shape[1] + far
    hexes = load_halves(tops, start + ring.first, start + ring.second)
    return _top(tops, plane, ring), look_up(
        hexes, (ring.places if far else ring.places + 1) | single
    )


@inline
def _over(tops: Bytes, plane: int, ring: _Ring, single: Lanes, far: bool, voxel: Lanes) -> Lanes:
    """The negated count of each line's hexes in a ring that have a plane's top over `voxel`."""
    first, second = _both(tops, plane, ring, single, far)
    return (first > voxel) + (second > voxel)


@inline
def _weight(packed: Lanes, voxel: Lanes) -> Lanes:
    """The negated points of packed hexes in a voxel: see `planes.py`."""
    under = subtract_unsigned(packed, voxel * KINDS + (KINDS - 1))
    return look_up(load(WEIGHTS, 0), smaller_unsigned(under, HALF_WIDTH - 1))


@inline
def _meet(
    sector: Sector, ring: _Ring, single: Lanes, far: bool, voxel: Lanes, lowest: int, met: _Met
) -> _Met:
    """Add what the hexes of a ring hold over `voxel`, which is `lowest` or more in every lane."""
    tops, (points, industry, fields, unsure) = sector.tops, met
    first, second = _both(tops, PACKED, ring, single, far)
    points = add_saturating(points, add_saturating(_weight(first, voxel), _weight(second, voxel)))
    if tops[AHEAD, ring.first] > lowest:
        points = where(_over(tops, BLOCKS, ring, single, far, voxel), -128, points)
        plane = POINTS
        while plane < len(tops):
            points = add_saturating(points, _over(tops, plane, ring, single, far, voxel))
            plane += 1
        industry = add_saturating(industry, _over(tops, INDUSTRY, ring, single, far, voxel))
        fields = add_saturating(fields, _over(tops, FIELDS, ring, single, far, voxel))
        unsure |= _over(tops, STRUCTURE, ring, single, far, voxel)
    return _Met(points, industry, fields, unsure)


@inline
def _structure_beside(tops: Bytes, ring: _Ring) -> Lanes:
    """The top of the structure in a hex next to a unit, where its floors count too."""
    return maximum(_top(tops, STRUCTURE, ring), _top(tops, FLOORS, ring))


@inline
def follow(rules: Settings, sector: Sector, fan: Fan, targets: Targets, far: bool) -> Lanes:
    """The cells of a fan's lines. `far` is a constant: whether its range is NEAR or more."""
    tops, own, nothing, all_single = sector.tops, splat(sector.eye), splat(0), splat(-1)
    low, high = minimum(own, targets.eyes), maximum(own, targets.eyes)
    structure = maximum(targets.structure, tops[STRUCTURE, sector.address])
    met = _Met(~targets.present & -128, nothing, nothing, nothing)
    ring = _Ring(sector.address, sector.address, nothing, fan.remainders)
    offered = nothing
    if fan.range == 1:
        structure = maximum(structure, tops[FLOORS, sector.address])
    else:
        beside = ring = _next_ring(sector, fan, ring)
        if fan.range > 2:
            met = _meet(sector, ring, all_single, False, own, sector.eye, met)
            lowest = least(where(targets.present, high, TOP_LEVEL))
            for _ in range(fan.range - 3):
                ring = _next_ring(sector, fan, ring)
                single = narrow(ring.remainders > fan.twice - 1)
                met = _meet(sector, ring, single, far, high, lowest, met)
                if not lane_bits(met.points > -most_points(rules) - 1):
                    return nothing
            ring = _next_ring(sector, fan, ring)
        voxel = targets.eyes if fan.range > 2 else low
        met = _meet(sector, ring, all_single, False, voxel, 0, met)
        structure = maximum(structure, _structure_beside(tops, beside))
        structure = maximum(structure, _structure_beside(tops, ring))
        if sector.back:
            offered = hex_cover_lanes(_top(tops, GROUND, beside), own)
        else:
            offered = hex_cover_lanes(_top(tops, GROUND, ring), targets.eyes)

    if sector.back:
        cover = partial_cover_lanes(offered, splat(sector.state), targets.eyes > own)
    else:
        cover = partial_cover_lanes(offered, targets.states, own > targets.eyes)
    hindrance, clear = hindrance_lanes(rules, met.points, met.industry, met.fields)
    return where(met.unsure | (structure > low), UNRESOLVED, encode_lanes(hindrance, cover)) & clear
