"""Every shot among placed models: the steps of `sight.cells.fill`, for bodies of mixed kinds."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER
from arenalos._jit.forward import helper, inline, kernel
from arenalos._table.sight.kernel import placing
from arenalos._table.sight.kernel.arrays import BOTTOM, TOP, Bodies, X, Y
from arenalos._table.sight.kernel.placing import (
    BARE,
    EVEN,
    FORESTS,
    NO_COVER,
    NOTHING,
    OCCUPIES,
    PLANES,
    SHOOTING,
    SHOT_AT,
    TRACED,
    extent,
    gap,
    has,
)
from arenalos._table.sight.kernel.polygons import (
    DISTANCE,
    POINT_ROWS,
    from_points,
    to_millionths,
)
from arenalos._table.sight.kernel.records import FOREST, NO_MODEL, PLACED, UNTRACED, WALKWAY
from arenalos._table.sight.kernel.trace import recheck, trace

# The planes of `asked`: the pairs that one trace answers BOTH_WAYS, and the others.
BOTH_WAYS, ONE_WAY = range(2)
# The second looks that a pair can need: at the SHARE that is hidden, for forests that SCREEN it,
# and for scenery behind which it has gone to GROUND.
SHARE, SCREEN, GROUND = range(3)
_STRIP = 15.0  # the inches across the strips along which models are put into tiles


@helper
def _line_up(layout: Any, points: Any, models: Any, split: int, fit: Any, placed: Any) -> int:
    """Put the models into `placed`, and count them.

    Neighbours go together, so that each tile is small. Those in ruins, whose bodies are large,
    follow the rest of their side of the `split`. Those that do not fit are last of all.
    """
    count = 0
    for unit in range(len(points)):
        x, y, z = points[unit, 0], points[unit, 1], points[unit, 2]
        x, y, z, kind = to_millionths(x), to_millionths(y), to_millionths(z), models[unit]
        fit[unit] = kind != NO_MODEL and placing.fits(
            layout.terrain, layout.models[kind], layout.outlines, x, y, z
        )
        if kind == NO_MODEL:
            continue
        strip = int(x / _STRIP)
        ruin = placing.likely_ruin(layout.terrain, x, y)
        order = 1e4 * strip + (-y if strip & 1 else y) if ruin < 0 else 1e6 + ruin
        order += 1e7 * (unit >= split) + 1e8 * (not fit[unit])
        body = count
        while body and placed[body - 1].order > order:
            placed[body] = placed[body - 1]
            body -= 1
        at = placed[body]
        at.x, at.y, at.z, at.order, at.unit, at.model = x, y, z, order, unit, kind
        count += 1
    return count


@helper
def _place(layout: Any, placed: Any, fit: Any, scratch: Any, split: int, models_block: bool) -> int:
    """Make the bodies of the placed models, and count those that fit, which come first."""
    bits, cylinders, tiles, forms, slots = scratch
    terrain, scene, count = layout.terrain, layout.blocking, 0
    last = 3 * len(terrain.pieces)  # the owner that all ignore. The models' own come after it
    for tile in range(bits.shape[1]):
        for plane in range(PLANES):
            for owner in range(bits.shape[2]):
                bits[plane, tile, owner] = 0
            bits[plane, tile, last] = 0xFF
        for owner in range(bits.shape[2]):
            if owner > last or (owner < last and terrain.pieces[owner % (last // 3)].no_cover):
                bits[NO_COVER, tile, owner] = 0xFF
    blockers = bits.shape[2] - last - 1
    first = len(scene.owner) - blockers
    for prism in range(first, first + blockers):
        scene.cylinders[prism >> 3, BOTTOM, prism & 7] = 1e9
        scene.cylinders[prism >> 3, TOP, prism & 7] = -1e9
    for body in range(len(placed)):
        at, model = placed[body], layout.models[placed[body].model]
        placing.stand(terrain, model, layout.outlines, at, body, bits)
        exempt = model.exempt_shooting or model.exempt_shot_at
        special = at.in_forest or at.on_walkway or at.hidden or exempt or terrain.rules.footprints
        at.twin, at.just_a_ruin = body, at.proxy >= 0 and not (special or models_block)
        if fit[at.unit]:
            for other in placed[: body * at.just_a_ruin]:
                same_side = (other.unit < split) == (at.unit < split)
                if other.just_a_ruin and other.proxy == at.proxy and same_side:
                    at.twin = other.twin
            placing.embody(terrain.pieces, model, at, body, cylinders, forms)
            slots[body], count = at.unit, count + 1
            if models_block:
                placing.block(scene, first + body, model, layout.outlines, at)
                for plane in (SHOT_AT, SHOOTING):
                    bits[plane, body >> 3, last + 1 + body] |= 1 << (body & 7)
    for plane in (TRACED, BARE):
        placing.bound_tiles(cylinders[plane], count, tiles[plane])
    return count


@inline
def _base_range(layout: Any, shooter: Any, target: Any, ranges: Any) -> Any:
    """The range for the Hidden rule, in which no ruin stands for a model."""
    if shooter.proxy >= 0 or target.proxy >= 0:
        return gap(layout, shooter, target, False, np.nan)[0]
    return ranges[shooter.unit, target.unit]


@inline
def _are_ruins(one: Any, other: Any) -> Any:
    return one.just_a_ruin & other.just_a_ruin


@inline
def _is_round(layout: Any, at: Any) -> Any:
    return layout.models[at.model].round & (at.proxy < 0)


@helper
def _measure_outlines(layout: Any, placed: Any, split: int, scratch: Any, ranges: Any) -> None:
    """Write to `ranges`, for `gap`, how far each round base's centre is from each other outline."""
    points, units = scratch
    for before_split in range(2 if split else 1):
        count = 0
        for at in placed:
            points[X, count], points[Y, count], units[count] = at.x, at.y, at.unit
            count += _is_round(layout, at) & ((at.unit < split) == before_split)
        for body in range(len(placed) if count else 0):
            at = placed[body]
            same_side = split and (at.unit < split) == before_split
            if not (same_side or at.twin != body or _is_round(layout, at)):
                (first, stop), x, y = extent(layout, at, True)[:3]
                corners = layout.terrain.corners if at.proxy >= 0 else layout.outlines
                from_points(corners[first:stop], x, y, points, count)
                for n in range(count):
                    ranges[at.unit, units[n]] = ranges[units[n], at.unit] = points[DISTANCE, n]


