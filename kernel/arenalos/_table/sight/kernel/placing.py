"""Placing a model: whether it fits, and which pieces it is in or on. `records` has the terms."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.forward import helper, inline, kernel
from arenalos._table.model.tolerances import LEVEL, SKIN
from arenalos._table.sight.kernel.arrays import WIDTH, X, Y
from arenalos._table.sight.kernel.polygons import (
    MODEL_AND_AREA,
    between_edges,
    contains,
    distance,
    from_point,
    to_millionths,
)
from arenalos._table.sight.kernel.records import (
    CONTAINER,
    FOREST,
    HIDES,
    IN_FOREST,
    INSIDE,
    NO_GROUP,
    NO_MODEL,
    OCCUPIES,
    ON_WALKWAY,
    REACHES,
    RUIN,
    SEES_OUT,
    SHELTERS,
    TOUCHES,
    TOUCHING,
    WALKWAY,
    WHOLLY,
)


@inline
def _near(shape: Any, x: float, y: float, reach: float) -> Any:
    """Whether a point is within `reach` of a shape's bounds, along x and along y."""
    across = (x >= shape.west - reach) & (x <= shape.east + reach)
    return across & (y >= shape.south - reach) & (y <= shape.north + reach)


@helper
def _touches(model: Any, outline: Any, radius: float, at: Any, area: Any, away: float) -> bool:
    """Whether a model's `outline` is within `radius` of an area so far `away` from its centre.

    The outline is with or without its skin. An oval's has many edges, and is seldom needed.
    """
    if not model.core - SKIN < away < model.reach + SKIN:
        return away < model.reach
    return distance(outline, at[X], at[Y], area, MODEL_AND_AREA) <= radius


@helper
def fits(terrain: Any, model: Any, outlines: Any, x: float, y: float, z: float) -> bool:
    """Whether a model at a point is clear of every solid."""
    core = outlines[model.first + model.corners : model.first + 2 * model.corners]
    for index in range(2 * len(terrain.pieces), len(terrain.shapes)):
        shape = terrain.shapes[index]
        level = (shape.top > z + SKIN) & (shape.bottom < z + model.height - SKIN)
        if _near(shape, x, y, model.reach) & level:
            gap = distance(core, x, y, terrain.corners[shape.first : shape.stop], MODEL_AND_AREA)
            if gap <= max(model.base_radius - SKIN, 0.0):
                return False
    return True


@helper
def supported(terrain: Any, model: Any, outlines: Any, x: float, y: float, z: float) -> bool:
    """Whether the base of a model at a point touches the table or the top of a solid."""
    outline = outlines[model.first : model.first + model.corners]
    for index in range(2 * len(terrain.pieces), len(terrain.shapes) if z > LEVEL else 0):
        shape = terrain.shapes[index]
        top = terrain.corners[shape.first : shape.stop]
        if (
            abs(shape.top - z) <= LEVEL
            and distance(outline, x, y, top, MODEL_AND_AREA) <= model.base_radius
        ):
            return True
    return z <= LEVEL


@helper
def _relate(terrain: Any, model: Any, outlines: Any, at: Any, relations: Any) -> None:
    """Write how a placed model stands to each piece, and what the rules make of that."""
    rules, count = terrain.rules, len(terrain.pieces)
    outline = outlines[model.first : model.first + model.corners]
    core = outlines[model.first + model.corners : model.first + 2 * model.corners]
    x, y, radius = at.x, at.y, max(model.base_radius - SKIN, 0.0)
    at.mutual = model.exempt_shooting == model.exempt_shot_at
    in_a_ruin, any_piece = False, 0
    for index in terrain.smallest_first:
        shape, piece = terrain.shapes[index], terrain.pieces[index]
        if not _near(shape, x, y, model.reach):
            continue
        area = terrain.corners[shape.first : shape.stop]
        away = from_point(area, x, y)
        inside = touching = centred = away == 0
        if not centred and (rules.footprints or rules.inside == TOUCHING or piece.kind == FOREST):
            touching = _touches(model, core, radius, (x, y), area, away)
            inside = touching and rules.inside == TOUCHING
        elif centred and rules.inside == WHOLLY:
            inside = between_edges(core, x, y, area, MODEL_AND_AREA)[0] > radius
            # A base that lies over the whole of a small piece is clear of its edge too.
            inside = inside and not contains(core, area[0, X] - x, area[0, Y] - y)

        if piece.kind == RUIN:  # of several, a model is in the smallest alone
            occupies = inside and at.z <= piece.height + LEVEL and not in_a_ruin
            in_a_ruin |= occupies
            at.proxy = index if occupies and rules.ruin_proxy else at.proxy
        elif piece.kind == FOREST:
            occupies = inside
            at.astride |= touching and not inside
        else:
            occupies = centred and piece.height - SKIN <= at.z <= piece.height + LEVEL
        at.exposed |= occupies and piece.kind == CONTAINER and not rules.container_top_cover
        shelters = piece.shelters_infantry if model.infantry else piece.shelters

        relation = INSIDE * inside
        if occupies:
            relation |= OCCUPIES | IN_FOREST * (piece.kind == FOREST)
            relation |= ON_WALKWAY * (piece.kind == WALKWAY)
        relation |= SHELTERS * (shelters and (inside if rules.area_cover else occupies))
        relation |= HIDES * (inside and piece.hides and model.can_hide)
        if rules.footprints:
            sees_out = touching if model.towering and rules.towering_sees_out else inside
            shape = terrain.shapes[count + index]
            envelope = terrain.corners[shape.first : shape.stop]
            reaches = touching or _touches(
                model, outline, model.base_radius, (x, y), envelope, from_point(envelope, x, y)
            )
            relation |= TOUCHES * touching | SEES_OUT * sees_out | REACHES * reaches
            at.mutual &= sees_out == touching
        relations[index] = relation
        any_piece |= relation
    at.large, at.sheltered = model.large, any_piece & SHELTERS != 0 and not at.exposed
    at.in_forest, at.on_walkway = any_piece & IN_FOREST != 0, any_piece & ON_WALKWAY != 0
    at.hidden, at.in_envelope = any_piece & HIDES != 0, any_piece & REACHES != 0


