"""Units as planes by address: the lowest unit of each hex is in layer 0, the next in layer 1.

One set of layers holds units of some *kinds* only, so that a sweep meets one kind of terrain, and
one half of each hex.
"""

from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints, Voxels
from arenalos._hex.kernel.jit import inline, kernel
from arenalos._hex.kernel.sweep.planes import Tops, clipped, lowest
from arenalos._hex.kernel.window import Window, cover_around, own_ground, window_address
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, store

# A set of kinds has a bit for each of these in a whole hex or a first half, and then the same for
# a second half, east or south. A unit in a geyser's plume is of no kind: it sees no other hex.
DRY, WADING, SUBMERGED = 1, 2, 4
SECOND_HALF = 3  # a shift
EVERY_KIND = 63

# The planes of a layer. Where EYE is `lowest` there is no unit, and the others are not set.
EYE, STATE, COVER, FEET, OWN_GROUND, LAYER_PLANES = range(6)
# The planes about all of a hex's units: the highest eye, and every flag of their states.
TOP_EYE, STATES, STACK_PLANES = range(3)
# Rows of Layers.numbers: the most layers in the 32 hexes from here on; the next address with a
# unit; how many of layer 0's indices run on from here; and then for each layer its unit's row or
# column of the matrix. In layer 0 that is -1 where there is none.
DEPTH, FOLLOWING, RUN, INDEX = range(4)


class Extent(NamedTuple):
    """Where some units are, with all four edges included."""

    kinds: int
    depth: int  # the most in one place
    west: int
    east: int
    north: int
    south: int
    states: int
    highest_eye: int


class Layers(NamedTuple):
    extent: Extent
    planes: Tops  # [plane, address]: the STACK_PLANES, and then each layer's
    numbers: Ints  # [row, address]


@inline
def stack_plane(layers: Layers, plane: int, at: int) -> Lanes:
    return load(layers.planes, plane * layers.planes.shape[1] + at)


@inline
def plane_of(layer: int, plane: int) -> int:
    return STACK_PLANES + layer * LAYER_PLANES + plane


@inline
def layer_plane(layers: Layers, layer: int, plane: int, at: int) -> Lanes:
    return stack_plane(layers, plane_of(layer, plane), at)


@inline
def is_second(half: int) -> bool:
    return half > 0 and half & 1 == 0


@inline
def _kind(units: Ints, n: int) -> int:
    state = units[n, a.STATE]
    kind = SUBMERGED if state & a.SUBMERGED else WADING if state & a.WET else DRY
    return 0 if state & a.BLIND else kind << SECOND_HALF * is_second(units[n, a.HALF])


@kernel
def measure_units(units: Ints, kinds: int) -> tuple[int, ...]:
    """The `Extent` of those sorted units that are of `kinds`."""
    found = depth = most = states = place = east = south = 0
    west, north, eye = a.ENDLESS, a.ENDLESS, a.NOTHING
    for n in range(len(units)):
        kind = _kind(units, n) & kinds
        if kind:
            here = 8 * units[n, a.ADDRESS] + units[n, a.HALF]
            depth, place = depth + 1 if here == place else 1, here
            found, most, states = found | kind, max(most, depth), states | units[n, a.STATE]
            west, east = min(west, units[n, a.COLUMN]), max(east, units[n, a.COLUMN])
            north, south = min(north, units[n, a.ROW]), max(south, units[n, a.ROW])
            eye = max(eye, units[n, a.EYE])
    return found, most, west, east, north, south, states, eye


@kernel
def fill_layers(voxels: Voxels, window: Window, units: Ints, layers: Layers) -> None:
    """Lay out those sorted units that are of the extent's kinds."""
    planes, numbers, size, datum = layers.planes, layers.numbers, window.size, window.datum
    for at in range(0, size, WIDTH):
        store(numbers, DEPTH * size + at, 0)
        store(numbers, INDEX * size + at, -1)
        store(planes, TOP_EYE * size + at, lowest(planes))
        for layer in range(layers.extent.depth):
            store(planes, plane_of(layer, EYE) * size + at, lowest(planes))
    for n in range(len(units)):
        if not _kind(units, n) & layers.extent.kinds:
            continue
        at, feet, eye = window_address(window, units, n), units[n, a.FEET], units[n, a.EYE]
        layer = numbers[DEPTH, at]
        numbers[DEPTH, at], numbers[INDEX + layer, at] = layer + 1, n
        planes[TOP_EYE, at] = max(planes[TOP_EYE, at], eye - datum)
        planes[STATES, at] = units[n, a.STATE] | (planes[STATES, at] if layer else 0)
        own = plane_of(layer, 0)
        planes[own + EYE, at], planes[own + FEET, at] = eye - datum, feet - datum
        planes[own + STATE, at] = units[n, a.STATE]
        planes[own + COVER, at] = cover_around(voxels, window, units, n, 0)
        planes[own + OWN_GROUND, at] = clipped(planes, own_ground(voxels, window, units, n), datum)

    following, run, after = size, 0, -1
    for at in range(size - 1, -1, -1):
        index = numbers[INDEX, at] + 0
        following, run = at if index >= 0 else following, run + 1 if after == index + 1 else 1
        numbers[FOLLOWING, at], numbers[RUN, at], after = following, run * (index >= 0), index
    span = 1
    while span < WIDTH:  # each pass doubles the run of hexes that a depth is the most of
        for at in range(0, size - WIDTH, WIDTH):
            store(numbers, at, maximum(load(numbers, at), load(numbers, at + span)))
        span *= 2
