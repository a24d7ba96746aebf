"""Placed models as the tracer meets them: bodies that look and are seen, and prisms that block."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, kernel
from arenalos._table.model.tolerances import SKIN
from arenalos._table.sight.kernel.arrays import (
    BASE,
    COUNT,
    ELLIPSE,
    EVERY_HEIGHT,
    FIRST,
    NEED,
    NORMAL_X,
    NORMAL_Y,
    NOWHERE,
    OFFSET,
    ON_DECK,
    POLYGON,
    WIDTH,
    Bodies,
    X,
    Y,
    groups_for,
    lane_for,
)
from arenalos._table.sight.kernel.records import (
    BARE,
    BOXES,
    DECKED,
    FOREST,
    GROUND,
    HIDDEN,
    IN_FOREST,
    IN_OPEN,
    MUTUAL,
    NO_COVER,
    NO_GROUP,
    NOTHING,
    OCCUPIES,
    ON_WALKWAY,
    PLANES,
    POLYGONS,
    REACHES,
    SCREENED,
    SCREENED_FROM,
    SEES_OUT,
    SHAPED,
    SHOOTING,
    SHOT_AT,
    SIGHT,
    TOUCHES,
    TRACED,
)
from arenalos._table.sight.kernel.targets import bounds_round
from arenalos._table.sight.kernel.wide import ALL_LANES, first_lanes

_CIRCLE = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(65) * np.pi / 32])


@inline
def bodies_of(figures: Any, game: int, look: int, end: int) -> Bodies:
    """The bodies of one game in one look, at the `end` of a shot that is SHOOTING or SHOT_AT.

    Its arrays are views that hold no reference, so a kernel must call this through a helper.
    """
    shape = TRACED if look == SIGHT else BARE
    return Bodies(
        figures.cylinders[game, shape],
        figures.axes[game, shape],
        figures.tiles[game, shape],
        figures.forms[game, shape],
        figures.plans,
        figures.owners[game, NOTHING if look == GROUND else 2 * look + end],
        figures.owners[game, NO_COVER if look == SIGHT else NOTHING],
        figures.flags[game, shape, HIDDEN],
        figures.flags[game, shape, MUTUAL],
        figures.flags[game, shape, SHAPED],
        figures.flags[game, shape, BOXES],
        figures.flags[game, shape, POLYGONS],
        figures.flags[game, shape, IN_OPEN],
        figures.flags[game, shape, DECKED],
        figures.slots[game, : figures.counts[game, shape]],
    )


@inline
def _put(cylinders: Any, index: int, cylinder: Any) -> None:
    """Write one cylinder of an array that is stored as [group, field, lane]."""
    group, lane = lane_for(index)
    for field in range(5):
        cylinders[group, field, lane] = cylinder[field]


@helper
def _shape(terrain: Any, model: Any, at: Any, figures: Any, game: int, body: int) -> None:
    """Write the TRACED and the BARE shape of a placed model: its cylinder, form, axes and flags."""
    tile, lane = lane_for(body)
    for shape in range(2):
        cylinder = at.x, at.y, model.radius, at.z + SKIN, at.z + model.height - SKIN
        first, count, need, is_round = model.part, 1, BASE | EVERY_HEIGHT, model.round
        if shape == TRACED:
            need = 0 if at.exposed or at.sheltered or at.proxy >= 0 else model.need
            need |= ON_DECK * (at.on_walkway and terrain.rules.walkway_cover)
        if shape == TRACED and at.proxy >= 0:
            ruin = terrain.pieces[at.proxy]
            cylinder = ruin.x, ruin.y, ruin.radius, SKIN, ruin.height - SKIN
            first, count, is_round = ruin.first_part, ruin.parts, False
        _put(figures.cylinders[game, shape], body, cylinder)
        form, part = figures.forms[game, shape, body], figures.plans.parts[first]
        form[FIRST], form[COUNT], form[NEED] = first, count, need
        axes, kind = (part["ux"], part["uy"], part["vx"], part["vy"]), part["kind"]
        for field in range(4):
            figures.axes[game, shape, tile, field, lane] = axes[field]
        in_open, decked = need & BASE != 0, need & ON_DECK != 0
        flags = (
            at.hidden,
            at.mutual,
            not is_round,
            kind != ELLIPSE,
            kind == POLYGON,
            in_open,
            decked,
        )
        for plane, flag in enumerate(flags):
            figures.flags[game, shape, plane, tile] |= flag << lane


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
        owners[plane, nobody] = ALL_LANES
    for piece in range(len(pieces)):
        for part in range(3 if pieces[piece].no_cover else 0):
            owners[NO_COVER, part * len(pieces) + piece] = ALL_LANES
    for group in range(nobody + 1, owners.shape[1]):
        owners[NO_COVER, group] = ALL_LANES


@helper
def _bound_tiles(cylinders: Any, count: int, tiles: Any) -> None:
    """Write the bounds of each tile of `count` cylinders."""
    for tile in range(groups_for(count)):
        whole = bounds_round(cylinders, tile, first_lanes(count - tile * WIDTH))
        for field, value in enumerate(whole):
            tiles[tile, field] = value


@kernel
def embody(terrain: Any, figures: Any) -> None:
    """Fill in `figures`, given its crowd, its plans and its slots. The rest must be zeros."""
    crowd, first_group = figures.crowd, 3 * len(terrain.pieces) + 1
    for game in range(len(crowd.placed)):
        cylinders, owners = figures.cylinders[game], figures.owners[game]
        for body in range(crowd.placed.shape[1]):
            unit, (tile, lane) = figures.slots[game, body], lane_for(body)
            at, bit = crowd.placed[game, unit], 1 << lane
            if not at.fits:
                break
            model, own = crowd.models[at.model], owners[:, tile]
            if bit == 1:
                _mark_shared_owners(terrain.pieces, own)
            _shape(terrain, model, at, figures, game, body)
            _mark_owners(terrain, model, at, crowd.relations[game, unit], bit, own)
            if at.group != NO_GROUP:
                own[SHOOTING, first_group + at.group] |= bit
                own[SHOT_AT, first_group + at.group] |= bit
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
        group, lane = lane_for(prism)
        scene.axes[group, 0, lane] = scene.axes[group, 3, lane] = model.reach
        x, y = _blocker_corner(model, crowd.outlines, 0, sides)
        for side in range(sides):
            next_x, next_y = _blocker_corner(model, crowd.outlines, side + 1, sides)
            length = np.sqrt((next_x - x) ** 2 + (next_y - y) ** 2)
            east, north = (next_y - y) / length, (x - next_x) / length
            edge = scene.edges[first + side]
            edge[X], edge[Y], edge[NORMAL_X], edge[NORMAL_Y] = at.x + x, at.y + y, east, north
            edge[OFFSET] = (at.x + x) * east + (at.y + y) * north
            x, y = next_x, next_y