@inline
def _same_body(crowd: Any, game: int, one: int, other: int) -> bool:
    """Whether a ruin stands for both units, and the same pieces block for each."""
    placed, relations = crowd.placed[game], crowd.relations[game]
    if placed[one].proxy != placed[other].proxy or placed[one].group != placed[other].group:
        return False
    mine, theirs = crowd.models[placed[one].model], crowd.models[placed[other].model]
    differences = 0
    for piece in range(relations.shape[1]):
        differences |= relations[one, piece] ^ relations[other, piece]
    return bool(
        not differences & OCCUPIES
        and mine.exempt_shooting == theirs.exempt_shooting
        and mine.exempt_shot_at == theirs.exempt_shot_at
    )


@helper
def _find_twins(crowd: Any, game: int, originals: Any) -> None:
    """Give each model in a ruin the first `twin` that has its body. `originals` is scratch."""
    count = 0
    for unit in range(crowd.placed.shape[1]):
        at = crowd.placed[game, unit]
        if at.proxy >= 0 and at.fits:
            for earlier in range(count):
                if _same_body(crowd, game, unit, originals[earlier]):
                    at.twin = originals[earlier]
                    break
            originals[count] = unit
            count += at.twin == unit


@helper
def _find_order(placed: Any, models: Any) -> None:
    """Give each unit of a game its `order`, so that the bodies of a tile stand close together.

    First come the models that are traced as themselves, then the ruins, whose bodies are large,
    then the twins of those, and last the units with no sight. Within each class round bases come
    first, since one other shape slows a whole tile, and then the ground before the heights. Next,
    those in the open go before those in a footprint's envelope, to whom its walls matter too. The
    order then runs up and down strips that are about one tile wide.
    """
    west = south = np.inf
    east = north = -np.inf
    traced = enveloped = 0
    for unit in range(len(placed)):
        at = placed[unit]
        traced += at.fits and at.twin == unit
        enveloped += at.fits and at.twin == unit and at.in_envelope
        if at.fits:
            west, east = min(west, at.x), max(east, at.x)
            south, north = min(south, at.y), max(north, at.y)
    area = WIDTH * (east - west) * (north - south)
    for unit in range(len(placed)):
        at = placed[unit]
        alike = max(enveloped if at.in_envelope else traced - enveloped, 1)
        strip = int((at.x - west) / max(np.sqrt(area / alike), 1e-3)) if at.fits else 0
        rank = (at.proxy >= 0) + (at.twin != unit) if at.fits else 3
        # A table is at most 1,000 inches a side, so no term reaches the next.
        at.order = (
            1e11 * rank
            + 2e10 * (at.fits and not models[at.model].round)
            + 1e10 * (at.z > 0 or at.astride)
            + 5e9 * at.in_envelope
            + 4e3 * strip
            + (-at.y if strip & 1 else at.y)
        )


@kernel
def stand(
    terrain: Any, points: Any, kinds: Any, groups: Any, absent: Any, crowd: Any, scratch: Any
) -> None:
    """Fill in the `placed` and `relations` of a crowd, which must be zeros.

    Args:
        points: [game, unit, axis]: the centre of each base.
        kinds: [game, unit]: indices of the crowd's models, or NO_MODEL.
        groups: [game, unit]: each one's group. It is read only if the crowd has groups.
        absent: [game, unit]: who is inside a solid. If it has no games, that is found here.
        scratch: An integer for each unit.
    """
    for game in range(len(kinds)):
        for unit in range(kinds.shape[1]):
            at = crowd.placed[game, unit]
            at.model, at.proxy, at.twin = kinds[game, unit], -1, unit
            at.group = groups[game, unit] if crowd.groups else NO_GROUP
            if at.model == NO_MODEL:
                continue
            at.x, at.y = to_millionths(points[game, unit, X]), to_millionths(points[game, unit, Y])
            at.z, model = to_millionths(points[game, unit, 2]), crowd.models[at.model]
            if len(absent):
                at.fits = not absent[game, unit]
            else:
                at.fits = fits(terrain, model, crowd.outlines, at.x, at.y, at.z)
            _relate(terrain, model, crowd.outlines, at, crowd.relations[game, unit])
        _find_twins(crowd, game, scratch)
        _find_order(crowd.placed[game], crowd.models)
