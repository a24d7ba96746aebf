"""The pairs of a tile that are not between two full lowest layers.

Few hexes have a unit in an upper layer, under water or in a second half. So these pairs are found
by skipping from one such hex to the next, and most are seen to be blocked before they are listed.
"""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints
from arenalos._hex.sight.kernel.sweep.judge import has_interiors
from arenalos._hex.sight.kernel.sweep.layers import (
    DEPTH,
    EYE,
    NEXT_DEEP,
    NEXT_UNIT,
    STATES,
    TOP_EYE,
    column_span,
    layer_plane,
    layer_start,
    number,
    stack_plane,
)
from arenalos._hex.sight.kernel.sweep.planes import BLOCKS, lowest, top
from arenalos._hex.sight.kernel.sweep.plans import LAST, SIDE
from arenalos._hex.sight.kernel.sweep.rarer import in_one_building
from arenalos._hex.sight.kernel.sweep.scene import (
    FAR_LAYER,
    NEAR_LAYER,
    OffsetLine,
    SweepScene,
    in_right_column,
    line_in,
    set_vector,
)
from arenalos._hex.sight.kernel.sweep.settle import settle
from arenalos._hex.sight.kernel.sweep.tiles import Tile, TileBuffers
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, like, maximum, where

_FEW_LAYERS = 4  # with so few pairs of layers, judging all is quicker than asking `_blockers`


@inline
def _depths(scene: SweepScene, at: int, step: int) -> tuple[int, int]:
    """The most layers in the 32 near hexes from `at` on, and in the 32 far hexes."""
    near = number(scene.layers, scene.near, DEPTH, at)
    return near + 0, number(scene.layers, scene.far, DEPTH, at + step) + 0


@inline
def _next_deep(scene: SweepScene, tile: Tile, at: int, step: int) -> int:
    """The next near address with a pair still to be listed, or one that is past the tile."""
    if at >= tile.stop:
        return at
    row = NEXT_DEEP if tile.dense else NEXT_UNIT
    near, far = (
        number(scene.layers, scene.near, row, at),
        number(scene.layers, scene.far, row, at + step) - step,
    )
    return min(near, far) if tile.dense else max(near, far)


@noinline
def _blockers(scene: SweepScene, line: OffsetLine, at: int) -> tuple[Lanes, Lanes, Lanes]:
    """For 32 lines, the tops that block if they are above: the near eye, both eyes, the far eye.

    Most pairs of layers in a town are blocked by these alone, and need not be judged. Nothing is
    said to block on a divided line's second side, which must overwrite the first, or inside one
    building.
    """
    terrain, steps, last = scene.terrain, scene.plans.steps, scene.plans.heads[LAST, line.slot]
    by_near = between = by_far = nothing = like(top(terrain, BLOCKS, at), lowest(terrain.tops))
    n, anyway = 1, like(nothing, -(scene.plans.heads[SIDE, line.slot] == 2))
    while n < last:
        between, n = maximum(between, top(terrain, BLOCKS, at + steps[n, line.slot])), n + 1
    if scene.rules.test == arrays.ADJACENT and last > 1:
        by_near = top(terrain, BLOCKS, at + steps[1, line.slot])
        by_far = top(terrain, BLOCKS, at + steps[last - 1, line.slot])
    if has_interiors(scene):
        states = stack_plane(scene.layers, scene.near, STATES, at)
        others = stack_plane(scene.layers, scene.far, STATES, at + line.step)
        anyway |= in_one_building(terrain, at, at + line.step, (states, others))
    return (
        where(anyway, nothing, by_near),
        where(anyway, nothing, between),
        where(anyway, nothing, by_far),
    )


@inline
def _may_see(blockers: tuple[Lanes, Lanes, Lanes], near: Lanes, far: Lanes) -> bool:
    """Whether any of 32 pairs of eyes gets past the tops that `_blockers` gives."""
    blocked = (blockers[0] > near) | (blockers[1] > maximum(near, far)) | (blockers[2] > far)
    return lane_bits(~blocked) != 0


@inline
def _list_layers(
    scene: SweepScene,
    tile: Tile,
    line: OffsetLine,
    at: int,
    near_layer: int,
    count: int,
    vectors: Ints,
) -> tuple[int, int]:
    """Add to `vectors` the pairs of layers at `at` that are not yet listed, from `near_layer` on.

    Returns the new count, and the near layer to go on from if room ran out, or else 0.
    """
    layers, (near_depth, far_depth) = scene.layers, _depths(scene, at, line.step)
    far_top = stack_plane(layers, scene.far, TOP_EYE, at + line.step)
    # A missing unit is under every eye, and no eye is over the top for a lane in the wrong column.
    under = where(
        in_right_column(scene, tile.across, at, line.step),
        like(far_top, lowest(layers.planes) + 1),
        ~lowest(layers.planes),
    )
    blockers = under, under, under
    if not _may_see(blockers, stack_plane(layers, scene.near, TOP_EYE, at), far_top):
        return count, 0
    if near_depth * far_depth > _FEW_LAYERS:
        tops = _blockers(scene, line, at)
        blockers = maximum(tops[0], under), tops[1], maximum(tops[2], under)
    while near_layer < near_depth:
        near = layer_start(layers, scene.near, near_layer)
        eye, far_layer = layer_plane(layers, EYE, near + at), 0 if near_layer else tile.dense
        while far_layer < far_depth and _may_see(blockers, eye, far_top):
            far = layer_start(layers, scene.far, far_layer)
            set_vector(vectors, count, line, at, near, far)
            vectors[count, NEAR_LAYER], vectors[count, FAR_LAYER] = near_layer, far_layer
            count += _may_see(blockers, eye, layer_plane(layers, EYE, far + at + line.step))
            far_layer += 1
        near_layer += 1
        if count + scene.far.extent.depth > len(vectors):
            break
    return count, near_layer if near_layer < near_depth else 0


@noinline
def sweep_upper(
    scene: SweepScene,
    tile: Tile,
    first: int,
    end: int,
    side: int,
    scratch: TileBuffers,
    cells: Cells,
) -> int:
    """List and `settle` the pairs that `list_lowest` does not, from slot `first` up to `end`."""
    vectors, unresolved, near_layer, count = scratch.vectors, 0, 0, 0
    for slot in range(first, end):
        line = line_in(scene, slot)
        at = _next_deep(scene, tile, max(tile.start, -line.step), line.step)
        while line.step and at < tile.stop:
            count, near_layer = _list_layers(scene, tile, line, at, near_layer, count, vectors)
            at = at if near_layer else _next_deep(scene, tile, at + WIDTH, line.step)
            if count + scene.far.extent.depth > len(vectors):
                unresolved, count = (
                    unresolved | settle(scene, tile, count, side, False, scratch, cells),
                    0,
                )
    return unresolved | settle(scene, tile, count, side, False, scratch, cells)


@inline
def has_upper(scene: SweepScene, tile: Tile) -> bool:
    """Whether a tile may have any pair for `sweep_upper`."""
    window, layers = scene.terrain.window, scene.layers
    first = column_span(window, scene.far, tile.west + tile.across)[0]
    end = column_span(window, scene.far, tile.end - 1 + tile.across)[1]
    is_near = number(layers, scene.near, NEXT_DEEP, tile.start) < tile.stop
    return not tile.dense or is_near or number(layers, scene.far, NEXT_DEEP, first) < end
