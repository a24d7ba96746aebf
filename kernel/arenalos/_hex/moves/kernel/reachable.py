"""The search, for a user's own `@njit` code. It checks its arguments, since Numba does not."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import MAX_MP, MAX_TONS, MoveTable
from arenalos._hex.moves.kernel.search import explore
from arenalos._jit.decorators import kernel
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.lookups import check_indices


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
    kind = table.about[h.UNIT_KIND]
    count = len(table.positions) * (h.ALTITUDES if kind == h.VTOL else 1)
    check_indices(count, at, at)
    if not 1 <= facing <= 6:
        raise ArenaError("facing must be from 1 to 6")
    if not (0 <= walk <= MAX_MP and 0 <= jump <= MAX_MP and 0 <= tons <= MAX_TONS):
        raise ArenaError("walk and jump must be from 0 to 10,000, and tons from 0 to 1,000,000")
    if jump and kind == h.VTOL:
        raise ArenaError("a VTOL cannot jump")
    others = np.empty((len(enemies) + len(friends), 3), np.int64)
    for other in others:
        other[h.UNIT_KIND], other[h.UNIT_HEIGHT] = kind, table.about[h.UNIT_HEIGHT]
        other[h.WEIGHT] = a.NONE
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
            check_indices(count, at, mover[slot])
            for earlier in range(a.OTHERS, slot + 1 if kind == h.MECH else 0):
                if mover[slot] == (mover[earlier] if earlier < slot else at):
                    raise ArenaError("two units are in one position")
    places, moves, costs, _, _ = explore(
        table[:], movers, others, len(enemies), np.int64(h.UPRIGHT)
    )
    if not len(moves):
        raise ArenaError("the unit cannot stand where it starts")
    rows = np.empty((len(moves), 4), np.int64)
    for n in range(len(moves)):
        rows[n, 0], rows[n, 1] = places[moves[n, a.PLACE]], moves[n, a.HEADING]
        rows[n, 2], rows[n, 3] = moves[n, a.MODE], costs[n]
    return rows
