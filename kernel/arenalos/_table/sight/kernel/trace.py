"""The tracer: sight and cover between bodies, by geometry alone. `arrays` has the terms.

For one shooter, the work narrows in four steps. Each says only what is certain:

1. `shadows` finds the shadow that each prism casts from it, once for all the targets.
2. `cull` places a tile of targets in each shadow that falls on it. For each target the prism is
   out of the way, blocks every line, or leaves a way on one side or both.
3. `gaps` puts the prisms of a tile together, which settles sight and cover for nearly every pair.
4. `pairs` takes the rest one by one: it searches those prisms for a free line or a hidden part.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import prefetch_row
from arenalos._table.sight.kernel.arrays import (
    FACING,
    NEED,
    RADIUS,
    WIDTH,
    X,
    Y,
    groups_for,
    has_bit,
    lane_for,
)
from arenalos._table.sight.kernel.bodies import bodies_of, write_blockers
from arenalos._table.sight.kernel.bundles import new_workspace
from arenalos._table.sight.kernel.convex import whole_body
from arenalos._table.sight.kernel.gaps import COLUMNS
from arenalos._table.sight.kernel.pairs import resolve
from arenalos._table.sight.kernel.records import GROUND, PENDING, SCREEN, SHOOTING, SHOT_AT, SIGHT
from arenalos._table.sight.kernel.shadows import FIELDS
from arenalos._table.sight.kernel.targets import TILE_FIELDS, bounds_of
from arenalos._table.sight.kernel.tiles import WORDS, Shade, cull_tile, start_game, start_row
from arenalos._table.sight.kernel.wide import (
    ALL_LANES,
    NONE,
    ONE,
    cylinder_at,
    first_lanes,
    load_cylinders,
)

_PLAINLY = 0.05  # inches past a range, which no rounding can undo
_ROUNDING = 1e-5  # the ranges from the two ends of a shot differ by less than this


@inline
def _out_of_range(rows: Any, a: Any, columns: Any, tile: Any, limit: Any) -> Any:
    """The lanes of a tile that are plainly more than `limit` from body `a`."""
    here, whole = cylinder_at(rows.cylinders, a), bounds_of(columns, tile)
    apart = (whole[X] - here[X]) ** 2 + (whole[Y] - here[Y]) ** 2
    if apart > (whole[RADIUS] + here[RADIUS] + limit + _PLAINLY) ** 2:
        return ALL_LANES
    there = load_cylinders(columns.cylinders, tile)
    east, north = there[X] - here[X], there[Y] - here[Y]
    reach = there[RADIUS] + (here[RADIUS] + limit + _PLAINLY)
    return east * east + north * north > reach * reach


@inline
def _all_mutual(bodies: Any, tile: int) -> Any:
    """Whether every body of a tile is mutual."""
    return np.uint64(bodies.mutual[tile]) == first_lanes(len(bodies.slots) - tile * WIDTH)


@inline
def _write(
    lanes: Any, mirrored: Any, covered: Any, row: Any, columns: Any, tile: int, cells: Any
) -> None:
    """Write the visible `lanes` of a tile, given those in which either end is `covered`."""
    while lanes:
        lane = np.uint64(trailing_zeros(np.int64(lanes)))
        lanes &= lanes - ONE
        column = columns.slots[tile * WIDTH + np.int64(lane)]
        cells[row, column] = VISIBLE + COVER * np.int64(covered[1] >> lane & ONE)
        if mirrored >> lane & ONE:
            cells[column, row] = VISIBLE + COVER * np.int64(covered[0] >> lane & ONE)


@inline
def _awaiting(look: int, line: Any, columns: Any, tile: int, lanes: Any) -> Any:
    """Those `lanes` of a tile whose cells, in one row, a second look could change."""
    found = NONE
    mask, wanted = (PENDING, PENDING) if look == GROUND else (VISIBLE | COVER, VISIBLE)
    while lanes:
        lane = trailing_zeros(np.int64(lanes))
        lanes &= lanes - ONE
        found |= np.uint64(line[columns.slots[tile * WIDTH + lane]] & mask == wanted) << np.uint64(
            lane
        )
    return found


@inline
def _within(limit: float, ranges: Any, columns: Any, tile: int) -> Any:
    """The lanes of a tile whose `ranges`, in one row, may be within the limit."""
    lanes = NONE
    for lane in range(min(WIDTH, len(columns.slots) - tile * WIDTH)):
        near = ranges[columns.slots[tile * WIDTH + lane]] <= limit + _ROUNDING
        lanes |= np.uint64(near) << np.uint64(lane)
    return lanes


@inline
def _after_second_look(look: int, cell: Any, in_full_view: bool, cover_penalty: int) -> Any:
    """A cell, once it is known whether the look's scene hides any part of the target."""
    if in_full_view:
        return cell & ~PENDING if look == GROUND else cell
    return cell + COVER + (cover_penalty << COUNT_SHIFT) if look == SCREEN else 0


