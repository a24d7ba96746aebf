"""The few voxels that a walk has to consider, however far apart the eyes are.

Going up, a line meets something new only at the *bottom* of a floor, a wall or a cloud of smoke:
all else just ends. So within a *band* of voxels from one bottom to the next, a route can always
rise to the highest, and loses nothing by it. That voxel stands for the band.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Settings, Voxels
from arenalos._hex.sight.kernel.exact import pair as p
from arenalos._hex.sight.kernel.exact.pair import Pair, Scratch, address_at
from arenalos._jit.forward import inline


@inline
def _mark_bottom(pair: Pair, scratch: Scratch, level: int) -> None:
    """Set the bit of the voxel under `level`, if it is from eye to eye. There is no branch."""
    bit = level - 1 - pair.low
    between = ~(bit | pair.high - pair.low - bit) >> 63
    scratch.bottoms[bit >> 6 & between] |= 1 << (bit & 63) & between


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
            _mark_bottom(pair, scratch, voxels.floors[floor, a.LEVEL])
        for cloud in a.rows_of(voxels, address, a.FIRST_SMOKE):
            _mark_bottom(pair, scratch, voxels.smoke[cloud, a.LEVEL])
    for n in range(met):
        wall, level = int(scratch.met[n, p.WALL]), pair.low
        while wall >= 0 and level < pair.high:
            level = a.next_wall_change(voxels, wall, level)
            if a.wall_flags(voxels, wall, level) & a.FILLED:
                _mark_bottom(pair, scratch, level)
    _mark_bottom(pair, scratch, pair.low + 1)
    _mark_bottom(pair, scratch, pair.high + 1)

    count = 0
    for word in range((pair.high - pair.low >> 6) + 1):
        bits, scratch.bottoms[word] = scratch.bottoms[word], 0
        while bits:
            bands[count] = pair.low + 64 * word + trailing_zeros(bits)
            bits, count = bits & bits - 1, count + 1
    return count
