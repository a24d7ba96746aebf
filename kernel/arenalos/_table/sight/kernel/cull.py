"""Culling: what one prism does to the lines from a shooter to a tile of targets.

`nearby` keeps the prisms that are near the lines to a whole tile, and `shades` those whose shadows
may fall on it, a group at a time. `in_shadow` places the targets in one prism's shadow, which
shows most of them to be blocked. `classify` goes on with the rest, and `gaps` puts prisms together.

Every verdict has a margin, so that the search would give the same one. A close call is left to it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import inline, noinline
from arenalos._jit.vectors import (
    EVERY_LANE,
    if_above,
    larger,
    mul_add,
    size_of,
    smaller,
    splat,
    sqrt,
    with_rows,
)
from arenalos._table.sight.kernel.arrays import BOTTOM, RADIUS, TOP, WIDTH, X, Y
from arenalos._table.sight.kernel.convex import PLAINLY, Body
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
from arenalos._table.sight.kernel.targets import (
    ROUNDING,
    Tile,
    first_quarter,
    of_all,
    place,
    wholly_before,
    wholly_past,
)
from arenalos._table.sight.kernel.wide import (
    ALL_LANES,
    FAR,
    NONE,
    all_if,
    clipped,
    cylinder_at,
    dot,
    load,
    load_axes,
    load_cylinders,
    side_from,
    stretch_of,
)

_ZERO = np.float32(0)
SEEING, OF_SHOOTER, OF_TARGET = range(3)
"""The three *questions*: whether the bodies see each other, and whether part of each is hidden."""


@inline
def _line(shadows: Any, prism: Any, line: int) -> Any:
    """One line of a prism's shadow, as `place` takes it."""
    east, north = field_of(shadows, prism, line + OUT_X), field_of(shadows, prism, line + OUT_Y)
    return east, north, field_of(shadows, prism, line + OUT)


@inline
def place_by(tile: Tile, shadows: Any, prism: Any, line: int) -> Any:
    """`place` by one line of a prism's shadow, and then that line's BLUR."""
    east, north, offset = _line(shadows, prism, line)
    past, reach = place(tile, east, north, offset)
    return past, reach, field_of(shadows, prism, line + BLUR)


@inline
def _plainly(tile: Tile, shadows: Any, prism: Any, line: int, side: int) -> Any:
    """The lanes that are wholly and plainly past (1) or before (-1) one line of a shadow."""
    margin = field_of(shadows, prism, line + BLUR) * tile.slack if line < CHORD else PLAINLY
    east, north, offset = _line(shadows, prism, line)
    if side > 0:
        return wholly_past(tile, east, north, offset + margin)
    return wholly_before(tile, east, north, offset - margin)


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


@noinline
def nearby(scene: Any, group: Any, a: Any, b: Any) -> Any:
    """Bits for the prisms of a group that a line between two cylinders may meet, from above.

    If this were inlined, LLVM would work out the cone for every tile, and most never need it.
    """
    others, ways = load_cylinders(scene.cylinders, group), _cone(a, b)
    box = others[X] - a[X], others[Y] - a[Y], load_axes(scene.axes, group)
    (along, depth), left, right = (
        _extent(box, ways[0]),
        _extent(box, ways[1]),
        _extent(box, ways[2]),
    )
    aside = larger(larger(left[0] - left[1], right[0] - right[1]), 0 - along - depth) - a[RADIUS]
    apart = larger(aside, along - depth - (ways[3] + b[RADIUS])) > 3 * PLAINLY
    return apart ^ ALL_LANES


@inline
def _product(shadows: Any, group: Any, line: int, x: Any, y: Any, less: Any) -> Any:
    """The product of a point with the normals of one line of a group's shadows, `less` a term."""
    east, north = load(shadows, group, line + OUT_X), load(shadows, group, line + OUT_Y)
    return dot(east, north, x, y, less * -1)