@inline
def _trace_row(
    scene: Any, shots: Any, rows: Any, a: int, columns: Any, cells: Any, scratch: Any
) -> None:
    """Take one look from body `a` at every body of `columns`.

    `shots` is the rules, the look, `mirror`, and the limit on range, as `trace` packs them.
    """
    rules, look, mirror, (ranges, game, limit) = shots
    row, count = rows.slots[a], len(columns.slots)
    line, share = cells[row], rules.cover_share if look == SIGHT else 0.0
    both_ways = mirror and look == SIGHT and has_bit(rows.mutual, a) != 0
    is_hiding, (shade, work) = has_bit(rows.hidden, a) != 0, scratch
    shooter, mine = whole_body(rows, a), np.int64(rows.forms[a, NEED])
    view, by_gaps = (scene, shade.shadows, rows.plans.corners, shooter), not rules.own_base_hidden
    tiles = groups_for(count)
    start_row(scene, rows, a, shade)
    # Later bodies trace their own pairs with this one, so whole tiles of them are left out.
    while both_ways and tiles - 1 > lane_for(a)[0] and _all_mutual(columns, tiles - 1):
        tiles -= 1
    for tile in range(tiles):
        if look == GROUND and not columns.hidden[tile]:
            continue
        lanes, mirrored = first_lanes(count - tile * WIDTH), NONE
        if both_ways:  # a pair of mutual bodies is traced once, from the later of the two
            mirrored = np.uint64(columns.mutual[tile]) & first_lanes(a + 1 - tile * WIDTH)
            lanes &= mirrored | ~np.uint64(columns.mutual[tile])
        if look == GROUND:
            lanes &= np.uint64(columns.hidden[tile])
        # A ruin's body says nothing of how far off the hidden models in it are.
        unseen = np.uint64(columns.hidden[tile]) & (lanes if is_hiding else lanes & ~mirrored)
        if unseen and (look == GROUND or not rules.ruin_proxy):
            lanes &= ~(unseen & _out_of_range(rows, a, columns, tile, rules.hidden_range))
        if look != SIGHT:
            lanes = _awaiting(look, line, columns, tile, lanes)
        elif lanes and limit < np.inf:
            lanes &= _within(limit, ranges[game, row], columns, tile)
        if not lanes:
            continue
        near, seen, unsure, (hidden_a, may_a), (hidden_b, may_b) = cull_tile(
            scene, rows, a, view, columns, tile, (lanes, mirrored, by_gaps, look != SIGHT), shade
        )
        if share:  # that some part is hidden settles nothing
            may_a, may_b, hidden_a, hidden_b = may_a | hidden_a, may_b | hidden_b, NONE, NONE
        if look == SIGHT:
            lanes = unsure | may_a | may_b
            _write(seen & ~lanes, mirrored, (hidden_a, hidden_b), row, columns, tile, cells)
        else:  # a second look asks only whether all of the target is in view
            unsure = NONE
        while lanes:
            lane = trailing_zeros(np.int64(lanes))
            bit, b = ONE << np.uint64(lane), tile * WIDTH + lane
            lanes ^= bit
            forth = (VISIBLE | COVER * (hidden_b & bit != 0)) * (seen & bit != 0)
            back = VISIBLE | COVER * (hidden_a & bit != 0)
            if (unsure | may_a | may_b) & bit:
                theirs = np.int64(columns.forms[b, NEED]) | FACING * (look == GROUND)
                doubts = (
                    unsure & bit != 0,
                    share,
                    mine * (may_a & bit != 0),
                    theirs * (may_b & bit != 0),
                )
                one, other = resolve(scene, shade.listed[:near], rows, a, columns, b, doubts, work)
                forth, back = (forth | one, back | other) if one else (0, 0)
            column = columns.slots[b]
            if look != SIGHT:
                cell = np.int64(line[column])
                forth = _after_second_look(look, cell, forth == VISIBLE, rules.cover_penalty)
            line[column] = forth
            if mirrored & bit:
                cells[column, row] = back


