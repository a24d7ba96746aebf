"""The box round some units, and what kinds of unit it holds."""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._jit.forward import inline, kernel, noinline

# A set of kinds has a bit for each of these in a whole hex or a first half, and then the same for
# a second half, east or south. A unit in a geyser's plume is BLIND: it sees no other hex.
DRY, WADING, SUBMERGED, BLIND = 1, 2, 4, 8
SECOND_HALF = 4  # a shift
EVERY_KIND = 255


class Extent(NamedTuple):
    """What some units span. The columns and rows at all four edges are included."""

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
    """Unit `n`'s bit in a set of kinds."""
    state, half = units[n, arrays.STATE], units[n, arrays.HALF]
    kind = SUBMERGED if state & arrays.SUBMERGED else WADING if state & arrays.WET else DRY
    return (BLIND if state & arrays.BLIND else kind) << SECOND_HALF * (half > 0 and half & 1 == 0)


@noinline
def measure_units(units: Ints, kinds: int) -> tuple[int, ...]:
    """The `Extent` of those sorted units that are of `kinds`."""
    found = depth = most = states = place = east = south = 0
    west, north, lowest, highest = arrays.ENDLESS, arrays.ENDLESS, arrays.ENDLESS, arrays.NOTHING
    for n in range(len(units)):
        kind = kind_of(units, n) & kinds
        if kind:
            here = 8 * units[n, arrays.ADDRESS] + units[n, arrays.HALF]
            depth, place = depth + 1 if here == place else 1, here
            found, most, states = found | kind, max(most, depth), states | units[n, arrays.STATE]
            west, east = min(west, units[n, arrays.COLUMN]), max(east, units[n, arrays.COLUMN])
            north, south = min(north, units[n, arrays.ROW]), max(south, units[n, arrays.ROW])
            lowest, highest = min(lowest, units[n, arrays.EYE]), max(highest, units[n, arrays.EYE])
    return found, most, west, east, north, south, states, lowest, highest


@kernel
def are_sorted(places: Ints) -> bool:
    """Whether some places are distinct and in matrix order: by column, row, half and level."""
    for n in range(1, len(places)):
        step = 0
        for axis in range(4):  # no axis spans 4096
            step = 4096 * step + places[n, axis] - places[n - 1, axis]
        if step <= 0:
            return False
    return True
