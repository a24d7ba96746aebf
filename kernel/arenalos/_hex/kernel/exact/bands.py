"""The few voxels that a walk has to consider, however far apart the eyes are.

Going up, a line meets something new only at the *bottom* of a floor, a wall or a cloud of smoke:
all else just ends. So within a *band* of voxels from one bottom to the next, a route can always
rise to the highest, and loses nothing by it. That voxel stands for the band.
"""

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints, Settings, Voxels
from arenalos._hex.kernel.exact import pair as p
from arenalos._hex.kernel.exact.pair import Pair, Scratch, address_at
from arenalos._hex.kernel.jit import inline


@inline
def _add_bottom(bands: Ints, count: int, level: int) -> int:
    """Insert the voxel under `level` in order, if it is new and between the eyes."""
    voxel = level - 1
    if not bands[0] < voxel < bands[count - 1]:
        return count
    place = count - 1
    while bands[place - 1] >= voxel:
        place -= 1
    if bands[place] == voxel:
        return count
    for n in range(count, place, -1):
        bands[n] = bands[n - 1]
    bands[place] = voxel
    return count + 1


@inline
def find_bands(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, met: int
) -> int:
    """Fill `scratch.bands`, from the lower eye to the higher, and return their count."""
    bands, count = scratch.bands, 1 + (pair.low < pair.high)
    bands[0], bands[count - 1] = pair.low, pair.high
    if rules.one_cut or pair.high - pair.low < 2:
        return count  # with one cut, the line is never anywhere between the eyes
    for n in range(last + 1):
        address = address_at(pair, scratch, n)
        for floor in a.rows_of(voxels, address, a.FIRST_FLOOR):
            count = _add_bottom(bands, count, voxels.floors[floor, a.LEVEL])
        for cloud in a.rows_of(voxels, address, a.FIRST_SMOKE):
            count = _add_bottom(bands, count, voxels.smoke[cloud, a.LEVEL])
    for n in range(met):
        wall, level = int(scratch.met[n, p.WALL]), pair.low
        while wall >= 0 and level < pair.high:
            level = a.next_wall_change(voxels, wall, level)
            if a.wall_flags(voxels, wall, level) & a.FILLED:
                count = _add_bottom(bands, count, level)
    return count
