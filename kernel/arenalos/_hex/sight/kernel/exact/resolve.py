"""Tracing the cells of a matrix that are still unresolved."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Cells, Ints, Settings, Voxels
from arenalos._hex.sight.kernel.exact import pair as p
from arenalos._hex.sight.kernel.exact.pair import Scratch
from arenalos._hex.sight.kernel.exact.trace import trace
from arenalos._jit.forward import inline, kernel
from arenalos._jit.lanes import WIDTH, lane_bits, load


@inline
def _next_unresolved(cells: Cells, row: int, column: int) -> int:
    """The first such column from `column` on, or the row's length."""
    width = cells.shape[1]
    while column + WIDTH <= width:  # in constant steps, so that no load waits for the one before
        lanes = lane_bits(load(cells, row * width + column) == UNRESOLVED)
        if lanes:
            return column + trailing_zeros(lanes)
        column += WIDTH
    while column < width and cells[row, column] != UNRESOLVED:
        column += 1
    return column


@inline
def _resolve_row(
    voxels: Voxels,
    rules: Settings,
    attackers: Ints,
    targets: Ints,
    row: int,
    mirrored: bool,
    scratch: Scratch,
    cells: Cells,
) -> None:
    column = _next_unresolved(cells, row, 0)
    while column < len(targets):
        attacker, target = attackers[row], targets[column]
        swap = attacker[a.EYE] > target[a.EYE]
        low, high = (target, attacker) if swap else (attacker, target)
        up, down = trace(voxels, rules, p.pair_of(voxels, low, high), scratch)
        cells[row, column] = down if swap else up
        if mirrored:
            cells[column, row] = up if swap else down
        column = _next_unresolved(cells, row, column + 1)


@kernel
def resolve(
    sight: tuple[Any, ...],
    attackers: Ints,
    targets: Ints,
    rows: NDArray[np.intp],
    mirrored: bool,
    room: tuple[int, int, int, int],
    cells: Cells,
) -> Ints:
    """Trace every UNRESOLVED in some rows. Returns the events, if `room` has any.

    Args:
        sight: The voxels and settings as plain tuples, which Numba takes in quickly.
        mirrored: The attackers are the targets, and each answer resolves its mirror image too.
        room: The arguments of `scratch_of`.
    """
    voxels, rules, scratch = Voxels(*sight[0]), Settings(*sight[1]), p.scratch_of(*room)
    for row in rows:
        _resolve_row(voxels, rules, attackers, targets, row, mirrored, scratch, cells)
    return scratch.events
