"""Placing a model: the jitted twin of `Side`, and of the bodies that are made from one."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline
from arenalos._table.model.tolerances import LEVEL, SKIN
from arenalos._table.sight.kernel.arrays import (
    BOTTOM,
    COUNT,
    FIRST,
    NEED,
    NORMAL_X,
    NORMAL_Y,
    OFFSET,
    RADIUS,
    TOP,
    TURNS,
    WHOLE,
    X,
    Y,
)
from arenalos._table.sight.kernel.polygons import (
    between_edges,
    contains,
    distance,
    to_millionths,
)
from arenalos._table.sight.kernel.records import (
    BLOCKER_SIDES,
    CONTAINER,
    FOREST,
    RUIN,
    TOUCHING,
    WALKWAY,
    WHOLLY,
)

# The planes of `bits`, each [tile, owner] as `Bodies.ignores` is: what a body ignores when it is
# SHOT_AT and when it is SHOOTING, what gives NO_COVER against it, the pieces that it OCCUPIES, the
# FORESTS among those, and NOTHING.
SHOT_AT, SHOOTING, NO_COVER, OCCUPIES, FORESTS, NOTHING = range(PLANES := 6)
# The planes of `forms` and of `cylinders`: the body that is TRACED, which may be a ruin, the BARE
# model, and the first with EVEN verticals.
TRACED, BARE, EVEN = range(3)


@inline
def _near(shape: Any, x: float, y: float, reach: float) -> Any:
    across = (x >= shape.west - reach) & (x <= shape.east + reach)
    return across & (y >= shape.south - reach) & (y <= shape.north + reach)


@helper
def fits(terrain: Any, model: Any, outlines: Any, x: float, y: float, z: float) -> bool:
    """Whether a model at a point is clear of every solid."""
    core = outlines[model.first + model.corners : model.first + 2 * model.corners]
    for index in range(2 * len(terrain.pieces), len(terrain.shapes)):
        shape = terrain.shapes[index]
        level = (shape.top > z + SKIN) & (shape.bottom < z + model.height - SKIN)
        if _near(shape, x, y, model.reach) & level:
            gap = distance(core, x, y, terrain.corners[shape.first : shape.stop])
            if gap <= max(model.base_radius - SKIN, 0.0):
                return False
    return True


@helper
def supported(terrain: Any, model: Any, outlines: Any, x: float, y: float, z: float) -> bool:
    """Whether the base of a model at a point touches the table or a top."""
    outline = outlines[model.first : model.first + model.corners]
    for index in range(2 * len(terrain.pieces), len(terrain.shapes) if z > LEVEL else 0):
        shape = terrain.shapes[index]
        top = terrain.corners[shape.first : shape.stop]
        if abs(shape.top - z) <= LEVEL and distance(outline, x, y, top) <= model.base_radius:
            return True
    return z <= LEVEL


@helper
def likely_ruin(terrain: Any, x: float, y: float) -> int:
    """A ruin that may well stand for a model at a point, by its bounds alone, or -1."""
    for index in terrain.smallest_first[: len(terrain.pieces) * terrain.rules.ruin_proxy]:
        if terrain.pieces[index].kind == RUIN and _near(terrain.shapes[index], x, y, 0.0):
            return int(index)
    return -1


@inline
def _mark(bits: Any, plane: int, body: int, owner: int, flag: bool) -> None:
    bits[plane, body >> 3, owner] |= flag << (body & 7)


@inline
def has(bits: Any, plane: int, body: int, owner: int) -> Any:
    """One bit of `bits`."""
    return bits[plane, body >> 3, owner] >> (body & 7) & 1 != 0


@helper
def stand(terrain: Any, model: Any, outlines: Any, at: Any, body: int, bits: Any) -> None:
    """Fill in a PLACED record from its point, and its `bits`, which must be clear."""
    rules, count = terrain.rules, len(terrain.pieces)
    outline = outlines[model.first : model.first + model.corners]
    core = outlines[model.first + model.corners : model.first + 2 * model.corners]
    x, y, radius = at.x, at.y, max(model.base_radius - SKIN, 0.0)
    at.proxy = -1
    at.exposed = at.sheltered = at.hidden = at.in_forest = at.on_walkway = False
    at.mutual = model.exempt_shooting == model.exempt_shot_at
    in_a_ruin = False
    for index in terrain.smallest_first:
        shape, piece = terrain.shapes[index], terrain.pieces[index]
        if not _near(shape, x, y, model.reach):
            continue
        area = terrain.corners[shape.first : shape.stop]
        inside = touching = centred = contains(area, x, y)
        if not centred and (rules.footprints or rules.inside == TOUCHING):
            touching = distance(core, x, y, area) <= radius
            inside = touching and rules.inside == TOUCHING
        elif centred and rules.inside == WHOLLY:
            inside = between_edges(core, x, y, area)[0] > radius
            inside = inside and not contains(core, area[0, X] - x, area[0, Y] - y)

        if piece.kind == RUIN:
            occupies = inside and at.z <= piece.height + LEVEL and not in_a_ruin
            in_a_ruin |= occupies
            at.proxy = index if occupies and rules.ruin_proxy else at.proxy
        elif piece.kind == FOREST:
            occupies = inside
        else:
            occupies = centred and piece.height - SKIN <= at.z <= piece.height + LEVEL
        forest, walkway = occupies and piece.kind == FOREST, occupies and piece.kind == WALKWAY
        at.in_forest |= forest
        at.on_walkway |= walkway
        at.exposed |= occupies and piece.kind == CONTAINER and not rules.container_top_cover
        shelters = piece.shelters_infantry if model.infantry else piece.shelters
        at.sheltered |= shelters and (inside if rules.area_cover else occupies)
        at.hidden |= inside and piece.hides and model.can_hide

        _mark(bits, OCCUPIES, body, index, occupies)
        _mark(bits, FORESTS, body, index, forest)
        for plane in (SHOT_AT, SHOOTING):
            _mark(bits, plane, body, index, forest or at.proxy == index)
        for part in range(3 if walkway and not rules.own_walkway_cover else 0):
            _mark(bits, NO_COVER, body, part * count + index, True)
        if rules.footprints:
            sees_out = touching if model.towering and rules.towering_sees_out else inside
            shape = terrain.shapes[count + index]
            envelope = terrain.corners[shape.first : shape.stop]
            reaches = touching or distance(outline, x, y, envelope) <= model.base_radius
            at.mutual &= sees_out == touching
            for plane, flag in ((SHOT_AT, touching), (SHOOTING, sees_out)):
                _mark(bits, plane, body, count + index, flag)
                _mark(bits, plane, body, 2 * count + index, reaches)
    at.sheltered &= not at.exposed

    for plane, exempt in ((SHOT_AT, model.exempt_shot_at), (SHOOTING, model.exempt_shooting)):
        for index in range(count if exempt or (at.proxy >= 0 and rules.footprints) else 0):
            # A ruin that stands for its models is one body, wherever in it they are.
            bits[plane, body >> 3, count + index] &= ~(1 << (body & 7))
            _mark(bits, plane, body, count + index, exempt or has(bits, OCCUPIES, body, index))
            _mark(bits, plane, body, 2 * count + index, True)
            _mark(bits, plane, body, index, exempt and terrain.pieces[index].kind == FOREST)


@inline
def _put(cylinders: Any, index: int, cylinder: Any) -> None:
    for field in range(5):
        cylinders[index >> 3, field, index & 7] = cylinder[field]


@helper
def embody(pieces: Any, model: Any, at: Any, body: int, cylinders: Any, forms: Any) -> None:
    """Write the planes of `cylinders` and `forms` for a placed model."""
    cylinder = at.x, at.y, model.radius, at.z + SKIN, at.z + model.height - SKIN
    _put(cylinders[BARE], body, cylinder)
    for plane in (TRACED, BARE, EVEN):
        forms[plane, body, FIRST], forms[plane, body, COUNT] = model.first_ring, model.rings
        forms[plane, body, TURNS], forms[plane, body, NEED] = model.round, WHOLE | 0xFF
    forms[EVEN, body, FIRST], forms[EVEN, body, COUNT] = model.first_even, 4
    forms[TRACED, body, NEED] = 0 if at.exposed or at.sheltered or at.proxy >= 0 else model.need
    if at.proxy >= 0:
        ruin = pieces[at.proxy]
        cylinder = ruin.x, ruin.y, ruin.radius, SKIN, ruin.height - SKIN
        forms[TRACED, body, FIRST], forms[TRACED, body, COUNT] = ruin.first_ring, ruin.rings
        forms[TRACED, body, TURNS] = False
    _put(cylinders[TRACED], body, cylinder)


@helper
def bound_tiles(cylinders: Any, count: int, tiles: Any) -> None:
    """Make up the last tile of `count` cylinders with repeats, and write the bounds of each."""
    for lane in range(count & 7, 8 if count & 7 else 0):
        for field in range(5):
            cylinders[count >> 3, field, lane] = cylinders[count >> 3, field, 0]
    for tile in range((count + 7) >> 3):
        own = cylinders[tile]
        west = south = bottom = np.inf
        east = north = top = radius = -np.inf
        for lane in range(8):
            west, east = min(west, own[X, lane]), max(east, own[X, lane])
            south, north = min(south, own[Y, lane]), max(north, own[Y, lane])
            bottom, top = min(bottom, own[BOTTOM, lane]), max(top, own[TOP, lane])
        x, y = (west + east) / 2, (south + north) / 2
        for lane in range(8):
            apart = np.sqrt((own[X, lane] - x) ** 2 + (own[Y, lane] - y) ** 2)
            radius = max(radius, apart + own[RADIUS, lane])
        _put(tiles, tile, (x, y, radius, bottom, top))


@inline
def _blocker_corner(model: Any, outlines: Any, side: int, sides: int) -> tuple[float, float]:
    if model.round:
        angle = 2 * np.pi * side / sides
        return model.base_radius * np.cos(angle), model.base_radius * np.sin(angle)
    corner = model.first + side * ((model.corners - 1) // sides)
    return outlines[corner, X], outlines[corner, Y]


@helper
def block(scene: Any, prism: int, model: Any, outlines: Any, at: Any) -> None:
    """Write a placed model as a prism of `scene`. Those before it must be written already."""
    sides, first = 4 if model.hull else BLOCKER_SIDES, np.int64(scene.first[prism])
    scene.first[prism + 1] = first + sides
    _put(scene.cylinders, prism, (at.x, at.y, model.reach, at.z, at.z + model.height))
    x, y = _blocker_corner(model, outlines, 0, sides)
    for side in range(sides):
        next_x, next_y = _blocker_corner(model, outlines, side + 1, sides)
        length = np.sqrt((next_x - x) ** 2 + (next_y - y) ** 2)
        east, north, edge = (next_y - y) / length, (x - next_x) / length, scene.edges[first + side]
        edge[X], edge[Y], edge[NORMAL_X], edge[NORMAL_Y] = at.x + x, at.y + y, east, north
        edge[OFFSET] = (at.x + x) * east + (at.y + y) * north
        x, y = next_x, next_y


@inline
def gap(layout: Any, one: Any, other: Any, proxies: bool, across: float) -> tuple[float, float]:
    """The range between two placed models or, with `proxies`, the ruins that stand for them.

    It is given from each end, as the two can round differently. `across` is the distance on the
    plan between their outlines, or NaN if that is not yet known.
    """
    a, x, y, radius_a, bottom_a, top_a = extent(layout, one, proxies)
    b, to_x, to_y, radius_b, bottom_b, top_b = extent(layout, other, proxies)
    if a[1] - a[0] == 2 and b[1] - b[0] == 2:
        across = np.sqrt((x - to_x) ** 2 + (y - to_y) ** 2)
    elif np.isnan(across):
        mine = layout.terrain.corners if proxies and one.proxy >= 0 else layout.outlines
        theirs = layout.terrain.corners if proxies and other.proxy >= 0 else layout.outlines
        across = distance(mine[a[0] : a[1]], x - to_x, y - to_y, theirs[b[0] : b[1]])
    up = max(bottom_a - top_b, bottom_b - top_a, 0.0)
    forth, back = across - radius_a - radius_b, across - radius_b - radius_a
    inches = _slant(forth, up)
    return inches, inches if forth == back else _slant(back, up)


@inline
def _slant(across: float, up: float) -> Any:
    across = max(across, 0.0)
    return to_millionths(np.sqrt(across * across + up * up) if up else across)


@inline
def extent(layout: Any, at: Any, proxies: bool) -> Any:
    """What a tape is held to: a stretch of corners, their offset, a radius, and two heights."""
    if proxies and at.proxy >= 0:
        shape = layout.terrain.shapes[at.proxy]
        return (shape.first, shape.stop), 0.0, 0.0, 0.0, 0.0, layout.terrain.pieces[at.proxy].height
    model = layout.models[at.model]
    corners = model.first, model.first + model.corners
    return corners, at.x, at.y, model.base_radius, at.z, at.z + model.height * model.hull
