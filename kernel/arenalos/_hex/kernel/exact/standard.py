"""The standard rule: what the walk comes to on a line that touches no structure.

With no floor, wall or smoke aloft in the way, the best route rises as soon as it may. So it enters
the first hex at the lower eye and every other at the higher, and there is nothing to search.
"""

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Settings, Voxels
from arenalos._hex.kernel.exact.pair import BLOCKED, Pair, Version
from arenalos._hex.kernel.jit import inline
from arenalos._hex.kernel.line import gait_of, step_toward, stride
from arenalos._hex.kernel.rules import NO_COVER, hex_cover, hindrance_of

NEEDS_WALK = -1  # as a hindrance


@inline
def standard(voxels: Voxels, rules: Settings, pair: Pair, side: int) -> Version:
    """One version of the line between two hexes, for units above water and not in one building."""
    hexes = voxels.hexes
    if max(hexes[pair.address, a.TALLEST], hexes[pair.far_address, a.TALLEST]) == a.ENDLESS:
        return Version(NEEDS_WALK, NO_COVER, NO_COVER)
    stepper = gait_of(pair.dx, pair.dy, side)
    direction, cross = stride(stepper, stepper.start)
    first = previous = address = pair.address + step_toward(direction, voxels.pitch)
    if first == pair.far_address:
        return Version(0, NO_COVER, NO_COVER)

    voxel, points, industry, fields, hindrance = pair.low, 0, 0, 0, 0
    while address != pair.far_address:
        if hexes[address, a.TALLEST] > voxel:
            if hexes[address, a.GROUND] > voxel:
                return Version(BLOCKED, NO_COVER, NO_COVER)
            if hexes[address, a.TALLEST] == a.ENDLESS:
                return Version(NEEDS_WALK, NO_COVER, NO_COVER)
            points += a.voxel_points(voxels, rules, address, 0, voxel)
            industry += hexes[address, a.INDUSTRY] > voxel
            fields += hexes[address, a.FIELDS] > voxel
            hindrance = hindrance_of(rules, points, industry, fields)
            if hindrance < 0:
                return Version(BLOCKED, NO_COVER, NO_COVER)
        direction, cross = stride(stepper, cross)
        previous, address = address, address + step_toward(direction, voxels.pitch)
        voxel = pair.high
    return Version(
        hindrance,
        hex_cover(voxels, first, 0, hexes[first, a.GROUND], pair.low),
        hex_cover(voxels, previous, 0, hexes[previous, a.GROUND], pair.high),
    )
