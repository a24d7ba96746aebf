"""The cells of 32 pairs of units with one offset."""

from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import UNRESOLVED, Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.line import STEP
from arenalos._hex.kernel.rules import (
    BLOCKING_INSIDE,
    Eyes,
    encode_lanes,
    eyes_of,
    hindrance_lanes,
    partial_cover_lanes,
)
from arenalos._hex.kernel.sweep import ground
from arenalos._hex.kernel.sweep import layers as u
from arenalos._hex.kernel.sweep import planes as p
from arenalos._hex.kernel.sweep import plans as n
from arenalos._hex.kernel.sweep.layers import Layers, layer_plane, stack_plane
from arenalos._hex.kernel.sweep.planes import Terrain, Tops, top
from arenalos._hex.kernel.sweep.plans import LAST, LinePlan
from arenalos._jit.lanes import (
    Lanes,
    add_saturating,
    lane_bits,
    like,
    load,
    maximum,
    minimum,
    subtract_saturating,
    where,
)


class Scene(NamedTuple):
    """What one sweep reads. The near units are never east of the far ones."""

    terrain: Terrain
    rules: Settings
    near: Layers
    far: Layers
    ways: int


class Line(NamedTuple):
    plan: LinePlan
    other_side: LinePlan  # the same, unless it is divided


class Pairs(NamedTuple):
    """The addresses of lane 0's two hexes, and a layer of each."""

    at: int
    there: int
    near_layer: int
    far_layer: int


@inline
def _both(scene: Scene, pairs: Pairs, plane: int) -> tuple[Lanes, Lanes]:
    near = layer_plane(scene.near, pairs.near_layer, plane, pairs.at)
    return near, layer_plane(scene.far, pairs.far_layer, plane, pairs.there)


@inline
def in_one_building(scene: Scene, at: int, there: int) -> Lanes:
    """The pairs of hexes of one building that each have a unit inside it."""
    states = stack_plane(scene.near, u.STATES, at) & stack_plane(scene.far, u.STATES, there)
    same = load(scene.terrain.buildings, at) == load(scene.terrain.buildings, there)
    return where(same, (states & a.INSIDE) > 0, 0)


@noinline
def _indoors(scene: Scene, plan: LinePlan, pairs: Pairs, live: Lanes) -> tuple[Lanes, Lanes]:
    """The pairs inside one building, and those of them that are near enough to need tracing."""
    buildings, feet = scene.terrain.buildings, _both(scene, pairs, u.FEET)
    inside = live & in_one_building(scene, pairs.at, pairs.there)
    apart = subtract_saturating(maximum(feet[0], feet[1]), minimum(feet[0], feet[1]))
    close, step = inside & ~(apart > BLOCKING_INSIDE - 1), 1
    while step < plan.head[LAST] and lane_bits(close):
        same = load(buildings, pairs.at) == load(buildings, pairs.at + plan.line[step, STEP])
        apart, step = apart + where(same, 1, like(live, 0)), step + 1
        close &= ~(apart > BLOCKING_INSIDE - 1)
    return inside, close


@noinline
def _follow_slope(
    scene: Scene, plan: LinePlan, pairs: Pairs, live: Lanes, voxels: Tops
) -> tuple[Lanes, Lanes, Lanes]:
    """`ground.follow_level` for the diagram and the geometric ray, with every plane of points."""
    terrain, rules, at = scene.terrain, scene.rules, pairs.at
    near, far = _both(scene, pairs, u.EYE)
    eyes, points = eyes_of(near, far), like(live, 0)
    # What stands above both eyes blocks under every test, and often settles all 32.
    blocked = ground.tallest(terrain, plan.head, p.BLOCKS, at) > eyes.high
    if rules.test == a.GEOMETRIC:  # the ray can also meet the edge of what the higher unit is on
        own_grounds = _both(scene, pairs, u.OWN_GROUND)
        voxel = ground.ray_voxel(
            eyes, plan.slopes[plan.head[LAST], n.RISING], plan.slopes[1, n.FALLING]
        )
        blocked |= where(eyes.falling, own_grounds[0], own_grounds[1]) > voxel
    if lane_bits(live & ~blocked):
        blocked |= ground.blocked_sloping(terrain, rules, plan, at, near, far, voxels)
    if not lane_bits(live & ~blocked):
        return blocked, points, points
    points = ground.count_sloping(
        terrain, plan, p.POINTS, terrain.industry, at, voxels, live & ~blocked
    )
    if not terrain.special:
        return blocked, points, like(live, 0)
    return blocked, points, ground.tallest(terrain, plan.head, p.SPECIAL, at) > eyes.low


