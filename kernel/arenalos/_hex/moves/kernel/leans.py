"""Which way a shot along hexsides *leans*, which decides the side that it hits.

The boundaries between a unit's sides are divided lines. A shot on one comes from the side of the
line that hinders it more. Its lean is 1 if the target sees that on the clockwise side, -1 if on the
other, and 0 if the two are equal or the line is not divided.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.tuple import tuple_setitem

from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import VISIBLE
from arenalos._core.moves import IN, LEAN_SHIFT, NONE, OUT, PLACES, Array
from arenalos._hex.model.grid import centre
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arcs import arc_at, bearing, front_side, side_struck
from arenalos._hex.moves.kernel.reachable import check_indices
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Body, Settings, Voxels
from arenalos._hex.sight.kernel.compile import place_unit
from arenalos._hex.sight.kernel.exact.resolve import trace_pairs
from arenalos._hex.sight.kernel.line import is_divided
from arenalos._hex.sight.kernel.rules import modifier_of
from arenalos._jit.forward import helper, inline, kernel
from arenalos._jit.pointers import flat

_PICKS = Settings._fields.index("attacker_picks")
_BLOCKED = 1 << 10  # as a modifier


class Lens(NamedTuple):
    """What it takes to trace between two kinds of unit, given their numbers.

    Kernels take it as a plain tuple.
    """

    sight: tuple[Any, ...]  # the voxels and the settings, as plain tuples
    bodies: tuple[Any, ...]  # of the one unit and of the other
    positions: Array
    depths: Array  # read only for a VTOL in the air
    corner: tuple[int, int]  # the column and the row at which the voxels begin


@helper
def put_end(lens: Any, at: int, end: Any) -> None:
    """Write the place of a unit's number, as the tracer takes it."""
    _, _, positions, depths, corner = lens
    altitude, index = divmod(at, len(positions))
    own = flat(positions[index])
    end[0], end[1] = own[net.COLUMN] - corner[0], own[net.ROW] - corner[1]
    end[2], end[3] = own[net.HALF], own[net.LEVEL] + (depths[index] + altitude if altitude else 0)


@inline
def _centre_of(positions: Any, at: int) -> tuple[int, int]:
    own = flat(positions[at % len(positions) if at >= len(positions) else at])
    return centre(own[net.COLUMN] + 0, own[net.ROW] + 0)


@inline
def offset_between(positions: Any, one: int, other: int) -> tuple[int, int]:
    """From the hex of one number to that of another, on the lattice."""
    (x, y), (far_x, far_y) = _centre_of(positions, one), _centre_of(positions, other)
    return far_x - x, far_y - y


@kernel
def leans_of(lens: Any, pairs: Any) -> Any:
    """int8 [pair, OUT or IN]: the leans of the shots from a pair's first number, and at it."""
    sight, bodies, positions, _, _ = lens
    voxels, rules, count = Voxels(*sight[0]), Settings(*sight[1]), 0
    end, leans = np.empty((1, 4), np.int32), np.zeros((len(pairs), 2), np.int8)
    units = np.empty((2 * len(pairs), arrays.UNIT_COLUMNS), np.int32)
    divided = np.empty((len(pairs), 2), np.int32)
    for n in range(len(pairs)):
        x, y = offset_between(positions, pairs[n, 0], pairs[n, 1])
        if is_divided(x, y):
            for which in range(2):
                put_end(lens, pairs[n, which], flat(end))
                place_unit(voxels, rules, end, 0, Body(*bodies[which]), units, 2 * n + which)
                divided[count, which] = 2 * n + which
            count += 1
    worst = np.empty((count, 2), np.int32)
    for side in range(2):
        settings = tuple_setitem(sight[1], _PICKS, arrays.ONE_SIDE + side)
        cells = trace_pairs((sight[0], settings), units, units, divided[:count])
        for n in range(count):
            one = divided[n, 0]
            # Side 1 is clockwise as the lower eye sees it, or the first unit's if they are level.
            clockwise = -1 if units[one, arrays.EYE] > units[one + 1, arrays.EYE] else 1
            for way in range(2):
                cell = cells[n, way]
                modifier = modifier_of(rules, units, one + 1 - way, cell) if cell else _BLOCKED
                if side and modifier != worst[n, way]:
                    leans[one >> 1, way] = (
                        clockwise if (modifier > worst[n, way]) == (way == IN) else -clockwise
                    )
                worst[n, way] = modifier
    return leans


