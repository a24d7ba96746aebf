"""Culling: what one prism does to the lines from a shooter to a tile of targets.

`nearby` and `shades` keep the prisms that are near a whole tile, a group at a time. `classify`
then places the targets in one prism's shadow, and `gaps` puts several prisms together.

Every verdict has a margin, so that the search would give the same one. A close call is left to it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import inline, noinline
from arenalos._jit.vectors import if_above, larger, smaller, sqrt, with_rows
from arenalos._table.sight.kernel.arrays import BOTTOM, RADIUS, TOP, WIDTH, X, Y
from arenalos._table.sight.kernel.convex import PLAINLY, Body, side_of, support
from arenalos._table.sight.kernel.shadows import (
    APART,
    AT_X,
    AT_Y,
    BEHIND,
    BLUR,
    CHORD,
    FIELDS,
    FRONT,
    LEFT,
    OUT,
    OUT_X,
    OUT_Y,
    PENUMBRA,
    RIGHT,
    UMBRA,
    field_of,
)
from arenalos._table.sight.kernel.targets import ROUNDING, Tile, of_all, place
from arenalos._table.sight.kernel.wide import (
    ALL_LANES,
    FAR,
    NONE,
    all_if,
    clipped,
    cylinder_at,
    load,
    load_axes,
    load_cylinders,
    size_of,
    splat,
)

_ZERO = np.float32(0)
SEEING, OF_SHOOTER, OF_TARGET = range(3)
"""The three *questions*: whether the bodies see each other, and whether part of each is hidden."""


@inline
def place_by(tile: Tile, shadows: Any, prism: Any, line: int) -> Any:
    """`place` by one line of a prism's shadow, and then that line's BLUR."""
    east, north = field_of(shadows, prism, line + OUT_X), field_of(shadows, prism, line + OUT_Y)
    past, reach = place(tile, east, north, field_of(shadows, prism, line + OUT))
    return past, reach, field_of(shadows, prism, line + BLUR)


@inline
def _cone(a: Any, b: Any) -> Any:
    """Three directions that bound the lines between two cylinders, as x and y, for `nearby`.

    They point ahead, and out of the left and the right tangent. After them comes the length.
    """
    east, north = b[X] - a[X], b[Y] - a[Y]
    length = np.sqrt(east * east + north * north)
    if length <= abs(b[RADIUS] - a[RADIUS]):  # one holds the other, so nothing is ruled out
        return (_ZERO, _ZERO), (_ZERO, _ZERO), (_ZERO, _ZERO), length
    scale = np.float32(1) / length
    east, north, sine = east * scale, north * scale, (b[RADIUS] - a[RADIUS]) * scale
    cosine = np.sqrt(max(np.float32(1) - sine * sine, _ZERO))
    left = -north * cosine - east * sine, east * cosine - north * sine
    right = north * cosine - east * sine, -east * cosine - north * sine
    return (east, north), left, right, length


@inline
def _extent(box: Any, way: Any) -> Any:
    """How far some boxes' centres are in a direction, and how far each reaches from its centre."""
    x, y, (ux, uy, vx, vy) = box
    one, other = ux * way[X] + uy * way[Y], vx * way[X] + vy * way[Y]
    return x * way[X] + y * way[Y], size_of(one) + size_of(other)


@inline
def _on_other_levels(others: Any, a: Any, b: Any) -> Any:
    """The lanes of some cylinders that are over or under all the lines from `a` to `b`."""
    return (others[BOTTOM] > max(a[TOP], b[TOP])) | (others[TOP] < min(a[BOTTOM], b[BOTTOM]))


@inline
def nearby(scene: Any, group: Any, a: Any, b: Any) -> Any:
    """Bits for the prisms of a group that a line from cylinder `a` to cylinder `b` may meet."""
    others, ways = load_cylinders(scene.cylinders, group), _cone(a, b)
    box = others[X] - a[X], others[Y] - a[Y], load_axes(scene.axes, group)
    (along, depth), left, right = (
        _extent(box, ways[0]),
        _extent(box, ways[1]),
        _extent(box, ways[2]),
    )
    aside = larger(larger(left[0] - left[1], right[0] - right[1]), 0 - along - depth) - a[RADIUS]
    apart = larger(aside, along - depth - (ways[3] + b[RADIUS])) > 3 * PLAINLY
    return (apart | _on_other_levels(others, a, b)) ^ ALL_LANES


@inline
def _product(shadows: Any, group: Any, line: int, x: Any, y: Any) -> Any:
    """The product of a point with the normals of one line of a group's shadows."""
    return load(shadows, group, line + OUT_X) * x + load(shadows, group, line + OUT_Y) * y