@inline
def _outside(shadows: Any, group: Any, line: int, x: Any, y: Any, slack: Any) -> Any:
    """How far a point is outside one line of a group's shadows, less the margin."""
    edge = mul_add(load(shadows, group, line + BLUR), slack, load(shadows, group, line + OUT))
    return _product(shadows, group, line, x, y, edge)


@inline
def shades(shadows: Any, group: Any, a: Any, b: Any, slack: Any) -> Any:
    """Bits for the prisms of a group whose shadows from `a` may fall on cylinder `b`."""
    shadows, x, y = with_rows(shadows, (FIELDS, WIDTH)), b[X] - a[X], b[Y] - a[Y]
    left = _outside(shadows, group, LEFT + PENUMBRA, x, y, slack)
    right = _outside(shadows, group, RIGHT + PENUMBRA, x, y, slack)
    before = _product(shadows, group, FRONT, -x, -y, load(shadows, group, FRONT + OUT) * -1)
    return (larger(larger(left, right), before) > b[RADIUS] + PLAINLY) ^ ALL_LANES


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
    east = of_all(tile, X) - field_of(shadows, prism, side + AT_X)
    north = of_all(tile, Y) - field_of(shadows, prism, side + AT_Y)
    length, turn = sqrt(east * east + north * north), 1 if side == LEFT else -1
    ahead, aside = (
        _across(shadows, prism, side + UMBRA, east, north),
        _across(shadows, prism, CHORD, east, north),
    )
    by_corner = smaller(ahead * turn, aside * -turn) > 0
    by_corner &= length - place(tile, east / length, north / length, 0)[1] > PLAINLY
    return by_corner | _plainly(tile, shadows, prism, side + UMBRA, 1)


@inline
def _before(scene: Any, prism: Any, corners: Any, a: Body, tile: Tile) -> Any:
    """The lanes in which both bodies are wholly outside one edge of a prism."""
    room = splat(0)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        east, north, offset = side_from(scene, edge, a)
        past, reach = place(tile, east, north, offset)
        room = larger(smaller(past - reach, stretch_of(corners, a, east, north)[0] - offset), room)
    return room > PLAINLY


@inline
def _crossings(scene: Any, prism: Any, corners: Any, a: Body, tile: Tile) -> Any:
    """The shares of their way at which the lines to each target can be within a prism's outline.

    A line that crosses it enters between the first two shares, and leaves between the other two.
    Last come the lanes in which every line does, since one of the bodies is wholly within it.

    At any share, a line is in the same mixture of the two bodies, so its distance from an edge is
    between two linear functions.
    """
    anywhere, entered, staying = (splat(0), splat(1)), splat(0), splat(1)
    sticks_out, stick_out = -FAR, splat(-FAR)
    for edge in range(scene.first[prism], scene.first[prism + 1]):
        east, north, offset = side_from(scene, edge, a)
        least, most = stretch_of(corners, a, east, north)
        least, most = least - offset - PLAINLY, most - offset + PLAINLY
        past, reach = place(tile, east, north, offset)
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
def _dips_under(top: Any, start: Any, end: Any, inside: Any) -> Any:
    """The lanes in which a line between two heights is under `top` as it enters or as it leaves."""
    rise = end - start
    return if_above(rise, 0, inside[0], inside[1]) * rise < top - ROUNDING - start


@inline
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
    inside = (  # a line is inside at some share up to the first, and at one from the second on
        smaller(larger(first, shares[1]), larger(shares[2], last)),
        larger(smaller(first, shares[1]), smaller(shares[2], last)),
    )
    grounded = _dips_under(-bottom, -a.bottom, 0 - base, inside)
    solid = (
        grounded & _dips_under(top, a.top, head, inside),
        grounded & _dips_under(top, a.bottom, head, inside),
        grounded & _dips_under(top, a.top, base, inside),
    )
    return near & ~(_heights(a.bottom, base, first, last)[0] > over), within, may, solid


