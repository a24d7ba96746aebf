"""Where some units are, and of which kinds."""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._jit.forward import inline, noinline

# A set of kinds has a bit for each of these in a whole hex or a first half, and then the same for
# a second half, east or south. A unit in a geyser's plume is BLIND: it sees no other hex.
DRY, WADING, SUBMERGED, BLIND = 1, 2, 4, 8
SECOND_HALF = 4  # a shift
EVERY_KIND = 255


class Extent(NamedTuple):
    """All four edges are included."""

    kinds: int
    depth: int  # the most units in one place
    west: int
    east: int
    north: int
    south: int
    states: int  # every flag that any of them has
    lowest_eye: int
    highest_eye: int


@inline
def kind_of(units: Ints, n: int) -> int:
    state, half = units[n, a.STATE], units[n, a.HALF]
    kind = SUBMERGED if state & a.SUBMERGED else WADING if state & a.WET else DRY
    return (BLIND if state & a.BLIND else kind) << SECOND_HALF * (half > 0 and half & 1 == 0)


@noinline
def measure_units(units: Ints, kinds: int) -> tuple[int, ...]:
    """The `Extent` of those sorted units that are of `kinds`."""
    found = depth = most = states = place = east = south = 0
    west, north, lowest, highest = a.ENDLESS, a.ENDLESS, a.ENDLESS, a.NOTHING
    for n in range(len(units)):
        kind = kind_of(units, n) & kinds
        if kind:
            here = 8 * units[n, a.ADDRESS] + units[n, a.HALF]
            depth, place = depth + 1 if here == place else 1, here
            found, most, states = found | kind, max(most, depth), states | units[n, a.STATE]
            west, east = min(west, units[n, a.COLUMN]), max(east, units[n, a.COLUMN])
            north, south = min(north, units[n, a.ROW]), max(south, units[n, a.ROW])
            lowest, highest = min(lowest, units[n, a.EYE]), max(highest, units[n, a.EYE])
    return found, most, west, east, north, south, states, lowest, highest
