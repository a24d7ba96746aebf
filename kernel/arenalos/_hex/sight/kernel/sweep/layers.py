"""Units as planes by address: the lowest unit of each hex is in layer 0, the next in layer 1.

One *stack* of layers holds units of some kinds only, so that a sweep meets one kind of terrain, and
one half of each hex. What the hexes next to a unit do to its lines depends only on the direction,
so that is worked out here, once.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Ints, Voxels, address_of
from arenalos._hex.sight.kernel.extents import Extent, kind_of
from arenalos._hex.sight.kernel.line import step_toward
from arenalos._hex.sight.kernel.rules import hex_cover_lanes, partial_cover_lanes
from arenalos._hex.sight.kernel.sweep import planes as p
from arenalos._hex.sight.kernel.sweep.planes import Terrain, Tops, clipped, lowest, top
from arenalos._hex.sight.kernel.sweep.plans import NO_TURN
from arenalos._hex.sight.kernel.sweep.segments import rank_of
from arenalos._hex.sight.kernel.window import Window, own_ground, window_address
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import WIDTH, Lanes, like, load, maximum, store, where

# The planes of a layer. Where EYE is `lowest` there is no unit, and the others are not set.
EYE, RANK, STATE, FEET, OWN_GROUND = range(5)  # for RANK, see `segments.py`
# Then a plane for each direction and for NO_TURN, with what the next hex has above the unit's eye:
# ONE_POINT for each point, or BLOCKED, and 1 more for anything RARE or a floor, or for structure
# in its own hex. And the same for the highest eye against which the unit has partial cover.
BESIDE, ONE_POINT, BLOCKED = 5, 4, 124
COVER = BESIDE + NO_TURN + 1
LAYER_PLANES = COVER + NO_TURN + 1
# The planes about all of a hex's units: the highest eye, and every flag of their states.
TOP_EYE, STATES, STACK_PLANES = range(3)
# A stack's rows of numbers: the most layers in the 32 hexes from here on; the next address with a
# unit, and with more than one; how many of layer 0's indices run on from here; and then for each
# layer its unit's row or column of the matrix. In layer 0 that is -1 where there is none.
DEPTH, NEXT_UNIT, NEXT_DEEP, RUN, INDEX = range(5)


class Layers(NamedTuple):
    """Those of every stack."""

    planes: Tops  # [plane, address]: a stack's STACK_PLANES, and then each of its layers'
    numbers: Ints  # [row, address]


class Stack(NamedTuple):
    extent: Extent
    first_plane: int
    first_row: int


@inline
def stack_plane(layers: Layers, stack: Stack, plane: int, at: int) -> Lanes:
    return load(layers.planes, (stack.first_plane + plane) * layers.planes.shape[1] + at)


@inline
def first_plane_of(stack: Stack, layer: int) -> int:
    return stack.first_plane + STACK_PLANES + layer * LAYER_PLANES


@inline
def layer_start(layers: Layers, stack: Stack, layer: int) -> int:
    return first_plane_of(stack, layer) * layers.planes.shape[1]


@inline
def layer_plane(layers: Layers, plane: int, place: int) -> Lanes:
    """`place` is an address, plus a `layer_start`."""
    return load(layers.planes, plane * layers.planes.shape[1] + place)


@inline
def number(layers: Layers, stack: Stack, row: int, at: int) -> int:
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
    planes, numbers, datum = layers.planes, layers.numbers[stack.first_row :], window.datum
    for n in range(len(units)):
        if not kind_of(units, n) & stack.extent.kinds:
            continue
        at, eye, state = window_address(window, units, n), units[n, a.EYE], units[n, a.STATE]
        layer = numbers[DEPTH, at]
        numbers[DEPTH, at], numbers[INDEX + layer, at] = layer + 1, n
        own, whole = first_plane_of(stack, layer), stack.first_plane
        planes[whole + TOP_EYE, at] = max(planes[whole + TOP_EYE, at], eye - datum)
        planes[whole + STATES, at] = state | (planes[whole + STATES, at] if layer else 0)
        planes[own + EYE, at], planes[own + FEET, at] = eye - datum, units[n, a.FEET] - datum
        planes[own + STATE, at], planes[own + RANK, at] = state, rank_of(ranks, eye - datum)
        planes[own + OWN_GROUND, at] = clipped(planes, own_ground(voxels, window, units, n), datum)


@inline
def _look_around(terrain: Terrain, layers: Layers, start: int, at: int) -> None:
    """Fill BESIDE and COVER for 32 hexes of a layer."""
    planes, size, nothing = layers.planes, terrain.window.size, lowest(layers.planes)
    eye, state = layer_plane(layers, EYE, start + at), layer_plane(layers, STATE, start + at)
    for turn in range(NO_TURN + 1):
        points = offered = like(eye, 0)
        beside = at + step_toward(turn, terrain.window.pitch) if turn < NO_TURN else at
        rare = maximum(top(terrain, p.STRUCTURE, at), top(terrain, p.FLOORS, beside))
        if turn < NO_TURN:
            for plane in range(p.POINTS, len(terrain.tops)):
                points += (top(terrain, plane, beside) > eye) & ONE_POINT
            points = where(top(terrain, p.BLOCKS, beside) > eye, BLOCKED, points)
            rare = maximum(rare, top(terrain, p.RARE, beside))
            offered = hex_cover_lanes(top(terrain, p.GROUND, beside), eye)
        up_to = where(partial_cover_lanes(offered, state, like(eye, 0)), eye, nothing)
        up_to = where(partial_cover_lanes(offered, state, like(eye, -1)), -1 - nothing, up_to)
        store(planes, start + (BESIDE + turn) * size + at, points - (rare > eye))
        store(planes, start + (COVER + turn) * size + at, up_to)


@noinline
def fill_layers(
    voxels: Voxels, terrain: Terrain, ranks: Ints, units: Ints, layers: Layers, stack: Stack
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
