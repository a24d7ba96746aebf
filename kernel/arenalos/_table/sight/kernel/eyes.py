"""Points of view on one body, and whether all of something is in view from each, eight at a time.

`eyes` is [set, axis, lane], measured from the centre of the body that looks. The first set is KEPT
while a target is surveyed, and the second is a TRIAL.

A prism's *silhouette* from an eye is the two upright planes that touch its left and its right.
`silhouettes` is [2 * the prism's place in its list + set, field, lane]. The fields are the x and y
of each plane's normal, which points at the prism. They are 0 for an eye within its outline.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import inline, noinline
from arenalos._jit.vectors import EVERY_LANE, LANES, if_above, larger, load, splat, store, with_rows
from arenalos._table.sight.kernel.arrays import BOX, X, Y
from arenalos._table.sight.kernel.convex import Body, corner_of, heights_of
from arenalos._table.sight.kernel.wide import NONE, clipped, reach_of, rim_of, side_from, stretch_of

KEPT, TRIAL = range(2)
Z = 2
_SPARE = 5  # the lanes from here on give way to the eyes that are found, in turn


def _sets_of_eyes(count: int) -> Any:
    """[set, field, lane]: how far ahead and to the left each eye looks out of a body, how far along
    a box's side it then moves, and what share of the way down.

    The first two sets have the extremes, where the best views usually are: one for where all eyes
    are at the top, and one with some at the bottom. The others are scattered by irrational steps.
    """
    steps = np.arange(count * LANES).reshape(count, LANES)
    turns, along, drops = 2.39996 * steps, 0.56984 * steps % 1, 0.75488 * steps % 1
    turns[0] = np.radians([0, 90, -90, 25, -25, 55, -55, 180])
    turns[1] = np.radians([0, 90, -90, 90, -90, 45, -45, 0])
    along[:2], drops[1] = 0, (0, 0, 0, 1, 1, 0, 0, 1)
    return np.stack([np.cos(turns), np.sin(turns), along, drops], axis=1).astype(np.float32)


_SETS = _sets_of_eyes(64)


@noinline
def place_eyes(corners: Any, a: Body, b: Body, turn: int, overhung: bool, eyes: Any) -> None:
    """Write the KEPT eyes of `a` on `b` at turn 0, and other TRIAL eyes at each later turn.

    Unless something is `overhung`, no eye sees more than the one above it, so all are at the top.
    """
    own, east, north = turn % len(_SETS) if turn else int(overhung), b.x - a.x + 1e-6, b.y - a.y
    ahead, left, along = load(_SETS, own, 0), load(_SETS, own, 1), load(_SETS, own, 2)
    east, north = ahead * east - left * north, ahead * north + left * east
    x, y = rim_of(corners, a, east, north)
    if a.kind == BOX:
        to_x, to_y = rim_of(corners, a, 0 - north, east)
        x, y = x + along * (to_x - x), y + along * (to_y - y)
    store(eyes, min(turn, TRIAL), X, x)
    store(eyes, min(turn, TRIAL), Y, y)
    store(eyes, min(turn, TRIAL), Z, a.top - load(_SETS, own, 3) * (overhung * (a.top - a.bottom)))


@inline
def keep_eye(eyes: Any, count: int, x: float, y: float, z: float) -> Any:
    """Keep one more eye, after `count` others, and give the bit of its lane."""
    lane = _SPARE + count % (LANES - _SPARE)
    eyes[KEPT, X, lane], eyes[KEPT, Y, lane], eyes[KEPT, Z, lane] = x, y, z
    return np.uint64(1 << lane)


@inline
def _further(one: Any, other: Any, side: int) -> Any:
    """Of two directions, the one that is further to the left (1) or right, or else the second."""
    turn = (one[Y] * other[X] - one[X] * other[Y]) * side
    return if_above(turn, 0, one[X], other[X]), if_above(turn, 0, one[Y], other[Y])


@noinline
def outline_prisms(scene: Any, prisms: Any, a: Body, work: Any, own: int) -> None:
    """Write the silhouettes of `prisms` for one set of eyes of `a`, whenever those have changed."""
    x, y = load(work.eyes, own, X), load(work.eyes, own, Y)
    for n, prism in enumerate(prisms):
        left = right = splat(0), splat(0)
        out = splat(0)
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            corner, (east, north, offset) = corner_of(scene, edge), side_from(scene, edge, a)
            way = (corner[X] - a.x) - x, (corner[Y] - a.y) - y
            left, right = _further(left, way, 1), _further(right, way, -1)
            out = larger(x * east + y * north - offset, out)
        for field, normal in enumerate((left[Y], 0 - left[X], 0 - right[Y], right[X])):
            store(work.silhouettes, 2 * n + own, field, if_above(out, 0, normal, 0))


@noinline
def in_view(scene: Any, prisms: Any, corners: Any, a: Body, work: Any, own: int, body: Body) -> Any:
    """Bits for the eyes of `a`, in one set, from which the cone to a body is plainly free.

    It misses a prism if a plane of its silhouette parts the two, or if no cross-section of the cone
    reaches inside all the prism's faces.
    """
    eyes, planes, seen = work.eyes, with_rows(work.silhouettes, (4, LANES)), EVERY_LANE
    x, y, z = load(eyes, own, X), load(eyes, own, Y), load(eyes, own, Z)
    to_x, to_y = np.float32(body.x - a.x), np.float32(body.y - a.y)
    for n, prism in enumerate(prisms):
        aside = NONE
        for side in range(0, 4, 2):
            in_x, in_y = load(planes, 2 * n + own, side + X), load(planes, 2 * n + own, side + Y)
            aside |= (x - to_x) * in_x + (y - to_y) * in_y > reach_of(corners, body, in_x, in_y)
        if not seen & ~aside:
            continue
        bottom, top = heights_of(scene, prism)
        shares = clipped((splat(0), splat(1)), z - top, splat(body.bottom - top))
        shares = clipped(shares, bottom - z, splat(bottom - body.top))
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            east, north, offset = side_from(scene, edge, a)
            start, middle = x * east + y * north - offset, to_x * east + to_y * north - offset
            end = middle + stretch_of(corners, body, east, north)[0]
            shares = clipped(shares, start, splat(end))
        seen &= aside | (shares[0] > shares[1])
    return seen