@inline
def _outside(shadows: Any, group: Any, line: int, x: Any, y: Any, slack: Any) -> Any:
    """How far a point is outside one line of a group's shadows, less the margin."""
    edge = load(shadows, group, line + OUT) + load(shadows, group, line + BLUR) * slack
    return _product(shadows, group, line, x, y) - edge


@inline
def shades(scene: Any, shadows: Any, group: Any, a: Any, b: Any, slack: Any) -> Any:
    """Bits for the prisms of a group whose shadows from `a` may fall on cylinder `b`."""
    shadows, x, y = with_rows(shadows, (FIELDS, WIDTH)), b[X] - a[X], b[Y] - a[Y]
    left = _outside(shadows, group, LEFT + PENUMBRA, x, y, slack)
    right = _outside(shadows, group, RIGHT + PENUMBRA, x, y, slack)
    before = load(shadows, group, FRONT + OUT) - _product(shadows, group, FRONT, x, y) - PLAINLY
    apart = larger(larger(left, right), before) > b[RADIUS]
    return (apart | _on_other_levels(load_cylinders(scene.cylinders, group), a, b)) ^ ALL_LANES


@inline
def _is_tall(bounds: Any, a: Body, tile: Tile) -> Any:
    """The lanes in which a prism's cylinder spans all the heights of both bodies."""
    own = all_if(bounds[BOTTOM] < a.bottom and bounds[TOP] > a.top)
    return own & (of_all(tile, BOTTOM) > bounds[BOTTOM]) & (of_all(tile, TOP) < bounds[TOP])


@inline
def _across(shadows: Any, prism: Any, line: int, east: Any, north: Any) -> Any:
    """How far some directions go to the right of the normal of one line of a shadow."""
    out_x, out_y = field_of(shadows, prism, line + OUT_X), field_of(shadows, prism, line + OUT_Y)
    return east * out_y - north * out_x


@inline
def _round_corner(shadows: Any, prism: Any, tile: Tile, side: int) -> Any:
    """The lanes that keep out of the angle between a prism's chord and one of the umbra's lines.

    That is the ground from which the prism is not passed at all. A target is clear of it if it is
    outside that line, or if the corner is the nearest point of the angle and is not in the target.
    """
    past, reach, blur = place_by(tile, shadows, prism, side + UMBRA)
    east = of_all(tile, X) - field_of(shadows, prism, side + AT_X)
    north = of_all(tile, Y) - field_of(shadows, prism, side + AT_Y)
    length, turn = sqrt(east * east + north * north), 1 if side == LEFT else -1
    ahead, aside = (
        _across(shadows, prism, side + UMBRA, east, north),
        _across(shadows, prism, CHORD, east, north),
    )
    by_corner = smaller(ahead * turn, aside * -turn) > 0
    by_corner &= length - place(tile, east / length, north / length, 0)[1] > PLAINLY
    return by_corner | (past - reach > blur * tile.slack)


@inline
def _before(scene: Any, prism: Any, corners: Any, a: Body, tile: Tile) -> Any:
    """The lanes in which both bodies are wholly outside one edge of a prism."""
    lanes = NONE
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        east, north, offset = side_of(scene, edge)
        past, reach = place(tile, east, north, offset - east * a.x - north * a.y)
        is_outside = support(corners, a, -east, -north) + offset < -PLAINLY
        lanes |= all_if(is_outside) & (past - reach > PLAINLY)
    return lanes


@inline
def _crossings(scene: Any, prism: Any, corners: Any, a: Body, tile: Tile) -> Any:
    """The shares of their way at which the lines to each target can be within a prism's outline.

    A line that crosses it enters between the first two shares, and leaves between the other two.
    Last come the lanes in which every line does, since one of the bodies is wholly within it.

    At any share, a line is in the same mixture of the two bodies, so its distance from an edge is
    between two linear functions.
    """
    anywhere, entered, staying = (splat(0), splat(1)), splat(0), splat(1)
    sticks_out, stick_out = -np.inf, splat(-FAR)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        east, north, offset = side_of(scene, edge)
        least = -support(corners, a, -east, -north) - offset - PLAINLY
        most = support(corners, a, east, north) - offset + PLAINLY
        past, reach = place(tile, east, north, offset - east * a.x - north * a.y)
        nearest, farthest = past - reach - PLAINLY, past + reach + PLAINLY
        anywhere, zero = clipped(anywhere, splat(least), nearest), most / (most - farthest)
        if most > 0:
            entry = if_above(nearest, 0, 0, if_above(0, farthest, zero, 1))
            entered = larger(entry, entered)
        if least <= 0:
            staying = smaller(if_above(farthest, 0, zero if most < 0 else splat(0), 1), staying)
        sticks_out, stick_out = max(sticks_out, most), larger(farthest, stick_out)
    first, last = anywhere
    within = tile.distant & (all_if(sticks_out < 0) | (stick_out < 0))
    return (first, smaller(entered, last), larger(staying, first), last), within