@noinline
def _finish_rarer(
    scene: Scene, line: Line, pairs: Pairs, points: Lanes, special: Lanes, live: Lanes, voxels: Tops
) -> tuple[Lanes, Lanes, Lanes]:
    """All that few lines need. Returns the hindrance, the lanes with sight, and the unresolved."""
    terrain, rules, plan, at = scene.terrain, scene.rules, line.plan, pairs.at
    near, far = _both(scene, pairs, u.EYE)
    eyes, industry, fields = eyes_of(near, far), like(live, 0), like(live, 0)
    if rules.test == a.ADJACENT:
        more = ground.count_level(
            terrain, plan.head, p.POINTS + 2, terrain.industry, at, eyes, live
        )
        points = add_saturating(points, more)
    if lane_bits(special):
        planes = terrain.industry, terrain.fields, terrain.tops.shape[1]
        industry = ground.count(terrain, rules, plan, planes[:2], at, eyes, voxels, special)
        fields = ground.count(terrain, rules, plan, planes[1:], at, eyes, voxels, special)
    hindrance, clear = hindrance_lanes(rules, points, industry, fields)
    live &= clear
    if rules.dead_zones and lane_bits(live & (eyes.high > eyes.low)):
        live &= ~ground.dead_zone(terrain, plan, line.other_side, at, near, far)
    special &= live
    if terrain.structured and lane_bits(special):
        structure = maximum(
            ground.tallest(terrain, plan.head, p.STRUCTURE, at), _at_ends(terrain, pairs)
        )
        return hindrance, live, special & (structure > eyes.low)
    return hindrance, live, like(live, 0)


@inline
def _at_ends(terrain: Terrain, pairs: Pairs) -> Lanes:
    """The top of the structure in the units' own hexes."""
    return maximum(top(terrain, p.STRUCTURE, pairs.at), top(terrain, p.STRUCTURE, pairs.there))


@inline
def cells_of(
    scene: Scene, line: Line, pairs: Pairs, live: Lanes, voxels: Tops
) -> tuple[Lanes, Lanes]:
    """The outward and the return cells of the `live` lanes, and 0 in the rest."""
    terrain, rules, head = scene.terrain, scene.rules, line.plan.head
    (near, far), states = _both(scene, pairs, u.EYE), _both(scene, pairs, u.STATE)
    eyes: Eyes = eyes_of(near, far)
    unresolved = nothing = like(live, 0)
    if scene.near.extent.states & scene.far.extent.states & a.INSIDE:
        inside = live & ((states[0] & states[1] & a.INSIDE) > 0)
        if lane_bits(inside):
            inside, unresolved = _indoors(scene, line.plan, pairs, inside)
            live &= ~inside
    if rules.test == a.ADJACENT:
        blocked, points, special = ground.follow_level(terrain, head, pairs.at, eyes, live)
    else:
        blocked, points, special = _follow_slope(scene, line.plan, pairs, live, voxels)
    hindrance, clear = hindrance_lanes(rules, points, nothing, nothing)
    live &= clear & ~blocked
    if terrain.structured:
        special |= _at_ends(terrain, pairs) > eyes.low
    special &= live
    rarer = live if rules.dead_zones or terrain.industry > p.POINTS + 2 else special
    if lane_bits(rarer):
        hindrance, live, touched = _finish_rarer(scene, line, pairs, points, special, live, voxels)
        unresolved |= touched
    covers = _both(scene, pairs, u.COVER)
    by_near, by_far = (covers[0] & head[n.NEAR_BIT]) > 0, (covers[1] & head[n.FAR_BIT]) > 0
    out = encode_lanes(hindrance, partial_cover_lanes(by_far, states[1], eyes.falling))
    back = encode_lanes(hindrance, partial_cover_lanes(by_near, states[0], far > near))
    return where(unresolved, UNRESOLVED, out & live), where(unresolved, UNRESOLVED, back & live)
