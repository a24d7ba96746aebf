"""The entry points of the sight kernel.

Work narrows in three steps: the prisms near a whole tile of targets; those that each pair may meet
or is plainly behind, eight pairs at a time; and rays, only for the pairs still unresolved.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COVER, VISIBLE
from arenalos._jit.forward import inline, kernel
from arenalos._jit.vectors import lowest_bit, with_rows
from arenalos._table.sight.kernel.arrays import GROUP, MEMBERS, NEED, RADIUS, TURNS, UNDER, X, Y
from arenalos._table.sight.kernel.corners import MAX_AIMS, aim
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

ONE = np.uint64(1)
EVERY_PAIR = np.empty((0, 0), np.uint8)
# The rows of the scratch array `lists`: the prisms NEAR a tile, the LANES that each may block, the
# PRISMS that matter to one pair, those of them that give cover, and the CORNERS between the pair.
NEAR, LANES, PRISMS, COVERING, CORNERS = range(ROWS := 5)
WAIVED = 8  # in LANES: a second byte, of the lanes in which either body waives the prism's cover


@inline
def _has(bits: Any, body: Any, owner: Any) -> Any:
    return bits[body >> 3, owner] >> (body & 7) & 1


@inline
def _cull_tile(
    scene: Any, rows: Any, a: Any, columns: Any, tile: Any, lanes: Any, lists: Any
) -> Any:
    """List the prisms that may stand between body `a` and some `lanes` of a tile, with their lanes.

    Returns their count, the lanes that have any, those plainly blocked or not asked for, and the
    prism that blocked the last lane, or -1 if any is left.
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
    """Copy to PRISMS those NEAR that matter to body `b`. Count them, and say if any is waived."""
    count = waived = 0
    for entry in range(near):
        lists[PRISMS, count] = lists[NEAR, entry]
        lanes = lists[LANES, entry] >> (b & 7)
        count += lanes & 1
        waived |= lanes & lanes >> WAIVED & 1
    return count, waived


@inline
def _resolve(scene: Any, near: int, rows: Any, a: Any, columns: Any, b: Any, scratch: Any) -> Any:
    """The cells from `a` to `b` and from `b` to `a`, by rays against the listed prisms."""
    lists, words, aims = scratch
    count, waived = _of_one_lane(near, b, lists)
    forth = back = VISIBLE
    # Cover is judged again, each way, without the pieces that give none against that shooter.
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


@kernel
def trace(
    scene: Any,
    rows: Any,
    columns: Any,
    bodies: Any,
    mirror: bool,
    hidden_range: float,
    cells: Any,
    asked: Any,
) -> None:
    """Write sight and cover from some `bodies` of the rows to every column body.

    The cells must be 0 beforehand. With `mirror`, rows and columns are the same bodies: each pair
    is traced once, from its later body, and written both ways. Pairs that `hidden_range` plainly
    rules out are left at 0. `asked` is [row body, tile], with a bit for each pair to trace, or
    EVERY_PAIR.
    """
    lists = np.empty((ROWS, max(len(scene.owner), len(scene.corners)) + 1), np.uint32)
    scratch = lists, np.empty((3, MAX_RINGS), np.uint64), np.empty((MAX_AIMS, 4, 8), np.float32)
    for a in bodies:
        row = rows.slots[a]
        targets = a + 1 if mirror else len(columns.slots)
        hides, last = not mirror or rows.hidden[a >> 3] >> (a & 7) & 1 != 0, -1
        for tile in range((targets + 7) >> 3):
            lanes = np.uint64((1 << min(8, targets - tile * 8)) - 1)
            if len(asked):
                lanes &= np.uint64(asked[a, tile])
            if hides and columns.hidden[tile]:
                lanes &= ~_out_of_range(rows, a, columns, tile, hidden_range)
            if 0 <= last < scene.envelopes:  # what blocked one tile will likely block the next
                lanes &= ~_behind(scene, last, rows, a, columns, tile)
            if not lanes:
                continue
            count, unresolved, blocked, last = _cull_tile(
                scene, rows, a, columns, tile, lanes, lists
            )
            lanes &= ~blocked
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - ONE
                b, forth, back = tile * 8 + lane, VISIBLE, VISIBLE
                if unresolved >> np.uint64(lane) & ONE:
                    forth, back = _resolve(scene, count, rows, a, columns, b, scratch)
                cells[row, columns.slots[b]] = forth
                if mirror:
                    cells[columns.slots[b], row] = back


@kernel
def recheck(
    scene: Any, rows: Any, columns: Any, bodies: Any, share: float, outcomes: Any, cells: Any
) -> None:
    """Rewrite cells by whether `scene` hides any of the target, or at least `share` of it.

    A cell becomes `outcomes[1, cell]` if it does, and `outcomes[0, cell]` if not. Pairs for which
    the two are equal are left alone. What gives no cover against the shooter does not count.
    """
    lists = np.empty((ROWS, len(scene.owner) + 1), np.uint32)
    words = np.empty((3, MAX_RINGS), np.uint64)
    for a in bodies:
        line = cells[rows.slots[a]]
        for tile in range(len(columns.cylinders)):
            lanes = NONE
            for lane in range(min(8, len(columns.slots) - tile * 8)):
                cell = line[columns.slots[tile * 8 + lane]]
                lanes |= np.uint64(outcomes[0, cell] != outcomes[1, cell]) << np.uint64(lane)
            if not lanes:
                continue
            near, unresolved, blocked, _ = _cull_tile(scene, rows, a, columns, tile, lanes, lists)
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - ONE
                b, hides = tile * 8 + lane, blocked >> np.uint64(lane) & ONE != 0
                if unresolved >> np.uint64(lane) & ONE:
                    count = _giving_cover(scene, _of_one_lane(near, b, lists)[0], rows, a, lists)
                    prisms = lists[COVERING, :count]
                    if share:
                        hides = hidden_share(scene, prisms, rows, a, columns, b, words) >= share
                    else:
                        visible, _, cover = cast_rays(scene, prisms, rows, a, columns, b, words)
                        hides = cover or not visible
                line[columns.slots[b]] = outcomes[np.int64(hides), line[columns.slots[b]]]


@kernel
def aimed_lines(scene: Any, rows: Any, columns: Any) -> Any:
    """The lines that `trace` may aim between the first body of each side, as `aim` writes them."""
    here, there = cylinder_at(rows.cylinders, 0), cylinder_at(columns.cylinders, 0)
    near, aims = np.empty(len(scene.corners), np.uint32), np.empty((MAX_AIMS, 4, 8), np.float32)
    return aims[: aim(scene, np.arange(len(scene.owner)), here, there, near, aims)]


@kernel
def finish(cells: Any, rows: Any, sources: Any, marks: Any, kinds: Any, penalty: int) -> None:
    """Complete traced `rows`, adding to each visible pair the bits of `marks[kinds[row], column]`.

    Then `penalty` is added to each that has cover.

    `sources` lists (column, the traced column that it equals or -1 for no sight) for the others.
    """
    for row in rows:
        line, extra = cells[row], marks[kinds[row]]
        for entry in range(len(sources)):
            source = sources[entry, 1]
            line[sources[entry, 0]] = line[source] if source >= 0 else 0
        for column in range(len(line)):
            cell = np.uint8(line[column] | extra[column] if line[column] else np.uint8(0))
            line[column] = cell + penalty if cell & COVER else cell