@inline
def _heights(start: Any, end: Any, first: Any, last: Any) -> Any:
    """How low and how high a line between two heights is, between two shares of its way."""
    one, other = (end - start) * first, (end - start) * last
    return smaller(one, other) + start, larger(one, other) + start


@inline
def _dips_under(top: Any, start: Any, end: Any, shares: Any) -> Any:
    """The lanes in which a line between two heights is under `top` as it enters or as it leaves."""
    entering = _heights(start, end, shares[0], shares[1])[1]
    return smaller(entering, _heights(start, end, shares[2], shares[3])[1]) < top - ROUNDING


@noinline
def _by_height(scene: Any, prism: Any, corners: Any, a: Body, tile: Tile) -> Any:
    """What a prism does to the lines that cross its outline, at whatever height they are.

    Gives the lanes in which it may meet any line, and those in which every line crosses it. Then,
    for each question, come the lanes in which it may stop a line that is drawn from the top of the
    body that looks, and those in which it stops all the lines that cross it.
    """
    _, _, _, bottom, top = cylinder_at(scene.cylinders, prism)
    base, head = of_all(tile, BOTTOM), of_all(tile, TOP)
    shares, within = _crossings(scene, prism, corners, a, tile)
    first, last, over = shares[0], shares[3], top + PLAINLY
    low, high = _heights(a.top, head, first, last)
    near = ~((first > last) | (high < bottom - PLAINLY))
    may = (
        near & ~(low > over),
        near & ~(_heights(a.bottom, head, first, last)[0] > over),
        near & ~(_heights(a.top, base, first, last)[0] > over),
    )
    grounded = _dips_under(-bottom, -a.bottom, 0 - base, shares)
    solid = (
        grounded & _dips_under(top, a.top, head, shares),
        grounded & _dips_under(top, a.bottom, head, shares),
        grounded & _dips_under(top, a.top, base, shares),
    )
    return near & ~(_heights(a.bottom, base, first, last)[0] > over), within, may, solid


@inline
def classify(
    scene: Any, shadows: Any, prism: Any, corners: Any, a: Body, tile: Tile, lanes: Any
) -> Any:
    """The `lanes` in which a prism may meet a line, and its verdicts on those.

    First come the lanes that are *beyond* its chord, and those that are *past* it, which a free
    line reaches only by passing on one side or the other. Of those, some are shut on its left, and
    some on its right. Last are the two sets for each question that `_by_height` describes.
    """
    past, reach, blur = place_by(tile, shadows, prism, LEFT + PENUMBRA)
    lanes &= ~(past - reach > blur * tile.slack)
    past, reach, blur = place_by(tile, shadows, prism, RIGHT + PENUMBRA)
    lanes &= ~(past - reach > blur * tile.slack)
    past, reach, _ = place_by(tile, shadows, prism, FRONT)
    lanes &= ~(past + reach < -PLAINLY)
    ahead = past - reach > field_of(shadows, prism, BEHIND) + PLAINLY
    past, reach, _ = place_by(tile, shadows, prism, CHORD)
    passed = beyond = (past - reach > PLAINLY) & (
        tile.distant | all_if(field_of(shadows, prism, APART))
    )
    if lanes & ~beyond:
        lanes &= ~_before(scene, prism, corners, a, tile)
    may = solid = lanes, lanes, lanes
    if not lanes:
        return NONE, (NONE, NONE, NONE, NONE), may, solid
    for side in range(LEFT, CHORD if ahead & lanes & ~beyond else LEFT, RIGHT - LEFT):
        passed |= ahead & _round_corner(shadows, prism, tile, side)
    past, reach, blur = place_by(tile, shadows, prism, LEFT + UMBRA)
    left = passed & (past + reach < -blur * tile.slack)
    past, reach, blur = place_by(tile, shadows, prism, RIGHT + UMBRA)
    right = passed & (past + reach < -blur * tile.slack)
    if lanes & ~_is_tall(cylinder_at(scene.cylinders, prism), a, tile):
        near, within, may, solid = _by_height(scene, prism, corners, a, tile)
        lanes, left, right = lanes & near, left | within, right | within
    return lanes, (beyond, passed & ahead, left, right), may, solid
