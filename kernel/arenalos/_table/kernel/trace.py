"""The entry points of the sight kernel.

Work narrows in three steps: the prisms near a whole tile of targets; those that each pair may meet
or is plainly behind, eight pairs at a time; and rays, only for the pairs still unresolved.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.decorators import inline, kernel
from arenalos._matrix.cell import COVER, VISIBLE
from arenalos._table.kernel.cull import (
    ALL_LANES,
    NONE,
    classify,
    corridor,
    cylinder_at,
    load_cylinders,
    nearby,
)
from arenalos._table.kernel.floats import lowest_bit
from arenalos._table.kernel.rays import MAX_RINGS, cast_rays

ONE = np.uint64(1)
# The rows of the scratch array `lists`: the prisms NEAR a tile, the LANES that each may block, the
# PRISMS that matter to one pair, and those of them that give cover.
NEAR, LANES, PRISMS, COVERING = range(4)
WAIVED = 8  # in LANES: a second byte, of the lanes in which either body waives the prism's cover


@inline
def _has(bits: Any, body: Any, piece: Any) -> Any:
    return bits[body >> 3, piece] >> (body & 7) & 1


@inline
def _cull_tile(scene: Any, rows: Any, a: Any, columns: Any, tile: Any, lists: Any) -> Any:
    """List the prisms that may stand between body `a` and a tile, with the lanes of each.

    Returns their count, the lanes that have any, and the lanes that are plainly blocked.
    """
    here, whole, there = (
        cylinder_at(rows.cylinders, a),
        cylinder_at(columns.tiles, tile),
        load_cylinders(columns.cylinders, tile),
    )
    boxes = corridor(here, there)
    count, unresolved, blocked = 0, NONE, NONE
    for group in range(len(scene.cylinders)):
        near = nearby(here, whole, load_cylinders(scene.cylinders, group))
        while near:
            prism = group * 8 + lowest_bit(near)
            near &= near - ONE
            piece = scene.piece[prism]
            if _has(rows.ignores, a, piece):
                continue
            reached, closed = classify(scene, prism, here, there, boxes)
            applies = np.uint64(columns.ignores[tile, piece]) ^ ALL_LANES
            blocked |= closed & applies
            if blocked == ALL_LANES:
                return 0, NONE, ALL_LANES
            waived = columns.no_cover[tile, piece] | 0xFF * _has(rows.no_cover, a, piece)
            lists[NEAR, count] = prism
            lists[LANES, count] = np.int64(reached & applies) | waived << WAIVED
            count += reached & applies != 0
            unresolved |= reached & applies
    return count, unresolved & ~blocked, blocked


@inline
def _giving_cover(scene: Any, count: int, shooters: Any, shooter: Any, lists: Any) -> int:
    """Copy to COVERING those PRISMS that can give cover against a shooter, and count them."""
    kept = 0
    for entry in range(count):
        lists[COVERING, kept] = lists[PRISMS, entry]
        kept += 1 - _has(shooters.no_cover, shooter, scene.piece[lists[PRISMS, entry]])
    return kept


@inline
def _resolve(
    scene: Any, near: int, rows: Any, a: Any, columns: Any, b: Any, lists: Any, words: Any
) -> Any:
    """The cells from `a` to `b` and from `b` to `a`, by rays against the listed prisms."""
    count = waived = 0
    for entry in range(near):
        lists[PRISMS, count] = lists[NEAR, entry]
        lanes = lists[LANES, entry] >> (b & 7)
        count += lanes & 1
        waived |= lanes & lanes >> WAIVED & 1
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
            return 0, 0
        if turn != 2:
            forth = VISIBLE | COVER * cover_b
        if turn != 1:
            back = VISIBLE | COVER * cover_a
    return forth, back


@kernel
def trace(
    scene: Any, rows: Any, columns: Any, start: int, stop: int, mirror: bool, cells: Any
) -> None:
    """Write sight and cover from the row bodies `start` to `stop` to every column body.

    With `mirror`, rows and columns are the same bodies: each pair is traced once, from its later
    body, and written both ways.
    """
    lists = np.empty((4, len(scene.piece) + 1), np.uint32)
    words = np.empty((3, MAX_RINGS), np.uint64)
    for a in range(start, stop):
        row = rows.slots[a]
        targets = a + 1 if mirror else len(columns.slots)
        for tile in range((targets + 7) >> 3):
            count, unresolved, blocked = _cull_tile(scene, rows, a, columns, tile, lists)
            for lane in range(min(8, targets - tile * 8)):
                b = tile * 8 + lane
                forth = back = np.int64(~blocked >> np.uint64(lane) & ONE)
                if unresolved >> np.uint64(lane) & ONE:
                    forth, back = _resolve(scene, count, rows, a, columns, b, lists, words)
                cells[row, columns.slots[b]] = forth
                if mirror:
                    cells[columns.slots[b], row] = back


@kernel
def finish(cells: Any, rows: Any, sources: Any, marks: Any, kinds: Any) -> None:
    """Complete traced `rows`, adding to each visible pair the bits of `marks[kinds[row], column]`.

    `sources` lists (column, the traced column that it equals or -1 for no sight) for the others.
    """
    for row in rows:
        line, extra = cells[row], marks[kinds[row]]
        for entry in range(len(sources)):
            source = sources[entry, 1]
            line[sources[entry, 0]] = line[source] if source >= 0 else 0
        for column in range(len(line)):
            line[column] = line[column] | extra[column] if line[column] else 0
