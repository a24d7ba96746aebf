"""The entry points of the sight kernel.

Work narrows in three steps: the prisms near a whole tile of targets; those that each pair may meet
or is plainly behind, eight pairs at a time; and rays, only for the pairs still in doubt.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.decorators import inline, kernel
from arenalos._matrix.cell import COVER, VISIBLE
from arenalos._table.kernel.cull import EIGHT, NONE, classify, corridor, eight, nearby, one
from arenalos._table.kernel.floats import lowest
from arenalos._table.kernel.rays import MAX_RINGS, look

ONE = np.uint64(1)
# The rows of the scratch array of lists.
NEAR, LANES, PRISMS, FEWER = range(4)
WAIVED = 8  # in LANES: a second byte, of the lanes in which either body waives the prism's cover


@inline
def _has(bits: Any, body: Any, piece: Any) -> Any:
    return bits[body >> 3, piece] >> (body & 7) & 1


@inline
def _screen(scene: Any, rows: Any, a: Any, columns: Any, tile: Any, lists: Any) -> Any:
    """List the prisms that may stand between body `a` and a tile, with the lanes of each.

    Returns their count, the lanes that have any, and the lanes that are plainly blocked.
    """
    here, whole, there = (
        one(rows.cylinders, a),
        one(columns.tiles, tile),
        eight(columns.cylinders, tile),
    )
    boxes = corridor(here, there)
    count, doubtful, blocked = 0, NONE, NONE
    for group in range(len(scene.cylinders)):
        near = nearby(here, whole, eight(scene.cylinders, group))
        while near:
            prism = group * 8 + lowest(near)
            near &= near - ONE
            piece = scene.piece[prism]
            if _has(rows.ignores, a, piece):
                continue
            reached, closed = classify(scene, prism, here, there, boxes)
            heeded = np.uint64(columns.ignores[tile, piece]) ^ EIGHT
            blocked |= closed & heeded
            if blocked == EIGHT:
                return 0, NONE, EIGHT
            waived = columns.no_cover[tile, piece] | 0xFF * _has(rows.no_cover, a, piece)
            lists[NEAR, count] = prism
            lists[LANES, count] = np.int64(reached & heeded) | waived << WAIVED
            count += reached & heeded != 0
            doubtful |= reached & heeded
    return count, doubtful & ~blocked, blocked


@inline
def _waive(scene: Any, count: int, shooters: Any, shooter: Any, lists: Any) -> int:
    """Copy to FEWER those PRISMS that can give cover against a shooter, and count them."""
    kept = 0
    for entry in range(count):
        lists[FEWER, kept] = lists[PRISMS, entry]
        kept += 1 - _has(shooters.no_cover, shooter, scene.piece[lists[PRISMS, entry]])
    return kept


@inline
def _settle(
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
                _waive(scene, count, rows, a, lists)
                if turn == 1
                else _waive(scene, count, columns, b, lists)
            )
            if kept == count or not (forth if turn == 1 else back) & COVER:
                continue
        prisms = lists[FEWER if turn else PRISMS, :kept]
        visible, cover_a, cover_b = look(scene, prisms, rows, a, columns, b, words)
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
            count, doubtful, blocked = _screen(scene, rows, a, columns, tile, lists)
            for lane in range(min(8, targets - tile * 8)):
                b = tile * 8 + lane
                forth = back = np.int64(~blocked >> np.uint64(lane) & ONE)
                if doubtful >> np.uint64(lane) & ONE:
                    forth, back = _settle(scene, count, rows, a, columns, b, lists, words)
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