@helper
def _measure(
    layout: Any, placed: Any, count: int, split: int, max_range: float, answers: Any, asked: Any
) -> None:
    """Write the ranges, the known cells, and which pairs of the first `count` bodies to trace."""
    cells, ranges = answers
    far, known = layout.terrain.rules.hidden_range, layout.terrain.between_ruins
    for a in range(len(placed)):
        one = placed[a]
        for b in range(a + 1):
            other = placed[b]
            if split and (one.unit < split) == (other.unit < split):
                if other.unit >= split and a < count:
                    break
                continue
            if one.twin != a or other.twin != b:
                mine, theirs = placed[one.twin].unit, placed[other.twin].unit
                ranges[one.unit, other.unit] = ranges[mine, theirs]
                ranges[other.unit, one.unit] = ranges[theirs, mine]
                continue
            across = (
                ranges[one.unit, other.unit]
                if _is_round(layout, one) != _is_round(layout, other)
                else np.nan
            )
            there, here = gap(layout, one, other, True, across) if a != b else (0.0, 0.0)
            ranges[one.unit, other.unit], ranges[other.unit, one.unit] = there, here
            forth, back = there <= max_range and a < count, here <= max_range and a < count
            if forth and other.hidden:
                forth = _base_range(layout, one, other, ranges) <= far
            if back and one.hidden:
                back = _base_range(layout, other, one, ranges) <= far
            if (
                forth
                and back
                and _are_ruins(one, other)
                and known[one.proxy, other.proxy] != UNTRACED
            ):
                cell = known[one.proxy, other.proxy]
                cells[one.unit, other.unit] = cells[other.unit, one.unit] = cell
            elif forth and back and one.mutual and other.mutual:
                asked[BOTH_WAYS, a, b >> 3] |= 1 << (b & 7)
            else:
                asked[ONE_WAY, a, b >> 3] |= forth << (b & 7)
                asked[ONE_WAY, b, a >> 3] |= back << (a & 7)


