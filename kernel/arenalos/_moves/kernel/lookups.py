"""What a user's own `@njit` code can call. Each checks its arguments, since Numba does not."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.moves import Array
from arenalos._hex.model.grid import hex_range
from arenalos._hex.moves.kernel.reachable import check_indices
from arenalos._jit.decorators import kernel


class SightTable(NamedTuple):
    """A matrix in a form that jitted code can take. Get one from `sight_table`; its fields may
    change."""

    cells: Array
    modifiers: Array
    points: Array
    on_hexes: bool


@kernel
def visible(sight: SightTable, attacker: int, target: int) -> bool:
    """Whether the attacker sees the target. Both are indices. `sight_table` has an example."""
    check_indices(len(sight.cells), attacker, target)
    return sight.cells[attacker, target] & VISIBLE != 0


@kernel
def cover(sight: SightTable, attacker: int, target: int) -> bool:
    """Whether the target is seen, and has cover. `sight_table` has an example."""
    check_indices(len(sight.cells), attacker, target)
    return sight.cells[attacker, target] & COVER != 0


@kernel
def modifier(sight: SightTable, attacker: int, target: int) -> int:
    """The to-hit modifier for terrain, or 0 without sight. `sight_table` has an example."""
    check_indices(len(sight.cells), attacker, target)
    cell = np.int64(sight.cells[attacker, target])
    own, covered = sight.modifiers[target, 0], sight.modifiers[target, 1]
    return (cell >> COUNT_SHIFT) + (cell & VISIBLE) * own + (cell & COVER) // COVER * covered


@kernel
def distance(sight: SightTable, one: int, other: int) -> float:
    """The range in hexes, or in inches between points. `sight_table` has an example."""
    check_indices(len(sight.points), one, other)
    across = abs(sight.points[one, 0] - sight.points[other, 0])
    down = abs(sight.points[one, 1] - sight.points[other, 1])
    if sight.on_hexes:
        return float(hex_range(int(across), int(down)))
    return np.sqrt(across**2 + down**2 + (sight.points[one, 2] - sight.points[other, 2]) ** 2)
