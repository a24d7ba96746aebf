"""The search, for a user's own `@njit` code. It checks its arguments, since Numba does not."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.moves import HEADING, MODE, NONE, PLACE, TRAITS
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import MAX_MP, MAX_TONS, MoveTable
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.stepping import trait_in
from arenalos._jit.decorators import inline, kernel


@inline
def check_indices(count: int, one: int, other: int) -> None:
    """Raise unless both are indices among `count` positions."""
    if not (0 <= one < count and 0 <= other < count):
        raise ArenaError("a position must be an index into the arena's labels")


@kernel
def reachable(
    table: MoveTable,
    at: int,
    facing: int,
    walk: int,
    jump: int,
    tons: int,
    enemies: NDArray[np.integer[Any]],
    friends: NDArray[np.integer[Any]],
) -> NDArray[np.int64]:
    """The public `reachable`, for plain arrays."""
    kind = table.about[net.UNIT_KIND]
    count = len(table.positions) * (net.ALTITUDES if kind == net.VTOL else 1)
    check_indices(count, at, at)
    if not 1 <= facing <= 6:
        raise ArenaError("facing must be from 1 to 6")
    if not (0 <= walk <= MAX_MP and 0 <= jump <= MAX_MP and 0 <= tons <= MAX_TONS):
        raise ArenaError("walk and jump must be from 0 to 10,000, and tons from 0 to 1,000,000")
    if jump and kind == net.VTOL:
        raise ArenaError("a VTOL cannot jump")
    others = np.empty((len(enemies) + len(friends), 3), np.int64)
    for other in others:
        other[net.UNIT_KIND], other[net.UNIT_HEIGHT] = kind, table.about[net.UNIT_HEIGHT]
        other[net.WEIGHT] = NONE
    movers = np.empty((1, net.OTHERS + len(enemies) + len(friends)), np.int64)
    mover = movers[0]
    mover[net.START], mover[net.FACING], mover[net.TONS] = at, facing - 1, tons
    mover[net.WALK_MP], mover[net.JUMP_MP] = walk, jump
    for n in range(len(enemies)):
        mover[net.OTHERS + n] = enemies[n]
    for n in range(len(friends)):
        mover[net.OTHERS + len(enemies) + n] = friends[n]
    for slot in range(net.OTHERS, len(mover)):
        if mover[slot] != NONE:
            check_indices(count, at, mover[slot])
            for earlier in range(net.OTHERS, slot + 1 if kind == net.MECH else 0):
                if mover[slot] == (mover[earlier] if earlier < slot else at):
                    raise ArenaError("two units are in one position")
    places, moves, costs, _, _ = explore(
        table[:], movers, others, len(enemies), np.int64(net.UPRIGHT)
    )
    if not len(moves):
        raise ArenaError("the unit cannot stand where it starts")
    rows = np.empty((len(moves), 7), np.int64)
    for n in range(len(moves)):
        rows[n, 0], rows[n, 1] = places[moves[n, PLACE]], moves[n, HEADING]
        rows[n, 2], rows[n, 3] = moves[n, MODE], costs[n]
        for field in range(3):  # MOVED, ATTACKER_MODIFIER and TARGET_MODIFIER
            rows[n, 4 + field] = trait_in(moves[n, TRAITS], field)
    return rows
