"""Placed models as the tracer meets them: bodies that look and are seen, and prisms that block."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, kernel
from arenalos._table.model.tolerances import SKIN
from arenalos._table.sight.kernel.arrays import (
    BASE,
    BOTTOM,
    COUNT,
    EVERY_HEIGHT,
    FIRST,
    INNER,
    NEED,
    NORMAL_X,
    NORMAL_Y,
    NOWHERE,
    OFFSET,
    ON_DECK,
    RADIUS,
    TOP,
    Bodies,
    X,
    Y,
)
from arenalos._table.sight.kernel.records import (
    BARE,
    FOREST,
    GROUND,
    HIDDEN,
    IN_FOREST,
    MUTUAL,
    NO_COVER,
    NO_GROUP,
    NOTHING,
    OCCUPIES,
    ON_WALKWAY,
    PLANES,
    REACHES,
    ROUND,
    SCREENED,
    SCREENED_FROM,
    SEES_OUT,
    SHOOTING,
    SHOT_AT,
    SIGHT,
    TOUCHES,
    TRACED,
)

_CIRCLE = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(65) * np.pi / 32])


@inline
def bodies_of(figures: Any, game: int, look: int, end: int) -> Bodies:
    """The bodies of one game in one look, at the `end` of a shot that is SHOOTING or SHOT_AT.

    Its arrays are views that hold no reference, so a kernel must call this through a helper.
    """
    shape = TRACED if look == SIGHT else BARE
    return Bodies(
        figures.cylinders[game, shape],
        figures.tiles[game, shape],
        figures.forms[game, shape],
        figures.plans,
        figures.owners[game, NOTHING if look == GROUND else 2 * look + end],
        figures.owners[game, NO_COVER if look == SIGHT else NOTHING],
        figures.flags[game, HIDDEN],
        figures.flags[game, MUTUAL],
        figures.flags[game, ROUND],
        figures.slots[game, : figures.counts[game, shape]],
    )


@inline
def _put(cylinders: Any, index: int, cylinder: Any) -> None:
    """Write one cylinder of an array that is stored as [group, field, lane]."""
    for field in range(5):
        cylinders[index >> 3, field, index & 7] = cylinder[field]


@helper
def _shape(terrain: Any, model: Any, at: Any, body: int, cylinders: Any, forms: Any) -> None:
    """Write the TRACED and the BARE cylinder and form of a placed model."""
    cylinder = at.x, at.y, model.radius, at.z + SKIN, at.z + model.height - SKIN
    for shape in range(2):
        form = forms[shape, body]
        form[FIRST], form[COUNT], form[NEED] = model.part, 1, BASE | EVERY_HEIGHT
        if shape == TRACED:
            form[NEED] = 0 if at.exposed or at.sheltered or at.proxy >= 0 else model.need
            form[NEED] |= ON_DECK * (at.on_walkway and terrain.rules.walkway_cover)
        if shape == TRACED and at.proxy >= 0:
            ruin = terrain.pieces[at.proxy]
            form[FIRST], form[COUNT] = ruin.first_part, ruin.parts
            _put(cylinders[shape], body, (ruin.x, ruin.y, ruin.radius, SKIN, ruin.height - SKIN))
        else:
            _put(cylinders[shape], body, cylinder)


@helper
def _mark_owners(terrain: Any, model: Any, at: Any, relations: Any, bit: int, owners: Any) -> None:
    """Set a body's `bit` for what it ignores, in its tile's [plane, owner] of `Figures.owners`."""
    rules, count = terrain.rules, len(relations)
    # A ruin that stands for its models is one body, wherever in it they are.
    whole_ruin = at.proxy >= 0 and rules.footprints
    towers = model.towering and rules.towering_over_forests
    unusual = whole_ruin | towers | at.exposed | model.exempt_shooting | model.exempt_shot_at
    for piece in range(count):
        relation = relations[piece]
        if not (relation or unusual):
            continue
        in_forest = relation & IN_FOREST != 0
        for end in range(2):
            exempt = model.exempt_shooting if end == SHOOTING else model.exempt_shot_at
            opened_by = OCCUPIES if whole_ruin else SEES_OUT if end == SHOOTING else TOUCHES
            flown_over = exempt & (terrain.pieces[piece].kind == FOREST)
            owners[end, piece] |= bit * (in_forest | flown_over | (at.proxy == piece))
            owners[end, count + piece] |= bit * (exempt | (relation & opened_by != 0))
            owners[end, 2 * count + piece] |= bit * (
                exempt | whole_ruin | (relation & REACHES != 0)
            )
        owners[SCREENED_FROM, piece] |= bit * (towers | model.exempt_shooting | in_forest)
        owners[SCREENED, piece] |= bit * (towers | model.exempt_shot_at | at.exposed)
        if relation & ON_WALKWAY and not rules.own_walkway_cover:
            for part in range(3):
                owners[NO_COVER, part * count + piece] |= bit


@helper
def _mark_shared_owners(pieces: Any, owners: Any) -> None:
    """Set the bits that are the same for every body, in one tile's [plane, owner]."""
    nobody = 3 * len(pieces)
    for plane in range(PLANES):
        owners[plane, nobody] = 0xFF
    for piece in range(len(pieces)):
        for part in range(3 if pieces[piece].no_cover else 0):
            owners[NO_COVER, part * len(pieces) + piece] = 0xFF
    for group in range(nobody + 1, owners.shape[1]):
        owners[NO_COVER, group] = 0xFF


