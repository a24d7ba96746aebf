"""The few voxels that a walk has to consider, however far apart the eyes are.

Going up, a line meets something new only at the *bottom* of a floor, a wall or a cloud of smoke:
all else just ends. So within a *band* of voxels from one bottom to the next, a route can always
rise to the highest, and loses nothing by it. That voxel stands for the band.
"""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Settings, Voxels
from arenalos._hex.sight.kernel.exact.pair import WALL, Pair, Scratch, address_at
from arenalos._jit.forward import inline


@inline
def _mark_bottom(pair: Pair, scratch: Scratch, level: int) -> None:
    """Flag the voxel under `level` as a band's highest, if it is from eye to eye."""
    slot = level - 1 - pair.low
    between = (
        ~(slot | pair.high - pair.low - slot) >> 63
    )  # a mask, as a branch would be mispredicted
    scratch.tops[slot & between] |= 1 & between


@inline
def find_bands(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, met: int
) -> int:
    """Fill `scratch.bands`, from the lower eye to the higher, and return their count."""
    bands, count = scratch.bands, 1 + (pair.low < pair.high)
    bands[0], bands[count - 1] = pair.low, pair.high
    if rules.one_cut or pair.high - pair.low < 2:
        return count  # with one cut, the line is never anywhere between the eyes
    for n in range(last + 1 if len(voxels.floors) + len(voxels.smoke) else 0):
        address = address_at(pair, scratch, n)
        for floor in arrays.rows_of(voxels, address, arrays.FIRST_FLOOR):
            _mark_bottom(pair, scratch, voxels.floors[floor, arrays.LEVEL])
        for cloud in arrays.rows_of(voxels, address, arrays.FIRST_SMOKE):
            _mark_bottom(pair, scratch, voxels.smoke[cloud, arrays.LEVEL])
    for n in range(met):
        wall, level = int(scratch.met[n, WALL]), pair.low
        while wall >= 0 and level < pair.high:
            level = arrays.next_wall_change(voxels, wall, level)
            if arrays.wall_flags(voxels, wall, level) & arrays.FILLED:
                _mark_bottom(pair, scratch, level)
    _mark_bottom(pair, scratch, pair.low + 1)
    _mark_bottom(pair, scratch, pair.high + 1)

    count = 0
    for slot in range(pair.high - pair.low + 1):
        bands[count] = pair.low + slot
        count, scratch.tops[slot] = count + scratch.tops[slot], 0
    return count
