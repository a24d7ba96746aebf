"""Every sample ray between two bodies.

Seen from above, the rays between two rings of posts are 64 lines, clipped against a prism all at
once. Each height at one end and each at the other then cost one comparison, which gives a word
with a bit for each line. Every step treats the two ends alike, so sight is mutual to the last bit.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._base.jit import inline
from arenalos._table.kernel.arrays import (
    BOTTOM,
    COUNT,
    FIRST,
    HEIGHTS,
    NEED,
    NORMAL_X,
    NORMAL_Y,
    OFFSET,
    TOP,
    TURNS,
    WHOLE,
    X,
    Y,
)
from arenalos._table.kernel.cull import EIGHT, NONE, one
from arenalos._table.kernel.floats import larger, load, outer, spread

ALL = np.uint64(0xFFFF_FFFF_FFFF_FFFF)
EACH_BYTE = np.uint64(0x0101_0101_0101_0101)
ALL_HEIGHTS = np.uint64(sum(1 << 8 * height for height in range(HEIGHTS)))
TINY = np.float32(1e-15)
MAX_RINGS = 128

# Pairs of heights. Where every prism rises from below both bodies, raising a ray never blocks it,
# so the first three decide everything: top to top, and each top to the other's bottom.
_LAST = HEIGHTS - 1
_DECISIVE = [(_LAST, _LAST), (_LAST, 0), (0, _LAST)]
_REST = [(i, j) for i in range(HEIGHTS) for j in range(HEIGHTS) if (i, j) not in _DECISIVE]
PAIRS = np.array(_DECISIVE + _REST, np.uint64)
SHARES = np.linspace(0, 1, HEIGHTS).astype(np.float32)

# The rows of the scratch array of words.
OPEN, SEEN_A, SEEN_B = range(3)


@inline
def _posts(bodies: Any, body: Any, ring: Any, here: Any, there: Any) -> Any:
    """Where the eight posts of a ring stand, as x and y."""
    x, y = load(bodies.rings, ring, X), load(bodies.rings, ring, Y)
    east, north = there[X] - here[X], there[Y] - here[Y]
    length = np.sqrt(east * east + north * north)
    if bodies.forms[body, TURNS] and length > 0:
        east, north = east / length, north / length
        x, y = x * east - y * north, x * north + y * east
    return x + here[X], y + here[Y]


@inline
def _clip(scene: Any, prism: Any, a: Any, b: Any) -> Any:
    """Where the lines between two rings meet a prism, from each end.

    Each is given as odds, the distance from that end over the distance from the other, which need
    no division by the line's length. A line meets the prism unless their product is above 1.
    """
    from_a = from_b = outer(spread(0), spread(0))
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        x, y = scene.edges[edge, NORMAL_X], scene.edges[edge, NORMAL_Y]
        offset = scene.edges[edge, OFFSET]
        inside_a, inside_b = offset - (a[X] * x + a[Y] * y), offset - (b[X] * x + b[Y] * y)
        if inside_a < 0:
            from_a = larger(outer(0 - inside_a, 1 / larger(inside_b, TINY)), from_a)
        if inside_b < 0:
            from_b = larger(outer(1 / larger(inside_a, TINY), 0 - inside_b), from_b)
    return from_a, from_b


@inline
def _passing(clear_a: Any, clear_b: Any, from_a: Any, from_b: Any) -> Any:
    """The rays that pass a level face, given how far clear of its plane each end is."""
    if clear_a > 0:
        return ALL if clear_b > 0 else from_b > -clear_b / clear_a
    return from_a > -clear_a / clear_b if clear_b > 0 else NONE


@inline
def _height(cylinder: Any, step: Any) -> Any:
    drop = (cylinder[TOP] - cylinder[BOTTOM]) * SHARES[np.uint64(_LAST) - step]
    return max(cylinder[TOP] - drop, cylinder[BOTTOM]) if step else cylinder[BOTTOM]


@inline
def _cast(scene: Any, prisms: Any, ends: Any, posts: Any, pairs: int, words: Any) -> bool:
    """Whether any ray between two rings is open. If so, `words[OPEN]` has those of each pair."""
    for pair in range(pairs):
        words[OPEN, pair] = ALL
    lines = ALL  # those that may still have an open ray
    for prism in prisms:
        from_a, from_b = _clip(scene, prism, posts[0], posts[1])
        missing = from_a * from_b > 1
        if not lines & ~missing:
            continue
        bounds = one(scene.cylinders, prism)
        lines = NONE
        for pair in range(pairs):
            a, b = _height(ends[0], PAIRS[pair, 0]), _height(ends[1], PAIRS[pair, 1])
            over = _passing(a - bounds[TOP], b - bounds[TOP], from_a, from_b)
            under = _passing(bounds[BOTTOM] - a, bounds[BOTTOM] - b, from_a, from_b)
            words[OPEN, pair] &= missing | over | under
            lines |= words[OPEN, pair]
        if not lines:
            return False
    return True


@inline
def _posts_reached(rays: Any) -> Any:
    """The posts of the first ring, and of the second, at which any of `rays` ends."""
    first = rays | rays >> np.uint64(32)
    first |= first >> np.uint64(16)
    first |= first >> np.uint64(8)
    second = rays | rays >> np.uint64(4)
    second |= second >> np.uint64(2)
    second |= second >> np.uint64(1)
    return first & EIGHT, (second & EACH_BYTE) * np.uint64(0x0102_0408_1020_4080) >> np.uint64(56)


@inline
def _wanted(need: Any, overhang: bool) -> Any:
    """The sample points of a ring that must be seen: a byte of posts for each height."""
    posts = np.uint64(need) & EIGHT
    return posts * ALL_HEIGHTS if overhang and need & WHOLE else posts


@inline
def _any_unseen(words: Any, row: int, rings: Any, wanted: Any) -> bool:
    unseen = NONE
    for ring in range(rings):
        unseen |= wanted & ~words[row, ring]
    return unseen != 0


@inline
def look(scene: Any, prisms: Any, rows: Any, a: Any, columns: Any, b: Any, words: Any) -> Any:
    """Whether bodies `a` and `b` see each other past `prisms`, and whether each has cover."""
    ends = one(rows.cylinders, a), one(columns.cylinders, b)
    floor = min(ends[0][BOTTOM], ends[1][BOTTOM])
    overhang = False
    for prism in prisms:
        overhang |= one(scene.cylinders, prism)[BOTTOM] > floor
    pairs = len(PAIRS) if overhang else 3
    rings_a, rings_b = np.int64(rows.forms[a, COUNT]), np.int64(columns.forms[b, COUNT])
    wanted_a = _wanted(rows.forms[a, NEED], overhang)
    wanted_b = _wanted(columns.forms[b, NEED], overhang)
    for ring in range(max(rings_a, rings_b)):
        words[SEEN_A, ring] = words[SEEN_B, ring] = 0

    visible = cover_a = cover_b = False
    for ring_a in range(rings_a):
        posts_a = _posts(rows, a, rows.forms[a, FIRST] + ring_a, ends[0], ends[1])
        for ring_b in range(rings_b):
            posts_b = _posts(columns, b, columns.forms[b, FIRST] + ring_b, ends[1], ends[0])
            if not _cast(scene, prisms, ends, (posts_a, posts_b), pairs, words):
                continue
            visible = True
            for pair in range(pairs):
                seen_a, seen_b = _posts_reached(words[OPEN, pair])
                words[SEEN_A, ring_a] |= seen_a << np.uint64(8) * PAIRS[pair, 0]
                words[SEEN_B, ring_b] |= seen_b << np.uint64(8) * PAIRS[pair, 1]
            cover_a = _any_unseen(words, SEEN_A, rings_a, wanted_a)
            cover_b = _any_unseen(words, SEEN_B, rings_b, wanted_b)
            if not cover_a and not cover_b:
                return True, False, False
    return visible, cover_a, cover_b
