"""Following 32 lines from one source outwards, ring by ring, under the standard rule.

Counts are negated, as in `lane_rules.py`.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Bytes, Ints, Settings
from arenalos._hex.sight.kernel.lane_rules import (
    encode_lanes,
    has_sight,
    hex_cover_lanes,
    hindrance_lanes,
    partial_cover_lanes,
)
from arenalos._hex.sight.kernel.packed import BLOCKED_PLACE, ONE_LEVEL, points_at
from arenalos._hex.sight.kernel.sweep.planes import (
    BLOCKS,
    FIELDS,
    FLOORS,
    GROUND,
    INDUSTRY,
    POINTS,
    RARE,
    STRUCTURE,
)
from arenalos._hex.sight.kernel.view.fans import NEAR, Fan
from arenalos._hex.sight.kernel.view.planes import PACKED
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    add_saturating,
    lane_bits,
    load,
    maximum,
    minimum,
    splat,
    where,
)
from arenalos._jit.shuffle import lane_numbers, load_halves, look_up
from arenalos._jit.transpose import HALF_WIDTH
from arenalos._jit.unsigned import smaller_unsigned, subtract_unsigned

_STAGES_A_RUN = 24  # after which it pays to ask whether any line is left


class Sector(NamedTuple):
    """A source, and one sixth of the map round it."""

    tops: Bytes  # [plane, address]
    address: int  # in the layout that has this sector's sides
    step: int  # from hex 0 of a side to hex 0 of the next
    eye: int
    state: int
    back: int  # 1 if the source is the one that is shot at
    # The stages from 1 on that may have anything that is not packed over the source's eye, in
    # order. The list ends with one that no fan reaches.
    unpacked: Ints


class Targets(NamedTuple):
    """The units at the ends of a fan."""

    present: Lanes  # a mask
    eyes: Lanes
    states: Lanes


class _Stage(NamedTuple):
    """Where a fan's lines are in one stage of its plan."""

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
def _planned(fan: Fan, corner: int, step: int, item: int) -> _Stage:
    """The stage whose plan is at `item` of `windows`, and whose inner side starts at `corner`."""
    first, second = load(fan.places, item * WIDTH), load(fan.places, (item + 1) * WIDTH)
    return _Stage(corner + fan.windows[item], corner + step + fan.windows[item + 1], first, second)


@inline
def _stage(sector: Sector, fan: Fan, n: int) -> _Stage:
    """Where a fan's lines are in stage `n`."""
    stage = _planned(fan, sector.address + n * sector.step, sector.step, 2 * (fan.start + n))
    return _Stage(stage.low + (0 if n else sector.step), stage.high, stage.first, stage.second)


@inline
def _top(tops: Bytes, plane: int, stage: _Stage) -> Lanes:
    """A plane's item for each line's first hex in a stage."""
    start = plane * tops.shape[1]
    return look_up(load_halves(tops, start + stage.low, start + stage.high), stage.first)


@inline
def _second_top(tops: Bytes, plane: int, stage: _Stage, far: int) -> Lanes:
    """A plane's item for each line's second hex, or 0. `far` is 1 from the range NEAR on."""
    start = plane * tops.shape[1] + far
    return look_up(load_halves(tops, start + stage.low, start + stage.high), stage.second)


@inline
def _over(tops: Bytes, plane: int, stage: _Stage, far: int, voxel: Lanes) -> Lanes:
    """The negated count of each line's hexes in a stage that have a plane's top over `voxel`."""
    return (_top(tops, plane, stage) > voxel) + (_second_top(tops, plane, stage, far) > voxel)


@inline
def _weight(packed: Lanes, voxel: Lanes) -> Lanes:
    """The negated points of packed hexes in a voxel."""
    places = subtract_unsigned(packed, (voxel + 1) * ONE_LEVEL)
    return points_at(smaller_unsigned(places, BLOCKED_PLACE))


@inline
def _add_between(
    rules: Settings, sector: Sector, fan: Fan, far: int, high: Lanes, points: Lanes
) -> Lanes:
    """Add the packed points of the stages between those next to the units, over the eyes `high`.

    It stops once every line is blocked.
    """
    tops, corner = sector.tops, sector.address + sector.step
    item, last = 2 * (fan.start + 1), 2 * (fan.start + fan.range - 1)
    while item < last:
        end = min(item + 2 * _STAGES_A_RUN, last)
        while item != end:
            stage, corner, item = (
                _planned(fan, corner, sector.step, item),
                corner + sector.step,
                item + 2,
            )
            first, second = _top(tops, PACKED, stage), _second_top(tops, PACKED, stage, far)
            found = add_saturating(_weight(first, high), _weight(second, high))
            points = add_saturating(points, found)
        if not lane_bits(has_sight(rules, points)):
            break
    return points


@inline
def _passes_unpacked(sector: Sector, fan: Fan, eyes: Lanes) -> Lanes:
    """The mask of the lines that pass under the top of anything that is not packed."""
    tops, far, own = sector.tops, int(fan.range >= NEAR), splat(sector.eye)
    last, listed, between = fan.range - 1, 0, splat(0)
    while sector.unpacked[listed] < last:
        stage, listed = _stage(sector, fan, sector.unpacked[listed]), listed + 1
        between = maximum(
            between, maximum(_top(tops, RARE, stage), _second_top(tops, RARE, stage, far))
        )
    by_source, by_target = (
        _top(tops, RARE, _stage(sector, fan, 0)),
        _top(tops, RARE, _stage(sector, fan, last)),
    )
    return (by_source > own) | (by_target > eyes) | (between > maximum(own, eyes))


