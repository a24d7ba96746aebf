"""The tracer: sight and cover between bodies, by geometry alone. `arrays` has the terms.

For one shooter and one tile of eight targets, the work narrows in three steps:

1. `nearby` keeps the prisms near the line to the tile as a whole, testing eight prisms at a time.
2. `classify` tests each of those against the eight targets at once. For each target the prism is
   plainly out of the way, plainly blocks every line, or is a close call.
3. Only a pair that has close calls, and is not blocked, has rays cast, and only against those.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.vectors import lowest_bit, with_rows
from arenalos._table.sight.kernel.arrays import GROUP, MEMBERS, NEED, RADIUS, TURNS, UNDER, X, Y
from arenalos._table.sight.kernel.bodies import bodies_of, write_blockers
from arenalos._table.sight.kernel.corners import MAX_AIMS
from arenalos._table.sight.kernel.cull import (
    ALL_LANES,
    NONE,
    classify,
    corridor,
    cylinder_at,
    load_cylinders,
    nearby,
)
from arenalos._table.sight.kernel.rays import MAX_RINGS, cast_rays, hidden_share, past_corners
from arenalos._table.sight.kernel.records import GROUND, PENDING, SCREEN, SHOOTING, SHOT_AT, SIGHT

ONE = np.uint64(1)
# The rows of the scratch array `lists`: the prisms NEAR a tile, the LANES that each may block, the
# PRISMS that matter to one pair, the COVERING ones among those, and the CORNERS between the pair.
NEAR, LANES, PRISMS, COVERING, CORNERS = range(ROWS := 5)
WAIVED = 8  # in LANES: a second byte, of the lanes in which the prism gives either body no cover
_ROUNDING = 1e-5  # the ranges from the two ends of a shot differ by less than this


@inline
def _has(bits: Any, body: Any, owner: Any) -> Any:
    """One body's bit in an array of [tile, owner]."""
    return bits[body >> 3, owner] >> (body & 7) & 1


@inline
def _cull_tile(
    scene: Any, rows: Any, a: Any, columns: Any, tile: Any, lanes: Any, lists: Any
) -> Any:
    """List the prisms that may stand between body `a` and some `lanes` of a tile, with their lanes.

    Returns how many were listed, the lanes that are close calls, the lanes that are plainly blocked
    or were not asked for, and the prism that blocked the last lane, or -1 if any lane is left.
    """
    here, whole, there = (
        cylinder_at(rows.cylinders, a),
        cylinder_at(columns.tiles, tile),
        load_cylinders(columns.cylinders, tile),
    )
    boxes = corridor(here, there)
    count, unresolved, blocked = 0, NONE, lanes ^ ALL_LANES
    runs = with_rows(scene.runs, (3,))
    for run in range(len(runs)):
        group, under = runs[run, GROUP], runs[run, UNDER]
        needed = np.uint64(columns.ignores[tile, under] | 0xFF * _has(rows.ignores, a, under))
        if not needed & ~blocked:
            continue
        near = nearby(here, whole, load_cylinders(scene.cylinders, group))
        near &= np.uint64(runs[run, MEMBERS])
        while near:
            prism = group * 8 + lowest_bit(near)
            near &= near - ONE
            owner = scene.owner[prism]
            applies = needed & ~(np.uint64(columns.ignores[tile, owner]) | blocked)
            if not applies or _has(rows.ignores, a, owner):
                continue
            reached, closed = classify(scene, prism, here, there, boxes, applies)
            if not reached | closed:
                continue
            blocked |= closed
            if blocked == ALL_LANES:
                return 0, NONE, ALL_LANES, np.int64(prism)
            waived = columns.no_cover[tile, owner] | 0xFF * _has(rows.no_cover, a, owner)
            lists[NEAR, count] = prism
            lists[LANES, count] = np.int64(reached) | waived << WAIVED
            count += 1
            unresolved |= reached
    return count, unresolved & ~blocked, blocked, -1


@inline
def _behind(scene: Any, prism: Any, rows: Any, a: Any, columns: Any, tile: Any) -> Any:
    """The lanes of a tile that one envelope plainly blocks, given that it counts for body `a`."""
    here, there = cylinder_at(rows.cylinders, a), load_cylinders(columns.cylinders, tile)
    lanes = ALL_LANES & ~np.uint64(columns.ignores[tile, scene.owner[prism]])
    return classify(scene, prism, here, there, corridor(here, there), lanes)[1]


