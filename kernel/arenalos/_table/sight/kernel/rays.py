"""The sample rays between two bodies.

Seen from above, the rays between two rings of eight verticals are 64 lines. They fill one vector,
and a set of them is one 64-bit word:

                        vertical i of the first ring
                          0   1   2  ...   7
    vertical j      0     0   1   2  ...   7     <- byte 0
    of the second   1     8   9  10  ...  15     <- byte 1
    ring           ...
                    7    56  57  58  ...  63     <- byte 7

All 64 lines are clipped against a prism at once, which gives where each enters it and leaves it.
Whether the rays between two given heights pass over or under the prism is then one comparison.

A set of *sample points* on one ring is a word too, with a byte of verticals for each height. The
lowest byte is the base. Two bodies see each other if any ray stays open, and a body has cover if
no open ray ends at some point that it *wants* seen. Every step treats the two ends alike, so sight
is mutual to the last bit.
"""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from arenalos._jit.forward import inline
from arenalos._jit.vectors import larger, load, outer, splat, with_rows
from arenalos._table.sight.kernel.arrays import (
    BOTTOM,
    COUNT,
    EVEN_RINGS,
    EVERY_HEIGHT,
    FIRST,
    FIRST_EVEN,
    HEIGHTS,
    NEED,
    NORMAL_X,
    NORMAL_Y,
    OFFSET,
    TOP,
    TURNS,
    X,
    Y,
)
from arenalos._table.sight.kernel.corners import aim
from arenalos._table.sight.kernel.cull import ALL_LANES, NONE, cylinder_at

ALL = np.uint64(0xFFFF_FFFF_FFFF_FFFF)
EACH_BYTE = np.uint64(0x0101_0101_0101_0101)
_DIAGONAL, _LOW_SEVENS = np.uint64(0x8040_2010_0804_0201), np.uint64(0x7F7F_7F7F_7F7F_7F7F)
ALL_HEIGHTS = np.uint64(sum(1 << 8 * height for height in range(HEIGHTS)))
TINY = np.float32(1e-15)  # stands in for 0 as a divisor
MAX_RINGS = 128  # on any body
_MOST_ON_A_MODEL = 4  # rings: a body with more is a ruin

# How far each step up a body is below its top, as a share of its height.
SHARES = np.linspace(1, 0, HEIGHTS).astype(np.float32)
# Pairs of steps up the two bodies. Those that end at a base come first: they decide its cover.
PAIRS = np.array(sorted(itertools.product(range(HEIGHTS), repeat=2), key=min), np.uint64)
BASE_PAIRS = 2 * HEIGHTS - 1

# The rows of the scratch array `words`: the rays still OPEN for each pair of heights, and the
# sample points SEEN so far on each ring of either body.
OPEN, SEEN_A, SEEN_B = range(3)


@inline
def _heading(bodies: Any, body: Any, here: Any, there: Any) -> Any:
    """The direction in which a body's rings face."""
    east, north = there[X] - here[X], there[Y] - here[Y]
    length = np.sqrt(east * east + north * north)
    if bodies.forms[body, TURNS] and length > 0:
        return east / length, north / length
    return np.float32(1), np.float32(0)


@inline
def _verticals(rings: Any, ring: Any, here: Any, heading: Any) -> Any:
    """Where the eight verticals of a ring stand, as x and y."""
    rings = with_rows(rings, (2, 8))
    x, y, (east, north) = load(rings, ring, X), load(rings, ring, Y), heading
    return x * east - y * north + here[X], x * north + y * east + here[Y]