@helper
def _bound_tiles(cylinders: Any, count: int, tiles: Any) -> None:
    """Make up the last tile of `count` cylinders with repeats, and write each tile's bounds."""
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


@kernel
def embody(terrain: Any, figures: Any) -> None:
    """Fill in `figures`, given its crowd, its plans and its slots. The rest must be zeros."""
    crowd, first_group = figures.crowd, 3 * len(terrain.pieces) + 1
    for game in range(len(crowd.placed)):
        cylinders, owners = figures.cylinders[game], figures.owners[game]
        for body in range(crowd.placed.shape[1]):
            unit, tile, bit = figures.slots[game, body], body >> 3, 1 << (body & 7)
            at = crowd.placed[game, unit]
            if not at.fits:
                break
            model, own = crowd.models[at.model], owners[:, tile]
            if bit == 1:
                _mark_shared_owners(terrain.pieces, own)
            _shape(terrain, model, at, body, cylinders, figures.forms[game])
            _mark_owners(terrain, model, at, crowd.relations[game, unit], bit, own)
            if at.group != NO_GROUP:
                own[SHOOTING, first_group + at.group] |= bit
                own[SHOT_AT, first_group + at.group] |= bit
            figures.flags[game, HIDDEN, tile] |= bit * at.hidden
            figures.flags[game, MUTUAL, tile] |= bit * at.mutual
            figures.flags[game, ROUND, tile] |= bit * (model.round and at.proxy < 0)
            figures.counts[game, TRACED] += at.twin == unit
            figures.counts[game, BARE] += 1
        for shape in range(2):
            _bound_tiles(cylinders[shape], figures.counts[game, shape], figures.tiles[game, shape])


@inline
def _blocker_corner(model: Any, outlines: Any, side: int, sides: int) -> tuple[float, float]:
    """The corner at which one side of a model's prism begins, as an offset from its centre."""
    if model.round:
        stride = (len(_CIRCLE) - 1) // sides
        return model.base_radius * _CIRCLE[side * stride, X], model.base_radius * _CIRCLE[
            side * stride, Y
        ]
    corner = model.first + side * ((model.corners - 1) // sides)
    return outlines[corner, X], outlines[corner, Y]


@helper
def write_blockers(crowd: Any, game: int, first_group: int, scene: Any) -> None:
    """Write the models of one game as the last prisms of `scene`, each owned by its group."""
    units = crowd.placed.shape[1]
    for unit in range(units):
        at, prism = crowd.placed[game, unit], len(scene.owner) - units + unit
        scene.first[prism + 1] = scene.first[prism]
        if not at.fits:
            _put(scene.cylinders, prism, NOWHERE)
            continue
        model = crowd.models[at.model]
        sides, first = model.sides, np.int64(scene.first[prism])
        scene.first[prism + 1], scene.owner[prism] = first + sides, first_group + at.group
        _put(scene.cylinders, prism, (at.x, at.y, model.reach, at.z, at.z + model.height))
        scene.axes[prism >> 3, 0, prism & 7] = scene.axes[prism >> 3, 3, prism & 7] = model.reach
        scene.axes[prism >> 3, INNER, prism & 7] = model.base_radius * np.cos(np.pi / sides)
        x, y = _blocker_corner(model, crowd.outlines, 0, sides)
        for side in range(sides):
            next_x, next_y = _blocker_corner(model, crowd.outlines, side + 1, sides)
            length = np.sqrt((next_x - x) ** 2 + (next_y - y) ** 2)
            east, north = (next_y - y) / length, (x - next_x) / length
            edge = scene.edges[first + side]
            edge[X], edge[Y], edge[NORMAL_X], edge[NORMAL_Y] = at.x + x, at.y + y, east, north
            edge[OFFSET] = (at.x + x) * east + (at.y + y) * north
            x, y = next_x, next_y