@inline
def _out_of_range(rows: Any, a: Any, columns: Any, tile: Any, limit: Any) -> Any:
    """The lanes of a tile that are hidden, and plainly more than `limit` from body `a`."""
    here, there = cylinder_at(rows.cylinders, a), load_cylinders(columns.cylinders, tile)
    east, north = there[X] - here[X], there[Y] - here[Y]
    reach = there[RADIUS] + (here[RADIUS] + limit + 0.05)
    return (east * east + north * north > reach * reach) & np.uint64(columns.hidden[tile])


@inline
def _giving_cover(scene: Any, count: int, shooters: Any, shooter: Any, lists: Any) -> int:
    """Copy to COVERING those PRISMS that can give cover against a shooter, and count them."""
    kept = 0
    for entry in range(count):
        lists[COVERING, kept] = lists[PRISMS, entry]
        kept += 1 - _has(shooters.no_cover, shooter, scene.owner[lists[PRISMS, entry]])
    return kept


@inline
def _of_one_lane(near: int, b: Any, lists: Any) -> Any:
    """Copy to PRISMS those NEAR that matter to body `b`.

    Returns their count, and whether any of them gives no cover in one direction or the other.
    """
    count = waived = 0
    for entry in range(near):
        lists[PRISMS, count] = lists[NEAR, entry]
        lanes = lists[LANES, entry] >> (b & 7)
        count += lanes & 1
        waived |= lanes & lanes >> WAIVED & 1
    return count, waived


@inline
def _resolve(scene: Any, near: int, rows: Any, a: Any, columns: Any, b: Any, scratch: Any) -> Any:
    """The cells from `a` to `b` and from `b` to `a`, by rays against the `near` listed prisms."""
    lists, words, aims = scratch
    count, waived = _of_one_lane(near, b, lists)
    forth = back = VISIBLE
    # Turn 0 casts against every prism. Turns 1 and 2 judge cover again, forth and back, without
    # the pieces that give none against that shooter.
    for turn in range(3 if waived else 1):
        kept = count
        if turn:
            kept = (
                _giving_cover(scene, count, rows, a, lists)
                if turn == 1
                else _giving_cover(scene, count, columns, b, lists)
            )
            if kept == count or not (forth if turn == 1 else back) & COVER:
                continue
        prisms = lists[COVERING if turn else PRISMS, :kept]
        visible, cover_a, cover_b = cast_rays(scene, prisms, rows, a, columns, b, words)
        if not visible:
            round_bases = rows.forms[a, TURNS] and columns.forms[b, TURNS]
            if not turn and not (round_bases and len(scene.corners)):
                return 0, 0
            here, there = cylinder_at(rows.cylinders, a), cylinder_at(columns.cylinders, b)
            if not turn and not past_corners(scene, prisms, here, there, lists[CORNERS], aims):
                return 0, 0
            cover_a, cover_b = rows.forms[a, NEED] != 0, columns.forms[b, NEED] != 0
        if turn != 2:
            forth = VISIBLE | COVER * cover_b
        if turn != 1:
            back = VISIBLE | COVER * cover_a
    return forth, back


@noinline
def _by_share(
    scene: Any, count: int, rows: Any, a: Any, columns: Any, b: Any, share: float, scratch: Any
) -> int:
    """The cell from `a` to a visible `b`: it has cover if `count` PRISMS hide a `share` of it."""
    lists, words, _ = scratch
    prisms = lists[COVERING, : _giving_cover(scene, count, rows, a, lists)]
    enough = hidden_share(scene, prisms, rows, a, columns, b, words) >= share
    return VISIBLE | COVER if enough else VISIBLE


@inline
def _first_lanes(count: int) -> Any:
    """Bits for the first `count` lanes of a tile, or for as many of those as there are."""
    return np.uint64((1 << min(max(count, 0), 8)) - 1)


@inline
def _all_mutual(bodies: Any, tile: int) -> Any:
    """Whether every body of a tile is mutual."""
    return np.uint64(bodies.mutual[tile]) == _first_lanes(len(bodies.slots) - tile * 8)


@inline
def _write_open(lanes: Any, mirrored: Any, row: Any, columns: Any, tile: int, cells: Any) -> None:
    """Write the cells of the `lanes` of a tile that have nothing near their lines."""
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - ONE
        column = columns.slots[tile * 8 + lane]
        cells[row, column] = VISIBLE
        if mirrored >> np.uint64(lane) & ONE:
            cells[column, row] = VISIBLE


