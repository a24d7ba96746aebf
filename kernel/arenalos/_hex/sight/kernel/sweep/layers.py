"""Units as planes by address: the lowest unit of each hex is in layer 0, the next in layer 1.

A *stack* of layers holds only some kinds of unit: all above water or all under it, and from one
half of each split hex. Two stacks then see one kind of terrain. What the hex next to a unit does to
its lines depends only on their direction, so that is worked out here, once for each direction.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints, Voxels, address_of
from arenalos._hex.sight.kernel.extents import Extent, kind_of
from arenalos._hex.sight.kernel.lane_rules import hex_cover_lanes, partial_cover_lanes
from arenalos._hex.sight.kernel.line import step_toward
from arenalos._hex.sight.kernel.sweep.planes import (
    BLOCKS,
    FLOORS,
    GROUND,
    POINTS,
    RARE,
    STRUCTURE,
    TerrainPlanes,
    Tops,
    clipped,
    lowest,
    top,
)
from arenalos._hex.sight.kernel.sweep.plans import NO_TURN
from arenalos._hex.sight.kernel.sweep.segments import rank_of
from arenalos._hex.sight.kernel.window import Window, own_ground, window_address
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, Lanes, like, load, maximum, store, where

# The planes of a layer. Where EYE is `lowest` there is no unit, and the other planes are not set.
EYE, RANK, STATE, FEET, OWN_GROUND = range(5)  # for RANK, see `segments.py`
# From BESIDE on comes a plane for each direction, and one for NO_TURN. It says what the next hex in
# that direction has above the unit's eye: ONE_POINT for each point, or else BLOCKED. It is 1 more
# if that hex has a floor or anything RARE there, or if the unit's own hex has structure. From COVER
# on come as many planes, with the highest eye against which the unit has partial cover.
BESIDE, ONE_POINT, BLOCKED = 5, 4, 124
COVER = BESIDE + NO_TURN + 1
LAYER_PLANES = COVER + NO_TURN + 1
# A stack's own planes, about all the units in a hex: the highest eye, and every flag of any state.
TOP_EYE, STATES, STACK_PLANES = range(3)
# A stack's rows of numbers, each by address:
#   DEPTH      the most layers in any of the 32 hexes from here on
#   NEXT_UNIT  the next address that has a unit
#   NEXT_DEEP  the next address that has more than one
#   RUN        for how many addresses the units of layer 0 stay consecutive in the matrix
#   INDEX      a row for each layer: the unit's index in the matrix. In layer 0, -1 is no unit
DEPTH, NEXT_UNIT, NEXT_DEEP, RUN, INDEX = range(5)


class Layers(NamedTuple):
    """The planes and the rows of numbers of every stack, one stack after another."""

    planes: Tops  # [plane, address]: a stack's STACK_PLANES, and then each of its layers'
    numbers: Ints  # [row, address]


class Stack(NamedTuple):
    """One stack: what its units span, and where it starts in each array of `Layers`."""

    extent: Extent
    first_plane: int
    first_row: int


@inline
def stack_plane(layers: Layers, stack: Stack, plane: int, at: int) -> Lanes:
    """32 items of a stack's TOP_EYE or STATES, from an address on."""
    return load(layers.planes, (stack.first_plane + plane) * layers.planes.shape[1] + at)


@inline
def first_plane_of(stack: Stack, layer: int) -> int:
    return stack.first_plane + STACK_PLANES + layer * LAYER_PLANES


@inline
def layer_start(layers: Layers, stack: Stack, layer: int) -> int:
    """Where a layer's first plane starts, in the flattened `Layers.planes`."""
    return first_plane_of(stack, layer) * layers.planes.shape[1]


@inline
def layer_plane(layers: Layers, plane: int, place: int) -> Lanes:
    """32 items of one of a layer's planes. `place` is its `layer_start` plus an address."""
    return load(layers.planes, plane * layers.planes.shape[1] + place)


@inline
def number(layers: Layers, stack: Stack, row: int, at: int) -> int:
    """One item of a stack's rows of numbers."""
    return layers.numbers[stack.first_row + row, at]


@inline
def column_span(window: Window, stack: Stack, column: int) -> tuple[int, int]:
    """The first and the end of the addresses at which a column of the map can have units."""
    first = address_of(column - window.west, stack.extent.north - window.north, window.pitch)
    return first, first + stack.extent.south + 1 - stack.extent.north


