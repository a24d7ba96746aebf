"""Filling in a `View`: where the units stand, and their shots as whole matrices hold them."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.moves import IN, NONE, OUT, PLACES
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.window import locate
from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.pointers import flat


@helper
def _put_point(ground: Any, at: int, kind: int, point: Any) -> None:
    """Write the point of a unit of that kind, or NaN if its number is NONE."""
    if at == NONE:
        point[0] = point[1] = point[2] = np.nan
    else:
        column, row, _, level = locate(ground[0], ground[1], at, kind)
        point[0], point[1], point[2] = column, 2 * row + (column & 1), level


@kernel
def points_of(
    ground: tuple[Any, Any], own_kind: int, places: Any, movers: Any, others: Any, enemies: int
) -> tuple[Any, Any, Any]:
    """The position and the point of each of `places`, and the points of each mover's enemies.

    `ground` is a network's `positions` and `depths`. `places` are those that `explore` found, and
    the last three arguments are those that it took.
    """
    positions, points = np.empty(len(places), np.int64), np.empty((len(places), 3), np.float64)
    theirs, count = np.empty((len(movers), enemies, 3), np.float64), len(ground[0])
    for n in range(len(places)):
        positions[n] = places[n] % count if places[n] >= count else places[n]
        _put_point(ground, places[n], own_kind, flat(points[n]))
    for n in range(len(movers)):
        for slot in range(enemies):
            at, kind = movers[n, net.OTHERS + slot], others[slot, net.UNIT_KIND]
            _put_point(ground, at, kind, flat(theirs[n, slot]))
    return positions, points, theirs


@inline
def _answer(cells: Any, modifiers: Any, row: int, column: int) -> int:
    """A cell of a `WholeMatrix`, with the target's own modifiers added to its count."""
    cell, added = flat(cells)[row * len(cells) + column], flat(modifiers)
    more = (cell & VISIBLE) * added[2 * column] + ((cell & COVER) >> 1) * added[2 * column + 1]
    return cell + (more << COUNT_SHIFT)


@kernel
def gather(
    matrices: tuple[Any, ...], places: Any, firsts: Any, movers: Any, slots: Any, answers: Any
) -> None:
    """Read into `answers` the shots between each mover's places and its enemies in `slots`.

    `matrices` holds the fields of the `WholeMatrix` for each way, OUT and then IN.
    """
    out, out_modifiers, back, back_modifiers = matrices
    for n in range(len(movers)):
        for slot in slots:
            enemy, at = movers[n, net.OTHERS + slot], flat(places)
            fired, taken = flat(answers[OUT, slot]), flat(answers[IN, slot])
            for place in range(firsts[n, PLACES], firsts[n + 1, PLACES] if enemy != NONE else 0):
                taken[place] = _answer(back, back_modifiers, enemy, at[place])
                # Sight is mutual, so with none the shot out need not be read from its column,
                # which would miss the CPU's cache. Reading row 0 instead avoids a branch.
                seen = taken[place] & VISIBLE
                fired[place] = _answer(out, out_modifiers, at[place] * seen, enemy) * seen


@kernel
def count_observers(cells: Any, rows: Any, firsts: Any, columns: Any, counts: Any) -> None:
    """Add to `counts` [n, column] how many of `rows[firsts[n] : firsts[n + 1]]` see each column."""
    wanted = flat(columns)
    for n in range(len(counts)):
        count = flat(counts[n])
        for row in range(firsts[n], firsts[n + 1]):
            seen = flat(cells[rows[row]])
            for column in range(len(columns)):
                count[column] += seen[wanted[column]] & VISIBLE