@kernel
def mark_leans(lens: Any, places: Any, firsts: Any, movers: Any, slots: Any, answers: Any) -> None:
    """Add their leans to the `answers` between each mover's places and its enemies in `slots`.

    If the defender picks and a shot meets nothing, neither side hinders it, and it is not traced.
    """
    positions, clear = lens[2], 0 if lens[0][1][_PICKS] else VISIBLE
    pairs, count = np.empty((2, len(slots) * len(places), 2), np.int64), 0
    for n in range(len(movers)):
        for slot in slots:
            enemy = movers[n, net.OTHERS + slot]
            fired, taken = flat(answers[OUT, slot]), flat(answers[IN, slot])
            for place in range(firsts[n, PLACES], firsts[n + 1, PLACES] if enemy != NONE else 0):
                if fired[place] | taken[place] > clear:
                    x, y = offset_between(positions, places[place], enemy)
                    pairs[0, count, 0], pairs[0, count, 1] = places[place], enemy
                    pairs[1, count, 0], pairs[1, count, 1] = slot, place
                    count += is_divided(x, y)
    if count:
        leans = leans_of(lens, pairs[0, :count])
        for n in range(count):
            for way in range(2):
                slot, place = pairs[1, n, 0], pairs[1, n, 1]
                if answers[way, slot, place]:
                    answers[way, slot, place] |= (leans[n, way] & 3) << LEAN_SHIFT


@inline
def _bearing_between(positions: Any, one: int, other: int) -> int:
    x, y = offset_between(positions, one, other)
    return bearing(x // 6, y // 2)


@kernel
def arcs_of(positions: Any, pairs: Any, facings: Any) -> Any:
    """int8 [pair]: the arc in which the first number, with a facing from 1, has the second."""
    arcs = np.empty(len(pairs), np.int8)
    for n in range(len(pairs)):
        arcs[n] = arc_at(_bearing_between(positions, pairs[n, 0], pairs[n, 1]), facings[n] - 1)
    return arcs


@kernel
def sides_of(lens: Any, pairs: Any, facings: Any) -> Any:
    """int8 [pair]: the side of the second number, with a facing from 1, that the first hits."""
    target, sides = Body(*lens[1][1]), np.empty(len(pairs), np.int8)
    front, count = front_side(target.is_mech | target.hides_in_fields), 0
    doubtful, rows = np.empty((len(pairs), 2), np.int64), np.empty((len(pairs), 2), np.int64)
    for n in range(len(pairs)):
        degrees, facing = _bearing_between(lens[2], pairs[n, 1], pairs[n, 0]), facings[n] - 1
        sides[n] = side_struck(degrees, facing, front, 0)
        if side_struck(degrees, facing, front, 1) != side_struck(degrees, facing, front, -1):
            doubtful[count, 0], doubtful[count, 1] = pairs[n, 0], pairs[n, 1]
            rows[count, 0], rows[count, 1], count = n, degrees, count + 1
    if count:
        leans = leans_of(lens, doubtful[:count])
        for m in range(count):
            n = rows[m, 0]
            sides[n] = side_struck(rows[m, 1], facings[n] - 1, front, leans[m, OUT])
    return sides


@inline
def _check(tracer: Any, one: int, other: int, facing: int) -> None:
    check_indices(len(tracer.positions), one, other)
    if not 1 <= facing <= 6:
        raise ArenaError("facing must be from 1 to 6")


@kernel
def one_arc(tracer: Any, at: int, facing: int, to: int) -> int:
    """The public `firing_arc`, for a `Tracer` and plain numbers."""
    _check(tracer, at, to, facing)
    return arc_at(_bearing_between(tracer.positions, at, to), facing - 1)


@kernel
def one_side(tracer: Any, origin: int, to: int, facing: int) -> Any:
    """The public `side_hit`, for a `Tracer` and plain numbers."""
    _check(tracer, origin, to, facing)
    pair, facings = np.empty((1, 2), np.int64), np.empty(1, np.int64)
    pair[0, 0], pair[0, 1], facings[0] = origin, to, facing
    sight, bodies = (tracer.voxels[:], tracer.rules[:]), (tracer.attacker[:], tracer.target[:])
    corner = np.int64(0), np.int64(0)
    lens = sight, bodies, tracer.positions, np.empty(0, np.int16), corner
    return np.int64(sides_of(lens, pair, facings)[0])