@inline
def _awaiting(look: int, line: Any, columns: Any, tile: int) -> Any:
    """The lanes of a tile whose cells, in one row, a second look could change."""
    lanes = NONE
    mask, wanted = (PENDING, PENDING) if look == GROUND else (VISIBLE | COVER, VISIBLE)
    for lane in range(min(8, len(columns.slots) - tile * 8)):
        lanes |= np.uint64(line[columns.slots[tile * 8 + lane]] & mask == wanted) << np.uint64(lane)
    return lanes


@inline
def _within(limit: float, ranges: Any, columns: Any, tile: int) -> Any:
    """The lanes of a tile whose `ranges`, in one row, may be within the limit."""
    lanes = NONE
    for lane in range(min(8, len(columns.slots) - tile * 8)):
        near = ranges[columns.slots[tile * 8 + lane]] <= limit + _ROUNDING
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
    both_ways = mirror and look == SIGHT and rows.mutual[a >> 3] >> (a & 7) & 1 != 0
    is_hidden, last = rows.hidden[a >> 3] >> (a & 7) & 1 != 0, -1
    tiles = (count + 7) >> 3
    # Later bodies trace their own pairs with this one, so whole tiles of them are left out.
    while both_ways and tiles - 1 > a >> 3 and _all_mutual(columns, tiles - 1):
        tiles -= 1
    for tile in range(tiles):
        lanes, mirrored = _first_lanes(count - tile * 8), NONE
        if both_ways:  # a pair of mutual bodies is traced once, from the later of the two
            mirrored = np.uint64(columns.mutual[tile]) & _first_lanes(a + 1 - tile * 8)
            lanes &= mirrored | ~np.uint64(columns.mutual[tile])
        if not lanes or (look == GROUND and not columns.hidden[tile]):
            continue
        if look != SIGHT:
            lanes = _awaiting(look, line, columns, tile)
        elif limit < np.inf:
            lanes &= _within(limit, ranges[game, row], columns, tile)
        # A ruin's body says nothing of how far off the hidden models in it are.
        if look == SIGHT and columns.hidden[tile] and not rules.ruin_proxy:
            far = _out_of_range(rows, a, columns, tile, rules.hidden_range)
            lanes &= ~far if is_hidden else ~far | mirrored
        if 0 <= last < scene.envelopes:  # what blocked one tile will likely block the next
            lanes &= ~_behind(scene, last, rows, a, columns, tile)
        if not lanes:
            continue
        near, close, blocked, last = _cull_tile(scene, rows, a, columns, tile, lanes, scratch[0])
        if look == SIGHT:
            _write_open(lanes & ~(blocked | close), mirrored, row, columns, tile, cells)
            lanes &= close
        while lanes:
            lane = lowest_bit(lanes)
            bit, b = ONE << np.uint64(lane), tile * 8 + lane
            lanes ^= bit
            forth = back = 0 if blocked & bit else VISIBLE
            if close & bit:
                forth, back = _resolve(scene, near, rows, a, columns, b, scratch)
            if share and (forth | back) & COVER:
                kept = _of_one_lane(near, b, scratch[0])[0]
                # Only mirrored pairs need the way back, and their rows are their columns.
                if forth & COVER:
                    forth = _by_share(scene, kept, rows, a, columns, b, share, scratch)
                if back & COVER and mirrored & bit:
                    back = _by_share(scene, kept, rows, b, columns, a, share, scratch)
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
    for a in range(first, min(stop, len(rows.slots))):
        _trace_row(scene, shots, rows, a, columns, cells, scratch)


@kernel
def trace(
    scene: Any,
    rules: Any,
    look: int,
    shooters: Any,
    targets: Any,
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
        scene: The look's own. If the shooters block, it must end with room for a prism for each.
        shooters, targets: `Figures`.
        mirror: The two are one, so that most pairs need be traced only once, for both directions.
        ranges: [game, shooter, target]. It is read only if `limit` is finite, and pairs that are
            plainly beyond that are not traced.
        cells: [game, shooter, target].
    """
    lists = np.empty((ROWS, max(len(scene.owner), len(scene.corners)) + 1), np.uint32)
    scratch = lists, np.empty((3, MAX_RINGS), np.uint64), np.empty((MAX_AIMS, 4, 8), np.float32)
    for game in range(len(cells)):
        if look == SIGHT and shooters.crowd.blocks:
            write_blockers(shooters.crowd, game, shooters.slots[game], scene)
        shots = rules, look, mirror, (ranges, game, limit)
        _trace_game(scene, shots, shooters, targets, game, first, stop, cells[game], scratch)