@inline
def _clip(scene: Any, prism: Any, a: Any, b: Any) -> Any:
    """Where the 64 lines between the verticals `a` and `b` enter a prism, from each end.

    Returns whether one edge has both rings outside it, and then two vectors, which mean nothing if
    it has. They give the entry from each end as odds: the distance from that end over the distance
    from the other, which needs no division by the line's length. A line misses the prism if the
    product of its two odds is above 1.
    """
    edges = with_rows(scene.edges, (5,))
    from_a = from_b = outer(splat(0), splat(0))
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = edges[edge, NORMAL_X], edges[edge, NORMAL_Y]
        offset = edges[edge, OFFSET]
        inside_a, inside_b = offset - (a[X] * x + a[Y] * y), offset - (b[X] * x + b[Y] * y)
        if (inside_a < 0) & (inside_b < 0) == ALL_LANES:
            return True, from_a, from_b
        if inside_a < 0:
            from_a = larger(outer(0 - inside_a, 1 / larger(inside_b, TINY)), from_a)
        if inside_b < 0:
            from_b = larger(outer(1 / larger(inside_a, TINY), 0 - inside_b), from_b)
    return False, from_a, from_b


@inline
def _passing(clear_a: Any, clear_b: Any, from_a: Any, from_b: Any) -> Any:
    """The rays that stay clear of a prism's top, or of its bottom, while they are over the prism.

    `clear_a` and `clear_b` say how far each end is on the open side of that face. From an end that
    is not, a ray must cross the face's plane before it enters the prism: the odds compare the two.
    """
    if clear_a > 0:
        return ALL if clear_b > 0 else from_b > -clear_b / clear_a
    return from_a > -clear_a / clear_b if clear_b > 0 else NONE


@inline
def _unblocked(bounds: Any, a: Any, b: Any, from_a: Any, from_b: Any) -> Any:
    """The rays from height `a` to height `b` that pass over a prism or under it."""
    over = _passing(a - bounds[TOP], b - bounds[TOP], from_a, from_b)
    return over | _passing(bounds[BOTTOM] - a, bounds[BOTTOM] - b, from_a, from_b)


@inline
def _first_verticals(rays: Any) -> Any:
    """The verticals of the first ring at which any of `rays` ends.

    Bit 8 * j + i of `rays` joins vertical i of the first ring to vertical j of the second, so this
    is the OR of its eight bytes.
    """
    rays |= rays >> np.uint64(32)
    rays |= rays >> np.uint64(16)
    return (rays | rays >> np.uint64(8)) & ALL_LANES


@inline
def _second_verticals(rays: Any) -> Any:
    """The verticals of the second ring at which any of `rays` ends: a bit for each byte not 0.

    The shifts OR each byte into its lowest bit. The product then gathers those eight bits in the
    top byte: bit 8 * j lands on bit 56 + j, and no two partial products overlap.
    """
    rays |= rays >> np.uint64(4)
    rays |= rays >> np.uint64(2)
    rays |= rays >> np.uint64(1)
    return (rays & EACH_BYTE) * np.uint64(0x0102_0408_1020_4080) >> np.uint64(56)


@inline
def _rays_to(first: Any, second: Any) -> Any:
    """The rays that end at some verticals of the first ring, and those at some of the second.

    For the second, bit j is kept in byte j alone, and adding 127 carries it to that byte's top.
    """
    tops = ((second * EACH_BYTE & _DIAGONAL) + _LOW_SEVENS) >> np.uint64(7) & EACH_BYTE
    return first * EACH_BYTE, tops * ALL_LANES