@noinline
def _meet_unpacked(sector: Sector, fan: Fan, eyes: Lanes, points: Lanes) -> _Met:
    """Add to the packed `points` of a fan's lines all else that they meet."""
    tops, far, own = sector.tops, int(fan.range >= NEAR), splat(sector.eye)
    industry = fields = unsure = splat(0)
    last, listed, n = fan.range - 1, 0, -1
    while n != last:
        n, listed = (min(sector.unpacked[listed], last), listed + 1) if n >= 0 else (0, 0)
        voxel = maximum(own, eyes)
        voxel = minimum(voxel, own) if n == 0 else voxel
        voxel = minimum(voxel, eyes) if n == last else voxel
        stage, plane = _stage(sector, fan, n), POINTS
        points = where(_over(tops, BLOCKS, stage, far, voxel), -128, points)
        found = _over(tops, plane, stage, far, voxel)
        while lane_bits(found):  # no plane of points is above the one before
            points, plane = add_saturating(points, found), plane + 1
            found = _over(tops, plane, stage, far, voxel) if plane < len(tops) else splat(0)
        industry = add_saturating(industry, _over(tops, INDUSTRY, stage, far, voxel))
        fields = add_saturating(fields, _over(tops, FIELDS, stage, far, voxel))
        unsure |= _over(tops, STRUCTURE, stage, far, voxel)
    return _Met(points, industry, fields, unsure)


@inline
def _structure_beside(tops: Bytes, stage: _Stage) -> Lanes:
    """The top of the structure in a hex next to a unit, where its floors count too."""
    return maximum(_top(tops, STRUCTURE, stage), _top(tops, FLOORS, stage))


@inline
def structure_at_ends(sector: Sector, fan: Fan) -> Lanes:
    """The top of the structure in the units' hexes and next to them, where floors count too."""
    tops, size = sector.tops, sector.tops.shape[1]
    found = maximum(
        at_targets(sector, fan, tops, STRUCTURE * size), tops[STRUCTURE, sector.address]
    )
    if fan.range == 1:  # each unit may be next to the other
        found = maximum(found, at_targets(sector, fan, tops, FLOORS * size))
        found = maximum(found, tops[FLOORS, sector.address])
    found = maximum(found, _structure_beside(tops, _stage(sector, fan, 0)))
    return maximum(found, _structure_beside(tops, _stage(sector, fan, fan.range - 1)))


@inline
def first_targets(sector: Sector, fan: Fan) -> tuple[int, int]:
    """The address of the first target in each half of a fan."""
    corner = sector.address + fan.range * sector.step
    return corner + fan.inner, corner + sector.step + fan.outer


@inline
def at_targets(sector: Sector, fan: Fan, planes: Bytes, start: int) -> Lanes:
    """The item at the end of each line of a fan, in the plane that has that `start`."""
    (inner, outer), lanes = first_targets(sector, fan), lane_numbers()
    places = (lanes & HALF_WIDTH - 1) + (lanes > fan.divided)
    return look_up(load_halves(planes, start + inner, start + outer), places)


@inline
def packed_points(rules: Settings, sector: Sector, fan: Fan, eyes: Lanes, wanted: Lanes) -> Lanes:
    """The negated points of the packed hexes on a fan's lines. Those not `wanted` are blocked."""
    tops, own, points = sector.tops, splat(sector.eye), ~wanted & -128
    by_target = _top(tops, PACKED, _stage(sector, fan, fan.range - 1))
    if fan.range == 1:
        return add_saturating(points, _weight(by_target, minimum(own, eyes)))
    by_source = _top(tops, PACKED, _stage(sector, fan, 0))
    points = add_saturating(points, _weight(by_source, own))
    points = add_saturating(points, _weight(by_target, eyes))
    high = maximum(own, eyes)
    if fan.range < NEAR:  # as a constant, so that each gets a loop of its own
        return _add_between(rules, sector, fan, 0, high, points)
    return _add_between(rules, sector, fan, 1, high, points)


@inline
def cells_of(rules: Settings, sector: Sector, fan: Fan, targets: Targets, points: Lanes) -> Lanes:
    """The cells of a fan's lines, from their `packed_points`, but for `structure_at_ends`."""
    tops, own, nothing = sector.tops, splat(sector.eye), splat(0)
    met = _Met(points, nothing, nothing, nothing)
    if lane_bits(has_sight(rules, points) & _passes_unpacked(sector, fan, targets.eyes)):
        met = _meet_unpacked(sector, fan, targets.eyes, points)
    beside = _stage(sector, fan, 0 if sector.back else fan.range - 1)
    offered = hex_cover_lanes(_top(tops, GROUND, beside), own if sector.back else targets.eyes)
    offered &= beside.first > -1
    if sector.back:
        cover = partial_cover_lanes(offered, splat(sector.state), targets.eyes > own)
    else:
        cover = partial_cover_lanes(offered, targets.states, own > targets.eyes)
    hindrance, clear = hindrance_lanes(rules, met.points, met.industry, met.fields)
    return where(met.unsure, UNRESOLVED, encode_lanes(hindrance, cover)) & clear