@inline
def in_shadow(shadows: Any, prism: Any, tile: Tile, lanes: Any) -> Any:
    """Where the targets in some `lanes` lie in a prism's shadow, as four sets of lanes.

    They are those that the shadow may reach, those *beyond* its chord, and those within the
    umbra's line on the left, and on the right.
    """
    clear = _plainly(tile, shadows, prism, LEFT + PENUMBRA, 1)
    clear |= _plainly(tile, shadows, prism, RIGHT + PENUMBRA, 1)
    clear |= _plainly(tile, shadows, prism, FRONT, -1)
    if not lanes & ~clear:
        return NONE, NONE, NONE, NONE
    beyond = _plainly(tile, shadows, prism, CHORD, 1)
    beyond &= tile.distant | all_if(field_of(shadows, prism, APART))
    left = _plainly(tile, shadows, prism, LEFT + UMBRA, -1)
    return lanes & ~clear, beyond, left, _plainly(tile, shadows, prism, RIGHT + UMBRA, -1)


@inline
def towers(scene: Any, prism: Any, a: Any, b: Any) -> Any:
    """Whether a prism spans all the heights of two cylinders."""
    own = cylinder_at(scene.cylinders, prism)
    return (own[BOTTOM] < min(a[BOTTOM], b[BOTTOM])) & (own[TOP] > max(a[TOP], b[TOP]))


@inline
def _narrowed(lanes: Any, quarter: Tile, kept: Any) -> Any:
    """Some `lanes` of a tile, less those of one quarter that are not `kept` there."""
    return lanes & ~((~kept & EVERY_LANE) << quarter.first)


@inline
def _each_narrowed(sets: Any, quarter: Tile, kept: Any) -> Any:
    """`_narrowed`, for a set of lanes for each question."""
    return (
        _narrowed(sets[SEEING], quarter, kept[SEEING]),
        _narrowed(sets[OF_SHOOTER], quarter, kept[OF_SHOOTER]),
        _narrowed(sets[OF_TARGET], quarter, kept[OF_TARGET]),
    )


@inline
def classify(
    scene: Any, shadows: Any, prism: Any, corners: Any, a: Body, tile: Tile, placed: Any
) -> Any:
    """The lanes in which a prism may meet a line, and its verdicts on those.

    `placed` is what `in_shadow` gave. The verdicts begin with the lanes that are *past* the prism,
    which a free line reaches only by passing on one side or the other. Of those, some are shut on
    its left, and some on its right. Last are the two sets for each question that `_by_height`
    describes. Few lanes need the costly tests, so those take a quarter of the tile at a time.
    """
    lanes, beyond, left, right = placed
    past, reach, _ = place_by(tile, shadows, prism, FRONT)
    passed, ahead = beyond, past - reach > field_of(shadows, prism, BEHIND) + PLAINLY
    rest = lanes & ~beyond
    while rest:
        quarter, own = first_quarter(tile, rest)
        lanes &= ~(_before(scene, prism, corners, a, quarter) << quarter.first)
        for side in range(LEFT, CHORD if ahead & lanes & rest & own else LEFT, RIGHT - LEFT):
            passed |= ahead & _round_corner(shadows, prism, quarter, side) << quarter.first
        rest &= ~own
    left, right = left & passed, right & passed
    may = solid = lanes, lanes, lanes
    rest = lanes & ~_is_tall(cylinder_at(scene.cylinders, prism), a, tile)
    while rest:
        quarter, own = first_quarter(tile, rest)
        near, within, may_stop, stops = _by_height(scene, prism, corners, a, quarter)
        may, solid = _each_narrowed(may, quarter, may_stop), _each_narrowed(solid, quarter, stops)
        lanes, within = _narrowed(lanes, quarter, near), own & within << quarter.first
        left, right, rest = left | within, right | within, rest & ~own
    return lanes, (passed & ahead, left, right), may, solid