@inline
def _from_the_tops(scene: Any, prisms: Any, ends: Any, verticals: Any, rays: Any) -> Any:
    """Sight between two rings, as far as three pairs of heights show it, out of 25.

    `rays` has the lines to cast from top to top, to the base of the first ring from the top of the
    second, and to the base of the second from the top of the first. A prism that stands on the
    ground and blocks a ray blocks every lower one too, so these three are usually enough.

    Only a prism that overhangs can block a high ray and let a lower one by. So this returns two
    bounds on the full answer: the lower with such prisms, and the upper without. Each is whether
    any ray is open, and the verticals of each ring that are seen at the base.
    """
    (a, b), (level, to_a, to_b) = ends, rays
    level_kept = to_a_kept = to_b_kept = ALL
    for entry in range(len(prisms)):
        prism = prisms[entry]
        apart, from_a, from_b = _clip(scene, prism, verticals[0], verticals[1])
        if apart:
            continue
        missing = by_level = by_a = by_b = from_a * from_b > 1
        bounds = cylinder_at(scene.cylinders, prism)
        overhangs = bounds[BOTTOM] > min(a[BOTTOM], b[BOTTOM])
        if (overhangs or bounds[TOP] < max(a[TOP], b[TOP])) and missing != ALL:
            by_level |= _unblocked(bounds, a[TOP], b[TOP], from_a, from_b)
            by_a |= _unblocked(bounds, a[BOTTOM], b[TOP], from_a, from_b)
            by_b |= _unblocked(bounds, a[TOP], b[BOTTOM], from_a, from_b)
        if overhangs:
            level_kept, to_a_kept, to_b_kept = (
                level_kept & by_level,
                to_a_kept & by_a,
                to_b_kept & by_b,
            )
        else:
            level, to_a, to_b = level & by_level, to_a & by_a, to_b & by_b
            if not level | to_a | to_b:
                # It will likely block the next two rings as well, so it is tried first. The
                # order of footprints stays, since the rays aimed past their corners follow it.
                if not len(scene.corners):
                    prisms[0], prisms[entry] = prism, prisms[0]
                break
    upper = level | to_a | to_b != 0, _first_verticals(to_a), _second_verticals(to_b)
    level, to_a, to_b = level & level_kept, to_a & to_a_kept, to_b & to_b_kept
    return (level | to_a | to_b != 0, _first_verticals(to_a), _second_verticals(to_b)), upper


@inline
def _height(cylinder: Any, step: Any) -> Any:
    """The height of a body's sample points at one of its steps, from 0 at the bottom."""
    drop = (cylinder[TOP] - cylinder[BOTTOM]) * SHARES[step]
    return cylinder[TOP] - drop if step else cylinder[BOTTOM]


@inline
def _at_heights(scene: Any, prisms: Any, ends: Any, verticals: Any, pairs: int, words: Any) -> Any:
    """Sight between two rings, by the rays that are OPEN for the first `pairs` of heights.

    Gives whether any stays open, and the verticals seen on each ring: a byte for each height.
    """
    lines = NONE  # those that miss every prism which blocks at all these heights
    for pair in range(pairs):
        lines |= words[OPEN, pair]
    low, high = min(ends[0][BOTTOM], ends[1][BOTTOM]), max(ends[0][TOP], ends[1][TOP])
    for prism in prisms:
        apart, from_a, from_b = _clip(scene, prism, verticals[0], verticals[1])
        if apart:
            continue
        missing = from_a * from_b > 1
        bounds = cylinder_at(scene.cylinders, prism)
        if bounds[BOTTOM] <= low and bounds[TOP] >= high:
            lines &= missing
            if not lines:
                return False, NONE, NONE
            continue
        for pair in range(pairs if lines & ~missing else 0):
            if words[OPEN, pair] & lines & ~missing:
                a, b = _height(ends[0], PAIRS[pair, 0]), _height(ends[1], PAIRS[pair, 1])
                words[OPEN, pair] &= missing | _unblocked(bounds, a, b, from_a, from_b)
    seen_a = seen_b = NONE
    for pair in range(pairs):
        rays = words[OPEN, pair] & lines
        seen_a |= _first_verticals(rays) << np.uint64(8) * PAIRS[pair, 0]
        seen_b |= _second_verticals(rays) << np.uint64(8) * PAIRS[pair, 1]
    return seen_a != 0, seen_a, seen_b