@inline
def _stand(
    voxels: Voxels, window: Window, ranks: Ints, units: Ints, layers: Layers, stack: Stack
) -> None:
    """Put each unit of the stack's kinds in the lowest free layer of its hex."""
    planes, numbers, datum = layers.planes, layers.numbers[stack.first_row :], window.datum
    for n in range(len(units)):
        if not kind_of(units, n) & stack.extent.kinds:
            continue
        at, eye, state = (
            window_address(window, units, n),
            units[n, arrays.EYE],
            units[n, arrays.STATE],
        )
        layer = numbers[DEPTH, at]
        numbers[DEPTH, at], numbers[INDEX + layer, at] = layer + 1, n
        own, whole = first_plane_of(stack, layer), stack.first_plane
        planes[whole + TOP_EYE, at] = max(planes[whole + TOP_EYE, at], eye - datum)
        planes[whole + STATES, at] = state | (planes[whole + STATES, at] if layer else 0)
        planes[own + EYE, at], planes[own + FEET, at] = eye - datum, units[n, arrays.FEET] - datum
        planes[own + STATE, at], planes[own + RANK, at] = state, rank_of(ranks, eye - datum)
        planes[own + OWN_GROUND, at] = clipped(planes, own_ground(voxels, window, units, n), datum)


@inline
def _look_around(terrain: TerrainPlanes, layers: Layers, start: int, at: int) -> None:
    """Fill BESIDE and COVER for 32 hexes of a layer."""
    planes, size, nothing = layers.planes, terrain.window.size, lowest(layers.planes)
    eye, state = layer_plane(layers, EYE, start + at), layer_plane(layers, STATE, start + at)
    for turn in range(NO_TURN + 1):
        points = offered = like(eye, 0)
        beside = at + step_toward(turn, terrain.window.pitch) if turn < NO_TURN else at
        rare = maximum(top(terrain, STRUCTURE, at), top(terrain, FLOORS, beside))
        if turn < NO_TURN:
            for plane in range(POINTS, len(terrain.tops)):
                points += (top(terrain, plane, beside) > eye) & ONE_POINT
            points = where(top(terrain, BLOCKS, beside) > eye, BLOCKED, points)
            rare = maximum(rare, top(terrain, RARE, beside))
            offered = hex_cover_lanes(top(terrain, GROUND, beside), eye)
        up_to = where(partial_cover_lanes(offered, state, like(eye, 0)), eye, nothing)
        up_to = where(partial_cover_lanes(offered, state, like(eye, -1)), -1 - nothing, up_to)
        store(planes, start + (BESIDE + turn) * size + at, points - (rare > eye))
        store(planes, start + (COVER + turn) * size + at, up_to)


@noinline
def fill_layers(
    voxels: Voxels, terrain: TerrainPlanes, ranks: Ints, units: Ints, layers: Layers, stack: Stack
) -> None:
    """Lay out those sorted units that are of the stack's kinds."""
    planes, numbers, window = layers.planes, layers.numbers[stack.first_row :], terrain.window
    size, extent = window.size, stack.extent
    for at in range(0, size, WIDTH):
        store(numbers, DEPTH * size + at, 0)
        store(numbers, INDEX * size + at, -1)
        store(planes, (stack.first_plane + TOP_EYE) * size + at, lowest(planes))
        for layer in range(extent.depth):
            store(planes, layer_start(layers, stack, layer) + EYE * size + at, lowest(planes))
    _stand(voxels, window, ranks, units, layers, stack)

    first, end = (
        column_span(window, stack, extent.west)[0],
        column_span(window, stack, extent.east)[1],
    )
    run, after, unit, deep = 0, -1, 2 * size, 2 * size
    for at in range(size - 1, -1, -1):
        index, depth = numbers[INDEX, at] + 0, numbers[DEPTH, at]
        run, after = run + 1 if after == index + 1 else 1, index
        unit, deep = at if depth else unit, at if depth > 1 else deep
        numbers[RUN, at], numbers[NEXT_UNIT, at], numbers[NEXT_DEEP, at] = (
            run * (index >= 0),
            unit,
            deep,
        )
    span = 1
    while span < WIDTH:  # each pass doubles the run of hexes that a depth is the most of
        for at in range(0, size - WIDTH, WIDTH):
            store(numbers, at, maximum(load(numbers, at), load(numbers, at + span)))
        span *= 2
    for at in range(first, end, WIDTH):
        for layer in range(numbers[DEPTH, at]):
            _look_around(terrain, layers, layer_start(layers, stack, layer), at)
