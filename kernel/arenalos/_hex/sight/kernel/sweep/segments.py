"""Segments: a few consecutive hexes of a line, which the standard rule reads as one.

Each shape of segment has the same planes as a hex: RARE, BLOCKS and those of points. They hold what
the whole segment comes to, when it starts at each address. On most boards all but RARE fit the one
byte that `packed.py` shows.

Only the order of levels matters, so in that byte each is replaced by its *rank*: how many of the
eyes' levels are under it. Eyes over everything on the map are all alike, so theirs do not count.
With up to 15 other levels, no byte is negative.
"""

from typing import NamedTuple

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Bytes, Ints, Settings
from arenalos._hex.sight.kernel.line import address_step
from arenalos._hex.sight.kernel.packed import (
    BLOCKED_PLACE,
    ONE_LEVEL,
    packed_kind,
    packed_kinds,
    points_at,
)
from arenalos._hex.sight.kernel.rules import most_points
from arenalos._hex.sight.kernel.sweep.planes import (
    BLOCKS,
    HIGHEST_EYE,
    POINTS,
    RARE,
    TerrainPlanes,
    Tops,
    lowest,
    occurs,
    top,
)
from arenalos._hex.sight.kernel.sweep.shapes import END_X, END_Y, LENGTH, PARENT
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    add_saturating,
    greatest,
    like,
    load,
    maximum,
    minimum,
    store,
    where,
)

_RANKS = 15
_PACKED_POINTS = 2
_UNPACKED_LENGTH = 3  # at the most: longer segments have too many planes for the cache
_MOST_BYTES = 32 << 20


class SegmentPlanes(NamedTuple):
    """The planes of every shape of up to `length` hexes.

    They are in `packed` or in `tops`, and the other is empty. The sloping tests use only single
    hexes, and only if they are packed.
    """

    length: int
    shapes: Ints
    numbers: Ints  # the shape with each code
    packed: Bytes  # [the rank of RARE or the packed byte, shape, address]
    tops: Tops  # [plane from RARE on, shape, address]


@inline
def rank_of(ranks: Ints, level: int) -> int:
    """The rank of a level, times ONE_LEVEL.

    `ranks` starts with that of the level just over the highest eye, and goes down past the lowest.
    """
    return ranks[min(max(HIGHEST_EYE + 1 - level, 0), len(ranks) - 1)]


@noinline
def rank_levels(
    rules: Settings, terrain: TerrainPlanes, sides: tuple[Ints, Ints], ranks: Ints
) -> bool:
    """Fill `ranks`, which starts as zeros. Returns whether they are few enough to pack."""
    count, window, summit = 0, terrain.window, lowest(terrain.tops)
    for at in range(0, window.size, WIDTH):
        tops = maximum(top(terrain, RARE, at), top(terrain, BLOCKS, at))
        summit = max(summit, greatest(maximum(tops, top(terrain, POINTS, at))))
    for n in range(0 if rules.test == arrays.ADJACENT else len(ranks) - 1):
        ranks[n] = 1  # a sloping line passes the levels between the eyes too
    for units in sides:
        for n in range(len(units)):
            under_highest = window.highest_eye - units[n, arrays.EYE]
            if 0 <= under_highest < len(ranks) and HIGHEST_EYE - under_highest < summit:
                ranks[under_highest] = 1
    for n in range(len(ranks) - 1, -1, -1):
        count += ranks[n]
        ranks[n] = ONE_LEVEL * min(count, _RANKS)
    return count <= _RANKS


@noinline
def can_pack(rules: Settings, terrain: TerrainPlanes, ranks: Ints) -> bool:
    """Whether points lie within two ranks of what blocks in every hex, and few enough block."""
    tops = terrain.tops
    for at in range(tops.shape[1]):
        if tops[POINTS, at] - 2 > tops[BLOCKS, at]:
            above = rank_of(ranks, tops[POINTS, at]) - rank_of(ranks, tops[BLOCKS, at])
            if above > 2 * ONE_LEVEL:
                return False
    is_narrow = rules.test == arrays.ADJACENT or tops.itemsize == 1  # slopes are packed in bytes
    return is_narrow and most_points(rules) <= _PACKED_POINTS


@inline
def measure_segments(
    rules: Settings, terrain: TerrainPlanes, shapes: Ints, packs: bool
) -> tuple[int, int]:
    """How many shapes fit the cache and the memory allowed, and how many planes each has."""
    longest, planes = shapes[len(shapes) - 1, LENGTH] + 0, 2
    if not packs:
        longest = min(longest, _UNPACKED_LENGTH)
        most = min(longest * (len(terrain.tops) - POINTS), most_points(rules))
        planes += max(most, 2) * occurs(terrain, POINTS)
    count = 1
    for n in range(len(shapes)):
        whole = n + 1 == len(shapes) or shapes[n + 1, LENGTH] > shapes[n, LENGTH]
        if (
            whole
            and shapes[n, LENGTH] <= longest
            and n * planes * terrain.window.size < _MOST_BYTES
        ):
            count = n + 1
    return count if rules.test == arrays.ADJACENT else int(packs), planes


