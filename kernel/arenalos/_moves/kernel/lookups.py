"""What a user's own `@njit` code can call. Each checks its arguments, since Numba does not."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._jit.decorators import inline, kernel
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import MAX_MP, MAX_TONS, Array
from arenalos._moves.kernel.search import explore


class SightTable(NamedTuple):
    """A matrix in a form that jitted code can take. Get one from `sight_table`; its fields may
    change."""

    cells: Array
    modifiers: Array
    points: Array
    on_hexes: bool


@inline
def _check(count: int, one: int, other: int) -> None:
    if not (0 <= one < count and 0 <= other < count):
        raise ArenaError("a position must be an index into the arena's labels")


@kernel
def visible(sight: SightTable, attacker: int, target: int) -> bool:
    """Whether the attacker sees the target. Both are indices. `sight_table` has an example."""
    _check(len(sight.cells), attacker, target)
    return sight.cells[attacker, target] & VISIBLE != 0


@kernel
def cover(sight: SightTable, attacker: int, target: int) -> bool:
    """Whether the target is seen, and has cover. `sight_table` has an example."""
    _check(len(sight.cells), attacker, target)
    return sight.cells[attacker, target] & COVER != 0


@kernel
def modifier(sight: SightTable, attacker: int, target: int) -> int:
    """The to-hit modifier for terrain, or 0 without sight. `sight_table` has an example."""
    _check(len(sight.cells), attacker, target)
    cell = np.int64(sight.cells[attacker, target])
    own, covered = sight.modifiers[target, 0], sight.modifiers[target, 1]
    return (cell >> COUNT_SHIFT) + (cell & VISIBLE) * own + (cell & COVER) // COVER * covered


@kernel
def distance(sight: SightTable, one: int, other: int) -> float:
    """The range in hexes, or in inches between points. `sight_table` has an example."""
    _check(len(sight.points), one, other)
    across = abs(sight.points[one, 0] - sight.points[other, 0])
    down = abs(sight.points[one, 1] - sight.points[other, 1])
    if sight.on_hexes:
        return across + max(down - across, 0.0) / 2
    return np.sqrt(across**2 + down**2 + (sight.points[one, 2] - sight.points[other, 2]) ** 2)


@kernel
def reachable(
    table: a.Network,
    at: int,
    facing: int,
    walk: int,
    jump: int,
    tons: int,
    enemies: Any,
    friends: Any,
) -> Any:
    """A unit's moves, unranked: int64 rows of position, facing, mode and cost.

    `enemies` and `friends` are arrays of indices, in which -1 is no unit. `move_table` has an
    example.
    """
    count = len(table.node_of)
    _check(count, at, at)
    if not 1 <= facing <= 6:
        raise ArenaError("facing must be from 1 to 6")
    if not (0 <= walk <= MAX_MP and 0 <= jump <= MAX_MP and 0 <= tons <= MAX_TONS):
        raise ArenaError("walk and jump must be from 0 to 10,000, and tons from 0 to 1,000,000")
    movers = np.empty((1, a.OTHERS + len(enemies) + len(friends)), np.int64)
    mover = movers[0]
    mover[a.START], mover[a.FACING], mover[a.TONS] = at, facing - 1, tons
    mover[a.WALK_MP], mover[a.JUMP_MP] = walk, jump
    for n in range(len(enemies)):
        mover[a.OTHERS + n] = enemies[n]
    for n in range(len(friends)):
        mover[a.OTHERS + len(enemies) + n] = friends[n]
    for slot in range(a.OTHERS, len(mover)):
        if mover[slot] != a.NONE:
            _check(count, at, mover[slot])
            for other in range(a.OTHERS, slot + 1):
                if mover[slot] == (mover[other] if other < slot else at):
                    raise ArenaError("two units are in one position")
    nodes, first_node, steps, first_step, gaps, first_gap, node_of = table
    places, moves, costs, _, _ = explore(
        nodes, first_node, steps, first_step, gaps, first_gap, node_of, movers, len(enemies)
    )
    rows = np.empty((len(moves), 4), np.int64)
    for n in range(len(moves)):
        rows[n, 0], rows[n, 1] = places[moves[n, a.PLACE]], moves[n, a.HEADING]
        rows[n, 2], rows[n, 3] = moves[n, a.MODE], costs[n]
    return rows
