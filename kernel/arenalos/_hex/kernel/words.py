"""Storeys as bits: all the voxels of a hex in one word, for the storey sweep.

Bit n stands for the *band* of voxels from `bands[n]` up to `bands[n + 1]`, inside which nothing
in the arena changes. A hex has a word for each quarter (bit 0 east, bit 1 south), which is that
of the half holding it, so one look-up serves hexes split either way and not at all.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from numpy.typing import NDArray

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Floats, Ints, Settings, Voxels
from arenalos._hex.kernel.jit import kernel
from arenalos._hex.kernel.planes import to_byte

Words = NDArray[Any]  # signed, of the narrowest width that has a bit for each band

# Planes of words: the bands that hold at least one point, two, and three or a solid; those from
# which a line can rise; those whose bottom gives cover; and the solid ones.
ONE, TWO, THREE, OPEN_ABOVE, COVER, SOLID, WORD_PLANES = range(7)
# Planes of Storeys.eyes: the eye's band, and the same where cover at its bottom would hide a Mech.
EYE_BAND, COVER_BAND = range(2)


class Storeys(NamedTuple):
    words: Words  # [quarter, plane, address]. One quarter only, if no hex is split
    walls: Words  # [wall, 0]: the bands it fills. [wall, 1]: those whose bottom is its top
    eyes: Words  # [strip, plane, row]
    runs: Floats  # see `barriers.py`
    members: Floats
    any_points: bool  # whether any voxel has one point or two
    counted: Bytes  # for each address, the top of its industry or fields. Empty if none has any


@kernel
def fill_words(voxels: Voxels, rules: Settings, bands: Ints, datum: int, storeys: Storeys) -> None:
    """Fill `words`, `counted` and `walls`, which starts as zeros."""
    hexes, words = voxels.hexes, storeys.words
    for at in range(len(hexes) - 1):
        if len(storeys.counted):
            storeys.counted[at] = to_byte(max(hexes[at, a.INDUSTRY], hexes[at, a.FIELDS]), datum)
        split, ground = hexes[at, a.SPLIT], hexes[at, a.GROUND]
        for quarter in range(len(words)):
            if quarter and not split:
                for plane in range(WORD_PLANES):
                    words[quarter, plane, at] = words[0, plane, at]
                continue
            half = 2 * split - 1 + (quarter >> (split - 1) & 1) if split else 0
            floors = one = two = three = solid = tops = 0
            for band in range(len(bands)):
                level, bit = bands[band], 1 << band
                points = a.voxel_points(voxels, rules, at, half, level)
                if level < max(ground, hexes[at, a.SCREEN]):
                    points = 3
                one, two = one | bit * (points > 0), two | bit * (points > 1)
                three, solid = three | bit * (points > 2), solid | bit * (level < ground)
                floors |= bit * a.has_floor(voxels, at, half, level, level)
                tops |= bit * (level == ground)
            words[quarter, ONE, at], words[quarter, TWO, at] = one, two
            words[quarter, THREE, at], words[quarter, SOLID, at] = three, solid
            words[quarter, OPEN_ABOVE, at], words[quarter, COVER, at] = (
                ~(floors >> 1),
                floors | tops,
            )
    for wall in range(len(storeys.walls)):
        for band in range(len(bands)):
            flags = a.wall_flags(voxels, wall, bands[band])
            storeys.walls[wall, 0] |= (flags & a.FILLED > 0) << band
            storeys.walls[wall, 1] |= (flags & a.WALL_TOP > 0) << band