@inline
def _between_rings(
    scene: Any, prisms: Any, ends: Any, verticals: Any, wanted: Any, any_ray: bool, words: Any
) -> Any:
    """Whether two rings see each other, and the sample points seen on each.

    Only the `wanted` points are sure to be right, and the first answer only if `any_ray` is asked
    for. The rays from the tops are tried first, and the other heights if their bounds differ.
    """
    pairs, visible, every = len(PAIRS), False, ALL if any_ray else NONE
    if wanted[0] | wanted[1] <= ALL_LANES:
        to_a, to_b = _rays_to(wanted[0], wanted[1])
        rays = every, to_a | every, to_b | every
        lower, upper = _from_the_tops(scene, prisms, ends, verticals, rays)
        visible = lower[0]
        if visible == upper[0] or not any_ray:
            if not ((upper[1] ^ lower[1]) & wanted[0] or (upper[2] ^ lower[2]) & wanted[1]):
                return lower
            pairs, every = BASE_PAIRS, NONE
    for pair in range(pairs):
        first = wanted[0] >> np.uint64(8) * PAIRS[pair, 0] & ALL_LANES
        second = wanted[1] >> np.uint64(8) * PAIRS[pair, 1] & ALL_LANES
        to_a, to_b = _rays_to(first, second)
        words[OPEN, pair] = every | to_a | to_b
    seen = _at_heights(scene, prisms, ends, verticals, pairs, words)
    return visible or seen[0], seen[1], seen[2]


@inline
def _wanted(need: Any, overhang: bool) -> Any:
    """The sample points of a ring that must be seen: a byte of verticals for each height.

    Where nothing overhangs, a vertical that is seen at its foot is seen all the way up.
    """
    verticals = np.uint64(need) & ALL_LANES
    return verticals * ALL_HEIGHTS if overhang and need & EVERY_HEIGHT else verticals


@inline
def _any_unseen(words: Any, row: int, rings: Any, wanted: Any) -> bool:
    """Whether any `wanted` point of a body's rings is missing from its row of `words`."""
    unseen = NONE
    for ring in range(rings):
        unseen |= wanted & ~words[row, ring]
    return unseen != 0


@inline
def _nearest_ring(rings: Any, first: Any, count: Any, here: Any, there: Any) -> int:
    """The ring of a ruin that is nearest to another body. It likely sees, so it is tried first."""
    nearest, least = 0, np.float32(np.inf)
    for ring in range(count):
        east = rings[first + ring, X, 4] + here[X] - there[X]
        north = rings[first + ring, Y, 4] + here[Y] - there[Y]
        apart = east * east + north * north
        nearest, least = ring if apart < least else nearest, min(apart, least)
    return nearest


@inline
def cast_rays(scene: Any, prisms: Any, rows: Any, a: Any, columns: Any, b: Any, words: Any) -> Any:
    """Whether bodies `a` and `b` see each other past `prisms`, and whether each has cover."""
    ends = cylinder_at(rows.cylinders, a), cylinder_at(columns.cylinders, b)
    overhang = False
    if (rows.forms[a, NEED] | columns.forms[b, NEED]) & EVERY_HEIGHT:
        for prism in prisms:
            overhang |= cylinder_at(scene.cylinders, prism)[BOTTOM] > min(
                ends[0][BOTTOM], ends[1][BOTTOM]
            )
    wanted_a = _wanted(rows.forms[a, NEED], overhang)
    wanted_b = _wanted(columns.forms[b, NEED], overhang)
    first_a, rings_a = np.int64(rows.forms[a, FIRST]), np.int64(rows.forms[a, COUNT])
    first_b, rings_b = np.int64(columns.forms[b, FIRST]), np.int64(columns.forms[b, COUNT])
    heading_a, heading_b = (
        _heading(rows, a, ends[0], ends[1]),
        _heading(columns, b, ends[1], ends[0]),
    )
    alone, start = rings_a * rings_b == 1, 0
    # One unseen point gives cover. So the outer loop is over the rings of a body that can have it,
    # each of which has met all the other's when its turn ends.
    by_a = rings_a * (wanted_a != 0) > rings_b * (wanted_b != 0)
    turns, steps = (rings_a, rings_b) if by_a else (rings_b, rings_a)
    if not alone:
        for ring in range(max(rings_a, rings_b)):
            words[SEEN_A, ring] = words[SEEN_B, ring] = 0
        if steps > _MOST_ON_A_MODEL and by_a:
            start = _nearest_ring(columns.rings, first_b, rings_b, ends[1], ends[0])
        elif steps > _MOST_ON_A_MODEL:
            start = _nearest_ring(rows.rings, first_a, rings_a, ends[0], ends[1])

    visible = cover_a = cover_b = False
    for turn in range(turns):
        for count in range(start, start + steps):
            step = count - steps if count >= steps else count
            ring_a, ring_b = (turn, step) if by_a else (step, turn)
            left = wanted_a, wanted_b
            if visible:  # only the points that are still unseen can change the answer
                left = wanted_a & ~words[SEEN_A, ring_a], wanted_b & ~words[SEEN_B, ring_b]
                if not left[0] | left[1]:
                    continue
            verticals = (
                _verticals(rows.rings, first_a + ring_a, ends[0], heading_a),
                _verticals(columns.rings, first_b + ring_b, ends[1], heading_b),
            )
            any_open, seen_a, seen_b = _between_rings(
                scene, prisms, ends, verticals, left, not visible, words
            )
            if alone:
                return any_open, wanted_a & ~seen_a != 0, wanted_b & ~seen_b != 0
            visible |= any_open
            words[SEEN_A, ring_a] |= seen_a
            words[SEEN_B, ring_b] |= seen_b
        if by_a and wanted_a & ~words[SEEN_A, turn]:
            cover_a, wanted_a = True, NONE
        elif not by_a and wanted_b & ~words[SEEN_B, turn]:
            cover_b, wanted_b = True, NONE
        if visible and not wanted_a | wanted_b:
            break
    cover_a |= _any_unseen(words, SEEN_A, rings_a, wanted_a)
    cover_b |= _any_unseen(words, SEEN_B, rings_b, wanted_b)
    return visible, cover_a, cover_b