@inline
def _trace_game(
    scene: Any,
    shots: Any,
    shooters: Any,
    targets: Any,
    game: int,
    first: int,
    stop: int,
    cells: Any,
    scratch: Any,
) -> None:
    """Take one look from some of the shooters' bodies, for one game's [row, column] cells."""
    look = shots[1]
    rows, columns = (
        bodies_of(shooters, game, look, SHOOTING),
        bodies_of(targets, game, look, SHOT_AT),
    )
    start_game(scene, columns, scratch[0])
    for a in range(first, min(stop, len(rows.slots))):
        prefetch_row(cells, int(rows.slots[min(a + 1, len(rows.slots) - 1)]), 0)
        _trace_row(scene, shots, rows, a, columns, cells, scratch)


@kernel
def trace(
    scene: Any,
    rules: Any,
    look: int,
    shooters: Any,
    targets: Any,
    blockers: Any,
    first: int,
    stop: int,
    mirror: bool,
    ranges: Any,
    limit: float,
    cells: Any,
) -> None:
    """Take one look, in every game, from the shooters' bodies from `first` to `stop`.

    The SIGHT look writes VISIBLE and COVER to cells that must be 0. It leaves at 0 the pairs that
    are plainly beyond a hidden target's range. The second looks change finished cells.

    Args:
        scene: The look's own. It must end with room for a prism for each of the blockers.
        shooters, targets: `Figures`.
        blockers: The `Crowd` of the models that block. It is read only if it has groups.
        mirror: The two are one, so that most pairs need be traced only once, for both directions.
        ranges: [game, shooter, target]. It is read only if `limit` is finite, and pairs that are
            plainly beyond that are not traced.
        cells: [game, shooter, target].
    """
    prisms, groups, tiles = len(scene.owner) + 1, len(scene.cylinders), targets.flags.shape[3]
    shade = Shade(
        np.empty((len(scene.edges), 2, WIDTH), np.float32),
        np.empty(groups, np.int64),
        np.empty((groups, FIELDS, WIDTH), np.float32),
        np.empty(groups, np.int64),
        np.empty((tiles, groups, WORDS), np.uint64),
        np.empty((groups, WORDS), np.uint64),
        np.empty((1, TILE_FIELDS, WIDTH), np.float32),
        np.empty((prisms, COLUMNS), np.uint64),
    )
    scratch = shade, new_workspace(prisms)
    for game in range(len(cells)):
        if look == SIGHT and blockers.groups:
            write_blockers(blockers, game, shooters.owners.shape[3] - blockers.groups, scene)
        shots = rules, look, mirror, (ranges, game, limit)
        _trace_game(scene, shots, shooters, targets, game, first, stop, cells[game], scratch)