@inline
def place_in(packed: Lanes, sunk: Lanes) -> Lanes:
    """Where some eyes are in packed segments. `sunk` is ONE_LEVEL less the rank of each eye.

    It is added and not taken away, since then one instruction both loads and adds.
    """
    return add_saturating(packed, sunk)


@inline
def packed_points(packed: Lanes, sunk: Lanes) -> Lanes:
    """The negated points of packed segments for some eyes, which are given as for `place_in`."""
    return points_at(minimum(place_in(packed, sunk), BLOCKED_PLACE))


@inline
def _join_packed(rules: Settings, one: Lanes, other: Lanes) -> Lanes:
    """The packed byte of two segments together."""
    rank = maximum(one, other) & -ONE_LEVEL
    first = -(packed_points(one, -rank + ONE_LEVEL) + packed_points(other, -rank + ONE_LEVEL))
    second = -(packed_points(one, -rank) + packed_points(other, -rank))
    for _ in range(2):  # too many points block, and the voxel above becomes the first
        blocks = first > most_points(rules)
        rank, first, second = (
            rank + (blocks & ONE_LEVEL),
            where(blocks, second, first),
            second & ~blocks,
        )
    return rank | packed_kinds(first, second)


@inline
def _pack_hexes(terrain: TerrainPlanes, ranks: Ints, packed: Bytes) -> None:
    """Fill the packed planes of shape 0, which is a single hex."""
    tops = terrain.tops
    for at in range(tops.shape[1]):
        rank, first, second = rank_of(ranks, tops[BLOCKS, at]), 0, 0
        for plane in range(POINTS, POINTS + 2 * (tops[POINTS, at] > tops[BLOCKS, at])):
            above = rank_of(ranks, tops[plane, at]) - rank
            first, second = first + (above > 0), second + (above > ONE_LEVEL)
        packed[0, 0, at] = rank_of(ranks, tops[RARE, at])
        packed[1, 0, at] = rank | packed_kind(first, second)


@inline
def _kth_highest(tops: Tops, k: int, old: int, new: int) -> Lanes:
    """The top under which two segments together hold more than `k` points."""
    count, size = len(tops) - 2, tops[0].size
    best, n, old, new = (
        like(load(tops, old), lowest(tops)),
        max(0, k - count),
        old + 2 * size,
        new + 2 * size,
    )
    if k < count:
        best = maximum(load(tops, old + k * size), load(tops, new + k * size))
    while n < min(k, count):  # n + 1 from one, and k - n from the other
        both = minimum(load(tops, old + n * size), load(tops, new + (k - 1 - n) * size))
        best, n = maximum(best, both), n + 1
    return best


@inline
def _join_tops(rules: Settings, tops: Tops, plane: int, old: int, new: int) -> Lanes:
    """One plane of two segments together, which are at the places `old` and `new`."""
    start = plane * tops[0].size
    found = maximum(load(tops, start + old), load(tops, start + new))
    if plane:  # too many points block
        k = plane - 2 if plane > 1 else most_points(rules)
        found = maximum(found, _kth_highest(tops, k, old, new))
    return found


@noinline
def fill_segments(
    rules: Settings, terrain: TerrainPlanes, ranks: Ints, segments: SegmentPlanes
) -> None:
    """Build each shape from its parent and one more hex. RARE is not filled if no hex has any."""
    _, shapes, _, packed, tops = segments
    size, first_plane = terrain.window.size, int(not occurs(terrain, RARE))
    if packed.size:
        _pack_hexes(terrain, ranks, packed)
    for plane in range(len(tops) if tops.size else 0):
        for at in range(0, size, WIDTH):
            store(tops, plane * tops[0].size + at, lowest(tops))
            if RARE + plane < len(terrain.tops):
                store(tops, plane * tops[0].size + at, top(terrain, RARE + plane, at))
    for shape in range(1, packed.shape[1] + tops.shape[1]):
        step = address_step(shapes[shape, END_X], shapes[shape, END_Y], terrain.window.pitch)
        for plane in range(first_plane, len(tops)):
            for at in range(max(0, -step), size - WIDTH - max(0, step), WIDTH):
                own, old, new = shape * size + at, shapes[shape, PARENT] * size + at, at + step
                if tops.size:
                    store(
                        tops, plane * tops[0].size + own, _join_tops(rules, tops, plane, old, new)
                    )
                    continue
                one, other = load(packed[plane], old), load(packed[plane], new)
                joined = _join_packed(rules, one, other) if plane else maximum(one, other)
                store(packed[plane], own, joined)