@inline
def past_corners(scene: Any, prisms: Any, a: Any, b: Any, near: Any, aims: Any) -> bool:
    """Whether a ray aimed past the corners of footprints joins two upright cylinders."""
    ends = (a, b) if (a[X], a[Y]) < (b[X], b[Y]) else (b, a)  # the same rays in both directions
    for group in range(aim(scene, prisms, ends[0], ends[1], near, aims)):
        starts = load(aims, group, X), load(aims, group, Y)
        stops = load(aims, group, 2 + X), load(aims, group, 2 + Y)
        if _from_the_tops(scene, prisms, ends, (starts, stops), (ALL, ALL, ALL))[0][0]:
            return True
    return False


@inline
def hidden_share(
    scene: Any, prisms: Any, rows: Any, a: Any, columns: Any, b: Any, words: Any
) -> Any:
    """The share of body `b` that `a` cannot see, by its evenly spaced rings.

    Each ring is sampled at heights of its own, so that together they make a finer lattice.
    """
    here, there = cylinder_at(rows.cylinders, a), cylinder_at(columns.cylinders, b)
    band = (there[TOP] - there[BOTTOM]) / HEIGHTS
    facing, back = _heading(rows, a, here, there), _heading(columns, b, there, here)
    unseen = 0
    for ring in range(EVEN_RINGS):
        low = there[BOTTOM] + band * (ring + 0.5) / EVEN_RINGS
        lattice = (*there[:BOTTOM], np.float32(low), np.float32(low + band * (HEIGHTS - 1)))
        marks = _verticals(columns.rings, columns.forms[b, FIRST_EVEN] + ring, there, back)
        missed = ALL_HEIGHTS * ALL_LANES
        for own in range(rows.forms[a, COUNT]):
            eyes = _verticals(rows.rings, rows.forms[a, FIRST] + own, here, facing)
            for pair in range(len(PAIRS)):
                words[OPEN, pair] = ALL
            seen = _at_heights(scene, prisms, (here, lattice), (eyes, marks), len(PAIRS), words)
            missed &= ~seen[2]
        while missed:
            missed &= missed - np.uint64(1)
            unseen += 1
    return unseen / (8 * HEIGHTS * EVEN_RINGS)
