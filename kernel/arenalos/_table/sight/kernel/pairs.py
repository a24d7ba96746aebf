"""The close calls that culling leaves, one pair at a time: a few rays, and then the searches."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COVER, VISIBLE
from arenalos._jit.forward import helper, noinline
from arenalos._jit.vectors import EVERY_LANE, load, splat
from arenalos._table.sight.kernel.arrays import lane_for
from arenalos._table.sight.kernel.bounds import HEADROOM
from arenalos._table.sight.kernel.convex import Body, heights_of, side_of, whole_body
from arenalos._table.sight.kernel.cull import OF_SHOOTER, OF_TARGET, SEEING
from arenalos._table.sight.kernel.gaps import LANES, MAY, prism_of
from arenalos._table.sight.kernel.hidden import is_hidden
from arenalos._table.sight.kernel.search import FINEST, line_between
from arenalos._table.sight.kernel.wide import clipped, cylinder_at, rim_of

_TURNS = np.arange(16).reshape(8, 2).T * np.pi / 8
_COMPASS = np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1).astype(np.float32, order="C")


@helper
def _any_ray(scene: Any, prisms: Any, corners: Any, a: Body, b: Body, turn: int) -> bool:
    """Whether one of eight rays is free, each between the same side of the two bodies' tops.

    Most lines that pass over a wall or off a floor are found so, far sooner than by a search. The
    rays of `turn` 1 lie between those of turn 0. A ray must clear the prisms by as much as the
    search needs to be sure of finding a line, so that a picture can always show one.
    """
    east, north = b.x - a.x, b.y - a.y
    if not (east or north):
        return False
    ahead, left = load(_COMPASS, turn, 0), load(_COMPASS, turn, 1)
    way_x, way_y = ahead * east - left * north, ahead * north + left * east
    (x, y), (to_x, to_y) = rim_of(corners, a, way_x, way_y), rim_of(corners, b, way_x, way_y)
    x, y, to_x, to_y, free = x + a.x, y + a.y, to_x + b.x, to_y + b.y, EVERY_LANE
    for prism in prisms:
        bottom, top = heights_of(scene, prism)
        bottom, top = bottom - HEADROOM, top + HEADROOM
        shares = clipped((splat(0), splat(1)), splat(a.top - top), splat(b.top - top))
        shares = clipped(shares, splat(bottom - a.top), splat(bottom - b.top))
        for edge in range(scene.first[prism], scene.first[prism + 1]):
            east, north, offset = side_of(scene, edge)
            offset += FINEST
            start, end = x * east + y * north - offset, to_x * east + to_y * north - offset
            shares = clipped(shares, start, end)
        free &= shares[0] > shares[1]
    return bool(free != 0)


@noinline
def _sees(scene: Any, prisms: Any, rows: Any, a: int, columns: Any, b: int, work: Any) -> Any:
    """Whether a line joins two bodies."""
    one = whole_body(rows, a)
    other = whole_body(columns, b)
    for turn in range(len(_COMPASS)):
        if _any_ray(scene, prisms, rows.plans.corners, one, other, turn):
            return True
    return line_between(scene, prisms, rows, a, columns, b, work)[0]


@noinline
def _mattering(scene: Any, listed: Any, lane: int, question: int, lowest: float, work: Any) -> int:
    """Write to `work.prisms` those `listed` that bear on a question in one lane, and count them.

    If none of those that MAY stop a line from the top is off the ground, they are enough: any line
    that passes them can be raised to one that passes the others too.
    """
    column, count = MAY + question, 0
    for entry in range(len(listed)):
        is_raised = heights_of(scene, prism_of(listed, entry))[0] > lowest
        if is_raised and np.int64(listed[entry, MAY + question]) >> lane & 1:
            column = LANES + question
    for entry in range(len(listed)):
        work.prisms[count] = prism_of(listed, entry)
        count += int(np.int64(listed[entry, column]) >> lane & 1)
    return count


@noinline
def resolve(
    scene: Any, listed: Any, rows: Any, a: int, columns: Any, b: int, asked: Any, work: Any
) -> Any:
    """The cells from `a` to `b` and from `b` to `a`, given the `listed` prisms.

    `asked` is whether sight is in doubt, the share that gives cover, and the NEED of each body, or
    0 if its cover is not in doubt.
    """
    (in_doubt, share, need_a, need_b), lane = asked, lane_for(b)[1]
    one = whole_body(rows, a)
    other = whole_body(columns, b)
    lowest, forth, back = min(one.bottom, other.bottom), VISIBLE, VISIBLE
    if in_doubt:
        prisms = work.prisms[: _mattering(scene, listed, lane, SEEING, lowest, work)]
        # Either way round it is the very same sums, so that sight is mutual.
        if cylinder_at(rows.cylinders, a) < cylinder_at(columns.cylinders, b):
            seen = _sees(scene, prisms, rows, a, columns, b, work)
        else:
            seen = _sees(scene, prisms, columns, b, rows, a, work)
        if not seen:
            return 0, 0
    if need_b:
        prisms = work.prisms[: _mattering(scene, listed, lane, OF_TARGET, lowest, work)]
        forth |= COVER * is_hidden(scene, prisms, rows, a, other, need_b, share, work)
    if need_a:
        prisms = work.prisms[: _mattering(scene, listed, lane, OF_SHOOTER, lowest, work)]
        back |= COVER * is_hidden(scene, prisms, columns, b, one, need_a, share, work)
    return forth, back