@inline
def _with_rules(layout: Any, placed: Any, a: int, b: int, bits: Any, cell: int) -> int:
    """A visible pair's cell, with the cover and the penalties that need no geometry."""
    rules, pieces, shooter, target = (
        layout.terrain.rules,
        layout.terrain.pieces,
        placed[a],
        placed[b],
    )
    together, cover = False, target.sheltered
    if (shooter.in_forest and target.in_forest) or target.on_walkway:
        for piece in range(len(pieces)):
            if has(bits, OCCUPIES, b, piece):
                both = has(bits, OCCUPIES, a, piece)
                together |= both and pieces[piece].kind == FOREST
                if pieces[piece].kind == WALKWAY and rules.walkway_cover and not target.exposed:
                    cover |= rules.own_walkway_cover or not both
    penalty = 0
    if target.in_forest and not layout.models[target.model].large:
        penalty += rules.forest_penalty * (rules.same_forest_penalty or not together)
    if shooter.in_forest and layout.models[shooter.model].large and not together:
        penalty += rules.shooting_out_penalty
    cell |= COVER * cover
    return cell + (penalty + rules.cover_penalty * (cell & COVER != 0) << COUNT_SHIFT)


@inline
def _needs(look: int, layout: Any, shooter: Any, target: Any, cell: int, ranges: Any) -> Any:
    """Whether a visible pair's cell could be changed by one of the second looks."""
    rules = layout.terrain.rules
    if look == SHARE:
        return cell & COVER != 0
    if look == GROUND:
        near = rules.gone_to_ground_range
        return target.hidden and _base_range(layout, shooter, target, ranges) > near
    mine, theirs = layout.models[shooter.model], layout.models[target.model]
    towers = rules.towering_over_forests and (mine.towering or theirs.towering)
    exempt = mine.exempt_shooting or theirs.exempt_shot_at
    return not (cell & COVER or towers or exempt or target.exposed)


@kernel
def shots_among(
    layout: Any,
    points: Any,
    models: Any,
    split: int,
    max_range: float,
    models_block: bool,
    cells: Any,
    ranges: Any,
    fit: Any,
) -> None:
    """Write [game, attacker, target] `cells`, which must be 0, and `ranges`, and who does `fit`.

    `points` is [game, unit, axis], and `models` is [game, unit]: indices of the layout's models,
    or NO_MODEL. Unless `split` is 0, only the shots between the units before it and the rest are
    written. For `models_block`, the layout's scene needs room for a prism for each unit.
    """
    units, rules = points.shape[1], layout.terrain.rules
    groups = (units + 7) >> 3
    owners = 3 * len(layout.terrain.pieces) + 1 + units * models_block
    placed, bits = np.empty(units, PLACED), np.empty((PLANES, groups, owners), np.uint8)
    cylinders = np.empty((2, groups, 5, 8), np.float32)
    tiles = np.empty((2, (groups + 7) >> 3, 5, 8), np.float32)
    forms, slots = np.empty((3, units, 4), np.uint32), np.empty(units, np.uint32)
    asked, unhidden = np.empty((2, units, groups), np.uint8), np.zeros(groups, np.uint8)
    looked, every = np.empty((units, units), np.uint8), np.arange(units)
    centres = np.empty((POINT_ROWS, units)), np.empty(units, np.int64)
    outcomes = np.zeros((2, 2), np.uint8)  # so that `recheck` leaves a 1 only if it is hidden
    outcomes[1, 1] = 1
    wanted = (
        rules.cover_share > 0,
        rules.forest_screens and len(layout.forests.owner) > 0,
        len(layout.dense.owner) > 0,
    )
    for game in range(len(points)):
        cell, inches = cells[game], ranges[game]
        present = placed[: _line_up(layout, points[game], models[game], split, fit[game], placed)]
        scratch = bits, cylinders, tiles, forms, slots
        count = _place(layout, present, fit[game], scratch, split, models_block)
        asked.fill(0)
        _measure_outlines(layout, present, split, centres, inches)
        _measure(layout, present, count, split, max_range, (cell, inches), asked)

        def bodies(shape: int, form: int, ignores: int, no_cover: int, count: int) -> Bodies:
            return Bodies(
                cylinders[shape, : (count + 7) >> 3],
                tiles[shape],
                forms[form],
                layout.rings,
                bits[ignores],
                bits[no_cover],
                unhidden,
                slots[:count],
            )

        shooters = bodies(TRACED, TRACED, SHOOTING, NO_COVER, count)
        targets = bodies(TRACED, TRACED, SHOT_AT, NO_COVER, count)
        for way in range(2):
            mirror = way == BOTH_WAYS
            trace(
                layout.blocking, shooters, targets, every[:count], mirror, np.inf, cell, asked[way]
            )
        _share(layout.terrain.between_ruins, present, count, asked, cell)

        for look in range(3):
            if wanted[look] and _ask(look, layout, present, count, cell, inches, looked):
                scene, share = layout.blocking, rules.cover_share
                rows, columns = shooters, bodies(TRACED, EVEN, SHOT_AT, NO_COVER, count)
                if look != SHARE:
                    scene, share = layout.forests if look == SCREEN else layout.dense, 0.0
                    rows = bodies(
                        BARE, BARE, FORESTS if look == SCREEN else NOTHING, NOTHING, count
                    )
                    columns = bodies(BARE, BARE, NOTHING, NOTHING, count)
                recheck(scene, rows, columns, every[:count], share, outcomes, looked)
                _answer(look, rules.cover_penalty, slots[:count], looked, cell)
            if look == SHARE:
                _apply_rules(layout, present, count, bits, cell)


@helper
def _share(between_ruins: Any, placed: Any, count: int, asked: Any, cells: Any) -> None:
    """Keep the cells that were traced between ruins, and copy those of each twin."""
    for a in range(count):
        one = placed[a]
        for b in range(a + 1 if one.just_a_ruin else 0):
            if _are_ruins(one, placed[b]) and asked[BOTH_WAYS, a, b >> 3] >> (b & 7) & 1:
                cell, ruin = cells[one.unit, placed[b].unit], placed[b].proxy
                between_ruins[one.proxy, ruin] = between_ruins[ruin, one.proxy] = cell
        own, twin = placed[a].unit, placed[placed[a].twin].unit
        for b in range(count if own != twin else 0):
            other, its_twin = placed[b].unit, placed[placed[b].twin].unit
            cells[own, other], cells[other, own] = cells[twin, its_twin], cells[its_twin, twin]


@helper
def _apply_rules(layout: Any, placed: Any, count: int, bits: Any, cells: Any) -> None:
    for a in range(count):
        row = cells[placed[a].unit]
        for b in range(count):
            if row[placed[b].unit]:
                row[placed[b].unit] = _with_rules(layout, placed, a, b, bits, row[placed[b].unit])


@helper
def _ask(
    look: int, layout: Any, placed: Any, count: int, cells: Any, ranges: Any, looked: Any
) -> bool:
    """Mark in `looked` the pairs that need a second look, and say whether any does."""
    found = False
    for a in range(count):
        for b in range(count):
            cell = cells[placed[a].unit, placed[b].unit]
            needs = cell != 0 and _needs(look, layout, placed[a], placed[b], cell, ranges)
            looked[placed[a].unit, placed[b].unit] = needs
            found |= needs
    return found


@helper
def _answer(look: int, cover_penalty: int, slots: Any, hidden: Any, cells: Any) -> None:
    """Change the cells by what a second look found to be `hidden`."""
    for a in slots:
        for b in slots:
            if look == SHARE and not hidden[a, b]:
                cells[a, b] &= ~COVER
            elif look == SCREEN and hidden[a, b]:
                cells[a, b] += COVER + (cover_penalty << COUNT_SHIFT)
            elif look == GROUND and hidden[a, b]:
                cells[a, b] = 0
